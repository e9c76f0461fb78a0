"""Recent request counts per caller, for `diktat admin callers`."""

from collections import Counter


class Usage:
    """Request and refusal counts per caller, for the current minute and the previous one."""

    def __init__(self) -> None:
        self.requests: Counter[str] = Counter()
        self.refused: Counter[str] = Counter()
        self._previous_minute: tuple[Counter[str], Counter[str]] = (Counter(), Counter())

    def get_totals(self) -> tuple[Counter[str], Counter[str]]:
        """Return the request counts by caller, and the counts of requests that a limit rejected."""
        return self.requests + self._previous_minute[0], self.refused + self._previous_minute[1]

    async def rotate_counters(self) -> None:
        self._previous_minute = (self.requests, self.refused)
        self.requests, self.refused = Counter(), Counter()
