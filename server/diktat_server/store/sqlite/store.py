"""The SQLite store, for one server. It has one writer thread and one reader thread."""

import asyncio
import shutil
import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import Any

from diktat_server.store.base import (
    ENDED_STATES,
    STORE_CLOSED_MESSAGE,
    Append,
    MatchRow,
    Monitor,
    NewMatch,
    Outage,
    State,
    Store,
    StoreError,
    StoreSpace,
)
from diktat_server.store.compact_format import DAMAGED_LOG, StoredLog, read_compacted
from diktat_server.store.database import Statement
from diktat_server.store.group_commit import GroupCommit
from diktat_server.store.sqlite import writes as sqlite_writes
from diktat_server.store.sqlite.file import connect_reader, connect_writer, lock_store
from diktat_server.store.sqlite.scrubber import Scrubber
from diktat_server.store.summaries import IS_MOVE, IS_SETTLED, select_idle_matches


class _ThreadedConnection:
    """A connection with a dedicated thread, which runs calls sequentially."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        self._db = db
        self._executor = ThreadPoolExecutor(1, name)
        self._closed = False

    def run[Result](
        self, operation: Callable[[sqlite3.Connection], Result]
    ) -> asyncio.Future[Result]:
        if self._closed:
            raise StoreError(STORE_CLOSED_MESSAGE)
        return asyncio.wrap_future(self._executor.submit(operation, self._db))

    async def close(self) -> None:
        """Close the connection after the submitted calls, without blocking the event loop."""
        close_future = self.run(sqlite3.Connection.close)
        self._closed = True
        self._executor.shutdown(wait=False)
        await asyncio.shield(close_future)


class SqliteStore(Store):
    def __init__(self, path: str) -> None:
        self._path = path
        self._resources = AsyncExitStack()
        self._is_first_heartbeat = True
        self._scrubber = Scrubber()

    async def open(self, monitor: Monitor) -> None:
        self._monitor = monitor
        async with AsyncExitStack() as stack:
            self._writer = _ThreadedConnection(self._connect_writer(stack), "store-writer")
            stack.push_async_callback(self._writer.close)
            self._reader = _ThreadedConnection(connect_reader(self._path), "store-reader")
            stack.push_async_callback(self._reader.close)
            self._commits = GroupCommit(self._commit, monitor.on_failure, monitor.on_commit)
            stack.push_async_callback(self._commits.close)
            self._resources = stack.pop_all()

    def _connect_writer(self, stack: AsyncExitStack) -> sqlite3.Connection:
        stack.callback(lock_store(self._path).release)
        db = connect_writer(self._path)
        self._scrubber.scrub(db, at_start_up=True)
        return db

    async def close(self) -> None:
        await self._resources.aclose()

    async def create(
        self, match: NewMatch, max_lobbies: int, max_matches: int | None = None
    ) -> None:
        await self._submit_write(
            lambda db: sqlite_writes.create_match(db, match, max_lobbies, max_matches)
        )

    def append(self, write: Append) -> Awaitable[None]:
        return self._commits.submit(write)

    async def read(self, match_id: str, start: int = 0) -> StoredLog | None:
        """Read the log in one query, so that a concurrent compaction cannot hide its entries."""
        rows = await self._query(
            """
            SELECT position, CAST(
                coalesce(entry, (SELECT data FROM compacted_logs WHERE number = matches.number))
                AS BLOB
            )
            FROM matches LEFT JOIN log ON log.number = matches.number AND position >= ?
            WHERE id = ? ORDER BY position
            """,
            start,
            match_id,
            if_corrupt=DAMAGED_LOG,  # Corruption damages only this match, not the store.
        )
        if not rows or rows[0][0] is not None:
            return rows or None
        [(_, data)] = rows
        return [] if data is None else read_compacted(data, start)

    async def list_matches(
        self, states: Sequence[State], include_unlisted: bool, before: tuple[int, str], limit: int
    ) -> list[MatchRow]:
        """Read a UNION ALL of index ranges, which SQLite merges lazily up to `limit`."""
        ranges = [
            f"SELECT created_at, id, state, info FROM matches WHERE state = '{state}'"
            f" AND listed = {listed} AND (created_at, id) < (?1, ?2)"
            for state in states
            for listed in ((0, 1) if include_unlisted else (1,))
        ]
        query = f"{' UNION ALL '.join(ranges)} ORDER BY 1 DESC, 2 DESC LIMIT ?3"
        rows = await self._query(query, *before, limit)
        return [
            MatchRow(created_at, id, State(state), info) for created_at, id, state, info in rows
        ]

    async def find_ticket_match(self, ticket: str) -> str | None:
        query = "SELECT id FROM tickets JOIN matches USING (number) WHERE ticket = ?"
        return next((id for (id,) in await self._query(query, ticket)), None)

    async def claim_due(self, due_by: int, until: int, limit: int) -> list[str]:
        statement = "UPDATE matches SET due_at = ? WHERE id = ?"
        return await self._modify_oldest("due_at", due_by, limit, statement, until)

    async def reschedule(self, match_id: str, claimed_until: int, due_at: int | None) -> None:
        statement = "UPDATE matches SET due_at = ? WHERE id = ? AND due_at = ?"
        await self._execute_write(statement, due_at, match_id, claimed_until)

    async def delete(self, match_id: str) -> bool:
        return await self._execute_write("DELETE FROM matches WHERE id = ?", match_id) > 0

    async def purge(self, ended_before: int, limit: int) -> list[str]:
        statement = "DELETE FROM matches WHERE id = ?"
        condition = f"{IS_SETTLED.format('')} AND "
        return await self._modify_oldest(
            "ended_at", ended_before - 1, limit, statement, condition_prefix=condition
        )

    async def heartbeat(self, now: int, interrupted: bool) -> Outage:
        """Record a heartbeat.

        The first always ends an outage, since no other server was running.
        """
        interrupted = interrupted or self._is_first_heartbeat
        outage = await self._submit_write(
            lambda db: sqlite_writes.record_heartbeat(db, now, interrupted)
        )
        self._is_first_heartbeat = False
        return outage

    async def count_matches(self, cluster_wide: bool = False) -> dict[State, int]:
        rows = await self._query("SELECT state, matches FROM census")
        return {State(state): matches for state, matches in rows}

    async def count_ended(self, since: int) -> dict[State, int]:
        query = """
            SELECT state, count(*) FROM matches INDEXED BY matches_by_end WHERE ended_at >= ?
            GROUP BY state
        """
        counts = dict(await self._query(query, since))
        return {state: counts.get(state, 0) for state in ENDED_STATES}

    async def list_idle_matches(self, before: int) -> list[tuple[str, int]]:
        query = f"""
            SELECT id, created_at, (
                SELECT CAST(entry AS BLOB) FROM log WHERE number = matches.number AND {IS_MOVE}
                ORDER BY position DESC LIMIT 1
            )
            FROM matches WHERE state = 'running' AND created_at < ?
        """
        return select_idle_matches(await self._query(query, before), before)

    async def scrub(self) -> None:
        try:
            await self._writer.run(self._scrubber.scrub)
        except sqlite3.Error as error:
            raise StoreError(str(error)) from None

    async def get_space(self) -> StoreSpace:
        """Return the used and free bytes.

        Pages that a purge freed inside the file count as free.
        """
        [(page_count, free_page_count, page_bytes)] = await self._query(
            "SELECT * FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        try:
            disk = await self._reader.run(lambda _: shutil.disk_usage(self._path))
        except OSError:
            free_bytes = None
        else:
            free_bytes = disk.free + free_page_count * page_bytes
        return StoreSpace((page_count - free_page_count) * page_bytes, free_bytes)

    async def query(self, sql: str, *values: object) -> list[Any]:
        return await self._query(sql, *values)

    async def transact(self, statements: Sequence[Statement]) -> None:
        await self._submit_write(lambda db: sqlite_writes.execute_statements(db, statements))

    async def _modify_oldest(
        self,
        column: str,
        max_time: int,
        limit: int,
        statement: str,
        *values: object,
        condition_prefix: str = "",
    ) -> list[str]:
        """Run `statement` for each of the oldest rows with `column` <= `max_time`.

        Its parameters are `values`, followed by the row's id.
        """

        def operation(db: sqlite3.Connection) -> list[str]:
            where = f"{condition_prefix}{column} <= ?"
            query = f"SELECT id FROM matches WHERE {where} ORDER BY {column} LIMIT ?"
            ids = [id for (id,) in db.execute(query, (max_time, limit))]
            db.executemany(statement, [(*values, id) for id in ids])
            return ids

        return await self._submit_write(operation)

    async def _execute_write(self, statement: str, *values: object) -> int:
        return await self._submit_write(lambda db: db.execute(statement, values).rowcount)

    def _submit_write[Result](
        self, operation: Callable[[sqlite3.Connection], Result]
    ) -> Awaitable[Result]:
        return self._commits.submit(operation)

    async def _commit(self, writes: list[sqlite_writes.Write]) -> list[object]:
        try:
            return await self._writer.run(lambda db: sqlite_writes.commit_writes(db, writes))
        except sqlite3.Error as error:
            raise StoreError(str(error)) from None

    async def _query(
        self, query: str, *values: object, if_corrupt: list[Any] | None = None
    ) -> list[Any]:
        try:
            return await self._reader.run(lambda db: db.execute(query, values).fetchall())
        except sqlite3.Error as error:
            # The error's text may quote a row that could not be decoded.
            name = getattr(error, "sqlite_errorname", type(error).__name__)
            if if_corrupt is not None and name.startswith("SQLITE_CORRUPT"):
                return if_corrupt
            failure = StoreError(name)
            self._monitor.on_failure(failure)
            raise failure from None
