"""The schedule of a load test: unpaced, or at fixed times that a stall does not shift."""

import asyncio
import gc
import time
from typing import Final

from diktat_cli.output import print_error

_START_DELAY_SECONDS: Final = 0.1
_MAX_CONCURRENT_FINISHES: Final = 50


class Schedule:
    """The timing state shared by all slots.

    A paced run has three phases: every slot starts a match; actions are measured; and after
    `seconds` the matches are finished unmeasured, with limited concurrency.
    """

    def __init__(self, slots: int, pace: float | None, seconds: float | None) -> None:
        self.slots = slots
        self.pace = pace
        self.seconds = seconds
        self.start = 0.0
        self.started = asyncio.Event()
        self.ended = asyncio.Event()
        self.finishing = asyncio.Semaphore(_MAX_CONCURRENT_FINISHES)
        self._ticks = [0] * slots
        self._not_live = set(range(slots))
        self._measuring = set(range(slots))

    def mark_live(self, slot: int) -> None:
        """Record that `slot` is ready, and start the measurement once all slots are."""
        self._not_live.discard(slot)
        if not self._not_live and not self.started.is_set():
            if self.pace is not None and self._measuring:
                # One garbage collection with 10,000 streams would dominate the 99th percentile.
                gc.collect()
                gc.freeze()
                if self.seconds is not None:
                    gc.disable()
                print_error("All matches are live: measuring.")
            self.start = time.perf_counter() + _START_DELAY_SECONDS
            self.started.set()

    def mark_done(self, slot: int) -> None:
        """Record that `slot` will play no more measured actions."""
        self._measuring.discard(slot)
        self.mark_live(slot)
        if not self._measuring and not self.ended.is_set():
            gc.enable()
            if self.seconds is not None:
                print_error("The measurement is over.")
            self.ended.set()

    async def wait_for_tick(self, slot: int) -> float | None:
        """Wait for the next tick of `slot` and return its due time, or `None` after `seconds`."""
        assert self.pace is not None
        self.mark_live(slot)
        await self.started.wait()
        offset = self.pace * (self._ticks[slot] + slot / self.slots)
        if self.seconds is not None and offset >= self.seconds:
            self.mark_done(slot)
            await self.ended.wait()
            return None
        self._ticks[slot] += 1
        due = self.start + offset
        # Event loop timers have millisecond resolution, and waking early would hide latency.
        while (remaining := due - time.perf_counter()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(max(remaining, 0.001))
        return due
