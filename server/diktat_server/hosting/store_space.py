"""Tracks the store's free space. The last of it is reserved for running matches."""

from dataclasses import dataclass
from typing import Final

from diktat_server.errors import RpcError, ServerReason
from diktat_server.limits import Limits
from diktat_server.store.base import Store, StoreSpace
from diktat_server.telemetry.logs import Log
from diktat_server.telemetry.metrics import Metrics

MEASURE_INTERVAL_SECONDS: Final = 5
_BYTES_PER_MB: Final = 1_000_000


@dataclass
class SpaceTracker:
    _store: Store
    _limits: Limits
    _metrics: Metrics
    _log: Log
    exceeded_limit: str | None = None
    """The name of the space limit that is exceeded, if any."""
    _is_free_gauge_registered: bool = False

    async def measure_space(self) -> StoreSpace:
        """Query the store's space, update `exceeded_limit` and the metrics, and return it."""
        used_bytes, free_bytes = space = await self._store.get_space()
        exceeded_limit = None
        if used_bytes >= self._limits.store_mb * _BYTES_PER_MB:
            exceeded_limit = "store_mb"
        elif free_bytes is not None and free_bytes < self._limits.store_free_mb * _BYTES_PER_MB:
            exceeded_limit = "store_free_mb"
        if exceeded_limit and not self.exceeded_limit:
            self._log.warning(
                "the store is nearly full", limit=exceeded_limit, used=used_bytes, free=free_bytes
            )
        elif self.exceeded_limit and not exceeded_limit:
            self._log.info("the store has room again", used=used_bytes, free=free_bytes)
        self.exceeded_limit = exceeded_limit

        metrics = self._metrics
        metrics.store_used_bytes.set(used_bytes)
        metrics.store_nearly_full.set(exceeded_limit is not None)
        if free_bytes is not None:
            metrics.store_free_bytes.set(free_bytes)
            if not self._is_free_gauge_registered:
                self._is_free_gauge_registered = True
                metrics.registry.register(metrics.store_free_bytes)
        return space

    def check_free_space(self) -> None:
        """Raise `OVERLOADED` if the last measurement exceeded a space limit."""
        if (limit := self.exceeded_limit) is not None:
            value = getattr(self._limits, limit)
            message = (
                f"The server's store is nearly full ({limit}={value}), so it refuses new matches. "
                "Contact its operator."
            )
            raise RpcError(ServerReason.OVERLOADED, message, limit=limit, value=value)
