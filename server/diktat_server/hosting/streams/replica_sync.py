"""Propagates other replicas' writes and presence to this replica's streams."""

import asyncio
from collections.abc import Sequence
from typing import Final

from diktat_server.errors import make_reload_required_error
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.hosting.matches.registry import MatchRegistry, refresh_matches
from diktat_server.store.base import SharedStore

POLL_INTERVAL_SECONDS: Final = 1.0
"""The maximum delay of an update whose notification is lost."""

# A notification may arrive while a stream is being opened from a slightly earlier read.
_RECHECK_DELAY_SECONDS: Final = 0.1
_MAX_MATCHES_PER_POLL: Final = 1_000


class ReplicaSync:
    """Listens to the shared store. A match with no local stream is refreshed on access."""

    def __init__(self, store: SharedStore, registry: MatchRegistry) -> None:
        self._store = store
        self._registry = registry
        self._refresh_tasks: set[asyncio.Task[None]] = set()
        self._pending_rechecks: dict[str, int] = {}
        store.set_listener(self)

    def on_log_append(self, match_id: str, length: int) -> None:
        if not self._refresh_if_watched(match_id, length):
            if not self._pending_rechecks:
                asyncio.get_running_loop().call_later(_RECHECK_DELAY_SECONDS, self._recheck_matches)
            self._pending_rechecks[match_id] = length

    def on_seats_connected(self, match_id: str, replica: str, seats: Sequence[str]) -> None:
        match = self._registry.get_cached_match(match_id)
        if match is not None:
            match.presence.handle_presence_report(replica, seats)

    async def poll_store(self) -> None:
        """Detect missed notifications, and watched matches that were deleted or rolled back."""
        watched = self._list_watched_matches()
        for start in range(0, len(watched), _MAX_MATCHES_PER_POLL):
            await self._poll_matches(watched[start : start + _MAX_MATCHES_PER_POLL])

    async def resend_presence_reports(self) -> None:
        for match in self._list_watched_matches():
            match.presence.resend_report()

    async def _poll_matches(self, matches: Sequence[LiveMatch]) -> None:
        known_lengths = [match.history.head.length for match in matches]
        stored_lengths = await self._store.get_log_lengths([match.id for match in matches])
        stale_matches = []
        for match, known_length in zip(matches, known_lengths, strict=True):
            length = stored_lengths.get(match.id)
            if length is None or length > match.history.head.length:
                stale_matches.append(match)
            elif length < known_length:  # The database has been restored to an earlier time.
                match.close(make_reload_required_error())
        await refresh_matches(stale_matches)

    def _refresh_if_watched(self, match_id: str, length: int) -> bool:
        """Refresh the match if it is shorter than `length`. Return False if it has no stream."""
        match = self._registry.get_cached_match(match_id)
        if match is None or not match.subscribers:
            return False
        if length > match.history.head.length:
            task = asyncio.create_task(refresh_matches([match]))
            self._refresh_tasks.add(task)
            task.add_done_callback(self._refresh_tasks.discard)
        return True

    def _recheck_matches(self) -> None:
        lengths, self._pending_rechecks = self._pending_rechecks, {}
        for match_id, length in lengths.items():
            self._refresh_if_watched(match_id, length)

    def _list_watched_matches(self) -> list[LiveMatch]:
        return [match for match in self._registry.list_matches() if match.subscribers]
