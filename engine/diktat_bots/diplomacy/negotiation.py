"""Searches for mutually profitable trades, and assesses incoming offers."""

from enum import Enum, auto
from typing import Final

from diktat_bots.diplomacy.memory import MatchMemory
from diktat_bots.diplomacy.trade_candidates import (
    NO_GOODS,
    TradeCandidate,
    generate_trade_candidates,
)
from diktat_bots.diplomacy.trade_evaluation import (
    MIN_GAIN,
    NO_CHANGE,
    ProbabilityChange,
    TradeEvaluator,
    is_acceptable_to_opponent,
    overpays_opponent,
)
from diktat_bots.evaluation.opponent_model import estimate_pp
from diktat_bots.evaluation.trades import should_accept_offer
from diktat_engine import Goods, Offer, OpenOffer, View

_MAX_OFFERS_PER_TURN: Final = 2
_MAX_CONSECUTIVE_DECLINES: Final = 3
"""After this many declines, an opponent gets no more offers in the cycle."""
_MAX_CANDIDATES: Final = 4
_MAX_PRICE_PP: Final = 12


class OfferAssessment(Enum):
    FAIR = auto()
    TOO_EXPENSIVE = auto()
    OVERPAYS_OPPONENT = auto()


def assess_offer(evaluator: TradeEvaluator, offer: OpenOffer) -> OfferAssessment:
    """Return whether `offer` is fair to the viewer, or the reason to decline it."""
    change = evaluator.estimate_change(offer.maker, offer.get, offer.give)
    if change is None:
        return OfferAssessment.TOO_EXPENSIVE  # A distinct reason would leak its holdings.
    if change.own < evaluator.get_required_gain(offer.maker, offer.get) - 1e-9:
        return OfferAssessment.TOO_EXPENSIVE
    return OfferAssessment.OVERPAYS_OPPONENT if overpays_opponent(change) else OfferAssessment.FAIR


def find_counter_offer(evaluator: TradeEvaluator, offer: OpenOffer) -> Offer | None:
    """Return an offer of the same goods at a price that suits both sides, or `None`."""
    candidate = TradeCandidate(offer.maker, _remove_pp(offer.get), _remove_pp(offer.give))
    if (
        not _can_make_offer(evaluator.memory, offer.maker)
        or candidate.give == candidate.get == NO_GOODS
    ):
        return None
    return _select_best_offer(evaluator, [candidate])


def find_best_offer(view: View, memory: MatchMemory) -> Offer | None:
    """Return the offer that most raises the viewer's win probability, or `None`."""
    opponents = [
        player
        for player in view.players
        if player.seat != view.viewer and _can_make_offer(memory, player.seat)
    ]
    if not view.rules.trading or not opponents or len(memory.offered_seats) >= _MAX_OFFERS_PER_TURN:
        return None
    evaluator = TradeEvaluator(view, memory)
    candidates = [
        candidate
        for opponent in opponents
        for candidate in generate_trade_candidates(evaluator, opponent)
    ]
    return _select_best_offer(
        evaluator, sorted(candidates, key=lambda candidate: -candidate.gain)[:_MAX_CANDIDATES]
    )


def _can_make_offer(memory: MatchMemory, seat: str) -> bool:
    return (
        seat not in memory.offered_seats
        and memory.get_statistics(seat).decline_count < _MAX_CONSECUTIVE_DECLINES
    )


def _select_best_offer(evaluator: TradeEvaluator, candidates: list[TradeCandidate]) -> Offer | None:
    best, best_gain = None, MIN_GAIN
    for candidate in candidates:
        priced_offer = _find_best_price(
            evaluator, candidate.opponent, candidate.give, candidate.get
        )
        if priced_offer is not None and priced_offer[1] > best_gain:
            best, best_gain = priced_offer
    return best


def _find_best_price(
    evaluator: TradeEvaluator, opponent: str, give: Goods, get: Goods
) -> tuple[Offer, float] | None:
    """Binary-search the highest price that `opponent` should accept.

    Return the offer and the viewer's gain, or `None`. A negative price is paid by the viewer.
    """
    view = evaluator.view
    low, high = (
        -min(view.screen.pp, _MAX_PRICE_PP),
        min(estimate_pp(view, view.player(opponent)), _MAX_PRICE_PP),
    )
    found = None
    while low <= high:
        price = (low + high) // 2
        offer = Offer(opponent, _add_pp(give, -price), _add_pp(get, price))
        change = evaluator.estimate_change(opponent, offer.give, offer.get)
        if change is not None and _predict_acceptance(evaluator, offer, change):
            found, low = (offer, change), price + 1
        else:
            high = price - 1
    if found is None:
        return None
    offer, change = found
    already_offered = (opponent, offer.give, offer.get) in evaluator.memory.offered_terms
    if already_offered or overpays_opponent(change):
        return None
    return offer, change.own


def _predict_acceptance(evaluator: TradeEvaluator, offer: Offer, change: ProbabilityChange) -> bool:
    """Return whether the receiver should accept.

    After repeated declines, model it as `heuristic`.
    """
    if evaluator.memory.get_statistics(offer.seat).decline_count >= _MAX_CONSECUTIVE_DECLINES - 1:
        opponent_view = evaluator.samples[0].view(offer.seat)
        return should_accept_offer(
            opponent_view, OpenOffer(evaluator.view.viewer, offer.seat, 1, offer.give, offer.get)
        )
    return is_acceptable_to_opponent(
        change,
        evaluator.estimate_change(offer.seat, NO_GOODS, offer.get, sample_count=1) or NO_CHANGE,
    )


def _add_pp(goods: Goods, pp: int) -> Goods:
    return goods._replace(pieces=goods.pieces.plus_pp(pp)) if pp > 0 else goods


def _remove_pp(goods: Goods) -> Goods:
    return goods._replace(pieces=goods.pieces.plus_pp(-goods.pieces.pp))
