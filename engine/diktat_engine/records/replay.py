"""Replays a record's actions and checks, line by line."""

import os
from pathlib import Path
from typing import Final, NamedTuple

from diktat_engine.events import Event, GameEnded
from diktat_engine.match import Match
from diktat_engine.model.actions import Action
from diktat_engine.model.errors import Refusal
from diktat_engine.model.pack import Pack
from diktat_engine.model.setup import Setup
from diktat_engine.records.checks import check_expectation
from diktat_engine.records.errors import RecordError
from diktat_engine.records.header import HEADER_FORMS, HeaderParser
from diktat_engine.records.lines import read_record_text, split_lines
from diktat_engine.records.notation import parse_action
from diktat_engine.records.references import check_references, require_seat
from diktat_engine.records.results import parse_forfeits
from diktat_engine.records.tokens import make_syntax_error, make_unknown_name_error


class Record(NamedTuple):
    """The result of replaying a valid record."""

    setup: Setup
    """The set-up from the record's header."""
    actions: list[tuple[str, Action]]
    """The `(seat, action)` pairs, in order."""
    match: Match
    """The match after the last action."""


class Replay:
    """An iterator that applies a record's actions one at a time, and yields `(seat, action)`.

    An invalid line raises `RecordError`, and leaves the attributes as they were before that line.
    """

    def __init__(
        self,
        text: str,
        *,
        folder: str | os.PathLike[str] | None = None,
        pack: Pack | None = None,
        narrated: bool = False,
    ) -> None:
        """Parse the header of `text`.

        A `pack` line's path is relative to `folder`; without `folder`, no file is read. A `pack`
        argument overrides the `pack` line, and a `digest` line is still checked.
        """
        self._lines: Final = split_lines(text)
        header = HeaderParser(self._lines)
        self.setup: Final = header.read_setup(None if folder is None else Path(folder), pack)
        """The set-up from the record's header."""
        self.match: Final = Match.begin(self.setup, narrated=narrated)
        """The match after the actions applied so far. Its winners are by score alone."""
        self.actions: Final[list[tuple[str, Action]]] = []
        """The `(seat, action)` pairs applied so far."""
        self.forfeits: Final = parse_forfeits(text, self.setup.seats)
        """The seats that the record's result comments forfeit, earliest first."""
        self.checks = 0
        """The number of `expect` and `refuse` lines that have passed so far."""
        self._next_index = header.line_count

    @staticmethod
    def of_file(path: str | os.PathLike[str], *, narrated: bool = False) -> Replay:
        """Return a `Replay` of the file at `path`. Raise `OSError` if it cannot be read."""
        return Replay(read_record_text(Path(path)), folder=Path(path).parent, narrated=narrated)

    def __iter__(self) -> Replay:
        return self

    def __next__(self) -> tuple[str, Action]:
        while self._next_index < len(self._lines):
            line = self._lines[self._next_index]
            try:
                is_action = self._execute_line(line.to_tokens())
            except RecordError as error:
                raise RecordError(str(error), line.number) from None
            self._next_index += 1
            if is_action:
                return self.actions[-1]
            self.checks += 1
        raise StopIteration

    def get_events(self, viewer: str) -> list[Event]:
        """Return `match.events(viewer)`, with `forfeits` applied to its `GameEnded`."""
        return [
            event.with_forfeits(self.forfeits) if isinstance(event, GameEnded) else event
            for event in self.match.events(viewer)
        ]

    def finish(self) -> Record:
        """Replay the remaining lines, and return the `Record`."""
        for _ in self:
            pass
        return Record(self.setup, self.actions, self.match)

    def _execute_line(self, tokens: list[str]) -> bool:
        """Execute one line, and return true for an action or false for a check."""
        if tokens[0] == "expect":
            check_expectation(self.match, tokens[1:])
        elif tokens[0] == "refuse":
            self._check_refusal(tokens[1:])
        elif tokens[0] in HEADER_FORMS:
            raise RecordError(f"A {tokens[0]!r} line belongs in the set-up, above any other.")
        elif tokens[0] not in self.setup.pack.faction_by_id:
            raise make_unknown_name_error(
                "seat or line", tokens[0], [*self.setup.seats, "expect", "refuse", *HEADER_FORMS]
            )
        else:
            self._apply_action(tokens)
            return True
        return False

    def _apply_action(self, tokens: list[str]) -> None:
        seat, action = self._parse_move(tokens)
        try:
            self.match.apply(seat, action)
        except Refusal as refusal:
            raise RecordError(
                f"Expected a legal action, but the rules refuse {seat}'s {action.verb!r}: {refusal}"
            ) from None
        self.actions.append((seat, action))

    def _check_refusal(self, tokens: list[str]) -> None:
        if not tokens:
            raise make_syntax_error("'refuse SEAT VERB ...'", ["refuse"])
        seat, action = self._parse_move(tokens)
        copy = self.match.clone()
        try:
            copy.apply(seat, action)
        except Refusal:
            if copy != self.match:
                raise RecordError("The rules refuse this, but the match has changed.") from None
        else:
            raise RecordError(f"Expected a refusal, but the rules allow {seat}'s {action.verb!r}.")

    def _parse_move(self, tokens: list[str]) -> tuple[str, Action]:
        seat = require_seat(self.setup, tokens[0])
        action = parse_action(" ".join(tokens[1:]))
        check_references(self.setup, action)
        return seat, action


def read_record(
    text: str, *, folder: str | os.PathLike[str] | None = None, pack: Pack | None = None
) -> Record:
    """Replay all of `text`, with the arguments of `Replay`. Raises `RecordError`."""
    return Replay(text, folder=folder, pack=pack).finish()


def load_record(path: str | os.PathLike[str]) -> Record:
    """Replay the whole record file at `path`. Raises `RecordError` or `OSError`."""
    return Replay.of_file(path).finish()
