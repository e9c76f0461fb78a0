"""A match in memory. Steps run sequentially, and are published only after they are durable."""

import asyncio
import weakref
from collections import deque
from collections.abc import Callable
from time import monotonic
from typing import Final

from diktat_engine import Refusal
from diktat_server.clock import Clock
from diktat_server.errors import RpcError, make_match_not_found_error, make_reload_required_error
from diktat_server.hosting.matches.match_telemetry import MatchTelemetry
from diktat_server.hosting.matches.presence import PresenceTracker, Subscriber
from diktat_server.hosting.matches.queue_presence import HostedMatch
from diktat_server.hosting.matches.repository import replay_entries
from diktat_server.hosting.matches.timers import MatchTimers
from diktat_server.hosting.work_queue import WorkQueue
from diktat_server.match.entries import Entry, Joined, encode_entry, is_negotiation
from diktat_server.match.history import EntryFactory, History, UnreadableLogError
from diktat_server.match.scheduled_tasks import is_stored_deadline_valid
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.rate_limits.token_buckets import TokenBuckets
from diktat_server.store.base import Append, Conflict, SharedStore, Store, StoreError
from diktat_server.tasks import await_shielded
from diktat_server.telemetry.logs import LogContext

_Job = tuple[EntryFactory | None, LogContext | None, str, float, asyncio.Future[MatchSnapshot]]

_MAX_JOBS: Final = 1_000

# A flat charge for a seat's talk and offers. Charging their actual size would reveal them.
_SEAT_TALK_CHARGE_BYTES: Final = 5_000


