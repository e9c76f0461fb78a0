from random import Random

import pytest

from diktat.v1 import actions_pb2, choices_pb2, events_pb2, view_pb2
from diktat_engine import OMNISCIENT, SPECTATOR
from diktat_engine.model import table_events as table
from diktat_engine.packs import Translation
from diktat_wire.actions import decode_action, encode_action
from diktat_wire.choices import decode_choices, serialise_choices
from diktat_wire.events import decode_event, serialise_event
from diktat_wire.views import decode_view, serialise_view
from tests.engine.random_packs import generate_random_pack
from tests.wire.games import FIXTURE, PRAGUE, make_random_setup, play_random_game

TABLE_EVENTS = [
    table.Talked("polisec", None, "Žižkov is mine"),
    table.Talked("polisec", "syndicat", "x" * 500, (Translation("fr", "é"),)),
    table.TimedOut("polisec"),
    *(table.SeatHandedToBot("polisec", "random", reason) for reason in table.HandoverReason),
    table.SeatReclaimed("polisec"),
    table.ClockRestarted(),
    *(table.MatchAborted(reason) for reason in table.AbortReason),
]


def parse_canonical(message_class, serialised):
    """Parse `serialised`, and assert that protobuf would write the same bytes."""
    message = message_class.FromString(serialised)
    assert message.SerializeToString(deterministic=True) == serialised
    return message


def play_seeded_game(seed, players):
    rng = Random(seed)
    pack = generate_random_pack(seed % 8) if seed % 2 else (FIXTURE, PRAGUE)[seed % 4 // 2]
    options = {"influence_slots": 1 + seed % 5, "keep_tokens": seed % 2 == 0}
    return play_random_game(make_random_setup(pack, players, rng, **options), rng)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
@pytest.mark.parametrize("seed", range(3))
def test_views_choices_and_events_round_trip_for_every_viewer(seed, players):
    for match, _, _ in play_seeded_game(seed, players):
        setup = match.setup
        for seat in match.waiting:
            choices = match.choices(seat)
            assert (
                decode_choices(parse_canonical(choices_pb2.Choices, serialise_choices(choices)))
                == choices
            )
        for viewer in (*setup.seats, SPECTATOR, OMNISCIENT):
            view = match.view(viewer)
            message = parse_canonical(view_pb2.View, serialise_view(view))
            assert decode_view(message, setup.pack, setup.rules) == view
            for event in match.events(viewer):
                assert (
                    decode_event(parse_canonical(events_pb2.Event, serialise_event(event))) == event
                )


def test_every_action_and_event_kind_round_trips():
    unseen_kinds = set(actions_pb2.Action.DESCRIPTOR.fields_by_name)
    unseen_kinds |= {
        field.name for field in events_pb2.Event.DESCRIPTOR.fields if field.number < 100
    }
    for seed in range(300):
        for match, _, action in play_seeded_game(seed, 2 + seed % 4):
            if action is not None:
                message = encode_action(action)
                assert decode_action(message) == action
                unseen_kinds.discard(message.WhichOneof("kind"))
            for event in match.events(OMNISCIENT):
                message = parse_canonical(events_pb2.Event, serialise_event(event))
                assert decode_event(message) == event
                unseen_kinds.discard(message.WhichOneof("kind"))
        if not unseen_kinds:
            break
    assert not unseen_kinds


@pytest.mark.parametrize("event", TABLE_EVENTS, ids=lambda event: type(event).__name__)
def test_table_events_round_trip(event):
    assert decode_event(parse_canonical(events_pb2.Event, serialise_event(event))) == event
