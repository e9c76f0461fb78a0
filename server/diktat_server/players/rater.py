"""Keeps each ladder's ratings equal to a fold over its results, in their order.

Every worker and replica folds. Of two that write the same batch one gets `Conflict`, and reads the
ladder again.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final
from weakref import WeakValueDictionary

from diktat_server.hosting.work_queue import Work, WorkQueue
from diktat_server.players.house_ratings import get_initial_ratings
from diktat_server.players.ratings import apply_outcome
from diktat_server.store.base import Conflict
from diktat_server.store.ladders import LadderRow, LadderTables
from diktat_server.store.ratings import RatingRow, RatingTables
from diktat_server.store.results import Outcome, ResultTables

_BATCH_SIZE: Final = 100


@dataclass
class Rater:
    _ladders: LadderTables
    _results: ResultTables
    _ratings: RatingTables
    _work_queue: WorkQueue
    _locks: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    async def add_missing_house_ratings(self) -> None:
        """Store the house bots' initial ratings on each ladder that a migration left with none."""
        for ladder_id in await self._ratings.list_unrated_ladder_ids():
            ladder = await self._get_ladder(ladder_id)
            await self._ratings.add_initial(ladder.id, get_initial_ratings(ladder))

    async def advance_all(self) -> None:
        """Rate every pending result, a batch per ladder in turn, so that none starves another."""
        while ladders := await self._ladders.list_with_unrated_results():
            for ladder in ladders:
                await self._rate_next_batch(ladder.id)

    async def rate_pending_results(self, ladder_id: str) -> None:
        """Rate every result that was settled before this call.

        During a rebuild, which may take minutes, return after one batch instead.
        """
        ladder = await self._rate_next_batch(ladder_id)
        settled_count = ladder.settled
        while ladder.rebuild_until <= ladder.rated < settled_count:
            ladder = await self._rate_next_batch(ladder_id)

    async def rebuild_ratings(self, ladder_id: str, *changed: tuple[str, Outcome]) -> LadderRow:
        """Store the `changed` outcomes, by match id, and rate all of the ladder's results again.

        If this process stops half way, any server finishes the rebuild.
        """
        while True:
            ladder = await self._get_ladder(ladder_id)
            with suppress(Conflict):
                await self._ratings.reset(ladder, get_initial_ratings(ladder), *changed)
                break
        while (ladder := await self._rate_next_batch(ladder_id)).rated < ladder.rebuild_until:
            pass
        return ladder

    async def _rate_next_batch(self, ladder_id: str) -> LadderRow:
        """Rate one batch, unless another process does first. Return the ladder as it is then."""
        async with self._locks.setdefault(ladder_id, asyncio.Lock()):
            ladder = await self._get_ladder(ladder_id)
            if ladder.rated >= ladder.settled:
                return ladder
            rows = await self._results.list_in_settlement_order(
                ladder.id, ladder.rated, _BATCH_SIZE
            )
            outcomes = [(row.match_id, row.outcome) for row in rows if row.outcome]
            players = {seat.player for _, outcome in outcomes for seat in outcome.seats}
            stored = await self._ratings.list_ladder_standings(ladder.id, players)
            ratings = get_initial_ratings(ladder) | {row.player.id: row.rating for row in stored}
            await self._work_queue.submit(
                _fold_outcomes([outcome for _, outcome in outcomes], ratings)
            )
            changed = {player: ratings[player] for player in sorted(players & ratings.keys())}
            with suppress(Conflict):
                await self._ratings.advance(ladder, outcomes, changed)
            return await self._get_ladder(ladder_id)

    async def _get_ladder(self, ladder_id: str) -> LadderRow:
        ladder = await self._ladders.find(ladder_id)
        assert ladder is not None
        return ladder


def _fold_outcomes(outcomes: Sequence[Outcome], ratings: dict[str, RatingRow]) -> Work[None]:
    for outcome in outcomes:
        apply_outcome(outcome, ratings)
        yield
