"""Splits a record into lines and tokens, dropping comments, whitespace and letter case."""

from pathlib import Path
from typing import Final

from diktat_engine.model.text_input import decode_text, normalize_newlines, read_bytes
from diktat_engine.records.errors import RecordError
from diktat_engine.records.limits import MAX_LINE_CHARACTERS, MAX_LINES, MAX_RECORD_BYTES


class RecordLine:
    """A non-empty line without its comment. `text` keeps its letter case, for paths."""

    def __init__(self, number: int, text: str) -> None:
        self.number: Final = number
        self.text: Final = text

    def to_tokens(self) -> list[str]:
        return self.text.lower().split()


def read_record_text(path: Path) -> str:
    """Read a record file in any encoding. Only comments and paths can contain non-ASCII text."""
    content = read_bytes(path, MAX_RECORD_BYTES)
    if content is None:
        raise _make_too_large_error()
    try:
        return decode_text(content)
    except UnicodeDecodeError:
        return content.decode("utf-8-sig", "surrogateescape")


def split_lines(text: str) -> list[RecordLine]:
    if len(text) > MAX_RECORD_BYTES:
        raise _make_too_large_error()
    text = normalize_newlines(text)
    if text.count("\n") > MAX_LINES:
        raise RecordError(f"A record must have at most {MAX_LINES:,} lines.", MAX_LINES + 1)
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise RecordError(
                f"A line must have at most {MAX_LINE_CHARACTERS:,} characters.", number
            )
        content = line.partition("#")[0].strip()
        if content:
            lines.append(RecordLine(number, content))
    return lines


def _make_too_large_error() -> RecordError:
    return RecordError(f"A record must have at most {MAX_RECORD_BYTES:,} bytes.", 1)
