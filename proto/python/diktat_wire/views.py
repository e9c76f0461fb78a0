"""Serialisation and decoding of views."""

from collections.abc import Callable
from typing import Final

from diktat.v1 import view_pb2 as pb
from diktat_engine import Rules, View
from diktat_engine.packs import Pack
from diktat_wire.decoding import build_field_reader
from diktat_wire.serialising import build_serialiser

__all__ = ["decode_view", "serialise_view"]

serialise_view: Final[Callable[[View], bytes]] = build_serialiser(pb.View.DESCRIPTOR).serialise
"""Serialise a `View` to protobuf bytes."""

_read_fields: Final = build_field_reader(pb.View.DESCRIPTOR)


def decode_view(message: pb.View, pack: Pack, rules: Rules) -> View:
    """Decode `message`, adding the match's `pack` and `rules`, which a view message omits."""
    return View(pack=pack, rules=rules, **_read_fields(message))
