"""Applies a match's result to the ratings of its players."""

from collections import defaultdict
from collections.abc import Sequence
from math import hypot
from statistics import fmean
from typing import Final

from diktat_server.players.house_ratings import HOUSE_BOT_IDS, INITIAL_RATING
from diktat_server.players.rating_model import Estimate, compute_updates, compute_win_updates
from diktat_server.store.ratings import RatingRow
from diktat_server.store.results import Outcome, SeatOutcome, Skill

PROVISIONAL_SIGMA: Final = 150.0
"""A rating with a greater `sigma` is provisional."""

_DRIFT_SIGMA: Final = 3.0
"""How far a player's strength may change between matches. A house bot's does not."""


def is_provisional(skill: Skill) -> bool:
    """Return whether `skill` is too uncertain to be ranked."""
    return skill.sigma > PROVISIONAL_SIGMA


def apply_outcome(outcome: Outcome, ratings: dict[str, RatingRow]) -> None:
    """Update `ratings`, by player id, and set `before` and `after` on each seat of `outcome`.

    A player missing from `ratings` starts as `NEWCOMER`. A rating whose `sigma` is 0 is fixed.
    A house bot is rated on first place alone, so that its rating keeps predicting its win rate.
    """
    seats = outcome.seats
    if outcome.unrated:
        for seat in seats:
            seat.before = seat.after = None
        return
    old_ratings = {seat.player: ratings.get(seat.player, INITIAL_RATING) for seat in seats}
    priors = [_get_prior(seat.player, old_ratings[seat.player]) for seat in seats]
    places = [seat.place for seat in seats]
    order_updates, win_updates = (
        compute_updates(priors, places),
        compute_win_updates(priors, places),
    )
    updates_by_player = defaultdict(list)
    for seat, order_update, win_update in zip(seats, order_updates, win_updates, strict=True):
        update = win_update if _is_house_bot(seat.player) else order_update
        updates_by_player[seat.player].append((seat, update))
    for player, seat_updates in updates_by_player.items():
        ratings[player] = _merge_updates(old_ratings[player], seat_updates)
    for seat in seats:
        seat.before = _round_for_display(old_ratings[seat.player].skill)
        seat.after = _round_for_display(ratings[seat.player].skill)


def _is_house_bot(player: str) -> bool:
    return player in HOUSE_BOT_IDS.values()


def _get_prior(player: str, rating: RatingRow) -> Estimate:
    drift = 0.0 if _is_house_bot(player) else _DRIFT_SIGMA
    return Estimate(rating.mu, hypot(rating.sigma, drift))


def _merge_updates(
    rating: RatingRow, seat_updates: Sequence[tuple[SeatOutcome, Estimate]]
) -> RatingRow:
    """Return `rating` after the updates of its seats in one match. A forfeited seat never gains.

    A house bot can hold several seats. Their changes of `mu` are summed, so that their results
    against each other cancel, and the match reduces `sigma` once.
    """
    mu, factions = rating.mu, dict(rating.factions)
    for seat, update in seat_updates:
        mu += min(update.mu, 0.0) if seat.forfeited else update.mu
        game_count, win_count = factions.get(seat.seat, (0, 0))
        factions[seat.seat] = (game_count + 1, win_count + (seat.place == 1))
    if not rating.sigma:
        return rating._replace(factions=factions)
    return RatingRow(mu, fmean([update.sigma for _, update in seat_updates]), factions)


def _round_for_display(skill: Skill) -> Skill:
    """Round `skill` for a stored result. The fold never reads these values."""
    return Skill(round(skill.mu, 2), round(skill.sigma, 2), skill.games)
