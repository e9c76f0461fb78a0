"""The order of the phases. Each phase's logic is in `phases`."""

from typing import Final

from diktat_engine.events import Ending
from diktat_engine.model.setup import Setup
from diktat_engine.model.view import Phase
from diktat_engine.rules.effects.interpreter import continue_effects
from diktat_engine.rules.game_end import end_game, is_target_reached
from diktat_engine.rules.phases.development import run_development
from diktat_engine.rules.phases.end_of_cycle import end_cycle
from diktat_engine.rules.phases.manoeuvres.turns import continue_manoeuvres
from diktat_engine.rules.phases.opportunities import deal_opportunities
from diktat_engine.rules.phases.resolution.sectors import begin_resolution, continue_resolution
from diktat_engine.state.board import build_initial_supply
from diktat_engine.state.game_state import GameState, Player

# These are read for every action, and enum attribute access is slow in pure Python.
_MANOEUVRES: Final = Phase.MANOEUVRES
_RESOLUTION: Final = Phase.RESOLUTION


def begin_game(setup: Setup, narrated: bool) -> GameState:
    """Create the initial state, and advance it to the first question."""
    pack = setup.pack
    state = GameState(setup, [Player(pack.faction_by_id[seat]) for seat in setup.seats])
    state.narrated = narrated
    state.supply = build_initial_supply(pack)
    highest_ranked = state.players[0]
    for player in state.players:
        if player.faction.rank > highest_ranked.faction.rank:
            highest_ranked = player
    state.administrator = highest_ranked.seat
    advance_game(state)
    return state


def advance_game(state: GameState) -> None:
    """Run automatic steps until a player must act or the game is over."""
    state.question = None
    has_next_step, sudden_death = True, state.rules.sudden_death
    while True:
        if sudden_death and not state.winners and is_target_reached(state):
            end_game(state, Ending.SUDDEN_DEATH)  # R16: the game ends immediately.
            return
        if not has_next_step:
            return
        has_next_step = _run_automatic_step(state)


def _run_automatic_step(state: GameState) -> bool:
    """Run one automatic step, and return whether another follows."""
    if state.pending:
        return not continue_effects(state)
    phase = state.phase
    if phase is _MANOEUVRES:
        if continue_manoeuvres(state):
            return False
        state.phase = Phase.RESOLUTION
        begin_resolution(state)
    elif phase is _RESOLUTION:
        if continue_resolution(state):
            return state.question is None
        state.phase = Phase.END_OF_CYCLE
    elif phase is Phase.END_OF_CYCLE:
        end_cycle(state)
        if is_target_reached(state) or state.cycle == state.rules.cycles:
            end_game(
                state, Ending.VICTORY_POINTS if is_target_reached(state) else Ending.LAST_CYCLE
            )
            return False
        state.phase = Phase.OPPORTUNITIES
    elif phase is Phase.OPPORTUNITIES:
        deal_opportunities(state)
        state.phase = Phase.DEVELOPMENT
    else:
        run_development(state)
        state.phase = Phase.MANOEUVRES
    return True
