"""Loads a call's match, authenticates the caller and charges the rate limits."""

import re
from collections.abc import Callable
from typing import Final

from diktat_engine import SPECTATOR
from diktat_server.errors import (
    RpcError,
    ServerReason,
    make_invalid_request_error,
    make_invalid_token_error,
    make_match_not_found_error,
)
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.hosting.matches.presence import Subscriber
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.match.entries import Occupant
from diktat_server.match.header import MatchHeader
from diktat_server.players.invitations import Invitations
from diktat_server.players.token_cache import TokenCache
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc.call import Call
from diktat_server.store.tokens import HOST_SEAT

_MATCH_ID_PATTERN: Final = re.compile(r"[a-z2-7]{16}")


class Auth:
    def __init__(
        self,
        registry: MatchRegistry,
        rate_limiter: RateLimiter,
        tokens: TokenCache,
        invitations: Invitations,
    ) -> None:
        self._registry = registry
        self._rate_limiter = rate_limiter
        self._tokens = tokens
        self._invitations = invitations

    async def authorise_viewer(
        self, call: Call, match_id: str, invitation: str = "", *, fresh: bool = True
    ) -> LiveMatch:
        """Return the match if the caller is a seat, the host or a permitted spectator."""
        match = await self.authenticate(call, match_id, invitation, fresh)
        if call.seat:
            self._rate_limiter.charge(call)
        return match

    async def authorise_seat(self, call: Call, match_id: str) -> LiveMatch:
        """Return the match if the call has a seat's token.

        The handler must charge the seat itself, because a prompted move is free.
        """
        _require_token(call, "a seat's")
        match = await self.authenticate(call, match_id, "", fresh=False)
        if not call.seat:
            raise make_seat_only_error()
        return match

    async def authorise_host(self, call: Call, match_id: str) -> LiveMatch:
        """Return the match if the call has the host's token."""
        _require_token(call, "the host's")
        match = await self.authorise_viewer(call, match_id, fresh=False)
        if call.seat:
            raise make_host_only_error()
        return match

    async def authenticate(
        self, call: Call, match_id: str, invitation: str, fresh: bool
    ) -> LiveMatch:
        """Return the match if the caller may see it. Any caller but a seat is charged."""
        if not call.token:
            self._rate_limiter.charge(call)
        try:
            match_id = parse_match_id(call, match_id)
            match = await self.load_match(call, match_id, fresh)
            if await self._admit(match, call, invitation):
                return match
            # The seat may have been taken through another replica, or by an unconfirmed write.
            match = await self._registry.get_match(match.id, fresh=True)
            if await self._admit(match, call, invitation):
                return match
            raise make_invalid_token_error() if call.token else make_match_not_found_error()
        finally:
            if call.token and not call.seat:
                self._rate_limiter.charge(call)

    async def load_match(self, call: Call, match_id: str, fresh: bool) -> LiveMatch:
        """Return the match and charge the caller for loading it.

        This does not check authorisation.
        """
        if not self._registry.needs_load(match_id):
            return await self._registry.get_match(match_id, fresh=fresh)
        if call.token:  # The token cannot be verified until after the store is read.
            self._rate_limiter.charge_read(call)
        await self._rate_limiter.wait_to_load(call)
        match = await self._registry.get_match(match_id, fresh=fresh)
        self._rate_limiter.charge_load(call, match.history.head.get_cursor(SPECTATOR))
        return match

    def watch_revocation(self, call: Call, subscriber: Subscriber) -> Callable[[], None]:
        """Fail `subscriber` if the call's token is revoked before the result is called."""
        if call.grant is None:
            return lambda: None
        return self._tokens.add_stream(call.grant, subscriber.fail)

    async def _admit(self, match: LiveMatch, call: Call, invitation: str) -> bool:
        """Return whether the caller may see the match, and fill in the call's seat and grant."""
        header = match.history.head.header
        created = header.created
        if not call.token:
            scope = created.invitation
            return not scope or await self._invitations.is_valid(scope, invitation)
        occupant = header.find_occupant_by_token(call.token)
        is_in_log = occupant is not None or call.token == created.host
        player = occupant.player if occupant else created.host_player if is_in_log else ""
        if player or not is_in_log:
            grant = await self._tokens.get_grant(match.id, call.token, player)
            if grant is None:
                return False
            if not is_in_log:
                occupant = next(
                    (candidate for candidate in header.seats if candidate.seat == grant.seat), None
                )
                host = created.host_player if grant.seat == HOST_SEAT else ""
                player = occupant.player if occupant else host
            if player != grant.credentials.player:
                return False
            call.grant = grant
        if occupant is not None:
            call.seat, call.occupant_id = occupant.seat, occupant.token
            if header.is_queue:
                match.presence.record_call(occupant.seat)
        return True


def parse_match_id(call: Call, match_id: str) -> str:
    """Normalise and validate `match_id`, set it on `call`, and return it."""
    match_id = match_id.strip().lower()
    if not match_id:
        raise make_invalid_request_error("match_id", "match_id is required.")
    if not _MATCH_ID_PATTERN.fullmatch(match_id):
        raise make_match_not_found_error()
    call.match_id = match_id
    return match_id


def get_occupant(header: MatchHeader, call: Call) -> Occupant:
    """Return the occupant of the caller's seat, or raise `TOKEN_INVALID`.

    A queued step calls this again when it runs, because the player may have left since.
    """
    occupant = header.find_occupant_by_token(call.occupant_id)
    if occupant is None or (call.grant is not None and call.grant.revoked):
        raise make_invalid_token_error()
    return occupant


def make_seat_only_error() -> RpcError:
    return RpcError(ServerReason.SEAT_ONLY, "This call needs a seat's token, not the host's.")


def make_host_only_error() -> RpcError:
    return RpcError(ServerReason.HOST_ONLY, "This call needs the host's token, not a seat's.")


def make_token_required_error(token_owner: str) -> RpcError:
    message = f"This call needs {token_owner} token, as `authorization: Bearer TOKEN` metadata."
    return RpcError(ServerReason.TOKEN_REQUIRED, message)


def _require_token(call: Call, token_owner: str) -> None:
    if not call.token:
        raise make_token_required_error(token_owner)
