"""Encoding of packs and rule options. A client builds a `Pack` by parsing its TOML instead."""

from collections.abc import Mapping
from typing import Any, Final

from diktat.v1 import pack_pb2 as pb
from diktat_engine import Rules
from diktat_engine.model.options import apply_options
from diktat_engine.packs import Pack
from diktat_wire.decoding import build_decoder
from diktat_wire.encoding import build_encoder

__all__ = [
    "decode_rule_options",
    "decode_rules",
    "encode_pack",
    "encode_rule_options",
    "encode_rules",
]

_encode_pack: Final = build_encoder(pb.Pack.DESCRIPTOR)
_encode_rules: Final = build_encoder(pb.Rules.DESCRIPTOR)
_decode_rules: Final = build_decoder(pb.Rules.DESCRIPTOR)


def encode_pack(pack: Pack) -> pb.Pack:
    """Encode `pack`, with the English text of each card and marker face."""
    return pb.Pack(**_encode_pack(pack))


def encode_rules(rules: Rules) -> pb.Rules:
    return pb.Rules(**_encode_rules(rules))


def decode_rules(message: pb.Rules) -> Rules:
    rules: Rules = _decode_rules(message)
    return rules


def encode_rule_options(options: Mapping[str, object]) -> pb.RuleOptions:
    """Encode `options`. Raises `SetupError` for an unknown option or an out-of-range value."""
    apply_options(Rules(), options)
    checked: dict[str, Any] = dict(options)
    return pb.RuleOptions(**checked)


def decode_rule_options(message: pb.RuleOptions) -> dict[str, object]:
    """Return the options that are set. The engine validates their ranges at match setup."""
    return {field.name: value for field, value in message.ListFields()}
