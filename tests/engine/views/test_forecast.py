"""A view's forecast equals the outcome of the corresponding move."""

import random
from collections import Counter

import pytest

from diktat_engine import SPECTATOR, Assassinate, Match, Spy, SpyCard, events
from diktat_engine.model.pieces import EMISSARY, GUARD, NO_GAIN
from tests.engine.games import PACKS, make_random_setup, play_random_actions


def list_predictions(view, action, event):
    """Yield each `(name, forecast, outcome)` that `event` verifies."""
    forecast = view.forecast
    match event:
        case events.RunBegan() if isinstance(action, Spy | SpyCard):
            yield f"{forecast.looks} looks", forecast.looks, event.allowance
        case events.RunBegan() if isinstance(action, Assassinate):
            yield f"{forecast.strikes} strikes", forecast.strikes, event.allowance
        case events.InfluenceExtended(discarded=True):
            yield "discard", forecast.discard_pp, event.pp
        case events.InfluenceExtended():
            yield "extend", forecast.extend_pp, event.pp
        case events.AgentStruck() if event.agent == EMISSARY:
            yield "bounty", forecast.bounty_pp, event.pp
        case events.AgentStruck() if event.agent == GUARD:
            yield "penalty", min(forecast.penalty_pp, view.screen.pp), event.pp
        case events.CardTaken():
            yield "card", view.me.next_card_vp, event.vp
        case events.MarkerTaken():
            face = forecast.next_faces[
                [supply.sector for supply in view.supply].index(event.sector)
            ]
            gain = face and view.pack.sector_by_id[event.sector].faces[face - 1].on_take
            yield f"face {face}", gain or NO_GAIN, event.gain


def test_forecast_matches_action_outcome():
    rng = random.Random(0)
    verified_counts = Counter()
    for pack_id in ["fixture", "prague"] * 25:
        match = Match.begin(make_random_setup(pack_id, 2, rng), narrated=True)
        before = match.clone()
        for seat, action in play_random_actions(match, rng):
            for event in match.events(seat):
                for name, forecast, outcome in list_predictions(before.view(seat), action, event):
                    assert forecast == outcome, name
                    verified_counts[name] += 1
            before = match.clone()
    runs = {"2 looks", "3 looks", "1 strikes", "2 strikes"}
    gains = {"discard", "extend", "bounty", "penalty", "card", "face 0", "face 1", "face 2"}
    assert set(verified_counts) >= runs | gains


@pytest.mark.parametrize("pack_id", PACKS)
def test_spectator_forecast_is_constant(pack_id):
    rng = random.Random(1)
    match = Match.begin(make_random_setup(pack_id, 2, rng))
    first = match.view(SPECTATOR).forecast
    assert {match.view(SPECTATOR).forecast for _ in play_random_actions(match, rng)} == {first}
