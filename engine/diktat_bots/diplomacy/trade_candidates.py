"""Selects a few candidate trades, out of thousands, for exact evaluation.

Each bundle of goods and each PP amount is evaluated alone, in one determinization. A trade is then
approximated by the sum of its parts.
"""

from typing import Final

from diktat_bots.diplomacy.trade_evaluation import (
    MIN_GAIN,
    NO_CHANGE,
    ProbabilityChange,
    TradeEvaluator,
    is_acceptable_to_opponent,
    overpays_opponent,
)
from diktat_bots.evaluation.opponent_model import estimate_pp
from diktat_engine import Goods, Phase, Pieces, PlayerView, View

NO_GOODS: Final = Goods()

_MAX_BUNDLES: Final = 12
_PP_AMOUNTS: Final = (2, 4, 8)


class TradeCandidate:
    """The goods that the viewer would give to and get from `opponent`, excluding PP."""

    def __init__(self, opponent: str, give: Goods, get: Goods, gain: float = 0.0) -> None:
        self.opponent: Final = opponent
        self.give: Final = give
        self.get: Final = get
        self.gain: Final = gain
        """The viewer's approximate gain in win probability, at the best price."""


def generate_trade_candidates(
    evaluator: TradeEvaluator, player: PlayerView
) -> list[TradeCandidate]:
    """Return the trades with `player` whose approximate gain exceeds `MIN_GAIN`."""
    view, opponent = evaluator.view, player.seat
    give_changes = _evaluate_bundles(
        evaluator, opponent, _list_bundles(view, view.me, player), True
    )
    get_changes = _evaluate_bundles(
        evaluator, opponent, _list_bundles(view, player, view.me), False
    )
    payment_changes = _evaluate_bundles(evaluator, opponent, _list_payments(view.screen.pp), True)
    receipt_changes = _evaluate_bundles(
        evaluator, opponent, _list_payments(estimate_pp(view, player)), False
    )
    candidates = []
    for give, give_change in give_changes:
        for get, get_change in get_changes:
            if _are_overlapping(give, get):
                continue
            gain = MIN_GAIN
            for _, payment in payment_changes:
                gain = max(gain, _estimate_combined_gain(give_change.plus(payment), get_change))
            for _, payment in receipt_changes[1:]:
                gain = max(gain, _estimate_combined_gain(give_change, get_change.plus(payment)))
            if gain > MIN_GAIN:
                candidates.append(TradeCandidate(opponent, give, get, gain))
    return candidates


def _estimate_combined_gain(give_change: ProbabilityChange, get_change: ProbabilityChange) -> float:
    change = give_change.plus(get_change)
    return (
        change.own
        if is_acceptable_to_opponent(change, get_change) and not overpays_opponent(change)
        else 0.0
    )


def _evaluate_bundles(
    evaluator: TradeEvaluator, opponent: str, bundles: list[Goods], viewer_gives: bool
) -> list[tuple[Goods, ProbabilityChange]]:
    """Return each transferable bundle with its effect. The first entry is the empty bundle."""
    changes = [(NO_GOODS, NO_CHANGE)]
    for bundle in bundles:
        give, get = (bundle, NO_GOODS) if viewer_gives else (NO_GOODS, bundle)
        change = evaluator.estimate_change(opponent, give, get, sample_count=1)
        if change is not None:
            changes.append((bundle, change))
    return changes


def _list_payments(available_pp: int) -> list[Goods]:
    return [
        Goods(Pieces(pp=pp)) for pp in sorted({min(pp, available_pp) for pp in _PP_AMOUNTS}) if pp
    ]


def _list_bundles(view: View, seller: PlayerView, buyer: PlayerView) -> list[Goods]:
    """List what `seller` could sell. Several cards or markers may be worth more as a bundle."""
    bundles = []
    if view.phase is Phase.MANOEUVRES and buyer.pawns:
        bundles += [Goods(Pieces(emissary=1)), Goods(Pieces(citizen=1, guard=1))]
    if view.administrator == seller.seat:
        bundles.append(Goods(administrator=True))
    cards = tuple([card.number for card in seller.cards])
    if len(cards) > 1:
        bundles.append(Goods(cards=cards[:2]))
    bundles += [Goods(cards=(card,)) for card in cards]
    bundles += [Goods(markers=(slot.sector,)) for slot in seller.slots]
    bundles += [Goods(markers=(s.sector,) * s.markers) for s in seller.slots if s.markers > 1]
    return bundles[:_MAX_BUNDLES]


def _are_overlapping(give: Goods, get: Goods) -> bool:
    """Return whether the two transfers cancel out, so that their effects are not additive."""
    if give.markers and get.markers:
        return give.markers[0] == get.markers[0]
    if give.cards and get.cards:
        return True
    return give == get
