"""No team is sent or moved to a sector for the rest of the cycle. Its stacks stay."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep
from diktat_engine.model.view import View
from diktat_engine.rules.effects.phrases import LocalizedText, SectorNames, format_sector
from diktat_engine.rules.effects.step_kind import StepContext, StepKind
from diktat_engine.rules.effects.targets import list_targetable_sectors
from diktat_engine.rules.effects.valuators import PositionValuator
from diktat_engine.state.board import update_available_sectors
from diktat_engine.state.game_state import GameState


class CloseStep(StepKind):
    name: ClassVar[str] = "close"
    keys: ClassVar[tuple[str, ...]] = ("sector",)
    question: ClassVar[LocalizedText] = LocalizedText(
        "Close which sector?", "Quel secteur fermer\u00a0?"
    )
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} closes {sector} for the cycle.",
        "{seat} ferme {sector} jusqu\u2019à la fin du Cycle.",
    )
    baseline_value: ClassVar[float] = 2.5

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText("close {sector} for the cycle", "fermez {sector} pour le Cycle")
        return text.format(sector=format_sector(step.sector, names))

    def requires_choice(self, step: EffectStep) -> bool:
        return not step.sector

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        return [
            Choose(sector=sector_id)
            for sector_id in list_targetable_sectors(view)
            if sector_id not in view.closed_sectors
        ]

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        return (
            choice.sector or context.resolve_sector(context.step.sector)
        ) not in view.closed_sectors

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        sector = choice.sector or context.resolve_sector(context.step.sector)
        if sector not in state.closed_sectors:
            state.closed_sectors += (sector,)
            if state.turn >= 0:
                update_available_sectors(state)
            if state.narrated:
                state.emit_public_event(StepDone(context.seat, self.name, sector=sector))

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        return valuator.estimate_closure_value(
            choice.sector or context.resolve_sector(context.step.sector)
        )
