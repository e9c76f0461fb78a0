"""The legal targets of steps. The sector being resolved cannot be targeted."""

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.view import AgentMark, MarkKind, PlayerView, StackView, View
from diktat_engine.rules.effects.step_kind import StepContext
from diktat_engine.state.board import get_sector_stacks, replace_stack
from diktat_engine.state.game_state import GameState, Stack
from diktat_engine.views.conditions import resolve_players


def list_targetable_sectors(view: View) -> list[str]:
    resolving = view.contest.sector if view.contest else ""
    return [sector for sector in view.pack.open_sectors if sector != resolving]


def can_accept_stack(view: View, sector: str) -> bool:
    if sector in view.closed_sectors or sector not in list_targetable_sectors(view):
        return False
    return len(view.stacks_in(sector)) < view.rules.stacks_per_sector


def has_slot_for(view: View, player: PlayerView, sector: str) -> bool:
    held = [slot.sector for slot in player.slots]
    return sector in held or len(held) < view.rules.influence_slots


def list_stack_options(view: View, context: StepContext, anywhere: bool = False) -> list[Choose]:
    """Return a choice for each stack of the step's `who`, in its `sector` unless `anywhere`."""
    owners = [player.seat for player in resolve_players(view, context, context.step.who)]
    sector, targetable_sectors = (
        "" if anywhere else context.resolve_sector(context.step.sector),
        list_targetable_sectors(view),
    )
    return [
        Choose(sector=stack.sector, stack=stack.stack)
        for stack in view.stacks
        if stack.owner in owners
        and sector in ("", stack.sector)
        and stack.sector in targetable_sectors
    ]


def list_agent_options(
    view: View, context: StepContext, excluded_mark: MarkKind | None = None
) -> list[Choose]:
    options = []
    for stack_option in list_stack_options(view, context):
        stack = get_chosen_stack_view(view, stack_option)
        marked = [] if excluded_mark is None else stack.positions(excluded_mark)
        for position in range(1, len(stack.team) + 1):
            if position not in marked:
                options.append(
                    Choose(sector=stack_option.sector, stack=stack_option.stack, position=position)
                )
    return options


def get_chosen_stack_view(view: View, choice: Choose) -> StackView:
    return view.stacks_in(choice.sector)[choice.stack - 1]


def get_chosen_stack(state: GameState, choice: Choose) -> Stack:
    return get_sector_stacks(state, choice.sector)[choice.stack - 1]


def add_mark(state: GameState, context: StepContext, choice: Choose, kind: MarkKind) -> None:
    """Put a public mark of `kind` on the chosen agent."""
    stack = get_chosen_stack(state, choice)
    marks = (*stack.marks, AgentMark(kind, choice.position))
    replace_stack(state, stack, stack.team, stack.looks, marks)
    if state.narrated:
        location = (stack.sector, stack.number, choice.position)
        state.emit_public_event(StepDone(context.seat, context.step.kind, stack.owner, *location))
