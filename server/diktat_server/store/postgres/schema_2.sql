-- A running match keeps its owner, a damaged match has an end, and calls allow for a standby.
-- Replicas that started on schema 1 go on working: each call of theirs keeps its form and meaning.

-- Taken first, so that it cannot deadlock with a batch. Calls queue behind it, so it soon gives up.
SET LOCAL lock_timeout = '3s';
LOCK TABLE diktat.matches;

DROP INDEX diktat.matches_by_owner;
CREATE INDEX matches_by_owner ON diktat.matches (owner, state) WHERE owner IS NOT NULL;

-- Those replicas mark a match damaged without giving it an end.
CREATE FUNCTION diktat.end_now() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    new.ended_at := coalesce(
        CASE WHEN old.state = 'damaged' THEN old.ended_at END, extract(epoch FROM now()) * 1000
    );
    RETURN new;
END $$;
CREATE TRIGGER match_damaged BEFORE UPDATE OF ended_at ON diktat.matches
FOR EACH ROW WHEN (new.state = 'damaged' AND new.ended_at IS NULL)
EXECUTE FUNCTION diktat.end_now();
UPDATE diktat.matches SET ended_at = extract(epoch FROM now()) * 1000 WHERE state = 'damaged';

ALTER TYPE diktat.write ADD ATTRIBUTE max_matches bigint;

CREATE OR REPLACE FUNCTION diktat.create_match(w diktat.write) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    created bigint;
    refusal text;
BEGIN
    IF w.state = 'lobby' AND w.max_lobbies <= (
        SELECT count(*) FROM diktat.matches WHERE owner = w.owner AND state = 'lobby'
    ) THEN
        refusal := 'too many lobbies';
    ELSIF w.owner IS NOT NULL AND w.max_matches IS NOT NULL THEN
        IF w.max_matches <= (
            SELECT count(*)
            FROM (SELECT FROM diktat.matches WHERE owner = w.owner LIMIT w.max_matches) owned
        ) THEN
            refusal := 'too many matches';
        END IF;
    END IF;
    IF refusal IS NOT NULL THEN
        PERFORM FROM diktat.matches WHERE id = w.id OR queue = w.queue;
        RETURN CASE WHEN FOUND THEN 'conflict' ELSE refusal END;
    END IF;
    INSERT INTO diktat.matches (id, state, listed, created_at, ended_at, due_at, owner, queue, info)
    VALUES (
        w.id, w.state, w.listed, w.created_at, w.ended_at, w.due_at, w.owner, w.queue,
        decode(w.info, 'base64')
    )
    ON CONFLICT DO NOTHING RETURNING number INTO created;
    IF NOT FOUND THEN
        RETURN 'conflict';
    END IF;
    INSERT INTO diktat.log VALUES (created, 0, w.entry);
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION diktat.append(w diktat.write) RETURNS text LANGUAGE plpgsql AS $$
DECLARE locked bigint;
BEGIN
    SELECT number INTO locked FROM diktat.matches WHERE id = w.id FOR UPDATE;
    IF w.ticket IS NOT NULL THEN
        IF EXISTS (SELECT FROM diktat.tickets WHERE ticket = w.ticket) THEN
            RETURN 'conflict';
        END IF;
    END IF;
    -- Only after the entry before it: a replica may remember more than a restored database has.
    INSERT INTO diktat.log
    SELECT number, w.position, w.entry FROM diktat.log
    WHERE number = locked AND position = w.position - 1
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN 'conflict';
    END IF;
    IF w.ticket IS NOT NULL THEN
        INSERT INTO diktat.tickets VALUES (w.ticket, w.id);
    END IF;
    IF w.state IS NOT NULL THEN
        UPDATE diktat.matches SET
            state = w.state,
            info = decode(w.info, 'base64'),
            ended_at = w.ended_at,
            due_at = CASE WHEN w.ended_at IS NULL THEN coalesce(w.due_at, due_at) END,
            owner = CASE WHEN w.state IN ('lobby', 'running') THEN owner END,
            queue = CASE WHEN w.state = 'lobby' THEN queue END
        WHERE id = w.id;
    ELSIF w.due_at IS NOT NULL THEN
        UPDATE diktat.matches SET due_at = w.due_at WHERE id = w.id;
    END IF;
    RETURN NULL;
END $$;

-- The start of the primary since which a commit has reached the synchronous standby, if there is
-- one. The table is unlogged so that a crash empties it: one backend's does not change that time.
CREATE UNLOGGED TABLE diktat.confirmed (started timestamptz NOT NULL);

-- Makes the first transaction after a start wait for the standby, and all others for that one.
CREATE FUNCTION diktat.confirm_start() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM diktat.confirmed WHERE started = pg_postmaster_start_time()) THEN
        RETURN;
    END IF;
    BEGIN
        SET LOCAL lock_timeout = '3s';
        PERFORM pg_advisory_xact_lock(hashtext('diktat.confirmed'), 0);
    EXCEPTION WHEN lock_not_available THEN
        RAISE 'the first commit since PostgreSQL started is waiting. Check any synchronous standby';
    END;
    DELETE FROM diktat.confirmed WHERE started != pg_postmaster_start_time();
    IF NOT EXISTS (SELECT FROM diktat.confirmed) THEN
        IF current_setting('synchronous_commit') = 'off' THEN
            SET LOCAL synchronous_commit = on;
        END IF;
        INSERT INTO diktat.confirmed VALUES (pg_postmaster_start_time());
        -- Only a commit that has changed a logged table waits.
        UPDATE diktat.migrations SET version = version WHERE version = 1;
    END IF;
END $$;

-- A commit keeps its locks until the standby has it.
CREATE FUNCTION diktat.begin_write(writer bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(writer) THEN
        RAISE 'an earlier commit is still waiting. Check the disk, and any synchronous standby';
    END IF;
END $$;
