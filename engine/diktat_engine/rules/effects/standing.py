"""The totals of standing effects, which apply while their element is owned (R23, R24)."""

from diktat_engine.state.elements import get_effect_summary
from diktat_engine.state.game_state import GameState, Player
from diktat_engine.views.view_builder import build_public_view


def get_develop_cost(state: GameState, player: Player) -> int:
    summary = get_effect_summary(state.pack, player)
    if summary.dynamic_effects:
        return build_public_view(state).player(player.seat).develop_cost
    cost = state.rules.develop_cost - summary.develop_discount
    return cost if cost > 0 else 0


def get_bid_bonus(state: GameState, player: Player) -> int:
    summary = get_effect_summary(state.pack, player)
    return (
        build_public_view(state).player(player.seat).bid_bonus
        if summary.dynamic_effects
        else summary.bid_bonus
    )
