-- Schema 4, for both stores: credentials and erasure.

ALTER TABLE players DROP COLUMN secret;
-- Incremented whenever any of the player's tokens are revoked, to invalidate cached tokens.
ALTER TABLE players ADD revocation_count bigint NOT NULL DEFAULT 0;
-- The server fills in these two at start-up for players from schema 3. Their tokens from that time
-- have no row in `player_tokens`, and are valid while `key_hash` equals `schema_3_key_hash`.
-- Their names may be confusable with each other, so the unique index excludes them.
ALTER TABLE players ADD schema_3_key_hash {key};
ALTER TABLE players ADD name_skeleton {key};
CREATE INDEX players_by_skeleton ON players (name_skeleton);
CREATE UNIQUE INDEX players_unique_skeleton ON players (name_skeleton)
WHERE schema_3_key_hash IS NULL;

-- A named player's seat or host token is valid while `key_hash` equals the player's.
-- `issued_at` is null for a token that is in the match's log, whose row must stay.
CREATE TABLE player_tokens (
    match_id {key} NOT NULL REFERENCES matches (id) ON DELETE CASCADE,
    token_hash {key} NOT NULL,
    player {key} NOT NULL,
    seat text NOT NULL,
    key_hash {key} NOT NULL,
    session_hash {key} NOT NULL,
    issued_at bigint,
    PRIMARY KEY (match_id, token_hash)
) {clustered};
CREATE INDEX player_tokens_by_session ON player_tokens (player, session_hash)
WHERE session_hash != '';

-- `scope` is the `invitation` value of a ladder or of an unlisted match.
CREATE TABLE invitations (
    scope {key} NOT NULL,
    invitation_hash {key} NOT NULL,
    match_id {key} REFERENCES matches (id) ON DELETE CASCADE,
    PRIMARY KEY (scope, invitation_hash)
) {clustered};
CREATE INDEX invitations_by_match ON invitations (match_id);

-- Whether erased text may remain in SQLite's WAL or pages, as it may in any upgraded file.
CREATE TABLE erasure_state (needs_checkpoint integer NOT NULL, needs_vacuum integer NOT NULL);
INSERT INTO erasure_state VALUES (1, 1);
