"""Computes the timed tasks of a match: timeouts, expiry and house bot moves."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import Final, NamedTuple

from diktat_engine import OMNISCIENT
from diktat_server.clock import to_milliseconds
from diktat_server.config import Config
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.store.base import Outage, State

TIMEOUTS_BEFORE_HANDOVER: Final = 3

# Players need time to reconnect after even the shortest outage.
_MIN_GRACE_PERIOD_MS: Final = 5_000
_IMMEDIATELY: Final = 0


class TaskKind(Enum):
    FILL_SEAT = auto()
    EXPIRE = auto()
    HAND_OVER = auto()
    RESTART_CLOCK = auto()
    TIME_OUT = auto()
    PLAY_BOT = auto()
    WAKE_BOT = auto()
    """Observe new entries and answer offers, without moving."""


class ScheduledTask(NamedTuple):
    """A task that is due at `at`, in epoch milliseconds."""

    at: int
    kind: TaskKind
    seat: str = ""


def get_earliest_task(tasks: Iterable[ScheduledTask | None]) -> ScheduledTask | None:
    return min(filter(None, tasks), key=lambda task: task.at, default=None)


def is_stored_deadline_valid(stored_due_at: int, due_at: int, now: int) -> bool:
    """Return whether `stored_due_at` can stand in for `due_at`, which saves a row update.

    It must be in the second half of the interval from `now` to `due_at`.
    """
    return (now + due_at) // 2 < stored_due_at <= due_at


def get_next_deadline(
    snapshot: MatchSnapshot, config: Config, outage: Outage
) -> ScheduledTask | None:
    """Return the earliest task, excluding those of house bots."""
    header = snapshot.header
    if header.state is State.RUNNING:
        return get_earliest_task(_list_game_deadlines(snapshot, config, outage))
    if header.state is not State.LOBBY:
        return None
    if header.fill_at is not None:
        return ScheduledTask(header.fill_at, TaskKind.FILL_SEAT)
    return _build_expiry_task(header.created.at, config.lobby_expiry, outage)


def _list_game_deadlines(
    snapshot: MatchSnapshot, config: Config, outage: Outage
) -> list[ScheduledTask]:
    step, bots = snapshot.step, snapshot.header.bot_seats
    asked_at, deadline = step.prompted_at, step.deadline
    tasks = [
        ScheduledTask(_IMMEDIATELY, TaskKind.HAND_OVER, seat)
        for seat, timeout_count in snapshot.timeout_counts.items()
        if timeout_count >= TIMEOUTS_BEFORE_HANDOVER
    ]
    for seat in step.waiting:
        if seat in bots:
            continue
        if deadline is None:
            tasks.append(_build_expiry_task(asked_at, config.match_expiry, outage))
        elif asked_at < outage.end and deadline < get_grace_period_end(outage):
            tasks.append(ScheduledTask(_IMMEDIATELY, TaskKind.RESTART_CLOCK))
        else:
            tasks.append(ScheduledTask(deadline, TaskKind.TIME_OUT, seat))
    return tasks


def list_bot_tasks(snapshot: MatchSnapshot) -> list[ScheduledTask]:
    """Return the pending moves and offer replies of house bots."""
    bots = snapshot.header.bot_seats
    if not bots or snapshot.header.state is not State.RUNNING:
        return []
    step = snapshot.step
    move_at = step.prompted_at + snapshot.header.created.bot_pace
    tasks = [
        ScheduledTask(move_at, TaskKind.PLAY_BOT, seat) for seat in step.waiting if seat in bots
    ]
    if step.last_trade_at:
        # Tasks that were due before the latest offer run first, so offers cannot starve them.
        for offer in step.game.view(OMNISCIENT).offers:
            if offer.receiver in bots:
                tasks.append(ScheduledTask(step.last_trade_at, TaskKind.WAKE_BOT, offer.receiver))
    return tasks


def _build_expiry_task(idle_since: int, timeout_seconds: float, outage: Outage) -> ScheduledTask:
    """Return the task that expires an idle match, postponed past any outage's grace period."""
    expires_at = idle_since + to_milliseconds(timeout_seconds)
    return ScheduledTask(
        max(expires_at, get_grace_period_end(outage)) if idle_since < outage.end else expires_at,
        TaskKind.EXPIRE,
    )


def get_grace_period_end(outage: Outage) -> int:
    """Return the end of the grace period after `outage`, in epoch milliseconds.

    Earlier deadlines are reset.
    """
    return outage.end + max(outage.end - outage.start, _MIN_GRACE_PERIOD_MS)
