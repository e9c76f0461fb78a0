"""Admin RPCs for the whole server: status, stuck matches and usage by caller."""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Final

from diktat.v1 import admin_pb2 as pb
from diktat.v1.match_pb2 import MATCH_STATE_RUNNING, MatchInfo
from diktat_server.clock import Clock
from diktat_server.config import DAY
from diktat_server.errors import RpcError
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.hosting.store_space import SpaceTracker
from diktat_server.rpc import validation
from diktat_server.rpc.admin_auth import AdminAuth
from diktat_server.rpc.call import Call
from diktat_server.rpc.usage import Usage
from diktat_server.services.admin import build_inspection
from diktat_server.services.paging import resolve_page_size
from diktat_server.services.subscriptions import Subscriptions
from diktat_server.store.base import State, Store
from diktat_wire.steps import to_timestamp

_HOUR_MS: Final = 3_600_000
_DEFAULT_IDLE_THRESHOLD_MS: Final = 600_000

CallerCounts = tuple[Counter[str], Counter[str], Counter[str]]
"""The counts of streams, requests and refused requests, by caller."""


@dataclass
class AdminStatusService:
    _auth: AdminAuth
    _registry: MatchRegistry
    _store: Store
    _space: SpaceTracker
    _usage: Usage
    _subscriptions: Subscriptions
    _clock: Clock
    _get_other_worker_counts: Callable[[], Awaitable[list[CallerCounts]]]

    async def get_status(self, request: pb.GetStatusRequest, call: Call) -> pb.GetStatusResponse:
        self._auth.authorise(call)
        matches = await self._store.count_matches(cluster_wide=True)
        ended = await self._store.count_ended(self._clock.now() - _HOUR_MS)
        space = await self._space.measure_space()
        return pb.GetStatusResponse(
            lobbies=matches[State.LOBBY],
            running=matches[State.RUNNING],
            finished=matches[State.FINISHED],
            aborted=matches[State.ABORTED],
            damaged=matches[State.DAMAGED],
            finished_last_hour=ended[State.FINISHED],
            aborted_last_hour=ended[State.ABORTED],
            store_bytes=space.used_bytes,
            free_bytes=space.free_bytes,
            nearly_full=self._space.exceeded_limit is not None,
        )

    async def list_stuck_matches(
        self, request: pb.ListStuckMatchesRequest, call: Call
    ) -> pb.ListStuckMatchesResponse:
        self._auth.authorise(call)
        idle_for = _DEFAULT_IDLE_THRESHOLD_MS
        if request.HasField("idle_for"):
            idle_for = validation.parse_duration_ms("idle_for", request.idle_for, 0, 3_650 * DAY)
        idle_matches = await self._store.list_idle_matches(self._clock.now() - idle_for + 1)
        matches = [
            await self._inspect_idle_match(*idle_match)
            for idle_match in idle_matches[: resolve_page_size(request.page_size)]
        ]
        return pb.ListStuckMatchesResponse(matches=matches, total=len(idle_matches))

    async def list_callers(
        self, request: pb.ListCallersRequest, call: Call
    ) -> pb.ListCallersResponse:
        self._auth.authorise(call)
        owners = await self._store.count_matches_by_owner()
        matches = Counter({owner: sum(states.values()) for owner, states in owners.items()})
        by_worker = [await self.get_caller_counts(), *await self._get_other_worker_counts()]
        streams, requests, refused = (
            sum(worker_counts, Counter[str]()) for worker_counts in zip(*by_worker, strict=True)
        )
        measures = [(counts, counts.total() or 1) for counts in (matches, streams, requests)]

        def get_usage_shares(caller: str) -> list[float]:
            return sorted([counts[caller] / total for counts, total in measures], reverse=True)

        callers = sorted(
            sorted({*matches, *streams, *requests}), key=get_usage_shares, reverse=True
        )
        top_callers = [
            pb.CallerUsage(
                caller=caller,
                lobbies=owners.get(caller, {}).get(State.LOBBY, 0),
                running=owners.get(caller, {}).get(State.RUNNING, 0),
                streams=streams[caller],
                requests=requests[caller],
                refused=refused[caller],
            )
            for caller in callers[: resolve_page_size(request.page_size)]
        ]
        return pb.ListCallersResponse(callers=top_callers, total=len(callers))

    async def get_caller_counts(self) -> CallerCounts:
        return self._subscriptions.streams_by_caller, *self._usage.get_totals()

    async def _inspect_idle_match(
        self, match_id: str, last_move_at: int
    ) -> pb.InspectMatchResponse:
        try:
            response = build_inspection(await self._registry.get_match(match_id, fresh=True))
        except RpcError:  # An unreadable match also counts as stuck.
            response = pb.InspectMatchResponse(
                match=MatchInfo(id=match_id, state=MATCH_STATE_RUNNING)
            )
        response.waiting_since.CopyFrom(to_timestamp(last_move_at))
        return response
