"""Grants a fixed number of slots to waiting tasks, by their recent CPU usage."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Final, NamedTuple

_USAGE_HALF_LIFE_SECONDS: Final = 60
"""All usage is halved each time that this much CPU time has been charged."""
_MIN_USAGE_SECONDS: Final = 0.001


class QueueKey(NamedTuple):
    """The ladder and caller that usage is charged to. `ladder` is empty for unrated work."""

    ladder: str
    caller: str


class FairQueue:
    """Serves the ladder with the least usage first, and within it the caller with the least.

    Tasks with equal keys are served in order. A ladder holds at most `max_ladder_slots` slots.
    """

    def __init__(self, slot_count: int, max_ladder_slots: int) -> None:
        self._slot_count = slot_count
        self._max_ladder_slots = max_ladder_slots
        self._waiters: dict[QueueKey, deque[asyncio.Future[None]]] = {}
        self._slots_by_ladder: Counter[str] = Counter()
        self._usage: dict[str | QueueKey, float] = {}
        self._seconds_since_decay = 0.0

    @asynccontextmanager
    async def acquire_slot(self, key: QueueKey) -> AsyncIterator[None]:
        """Wait for a slot, and hold it until the block exits."""
        waiter = asyncio.get_running_loop().create_future()
        self._waiters.setdefault(key, deque()).append(waiter)
        self._grant_slots()
        try:
            await waiter
            yield
        finally:
            if not waiter.cancelled():  # A task may be cancelled just after its slot is granted.
                self._slots_by_ladder -= Counter([key.ladder])
                self._grant_slots()

    def charge_usage(self, key: QueueKey, cpu_seconds: float) -> None:
        """Add to the usage of `key` and of its ladder. Call it before releasing the slot."""
        for scope in (key.ladder, key):
            self._usage[scope] = self._usage.get(scope, 0) + cpu_seconds
        self._seconds_since_decay += cpu_seconds
        if self._seconds_since_decay >= _USAGE_HALF_LIFE_SECONDS:
            self._seconds_since_decay = 0
            self._usage = {
                scope: seconds / 2
                for scope, seconds in self._usage.items()
                if seconds >= _MIN_USAGE_SECONDS
            }

    def _grant_slots(self) -> None:
        slots = self._slots_by_ladder
        while slots.total() < self._slot_count:
            eligible = [key for key in self._waiters if slots[key.ladder] < self._max_ladder_slots]
            if not eligible:
                return
            key = min(eligible, key=self._get_priority)
            waiters = self._waiters.pop(key)
            waiter = waiters.popleft()
            if waiters:
                self._waiters[key] = waiters  # Now last among the keys of equal priority.
            if not waiter.cancelled():
                slots[key.ladder] += 1
                waiter.set_result(None)

    def _get_priority(self, key: QueueKey) -> tuple[int, float, float]:
        """Return a sort key, lowest first.

        Slots precede usage, which is charged at a task's end.
        """
        usage = self._usage
        return self._slots_by_ladder[key.ladder], usage.get(key.ladder, 0), usage.get(key, 0)
