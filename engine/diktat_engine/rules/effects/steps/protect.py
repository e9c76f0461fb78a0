"""A strike at the agent removes its protection instead, and ends the strikes."""

from typing import ClassVar

from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep
from diktat_engine.model.pieces import EMISSARY
from diktat_engine.model.view import MarkKind, View
from diktat_engine.rules.effects.phrases import (
    AGENT,
    LocalizedText,
    SectorNames,
    format_location,
    format_one_of,
)
from diktat_engine.rules.effects.step_kind import StepContext, StepKind
from diktat_engine.rules.effects.targets import add_mark, get_chosen_stack_view, list_agent_options
from diktat_engine.rules.effects.valuators import PositionValuator
from diktat_engine.state.game_state import GameState


class ProtectStep(StepKind):
    name: ClassVar[str] = "protect"
    keys: ClassVar[tuple[str, ...]] = ("sector",)
    question: ClassVar[LocalizedText] = LocalizedText(
        "Protect which agent?", "Quel agent protéger\u00a0?"
    )
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} protects agent {position} of stack {stack} in {sector}.",
        "{seat} protège l\u2019agent {position} de sa pile {stack} ({sector}).",
    )
    baseline_value: ClassVar[float] = 1.0

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText(
            "protect {agent}{place} from one strike, which ends the strikes",
            "protégez {agent}{place} d\u2019un assassinat, qui met fin à la série",
        )
        return text.format(
            agent=format_one_of(AGENT, step.who), place=format_location(step.sector, names)
        )

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        return list_agent_options(view, context, excluded_mark=MarkKind.PROTECTED)

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        add_mark(state, context, choice, MarkKind.PROTECTED)

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        stack, position = get_chosen_stack_view(view, choice), choice.position
        if stack.team[position - 1] != EMISSARY and position not in stack.positions(
            MarkKind.PROMOTED
        ):
            return 0.0
        is_known = position in [look.position for look in stack.looks] + [
            mark.position for mark in stack.marks
        ]
        return -valuator.estimate_exposure_value(stack) / (1 if is_known else len(stack.team))
