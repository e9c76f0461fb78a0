"""The ratings with which the house bots start on a ladder."""

from functools import cache
from importlib.resources import files
from typing import Final

import msgspec

from diktat_engine.packs.loading import find_built_in_pack
from diktat_server.players.directory import get_house_bot_id
from diktat_server.players.rating_model import estimate_rating_lead
from diktat_server.store.ladders import LadderRow
from diktat_server.store.ratings import RatingRow

ANCHOR_BOT: Final = "heuristic"
ANCHOR_MU: Final = 1500.0
"""The rating of `ANCHOR_BOT` on every ladder. No result changes it."""

INITIAL_RATING: Final = RatingRow(ANCHOR_MU, 300.0, {})

_DEFAULT_RATINGS: Final = {
    "random": INITIAL_RATING._replace(mu=800.0),
    ANCHOR_BOT: INITIAL_RATING._replace(sigma=0.0),
    "search": INITIAL_RATING._replace(mu=1700.0),
    "diplomat": INITIAL_RATING._replace(mu=1800.0),
}
"""The ratings of bots with no measurement.

Except for the anchor, each has a new player's `sigma`.
"""

HOUSE_BOT_IDS: Final = {bot: get_house_bot_id(bot) for bot in _DEFAULT_RATINGS}
"""The player id of each house bot that plays on ladders, by its name."""


class Measurement(msgspec.Struct, frozen=True):
    """One bot's games against a table of `ANCHOR_BOT`, as `make house-ratings` records them."""

    pack_id: str
    table_size: int
    bot: str
    games: int
    wins: float
    place_counts: tuple[int, ...]


@cache
def load_measurements() -> tuple[Measurement, ...]:
    """Read the measurements that ship with the server."""
    content = files(__package__).joinpath("house_bot_results.json").read_bytes()
    return msgspec.json.decode(content, type=tuple[Measurement, ...])


def get_initial_ratings(ladder: LadderRow) -> dict[str, RatingRow]:
    """Return each house bot's rating before the first result of `ladder`, by player id.

    A measurement applies only to a built-in pack: the digest must match as well as the id.
    """
    ratings = dict(_DEFAULT_RATINGS)
    if find_built_in_pack(ladder.pack_id, ladder.pack) is not None:
        for entry in load_measurements():
            if (entry.pack_id, entry.table_size) == (ladder.pack_id, ladder.table_size):
                lead = estimate_rating_lead(entry.wins, entry.games, entry.table_size)
                ratings[entry.bot] = RatingRow(ANCHOR_MU + lead.mu, lead.sigma, {})
    return {HOUSE_BOT_IDS[bot]: rating for bot, rating in ratings.items()}
