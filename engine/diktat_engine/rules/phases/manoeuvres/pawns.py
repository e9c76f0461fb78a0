"""Spending a pawn, which every manoeuvre does."""

from diktat_engine.model.view import Manoeuvre
from diktat_engine.state.game_state import GameState, Player


def spend_pawn(state: GameState, player: Player, manoeuvre: Manoeuvre) -> None:
    player.pawns -= 1
    player.manoeuvres += (manoeuvre,)
    state.pawn_spent = True
