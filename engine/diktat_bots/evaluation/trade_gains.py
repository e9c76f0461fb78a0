"""Estimates each side's gain from a trade, in PP.

The maker chose the terms and the timing, and has private information. So the estimates are
pessimistic: a lower bound on the viewer's gain, and an upper bound on the maker's.
"""

from typing import Final

from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.evaluation.opponent_model import estimate_pp
from diktat_bots.evaluation.value_table import (
    ValueTable,
    estimate_agent_and_token_value,
    get_value_table,
)
from diktat_bots.evaluation.weights import WEIGHTS
from diktat_engine import Goods, Phase, Pieces, PlayerView, Question, View
from diktat_engine.packs import ABILITIES, Effect, Element, Trigger

_UNCERTAINTY_DISCOUNT: Final = 0.5
"""The fraction of an uncertain gain that is counted."""
_BEST_CASE_MULTIPLIER: Final = 1.6
"""The value of an ability's steps at the best moment, relative to their baseline value."""
_SEPARATELY_VALUED_TRIGGERS: Final = (*ABILITIES, Trigger.TAKE, Trigger.DEVELOPMENT)
_MAX_PIECE_COUNT: Final = 8
_CARD_HORIZON: Final = 3


def estimate_min_gain(view: View, gives: Goods, gets: Goods) -> float:
    """Return a lower estimate of the viewer's gain."""
    me, values = view.me, get_value_table(view, view.viewer)
    net, can_act = gets.pieces.minus(gives.pieces), _can_act(view, me)
    gain = min(_list_pp_change_values(values, me, [view.screen.pp], net.pp))
    if can_act:
        gain += _estimate_own_escort_change(view, values, net)
        gain += (
            _estimate_own_emissary_change(BoardEvaluation(view), net.emissary)
            if net.emissary
            else 0.0
        )
    if gives.cards or gives.markers or gets.cards or gets.markers:
        won, lost = _estimate_income_changes(values, me, gives, gets)
        gain += (won * _UNCERTAINTY_DISCOUNT - lost) * values.cycles_left
        gain -= _estimate_immediate_value(values, view, me, me, gives)
        track = _estimate_track_change(view, values, me, len(gets.cards) - len(gives.cards))
        gain += min(track, track * _UNCERTAINTY_DISCOUNT)
    if gives.administrator:
        gain -= _estimate_administrator_value(view, values)
    elif gets.administrator and view.question is Question.FIRST:
        gain += WEIGHTS.traded_administrator * _UNCERTAINTY_DISCOUNT
    return gain


def estimate_max_gain(view: View, maker: PlayerView, gives: Goods, gets: Goods) -> float:
    """Return an upper estimate of `maker`'s gain."""
    values, net = get_value_table(view, maker.seat), gets.pieces.minus(gives.pieces)
    gain = max(
        _list_pp_change_values(
            values, maker, _list_possible_pp(view, maker, gives.pieces.pp), net.pp
        )
    )
    if _can_act(view, maker):
        gain += _estimate_maker_piece_change(view, values, maker, net)
    won, lost = _estimate_income_changes(values, maker, gives, gets)
    gain += (won - lost * _UNCERTAINTY_DISCOUNT) * values.cycles_left
    gain += _estimate_immediate_value(values, view, maker, view.me, gets)
    cards = len(gets.cards) - len(gives.cards)
    if cards and _count_remaining_cards(view, values):
        # The maker may know that they will take another card, or that they will take none.
        next_card = _estimate_slot_change(values, len(maker.cards), cards)
        gain += max(_estimate_track_change(view, values, maker, cards), next_card, 0.0)
    return gain + (_estimate_administrator_value(view, values) if gets.administrator else 0.0)


def get_slots_after_trade(player: PlayerView, gives: Goods, gets: Goods) -> dict[str, int]:
    """Return `player`'s marker count for each occupied sector after the trade."""
    markers = {slot.sector: slot.markers for slot in player.slots}
    for sector in gives.markers:
        markers[sector] = markers.get(sector, 0) - 1
    for sector in gets.markers:
        markers[sector] = markers.get(sector, 0) + 1
    return {sector: count for sector, count in markers.items() if count > 0}


def _can_act(view: View, player: PlayerView) -> bool:
    return view.phase is Phase.MANOEUVRES and player.pawns > 0


def _list_possible_pp(view: View, player: PlayerView, min_pp: int) -> list[int]:
    """List the PP that `player` may have. After a trade hidden from the viewer, it is a range."""
    for dealing in view.dealings:
        if dealing.balance is None and player.seat in (dealing.first, dealing.second):
            return list(range(min_pp, min_pp + min(player.develop_cost + 2, 4 * _MAX_PIECE_COUNT)))
    return [max(estimate_pp(view, player), min_pp)]


