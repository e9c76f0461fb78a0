"""The components of a serialiser: one writer class for each kind of message or field."""

import sys
from collections.abc import Callable
from typing import Any, Final

from diktat_engine.model.pieces import Pieces
from diktat_wire.bounded_cache import BoundedCache
from diktat_wire.framing import Tag


class Writer:
    def serialise(self, value: Any) -> bytes:
        output: list[bytes] = []
        self.write(value, output)
        return b"".join(output)

    def write(self, value: Any, output: list[bytes]) -> int:
        """Append the bytes of `value` to `output`, and return their length."""
        raise NotImplementedError


class AttributeField:
    def __init__(self, attribute: str, field: Writer) -> None:
        self.attribute: Final = sys.intern(attribute)
        self.field: Final = field


class MessageWriter(Writer):
    def __init__(self, members: list[AttributeField]) -> None:
        self._members: Final = members

    def write(self, value: Any, output: list[bytes]) -> int:
        size = 0
        for member in self._members:
            part = getattr(value, member.attribute)
            if part is not None:
                size += member.field.write(part, output)
        return size


class TupleWriter(Writer):
    """Writes a named tuple, reading its items by index, which is faster than by name."""

    def __init__(self, members: list[tuple[int, Writer]]) -> None:
        self._indexes: Final = [index for index, _ in members]
        self._fields: Final = [field for _, field in members]

    def write(self, value: Any, output: list[bytes]) -> int:
        row: tuple[object, ...] = value
        size = 0
        for index, field in zip(self._indexes, self._fields):  # noqa: B905
            if row[index] is not None:
                size += field.write(row[index], output)
        return size


class PiecesWriter(Writer):
    """Writes `Pieces`, specialised because each view has about six of them."""

    def __init__(self, fields: list[Writer]) -> None:
        self._fields: Final = fields

    def write(self, value: Any, output: list[bytes]) -> int:
        pieces: Pieces = value
        citizen, guard, emissary, spy, assassin, pp = self._fields
        return (
            citizen.write(pieces.citizen, output)
            + guard.write(pieces.guard, output)
            + emissary.write(pieces.emissary, output)
            + spy.write(pieces.spy, output)
            + assassin.write(pieces.assassin, output)
            + pp.write(pieces.pp, output)
        )


class OneofWriter(Writer):
    """Writes a oneof wrapper, selecting the field by the value's class."""

    def __init__(self, kinds: dict[type, Writer]) -> None:
        self._kinds: Final = kinds

    def write(self, value: Any, output: list[bytes]) -> int:
        return self._kinds[type(value)].write(value, output)


class SubmessageWriter(Writer):
    """Writes a message field, with its tag and length."""

    def __init__(self, tag: Tag, content: Writer) -> None:
        self._tag: Final = tag
        self._content: Final = content

    def write(self, value: Any, output: list[bytes]) -> int:
        index = len(output)
        output.append(b"")
        size = self._content.write(value, output)
        header = output[index] = self._tag.encode_varint(size)
        return len(header) + size


class PackedWriter(SubmessageWriter):
    """Writes a packed repeated field, or nothing if the sequence is empty."""

    def write(self, value: Any, output: list[bytes]) -> int:
        return super().write(value, output) if value else 0


class RepeatedWriter(Writer):
    def __init__(self, item: Writer) -> None:
        self._item: Final = item

    def write(self, value: Any, output: list[bytes]) -> int:
        size = 0
        for item in tuple(value):  # Most are tuples, which mypyc indexes without an iterator.
            size += self._item.write(item, output)
        return size


class StringWriter(Writer):
    def __init__(self, tag: Tag, write_default: bool) -> None:
        self._tag: Final = tag
        self._write_default: Final = write_default

    def write(self, value: Any, output: list[bytes]) -> int:
        return (
            _append_bytes(self._tag.encode_length_delimited(value.encode()), output)
            if value or self._write_default
            else 0
        )


class IntegerWriter(Writer):
    def __init__(self, tag: Tag, write_default: bool, signed: bool) -> None:
        self._tag: Final = tag
        self._write_default: Final = write_default
        self._signed: Final = signed

    def write(self, value: Any, output: list[bytes]) -> int:
        number: int = value
        if self._signed:
            number = number << 1 if number >= 0 else ~(number << 1)
        return (
            _append_bytes(self._tag.encode_varint(number), output)
            if number or self._write_default
            else 0
        )


class CachedWriter(Writer):
    """Caches the bytes of each value, for values that repeat often."""

    def __init__(self, serialise: Callable[[Any], bytes]) -> None:
        self._cache: Final[dict[Any, bytes]] = BoundedCache(serialise)

    def write(self, value: Any, output: list[bytes]) -> int:
        return _append_bytes(self._cache[value], output)


def _append_bytes(part: bytes, output: list[bytes]) -> int:
    output.append(part)
    return len(part)
