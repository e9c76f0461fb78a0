"""One player's `EnterLadder` stream, which reads new matches from the store after its cursor."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Final, NamedTuple

from diktat.v1.ladder_pb2 import EnterLadderResponse, LadderEntered
from diktat.v1.lobby_pb2 import Ticket
from diktat.v1.updates_pb2 import Heartbeat
from diktat_server.clock import Clock
from diktat_server.errors import RpcError, ServerReason
from diktat_server.store.base import MatchRow
from diktat_server.store.ladders import EntrantRow, LadderTables
from diktat_server.store.players import PlayerTables
from diktat_server.store.results import ResultTables
from diktat_wire.steps import to_timestamp

_PAGE_SIZE: Final = 20

IssueTickets = Callable[[Iterable[MatchRow]], Awaitable[list[Ticket]]]


class EntrySettings(NamedTuple):
    """The dependencies shared by all entry streams of a server."""

    players: PlayerTables
    ladders: LadderTables
    results: ResultTables
    clock: Clock
    heartbeat_seconds: float


class EntryStream:
    def __init__(
        self,
        settings: EntrySettings,
        issue_tickets: IssueTickets,
        entrant: EntrantRow,
        cursor: int,
        on_close: Callable[[EntryStream], None],
    ) -> None:
        self._settings = settings
        self._issue_tickets = issue_tickets
        self.entrant = entrant
        self._cursor = cursor
        self._on_close = on_close
        self._items: deque[EnterLadderResponse] = deque()
        self._error: RpcError | None = None
        self._ended = False
        self._update_event = asyncio.Event()
        self._update_event.set()

    async def enqueue_initial_items(
        self, entered: LadderEntered, unfinished_matches: Iterable[MatchRow]
    ) -> None:
        """Enqueue `entered` and the tickets up to the cursor. `_poll_store` finds later matches."""
        self._items.append(EnterLadderResponse(entered=entered, cursor=str(self._cursor)))
        rows = [row for row in unfinished_matches if row.created_at <= self._cursor]
        await self._enqueue_tickets(rows, self._cursor)

    def notify_if_changed(self, stored: EntrantRow | None) -> None:
        """Schedule a store read if `stored` has a new match, or shows that the entry has ended."""
        is_current_stream = stored is not None and stored.stream == self.entrant.stream
        is_active = stored is not None and stored.remaining and not stored.dropped_out
        if not (is_current_stream and is_active) or (stored and stored.paired_at > self._cursor):
            self._update_event.set()

    def fail(self, error: RpcError) -> None:
        self._error = error
        self._update_event.set()

    async def read_batch(self) -> bytes:
        while not self._items:
            if self._error is not None:
                raise self._error
            if self._ended:
                return b""
            with suppress(TimeoutError):
                await asyncio.wait_for(self._update_event.wait(), self._settings.heartbeat_seconds)
            if self._error is None and self._update_event.is_set():
                await self._poll_store()
            elif self._error is None:
                heartbeat = Heartbeat(time=to_timestamp(self._settings.clock.now()))
                self._items.append(
                    EnterLadderResponse(heartbeat=heartbeat, cursor=str(self._cursor))
                )
        return self._items.popleft().SerializeToString()

    def close(self) -> None:
        self._on_close(self)

    async def _poll_store(self) -> None:
        """Enqueue the tickets of new matches, and detect the end of the entry.

        The entrant is read first, so that no match created before it left is missed.
        """
        self._update_event.clear()
        settings, ladder, player = self._settings, self.entrant.ladder, self.entrant.player
        stored = await settings.ladders.find_entrant(ladder, player)
        if stored is None or stored.stream != self.entrant.stream:
            self._error = await self._get_disconnect_error(stored)
            return
        rows = await settings.results.list_matches_paired_after(
            player, ladder, self._cursor, _PAGE_SIZE
        )
        for row in rows:
            await self._enqueue_tickets([row], row.created_at)
            self._cursor = row.created_at
        if len(rows) == _PAGE_SIZE:
            self._update_event.set()
            return
        self._cursor = max(self._cursor, stored.paired_at)
        if stored.dropped_out:
            message = "You lost a seat by timeout, so pairing has stopped. Enter the ladder again."
            self._error = RpcError(ServerReason.DROPPED_OUT, message)
        self._ended = not stored.remaining

    async def _get_disconnect_error(self, stored: EntrantRow | None) -> RpcError:
        if stored is None:
            return RpcError(ServerReason.STORE_UNAVAILABLE, "The store has been restored. Retry.")
        if stored.stream:
            message = "This player has opened another stream for this ladder."
            return RpcError(ServerReason.REPLACED, message)
        player = await self._settings.players.find("id", self.entrant.player)
        if player is not None and player.status == "banned":
            return RpcError(ServerReason.BANNED, "The operator has banned this player.")
        return RpcError(ServerReason.PLAYER_KEY_INVALID, "This player's key is no longer valid.")

    async def _enqueue_tickets(self, matches: Iterable[MatchRow], cursor: int) -> None:
        for ticket in await self._issue_tickets(matches):
            self._items.append(EnterLadderResponse(ticket=ticket, cursor=str(cursor)))
