from random import Random

from diktat_engine import OMNISCIENT, SPECTATOR, Match, events
from diktat_engine.text import describe_event
from tests.engine.games import TABLES, make_random_setup, play_random_actions


def test_every_kind_of_event_has_its_sentence():
    uncovered_types = {
        kind for kind in vars(events).values() if kind in events.Event.__subclasses__()
    }
    for seed in range(200):
        rng = Random(seed)
        match = Match.begin(make_random_setup(*TABLES[seed % len(TABLES)], rng), narrated=True)
        for _ in play_random_actions(match, rng):
            for event in (*match.events(OMNISCIENT), *match.events(SPECTATOR)):
                sentence = describe_event(event, match.setup.pack)
                assert sentence[0].isupper(), sentence
                assert sentence.endswith("."), sentence
                assert not any(
                    fragment in sentence for fragment in ("None", "?", "  ", "cannot describe")
                )
                uncovered_types.discard(type(event))
        if not uncovered_types:
            break
    assert not uncovered_types
