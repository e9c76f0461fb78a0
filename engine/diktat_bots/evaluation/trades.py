"""Decides whether `heuristic` and `search` accept an offer."""

from typing import Final

from diktat_bots.chat_templates import build_decline_whisper
from diktat_bots.evaluation.opponent_model import estimate_pp
from diktat_bots.evaluation.trade_gains import (
    estimate_max_gain,
    estimate_min_gain,
    get_slots_after_trade,
)
from diktat_bots.evaluation.value_table import get_value_table
from diktat_engine import Goods, OpenOffer, PlayerView, Talk, View

_MIN_GAIN_PP: Final = 0.25
"""Required of each trade, so that splitting one into several costs the maker more."""

# Bounds on the maker's lead, as used to weight their gain.
_MAX_LEAD_VP: Final = 2.0
_MAX_DEFICIT_VP: Final = 1.0


def should_accept_offer(view: View, offer: OpenOffer) -> bool:
    """Return whether the trade is legal and the viewer's gain is large enough for the maker's."""
    me, maker = view.me, view.player(offer.maker)
    if offer.receiver != me.seat or not _can_give(view, me, offer.get):
        return False
    own_slots, maker_slots = (
        get_slots_after_trade(me, offer.get, offer.give),
        get_slots_after_trade(maker, offer.give, offer.get),
    )
    if max(len(own_slots), len(maker_slots)) > view.rules.influence_slots:
        return False
    gain = estimate_min_gain(view, offer.get, offer.give)
    margin = 0.0 if offer.get == Goods() else _MIN_GAIN_PP
    if gain < margin:
        return False
    maker_gain = max(estimate_max_gain(view, maker, offer.give, offer.get), 0.0)
    return gain >= margin + maker_gain * _get_required_gain_ratio(view, maker)


def explain_decline(view: View, offer: OpenOffer) -> Talk:
    """Return the reason for declining.

    It never says that the viewer cannot pay, which is secret.
    """
    is_profitable = (
        _can_give(view, view.me, offer.get)
        and estimate_min_gain(view, offer.get, offer.give) >= _MIN_GAIN_PP
    )
    return build_decline_whisper(offer, overpays=is_profitable)


def _get_required_gain_ratio(view: View, maker: PlayerView) -> float:
    """Return the PP that the viewer must gain for each PP that `maker` gains.

    It starts at the number of opponents, because a maker can repeat the trade with every seat. It
    doubles with each VP of their lead, and grows with the PP already paid to them.
    """
    values = get_value_table(view, view.viewer)
    lead = _project_vp(view, maker, estimate_pp(view, maker))
    lead -= _project_vp(view, view.me, view.screen.pp)
    lead = min(max(lead, -_MAX_DEFICIT_VP), _MAX_LEAD_VP)
    paid = max(estimate_pp(view, maker) - maker.tally.pp, 0)
    weight: float = values.opponent_count * 2.0**lead
    return max(weight, 1.0) * (1.0 + paid / values.vp)


def _project_vp(view: View, player: PlayerView, pp: int) -> float:
    """Return `player`'s VP plus those that their PP and income should buy."""
    values = get_value_table(view, player.seat)
    return player.vp + (pp + values.sum_income(player) * values.cycles_left) / values.vp


def _can_give(view: View, me: PlayerView, goods: Goods) -> bool:
    cards = [card.number for card in me.cards]
    markers = {slot.sector: slot.markers for slot in me.slots}
    return (
        view.screen.covers(goods.pieces)
        and all(card in cards for card in goods.cards)
        and all(goods.markers.count(sector) <= markers.get(sector, 0) for sector in goods.markers)
        and (view.administrator == me.seat or not goods.administrator)
    )
