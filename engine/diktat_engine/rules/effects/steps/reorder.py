"""The owner cuts a stack in secret, so that what others knew of its order is void.

Protected and promoted agents are pinned to their positions. Their marks are public, so a mark
that moved with its agent would reveal the cut.
"""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep
from diktat_engine.model.pieces import EMISSARY
from diktat_engine.model.view import AgentMark, MarkKind, View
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
    list_agent_options,
)
from diktat_engine.rules.effects.valuators import PositionValuator
from diktat_engine.state.board import replace_stack
from diktat_engine.state.game_state import GameState


class ReorderStep(StepKind):
    name: ClassVar[str] = "reorder"
    keys: ClassVar[tuple[str, ...]] = ("sector",)
    question: ClassVar[LocalizedText] = LocalizedText(
        "Cut which stack? The agent that you choose goes on top, with those below it. "
        "Protected and promoted agents do not move.",
        "Quelle pile couper\u00a0? L\u2019agent choisi passe dessus, avec ceux qui le suivent. "
        "Les agents protégés ou comptés comme Émissaires ne bougent pas.",
    )
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} reorders stack {stack} in {sector}.", "{seat} réordonne sa pile {stack} ({sector})."
    )
    baseline_value: ClassVar[float] = 0.7

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText(
            "reorder {stack}{place} in secret", "réordonnez en secret {stack}{place}"
        )
        return text.format(
            stack=format_one_of(STACK, step.who), place=format_location(step.sector, names)
        )

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        return list_agent_options(view, context)

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        stack = get_chosen_stack_view(view, choice)
        pinned = _get_pinned_positions(stack.marks, view.revision)
        return choice.position not in pinned and len(stack.team) - len(pinned) > 1

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        stack = get_chosen_stack(state, choice)
        pinned = _get_pinned_positions(stack.marks, state.setup.revision)
        team = _cut_team(stack.team, choice.position, pinned)
        looks = tuple([look for look in stack.looks if look.position in pinned])
        marks = tuple([mark for mark in stack.marks if mark.position in pinned])
        replace_stack(state, stack, team, looks, marks)
        if state.narrated:
            event = StepDone(
                context.seat, self.name, context.seat, stack.sector, stack.number, team=team
            )
            state.emit_private_event((context.seat,), event)

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        stack = get_chosen_stack_view(view, choice)
        pinned = _get_pinned_positions(stack.marks, view.revision)
        known = [look.position for look in stack.looks] + stack.positions(MarkKind.REVEALED)
        team = _cut_team(stack.team, choice.position, pinned)
        hidden = [p for p in known if stack.team[p - 1] == EMISSARY and team[p - 1] != EMISSARY]
        lost_count = len([p for p in stack.positions(MarkKind.PROMOTED) if p not in pinned])
        presence_value = valuator.estimate_emissary_value(context.seat, stack.sector, -lost_count)
        return presence_value - len(hidden) * valuator.estimate_exposure_value(stack)


def _get_pinned_positions(marks: tuple[AgentMark, ...], revision: int) -> set[int]:
    """Return the positions that a cut does not move. Revision 1 pins none, and drops all marks."""
    if revision == 1:
        return set()
    return {mark.position for mark in marks if mark.kind is not MarkKind.REVEALED}


def _cut_team(team: str, top_position: int, pinned: set[int]) -> str:
    """Rotate the agents outside `pinned`, so that the one at `top_position` is their first."""
    positions = [position for position in range(1, len(team) + 1) if position not in pinned]
    sources = [p for p in positions if p >= top_position] + [
        p for p in positions if p < top_position
    ]
    agents = list(team)
    for index, position in enumerate(positions):
        agents[position - 1] = team[sources[index] - 1]
    return "".join(agents)
