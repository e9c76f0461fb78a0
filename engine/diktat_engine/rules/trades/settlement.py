"""Settles an accepted offer, moving both halves atomically (R19 to R21)."""

from diktat_engine.events import Traded
from diktat_engine.model.actions import Accept
from diktat_engine.model.choices import FIRST, RESOLVE
from diktat_engine.model.errors import Reason, make_refusal
from diktat_engine.model.pieces import NO_PIECES, Goods, OwnedCard, Pieces, Slot
from diktat_engine.model.view import Dealing, OpenOffer
from diktat_engine.rules.trades.goods import check_owns_public_pieces
from diktat_engine.rules.trades.offers import get_open_offer, lapse_offers_by, remove_offer
from diktat_engine.state.costs import check_can_pay
from diktat_engine.state.game_state import GameState, Player


def check_accept(state: GameState, receiver: Player, action: Accept) -> OpenOffer:
    """Validate `action`, and return its offer.

    The maker's half needs no check, since an offer lapses before its maker can lose any of it.
    """
    offer = get_open_offer(state, action.seat, receiver.seat)
    if action.offer_id is not None and action.offer_id != offer.offer_id:
        raise make_refusal(
            Reason.OFFER_REPLACED,
            "{maker} has replaced that offer: read the new one first.",
            maker=offer.maker,
        )
    maker = state.get_player(offer.maker)
    check_can_pay(receiver, offer.get.pieces)
    check_owns_public_pieces(state, receiver, offer.get)
    _check_slots(state, maker, _compute_traded_slots(maker, offer.give, receiver, offer.get))
    _check_slots(state, receiver, _compute_traded_slots(receiver, offer.get, maker, offer.give))
    return offer


def settle_trade(state: GameState, offer: OpenOffer) -> None:
    maker, receiver = state.get_player(offer.maker), state.get_player(offer.receiver)
    give, get = offer.give, offer.get
    state.step_options = None
    maker.slots, receiver.slots = (
        _compute_traded_slots(maker, give, receiver, get),
        _compute_traded_slots(receiver, get, maker, give),
    )
    maker.cards, receiver.cards = (
        _compute_traded_cards(maker, give, receiver, get),
        _compute_traded_cards(receiver, get, maker, give),
    )
    net = give.pieces.minus(get.pieces)
    maker.screen = maker.screen.minus(net)
    receiver.screen = receiver.screen.plus(net)
    _record_dealing(state, maker.seat, receiver.seat, net)
    if give.administrator or get.administrator:
        _transfer_administrator(state, receiver if give.administrator else maker)
    if state.narrated:
        state.emit_private_event(
            (maker.seat, receiver.seat), Traded(maker.seat, receiver.seat, give, get, True)
        )
    remove_offer(state, offer)
    lapse_offers_by(state, maker.seat)
    lapse_offers_by(state, receiver.seat)


def _compute_traded_slots(
    player: Player, gives: Goods, other: Player, gets: Goods
) -> tuple[Slot, ...]:
    """Return the slots of `player` after a trade.

    A marker from a Used slot marks its new slot, and an empty slot loses its mark (R9).
    """
    slots = {
        slot.sector: Slot(slot.sector, slot.markers - gives.markers.count(slot.sector), slot.used)
        for slot in player.slots
    }
    for source in other.slots:
        arriving = gets.markers.count(source.sector)
        if arriving:
            slot = slots.get(source.sector, Slot(source.sector, 0))
            slots[slot.sector] = Slot(
                slot.sector, slot.markers + arriving, slot.used or source.used
            )
    return tuple([slot for slot in slots.values() if slot.markers])


def _check_slots(state: GameState, player: Player, slots: tuple[Slot, ...]) -> None:
    if len(slots) > state.rules.influence_slots:
        raise make_refusal(
            Reason.NO_FREE_SLOT,
            "{seat} would need more Influence slots than they have.",
            seat=player.seat,
        )


def _compute_traded_cards(
    player: Player, gives: Goods, other: Player, gets: Goods
) -> tuple[OwnedCard, ...]:
    """Return the cards that `player` keeps, then those received in number order (R21)."""
    kept = [card for card in player.cards if card.number not in gives.cards]
    return (*kept, *sorted([card for card in other.cards if card.number in gets.cards]))


def _transfer_administrator(state: GameState, player: Player) -> None:
    """Give `player` the Administrator token, and any pending Administrator choice (R21)."""
    state.administrator = player.seat
    if state.question is FIRST or state.question is RESOLVE:
        state.waiting = (player.seat,)


def _record_dealing(state: GameState, giver: str, taker: str, net: Pieces) -> None:
    if taker < giver:
        giver, taker, net = taker, giver, NO_PIECES.minus(net)
    others = []
    for dealing in state.dealings:
        if dealing.first == giver and dealing.second == taker:
            net = net.plus(dealing.balance or NO_PIECES)
        else:
            others.append(dealing)
    state.dealings = (*others, Dealing(giver, taker, state.cycle, net))
