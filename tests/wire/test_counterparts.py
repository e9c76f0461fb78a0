"""Every engine type and field has a counterpart in the contract, and vice versa."""

import inspect
from enum import Enum
from typing import get_args

import pytest

import diktat_engine
from diktat.v1 import (
    actions_pb2,
    choices_pb2,
    effects_pb2,
    errors_pb2,
    events_pb2,
    pack_pb2,
    pieces_pb2,
    table_events_pb2,
    view_pb2,
)
from diktat_engine import Action, Reason, Rules, events, packs
from diktat_engine.model.table_events import TableEvent
from diktat_wire.names import get_attribute_name, get_engine_type, get_enum_members

FILES = [
    module.DESCRIPTOR
    for module in (pieces_pb2, actions_pb2, choices_pb2, view_pb2, events_pb2, table_events_pb2)
] + [effects_pb2.DESCRIPTOR]
MESSAGES = [
    message
    for file in (*FILES, pack_pb2.DESCRIPTOR)
    for message in file.message_types_by_name.values()
    if message.name not in ("Action", "ElementId", "Event", "RuleOptions")
]
ENUMS = [e for file in FILES for e in file.enum_types_by_name.values() if e.name != "Agent"]
NOT_SENT = {"View": {"pack", "rules"}, "Pack": {"toml"}}
ONLY_SENT = {"Element": {"text"}}


def get_attribute_names(cls):
    if hasattr(cls, "_fields"):
        return set(cls._fields)
    if hasattr(cls, "__dataclass_fields__"):
        return set(cls.__dataclass_fields__)
    return set(getattr(cls, "__match_args__", ()))


def find_subclasses(module, base):
    return {c for _, c in inspect.getmembers(module, inspect.isclass) if issubclass(c, base)}


def get_oneof_types(message):
    return {get_engine_type(field.message_type) for field in message.DESCRIPTOR.fields}


def test_every_action_has_a_kind():
    actions = {cls for cls in find_subclasses(diktat_engine, Action) if cls.verb}
    assert get_oneof_types(actions_pb2.Action) == actions


def test_every_event_has_a_kind():
    game_events = find_subclasses(events, events.Event) - {events.Event}
    assert get_oneof_types(events_pb2.Event) == game_events | set(get_args(TableEvent))


@pytest.mark.parametrize("message", MESSAGES, ids=lambda message: message.name)
def test_every_attribute_has_a_field(message):
    cls = getattr(packs, message.name, None) or get_engine_type(message)
    fields = {get_attribute_name(field) for field in message.fields}
    attributes = get_attribute_names(cls) - NOT_SENT.get(message.name, set())
    assert fields - ONLY_SENT.get(message.name, set()) == attributes


@pytest.mark.parametrize("enum", ENUMS, ids=lambda enum: enum.name)
def test_every_enum_member_has_a_value(enum):
    assert issubclass(get_engine_type(enum), Enum)
    assert set(get_enum_members(enum).values()) == set(get_engine_type(enum))


def test_every_reason_has_an_error_reason():
    of_the_rules = {name for name, number in errors_pb2.ErrorReason.items() if 0 < number < 100}
    assert of_the_rules == {f"ERROR_REASON_{reason.name}" for reason in Reason}


def test_every_rule_option_can_be_changed():
    assert set(pack_pb2.RuleOptions.DESCRIPTOR.fields_by_name) == set(Rules._fields)
