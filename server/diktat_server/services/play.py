"""RPCs for playing and watching a match."""

import asyncio
from dataclasses import dataclass
from typing import Final

from diktat.v1 import play_pb2 as pb
from diktat.v1.updates_pb2 import Update
from diktat_engine import SPECTATOR
from diktat_server.errors import make_invalid_request_error
from diktat_server.hosting.streams.subscription import Subscription
from diktat_server.match import entries
from diktat_server.match.history import History
from diktat_server.match.seating import DEFAULT_BOT
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc import validation
from diktat_server.rpc.admission import Admission
from diktat_server.rpc.auth import Auth, get_occupant
from diktat_server.rpc.call import Call
from diktat_server.services.actions import (
    ActionHandler,
    make_held_by_bot_error,
    require_running_step,
)
from diktat_server.services.play_stream import PlayStreamHandler, ReadRequest
from diktat_server.services.subscriptions import Subscriptions

_OPEN_TIMEOUT_SECONDS: Final = 10


@dataclass
class PlayService:
    _auth: Auth
    _rates: RateLimiter
    _subscriptions: Subscriptions
    _action_handler: ActionHandler
    _admission: Admission

    async def get_view(self, request: pb.GetViewRequest, call: Call) -> pb.GetViewResponse:
        match = await self._auth.authorise_viewer(call, request.match_id, request.invitation)
        snapshot = match.history.head
        if call.seat:
            match.presence.record_call(call.seat)
        update = Update.FromString(snapshot.step.serialise_snapshot(call.seat or SPECTATOR))
        return pb.GetViewResponse(match=snapshot.header.to_match_info(), update=update)

    async def act(self, request: pb.ActRequest, call: Call) -> pb.ActResponse:
        match = await self._auth.authorise_seat(call, request.match_id)
        return pb.ActResponse(cursor=await self._action_handler.handle_act(match, request, call))

    async def talk(self, request: pb.TalkRequest, call: Call) -> pb.TalkResponse:
        match = await self._auth.authorise_seat(call, request.match_id)
        return pb.TalkResponse(cursor=await self._action_handler.handle_talk(match, request, call))

    async def watch(self, request: pb.WatchRequest, call: Call) -> Subscription:
        _, stream = await self._subscriptions.open(request, call)
        return stream

    async def play(self, read: ReadRequest, call: Call) -> PlayStreamHandler:
        first_request = await self.read_open_request(read, call)
        match, stream = await self._subscriptions.open(first_request.open, call)
        return PlayStreamHandler(
            self._action_handler, self._rates, self._admission, match, stream, read, call
        )

    async def read_open_request(self, read: ReadRequest, call: Call) -> pb.PlayRequest:
        release = self._subscriptions.acquire_slot(call, spectator=False)
        try:
            async with asyncio.timeout(_OPEN_TIMEOUT_SECONDS):
                first_request = await read()
        except TimeoutError:
            first_request = None
        finally:
            release()
        if first_request is None or not first_request.HasField("open"):
            message = (
                f"A Play stream must start with `open` within {_OPEN_TIMEOUT_SECONDS} seconds."
            )
            raise make_invalid_request_error("open", message)
        return first_request

    async def resign(self, request: pb.ResignRequest, call: Call) -> pb.ResignResponse:
        match = await self._auth.authorise_seat(call, request.match_id)
        self._rates.charge(call)
        key = validation.build_idempotency_key(call, "resign", request.request_id)

        def decide_entry(history: History, now: int) -> entries.Entry | None:
            occupant = get_occupant(history.head.header, call)
            if occupant.bot and not occupant.reclaimable:
                return None
            require_running_step(history.head)
            return entries.HandedOver(occupant.seat, DEFAULT_BOT, "resigned", at=now, request=key)

        return pb.ResignResponse(
            match=(await match.submit(decide_entry, call, key)).header.to_match_info()
        )

    async def reclaim_seat(
        self, request: pb.ReclaimSeatRequest, call: Call
    ) -> pb.ReclaimSeatResponse:
        match = await self._auth.authorise_seat(call, request.match_id)
        self._rates.charge(call)
        key = validation.build_idempotency_key(call, "reclaim", request.request_id)

        def decide_entry(history: History, now: int) -> entries.Entry | None:
            occupant = get_occupant(history.head.header, call)
            require_running_step(history.head)
            if occupant.bot and not occupant.reclaimable:
                raise make_held_by_bot_error(occupant)
            return entries.Reclaimed(occupant.seat, at=now, request=key) if occupant.bot else None

        return pb.ReclaimSeatResponse(
            match=(await match.submit(decide_entry, call, key)).header.to_match_info()
        )
