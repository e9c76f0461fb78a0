-- An ended match's log may be one row of `compacted_logs`, and then it has none in `log`.

SET LOCAL lock_timeout = '3s';
LOCK TABLE diktat.matches;

-- `compacted` is that log's length, or 0. `rewrites` counts the changes to an ended match's log.
ALTER TABLE diktat.matches
    ADD compacted integer NOT NULL DEFAULT 0,
    ADD rewrites integer NOT NULL DEFAULT 0;
CREATE INDEX matches_to_compact ON diktat.matches (ended_at)
WHERE compacted = 0 AND state IN ('finished', 'aborted');

CREATE TABLE diktat.compacted_logs (number bigint PRIMARY KEY, data bytea NOT NULL);
ALTER TABLE diktat.compacted_logs ALTER data SET STORAGE MAIN;

CREATE OR REPLACE FUNCTION diktat.erase_log() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM diktat.log WHERE number = old.number;
    DELETE FROM diktat.compacted_logs WHERE number = old.number;
    RETURN NULL;
END $$;

-- For each [id, start] asked: no row if there is no such match, and nulls if it has nothing more.
CREATE FUNCTION diktat.read_logs(asked json)
RETURNS TABLE (place bigint, "position" integer, entry text, data bytea) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan AS $$
DECLARE one record;
BEGIN
    FOR one IN
        SELECT ordinality - 1 AS place, value ->> 0 AS id, (value ->> 1)::integer AS start
        FROM json_array_elements(asked) WITH ORDINALITY
    LOOP
        RETURN QUERY
        SELECT one.place, log.position, log.entry, CASE WHEN matches.compacted > one.start THEN
            (SELECT whole.data FROM diktat.compacted_logs whole WHERE whole.number = matches.number)
        END
        FROM diktat.matches
        LEFT JOIN diktat.log ON log.number = matches.number AND log.position >= one.start
        WHERE matches.id = one.id ORDER BY log.position;
    END LOOP;
END $$;

-- Only replicas of 0.1.0 call `read` and `beat` from here on. They would mark a match with no rows
-- damaged, so they are shown one of a later revision, which they leave to a newer server.
CREATE OR REPLACE FUNCTION diktat.read(asked json)
RETURNS TABLE (place bigint, "position" integer, entry text) LANGUAGE sql STABLE AS $$
    SELECT place, CASE WHEN data IS NULL THEN "position" ELSE 0 END, CASE
        WHEN data IS NULL THEN entry
        ELSE '{"is":"created","at":0,"pack":"","revision":1000000,"rules":{},"deck":[],'
            '"table_size":0}'
    END
    FROM diktat.read_logs(asked)
$$;

-- One row: when such a replica last beat. Nothing is compacted while one is running.
CREATE TABLE diktat.old_replicas (seen timestamptz NOT NULL);
INSERT INTO diktat.old_replicas
SELECT least(now(), to_timestamp(coalesce(beat_at, 0) / 1000)) FROM diktat.uptime;

ALTER FUNCTION diktat.beat RENAME TO heartbeat;
CREATE FUNCTION diktat.beat(replica text, at bigint, interrupted boolean, longest_gap bigint)
RETURNS TABLE (start bigint, "end" bigint) LANGUAGE sql AS $$
    UPDATE diktat.old_replicas SET seen = now();
    SELECT * FROM diktat.heartbeat(replica, at, interrupted, longest_gap)
$$;

