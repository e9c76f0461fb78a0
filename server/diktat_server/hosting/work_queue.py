"""Runs long computations in time slices, so that the event loop serves calls between them."""

import asyncio
from collections import deque
from collections.abc import Generator
from time import monotonic
from typing import Any, Final

type Work[T] = Generator[None, None, T]
"""A computation that yields wherever it may be interrupted."""

_SLICE_SECONDS: Final = 0.0005


class WorkQueue:
    """A round-robin queue that runs at most one time slice per event loop iteration.

    A slice lasts 0.5 ms or, if that is longer, `time_share` of the time since the previous slice,
    so that jobs progress on a busy loop. Slices are `pause_seconds` apart.
    """

    def __init__(self, time_share: float, pause_seconds: float = 0) -> None:
        self._time_share = time_share
        self._pause_seconds = pause_seconds
        self._pending_jobs: deque[tuple[Work[Any], asyncio.Future[Any]]] = deque()
        self._is_scheduled = False

    def submit[T](self, work: Work[T]) -> asyncio.Future[T]:
        """Enqueue `work`, and return a future of its result. Cancelling the future drops it."""
        result = asyncio.get_running_loop().create_future()
        self._pending_jobs.append((work, result))
        if not self._is_scheduled:
            self._schedule_slice()
        return result

    def _schedule_slice(self) -> None:
        self._is_scheduled = True
        asyncio.get_running_loop().call_later(self._pause_seconds, self._run_slice, monotonic())

    def _run_slice(self, scheduled_at: float) -> None:
        started_at, jobs = monotonic(), self._pending_jobs
        deadline = started_at + max(
            _SLICE_SECONDS, (started_at - scheduled_at - self._pause_seconds) * self._time_share
        )
        while jobs:
            work, result = jobs[0]
            if not result.done():
                _run_step(work, result)
            if result.done():
                jobs.popleft()
            if monotonic() >= deadline:
                if not result.done():
                    jobs.rotate(-1)  # Round robin, so a long job cannot starve short ones.
                break
        self._is_scheduled = False
        if jobs:
            self._schedule_slice()


def _run_step[T](work: Work[T], result: asyncio.Future[T]) -> None:
    try:
        next(work)
    except StopIteration as stop:
        result.set_result(stop.value)
    except Exception as error:
        result.set_exception(error)
