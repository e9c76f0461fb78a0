"""Validates the counts of an offer's goods, and the ownership of its public goods."""

from typing import Final

from diktat_engine.model.actions import format_element_id
from diktat_engine.model.errors import Reason, Refusal, make_refusal
from diktat_engine.model.pieces import ElementId, Goods
from diktat_engine.state.game_state import GameState, Player

MAX_COUNT: Final = 1_000_000
MAX_ELEMENTS: Final = 1_000


def check_well_formed(goods: Goods) -> None:
    are_counts_in_range = all(0 <= count <= MAX_COUNT for count in goods.pieces.counts().values())
    if not are_counts_in_range or len(goods.cards) + len(goods.markers) > MAX_ELEMENTS:
        raise make_refusal(
            Reason.MALFORMED_ACTION,
            "Half of an offer holds 0 to {count} of each piece, and up to {elements} elements.",
            count=MAX_COUNT,
            elements=MAX_ELEMENTS,
        )


def check_owns_public_pieces(state: GameState, player: Player, goods: Goods) -> None:
    """Raise `Refusal` unless `player` owns the public part of `goods`. The message is public."""
    cards = [card.number for card in player.cards]
    for number in goods.cards:
        if number not in cards:
            raise _make_not_owned_refusal(player, number)
        cards.remove(number)
    for sector in goods.markers:
        slot = player.find_slot(sector)
        if slot is None or slot.markers < goods.markers.count(sector):
            raise _make_not_owned_refusal(player, sector)
    if goods.administrator and state.administrator != player.seat:
        raise make_refusal(
            Reason.NOT_ADMINISTRATOR,
            "{seat} does not hold the Administrator token.",
            seat=player.seat,
        )


def _make_not_owned_refusal(player: Player, element: ElementId) -> Refusal:
    return make_refusal(
        Reason.ELEMENT_NOT_OWNED,
        "{seat} does not own {element}, or not as many as that.",
        seat=player.seat,
        element=format_element_id(element),
    )
