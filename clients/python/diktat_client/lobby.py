"""The client's calls for packs, lobbies, the queue and records."""

import asyncio
import os
from collections.abc import AsyncGenerator, Mapping, Sequence
from datetime import datetime
from typing import Any
from weakref import WeakSet

import grpc
from google.protobuf.message import Message

from diktat.v1 import lobby_pb2 as pb
from diktat.v1 import match_pb2, players_pb2
from diktat_bots import CostlyMove, Review
from diktat_client.addresses import DEFAULT_SERVER, Link
from diktat_client.connection import ServerConnection
from diktat_client.matches import (
    Lobby,
    MatchInfo,
    MatchRef,
    MatchState,
    PackSummary,
    Record,
    ServerInfo,
    Ticket,
    resolve_access,
)
from diktat_client.packs import fetch_pack, get_pack_by_digest
from diktat_client.requests import (
    MAX_PAGE_SIZE,
    fetch_pages,
    generate_request_id,
    generate_token,
    to_duration,
    to_timestamp,
)
from diktat_client.retries import Backoff
from diktat_client.updates import Update
from diktat_engine import OMNISCIENT, SPECTATOR, DiktatError
from diktat_engine.packs import Pack
from diktat_wire.actions import decode_action
from diktat_wire.packs import encode_rule_options


