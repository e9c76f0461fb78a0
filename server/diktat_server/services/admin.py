"""Admin RPCs for matches. They reveal only a spectator's view of a running match."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from diktat.v1 import admin_pb2 as pb
from diktat_engine import Reason
from diktat_server.errors import (
    RpcError,
    ServerReason,
    make_invalid_request_error,
    make_match_not_found_error,
)
from diktat_server.hosting.maintenance.repair import MatchRepairer
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.hosting.work_queue import WorkQueue
from diktat_server.match import entries
from diktat_server.match.history import History
from diktat_server.match.records import build_record
from diktat_server.match.seating import resolve_bot_name
from diktat_server.rpc.admin_auth import AdminAuth
from diktat_server.rpc.auth import parse_match_id
from diktat_server.rpc.call import Call
from diktat_server.services.actions import require_running_step
from diktat_server.store.base import State, Store
from diktat_wire.steps import to_timestamp

_ABORT_BATCH_SIZE: Final = 50
_UNREADABLE_REASONS: Final = (ServerReason.MATCH_DAMAGED, ServerReason.STORE_UNAVAILABLE)


@dataclass
class AdminMatchService:
    _auth: AdminAuth
    _registry: MatchRegistry
    _repairer: MatchRepairer
    _store: Store
    _work_queue: WorkQueue

    async def inspect_match(
        self, request: pb.InspectMatchRequest, call: Call
    ) -> pb.InspectMatchResponse:
        return build_inspection(await self._load_match(call, request.match_id))

    async def hand_seat_to_bot(
        self, request: pb.HandSeatToBotRequest, call: Call
    ) -> pb.HandSeatToBotResponse:
        match = await self._load_match(call, request.match_id)
        bot = resolve_bot_name(request.bot)

        def decide_entry(history: History, now: int) -> entries.Entry | None:
            require_running_step(history.head)
            occupant = history.head.header.get_occupant(request.seat)
            if occupant.bot == bot and not occupant.reclaimable:
                return None
            return entries.HandedOver(occupant.seat, bot, "operator", at=now)

        return pb.HandSeatToBotResponse(
            match=(await match.submit(decide_entry, call)).header.to_match_info()
        )

    async def abort_match(self, request: pb.AbortMatchRequest, call: Call) -> pb.AbortMatchResponse:
        match = await self._load_match(call, request.match_id)
        header = (await match.submit(_decide_abort, call)).header
        if header.state is State.FINISHED:
            raise RpcError(Reason.GAME_OVER, "The match has finished already.")
        return pb.AbortMatchResponse(match=header.to_match_info())

    async def export_record(
        self, request: pb.ExportRecordRequest, call: Call
    ) -> pb.ExportRecordResponse:
        match = await self._load_match(call, request.match_id)
        options = (request.with_names, request.with_talk, request.with_whispers)
        record = await self._work_queue.submit(build_record(match.history, *options))
        return pb.ExportRecordResponse(record=record)

    async def repair_match(
        self, request: pb.RepairMatchRequest, call: Call
    ) -> pb.RepairMatchResponse:
        self._auth.authorise(call, request.match_id)
        header = await self._repairer.repair_match(parse_match_id(call, request.match_id))
        return pb.RepairMatchResponse(match=header.to_match_info())

    async def abort_caller_matches(
        self, request: pb.AbortCallerMatchesRequest, call: Call
    ) -> pb.AbortCallerMatchesResponse:
        self._auth.authorise(call)
        if not (caller := request.caller.strip().lower()) or not caller.isprintable():
            raise make_invalid_request_error(
                "caller", "caller must be a value that ListCallers returns."
            )

        async def abort(match_id: str) -> bool:
            with suppress(RpcError):  # It has been deleted, or cannot be read.
                match = await self._registry.get_match(match_id, fresh=True)
                if match.history.head.header.ended_at is None:
                    return (await match.submit(_decide_abort)).header.state is State.ABORTED
            return False

        match_ids, aborted_count = await self._store.list_owned_match_ids(caller), 0
        for start_index in range(0, len(match_ids), _ABORT_BATCH_SIZE):
            aborted_count += sum(
                await asyncio.gather(
                    *map(abort, match_ids[start_index : start_index + _ABORT_BATCH_SIZE])
                )
            )
        return pb.AbortCallerMatchesResponse(aborted=aborted_count)

    async def delete_match(
        self, request: pb.DeleteMatchRequest, call: Call
    ) -> pb.DeleteMatchResponse:
        try:
            match = await self._load_match(call, request.match_id)
        except RpcError as error:
            if error.reason not in _UNREADABLE_REASONS:
                raise
        else:
            await match.submit(_decide_abort, call)
        if not await self._registry.delete_match(call.match_id):
            raise make_match_not_found_error()
        return pb.DeleteMatchResponse()

    async def _load_match(self, call: Call, match_id: str) -> LiveMatch:
        self._auth.authorise(call, match_id)
        return await self._registry.get_match(parse_match_id(call, match_id), fresh=True)


def build_inspection(match: LiveMatch) -> pb.InspectMatchResponse:
    """Build the response with the connected seats, awaited seats and deadline of `match`."""
    snapshot = match.history.head
    response = pb.InspectMatchResponse(
        match=snapshot.header.to_match_info(), connected=match.get_connected_seats()
    )
    if snapshot.header.state is State.RUNNING:
        step = snapshot.step
        response.waiting.extend(step.waiting)
        response.waiting_since.CopyFrom(to_timestamp(step.prompted_at))
        if step.deadline is not None:
            response.deadline.CopyFrom(to_timestamp(step.deadline))
    return response


def _decide_abort(history: History, now: int) -> entries.Entry | None:
    return entries.Aborted("operator", at=now) if history.head.header.ended_at is None else None
