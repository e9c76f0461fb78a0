"""Queries and updates of the sectors' stacks and marker supplies."""

from diktat_engine.model.actions import AtAgent
from diktat_engine.model.errors import Reason, make_refusal
from diktat_engine.model.pack import Pack, Sector
from diktat_engine.model.values import make_named_tuple
from diktat_engine.model.view import AgentMark, Look, Supply
from diktat_engine.state.game_state import GameState, Stack


def get_sector(state: GameState, sector: str) -> Sector:
    found = state.pack.sector_by_id.get(sector)
    if found is None:
        raise make_refusal(Reason.UNKNOWN_SECTOR, "There is no sector {sector}.", sector=sector)
    return found


def get_sector_stacks(state: GameState, sector: str) -> list[Stack]:
    return [stack for stack in state.stacks if stack.sector == sector]


def get_target_stack(state: GameState, action: AtAgent) -> Stack:
    """Return the stack that holds the agent targeted by `action`, or raise `Refusal`."""
    for stack in state.stacks:
        if stack.number == action.stack and stack.sector == action.sector:
            if 1 <= action.position <= len(stack.team):
                return stack
            break
    get_sector(state, action.sector)
    raise make_refusal(
        Reason.NO_SUCH_AGENT,
        "There is no agent at {sector}/{stack}/{position}.",
        sector=action.sector,
        stack=action.stack,
        position=action.position,
    )


def place_stack(
    state: GameState,
    sector: str,
    owner: str,
    team: str,
    looks: tuple[Look, ...] = (),
    marks: tuple[AgentMark, ...] = (),
) -> Stack:
    number = 1
    for older in state.stacks:
        if older.sector == sector:
            number += 1
    stack = Stack(sector, number, owner, team, looks, marks)
    state.stacks += (stack,)
    if stack.number == state.rules.stacks_per_sector:
        state.available_sectors = tuple([s for s in state.available_sectors if s != sector])
    return stack


def record_look(state: GameState, stack: Stack, seat: str, position: int) -> None:
    for look in stack.looks:
        if look.position == position and look.seat == seat:
            return
    looks = stack.looks + (make_named_tuple(Look, (seat, position)),)  # noqa: RUF005  Quicker than unpacking.
    replace_stack(state, stack, stack.team, looks, stack.marks)


def remove_agent(state: GameState, stack: Stack, position: int) -> None:
    """Remove the agent at `position`, and shift the looks and marks below it up by one."""
    if len(stack.team) == 1:
        remove_stack(state, stack)
        return
    looks, marks = stack.looks, stack.marks
    if looks:
        remaining_looks = [look for look in looks if look.position != position]
        looks = tuple(
            k if k.position < position else Look(k.seat, k.position - 1) for k in remaining_looks
        )
    if marks:
        remaining_marks = [mark for mark in marks if mark.position != position]
        marks = tuple(
            m if m.position < position else AgentMark(m.kind, m.position - 1)
            for m in remaining_marks
        )
    replace_stack(state, stack, stack.team[: position - 1] + stack.team[position:], looks, marks)


def update_available_sectors(state: GameState) -> None:
    """Recompute `state.available_sectors`, the sectors that can accept a stack."""
    sectors = state.pack.open_sectors
    if state.stacks or state.closed_sectors:
        full_sectors = [s.sector for s in state.stacks if s.number == state.rules.stacks_per_sector]
        sectors = tuple(
            [s for s in sectors if s not in full_sectors and s not in state.closed_sectors]
        )
    state.available_sectors = sectors


def build_initial_supply(pack: Pack) -> tuple[Supply, ...]:
    return tuple(
        [Supply(sector.id, sector.markers) for sector in pack.sectors if not sector.closed]
    )


def get_supply_count(state: GameState, sector: str) -> int:
    return state.supply[state.pack.open_index[sector]].markers


def add_markers(state: GameState, sector: str, markers: int) -> None:
    old = state.supply[state.pack.open_index[sector]]
    new = make_named_tuple(Supply, (sector, old.markers + markers))
    state.supply = tuple(new if supply is old else supply for supply in state.supply)


def replace_stack(
    state: GameState, old: Stack, team: str, looks: tuple[Look, ...], marks: tuple[AgentMark, ...]
) -> None:
    target = old.target if len(team) == len(old.team) else None
    new = Stack(old.sector, old.number, old.owner, team, looks, marks, target)
    state.stacks = tuple(new if stack is old else stack for stack in state.stacks)


def remove_stack(state: GameState, removed: Stack) -> None:
    """Remove the stack `removed`, and renumber the newer stacks of its sector (R3)."""
    stacks = []
    for stack in state.stacks:
        if stack.sector != removed.sector or stack.number < removed.number:
            stacks.append(stack)
        elif stack is not removed:
            number, looks, marks = stack.number - 1, stack.looks, stack.marks
            stacks.append(Stack(stack.sector, number, stack.owner, stack.team, looks, marks))
    state.stacks = tuple(stacks)
    if state.turn >= 0:
        update_available_sectors(state)
