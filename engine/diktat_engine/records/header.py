"""Parses a record's header into a `Setup`."""

from pathlib import Path
from typing import Final

from diktat_engine.model.errors import DiktatError, SetupError
from diktat_engine.model.options import apply_options
from diktat_engine.model.pack import Pack
from diktat_engine.model.setup import Setup, check_revision, checked_seats, complete_deck
from diktat_engine.model.text_input import find_closest_match, quote_input
from diktat_engine.packs import built_in_packs, load_pack
from diktat_engine.packs.loading import find_built_in_pack
from diktat_engine.records.errors import RecordError
from diktat_engine.records.limits import FORMAT
from diktat_engine.records.lines import RecordLine
from diktat_engine.records.tokens import (
    make_syntax_error,
    make_unknown_name_error,
    parse_list,
    parse_number,
)

HEADER_FORMS: Final = {
    "diktat": f"'diktat {FORMAT}'",
    "revision": "'revision N'",
    "pack": "'pack ID' or 'pack PATH'",
    "digest": "'digest HEX'",
    "seats": "'seats FACTION FACTION ...'",
    "deck": "'deck CARD CARD ...'",
    "rule": "'rule OPTION VALUE'",
}


class HeaderParser:
    """Parses the header at the start of `lines`. `line_count` is the number of lines consumed."""

    def __init__(self, lines: list[RecordLine]) -> None:
        self._lines = lines
        self._lines_by_key: dict[str, RecordLine] = {}
        self._rule_lines: list[RecordLine] = []
        self._error_line = lines[0].number if lines else 1
        self.line_count = 0

    def read_setup(self, directory: Path | None, pack: Pack | None) -> Setup:
        try:
            self._index_lines()
            return self._build_setup(self._read_pack(directory, pack))
        except DiktatError as error:
            raise RecordError(str(error), self._error_line) from None

    def _index_lines(self) -> None:
        first = self._lines[0].to_tokens() if self._lines else []
        if len(first) != 2 or first[0] != "diktat":
            raise RecordError(
                f"This is not a match record: one starts with {HEADER_FORMS['diktat']}."
            )
        if parse_number(first[1]) != FORMAT:
            raise RecordError(f"This release reads records of format {FORMAT}, not {first[1]}.")
        for line in self._lines:
            self._error_line = line.number
            key = line.to_tokens()[0]
            if key not in HEADER_FORMS:
                break
            if key in self._lines_by_key:
                raise RecordError(f"Line {self._lines_by_key[key].number} already gives {key!r}.")
            if key == "rule":
                self._rule_lines.append(line)
            else:
                self._lines_by_key[key] = line
            self.line_count += 1
        for required_key in ("pack", "seats"):
            if required_key not in self._lines_by_key:
                if find_closest_match(key, [required_key]) is not None:
                    raise make_unknown_name_error("set-up line", key, [required_key])
                raise RecordError(
                    f"The set-up needs a line {HEADER_FORMS[required_key]} before any other."
                )

    def _read_arguments(self, key: str, count: int | None = None) -> list[str]:
        """Return the tokens after `key` on its line, and attribute later errors to that line."""
        line = self._lines_by_key[key]
        self._error_line = line.number
        tokens = line.to_tokens()
        if len(tokens) == 1 or (count is not None and len(tokens) != count + 1):
            raise make_syntax_error(HEADER_FORMS[key], tokens)
        return tokens[1:]

    def _read_pack(self, directory: Path | None, pack: Pack | None) -> Pack:
        digest = self._read_arguments("digest", 1)[0] if "digest" in self._lines_by_key else None
        name = " ".join(self._read_arguments("pack"))
        if pack is None and name in built_in_packs():
            pack = find_built_in_pack(name, digest or "") or load_pack(name)
        elif pack is None:
            pack = _load_pack_file(self._lines_by_key["pack"].text.split(None, 1)[1], directory)
        if digest is not None and digest != pack.digest:
            self._error_line = self._lines_by_key["digest"].number
            raise RecordError(
                f"The record was played with another version of the pack {pack.id}: this one has "
                f"the digest {pack.digest}. Find that version, or remove this line to try anyway."
            )
        return pack

    def _build_setup(self, pack: Pack) -> Setup:
        # The default never changes, so that a record replays the same in every release.
        revision = (
            parse_number(self._read_arguments("revision", 1)[0])
            if "revision" in self._lines_by_key
            else 1
        )
        check_revision(revision)
        seats = checked_seats(pack, self._read_arguments("seats"))
        top_cards = parse_list(self._read_arguments("deck")) if "deck" in self._lines_by_key else []
        deck = complete_deck(pack, [parse_number(card) for card in top_cards])
        rules = pack.rules
        deck_size_line = self._lines_by_key["pack"]
        for line in self._rule_lines:
            self._error_line = line.number
            tokens = line.to_tokens()
            if len(tokens) != 3:
                raise make_syntax_error(HEADER_FORMS["rule"], tokens)
            rules = apply_options(rules, {tokens[1]: _parse_option_value(tokens[2])})
            if tokens[1] in ("cycles", "face_up_cards"):
                deck_size_line = line
        self._error_line = deck_size_line.number  # Only the deck size can still be invalid.
        return Setup(pack, seats, deck, rules, revision)


def _load_pack_file(path_text: str, directory: Path | None) -> Pack:
    built_in = ", ".join(built_in_packs())
    if directory is None:
        raise SetupError(f"{quote_input(path_text)} is not a built-in pack. Those are: {built_in}.")
    for name in (path_text, path_text.strip("\"'").replace("\\", "/")):
        try:
            found = (directory / name).is_file()  # Reading a pipe or a device could block.
        except OSError:
            found = False
        if found:
            return load_pack(directory / name)
    raise SetupError(
        f"{quote_input(path_text)} is neither a file, relative to the record's directory, "
        f"nor a built-in pack ({built_in})."
    )


def _parse_option_value(token: str) -> object:
    if token in ("true", "false"):
        return token == "true"
    return parse_number(token) if token.isdigit() else token
