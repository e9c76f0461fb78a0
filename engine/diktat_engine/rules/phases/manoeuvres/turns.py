"""The turn order, and the legal choices on a turn."""

from typing import Final

from diktat_engine.events import FirstNamed
from diktat_engine.model.actions import Action, Develop, First, Stop
from diktat_engine.model.choices import FIRST, LOOK, MANOEUVRE, STRIKE, Choices
from diktat_engine.rules.effects.runs import continue_run
from diktat_engine.rules.phases.manoeuvres.abilities import list_ability_actions
from diktat_engine.rules.phases.manoeuvres.assassinate import get_assassinate_choices
from diktat_engine.rules.phases.manoeuvres.develop import can_develop
from diktat_engine.rules.phases.manoeuvres.extend import EXTEND, list_extend_actions
from diktat_engine.rules.phases.manoeuvres.send import get_send_choices
from diktat_engine.rules.phases.manoeuvres.spy import get_spy_choices
from diktat_engine.state.board import update_available_sectors
from diktat_engine.state.elements import get_effect_summary
from diktat_engine.state.game_state import GameState, Player

_DEVELOP: Final = Develop()
STOP: Final = Stop()


def get_first_choices(state: GameState) -> Choices:
    listed: list[Action] = [First(seat) for seat in state.setup.seats]
    return Choices(FIRST, listed[0], tuple(listed))


def set_first_player(state: GameState, player: Player, first: Player) -> None:
    state.turn = state.setup.seat_index[first.seat]
    if state.narrated:
        state.emit_public_event(FirstNamed(player.seat, first.seat))


def list_manoeuvres(state: GameState, player: Player) -> tuple[Action, ...]:
    listed = list_extend_actions(player)
    summary = get_effect_summary(state.pack, player)
    if can_develop(state, player):
        listed += (_DEVELOP,)
    if summary.abilities or summary.restricted_abilities:
        listed += list_ability_actions(state, player, summary)
    return listed


def get_manoeuvre_choices(state: GameState, player: Player) -> Choices:
    return Choices(
        MANOEUVRE,
        EXTEND,
        list_manoeuvres(state, player),
        get_send_choices(state, player),
        get_spy_choices(state),
        get_assassinate_choices(state, player),
    )


def get_look_choices(state: GameState) -> Choices:
    return Choices(LOOK, STOP, (STOP,), None, get_spy_choices(state))


def get_strike_choices(state: GameState, player: Player) -> Choices:
    return Choices(STRIKE, STOP, (STOP,), assassinate=get_assassinate_choices(state, player))


def continue_manoeuvres(state: GameState) -> bool:
    """Prompt for the phase's next choice. Return false if no pawn remains."""
    if state.turn < 0:
        update_available_sectors(state)
        state.request_choice(FIRST, state.administrator)
        return True
    if state.run_remaining and continue_run(state):
        return True
    if state.pawn_spent and not _pass_turn(state):
        return False
    state.request_choice(MANOEUVRE, state.players[state.turn].seat)
    return True


def _pass_turn(state: GameState) -> bool:
    """Pass the turn clockwise to the next player with a pawn (R2). Return false if none has one."""
    state.pawn_spent = False
    players, turn = state.players, state.turn
    for _ in players:
        turn = (turn + 1) % len(players)
        if players[turn].pawns:
            state.turn = turn
            return True
    state.turn = -1
    return False
