"""The server's wall clock, which tests replace with a manual one."""

import asyncio
import time
from collections.abc import Callable
from typing import Protocol


class TimerHandle(Protocol):
    def cancel(self) -> None: ...


class Clock:
    """Wall-clock time in epoch milliseconds, as deadlines are stored and shared by replicas."""

    def now(self) -> int:
        return time.time_ns() // 1_000_000

    def call_at(self, time_ms: int, callback: Callable[[], object]) -> TimerHandle:
        """Schedule `callback` at epoch time `time_ms`, or immediately if that is in the past."""
        return asyncio.get_running_loop().call_later(max(time_ms - self.now(), 0) / 1000, callback)


def to_milliseconds(seconds: float) -> int:
    return round(seconds * 1000)
