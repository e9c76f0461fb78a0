"""The mapping between contract names and engine names, which are equal with few exceptions.

A new event, action or field therefore needs only its counterpart in the contract, and no code here.
"""

from collections.abc import Mapping
from enum import Enum
from typing import Any, Final

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor

import diktat_engine
from diktat.v1 import pieces_pb2
from diktat_engine import CITIZEN, EMISSARY, GUARD, UNKNOWN, Pieces, events, packs
from diktat_engine.model import table_events

AGENT_NUMBERS: Final[dict[str, int]] = {
    CITIZEN: pieces_pb2.AGENT_CITIZEN,
    GUARD: pieces_pb2.AGENT_GUARD,
    EMISSARY: pieces_pb2.AGENT_EMISSARY,
    UNKNOWN: pieces_pb2.AGENT_HIDDEN,
}
"""In the engine an agent is a letter, and a team is a string of them."""

_TYPES: Final[dict[str, Any]] = {
    **vars(packs),
    **vars(diktat_engine),
    **vars(events),
    **vars(table_events),
    "SignedPieces": Pieces,
}

# In generated C#, `has_face_down_card` would clash with the presence of `face_down_card`.
_RENAMED: Final = {"card_is_face_down": "has_face_down_card"}


def get_engine_type(descriptor: Descriptor | EnumDescriptor) -> Any:
    """Return the engine class that a message or an enum mirrors."""
    return _TYPES[descriptor.name]


def is_oneof(message: Descriptor) -> bool:
    """Return whether `message` only wraps a oneof, and so has no engine class of its own."""
    return message.name in ("Action", "ElementId", "Event")


def get_attribute_name(field: FieldDescriptor) -> str:
    """Return the name of the engine attribute that `field` mirrors."""
    return _RENAMED.get(field.name, field.name)


def get_enum_members(descriptor: EnumDescriptor) -> dict[int, Enum]:
    """Return the engine's enum member for each nonzero number."""
    unspecified, *values = descriptor.values
    prefix = unspecified.name.removesuffix("UNSPECIFIED")
    return {
        value.number: get_engine_type(descriptor)[value.name.removeprefix(prefix)]
        for value in values
    }


def get_enum_numbers(descriptor: EnumDescriptor) -> Mapping[Any, int]:
    """Return the number of each engine enum member, or of each agent letter."""
    if descriptor.name == "Agent":
        return AGENT_NUMBERS
    return {member: number for number, member in get_enum_members(descriptor).items()}
