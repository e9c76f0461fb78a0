"""Checks that a player can pay for a manoeuvre, a bid or a trade."""

from diktat_engine.model.errors import Reason, Refusal, make_refusal
from diktat_engine.model.pieces import Gain, Pieces
from diktat_engine.state.game_state import Player


def check_can_pay(player: Player, cost: Pieces) -> None:
    """Raise `Refusal` unless `player` holds `cost`. Only `player` may see the message."""
    if player.screen.covers(cost):
        return
    for piece, needed in cost.counts().items():
        held = getattr(player.screen, piece)
        if held < needed:
            raise _make_shortage_refusal(piece, needed, held)


def check_can_afford(player: Player, cost: Gain) -> None:
    """Raise `Refusal` unless `player` holds the pieces and the VP of `cost`."""
    check_can_pay(player, cost.pieces)
    if player.vp < cost.vp:
        raise _make_shortage_refusal("vp", cost.vp, player.vp)


def can_afford(player: Player, cost: Gain) -> bool:
    return player.screen.covers(cost.pieces) and player.vp >= cost.vp


def _make_shortage_refusal(piece: str, needed: int, held: int) -> Refusal:
    return make_refusal(
        Reason.NOT_ENOUGH_PIECES,
        "That needs {needed} {piece}, and you have {held}.",
        piece=piece,
        needed=needed,
        held=held,
    )
