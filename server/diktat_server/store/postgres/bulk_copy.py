"""Copies a SQLite store into PostgreSQL, in one transaction that is checked before it commits."""

import asyncio
import sqlite3
import time
from collections.abc import Iterable, Iterator
from itertools import batched
from typing import Any, Final

import psycopg

from diktat_server.errors import StartupError
from diktat_server.store.base import OUTAGE_THRESHOLD_MS, State
from diktat_server.store.compact_format import expand_log
from diktat_server.store.postgres.connection import describe_error
from diktat_server.store.postgres.schema import migrate
from diktat_server.store.postgres.url import PostgresUrl

_Target = psycopg.Connection[tuple[Any, ...]]

# The tables that differ between the stores: their columns in PostgreSQL, and the SQLite query.
_CONVERTED_TABLES: Final = {
    "log": ("number, position, entry", "SELECT number, position, CAST(entry AS TEXT) FROM log"),
    "tickets": ("ticket, match_id", "SELECT ticket, id FROM tickets JOIN matches USING (number)"),
}
# `census` is recounted and `uptime` updated. The rows of `replicas` describe running servers.
_SKIPPED_TABLES: Final = frozenset({"census", "uptime", "replicas"})

_CopyCounts = tuple[dict[State, int], int]


def copy_store(source: sqlite3.Connection, url: PostgresUrl) -> _CopyCounts | None:
    """Return the counts of matches and log entries copied, or `None` if all were there already.

    `source` must have the current schema.
    """
    asyncio.run(migrate(url))
    try:
        with psycopg.connect(**url.parameters) as target:
            return _copy_tables(source, target)
    except psycopg.Error as error:
        raise StartupError(f"Cannot use the PostgreSQL store: {describe_error(error)}.") from None


def _copy_tables(source: sqlite3.Connection, target: _Target) -> _CopyCounts | None:
    target.execute("SET LOCAL statement_timeout = 0; SET LOCAL synchronous_commit = on")
    if _is_already_copied(source, target):
        return None
    _check_unused(target)
    target.execute("LOCK TABLE diktat.matches, diktat.uptime IN EXCLUSIVE MODE")
    _check_unused(target)
    row_counts = {table: _copy_table(source, target, table) for table in _list_tables(source)}
    target.execute(
        """
        SELECT setval(pg_get_serial_sequence('diktat.matches', 'number'), max(number))
        FROM diktat.matches;
        TRUNCATE diktat.census;
        INSERT INTO diktat.census SELECT state, count(*) FROM diktat.matches GROUP BY state
        """
    )
    for table in (*row_counts, "census"):
        target.execute(f"ANALYZE diktat.{table}")
    # The transfer counts as an outage, so that players do not lose that time.
    (last_heartbeat,) = source.execute("SELECT beat_at FROM uptime").fetchone()
    if last_heartbeat is not None:
        statement = "UPDATE diktat.uptime SET beat_at = %s, outage_start = %s, outage_end = %s"
        target.execute(
            statement, (last_heartbeat, last_heartbeat, max(last_heartbeat, _get_time_ms()))
        )
    counts: dict[str, int] = dict(target.execute("SELECT * FROM diktat.census").fetchall())
    [(compacted,)] = target.execute("SELECT coalesce(sum(compacted), 0) FROM diktat.matches")
    return {state: counts[state] for state in State if state in counts}, row_counts[
        "log"
    ] + compacted


def _is_already_copied(source: sqlite3.Connection, target: _Target) -> bool:
    """Return whether `source` has a log, and `target` has the last entry of each such log."""
    query = """
        SELECT ends.position, entry, data
        FROM unnest(%s::text[], %s::integer[]) WITH ORDINALITY ends (id, position, place)
        JOIN diktat.matches USING (id)
        LEFT JOIN diktat.log ON log.number = matches.number AND log.position = ends.position
        LEFT JOIN diktat.compacted_logs ON compacted_logs.number = matches.number
        ORDER BY place
    """
    any_found = False
    for batch in batched(_iter_last_entries(source), 1_000, strict=False):
        ids, positions, entries = map(list, zip(*batch, strict=True))
        if [_decode_entry(*row) for row in target.execute(query, (ids, positions))] != entries:
            return False
        any_found = True
    return any_found


