"""Compacts, expands and edits the logs of ended matches.

A log is either rows of `log` or one row of `compacted_logs`. A writer reads the `LogVersion` before
the entries, and its transaction raises `Conflict` if the version has changed.
"""

from collections.abc import Iterable, Mapping
from typing import Final, NamedTuple

from diktat_server.store.compact_format import expand_log
from diktat_server.store.database import Database, Statement, build_compare_and_set

_MATCH_NUMBER_SQL: Final = "(SELECT number FROM matches WHERE id = ?)"
_SELECT_VERSIONS: Final = "SELECT id, ended_at, compacted, rewrites FROM matches"


class LogVersion(NamedTuple):
    match_id: str
    ended_at: int | None
    compacted: int
    """The entry count of the compacted log, or 0 if the log is stored as rows."""
    rewrites: int


class CompactedLog(NamedTuple):
    version: LogVersion
    length: int
    data: bytes


class EndedLogs:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def get_version(self, match_id: str) -> LogVersion | None:
        rows = await self._db.query(f"{_SELECT_VERSIONS} WHERE id = ?", match_id)
        return LogVersion(*rows[0]) if rows else None

    async def list_uncompacted(self, ended_by: int, limit: int) -> list[LogVersion]:
        """Return up to `limit` uncompacted matches that ended by `ended_by`, earliest first."""
        where = "compacted = 0 AND state IN ('finished', 'aborted') AND ended_at <= ?"
        query = f"{_SELECT_VERSIONS} WHERE {where} ORDER BY ended_at LIMIT ?"
        return [LogVersion(*row) for row in await self._db.query(query, ended_by, limit)]

    async def replace_rows(self, logs: Iterable[CompactedLog]) -> None:
        """Store `logs` atomically. Matches are locked in id order, as in a batch of appends."""
        await self._db.transact(
            [statement for log in sorted(logs) for statement in _build_compaction(log)]
        )

    async def expand(self, match_id: str) -> None:
        """Convert a compacted log back to rows, unless it is unreadable."""
        version = await self.get_version(match_id)
        query = f"SELECT data FROM compacted_logs WHERE number = {_MATCH_NUMBER_SQL}"
        rows = await self._db.query(query, match_id)
        if version is None or not rows or (entries := expand_log(rows[0][0])) is None:
            return
        insert = "INSERT INTO log SELECT number, ?, ? FROM matches WHERE id = ?"
        await self._db.transact(
            [
                _build_version_increment(version),
                ("UPDATE matches SET compacted = 0 WHERE id = ?", (match_id,)),
                (f"DELETE FROM compacted_logs WHERE number = {_MATCH_NUMBER_SQL}", (match_id,)),
                *[
                    (insert, (position, entry.decode(), match_id))
                    for position, entry in enumerate(entries)
                ],
            ]
        )


def build_row_edits(version: LogVersion, entries: Mapping[int, bytes]) -> list[Statement]:
    statement = f"UPDATE log SET entry = ? WHERE number = {_MATCH_NUMBER_SQL} AND position = ?"
    edits = [
        (statement, (entry.decode(), version.match_id, position))
        for position, entry in entries.items()
    ]
    return [_build_version_increment(version), *edits]


def build_compacted_edit(version: LogVersion, data: bytes) -> list[Statement]:
    statement = f"UPDATE compacted_logs SET data = ? WHERE number = {_MATCH_NUMBER_SQL}"
    return [_build_version_increment(version), (statement, (data, version.match_id))]


def _build_version_increment(version: LogVersion) -> Statement:
    rewrites = version.rewrites
    return build_compare_and_set("matches", "rewrites", rewrites, rewrites + 1, id=version.match_id)


def _build_compaction(log: CompactedLog) -> list[Statement]:
    """Build the statements that replace a log's rows. A failed check violates NOT NULL.

    The length check is a separate statement, so that it runs after the match's row is locked.
    """
    match_id, ended_at, _, rewrites = log.version
    update = """
        UPDATE matches SET compacted = ?, rewrites = CASE
            WHEN rewrites = ? AND ended_at = ? AND state != 'damaged' THEN rewrites + 1
        END
        WHERE id = ?
    """
    insert = """
        INSERT INTO compacted_logs SELECT number, CASE
            WHEN (SELECT max(position) + 1 FROM log WHERE number = matches.number) = compacted
            THEN ?
        END
        FROM matches WHERE id = ?
    """
    return [
        (update, (log.length, rewrites, ended_at, match_id)),
        (insert, (log.data, match_id)),
        (f"DELETE FROM log WHERE number = {_MATCH_NUMBER_SQL}", (match_id,)),
    ]
