"""The SQLite schema, as the migrations that build it. A released migration never changes."""

import sqlite3
from typing import Final

from diktat_server.errors import StartupError
from diktat_server.store.database import SCHEMA_4_SCRIPTS, load_shared_migration

APPLICATION_ID: Final = int.from_bytes(b"DIKT")

MIGRATIONS: Final = [
    """
    CREATE TABLE packs (digest TEXT PRIMARY KEY, toml TEXT NOT NULL);

    -- Logs are keyed by `number`, which grows, so that live matches share the end of the table
    -- however many finished ones lie before them.
    CREATE TABLE matches (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        state TEXT NOT NULL,
        listed INTEGER NOT NULL,
        created_at INTEGER NOT NULL,
        ended_at INTEGER,
        due_at INTEGER,
        owner TEXT,
        queue TEXT,
        info BLOB NOT NULL
    );
    CREATE INDEX matches_by_age ON matches (state, listed, created_at, id);
    CREATE INDEX matches_by_end ON matches (ended_at) WHERE ended_at IS NOT NULL;
    CREATE INDEX matches_by_due ON matches (due_at) WHERE due_at IS NOT NULL;
    CREATE INDEX matches_by_owner ON matches (owner) WHERE owner IS NOT NULL;
    CREATE UNIQUE INDEX matches_by_queue ON matches (queue) WHERE queue IS NOT NULL;

    CREATE TABLE log (
        number INTEGER NOT NULL,
        position INTEGER NOT NULL,
        entry TEXT NOT NULL,
        PRIMARY KEY (number, position)
    ) WITHOUT ROWID;

    CREATE TABLE tickets (ticket TEXT PRIMARY KEY, number INTEGER NOT NULL) WITHOUT ROWID;
    CREATE INDEX tickets_by_match ON tickets (number);

    CREATE TABLE uptime (
        beat_at INTEGER,
        outage_start INTEGER NOT NULL,
        outage_end INTEGER NOT NULL
    );
    INSERT INTO uptime VALUES (NULL, 0, 0);

    CREATE TABLE census (state TEXT PRIMARY KEY, matches INTEGER NOT NULL) WITHOUT ROWID;
    INSERT INTO census
    VALUES ('lobby', 0), ('running', 0), ('finished', 0), ('aborted', 0), ('damaged', 0);

    CREATE TRIGGER match_added AFTER INSERT ON matches BEGIN
        UPDATE census SET matches = matches + 1 WHERE state = new.state;
    END;
    CREATE TRIGGER match_changed AFTER UPDATE OF state ON matches WHEN old.state != new.state BEGIN
        UPDATE census SET matches = matches - 1 WHERE state = old.state;
        UPDATE census SET matches = matches + 1 WHERE state = new.state;
    END;
    CREATE TRIGGER match_erased AFTER DELETE ON matches BEGIN
        UPDATE census SET matches = matches - 1 WHERE state = old.state;
        DELETE FROM log WHERE number = old.number;
        DELETE FROM tickets WHERE number = old.number;
    END;
    """,
    """
    -- A running match keeps its owner, whose lobbies are counted without reading the rest.
    DROP INDEX matches_by_owner;
    CREATE INDEX matches_by_owner ON matches (owner, state) WHERE owner IS NOT NULL;

    UPDATE matches SET ended_at = strftime('%s', 'now') * 1000 WHERE state = 'damaged'
    """,
    load_shared_migration("schema_3.sql", key_type="TEXT", table_option="WITHOUT ROWID")
    + """
    -- An ended match's log may be one row of `compacted_logs`, and then it has none in `log`.
    -- `compacted` is that log's length, or 0. `rewrites` counts changes to an ended match's log.
    ALTER TABLE matches ADD compacted INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE matches ADD rewrites INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX matches_to_compact ON matches (ended_at)
    WHERE compacted = 0 AND state IN ('finished', 'aborted');

    CREATE TABLE compacted_logs (number INTEGER PRIMARY KEY, data BLOB NOT NULL);
    CREATE TRIGGER compacted_match_erased AFTER DELETE ON matches BEGIN
        DELETE FROM compacted_logs WHERE number = old.number;
    END
    """,
    "".join(
        load_shared_migration(name, key_type="TEXT", table_option="WITHOUT ROWID")
        for name in SCHEMA_4_SCRIPTS
    ),
]


def read_schema_version(db: sqlite3.Connection, path: str) -> int:
    """Return the version, or 0 if `db` is empty.

    Raises `StartupError` if it is newer or foreign.
    """
    (application_id,) = db.execute("PRAGMA application_id").fetchone()
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if application_id != APPLICATION_ID:
        if application_id or version or db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise StartupError(f"{path} is another program's database, not a Diktat store.")
    elif version > len(MIGRATIONS):
        raise StartupError(
            f"The store {path} is from a newer release of Diktat: its schema is version "
            f"{version}, and this release knows up to {len(MIGRATIONS)}. Upgrade Diktat."
        )
    return version


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Apply the migrations after `version`, each in one transaction."""
    for target_version, script in enumerate(MIGRATIONS[version:], version + 1):
        db.executescript(
            f"BEGIN IMMEDIATE; {script}; PRAGMA application_id = {APPLICATION_ID}; "
            f"PRAGMA user_version = {target_version}; COMMIT;"
        )
