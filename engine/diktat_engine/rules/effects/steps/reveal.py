"""A stack is turned face up, for all to see."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep, Who
from diktat_engine.model.pieces import EMISSARY
from diktat_engine.model.view import AgentMark, MarkKind, View
from diktat_engine.rules.effects.phrases import (
    STACK,
    LocalizedText,
    SectorNames,
    format_location,
    format_one_of,
)
from diktat_engine.rules.effects.step_kind import OPPONENT_TARGETS, StepContext, StepKind
from diktat_engine.rules.effects.targets import (
    get_chosen_stack,
    get_chosen_stack_view,
    list_stack_options,
)
from diktat_engine.rules.effects.valuators import PositionValuator
from diktat_engine.state.board import replace_stack
from diktat_engine.state.game_state import GameState


class RevealStep(StepKind):
    name: ClassVar[str] = "reveal"
    keys: ClassVar[tuple[str, ...]] = ("sector",)
    allowed_targets: ClassVar[tuple[Who, ...]] = OPPONENT_TARGETS
    question: ClassVar[LocalizedText] = LocalizedText(
        "Reveal which stack?", "Quelle pile révéler\u00a0?"
    )
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} reveals {other}'s stack {stack} in {sector}: {team}.",
        "{seat} révèle la pile {stack} ({other}, {sector})\u00a0: {team}.",
    )
    baseline_value: ClassVar[float] = 1.8

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText("reveal {stack}{place} to all", "révélez à tous {stack}{place}")
        return text.format(
            stack=format_one_of(STACK, step.who), place=format_location(step.sector, names)
        )

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        return list_stack_options(view, context)

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        stack = get_chosen_stack_view(view, choice)
        return len(stack.positions(MarkKind.REVEALED)) < len(stack.team)

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        stack = get_chosen_stack(state, choice)
        marks = [mark for mark in stack.marks if mark.kind is not MarkKind.REVEALED]
        marks += [AgentMark(MarkKind.REVEALED, index + 1) for index in range(len(stack.team))]
        replace_stack(state, stack, stack.team, stack.looks, tuple(marks))
        if state.narrated:
            location = (stack.sector, stack.number)
            state.emit_public_event(
                StepDone(context.seat, self.name, stack.owner, *location, team=stack.team)
            )

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        stack = get_chosen_stack_view(view, choice)
        unseen = valuator.estimate_emissary_count(stack) - stack.team.count(EMISSARY)
        return max(unseen, 0.0) * valuator.estimate_exposure_value(stack)
