"""Tracks the queued seats of running bots, and frees them on any kind of exit."""

import asyncio
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Final
from weakref import WeakSet

from diktat.v1 import lobby_pb2
from diktat_client.connection import ServerConnection
from diktat_client.errors import ClientError
from diktat_client.matches import MatchInfo, MatchState, Ticket

LEAVE_TIMEOUT_SECONDS: Final = 2.0
"""The timeout for leaving. The server soon frees a disconnected player's seat anyway."""

_instances: Final[WeakSet[QueuedSeats]] = WeakSet()


class QueuedSeats:
    """The seats of one client that are waiting in the queue."""

    def __init__(self, connection: ServerConnection) -> None:
        self._connection = connection
        self._pid = os.getpid()
        self.tickets: set[Ticket] = set()
        self.closing = False
        """Whether all seats are being freed, in which case a runner must not rejoin."""
        _instances.add(self)

    def update_ticket(self, ticket: Ticket, match: MatchInfo) -> None:
        """Track `ticket` if `match` is a queue lobby, and otherwise stop tracking it."""
        # House bots also fill the lobby of a rematch, but that is unlisted.
        if match.state is MatchState.LOBBY and match.fill_time and not match.unlisted:
            self.tickets.add(ticket)
        else:
            self.tickets.discard(ticket)

    async def leave(self, ticket: Ticket) -> None:
        if ticket not in self.tickets:
            return
        request = lobby_pb2.LeaveMatchRequest(match_id=ticket.match_id)
        try:
            with suppress(ClientError, TimeoutError):
                async with asyncio.timeout(LEAVE_TIMEOUT_SECONDS):
                    await self._connection.call(request, lobby_pb2.LeaveMatchResponse, ticket.token)
        finally:
            self.tickets.discard(ticket)

    async def leave_all(self) -> None:
        self.closing = True
        await asyncio.gather(*map(self.leave, list(self.tickets)))

    def leave_all_blocking(self) -> None:
        if os.getpid() == self._pid:  # A forked worker has only a copy of its parent's.
            self.closing = True
            calls = [
                (lobby_pb2.LeaveMatchRequest(match_id=ticket.match_id), ticket.token)
                for ticket in list(self.tickets)
            ]
            self._connection.send_blocking(calls, LEAVE_TIMEOUT_SECONDS)


class _TerminationHandler:
    """A SIGTERM handler that frees the queued seats, then re-raises the signal."""

    def __init__(self) -> None:
        self.runner_count = 0

    def __call__(self, *_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        try:
            for seats in list(_instances):
                seats.leave_all_blocking()
        finally:
            signal.raise_signal(signal.SIGTERM)


_handler: Final = _TerminationHandler()


@contextmanager
def leave_queue_on_sigterm() -> Iterator[None]:
    """Install the SIGTERM handler, unless off the main thread or the program has its own."""
    if not _replace_handler(signal.SIG_DFL, _handler) and not _replace_handler(_handler, _handler):
        yield
        return
    _handler.runner_count += 1
    try:
        yield
    finally:
        _handler.runner_count -= 1
        if not _handler.runner_count:
            _replace_handler(_handler, signal.SIG_DFL)


def _replace_handler(old: object, new: signal.Handlers | _TerminationHandler) -> bool:
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or signal.getsignal(signal.SIGTERM) is not old:
        return False
    signal.signal(signal.SIGTERM, new)
    return True
