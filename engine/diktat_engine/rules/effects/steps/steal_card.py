"""A card changes hands as in a trade: it pays no VP, and keeps its Used mark."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep, Who
from diktat_engine.model.view import View
from diktat_engine.rules.effects.phrases import CARD, LocalizedText, SectorNames, format_one_of
from diktat_engine.rules.effects.step_kind import OPPONENT_TARGETS, StepContext, StepKind
from diktat_engine.rules.effects.valuators import PositionValuator
from diktat_engine.rules.trades.offers import lapse_offers_by
from diktat_engine.state.elements import remove_card
from diktat_engine.state.game_state import GameState
from diktat_engine.views.conditions import resolve_players


class StealCardStep(StepKind):
    name: ClassVar[str] = "steal_card"
    allowed_targets: ClassVar[tuple[Who, ...]] = OPPONENT_TARGETS
    question: ClassVar[LocalizedText] = LocalizedText(
        "Take which card?", "Quelle carte prendre\u00a0?"
    )
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} takes {element} from {other}.", "{other} cède {element} à {seat}."
    )
    baseline_value: ClassVar[float] = 4.0

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        return LocalizedText("steal {card}", "volez {card}").format(
            card=format_one_of(CARD, step.who)
        )

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        opponents = resolve_players(view, context, context.step.who)
        return [Choose(seat=p.seat, element=card.number) for p in opponents for card in p.cards]

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        assert isinstance(choice.element, int)
        _transfer_card(state, context, choice.seat, context.seat, choice.element)

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        assert choice.element is not None
        return valuator.estimate_element_value(
            context.seat, choice.element
        ) - valuator.estimate_element_value(choice.seat, choice.element)


class SwapCardStep(StealCardStep):
    name: ClassVar[str] = "swap_card"
    owners: ClassVar[tuple[str, ...]] = ("card",)
    question: ClassVar[LocalizedText] = LocalizedText(
        "Swap this card for which?", "Contre quelle carte échanger celle-ci\u00a0?"
    )
    baseline_value: ClassVar[float] = 2.0

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText("swap this card for {card}", "échangez cette carte contre {card}")
        return text.format(card=format_one_of(CARD, step.who))

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        is_owned = context.element in [card.number for card in view.player(context.seat).cards]
        return super().list_options(view, context) if is_owned else []

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        assert isinstance(context.element, int)
        super().apply(state, context, choice)
        _transfer_card(state, context, context.seat, choice.seat, context.element)

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        given_value = valuator.estimate_element_value(
            choice.seat, context.element
        ) - valuator.estimate_element_value(context.seat, context.element)
        return super().estimate_value(view, context, choice, valuator) + given_value


def _transfer_card(
    state: GameState, context: StepContext, giver: str, taker: str, card: int
) -> None:
    lapse_offers_by(state, giver)
    state.get_player(taker).cards += (remove_card(state.get_player(giver), card),)
    if state.narrated:
        state.emit_public_event(StepDone(taker, context.step.kind, giver, element=card))
