"""Plays every seat of one match in a load test."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from typing import Final

from diktat_bots import RandomBot
from diktat_cli.load.audit import AcknowledgedAction, check_record, redact_events
from diktat_cli.load.report import LoadReport
from diktat_client import (
    AsyncClient,
    AsyncTable,
    ClientError,
    ErrorReason,
    Item,
    MatchInfo,
    Reconnected,
    Ticket,
    Update,
)
from diktat_engine import Action

_BOT: Final = RandomBot()


class _PendingUpdate:
    """An update that some seats have not received yet."""

    __slots__ = ("first_copy", "pending_seat_count")

    def __init__(self, first_copy: Update, pending_seat_count: int) -> None:
        self.first_copy = first_copy
        self.pending_seat_count = pending_seat_count

    def has_same_public_events(self, update: Update) -> bool:
        """Compare `update` with the first seat's copy. Equal messages need no decoding."""
        if update.message.events == self.first_copy.message.events:
            return True
        return redact_events(update.events) == redact_events(self.first_copy.events)


class LoadMatch:
    """One match.

    With no trades or talk, each action yields one update with the same cursor for all seats.
    """

    def __init__(self, report: LoadReport, players: int) -> None:
        self._report = report
        self._players = players
        self._tables: list[AsyncTable] = []
        self._stream_tasks: list[asyncio.Task[MatchInfo]] = []
        self._pending_updates: dict[int, _PendingUpdate] = {}
        self._sent_at: dict[int, float] = {}
        self._arrivals: dict[int, float] = {}
        self._in_flight_count = 0
        self._error: BaseException | None = None
        self._cursor = 0
        """The cursor of the newest update that every seat has received."""
        self._waiter: asyncio.Future[None] | None = None
        self._acknowledged: list[AcknowledgedAction] = []
        self._diverged = False

    async def open_tables(
        self, clients: Sequence[AsyncClient], tickets: Sequence[Ticket], batch: bool
    ) -> None:
        for client, ticket in zip(clients, tickets, strict=True):
            table = await client.open(ticket, every_view=False, batch=batch, on_item=self._on_item)
            self._tables.append(table)
            self._stream_tasks.append(asyncio.create_task(table.wait()))
            self._stream_tasks[-1].add_done_callback(lambda _: self._notify_waiter())
        await self._wait_for_cursor(1)

    @property
    def has_prompt(self) -> bool:
        return any(table.prompt for table in self._tables)

    async def act(self, *, due: float | None = None, measured: bool = True) -> None:
        """Answer one prompt if `due` is set, else all, and wait until all seats are updated."""
        for response in self._send_actions(due, measured):
            await self._wait_for_cursor(await response)

    async def act_unpaced(self) -> None:
        """Answer all prompts, and return at the next prompt without waiting for the other seats."""
        self._send_actions(None, measured=True)
        while True:
            if self._error is not None:
                raise self._error
            if self.has_prompt:
                return
            for stream_task in self._stream_tasks:
                if stream_task.done():
                    stream_task.result()
            if not self._in_flight_count and all(
                stream_task.done() for stream_task in self._stream_tasks
            ):
                return
            await self._wait_for_change()

    def _send_actions(self, due: float | None, measured: bool) -> list[asyncio.Future[int]]:
        responses = []
        for table in self._tables:
            if (prompt := table.prompt) is not None:
                action = _BOT.pick(prompt.choices)
                start_time = (time.perf_counter() if due is None else due) if measured else None
                responses.append(table.act(action, prompt))
                responses[-1].add_done_callback(
                    partial(self._on_response, table.seat, action, start_time)
                )
                self._in_flight_count += 1
                if due is not None:
                    break
        return responses

    def _on_response(
        self,
        seat: str | None,
        action: Action,
        start_time: float | None,
        response: asyncio.Future[int],
    ) -> None:
        self._in_flight_count -= 1
        if response.cancelled():
            return
        if response.exception() is None:
            self._report.actions += 1
            self._acknowledged.append(AcknowledgedAction(response.result(), seat or "", action))
            if start_time is not None:
                self._sent_at[response.result()] = start_time
        else:
            self._error = response.exception()
        if self._error is not None or not self._in_flight_count:
            self._notify_waiter()

    async def wait_for_end(self) -> MatchInfo:
        """Wait until every seat's stream ends, and return the final match info."""
        infos = [await stream_task for stream_task in self._stream_tasks]
        self._diverged |= bool(self._pending_updates)
        return infos[0]

    def audit_record(self, record: str) -> None:
        seats = {table.seat or "" for table in self._tables}
        result = check_record(self._acknowledged, record, seats)
        self._report.lost += result.lost
        self._report.repeated += result.repeated
        self._diverged |= result.reordered

    def audit_failure(self, error: ClientError) -> None:
        """Count acknowledged actions as lost if `error` shows that the server lacks them."""
        if error.reason in (ErrorReason.CURSOR_AHEAD, ErrorReason.MATCH_NOT_FOUND):
            latest_cursor = int(error.facts.get("latest_cursor", 0))
            self._report.lost += sum(cursor > latest_cursor for cursor, _, _ in self._acknowledged)

    async def close(self) -> None:
        self._report.diverged += self._diverged
        # If two actions share a cursor, one has no latency sample. The audit reports that.
        for cursor in self._sent_at.keys() & self._arrivals.keys():
            self._report.latencies.append(self._arrivals[cursor] - self._sent_at[cursor])
        for table in self._tables:
            self._report.gaps += table.gaps
            self._report.repeated += table.repeats
            await table.close()
        await asyncio.gather(*self._stream_tasks, return_exceptions=True)
        self._tables.clear()

    def _on_item(self, item: Item) -> None:
        if isinstance(item, Update):
            pending = self._pending_updates.get(item.cursor)
            if pending is None:
                pending = self._pending_updates[item.cursor] = _PendingUpdate(item, self._players)
            elif not pending.has_same_public_events(item):
                self._diverged = True
            pending.pending_seat_count -= 1
            if not pending.pending_seat_count:
                del self._pending_updates[item.cursor]
                self._cursor = item.cursor
                self._arrivals[item.cursor] = time.perf_counter()
            if not pending.pending_seat_count or item.message.HasField("prompt"):
                self._notify_waiter()
        elif isinstance(item, Reconnected):
            self._report.reconnections += 1

    async def _wait_for_cursor(self, cursor: int) -> None:
        while self._cursor < cursor:
            for table, stream_task in zip(self._tables, self._stream_tasks, strict=True):
                if stream_task.done() and table.cursor < cursor:
                    stream_task.result()
                    self._diverged = True
                    return
            await self._wait_for_change()

    def _wait_for_change(self) -> asyncio.Future[None]:
        self._waiter = asyncio.get_running_loop().create_future()
        return self._waiter

    def _notify_waiter(self) -> None:
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)
