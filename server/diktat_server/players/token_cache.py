"""Named players' verified tokens, cached so that an action needs no store read.

A cached token is trusted for `_LEASE_SECONDS` after the store last confirmed it. A periodic job
renews all leases with one query per 1,000 players, and ends the streams of revoked tokens.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import batched
from time import monotonic
from typing import Final

from diktat_server.errors import RpcError, make_invalid_token_error
from diktat_server.store.tokens import Credentials, TokenTables

RENEWAL_INTERVAL_SECONDS: Final = 0.5

_LEASE_SECONDS: Final = 1.0
_IDLE_SECONDS: Final = 60
_PLAYERS_PER_QUERY: Final = 1_000

_FailureCallback = Callable[[RpcError], None]


@dataclass(eq=False, slots=True)
class Grant:
    """A cached token. All calls and streams that use the token share this object."""

    credentials: Credentials
    seat: str
    revocation_count: int
    confirmed_at: float
    used_at: float
    revoked: bool = False


@dataclass
class TokenCache:
    """If `_shared`, other workers or replicas have caches of the same store."""

    _tables: TokenTables
    _shared: bool
    _grants: dict[tuple[str, str], Grant] = field(default_factory=dict)
    _streams: dict[Grant, set[_FailureCallback]] = field(default_factory=dict)
    _last_revocation_at: float = 0

    async def get_grant(self, match_id: str, token_hash: str, player_in_log: str) -> Grant | None:
        """Return the token's grant, or `None` if the token is unknown or revoked."""
        grant, now = self._grants.get((match_id, token_hash)), monotonic()
        if grant is not None:
            grant.used_at = now
            if grant.confirmed_at > max(now - _LEASE_SECONDS, self._last_revocation_at):
                return grant
        return await self._verify_token(match_id, token_hash, player_in_log)

    def add_stream(self, grant: Grant, fail: _FailureCallback) -> Callable[[], None]:
        """Call `fail` if `grant` is revoked before the returned function is called."""
        if grant.revoked:
            fail(make_invalid_token_error())
        streams = self._streams.setdefault(grant, set())
        streams.add(fail)

        def remove_stream() -> None:
            streams.discard(fail)
            if not streams:
                del self._streams[grant]

        return remove_stream

    async def apply_revocation(self) -> None:
        """After a revocation is committed, wait until no cache accepts the revoked tokens."""
        self._last_revocation_at = monotonic()
        await self.renew_leases()
        if self._shared:
            await asyncio.sleep(_LEASE_SECONDS)

    async def renew_leases(self) -> None:
        now = monotonic()
        self._grants = {
            key: grant
            for key, grant in self._grants.items()
            if grant in self._streams or now - grant.used_at < _IDLE_SECONDS
        }
        grants = list(self._grants.items())
        counts: dict[str, int] = {}
        players = {grant.credentials.player for _, grant in grants}
        for batch in batched(players, _PLAYERS_PER_QUERY, strict=False):
            counts |= await self._tables.get_revocation_counts(batch)
        for key, grant in grants:
            if counts.get(grant.credentials.player) == grant.revocation_count:
                grant.confirmed_at = max(grant.confirmed_at, now)
            else:
                await self._verify_token(*key, grant.credentials.player)

    async def _verify_token(self, match_id: str, token_hash: str, player: str) -> Grant | None:
        key, now = (match_id, token_hash), monotonic()
        token = await self._tables.find_valid_token(match_id, token_hash, player)
        if token is None:
            if (revoked := self._grants.pop(key, None)) is not None:
                revoked.revoked = True
                for fail in list(self._streams.get(revoked, ())):
                    fail(make_invalid_token_error())
            return None
        grant = self._grants.setdefault(key, Grant(*token, now, now))
        grant.revocation_count, grant.confirmed_at = token.revocation_count, now
        return grant
