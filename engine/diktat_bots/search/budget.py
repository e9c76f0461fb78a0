"""The rollout and time limits of one search."""

from collections.abc import Callable
from time import monotonic
from typing import Final

from diktat_bots.search.cpu_limit import has_cpu_time
from diktat_engine import DiktatError


class Budget:
    """Limits on rollouts, seconds or both. The clock is read only if `max_seconds` is set."""

    def __init__(
        self,
        max_rollouts: int | None,
        max_seconds: float | None,
        clock: Callable[[], float] = monotonic,
    ) -> None:
        self._max_rollouts: Final = max_rollouts
        self._max_seconds: Final = max_seconds
        self._clock: Final = clock
        self._start_time: Final = 0.0 if max_seconds is None else clock()
        self.rollout_count = 0

    def allows_rollouts(self, count: int, fraction: float) -> bool:
        """Return whether `count` more rollouts may start within `fraction` of the budget."""
        if (
            self._max_rollouts is not None
            and self.rollout_count + count > self._max_rollouts * fraction
        ):
            return False
        if not has_cpu_time(fraction):
            return False
        return (
            self._max_seconds is None
            or self._clock() - self._start_time < self._max_seconds * fraction
        )


def check_budget(playouts: int | None, seconds: float | None) -> None:
    """Raise `DiktatError` unless each limit is `None` or positive and finite."""
    if playouts is not None and playouts < 1:
        raise DiktatError(f"playouts must be at least 1, got {playouts!r}.")
    if seconds is not None and not 0 < seconds < float("inf"):
        raise DiktatError(f"seconds must be finite and above 0, got {seconds!r}.")
