"""Serialisation and decoding of game events and table events."""

from collections.abc import Callable
from typing import Final

from diktat.v1 import events_pb2 as pb
from diktat_engine.events import Event
from diktat_engine.model.table_events import TableEvent
from diktat_wire.decoding import build_decoder
from diktat_wire.serialising import build_serialiser

__all__ = ["decode_event", "serialise_event"]

serialise_event: Final[Callable[[Event | TableEvent], bytes]] = build_serialiser(
    pb.Event.DESCRIPTOR
).serialise
"""Serialise an event to the protobuf bytes of an `Event`."""

_decode: Final = build_decoder(pb.Event.DESCRIPTOR)


def decode_event(message: pb.Event) -> Event | TableEvent | None:
    """Decode `message`, or return `None` if its kind or one of its enum values is unknown."""
    kind = message.WhichOneof("kind")
    if kind is None:
        return None
    for field, value in getattr(message, kind).ListFields():
        enum = field.enum_type
        if enum and not field.is_repeated and value not in enum.values_by_number:
            return None
    event: Event | TableEvent = _decode(message)
    return event
