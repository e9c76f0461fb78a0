"""The record format's version and size limits."""

from typing import Final

FORMAT: Final = 1

MAX_RECORD_BYTES: Final = 32 * 1024 * 1024
MAX_LINES: Final = 1_000_000
MAX_LINE_CHARACTERS: Final = 100_000
MAX_DIGITS: Final = 30
