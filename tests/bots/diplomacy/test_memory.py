"""A hint's opponent model equals the one that `diplomat` builds while it plays."""

from itertools import chain
from random import Random

import pytest

from diktat_bots import DiplomatBot
from diktat_bots.diplomacy.memory import MatchMemory
from diktat_engine import Match
from tests.engine.games import make_random_setup, play_random_actions


@pytest.mark.parametrize("pack_id", ["velvet", "prague", "random"])
def test_the_memory_tracks_the_views_tally_and_cycle_from_events_alone(pack_id):
    for seed in range(8):
        rng = Random(seed)
        match = Match.begin(make_random_setup(pack_id, 2 + seed % 4, rng), narrated=True)
        seat, memory, actions = match.setup.seats[0], MatchMemory(), play_random_actions(match, rng)
        opening_view = match.view(seat)
        while not match.over:
            for event in match.events(seat):
                memory.record_event(opening_view, event)
            view = match.view(seat)
            assert memory.public_pp == {player.seat: player.tally.pp for player in view.players}
            assert memory.cycle == view.cycle
            next(actions)


def test_replaying_events_with_the_last_view_gives_diplomats_statistics():
    bid_count = 0
    for seed in range(12):
        rng = Random(seed)
        match = Match.begin(make_random_setup("velvet", 4, rng), narrated=True)
        seat, diplomat, history = match.setup.seats[0], DiplomatBot(), []
        for _ in chain([None], play_random_actions(match, rng)):
            for event in match.events(seat):
                diplomat.hear(match.view(seat), event)
                history.append(event)
        replayed = MatchMemory()
        for event in history:
            replayed.record_event(match.view(seat), event)
        for other in match.setup.seats:
            for name in (
                "stack_counts",
                "bid_fractions",
                "decline_count",
                "offer_count",
                "last_trade_cycle",
            ):
                expected = getattr(diplomat._memory.get_statistics(other), name)
                assert getattr(replayed.get_statistics(other), name) == expected
            bid_count += len(replayed.get_statistics(other).bid_fractions)
    assert bid_count > 5
