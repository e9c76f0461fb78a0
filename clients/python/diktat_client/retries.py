"""Exponential backoff with jitter."""

import logging
import random
import time
from typing import Final

from diktat_client.errors import ClientError, Unavailable

INITIAL_DELAY_SECONDS: Final = 0.05
MAX_DELAY_SECONDS: Final = 2.0
_WARN_AFTER_SECONDS: Final = 2.0

log: Final = logging.getLogger("diktat_client")
_jitter_rng: Final = random.Random()  # Separate from `random`, which a bot may have seeded.


def apply_jitter(seconds: float) -> float:
    """Return 50% to 100% of `seconds`, so that clients do not all retry at the same time."""
    return seconds * _jitter_rng.uniform(0.5, 1.0)


class Backoff:
    """The retry delays for one outage, for `retry_for` seconds from its first failure."""

    def __init__(self, retry_for: float) -> None:
        self._retry_for = retry_for
        self.reset()

    def reset(self) -> None:
        """End the outage, so that the next failure starts a new one."""
        self._first_failure_at: float | None = None
        self._delay = INITIAL_DELAY_SECONDS
        self._warned = False

    def get_next_delay(self, error: ClientError) -> float:
        """Return the seconds to wait before a retry, or raise `error` if no retry is allowed."""
        now = time.monotonic()
        if self._first_failure_at is None:
            self._first_failure_at = now
        remaining_seconds = self._first_failure_at + self._retry_for - now
        if remaining_seconds <= 0 or not isinstance(error, Unavailable):
            raise error
        if not self._warned and now - self._first_failure_at >= _WARN_AFTER_SECONDS:
            self._warned = True
            log.warning("Retrying for up to %.0f s more: %r", remaining_seconds, str(error))
        delay = apply_jitter(self._delay)
        self._delay = min(self._delay * 2, MAX_DELAY_SECONDS)
        return min(delay, remaining_seconds)
