import copy
import pickle
from random import Random

import pytest

from diktat_engine import Bid, Match, Refusal, Send, Spy
from diktat_engine.packs import PackError
from diktat_engine.records import RecordError
from tests.engine.games import play_random_game, replay_actions

COPY_FUNCTIONS = {
    "clone": Match.clone,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda match: pickle.loads(pickle.dumps(match)),
}


@pytest.mark.parametrize("copy_method", COPY_FUNCTIONS)
@pytest.mark.parametrize("pack", ["fixture", "prague"])
def test_copy_replays_identically_without_mutating_source(pack, copy_method):
    for seed in range(6):
        rng = Random(seed)
        setup, actions = play_random_game(pack, 2 + seed % 4, rng)
        split_index = rng.randrange(len(actions))
        source = replay_actions(setup, actions[:split_index], narrated=True)
        copied = COPY_FUNCTIONS[copy_method](source)
        assert copied == source
        for seat, action in actions[split_index:]:
            copied.apply(seat, action)
        assert copied == replay_actions(setup, actions, narrated=True)
        assert source == replay_actions(setup, actions[:split_index], narrated=True)


def test_clone_copies_all_fields_at_each_position():
    setup, actions = play_random_game("prague", 5, Random(1))
    match, cloned = Match.begin(setup, narrated=True), Match.begin(setup, narrated=True)
    for seat, action in actions:
        cloned = cloned.clone()
        match.apply(seat, action)
        cloned.apply(seat, action)
        assert cloned.clone() == match


def test_views_choices_and_events_are_picklable():
    setup, actions = play_random_game("prague", 3, Random(2))
    match = Match.begin(setup, narrated=True)
    for seat, action in actions:
        waiting = match.waiting[0]
        values = (match.view(waiting), match.choices(waiting), match.events(seat), action)
        assert pickle.loads(pickle.dumps(values)) == values
        match.apply(seat, action)


def test_errors_are_picklable():
    setup, _ = play_random_game("prague", 2, Random(2))
    with pytest.raises(Refusal) as caught:
        Match.begin(setup).apply("nobody", Bid(0))
    for error in (caught.value, RecordError("No.", 3), PackError("a.toml", "No.", "id", 3)):
        copied = pickle.loads(pickle.dumps(error))
        assert (type(copied), str(copied)) == (type(error), str(error))
        for field in ("reason", "facts", "line", "place"):
            assert getattr(copied, field, None) == getattr(error, field, None)


def test_actions_support_hashing_and_pattern_matching():
    assert len({Send("mint", "GE"), Send("mint", "GE"), Send("mint", "EG")}) == 2
    assert repr(Bid(2)) == "Bid(pp=2)"
    match Spy("mint", 1, 2):
        case Spy(sector, stack, agent_position):
            assert (sector, stack, agent_position) == ("mint", 1, 2)
        case _:
            pytest.fail("The pattern did not match.")
