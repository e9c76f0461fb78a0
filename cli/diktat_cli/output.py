"""Terminal output that escapes control characters in untrusted text."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path


def escape_control_characters(text: str) -> str:
    """Return `text` as one line, with each control character replaced by its escape sequence."""
    if text.isprintable():
        return text
    return "".join(
        character if _is_safe_character(character) else ascii(character)[1:-1] for character in text
    )


def _is_safe_character(character: str) -> bool:
    """Return whether `character` is printable, a space, or a joiner used by emoji and Persian."""
    return (
        character.isprintable()
        or character in "\u200c\u200d"
        or unicodedata.category(character) == "Zs"
    )


def print_lines(*lines: str) -> None:
    print(*map(escape_control_characters, lines), sep="\n")


def print_result(
    as_json: bool, payload: object, lines: Iterable[str], indent: int | None = None
) -> None:
    """Print `payload` as JSON if `as_json` is set, and otherwise print `lines`."""
    if as_json:
        print(json.dumps(payload, indent=indent))
    else:
        print_lines(*lines)


def format_table(rows: Iterable[Sequence[str]], left_column_count: int = 1) -> Iterator[str]:
    """Yield `rows` aligned by display width. Columns after `left_column_count` align right."""
    from wcwidth import wcswidth  # Slow to import, and most commands print no table.

    cells = [[escape_control_characters(cell) for cell in row] for row in rows]
    widths = [max(map(wcswidth, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [
            cell + gaps[n] if n < left_column_count else gaps[n] + cell
            for n, cell in enumerate(row)
        ]
        yield "  ".join(padded).rstrip()


def print_error(line: str) -> None:
    """Print `line` to stderr, after flushing stdout in case both go to the same file."""
    try:
        sys.stdout.flush()
    finally:
        with suppress(OSError):  # stderr itself is broken.
            print(escape_control_characters(line), file=sys.stderr)


def describe_error(error: Exception) -> str:
    """Return a message for `error`, without its errno."""
    if isinstance(error, UnicodeError):
        return (
            "An argument, a variable or a file's name is not text in this locale's encoding. "
            "Retype it, or set PYTHONUTF8=1."
        )
    if isinstance(error, FileNotFoundError) and _is_cwd_deleted():
        return "The working directory no longer exists. Change to another."
    if isinstance(error, OSError) and error.strerror:
        subject = "" if error.filename is None else f"{error.filename}: "
        return f"{subject}{error.strerror}."
    return str(error) or type(error).__name__


def _is_cwd_deleted() -> bool:
    try:
        Path.cwd()
    except FileNotFoundError:
        return True
    return False
