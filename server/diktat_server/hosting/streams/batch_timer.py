"""The delay after each response of a stream with `batch` set, during which updates accumulate."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import Final

_BATCH_DELAY_SECONDS: Final = 0.25
_TIMER_SLACK_SECONDS: Final = 0.01  # A delay may end this much early, to share a timer callback.


class BatchTimer:
    """One timer for all streams. Delays are equal, so they expire in insertion order."""

    def __init__(self) -> None:
        self.delay_seconds = _BATCH_DELAY_SECONDS
        self._pending_callbacks: dict[object, tuple[float, Callable[[], None]]] = {}
        self._timer: asyncio.TimerHandle | None = None

    def schedule_callback(self, key: object, callback: Callable[[], None]) -> None:
        """Call `callback` after `delay_seconds`, replacing any pending callback for `key`."""
        self.cancel_callback(key)
        self._pending_callbacks[key] = (monotonic() + self.delay_seconds, callback)
        if self._timer is None:
            self._start_timer(self.delay_seconds)

    def cancel_callback(self, key: object) -> None:
        self._pending_callbacks.pop(key, None)

    def _start_timer(self, seconds: float) -> None:
        self._timer = asyncio.get_running_loop().call_later(seconds, self._run_due_callbacks)

    def _run_due_callbacks(self) -> None:
        self._timer, now = None, monotonic()
        due_keys = []
        for key, (deadline, _) in self._pending_callbacks.items():
            if deadline > now + _TIMER_SLACK_SECONDS:
                self._start_timer(deadline - now)
                break
            due_keys.append(key)
        for key in due_keys:
            self._pending_callbacks.pop(key)[1]()
