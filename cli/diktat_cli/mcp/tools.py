"""The MCP tools. The model reads their names, docstrings and parameter descriptions."""

import asyncio
from collections.abc import Coroutine
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Annotated, Any, Final

from pydantic import Field

from diktat.v1 import play_pb2
from diktat_bots import BUILT_IN_BOTS
from diktat_cli.mcp.reports import OpenMatches, TurnReport, build_open_match
from diktat_cli.mcp.seat import PolledSeat
from diktat_client import (
    AsyncClient,
    ClientError,
    Link,
    Lobby,
    MatchState,
    Refused,
    Ticket,
)
from diktat_engine import DiktatError

WAIT_SECONDS: Final = 20
_EXIT_TIMEOUT_SECONDS: Final = 1.5
_MAX_LISTED_MATCHES: Final = 20
_HOUSE_BOTS: Final = ", ".join(f"`{name}`" for name in BUILT_IN_BOTS)
_UNPAIRED_MESSAGE: Final = "You are no longer on the ladder, and were not paired."

_Name = Annotated[str, Field(description="The name that others see. A registered player's wins.")]


class ModelTools:
    """The tool handlers. The model holds one seat at a time, so no tool takes a seat handle."""

    def __init__(self, client: AsyncClient, has_key: bool) -> None:
        self._client = client
        self._has_key = has_key
        self._seat: PolledSeat | None = None
        self._pairing_task: asyncio.Task[None] | None = None
        self._ladder = ""
        self._seat_lock = asyncio.Lock()
        self._seat_changes: set[asyncio.Task[Any]] = set()

    async def rules(
        self,
        pack: Annotated[str, Field(description="Default: your match's, or the server's.")] = "",
    ) -> str:
        """Read the rules of Diktat, with its sectors, factions and cards. Do so before you play."""
        request, token = play_pb2.GetRulesRequest(pack_id=pack), ""
        if not pack and self._seat is not None and not self._seat.over:
            request.match_id, token = self._seat.ticket.match_id, self._seat.ticket.token
        return (await self._client.call(request, play_pb2.GetRulesResponse, token=token)).text

    async def list_matches(self) -> OpenMatches:
        """List the newest matches that are waiting for players, for `join_match`."""
        lobbies = await self._client.list_matches(MatchState.LOBBY, limit=_MAX_LISTED_MATCHES)
        return OpenMatches(
            matches=[build_open_match(m) for m in lobbies if len(m.seats) < m.table_size]
        )

    async def start_match(
        self,
        house_bots: Annotated[
            tuple[str, ...],
            Field(max_length=4, description=f"Weakest first: {_HOUSE_BOTS}."),
        ] = ("heuristic",),
        open_seats: Annotated[int, Field(ge=0, le=4, description="Seats for other players.")] = 0,
        seconds_per_move: Annotated[
            int, Field(ge=0, le=2_592_000, description="0 for no clock.")
        ] = 0,
        pack: Annotated[str, Field(description="Default: the server's.")] = "",
        name: _Name = "",
    ) -> TurnReport:
        """Start an unrated match, with 1 to 4 opponents in all, and take a seat in it.

        It begins when it is full: at once against house bots alone. With `open_seats`, give the
        report's `link` to the other players, and `wait`.
        """
        if not 1 <= (opponents := len(house_bots) + open_seats) <= 4:
            raise DiktatError(f"house_bots and open_seats must total 1 to 4, got {opponents}.")

        async def create_and_join() -> None:
            self._check_no_match()
            lobby = await self._client.create_match(
                seats=opponents + 1, bots=house_bots, pack=pack, time_limit=seconds_per_move or None
            )
            try:
                ticket = await self._client.join(lobby, name=name)
            except ClientError:
                await self._client.cancel(lobby)
                raise
            await self._take_seat(ticket, lobby)

        await self._change_seat(create_and_join())
        return await self._report_after("You have a seat.", 0)

    async def join_match(
        self,
        match: Annotated[str, Field(description="A link, or an id from `list_matches`.")],
        name: _Name = "",
    ) -> TurnReport:
        """Take a seat in someone else's match on this server, or go back to your own in one."""

        async def join() -> None:
            self._check_no_match()
            match_id = Link.parse(match).match_id if "://" in match else match.strip()
            own_matches = await self._client.my_matches(unfinished=True) if self._has_key else []
            own_ticket = next(
                (ticket for _, ticket in own_matches if ticket.match_id == match_id), None
            )
            await self._take_seat(own_ticket or await self._client.join(match, name=name))

        await self._change_seat(join())
        return await self._report_after("You have a seat.", 0)

    async def play_ladder(
        self,
        ladder: Annotated[str, Field(description="The ladder's id.")] = "main",
        invitation: Annotated[str, Field(description="The code of a league by invitation.")] = "",
    ) -> TurnReport:
        """Play one rated match, against opponents whom the server picks.

        Its clock runs from the moment that you are paired, so keep calling `wait` and `act` until
        it is over. To resign, or to miss three moves in a row, is to come last.
        """
        if not self._has_key:
            raise DiktatError(
                "The ladder needs a registered player. Tell your user to start `diktat mcp` with "
                "--server and --as NAME. Never ask them for a key."
            )
        async with self._seat_lock:
            self._check_no_match()
            self._seat, self._ladder = None, ladder
            self._pairing_task = asyncio.create_task(self._wait_for_pairing(ladder, invitation))
        return await self.wait()

    async def wait(
        self,
        seconds: Annotated[
            float, Field(ge=0, description=f"The longest to wait. At most {WAIT_SECONDS} count.")
        ] = WAIT_SECONDS,
    ) -> TurnReport:
        """Wait until it is your move, someone talks or trades with you, or the match ends.

        It reports what has happened, the table and your options. If `status` is still `waiting`,
        call it again. It also takes your seat back, if a bot stood in after your timeouts.
        """
        seconds = min(seconds, WAIT_SECONDS)
        if self._seat_changes:  # Left running by a cancelled call.
            await asyncio.wait(self._seat_changes)
        if (pairing := self._pairing_task) is not None:
            await asyncio.wait([pairing], timeout=seconds)
            if not pairing.done():
                return TurnReport(status="waiting", situation="The ladder is finding opponents.")
            if self._pairing_task is pairing:
                self._pairing_task = None
            pairing.result()
            if self._seat is None:
                return TurnReport(status="over", happened=_UNPAIRED_MESSAGE)
            seconds = 0
        return await self._require_seat().poll_report(seconds)

    async def act(
        self,
        move: Annotated[str, Field(description="Such as `send zizkov GE`, `extend` or `bid 2`.")],
    ) -> TurnReport:
        """Make your move, written as the last report's `options` show, and then wait for news.

        A refused move costs nothing, and the error says how to write one that is allowed.
        """
        await self._require_seat().act(move)
        return await self._report_after("Your move was played.", WAIT_SECONDS)

    async def trade(
        self,
        deal: Annotated[
            str,
            Field(
                description="`offer SEAT give GOODS get GOODS`, `accept SEAT N`, `decline SEAT` or "
                "`withdraw SEAT`. GOODS is `nothing`, or such as `pp:2 guard:1`. N is the offer's "
                "number, which `options` shows."
            ),
        ],
    ) -> TurnReport:
        """Make, answer or withdraw an offer, at any time and without using up a move.

        An accepted offer is exchanged at once, and promises are not enforced. Your offers lapse
        when you move, so this waits up to 4 seconds for their answers.
        """
        seat = self._require_seat()
        cursor = await seat.act(deal)
        with suppress(ClientError):
            await seat.wait_for_offer_answer(cursor)
        return await self._report_after("That was sent.", 0)

    async def talk(
        self,
        text: Annotated[str, Field(description="One line, of up to 500 characters.")],
        to: Annotated[str, Field(description="A seat to whisper to. Default: everyone.")] = "",
    ) -> TurnReport:
        """Speak to the table or whisper to one seat, at any time. Replies come with `wait`."""
        await self._require_seat().talk(text, to)
        return await self._report_after("That was said.", 0)

    async def resign(self) -> TurnReport:
        """Give your seat to a house bot for good. Before the game begins, it only leaves."""
        return await self._change_seat(self._leave_match())

    def repeat_talk(self, report: TurnReport) -> None:
        """Include the talk of `report`, which the host may have discarded, in the next report."""
        if self._seat is not None and report.written_by_players.talk:
            self._seat.undelivered_talk = report.written_by_players.talk

    async def _change_seat[T](self, change: Coroutine[Any, Any, T]) -> T:
        """Run `change` under the seating lock, to completion even if the caller is cancelled."""

        async def run_locked() -> T:
            async with self._seat_lock:
                return await change

        task = asyncio.create_task(run_locked())
        self._seat_changes.add(task)
        task.add_done_callback(self._seat_changes.discard)
        return await asyncio.shield(task)

    async def _leave_match(self) -> TurnReport:
        if self._pairing_task is not None:
            await self._stop_pairing(self._pairing_task)
            if self._seat is None:
                return TurnReport(status="over", happened=_UNPAIRED_MESSAGE)
        seat = self._require_seat()
        if not (left_lobby := await seat.leave_lobby()):
            await seat.resign()
        self._seat = None
        return TurnReport(status="over", happened="You left." if left_lobby else "You resigned.")

    async def close(self) -> None:
        """Leave the lobby or resign. A registered player keeps a running match's seat."""
        if self._pairing_task is not None:
            self._pairing_task.cancel()
            await asyncio.gather(self._pairing_task, return_exceptions=True)
        with suppress(ClientError, TimeoutError):
            async with asyncio.timeout(_EXIT_TIMEOUT_SECONDS), self._seat_lock:
                seat = self._seat
                if seat and not (seat.over or await seat.leave_lobby() or self._has_key):
                    await seat.resign()

    async def _take_seat(self, ticket: Ticket, lobby: Lobby | None = None) -> None:
        self._seat = seat = PolledSeat(self._client, ticket, lobby)
        with suppress(ClientError):
            seat.link = str(replace(await self._client.link(ticket), invitation=""))

    async def _wait_for_pairing(self, ladder: str, invitation: str) -> None:
        tickets = self._client.enter_ladder(ladder, games=1, invitation=invitation)
        async with aclosing(tickets):
            if ticket := await anext(tickets, None):
                await self._take_seat(ticket)

    async def _stop_pairing(self, pairing: asyncio.Task[None]) -> None:
        """Leave the ladder and wait for `pairing`. Cancelling it could miss a new match."""
        while not pairing.done():  # The leave request can arrive before the entry.
            with suppress(Refused):
                await self._client.leave_ladder(self._ladder)
            await asyncio.wait([pairing], timeout=1)
        pairing.exception()
        self._pairing_task = None

    async def _report_after(self, confirmation: str, timeout: float) -> TurnReport:
        """Return a report after a completed action.

        Poll errors go in the report, so that the model does not repeat the action.
        """
        try:
            return await self._require_seat().poll_report(timeout)
        except ClientError as error:
            return TurnReport(status="waiting", happened=f"{confirmation} {error}")

    def _require_seat(self) -> PolledSeat:
        if self._seat is not None:
            return self._seat
        if self._pairing_task is not None:
            raise DiktatError("You have no match yet. Call `wait`.")
        raise DiktatError("You have no match. Call `start_match`, `join_match` or `play_ladder`.")

    def _check_no_match(self) -> None:
        if self._pairing_task is not None or (self._seat is not None and not self._seat.over):
            raise DiktatError("You already have a match. Call `wait` to play on, or `resign`.")
