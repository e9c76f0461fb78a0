"""Authenticates a player by player key."""

from dataclasses import dataclass

from diktat_server.errors import RpcError, ServerReason
from diktat_server.match.entries import Occupant
from diktat_server.players.token_issuer import KeyHolder
from diktat_server.rpc.call import Call
from diktat_server.rpc.callers import Callers
from diktat_server.store.players import PlayerRow, PlayerTables
from diktat_server.store.tokens import Credentials


@dataclass
class PlayerAuth:
    """Player authentication. Charge the call first, because each method may read the store."""

    _players: PlayerTables
    _callers: Callers

    async def require_player(self, call: Call) -> PlayerRow:
        """Return the result of `find_player`, or raise `PLAYER_KEY_REQUIRED` if it is `None`."""
        player = await self.find_player(call)
        if player is None:
            message = "This call needs a player's key, as `diktat-player-key` metadata."
            raise RpcError(ServerReason.PLAYER_KEY_REQUIRED, message)
        return player

    async def find_player(self, call: Call) -> PlayerRow | None:
        """Return the player for `diktat-player-key` or the bearer token. Not for match calls."""
        bearer = "" if self._callers.is_admin(call) else call.token
        return await self._find_by_key_hash(call.player_key or bearer)

    async def find_player_by_key_header(self, call: Call) -> PlayerRow | None:
        """Return the player for `diktat-player-key`, ignoring a seat's or host's bearer token."""
        return await self._find_by_key_hash(call.player_key)

    async def find_seat_player(self, occupant: Occupant) -> PlayerRow | None:
        player = await self._players.find("id", occupant.player) if occupant.player else None
        return player and _require_active(player)

    def get_key_holder(self, call: Call, player: PlayerRow) -> KeyHolder:
        """Describe the caller, whom another method has authenticated as `player`."""
        credentials = Credentials(player.id, call.player_key or call.token, call.session)
        return KeyHolder(credentials, call.key_seed or call.token_seed)

    async def _find_by_key_hash(self, key_hash: str) -> PlayerRow | None:
        return _require_active(await self._players.find("key_hash", key_hash)) if key_hash else None


def _require_active(player: PlayerRow | None) -> PlayerRow:
    if player is None or player.status == "deleted":
        message = "That is no player's key. It may have been replaced, or the player deleted."
        raise RpcError(ServerReason.PLAYER_KEY_INVALID, message)
    if player.status == "banned":
        raise RpcError(ServerReason.BANNED, "The operator has banned this player.")
    return player
