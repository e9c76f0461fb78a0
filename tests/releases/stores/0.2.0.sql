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
	place integer,
	max_matches bigint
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
            owner = CASE WHEN w.state IN ('lobby', 'running') THEN owner END,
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
    LANGUAGE sql
    AS $$
    UPDATE diktat.old_replicas SET seen = now();
    SELECT * FROM diktat.heartbeat(replica, at, interrupted, longest_gap)
$$;


--
-- Name: begin_write(bigint); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.begin_write(writer bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(writer) THEN
        RAISE 'an earlier commit is still waiting. Check the disk, and any synchronous standby';
    END IF;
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
-- Name: confirm_start(); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.confirm_start() RETURNS void
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: end_now(); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.end_now() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    new.ended_at := coalesce(
        CASE WHEN old.state = 'damaged' THEN old.ended_at END, extract(epoch FROM now()) * 1000
    );
    RETURN new;
END $$;


--
-- Name: erase_log(); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.erase_log() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM diktat.log WHERE number = old.number;
    DELETE FROM diktat.compacted_logs WHERE number = old.number;
    RETURN NULL;
END $$;


--
-- Name: heartbeat(text, bigint, boolean, bigint); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.heartbeat(replica text, at bigint, interrupted boolean, longest_gap bigint) RETURNS TABLE(start bigint, "end" bigint)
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
-- Name: read(json); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.read(asked json) RETURNS TABLE(place bigint, "position" integer, entry text)
    LANGUAGE sql STABLE
    AS $$
    SELECT place, CASE WHEN data IS NULL THEN "position" ELSE 0 END, CASE
        WHEN data IS NULL THEN entry
        ELSE '{"is":"created","at":0,"pack":"","revision":1000000,"rules":{},"deck":[],'
            '"table_size":0}'
    END
    FROM diktat.read_logs(asked)
$$;


--
-- Name: read_logs(json); Type: FUNCTION; Schema: diktat; Owner: -
--

CREATE FUNCTION diktat.read_logs(asked json) RETURNS TABLE(place bigint, "position" integer, entry text, data bytea)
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
        SELECT one.place, log.position, log.entry, CASE WHEN matches.compacted > one.start THEN
            (SELECT whole.data FROM diktat.compacted_logs whole WHERE whole.number = matches.number)
        END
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
-- Name: banned_networks; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.banned_networks (
    network text NOT NULL
);


--
-- Name: census; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.census (
    state text NOT NULL,
    matches bigint NOT NULL
);


--
-- Name: compacted_logs; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.compacted_logs (
    number bigint NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY diktat.compacted_logs ALTER COLUMN data SET STORAGE MAIN;


--
-- Name: confirmed; Type: TABLE; Schema: diktat; Owner: -
--

CREATE UNLOGGED TABLE diktat.confirmed (
    started timestamp with time zone NOT NULL
);


--
-- Name: entrants; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.entrants (
    ladder text NOT NULL COLLATE pg_catalog."C",
    player text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL,
    stream text NOT NULL,
    replica text COLLATE pg_catalog."C",
    caller text NOT NULL,
    at_once integer NOT NULL,
    remaining bigint NOT NULL,
    max_wait bigint NOT NULL,
    waiting_since bigint,
    paired_at bigint NOT NULL,
    dropped_out integer NOT NULL
);


--
-- Name: ladders; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.ladders (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    pack text NOT NULL,
    pack_id text NOT NULL,
    table_size integer NOT NULL,
    time_limit bigint NOT NULL,
    max_wait bigint NOT NULL,
    invitation text NOT NULL,
    ends_at bigint,
    owner text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    paired_at bigint NOT NULL,
    settled bigint NOT NULL,
    rated bigint NOT NULL,
    rating_version bigint NOT NULL,
    rebuild_until bigint NOT NULL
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
    info bytea NOT NULL,
    compacted integer DEFAULT 0 NOT NULL,
    rewrites integer DEFAULT 0 NOT NULL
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
-- Name: old_replicas; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.old_replicas (
    seen timestamp with time zone NOT NULL
);


--
-- Name: packs; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.packs (
    digest text NOT NULL,
    toml text NOT NULL
);


--
-- Name: participants; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.participants (
    player text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    match_id text NOT NULL COLLATE pg_catalog."C",
    ladder text COLLATE pg_catalog."C",
    unsettled integer NOT NULL,
    stale integer NOT NULL
);


--
-- Name: players; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.players (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    kind text NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL,
    created_at bigint NOT NULL,
    secret text NOT NULL,
    name_key text COLLATE pg_catalog."C",
    key_hash text COLLATE pg_catalog."C"
);


--
-- Name: ratings; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.ratings (
    ladder text NOT NULL COLLATE pg_catalog."C",
    player text NOT NULL COLLATE pg_catalog."C",
    mu double precision NOT NULL,
    sigma double precision NOT NULL,
    factions text NOT NULL
);


--
-- Name: replicas; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.replicas (
    id text NOT NULL COLLATE pg_catalog."C",
    alive_until bigint NOT NULL
);


--
-- Name: results; Type: TABLE; Schema: diktat; Owner: -
--

CREATE TABLE diktat.results (
    match_id text NOT NULL COLLATE pg_catalog."C",
    ladder text COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    listed integer NOT NULL,
    number bigint,
    result text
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
-- Data for Name: banned_networks; Type: TABLE DATA; Schema: diktat; Owner: -
--



--
-- Data for Name: census; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.census VALUES
	('lobby', 1),
	('lobby', -1),
	('running', 1),
	('running', -1),
	('damaged', 1),
	('running', 1),
	('running', -1),
	('finished', 1),
	('running', 1),
	('running', -1),
	('finished', 1),
	('running', 1),
	('running', -1),
	('finished', 1),
	('running', 1),
	('running', -1),
	('finished', 1),
	('running', 1),
	('running', -1),
	('finished', 1),
	('running', 1),
	('running', -1),
	('finished', 1),
	('lobby', 1),
	('lobby', -1),
	('running', 1),
	('running', -1),
	('finished', 1),
	('running', 1),
	('running', -1),
	('finished', 1),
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
	('lobby', 1),
	('lobby', 1),
	('lobby', -1),
	('running', 1),
	('lobby', 1),
	('lobby', -1),
	('running', 1),
	('running', 1);


--
-- Data for Name: compacted_logs; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.compacted_logs VALUES
	(2, '\x0178bbded41360ed954b6ed44010866700b164cd154015a9bbfabde471000ec0a61f656230f66462021e29a70841c096ab38123b2e90c3d028cad80e0686b04042946475cbeddffa54557ff5bbd3b3e5e7d966e4960db1ed4ce45a8694bccaa70299890e8df009ad2f6c8c0a39a16418920b0c931192099ebc205218443042fd8b9dcd2d28e012b80264e0800be01c9083050ddc8001ce4002e62f3420423e06ee0001f30ebff7c5b5ddd0bfdfc10f875d9dca98b75b5f3c6cce3ed08b913b4c61133972f9e7366a2e2d532e524a9a79e1bd8863f774295507ebd731a5c33ad5d5fad23c93f639ee3fee40f62c978df6eaa65cd300f7a0a2da8fd8908232a6d021329f249364944ace68e349906661ccf6a65b17fad5bef7e125c566dfff015b3667998b901b67407bd496f9be19b191e22c39e2394dda49545e6024ee0aa184e76471cc668e74b721aa9e87a326f9b6fb01dbe90e6caba62ab30b06b0c77e9232e350aa22641baac23a977daaa32a742c18d389c54939376856dd6655eaf6005bd9d23cd6db937e6f7e184e6bb89d8bfda25f1e9ff4f7e745a396bcaa8079c5a41c5735f7e635439aa682f385e8ef5c8ce04b90fef6c514fd6beb7f9e9faee70bbbf816cb1bcb9bb7c6cfaf5fe46a7fc9c24f779f3e59fc7e64f535545f01d05b4e01'),
	(9, '\x0178bbded41360ed95316fd43014c7738018991999ab57143f3b76cc066c0c48ec2cb69f7d776d48c45defe855eace5e44056240e2aba4121b5fa01f06976bafce91832b0b12c24ae4c8c9dffa29efff7f7e7f7a36f8da6b4656e6cb51fca8c7a533914961894c11df72cc95d3a8b8212c4d289d2b907914395ad23647525ce49c91e1de1768b955bcf8179dcd14b01c5080040dc8404109980303c680032b8149400e02580105300188c0e2153f06c67fcec51fa7a13ddd220fd3454d63171f57b9785cf9da24e1206b18f741f35ca2b5658e4a9b80d6b380da2aedd2f01c2e2641ce46c6d857de352373959d8e7b8edbcf5b800d63d5fc6edd8c27fe9aadbbb822f4246ce978b49c279f6b0a81943032482e85419f125a351cd7cde1d1ac99577b3339dc40f8690b42d73413ba88d2857b57884f0fc6f1d849e8906be1903c8fa6cf0506e798702acea5922e4899d2a9b95c1c795fedd97943e660b181eee31674b17f8ca34fa2b7afd99e34671ffc7ec21662469c11ba944207874a5119c82a23487b2e254fd91644d5ebc91b4734ada9ae261bd85e6c3847d74ad73d521317f66cf96cc39689ea72bfe7e6c17454798a3d62d6bbd7bb93f6617fdf5eabe6aa87b7593b383e6977fa5529f89a62b75fd1fd0feb22e817758ad9d59c67bcbdb73c32ae60dabbcbaeffd7e6ff3cbf9ccfb347d9720c6edd1edc49efdf2fc47a7f8bc22ff75fbab7d98d4754df5c947d07126487cd'),
	(7, '\x0178bbded41360cd55c18ed330104d7a85151c10dae38a1bd21c32633b768e5045fd0990d6b15d5a916d2155047be89d332b56821ef915afb4377e808fc14ddb4d02a5bbdad38e72b02733e3b1fddef3e5b7abf87a2f1851251b63cd7d6c91298c36424aca90a74293d0192f8aace0c211a98c52a584654896122553cb98a022755992867f5448a56f4536de8e6c7c60c8a604524002e48040e1035480029081843092c0811808c88042080286f004186070d05fbca07bb1c19475f162e97fdc810f0166d3502e1c41cb8cd7f3abefee7d871fca58e6c6a41547c713cc1c1301b263aba4440a37dbe5cfb9b5e5c7ea93b17631b3b3b2dad1a707a0a5bfbc436f1fe6e534dc67dbd8abd2cd74a7afccc92ca1741c7a530922379214634a5b94ac40c1ba7d7d3eafc6693dd1ba3873663ed1ffe9ebf4c00bd13bab8d704f5c5d05dfd4741f9975dcbbd9bfd4e1cd0a6f0facd0eef81ee5c5bafcd70bff72bf30b5b56ff4c9473e5e5e78d89fd0db6e3f67e58f362ab52dea9f37f231d15531afab93513e1ce6c37c34f2cf1affa2accf1627791edca361f03ed989db36c13feaa8dc81c9d12eaf29e81fb77a88b48d6c66692fed77f4345a5b1c0fe2b50d0683d5af30fd79fcc67c896e6cd50ea33f7cde9337'),
	(5, '\x0178bbded41360dd55cb8ed330144d6805480c53c408818045b72097c6769eb3601345f908d8b88e3bcd4c9b0c4d07d14afd8a01166cf9093ec048ecf881f9189cf7b3434577586a52dbf79e7be373eff1d72f3fe55f9dc5084d251d38e123ab4c047575e2794413bb182906b5908189874c323529d510644855d0c4b3260af20cac2a187a0433a6a1099e1858fb1f2b5b035007480110018801d400424007d00410608030308101a0022c80800a900aa005a07842000d8060bb2ffeb91bf8f91efd40c370e9c5f5105350f4c68c5d2dfd68e5d342a1ca956d47416cf9748f58d13af07c2afe1e1087ee11e74c10ce4641e82f59196a29243f5c1471b26977906f7b04b90ce7be28b6320099b3808c62f452582c4dd718f4a8075551fe74aae906314527582a629a47595578f44f1fd48bd5fa2a38a706db44ebeedc3e5ff337ddc2d360b210212e71797bcd5f757b959fd17478dded5021b1e931eaf6a8d35177ba91def287a9e06599f0bba964f1278922cd44935112ac878e6b3baee3f2e7c9f282ccc928121d1890a16bdb62cb751cfea22a6f1593311ce3027750c7b5f9e316a2cd8faa225ab81ed7d5b4351f34a4b8706cbeefe7b2cbfbb10af347b9dae769f1a352eba1ce1f546e013ea0b3308cd830bc8c4ff214fe65f724c7ae7c61e692c06b75ffdbc1767075d238d3988e0ea61cdbb55dc7b6dddd2795b2132d7c11f9e350703a1082ef4fc51d5a649be5148401e32fb3093963c1eab44eb9de06eba67510b391598dd118361710bf97dd1c2dc67388a7b58bb502b573a3553b49ae1b7f73215215c7d436c879cc506a2582eabcb5eb6937c7b7d44797f9716e9ea67a23d9523ce43b72af5ffdf5e574f47a3d39df1443bce4ec211716b29081df02e3fbb3f7ef7e48870c017490bff407fa16e034'),
	(4, '\x0178bbded41360dd565b6ed340144dd20824407d80404548a8bfa0817a1e7e952f1aa22c029018cf8c8921b5d3242db8525751a002f1c72658802bf1c706ba18ae1d3fe3a48df2c928b13d33f7de39beafe36fe717cd3f7393115bda74e0241e6966126c30474aaec32e259a296c62522e89c55d4b089d604598461c693b1a9126651ac59253a574e250c7a4faff98d914598830c4908130fc748461ae2182114136c2c8445843b04a11864782084118236c23022bac5e172b5743f463897a8034f3c01cb8a0a88ccec483ce59aa0fc988a30b9b4acd711d034b4bb7207ac2569a657121ad72fd98c74678a2d4e083731c483e09b3f2a924d069f473096c22084632ced5383d7274fbc1c577f5b1844e581017a613c55d5318ba23a8a63b44e70e975c639628a30ba51c1c8e3e0929c7bef407a305e8ce9740370e7de90978cc91bd1c289f978061a971aca8b00c4c047188e6ea36e336133607c44605d8e770e41a477dce9d0325823e5f00eceb12c086c1c083322870bde215580621149b86cb089600c87609e316c6ba2d0dae94c3cbb04e88390c4f869e3139241336510b60bdbd82570b3853aeebaba311a49c27cabc1ca7e17bbfde6d4862fedd15e62b09bcc209343ee1cb59f47c7e3b9fc9c1bcb5478da8797a16a1f95a1550b33a4fe7eb94f26956e3c97c8dc2b35585cbc68b683367911448f420e9f0c79e1ff4a171853bdd5ea7d7eb76a31b538ac8ef0f13b9033ee0cfc6d0e27c0e92bd4ea7dbed45eb5536a9a9deada976aed5d98a192847b58b77597d49af2fe16823359c515afd45ca6457d5bd97b16b096b74bba0575a9e58e9644ac2d156a69b9b8cee14c28455a5d7a771c8829b837b043ce6b9f069900aee95916cd74300eeef4104ee273bf1a982fbe14e1cc07931bc99325df1302b712bf51ef875b1d066ecf5ec30701cadade80be3bb91bf60eac4c7a21f0463f8ec80e4dd2bf23277db76395c9543678fb82e7a4635048b279b99a1ecb8b215560e2b9eb1b991be4c308c0b6f0f5f36f61bd3d16c35d7dad9bf9d5c9b706fb65aedb576bbb2d98a375aed64b46040ddfe0503bfb6dfbcfedd58798095d5951bff0081532cc3'),
	(6, '\x0178bbded41360cd933b4e03311086371474f4d474a0293ce37709d780c6af88886503892248914bb052103597e0001b898e2b6191d712ad94880a171e8fadb17ecdfcdfbc5ef43e3bcd88862d17ff99c7ca9932b820b5268b424947d259e1bdf54226226349192323478ac48c569173495e25cb547e23af8ddbeb6cdcef6cfc67ce4606846000091008141007cca9002210801c28ef0a7264a0012d208205099813b9c305fd8986504efcd9ac793d8087876139c83ddb6271355cbca5bb161c3a712d5d3f181d8272796c2259e335132ceac89268c3338db17c1c3d8518c755accad19a9d5fee394cd8785ac541c8c78db2cb3255ae258c934647d6f3885c71e72cd302a3e827727de1926c0b7b9e8efa6a72eb9cbf4f6178ebba85bdd4cd7937d5db366de06e8aa637ab9b8bee8296fcdd8a9325e0ab2f9be325a2eb382f8aa2d73baabf72783fbdb9fe288a3a5f7d03577d20d0'),
	(3, '\x0178bbded41360dd55cb6ed340144d208245112d1bd465b7a0119a3b2fdbeca889c29e2d429a978921d8699a161ca95f515454891dbfe24aecf8817e009fc1386d9c719a9488b06294288e67eed539f639e79e9d5db47f2c15238478be6a6512104c1923b9dba504073a22019586843209b5e6042c61982813294c4c4019a66024b59613455540f9ffa86c8a88fb3004218a104120106014a010014102118c802388103044dc6e80001001c491aba0086efae2afdd509eafe10727b3d4b5738f60ee8c17039b49cf1e1274a2139c8492b2c4260c22ca69a04092802434e0be7d3e17a3441cf5a5541fadcefb72e69e867e4eca6f6b40d3793e3295542b75d4e0e271ea62dd43c7243010826210da182a92888520224514036975e4a30b8e4531b176f05e1de7468e8b15e8beae816e980f5227b639b0fdfce2dc7ef08051420860aa8c509c5188b0665681559c862031563eb0c298c1c1e893237098996c305a01ec6c0d6087456652ed2e6b642f65e375322515d1c07868954cb80667d780634343ec2c4ca58f6b4282613119a6627c40c66c6c57e07a7bcb5cf5f05c0dbbbe3d1a39cda5da1fcc950edf6537e306aafe5f4ecb67cbd376412375f296adb27d725aa2e5550dd12fd63c595e337fdf8b054f971778bc9b1597adfd72a70ef96b20e5bdaba4bef1bb3b0de6e334cbfb2e6f8abd6eafdb8be35edc5d59f1b099f91b9fbb7f1d9be5a3d94caad1940fe62389b072cb1b56cd3f9bf08dbb3dc77835df9d858af8cf4cd67d244b186fcd1947ff84f0e329fcaab99699e3db8d7b15e195e7b79be737605b1fa82f76667c67edfd170ca249715bf7f3fcd0eee5c34addcfe1d65d72d97ad59aaef69df6dd8eff6d773a9df56e4eef763ace403f5d9fefbb6f5eff6a6dba5cb38d7bb47e037ea4e60e'),
	(8, '\x0178bbded41360cd95bf8ed43010c6b314b44854d4d43ee4f1bf99a9e13168e2b17d04a1dd630927ed4ae9a959040fc0ab84fa5e08097c2c2c21b7b05b9226ca384efc79bedfe78f1fbe2c6e8e9a1148ef2fffa31f3f9d19bc0004b4a43350d42e87d2166c314bb6c910689d4ad01631798f0e7420cc6c227b614fc474d2d970dad9f09f391b156805ca2a0005ac0015aba0bc324e4150400aac3246d527a74c7dd3a85aaac3a04c1d9871610e5c681358536ca904a729013a23114832272c75431fff059261fc760616b25aadd3ad2d6e3b7140e469dfd5089d80229e6db62240592c02798d9462b2beda0318710a125e87cd36e7572fe3f52ab5fde60e5846335731960da4285a73b4922cb8442d13a7f80bbc99f566149e5cd2307e3d63032eab49f2c572d5adf36ffdcfda653b511f8ce7b618f151505b022ea29d8b20116b39b753f55b83579bed5517fad7a6777dbea3dec52c1c7311d2858b712404687ceb8a14f024e7a93fb9a4618cff38f3666ddf1f462ff2db75f7a6ef647a70d638ea2e97c7e36078bf1b9f1c4fc3d90f0ec93836e362d88d17c767fdd98cf9a487fb809c7e7a7c300bc1f1febef0a9699ac5a2b9b7bba9f7cf8f9ecbbba6d9d5da77c36b868c');


--
-- Data for Name: confirmed; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.confirmed VALUES
	('2027-01-08 13:09:55.118111+00');


--
-- Data for Name: entrants; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.entrants VALUES
	('club', 'yddlqrwcddsndnlr', '', 'gvpq7pas4hg2okal', NULL, '', 1, 0, 10000, 1800000005000, 1800000003001, 0),
	('club', 'xyrf6uhaabmecoha', '', 'yjtgfjxfpeno5arc', NULL, '', 1, 0, 10000, 1800000005000, 1800000003001, 0),
	('main', 'z27pyzpi6tq2t4te', '', '23cr6f7g57qipl3m', NULL, '', 1, 0, 10000, 1800000003000, 1800000001000, 0),
	('main', '6xq4ktyunjc7ezsy', '', 'r4oxh4efbp3ojing', NULL, '', 1, 0, 0, 1800000003000, 1800000003000, 0),
	('main', 'yddlqrwcddsndnlr', '', 'jw3aray25aruxwad', NULL, '', 1, 0, 10000, 1800000005000, 1800000005000, 0),
	('main', '7v6yzeeljbvodaty', '', '3jyta5qxyv44uvnt', NULL, '', 1, 0, 10000, 1800000005000, 1800000005000, 0),
	('main', 'xyrf6uhaabmecoha', '', 'uff2n6clzhwnmokm', NULL, '', 1, 0, 10000, 1800000005000, 1800000005000, 0),
	('main', 'b7ginoxzuovlju6g', '', '', NULL, '', 1, 0, 10000, 1800000005000, 1800000005000, 0),
	('club', 'z27pyzpi6tq2t4te', '', 'cqd5nmecfhw2o7rw', NULL, '', 1, 0, 10000, NULL, 1800000105000, 0),
	('club', '7v6yzeeljbvodaty', '', '4453jx4ng7cfvrwq', NULL, '', 1, 0, 10000, NULL, 1800000105000, 0);


--
-- Data for Name: ladders; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.ladders VALUES
	('main', 'main', '2164bdda58003207c9273ad28af8cc521e2402bd9b02d734031da3ee52b3b735', 'velvet', 4, 60000, 10000, '', NULL, '', 1800000000000, 1800000005000, 5, 5, 5, 0),
	('club', 'Klub', '5cac577291465a25a94bb9b45e228926885d312d20876d3352b6e9068922b78a', 'fixture', 2, 60000, 10000, 'fhiqc6xampk7len2', NULL, 'xyrf6uhaabmecoha', 1800000000000, 1800000105000, 2, 2, 2, 0);


--
-- Data for Name: log; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.log VALUES
	(1, 0, '{"is":"created","at":1800000000000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[16,8,19,10,13,14,7,23,20,21,3,15,18,4,2,6,12,9,22,24,1,17,11,5],"table_size":3,"host":"743356a9e9ae3d6dd640e16d35ea1e72","start_when_full":true}'),
	(1, 1, '{"is":"joined","occupant":{"seat":"coordination","name":"Coordination","token":"f292c7053d7d65dbde1a811cf94e0d92"},"at":1800000000000,"request":"join:f292c7053d7d65dbde1a811cf94e0d92"}'),
	(1, 3, '{"is":"joined","occupant":{"seat":"polisec","name":"Polisec","token":"3ab7f821dd565c40c0d070eb2de6d123"},"at":1800000000000,"request":"join:3ab7f821dd565c40c0d070eb2de6d123"}'),
	(1, 2, 'lost'),
	(10, 0, '{"is":"created","at":1800000005000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[3,12,7,24,16,19,1,14,22,6,15,5,17,8,20,11,4,10,21,9,2,13,18,23],"table_size":2,"host":"90c11454ee7397240f829d37d9183011","time_limit":10000,"bot_pace":5000,"start_when_full":true}'),
	(10, 1, '{"is":"joined","occupant":{"seat":"coordination","name":"Coordination","token":"0d8669568a3cd7d18ddfa7083369e9ce"},"at":1800000005000,"request":"join:0d8669568a3cd7d18ddfa7083369e9ce"}'),
	(10, 2, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Garde Noire","token":"9091f6c20fbc723ce73744065b46c7e3"},"at":1800000005000,"request":"join:9091f6c20fbc723ce73744065b46c7e3"}'),
	(10, 3, '{"is":"clockrestarted","at":1800000065000}'),
	(10, 4, '{"is":"acted","seat":"coordination","action":"first coordination","timed_out":true,"at":1800000075000}'),
	(10, 5, '{"is":"acted","seat":"coordination","action":"extend","timed_out":true,"at":1800000085000}'),
	(10, 6, '{"is":"acted","seat":"garde-noire","action":"extend","timed_out":true,"at":1800000095000}'),
	(10, 7, '{"is":"acted","seat":"coordination","action":"extend","timed_out":true,"at":1800000105000}'),
	(10, 8, '{"is":"handedover","seat":"coordination","bot":"heuristic","reason":"timeouts","at":1800000105000}'),
	(10, 9, '{"is":"reclaimed","seat":"coordination","at":1800000105000}'),
	(11, 0, '{"is":"created","at":1800000105000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[20,14,6,10,21,19,12,11,2,1,16,4,23,8,24,3,15,17,9,7,18,22,5,13],"table_size":3,"name":"Večer","host":"24481ecb555dd9498cc57fc19c2b4b1c","invitation":"y62b3oizpipnd2b2"}'),
	(11, 1, '{"is":"joined","occupant":{"seat":"coordination","name":"Zoë","token":"d25abd9492afe99ad9bec100ea2a5507"},"at":1800000105000,"request":"join:d25abd9492afe99ad9bec100ea2a5507"}'),
	(11, 2, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Zoë","token":"1b328ed2c1e0af427111cdaad5993915"},"at":1800000105000,"request":"join:1b328ed2c1e0af427111cdaad5993915"}'),
	(11, 3, '{"is":"joined","occupant":{"seat":"polisec","name":"Zoë","token":"ae716fd179383d1f08e39577eac96dbe"},"at":1800000105000,"request":"join:ae716fd179383d1f08e39577eac96dbe"}'),
	(11, 4, '{"is":"left","seat":"garde-noire","at":1800000105000}'),
	(12, 0, '{"is":"created","at":1800000105000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[10,3,19,24,11,1,5,18,7,2,16,6,15,8,13,14,23,12,17,22,9,21,4,20],"table_size":3,"host":"ac7667c5af5b139202a7bb5892b68bf3","bots":[{"seat":"syndicat","name":"search","bot":"search"}]}'),
	(12, 1, '{"is":"aborted","reason":"cancelled","at":1800000105000}'),
	(13, 0, '{"is":"created","at":1800000105000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":1,"victory_vp":7,"manoeuvre_pawns":1,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[24,3,8,22,11,13,19,16,7,5,15,23,21,18,1,2,14,12,9,10,6,17,20,4],"table_size":5,"host":"5e2d08dfd36315f2ec0fd2be92a742dc","chosen_deck":true}'),
	(13, 1, '{"is":"joined","occupant":{"seat":"coordination","name":"Coordination","token":"232d190b80e4af3c88f9b3eb77801b83"},"at":1800000105000,"request":"join:232d190b80e4af3c88f9b3eb77801b83"}'),
	(13, 2, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Garde Noire","token":"8c3594185b6da924e788750a2234d310"},"at":1800000105000,"request":"join:8c3594185b6da924e788750a2234d310"}'),
	(13, 3, '{"is":"joined","occupant":{"seat":"polisec","name":"Polisec","token":"797f2b5ac156ced557a49510c9462683"},"at":1800000105000,"request":"join:797f2b5ac156ced557a49510c9462683"}'),
	(13, 4, '{"is":"started","at":1800000105000}'),
	(13, 5, '{"is":"acted","seat":"coordination","action":"first coordination","at":1800000105000,"request":"act:232d190b80e4:kept"}'),
	(13, 6, '{"is":"acted","seat":"coordination","action":"send harbour E","at":1800000105000}'),
	(13, 7, '{"is":"acted","seat":"garde-noire","action":"send harbour GE","at":1800000105000}'),
	(13, 8, '{"is":"acted","seat":"polisec","action":"extend","at":1800000105000}'),
	(13, 9, '{"is":"acted","seat":"coordination","action":"resolve harbour","at":1800000105000}'),
	(13, 10, '{"is":"acted","seat":"garde-noire","action":"bid 2","at":1800000105000}'),
	(13, 11, '{"is":"acted","seat":"polisec","action":"offer coordination give pp:1 get nothing","at":1800000105000}'),
	(13, 12, '{"is":"talked","seat":"coordination","text":"Dobrý den","at":1800000105000}'),
	(13, 13, '{"is":"talked","seat":"garde-noire","text":"psst","to":"polisec","at":1800000105000}'),
	(14, 0, '{"is":"created","at":1800000105000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[13,19,18,21,16,1,14,4,15,6,12,3,7,5,20,11,23,24,22,9,8,10,2,17],"table_size":4,"host":"e33f23f3bcc754a74ca9876c8ac32884","start_when_full":true,"chosen_deck":true}'),
	(14, 1, '{"is":"joined","occupant":{"seat":"syndicat","name":"Syndicat","token":"6e62ac0e843ebebf28c84a6905cb98ff"},"at":1800000105000,"request":"join:6e62ac0e843ebebf28c84a6905cb98ff"}'),
	(14, 2, '{"is":"joined","occupant":{"seat":"coordination","name":"Coordination","token":"7f3324b12c249b3566281c3488cccdf0"},"at":1800000105000,"request":"join:7f3324b12c249b3566281c3488cccdf0"}'),
	(14, 3, '{"is":"joined","occupant":{"seat":"polisec","name":"Polisec","token":"8d41cdea54f4601ac320417aef235a45"},"at":1800000105000,"request":"join:8d41cdea54f4601ac320417aef235a45"}'),
	(14, 4, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Garde Noire","token":"06c6a213f52adfbab00ba578fee6c238"},"at":1800000105000,"request":"join:06c6a213f52adfbab00ba578fee6c238"}'),
	(14, 5, '{"is":"acted","seat":"coordination","action":"first garde-noire","at":1800000105000}'),
	(14, 6, '{"is":"acted","seat":"garde-noire","action":"spy card","at":1800000105000}'),
	(14, 7, '{"is":"acted","seat":"garde-noire","action":"stop","at":1800000105000}'),
	(14, 8, '{"is":"acted","seat":"syndicat","action":"send harbour G","at":1800000105000}'),
	(14, 9, '{"is":"acted","seat":"coordination","action":"send harbour CE","at":1800000105000}'),
	(14, 10, '{"is":"acted","seat":"polisec","action":"assassinate harbour/1/1","at":1800000105000}'),
	(14, 11, '{"is":"acted","seat":"garde-noire","action":"assassinate harbour/1/1","at":1800000105000}'),
	(14, 12, '{"is":"acted","seat":"syndicat","action":"offer polisec give citizen:1 get nothing","at":1800000105000}'),
	(14, 13, '{"is":"acted","seat":"syndicat","action":"send archive G","at":1800000105000}'),
	(14, 14, '{"is":"acted","seat":"coordination","action":"extend emissary","at":1800000105000}'),
	(14, 15, '{"is":"acted","seat":"polisec","action":"send archive C","at":1800000105000}'),
	(14, 16, '{"is":"acted","seat":"garde-noire","action":"send harbour G","at":1800000105000}'),
	(14, 17, '{"is":"acted","seat":"syndicat","action":"extend citizen","at":1800000105000}'),
	(14, 18, '{"is":"acted","seat":"coordination","action":"send slums GC","at":1800000105000}'),
	(14, 19, '{"is":"acted","seat":"polisec","action":"send mint G","at":1800000105000}'),
	(14, 20, '{"is":"acted","seat":"garde-noire","action":"send slums G","at":1800000105000}'),
	(14, 21, '{"is":"acted","seat":"syndicat","action":"extend citizen","at":1800000105000}'),
	(14, 22, '{"is":"acted","seat":"syndicat","action":"offer polisec give nothing get citizen:1 spy:1","at":1800000105000}'),
	(14, 23, '{"is":"acted","seat":"polisec","action":"accept syndicat","at":1800000105000}'),
	(14, 24, '{"is":"acted","seat":"coordination","action":"extend citizen","at":1800000105000}'),
	(14, 25, '{"is":"acted","seat":"polisec","action":"spy slums/1/2","at":1800000105000}'),
	(14, 26, '{"is":"acted","seat":"polisec","action":"spy archive/2/1","at":1800000105000}'),
	(14, 27, '{"is":"acted","seat":"coordination","action":"resolve mint","at":1800000105000}'),
	(14, 28, '{"is":"acted","seat":"coordination","action":"resolve harbour","at":1800000105000}'),
	(14, 29, '{"is":"acted","seat":"coordination","action":"take marker","at":1800000105000}'),
	(14, 30, '{"is":"acted","seat":"coordination","action":"resolve archive","at":1800000105000}'),
	(14, 31, '{"is":"acted","seat":"coordination","action":"resolve slums","at":1800000105000}'),
	(14, 32, '{"is":"acted","seat":"coordination","action":"first syndicat","at":1800000105000}'),
	(14, 33, '{"is":"acted","seat":"polisec","action":"offer syndicat give emissary:2 get nothing","at":1800000105000}'),
	(14, 34, '{"is":"acted","seat":"syndicat","action":"send slums C","at":1800000105000}'),
	(14, 35, '{"is":"acted","seat":"coordination","action":"assassinate slums/1/1","at":1800000105000}'),
	(14, 36, '{"is":"acted","seat":"polisec","action":"extend spy","at":1800000105000}'),
	(14, 37, '{"is":"acted","seat":"garde-noire","action":"send mint CCE","at":1800000105000}'),
	(14, 38, '{"is":"acted","seat":"syndicat","action":"spy mint/1/3","at":1800000105000}'),
	(14, 39, '{"is":"acted","seat":"syndicat","action":"spy mint/1/2","at":1800000105000}'),
	(14, 40, '{"is":"acted","seat":"coordination","action":"send mint C","at":1800000105000}'),
	(14, 41, '{"is":"acted","seat":"polisec","action":"extend guard","at":1800000105000}'),
	(14, 42, '{"is":"acted","seat":"garde-noire","action":"send archive E","at":1800000105000}'),
	(14, 43, '{"is":"acted","seat":"syndicat","action":"develop","at":1800000105000}'),
	(14, 44, '{"is":"acted","seat":"coordination","action":"extend emissary","at":1800000105000}'),
	(14, 45, '{"is":"acted","seat":"polisec","action":"spy mint/2/1","at":1800000105000}'),
	(14, 46, '{"is":"acted","seat":"polisec","action":"stop","at":1800000105000}'),
	(14, 47, '{"is":"acted","seat":"garde-noire","action":"extend guard","at":1800000105000}'),
	(14, 48, '{"is":"acted","seat":"syndicat","action":"assassinate mint/1/3","at":1800000105000}'),
	(14, 49, '{"is":"acted","seat":"coordination","action":"assassinate mint/1/2","at":1800000105000}'),
	(14, 50, '{"is":"acted","seat":"polisec","action":"spy archive/1/1","at":1800000105000}'),
	(14, 51, '{"is":"acted","seat":"polisec","action":"spy card","at":1800000105000}'),
	(14, 52, '{"is":"acted","seat":"garde-noire","action":"send archive G","at":1800000105000}'),
	(14, 53, '{"is":"acted","seat":"coordination","action":"resolve mint","at":1800000105000}'),
	(14, 54, '{"is":"acted","seat":"coordination","action":"resolve archive","at":1800000105000}'),
	(14, 55, '{"is":"acted","seat":"garde-noire","action":"take marker","at":1800000105000}'),
	(14, 56, '{"is":"acted","seat":"coordination","action":"first polisec","at":1800000105000}'),
	(14, 57, '{"is":"acted","seat":"polisec","action":"send embassy C","at":1800000105000}'),
	(14, 58, '{"is":"acted","seat":"garde-noire","action":"manifest marker:archive","at":1800000105000}'),
	(14, 59, '{"is":"acted","seat":"garde-noire","action":"stop","at":1800000105000}'),
	(14, 60, '{"is":"acted","seat":"polisec","action":"offer coordination give citizen:1 guard:1 get emissary:2 assassin:2","at":1800000105000}'),
	(14, 61, '{"is":"acted","seat":"garde-noire","action":"send embassy CGG","at":1800000105000}'),
	(14, 62, '{"is":"acted","seat":"syndicat","action":"develop","at":1800000105000}'),
	(14, 63, '{"is":"acted","seat":"coordination","action":"assassinate embassy/1/1","at":1800000105000}'),
	(14, 64, '{"is":"acted","seat":"coordination","action":"decline polisec","at":1800000105000}'),
	(14, 65, '{"is":"acted","seat":"polisec","action":"assassinate embassy/1/2","at":1800000105000}'),
	(14, 66, '{"is":"acted","seat":"garde-noire","action":"spy embassy/1/2","at":1800000105000}'),
	(14, 67, '{"is":"acted","seat":"garde-noire","action":"spy embassy/1/2","at":1800000105000}'),
	(14, 68, '{"is":"acted","seat":"syndicat","action":"send embassy EG","at":1800000105000}'),
	(14, 69, '{"is":"acted","seat":"coordination","action":"send slums E","at":1800000105000}'),
	(14, 70, '{"is":"acted","seat":"polisec","action":"assassinate embassy/2/2","at":1800000105000}'),
	(14, 71, '{"is":"acted","seat":"garde-noire","action":"spy embassy/1/1","at":1800000105000}'),
	(14, 72, '{"is":"acted","seat":"garde-noire","action":"spy embassy/2/1","at":1800000105000}'),
	(14, 73, '{"is":"acted","seat":"syndicat","action":"spy embassy/1/2","at":1800000105000}'),
	(14, 74, '{"is":"acted","seat":"syndicat","action":"spy card","at":1800000105000}'),
	(14, 75, '{"is":"acted","seat":"coordination","action":"send slums CGCG","at":1800000105000}'),
	(14, 76, '{"is":"acted","seat":"syndicat","action":"offer garde-noire give citizen:1 get nothing","at":1800000105000}'),
	(14, 77, '{"is":"acted","seat":"garde-noire","action":"accept syndicat","at":1800000105000}'),
	(14, 78, '{"is":"acted","seat":"polisec","action":"spy slums/2/1","at":1800000105000}'),
	(14, 79, '{"is":"acted","seat":"polisec","action":"spy slums/2/1","at":1800000105000}'),
	(14, 80, '{"is":"acted","seat":"polisec","action":"spy embassy/1/1","at":1800000105000}'),
	(14, 81, '{"is":"acted","seat":"garde-noire","action":"extend citizen","at":1800000105000}'),
	(14, 82, '{"is":"acted","seat":"syndicat","action":"spy embassy/2/1","at":1800000105000}'),
	(14, 83, '{"is":"acted","seat":"syndicat","action":"spy slums/2/2","at":1800000105000}'),
	(14, 84, '{"is":"acted","seat":"coordination","action":"send mint E","at":1800000105000}'),
	(14, 85, '{"is":"acted","seat":"coordination","action":"resolve slums","at":1800000105000}'),
	(14, 86, '{"is":"acted","seat":"coordination","action":"take marker","at":1800000105000}'),
	(14, 87, '{"is":"acted","seat":"garde-noire","action":"offer coordination give nothing get marker:slums","at":1800000105000}'),
	(14, 88, '{"is":"acted","seat":"garde-noire","action":"withdraw coordination","at":1800000105000}'),
	(14, 89, '{"is":"acted","seat":"coordination","action":"resolve embassy","at":1800000105000}'),
	(14, 90, '{"is":"acted","seat":"syndicat","action":"take marker","at":1800000105000}'),
	(14, 91, '{"is":"acted","seat":"syndicat","action":"offer garde-noire give pp:2 marker:embassy get marker:archive","at":1800000105000}'),
	(14, 92, '{"is":"acted","seat":"coordination","action":"resolve mint","at":1800000105000}'),
	(14, 93, '{"is":"acted","seat":"coordination","action":"take card:14","at":1800000105000}'),
	(15, 0, '{"is":"created","at":1800000105000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[3,6,4,1,15,7,23,12,10,16,21,13,24,11,9,20,14,19,2,17,5,22,18,8],"table_size":3,"host":"70da8292c8497416434c13b02a3dbae6","start_when_full":true}'),
	(15, 1, '{"is":"joined","occupant":{"seat":"coordination","name":"Coordination","token":"a242a971b890907ab911fd1b0c44ddda"},"at":1800000105000,"request":"join:a242a971b890907ab911fd1b0c44ddda"}'),
	(15, 2, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Garde Noire","token":"45ccf73b30e15613a182f48359e4b30e"},"at":1800000105000,"request":"join:45ccf73b30e15613a182f48359e4b30e"}'),
	(15, 3, '{"is":"joined","occupant":{"seat":"polisec","name":"Polisec","token":"07f4d659da639da749741762fc433c8b"},"at":1800000105000,"request":"join:07f4d659da639da749741762fc433c8b"}'),
	(15, 4, '{"is":"handedover","seat":"garde-noire","bot":"heuristic","reason":"resigned","at":1800000105000}'),
	(15, 5, '{"is":"handedover","seat":"polisec","bot":"random","reason":"operator","at":1800000105000}'),
	(15, 6, '{"is":"aborted","reason":"operator","at":1800000105000}'),
	(16, 0, '{"is":"created","at":1800000105000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[5,8,24,13,12,7,23,4,15,18,10,21,9,17,16,1,22,3,14,11,6,2,19,20],"table_size":2,"time_limit":60000,"start_when_full":true}'),
	(16, 1, '{"is":"joined","occupant":{"seat":"syndicat","name":"Syndicat","token":"afb1852bdd7c9e406bc174a1c99dc555","wait_until":1800000135000},"queued":true,"at":1800000105000,"request":"join:afb1852bdd7c9e406bc174a1c99dc555"}'),
	(17, 0, '{"is":"created","at":1800000105000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[20,15,19,23,11,6,18,22,3,10,2,24,17,8,4,12,9,1,5,13,7,14,16,21],"table_size":4,"invitation":"2mi46qkz6h7evmqf","start_when_full":true,"kept_seats":["syndicat","coordination","polisec","garde-noire"]}'),
	(17, 1, '{"is":"joined","occupant":{"seat":"syndicat","name":"Syndicat","token":"6c85ff75d069bf9a219296ff77bec177","wait_until":1800000225000},"at":1800000105000,"request":"join:6c85ff75d069bf9a219296ff77bec177"}'),
	(18, 0, '{"is":"created","at":1800000105000,"pack":"2164bdda58003207c9273ad28af8cc521e2402bd9b02d734031da3ee52b3b735","revision":1,"rules":{"cycles":3,"victory_vp":7,"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[24,3,8,22,11,13,19,16,7,5,15,23,21,18,1,2,14,12,9,10,6,17,20,4],"table_size":4,"host":"5936f64f03972822df40aeb41cbf61d1","start_when_full":true,"chosen_deck":true}'),
	(18, 1, '{"is":"joined","occupant":{"seat":"syndicat","name":"Syndicat","token":"ee7df683bf7edae964eabdb7ae9b83db"},"at":1800000105000,"request":"join:ee7df683bf7edae964eabdb7ae9b83db"}'),
	(18, 2, '{"is":"joined","occupant":{"seat":"coordination","name":"Coordination","token":"149ca273c41f69e3b295f4cb94fbe262"},"at":1800000105000,"request":"join:149ca273c41f69e3b295f4cb94fbe262"}'),
	(18, 3, '{"is":"joined","occupant":{"seat":"resistance","name":"Résistance","token":"7580562fe21f87942c4956613122092d"},"at":1800000105000,"request":"join:7580562fe21f87942c4956613122092d"}'),
	(18, 4, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Garde Noire","token":"42c64e38e3fc13b11f6936ca6f6e2e2c"},"at":1800000105000,"request":"join:42c64e38e3fc13b11f6936ca6f6e2e2c"}'),
	(18, 5, '{"is":"acted","seat":"coordination","action":"first resistance","at":1800000105000}'),
	(18, 6, '{"is":"acted","seat":"resistance","action":"spy card","at":1800000105000}'),
	(18, 7, '{"is":"acted","seat":"resistance","action":"stop","at":1800000105000}'),
	(18, 8, '{"is":"acted","seat":"garde-noire","action":"extend guard","at":1800000105000}'),
	(18, 9, '{"is":"acted","seat":"syndicat","action":"extend guard","at":1800000105000}'),
	(18, 10, '{"is":"acted","seat":"coordination","action":"send smichov GC","at":1800000105000}'),
	(18, 11, '{"is":"acted","seat":"resistance","action":"spy smichov/1/2","at":1800000105000}'),
	(18, 12, '{"is":"acted","seat":"resistance","action":"spy smichov/1/1","at":1800000105000}'),
	(18, 13, '{"is":"acted","seat":"garde-noire","action":"send smichov E","at":1800000105000}'),
	(18, 14, '{"is":"acted","seat":"syndicat","action":"spy smichov/2/1","at":1800000105000}'),
	(18, 15, '{"is":"acted","seat":"syndicat","action":"spy smichov/2/1","at":1800000105000}'),
	(18, 16, '{"is":"acted","seat":"coordination","action":"extend emissary","at":1800000105000}'),
	(18, 17, '{"is":"acted","seat":"resistance","action":"send zizkov CGGEG","at":1800000105000}'),
	(18, 18, '{"is":"acted","seat":"garde-noire","action":"send mala-strana C","at":1800000105000}'),
	(18, 19, '{"is":"acted","seat":"syndicat","action":"send vinohrady CE","at":1800000105000}'),
	(18, 20, '{"is":"acted","seat":"coordination","action":"extend emissary","at":1800000105000}'),
	(18, 21, '{"is":"acted","seat":"resistance","action":"extend citizen","at":1800000105000}'),
	(18, 22, '{"is":"acted","seat":"garde-noire","action":"spy mala-strana/1/1","at":1800000105000}'),
	(18, 23, '{"is":"acted","seat":"garde-noire","action":"stop","at":1800000105000}'),
	(18, 24, '{"is":"acted","seat":"syndicat","action":"assassinate smichov/1/2","at":1800000105000}'),
	(18, 25, '{"is":"acted","seat":"coordination","action":"assassinate zizkov/1/5","at":1800000105000}'),
	(18, 26, '{"is":"acted","seat":"coordination","action":"resolve smichov","at":1800000105000}'),
	(18, 27, '{"is":"acted","seat":"garde-noire","action":"take card:24","at":1800000105000}'),
	(18, 28, '{"is":"acted","seat":"coordination","action":"resolve zizkov","at":1800000105000}'),
	(18, 29, '{"is":"acted","seat":"resistance","action":"take marker","at":1800000105000}'),
	(19, 0, '{"is":"created","at":1800000105000,"pack":"65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898","revision":1,"rules":{"cycles":1,"victory_vp":7,"manoeuvre_pawns":1,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[1,23,24,16,13,9,12,5,2,20,22,6,7,19,10,3,14,18,11,15,4,21,8,17],"table_size":2,"host":"039362d6ffee4a17d8ee97e2e7eac54a","start_when_full":true}'),
	(19, 1, '{"is":"joined","occupant":{"seat":"coordination","name":"Alena","token":"fb331546786ff93f927a4c7abdd82fd4","player":"xyrf6uhaabmecoha","spare_token":"1d56274e7f70ea0d1f8239031ba849c3"},"at":1800000105000,"request":"join:fb331546786ff93f927a4c7abdd82fd4"}'),
	(19, 2, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Bořek","token":"db98fdf9441a16054a6e70646ee86c6b","player":"yddlqrwcddsndnlr","spare_token":"e6329ef46c7e8cc4a3eb4ad444368e5c"},"at":1800000105000,"request":"join:db98fdf9441a16054a6e70646ee86c6b"}'),
	(20, 0, '{"is":"created","at":1800000105000,"pack":"5cac577291465a25a94bb9b45e228926885d312d20876d3352b6e9068922b78a","revision":1,"rules":{"cycles":1,"victory_vp":7,"manoeuvre_pawns":1,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":[8,7,3,17,5,22,16,23,21,19,18,4,24,10,9,13,20,2,6,15,11,1,12,14],"table_size":2,"time_limit":60000,"start_when_full":true,"ladder":"club"}'),
	(20, 1, '{"is":"joined","occupant":{"seat":"garde-noire","name":"Dana","token":"b1305363b6e6127ddd1969660165f9d3","player":"z27pyzpi6tq2t4te"},"at":1800000105000}'),
	(20, 2, '{"is":"joined","occupant":{"seat":"polisec","name":"Ctibor","token":"754786c1b7a8648b5b293cb0a7f94db1","player":"7v6yzeeljbvodaty"},"at":1800000105000}');


--
-- Data for Name: matches; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.matches VALUES
	(1, 'mhdctludrla4ew4j', 'damaged', true, 1800000000000, 1800000000000, NULL, NULL, NULL, '\x0a106d686463746c7564726c61346577346a18022207666978747572652a40363563313136373338306531386230346536666166376137656365336432383130306466363033373764353537343130363837653932623935633935383839383210080310071804200228023007380550013803421c0a0c636f6f7264696e6174696f6e120c436f6f7264696e6174696f6e421a0a0b67617264652d6e6f697265120b4761726465204e6f69726542120a07706f6c697365631207506f6c69736563600172060880a4a7da067a060880a4a7da06', 0, 0),
	(2, 'd5qlqfw3ffhvcgtg', 'finished', true, 1800000000000, 1800000000000, NULL, NULL, NULL, '\x0a106435716c7166773366666876636774671803220676656c7665742a4032313634626464613538303033323037633932373361643238616638636335323165323430326264396230326437333430333164613365653532623362373335321008031007180420022802300738055001380442240a0873796e64696361741206426fc599656b2a107964646c717277636464736e646e6c7242260a0b67617264652d6e6f6972651205416c656e612a10787972663675686161626d65636f686142260a0a726573697374616e63651206437469626f722a10377636797a65656c6a62766f6461747942210a07706f6c69736563120444616e612a107a323770797a706936747132743474654a02083c600172060880a4a7da067a060880a4a7da068201060880a4a7da0692010873796e646963617492010b67617264652d6e6f69726592010a726573697374616e6365920107706f6c69736563a201046d61696e', 56, 1),
	(5, '7v4y7wzkaug4xazw', 'finished', true, 1800000003000, 1800000003000, NULL, NULL, NULL, '\x0a103776347937777a6b6175673478617a771803220676656c7665742a4032313634626464613538303033323037633932373361643238616638636335323165323430326264396230326437333430333164613365653532623362373335321008031007180420022802300738055001380442240a0c636f6f7264696e6174696f6e12096865757269737469631a0968657572697374696342200a0873796e646963617412096865757269737469631a09686575726973746963421d0a0b67617264652d6e6f697265120672616e646f6d1a0672616e646f6d42260a07706f6c697365631209616c656e612d626f742a10367871346b7479756e6a6337657a73794a02083c600172060883a4a7da067a060883a4a7da068201060883a4a7da0692010c636f6f7264696e6174696f6ea201046d61696e', 67, 1),
	(4, 'cjg3ygyxdzp57woo', 'finished', true, 1800000001000, 1800000003000, NULL, NULL, NULL, '\x0a10636a673379677978647a703537776f6f1803220676656c7665742a4032313634626464613538303033323037633932373361643238616638636335323165323430326264396230326437333430333164613365653532623362373335321008031007180420022802300738055001380442310a0a726573697374616e63651206437469626f721a096865757269737469632a10377636797a65656c6a62766f6461747942280a0c636f6f7264696e6174696f6e1206426fc599656b2a107964646c717277636464736e646e6c7242230a0873796e64696361741205416c656e612a10787972663675686161626d65636f6861422c0a07706f6c69736563120444616e611a096865757269737469632a107a323770797a706936747132743474654a02083c600172060881a4a7da067a060881a4a7da068201060883a4a7da0692010a726573697374616e6365a201046d61696e', 66, 1),
	(9, '3n52rlf3r33cnt22', 'finished', true, 1800000005000, 1800000005000, NULL, NULL, NULL, '\x0a10336e3532726c6633723333636e7432321803220676656c7665742a4032313634626464613538303033323037633932373361643238616638636335323165323430326264396230326437333430333164613365653532623362373335321008031007180420022802300738055001380442230a0873796e64696361741205416c656e612a10787972663675686161626d65636f6861422c0a0b67617264652d6e6f697265120b67617264652d6e6f6972652a10623767696e6f787a756f766c6a75366742280a0c636f6f7264696e6174696f6e1206437469626f722a10377636797a65656c6a62766f6461747942260a0a726573697374616e63651206426fc599656b2a107964646c717277636464736e646e6c724a02083c600172060885a4a7da067a060885a4a7da068201060885a4a7da0692010873796e646963617492010b67617264652d6e6f69726592010c636f6f7264696e6174696f6e92010a726573697374616e6365a201046d61696e', 58, 2),
	(7, '7ojaoki7bdwczwnl', 'finished', true, 1800000003001, 1800000005000, NULL, NULL, NULL, '\x0a10376f6a616f6b6937626477637a776e6c18032207666978747572652a4035636163353737323931343635613235613934626239623435653232383932363838356433313264323038373664333335326236653930363839323262373861321008011007180120022802300738055001380242310a0a726573697374616e63651206426fc599656b1a096865757269737469632a107964646c717277636464736e646e6c72422d0a07706f6c697365631205416c656e611a096865757269737469632a10787972663675686161626d65636f68614a02083c600172060883a4a7da067a060883a4a7da068201060885a4a7da0692010a726573697374616e6365a20104636c7562', 16, 1),
	(6, 'kphu77cyl5pdv4kb', 'finished', true, 1800000003000, 1800000003000, NULL, NULL, NULL, '\x0a106b706875373763796c35706476346b6218032207666978747572652a4035636163353737323931343635613235613934626239623435653232383932363838356433313264323038373664333335326236653930363839323262373861321008011007180120022802300738055001380242230a07706f6c697365631206426fc599656b2a107964646c717277636464736e646e6c7242230a0873796e64696361741205416c656e612a10787972663675686161626d65636f68614a02083c600172060883a4a7da067a060883a4a7da068201060883a4a7da06920107706f6c6973656392010873796e6469636174a20104636c7562', 6, 1),
	(3, 'lcwpdpk4lawlsboz', 'finished', true, 1800000000001, 1800000001000, NULL, NULL, NULL, '\x0a106c63777064706b346c61776c73626f7a1803220676656c7665742a4032313634626464613538303033323037633932373361643238616638636335323165323430326264396230326437333430333164613365653532623362373335321008031007180420022802300738055001380442250a0a726573697374616e63651205416c656e612a10787972663675686161626d65636f686142280a0c636f6f7264696e6174696f6e1206437469626f722a10377636797a65656c6a62766f6461747942230a07706f6c697365631206426fc599656b2a107964646c717277636464736e646e6c72422d0a0873796e6469636174120444616e611a096865757269737469632a107a323770797a706936747132743474654a02083c600172060880a4a7da067a060880a4a7da068201060881a4a7da0692010873796e6469636174a201046d61696e', 72, 1),
	(8, 'srf25uqszev3ru3x', 'finished', true, 1800000005000, 1800000005000, NULL, NULL, NULL, '\x0a1073726632357571737a6576337275337818032207666978747572652a4036356331313637333830653138623034653666616637613765636533643238313030646636303337376435353734313036383765393262393563393538383938321008011007180120022802300738055001380242330a0c636f6f7264696e6174696f6e1206437469626f721a096865757269737469632a10377636797a65656c6a62766f6461747942250a0b67617264652d6e6f697265120444616e612a107a323770797a70693674713274347465600172060885a4a7da067a060885a4a7da068201060885a4a7da0692010c636f6f7264696e6174696f6e', 7, 1),
	(12, 'bedkuk4ivcw2pxhs', 'aborted', true, 1800000105000, 1800000105000, NULL, NULL, NULL, '\x0a106265646b756b3469766377327078687318042207666978747572652a40363563313136373338306531386230346536666166376137656365336432383130306466363033373764353537343130363837653932623935633935383839383210080310071804200228023007380550013803421a0a0873796e646963617412067365617263681a06736561726368720608e9a4a7da0682010608e9a4a7da06980101', 0, 0),
	(10, 'w362qfgrvmg44jzt', 'running', true, 1800000005000, NULL, 1800000115000, '127.0.0.1', NULL, '\x0a107733363271666772766d6734346a7a7418022207666978747572652a40363563313136373338306531386230346536666166376137656365336432383130306466363033373764353537343130363837653932623935633935383839383210080310071804200228023007380550013802421c0a0c636f6f7264696e6174696f6e120c436f6f7264696e6174696f6e421a0a0b67617264652d6e6f697265120b4761726465204e6f6972654a02080a52020805600172060885a4a7da067a060885a4a7da06', 0, 0),
	(11, 'qm2whdzhlvqh555w', 'lobby', false, 1800000105000, NULL, 1800086505000, '127.0.0.1', NULL, '\x0a10716d327768647a686c7671683535357712065665c48d657218012207666978747572652a4036356331313637333830653138623034653666616637613765636533643238313030646636303337376435353734313036383765393262393563393538383938321008031007180420022802300738055001380342140a0c636f6f7264696e6174696f6e12045a6fc3ab420f0a07706f6c6973656312045a6fc3ab5801720608e9a4a7da06', 0, 0),
	(14, 'ji5hvxmaju2aeosm', 'finished', true, 1800000105000, 1800000105000, NULL, NULL, NULL, '\x0a106a69356876786d616a753261656f736d18032207666978747572652a4036356331313637333830653138623034653666616637613765636533643238313030646636303337376435353734313036383765393262393563393538383938321008031007180420022802300738055001380442140a0873796e6469636174120853796e6469636174421c0a0c636f6f7264696e6174696f6e120c436f6f7264696e6174696f6e42120a07706f6c697365631207506f6c69736563421a0a0b67617264652d6e6f697265120b4761726465204e6f69726560016801720608e9a4a7da067a0608e9a4a7da0682010608e9a4a7da0692010873796e6469636174', 0, 0),
	(13, 'npqhojrua53tvvxo', 'running', true, 1800000105000, NULL, 1800604905000, '127.0.0.1', NULL, '\x0a106e7071686f6a7275613533747676786f18022207666978747572652a40363563313136373338306531386230346536666166376137656365336432383130306466363033373764353537343130363837653932623935633935383839383210080110071801200228023007380550013805421c0a0c636f6f7264696e6174696f6e120c436f6f7264696e6174696f6e421a0a0b67617264652d6e6f697265120b4761726465204e6f69726542120a07706f6c697365631207506f6c697365636801720608e9a4a7da067a0608e9a4a7da06', 0, 0),
	(16, 'h4cmlrqfhi2k62i6', 'lobby', true, 1800000105000, NULL, 1800000135000, '127.0.0.1', '65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898/2/60000', '\x0a106834636d6c7271666869326b3632693618012207666978747572652a4036356331313637333830653138623034653666616637613765636533643238313030646636303337376435353734313036383765393262393563393538383938321008031007180420022802300738055001380242140a0873796e6469636174120853796e64696361744a02083c6001720608e9a4a7da068a01060887a5a7da06', 0, 0),
	(17, 'k7pj4h63td7zri4e', 'lobby', false, 1800000105000, NULL, 1800000225000, '127.0.0.1', NULL, '\x0a106b37706a346836337464377a7269346518012207666978747572652a4036356331313637333830653138623034653666616637613765636533643238313030646636303337376435353734313036383765393262393563393538383938321008031007180420022802300738055001380442140a0873796e6469636174120853796e646963617458016001720608e9a4a7da068a010608e1a5a7da06', 0, 0),
	(15, 'rbuplt5wdw62rhyv', 'aborted', true, 1800000105000, 1800000105000, NULL, NULL, NULL, '\x0a10726275706c743577647736327268797618042207666978747572652a40363563313136373338306531386230346536666166376137656365336432383130306466363033373764353537343130363837653932623935633935383839383210080310071804200228023007380550013803421c0a0c636f6f7264696e6174696f6e120c436f6f7264696e6174696f6e42250a0b67617264652d6e6f697265120b4761726465204e6f6972651a09686575726973746963421a0a07706f6c697365631207506f6c697365631a0672616e646f6d6001720608e9a4a7da067a0608e9a4a7da0682010608e9a4a7da06980103', 0, 0),
	(20, 'asevdd65d2po2vp7', 'running', true, 1800000105000, NULL, 1800000105000, NULL, NULL, '\x0a1061736576646436356432706f3276703718022207666978747572652a4035636163353737323931343635613235613934626239623435653232383932363838356433313264323038373664333335326236653930363839323262373861321008011007180120022802300738055001380242250a0b67617264652d6e6f697265120444616e612a107a323770797a7069367471327434746542230a07706f6c697365631206437469626f722a10377636797a65656c6a62766f646174794a02083c6001720608e9a4a7da067a0608e9a4a7da06a20104636c7562', 0, 0),
	(18, 'ajco5j2adu6xhlbr', 'running', true, 1800000105000, NULL, 1800604905000, '127.0.0.1', NULL, '\x0a10616a636f356a326164753678686c62721802220676656c7665742a4032313634626464613538303033323037633932373361643238616638636335323165323430326264396230326437333430333164613365653532623362373335321008031007180420022802300738055001380442140a0873796e6469636174120853796e6469636174421c0a0c636f6f7264696e6174696f6e120c436f6f7264696e6174696f6e42190a0a726573697374616e6365120b52c3a973697374616e6365421a0a0b67617264652d6e6f697265120b4761726465204e6f69726560016801720608e9a4a7da067a0608e9a4a7da06', 0, 0),
	(19, 'ou5ve5vb4xp6k65g', 'running', true, 1800000105000, NULL, 1800604905000, '127.0.0.1', NULL, '\x0a106f75357665357662347870366b36356718022207666978747572652a4036356331313637333830653138623034653666616637613765636533643238313030646636303337376435353734313036383765393262393563393538383938321008011007180120022802300738055001380242270a0c636f6f7264696e6174696f6e1205416c656e612a10787972663675686161626d65636f686142270a0b67617264652d6e6f6972651206426fc599656b2a107964646c717277636464736e646e6c726001720608e9a4a7da067a0608e9a4a7da06', 0, 0);


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.migrations VALUES
	(2),
	(3),
	(1);


--
-- Data for Name: old_replicas; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.old_replicas VALUES
	('1970-01-01 00:00:00+00');


--
-- Data for Name: packs; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.packs VALUES
	('6930ab27f0959bd38171a64efd004dc23c0c0a92e353f87e90afe71578b03eeb', '# The pack of a request that names none. The factions'' bonuses and the closed sectors are the rulebook''s. The open
# sectors, the markers, the cards and the Opportunity track are this project''s own.
format = 1
id = "prague"
name = "Prague"
# A VP under every slot would bring most games of two players to the target.
opportunity_track = [1, 1, 0, 1, 0, 1]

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

# The castle: Guards, and a parade of them. The Garde Noire has enough a marker sooner.
[[sectors]]
id = "hradcany"
name = "Hradčany"
markers = 4
faces = [
  { on_take = { pp = 1 }, development = { guard = 1 }, manifestation = { cost = { guard = 5 }, gain = { guard = 5, pp = 2 } } },
  { on_take = { pp = 1 }, development = { guard = 2 }, manifestation = { cost = { guard = 5 }, gain = { guard = 5, pp = 2 } } },
]

# The embassies: envoys and favours.
[[sectors]]
id = "mala-strana"
name = "Malá Strana"
markers = 4
faces = [
  { on_take = { pp = 1 }, manifestation = { cost = { citizen = 2, pp = 1 }, gain = { emissary = 1 } } },
  { on_take = { pp = 1 }, development = { emissary = 1 } },
]

# Old money.
[[sectors]]
id = "vinohrady"
name = "Vinohrady"
markers = 4
faces = [
  { on_take = { pp = 1 }, development = { pp = 1 } },
  { on_take = { pp = 1 }, development = { pp = 1 }, standing = { bid_bonus = 2 } },
]

# Taverns and back rooms: knives for hire, and work for the Résistance''s Assassin.
[[sectors]]
id = "zizkov"
name = "Žižkov"
markers = 4
faces = [
  { on_take = { pp = 1 }, manifestation = { cost = { assassin = 1 }, gain = { pp = 1 }, strikes = 2 } },
  { on_take = { pp = 1 }, manifestation = { cost = { pp = 1 }, strikes = 1 } },
]

# The river port: rumour.
[[sectors]]
id = "holesovice"
name = "Holešovice"
markers = 4
faces = [
  { on_take = { pp = 1 }, manifestation = { looks = 1 } },
  { on_take = { pp = 1 }, manifestation = { looks = 2 } },
]

# The factories: hands to put to work. The Syndicat has enough a marker sooner.
[[sectors]]
id = "smichov"
name = "Smíchov"
markers = 4
faces = [
  { on_take = { pp = 1 }, development = { citizen = 1 }, manifestation = { cost = { citizen = 5 }, gain = { pp = 4 } } },
  { on_take = { pp = 1 }, development = { citizen = 2 }, manifestation = { cost = { citizen = 5 }, gain = { pp = 4 } } },
]

[[sectors]]
id = "josefov"
name = "Josefov"
closed = true

[[sectors]]
id = "college-harmonie"
name = "Collège de l''Harmonie"
closed = true

[[sectors]]
id = "vieille-ville"
name = "Vieille Ville"
closed = true

[[sectors]]
id = "artefact"
name = "Artefact"
closed = true

[[cards]]
number = 1
name = "Emergency Decree"
sectors = ["hradcany"]
on_take = { pp = 1 }
manifestation = { cost = { pp = 1 }, gain = { manoeuvre = 1 } }

[[cards]]
number = 2
name = "Rubber Stamp"
sectors = ["hradcany"]
on_take = { pp = 1 }
standing = { develop_discount = 1 }

[[cards]]
number = 3
name = "Changing of the Guard"
sectors = ["hradcany"]
on_take = { pp = 1 }
development = { guard = 2 }

[[cards]]
number = 4
name = "Defenestration"
sectors = ["hradcany", "zizkov"]
on_take = { pp = 1 }
special = { strikes = 3 }

[[cards]]
number = 5
name = "Diplomatic Pouch"
sectors = ["mala-strana"]
on_take = { pp = 1 }
development = { emissary = 1 }

[[cards]]
number = 6
name = "Masked Ball"
sectors = ["mala-strana"]
on_take = { pp = 1 }
special = { gain = { pp = 1 }, looks = 3 }

[[cards]]
number = 7
name = "Letters of Credence"
sectors = ["mala-strana"]
on_take = { pp = 1 }
development = { spy = 1 }
standing = { bid_bonus = 3 }

[[cards]]
number = 8
name = "Double Agent"
sectors = ["mala-strana", "holesovice"]
on_take = { pp = 1 }
manifestation = { cost = { guard = 1 }, gain = { emissary = 1 } }

[[cards]]
number = 9
name = "Numbered Account"
sectors = ["vinohrady"]
on_take = { pp = 1 }
development = { pp = 1 }

[[cards]]
number = 10
name = "Widow''s Legacy"
sectors = ["vinohrady"]
on_take = { pp = 4 }

[[cards]]
number = 11
name = "Charity Gala"
sectors = ["vinohrady"]
on_take = { pp = 1 }
special = { cost = { emissary = 1, pp = 4 }, gain = { vp = 1 } }

[[cards]]
number = 12
name = "Tax Farm"
sectors = ["vinohrady", "hradcany"]
on_take = { pp = 1 }
special = { gain = { pp = 1 }, levy = 1 }

[[cards]]
number = 13
name = "Knife in the Fog"
sectors = ["zizkov"]
on_take = { pp = 1 }
manifestation = { cost = { pp = 1 }, strikes = 1 }

[[cards]]
number = 14
name = "Protection Racket"
sectors = ["zizkov"]
on_take = { pp = 1 }
manifestation = { cost = { guard = 2 }, levy = 1 }

[[cards]]
number = 15
name = "Cellar Press"
sectors = ["zizkov"]
on_take = { pp = 1 }
development = { citizen = 3 }

[[cards]]
number = 16
name = "Blood Money"
sectors = ["zizkov"]
on_take = { pp = 2 }
development = { assassin = 1 }

[[cards]]
number = 17
name = "Night Barge"
sectors = ["holesovice"]
on_take = { pp = 1 }
special = { cost = { guard = 1 }, gain = { pp = 3 } }

[[cards]]
number = 18
name = "Listening Post"
sectors = ["holesovice"]
on_take = { pp = 1 }
manifestation = { looks = 2 }

[[cards]]
number = 19
name = "Dead Letter Box"
sectors = ["holesovice"]
on_take = { pp = 1 }
development = { spy = 2 }

[[cards]]
number = 20
name = "Black Market"
sectors = ["holesovice"]
on_take = { pp = 1 }
manifestation = { cost = { citizen = 3 }, gain = { pp = 2 } }

[[cards]]
number = 21
name = "General Strike"
sectors = ["smichov"]
on_take = { pp = 1 }
special = { cost = { citizen = 3 }, levy = 2 }

[[cards]]
number = 22
name = "Third Shift"
sectors = ["smichov"]
on_take = { pp = 1 }
development = { manoeuvre = 1 }

[[cards]]
number = 23
name = "Clay Sentinel"
sectors = ["smichov"]
on_take = { pp = 1 }
development = { guard = 1 }
standing = { bid_bonus = 1 }

[[cards]]
number = 24
name = "Brewers'' Pact"
sectors = ["smichov", "mala-strana"]
on_take = { pp = 1 }
development = { citizen = 1 }
standing = { develop_discount = 1 }
'),
	('2164bdda58003207c9273ad28af8cc521e2402bd9b02d734031da3ee52b3b735', '# A pack made for people. The factions'' bonuses and the closed sectors are the rulebook''s. The open
# sectors, the markers, the cards and the Opportunity track are this project''s own, not the
# publisher''s.
format = 2
id = "velvet"
name = { en = "Velvet", fr = "Velours" }
opportunity_track = [1, 1, 2, 3]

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
id = "hradcany"
name = "Hradčany"
text = { en = "The castle: titles for sale.", fr = "Le château : des titres à vendre." }
markers = 4
[[sectors.faces]]
standing = { bid_bonus = 1 }
effects = [{ when = "take", steps = [{ do = "choose", options = [
  { cost = { pp = 3 }, steps = [{ do = "gain", vp = 1 }] },
  { steps = [{ do = "gain", pp = 2 }] },
] }] }]
[[sectors.faces]]
standing = { bid_bonus = 2 }
effects = [{ when = "take", steps = [{ do = "choose", options = [
  { cost = { pp = 2 }, steps = [{ do = "gain", vp = 1 }] },
  { steps = [{ do = "gain", pp = 2 }] },
] }] }]
[[sectors.faces]]
on_take = { vp = 1 }
standing = { bid_bonus = 3 }
[[sectors.faces]]
on_take = { vp = 2 }
standing = { bid_bonus = 4 }

[[sectors]]
id = "mala-strana"
name = "Malá Strana"
text = { en = "The embassies: Emissaries, and friends everywhere.", fr = "Les ambassades : des Émissaires, et des amis partout." }
markers = 4
[[sectors.faces]]
manifestation = { cost = { citizen = 3 }, gain = { emissary = 1 } }
effects = [{ when = "end", steps = [{ do = "gain", vp = 1, per = { count = "slots", every = 4 } }] }]
[[sectors.faces]]
development = { emissary = 1 }
effects = [{ when = "end", steps = [{ do = "gain", vp = 1, per = { count = "slots", every = 3 } }] }]
[[sectors.faces]]
development = { emissary = 1, guard = 1 }
effects = [{ when = "end", steps = [{ do = "gain", vp = 1, per = { count = "slots", every = 2 } }] }]
[[sectors.faces]]
development = { emissary = 2, guard = 1 }
effects = [{ when = "end", steps = [{ do = "gain", vp = 1, per = { count = "slots" } }] }]

[[sectors]]
id = "vinohrady"
name = "Vinohrady"
text = { en = "The villas: old money.", fr = "Les villas : les vieilles fortunes." }
markers = 4
[[sectors.faces]]
on_take = { pp = 2 }
development = { pp = 2 }
[[sectors.faces]]
on_take = { pp = 2 }
development = { pp = 4 }
[[sectors.faces]]
on_take = { pp = 3 }
development = { pp = 6, manoeuvre = 1 }
[[sectors.faces]]
on_take = { vp = 1 }
development = { pp = 8, manoeuvre = 1 }

[[sectors]]
id = "zizkov"
name = "Žižkov"
text = { en = "The back streets: knives and extortion.", fr = "Les bas-fonds : couteaux et extorsion." }
markers = 4
[[sectors.faces]]
development = { assassin = 1 }
effects = [{ when = "take", steps = [{ do = "pick_opponent" }, { do = "steal", who = "opponent", pp = 1 }] }]
[[sectors.faces]]
effects = [
  { when = "take", steps = [{ do = "pick_opponent" }, { do = "steal", who = "opponent", pp = 2 }] },
  { when = "manifestation", steps = [{ do = "strikes", amount = 1 }] },
]
[[sectors.faces]]
effects = [
  { when = "take", steps = [{ do = "pick_opponent" }, { do = "steal", who = "opponent", pp = 3 }] },
  { when = "manifestation", steps = [{ do = "looks", amount = 1 }, { do = "strikes", amount = 1 }] },
]
[[sectors.faces]]
effects = [
  { when = "take", steps = [{ do = "pick_opponent" }, { do = "steal", who = "opponent", pp = 5 }] },
  { when = "manifestation", steps = [{ do = "looks", amount = 2 }, { do = "strikes", amount = 2 }] },
]

[[sectors]]
id = "holesovice"
name = "Holešovice"
text = { en = "The river port: rumour and smuggling.", fr = "Le port : rumeurs et contrebande." }
markers = 4
[[sectors.faces]]
effects = [
  { when = "take", steps = [{ do = "gain", pp = 1, per = { count = "stacks" } }] },
  { when = "manifestation", steps = [{ do = "looks", amount = 2 }] },
]
[[sectors.faces]]
effects = [
  { when = "take", steps = [{ do = "gain", pp = 2, per = { count = "stacks" } }] },
  { when = "manifestation", steps = [{ do = "looks", amount = 2 }, { do = "reinforce" }] },
]
[[sectors.faces]]
effects = [
  { when = "take", steps = [{ do = "gain", pp = 3, per = { count = "stacks" } }] },
  { when = "manifestation", steps = [{ do = "looks", amount = 3 }, { do = "reinforce" }] },
]
[[sectors.faces]]
on_take = { vp = 1 }
effects = [{ when = "manifestation", steps = [{ do = "looks", amount = 4 }, { do = "reinforce" }] }]

[[sectors]]
id = "smichov"
name = "Smíchov"
text = { en = "The factories: cheap growth, and strength in numbers.", fr = "Les usines : croître à bas prix, et faire nombre." }
markers = 4
[[sectors.faces]]
standing = { develop_discount = 1 }
effects = [{ when = "end", steps = [{ do = "gain", vp = 1, per = { count = "markers", every = 6 } }] }]
[[sectors.faces]]
standing = { develop_discount = 2 }
effects = [{ when = "end", steps = [{ do = "gain", vp = 1, per = { count = "markers", every = 5 } }] }]
[[sectors.faces]]
standing = { develop_discount = 3 }
effects = [{ when = "end", steps = [{ do = "gain", vp = 1, per = { count = "markers", every = 4 } }] }]
[[sectors.faces]]
standing = { develop_discount = 4 }
effects = [{ when = "end", steps = [{ do = "gain", vp = 1, per = { count = "markers", every = 3 } }] }]

[[sectors]]
id = "josefov"
name = "Josefov"
closed = true

[[sectors]]
id = "college-harmonie"
name = "Collège de l''Harmonie"
closed = true

[[sectors]]
id = "vieille-ville"
name = "Vieille Ville"
closed = true

[[sectors]]
id = "artefact"
name = "Artefact"
closed = true

[[cards]]
number = 1
name = { en = "Show Trial", fr = "Procès-spectacle" }
sectors = ["hradcany"]
[[cards.effects]]
when = "take"
steps = [{ do = "pick_opponent" }, { do = "lose", who = "opponent", vp = 1 }]

[[cards]]
number = 2
name = { en = "Curfew", fr = "Couvre-feu" }
sectors = ["hradcany"]
[[cards.effects]]
when = "manifestation"
steps = [{ do = "close" }, { do = "strikes", amount = 1 }]

[[cards]]
number = 3
name = { en = "Palace Coup", fr = "Révolution de palais" }
sectors = ["hradcany", "mala-strana"]
[[cards.effects]]
when = "development"
gain = { manoeuvre = 1 }
steps = [{ do = "administrator" }]

[[cards]]
number = 4
name = { en = "Victory Parade", fr = "Défilé de la victoire" }
sectors = ["hradcany"]
[[cards.effects]]
when = "win"
if = { count = "agents", sector = "that", at_least = 7 }
gain = { vp = 1 }

[[cards]]
number = 5
name = { en = "Diplomatic Immunity", fr = "Immunité diplomatique" }
sectors = ["mala-strana"]
[[cards.effects]]
when = "manifestation"
steps = [{ do = "promote" }, { do = "protect" }]

[[cards]]
number = 6
name = { en = "Persona Non Grata", fr = "Persona non grata" }
sectors = ["mala-strana"]
[[cards.effects]]
when = "special"
steps = [{ do = "recall", who = "opponents" }]

[[cards]]
number = 7
name = { en = "The Defector", fr = "Le transfuge" }
sectors = ["mala-strana"]
[[cards.effects]]
when = "manifestation"
steps = [{ do = "pick_opponent" }, { do = "steal", who = "opponent", emissary = 1 }]

[[cards]]
number = 8
name = { en = "Exchange on the Bridge", fr = "Échange sur le pont" }
sectors = ["mala-strana", "holesovice"]
[[cards.effects]]
when = "manifestation"
steps = [{ do = "swap_card" }]

[[cards]]
number = 9
name = { en = "Numbered Account", fr = "Compte numéroté" }
sectors = ["vinohrady"]
[[cards.effects]]
when = "development"
steps = [{ do = "gain", pp = 1, per = { count = "vp" } }]

[[cards]]
number = 10
name = { en = "The Negatives", fr = "Les négatifs" }
sectors = ["vinohrady"]
[[cards.effects]]
when = "special"
steps = [
  { do = "pick_opponent" },
  { do = "choose", who = "opponent", options = [
    { cost = { pp = 6 } },
    { steps = [{ do = "lose", who = "opponent", vp = 1 }] },
  ] },
]

[[cards]]
number = 11
name = { en = "Pawned Crown", fr = "La couronne en gage" }
sectors = ["vinohrady"]
[[cards.effects]]
when = "manifestation"
once = "game"
cost = { vp = 1 }
gain = { emissary = 2, pp = 12 }

[[cards]]
number = 12
name = { en = "Hostile Takeover", fr = "Rachat hostile" }
sectors = ["vinohrady", "smichov"]
[[cards.effects]]
when = "special"
steps = [{ do = "steal_marker" }]

[[cards]]
number = 13
name = { en = "Night of Knives", fr = "La nuit des couteaux" }
sectors = ["zizkov"]
[[cards.effects]]
when = "manifestation"
once = "game"
steps = [{ do = "reveal" }, { do = "strikes", amount = 3 }]

[[cards]]
number = 14
name = { en = "The Martyr", fr = "Le martyr" }
sectors = ["zizkov"]
[[cards.effects]]
when = "struck"
once = "cycle"
gain = { vp = 1 }

[[cards]]
number = 15
name = { en = "Protection Racket", fr = "Racket" }
sectors = ["zizkov"]
[[cards.effects]]
when = "manifestation"
steps = [
  { do = "pick_opponent" },
  { do = "choose", who = "opponent", options = [
    { cost = { pp = 3 } },
    { steps = [{ do = "recall", who = "opponent" }] },
  ] },
]

[[cards]]
number = 16
name = { en = "Private Army", fr = "Armée privée" }
sectors = ["zizkov", "hradcany"]
[[cards.effects]]
when = "development"
steps = [{ do = "choose", options = [
  { cost = { pp = 2 }, steps = [{ do = "gain", emissary = 1, assassin = 1, manoeuvre = 1 }] },
  { steps = [{ do = "discard" }] },
] }]

[[cards]]
number = 17
name = { en = "Night Barge", fr = "Péniche de nuit" }
sectors = ["holesovice"]
[[cards.effects]]
when = "manifestation"
steps = [{ do = "looks", amount = 1 }, { do = "pick_sector" }, { do = "move", sector = "that" }]

[[cards]]
number = 18
name = { en = "Double Agent", fr = "Agent double" }
sectors = ["holesovice"]
[[cards.effects]]
when = "seen"
steps = [{ do = "steal", who = "opponent", pp = 2 }, { do = "reorder", sector = "that" }]

[[cards]]
number = 19
name = { en = "Forged Orders", fr = "Faux ordres" }
sectors = ["holesovice"]
[[cards.effects]]
when = "special"
steps = [{ do = "pick_sector" }, { do = "move", who = "opponents", sector = "that" }]

[[cards]]
number = 20
name = { en = "Pirate Radio", fr = "Radio pirate" }
sectors = ["holesovice", "zizkov"]
[[cards.effects]]
when = "manifestation"
steps = [{ do = "reveal" }]

[[cards]]
number = 21
name = { en = "General Strike", fr = "Grève générale" }
sectors = ["smichov"]
[[cards.effects]]
when = "manifestation"
cost = { citizen = 2 }
steps = [{ do = "levy", amount = 1 }, { do = "exhaust" }]

[[cards]]
number = 22
name = { en = "Keys in the Square", fr = "Les clés sur la place" }
sectors = ["smichov"]
[[cards.effects]]
when = "end"
steps = [{ do = "gain", vp = 1, per = { count = "players", who = "leaders" } }]

[[cards]]
number = 23
name = { en = "Workers'' Council", fr = "Conseil ouvrier" }
sectors = ["smichov"]
[[cards.effects]]
when = "lose"
steps = [{ do = "gain_marker", sector = "that" }]

[[cards]]
number = 24
name = { en = "Samizdat", fr = "Samizdat" }
sectors = ["smichov", "vinohrady"]
[[cards.effects]]
when = "development"
if = { count = "players", who = "leaders" }
gain = { emissary = 1, manoeuvre = 1 }
'),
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
'),
	('5cac577291465a25a94bb9b45e228926885d312d20876d3352b6e9068922b78a', '# A small pack that touches every core effect. Made for tests, not for fun.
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

[rules]
cycles = 1
manoeuvre_pawns = 1
');


--
-- Data for Name: participants; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.participants VALUES
	('7v6yzeeljbvodaty', 1800000000000, 'd5qlqfw3ffhvcgtg', 'main', 0, 0),
	('xyrf6uhaabmecoha', 1800000000000, 'd5qlqfw3ffhvcgtg', 'main', 0, 0),
	('yddlqrwcddsndnlr', 1800000000000, 'd5qlqfw3ffhvcgtg', 'main', 0, 0),
	('z27pyzpi6tq2t4te', 1800000000000, 'd5qlqfw3ffhvcgtg', 'main', 0, 0),
	('7v6yzeeljbvodaty', 1800000000001, 'lcwpdpk4lawlsboz', 'main', 0, 0),
	('xyrf6uhaabmecoha', 1800000000001, 'lcwpdpk4lawlsboz', 'main', 0, 0),
	('yddlqrwcddsndnlr', 1800000000001, 'lcwpdpk4lawlsboz', 'main', 0, 0),
	('z27pyzpi6tq2t4te', 1800000000001, 'lcwpdpk4lawlsboz', 'main', 0, 0),
	('7v6yzeeljbvodaty', 1800000001000, 'cjg3ygyxdzp57woo', 'main', 0, 0),
	('xyrf6uhaabmecoha', 1800000001000, 'cjg3ygyxdzp57woo', 'main', 0, 0),
	('yddlqrwcddsndnlr', 1800000001000, 'cjg3ygyxdzp57woo', 'main', 0, 0),
	('z27pyzpi6tq2t4te', 1800000001000, 'cjg3ygyxdzp57woo', 'main', 0, 0),
	('6xq4ktyunjc7ezsy', 1800000003000, '7v4y7wzkaug4xazw', 'main', 0, 0),
	('xyrf6uhaabmecoha', 1800000003000, 'kphu77cyl5pdv4kb', 'club', 0, 0),
	('yddlqrwcddsndnlr', 1800000003000, 'kphu77cyl5pdv4kb', 'club', 0, 0),
	('xyrf6uhaabmecoha', 1800000003001, '7ojaoki7bdwczwnl', 'club', 0, 0),
	('yddlqrwcddsndnlr', 1800000003001, '7ojaoki7bdwczwnl', 'club', 0, 0),
	('7v6yzeeljbvodaty', 1800000005000, 'srf25uqszev3ru3x', NULL, 0, 0),
	('z27pyzpi6tq2t4te', 1800000005000, 'srf25uqszev3ru3x', NULL, 0, 0),
	('7v6yzeeljbvodaty', 1800000005000, '3n52rlf3r33cnt22', 'main', 0, 0),
	('xyrf6uhaabmecoha', 1800000005000, '3n52rlf3r33cnt22', 'main', 0, 0),
	('yddlqrwcddsndnlr', 1800000005000, '3n52rlf3r33cnt22', 'main', 0, 0),
	('b7ginoxzuovlju6g', 1800000005000, '3n52rlf3r33cnt22', 'main', 0, 0),
	('xyrf6uhaabmecoha', 1800000105000, 'ou5ve5vb4xp6k65g', NULL, 1, 0),
	('yddlqrwcddsndnlr', 1800000105000, 'ou5ve5vb4xp6k65g', NULL, 1, 0),
	('7v6yzeeljbvodaty', 1800000105000, 'asevdd65d2po2vp7', 'club', 1, 0),
	('z27pyzpi6tq2t4te', 1800000105000, 'asevdd65d2po2vp7', 'club', 1, 0);


--
-- Data for Name: players; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.players VALUES
	('house-random', 'random', 'house_bot', 'house-random', 'active', 1800000000000, '', NULL, NULL),
	('house-novice', 'novice', 'house_bot', 'house-novice', 'active', 1800000000000, '', NULL, NULL),
	('house-heuristic', 'heuristic', 'house_bot', 'house-heuristic', 'active', 1800000000000, '', NULL, NULL),
	('house-search', 'search', 'house_bot', 'house-search', 'active', 1800000000000, '', NULL, NULL),
	('house-diplomat', 'diplomat', 'house_bot', 'house-diplomat', 'active', 1800000000000, '', NULL, NULL),
	('xyrf6uhaabmecoha', 'Alena', 'person', 'xyrf6uhaabmecoha', 'active', 1800000000000, '6b08fa16ca1d26310f880067a765ab63', 'alena', 'aec2018fce8a072dad9237f12374a5ff'),
	('yddlqrwcddsndnlr', 'Bořek', 'person', 'yddlqrwcddsndnlr', 'active', 1800000000000, '70b0ea8f6a2e2caf1b8072560b13bbda', 'bořek', '5d1db5028f8c5a16964cddb331291e4e'),
	('7v6yzeeljbvodaty', 'Ctibor', 'person', '7v6yzeeljbvodaty', 'active', 1800000000000, 'c8399d4467f3fad8712d6f787bb82b1d', 'ctibor', '50f280d4a75ef36a653bc827bb9528b4'),
	('z27pyzpi6tq2t4te', 'Dana', 'person', 'z27pyzpi6tq2t4te', 'active', 1800000000000, 'fcdd36e06daa49c5936d908b09a722eb', 'dana', 'fcd921a621821eb99cac643aed7b62d9'),
	('6xq4ktyunjc7ezsy', 'alena-bot', 'bot', 'xyrf6uhaabmecoha', 'active', 1800000000000, '8d1106cd389f8728f2d71033cba578bc', 'alena-bot', '851e7d247a04d1bd808730da2ff83db0'),
	('b7ginoxzuovlju6g', '', 'person', 'b7ginoxzuovlju6g', 'deleted', 1800000000000, '', NULL, NULL);


--
-- Data for Name: ratings; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.ratings VALUES
	('main', 'house-search', 1700, 0, '{}'),
	('main', 'house-diplomat', 1750, 0, '{}'),
	('club', 'house-random', 800, 0, '{}'),
	('club', 'house-heuristic', 1500, 0, '{}'),
	('club', 'house-search', 1700, 0, '{}'),
	('club', 'house-diplomat', 1750, 0, '{}'),
	('main', 'z27pyzpi6tq2t4te', 1433.9025329391256, 286.7810080204564, '{"polisec":[2,1],"syndicat":[1,0]}'),
	('main', '6xq4ktyunjc7ezsy', 1066.4538346035818, 238.36169547452587, '{"polisec":[1,0]}'),
	('main', 'house-heuristic', 1500, 0, '{"coordination":[1,1],"syndicat":[1,0]}'),
	('main', 'house-random', 800, 0, '{"garde-noire":[1,0]}'),
	('club', 'xyrf6uhaabmecoha', 1500, 276.6519611631142, '{"syndicat":[1,1],"polisec":[1,0]}'),
	('club', 'yddlqrwcddsndnlr', 1500, 276.6519611631142, '{"polisec":[1,1],"resistance":[1,0]}'),
	('main', '7v6yzeeljbvodaty', 1475.6092504710825, 283.9635092370839, '{"resistance":[2,1],"coordination":[2,2]}'),
	('main', 'b7ginoxzuovlju6g', 1501.0346951058716, 296.70618746389204, '{"garde-noire":[1,1]}'),
	('main', 'xyrf6uhaabmecoha', 1544.7242549671566, 287.68032951342275, '{"garde-noire":[1,1],"resistance":[1,1],"syndicat":[2,2]}'),
	('main', 'yddlqrwcddsndnlr', 1544.7242549671566, 287.68032951342275, '{"syndicat":[1,1],"polisec":[1,1],"coordination":[1,1],"resistance":[1,1]}');


--
-- Data for Name: replicas; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.replicas VALUES
	('ynbqcnmqokhb33z7', 1800000011000),
	('gs4id3jbpuyhq6e3', 1800000111000);


--
-- Data for Name: results; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.results VALUES
	('d5qlqfw3ffhvcgtg', 'main', 1800000000000, 1, 1, '["velvet",1800000000000,[["syndicat","yddlqrwcddsndnlr","",1,0,21,false,[1500.0,300.0,0],[1500.0,296.88,1]],["garde-noire","xyrf6uhaabmecoha","",1,0,21,false,[1500.0,300.0,0],[1500.0,296.88,1]],["resistance","7v6yzeeljbvodaty","",1,0,21,false,[1500.0,300.0,0],[1500.0,296.88,1]],["polisec","z27pyzpi6tq2t4te","",1,0,21,false,[1500.0,300.0,0],[1500.0,296.88,1]]],""]'),
	('lcwpdpk4lawlsboz', 'main', 1800000000001, 1, 2, '["velvet",1800000001000,[["resistance","xyrf6uhaabmecoha","",1,0,21,false,[1500.0,296.88,1],[1511.87,293.81,2]],["coordination","7v6yzeeljbvodaty","",1,0,21,false,[1500.0,296.88,1],[1511.87,293.81,2]],["polisec","yddlqrwcddsndnlr","",1,0,21,false,[1500.0,296.88,1],[1511.87,293.81,2]],["syndicat","z27pyzpi6tq2t4te","",4,11,3,true,[1500.0,296.88,1],[1464.39,293.81,2]]],""]'),
	('cjg3ygyxdzp57woo', 'main', 1800000001000, 1, 3, '["velvet",1800000003000,[["resistance","7v6yzeeljbvodaty","",4,7,3,true,[1511.87,293.81,2],[1473.26,286.62,3]],["coordination","yddlqrwcddsndnlr","",1,0,14,false,[1511.87,293.81,2],[1546.42,290.73,3]],["syndicat","xyrf6uhaabmecoha","",1,0,14,false,[1511.87,293.81,2],[1546.42,290.73,3]],["polisec","z27pyzpi6tq2t4te","",4,6,7,true,[1464.39,293.81,2],[1433.9,286.78,3]]],""]'),
	('7v4y7wzkaug4xazw', 'main', 1800000003000, 1, 4, '["velvet",1800000003000,[["coordination","house-heuristic","",1,7,10,false,[1500.0,0.0,0],[1500.0,0.0,1]],["syndicat","house-heuristic","",2,3,4,false,[1500.0,0.0,0],[1500.0,0.0,2]],["garde-noire","house-random","",3,0,16,false,[800.0,0.0,0],[800.0,0.0,1]],["polisec","6xq4ktyunjc7ezsy","",4,0,14,false,[1500.0,300.0,0],[1066.45,238.36,1]]],""]'),
	('kphu77cyl5pdv4kb', 'club', 1800000003000, 1, 1, '["fixture",1800000003000,[["polisec","yddlqrwcddsndnlr","",1,0,4,false,[1500.0,300.0,0],[1500.0,288.03,1]],["syndicat","xyrf6uhaabmecoha","",1,0,4,false,[1500.0,300.0,0],[1500.0,288.03,1]]],""]'),
	('srf25uqszev3ru3x', NULL, 1800000005000, 1, NULL, '["fixture",1800000005000,[["coordination","7v6yzeeljbvodaty","",2,0,5,true,null,null],["garde-noire","z27pyzpi6tq2t4te","",1,0,4,false,null,null]],""]'),
	('7ojaoki7bdwczwnl', 'club', 1800000003001, 1, 2, '["fixture",1800000005000,[["resistance","yddlqrwcddsndnlr","",2,3,8,true,[1500.0,288.03,1],[1500.0,276.65,2]],["polisec","xyrf6uhaabmecoha","",2,1,3,true,[1500.0,288.03,1],[1500.0,276.65,2]]],""]'),
	('3n52rlf3r33cnt22', 'main', 1800000005000, 1, 5, '["velvet",1800000005000,[["syndicat","xyrf6uhaabmecoha","",1,0,21,false,[1546.42,290.73,3],[1544.72,287.68,4]],["garde-noire","b7ginoxzuovlju6g","",1,0,21,false,[1500.0,300.0,0],[1501.03,296.71,1]],["coordination","7v6yzeeljbvodaty","",1,0,21,false,[1473.26,286.62,3],[1475.61,283.96,4]],["resistance","yddlqrwcddsndnlr","",1,0,21,false,[1546.42,290.73,3],[1544.72,287.68,4]]],""]'),
	('ou5ve5vb4xp6k65g', NULL, 1800000105000, 1, NULL, NULL),
	('asevdd65d2po2vp7', 'club', 1800000105000, 1, NULL, NULL);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.tickets VALUES
	('afb1852bdd7c9e406bc174a1c99dc555', 'h4cmlrqfhi2k62i6');


--
-- Data for Name: uptime; Type: TABLE DATA; Schema: diktat; Owner: -
--

INSERT INTO diktat.uptime VALUES
	(1800000105000, 1800000005000, 1800000065000, NULL, NULL);


--
-- Name: matches_number_seq; Type: SEQUENCE SET; Schema: diktat; Owner: -
--

SELECT pg_catalog.setval('diktat.matches_number_seq', 20, true);


--
-- Name: banned_networks banned_networks_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.banned_networks
    ADD CONSTRAINT banned_networks_pkey PRIMARY KEY (network);


--
-- Name: compacted_logs compacted_logs_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.compacted_logs
    ADD CONSTRAINT compacted_logs_pkey PRIMARY KEY (number);


--
-- Name: entrants entrants_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.entrants
    ADD CONSTRAINT entrants_pkey PRIMARY KEY (player, ladder);


--
-- Name: ladders ladders_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.ladders
    ADD CONSTRAINT ladders_pkey PRIMARY KEY (id);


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
-- Name: participants participants_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.participants
    ADD CONSTRAINT participants_pkey PRIMARY KEY (player, created_at, match_id);


--
-- Name: players players_key_hash_key; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.players
    ADD CONSTRAINT players_key_hash_key UNIQUE (key_hash);


--
-- Name: players players_name_key_key; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.players
    ADD CONSTRAINT players_name_key_key UNIQUE (name_key);


--
-- Name: players players_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.players
    ADD CONSTRAINT players_pkey PRIMARY KEY (id);


--
-- Name: ratings ratings_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.ratings
    ADD CONSTRAINT ratings_pkey PRIMARY KEY (player, ladder);


--
-- Name: replicas replicas_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.replicas
    ADD CONSTRAINT replicas_pkey PRIMARY KEY (id);


--
-- Name: results results_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (match_id);


--
-- Name: tickets tickets_pkey; Type: CONSTRAINT; Schema: diktat; Owner: -
--

ALTER TABLE ONLY diktat.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (ticket);


--
-- Name: entrants_there; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX entrants_there ON diktat.entrants USING btree (ladder, replica) WHERE (replica IS NOT NULL);


--
-- Name: ladders_behind; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX ladders_behind ON diktat.ladders USING btree (id) WHERE (rated < settled);


--
-- Name: ladders_by_age; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX ladders_by_age ON diktat.ladders USING btree (created_at, id);


--
-- Name: ladders_by_owner; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX ladders_by_owner ON diktat.ladders USING btree (owner);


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

CREATE INDEX matches_by_owner ON diktat.matches USING btree (owner, state) WHERE (owner IS NOT NULL);


--
-- Name: matches_by_queue; Type: INDEX; Schema: diktat; Owner: -
--

CREATE UNIQUE INDEX matches_by_queue ON diktat.matches USING btree (queue) WHERE (queue IS NOT NULL);


--
-- Name: matches_to_compact; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX matches_to_compact ON diktat.matches USING btree (ended_at) WHERE ((compacted = 0) AND (state = ANY (ARRAY['finished'::text, 'aborted'::text])));


--
-- Name: participants_by_ladder; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX participants_by_ladder ON diktat.participants USING btree (player, ladder, created_at, match_id) WHERE (ladder IS NOT NULL);


--
-- Name: participants_by_match; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX participants_by_match ON diktat.participants USING btree (match_id) WHERE (unsettled = 1);


--
-- Name: participants_playing; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX participants_playing ON diktat.participants USING btree (player, created_at, match_id, ladder) WHERE (unsettled = 1);


--
-- Name: participants_stale; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX participants_stale ON diktat.participants USING btree (player) WHERE ((stale > 0) AND (unsettled = 0));


--
-- Name: players_banned; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX players_banned ON diktat.players USING btree (name_key) WHERE (status = 'banned'::text);


--
-- Name: players_by_owner; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX players_by_owner ON diktat.players USING btree (owner);


--
-- Name: ratings_best_first; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX ratings_best_first ON diktat.ratings USING btree (ladder, mu, player);


--
-- Name: results_awaited; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX results_awaited ON diktat.results USING btree (match_id) WHERE (result IS NULL);


--
-- Name: results_by_age; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX results_by_age ON diktat.results USING btree (ladder, created_at, match_id) WHERE (ladder IS NOT NULL);


--
-- Name: results_in_order; Type: INDEX; Schema: diktat; Owner: -
--

CREATE INDEX results_in_order ON diktat.results USING btree (ladder, number) WHERE (number IS NOT NULL);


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
-- Name: matches match_damaged; Type: TRIGGER; Schema: diktat; Owner: -
--

CREATE TRIGGER match_damaged BEFORE UPDATE OF ended_at ON diktat.matches FOR EACH ROW WHEN (((new.state = 'damaged'::text) AND (new.ended_at IS NULL))) EXECUTE FUNCTION diktat.end_now();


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


