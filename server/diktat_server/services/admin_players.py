"""Admin RPCs for players, bans and results."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Final

from diktat.v1 import admin_pb2 as pb
from diktat_server.errors import RpcError, ServerReason, make_invalid_request_error
from diktat_server.players.address_bans import AddressBans
from diktat_server.players.directory import PlayerDirectory
from diktat_server.players.erasure import Eraser
from diktat_server.players.messages import encode_player, encode_result
from diktat_server.players.rater import Rater
from diktat_server.players.removal import PlayerRemover
from diktat_server.players.settler import Settler
from diktat_server.rpc import validation
from diktat_server.rpc.admin_auth import AdminAuth
from diktat_server.rpc.auth import parse_match_id
from diktat_server.rpc.call import Call
from diktat_server.store.players import PlayerRow, PlayerTables

_MAX_LISTED_PLAYERS: Final = 1_000


@dataclass
class AdminPlayerService:
    _auth: AdminAuth
    _directory: PlayerDirectory
    _players: PlayerTables
    _bans: AddressBans
    _remover: PlayerRemover
    _eraser: Eraser
    _settler: Settler
    _rater: Rater
    _refresh_bans_on_other_workers: Callable[[], Awaitable[object]]

    async def ban_player(self, request: pb.BanPlayerRequest, call: Call) -> pb.BanPlayerResponse:
        player = await self._get_target_player(call, request.player)
        await self._remover.set_banned(player, not request.lift)
        return pb.BanPlayerResponse(
            player=encode_player(await self._directory.get_player(player.id))
        )

    async def ban_address(self, request: pb.BanAddressRequest, call: Call) -> pb.BanAddressResponse:
        self._auth.authorise(call)
        network = await self._bans.set_banned(request.address, not request.lift)
        await self._refresh_bans_on_other_workers()
        return pb.BanAddressResponse(network=network)

    async def list_bans(self, request: pb.ListBansRequest, call: Call) -> pb.ListBansResponse:
        self._auth.authorise(call)
        await self._bans.refresh()
        players = map(encode_player, await self._players.list_banned_players(_MAX_LISTED_PLAYERS))
        return pb.ListBansResponse(players=players, networks=self._bans.networks)

    async def rename_player(
        self, request: pb.RenamePlayerRequest, call: Call
    ) -> pb.RenamePlayerResponse:
        player = await self._get_target_player(call, request.player)
        player = await self._directory.rename_player(
            player, validation.validate_player_name(request.name)
        )
        await self._eraser.rewrite_batch()
        return pb.RenamePlayerResponse(player=encode_player(player))

    async def void_match(self, request: pb.VoidMatchRequest, call: Call) -> pb.VoidMatchResponse:
        self._auth.authorise(call, request.match_id)
        row = await self._settler.get_settled_result(parse_match_id(call, request.match_id))
        if row is None or row.ladder is None:
            raise RpcError(ServerReason.MATCH_NOT_FOUND, "No ladder has such a match.")
        if row.outcome is None:
            raise RpcError(ServerReason.NOT_OVER, "The match is not over. Abort it instead.")
        if not row.outcome.unrated:
            row.outcome.unrated = "voided"
            await self._rater.rebuild_ratings(row.ladder, (row.match_id, row.outcome))
        players = await self._players.get_players_by_id({seat.player for seat in row.outcome.seats})
        result = encode_result(row.match_id, row.ladder, row.outcome, players)
        return pb.VoidMatchResponse(result=result)

    async def _get_target_player(self, call: Call, id_or_name: str) -> PlayerRow:
        self._auth.authorise(call)
        player = await self._directory.get_player(id_or_name)
        if player.kind == "house_bot" or player.status == "deleted":
            raise make_invalid_request_error(
                "player", f"player must not be a house bot or a deleted player, got {player.id}."
            )
        return player
