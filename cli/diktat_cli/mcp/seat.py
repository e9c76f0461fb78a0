"""Plays one seat through unary RPCs, keeping its token and cursor from the model."""

import asyncio
import secrets
from contextlib import suppress
from datetime import timedelta
from typing import Final

from diktat.v1 import play_pb2 as pb
from diktat_cli import ratings
from diktat_cli.mcp.reports import PlayerMessage, TurnReport, build_turn_report
from diktat_client import AsyncClient, ClientError, ErrorReason, Lobby, Refused, Ticket
from diktat_engine.text import read_seat

_OFFER_ANSWER_TIMEOUT_SECONDS: Final = 4.0
"""Some hosts time out after 5."""
_STALE_PROMPT_MESSAGE: Final = (
    "That question is closed, by your answer or by the clock. Call `wait`."
)


class PolledSeat:
    def __init__(self, client: AsyncClient, ticket: Ticket, lobby: Lobby | None) -> None:
        self._client = client
        self.link = ""
        self.undelivered_talk: list[PlayerMessage] = []
        """The talk of a report that the host may have discarded. The next report repeats it."""
        self._cursor = self._tag = 0
        self._prompt_id = 0
        """The prompt id of the last report, so that a late move cannot answer an unread prompt."""
        self.ticket = ticket
        self.lobby = lobby
        self.over = False

    async def poll_report(self, timeout: float) -> TurnReport:
        """Poll for up to `timeout` seconds. State changes only on return, so cancelling is safe."""
        note, repeated_talk = "", self.undelivered_talk
        try:
            response = await self._poll(self._cursor, self._tag, 0 if repeated_talk else timeout)
        except Refused as error:
            if error.reason is not ErrorReason.CURSOR_AHEAD:
                raise
            note = "The server was restored from a backup. This is the match from its start."
            response = await self._poll(0, 0, 0)
        if any(info.reclaimable and info.seat == response.seat for info in response.match.seats):
            await self._reclaim()
            response = await self._poll(*((0, 0) if note else (self._cursor, self._tag)), 0)
        report = build_turn_report(response, self.link)
        report.happened = "\n".join(filter(None, (note, report.happened)))
        report.written_by_players.talk[:0] = [
            message.model_copy(update={"repeated": True}) for message in repeated_talk
        ]
        if report.status == "over" and response.match.ladder_id:
            report.situation += f"\n{await self._describe_result()}"
        if self.undelivered_talk is repeated_talk:  # An overlapping call may have replaced it.
            self.undelivered_talk = []
        self._cursor, self._tag = response.update.cursor, response.update.tag
        self._prompt_id, self.over = response.update.prompt.id, report.status == "over"
        return report

    async def act(self, text: str) -> int:
        request = pb.ActRequest(
            match_id=self.ticket.match_id,
            request_id=secrets.token_urlsafe(12),
            prompt_id=self._prompt_id,
            text=text.strip() or " ",  # With no text, the server would ask for a typed action.
        )
        try:
            return (await self._client.call(request, pb.ActResponse, token=self._token)).cursor
        except Refused as error:
            is_stale = error.reason in (ErrorReason.STALE_PROMPT, ErrorReason.SEAT_HELD_BY_BOT)
            if is_stale or error.facts.get("field") == "prompt_id":
                raise Refused(_STALE_PROMPT_MESSAGE, error.status, error.reason) from None
            raise

    async def wait_for_offer_answer(self, cursor: int) -> None:
        """Wait briefly for answers to this seat's offers, which lapse when the seat moves."""
        loop, timeout = asyncio.get_running_loop(), 0.0
        deadline = loop.time() + _OFFER_ANSWER_TIMEOUT_SECONDS
        while True:
            update = (await self._poll(cursor, 0, timeout, any_update=True)).update
            cursor, timeout = update.cursor, deadline - loop.time()
            if timeout <= 0 or all(o.maker != self.ticket.seat for o in update.view.offers):
                return

    async def talk(self, text: str, to: str) -> None:
        """Whisper `text` to the seat that `to` spells, or say it to all if `to` names no one."""
        is_public = to.strip().lower() in ("", "everyone")
        request = pb.TalkRequest(
            match_id=self.ticket.match_id,
            request_id=secrets.token_urlsafe(12),
            text=text,
            to=None if is_public else await self._resolve_seat(to),
        )
        await self._client.call(request, pb.TalkResponse, token=self._token)

    async def leave_lobby(self) -> bool:
        """Leave the lobby, or cancel it as its host. Return False if the server refuses."""
        try:
            if self.lobby is None:
                await self._client.leave(self.ticket)
            else:
                await self._client.cancel(self.lobby)
        except Refused:
            return False
        return True

    async def resign(self) -> None:
        request = pb.ResignRequest(
            match_id=self.ticket.match_id, request_id=secrets.token_urlsafe(12)
        )
        with suppress(Refused):  # The match has ended or is deleted, or the seat was lost.
            await self._client.call(request, pb.ResignResponse, token=self._token)

    @property
    def _token(self) -> str:
        return self.ticket.token

    async def _resolve_seat(self, text: str) -> str:
        match = await self._client.get_match(self.ticket)
        factions = (await self._client.get_pack(match)).faction_by_id
        return read_seat(text, {info.seat: factions[info.seat].name for info in match.seats})

    async def _poll(
        self, cursor: int, tag: int, timeout: float, any_update: bool = False
    ) -> pb.PollResponse:
        request = pb.PollRequest(
            match_id=self.ticket.match_id, after_cursor=cursor, after_tag=tag, any_update=any_update
        )
        request.max_wait.FromTimedelta(timedelta(seconds=timeout))
        return await self._client.call(request, pb.PollResponse, token=self._token)

    async def _reclaim(self) -> None:
        with suppress(Refused):  # The match has ended meanwhile.
            request = pb.ReclaimSeatRequest(match_id=self.ticket.match_id)
            await self._client.call(request, pb.ReclaimSeatResponse, token=self._token)

    async def _describe_result(self) -> str:
        try:
            result = await self._client.get_result(self.ticket)
        except ClientError as error:
            return f"The ladder's result could not be read. {error}"
        own_seat = result.seat(self.ticket.seat)
        place, change = (
            ratings.format_place(result, own_seat),
            ratings.describe_rating_change(result, own_seat),
        )
        return f"On the ladder: {place}, {change}."
