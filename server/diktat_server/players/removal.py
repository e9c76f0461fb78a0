"""Deletes and bans players, and releases their seats."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from diktat_server.errors import RpcError
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.match.entries import Entry, HandedOver, Left
from diktat_server.match.history import History
from diktat_server.match.seating import DEFAULT_BOT
from diktat_server.players.erasure import Eraser
from diktat_server.players.settler import Settler
from diktat_server.players.token_cache import TokenCache
from diktat_server.store.base import FIRST_PAGE_KEY, State
from diktat_server.store.players import PlayerRow, PlayerTables
from diktat_server.store.results import ResultTables

_MAX_ROWS: Final = 100_000


@dataclass
class PlayerRemover:
    _players: PlayerTables
    _results: ResultTables
    _registry: MatchRegistry
    _settler: Settler
    _eraser: Eraser
    _tokens: TokenCache

    async def delete_player(self, player: PlayerRow) -> None:
        """Delete `player`.

        One batch of matches is rewritten now, and the rest in the background.
        """
        await self._players.delete(player.id)
        await self._release_seats(player.id)
        await self._settler.settle_ended()
        await self._eraser.rewrite_batch()
        await self._tokens.apply_revocation()

    async def set_banned(self, player: PlayerRow, banned: bool) -> None:
        await self._players.set_banned(player.id, banned)
        for banned_player in (
            [player, *await self._players.list_bots(player.id, _MAX_ROWS)] if banned else ()
        ):
            await self._release_seats(banned_player.id)

    async def _release_seats(self, player: str) -> None:
        def decide_entry(history: History, now: int) -> Entry | None:
            header = history.head.header
            for seat in [seat for seat in header.seats if seat.player == player]:
                if header.state is State.LOBBY:
                    return Left(seat.seat, at=now)
                if header.state is State.RUNNING and (seat.reclaimable or not seat.bot):
                    return HandedOver(seat.seat, DEFAULT_BOT, "resigned", at=now)
            return None

        for _, (_, match_id), _ in await self._results.list_matches(
            player, "", FIRST_PAGE_KEY, _MAX_ROWS, True
        ):
            with suppress(RpcError):  # The match is deleted or unreadable.
                match = await self._registry.get_match(match_id, fresh=True)
                while decide_entry(match.history, 0):
                    await match.submit(decide_entry)
