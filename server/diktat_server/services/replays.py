"""`GetRecord` and `ReplayMatch`, which serve an ended match to any viewer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from diktat.v1 import lobby_pb2 as pb
from diktat_engine import OMNISCIENT, SPECTATOR
from diktat_server.hosting.streams.subscription import MAX_BATCH_BYTES, MAX_BATCH_ITEMS
from diktat_server.hosting.work_queue import Work, WorkQueue
from diktat_server.match.entries import is_excluded_from_replays
from diktat_server.match.history import History
from diktat_server.match.records import build_record, get_final_snapshot
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.rate_limits.rate_limiter import RateLimiter, StreamThrottle
from diktat_server.rpc.call import Call
from diktat_server.rpc.record_access import RecordAccess
from diktat_server.services.subscriptions import Subscriptions
from diktat_wire.framing import encode_field

# Encoding this many entries costs about as much as one call.
_REPLAY_ENTRIES_PER_CALL: Final = 4
_RECORD_ENTRIES_PER_CALL: Final = 200


@dataclass
class ReplayService:
    _access: RecordAccess
    _rates: RateLimiter
    _subscriptions: Subscriptions
    _work_queue: WorkQueue

    async def get_record(self, request: pb.GetRecordRequest, call: Call) -> pb.GetRecordResponse:
        match = await self._access.get_match(call, request.match_id, request.invitation)
        self._rates.charge(
            call, get_final_snapshot(match.history).length // _RECORD_ENTRIES_PER_CALL
        )
        record = build_record(match.history, request.with_names, request.with_talk)
        return pb.GetRecordResponse(record=await self._work_queue.submit(record))

    async def replay_match(self, request: pb.ReplayMatchRequest, call: Call) -> _ReplayStream:
        match = await self._access.get_match(call, request.match_id, request.invitation)
        snapshot = get_final_snapshot(match.history)
        viewer = OMNISCIENT if request.everything else SPECTATOR
        if request.HasField("seat"):
            viewer = snapshot.header.get_occupant(request.seat).seat
        self._rates.charge(call, snapshot.length // _REPLAY_ENTRIES_PER_CALL)
        release = self._subscriptions.acquire_slot(call, spectator=True)
        return _ReplayStream(
            match.history,
            viewer,
            self._work_queue,
            self._rates.create_stream_throttle(call),
            release,
        )


class _ReplayStream:
    """Replays the log without its whispers, so that not even a cursor reveals them."""

    def __init__(
        self,
        history: History,
        viewer: str,
        work_queue: WorkQueue,
        throttle: StreamThrottle | None,
        on_close: Callable[[], None],
    ) -> None:
        self._work_queue = work_queue
        self._throttle = throttle
        self._entries = iter(history.entries[1:])
        self._snapshot: MatchSnapshot | None = history.get_snapshot(1)
        self._viewer = viewer
        self.close = on_close

    async def read_batch(self) -> bytes:
        if self._throttle is not None and self._snapshot is not None:
            await self._throttle(MAX_BATCH_ITEMS)
        return await self._work_queue.submit(self._build_batch())

    def _build_batch(self) -> Work[bytes]:
        batch, update_count = b"", 0
        while self._snapshot and update_count < MAX_BATCH_ITEMS and len(batch) < MAX_BATCH_BYTES:
            update = self._snapshot.encode_update(self._viewer)
            if update is not None:
                batch += encode_field(pb.ReplayMatchResponse.UPDATES_FIELD_NUMBER, update)
                update_count += 1
            entry = next((e for e in self._entries if not is_excluded_from_replays(e)), None)
            self._snapshot = None if entry is None else self._snapshot.apply_entry(entry)
            yield
        return batch
