"""English lists and plurals."""

from collections.abc import Iterable


def listed(parts: Iterable[str], conjunction: str = "and") -> str:
    """Join `parts` as an English list, as in `a, b and c`."""
    words = list(parts)
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def counted(count: int, noun: str) -> str:
    """Format `count` with `noun` in the singular or plural, as in `1 look` or `2 looks`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
