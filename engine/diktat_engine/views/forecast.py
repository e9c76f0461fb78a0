"""Builds a viewer's `Forecast`, from their own screen and board only."""

from functools import lru_cache

from diktat_engine.model.constants import (
    BASE_LOOK_COUNT,
    BASE_STRIKE_COUNT,
    DISCARD_PP,
    EMISSARY_BOUNTY_PP,
    EXTEND_PP,
    GUARD_PENALTY_PP,
)
from diktat_engine.model.pack import Pack
from diktat_engine.model.values import make_named_tuple
from diktat_engine.model.view import Forecast
from diktat_engine.state.elements import get_effect_summary
from diktat_engine.state.game_state import GameState, Player


def get_forecast(state: GameState, viewer: str) -> Forecast:
    for player in state.players:
        if player.seat == viewer:
            summary = get_effect_summary(state.pack, player)
            looks = BASE_LOOK_COUNT + player.screen.spy
            strikes = BASE_STRIKE_COUNT + player.screen.assassin
            cached = summary.forecast
            if cached is None or cached.looks != looks or cached.strikes != strikes:
                cached = summary.forecast = _build_forecast(state.pack, player, looks, strikes)
            return cached
    return _get_spectator_forecast(state.pack)


@lru_cache(maxsize=64)
def _get_spectator_forecast(pack: Pack) -> Forecast:
    return _build_forecast(pack, None, BASE_LOOK_COUNT, BASE_STRIKE_COUNT)


def _build_forecast(pack: Pack, player: Player | None, looks: int, strikes: int) -> Forecast:
    faces = tuple(_get_next_face(pack, player, sector) for sector in pack.open_sectors)
    fields = looks, strikes, EXTEND_PP, DISCARD_PP, EMISSARY_BOUNTY_PP, GUARD_PENALTY_PP, faces
    return make_named_tuple(Forecast, fields)


def _get_next_face(pack: Pack, player: Player | None, sector: str) -> int:
    slot = None if player is None else player.find_slot(sector)
    markers = 1 if slot is None else slot.markers + 1
    return markers if pack.turns_up(sector, markers) else 0
