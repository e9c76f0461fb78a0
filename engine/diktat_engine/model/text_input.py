"""Decoding of user-supplied text, and spelling suggestions, for packs, records and moves."""

import codecs
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Final

_MAX_QUOTED_CHARACTERS: Final = 64
_MAX_SUGGESTIONS: Final = 30
_MIN_SIMILARITY: Final = 0.72


def read_bytes(path: Path, max_bytes: int) -> bytes | None:
    """Return the file's content, or `None` if it exceeds `max_bytes`, without reading the rest."""
    with path.open("rb") as file:
        content = file.read(max_bytes + 1)
    return content if len(content) <= max_bytes else None


def decode_text(content: bytes) -> str:
    """Decode UTF-8, or UTF-16 with a byte-order mark. Raise `UnicodeDecodeError` otherwise."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    return content.decode("utf-8")


def normalize_newlines(text: str) -> str:
    """Strip a byte-order mark from `text`, and convert its line endings to LF."""
    return text.lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def quote_input(text: str) -> str:
    """Return the `repr` of user input, truncated, for use in an error message."""
    if len(text) > _MAX_QUOTED_CHARACTERS:
        return repr(text[:_MAX_QUOTED_CHARACTERS] + "...")
    return repr(text)


def describe_value(value: object) -> str:
    """Describe an invalid input `value` in an error message, with bounded length."""
    if isinstance(value, str):
        return f"the text {quote_input(value)}"
    if isinstance(value, list):
        return "a list"
    if isinstance(value, dict):
        return "a table"
    if isinstance(value, int) and value.bit_length() > 64:
        return "a huge number"
    return str(value).lower()


def find_closest_match(
    word: str,
    candidates: Sequence[str],
) -> str | None:
    """Return the candidate most similar to `word`, or `None` if none is similar enough."""
    typed = word[:_MAX_QUOTED_CHARACTERS].lower()
    singular = typed.removesuffix("ies") + "y" if typed.endswith("ies") else typed
    matches = get_close_matches(
        singular if singular in candidates else typed, candidates, 1, _MIN_SIMILARITY
    )
    return matches[0] if matches else None


def format_suggestion(word: str, candidates: Sequence[str]) -> str:
    """Return a sentence that suggests the closest candidate, or lists the candidates."""
    closest = find_closest_match(word, candidates)
    if closest is not None:
        return f"Did you mean {closest!r}?"
    more = ", ..." if len(candidates) > _MAX_SUGGESTIONS else "."
    return f"Expected one of: {', '.join(candidates[:_MAX_SUGGESTIONS])}{more}"
