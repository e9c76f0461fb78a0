"""Issues named players' seat and host tokens.

A token is derived from the caller's key, which the store lacks. Only its hash is stored.
"""

import hmac
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from diktat.v1.lobby_pb2 import Ticket
from diktat.v1.match_pb2 import MatchInfo
from diktat.v1.players_pb2 import HostedLobby
from diktat_server.clock import Clock
from diktat_server.match.header import decode_match_info
from diktat_server.match.identifiers import hash_secret
from diktat_server.store.base import MatchRow
from diktat_server.store.tokens import HOST_SEAT, Credentials, TokenRow, TokenTables


class KeyHolder(NamedTuple):
    """A caller who has presented a player's key. `seed` is derived from it, and never stored."""

    credentials: Credentials
    seed: str


@dataclass
class TokenIssuer:
    _tables: TokenTables
    _clock: Clock

    async def issue_tickets(self, holder: KeyHolder, matches: Iterable[MatchRow]) -> list[Ticket]:
        """Return a ticket for each of the player's seats in `matches`."""
        seats = [
            (info, seat.seat)
            for info in map(decode_match_info, matches)
            for seat in info.seats
            if seat.player_id == holder.credentials.player
        ]
        return [
            Ticket(match=info, seat=seat, seat_token=token)
            for (info, seat), token in zip(
                seats, await self._issue_tokens(holder, seats), strict=True
            )
        ]

    async def issue_host_tokens(self, holder: KeyHolder, limit: int) -> list[HostedLobby]:
        """Return up to `limit` open lobbies that the player created, each with a host token."""
        rows = await self._tables.list_hosted_lobbies(holder.credentials.player, limit)
        seats = [(decode_match_info(row), HOST_SEAT) for row in rows]
        return [
            HostedLobby(match=info, host_token=token)
            for (info, _), token in zip(seats, await self._issue_tokens(holder, seats), strict=True)
        ]

    async def bind_token(self, token: TokenRow, credentials: Credentials) -> None:
        """Make a token from a match's log valid until `credentials` are revoked."""
        await self._tables.add_tokens([token], credentials)

    async def _issue_tokens(
        self, holder: KeyHolder, seats: list[tuple[MatchInfo, str]]
    ) -> list[str]:
        tokens, rows = [], []
        for info, seat in seats:
            message = f"{info.id}:{seat}:{holder.credentials.session_hash}"
            tokens.append(hmac.digest(holder.seed.encode(), message.encode(), "sha256").hex())
            rows.append(TokenRow(info.id, hash_secret(tokens[-1]), seat))
        await self._tables.add_tokens(rows, holder.credentials, self._clock.now())
        return tokens
