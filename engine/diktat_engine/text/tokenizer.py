"""Tokenizes typed text, ignoring case and accents, and matches names of several tokens."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Final

_MAX_NAME_TOKENS: Final = 8
_SEPARATORS: Final = re.compile(r"[\s,;/+()\[\]<>\"`*“”]+")
_TRAILING_PUNCTUATION: Final = "'.!?:"


def fold_text(text: str) -> str:
    """Return `text` in lower case, without accents or invisible characters."""
    characters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in characters if unicodedata.category(c) not in ("Mn", "Cf")).lower()


def tokenize_text(text: str) -> list[str]:
    """Split `text` at whitespace, slashes and punctuation. `card : 7` is the one token `card:7`."""
    joined = re.sub(r" ?: ?#?", ":", " ".join(fold_text(text).split()))
    tokens = [
        token.rstrip(_TRAILING_PUNCTUATION).lstrip("'#") for token in _SEPARATORS.split(joined)
    ]
    return [token for token in tokens if token]


def match_leading_name(tokens: Sequence[str], names: Mapping[str, str]) -> tuple[str, int] | None:
    """Return the id that the leading `tokens` spell and their count, or `None`.

    `names` maps ids to display names.
    """
    keys = {_make_lookup_key(name): id_ for id_, name in names.items()} | {
        _make_lookup_key(id_): id_ for id_ in names
    }
    for count in range(min(len(tokens), _MAX_NAME_TOKENS), 0, -1):
        if count == 1 and tokens[0].lower() in names:
            return tokens[0].lower(), 1
        if _make_lookup_key(tokens[count - 1]) and (
            found := keys.get(_make_lookup_key("".join(tokens[:count])))
        ):
            return found, count
    return None


@lru_cache(maxsize=1024)
def _make_lookup_key(name: str) -> str:
    return "".join(character for character in fold_text(name) if character.isalnum())
