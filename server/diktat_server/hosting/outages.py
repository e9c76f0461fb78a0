"""Tracks the latest interval during which no server was available.

Servers write a heartbeat to the store. A gap between heartbeats, or a store failure, is an outage.
An outage never causes a player to time out.
"""

import asyncio
from typing import Final

from diktat_server.clock import Clock
from diktat_server.hosting.store_health import StoreHealth
from diktat_server.store.base import OUTAGE_THRESHOLD_MS, Outage, Store

HEARTBEAT_INTERVAL_SECONDS: Final = 1.0


class OutageTracker:
    def __init__(self, store: Store, health: StoreHealth, clock: Clock) -> None:
        self._store = store
        self._health = health
        self._clock = clock
        self.latest_outage = Outage()
        self._stored_outage = Outage()
        self._reported_failure_count = 0
        self._heartbeat_at = 0
        self._lock = asyncio.Lock()

    @property
    def is_up_to_date(self) -> bool:
        """False from a stall, a store failure or a backward clock jump until the next heartbeat."""
        is_recent = 0 <= self._clock.now() - self._heartbeat_at <= OUTAGE_THRESHOLD_MS
        return is_recent and self._health.failure_count == self._reported_failure_count

    async def send_heartbeat(self) -> None:
        """Write a heartbeat to the store, and update `latest_outage` from the result."""
        async with self._lock:
            await self._write_heartbeat()

    async def refresh_if_stale(self) -> None:
        """Send heartbeats until `is_up_to_date`. Call it before enforcing a deadline."""
        while not self.is_up_to_date:
            async with self._lock:
                if not self.is_up_to_date:
                    await self._write_heartbeat()

    async def _write_heartbeat(self) -> None:
        now, failure_count = self._clock.now(), self._health.failure_count
        with self._health.track_probe():
            outage = await self._store.heartbeat(now, failure_count != self._reported_failure_count)
        self._heartbeat_at, self._reported_failure_count = now, failure_count
        if outage != self._stored_outage:
            self.latest_outage = self._stored_outage = outage
        # With clock skew the outage may end in the future, which would reset every deadline.
        clock_skew_ms = self.latest_outage.end - self._clock.now()
        if clock_skew_ms > 0:
            self.latest_outage = Outage(
                self.latest_outage.start - clock_skew_ms, self.latest_outage.end - clock_skew_ms
            )
