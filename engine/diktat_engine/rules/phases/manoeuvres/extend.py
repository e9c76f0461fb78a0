"""Extend influence: gain 1 PP, and 1 more for an agent or a token discarded in secret."""

from typing import Final

from diktat_engine.events import InfluenceExtended
from diktat_engine.model.actions import Action, Extend
from diktat_engine.model.constants import DISCARD_PP, EXTEND_PP
from diktat_engine.model.pieces import NO_PIECES, ONE_PIECE, Piece, Pieces
from diktat_engine.model.view import Manoeuvre, ManoeuvreKind
from diktat_engine.rules.phases.manoeuvres.pawns import spend_pawn
from diktat_engine.state.costs import check_can_pay
from diktat_engine.state.game_state import GameState, Player

EXTEND: Final = Extend()
_ACTIONS: Final[list[tuple[Action, ...]]] = [
    (EXTEND, *[Extend(piece) for bit, piece in enumerate(Piece) if held >> bit & 1])
    for held in range(2 ** len(Piece))
]
"""The legal `Extend` actions, indexed by a bit mask of the kinds held, in `Piece` order."""

_EXTENDED: Final = Manoeuvre(ManoeuvreKind.EXTEND)
_DISCARDED: Final = Manoeuvre(ManoeuvreKind.EXTEND, discarded=True)


def list_extend_actions(player: Player) -> tuple[Action, ...]:
    screen = player.screen
    return _ACTIONS[
        (1 if screen.citizen else 0)
        + (2 if screen.guard else 0)
        + (4 if screen.emissary else 0)
        + (8 if screen.spy else 0)
        + (16 if screen.assassin else 0)
    ]


def check_extend(player: Player, action: Extend) -> Pieces:
    """Validate `action`, and return the pieces to discard."""
    if action.discard is None:
        return NO_PIECES
    cost = ONE_PIECE[action.discard]
    check_can_pay(player, cost)
    return cost


def extend_influence(state: GameState, player: Player, action: Extend, cost: Pieces) -> None:
    piece = action.discard
    discarded = piece is not None
    pp = DISCARD_PP if discarded else EXTEND_PP
    spend_pawn(state, player, _DISCARDED if discarded else _EXTENDED)
    player.add_public_pp(pp)
    if discarded:
        player.screen = player.screen.minus(cost)
    if state.narrated:
        state.emit_private_event(
            (player.seat,), InfluenceExtended(player.seat, pp, discarded, piece)
        )
