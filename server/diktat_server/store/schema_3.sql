-- Players, ladders and results, for both stores. Each fills in the two words that are in braces.

-- A player owns itself unless it is a bot of another's. A house bot has no key and no `name_key`.
CREATE TABLE players (
    id {key} PRIMARY KEY,
    name text NOT NULL,
    kind text NOT NULL,
    owner {key} NOT NULL,
    status text NOT NULL,
    created_at bigint NOT NULL,
    secret text NOT NULL,
    name_key {key} UNIQUE,
    key_hash {key} UNIQUE
) {clustered};
CREATE INDEX players_by_owner ON players (owner);
CREATE INDEX players_banned ON players (name_key) WHERE status = 'banned';

CREATE TABLE banned_networks (network text PRIMARY KEY);

-- Pairing, settling and rating each check and change a column of their own here first, so that
-- of two servers that do the same work one fails.
CREATE TABLE ladders (
    id {key} PRIMARY KEY,
    name text NOT NULL,
    pack text NOT NULL,
    pack_id text NOT NULL,
    table_size integer NOT NULL,
    time_limit bigint NOT NULL,
    max_wait bigint NOT NULL,
    invitation text NOT NULL,
    ends_at bigint,
    owner {key} NOT NULL,
    created_at bigint NOT NULL,
    paired_at bigint NOT NULL,
    settled bigint NOT NULL,
    rated bigint NOT NULL,
    rating_version bigint NOT NULL,
    rebuild_until bigint NOT NULL
);
CREATE INDEX ladders_by_age ON ladders (created_at, id);
CREATE INDEX ladders_by_owner ON ladders (owner);
CREATE INDEX ladders_behind ON ladders (id) WHERE rated < settled;

-- An entrant is there while its `replica` is set, and that replica's time has not run out.
CREATE TABLE replicas (id {key} PRIMARY KEY, alive_until bigint NOT NULL);
CREATE TABLE entrants (
    ladder {key} NOT NULL,
    player {key} NOT NULL,
    request_id text NOT NULL,
    stream text NOT NULL,
    replica {key},
    caller text NOT NULL,
    at_once integer NOT NULL,
    remaining bigint NOT NULL,
    max_wait bigint NOT NULL,
    waiting_since bigint,
    paired_at bigint NOT NULL,
    dropped_out integer NOT NULL,
    PRIMARY KEY (player, ladder)
) {clustered};
CREATE INDEX entrants_there ON entrants (ladder, replica) WHERE replica IS NOT NULL;

-- A row for each match that has had a named player. Its `result`, in JSON, is set once it has ended,
-- and so is its `number` in the order in which its ladder rates matches.
CREATE TABLE results (
    match_id {key} PRIMARY KEY,
    ladder {key},
    created_at bigint NOT NULL,
    listed integer NOT NULL,
    number bigint,
    result text
);
CREATE INDEX results_by_age ON results (ladder, created_at, match_id) WHERE ladder IS NOT NULL;
CREATE INDEX results_in_order ON results (ladder, number) WHERE number IS NOT NULL;
CREATE INDEX results_awaited ON results (match_id) WHERE result IS NULL;

-- `stale` counts the changes to the player's name that the match's log has yet to get.
CREATE TABLE participants (
    player {key} NOT NULL,
    created_at bigint NOT NULL,
    match_id {key} NOT NULL,
    ladder {key},
    unsettled integer NOT NULL,
    stale integer NOT NULL,
    PRIMARY KEY (player, created_at, match_id)
) {clustered};
CREATE INDEX participants_by_ladder ON participants (player, ladder, created_at, match_id)
WHERE ladder IS NOT NULL;
CREATE INDEX participants_playing ON participants (player, created_at, match_id, ladder)
WHERE unsettled = 1;
CREATE INDEX participants_by_match ON participants (match_id) WHERE unsettled = 1;
CREATE INDEX participants_stale ON participants (player) WHERE stale > 0 AND unsettled = 0;

CREATE TABLE ratings (
    ladder {key} NOT NULL,
    player {key} NOT NULL,
    mu double precision NOT NULL,
    sigma double precision NOT NULL,
    factions text NOT NULL,
    PRIMARY KEY (player, ladder)
) {clustered};
CREATE INDEX ratings_best_first ON ratings (ladder, mu, player);
