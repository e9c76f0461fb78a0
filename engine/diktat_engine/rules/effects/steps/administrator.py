"""The owner takes the Administrator token."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep
from diktat_engine.model.view import View
from diktat_engine.rules.effects.phrases import LocalizedText, SectorNames
from diktat_engine.rules.effects.step_kind import StepContext, StepKind
from diktat_engine.rules.effects.valuators import PositionValuator
from diktat_engine.rules.trades.offers import lapse_offers_by
from diktat_engine.state.game_state import GameState


class AdministratorStep(StepKind):
    name: ClassVar[str] = "administrator"
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} takes the Administrator token from {other}.",
        "{other} cède le jeton Administrateur à {seat}.",
    )
    baseline_value: ClassVar[float] = 1.5

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        return LocalizedText("take the Administrator token", "prenez le jeton Administrateur")

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        return view.administrator != context.seat

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        holder = state.administrator
        if holder != context.seat:
            lapse_offers_by(state, holder)
            state.administrator = context.seat
            if state.narrated:
                state.emit_public_event(StepDone(context.seat, self.name, holder))

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        if context.seat == view.administrator:
            return 0.0
        if context.seat == view.viewer:
            return valuator.estimate_administrator_value()
        return (
            -valuator.estimate_administrator_value() if view.administrator == view.viewer else 0.0
        )
