"""RPCs for a player's registration, key and sessions."""

from dataclasses import dataclass
from typing import Final

from diktat.v1 import players_pb2 as pb
from diktat.v1.results_pb2 import PLAYER_KIND_BOT, PLAYER_KIND_PERSON, PLAYER_KIND_UNSPECIFIED
from diktat_server.config import Config
from diktat_server.errors import RpcError, ServerReason, make_invalid_request_error
from diktat_server.hosting.store_space import SpaceTracker
from diktat_server.match.identifiers import hash_secret
from diktat_server.players.directory import PlayerDirectory, make_key_in_use_error
from diktat_server.players.messages import encode_player, encode_standing
from diktat_server.players.removal import PlayerRemover
from diktat_server.players.token_cache import TokenCache
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc import validation
from diktat_server.rpc.call import Call
from diktat_server.rpc.callers import Callers
from diktat_server.rpc.player_auth import PlayerAuth
from diktat_server.services.paging import MAX_PAGE_SIZE
from diktat_server.store.base import Conflict
from diktat_server.store.players import Kind, PlayerRow, PlayerTables
from diktat_server.store.ratings import RatingTables
from diktat_server.telemetry.metrics import Metrics

_KINDS: Final[dict[int, Kind]] = {
    PLAYER_KIND_UNSPECIFIED: "person",
    PLAYER_KIND_PERSON: "person",
    PLAYER_KIND_BOT: "bot",
}


@dataclass
class PlayerService:
    _auth: PlayerAuth
    _callers: Callers
    _rates: RateLimiter
    _directory: PlayerDirectory
    _players: PlayerTables
    _ratings: RatingTables
    _remover: PlayerRemover
    _tokens: TokenCache
    _space: SpaceTracker
    _config: Config
    _metrics: Metrics

    async def register_player(
        self, request: pb.RegisterPlayerRequest, call: Call
    ) -> pb.RegisterPlayerResponse:
        self._rates.charge(call)
        self._callers.check_may_create(call)
        is_admin = self._callers.is_admin(call)
        if not self._config.registration and not is_admin:
            message = "Only the operator registers players on this server."
            raise RpcError(ServerReason.REGISTRATION_CLOSED, message)
        name, key = (
            validation.validate_player_name(request.name),
            validation.validate_or_generate_token("key", request.key),
        )
        if (kind := _KINDS.get(request.kind)) is None:
            raise make_invalid_request_error(
                "kind", f"kind must be PLAYER_KIND_PERSON or PLAYER_KIND_BOT, got {request.kind}."
            )
        player = await self._directory.find_registered_player(name, hash_secret(key))
        if player is None:
            owner = await self._resolve_bot_owner(call) if kind == "bot" else None
            self._space.check_free_space()
            await self._directory.check_name_available(name)
            if not is_admin:
                self._rates.charge_registration(call)
            player = await self._directory.register_player(name, kind, owner, hash_secret(key))
            self._metrics.players_registered[kind].inc()
        return pb.RegisterPlayerResponse(player=encode_player(player), key=key)

    async def get_player(self, request: pb.GetPlayerRequest, call: Call) -> pb.GetPlayerResponse:
        self._rates.charge(call)
        id_or_name = request.player
        player = await (
            self._directory.get_player(id_or_name)
            if id_or_name
            else self._auth.require_player(call)
        )
        standings = await self._ratings.list_player_standings(player.id) if player.name else []
        standings.sort(key=lambda row: (-row.rating.skill.games, row.ladder))
        return pb.GetPlayerResponse(
            player=encode_player(player),
            standings=map(encode_standing, standings[:MAX_PAGE_SIZE]),
            bots=map(encode_player, await self._players.list_bots(player.id, MAX_PAGE_SIZE)),
        )

    async def replace_player_key(
        self, request: pb.ReplacePlayerKeyRequest, call: Call
    ) -> pb.ReplacePlayerKeyResponse:
        self._rates.charge(call)
        key = validation.validate_or_generate_token("new_key", request.new_key)
        try:
            player = await self._get_owned_player(call, request.player)
        except RpcError as error:
            # The first attempt revoked the old key. A retry proves possession of the new one.
            is_revoked = error.reason is ServerReason.PLAYER_KEY_INVALID
            if not (is_revoked and await self._players.find("key_hash", hash_secret(key))):
                raise
        else:
            try:
                await self._players.replace_key(player.id, hash_secret(key))
            except Conflict:
                raise make_key_in_use_error() from None
        await self._tokens.apply_revocation()
        return pb.ReplacePlayerKeyResponse(key=key)

    async def end_session(self, request: pb.EndSessionRequest, call: Call) -> pb.EndSessionResponse:
        self._rates.charge(call)
        player = await self._auth.require_player(call)
        if not call.session:
            raise make_invalid_request_error(
                "diktat-session", "EndSession requires `diktat-session` metadata."
            )
        await self._players.end_session(player.id, call.session)
        await self._tokens.apply_revocation()
        return pb.EndSessionResponse()

    async def delete_player(
        self, request: pb.DeletePlayerRequest, call: Call
    ) -> pb.DeletePlayerResponse:
        self._rates.charge(call)
        await self._remover.delete_player(await self._get_owned_player(call, request.player))
        return pb.DeletePlayerResponse()

    async def _resolve_bot_owner(self, call: Call) -> str | None:
        """Return a new bot's owner: the caller's own `owner`. Enforces the `player_bots` quota."""
        caller = await self._auth.find_player(call)
        if caller is None:
            return None
        limits = self._config.limits
        bot_count = len(await self._players.list_bots(caller.owner, limits.player_bots))
        limits.check("player_bots", bot_count, ServerReason.QUOTA_SPENT, "bots for one owner")
        return caller.owner

    async def _get_owned_player(self, call: Call, id_or_name: str) -> PlayerRow:
        """Return the player `id_or_name`, which must be the caller (the default) or their bot."""
        caller = await self._auth.require_player(call)
        player = await self._directory.get_player(id_or_name) if id_or_name else caller
        if caller.id not in (player.id, player.owner):
            raise RpcError(ServerReason.OWNER_ONLY, "That player is not one of your bots.")
        if player.status == "banned":
            raise RpcError(ServerReason.BANNED, "The operator has banned that bot.")
        return player
