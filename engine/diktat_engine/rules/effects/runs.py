"""Runs of looks and strikes, begun by a manoeuvre or an ability."""

from typing import Final

from diktat_engine.events import RunBegan, RunStopped
from diktat_engine.model.choices import LOOK, STRIKE
from diktat_engine.model.view import RunKind
from diktat_engine.state.game_state import GameState, Player

LOOK_RUN: Final = RunKind.LOOKS
STRIKE_RUN: Final = RunKind.STRIKES


def begin_run(state: GameState, player: Player, kind: RunKind, allowance: int) -> None:
    """Start a run whose `allowance` is fixed and public (R7)."""
    state.run_kind = kind
    state.run_remaining = allowance
    if state.narrated:
        state.emit_public_event(RunBegan(player.seat, kind, allowance))


def continue_run(state: GameState) -> bool:
    """Prompt for the run's next look or strike. Return false if no target remains."""
    seat = state.players[state.turn].seat
    if state.run_kind is LOOK_RUN:
        state.request_choice(LOOK, seat)
        return True
    for stack in state.stacks:
        if stack.owner != seat:
            state.request_choice(STRIKE, seat)
            return True
    state.run_remaining = 0  # R5: nobody is left to strike.
    return False


def stop_run(state: GameState, player: Player) -> None:
    state.run_remaining = 0
    if state.narrated:
        state.emit_public_event(RunStopped(player.seat))
