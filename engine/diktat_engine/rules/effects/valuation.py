"""Estimates the value of effects in PP, by combining each step's estimate with a bot's valuator."""

from typing import Final

from diktat_engine.model.actions import PASS, Choose
from diktat_engine.model.effect import Counted, Effect, EffectStep, Trigger, Who
from diktat_engine.model.pieces import FACTION, NO_GAIN, ElementId, Gain
from diktat_engine.model.view import PlayerView, View
from diktat_engine.rules.effects.registry import STEP_KINDS
from diktat_engine.rules.effects.step_kind import StepContext
from diktat_engine.rules.effects.valuators import BaselineValuator, PositionValuator
from diktat_engine.views.conditions import EffectContext, evaluate_condition, get_multiplier

__all__ = [
    "BaselineValuator",
    "PositionValuator",
    "compute_end_vp",
    "estimate_baseline_value",
    "estimate_choice_value",
    "estimate_steps_value",
]

CONDITION_PROBABILITY: Final = 0.5
_BASELINE_COUNTS: Final = {
    Counted.MARKERS: 5.0,
    Counted.SLOTS: 3.0,
    Counted.CARDS: 2.5,
    Counted.STACKS: 1.5,
    Counted.AGENTS: 5.0,
    Counted.VP: 3.0,
    Counted.RANK: 3.0,
    Counted.CYCLE: 2.5,
    Counted.PLAYERS: 1.0,
    Counted.ADMINISTRATOR: 0.3,
}
_SINGLE_SECTOR_FRACTION: Final = 0.4
_MAX_REMAINDER_FRACTION: Final = 0.8
"""The maximum fraction of a count that is lost to rounding down."""


def estimate_baseline_value(effect: Effect, valuator: BaselineValuator) -> float:
    """Return the position-independent value of one use of `effect`, ignoring its condition."""
    return (
        valuator.estimate_gain_value(effect.gain)
        - valuator.estimate_gain_value(effect.cost)
        + _estimate_baseline_steps(effect.steps, valuator)
    )


def estimate_steps_value(
    view: View, element: ElementId, effect: Effect, valuator: PositionValuator
) -> float:
    """Return the value of the steps of the viewer's ability `effect`, if it were used now."""
    return _StepEvaluator(view, view.viewer, element, valuator).evaluate_steps(effect.steps, "", "")


def estimate_choice_value(view: View, choice: Choose, valuator: PositionValuator) -> float:
    """Return the value of `choice` for a `CHOOSE` question, with the steps that depend on it."""
    assert view.pending is not None
    pending = view.pending.effects[0]
    steps = pending.id.within(view.pack).steps[pending.step - 1 :]
    if pending.option:
        steps = steps[0].options[pending.option - 1].steps[pending.option_step - 1 :] + steps[1:]
    evaluator = _StepEvaluator(view, pending.id.seat, pending.id.element, valuator)
    return evaluator.evaluate_choice(steps, pending.opponent, pending.sector, choice)


def compute_end_vp(view: View, player: PlayerView) -> int:
    """Return the VP that the player's end effects would add directly if the game ended now."""
    pack, seat, vp = view.pack, player.seat, 0
    if pack.format == 1:
        return 0
    effects = pack.effects(seat, FACTION)
    for card in player.cards:
        effects += pack.effects(seat, card.number)
    for slot in player.slots:
        effects += pack.effects(seat, slot.sector, pack.face_number(slot.sector, slot.markers))
    for effect in effects:
        if effect.trigger is Trigger.END and evaluate_condition(
            view, EffectContext(seat), effect.condition
        ):
            vp += effect.gain.vp
            for step in effect.steps:
                is_own_gain = step.kind == "gain" and step.who is Who.ME
                if is_own_gain and evaluate_condition(view, EffectContext(seat), step.condition):
                    vp += step.gain.vp * get_multiplier(view, EffectContext(seat), step)
    return vp


