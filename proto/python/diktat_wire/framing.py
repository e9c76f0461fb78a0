"""Protobuf wire framing, to concatenate serialised parts without parsing them.

A serialised message is the concatenation of its fields, so `encode_field(2, a) + encode_field(4,
b)` is the message whose fields 2 and 4 hold the serialised messages `a` and `b`.
"""

from functools import cache
from typing import Final

__all__ = ["Tag", "encode_field", "encode_varint", "get_length_delimited_tag", "get_varint_tag"]

_VARINT: Final = 0
_LENGTH_DELIMITED: Final = 2
_ONE_BYTE: Final = 0x80
_BYTES: Final = [bytes([value]) for value in range(256)]


def encode_varint(value: int) -> bytes:
    if value < 0:
        raise ValueError(f"value must not be negative, got {value}.")
    if value < _ONE_BYTE:
        return _BYTES[value]
    return _BYTES[_ONE_BYTE | value & 0x7F] + encode_varint(value >> 7)


class Tag:
    """A field's number and wire type, which precede its varint value or its payload length."""

    def __init__(self, number: int, wire_type: int) -> None:
        self._tag = encode_varint(number << 3 | wire_type)
        self._one_byte_fields = [self._tag + _BYTES[value] for value in range(_ONE_BYTE)]

    def encode_varint(self, value: int) -> bytes:
        """Encode an unsigned, bool or enum field. It is written even if `value` is 0."""
        return (
            self._one_byte_fields[value]
            if 0 <= value < _ONE_BYTE
            else self._tag + encode_varint(value)
        )

    def encode_length_delimited(self, payload: bytes) -> bytes:
        """Encode a message, string or packed field. It is written even if `payload` is empty."""
        return self.encode_varint(len(payload)) + payload


@cache
def get_varint_tag(number: int) -> Tag:
    return Tag(number, _VARINT)


@cache
def get_length_delimited_tag(number: int) -> Tag:
    return Tag(number, _LENGTH_DELIMITED)


def encode_field(number: int, payload: bytes) -> bytes:
    """Encode a length-delimited field. On a hot path, keep its `Tag` instead."""
    return get_length_delimited_tag(number).encode_length_delimited(payload)
