"""A player's `EnterLadder` stream, which resumes from its cursor after a failure."""

import asyncio
from collections.abc import Callable
from typing import Any, Final

import grpc

from diktat.v1 import ladder_pb2 as pb
from diktat_client import errors
from diktat_client.connection import CountedChannel, ServerConnection
from diktat_client.matches import Ticket
from diktat_client.requests import generate_request_id, to_duration
from diktat_client.retries import Backoff
from diktat_client.stream import MAX_MISSED_HEARTBEATS, Watchdog, was_stream_stable
from diktat_engine import DiktatError

_MAX_UINT32: Final = 2**32 - 1
_MAX_SEEN_MATCHES: Final = 100_000


def build_entry_request(
    ladder: str, at_once: int, games: int | None, max_wait: float | None, invitation: str
) -> pb.EnterLadderRequest:
    if not 1 <= at_once <= _MAX_UINT32:
        raise DiktatError(f"at_once must be from 1 to {_MAX_UINT32:,}, got {at_once!r}.")
    if games is not None and not 1 <= games <= _MAX_UINT32:
        raise DiktatError(f"games must be None or from 1 to {_MAX_UINT32:,}, got {games!r}.")
    return pb.EnterLadderRequest(
        ladder_id=ladder,
        request_id=generate_request_id(),
        at_once=at_once,
        max_matches=games or 0,
        max_wait=to_duration(max_wait),
        invitation=invitation,
    )


class LadderEntry:
    """Passes each match's ticket to `deliver` exactly once."""

    def __init__(
        self,
        connection: ServerConnection,
        request: pb.EnterLadderRequest,
        deliver: Callable[[Ticket], object],
    ) -> None:
        self._connection = connection
        self._request = request
        self._deliver = deliver
        self._loop = asyncio.get_running_loop()
        self._seen_match_ids: dict[str, None] = {}
        self._opened_at: float | None = None
        self._leaving = False
        self.entered = False
        """Whether the server has ever confirmed the entry."""

    async def run(self) -> None:
        backoff = Backoff(self._connection.retry_for)

        def on_failure(_: errors.Unavailable) -> None:
            if self._opened_at is not None and was_stream_stable(self._opened_at):
                backoff.reset()

        while True:
            self._opened_at = None
            async with self._connection.attempt_call(backoff, on_failure) as counted_channel:
                return await self._read_stream(counted_channel)

    async def leave(self) -> None:
        """Leave the ladder. `run` then delivers the matches already created, and returns."""
        self._leaving = True
        request = pb.LeaveLadderRequest(ladder_id=self._request.ladder_id)
        await self._connection.call(request, pb.LeaveLadderResponse)

    async def _read_stream(self, counted_channel: CountedChannel) -> None:
        call: grpc.aio.UnaryStreamCall[Any, Any] = counted_channel.channel.unary_stream(
            "/diktat.v1.LadderService/EnterLadder",
            pb.EnterLadderRequest.SerializeToString,
            pb.EnterLadderResponse.FromString,
        )(self._request, metadata=self._connection.build_metadata("", ""))
        watchdog = Watchdog(call, self._connection.timeout / (MAX_MISSED_HEARTBEATS + 1))
        try:
            while isinstance(item := await call.read(), pb.EnterLadderResponse):
                watchdog.missed_count = 0
                self._request.after_cursor = item.cursor or self._request.after_cursor
                if item.HasField("entered"):
                    heartbeat_interval = item.entered.heartbeat_interval.ToNanoseconds() / 1e9
                    watchdog.set_interval(heartbeat_interval or self._connection.timeout)
                    self._opened_at, self.entered = self._loop.time(), True
                    if self._leaving:  # The first LeaveLadder may have preceded the entry.
                        await self.leave()
                elif item.HasField("ticket") and item.ticket.match.id not in self._seen_match_ids:
                    self._mark_seen(item.ticket.match.id)
                    ticket = item.ticket
                    self._deliver(Ticket(ticket.match.id, ticket.seat, ticket.seat_token))
            if self._opened_at is None:
                raise errors.make_unavailable_error(
                    counted_channel.address, "the stream ended before `entered`"
                )
        finally:
            watchdog.stop()
            call.cancel()

    def _mark_seen(self, match_id: str) -> None:
        self._seen_match_ids[match_id] = None
        if len(self._seen_match_ids) > _MAX_SEEN_MATCHES:
            del self._seen_match_ids[next(iter(self._seen_match_ids))]
