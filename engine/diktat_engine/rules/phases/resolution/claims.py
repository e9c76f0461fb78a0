"""The claimants of the sector being resolved, and their take order."""

from diktat_engine.events import SectorWon, WonBy
from diktat_engine.model.effect import Trigger
from diktat_engine.rules.effects.triggers import queue_effects
from diktat_engine.state.game_state import GameState, Player
from diktat_engine.views.view_builder import build_claims


def rank_claimants(state: GameState) -> list[Player]:
    """Return the players with an Emissary in the sector, by Emissaries and then Rank (R10)."""
    claimants = [player for player in state.players if player.emissaries]
    if len(claimants) > 1:
        claimants.sort(key=_get_claim_sort_key, reverse=True)
    return claimants


def _get_claim_sort_key(player: Player) -> tuple[int, int]:
    return player.emissaries, player.faction.rank


def declare_winner(state: GameState, sector: str, winner: Player, won_by: WonBy) -> None:
    """Move `winner` to the front of the take order, and queue the win and lose effects."""
    if state.takers[0] != winner.seat:
        state.takers = (winner.seat, *[seat for seat in state.takers if seat != winner.seat])
    if state.narrated:
        state.emit_public_event(SectorWon(winner.seat, sector, won_by, build_claims(state)))
    if state.pack.format > 1:
        stack_owners = [stack.owner for stack in state.stacks if stack.sector == sector]
        losers = [
            player
            for player in state.players
            if player.seat in stack_owners and player is not winner
        ]
        queue_effects(state, [winner], Trigger.WIN, "", sector)
        queue_effects(state, losers, Trigger.LOSE, winner.seat, sector)
