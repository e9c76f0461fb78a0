"""Load shedding: new matches are refused first, to protect the latency of running ones."""

from dataclasses import dataclass

from diktat_server.errors import RpcError, ServerReason
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.hosting.store_space import SpaceTracker
from diktat_server.limits import Limits
from diktat_server.telemetry.loop_lag import LoopLag


@dataclass
class Capacity:
    _registry: MatchRegistry
    _loop_lag: LoopLag
    _space: SpaceTracker
    _limits: Limits

    def check_new_match(self) -> None:
        """Raise `OVERLOADED` if store space, live matches or event loop lag is at its limit."""
        self._space.check_free_space()
        live_match_count = self._registry.count_matches_on_all_workers()
        self._limits.check(
            "live_matches", live_match_count, ServerReason.OVERLOADED, "live matches"
        )
        if self._loop_lag.average_ms > self._limits.loop_lag_ms:
            message = (
                "The server is too busy for a new match: its event loop lag exceeds "
                f"loop_lag_ms={self._limits.loop_lag_ms}. Retry shortly."
            )
            details = {"limit": "loop_lag_ms", "value": self._limits.loop_lag_ms}
            raise RpcError(ServerReason.OVERLOADED, message, **details)
