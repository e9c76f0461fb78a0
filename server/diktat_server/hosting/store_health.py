"""Tracks store failures, for readiness and metrics."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Final

from diktat_server.store.base import StoreError
from diktat_server.telemetry.logs import Log
from diktat_server.telemetry.metrics import Metrics

# A full disk may accept a small write between failures, so one success is not a recovery.
_RECOVERY_SECONDS: Final = 1.5
_PROBE_TIMEOUT_SECONDS: Final = 5.0


class StoreHealth:
    """Implements the store's monitor protocol."""

    def __init__(self, metrics: Metrics, log: Log) -> None:
        self._metrics = metrics
        self._log = log
        self.failure_count = 0
        self._failed_at: float | None = None
        self._probe_started_at: float | None = None
        metrics.store_up.set_function(lambda: float(self.failure_reason is None))

    @property
    def failure_reason(self) -> str | None:
        """Why the store is unhealthy, or `None` if it is healthy."""
        if self._failed_at is not None:
            return "the store is failing"
        started_at = self._probe_started_at
        if started_at is not None and monotonic() - started_at > _PROBE_TIMEOUT_SECONDS:
            return "the store is not answering"
        return None

    def on_commit(self, write_count: int, seconds: float) -> None:
        self._metrics.commit_seconds.observe(seconds)
        self._metrics.batch_size.observe(write_count)

    def on_failure(self, error: StoreError) -> None:
        self._metrics.store_errors.inc()
        if self._failed_at is None:
            self._log.error("the store is failing", cause=str(error))
        self._failed_at = monotonic()
        self.failure_count += 1

    @contextmanager
    def track_probe(self) -> Iterator[None]:
        """Wrap a periodic write, to detect that the store is unresponsive or has recovered."""
        self._probe_started_at = monotonic()
        try:
            yield
        finally:
            self._probe_started_at = None
        if self._failed_at is not None and monotonic() - self._failed_at > _RECOVERY_SECONDS:
            self._failed_at = None
            self._log.info("the store works again")