def _list_pp_change_values(
    values: ValueTable, player: PlayerView, possible_pp: list[int], change: int
) -> list[float]:
    """List the possible values of `change` PP. In the last cycle, 1 PP can decide a VP."""
    if values.cycles_left or not change:
        return [float(change)]
    outcomes = [
        change * WEIGHTS.last_cycle_pp,
        float(change),
    ]  # As a tie-break, or in a bid.
    pp_per_vp = player.develop_cost + 2
    for pp in possible_pp:
        for pawns in range(1, min(player.pawns, _MAX_PIECE_COUNT) + 1):
            before = min((pp + pawns * 2) // pp_per_vp, pawns)
            after = min((pp + change + pawns * 2) // pp_per_vp, pawns)
            if after != before:
                outcomes.append((after - before) * values.vp)
    return outcomes


def _estimate_own_emissary_change(board: BoardEvaluation, change: int) -> float:
    """Return the value of `change` Emissaries, by their effect on the viewer's best team."""
    emissary_count = board.screen.emissary
    difference = _estimate_best_send_gain(
        board, emissary_count + change
    ) - _estimate_best_send_gain(board, emissary_count)
    if change < 0:
        return min(difference, change * WEIGHTS.traded_emissary)
    return max(
        difference * _UNCERTAINTY_DISCOUNT, _estimate_marker_takes(board, emissary_count, change)
    )


def _estimate_marker_takes(board: BoardEvaluation, emissary_count: int, added_count: int) -> float:
    """Return the value of the markers that added Emissaries take, up to one for each pawn."""
    if not emissary_count or not any(
        evaluation.free_slots > 0 for evaluation in board.sectors.values()
    ):
        return 0.0
    usable_count = max(min(added_count, board.me.pawns - emissary_count), 0)
    return (
        usable_count
        * WEIGHTS.traded_emissary
        * _UNCERTAINTY_DISCOUNT
        * board.values.deferred_pp_value
    )


def _estimate_best_send_gain(board: BoardEvaluation, emissary_count: int) -> float:
    """Return the gain of the best team over another use of its pawn."""
    best = 0.0
    for evaluation in board.sectors.values():
        if evaluation.free_slots > 0:
            current_value = board.estimate_sector_value(
                evaluation, evaluation.emissaries, evaluation.free_slots
            )
            for sent in range(1, min(emissary_count, _MAX_PIECE_COUNT) + 1):
                value_after_send = board.estimate_sector_value(
                    evaluation, evaluation.emissaries + sent, evaluation.free_slots - 1
                )
                best = max(best, value_after_send - current_value - WEIGHTS.pawn)
    return best


def _estimate_own_escort_change(view: View, values: ValueTable, net: Pieces) -> float:
    """Return the value of the change in Citizens, Guards and tokens.

    Added pieces count only for pawns that have nothing to discard.
    """
    screen, pawns = view.screen, view.me.pawns
    held = screen.citizen + screen.guard + screen.spy + screen.assassin
    after = held + net.citizen + net.guard + net.spy + net.assassin
    discards = (min(after, pawns) - min(held, pawns)) * WEIGHTS.discard
    lost = Pieces(
        max(-net.citizen, 0), max(-net.guard, 0), 0, max(-net.spy, 0), max(-net.assassin, 0)
    )
    gain = discards * _UNCERTAINTY_DISCOUNT * values.deferred_pp_value if discards > 0 else discards
    return (
        gain
        - estimate_agent_and_token_value(lost)
        - _estimate_funded_abilities(values, view.me, lost)
    )


def _estimate_maker_piece_change(
    view: View, values: ValueTable, maker: PlayerView, net: Pieces
) -> float:
    """Return the maker's gain in agents and tokens.

    A received Emissary may win the best card, and a transferred one was worth at least a discard.
    """
    received = Pieces(
        max(net.citizen, 0),
        max(net.guard, 0),
        max(net.emissary, 0),
        max(net.spy, 0),
        max(net.assassin, 0),
    )
    gain = (
        received.citizen + received.guard + received.spy
    ) * WEIGHTS.discard + received.assassin * WEIGHTS.traded_assassin
    gain += received.emissary * WEIGHTS.traded_emissary + _estimate_funded_abilities(
        values, maker, received
    )
    if received.emissary and (view.track or view.has_face_down_card):
        gain += values.vp * _UNCERTAINTY_DISCOUNT
    return gain - min(max(-net.emissary, 0), maker.pawns - 1) * WEIGHTS.discard


def _estimate_funded_abilities(values: ValueTable, player: PlayerView, pieces: Pieces) -> float:
    """Return the value of `player`'s unused abilities whose cost includes a kind in `pieces`."""
    pack = values.pack
    elements = [pack.card_by_number[card.number].element for card in player.cards if not card.used]
    elements += [pack.face(slot.sector, slot.markers) for slot in player.slots if not slot.used]
    total = 0.0
    for element in elements:
        ability = _find_ability(element)
        if ability is not None and _have_common_kind(ability.cost.pieces, pieces):
            total += _estimate_ability_use(values, element)
    return total


def _have_common_kind(pieces: Pieces, other: Pieces) -> bool:
    agents = (
        pieces.citizen * other.citizen
        + pieces.guard * other.guard
        + pieces.emissary * other.emissary
    )
    return agents + pieces.spy * other.spy + pieces.assassin * other.assassin > 0


def _estimate_ability_use(values: ValueTable, element: Element) -> float:
    """Return the value of one use of `element`'s ability, ignoring its cost in agents."""
    ability = _find_ability(element)
    if ability is None:
        return 0.0
    steps_value = (
        values.estimate_effect_value(ability)
        - values.estimate_gain_value(ability.gain)
        + values.estimate_gain_value(ability.cost)
    )
    price = ability.cost.pieces.pp + ability.cost.vp * values.vp
    return max(
        values.estimate_gain_value(ability.gain) + steps_value * _BEST_CASE_MULTIPLIER - price, 0.0
    )


def _find_ability(element: Element) -> Effect | None:
    return next((effect for effect in element.all_effects() if effect.trigger in ABILITIES), None)


def _estimate_immediate_value(
    values: ValueTable, view: View, user: PlayerView, owner: PlayerView, goods: Goods
) -> float:
    """Return the maximum value to `user`, in this cycle, of `owner`'s elements in `goods`."""
    pack = values.pack
    elements = [
        (pack.card_by_number[card.number].element, card.used)
        for card in owner.cards
        if card.number in goods.cards
    ]
    for slot in owner.slots:
        if slot.sector in goods.markers:
            faces = pack.sector_by_id[slot.sector].faces
            elements += [(face, slot.used) for face in faces]
    total = (len(goods.cards) + len(goods.markers)) * WEIGHTS.traded_element
    for element, used in elements:
        if _can_act(view, user) and not used:
            total += _estimate_ability_use(values, element)
        if element.standing is not None:
            total += element.standing.bid_bonus + element.standing.develop_discount * user.pawns
        for effect in element.effects:
            if effect.trigger not in _SEPARATELY_VALUED_TRIGGERS:
                total += max(values.estimate_effect_value(effect), 0.0) * _BEST_CASE_MULTIPLIER
    return total


def _estimate_income_changes(
    values: ValueTable, player: PlayerView, gives: Goods, gets: Goods
) -> tuple[float, float]:
    """Return the income per cycle that `player` gains, and the income that they lose."""
    won, lost = 0.0, 0.0
    for card in gets.cards:
        won += values.get_card_income(card)
    for card in gives.cards:
        lost += values.get_card_income(card)
    before = {slot.sector: slot.markers for slot in player.slots}
    after = get_slots_after_trade(player, gives, gets)
    for sector in values.pack.open_sectors:
        change = values.get_slot_income(sector, after.get(sector, 0))
        change -= values.get_slot_income(sector, before.get(sector, 0))
        won += max(change, 0.0)
        lost += max(-change, 0.0) if sector in gives.markers else 0.0
    return won, lost


def _count_remaining_cards(view: View, values: ValueTable) -> int:
    later = values.cycles_left * (view.rules.face_up_cards + 1)
    return len(view.track) + (1 if view.has_face_down_card else 0) + later


def _estimate_track_change(
    view: View, values: ValueTable, player: PlayerView, cards_gained: int
) -> float:
    """Return the change in value of future takes: traded cards shift their slots and VP (R21)."""
    card_count, take_probability = _count_remaining_cards(view, values), 1.0 / len(view.players)
    exact_probability, tail_probability, total = (1.0 - take_probability) ** card_count, 1.0, 0.0
    for taken in range(min(card_count, _CARD_HORIZON)):
        tail_probability -= exact_probability
        total += tail_probability * _estimate_slot_change(
            values, len(player.cards) + taken, cards_gained
        )
        exact_probability *= (
            (card_count - taken) / (taken + 1) * take_probability / (1.0 - take_probability)
        )
    return total


def _estimate_slot_change(values: ValueTable, owned: int, cards_gained: int) -> float:
    return (values.pack.slot_vp(owned + cards_gained) - values.pack.slot_vp(owned)) * values.vp


def _estimate_administrator_value(view: View, values: ValueTable) -> float:
    """Return the value of choosing the first player and the sector that gets a shared card."""
    shared = any(len(view.pack.card_by_number[card].sectors) > 1 for card in view.track)
    return WEIGHTS.traded_administrator + (values.vp * _UNCERTAINTY_DISCOUNT if shared else 0.0)