def _iter_last_entries(source: sqlite3.Connection) -> Iterator[tuple[str, int, str | None]]:
    """Yield the match id, position and text of the last entry of each log in `source`."""
    yield from source.execute(
        """
        SELECT id, max(position), CAST(entry AS TEXT) FROM matches JOIN log USING (number)
        GROUP BY number
        """
    )
    query = "SELECT id, compacted - 1, data FROM matches JOIN compacted_logs USING (number)"
    for id, position, data in source.execute(query):
        yield id, position, _decode_entry(position, None, data)


def _decode_entry(position: int, row: str | None, compacted: bytes | None) -> str | None:
    """Return the entry at `position`, from `compacted` or else `row`: either store may compact."""
    entries = (compacted and expand_log(compacted)) or []
    return entries[position].decode() if position < len(entries) else row


def _list_tables(source: sqlite3.Connection) -> list[str]:
    """Return the names of the tables to copy, in order of creation."""
    query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    names = source.execute(f"{query} ORDER BY rowid")
    return [name for (name,) in names if name not in _SKIPPED_TABLES]


def _build_select(source: sqlite3.Connection, table: str) -> tuple[str, str]:
    """Return the columns of `table` in PostgreSQL, and the query that reads them from SQLite."""
    names = source.execute("SELECT name FROM pragma_table_info(?)", [table])
    columns = ", ".join(name for (name,) in names)
    return _CONVERTED_TABLES.get(table, (columns, f"SELECT {columns} FROM {table}"))


def _check_unused(target: _Target) -> None:
    if target.execute("SELECT FROM diktat.matches LIMIT 1").rowcount:
        raise StartupError("The database holds other matches. Name one that has none.")
    used = "SELECT FROM diktat.players WHERE kind != 'house_bot' UNION SELECT FROM diktat.results"
    if target.execute(f"{used} UNION SELECT FROM diktat.ladders WHERE id != 'main'").rowcount:
        raise StartupError("The database holds other players or ladders. Name one that has none.")
    query = "SELECT FROM diktat.uptime WHERE beat_at > %s AND beat_at != outage_start"
    if target.execute(query, [_get_time_ms() - OUTAGE_THRESHOLD_MS]).rowcount:
        raise StartupError("A replica is using the database. Stop it, and wait a few seconds.")


def _copy_table(source: sqlite3.Connection, target: _Target, table: str) -> int:
    """Replace the rows of `table` in `target`, verify them, and return their count."""
    columns, query = _build_select(source, table)
    target.execute(f"DELETE FROM diktat.{table}")  # At most, the rows that a replica starts with.
    with target.cursor().copy(f"COPY diktat.{table} ({columns}) FROM STDIN") as copy:
        source_fingerprint = _compute_fingerprint(_write_rows(source.execute(query), copy))
    with target.cursor(name="read_back") as cursor:
        cursor.itersize = 10_000
        target_fingerprint = _compute_fingerprint(
            cursor.execute(f"SELECT {columns} FROM diktat.{table}")
        )
    if target_fingerprint != source_fingerprint:
        raise StartupError(
            f"The copy of the table `{table}` differs, so the transfer was rolled back."
        )
    return source_fingerprint[0]


def _write_rows(rows: Iterable[tuple[Any, ...]], copy: psycopg.Copy) -> Iterator[tuple[Any, ...]]:
    for row in rows:
        copy.write_row(row)
        yield row


def _compute_fingerprint(rows: Iterable[tuple[Any, ...]]) -> tuple[int, int]:
    """Return the row count and the sum of the rows' hashes, both independent of row order."""
    row_count = hash_sum = 0
    for row in rows:
        row_count += 1
        hash_sum += hash(row)
    return row_count, hash_sum


def _get_time_ms() -> int:
    return time.time_ns() // 1_000_000
