"""Develop the cabal: pay PP and gain 1 VP."""

from typing import Final

from diktat_engine.events import CabalDeveloped
from diktat_engine.model.pieces import Pieces
from diktat_engine.model.view import Manoeuvre, ManoeuvreKind
from diktat_engine.rules.effects.standing import get_develop_cost
from diktat_engine.rules.phases.manoeuvres.pawns import spend_pawn
from diktat_engine.state.costs import check_can_pay
from diktat_engine.state.game_state import GameState, Player

_DEVELOPED: Final = Manoeuvre(ManoeuvreKind.DEVELOP)


def can_develop(state: GameState, player: Player) -> bool:
    return player.screen.pp >= get_develop_cost(state, player)


def check_develop(state: GameState, player: Player) -> None:
    check_can_pay(player, Pieces(pp=get_develop_cost(state, player)))


def develop_cabal(state: GameState, player: Player) -> None:
    cost = get_develop_cost(state, player)
    spend_pawn(state, player, _DEVELOPED)
    player.add_public_pp(-cost)
    player.vp += 1
    if state.narrated:
        state.emit_public_event(CabalDeveloped(player.seat, cost))
