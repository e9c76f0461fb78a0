"""Runs the pending effects step by step, until one needs a choice (R25 to R28).

Whether an effect begins and whether a step prompts depend only on the public view. Execution
terminates because an effect only moves forward, and a reaction never triggers another.
"""

from diktat_engine.events import EffectFired, StepPassed
from diktat_engine.model.actions import PASS, Action, Choose
from diktat_engine.model.choices import CHOOSE, Choices
from diktat_engine.model.effect import ABILITIES, Condition, Effect, EffectStep, Once, Who
from diktat_engine.model.errors import Reason, make_refusal
from diktat_engine.model.view import EffectId, PendingEffect
from diktat_engine.rules.effects.lookahead import list_effective_options
from diktat_engine.rules.effects.payments import apply_gain
from diktat_engine.rules.effects.registry import STEP_KINDS
from diktat_engine.rules.effects.runs import continue_run
from diktat_engine.rules.effects.step_kind import StepContext, StepKind, emit_no_effect
from diktat_engine.rules.effects.triggers import make_pending_effect
from diktat_engine.state.costs import can_afford
from diktat_engine.state.elements import find_element
from diktat_engine.state.game_state import GameState, Player
from diktat_engine.views.conditions import EffectContext, evaluate_condition
from diktat_engine.views.view_builder import build_public_view


def continue_effects(state: GameState) -> bool:
    """Run pending effects until one prompts, and return true. Return false if none remains."""
    while state.pending:
        pending = state.pending[0]
        effect = get_effect(state, pending.id)
        if not pending.step:
            _begin_effect(state, pending, effect)
            continue
        is_running = state.run_remaining and effect.trigger in ABILITIES
        if (is_running and continue_run(state)) or _enter_step(state, pending, effect):
            return True
    return False


def get_effect(state: GameState, id: EffectId) -> Effect:
    """Return the effect of `id`. It duplicates `EffectId.within`, which mypyc cannot compile."""
    return state.pack.effects(id.seat, id.element, id.face)[id.effect]


def is_spent(state: GameState, id: EffectId) -> bool:
    return bool(state.spent) and id.as_spent() in state.spent


def is_condition_met(state: GameState, context: EffectContext, condition: Condition | None) -> bool:
    return condition is None or evaluate_condition(build_public_view(state), context, condition)


def start_steps(state: GameState, pending: PendingEffect, effect: Effect) -> None:
    """Mark `effect` spent if it has `once`, and queue its steps.

    Cost and gain are already applied.
    """
    if effect.once is not None:
        state.spent += (pending.id.as_spent(),)
    if effect.steps:
        _push_pending(state, make_pending_effect(pending.id, pending.opponent, pending.sector, 1))


def reset_cycle_effects(state: GameState) -> None:
    """Reopen closed sectors and reset once-per-cycle effects, at the end of a cycle."""
    state.closed_sectors = ()
    if state.spent:
        state.spent = tuple([id for id in state.spent if get_effect(state, id).once is Once.GAME])


def get_step_choices(state: GameState, player: Player) -> Choices:
    """Return the options that `player` can afford. The last one is free, and is the default."""
    pending = state.pending[0]
    effect = get_effect(state, pending.id)
    context = _build_step_context(pending, effect)
    kind = STEP_KINDS[context.step.kind]
    options = _get_options(state, pending, effect, context)
    listed: list[Action] = [
        option for option in options if can_afford(player, kind.get_option_cost(context, option))
    ]
    if not context.step.options:
        listed.append(PASS)
    return Choices(CHOOSE, listed[-1], tuple(listed))


def check_choice(state: GameState, player: Player, action: Choose) -> None:
    if action not in get_step_choices(state, player).listed:
        raise make_refusal(Reason.NO_SUCH_OPTION, "That is not one of the choices listed.")


def apply_choice(state: GameState, player: Player, choice: Choose) -> None:
    pending = state.pending[0]
    effect = get_effect(state, pending.id)
    context = _build_step_context(pending, effect)
    kind = STEP_KINDS[context.step.kind]
    if choice == PASS:
        if state.narrated:
            state.emit_public_event(StepPassed(player.seat))
        _skip_step(state, pending, effect, ends_effect=kind.is_pick)
        return
    kind.apply(state, context, choice)
    opponent, sector = pending.opponent, pending.sector
    if kind.is_pick:
        opponent, sector = choice.seat or opponent, choice.sector or sector
    if kind.is_pick or choice.option:
        option, option_step = choice.option or pending.option, pending.option_step
        pending = make_pending_effect(
            pending.id, opponent, sector, pending.step, option, option_step
        )
    _advance_step(state, pending, effect)


