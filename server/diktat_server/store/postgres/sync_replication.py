"""Support for synchronous replication. Without a standby it adds only a small overhead.

A commit waits for the standby regardless of timeouts, even after its client disconnects. If the
primary restarts meanwhile, that commit becomes visible although the standby may lack it.
"""

import secrets
from collections.abc import Callable
from typing import Any

from diktat_server.store.base import StoreError
from diktat_server.store.postgres.connection import PostgresConnection
from diktat_server.store.postgres.url import PostgresUrl


class SyncReplicationConnection:
    """Returns only replicated data, and leaves at most one commit waiting for the standby."""

    def __init__(
        self, url: PostgresUrl, on_failure: Callable[[StoreError], None] | None = None
    ) -> None:
        self._db = PostgresConnection(url, on_failure)
        self._writer_id = secrets.randbits(63)

    async def query(self, text: str, *values: object) -> list[tuple[Any, ...]]:
        return await self._db.query(f"SELECT diktat.confirm_start(); {text}", *values)

    async def execute_write(self, text: str, *values: object) -> list[tuple[Any, ...]]:
        """Run a query that writes. It fails while an earlier, timed-out write is still running."""
        begin = "SELECT diktat.confirm_start(), diktat.begin_write(%s)"
        return await self._db.query(f"{begin}; {text}", self._writer_id, *values)

    async def aclose(self) -> None:
        await self._db.aclose()
