"""Adds triggered effects to `state.pending`. Only public events are triggers."""

from diktat_engine.model.effect import Trigger
from diktat_engine.model.pieces import Gain
from diktat_engine.model.values import make_named_tuple
from diktat_engine.model.view import EffectId, PendingEffect
from diktat_engine.state.effect_summary import ElementSummary
from diktat_engine.state.elements import get_effect_summary
from diktat_engine.state.game_state import GameState, Player


def queue_effects(
    state: GameState, players: list[Player], trigger: Trigger, opponent: str = "", sector: str = ""
) -> None:
    """Append the effects of `players` for `trigger` to the pending effects."""
    for player in players:
        if fired := _find_triggered_effects(state, player, trigger, opponent, sector):
            state.pending += fired


def push_reactions(
    state: GameState, player: Player, trigger: Trigger, opponent: str, sector: str
) -> None:
    """Insert the effects of `player` for `trigger` before the ability whose run triggered them."""
    if fired := _find_triggered_effects(state, player, trigger, opponent, sector):
        state.pending = fired + state.pending


def queue_take_effects(state: GameState, element: ElementSummary, sector: str) -> Gain:
    """Queue the take effects of `element`, and return its plain gains, which the take's event
    reports.
    """
    for id in element.on_take:
        state.pending += (make_pending_effect(id, "", sector),)
    return element.take_gain


def make_pending_effect(
    id: EffectId, opponent: str, sector: str, step: int = 0, option: int = 0, option_step: int = 0
) -> PendingEffect:
    return make_named_tuple(PendingEffect, (id, opponent, sector, step, option, option_step))


def _find_triggered_effects(
    state: GameState, player: Player, trigger: Trigger, opponent: str, sector: str
) -> tuple[PendingEffect, ...]:
    fired: tuple[PendingEffect, ...] = ()
    for effect_trigger, id in get_effect_summary(state.pack, player).triggered_effects:
        if effect_trigger is trigger:
            fired += (make_pending_effect(id, opponent, sector),)
    return fired
