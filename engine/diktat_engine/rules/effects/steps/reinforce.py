"""An agent from behind the owner's screen goes, unseen, under one of their stacks."""

from typing import ClassVar, Final

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep
from diktat_engine.model.pieces import CITIZEN, EMISSARY, GUARD, ONE_PIECE, Gain, Piece
from diktat_engine.model.view import View
from diktat_engine.rules.effects.holdings import may_hold_any
from diktat_engine.rules.effects.phrases import (
    STACK,
    LocalizedText,
    SectorNames,
    format_location,
    format_one_of,
)
from diktat_engine.rules.effects.step_kind import StepContext, StepKind
from diktat_engine.rules.effects.targets import (
    get_chosen_stack,
    get_chosen_stack_view,
    list_stack_options,
)
from diktat_engine.rules.effects.valuators import PositionValuator
from diktat_engine.state.board import replace_stack
from diktat_engine.state.game_state import GameState

_AGENTS: Final = {Piece.CITIZEN: CITIZEN, Piece.GUARD: GUARD, Piece.EMISSARY: EMISSARY}
_UNSENT_VALUE_FRACTION: Final = 0.5
"""The fraction of its value that an unsent agent has, since sending it costs a pawn."""


class ReinforceStep(StepKind):
    name: ClassVar[str] = "reinforce"
    keys: ClassVar[tuple[str, ...]] = ("sector",)
    question: ClassVar[LocalizedText] = LocalizedText(
        "Add which agent, under which stack?", "Quel agent, sous quelle pile\u00a0?"
    )
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} adds an agent to stack {stack} in {sector}.",
        "{seat} ajoute un agent à sa pile {stack} ({sector}).",
    )
    baseline_value: ClassVar[float] = 1.2

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText(
            "slip an agent from your screen under {stack}{place}",
            "glissez un agent de votre réserve sous {stack}{place}",
        )
        return text.format(
            stack=format_one_of(STACK, step.who), place=format_location(step.sector, names)
        )

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        stacks = list_stack_options(view, context)
        return [Choose(sector=s.sector, stack=s.stack, piece=p) for s in stacks for p in _AGENTS]

    def get_option_cost(self, context: StepContext, choice: Choose) -> Gain:
        assert choice.piece is not None
        return Gain(ONE_PIECE[choice.piece])

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        return may_hold_any(view, context.seat, self.get_option_cost(context, choice))

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        assert choice.piece is not None
        stack, agent, player = (
            get_chosen_stack(state, choice),
            _AGENTS[choice.piece],
            state.get_player(context.seat),
        )
        player.screen = player.screen.minus(ONE_PIECE[choice.piece])
        replace_stack(state, stack, stack.team + agent, stack.looks, stack.marks)
        if state.narrated:
            fields = (context.seat, self.name, context.seat, stack.sector, stack.number)
            state.emit_private_event((context.seat,), StepDone(*fields, team=agent))

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        cost_value = (
            valuator.estimate_loss_value(context.seat, self.get_option_cost(context, choice))
            * _UNSENT_VALUE_FRACTION
        )
        if choice.piece is Piece.EMISSARY:
            return cost_value + valuator.estimate_emissary_value(context.seat, choice.sector, 1.0)
        stack = get_chosen_stack_view(view, choice)
        return (
            cost_value
            - valuator.estimate_exposure_value(stack)
            * valuator.estimate_emissary_count(stack)
            / (len(stack.team) + 1) ** 2
        )
