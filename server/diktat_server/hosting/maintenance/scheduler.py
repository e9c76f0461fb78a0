"""Resumes stored matches that are due, and purges those past their retention period."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from diktat_server.clock import Clock, to_milliseconds
from diktat_server.errors import RpcError
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.store.base import Store, StoreError

# A loaded match runs its own timers, so it can be claimed only this long after it is due.
# A claim excludes other servers for `_CLAIM_DURATION_MS`.
_CLAIM_DELAY_MS: Final = 1_000
_CLAIM_DURATION_MS: Final = 5_000
_BATCH_SIZE: Final = 100


@dataclass
class Scheduler:
    _store: Store
    _registry: MatchRegistry
    _clock: Clock

    async def resume_due_matches(self) -> None:
        """Claim the due matches and start their timers, whichever server last loaded them."""
        match_ids: list[str] | None = None
        while match_ids is None or len(match_ids) == _BATCH_SIZE:
            now = self._clock.now()
            claimed_until = now + _CLAIM_DURATION_MS
            match_ids = await self._store.claim_due(
                now - _CLAIM_DELAY_MS, claimed_until, _BATCH_SIZE
            )
            await asyncio.gather(
                *[self._resume_match(match_id, claimed_until) for match_id in match_ids]
            )

    async def purge_ended_matches(self, retention_seconds: float) -> None:
        """Delete the matches that ended more than `retention_seconds` ago."""
        purged_ids: list[str] | None = None
        while purged_ids is None or len(purged_ids) == _BATCH_SIZE:
            purged_ids = await self._store.purge(
                self._clock.now() - to_milliseconds(retention_seconds), _BATCH_SIZE
            )
            for match_id in purged_ids:
                self._registry.evict_match(match_id)

    async def _resume_match(self, match_id: str, claimed_until: int) -> None:
        """Load a match and start its timers. On failure the claim expires, and it is due again."""
        with suppress(RpcError, StoreError):
            match = await self._registry.get_match(match_id, fresh=True)
            match.timers.start()
            now = self._clock.now()
            due_at = match.timers.get_due_time(match.history.head, now)
            if due_at is None or due_at > now:
                await self._store.reschedule(match_id, claimed_until, due_at)
