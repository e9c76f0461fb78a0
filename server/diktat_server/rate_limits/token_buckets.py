"""Token buckets for the rate limits, one for each combination of limit and bucket key."""

import asyncio
from time import monotonic
from typing import Final, Protocol

from diktat_server.config import DAY
from diktat_server.errors import ServerReason
from diktat_server.limits import RATE_WINDOWS, Limits
from diktat_server.telemetry.metrics import Metrics

# After `_UNSMOOTHED_REQUESTS`, a burst proceeds at this multiple of the refill rate.
_PEAK_RATE_FACTOR: Final = 3
_MIN_PEAK_PER_SECOND: Final = 300
_UNSMOOTHED_REQUESTS: Final = 8


class BucketTable(Protocol):
    """Storage for the time at which each bucket is full, keyed by limit name and bucket key."""

    def get(self, key: tuple[str, str], default: float, /) -> float: ...

    def __setitem__(self, key: tuple[str, str], value: float, /) -> None: ...


class TokenBuckets:
    """Token buckets, each stored as the time at which it is full.

    An empty `bucket_key` is exempt.
    """

    def __init__(
        self, limits: Limits, metrics: Metrics, shared_table: BucketTable | None = None
    ) -> None:
        self._limits = limits
        self._delays = metrics.limit_delays
        self._rates: dict[str, tuple[float, float]] = {
            name: (window.period_seconds / getattr(limits, name), window.burst_seconds)
            for name, window in RATE_WINDOWS.items()
        }
        """For each limit: the seconds to refill one token, and to refill an empty bucket."""
        self._full_at: BucketTable = shared_table or {}

    def get_retry_delay(self, limit: str, bucket_key: str) -> float:
        """Return the seconds until the bucket has a token, or 0 if it has one now."""
        seconds_per_token, burst_seconds = self._rates[limit]
        delay = (
            self._full_at.get((limit, bucket_key), 0)
            + seconds_per_token
            - burst_seconds
            - monotonic()
        )
        return delay if delay > 1e-6 else 0

    def get_usage(self, limit: str, bucket_key: str) -> float:
        """Return the number of tokens consumed and not yet refilled."""
        return (
            max(self._full_at.get((limit, bucket_key), 0) - monotonic(), 0) / self._rates[limit][0]
        )

    def debit(self, limit: str, bucket_key: str, cost: float = 1) -> None:
        """Consume `cost` tokens unconditionally. The balance may become negative."""
        if bucket_key:
            full_at = max(self._full_at.get((limit, bucket_key), 0), monotonic())
            self._full_at[limit, bucket_key] = full_at + cost * self._rates[limit][0]

    def acquire(self, limit: str, bucket_key: str, description: str, cost: float = 1) -> None:
        """Consume `cost` tokens, or raise `RATE_LIMITED` if the bucket is empty."""
        if self.get_retry_delay(limit, bucket_key):
            raise self._limits.refusal(limit, ServerReason.RATE_LIMITED, description)
        self.debit(limit, bucket_key, cost)

    def reserve(
        self, limit: str, bucket_key: str, cost: float = 1, max_delay: float = DAY
    ) -> float:
        """Return the seconds to wait for a token, at most `max_delay`, and consume `cost` tokens.

        Successive reservations are spaced evenly. One that reaches `max_delay` consumes nothing.
        """
        seconds = self.get_retry_delay(limit, bucket_key)
        if seconds < max_delay:
            self.debit(limit, bucket_key, cost)
        if seconds:
            self._delays[limit].inc()
        return min(seconds, max_delay)

    def smooth_burst(self, limit: str, bucket_key: str, max_delay: float) -> float:
        """Return the delay that spreads a burst evenly, at most `max_delay`.

        It consumes no tokens.
        """
        interval = min(self._rates[limit][0] / _PEAK_RATE_FACTOR, 1 / _MIN_PEAK_PER_SECOND)
        key, now = (limit, f"peak:{bucket_key}"), monotonic()
        free_at = max(self._full_at.get(key, 0), now) + interval
        seconds = free_at - now - _UNSMOOTHED_REQUESTS * interval
        if seconds < max_delay:
            self._full_at[key] = free_at
        return min(seconds, max_delay) if seconds > 1e-6 else 0

    async def throttle(
        self, limit: str, bucket_key: str, cost: float = 1, max_delay: float = DAY
    ) -> None:
        """Reserve `cost` tokens, and sleep for the resulting delay."""
        if seconds := self.reserve(limit, bucket_key, cost, max_delay):
            await asyncio.sleep(seconds)

    async def evict_full_buckets(self) -> None:
        """Remove the buckets that have refilled. A shared table evicts its own."""
        if isinstance(self._full_at, dict):
            now = monotonic()
            self._full_at = {
                key: full_at for key, full_at in self._full_at.items() if full_at > now
            }
