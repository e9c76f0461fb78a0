--
-- PostgreSQL database dump
--



SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: diktat; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA diktat;


--
-- Name: write; Type: TYPE; Schema: diktat; Owner: -
--

CREATE TYPE diktat.write AS (
	kind text,
	id text COLLATE pg_catalog."C",
	"position" integer,
	entry text,
	due_at bigint,
	state text,
	info text,
	ended_at bigint,
	ticket text,
	listed boolean,
	created_at bigint,
	owner text,
	queue text,
	max_lobbies integer,
	claimed_until bigint,
	place integer
);


--
-- Name: append(diktat.write); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.append(w diktat.write) RETURNS text
    LANGUAGE plpgsql
    AS $$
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
            owner = CASE WHEN w.state = 'lobby' THEN owner END,
            queue = CASE WHEN w.state = 'lobby' THEN queue END
        WHERE id = w.id;
    ELSIF w.due_at IS NOT NULL THEN
        UPDATE diktat.matches SET due_at = w.due_at WHERE id = w.id;
    END IF;
    RETURN NULL;
END $$;


--
-- Name: beat(text, bigint, boolean, bigint); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.beat(replica text, at bigint, interrupted boolean, longest_gap bigint) RETURNS TABLE(start bigint, "end" bigint)
    LANGUAGE plpgsql
    AS $$
DECLARE was diktat.uptime;
BEGIN
    SELECT * INTO was FROM diktat.uptime FOR UPDATE;
    at := greatest(at, was.beat_at);  -- Replicas' beats may overtake each other.
    start := was.outage_start;
    "end" := was.outage_end;
    IF was.beat_at IS NOT NULL AND (interrupted OR at - was.beat_at > longest_gap) THEN
        -- Replicas come back from one outage one by one, and the later must not shorten it.
        IF at - was.outage_end > longest_gap THEN
            start := least(was.beat_at, was.outage_start + 2 * (at - was.outage_end));
        END IF;
        "end" := at;
    END IF;
    UPDATE diktat.uptime SET
        beat_at = at,
        outage_start = start,
        outage_end = "end",
        reporter_seen = CASE WHEN reporter = replica THEN now() ELSE reporter_seen END;
    IF (SELECT count(*) FROM diktat.census) > 100 THEN
        WITH folded AS (DELETE FROM diktat.census RETURNING *)
        INSERT INTO diktat.census SELECT state, sum(matches) FROM folded GROUP BY state;
    END IF;
    RETURN NEXT;
END $$;


--
-- Name: commit(json, text[]); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.commit(batch json, names text[]) RETURNS TABLE(place integer, refusal text)
    LANGUAGE plpgsql
    AS $$
DECLARE
    w diktat.write;
    slot integer;
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        SET LOCAL synchronous_commit = on;
    END IF;
    FOR slot IN SELECT DISTINCT hashtext(name) & 1023 FROM unnest(names) name ORDER BY 1 LOOP
        PERFORM pg_advisory_xact_lock(hashtext('diktat.names'), slot);
    END LOOP;
    FOR w IN
        SELECT * FROM json_populate_recordset(NULL::diktat.write, batch) asked
        ORDER BY asked.kind != 'create', asked.id, asked.place
    LOOP
        place := w.place;
        refusal := CASE w.kind
            WHEN 'append' THEN diktat.append(w)
            WHEN 'create' THEN diktat.create_match(w)
            WHEN 'reschedule' THEN diktat.reschedule(w)
        END;
        IF refusal IS NOT NULL THEN
            RETURN NEXT;
        END IF;
    END LOOP;
END $$;


--
-- Name: count_match(); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.count_match() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF TG_OP != 'INSERT' THEN
        INSERT INTO diktat.census VALUES (old.state, -1);
    END IF;
    IF TG_OP != 'DELETE' THEN
        INSERT INTO diktat.census VALUES (new.state, 1);
    END IF;
    RETURN NULL;
END $$;


--
-- Name: create_match(diktat.write); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.create_match(w diktat.write) RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE created bigint;
BEGIN
    IF (SELECT count(*) FROM diktat.matches WHERE owner = w.owner) >= w.max_lobbies THEN
        PERFORM FROM diktat.matches WHERE id = w.id OR queue = w.queue;
        RETURN CASE WHEN FOUND THEN 'conflict' ELSE 'too many lobbies' END;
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


--
-- Name: erase_log(); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.erase_log() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM diktat.log WHERE number = old.number;
    RETURN NULL;
END $$;


--
-- Name: read(json); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.read(asked json) RETURNS TABLE(place bigint, "position" integer, entry text)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE one record;
BEGIN
    FOR one IN
        SELECT ordinality - 1 AS place, value ->> 0 AS id, (value ->> 1)::integer AS start
        FROM json_array_elements(asked) WITH ORDINALITY
    LOOP
        RETURN QUERY
        SELECT one.place, log.position, log.entry
        FROM diktat.matches
        LEFT JOIN diktat.log ON log.number = matches.number AND log.position >= one.start
        WHERE matches.id = one.id ORDER BY log.position;
    END LOOP;
END $$;


