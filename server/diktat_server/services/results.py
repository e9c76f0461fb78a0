"""RPCs that list a player's matches, and the results of matches."""

from collections.abc import Sequence
from dataclasses import dataclass

from diktat.v1 import players_pb2 as pb
from diktat.v1.results_pb2 import MatchResult
from diktat_server.errors import make_invalid_request_error
from diktat_server.match.records import get_final_snapshot, make_not_over_error
from diktat_server.players.directory import PlayerDirectory
from diktat_server.players.ladders import LadderDirectory
from diktat_server.players.messages import encode_result
from diktat_server.players.outcomes import build_outcome
from diktat_server.players.settler import Settler
from diktat_server.players.token_issuer import TokenIssuer
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc.auth import Auth, parse_match_id
from diktat_server.rpc.call import Call
from diktat_server.rpc.player_auth import PlayerAuth
from diktat_server.services.paging import (
    MAX_PAGE_SIZE,
    build_next_page_token,
    parse_page_token,
    resolve_page_size,
)
from diktat_server.store.base import OPEN_STATES
from diktat_server.store.players import PlayerRow, PlayerTables
from diktat_server.store.results import ResultRow, ResultTables


@dataclass
class ResultService:
    _auth: Auth
    _player_auth: PlayerAuth
    _rates: RateLimiter
    _directory: PlayerDirectory
    _ladders: LadderDirectory
    _players: PlayerTables
    _results: ResultTables
    _settler: Settler
    _issuer: TokenIssuer

    async def list_my_matches(
        self, request: pb.ListMyMatchesRequest, call: Call
    ) -> pb.ListMyMatchesResponse:
        size, before = resolve_page_size(request.page_size), parse_page_token(request.page_token)
        self._rates.charge_page(call, size)
        player = await self._player_auth.require_player(call)
        matches = await self._results.list_matches(
            player.id, "", before, size + 1, request.unfinished
        )
        rows = [row for row, _, _ in matches[:size] if row]
        rows = [row for row in rows if row.state in OPEN_STATES or not request.unfinished]
        holder = self._player_auth.get_key_holder(call, player)
        lobbies = []
        if not request.page_token:
            lobbies = await self._issuer.issue_host_tokens(holder, MAX_PAGE_SIZE)
        return pb.ListMyMatchesResponse(
            tickets=await self._issuer.issue_tickets(holder, rows),
            hosted_lobbies=lobbies,
            next_page_token=build_next_page_token([sort_key for _, sort_key, _ in matches], size),
        )

    async def get_result(self, request: pb.GetResultRequest, call: Call) -> pb.GetResultResponse:
        self._rates.charge(call)
        match_id = parse_match_id(call, request.match_id)
        row = await self._settler.get_settled_result(match_id)
        if row is not None and row.listed and row.outcome is None:
            raise make_not_over_error()
        if row is None or not _is_visible(row, await self._get_requester(row, call)):
            history = (
                await self._auth.authorise_viewer(call, match_id, request.invitation)
            ).history
            get_final_snapshot(history)
            row = ResultRow(match_id, None, 0, 0, build_outcome(history))
        (result,) = await self._encode_results([row])
        return pb.GetResultResponse(result=result)

    async def list_results(
        self, request: pb.ListResultsRequest, call: Call
    ) -> pb.ListResultsResponse:
        size, before = resolve_page_size(request.page_size), parse_page_token(request.page_token)
        self._rates.charge_page(call, 4 * size)
        if not request.player and not request.ladder_id:
            raise make_invalid_request_error(
                "player", "At least one of player and ladder_id is required."
            )
        requester = await self._player_auth.find_player(call)
        player = request.player and (await self._directory.get_player(request.player)).id
        ladder = request.ladder_id and (await self._ladders.get_ladder(request.ladder_id)).id
        rows = await self._results.list_results(player, ladder, before, size + 1)
        visible_rows = [
            row
            for row in rows[:size]
            if _is_visible(row, requester)
            and _list_player_ids(row)
            and (not player or player in _list_player_ids(row))
        ]
        return pb.ListResultsResponse(
            results=await self._encode_results(visible_rows),
            next_page_token=build_next_page_token([(r.created_at, r.match_id) for r in rows], size),
        )

    async def _get_requester(self, row: ResultRow, call: Call) -> PlayerRow | None:
        return None if row.listed else await self._player_auth.find_player_by_key_header(call)

    async def _encode_results(self, rows: Sequence[ResultRow]) -> list[MatchResult]:
        players = await self._players.get_players_by_id(
            {id for row in rows for id in _list_player_ids(row)}
        )
        return [
            encode_result(row.match_id, row.ladder, row.outcome, players)
            for row in rows
            if row.outcome
        ]


def _list_player_ids(row: ResultRow) -> list[str]:
    return [seat.player for seat in row.outcome.seats] if row.outcome else []


def _is_visible(row: ResultRow, requester: PlayerRow | None) -> bool:
    return bool(row.listed) or (requester is not None and requester.id in _list_player_ids(row))
