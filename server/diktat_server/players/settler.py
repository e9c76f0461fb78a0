"""Stores the result of each ended match that has a registered player, exactly once.

Ended matches are found in the store, so any replica can settle any match. A match is not purged
until it is settled.
"""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final

from diktat_server.clock import Clock
from diktat_server.errors import RpcError, ServerReason
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.players.outcomes import build_outcome, list_dropped_out_players
from diktat_server.players.rater import Rater
from diktat_server.store.base import Conflict
from diktat_server.store.ladders import LadderTables
from diktat_server.store.results import Outcome, ResultRow, ResultTables, Settlement
from diktat_server.telemetry.metrics import Metrics

_BATCH_SIZE: Final = 200


@dataclass
class Settler:
    _ladders: LadderTables
    _results: ResultTables
    _rater: Rater
    _registry: MatchRegistry
    _clock: Clock
    _metrics: Metrics
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def settle_ended(self) -> None:
        """Store the results of one batch of ended matches."""
        by_ladder: dict[str | None, list[Settlement]] = defaultdict(list)

        async def collect_settlement(row: ResultRow) -> None:
            with suppress(RpcError):  # Another server, or a repair, may make the match readable.
                if settlement := await self._build_settlement(row.match_id):
                    by_ladder[row.ladder].append(settlement)

        async with self._lock:
            await asyncio.gather(
                *map(collect_settlement, await self._results.list_ended_unsettled(_BATCH_SIZE))
            )
            for ladder_id, settlements in by_ladder.items():
                await self._store_settlements(ladder_id, settlements)

    async def get_settled_result(self, match_id: str) -> ResultRow | None:
        """Return a match's row. If the match has ended, first store its result and its ratings.

        `outcome` is `None` only if the match has not ended. Raises `RpcError` if it is unreadable.
        """
        row = await self._results.find(match_id)
        if row is not None and row.outcome is None:
            if settlement := await self._build_settlement(match_id):
                async with self._lock:
                    await self._store_settlements(row.ladder, [settlement])
            row = await self._results.find(match_id)
        if row and row.ladder and row.outcome and row.outcome.awaits_ratings:
            await self._rater.rate_pending_results(row.ladder)
            row = await self._results.find(match_id)
        return row

    async def _store_settlements(
        self, ladder_id: str | None, settlements: Sequence[Settlement]
    ) -> None:
        """Return once each match has a stored result, whichever worker or replica wrote it.

        `Conflict` means that another process has settled one of these matches, or any other match
        of the ladder, so the write is retried. It is raised if neither has happened.
        """
        pending = sorted(settlements, key=lambda item: (item.outcome.ended_at, item.match_id))
        settled_count = await self._count_settled(ladder_id)
        while pending:
            try:
                await self._results.settle(ladder_id, settled_count, pending, self._clock.now())
            except Conflict:
                failed_attempt = settled_count, pending
                pending = await self._filter_unsettled(pending)
                settled_count = await self._count_settled(ladder_id)
                if (settled_count, pending) == failed_attempt:
                    raise
            else:
                for settlement in pending if ladder_id else ():
                    self._metrics.ladder_results[settlement.outcome.unrated or "rated"].inc()
                    self._metrics.ladder_dropouts.inc(len(settlement.dropped_out))
                return

    async def _count_settled(self, ladder_id: str | None) -> int:
        ladder = await self._ladders.find(ladder_id) if ladder_id else None
        return ladder.settled if ladder else 0

    async def _filter_unsettled(self, settlements: Sequence[Settlement]) -> list[Settlement]:
        rows = await asyncio.gather(*[self._results.find(item.match_id) for item in settlements])
        unsettled_ids = {row.match_id for row in rows if row and row.outcome is None}
        return [item for item in settlements if item.match_id in unsettled_ids]

    async def _build_settlement(self, match_id: str) -> Settlement | None:
        """Return `None` if the match has not ended. A match that was erased counts as aborted."""
        try:
            history = (await self._registry.get_match(match_id, fresh=True)).history
        except RpcError as error:
            if error.reason is not ServerReason.MATCH_NOT_FOUND:
                raise
            return Settlement(match_id, Outcome("", self._clock.now(), [], "aborted"), ())
        if history.head.header.ended_at is None:
            return None
        return Settlement(match_id, build_outcome(history), list_dropped_out_players(history))
