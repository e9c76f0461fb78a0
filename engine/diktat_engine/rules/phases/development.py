"""Phase 2, Development: everyone receives agents, PP, pawns and their bonuses."""

from diktat_engine.events import AdministratorReclaimed, DevelopmentReceived
from diktat_engine.model.constants import ALLOWANCE
from diktat_engine.model.effect import Trigger
from diktat_engine.model.pieces import Gain
from diktat_engine.rules.effects.payments import apply_gain
from diktat_engine.rules.effects.triggers import queue_effects
from diktat_engine.state.elements import get_effect_summary
from diktat_engine.state.game_state import GameState


def run_development(state: GameState) -> None:
    common = Gain(ALLOWANCE, 0, state.rules.manoeuvre_pawns)
    for player in state.players:
        bonus = player.faction.development.plus(get_effect_summary(state.pack, player).development)
        gain = common.plus(bonus)
        if state.cycle == 1:
            gain = gain.plus(player.faction.endowment)
        player.pawns = 0  # R1: pawns left over are lost.
        apply_gain(player, gain)
        if state.narrated:
            state.emit_public_event(DevelopmentReceived(player.seat, gain))
        if player.faction.administrator and state.administrator != player.seat:
            state.administrator = player.seat
            if state.narrated:
                state.emit_public_event(AdministratorReclaimed(player.seat))
    queue_effects(state, state.players, Trigger.DEVELOPMENT)
