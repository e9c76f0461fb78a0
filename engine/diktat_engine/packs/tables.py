"""Typed accessors for TOML tables, whose errors give the key path and a suggested fix."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Final

from diktat_engine.model.text_input import describe_value, format_suggestion, quote_input
from diktat_engine.packs.errors import PackError
from diktat_engine.packs.limits import MAX_ID_CHARACTERS, MAX_NAME_CHARACTERS

_ID: Final = re.compile(r"[a-z][a-z0-9-]*")
_UNPRINTABLE: Final = ("Cc", "Cs")
_DIRECTION_CONTROLS: Final = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


class TomlTable:
    """One TOML table. `path` leads to it from the top of the file, by keys and list indexes."""

    def __init__(
        self, source: str, text: str, values: dict[str, object], path: tuple[str | int, ...] = ()
    ) -> None:
        self.source = source
        self.text = text
        self.values = values
        self.path = path

    def make_error(self, key: str | None, problem: str) -> PackError:
        """Return a `PackError` located at `key`, or at the table itself if `key` is `None`."""
        path = self.path if key is None else (*self.path, key)
        return PackError(
            self.source, problem, _format_path(path), _find_line_number(self.text, path)
        )

    def check_keys(self, keys: Sequence[str], format_2_keys: Sequence[str] = ()) -> None:
        for key in self.values:
            if key not in keys:
                problem = f"Unknown key {quote_input(key)}. {format_suggestion(key, keys)}"
                if key in format_2_keys:
                    problem = f"The key {key!r} needs format = 2 at the top of the file."
                line = _find_line_number(self.text, (*self.path, key))
                raise PackError(self.source, problem, _format_path(self.path), line)

    def read_int(self, key: str, minimum: int, maximum: int, default: int | None = None) -> int:
        if default is not None and key not in self.values:
            return default
        return self._check_int(key, self._get_required(key, str(max(minimum, 1))), minimum, maximum)

    def read_ints(self, key: str, minimum: int, maximum: int, max_length: int) -> tuple[int, ...]:
        items = self._read_list(key, "[1, 2, 3]", max_length)
        return tuple([self._check_int(key, item, minimum, maximum) for item in items])

    def read_bool(self, key: str) -> bool:
        value = self.values.get(key, False)
        if not isinstance(value, bool):
            raise self._make_type_error(key, "true or false, without quotes", value)
        return value

    def read_id(self, key: str) -> str:
        return self._check_id(key, self._get_required(key, '"old-town"'))

    def read_ids(self, key: str, max_length: int) -> tuple[str, ...]:
        return tuple(
            [self._check_id(key, item) for item in self._read_list(key, '["harbour"]', max_length)]
        )

    def read_keyword(self, key: str, keywords: Sequence[str]) -> str:
        """Return the value of `key` in lower case. It must be one of `keywords`."""
        value = self._get_required(key, f'"{keywords[0]}"')
        if not isinstance(value, str):
            raise self._make_type_error(key, f'a word in quotes, such as "{keywords[0]}"', value)
        if value.lower() not in keywords:
            raise self.make_error(
                key,
                f"{quote_input(value)} is not a valid value. {format_suggestion(value, keywords)}",
            )
        return value.lower()

    def read_string(self, key: str, max_length: int = MAX_NAME_CHARACTERS) -> str:
        value = self._get_required(key, '"Old Town"')
        if not isinstance(value, str):
            raise self._make_type_error(key, "text in quotes", value)
        name = " ".join(unicodedata.normalize("NFC", value).split())
        if not 1 <= len(name) <= max_length:
            raise self.make_error(
                key, f"Expected 1 to {max_length:,} characters, but found {len(name):,}."
            )
        for character in name:
            if unicodedata.category(character) in _UNPRINTABLE or character in _DIRECTION_CONTROLS:
                raise self.make_error(key, f"The value must be plain text: remove {character!a}.")
        return name

    def read_table(self, key: str) -> TomlTable:
        """Return the table at `key`, or an empty table if the key is missing."""
        return self._wrap_table(key, self.values.get(key, {}), (*self.path, key))

    def read_tables(self, key: str, max_length: int) -> list[TomlTable]:
        items = self._read_list(key, "[{ ... }]", max_length)
        return [
            self._wrap_table(key, item, (*self.path, key, index))
            for index, item in enumerate(items)
        ]

    def _get_required(self, key: str, example: str) -> object:
        if key not in self.values:
            fix = f"[[{key}]]" if not self.path and "{" in example else f"{key} = {example}"
            raise self.make_error(None, f"The key {key!r} is missing. Add one such as: {fix}")
        return self.values[key]

    def _read_list(self, key: str, example: str, max_length: int) -> list[object]:
        value = self._get_required(key, example)
        if not isinstance(value, list):
            sections = f", or [[{key}]] sections" if isinstance(value, dict) else ""
            raise self._make_type_error(key, f"a list such as {example}{sections}", value)
        if not 1 <= len(value) <= max_length:
            raise self.make_error(
                key, f"Expected 1 to {max_length} entries, but found {len(value)}."
            )
        return value

    def _check_int(self, key: str, value: object, minimum: int, maximum: int) -> int:
        if isinstance(value, bool) or not isinstance(value, int) or not minimum <= value <= maximum:
            expected = (
                f"an integer from {minimum:,} to {maximum:,}" if minimum < maximum else str(maximum)
            )
            fix = ", without quotes" if isinstance(value, str) else ""
            raise self._make_type_error(key, expected + fix, value)
        return value

    def _check_id(self, key: str, value: object) -> str:
        if not isinstance(value, str) or not _ID.fullmatch(value):
            expected = "an id of lower-case letters, digits and hyphens that starts with a letter"
            raise self._make_type_error(key, f'{expected}, such as "old-town"', value)
        if len(value) > MAX_ID_CHARACTERS:
            raise self.make_error(
                key, f"An id must have at most {MAX_ID_CHARACTERS} characters, got {len(value)}."
            )
        return value

    def _wrap_table(self, key: str, value: object, path: tuple[str | int, ...]) -> TomlTable:
        if not isinstance(value, dict):
            raise self._make_type_error(key, "a table such as { key = value }", value)
        return TomlTable(self.source, self.text, value, path)

    def _make_type_error(self, key: str, expected: str, value: object) -> PackError:
        return self.make_error(key, f"Expected {expected}, but found {describe_value(value)}.")


def _format_path(path: tuple[str | int, ...]) -> str:
    """Format `path` as in `cards[7].special.cost`, with indexes from 1."""
    segments = [
        f"[{segment + 1}]" if isinstance(segment, int) else f".{segment}" for segment in path
    ]
    return "".join(segments).removeprefix(".")


def _find_line_number(text: str, path: tuple[str | int, ...]) -> int | None:
    """Return the line of `path`, or of its nearest ancestor found, by searching `text`.

    `tomllib` does not report positions.
    """
    if not path:
        return None
    lines = [line.partition("#")[0] for line in text.split("\n")]
    found = None
    start, end = 0, len(lines)
    headers = [index for index, line in enumerate(lines) if re.match(r"\s*\[+\s*[A-Za-z]", line)]
    section = [index for index in headers if lines[index].strip("[] \t") == path[0]]
    entry = path[1] if len(path) > 1 and isinstance(path[1], int) else 0
    keys = [segment for segment in path if isinstance(segment, str)]
    if entry < len(section):
        found = start = section[entry]
        end = min(
            [index for index in headers if index > start and "." not in lines[index]], default=end
        )
        keys = keys[1:]
    elif len(path) > 1 and isinstance(path[1], int):
        keys = keys[:1]
    if entry < len(section) and (inner := _find_inner_section(lines, start, end, path)):
        found, keys = inner[0], keys[1:]
        start, end = inner
    for key in keys:
        key_pattern = re.compile(rf"(?<![\w-]){re.escape(key[:100])}[\"']?\s*[=.\]]")
        matching_lines = [index for index in range(start, end) if key_pattern.search(lines[index])]
        if not matching_lines:
            break
        found = start = matching_lines[0]
        if len(matching_lines) > 1 and key != keys[0]:
            return None if entry >= len(section) else section[entry] + 1
    return None if found is None else found + 1


def _find_inner_section(
    lines: list[str], start: int, end: int, path: tuple[str | int, ...]
) -> tuple[int, int] | None:
    """Return the line range of an entry such as `[[cards.effects]]`, within `start` to `end`."""
    if len(path) < 4 or not isinstance(path[3], int):
        return None
    starts = [
        index
        for index in range(start, end)
        if lines[index].strip("[] \t") == f"{path[0]}.{path[2]}"
    ]
    return (starts[path[3]], [*starts, end][path[3] + 1]) if path[3] < len(starts) else None
