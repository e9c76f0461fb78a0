"""Frees the seats of disconnected players in a queue, before other players are paired with them.

A player who is alone in the queue keeps the seat, even while disconnected.
"""

import asyncio
from dataclasses import dataclass
from typing import Final, Protocol

from diktat_server.clock import Clock
from diktat_server.errors import RpcError
from diktat_server.hosting.bots.house_seat import WritableMatch
from diktat_server.hosting.matches.presence import PresenceTracker
from diktat_server.hosting.outages import OutageTracker
from diktat_server.match.entries import Entry, Joined, Left
from diktat_server.match.history import History

RECONNECT_TIMEOUT_MS: Final = 3_000
"""The time that a player has to open a new stream after one closes."""
INACTIVITY_TIMEOUT_MS: Final = 10_000
"""The time for which a player with no stream counts as present after a call or an outage."""

_POLL_INTERVAL_SECONDS: Final = 0.05


class HostedMatch(WritableMatch, Protocol):
    """The part of `LiveMatch` that its timers and queue presence use."""

    id: str
    presence: PresenceTracker
    close_error: RpcError | None


@dataclass
class QueuePresence:
    _clock: Clock
    _outages: OutageTracker

    async def free_seats_before_join(self, match: HostedMatch) -> None:
        """Free the expired seats of `match` before a new player joins it."""
        header = match.history.head.header
        await self._wait_for_reconnects(match, len(header.seats) + 1 == header.created.table_size)
        await self._free_expired_seats(match)

    async def free_seats_before_fill(self, match: HostedMatch) -> None:
        """Free the expired seats before house bots fill `match`, unless all have expired."""
        players = [seat for seat in match.history.head.header.seats if seat.token]
        await self._wait_for_reconnects(match, len(players) > 1)
        if len(self._get_expired_seats(match)) < len(players):
            await self._free_expired_seats(match)

    async def _wait_for_reconnects(self, match: HostedMatch, is_about_to_start: bool) -> None:
        """Wait for presence reports and, if `is_about_to_start`, for pending reconnects."""
        presence, get_time = match.presence, self._clock.now
        if self._get_expired_seats(match):
            await presence.wait_for_reports()
        if is_about_to_start:
            deadline = max(presence.disconnected_at.values(), default=0) + RECONNECT_TIMEOUT_MS
            while get_time() < deadline and match.close_error is None:
                expiry_times = self._get_expiry_times(match)
                if not any(
                    expiry_times.get(seat, 0) > get_time() for seat in presence.disconnected_at
                ):
                    break
                await asyncio.sleep(_POLL_INTERVAL_SECONDS)

    async def _free_expired_seats(self, match: HostedMatch) -> None:
        def build_entry(_: History, now: int) -> Entry | None:
            return next((Left(seat, at=now) for seat in self._get_expired_seats(match)), None)

        for _ in self._get_expired_seats(match):
            await match.submit(build_entry)

    def _get_expired_seats(self, match: HostedMatch) -> list[str]:
        return [
            seat
            for seat, expires_at in self._get_expiry_times(match).items()
            if expires_at <= self._clock.now()
        ]

    def _get_expiry_times(self, match: HostedMatch) -> dict[str, int]:
        """Return the time at which each player's seat expires, for players with no stream."""
        header, presence = match.history.head.header, match.presence
        if not header.is_queue:
            return {}
        joined_at = {
            entry.occupant.seat: entry.at
            for entry in match.history.entries
            if isinstance(entry, Joined)
        }
        connected, expiry_times = presence.get_connected_seats(), {}
        for seat in [occupant.seat for occupant in header.seats if occupant.token]:
            if seat in connected:
                continue
            if presence.disconnected_at.get(seat, 0) >= joined_at[seat]:
                expiry_times[seat] = presence.disconnected_at[seat] + RECONNECT_TIMEOUT_MS
            elif presence.is_complete:
                activity_times = (
                    joined_at[seat],
                    presence.last_call_at.get(seat, 0),
                    self._outages.latest_outage.end,
                )
                expiry_times[seat] = max(activity_times) + INACTIVITY_TIMEOUT_MS
        return expiry_times
