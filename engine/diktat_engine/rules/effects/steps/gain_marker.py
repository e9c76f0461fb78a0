"""The owner gets a marker from a sector's supply, with no take."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep
from diktat_engine.model.view import View
from diktat_engine.rules.effects.phrases import LocalizedText, SectorNames, format_sector
from diktat_engine.rules.effects.step_kind import StepContext, StepKind
from diktat_engine.rules.effects.targets import has_slot_for
from diktat_engine.rules.effects.valuators import PositionValuator
from diktat_engine.state.board import add_markers
from diktat_engine.state.elements import change_markers
from diktat_engine.state.game_state import GameState
from diktat_engine.views.view_builder import build_public_view


class GainMarkerStep(StepKind):
    name: ClassVar[str] = "gain_marker"
    keys: ClassVar[tuple[str, ...]] = ("sector",)
    question: ClassVar[LocalizedText] = LocalizedText(
        "A marker of which sector?", "Un marqueur de quel secteur\u00a0?"
    )
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} gains {element}.", "{seat} gagne {element}."
    )
    baseline_value: ClassVar[float] = 3.5

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        if not step.sector:
            return LocalizedText("gain any marker", "gagnez un marqueur au choix")
        text = LocalizedText("gain a marker of {sector}", "gagnez un marqueur de {sector}")
        return text.format(sector=format_sector(step.sector, names))

    def requires_choice(self, step: EffectStep) -> bool:
        return not step.sector

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        owner = view.player(context.seat)
        stocked_sectors = [supply.sector for supply in view.supply if supply.markers]
        return [
            Choose(sector=sector) for sector in stocked_sectors if has_slot_for(view, owner, sector)
        ]

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        sector = choice.sector or context.resolve_sector(context.step.sector)
        has_supply = view.supply[view.pack.open_index[sector]].markers > 0
        return has_supply and has_slot_for(view, view.player(context.seat), sector)

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        """Add the marker.

        During turns it is marked Used, which prevents a discard-and-regain loop.
        """
        sector = choice.sector or context.resolve_sector(context.step.sector)
        if self.can_have_effect(build_public_view(state), context, choice):
            add_markers(state, sector, -1)
            change_markers(state.get_player(context.seat), sector, 1, used=state.turn >= 0)
            if state.narrated:
                state.emit_public_event(
                    StepDone(context.seat, self.name, context.seat, element=sector)
                )

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        sector = choice.sector or context.resolve_sector(context.step.sector)
        return (
            valuator.estimate_element_value(context.seat, sector)
            if self.can_have_effect(view, context, choice)
            else 0.0
        )
