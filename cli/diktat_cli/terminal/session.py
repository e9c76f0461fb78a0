"""Displays a match's stream, and shows the player's prompts."""

import asyncio
import time
from datetime import UTC, datetime
from typing import Final

from rich.console import RenderableType

from diktat_cli.terminal.board import render_board, render_standings
from diktat_cli.terminal.completion import Suggestion, get_suggestions
from diktat_cli.terminal.console import open_console
from diktat_cli.terminal.layout import (
    DIM_STYLE,
    WARNING_STYLE,
    format_clock,
    format_pieces,
    render_sentence,
    render_text,
)
from diktat_cli.terminal.narration import Narrator, format_waiting_status
from diktat_cli.terminal.questions import render_question
from diktat_cli.terminal.seat_finder import Participant
from diktat_client import (
    AsyncTable,
    Disconnected,
    Item,
    MatchState,
    Presence,
    Prompt,
    Reconnected,
    Talked,
    Update,
)
from diktat_engine import Choices, Question, View
from diktat_engine.events import OfferMade
from diktat_engine.text import counted

_RECAP_LINES: Final = 5


class TerminalSession:
    def __init__(self, table: AsyncTable, participant: Participant) -> None:
        self.table = table
        self.participant = participant
        self.console = open_console(self._format_status_line, self._get_suggestions)
        self.log: list[RenderableType] = []
        self.offered_at: dict[str, float] = {}
        """The `time.monotonic()` value at which each maker's newest offer was shown."""
        self.leave_requested = False
        self.muted: set[str] = set()
        self.changed = asyncio.Event()
        self._match = table.match
        self._update: Update | None = None
        self._in_lobby = table.match.state is MatchState.LOBBY
        self._catching_up = not self._in_lobby and (
            participant.resumed or participant.saved is None
        )
        self._shown_question: tuple[int, Choices] | None = None
        self._present: set[str] | None = None
        self._connected = True

    @property
    def narrator(self) -> Narrator:
        return Narrator(self.table.pack, self.table.match, self.table.seat)

    @property
    def view(self) -> View | None:
        """The view of the last displayed update."""
        return None if self._update is None else self._update.view

    @property
    def bot_has_seat(self) -> bool:
        seat = self.table.seat
        return any(info.seat == seat and info.house_bot for info in self.table.match.seats)

    @property
    def prompt(self) -> Prompt | None:
        """The player's pending prompt, once all updates before it have been displayed."""
        is_current = self._update is not None and self._update.cursor == self.table.cursor
        return self.table.prompt if is_current and not self.bot_has_seat else None

    @property
    def shown_prompt(self) -> Prompt | None:
        """The player's pending prompt if it has been shown, even if later updates have not."""
        prompt = None if self.bot_has_seat else self.table.prompt
        return (
            prompt
            if prompt and self._shown_question and self._shown_question[0] == prompt.id
            else None
        )

    @property
    def needs_player(self) -> bool:
        """Whether the match waits for this player to answer a prompt or to manage the lobby."""
        hosting = self.participant.lobby is not None and self.table.match.state is MatchState.LOBBY
        return hosting or self.prompt is not None

    async def follow_match(self) -> None:
        """Display the stream's items until the match ends."""
        self._show_welcome()
        while (item := await self.table.next()) is not None:
            self._handle_item(item)
            self._show_question_if_new()
            self.console.redraw()
            self.changed.set()
        reason = self.table.match.abort_reason
        if self.view is not None and self.view.winners:
            self.console.show(render_standings(self.view))
            if self.table.seat in self.view.winners:
                self.console.show(render_text("You win!", WARNING_STYLE))
        elif self.view is None and reason is not None:
            self.console.show(self.narrator.render_abort(reason))

    def show_question(self) -> None:
        """Show the pending prompt's question, or else the state of the match."""
        if self.view and (prompt := self.prompt):
            self.console.show(render_question(self.view, prompt.choices))
        else:
            self.console.show(render_text(f"{self.describe_state()}."))

    def show_players(self) -> None:
        self.console.show(self.narrator.render_seating())
        if not self.participant.local:
            verb = "join" if self.table.match.state is MatchState.LOBBY else "watch"
            flag = "" if verb == "join" else " --watch"
            self.console.show(render_text(f"Friends {verb} with:"))
            self.console.show_unwrapped(f"  diktat play{flag} '{self.participant.link}'")

    def describe_state(self) -> str:
        match, view = self.table.match, self.view
        if not self._connected:
            return "The connection is lost: trying again"
        if match.over:
            return "The match is over"
        if view is None:
            return f"In the lobby: {len(match.seats)} of {counted(match.table_size, 'seat')} taken"
        if self.bot_has_seat:
            is_reclaimable = match.seat(view.viewer).reclaimable
            return "A bot plays your seat" + (": type reclaim to return" if is_reclaimable else "")
        if self.prompt is not None:
            return "Your move"
        players = {info.seat for info in match.seats if info.house_bot is None}
        return format_waiting_status(
            view.waiting, set() if self._present is None else players - self._present
        )

    def _show_welcome(self) -> None:
        match, seat, show = self.table.match, self.table.seat, self.console.show
        role = "You are watching" if seat is None else f"You play {seat}"
        greeting = "Welcome back. " if self.participant.resumed else ""
        show(
            render_text(f"{greeting}Diktat, with the pack {self.table.pack.name}. {role}.", "bold")
        )
        if match.time_limit:
            show(render_text(f"Each choice has a clock of {format_clock(match.time_limit)}."))
        if match.chosen_deck and not self.participant.local:
            show(
                render_text(
                    "Its creator chose the deck, and may know the order of the cards.",
                    WARNING_STYLE,
                )
            )
        if not self._in_lobby:
            show(
                self.narrator.render_seating(),
                render_sentence("New to the game? Type `rules`, or `help`."),
            )
            return
        self.show_players()
        hosting = " Type `bot` to add a bot, or `start`." if self.participant.lobby else ""
        show(render_sentence(f"The game begins when the table is full.{hosting}"))
        if match.fill_time is not None:
            remaining = format_clock(_get_seconds_until(match.fill_time))
            show(render_text(f"Bots take any empty seats in {remaining}."))

    def _handle_item(self, item: Item) -> None:
        show = self.console.show
        if self.table.match is not self._match:  # Show joins before the first game events.
            show(*self.narrator.render_lobby_changes(self._match))
            self._match = self.table.match
        match item:
            case Update():
                self._show_update(item)
            case Presence():
                self._present = set(item.seats)
            case Disconnected():
                self._connected = False
                show(
                    render_text(
                        "The connection is lost. Trying again: nothing will be missed.",
                        WARNING_STYLE,
                    )
                )
            case Reconnected():
                self._connected = True
                show(render_text("Connected again.", WARNING_STYLE))

    def _show_update(self, update: Update) -> None:
        self._update = update
        narrator = self.narrator
        unmuted_events = [
            e for e in update.events if not (isinstance(e, Talked) and e.seat in self.muted)
        ]
        lines = [line for line in map(narrator.render_event, unmuted_events) if line is not None]
        self.log += lines
        for event in update.events:
            if isinstance(event, OfferMade):
                self.offered_at[event.offer.maker] = time.monotonic()
        if not self._catching_up:
            self.console.show(*lines)
        elif self.table.caught_up and update.cursor == self.table.cursor:
            self._catching_up = False
            self._show_recap()

    def _show_recap(self) -> None:
        if len(self.log) > _RECAP_LINES:
            self.console.show(render_sentence("... `log` shows what came before.", DIM_STYLE))
        self.console.show(*self.log[-_RECAP_LINES:])
        if self.view is not None and self.view.waiting:
            if self.prompt is None or not _should_show_board(self.prompt.choices):
                self.console.show(render_board(self.view))
            self.console.show(*map(self.narrator.render_offer, self.view.offers))

    def _show_question_if_new(self) -> None:
        """Show the question once per prompt, and again if a trade changes its choices."""
        if self.bot_has_seat:
            self._shown_question = None
        prompt, view = self.prompt, self.view
        if prompt is None or view is None or self._shown_question == (prompt.id, prompt.choices):
            return
        self._shown_question = prompt.id, prompt.choices
        if _should_show_board(prompt.choices):
            self.console.show(render_board(view))
        self.show_question()

    def _format_status_line(self) -> str:
        parts = [self.describe_state()]
        view, limit = self.view, self.table.match.time_limit
        if self._update and (deadline := self._update.deadline) and limit:
            parts.append(f"{format_clock(min(_get_seconds_until(deadline), limit))} left")
        if view is not None and self.table.seat is not None:
            parts.append(format_pieces(view.screen))
            if offers := sum(offer.receiver == view.viewer for offer in view.offers):
                parts.append(counted(offers, "offer"))
        return " | ".join(parts)

    def _get_suggestions(self, line: str) -> list[Suggestion]:
        return get_suggestions(line, self.view, self.prompt.choices if self.prompt else None)


def _get_seconds_until(moment: datetime) -> float:
    return (moment - datetime.now(UTC)).total_seconds()


def _should_show_board(choices: Choices) -> bool:
    return choices.question in (Question.FIRST, Question.MANOEUVRE)
