"""Authorises the RPCs that reveal a finished match's secrets: its record, replay and review."""

from dataclasses import dataclass

from diktat_server.errors import RpcError, ServerReason
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc.auth import Auth, parse_match_id
from diktat_server.rpc.call import Call
from diktat_server.rpc.callers import Callers
from diktat_server.rpc.player_auth import PlayerAuth
from diktat_server.store.ladders import LadderTables


@dataclass
class RecordAccess:
    _auth: Auth
    _player_auth: PlayerAuth
    _callers: Callers
    _rate_limiter: RateLimiter
    _ladders: LadderTables

    async def get_match(self, call: Call, match_id: str, invitation: str) -> LiveMatch:
        """Return the match if the caller may view it and read its record.

        The admin token is valid for a ladder's matches only. `ExportRecord` serves the others.
        """
        if self._callers.is_admin(call):
            self._rate_limiter.charge(call)
            match = await self._auth.load_match(call, parse_match_id(call, match_id), fresh=True)
            if match.history.head.header.created.ladder:
                return match
        match = await self._auth.authorise_viewer(call, match_id, invitation)
        ladder_id = match.history.head.header.created.ladder
        if ladder_id and not call.seat and not await self._may_read_records(call, ladder_id):
            message = (
                f"The records of the league {ladder_id} are private. "
                "The call must have the player key of one of its members."
            )
            raise RpcError(ServerReason.MEMBERS_ONLY, message, ladder=ladder_id)
        return match

    async def _may_read_records(self, call: Call, ladder_id: str) -> bool:
        ladder = await self._ladders.find(ladder_id)
        if ladder is None or ladder.public_records:
            return ladder is not None
        player = await self._player_auth.find_player_by_key_header(call)
        return player is not None and (
            ladder.is_owned_by(player) or await self._ladders.has_member(ladder.id, player.id)
        )
