"""Heuristic choices of the first player, the sector order, bids and takes."""

from random import Random
from typing import Final

from diktat_bots.evaluation.board import BoardEvaluation, get_winning_bid
from diktat_bots.evaluation.scored_action import ScoredAction
from diktat_bots.evaluation.value_table import ValueTable, get_value_table
from diktat_engine import Choices, First, PlayerView, Resolve, TakeCard, TakeMarker, View

_MAX_BID_FRACTION: Final = 0.45
"""The maximum fraction of the first take's value to spend on an unbeatable bid."""

# The probabilities that the richer bidder bids to win, and that the poorer bids 0.
_WINNING_BID_PROBABILITY: Final = 0.65
_ZERO_BID_PROBABILITY: Final = 0.5


def choose_first_player(view: View) -> First:
    """Choose so that the viewer moves second, after seeing one team, or first with two players."""
    seats = [player.seat for player in view.players]
    return First(seats[seats.index(view.viewer) - (1 if len(seats) > 2 else 0)])


def score_resolutions(view: View, choices: Choices) -> list[ScoredAction]:
    """Score sectors so that those the viewer should win resolve before a shared card is taken."""
    if not any(len(view.pack.card_by_number[card].sectors) > 1 for card in view.track):
        return [ScoredAction(choices.default_action, 0.0)]
    board = BoardEvaluation(view)
    candidates = []
    for action in choices.listed:
        if isinstance(action, Resolve):
            evaluation = board.sectors[action.sector]
            candidates.append(
                ScoredAction(
                    action,
                    evaluation.estimate_win_probability(evaluation.emissaries)
                    * evaluation.best_card_value,
                )
            )
    return candidates


def score_takes(view: View, choices: Choices) -> list[ScoredAction]:
    assert view.contest is not None
    values, me = get_value_table(view, view.viewer), view.me
    candidates = []
    for action in choices.listed:
        if isinstance(action, TakeCard):
            candidates.append(
                ScoredAction(action, values.get_card_take_value(action.card, len(me.cards)))
            )
        elif isinstance(action, TakeMarker):
            score = _estimate_marker_value(values, me, view.contest.sector)
            if action.clear is not None:
                lost_income = values.get_slot_income(action.clear, _count_markers(me, action.clear))
                score -= lost_income * values.cycles_left
            candidates.append(ScoredAction(action, score))
    return candidates


def choose_bid(view: View, max_pp: int, rng: Random) -> int:
    """Return an unbeatable bid, 0 or a random bid. Losing bids are also paid."""
    first_take_value, unbeatable_bid = estimate_first_take_value(view), get_unbeatable_bid(view)
    random_value = rng.random()
    if unbeatable_bid <= max_pp and unbeatable_bid <= first_take_value * _MAX_BID_FRACTION:
        return (
            unbeatable_bid
            if random_value < _WINNING_BID_PROBABILITY
            else int(rng.random() * (unbeatable_bid + 1))
        )
    if unbeatable_bid > max_pp and max_pp < first_take_value * _MAX_BID_FRACTION:
        return 0 if random_value < _ZERO_BID_PROBABILITY else max_pp
    return min(
        int(random_value * (first_take_value * _MAX_BID_FRACTION + 1)), max_pp, unbeatable_bid
    )


def get_unbeatable_bid(view: View) -> int:
    """Return the minimum bid that no tied opponent can beat."""
    assert view.contest is not None
    me, claims = view.me, view.contest.claims
    tied = [claim.seat for claim in claims if claim.emissaries == claims[0].emissaries]
    return max([get_winning_bid(view, me, view.player(seat)) for seat in tied if seat != me.seat])


def estimate_first_take_value(view: View) -> float:
    """Return the value in PP of taking first instead of second in the current contest."""
    assert view.contest is not None
    values, me, sector = get_value_table(view, view.viewer), view.me, view.contest.sector
    trophy_values = [
        values.get_card_take_value(card, len(me.cards))
        for card in view.track
        if sector in view.pack.card_by_number[card].sectors
    ]
    for supply in view.supply:
        if supply.sector == sector:
            trophy_values += [_estimate_marker_value(values, me, sector)] * min(supply.markers, 2)
    trophy_values.sort(reverse=True)
    trophy_values += [0.0, 0.0]
    return max(trophy_values[0] - trophy_values[1], 0.0) / values.deferred_pp_value


def _estimate_marker_value(values: ValueTable, player: PlayerView, sector: str) -> float:
    return values.get_marker_take_value(sector, _count_markers(player, sector))


def _count_markers(player: PlayerView, sector: str) -> int:
    for slot in player.slots:
        if slot.sector == sector:
            return slot.markers
    return 0