--
-- Name: reschedule(diktat.write); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.reschedule(w diktat.write) RETURNS text
    LANGUAGE plpgsql
    AS $$
BEGIN
    -- Written so that the row is found by its id: a hundred matches share one claim's time.
    UPDATE diktat.matches SET due_at = w.due_at
    WHERE id = w.id AND due_at IS NOT DISTINCT FROM w.claimed_until;
    RETURN NULL;
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: census; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.census (
    state text NOT NULL,
    matches bigint NOT NULL
);


--
-- Name: log; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.log (
    number bigint NOT NULL,
    "position" integer NOT NULL,
    entry text NOT NULL
);


--
-- Name: matches; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.matches (
    number bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL,
    listed boolean NOT NULL,
    created_at bigint NOT NULL,
    ended_at bigint,
    due_at bigint,
    owner text COLLATE pg_catalog."C",
    queue text COLLATE pg_catalog."C",
    info bytea NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02');


--
-- Name: matches_number_seq; Type: SEQUENCE; Schema: diktat; Owner: -
--

ALTER TABLE diktat.matches ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME diktat.matches_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: migrations; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.migrations (
    version integer NOT NULL
);


--
-- Name: packs; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.packs (
    digest text NOT NULL,
    toml text NOT NULL
);


--
-- Name: tickets; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.tickets (
    ticket text NOT NULL COLLATE pg_catalog."C",
    match_id text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: uptime; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.uptime (
    beat_at bigint,
    outage_start bigint NOT NULL,
    outage_end bigint NOT NULL,
    reporter text,
    reporter_seen timestamp with time zone
);


--
-- Data for Name: census; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.census VALUES
	('lobby', 1),
	('lobby', -1),
	('running', 1),
	('running', -1),
	('damaged', 1),
	('lobby', 1),
	('lobby', -1),
	('running', 1),
	('lobby', 1),
	('lobby', 1),
	('lobby', -1),
	('aborted', 1),
	('lobby', 1),
	('lobby', -1),
	('running', 1),
	('lobby', 1),
	('lobby', -1),
	('running', 1),
	('running', -1),
	('finished', 1),
	('lobby', 1),
	('lobby', -1),
	('running', 1),
	('running', -1),
	('aborted', 1),
	('lobby', 1),
	('lobby', 1);


--
-- Data for Name: log; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.log VALUES
	(1, 0, '{"is":"created","at":1800000000000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[13,1,15,14,4,5,7,8,12,11,21,2,16,18,10,9,17,6,23,3,24,19,22,20],"table_size":3,"host":"c4433e0b3ebbaf57081fe99174dedf32","start_when_full":true}'),
	(1, 1, '{"is":"joined","occupant":{"seat":"coordination","name":"Coordination","token":"4bbb7caa7f61b6119ba37a6f551408a3"},"at":1800000000000,"request":"join:4bbb7caa7f61b6119ba37a6f551408a3"}'),
	(1, 3, '{"is":"joined","occupant":{"seat":"polisec","name":"Polisec","token":"29447714f398e3bfea2b427ea99d3fcf"},"at":1800000000000,"request":"join:29447714f398e3bfea2b427ea99d3fcf"}'),
	(1, 2, 'lost'),
	(2, 0, '{"is":"created","at":1800000000000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[14,11,22,19,5,1,16,13,24,3,17,20,18,21,10,4,9,2,8,7,12,6,23,15],"table_size":2,"host":"814c8bf5513a9b813e8a8c32f53cbef1","time_limit":10000,"bot_pace":5000,"start_when_full":true}'),
	(2, 1, '{"is":"joined","occupant":{"seat":"coordination","name":"Coordination","token":"9a88062839b1fb6189b860225f38be9c"},"at":1800000000000,"request":"join:9a88062839b1fb6189b860225f38be9c"}'),
	(2, 2, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Garde Noire","token":"ca67465208a8c32eb7b28f995a760433"},"at":1800000000000,"request":"join:ca67465208a8c32eb7b28f995a760433"}'),
	(2, 3, '{"is":"clockrestarted","at":1800000060000}'),
	(2, 4, '{"is":"acted","seat":"coordination","action":"first coordination","timed_out":true,"at":1800000070000}'),
	(2, 5, '{"is":"acted","seat":"coordination","action":"extend","timed_out":true,"at":1800000080000}'),
	(2, 6, '{"is":"acted","seat":"garde-noire","action":"extend","timed_out":true,"at":1800000090000}'),
	(2, 7, '{"is":"acted","seat":"coordination","action":"extend","timed_out":true,"at":1800000100000}'),
	(2, 8, '{"is":"handedover","seat":"coordination","bot":"heuristic","reason":"timeouts","at":1800000100000}'),
	(2, 9, '{"is":"reclaimed","seat":"coordination","at":1800000100000}'),
	(3, 0, '{"is":"created","at":1800000100000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[23,16,15,1,17,21,11,5,22,7,13,9,12,14,6,20,2,18,8,10,19,4,3,24],"table_size":3,"name":"Večer","host":"967a93359692acae9bcbcf16516b308d","invitation":"pxwpytwu6mxqui3w"}'),
	(3, 1, '{"is":"joined","occupant":{"seat":"coordination","name":"Zoë","token":"2a084356bf3040770ea2dac7afdaab8d"},"at":1800000100000,"request":"join:2a084356bf3040770ea2dac7afdaab8d"}'),
	(3, 2, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Zoë","token":"aa07a46c07e8c62b97386d9e5aeef7a9"},"at":1800000100000,"request":"join:aa07a46c07e8c62b97386d9e5aeef7a9"}'),
	(3, 3, '{"is":"joined","occupant":{"seat":"polisec","name":"Zoë","token":"c4165a2f7430f55b5836068555fab3dd"},"at":1800000100000,"request":"join:c4165a2f7430f55b5836068555fab3dd"}'),
	(3, 4, '{"is":"left","seat":"garde-noire","at":1800000100000}'),
	(4, 0, '{"is":"created","at":1800000100000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[15,9,7,2,13,10,17,12,11,4,5,3,14,18,23,6,20,8,24,21,16,22,19,1],"table_size":3,"host":"df2ee9958db082ca16501aac81332fd8","bots":[{"seat":"syndicat","name":"search","bot":"search"}]}'),
	(4, 1, '{"is":"aborted","reason":"cancelled","at":1800000100000}'),
	(5, 0, '{"is":"created","at":1800000100000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":1,"victory_vp":7,"manoeuvre_pawns":1,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[24,3,8,22,11,13,19,16,7,5,15,23,21,18,1,2,14,12,9,10,6,17,20,4],"table_size":5,"host":"fa3cc6b05ab9a9c072fd55c45f8bb6db","chosen_deck":true}'),
	(5, 1, '{"is":"joined","occupant":{"seat":"coordination","name":"Coordination","token":"05f719afe7a0054dc029d1defe29b186"},"at":1800000100000,"request":"join:05f719afe7a0054dc029d1defe29b186"}'),
	(5, 2, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Garde Noire","token":"2d9898e72525871ec27af4c2a3c63c30"},"at":1800000100000,"request":"join:2d9898e72525871ec27af4c2a3c63c30"}'),
	(5, 3, '{"is":"joined","occupant":{"seat":"polisec","name":"Polisec","token":"2e7829365caaf7be1fa040d267332bcb"},"at":1800000100000,"request":"join:2e7829365caaf7be1fa040d267332bcb"}'),
	(5, 4, '{"is":"started","at":1800000100000}'),
	(5, 5, '{"is":"acted","seat":"coordination","action":"first coordination","at":1800000100000,"request":"act:05f719afe7a0:kept"}'),
	(5, 6, '{"is":"acted","seat":"coordination","action":"send harbour E","at":1800000100000}'),
	(5, 7, '{"is":"acted","seat":"garde-noire","action":"send harbour GE","at":1800000100000}'),
	(5, 8, '{"is":"acted","seat":"polisec","action":"extend","at":1800000100000}'),
	(5, 9, '{"is":"acted","seat":"coordination","action":"resolve harbour","at":1800000100000}'),
	(5, 10, '{"is":"acted","seat":"garde-noire","action":"bid 2","at":1800000100000}'),
	(5, 11, '{"is":"acted","seat":"polisec","action":"offer coordination give pp:1 get nothing","at":1800000100000}'),
	(5, 12, '{"is":"talked","seat":"coordination","text":"Dobrý den","at":1800000100000}'),
	(5, 13, '{"is":"talked","seat":"garde-noire","text":"psst","to":"polisec","at":1800000100000}'),
	(6, 0, '{"is":"created","at":1800000100000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[13,19,18,21,16,1,14,4,15,6,12,3,7,5,20,11,23,24,22,9,8,10,2,17],"table_size":4,"host":"3cf55dd7c61adb2eadc7c80c1db488f4","start_when_full":true,"chosen_deck":true}'),
	(6, 1, '{"is":"joined","occupant":{"seat":"syndicat","name":"Syndicat","token":"ce44e6215c07db2b10f9a3a5e8833ee1"},"at":1800000100000,"request":"join:ce44e6215c07db2b10f9a3a5e8833ee1"}'),
	(6, 64, '{"is":"acted","seat":"coordination","action":"decline polisec","at":1800000100000}'),
	(6, 2, '{"is":"joined","occupant":{"seat":"coordination","name":"Coordination","token":"91cbb7ff379a9ba84d4856809b0ee9e0"},"at":1800000100000,"request":"join:91cbb7ff379a9ba84d4856809b0ee9e0"}'),
	(6, 3, '{"is":"joined","occupant":{"seat":"polisec","name":"Polisec","token":"0dc2da48a7735c53e4fd148f4d77d73c"},"at":1800000100000,"request":"join:0dc2da48a7735c53e4fd148f4d77d73c"}'),
	(6, 4, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Garde Noire","token":"68e961aa108f0ce45df067804a8c730b"},"at":1800000100000,"request":"join:68e961aa108f0ce45df067804a8c730b"}'),
	(6, 5, '{"is":"acted","seat":"coordination","action":"first garde-noire","at":1800000100000}'),
	(6, 6, '{"is":"acted","seat":"garde-noire","action":"spy card","at":1800000100000}'),
	(6, 7, '{"is":"acted","seat":"garde-noire","action":"stop","at":1800000100000}'),
	(6, 8, '{"is":"acted","seat":"syndicat","action":"send harbour G","at":1800000100000}'),
	(6, 9, '{"is":"acted","seat":"coordination","action":"send harbour CE","at":1800000100000}'),
	(6, 10, '{"is":"acted","seat":"polisec","action":"assassinate harbour/1/1","at":1800000100000}'),
	(6, 11, '{"is":"acted","seat":"garde-noire","action":"assassinate harbour/1/1","at":1800000100000}'),
	(6, 12, '{"is":"acted","seat":"syndicat","action":"offer polisec give citizen:1 get nothing","at":1800000100000}'),
	(6, 13, '{"is":"acted","seat":"syndicat","action":"send archive G","at":1800000100000}'),
	(6, 14, '{"is":"acted","seat":"coordination","action":"extend emissary","at":1800000100000}'),
	(6, 15, '{"is":"acted","seat":"polisec","action":"send archive C","at":1800000100000}'),
	(6, 16, '{"is":"acted","seat":"garde-noire","action":"send harbour G","at":1800000100000}'),
	(6, 17, '{"is":"acted","seat":"syndicat","action":"extend citizen","at":1800000100000}'),
	(6, 18, '{"is":"acted","seat":"coordination","action":"send slums GC","at":1800000100000}'),
	(6, 19, '{"is":"acted","seat":"polisec","action":"send mint G","at":1800000100000}'),
	(6, 20, '{"is":"acted","seat":"garde-noire","action":"send slums G","at":1800000100000}'),
	(6, 21, '{"is":"acted","seat":"syndicat","action":"extend citizen","at":1800000100000}'),
	(6, 22, '{"is":"acted","seat":"syndicat","action":"offer polisec give nothing get citizen:1 spy:1","at":1800000100000}'),
	(6, 23, '{"is":"acted","seat":"polisec","action":"accept syndicat","at":1800000100000}'),
	(6, 24, '{"is":"acted","seat":"coordination","action":"extend citizen","at":1800000100000}'),
	(6, 25, '{"is":"acted","seat":"polisec","action":"spy slums/1/2","at":1800000100000}'),
	(6, 26, '{"is":"acted","seat":"polisec","action":"spy archive/2/1","at":1800000100000}'),
	(6, 27, '{"is":"acted","seat":"coordination","action":"resolve mint","at":1800000100000}'),
	(6, 28, '{"is":"acted","seat":"coordination","action":"resolve harbour","at":1800000100000}'),
	(6, 29, '{"is":"acted","seat":"coordination","action":"take marker","at":1800000100000}'),
	(6, 30, '{"is":"acted","seat":"coordination","action":"resolve archive","at":1800000100000}'),
	(6, 31, '{"is":"acted","seat":"coordination","action":"resolve slums","at":1800000100000}'),
	(6, 32, '{"is":"acted","seat":"coordination","action":"first syndicat","at":1800000100000}'),
	(6, 33, '{"is":"acted","seat":"polisec","action":"offer syndicat give emissary:2 get nothing","at":1800000100000}'),
	(6, 34, '{"is":"acted","seat":"syndicat","action":"send slums C","at":1800000100000}'),
	(6, 35, '{"is":"acted","seat":"coordination","action":"assassinate slums/1/1","at":1800000100000}'),
	(6, 36, '{"is":"acted","seat":"polisec","action":"extend spy","at":1800000100000}'),
	(6, 37, '{"is":"acted","seat":"garde-noire","action":"send mint CCE","at":1800000100000}'),
	(6, 38, '{"is":"acted","seat":"syndicat","action":"spy mint/1/3","at":1800000100000}'),
	(6, 39, '{"is":"acted","seat":"syndicat","action":"spy mint/1/2","at":1800000100000}'),
	(6, 40, '{"is":"acted","seat":"coordination","action":"send mint C","at":1800000100000}'),
	(6, 41, '{"is":"acted","seat":"polisec","action":"extend guard","at":1800000100000}'),
	(6, 42, '{"is":"acted","seat":"garde-noire","action":"send archive E","at":1800000100000}'),
	(6, 43, '{"is":"acted","seat":"syndicat","action":"develop","at":1800000100000}'),
	(6, 44, '{"is":"acted","seat":"coordination","action":"extend emissary","at":1800000100000}'),
	(6, 45, '{"is":"acted","seat":"polisec","action":"spy mint/2/1","at":1800000100000}'),
	(6, 46, '{"is":"acted","seat":"polisec","action":"stop","at":1800000100000}'),
	(6, 47, '{"is":"acted","seat":"garde-noire","action":"extend guard","at":1800000100000}'),
	(6, 48, '{"is":"acted","seat":"syndicat","action":"assassinate mint/1/3","at":1800000100000}'),
	(6, 49, '{"is":"acted","seat":"coordination","action":"assassinate mint/1/2","at":1800000100000}'),
	(6, 50, '{"is":"acted","seat":"polisec","action":"spy archive/1/1","at":1800000100000}'),
	(6, 51, '{"is":"acted","seat":"polisec","action":"spy card","at":1800000100000}'),
	(6, 52, '{"is":"acted","seat":"garde-noire","action":"send archive G","at":1800000100000}'),
	(6, 53, '{"is":"acted","seat":"coordination","action":"resolve mint","at":1800000100000}'),
	(6, 54, '{"is":"acted","seat":"coordination","action":"resolve archive","at":1800000100000}'),
	(6, 55, '{"is":"acted","seat":"garde-noire","action":"take marker","at":1800000100000}'),
	(6, 56, '{"is":"acted","seat":"coordination","action":"first polisec","at":1800000100000}'),
	(6, 57, '{"is":"acted","seat":"polisec","action":"send embassy C","at":1800000100000}'),
	(6, 58, '{"is":"acted","seat":"garde-noire","action":"manifest marker:archive","at":1800000100000}'),
	(6, 59, '{"is":"acted","seat":"garde-noire","action":"stop","at":1800000100000}'),
	(6, 60, '{"is":"acted","seat":"polisec","action":"offer coordination give citizen:1 guard:1 get emissary:2 assassin:2","at":1800000100000}'),
	(6, 61, '{"is":"acted","seat":"garde-noire","action":"send embassy CGG","at":1800000100000}'),
	(6, 62, '{"is":"acted","seat":"syndicat","action":"develop","at":1800000100000}'),
	(6, 63, '{"is":"acted","seat":"coordination","action":"assassinate embassy/1/1","at":1800000100000}'),
	(6, 65, '{"is":"acted","seat":"polisec","action":"assassinate embassy/1/2","at":1800000100000}'),
	(6, 66, '{"is":"acted","seat":"garde-noire","action":"spy embassy/1/2","at":1800000100000}'),
	(6, 67, '{"is":"acted","seat":"garde-noire","action":"spy embassy/1/2","at":1800000100000}'),
	(6, 68, '{"is":"acted","seat":"syndicat","action":"send embassy EG","at":1800000100000}'),
	(6, 69, '{"is":"acted","seat":"coordination","action":"send slums E","at":1800000100000}'),
	(6, 70, '{"is":"acted","seat":"polisec","action":"assassinate embassy/2/2","at":1800000100000}'),
	(6, 71, '{"is":"acted","seat":"garde-noire","action":"spy embassy/1/1","at":1800000100000}'),
	(6, 72, '{"is":"acted","seat":"garde-noire","action":"spy embassy/2/1","at":1800000100000}'),
	(6, 73, '{"is":"acted","seat":"syndicat","action":"spy embassy/1/2","at":1800000100000}'),
	(6, 74, '{"is":"acted","seat":"syndicat","action":"spy card","at":1800000100000}'),
	(6, 75, '{"is":"acted","seat":"coordination","action":"send slums CGCG","at":1800000100000}'),
	(6, 76, '{"is":"acted","seat":"syndicat","action":"offer garde-noire give citizen:1 get nothing","at":1800000100000}'),
	(6, 77, '{"is":"acted","seat":"garde-noire","action":"accept syndicat","at":1800000100000}'),
	(6, 78, '{"is":"acted","seat":"polisec","action":"spy slums/2/1","at":1800000100000}'),
	(6, 79, '{"is":"acted","seat":"polisec","action":"spy slums/2/1","at":1800000100000}'),
	(6, 80, '{"is":"acted","seat":"polisec","action":"spy embassy/1/1","at":1800000100000}'),
	(6, 81, '{"is":"acted","seat":"garde-noire","action":"extend citizen","at":1800000100000}'),
	(6, 82, '{"is":"acted","seat":"syndicat","action":"spy embassy/2/1","at":1800000100000}'),
	(6, 83, '{"is":"acted","seat":"syndicat","action":"spy slums/2/2","at":1800000100000}'),
	(6, 84, '{"is":"acted","seat":"coordination","action":"send mint E","at":1800000100000}'),
	(6, 85, '{"is":"acted","seat":"coordination","action":"resolve slums","at":1800000100000}'),
	(6, 86, '{"is":"acted","seat":"coordination","action":"take marker","at":1800000100000}'),
	(6, 87, '{"is":"acted","seat":"garde-noire","action":"offer coordination give nothing get marker:slums","at":1800000100000}'),
	(6, 88, '{"is":"acted","seat":"garde-noire","action":"withdraw coordination","at":1800000100000}'),
	(6, 89, '{"is":"acted","seat":"coordination","action":"resolve embassy","at":1800000100000}'),
	(6, 90, '{"is":"acted","seat":"syndicat","action":"take marker","at":1800000100000}'),
	(6, 91, '{"is":"acted","seat":"syndicat","action":"offer garde-noire give pp:2 marker:embassy get marker:archive","at":1800000100000}'),
	(6, 92, '{"is":"acted","seat":"coordination","action":"resolve mint","at":1800000100000}'),
	(6, 93, '{"is":"acted","seat":"coordination","action":"take card:14","at":1800000100000}'),
	(7, 0, '{"is":"created","at":1800000100000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[1,12,10,24,3,18,7,8,21,16,4,6,23,17,22,20,19,9,13,5,2,14,11,15],"table_size":3,"host":"adcdddb716d009e1e0eeb701c4ff58e4","start_when_full":true}'),
	(7, 1, '{"is":"joined","occupant":{"seat":"coordination","name":"Coordination","token":"aef351d949d7e3223032040e2b72f15e"},"at":1800000100000,"request":"join:aef351d949d7e3223032040e2b72f15e"}'),
	(7, 2, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Garde Noire","token":"3c9d68ca533e66402d983155c270a8c9"},"at":1800000100000,"request":"join:3c9d68ca533e66402d983155c270a8c9"}'),
	(7, 3, '{"is":"joined","occupant":{"seat":"polisec","name":"Polisec","token":"b13bcc9da184c34499abe8557b480bf9"},"at":1800000100000,"request":"join:b13bcc9da184c34499abe8557b480bf9"}'),
	(7, 4, '{"is":"handedover","seat":"garde-noire","bot":"heuristic","reason":"resigned","at":1800000100000}'),
	(7, 5, '{"is":"handedover","seat":"polisec","bot":"random","reason":"operator","at":1800000100000}'),
	(7, 6, '{"is":"aborted","reason":"operator","at":1800000100000}'),
	(8, 0, '{"is":"created","at":1800000100000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[6,7,12,1,4,3,5,22,15,18,19,17,20,21,13,10,11,8,14,2,16,23,24,9],"table_size":2,"time_limit":60000,"start_when_full":true}'),
	(8, 1, '{"is":"joined","occupant":{"seat":"syndicat","name":"Syndicat","token":"ac2691b8b880a9b613fa2c9551621e20","wait_until":1800000130000},"queued":true,"at":1800000100000,"request":"join:ac2691b8b880a9b613fa2c9551621e20"}'),
	(9, 0, '{"is":"created","at":1800000100000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[9,1,7,3,12,24,23,11,21,20,14,10,22,5,18,4,19,16,6,15,13,17,2,8],"table_size":4,"invitation":"rjqv6zfwdrmo6rt7","start_when_full":true,"kept_seats":["syndicat","coordination","polisec","garde-noire"]}'),
	(9, 1, '{"is":"joined","occupant":{"seat":"syndicat","name":"Syndicat","token":"edaa048cefa6641c79eb976010ca3c46","wait_until":1800000220000},"at":1800000100000,"request":"join:edaa048cefa6641c79eb976010ca3c46"}');


--
-- Data for Name: matches; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.matches VALUES
	(5, 'rogksuqkuekzvxxv', 'running', true, 1800000100000, NULL, 1800604900000, NULL, NULL, '\x0a10726f676b7375716b75656b7a7678787618022207666978747572652a40363563313136373338306531386230346536666166376137656365336432383130306466363033373764353537343130363837653932623935633935383839383210080110071801200228023007380550013805421c0a0c636f6f7264696e6174696f6e120c436f6f7264696e6174696f6e421a0a0b67617264652d6e6f697265120b4761726465204e6f69726542120a07706f6c697365631207506f6c697365636801720608e4a4a7da067a0608e4a4a7da06'),
	(1, 'urksq2mafi74f77t', 'damaged', true, 1800000000000, NULL, NULL, NULL, NULL, '\x0a1075726b7371326d61666937346637377418022207666978747572652a40363563313136373338306531386230346536666166376137656365336432383130306466363033373764353537343130363837653932623935633935383839383210080310071804200228023007380550013803421c0a0c636f6f7264696e6174696f6e120c436f6f7264696e6174696f6e421a0a0b67617264652d6e6f697265120b4761726465204e6f69726542120a07706f6c697365631207506f6c69736563600172060880a4a7da067a060880a4a7da06'),
	(2, 'mdxsxpfrfnm5zs3t', 'running', true, 1800000000000, NULL, 1800000110000, NULL, NULL, '\x0a106d64787378706672666e6d357a73337418022207666978747572652a40363563313136373338306531386230346536666166376137656365336432383130306466363033373764353537343130363837653932623935633935383839383210080310071804200228023007380550013802421c0a0c636f6f7264696e6174696f6e120c436f6f7264696e6174696f6e421a0a0b67617264652d6e6f697265120b4761726465204e6f6972654a02080a52020805600172060880a4a7da067a060880a4a7da06'),
	(6, 'tm6ag3vshzbb5ec6', 'finished', true, 1800000100000, 1800000100000, NULL, NULL, NULL, '\x0a10746d366167337673687a62623565633618032207666978747572652a4036356331313637333830653138623034653666616637613765636533643238313030646636303337376435353734313036383765393262393563393538383938321008031007180420022802300738055001380442140a0873796e6469636174120853796e6469636174421c0a0c636f6f7264696e6174696f6e120c436f6f7264696e6174696f6e42120a07706f6c697365631207506f6c69736563421a0a0b67617264652d6e6f697265120b4761726465204e6f69726560016801720608e4a4a7da067a0608e4a4a7da0682010608e4a4a7da0692010873796e6469636174'),
	(3, 'ojqimgk7seyyeavw', 'lobby', false, 1800000100000, NULL, 1800086500000, '127.0.0.1', NULL, '\x0a106f6a71696d676b37736579796561767712065665c48d657218012207666978747572652a4036356331313637333830653138623034653666616637613765636533643238313030646636303337376435353734313036383765393262393563393538383938321008031007180420022802300738055001380342140a0c636f6f7264696e6174696f6e12045a6fc3ab420f0a07706f6c6973656312045a6fc3ab5801720608e4a4a7da06'),
	(4, 's7lzyyxyqrykylho', 'aborted', true, 1800000100000, 1800000100000, NULL, NULL, NULL, '\x0a1073376c7a797978797172796b796c686f18042207666978747572652a40363563313136373338306531386230346536666166376137656365336432383130306466363033373764353537343130363837653932623935633935383839383210080310071804200228023007380550013803421a0a0873796e646963617412067365617263681a06736561726368720608e4a4a7da0682010608e4a4a7da06980101'),
	(7, 'g3t2uojhmpmc2le7', 'aborted', true, 1800000100000, 1800000100000, NULL, NULL, NULL, '\x0a1067337432756f6a686d706d63326c653718042207666978747572652a40363563313136373338306531386230346536666166376137656365336432383130306466363033373764353537343130363837653932623935633935383839383210080310071804200228023007380550013803421c0a0c636f6f7264696e6174696f6e120c436f6f7264696e6174696f6e42250a0b67617264652d6e6f697265120b4761726465204e6f6972651a09686575726973746963421a0a07706f6c697365631207506f6c697365631a0672616e646f6d6001720608e4a4a7da067a0608e4a4a7da0682010608e4a4a7da06980103'),
	(8, 'rhzn3cxkjygyrcdb', 'lobby', true, 1800000100000, NULL, 1800000130000, '127.0.0.1', '65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898/2/60000', '\x0a1072687a6e3363786b6a7967797263646218012207666978747572652a4036356331313637333830653138623034653666616637613765636533643238313030646636303337376435353734313036383765393262393563393538383938321008031007180420022802300738055001380242140a0873796e6469636174120853796e64696361744a02083c6001720608e4a4a7da068a01060882a5a7da06'),
	(9, 'lcswjhn3wu54u5jy', 'lobby', false, 1800000100000, NULL, 1800000220000, '127.0.0.1', NULL, '\x0a106c6373776a686e337775353475356a7918012207666978747572652a4036356331313637333830653138623034653666616637613765636533643238313030646636303337376435353734313036383765393262393563393538383938321008031007180420022802300738055001380442140a0873796e6469636174120853796e646963617458016001720608e4a4a7da068a010608dca5a7da06');


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.migrations VALUES
	(1);


--
-- Data for Name: packs; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.packs VALUES
	('65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898', '# A small pack that touches every core effect. Made for tests, not for fun.
format = 1
id = "fixture"
name = "Fixture"
opportunity_track = [1, 2, 3]

[[factions]]
id = "coordination"
name = "Coordination"
rank = 5
administrator = true

[[factions]]
id = "garde-noire"
name = "Garde Noire"
rank = 4
development = { guard = 1 }

[[factions]]
id = "polisec"
name = "Polisec"
rank = 3
development = { spy = 1 }

[[factions]]
id = "syndicat"
name = "Syndicat"
rank = 2
development = { citizen = 2 }

[[factions]]
id = "resistance"
name = "Résistance"
rank = 1
development = { assassin = 1 }

[[sectors]]
id = "harbour"
name = "Harbour"
markers = 3
faces = [{ development = { pp = 1 } }, { development = { pp = 3 }, on_take = { vp = 1 } }]

[[sectors]]
id = "mint"
name = "Mint"
markers = 4
faces = [{ special = { gain = { pp = 3 } } }, { manifestation = { gain = { pp = 3 } } }]

[[sectors]]
id = "barracks"
name = "Barracks"
markers = 2
faces = [{ development = { guard = 1 } }, { development = { assassin = 1 } }]

[[sectors]]
id = "embassy"
name = "Embassy"
markers = 3
faces = [{ development = { emissary = 1 } }, { development = { emissary = 1, manoeuvre = 1 } }]

[[sectors]]
id = "archive"
name = "Archive"
markers = 2
faces = [{ manifestation = { looks = 1 } }, { development = { spy = 2 } }]

[[sectors]]
id = "slums"
name = "Slums"
markers = 1
faces = [{ on_take = { pp = 2 } }]

[[sectors]]
id = "josefov"
name = "Josefov"
closed = true

[[cards]]
number = 1
name = "Card 1"
sectors = ["harbour"]

[[cards]]
number = 2
name = "Card 2"
sectors = ["mint"]

[[cards]]
number = 3
name = "Card 3"
sectors = ["barracks"]

[[cards]]
number = 4
name = "Card 4"
sectors = ["embassy"]

[[cards]]
number = 5
name = "Card 5"
sectors = ["archive"]

[[cards]]
number = 6
name = "Card 6"
sectors = ["slums"]

[[cards]]
number = 7
name = "Card 7"
sectors = ["harbour"]
development = { pp = 2 }

[[cards]]
number = 8
name = "Card 8"
sectors = ["mint"]
special = { cost = { citizen = 1 }, gain = { pp = 4 } }

[[cards]]
number = 9
name = "Card 9"
sectors = ["barracks"]
special = { strikes = 2 }

[[cards]]
number = 10
name = "Card 10"
sectors = ["embassy"]
development = { manoeuvre = 1 }

[[cards]]
number = 11
name = "Card 11"
sectors = ["archive"]
manifestation = { looks = 2 }

[[cards]]
number = 12
name = "Card 12"
sectors = ["slums"]
on_take = { pp = 3 }

[[cards]]
number = 13
name = "Card 13"
sectors = ["harbour"]
manifestation = { cost = { pp = 2 }, gain = { emissary = 1 } }

[[cards]]
number = 14
name = "Card 14"
sectors = ["mint"]
special = { cost = { pp = 5 }, gain = { vp = 1 } }

[[cards]]
number = 15
name = "Card 15"
sectors = ["barracks"]
manifestation = { cost = { pp = 1 }, strikes = 1 }

[[cards]]
number = 16
name = "Card 16"
sectors = ["embassy"]
development = { vp = 1 }

[[cards]]
number = 17
name = "Card 17"
sectors = ["archive"]
special = { gain = { pp = 1 }, looks = 3 }

[[cards]]
number = 18
name = "Card 18"
sectors = ["slums"]
manifestation = { cost = { guard = 2 }, gain = { manoeuvre = 1 } }

[[cards]]
number = 19
name = "Card 19"
sectors = ["harbour"]
development = { assassin = 1 }

[[cards]]
number = 20
name = "Card 20"
sectors = ["mint"]
development = { spy = 1, citizen = 1 }

[[cards]]
number = 21
name = "Card 21"
sectors = ["barracks"]
on_take = { vp = 1 }

[[cards]]
number = 22
name = "Card 22"
sectors = ["embassy"]

[[cards]]
number = 23
name = "Card 23"
sectors = ["archive"]

[[cards]]
number = 24
name = "Card 24"
sectors = ["slums", "harbour"]
');


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.tickets VALUES
	('ac2691b8b880a9b613fa2c9551621e20', 'rhzn3cxkjygyrcdb');


--
-- Data for Name: uptime; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.uptime VALUES
	(1800000100000, 1800000000000, 1800000060000, NULL, NULL);


--
-- Name: matches_number_seq; Type: SEQUENCE SET; Schema: diktat; Owner: -
--

SELECT pg_catalog.setval('diktat.matches_number_seq', 9, true);


--
-- Name: log log_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.log
    ADD CONSTRAINT log_pkey PRIMARY KEY (number, "position");


--
-- Name: matches matches_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.matches
    ADD CONSTRAINT matches_pkey PRIMARY KEY (id);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


--
-- Name: packs packs_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.packs
    ADD CONSTRAINT packs_pkey PRIMARY KEY (digest);


--
-- Name: tickets tickets_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (ticket);


--
-- Name: matches_by_age; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX matches_by_age ON diktat.matches USING btree (state, listed, created_at, id);


--
-- Name: matches_by_due; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX matches_by_due ON diktat.matches USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: matches_by_end; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX matches_by_end ON diktat.matches USING btree (ended_at) WHERE (ended_at IS NOT NULL);


--
-- Name: matches_by_owner; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX matches_by_owner ON diktat.matches USING btree (owner) WHERE (owner IS NOT NULL);


--
-- Name: matches_by_queue; Type: INDEX; Schema: diktat; Owner: -
--

CREATE UNIQUE INDEX matches_by_queue ON diktat.matches USING btree (queue) WHERE (queue IS NOT NULL);


--
-- Name: tickets_by_match; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX tickets_by_match ON diktat.tickets USING btree (match_id);


--
-- Name: matches match_added_or_erased; Type: TRIGGER; Schema: diktat; Owner: -
--

CREATE TRIGGER match_added_or_erased AFTER INSERT OR DELETE ON diktat.matches FOR EACH ROW EXECUTE FUNCTION diktat.count_match();


--
-- Name: matches match_changed; Type: TRIGGER; Schema: diktat; Owner: -
--

CREATE TRIGGER match_changed AFTER UPDATE OF state ON diktat.matches FOR EACH ROW WHEN ((old.state <> new.state)) EXECUTE FUNCTION diktat.count_match();


--
-- Name: matches match_erased; Type: TRIGGER; Schema: diktat; Owner: -
--

CREATE TRIGGER match_erased AFTER DELETE ON diktat.matches FOR EACH ROW EXECUTE FUNCTION diktat.erase_log();


--
-- Name: tickets tickets_match_id_fkey; Type: FK CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.tickets
    ADD CONSTRAINT tickets_match_id_fkey FOREIGN KEY (match_id) REFERENCES diktat.matches(id) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--


