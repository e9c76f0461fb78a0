"""Open offers, which are visible only to their maker and receiver (R19, R20)."""

from diktat_engine.events import OfferClosed, OfferFate, OfferMade
from diktat_engine.model.actions import Offer
from diktat_engine.model.errors import Reason, make_refusal
from diktat_engine.model.pieces import NO_GOODS
from diktat_engine.model.view import OpenOffer
from diktat_engine.rules.trades.goods import check_owns_public_pieces, check_well_formed
from diktat_engine.state.costs import check_can_pay
from diktat_engine.state.game_state import GameState, Player


def check_offer(state: GameState, maker: Player, action: Offer) -> None:
    """Validate `action`.

    Hidden pieces in `get` are not checked: that would leak the receiver's screen.
    """
    receiver = state.get_player(action.seat)
    if receiver is maker:
        raise make_refusal(Reason.OFFER_TO_SELF, "An offer goes to another player.")
    check_well_formed(action.give)
    check_well_formed(action.get)
    if action.give == NO_GOODS and action.get == NO_GOODS:
        raise make_refusal(Reason.EMPTY_OFFER, "An offer gives or asks for something.")
    check_can_pay(maker, action.give.pieces)
    check_owns_public_pieces(state, maker, action.give)
    check_owns_public_pieces(state, receiver, action.get)


def make_offer(state: GameState, maker: Player, action: Offer) -> None:
    last = _find_offer(state.last_offers, maker.seat, action.seat)
    offer_id = 1 if last is None else last.offer_id + 1
    offer = OpenOffer(maker.seat, action.seat, offer_id, action.give, action.get)
    state.offers = (*[other for other in state.offers if other != last], offer)
    state.last_offers = (*[other for other in state.last_offers if other != last], offer)
    if state.narrated:
        state.emit_private_event((offer.maker, offer.receiver), OfferMade(offer))


def get_open_offer(state: GameState, maker: str, receiver: str) -> OpenOffer:
    offer = _find_offer(state.offers, state.get_player(maker).seat, state.get_player(receiver).seat)
    if offer is None:
        raise make_refusal(
            Reason.NO_SUCH_OFFER,
            "There is no open offer from {maker} to {receiver}.",
            maker=maker,
            receiver=receiver,
        )
    return offer


def remove_offer(state: GameState, offer: OpenOffer) -> None:
    state.offers = tuple([other for other in state.offers if other is not offer])


def close_offer(state: GameState, offer: OpenOffer, fate: OfferFate) -> None:
    remove_offer(state, offer)
    if state.narrated:
        closed = OfferClosed(offer.maker, offer.receiver, offer.offer_id, fate)
        state.emit_private_event((offer.maker, offer.receiver), closed)


def lapse_offers_by(state: GameState, maker: str) -> None:
    for offer in state.offers:
        if offer.maker == maker:
            close_offer(state, offer, OfferFate.LAPSED)


def lapse_all_offers(state: GameState) -> None:
    for offer in state.offers:
        close_offer(state, offer, OfferFate.LAPSED)


def _find_offer(offers: tuple[OpenOffer, ...], maker: str, receiver: str) -> OpenOffer | None:
    for offer in offers:
        if offer.maker == maker and offer.receiver == receiver:
            return offer
    return None
