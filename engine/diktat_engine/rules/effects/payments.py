"""Public gains, costs and losses."""

from diktat_engine.model.pieces import NO_GAIN, Gain, Pieces
from diktat_engine.rules.trades.offers import lapse_offers_by
from diktat_engine.state.game_state import GameState, Player


def apply_gain(player: Player, gain: Gain) -> None:
    if gain is NO_GAIN:
        return
    player.add_public_pieces(gain.pieces)
    player.vp += gain.vp
    player.pawns += gain.pawns


def pay_cost(player: Player, cost: Gain) -> None:
    player.remove_public_pieces(cost.pieces)
    player.vp -= cost.vp


def collect_loss(state: GameState, player: Player, max_loss: Gain) -> Gain:
    """Remove and return `max_loss`, capped at the holdings of `player`.

    The player's offers lapse, since a maker must always be able to pay (R19).
    """
    lapse_offers_by(state, player.seat)
    requested, held = max_loss.pieces, player.screen
    pieces = Pieces(
        min(requested.citizen, held.citizen),
        min(requested.guard, held.guard),
        min(requested.emissary, held.emissary),
        min(requested.spy, held.spy),
        min(requested.assassin, held.assassin),
        min(requested.pp, held.pp),
    )
    taken = Gain(pieces, min(max_loss.vp, player.vp))
    pay_cost(player, taken)
    return taken
