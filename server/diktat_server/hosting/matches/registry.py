"""The cache of live matches. Idle ones are evicted, and reloaded on request or when due."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Final

from diktat_server.config import Config
from diktat_server.errors import (
    RpcError,
    make_match_not_found_error,
    make_reload_required_error,
    make_shutting_down_error,
)
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.hosting.matches.repository import MatchOwner, MatchRepository
from diktat_server.match.history import History
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.peer_counts import PeerCounts
from diktat_server.tasks import await_shielded

_SHORT_IDLE_TIMEOUT_SECONDS: Final = 2
# An ended match is reloaded at this interval even if in use, as a name may have been erased.
_ENDED_MATCH_TTL_SECONDS: Final = 60


@dataclass
class MatchRegistry:
    """Loads and caches matches. If `_is_store_shared`, other replicas also write to them."""

    _repository: MatchRepository
    _create_live_match: Callable[[History], LiveMatch]
    _config: Config
    _is_store_shared: bool
    _worker_counts: PeerCounts
    _live_matches: dict[str, LiveMatch] = field(default_factory=dict)
    _load_tasks: dict[str, asyncio.Task[LiveMatch]] = field(default_factory=dict)
    _is_closed: bool = False

    def __len__(self) -> int:
        return len(self._live_matches)

    def count_matches_on_all_workers(self) -> int:
        return len(self._live_matches) + self._worker_counts.get_peer_total("matches")

    def list_matches(self) -> list[LiveMatch]:
        return list(self._live_matches.values())

    def get_cached_match(self, match_id: str) -> LiveMatch | None:
        """Return the match if it is in memory and open. It never reads the store."""
        match = self._live_matches.get(match_id)
        return match if match is not None and match.close_error is None else None

    def needs_load(self, match_id: str) -> bool:
        """Return whether `get_match` would start a new load from the store."""
        return self.get_cached_match(match_id) is None and match_id not in self._load_tasks

    async def get_match(self, match_id: str, *, fresh: bool = False) -> LiveMatch:
        """Return a match, loading it if necessary. `fresh` includes other replicas' entries."""
        match = self.get_cached_match(match_id)
        if match is None and self._is_store_shared and match_id in self._load_tasks:
            # The pending load started before this call, so it may miss entries that the caller
            # has seen. The next load cannot, and all waiting callers share it.
            with suppress(RpcError):
                await await_shielded(self._load_tasks[match_id])
            match = self.get_cached_match(match_id)
        if match is None:
            if match_id not in self._load_tasks:
                self._load_tasks[match_id] = asyncio.create_task(self._load_match(match_id))
            return await await_shielded(self._load_tasks[match_id])
        match.used_at = monotonic()
        if fresh and (self._is_store_shared or match.unconfirmed_write is not None):
            await match.refresh()
        return match

    async def create_match(
        self,
        initial_snapshot: MatchSnapshot,
        owner: MatchOwner,
        queue: str | None,
        on_stored: Callable[[], None],
    ) -> LiveMatch:
        """Store and cache a new match, even if the caller is cancelled.

        Raises `Conflict` if its id or `queue` is already in use.
        """

        async def create_and_add() -> LiveMatch:
            match = self._create_live_match(History(initial_snapshot))
            due_at = match.timers.get_due_time(initial_snapshot, initial_snapshot.header.created.at)
            await self._repository.create_match(initial_snapshot, due_at, owner, queue)
            on_stored()
            return self._add_match(match)

        return await await_shielded(asyncio.create_task(create_and_add()))

    async def delete_match(self, match_id: str) -> bool:
        """Delete a match from the store and the cache. Return whether it existed."""
        existed = await self._repository.delete_match(match_id)
        self.evict_match(match_id)
        return existed

    def evict_match(self, match_id: str) -> None:
        match = self._live_matches.pop(match_id, None)
        self._worker_counts.publish("matches", len(self._live_matches))
        if match is not None and match.close_error is None:
            match.close(
                make_reload_required_error() if match.is_idle else make_match_not_found_error()
            )

    async def evict_idle_matches(self) -> None:
        """Evict idle matches, and refresh those that have an unconfirmed write."""
        now, idle_timeout = monotonic(), self._config.unload_after
        is_full = self.count_matches_on_all_workers() >= self._config.limits.live_matches
        for match in self.list_matches():
            is_ended = match.history.head.header.ended_at is not None
            is_timeout_short = is_full or is_ended
            is_unused = now - match.used_at > (
                min(_SHORT_IDLE_TIMEOUT_SECONDS, idle_timeout) if is_timeout_short else idle_timeout
            )
            is_stale = is_ended and now - match.loaded_at > _ENDED_MATCH_TTL_SECONDS
            if match.close_error is not None or ((is_unused or is_stale) and match.is_idle):
                self.evict_match(match.id)
        await refresh_matches(
            match for match in self.list_matches() if match.unconfirmed_write is not None
        )

    def close(self) -> None:
        self._is_closed = True
        for match in self.list_matches():
            match.close(make_shutting_down_error())

    async def _load_match(self, match_id: str) -> LiveMatch:
        try:
            return self._add_match(
                self._create_live_match(await self._repository.load_history(match_id))
            )
        finally:
            del self._load_tasks[match_id]

    def _add_match(self, match: LiveMatch) -> LiveMatch:
        """Cache `match` and return it, or return the instance that was cached first."""
        if self._is_closed:
            raise make_shutting_down_error()
        existing = self.get_cached_match(match.id)
        if existing is not None:
            return existing
        self._live_matches[match.id] = match
        self._worker_counts.publish("matches", len(self._live_matches))
        match.timers.start()
        return match


async def refresh_matches(matches: Iterable[LiveMatch]) -> None:
    """Refresh `matches` concurrently. A failure is ignored, and retried on the next access."""
    await asyncio.gather(*[match.refresh() for match in matches], return_exceptions=True)
