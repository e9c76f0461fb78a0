"""The SQLite store's transactions, which run on its writer thread."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from diktat_server.store.base import (
    OUTAGE_THRESHOLD_MS,
    Append,
    Conflict,
    NewMatch,
    Outage,
    State,
    TooManyLobbies,
    TooManyMatches,
)
from diktat_server.store.database import Statement

Write = Append | Callable[[sqlite3.Connection], object]

# A compacted log has no rows for an entry to collide with, so a NULL number rejects it.
_MATCH_NUMBER_SQL = "(SELECT number FROM matches WHERE id = ? AND compacted = 0)"


def commit_writes(db: sqlite3.Connection, writes: list[Write]) -> list[object]:
    """Commit `writes` in one transaction, and return each one's result or refusal.

    A savepoint costs two statements, so savepoints are used only after the batch hits a conflict.
    """
    with suppress(sqlite3.IntegrityError):
        return _commit_without_savepoints(db, writes)
    with _begin_transaction(db):
        return [_apply_with_savepoint(db, write) for write in writes]


def _commit_without_savepoints(db: sqlite3.Connection, writes: list[Write]) -> list[object]:
    appends = [write for write in writes if isinstance(write, Append)]
    if len(appends) == len(writes) and all(map(_is_entry_only, appends)):
        _insert_entries(db, appends)  # One statement is a transaction already.
        return [None] * len(writes)
    with _begin_transaction(db):
        if appends:
            _insert_entries(db, appends)
        return [_apply_non_log_changes(db, write) for write in writes]


def _apply_with_savepoint(db: sqlite3.Connection, write: Write) -> object:
    db.execute("SAVEPOINT write")
    try:
        if isinstance(write, Append):
            _insert_entries(db, [write])
        result = _apply_non_log_changes(db, write)
    except sqlite3.IntegrityError:
        db.execute("ROLLBACK TO write")
        result = Conflict()
    db.execute("RELEASE write")
    return result


@contextmanager
def _begin_transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    except BaseException:
        db.rollback()
        raise


def _apply_non_log_changes(db: sqlite3.Connection, write: Write) -> object:
    return _update_match(db, write) if isinstance(write, Append) else write(db)


def _is_entry_only(write: Append) -> bool:
    return write.due_at is None and write.listing is None and write.ticket is None


def _insert_entries(db: sqlite3.Connection, appends: list[Append]) -> None:
    """Insert all entries in one statement, because each statement must reacquire the GIL."""
    rows = ", ".join([f"({_MATCH_NUMBER_SQL}, ?, ?)"] * len(appends))
    db.execute(
        f"INSERT INTO log VALUES {rows}", [value for append in appends for value in append[:3]]
    )


def _update_match(db: sqlite3.Connection, write: Append) -> object:
    if write.ticket is not None:
        db.execute(
            f"INSERT INTO tickets VALUES (?, {_MATCH_NUMBER_SQL})", (write.ticket, write.match_id)
        )
    if write.listing is not None:
        db.execute(
            """
            UPDATE matches SET state = ?1, info = ?2, ended_at = ?3,
                due_at = CASE WHEN ?3 IS NULL THEN coalesce(?4, due_at) END,
                owner = CASE WHEN ?1 IN ('lobby', 'running') THEN owner END,
                queue = CASE WHEN ?1 = 'lobby' THEN queue END
            WHERE id = ?5
            """,
            (*write.listing, write.due_at, write.match_id),
        )
    elif write.due_at is not None:
        db.execute("UPDATE matches SET due_at = ? WHERE id = ?", (write.due_at, write.match_id))
    return None


def create_match(
    db: sqlite3.Connection, match: NewMatch, max_lobbies: int, max_matches: int | None
) -> Exception | None:
    """Insert `match`, or return the refusal. Checks come first, so a refusal costs one query."""
    state, info, ended_at = match.listing
    owner, queue = match.owner_and_queue
    is_taken, lobby_count, match_count = db.execute(
        """
        SELECT EXISTS (SELECT 1 FROM matches WHERE id = ?1 OR queue = ?2),
            (SELECT count(*) FROM matches WHERE owner = ?3 AND state = 'lobby'),
            (SELECT count(*) FROM (SELECT 1 FROM matches WHERE owner = ?3 LIMIT ?4))
        """,
        (match.id, queue, owner, max_matches or 0),
    ).fetchone()
    if is_taken:
        return Conflict()
    if state is State.LOBBY and lobby_count >= max_lobbies:
        return TooManyLobbies()
    if owner is not None and max_matches is not None and match_count >= max_matches:
        return TooManyMatches()
    times = (match.created_at, ended_at, match.due_at)
    number = db.execute(
        """
        INSERT INTO matches (id, state, listed, created_at, ended_at, due_at, owner, queue, info)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        (match.id, state, match.listed, *times, owner, queue, info),
    ).lastrowid
    db.execute("INSERT INTO log VALUES (?, 0, ?)", (number, match.entry))
    return None


def execute_statements(db: sqlite3.Connection, statements: Sequence[Statement]) -> None:
    for sql, values in statements:
        db.execute(sql, values)


def record_heartbeat(db: sqlite3.Connection, now: int, interrupted: bool) -> Outage:
    last_heartbeat, start, end = db.execute("SELECT * FROM uptime").fetchone()
    if last_heartbeat is not None and (interrupted or now - last_heartbeat > OUTAGE_THRESHOLD_MS):
        start, end = min(last_heartbeat, start + 2 * (now - end)), now
    db.execute("UPDATE uptime SET beat_at = ?, outage_start = ?, outage_end = ?", (now, start, end))
    return Outage(start, end)
