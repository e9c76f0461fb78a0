"""A stack goes to a sector that has room, with its looks and marks."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep, Who
from diktat_engine.model.view import View
from diktat_engine.rules.effects.phrases import (
    STACK,
    LocalizedText,
    SectorNames,
    format_one_of,
    format_sector,
)
from diktat_engine.rules.effects.step_kind import ALL_TARGETS, StepContext, StepKind
from diktat_engine.rules.effects.targets import (
    can_accept_stack,
    get_chosen_stack,
    get_chosen_stack_view,
    list_stack_options,
)
from diktat_engine.rules.effects.valuators import PositionValuator
from diktat_engine.state.board import place_stack, remove_stack
from diktat_engine.state.game_state import GameState


class MoveStep(StepKind):
    name: ClassVar[str] = "move"
    keys: ClassVar[tuple[str, ...]] = ("sector",)
    required_keys: ClassVar[tuple[str, ...]] = ("sector",)
    allowed_targets: ClassVar[tuple[Who, ...]] = ALL_TARGETS
    question: ClassVar[LocalizedText] = LocalizedText(
        "Move which stack?", "Quelle pile déplacer\u00a0?"
    )
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} moves {other}'s stack {stack} from {sector} to {destination}.",
        "{seat} déplace la pile {stack} ({other}, {sector}) vers {destination}.",
    )
    baseline_value: ClassVar[float] = 2.5

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText("move {stack} to {sector}", "déplacez {stack} vers {sector}")
        return text.format(
            stack=format_one_of(STACK, step.who), sector=format_sector(step.sector, names)
        )

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        destination = context.resolve_sector(context.step.sector)
        if not can_accept_stack(view, destination):
            return []
        return [
            option
            for option in list_stack_options(view, context, True)
            if option.sector != destination
        ]

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        stack, destination = (
            get_chosen_stack(state, choice),
            context.resolve_sector(context.step.sector),
        )
        remove_stack(state, stack)
        place_stack(state, destination, stack.owner, stack.team, stack.looks, stack.marks)
        if state.narrated:
            location = (stack.sector, stack.number, 0, destination)
            state.emit_public_event(StepDone(context.seat, self.name, stack.owner, *location))

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        stack = get_chosen_stack_view(view, choice)
        emissaries, destination = (
            valuator.estimate_emissary_count(stack),
            context.resolve_sector(context.step.sector),
        )
        departure_value = valuator.estimate_emissary_value(stack.owner, stack.sector, -emissaries)
        return departure_value + valuator.estimate_emissary_value(
            stack.owner, destination, emissaries
        )
