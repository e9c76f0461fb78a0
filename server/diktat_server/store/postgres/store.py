"""The PostgreSQL store. It has four connections: commits, log reads, other queries and NOTIFY."""

import secrets
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import Any, Final

from diktat_server.store.base import (
    ENDED_STATES,
    OUTAGE_THRESHOLD_MS,
    Append,
    Listener,
    MatchRow,
    Monitor,
    NewMatch,
    Outage,
    SharedStore,
    State,
    StoreError,
    StoreSpace,
)
from diktat_server.store.compact_format import StoredLog, read_compacted
from diktat_server.store.database import Statement
from diktat_server.store.group_commit import GroupCommit
from diktat_server.store.postgres.notifications import Notifier
from diktat_server.store.postgres.schema import SET_SEARCH_PATH, migrate
from diktat_server.store.postgres.sync_replication import SyncReplicationConnection
from diktat_server.store.postgres.url import parse_url
from diktat_server.store.postgres.writes import (
    CreateWrite,
    RescheduleWrite,
    Write,
    commit_writes,
    encode_json,
)
from diktat_server.store.summaries import IS_MOVE, IS_SETTLED, select_idle_matches

REPORTER_TIMEOUT_SECONDS: Final = 5
"""After this long without a heartbeat from the reporter, another replica reports the counts."""

_ENABLE_SYNCHRONOUS_COMMIT: Final = """
    SELECT set_config('synchronous_commit', 'on', true)
    WHERE current_setting('synchronous_commit') = 'off'
"""


