"""Measures a bot's elapsed time, excluding time during which the arena is suspended."""

from time import monotonic
from typing import Final

POLL_SECONDS: Final = 0.05
"""The interval at which callers must read the stopwatch while they wait for a bot."""

_SUSPENSION_THRESHOLD_SECONDS: Final = 0.5


class Stopwatch:
    """A stopwatch that treats a long gap between readings as a suspension of one poll interval."""

    def __init__(self) -> None:
        self._read_at = monotonic()
        self._elapsed = 0.0

    def get_elapsed(self) -> float:
        before, self._read_at = self._read_at, monotonic()
        gap = self._read_at - before
        self._elapsed += gap if gap < _SUSPENSION_THRESHOLD_SECONDS else POLL_SECONDS
        return self._elapsed
