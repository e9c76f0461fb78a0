"""The elements that a player owns, and their Used marks (R9)."""

from diktat_engine.model.pack import Pack
from diktat_engine.model.pieces import FACTION, ElementId, OwnedCard, Slot
from diktat_engine.model.values import make_named_tuple
from diktat_engine.state.effect_summary import PlayerSummary, SummaryTable, build_summary_table
from diktat_engine.state.game_state import Player


def get_effect_summary(pack: Pack, player: Player) -> PlayerSummary:
    """Return the cached summary of the effects of the player's faction, cards and markers."""
    summary = player.effect_summary
    if (
        summary is None
        or summary.cards is not player.cards
        or summary.slots is not player.slots
        or summary.faction_used != player.faction_used
    ):
        table = get_summary_table(pack, player)
        summary = PlayerSummary(table, player.cards, player.slots, player.faction_used)
        player.effect_summary = summary
    return summary


def get_summary_table(pack: Pack, player: Player) -> SummaryTable:
    return (
        build_summary_table(pack, player.seat)
        if player.effect_summary is None
        else player.effect_summary.table
    )


def find_element(pack: Pack, player: Player, element: ElementId) -> tuple[int, bool] | None:
    """Return the face number and Used flag of `element`, or `None` unless `player` owns it."""
    for card in player.cards:
        if card.number == element:
            return 0, card.used
    for slot in player.slots:
        if slot.sector == element:
            return pack.face_number(slot.sector, slot.markers), slot.used
    if element == FACTION and player.faction.element is not None:
        return 0, player.faction_used
    return None


def set_used_mark(player: Player, element: ElementId, used: bool) -> None:
    if isinstance(element, int):
        player.cards = tuple(
            make_named_tuple(OwnedCard, (element, used)) if card.number == element else card
            for card in player.cards
        )
    elif isinstance(element, str):
        player.slots = tuple(
            make_named_tuple(Slot, (element, s.markers, used)) if s.sector == element else s
            for s in player.slots
        )
    else:
        player.faction_used = used


def clear_used_marks(player: Player) -> None:
    player.faction_used = False
    for card in player.cards:
        if card.used:
            set_used_mark(player, card.number, used=False)
    for slot in player.slots:
        if slot.used:
            set_used_mark(player, slot.sector, used=False)


def remove_card(player: Player, number: int) -> OwnedCard:
    """Remove and return the card `number`, keeping the order of the player's other cards."""
    [removed] = [card for card in player.cards if card.number == number]
    player.cards = tuple([card for card in player.cards if card is not removed])
    return removed


def change_markers(player: Player, sector: str, change: int, used: bool = False) -> int:
    """Add `change` to the player's slot for `sector`, and return the slot's new count.

    A `used` marker marks its slot as Used, and an empty slot is removed with its mark (R9).
    """
    old = player.find_slot(sector)
    if old is None:
        player.slots += (make_named_tuple(Slot, (sector, change, used)),)
        return change
    new = make_named_tuple(Slot, (sector, old.markers + change, old.used or used))
    if new.markers:
        player.slots = tuple(new if slot is old else slot for slot in player.slots)
    else:
        player.slots = tuple([slot for slot in player.slots if slot is not old])
    return new.markers
