"""An agent counts as an Emissary in Resolution. To a strike it is still what it was."""

from typing import ClassVar

from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep
from diktat_engine.model.pieces import EMISSARY, GUARD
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


class PromoteStep(StepKind):
    name: ClassVar[str] = "promote"
    keys: ClassVar[tuple[str, ...]] = ("sector",)
    question: ClassVar[LocalizedText] = LocalizedText(
        "Which agent counts as an Emissary?", "Quel agent compte comme un Émissaire\u00a0?"
    )
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} makes agent {position} of stack {stack} in {sector} count as an Emissary.",
        "{seat} compte l\u2019agent {position} de sa pile {stack} ({sector}) comme Émissaire.",
    )
    baseline_value: ClassVar[float] = 3.5

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText(
            "count {agent}{place} as an Emissary in Resolution",
            "comptez {agent}{place} comme un Émissaire à la Résolution",
        )
        return text.format(
            agent=format_one_of(AGENT, step.who), place=format_location(step.sector, names)
        )

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        return list_agent_options(view, context, excluded_mark=MarkKind.PROMOTED)

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        return get_chosen_stack_view(view, choice).team[choice.position - 1] != EMISSARY

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        add_mark(state, context, choice, MarkKind.PROMOTED)

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        agent = get_chosen_stack_view(view, choice).team[choice.position - 1]
        if agent == EMISSARY:
            return 0.0
        return valuator.estimate_emissary_value(context.seat, choice.sector, 1.0) * (
            1.0 if agent == GUARD else 0.9
        )
