"""Detection of invisible characters in user-supplied text."""

import unicodedata
from typing import Final

# Hangul fillers, blank Braille and music symbols, joiners and variation selectors.
_BLANK_CHARACTERS: Final = frozenset(
    map(
        chr,
        [
            *(0x115F, 0x1160, 0x3164, 0xFFA0, 0x2800, 0x1D159, 0x034F, 0x17B4, 0x17B5),
            *range(0x180B, 0x1810),
            *range(0xFE00, 0xFE10),
            *range(0xE0100, 0xE01F0),
        ],
    )
)


def is_invisible(character: str) -> bool:
    return character in _BLANK_CHARACTERS or unicodedata.category(character) in ("Cf", "Zs")


def has_visible_character(text: str) -> bool:
    """Return whether `text` has a character that is neither invisible nor a combining mark."""
    return any(not is_invisible(c) and unicodedata.category(c) not in ("Me", "Mn") for c in text)
