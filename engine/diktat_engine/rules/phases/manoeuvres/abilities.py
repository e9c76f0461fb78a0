"""Special manoeuvres, which cost the pawn, and Manifestations, which do not (R8, R9)."""

from typing import Final

from diktat_engine.events import AbilityUsed
from diktat_engine.model.actions import Action, Manifest, Special, UseAbility, format_element_id
from diktat_engine.model.effect import Trigger
from diktat_engine.model.errors import Reason, make_refusal
from diktat_engine.model.values import make_named_tuple
from diktat_engine.model.view import EffectId, Manoeuvre, ManoeuvreKind
from diktat_engine.rules.effects.interpreter import (
    continue_effects,
    get_effect,
    is_condition_met,
    is_spent,
    start_steps,
)
from diktat_engine.rules.effects.lookahead import can_ability_have_effect
from diktat_engine.rules.effects.payments import apply_gain, pay_cost
from diktat_engine.rules.effects.triggers import make_pending_effect
from diktat_engine.rules.phases.manoeuvres.pawns import spend_pawn
from diktat_engine.state.costs import can_afford, check_can_afford
from diktat_engine.state.effect_summary import EffectSummary
from diktat_engine.state.elements import find_element, set_used_mark
from diktat_engine.state.game_state import GameState, Player
from diktat_engine.views.conditions import EffectContext

_SPECIAL: Final = Manoeuvre(ManoeuvreKind.SPECIAL)


def list_ability_actions(
    state: GameState, player: Player, summary: EffectSummary
) -> tuple[Action, ...]:
    actions: tuple[Action, ...] = ()
    for action, cost, id in summary.abilities:
        if player.screen.covers(cost) and _can_have_effect(state, id):
            actions += (action,)
    for action, id in summary.restricted_abilities:
        effect = get_effect(state, id)
        is_usable = can_afford(player, effect.cost) and not is_spent(state, id)
        is_usable = is_usable and is_condition_met(
            state, EffectContext(player.seat), effect.condition
        )
        if is_usable and _can_have_effect(state, id):
            actions += (action,)
    return actions


def check_ability(state: GameState, player: Player, action: UseAbility) -> EffectId:
    found = find_element(state.pack, player, action.element)
    if found is None:
        raise make_refusal(
            Reason.ELEMENT_NOT_OWNED,
            "{seat} does not own {element}.",
            seat=player.seat,
            element=format_element_id(action.element),
        )
    face, used = found
    id = _find_ability(state, player, action, face)
    effect = get_effect(state, id)
    if used:
        raise make_refusal(
            Reason.ABILITY_USED,
            "{element} has already been used this cycle.",
            element=format_element_id(action.element),
        )
    if is_spent(state, id):
        raise make_refusal(
            Reason.ABILITY_USED,
            "{element} cannot be used again.",
            element=format_element_id(action.element),
        )
    if not is_condition_met(state, EffectContext(player.seat), effect.condition):
        raise make_refusal(
            Reason.CONDITION_NOT_MET,
            "The condition of {element} does not hold.",
            element=format_element_id(action.element),
        )
    check_can_afford(player, effect.cost)
    if not _can_have_effect(state, id):
        raise make_refusal(
            Reason.CONDITION_NOT_MET,
            "{element} would have no effect in this position.",
            element=format_element_id(action.element),
        )
    return id


def use_ability(state: GameState, player: Player, action: UseAbility, id: EffectId) -> None:
    effect, manifestation = get_effect(state, id), isinstance(action, Manifest)
    cost = effect.cost
    if not manifestation:
        spend_pawn(state, player, _SPECIAL)
    set_used_mark(player, action.element, used=True)
    pay_cost(player, cost)
    apply_gain(player, effect.gain)
    if state.narrated:
        state.emit_public_event(
            AbilityUsed(player.seat, id.element, manifestation, cost.pieces, effect.gain, cost.vp)
        )
    if effect.steps or effect.once is not None:
        start_steps(state, make_pending_effect(id, "", ""), effect)
        continue_effects(state)  # Non-prompting steps run before the sudden death check.


def _can_have_effect(state: GameState, id: EffectId) -> bool:
    """Apply R30. Revision 1 allows an ability that has no effect."""
    return state.setup.revision == 1 or can_ability_have_effect(state, id, get_effect(state, id))


def _find_ability(state: GameState, player: Player, action: UseAbility, face: int) -> EffectId:
    trigger = Trigger.SPECIAL if isinstance(action, Special) else Trigger.MANIFESTATION
    for index, effect in enumerate(state.pack.effects(player.seat, action.element, face)):
        if effect.trigger is trigger:
            return make_named_tuple(EffectId, (player.seat, action.element, face, index))
    raise make_refusal(
        Reason.NO_SUCH_ABILITY,
        "{element} has no ability of the kind {verb}.",
        element=format_element_id(action.element),
        verb=action.verb,
    )
