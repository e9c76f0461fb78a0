"""A fixed-size hash table of floats in a file that all workers of a server memory-map."""

import mmap
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Final

_SLOT_COUNT: Final = 2**17
_SLOTS_PER_KEY: Final = 8
_FILE_BYTES: Final = 16 * (_SLOT_COUNT + _SLOTS_PER_KEY)


class SharedTable:
    """A lock-free hash table, so that a crashed or frozen worker blocks no other.

    Of two concurrent writes to a key, one is lost. A new key evicts the lowest value among its
    `_SLOTS_PER_KEY` slots, which is an expired entry unless the table is nearly full.
    """

    def __init__(self, path: Path) -> None:
        with path.open("a+b") as file:
            # Allocate every block: with a sparse file, a full disk would later crash the process.
            file.write(bytes(max(_FILE_BYTES - file.tell(), 0)))
            file.flush()
            self._memory = memory = memoryview(mmap.mmap(file.fileno(), _FILE_BYTES))
        self._digests = memory[: _FILE_BYTES // 2].cast("Q")
        self._values = memory[_FILE_BYTES // 2 :].cast("d")
        # The directory's name is random, so callers cannot construct colliding keys.
        self._salt = path.parent.name

    def get(self, key: tuple[str, str], default: float, /) -> float:
        digest, slots = _hash_key(self._salt, key)
        for slot in slots:
            if self._digests[slot] == digest:
                return self._values[slot]
        return default

    def __setitem__(self, key: tuple[str, str], value: float) -> None:
        digest, slots = _hash_key(self._salt, key)
        for slot in slots:
            if self._digests[slot] == digest:
                self._values[slot] = value
                return
        slot = min(slots, key=self._values.__getitem__)
        self._digests[slot] = 0
        self._values[slot] = value
        self._digests[slot] = digest

    def clear(self) -> None:
        self._memory[:] = bytes(_FILE_BYTES)


@lru_cache(maxsize=4096)
def _hash_key(salt: str, key: tuple[str, str]) -> tuple[int, range]:
    """Return the digest of `key` and the slots that may hold it."""
    digest = int.from_bytes(blake2b(ascii((salt, key)).encode(), digest_size=8).digest())
    first = digest % _SLOT_COUNT
    return digest, range(first, first + _SLOTS_PER_KEY)
