"""Lossless compression of a whole log into one value.

This is a stored format. Its first byte is its version, and a released version never changes.
Version 1 is zlib, with `_DICTIONARY`, over the MessagePack encoding of `_Columns`.
"""

import re
import zlib
from collections.abc import Generator, Sequence
from typing import Final

import msgspec

StoredLog = list[tuple[int, bytes]]
"""A list of `(position, entry)` pairs."""

DAMAGED_LOG: Final[StoredLog] = [(-1, b"")]
"""The sentinel returned for a log whose bytes are corrupt."""

_VERSION: Final = b"\x01"
# An unknown entry type, so that the match requires a newer server and is not marked as damaged.
_NEWER_ENTRY: Final = b'{"is":"compacted"}'

# A seat's action entries differ only in the action, the time and the request id's numeric suffix.
_ACTED_PATTERN: Final = re.compile(
    rb'(\{"is":"acted","seat":"[^"]*","action":")([^"]*)","at":([1-9]\d{0,15})'
    rb'(.*?)([1-9]\d{0,8})?("?\})'
)
_DICTIONARY: Final = (
    b'{"is":"aborted","reason":"{"is":"handedover","seat":"{"is":"talked","seat":"","text":"'
    b'","to":"","request":"talk:,"timed_out":true}{"is":"started","at":"bots":[{"seat":"","bot":"'
    b'{"is":"created","at":,"pack":"","revision":1,"rules":{"cycles":3,"victory_vp":7,'
    b'"manoeuvre_pawns":4,"stacks_per_sector":2,"face_up_cards":2,"develop_cost":7,'
    b'"influence_slots":5,"keep_tokens":false,"sudden_death":false,"trading":true},"deck":['
    b'],"table_size":4,"host":"","time_limit":60000,"start_when_full":true,"ladder":"main"}'
    b'{"is":"joined","occupant":{"seat":"","name":"","token":"","player":"","spare_token":"'
    b'"},"at":,"request":"join:{"is":"acted","seat":"","action":","request":"act:'
    b"offer give get nothing accept decline first resolve take marker take card:bid develop "
    b"extend emissary extend guard extend citizen assassinate stop spy card send "
)
_CHUNK_BYTES: Final = 8_192

_Template = tuple[bytes, bytes, bytes]
"""An entry's bytes before its action, after its time, and after its request counter."""


class _Columns(msgspec.Struct, array_like=True):
    """A log in columnar form, which compresses better. Numbers are delta-encoded."""

    others: list[bytes] = []
    templates: list[_Template] = []
    actions: list[bytes] = []
    order: list[int] = []
    """For each entry, its 1-based template index, or 0 for the next item of `others`."""
    times: list[int] = []
    counters: list[int] = []
    """Deltas from the previous counter of the same template. A missing counter is 0."""


_DECODER: Final = msgspec.msgpack.Decoder(_Columns)


def compact_log(entries: Sequence[bytes]) -> Generator[None, None, bytes]:
    """Compress `entries` and return the value. The generator yields at each preemption point."""
    columns, last_time = _Columns(), 0
    templates: dict[_Template, int] = {}
    last_counters: dict[int, int] = {}
    for entry in entries:
        if acted := _ACTED_PATTERN.fullmatch(entry):
            prefix, action, time, middle, digits, suffix = acted.groups()
            template = templates.setdefault((prefix, middle, suffix), len(templates) + 1)
            counter = int(digits or 0)
            columns.order.append(template)
            columns.actions.append(action)
            columns.times.append(int(time) - last_time)
            columns.counters.append(counter - last_counters.get(template, 0))
            last_time, last_counters[template] = int(time), counter
        else:
            columns.order.append(0)
            columns.others.append(entry)
        yield
    columns.templates = list(templates)
    payload = msgspec.msgpack.encode(columns)
    compressor, parts = zlib.compressobj(zdict=_DICTIONARY), [_VERSION]
    for start in range(0, len(payload), _CHUNK_BYTES):
        parts.append(compressor.compress(payload[start : start + _CHUNK_BYTES]))
        yield
    return b"".join([*parts, compressor.flush()])


def expand_log(data: bytes) -> list[bytes] | None:
    """Return the entries in `data`, or `None` if it is corrupt or has another version."""
    decompressor = zlib.decompressobj(zdict=_DICTIONARY)
    try:
        payload = decompressor.decompress(data[1:])
        if data[:1] != _VERSION or not decompressor.eof:  # The checksum comes last.
            return None
        return _decode_entries(_DECODER.decode(payload))
    except zlib.error, msgspec.DecodeError:
        return None


def read_compacted(data: bytes, start: int) -> StoredLog:
    """Return the result of `Store.read` for the compacted log `data`, from position `start`."""
    entries = expand_log(data)
    if entries is None:
        return [(start, _NEWER_ENTRY)] if data[:1] > _VERSION else DAMAGED_LOG
    return list(enumerate(entries[start:], start))


def _decode_entries(columns: _Columns) -> list[bytes]:
    entries, time, counters = [], 0, [0] * (len(columns.templates) + 1)
    others = iter(columns.others)
    acted = zip(columns.actions, columns.times, columns.counters, strict=True)
    for template in columns.order:
        if not template:
            entries.append(next(others))
            continue
        prefix, middle, suffix = columns.templates[template - 1]
        action, time_delta, counter_delta = next(acted)
        time += time_delta
        counters[template] += counter_delta
        digits = b"%d" % counters[template] if counters[template] else b""
        entries.append(b'%b%b","at":%d%b%b%b' % (prefix, action, time, middle, digits, suffix))
    return entries
