"""Descriptor-driven decoding of messages to engine values.

For forward compatibility, an unknown agent is decoded as hidden, and an unknown oneof field or enum
value as `None`.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, Final

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message_factory import GetMessageClass

from diktat_engine import UNKNOWN
from diktat_wire.bounded_cache import BoundedCache
from diktat_wire.names import (
    AGENT_NUMBERS,
    get_attribute_name,
    get_engine_type,
    get_enum_members,
    is_oneof,
)

type Decoder = Callable[[Any], Any]

_LETTERS: Final = {number: letter for letter, number in AGENT_NUMBERS.items()}


@cache
def build_decoder(message: Descriptor) -> Decoder:
    """Build a function that decodes a message of this type to its engine value."""
    if is_oneof(message):
        return _build_oneof_decoder(message)
    constructor, read = get_engine_type(message), build_field_reader(message)
    return lambda source: constructor(**read(source))


def build_field_reader(message: Descriptor) -> Callable[[Any], dict[str, Any]]:
    """Build a function that decodes a message to the keyword arguments of its engine value."""
    fields = [
        (field.name, get_attribute_name(field), _is_optional(field), _build_field_decoder(field))
        for field in message.fields
    ]

    def read(source: Any) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        for name, attribute, optional, convert in fields:
            if optional and not source.HasField(name):
                arguments[attribute] = None
            elif convert:
                arguments[attribute] = convert(getattr(source, name))
            else:
                arguments[attribute] = getattr(source, name)
        return arguments

    return read


def _build_oneof_decoder(message: Descriptor) -> Decoder:
    """Build a decoder for a oneof wrapper, which returns the value of the field that is set."""
    kinds = {
        field.name: field.message_type and build_decoder(field.message_type)
        for field in message.fields
    }

    def decode(source: Any) -> Any:
        name = source.WhichOneof("kind")
        if name is None:
            return None
        part, convert = getattr(source, name), kinds[name]
        return convert(part) if convert else part

    return decode


def _is_optional(field: FieldDescriptor) -> bool:
    """Return whether `field` is marked `optional`, which protobuf models as a one-field oneof."""
    return field.containing_oneof is not None


def _build_field_decoder(field: FieldDescriptor) -> Decoder | None:
    """Build a decoder for `field`, or return `None` for a scalar that needs no conversion."""
    if field.message_type:
        return _build_submessage_decoder(field.message_type, field.is_repeated)
    if field.enum_type is None:
        return _to_tuple if field.is_repeated else None
    if field.enum_type.name == "Agent":
        return _decode_team if field.is_repeated else _decode_agent
    member = get_enum_members(field.enum_type).get
    return (lambda numbers: tuple(map(member, numbers[:]))) if field.is_repeated else member


@cache
def _build_submessage_decoder(message: Descriptor, repeated: bool) -> Decoder:
    """Build a cached decoder: serialising a submessage for a lookup is faster than decoding it."""
    constructor, decode = GetMessageClass(message), build_decoder(message)
    decoded_cache: BoundedCache[bytes, Any] = BoundedCache(
        lambda serialised: decode(constructor.FromString(serialised))
    )
    serialise, look_up = constructor.SerializeToString, decoded_cache.__getitem__
    if repeated:
        return lambda parts: tuple(map(look_up, map(serialise, parts[:]))) if parts else ()
    return lambda part: look_up(serialise(part))


def _to_tuple(parts: Any) -> tuple[Any, ...]:
    # A repeated field has no __iter__, so iteration ends with a slow IndexError.
    return tuple(parts[:])


def _decode_agent(number: int) -> str:
    return _LETTERS.get(number, UNKNOWN)


def _decode_team(numbers: Any) -> str:
    return "".join(map(_decode_agent, numbers[:]))
