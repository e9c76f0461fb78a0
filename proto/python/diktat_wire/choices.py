"""Serialisation and decoding of a prompt's legal choices."""

from collections.abc import Callable
from typing import Final

from diktat.v1 import choices_pb2 as pb
from diktat_engine import Action, Choices, Question
from diktat_wire.decoding import build_field_reader
from diktat_wire.serialising import build_serialiser

__all__ = ["UNKNOWN_ACTION", "decode_choices", "serialise_choices"]

UNKNOWN_ACTION: Final = Action()
"""The placeholder for a default action of a kind that is newer than this release.

It cannot be encoded: to play it, send back the `default_action` of the original message.
"""

serialise_choices: Final[Callable[[Choices], bytes]] = build_serialiser(
    pb.Choices.DESCRIPTOR
).serialise
"""Serialise a `Choices` to protobuf bytes."""

_read_fields: Final = build_field_reader(pb.Choices.DESCRIPTOR)


def decode_choices(message: pb.Choices) -> Choices:
    """Decode `message`, omitting choices that are newer than this release.

    An unknown question is decoded as a manoeuvre, which allows actions of any kind. If no choice
    remains, the default action is listed.
    """
    parts = _read_fields(message)
    parts["question"] = parts["question"] or Question.MANOEUVRE
    parts["default_action"] = parts["default_action"] or UNKNOWN_ACTION
    parts["listed"] = tuple(filter(None, parts["listed"]))
    if not any(parts[name] for name in ("listed", "send", "spy", "assassinate", "bid")):
        parts["listed"] = (parts["default_action"],)
    return Choices(**parts)
