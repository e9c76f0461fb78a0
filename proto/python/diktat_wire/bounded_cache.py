"""A bounded cache for serialised parts, most of which repeat across actions and matches."""

from collections.abc import Callable, Hashable
from typing import Any, Final

MAX_ENTRIES: Final = 8192
MAX_ENTRY_BYTES: Final = 256
MAX_BYTES: Final = 128 * 1024


class BoundedCache[Key: Hashable, Result](dict[Key, Result]):
    """A dict in which `cache[key]` is `convert(key)`. A hit runs no Python code.

    The key or the result is serialised bytes, whose length counts as the entry's size. A full cache
    is cleared: LRU bookkeeping would cost more than the misses that it avoids.
    """

    __slots__ = ("_byte_count", "_convert")

    def __init__(self, convert: Callable[[Key], Result]) -> None:
        self._convert = convert
        self._byte_count = 0

    def __missing__(self, key: Key) -> Result:
        result = self._convert(key)
        serialised: Any = key if isinstance(key, bytes) else result
        size = len(serialised)
        if size <= MAX_ENTRY_BYTES:
            if len(self) >= MAX_ENTRIES or self._byte_count + size > MAX_BYTES:
                self.clear()
                self._byte_count = 0
            self[key] = result
            self._byte_count += size
        return result
