"""The table `ratings`, which can be rebuilt from the results."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Final, NamedTuple

import msgspec

from diktat_server.store.database import (
    Database,
    Statement,
    build_compare_and_set,
    build_insert,
    build_placeholders,
)
from diktat_server.store.ladders import LadderRow
from diktat_server.store.players import PLAYER_COLUMNS, PlayerRow
from diktat_server.store.results import Outcome, Skill, build_outcome_update


class RatingRow(NamedTuple):
    mu: float
    sigma: float
    factions: dict[str, tuple[int, int]]
    """The game count and the win count, by faction id."""

    @property
    def skill(self) -> Skill:
        return Skill(self.mu, self.sigma, sum(games for games, _ in self.factions.values()))


class StandingRow(NamedTuple):
    ladder: str
    player: PlayerRow
    rating: RatingRow


_FACTIONS_DECODER: Final = msgspec.json.Decoder(dict[str, tuple[int, int]])
_UPDATE: Final = """(player, ladder) DO UPDATE
    SET mu = excluded.mu, sigma = excluded.sigma, factions = excluded.factions"""
_UPDATE_IF_UNPLAYED: Final = f"{_UPDATE} WHERE ratings.factions = excluded.factions"


class RatingTables:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def list_ladder_standings(
        self, ladder: str, players: Collection[str]
    ) -> list[StandingRow]:
        where = f"ladder = ? AND player IN ({build_placeholders(list(players))})"
        return await self.select_standings(where, ladder, *players) if players else []

    async def list_player_standings(self, player: str) -> list[StandingRow]:
        return await self.select_standings("player = ?", player)

    async def list_unrated_ladder_ids(self) -> list[str]:
        """Return the ids of the ladders that have no row in `ratings`."""
        query = "SELECT id FROM ladders WHERE NOT EXISTS (SELECT 1 FROM ratings WHERE ladder = id)"
        return [ladder_id for (ladder_id,) in await self._db.query(query)]

    async def add_initial(self, ladder_id: str, ratings: Mapping[str, RatingRow]) -> None:
        """Store `ratings`, by player id, for those players who have no games on the ladder."""
        await self._db.transact(list(build_initial_rating_upserts(ladder_id, ratings)))

    async def advance(
        self,
        ladder: LadderRow,
        outcomes: Sequence[tuple[str, Outcome]],
        ratings: Mapping[str, RatingRow],
    ) -> None:
        """Store the next rated `outcomes` and `ratings`.

        Raises `Conflict` on a concurrent update.
        """
        update_rated_count = "UPDATE ladders SET rated = ? WHERE id = ?"
        await self._db.transact(
            [
                _build_version_increment(ladder),
                (update_rated_count, (ladder.rated + len(outcomes), ladder.id)),
                *[build_outcome_update(*item) for item in outcomes],
                *[_build_rating_upsert(ladder.id, *item, _UPDATE) for item in ratings.items()],
            ]
        )

    async def reset(
        self,
        ladder: LadderRow,
        initial_ratings: Mapping[str, RatingRow],
        *changed: tuple[str, Outcome],
    ) -> None:
        """Reset `ladder` to `initial_ratings`. Raises `Conflict` on a concurrent update."""
        await self._db.transact(
            [
                _build_version_increment(ladder),
                (
                    "UPDATE ladders SET rated = 0, rebuild_until = settled WHERE id = ?",
                    (ladder.id,),
                ),
                ("DELETE FROM ratings WHERE ladder = ?", (ladder.id,)),
                *build_initial_rating_upserts(ladder.id, initial_ratings),
                *[build_outcome_update(*item) for item in changed],
            ]
        )

    async def select_standings(self, where: str, *values: Any) -> list[StandingRow]:
        """Return the ratings, joined to their players, that match the SQL condition `where`."""
        query = f"""
            SELECT ladder, mu, sigma, factions, {PLAYER_COLUMNS}
            FROM ratings CROSS JOIN players WHERE id = player AND {where}
        """
        return [
            StandingRow(
                ladder, PlayerRow(*player), RatingRow(mu, sigma, _FACTIONS_DECODER.decode(factions))
            )
            for ladder, mu, sigma, factions, *player in await self._db.query(query, *values)
        ]


def build_initial_rating_upserts(
    ladder: str, ratings: Mapping[str, RatingRow]
) -> Iterable[Statement]:
    """Build the statements that store initial `ratings`. They skip a player who has games."""
    return [_build_rating_upsert(ladder, *item, _UPDATE_IF_UNPLAYED) for item in ratings.items()]


def _build_rating_upsert(
    ladder: str, player: str, rating: RatingRow, on_conflict: str
) -> Statement:
    factions = msgspec.json.encode(rating.factions).decode()
    return build_insert("ratings", ladder, player, *rating[:2], factions, on_conflict=on_conflict)


def _build_version_increment(ladder: LadderRow) -> Statement:
    version = ladder.rating_version
    return build_compare_and_set("ladders", "rating_version", version, version + 1, id=ladder.id)
