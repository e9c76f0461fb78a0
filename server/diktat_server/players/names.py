"""The keys by which players' names are compared."""

import unicodedata

from disarm import skeleton_key

from diktat_server.text import is_invisible


def get_name_key(name: str) -> str:
    """Return the lookup key, which ignores case, Unicode form, spaces and invisible characters."""
    decomposed = unicodedata.normalize("NFKD", _remove_invisible(name))
    folded = unicodedata.normalize("NFKC", decomposed.casefold())
    return "".join(folded.casefold().split())


def get_name_skeleton(name: str) -> str:
    """Return the Unicode TR39 skeleton, which look-alike names share."""
    skeleton = skeleton_key(_remove_invisible(name), digit_policy="tr39")
    return get_name_key(skeleton or name)  # Private-use characters have an empty skeleton.


def _remove_invisible(name: str) -> str:
    return "".join([character for character in name if not is_invisible(character)])
