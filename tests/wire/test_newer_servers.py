"""A client of this release goes on working when the contract grows."""

from random import Random

from diktat.v1 import actions_pb2, choices_pb2, events_pb2, pieces_pb2, view_pb2
from diktat_engine import Question, Stop
from diktat_wire.choices import UNKNOWN_ACTION, decode_choices
from diktat_wire.events import decode_event
from diktat_wire.framing import encode_field
from diktat_wire.views import decode_view
from tests.wire.games import PRAGUE

NEW_ACTION = actions_pb2.Action.FromString(encode_field(99, b""))
STOP = actions_pb2.Action(stop={})


def test_listed_actions_of_a_new_kind_are_left_out():
    message = choices_pb2.Choices(
        question=choices_pb2.QUESTION_LOOK, default_action=STOP, listed=[NEW_ACTION, STOP]
    )
    assert list(decode_choices(message)) == [Stop()]


def test_unknown_question_falls_back_to_default_action():
    known = choices_pb2.Choices(question=99, default_action=STOP).SerializeToString()
    choices = decode_choices(choices_pb2.Choices.FromString(known + encode_field(99, b"")))
    assert choices.question is Question.MANOEUVRE
    assert choices.default_action == choices.draw(Random(1)) == Stop()


def test_unknown_default_decodes_to_placeholder():
    choices = decode_choices(choices_pb2.Choices(question=99, default_action=NEW_ACTION))
    assert choices.draw(Random(1)) is choices.default_action is UNKNOWN_ACTION


def test_an_event_of_a_new_kind_or_with_a_new_enum_value_is_skipped():
    assert decode_event(events_pb2.Event.FromString(encode_field(999, b""))) is None
    assert decode_event(events_pb2.Event(offer_closed={"fate": 99})) is None


def test_a_view_with_new_fields_questions_and_agents_is_read():
    known = view_pb2.View(cycle=2, question=99, stacks=[{"team": [pieces_pb2.AGENT_GUARD, 99]}])
    message = view_pb2.View.FromString(known.SerializeToString() + encode_field(999, b"new"))
    view = decode_view(message, PRAGUE, PRAGUE.rules)
    assert (view.cycle, view.question, view.stacks[0].team) == (2, None, "G?")
