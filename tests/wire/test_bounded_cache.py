import sys

import pytest

from diktat_engine.model.table_events import Talked
from diktat_engine.packs import Translation
from diktat_wire.bounded_cache import MAX_BYTES, MAX_ENTRIES, MAX_ENTRY_BYTES, BoundedCache
from diktat_wire.events import serialise_event


def test_a_key_is_converted_once():
    converted_keys = []
    cache = BoundedCache(lambda key: converted_keys.append(key) or b"bytes")
    assert [cache[1], cache[1]] == [b"bytes", b"bytes"]
    assert converted_keys == [1]


@pytest.mark.parametrize("size", [0, 4, MAX_ENTRY_BYTES])
def test_cache_is_bounded_by_count_and_size(size):
    cache = BoundedCache(lambda key: bytes(size))
    max_length = 0
    for key in range(3 * MAX_ENTRIES):
        assert cache[key] == bytes(size)
        max_length = max(max_length, len(cache))
    assert max_length == min(MAX_ENTRIES, MAX_BYTES // max(size, 1))


def test_large_keys_and_values_are_not_cached():
    encoding, decoding = BoundedCache(bytes), BoundedCache(len)
    assert decoding[encoding[MAX_ENTRY_BYTES + 1]] == MAX_ENTRY_BYTES + 1
    assert not encoding
    assert not decoding


def test_talk_is_not_cached():
    text = "".join(["a whisper ", "that must not outlive its match"])
    reference_count = sys.getrefcount(text)
    assert text.encode() in serialise_event(Talked("polisec", "syndicat", text))
    translated = Talked("polisec", "syndicat", "Psst.", (Translation("fr", text),))
    assert text.encode() in serialise_event(translated)
    del translated
    assert sys.getrefcount(text) == reference_count
