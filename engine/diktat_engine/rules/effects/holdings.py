"""Upper bounds on what a player holds, computed from public facts alone."""

from diktat_engine.model.pieces import Gain, count_agents
from diktat_engine.model.view import View


def may_hold_any(view: View, seat: str, goods: Gain) -> bool:
    """Return false if the public `view` proves that `seat` has no item of any kind in `goods`."""
    player, pieces = view.player(seat), goods.pieces
    if goods.vp and player.vp:
        return True
    if not (pieces.agents or pieces.spy or pieces.assassin or pieces.pp):
        return False
    for dealing in view.dealings:
        if seat in (dealing.first, dealing.second):
            return True  # The tally omits traded pieces, so it is not an upper bound.
    tally = player.tally
    if (pieces.pp and tally.pp) or (pieces.spy and tally.spy):
        return True
    if pieces.assassin and tally.assassin:
        return True
    placed_agents = "".join([stack.team for stack in view.stacks if stack.owner == seat])
    if len(placed_agents) >= tally.agents:
        return False
    unplaced = tally.minus(count_agents(placed_agents))
    return bool(
        (pieces.citizen and unplaced.citizen)
        or (pieces.guard and unplaced.guard)
        or (pieces.emissary and unplaced.emissary)
    )
