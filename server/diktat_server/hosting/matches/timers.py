"""Runs a live match's scheduled tasks: timeouts, house bots and expiry.

Among replicas, the one that wrote the latest entry runs the timers. If it crashes, another resumes
the match at the stored due time. Unique log positions ensure that each task takes effect once.
"""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Final

from diktat_server.clock import Clock, TimerHandle
from diktat_server.config import Config
from diktat_server.errors import RpcError
from diktat_server.hosting.bots.house_bots import HouseBots
from diktat_server.hosting.bots.house_seat import HouseSeat
from diktat_server.hosting.matches.queue_presence import HostedMatch, QueuePresence
from diktat_server.hosting.outages import OutageTracker
from diktat_server.match import entries
from diktat_server.match.history import History
from diktat_server.match.scheduled_tasks import (
    ScheduledTask,
    TaskKind,
    get_earliest_task,
    get_next_deadline,
    list_bot_tasks,
)
from diktat_server.match.seating import DEFAULT_BOT, create_filler_bot
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.store.base import StoreError
from diktat_server.telemetry.logs import Log, get_exception_fields

_RETRY_DELAY_MS: Final = 1_000


@dataclass
class MatchTimers:
    _config: Config
    _clock: Clock
    _outages: OutageTracker
    _bots: HouseBots
    _queue_presence: QueuePresence
    _log: Log
    _match: HostedMatch
    _house_seats: dict[str, HouseSeat] = field(default_factory=dict)
    _is_running: bool = False
    _timer: TimerHandle | None = None
    _deadline_task: asyncio.Task[None] | None = None
    _bot_task: asyncio.Task[None] | None = None

    @property
    def is_busy(self) -> bool:
        """Whether a deadline task or a bot task is running."""
        return self._deadline_task is not None or self._bot_task is not None

    def get_due_time(self, snapshot: MatchSnapshot, now: int) -> int | None:
        """Return the due time to store. It may be early, which costs a check, but never late."""
        task = get_earliest_task([self._get_next_deadline(snapshot), *list_bot_tasks(snapshot)])
        return None if task is None else max(task.at, now)

    def start(self) -> None:
        self._is_running = self._match.close_error is None
        self._reset_timer()

    def pause(self) -> None:
        self._is_running = False
        self._reset_timer()

    def close(self) -> None:
        self.pause()
        for task in (self._deadline_task, self._bot_task):
            if task is not None:
                task.cancel()

    def _get_next_deadline(self, snapshot: MatchSnapshot) -> ScheduledTask | None:
        return get_next_deadline(snapshot, self._config, self._outages.latest_outage)

    def _get_next_bot_task(self) -> ScheduledTask | None:
        """Synchronise the house seats with the header, and return their earliest task.

        House seats run one at a time. At equal times, observing entries precedes moving.
        """
        head, seats = self._match.history.head, self._house_seats
        bot_names = head.header.bot_seats if head.is_started and head.step.waiting else {}
        for seat in [seat for seat in seats if seats[seat].bot_name != bot_names.get(seat)]:
            del seats[seat]
        tasks = []
        for seat in bot_names:
            if seat not in seats:
                seats[seat] = HouseSeat(self._bots, self._config.limits, self._match, seat)
            if (oldest_time := seats[seat].get_oldest_unobserved_time()) is not None:
                tasks.append(ScheduledTask(oldest_time, TaskKind.WAKE_BOT, seat))
        for task in list_bot_tasks(head):
            earliest_move_time = (
                seats[task.seat].get_earliest_move_time() if task.kind is TaskKind.PLAY_BOT else 0
            )
            tasks.append(
                task._replace(at=earliest_move_time) if earliest_move_time > task.at else task
            )
        return get_earliest_task(tasks)

    def _reset_timer(self, not_before: int = 0) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
        if self._is_running and self._deadline_task is None:
            bot_task = None if self._bot_task else self._get_next_bot_task()
            if task := get_earliest_task(
                [self._get_next_deadline(self._match.history.head), bot_task]
            ):
                on_timer = partial(self._on_timer, task if task is bot_task else None)
                self._timer = self._clock.call_at(max(task.at, not_before), on_timer)

    def _on_timer(self, bot_task: ScheduledTask | None) -> None:
        self._timer = None
        if bot_task is None:
            self._deadline_task = asyncio.create_task(self._run_deadline_task())
        else:
            self._bot_task = asyncio.create_task(self._run_bot_task(bot_task))
            self._reset_timer()  # Players' deadlines still apply while a bot is running.

    async def _run_bot_task(self, task: ScheduledTask) -> None:
        not_before = await self._run_and_get_retry_time(
            self._house_seats[task.seat].run_bot(task.kind is TaskKind.PLAY_BOT)
        )
        if not_before:
            del self._house_seats[task.seat]  # Its write may be lost: rebuild it from the log.
        self._bot_task = None
        self._reset_timer(not_before)

    async def _run_deadline_task(self) -> None:
        not_before = await self._run_and_get_retry_time(self._submit_deadline_entry())
        self._deadline_task = None
        self._reset_timer(not_before)

    async def _run_and_get_retry_time(self, coroutine: Coroutine[Any, Any, None]) -> int:
        """Await `coroutine`. Return 0 on success, or the earliest retry time on failure."""
        try:
            await coroutine
        except Exception as error:
            if not isinstance(error, StoreError | RpcError):
                self._log.error(
                    "a timer failed", match=self._match.id, **get_exception_fields(error)
                )
            return self._clock.now() + _RETRY_DELAY_MS
        return 0

    async def _submit_deadline_entry(self) -> None:
        await self._outages.refresh_if_stale()
        if self._match.history.head.header.is_queue:
            await self._queue_presence.free_seats_before_fill(self._match)
        await self._match.submit(self._build_deadline_entry)

    def _build_deadline_entry(self, history: History, now: int) -> entries.Entry | None:
        """Return the entry for the deadline that has passed at `now`, if any."""
        snapshot = history.head
        task = self._get_next_deadline(snapshot)
        if task is None or task.at > now:
            return None
        match task.kind:
            case TaskKind.FILL_SEAT:
                return entries.Joined(create_filler_bot(snapshot.header), at=now)
            case TaskKind.HAND_OVER:
                return entries.HandedOver(task.seat, DEFAULT_BOT, "timeouts", at=now)
            case TaskKind.RESTART_CLOCK:
                return entries.ClockRestarted(at=now)
            case TaskKind.EXPIRE | TaskKind.TIME_OUT if not self._outages.is_up_to_date:
                return None  # The server stalled while this job was queued.
            case TaskKind.EXPIRE:
                return entries.Aborted("abandoned", at=now)
            case TaskKind.TIME_OUT:
                default = snapshot.step.game.choices(task.seat).default_action
                return entries.Acted(task.seat, default, timed_out=True, at=now)
        return None
