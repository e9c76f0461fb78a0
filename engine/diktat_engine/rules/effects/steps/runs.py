"""An ability starts a run of looks or strikes. Tokens add nothing to it."""

from typing import ClassVar, Final

from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import ABILITIES, EffectStep, Trigger
from diktat_engine.model.view import RunKind, View
from diktat_engine.rules.effects.phrases import LocalizedText, SectorNames
from diktat_engine.rules.effects.runs import LOOK_RUN, STRIKE_RUN, begin_run
from diktat_engine.rules.effects.step_kind import StepContext, StepKind
from diktat_engine.rules.effects.valuators import BaselineValuator, PositionValuator
from diktat_engine.state.game_state import GameState

_MAX_VALUED_STEPS: Final = 3


class RunStep(StepKind):
    keys: ClassVar[tuple[str, ...]] = ("amount",)
    required_keys: ClassVar[tuple[str, ...]] = ("amount",)
    triggers: ClassVar[tuple[Trigger, ...]] = ABILITIES
    run_kind: ClassVar[RunKind] = LOOK_RUN

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        begin_run(state, state.get_player(context.seat), self.run_kind, context.step.amount)

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        return (
            valuator.estimate_run_value(self.run_kind, context.step.amount)
            if context.seat == view.viewer
            else -self.baseline_value
        )

    def estimate_baseline_value(self, step: EffectStep, valuator: BaselineValuator) -> float:
        return min(step.amount, _MAX_VALUED_STEPS) * self.baseline_value


class LooksStep(RunStep):
    name: ClassVar[str] = "looks"
    baseline_value: ClassVar[float] = 0.7

    def always_has_effect(self, step: EffectStep) -> bool:
        return True

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        if step.amount == 1:
            return LocalizedText("take 1 look", "espionnez 1 élément")
        return LocalizedText("take up to {n} looks", "espionnez jusqu\u2019à {n} éléments").format(
            n=step.amount
        )


class StrikesStep(RunStep):
    name: ClassVar[str] = "strikes"
    baseline_value: ClassVar[float] = 1.2
    run_kind: ClassVar[RunKind] = STRIKE_RUN

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        return any(stack.owner != context.seat for stack in view.stacks)

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        if step.amount == 1:
            return LocalizedText("make 1 strike", "assassinez 1 agent")
        return LocalizedText("make up to {n} strikes", "assassinez jusqu\u2019à {n} agents").format(
            n=step.amount
        )
