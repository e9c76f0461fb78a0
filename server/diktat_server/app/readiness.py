"""The readiness state that `/readyz` and gRPC health checks report."""

from diktat_server.hosting.store_health import StoreHealth


class Readiness:
    def __init__(self, store_health: StoreHealth) -> None:
        self._store_health = store_health
        self.stopping = False

    def get_problem(self) -> str | None:
        """Return why the server is not ready, or `None` if it is ready."""
        return "the server is stopping" if self.stopping else self._store_health.failure_reason