class LobbyCalls:
    """The `LobbyService` methods of `AsyncClient`."""

    def __init__(
        self,
        server: str | Sequence[str] = DEFAULT_SERVER,
        *,
        tls: bool = False,
        ca: str | os.PathLike[str] | None = None,
        api_key: str | None = None,
        player_key: str | None = None,
        retry_for: float = 60.0,
        timeout: float = 10.0,
    ) -> None:
        """Configure the client. It connects on the first call.

        `server` is `HOST:PORT`, or several replicas to fail over between. `ca` is a PEM file of
        certificate authorities to trust instead of the defaults, and implies `tls`. Each attempt of
        a call times out after `timeout` seconds, and a call is retried for `retry_for` seconds.
        With a `player_key`, every seat is taken under that player's name.
        """
        self._connection = ServerConnection(
            server, tls, ca, api_key, retry_for, timeout, player_key
        )
        self._queue_tickets: WeakSet[Ticket] = WeakSet()

    async def call[Response: Message](
        self, request: Any, response: type[Response], *, token: str = ""
    ) -> Response:
        """Send any unary `request` of the contract, with the SDK's retries and exceptions."""
        return await self._connection.call(request, response, token)

    async def server_info(self) -> ServerInfo:
        """Return the server's version, house bots and ports."""
        info = await self.call(pb.GetServerInfoRequest(), pb.GetServerInfoResponse)
        bots = tuple(info.house_bots)
        return ServerInfo(info.version, bots, info.api_key_required, info.grpc_port, info.web_port)

    async def list_packs(self) -> list[PackSummary]:
        """Return the packs that a new match may use, the default first."""
        response = await self.call(pb.ListPacksRequest(), pb.ListPacksResponse)
        return [PackSummary(pack.id, pack.name, pack.digest) for pack in response.packs]

    async def get_pack(self, pack: str | MatchInfo | None = None) -> Pack:
        """Return a pack by id, the exact pack of a match, or the server's default pack."""
        if isinstance(pack, MatchInfo):
            return await get_pack_by_digest(self._connection, pack.pack_digest)
        return await fetch_pack(
            self._connection, pb.GetPackRequest(id=pack) if pack else pb.GetPackRequest()
        )

    async def create_match(
        self,
        *,
        seats: int = 0,
        bots: Sequence[str] = (),
        name: str = "",
        pack: str = "",
        rules: Mapping[str, object] | None = None,
        time_limit: float | None = None,
        bot_pace: float | None = None,
        unlisted: bool = False,
        start_when_full: bool = True,
        seed: int | None = None,
        deck: Sequence[int] | None = None,
    ) -> Lobby:
        """Create a lobby, with the house `bots` in its first seats. Times are in seconds."""
        if seed is not None and deck is not None:
            raise DiktatError("seed and deck must not both be set.")
        settings = match_pb2.MatchSettings(
            name=name,
            pack_id=pack,
            table_size=seats,
            rule_options=encode_rule_options(rules) if rules else None,
            time_limit=to_duration(time_limit),
            bot_pace=to_duration(bot_pace),
            unlisted=unlisted,
            start_when_full=start_when_full,
        )
        request = pb.CreateMatchRequest(
            request_id=generate_request_id(),
            host_token=generate_token(),
            settings=settings,
            house_bots=[
                pb.HouseBot(bot=bot) for bot in ([bots] if isinstance(bots, str) else bots)
            ],
            deck=None if deck is None else pb.Deck(cards=deck),
        )
        if seed is not None:
            request.seed = seed
        response = await self.call(request, pb.CreateMatchResponse)
        return Lobby(self._build_link(response.match.id, response.invitation), request.host_token)

    async def my_lobbies(self) -> list[Lobby]:
        """Return up to 100 open lobbies that this client's player created, newest first."""
        request = players_pb2.ListMyMatchesRequest(unfinished=True, page_size=1)
        response = await self.call(request, players_pb2.ListMyMatchesResponse)
        lobbies = []
        for hosted in response.hosted_lobbies:
            match_request = pb.GetMatchRequest(match_id=hosted.match.id)
            match = await self.call(match_request, pb.GetMatchResponse, token=hosted.host_token)
            lobbies.append(
                Lobby(self._build_link(hosted.match.id, match.invitation), hosted.host_token)
            )
        return lobbies

    async def list_matches(
        self,
        state: MatchState | None = None,
        *,
        limit: int | None = MAX_PAGE_SIZE,
        player: str = "",
        ladder: str = "",
        pack: str = "",
        created_after: datetime | None = None,
        created_before: datetime | None = None,
    ) -> list[MatchInfo]:
        """Return up to `limit` listed matches that pass the filters, newest first."""
        request = pb.ListMatchesRequest(
            state=(state or MatchState.UNSPECIFIED).value,
            player=player,
            ladder_id=ladder,
            pack_id=pack,
            created_after=to_timestamp(created_after),
            created_before=to_timestamp(created_before),
        )
        pages_iterator = fetch_pages(
            self._connection, request, pb.ListMatchesResponse, "matches", limit
        )
        return [
            MatchInfo.from_message(match) async for page in pages_iterator for match in page.matches
        ]

    async def get_match(self, match: MatchRef) -> MatchInfo:
        """Return the current settings, seats and state of `match`."""
        return MatchInfo.from_message((await self._get_match(match)).match)

    async def link(self, match: MatchRef) -> Link:
        """Return a link to `match`, with its invitation if it is unlisted."""
        response = await self._get_match(match)
        return self._build_link(response.match.id, response.invitation)

    async def join(self, match: MatchRef, *, name: str = "", faction: str = "") -> Ticket:
        """Take a seat in a lobby, and return its ticket."""
        match_id, token, invitation = resolve_access(match)
        request = pb.JoinMatchRequest(
            match_id=match_id,
            invitation=invitation,
            seat_token=generate_token(),
            name=name,
            faction=faction,
        )
        response = await self.call(request, pb.JoinMatchResponse, token=token)
        return _build_ticket(response.ticket, request.seat_token)

    async def join_queue(
        self,
        *,
        seats: int = 0,
        name: str = "",
        pack: str = "",
        time_limit: float | None = None,
        max_wait: float | None = None,
    ) -> Ticket:
        """Take a seat in a queued match. House bots fill the rest after `max_wait` seconds."""
        request = pb.JoinQueueRequest(
            seat_token=generate_token(),
            name=name,
            table_size=seats,
            pack_id=pack,
            time_limit=to_duration(time_limit),
            max_wait=to_duration(max_wait),
        )
        response = await self.call(request, pb.JoinQueueResponse)
        ticket = _build_ticket(response.ticket, request.seat_token)
        self._queue_tickets.add(ticket)
        return ticket

    async def rematch(self, ticket: Ticket) -> Ticket:
        """Take the same seat in the rematch of a finished match."""
        request = pb.RematchRequest(match_id=ticket.match_id, seat_token=generate_token())
        response = await self.call(request, pb.RematchResponse, token=ticket.token)
        return _build_ticket(response.ticket, request.seat_token)

    async def leave(self, ticket: Ticket) -> None:
        """Free the seat of `ticket`, in a lobby or in the queue."""
        request = pb.LeaveMatchRequest(match_id=ticket.match_id, request_id=generate_request_id())
        await self.call(request, pb.LeaveMatchResponse, token=ticket.token)

    async def free_seat(self, lobby: Lobby, seat: str) -> None:
        """Remove a player or a house bot from `lobby`, as its host."""
        request = pb.LeaveMatchRequest(
            match_id=lobby.match_id, request_id=generate_request_id(), seat=seat
        )
        await self.call(request, pb.LeaveMatchResponse, token=lobby.token)

    async def add_bot(self, lobby: Lobby, bot: str = "", *, faction: str = "") -> str:
        """Seat a house bot, and return its seat."""
        request = pb.AddBotRequest(
            match_id=lobby.match_id,
            request_id=generate_request_id(),
            house_bot=pb.HouseBot(bot=bot, faction=faction),
        )
        return (await self.call(request, pb.AddBotResponse, token=lobby.token)).seat

    async def start(self, lobby: Lobby) -> MatchInfo:
        """Start the game with the seats taken so far."""
        request = pb.StartMatchRequest(match_id=lobby.match_id, request_id=generate_request_id())
        response = await self.call(request, pb.StartMatchResponse, token=lobby.token)
        return MatchInfo.from_message(response.match)

    async def cancel(self, lobby: Lobby) -> None:
        """Close a lobby whose game has not begun."""
        request = pb.CancelMatchRequest(match_id=lobby.match_id, request_id=generate_request_id())
        await self.call(request, pb.CancelMatchResponse, token=lobby.token)

    async def get_record(
        self, match: MatchRef, *, names: bool = False, talk: bool = False
    ) -> Record:
        """Return the record of an ended match.

        `names` and `talk` add the players' names and public talk as comments, never whispers.
        """
        match_id, token, invitation = resolve_access(match)
        request = pb.GetRecordRequest(
            match_id=match_id, invitation=invitation, with_names=names, with_talk=talk
        )
        record = (await self.call(request, pb.GetRecordResponse, token=token)).record
        return Record(record.text, record.pack_toml)

    async def get_review(self, match: MatchRef) -> Review:
        """Return an ended match's win probabilities after each action, and its worst moves."""
        match_id, token, invitation = resolve_access(match)
        request = pb.GetReviewRequest(match_id=match_id, invitation=invitation)
        review = await self.call(request, pb.GetReviewResponse, token=token)
        moves = [
            CostlyMove(m.number, m.seat, decode_action(m.action), decode_action(m.better), m.cost)
            for m in review.costly_moves
        ]
        return Review(tuple(tuple(point.odds) for point in review.points), tuple(moves))

    async def replay(self, match: MatchRef, viewer: str = SPECTATOR) -> AsyncGenerator[Update]:
        """Yield an ended match's updates for `viewer`: a seat, `SPECTATOR` or `OMNISCIENT`."""
        info = await self.get_match(match)
        pack = await self.get_pack(info)
        match_id, token, invitation = resolve_access(match)
        request = pb.ReplayMatchRequest(match_id=match_id, invitation=invitation)
        if viewer == OMNISCIENT:
            request.everything = True
        elif viewer != SPECTATOR:
            request.seat = viewer
        connection, cursor = self._connection, 0
        backoff = Backoff(connection.retry_for)
        while True:
            async with connection.attempt_call(backoff) as counted_channel:
                call = counted_channel.channel.unary_stream(
                    "/diktat.v1.LobbyService/ReplayMatch",
                    pb.ReplayMatchRequest.SerializeToString,
                    pb.ReplayMatchResponse.FromString,
                )(request, metadata=connection.build_metadata(match_id, token))
                try:
                    while response := await _read_with_timeout(connection.timeout, call):
                        for message in response.updates:
                            if message.cursor > cursor:
                                cursor = message.cursor
                                yield Update(message, pack, info.rules)
                    return
                finally:
                    call.cancel()

    async def _get_match(self, match: MatchRef) -> pb.GetMatchResponse:
        match_id, token, invitation = resolve_access(match)
        request = pb.GetMatchRequest(match_id=match_id, invitation=invitation)
        return await self.call(request, pb.GetMatchResponse, token=token)

    def _build_link(self, match_id: str, invitation: str) -> Link:
        return Link(self._connection.address, match_id, invitation, self._connection.tls)


async def _read_with_timeout(timeout: float, call: grpc.aio.UnaryStreamCall[Any, Any]) -> Any:
    """Read the next response of `call`, and cancel the call after `timeout` seconds."""
    timer = asyncio.get_running_loop().call_later(timeout, call.cancel)
    try:
        return await call.read()
    finally:
        timer.cancel()


def _build_ticket(message: pb.Ticket, token: str) -> Ticket:
    return Ticket(message.match.id, message.seat, token)