class _StepEvaluator:
    """Evaluates each step in the current position, ignoring the changes of earlier steps."""

    def __init__(
        self, view: View, seat: str, element: ElementId, valuator: PositionValuator
    ) -> None:
        self._view: Final = view
        self._seat: Final = seat
        self._element: Final = element
        self._valuator: Final = valuator

    def evaluate_steps(self, steps: tuple[EffectStep, ...], opponent: str, sector: str) -> float:
        total = 0.0
        for index, step in enumerate(steps):
            context, kind = (
                StepContext(self._seat, opponent, sector, self._element, step),
                STEP_KINDS[step.kind],
            )
            if not evaluate_condition(self._view, context, step.condition):
                if kind.is_pick:
                    break
            elif not kind.requires_choice(step):
                total += kind.estimate_value(self._view, context, PASS, self._valuator)
            else:
                total += self._evaluate_best_choice(
                    context, steps[index:] if kind.is_pick else (step,)
                )
                if kind.is_pick:
                    break
        return total

    def evaluate_choice(
        self, steps: tuple[EffectStep, ...], opponent: str, sector: str, choice: Choose
    ) -> float:
        step, kind = steps[0], STEP_KINDS[steps[0].kind]
        context = StepContext(self._seat, opponent, sector, self._element, step)
        if choice == PASS:
            return 0.0
        if kind.is_pick:
            return self.evaluate_steps(steps[1:], choice.seat or opponent, choice.sector or sector)
        if not choice.option:
            return kind.estimate_value(self._view, context, choice, self._valuator)
        option = step.options[choice.option - 1]
        value = self.evaluate_steps(option.steps, opponent, sector)
        if option.cost != NO_GAIN:
            value += self._valuator.estimate_loss_value(_get_chooser(context), option.cost)
            if _get_chooser(context) != context.seat:
                value += self._valuator.estimate_gain_value(context.seat, option.cost)
        return value

    def _evaluate_best_choice(self, context: StepContext, steps: tuple[EffectStep, ...]) -> float:
        """Return the maximum value over the options if the viewer chooses, else the minimum."""
        kind, is_viewer_choice = (
            STEP_KINDS[context.step.kind],
            _get_chooser(context) == self._view.viewer,
        )
        values = [] if context.step.options else [0.0]
        if is_viewer_choice or context.step.options or kind.is_pick:
            for choice in kind.list_options(self._view, context):
                if not is_viewer_choice or self._can_afford(kind.get_option_cost(context, choice)):
                    values.append(
                        self.evaluate_choice(steps, context.opponent, context.sector, choice)
                    )
        return max(values) if is_viewer_choice else min(values)

    def _can_afford(self, cost: Gain) -> bool:
        if cost is NO_GAIN:
            return True
        return self._view.screen.covers(cost.pieces) and self._view.me.vp >= cost.vp


def _get_chooser(context: StepContext) -> str:
    return (
        context.opponent
        if context.step.options and context.step.who is Who.OPPONENT
        else context.seat
    )


def _estimate_baseline_steps(steps: tuple[EffectStep, ...], valuator: BaselineValuator) -> float:
    total = 0.0
    for step in steps:
        value = STEP_KINDS[step.kind].estimate_baseline_value(step, valuator)
        if step.options:
            cost_weight = -1.0 if step.who is Who.ME else 1.0 + 1.0 / valuator.opponent_count
            options = [
                _estimate_baseline_steps(option.steps, valuator)
                + cost_weight * valuator.estimate_gain_value(option.cost)
                for option in step.options
            ]
            value = max(options) if step.who is Who.ME else min(options)
        if step.per is not None:
            count = _BASELINE_COUNTS[step.per.what] * (
                _SINGLE_SECTOR_FRACTION if step.per.sector else 1.0
            )
            is_summed = step.per.who in (Who.OPPONENTS, Who.EVERYONE)
            count *= valuator.opponent_count if is_summed else 1
            remainder = min((step.per.every - 1) / 2, count * _MAX_REMAINDER_FRACTION)
            value *= (count - remainder) / step.per.every
        total += value * (1.0 if step.condition is None else CONDITION_PROBABILITY)
    return total
