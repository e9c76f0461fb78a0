"""Executes an input line as a game action or a client command."""

import unicodedata
from collections.abc import Awaitable, Callable
from typing import Final

from diktat_cli.terminal import elements, manual
from diktat_cli.terminal.board import render_board
from diktat_cli.terminal.console import MAX_LINE_CHARACTERS, TypedLine
from diktat_cli.terminal.layout import (
    DIM_STYLE,
    ERROR_STYLE,
    render_labelled,
    render_sentence,
    render_text,
)
from diktat_cli.terminal.muting import mute_seat, unmute_seat
from diktat_cli.terminal.session import TerminalSession
from diktat_client import AsyncClient, ClientError, ErrorReason, Lobby, MatchState, Prompt, Ticket
from diktat_engine import Accept, DiktatError, Refusal, Talk, TradeAction, View
from diktat_engine.packs import in_language
from diktat_engine.text import read_move

_DEFAULT_LOG_LINES: Final = 20
_ALIASES: Final = {"?": "help", "exit": "quit", "q": "quit", "strike": "assassinate", "look": "spy"}


class QuitRequested(Exception):
    """Raised when the player quits. If `permanent` is set, the seat cannot be resumed."""

    def __init__(self, permanent: bool = False) -> None:
        self.permanent = permanent