class PostgresStore(SharedStore):
    def __init__(self, url: str) -> None:
        self._url = parse_url(url)
        self._replica = secrets.token_hex(6)
        self._notifier = Notifier(self._url, self._replica)

    async def open(self, monitor: Monitor) -> None:
        self._writer = SyncReplicationConnection(self._url)
        self._reader = SyncReplicationConnection(self._url)
        self._db = SyncReplicationConnection(self._url, monitor.on_failure)
        self._commits = GroupCommit(self._commit, monitor.on_failure, monitor.on_commit)
        self._reads = GroupCommit(self._read_batch, monitor.on_failure)
        await migrate(self._url)
        try:
            await self._notifier.start()
        except BaseException:
            await self._notifier.aclose()
            raise

    async def close(self) -> None:
        """Flush pending work and disconnect. Cancellation stops the wait for PostgreSQL."""
        try:
            await self._commits.close()
            await self._reads.close()
            await self._notifier.flush()
            with suppress(StoreError):  # This is queued last, so it also waits for earlier writes.
                statement = "UPDATE diktat.uptime SET reporter = NULL WHERE reporter = %s"
                await self._db.execute_write(statement, self._replica)
        finally:
            for connection in (self._writer, self._reader, self._db, self._notifier):
                await connection.aclose()

    async def create(
        self, match: NewMatch, max_lobbies: int, max_matches: int | None = None
    ) -> None:
        await self._commits.submit(CreateWrite(match, max_lobbies, max_matches))

    def append(self, write: Append) -> Awaitable[None]:
        return self._commits.submit(write)

    async def read(self, match_id: str, start: int = 0) -> StoredLog | None:
        log: StoredLog | None = await self._reads.submit((match_id, start))
        return log

    async def list_matches(
        self, states: Sequence[State], include_unlisted: bool, before: tuple[int, str], limit: int
    ) -> list[MatchRow]:
        rows = await self._db.query(
            """
            SELECT created_at, id, newest.state, info
            FROM json_array_elements_text(%s) wanted (state),
                (VALUES (true), (false)) shown (listed),
                LATERAL (
                    SELECT * FROM diktat.matches
                    WHERE state = wanted.state AND listed = shown.listed
                        AND (created_at, id) < (%s, %s)
                    ORDER BY created_at DESC, id DESC LIMIT %s
                ) newest
            WHERE shown.listed OR %s ORDER BY created_at DESC, id DESC LIMIT %s
            """,
            encode_json(list(dict.fromkeys(states))),
            *before,
            limit,
            include_unlisted,
            limit,
        )
        return [
            MatchRow(created_at, id, State(state), info) for created_at, id, state, info in rows
        ]

    async def find_ticket_match(self, ticket: str) -> str | None:
        rows = await self._db.query("SELECT match_id FROM diktat.tickets WHERE ticket = %s", ticket)
        return next((id for (id,) in rows), None)

    async def claim_due(self, due_by: int, until: int, limit: int) -> list[str]:
        statement = "UPDATE diktat.matches SET due_at = %s"
        return await self._modify_oldest("due_at", due_by, limit, statement, until)

    async def reschedule(self, match_id: str, claimed_until: int, due_at: int | None) -> None:
        await self._commits.submit(RescheduleWrite(match_id, claimed_until, due_at))

    async def delete(self, match_id: str) -> bool:
        statement = "DELETE FROM diktat.matches WHERE id = %s RETURNING id"
        return bool(await self._db.execute_write(statement, match_id))

    async def purge(self, ended_before: int, limit: int) -> list[str]:
        statement = "DELETE FROM diktat.matches"
        condition = f"{IS_SETTLED.format('diktat.')} AND "
        return await self._modify_oldest(
            "ended_at", ended_before - 1, limit, statement, condition_prefix=condition
        )

    async def heartbeat(self, now: int, interrupted: bool) -> Outage:
        statement = "SELECT * FROM diktat.heartbeat(%s, %s, %s, %s)"
        [outage] = await self._db.execute_write(
            statement, self._replica, now, interrupted, OUTAGE_THRESHOLD_MS
        )
        return Outage(*outage)

    async def count_matches(self, cluster_wide: bool = False) -> dict[State, int]:
        """Return the counts, and claim the reporter role if it is vacant.

        The role is claimed here, not in `heartbeat`, because some replicas may serve no metrics.
        """
        if cluster_wide:
            query = "SELECT state, sum(matches)::bigint FROM diktat.census GROUP BY state"
            return _group_by_state(await self._db.query(query))
        rows = await self._db.execute_write(
            """
            UPDATE diktat.uptime SET reporter = %s, reporter_seen = now()
            WHERE reporter IS NULL OR reporter_seen < now() - %s * interval '1 second';
            SELECT state, sum(matches)::bigint FROM diktat.census, diktat.uptime
            WHERE reporter = %s GROUP BY state
            """,
            self._replica,
            REPORTER_TIMEOUT_SECONDS,
            self._replica,
        )
        return _group_by_state(rows)

    async def count_ended(self, since: int) -> dict[State, int]:
        query = """
            WITH ended AS MATERIALIZED (SELECT state FROM diktat.matches WHERE ended_at >= %s)
            SELECT state, count(*) FROM ended GROUP BY state
        """
        counts = dict(await self._db.query(query, since))
        return {state: counts.get(state, 0) for state in ENDED_STATES}

    async def list_idle_matches(self, before: int) -> list[tuple[str, int]]:
        query = f"""
            SELECT id, created_at, (
                SELECT entry FROM diktat.log
                WHERE number = matches.number AND {IS_MOVE.replace("%", "%%")}
                ORDER BY position DESC LIMIT 1
            )
            FROM diktat.matches WHERE state = 'running' AND created_at < %s
        """
        return select_idle_matches(await self._db.query(query, before), before)

    async def get_space(self) -> StoreSpace:
        """Return the size of the tables' files, which a purge rarely shrinks.

        Free space is unknown.
        """
        [(used_bytes,)] = await self._db.query(
            """
            SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
            WHERE relnamespace = 'diktat'::regnamespace AND relkind = 'r'
            """
        )
        return StoreSpace(used_bytes, None)

    async def query(self, sql: str, *values: object) -> list[Any]:
        return await self._db.query(SET_SEARCH_PATH + sql.replace("?", "%s"), *values)

    async def transact(self, statements: Sequence[Statement]) -> None:
        script = "; ".join([_ENABLE_SYNCHRONOUS_COMMIT, *[sql for sql, _ in statements]])
        parameters = [value for _, values in statements for value in values]
        await self._db.execute_write(SET_SEARCH_PATH + script.replace("?", "%s"), *parameters)

    @property
    def is_receiving_notifications(self) -> bool:
        return self._notifier.is_receiving

    def set_listener(self, listener: Listener) -> None:
        self._notifier.listener = listener

    def publish_connected_seats(self, match_id: str, seats: Sequence[str]) -> None:
        self._notifier.publish(match_id, seats)

    async def get_log_lengths(self, match_ids: Sequence[str]) -> dict[str, int]:
        query = """
            SELECT id, (
                SELECT coalesce(max(position) + 1, compacted) FROM diktat.log
                WHERE number = matches.number
            )
            FROM diktat.matches WHERE id = ANY(array(SELECT json_array_elements_text(%s)))
        """
        return dict(await self._db.query(query, encode_json(match_ids)))

    async def _commit(self, writes: list[Write]) -> Sequence[object]:
        results = await commit_writes(self._writer, writes)
        for write, refusal in zip(writes, results, strict=True):
            if refusal is None and isinstance(write, Append):
                self._notifier.publish(write.match_id, write.position + 1)
        return results

    async def _read_batch(self, requests: list[tuple[str, int]]) -> list[StoredLog | None]:
        rows = await self._reader.query("SELECT * FROM diktat.read_logs(%s)", encode_json(requests))
        logs: dict[int, StoredLog] = {}
        for index, position, entry, data in rows:
            log = logs.setdefault(index, [])
            if entry is not None:
                log.append((position, entry.encode()))
            elif data is not None:
                log += read_compacted(data, requests[index][1])
        return [logs.get(index) for index in range(len(requests))]

    async def _modify_oldest(
        self,
        column: str,
        max_time: int,
        limit: int,
        statement: str,
        *values: object,
        condition_prefix: str = "",
    ) -> list[str]:
        """Apply `statement` to the oldest unlocked rows with `column` <= `max_time`."""
        rows = await self._db.execute_write(
            f"""
            {statement} WHERE id = ANY(array(
                SELECT id FROM diktat.matches WHERE {condition_prefix}{column} <= %s
                ORDER BY {column} LIMIT %s FOR UPDATE SKIP LOCKED
            )) RETURNING id
            """,
            *values,
            max_time,
            limit,
        )
        return [id for (id,) in rows]


def _group_by_state(counts: Sequence[tuple[str, int]]) -> dict[State, int]:
    return dict.fromkeys(State, 0) | {State(state): matches for state, matches in counts}
