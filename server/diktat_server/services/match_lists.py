"""Lists matches in order of creation, so that the order reveals no activity in a match."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from diktat.v1 import lobby_pb2 as pb
from diktat.v1.admin_pb2 import ListAllMatchesRequest, ListAllMatchesResponse
from diktat.v1.match_pb2 import MatchInfo
from diktat_server.errors import make_invalid_request_error
from diktat_server.match.header import STATE_NUMBERS, decode_match_info
from diktat_server.players.directory import PlayerDirectory
from diktat_server.players.ladders import LadderDirectory
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc import validation
from diktat_server.rpc.admin_auth import AdminAuth
from diktat_server.rpc.call import Call
from diktat_server.services.paging import build_next_page_token, parse_page_token, resolve_page_size
from diktat_server.store.base import MatchRow, State, Store
from diktat_server.store.results import ResultTables

_PUBLIC_STATES: Final = [state for state in State if state is not State.DAMAGED]

# The pack is not indexed, so a filtered page scans at most this many rows and may be short.
_MAX_SCANNED_ROWS: Final = 500


@dataclass
class MatchListService:
    _store: Store
    _results: ResultTables
    _players: PlayerDirectory
    _ladders: LadderDirectory
    _admin: AdminAuth
    _rates: RateLimiter

    async def list_matches(
        self, request: pb.ListMatchesRequest, call: Call
    ) -> pb.ListMatchesResponse:
        size, states = (
            resolve_page_size(request.page_size),
            _select_states(request.state, _PUBLIC_STATES),
        )
        uses_index = bool(request.player or request.ladder_id)
        scan_limit = (
            _MAX_SCANNED_ROWS if request.pack_id or (uses_index and request.state) else size
        )
        self._rates.charge_page(call, scan_limit)
        before = parse_page_token(request.page_token)
        if request.HasField("created_before"):
            before = min(
                before,
                (validation.parse_timestamp_ms("created_before", request.created_before), ""),
            )
        earliest = validation.parse_timestamp_ms("created_after", request.created_after)
        player = request.player and (await self._players.get_player(request.player)).id
        ladder = request.ladder_id and (await self._ladders.get_ladder(request.ladder_id)).id
        if uses_index:
            candidates = await self._results.list_matches(player, ladder, before, scan_limit + 1)
        else:
            rows = await self._store.list_matches(states, False, before, scan_limit + 1)
            candidates = [(row, (row.created_at, row.id), True) for row in rows]
        candidates = [candidate for candidate in candidates if candidate[1][0] >= earliest]

        def get_matching_info(row: MatchRow | None, listed: bool) -> MatchInfo | None:
            if row is None or not listed or row.state not in states:
                return None
            info = decode_match_info(row)
            has_player = not player or any(seat.player_id == player for seat in info.seats)
            return info if has_player and request.pack_id in ("", info.pack_id) else None

        matches: list[MatchInfo] = []
        consumed_count = 0
        while consumed_count < min(len(candidates), scan_limit) and len(matches) < size:
            row, _, listed = candidates[consumed_count]
            consumed_count += 1
            if (info := get_matching_info(row, listed)) is not None:
                matches.append(info)
        token = (
            build_next_page_token([sort_key for _, sort_key, _ in candidates], consumed_count)
            if candidates
            else ""
        )
        return pb.ListMatchesResponse(matches=matches, next_page_token=token)

    async def list_all_matches(
        self, request: ListAllMatchesRequest, call: Call
    ) -> ListAllMatchesResponse:
        self._admin.authorise(call)
        size, states = (
            resolve_page_size(request.page_size),
            _select_states(request.state, list(State)),
        )
        rows = await self._store.list_matches(
            states, True, parse_page_token(request.page_token), size + 1
        )
        return ListAllMatchesResponse(
            matches=map(decode_match_info, rows[:size]),
            next_page_token=build_next_page_token([(row.created_at, row.id) for row in rows], size),
        )


def _select_states(requested_state: int, allowed: Sequence[State]) -> list[State]:
    states = [state for state in allowed if requested_state in (0, STATE_NUMBERS[state])]
    if not states:
        raise make_invalid_request_error(
            "state", f"state must be a MatchState that this RPC lists, got {requested_state}."
        )
    return states
