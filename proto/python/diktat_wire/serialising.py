"""The hot path: serialises engine values directly to protobuf bytes.

With protobuf's message classes instead, an action costs the server 16% more CPU. Fields are written
in field number order, so the bytes equal those that protobuf would write.
"""

from functools import cache
from typing import Any, Final

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from diktat.v1.effects_pb2 import Translation
from diktat.v1.table_events_pb2 import Talked
from diktat_engine import Forecast, Pieces
from diktat_wire import writers
from diktat_wire.framing import encode_varint, get_length_delimited_tag, get_varint_tag
from diktat_wire.names import get_attribute_name, get_engine_type, get_enum_numbers, is_oneof
from diktat_wire.writers import Writer

__all__ = ["build_serialiser"]

_UNCACHED_TALK_FIELDS: Final = {
    Talked.DESCRIPTOR.fields_by_name["text"].full_name,
    *[field.full_name for field in Translation.DESCRIPTOR.fields],
}
"""A whisper must not outlive its match in a cache. All other strings are ids from a pack."""


@cache
def build_serialiser(message: Descriptor) -> Writer:
    """Build the writer that serialises an engine value as `message`."""
    fields = sorted(message.fields, key=lambda field: field.number)
    if is_oneof(message):
        return writers.OneofWriter(
            {_get_field_type(field): _build_field_writer(field) for field in fields}
        )
    engine_type = get_engine_type(message)
    if engine_type is Pieces:
        return writers.PiecesWriter([_build_field_writer(field) for field in fields])
    if issubclass(engine_type, tuple):
        get_index = engine_type._fields.index
        return writers.TupleWriter(
            [(get_index(get_attribute_name(field)), _build_field_writer(field)) for field in fields]
        )
    return writers.MessageWriter(
        [
            writers.AttributeField(get_attribute_name(field), _build_field_writer(field))
            for field in fields
        ]
    )


def _build_field_writer(field: FieldDescriptor) -> Writer:
    if field.is_packed:
        number = get_enum_numbers(field.enum_type).__getitem__ if field.enum_type else int
        numbers = writers.RepeatedWriter(
            writers.CachedWriter(lambda item: encode_varint(number(item)))
        )
        return writers.PackedWriter(get_length_delimited_tag(field.number), numbers)
    if field.is_repeated:
        return writers.RepeatedWriter(_build_value_writer(field, write_default=True))
    return _build_value_writer(field, write_default=field.has_presence)


def _build_value_writer(field: FieldDescriptor, write_default: bool) -> Writer:
    """Build a writer for one value. A zero or empty string is omitted unless `write_default`."""
    if field.message_type:
        part = writers.SubmessageWriter(
            get_length_delimited_tag(field.number), build_serialiser(field.message_type)
        )
        return writers.CachedWriter(part.serialise) if _is_cacheable(field.message_type) else part
    if field.type == field.TYPE_STRING:
        text = writers.StringWriter(get_length_delimited_tag(field.number), write_default)
        return (
            text
            if field.full_name in _UNCACHED_TALK_FIELDS
            else writers.CachedWriter(text.serialise)
        )
    tag = get_varint_tag(field.number)
    if field.enum_type:
        numbers = get_enum_numbers(field.enum_type)
        return writers.CachedWriter(lambda member: tag.encode_varint(numbers[member]))
    if field.type in (field.TYPE_UINT32, field.TYPE_BOOL, field.TYPE_SINT32):
        return writers.IntegerWriter(tag, write_default, signed=field.type == field.TYPE_SINT32)
    raise TypeError(f"There is no writer for the type of {field.full_name}.")


def _is_cacheable(message: Descriptor) -> bool:
    """Return whether `message` has few distinct values, so that a lookup is faster than a write."""
    if is_oneof(message) or not issubclass(get_engine_type(message), tuple):
        return False
    if get_engine_type(message) is Forecast:
        return True
    return not any(
        field.message_type or field.is_repeated or field.full_name in _UNCACHED_TALK_FIELDS
        for field in message.fields
    )


def _get_field_type(field: FieldDescriptor) -> Any:
    if field.message_type:
        return get_engine_type(field.message_type)
    return str if field.type == field.TYPE_STRING else int
