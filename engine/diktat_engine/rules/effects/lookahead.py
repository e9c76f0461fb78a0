"""Decides from public facts whether steps can change the position (R30).

Evaluating every step on the current view is exact: a step sees a different position only if an
earlier step changed it, and then the answer is already true.
"""

from diktat_engine.model.actions import PASS, Choose
from diktat_engine.model.effect import Effect, EffectStep, Who
from diktat_engine.model.pieces import NO_GAIN, ElementId, Gain
from diktat_engine.model.view import EffectId, View
from diktat_engine.rules.effects.registry import STEP_KINDS
from diktat_engine.rules.effects.step_kind import StepContext
from diktat_engine.state.game_state import GameState
from diktat_engine.views.conditions import EffectContext, evaluate_condition
from diktat_engine.views.view_builder import build_public_view


def can_ability_have_effect(state: GameState, id: EffectId, effect: Effect) -> bool:
    """Return false if public facts prove that the ability would do nothing but charge its cost."""
    if effect.gain != NO_GAIN:
        return True
    if effect.steps:
        first_step = effect.steps[0]
        if first_step.condition is None and STEP_KINDS[first_step.kind].always_has_effect(
            first_step
        ):
            return True
    view = _add_vp(build_public_view(state), id.seat, -effect.cost.vp)
    return _can_steps_have_effect(view, EffectContext(id.seat), id.element, effect.steps)


def list_effective_options(
    view: View, context: StepContext, later_steps: tuple[EffectStep, ...]
) -> list[Choose]:
    """Return the step's options that can have an effect. A pick's is that of `later_steps`."""
    options = STEP_KINDS[context.step.kind].list_options(view, context)
    if not context.step.options:
        return [
            candidate
            for candidate in options
            if _can_choice_have_effect(view, context, candidate, later_steps)
        ]
    # The default must stay legal, and an option without steps is a plain payment or refusal.
    return [
        option
        for option in options
        if option is options[-1]
        or not context.step.options[option.option - 1].steps
        or _can_choice_have_effect(view, context, option, ())
    ]


def _can_steps_have_effect(
    view: View, context: EffectContext, element: ElementId, steps: tuple[EffectStep, ...]
) -> bool:
    for index, step in enumerate(steps):
        step_context = StepContext(context.seat, context.opponent, context.sector, element, step)
        is_enabled = evaluate_condition(view, step_context, step.condition)
        if is_enabled and _can_step_have_effect(view, step_context, steps[index + 1 :]):
            return True
        if STEP_KINDS[step.kind].is_pick:
            break  # A pick evaluates the later steps, and they never run without it.
    return False


def _can_step_have_effect(
    view: View, context: StepContext, later_steps: tuple[EffectStep, ...]
) -> bool:
    step, kind = context.step, STEP_KINDS[context.step.kind]
    if not kind.requires_choice(step):
        return kind.can_have_effect(view, context, PASS)
    if step.options and step.who is Who.OPPONENT and not step.options[-1].steps:
        return True  # The default is no penalty, so the other options are the pack's own offer.
    for option in kind.list_options(view, context):
        if _can_choice_have_effect(view, context, option, later_steps):
            return True
    return False


def _can_choice_have_effect(
    view: View, context: StepContext, choice: Choose, later_steps: tuple[EffectStep, ...]
) -> bool:
    """A payment alone is no effect: an opponent pays only to avoid a penalty that can apply."""
    kind = STEP_KINDS[context.step.kind]
    if kind.is_pick:
        picked_context = EffectContext(
            context.seat, choice.seat or context.opponent, choice.sector or context.sector
        )
        return _can_steps_have_effect(view, picked_context, context.element, later_steps)
    if not choice.option:
        return kind.can_have_effect(view, context, choice)
    steps: tuple[EffectStep, ...] = context.step.options[choice.option - 1].steps
    view_after_payment = _pay_option_cost(view, context, kind.get_option_cost(context, choice))
    return _can_steps_have_effect(view_after_payment, context, context.element, steps)


def _pay_option_cost(view: View, context: StepContext, cost: Gain) -> View:
    """Apply the VP of `cost`, the only part of it that conditions and counts can read."""
    if context.step.who is Who.ME:
        return _add_vp(view, context.seat, -cost.vp)
    return _add_vp(_add_vp(view, context.opponent, -cost.vp), context.seat, cost.vp)


def _add_vp(view: View, seat: str, vp: int) -> View:
    if not vp:
        return view
    players = [p._replace(vp=max(p.vp + vp, 0)) if p.seat == seat else p for p in view.players]
    return view._replace(players=tuple(players))
