"""A stack goes back behind its owner's screen, unseen."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep, Who
from diktat_engine.model.pieces import ONE_PIECE, Gain, Piece, count_agents
from diktat_engine.model.view import View
from diktat_engine.rules.effects.phrases import (
    STACK,
    LocalizedText,
    SectorNames,
    format_location,
    format_one_of,
)
from diktat_engine.rules.effects.step_kind import ALL_TARGETS, StepContext, StepKind
from diktat_engine.rules.effects.targets import (
    get_chosen_stack,
    get_chosen_stack_view,
    list_stack_options,
)
from diktat_engine.rules.effects.valuators import BaselineValuator, PositionValuator
from diktat_engine.state.board import remove_stack
from diktat_engine.state.game_state import GameState


class RecallStep(StepKind):
    name: ClassVar[str] = "recall"
    keys: ClassVar[tuple[str, ...]] = ("sector",)
    allowed_targets: ClassVar[tuple[Who, ...]] = ALL_TARGETS
    question: ClassVar[LocalizedText] = LocalizedText(
        "Send which stack home?", "Quelle pile renvoyer\u00a0?"
    )
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} sends {other}'s stack {stack} home from {sector}.",
        "{seat} renvoie la pile {stack} ({other}, {sector}) derrière son paravent.",
    )

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText(
            "send {stack}{place} home", "renvoyez {stack}{place} derrière son paravent"
        )
        return text.format(
            stack=format_one_of(STACK, step.who), place=format_location(step.sector, names)
        )

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        return list_stack_options(view, context)

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        stack = get_chosen_stack(state, choice)
        owner = state.get_player(stack.owner)
        remove_stack(state, stack)
        owner.screen = owner.screen.plus(count_agents(stack.team))  # The tally counts them already.
        if state.narrated:
            state.emit_public_event(
                StepDone(context.seat, self.name, stack.owner, stack.sector, stack.number)
            )

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        stack = get_chosen_stack_view(view, choice)
        emissaries = valuator.estimate_emissary_count(stack)
        recovered_value = (
            valuator.estimate_gain_value(stack.owner, Gain(ONE_PIECE[Piece.EMISSARY])) * emissaries
        )
        return (
            valuator.estimate_emissary_value(stack.owner, stack.sector, -emissaries)
            + recovered_value / 2
        )

    def estimate_baseline_value(self, step: EffectStep, valuator: BaselineValuator) -> float:
        return 0.5 if step.who is Who.ME else 4.5
