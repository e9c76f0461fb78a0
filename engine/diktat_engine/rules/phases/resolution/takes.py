"""Takes: round after round, an Emissary is discarded for a card or a marker (R12 to R14)."""

from typing import Final

from diktat_engine.events import CardTaken, MarkerTaken, SlotCleared
from diktat_engine.model.actions import Action, TakeCard, TakeMarker, format_element_id
from diktat_engine.model.choices import TAKE, Choices
from diktat_engine.model.errors import Reason, make_refusal
from diktat_engine.model.pieces import NO_GAIN, OwnedCard
from diktat_engine.rules.effects.payments import apply_gain
from diktat_engine.rules.effects.triggers import queue_take_effects
from diktat_engine.state.board import add_markers, get_supply_count
from diktat_engine.state.elements import change_markers, get_summary_table
from diktat_engine.state.game_state import GameState, Player

_TAKE_MARKER: Final = TakeMarker()
_MARKER_ONLY_CHOICES: Final = Choices(TAKE, _TAKE_MARKER, (_TAKE_MARKER,))


def continue_takes(state: GameState, sector: str) -> bool:
    """Prompt the next taker. Return false if no Emissary or no trophy remains."""
    taker_count = len(state.takers)
    for offset in range(taker_count):
        index = (state.next_take + offset) % taker_count
        if state.get_player(state.takers[index]).emissaries:
            if not get_supply_count(state, sector) and not _find_linked_cards(state, sector):
                return False
            state.next_take = index
            state.request_choice(TAKE, state.takers[index])
            return True
    return False


def get_take_choices(state: GameState, player: Player, sector: str) -> Choices:
    cards, has_marker = _find_linked_cards(state, sector), get_supply_count(state, sector) > 0
    must_clear = has_marker and _must_clear_slot(state, player, sector)
    if not cards and not must_clear:
        return _MARKER_ONLY_CHOICES
    listed: list[Action] = [TakeCard(card) for card in cards]
    if must_clear:
        listed += [TakeMarker(slot.sector) for slot in player.slots]
    elif has_marker:
        listed.append(_TAKE_MARKER)
    return Choices(TAKE, listed[0], tuple(listed))


def check_take_card(state: GameState, sector: str, action: TakeCard) -> None:
    if action.card not in _find_linked_cards(state, sector):
        raise make_refusal(
            Reason.NO_SUCH_TROPHY,
            "{trophy} is not among the trophies of {sector}.",
            trophy=format_element_id(action.card),
            sector=sector,
        )


def take_card(state: GameState, player: Player, sector: str, card: int) -> None:
    _spend_emissary(state, player)
    vp = state.pack.slot_vp(len(player.cards))
    gain = queue_take_effects(state, get_summary_table(state.pack, player).cards[card], sector)
    state.track = tuple([other for other in state.track if other != card])
    player.cards += (OwnedCard(card),)
    player.vp += vp
    apply_gain(player, gain)
    if state.narrated:
        state.emit_public_event(CardTaken(player.seat, sector, card, vp, gain))


def check_take_marker(state: GameState, player: Player, sector: str, action: TakeMarker) -> None:
    if not get_supply_count(state, sector):
        raise make_refusal(
            Reason.NO_SUCH_TROPHY,
            "No {trophy} is left on {sector}.",
            trophy="marker",
            sector=sector,
        )
    if not _must_clear_slot(state, player, sector):
        if action.clear is not None:
            raise make_refusal(
                Reason.NEEDLESS_CLEARING, "The marker has a slot: take it and clear none."
            )
    elif action.clear is None:
        raise make_refusal(
            Reason.NO_FREE_SLOT,
            "{seat} has no free Influence slot: name one to clear.",
            seat=player.seat,
        )
    elif player.find_slot(action.clear) is None:
        raise make_refusal(
            Reason.ELEMENT_NOT_OWNED,
            "{seat} does not own {element}.",
            seat=player.seat,
            element=format_element_id(action.clear),
        )


def take_marker(state: GameState, player: Player, sector: str, clear: str | None) -> None:
    _spend_emissary(state, player)
    if clear is not None:
        _clear_slot(state, player, clear)
    add_markers(state, sector, -1)
    markers, gain = change_markers(player, sector, 1), NO_GAIN
    if state.pack.turns_up(sector, markers):
        gain = queue_take_effects(
            state, get_summary_table(state.pack, player).get_face(sector, markers), sector
        )
        apply_gain(player, gain)
    if state.narrated:
        state.emit_public_event(MarkerTaken(player.seat, sector, markers, gain))


def _find_linked_cards(state: GameState, sector: str) -> tuple[int, ...]:
    cards: tuple[int, ...] = ()
    for card in state.track:
        for link in state.pack.card_by_number[card].sectors:
            if link == sector:
                cards += (card,)
    return cards


def _must_clear_slot(state: GameState, player: Player, sector: str) -> bool:
    return len(player.slots) >= state.rules.influence_slots and player.find_slot(sector) is None


def _spend_emissary(state: GameState, player: Player) -> None:
    player.emissaries -= 1
    state.next_take += 1


def _clear_slot(state: GameState, player: Player, sector: str) -> None:
    slot = player.find_slot(sector)
    assert slot is not None
    player.slots = tuple([other for other in player.slots if other is not slot])
    add_markers(state, sector, slot.markers)
    if state.narrated:
        state.emit_public_event(SlotCleared(player.seat, sector, slot.markers))