def _begin_effect(state: GameState, pending: PendingEffect, effect: Effect) -> None:
    _pop_pending(state)
    id = pending.id
    context = EffectContext(id.seat, pending.opponent, pending.sector)
    if is_spent(state, id) or not is_condition_met(state, context, effect.condition):
        return
    if state.setup.revision > 1 and not _is_source_in_play(state, id):
        return
    apply_gain(state.get_player(id.seat), effect.gain)
    if state.narrated:
        state.emit_public_event(EffectFired(id.seat, id.element, effect.trigger, effect.gain))
    start_steps(state, pending, effect)


def _is_source_in_play(state: GameState, id: EffectId) -> bool:
    """Return whether the effect's seat still owns its element, with the same face up (R31)."""
    found = find_element(state.pack, state.get_player(id.seat), id.element)
    return found is not None and found[0] == id.face


def _enter_step(state: GameState, pending: PendingEffect, effect: Effect) -> bool:
    """Apply or skip the current step, or prompt for it. Return whether it prompts."""
    context = _build_step_context(pending, effect)
    step, kind = context.step, STEP_KINDS[context.step.kind]
    if not is_condition_met(state, context, step.condition):
        _skip_step(state, pending, effect, ends_effect=kind.is_pick)
    elif not kind.requires_choice(step):
        if _can_apply(state, kind, context):
            kind.apply(state, context, PASS)
        else:
            emit_no_effect(state, context)
        _advance_step(state, pending, effect)
    elif _get_options(state, pending, effect, context):
        is_opponent_choice = bool(step.options) and step.who is Who.OPPONENT
        state.request_choice(CHOOSE, context.opponent if is_opponent_choice else context.seat)
        return True
    else:
        emit_no_effect(state, context)
        _skip_step(state, pending, effect, ends_effect=kind.is_pick)
    return False


def _can_apply(state: GameState, kind: StepKind, context: StepContext) -> bool:
    """Return whether to apply a step that asks nothing. Revision 1 applies every such step."""
    if state.setup.revision == 1 or kind.always_has_effect(context.step):
        return True
    return kind.can_have_effect(build_public_view(state), context, PASS)


def _get_options(
    state: GameState, pending: PendingEffect, effect: Effect, context: StepContext
) -> list[Choose]:
    """Return the current step's options, cached until the step ends or a trade happens."""
    if state.step_options is None:
        view = build_public_view(state)
        if state.setup.revision == 1:
            state.step_options = STEP_KINDS[context.step.kind].list_options(view, context)
        else:
            state.step_options = list_effective_options(
                view, context, _get_later_steps(pending, effect)
            )
    return state.step_options


def _get_later_steps(pending: PendingEffect, effect: Effect) -> tuple[EffectStep, ...]:
    later_steps = effect.steps[pending.step :]
    if pending.option:
        option = effect.steps[pending.step - 1].options[pending.option - 1]
        later_steps = option.steps[pending.option_step :] + later_steps
    return later_steps


def _build_step_context(pending: PendingEffect, effect: Effect) -> StepContext:
    step = effect.steps[pending.step - 1]
    if pending.option:
        step = step.options[pending.option - 1].steps[pending.option_step - 1]
    return StepContext(pending.id.seat, pending.opponent, pending.sector, pending.id.element, step)


def _skip_step(state: GameState, pending: PendingEffect, effect: Effect, ends_effect: bool) -> None:
    """Skip the current step, or the whole effect if `ends_effect`: later steps depend on a pick."""
    if ends_effect:
        _pop_pending(state)
    else:
        _advance_step(state, pending, effect)


def _advance_step(state: GameState, pending: PendingEffect, effect: Effect) -> None:
    id, opponent, sector = pending.id, pending.opponent, pending.sector
    step, option, option_step = pending.step, pending.option, pending.option_step
    _pop_pending(state)
    if option and option_step < len(effect.steps[step - 1].options[option - 1].steps):
        _push_pending(
            state, make_pending_effect(id, opponent, sector, step, option, option_step + 1)
        )
    elif step < len(effect.steps):
        _push_pending(state, make_pending_effect(id, opponent, sector, step + 1))


def _pop_pending(state: GameState) -> None:
    state.pending, state.step_options = state.pending[1:], None


def _push_pending(state: GameState, pending: PendingEffect) -> None:
    state.pending = (pending, *state.pending) if state.pending else (pending,)
