"""Pages of a ladder's standings: ranked players, provisional ones, then bots with no games."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from diktat_server.store.ratings import RatingTables, StandingRow

# The predicate of the partial indexes `ratings_ranked` and `ratings_unranked`. A query uses them
# only if it repeats the predicate with the same literals.
_IS_RANKED: Final = "sigma <= 150 AND factions != '{}'"
_IS_PROVISIONAL: Final = f"NOT ({_IS_RANKED}) AND factions != '{{}}'"


class StandingsCursor(NamedTuple):
    """The last row of the previous page."""

    rank: int | None
    """0 before the first row, and `None` for an unranked row."""
    mu: float
    player: str


FIRST_CURSOR: Final = StandingsCursor(0, 1e9, "")


async def list_standings(
    ratings: RatingTables,
    ladder: str,
    house_bots: Sequence[StandingRow],
    after: StandingsCursor,
    limit: int,
) -> list[tuple[int | None, StandingRow]]:
    """Return up to `limit` active players that follow `after`, each with its rank or `None`.

    `house_bots` has the rows of the ladder's house bots, best first.
    """

    async def select_rows(predicate: str, cursor: StandingsCursor, count: int) -> list[StandingRow]:
        where = f"ladder = ? AND {predicate} AND (mu, player) < (?, ?) AND status = 'active'"
        return await ratings.select_standings(
            f"{where} ORDER BY mu DESC, player DESC LIMIT ?", ladder, *cursor[1:], count
        )

    unplayed = [row for row in house_bots if not row.rating.factions]
    unplayed_ids = [row.player.id for row in unplayed]
    if after.player in unplayed_ids:
        return [(None, row) for row in unplayed[unplayed_ids.index(after.player) + 1 :][:limit]]

    page: list[tuple[int | None, StandingRow]] = []
    if after.rank is not None:
        page += enumerate(await select_rows(_IS_RANKED, after, limit), after.rank + 1)
        after = FIRST_CURSOR
    if len(page) < limit:
        rows = await select_rows(_IS_PROVISIONAL, after, limit - len(page))
        page += [(None, row) for row in rows]
    return page + [(None, row) for row in unplayed[: limit - len(page)]]
