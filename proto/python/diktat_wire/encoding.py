"""Descriptor-driven encoding of engine values to message constructor arguments."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from diktat_engine import ElementId, FactionElement
from diktat_engine.packs import describe_element
from diktat_wire.names import get_attribute_name, get_engine_type, get_enum_numbers, is_oneof

type Encoder = Callable[[Any], Any]
"""Returns constructor arguments: dicts for messages, lists, numbers and strings."""


@cache
def build_encoder(message: Descriptor) -> Encoder:
    """Build a function that converts a value to the keyword arguments of `message`."""
    if message.name == "ElementId":
        return _encode_element_id
    if is_oneof(message):
        return _build_oneof_encoder(message)
    if message.name == "Element":
        effects = _build_fields_encoder([field for field in message.fields if field.name != "text"])
        return lambda element: {**effects(element), "text": describe_element(element)}
    return _build_fields_encoder(message.fields)


def _encode_element_id(element: ElementId) -> dict[str, Any]:
    if isinstance(element, FactionElement):
        return {"faction": {}}
    return {"card" if isinstance(element, int) else "marker": element}


def _build_fields_encoder(fields: Iterable[FieldDescriptor]) -> Encoder:
    plan = [
        (field.name, get_attribute_name(field), _build_field_encoder(field)) for field in fields
    ]

    def encode(value: Any) -> dict[str, Any]:
        arguments = {}
        for name, attribute, convert in plan:
            part = getattr(value, attribute)
            if part is not None:
                arguments[name] = convert(part) if convert else part
        return arguments

    return encode


def _build_oneof_encoder(message: Descriptor) -> Encoder:
    """Build an encoder for a oneof wrapper, which selects the field by the value's class."""
    kinds = {
        get_engine_type(field.message_type): (field.name, build_encoder(field.message_type))
        for field in message.fields
        if field.message_type
    }

    def encode(value: Any) -> dict[str, Any]:
        name, convert = kinds[type(value)]
        return {name: convert(value)}

    return encode


def _build_field_encoder(field: FieldDescriptor) -> Encoder | None:
    """Build an encoder for `field`, or return `None` if its values need no conversion."""
    convert: Encoder
    if field.message_type:
        convert = partial(_encode, field.message_type)  # Lazy: effect steps are recursive.
    elif field.enum_type is None:
        return None
    else:
        convert = get_enum_numbers(field.enum_type).__getitem__
    if field.is_repeated:
        return lambda parts: list(map(convert, parts))
    return convert


def _encode(message: Descriptor, value: Any) -> Any:
    return build_encoder(message)(value)
