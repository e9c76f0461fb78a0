"""A marker changes hands as in a trade, if its taker has a slot for it."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep, Who
from diktat_engine.model.view import View
from diktat_engine.rules.effects.phrases import MARKER, LocalizedText, SectorNames, format_one_of
from diktat_engine.rules.effects.step_kind import OPPONENT_TARGETS, StepContext, StepKind
from diktat_engine.rules.effects.targets import has_slot_for
from diktat_engine.rules.effects.valuators import PositionValuator
from diktat_engine.rules.trades.offers import lapse_offers_by
from diktat_engine.state.elements import change_markers
from diktat_engine.state.game_state import GameState
from diktat_engine.views.conditions import resolve_players


class StealMarkerStep(StepKind):
    name: ClassVar[str] = "steal_marker"
    allowed_targets: ClassVar[tuple[Who, ...]] = OPPONENT_TARGETS
    question: ClassVar[LocalizedText] = LocalizedText(
        "Take which marker?", "Quel marqueur prendre\u00a0?"
    )
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} takes {element} from {other}.", "{other} cède {element} à {seat}."
    )
    baseline_value: ClassVar[float] = 4.0

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        return LocalizedText("steal {marker}", "volez {marker}").format(
            marker=format_one_of(MARKER, step.who)
        )

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        return [
            Choose(seat=opponent.seat, element=slot.sector)
            for opponent in resolve_players(view, context, context.step.who)
            for slot in opponent.slots
            if has_slot_for(view, view.player(context.seat), slot.sector)
        ]

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        opponent = state.get_player(choice.seat)
        [slot] = [slot for slot in opponent.slots if slot.sector == choice.element]
        lapse_offers_by(state, opponent.seat)
        change_markers(opponent, slot.sector, -1)
        change_markers(state.get_player(context.seat), slot.sector, 1, slot.used)
        if state.narrated:
            state.emit_public_event(
                StepDone(context.seat, self.name, opponent.seat, element=slot.sector)
            )

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        assert choice.element is not None
        return valuator.estimate_element_value(
            context.seat, choice.element
        ) - valuator.estimate_element_value(choice.seat, choice.element)