class LiveMatch:
    def __init__(
        self,
        store: Store,
        clock: Clock,
        telemetry: MatchTelemetry,
        token_buckets: TokenBuckets,
        work_queue: WorkQueue,
        make_timers: Callable[[HostedMatch], MatchTimers],
        history: History,
    ) -> None:
        self._store = store
        self._shared_store = store if isinstance(store, SharedStore) else None
        self._clock = clock
        self._telemetry = telemetry
        self._token_buckets = token_buckets
        self._work_queue = work_queue
        self.id = history.head.header.id
        self.history = history
        self.subscribers: list[Subscriber] = []
        self.presence = PresenceTracker(self.id, self.subscribers, self._shared_store, clock)
        # A weak reference avoids a cycle, so an evicted match is freed immediately.
        self.timers = make_timers(weakref.proxy(self))
        self.loaded_at = self.used_at = monotonic()
        self.step_submitted_at = 0.0
        """When the latest step was submitted, or 0 once its delivery latency is recorded."""
        self.close_error: RpcError | None = None
        self.unconfirmed_write: str | None = None
        """The encoded entry whose write failed. The store may still have committed it."""
        self._stored_due_at = 0
        """The due time last written to the store, or 0 if another replica may have changed it."""
        self._loop = asyncio.get_running_loop()
        self._jobs: deque[_Job] = deque()
        self._worker: asyncio.Task[None] | None = None
        self._job_waiter: asyncio.Future[None] | None = None
        self._next_refresh: asyncio.Future[MatchSnapshot] | None = None

    @property
    def is_idle(self) -> bool:
        """Whether the match has no running job, no subscriber and no running timer task."""
        is_working = self._worker is not None and self._job_waiter is None
        return not is_working and not self.subscribers and not self.timers.is_busy

    def get_connected_seats(self) -> list[str]:
        """Return the connected seats, in clockwise order."""
        connected = self.presence.get_connected_seats()
        return [
            occupant.seat
            for occupant in self.history.head.header.seats
            if occupant.seat in connected
        ]

    def submit(
        self,
        build_entry: EntryFactory | None,
        log_context: LogContext | None = None,
        request_id: str = "",
    ) -> asyncio.Future[MatchSnapshot]:
        """Enqueue a step, and return a future of the resulting snapshot.

        A repeated `request_id` yields the snapshot of its first use. With no `build_entry`, the job
        only refreshes the match. Jobs run in the match's own task, so cancelling the future never
        interrupts a step.
        """
        if len(self._jobs) >= _MAX_JOBS:
            raise StoreError(f"the match has reached its limit of {_MAX_JOBS} queued steps")
        self.used_at = monotonic()
        future = self._loop.create_future()
        self._jobs.append((build_entry, log_context, request_id, self.used_at, future))
        if self._worker is None:
            self._worker = self._loop.create_task(self._run_jobs())
        self._wake_worker()
        return future

    async def refresh(self) -> None:
        """Load every entry that was stored before this call. Concurrent callers share a read."""
        if self._next_refresh is None:
            self._next_refresh = self.submit(None)
        await await_shielded(self._next_refresh)

    def close(self, error: RpcError) -> None:
        """Fail every subscriber, and every step that has not started, with `error`."""
        self.close_error = error
        self.timers.close()
        self._wake_worker()
        for subscriber in list(self.subscribers):
            subscriber.fail(error)

    def _wake_worker(self) -> None:
        waiter, self._job_waiter = self._job_waiter, None
        if waiter is not None and not waiter.done():
            waiter.set_result(None)

    async def _run_jobs(self) -> None:
        """Run queued jobs until `close`. One long-lived task is cheaper than a task per job."""
        while self._jobs or self.close_error is None:
            if not self._jobs:
                self._job_waiter = self._loop.create_future()
                await self._job_waiter
                continue
            build_entry, log_context, request_id, submitted_at, future = self._jobs.popleft()
            if future.cancelled():
                continue
            before = self.history.head
            try:
                snapshot = await (
                    self._run_step(build_entry, log_context, request_id)
                    if build_entry
                    else self._run_refresh()
                )
            except Exception as error:
                if not future.cancelled():
                    future.set_exception(error)
            else:
                if not future.cancelled():
                    future.set_result(snapshot)
            # Notify after waking the caller, so its reply and update share one socket write.
            if self.history.head is not before:
                self.step_submitted_at = submitted_at
                for subscriber in self.subscribers:
                    subscriber.on_log_append()
        self._worker = None

    async def _run_refresh(self) -> MatchSnapshot:
        self._next_refresh = None
        await self._read_new_entries()
        return self.history.head

    async def _run_step(
        self, build_entry: EntryFactory, log_context: LogContext | None, request_id: str
    ) -> MatchSnapshot:
        """Append the entry that `build_entry` returns, and retry if another replica wrote first."""
        history = self.history
        if self.unconfirmed_write is not None:
            await self._read_new_entries()
        # Another replica may be ahead. A write detects that by conflict; other outcomes must read.
        may_be_behind = self._shared_store is not None
        while True:
            if self.close_error is not None:
                raise self.close_error
            if request_id in history.positions_by_request_id:
                return history.get_snapshot(history.positions_by_request_id[request_id])
            before, refusal = history.head, None
            try:
                entry = build_entry(history, self._clock.now())
                after = before if entry is None else before.apply_entry(entry)
            except (RpcError, Refusal) as error:
                entry, refusal = None, error
            if entry is not None:
                if await self._append_entry(before, entry, after, log_context):
                    return after
            elif not may_be_behind or not await self._read_new_entries():
                if refusal is not None:
                    raise refusal
                return before
            may_be_behind = False

    async def _append_entry(
        self,
        before: MatchSnapshot,
        entry: Entry,
        after: MatchSnapshot,
        log_context: LogContext | None,
    ) -> bool:
        """Store and apply `entry`. Return False if another replica wrote its position first."""
        encoded_entry = encode_entry(entry)
        header_changed = after.header is not before.header
        due_at = (
            self.timers.get_due_time(after, entry.at)
            if header_changed or after.header.has_move_timers
            else None
        )
        if (
            due_at
            and not header_changed
            and is_stored_deadline_valid(self._stored_due_at, due_at, entry.at)
        ):
            due_at = None
        write = Append(
            self.id,
            before.length,
            encoded_entry,
            due_at,
            after.header.to_listing() if header_changed else None,
            entry.occupant.token if isinstance(entry, Joined) and entry.queued else None,
        )
        try:
            await self._store.append(write)
        except Conflict:
            pass
        except StoreError:
            self.unconfirmed_write = encoded_entry
            raise
        else:
            self.history.append_entry(entry, after)
            self._stored_due_at = due_at or self._stored_due_at
            self._telemetry.record_entry(before, entry, after, log_context)
            if (account := after.header.created.account) and not is_negotiation(entry):
                is_player = isinstance(entry, Joined) and entry.occupant.token
                size = len(encoded_entry) + (_SEAT_TALK_CHARGE_BYTES if is_player else 0)
                self._token_buckets.debit("anonymous_log_bytes_per_day", account, size)
            if header_changed or after.header.has_move_timers:
                self.timers.start()
            return True
        if await self._read_new_entries():
            return False
        if write.ticket is None:  # The stored log is shorter than ours: it was restored.
            self.close(make_reload_required_error())
        raise Conflict

    async def _read_new_entries(self) -> bool:
        """Apply the stored entries that are not in memory. Return whether there were any."""
        history = self.history
        before = history.head
        log = await self._store.read(self.id, before.length)
        if log is None:
            self.close(make_match_not_found_error())
            raise make_match_not_found_error()
        unconfirmed_write, self.unconfirmed_write = self.unconfirmed_write, None
        if not log:
            return False
        self._stored_due_at = 0
        try:
            if len(log) == 1:
                history.append_stored_entry(*log[0])
            else:
                await self._work_queue.submit(replay_entries(history, log))
        except UnreadableLogError:
            # The next call reloads the match, and marks it damaged if necessary.
            self.close(make_reload_required_error())
            raise make_reload_required_error() from None
        is_own_write = unconfirmed_write is not None and log[0][1] == unconfirmed_write.encode()
        if is_own_write:
            entry = history.entries[before.length]
            self._telemetry.record_entry(
                before, entry, history.get_snapshot(before.length + 1), None
            )
        if is_own_write and len(log) == 1:
            self.timers.start()
        else:
            self.timers.pause()
        return True
