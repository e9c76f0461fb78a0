"""The effect's own card leaves the game, or one of its markers goes back to its sector."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep
from diktat_engine.model.view import View
from diktat_engine.rules.effects.phrases import LocalizedText, SectorNames
from diktat_engine.rules.effects.step_kind import StepContext, StepKind
from diktat_engine.rules.effects.valuators import PositionValuator
from diktat_engine.rules.trades.offers import lapse_offers_by
from diktat_engine.state.board import add_markers
from diktat_engine.state.elements import change_markers, remove_card
from diktat_engine.state.game_state import GameState


class DiscardStep(StepKind):
    name: ClassVar[str] = "discard"
    owners: ClassVar[tuple[str, ...]] = ("card", "marker")
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{other} discards {element}.", "{other} défausse {element}."
    )

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        return LocalizedText("discard this", "défaussez cet Élément")

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        if isinstance(context.element, str):
            return context.element in [slot.sector for slot in view.player(context.seat).slots]
        return context.element in [card.number for player in view.players for card in player.cards]

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        """Discard the element. A card is discarded from its current owner, even after a trade."""
        element = context.element
        for player in state.players:
            if isinstance(element, int) and element in [card.number for card in player.cards]:
                remove_card(player, element)
                state.discarded_cards += (element,)
            elif (
                isinstance(element, str)
                and player.seat == context.seat
                and player.find_slot(element)
            ):
                change_markers(player, element, -1)
                add_markers(state, element, 1)
            else:
                continue
            lapse_offers_by(state, player.seat)
            if state.narrated:
                state.emit_public_event(
                    StepDone(context.seat, self.name, player.seat, element=element)
                )

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        return -valuator.estimate_element_value(context.seat, context.element)