class CommandInterpreter:
    def __init__(self, session: TerminalSession, client: AsyncClient) -> None:
        self._session = session
        self._table = session.table
        self._client = client
        self._show = session.console.show
        self._local_handlers: dict[str, Callable[[str], None]] = {
            "": lambda _: session.show_question(),
            "board": lambda _: self._show(render_board(self._require_view())),
            "cards": lambda _: self._show(elements.render_cards(self._require_view())),
            "markers": lambda _: self._show(elements.render_markers(self._table.pack)),
            "factions": self._show_factions,
            "rules": self._show_rules,
            "who": lambda _: session.show_players(),
            "offers": self._show_offers,
            "log": self._show_log,
            "mute": lambda seat: mute_seat(session, _strip_accents(seat).lower()),
            "unmute": lambda seat: unmute_seat(session, _strip_accents(seat).lower()),
            "help": self._show_help,
        }
        self._remote_handlers: dict[str, Callable[[str], Awaitable[object]]] = {
            "hint": self._show_hint,
            "reclaim": self._reclaim_seat,
            "resign": self._resign_seat,
            "start": lambda _: client.start(self._require_lobby()),
            "bot": lambda name: client.add_bot(self._require_lobby(), name.lower()),
            "remove": self._remove_seat,
            "leave": self._leave_lobby,
        }

    async def execute(self, line: TypedLine) -> None:
        """Execute `line` and display any error. Raise `QuitRequested` if the player quits."""
        word, rest = _split_command(line.text)
        word = _ALIASES.get(word, word)
        try:
            if len(line.text) > MAX_LINE_CHARACTERS:
                raise DiktatError(f"A line has at most {MAX_LINE_CHARACTERS:,} characters.")
            if word == "quit":
                raise QuitRequested
            if word in self._local_handlers:
                self._local_handlers[word](rest)
            elif word in self._remote_handlers:
                await self._remote_handlers[word](rest)
            elif word in manual.ENTRIES:
                await self._send_move(line)
            else:
                advice = manual.get_unknown_word_advice(word)
                raise DiktatError(f"There is no action or command {word[:64]!r}.{advice}")
        except ClientError as error:
            self._show(
                render_labelled(
                    render_text("Refused:", ERROR_STYLE), f"{error}{self._get_error_advice(error)}"
                )
            )
        except Refusal as refusal:
            self._show(
                render_labelled(render_text("Refused:", ERROR_STYLE), render_sentence(str(refusal)))
            )
        except DiktatError as error:
            self._show(render_labelled(render_text("Sorry:", ERROR_STYLE), str(error)))

    async def _send_move(self, line: TypedLine) -> None:
        self._require_ticket()
        prompt = self._session.prompt
        move = read_move(line.text, self._require_view(), prompt.choices if prompt else None)
        if isinstance(move, Talk):
            await self._table.talk(move.text, to=move.to)
        elif isinstance(move, Accept):
            await self._table.act(self._bind_to_shown_offer(move, line))
        elif isinstance(move, TradeAction):
            await self._table.act(move)
        else:
            await self._table.act(move, self._require_prompt())

    def _bind_to_shown_offer(self, accept: Accept, line: TypedLine) -> Accept:
        """Return `accept` with the id of the offer that was shown before `line` was started."""
        view = self._require_view()
        for offer in view.offers:
            if (offer.maker, offer.receiver) == (accept.seat, view.viewer):
                if self._session.offered_at[offer.maker] > line.start_time:
                    raise DiktatError("That offer came as you typed. Read it, then accept again.")
                return Accept(offer.maker, accept.offer_id or offer.offer_id)
        raise DiktatError(f"You have no offer from {accept.seat[:64]!r}.")

    def _get_error_advice(self, error: ClientError) -> str:
        if error.reason in (ErrorReason.WRONG_ACTION, ErrorReason.STALE_PROMPT):
            return " Press Enter to see the question."
        return ""

    def _show_factions(self, _: str) -> None:
        seats = [info.seat for info in self._table.match.seats]
        self._show(elements.render_factions(self._table.pack, seats))

    def _show_offers(self, _: str) -> None:
        offers = map(self._session.narrator.render_offer, self._require_view().offers)
        self._show(*(list(offers) or [render_text("You have no open offer.")]))

    def _show_log(self, count: str) -> None:
        if count and not (count.isascii() and count.isdigit() and int(count)):
            raise DiktatError(f"Expected 'log' or 'log N', but found {count[:64]!r}.")
        log = self._session.log
        lines = log[-int(count or _DEFAULT_LOG_LINES) :]
        if len(lines) < len(log):
            self._show(render_sentence(f"... `log {len(log)}` shows what came before.", DIM_STYLE))
        self._show(*(lines or [render_text("Nothing has happened yet.")]))

    async def _show_hint(self, _: str) -> None:
        prompt_id = self._require_prompt().id
        action, reason, win_probability = await self._table.hint()
        if (prompt := self._session.shown_prompt) is not None and prompt.id == prompt_id:
            estimate = f"It puts your odds of winning at {win_probability:.0%}."
            explanation = f"{in_language(reason, 'en')} {estimate}"
            self._show(
                render_sentence(f"A bot would play: `{action}`"),
                render_text(explanation, DIM_STYLE),
            )

    def _show_help(self, word: str) -> None:
        in_lobby = self._table.match.state is MatchState.LOBBY
        rules = self._table.match.rules
        self._show(
            manual.render_topic(word.lower(), rules) if word else manual.render_overview(in_lobby)
        )

    def _show_rules(self, word: str) -> None:
        rules, word = self._table.match.rules, word.lower()
        if word in ("", "all"):
            self._show(manual.render_rules(rules, in_full=bool(word)))
        else:
            self._show(manual.render_topic(word, rules))

    async def _reclaim_seat(self, _: str) -> None:
        self._require_ticket()
        if not self._session.bot_has_seat:
            raise DiktatError("Your seat is already yours.")
        await self._table.reclaim()

    async def _resign_seat(self, confirmation: str) -> None:
        self._require_ticket()
        if confirmation.lower() != "yes":
            self._show(
                render_sentence("A bot would take your seat for good. Type `resign yes` to do it.")
            )
            return
        await self._table.resign()
        raise QuitRequested(permanent=True)

    async def _remove_seat(self, seat: str) -> None:
        if seat.lower() in ("", self._table.seat):
            raise DiktatError("Expected 'remove SEAT', with a seat other than your own.")
        await self._client.free_seat(self._require_lobby(), seat.lower())

    async def _leave_lobby(self, _: str) -> None:
        if self._table.match.state is not MatchState.LOBBY:
            raise DiktatError("The game has begun. Type quit to come back later, or resign.")
        lobby = self._session.participant.lobby
        self._session.leave_requested = True
        await (self._client.cancel(lobby) if lobby else self._client.leave(self._require_ticket()))
        raise QuitRequested(permanent=True)

    def _require_view(self) -> View:
        if self._session.view is None:
            raise DiktatError("The game has not begun.")
        return self._session.view

    def _require_prompt(self) -> Prompt:
        if (prompt := self._session.shown_prompt) is None:
            raise DiktatError(f"It is not your move. {self._session.describe_state()}.")
        return prompt

    def _require_ticket(self) -> Ticket:
        access = self._session.participant.access
        if not isinstance(access, Ticket):
            raise DiktatError("You are watching, and have no seat.")
        return access

    def _require_lobby(self) -> Lobby:
        if self._session.participant.lobby is None:
            raise DiktatError("Only the host can do that.")
        return self._session.participant.lobby


def _split_command(line: str) -> tuple[str, str]:
    """Return the first word of `line` in lower case, and the remainder unchanged."""
    first, rest, *_ = [*line.strip().split(maxsplit=1), "", ""]
    return first.lower(), rest


def _strip_accents(name: str) -> str:
    """Remove the accents from `name`, so that Résistance matches the id resistance."""
    decomposed = unicodedata.normalize("NFKD", name)
    return "".join(character for character in decomposed if not unicodedata.combining(character))
