"""Tracks the entry streams on this replica, and runs pairing for their ladders."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final

from diktat_server.errors import make_shutting_down_error
from diktat_server.match.identifiers import generate_id
from diktat_server.players.entry_stream import EntrySettings, EntryStream, IssueTickets
from diktat_server.players.pairer import Pairer
from diktat_server.store.ladders import EntrantRow, PresentEntrant
from diktat_server.telemetry.metrics import Metrics

PAIRING_INTERVAL_SECONDS: Final = 0.25
"""The time between two rounds of pairing."""

# The entrants of a crashed replica can be paired until its lease expires.
_LEASE_MS: Final = 6_000
_LEASE_RENEWAL_MS: Final = 2_000


@dataclass
class EntrantPool:
    _settings: EntrySettings
    _pairer: Pairer
    _metrics: Metrics
    replica: str = field(default_factory=generate_id)
    _streams: dict[EntryStream, Callable[[], None]] = field(default_factory=dict)
    _closed_entrants: set[EntrantRow] = field(default_factory=set)
    _renewed_at: int = 0
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def add_entrant(
        self,
        issue_tickets: IssueTickets,
        entrant: EntrantRow,
        cursor: int,
        on_close: Callable[[], None],
    ) -> EntryStream:
        """Store `entrant` and return its stream.

        A failure or cancellation also calls `on_close`.
        """
        stream = EntryStream(self._settings, issue_tickets, entrant, cursor, self._remove_stream)
        self._streams[stream] = on_close
        self._metrics.ladder_entrants.inc()
        try:
            await self._settings.ladders.upsert_entrant(
                entrant, self._settings.clock.now() + _LEASE_MS
            )
        except BaseException:
            stream.close()
            raise
        return stream

    def count_requested_seats(self, caller: str) -> int:
        return sum(
            stream.entrant.at_once for stream in self._streams if stream.entrant.caller == caller
        )

    async def pair_all(self) -> None:
        ladders, now = self._settings.ladders, self._settings.clock.now()
        async with self._lock:
            await self.disconnect_closed()
            if self._streams and not 0 <= now - self._renewed_at < _LEASE_RENEWAL_MS:
                await ladders.renew_replica_lease(self.replica, now + _LEASE_MS)
                self._renewed_at = now
            for ladder_id in {stream.entrant.ladder for stream in self._streams}:
                await self._pair_ladder(ladder_id)

    async def disconnect_closed(self) -> None:
        """Mark the entrants of closed streams as disconnected, so that no replica pairs them."""
        closed = set(self._closed_entrants)
        await asyncio.gather(*map(self._settings.ladders.disconnect, closed))
        self._closed_entrants -= closed

    def close(self) -> None:
        for stream in self._streams:
            stream.fail(make_shutting_down_error())

    async def _pair_ladder(self, ladder_id: str) -> None:
        ladders = self._settings.ladders
        streams = [stream for stream in self._streams if stream.entrant.ladder == ladder_id]
        ladder = await ladders.find(ladder_id)
        if ladder is not None and ladder.has_ended(self._settings.clock.now()):
            await asyncio.gather(
                *[ladders.clear_remaining_matches(ladder_id, s.entrant.player) for s in streams]
            )
        present = await self._get_present_entrants(ladder_id)
        if ladder is not None and await self._pairer.pair_entrants(ladder, present):
            present = await self._get_present_entrants(ladder_id)
        for stream in streams:
            entrant = present.get(stream.entrant.player)
            stream.notify_if_changed(entrant.row if entrant else None)

    async def _get_present_entrants(self, ladder_id: str) -> dict[str, PresentEntrant]:
        present = await self._settings.ladders.list_present_entrants(
            ladder_id, self._settings.clock.now()
        )
        closed_stream_ids = {entrant.stream for entrant in self._closed_entrants}
        return {
            candidate.row.player: candidate
            for candidate in present
            if candidate.row.stream not in closed_stream_ids
        }

    def _remove_stream(self, stream: EntryStream) -> None:
        self._streams.pop(stream)()
        self._closed_entrants.add(stream.entrant)
        self._metrics.ladder_entrants.dec()
