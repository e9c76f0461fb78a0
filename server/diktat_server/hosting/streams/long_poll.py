"""A long poll for match updates. Only the viewer's own updates determine when it returns."""

import asyncio
from time import monotonic
from typing import Final

from diktat_engine import SPECTATOR, Talked
from diktat_engine.events import Event, OfferClosed, OfferFate, OfferMade, Traded
from diktat_engine.model.table_events import SeatHandedToBot, TableEvent
from diktat_server.errors import RpcError, make_invalid_token_error
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.hosting.streams.presence_lease import PresenceLease
from diktat_server.hosting.streams.subscription import SubscriptionSettings
from diktat_server.hosting.work_queue import Work
from diktat_server.match.entries import is_negotiation
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.store.base import State

MAX_UPDATES: Final = 200


class LongPoll:
    """One viewer's pending poll. `seat` and `token` are empty for a spectator."""

    def __init__(
        self, match: LiveMatch, seat: str, token: str, cursor: int, settings: SubscriptionSettings
    ) -> None:
        self.viewer = seat or SPECTATOR
        self.events: list[Event | TableEvent] = []
        self.update_count = 0
        """The number of updates that `events` was collected from."""
        self.private_update_count = 0
        """The number of those updates that are talk or trades."""
        self._match = match
        self._seat = seat
        self._token = token
        self._start_cursor = cursor
        self._settings = settings
        self._last_read_snapshot: MatchSnapshot | None = None
        self._initial_header = match.history.head.header
        self._is_addressed = False
        self._is_last_private = False
        self._is_expired = False
        self._has_lease = False
        self._error: RpcError | None = None
        self._wake_event = asyncio.Event()

    async def wait_for_updates(self, timeout_ms: int, any_update: bool) -> MatchSnapshot:
        """Collect `events` for up to `timeout_ms`, and return the snapshot that follows them.

        That is the latest snapshot, unless more than `MAX_UPDATES` updates are pending.
        """
        settings = self._settings
        work_queue = settings.seat_work_queue if self._seat else settings.spectator_work_queue
        self._is_expired = not timeout_ms
        timer = settings.clock.call_at(settings.clock.now() + timeout_ms, self._on_timeout)
        self._attach()
        is_cancelled = False
        try:
            while True:
                self._wake_event.clear()
                head = self._get_authorized_head()
                if self._is_behind():
                    if self._last_read_snapshot is not None and self.update_count == MAX_UPDATES:
                        return self._last_read_snapshot
                    await work_queue.submit(self._read_updates())
                elif self._is_expired or self._should_return(head, any_update):
                    return head
                else:
                    await self._wake_event.wait()
        except asyncio.CancelledError:
            is_cancelled = True
            raise
        finally:
            timer.cancel()
            self._detach(is_cancelled)

    def is_ended_by_negotiation(self, snapshot: MatchSnapshot) -> bool:
        """Return whether talk or a trade ended the wait, which returned `snapshot`."""
        return self._is_last_private and not has_pending_choice(snapshot, self._seat)

    @property
    def is_expired(self) -> bool:
        return self._is_expired

    def on_log_append(self) -> None:
        self._wake_event.set()

    def on_presence_change(self) -> None:
        pass

    def fail(self, error: RpcError) -> None:
        self._error = error
        self._wake_event.set()

    def _on_timeout(self) -> None:
        self._is_expired = True
        self._wake_event.set()

    def _get_authorized_head(self) -> MatchSnapshot:
        """Return the latest snapshot if the token is still valid, and renew the presence lease."""
        if self._error is not None:
            raise self._error
        head = self._match.history.head
        if self._seat and not head.header.find_occupant_by_token(self._token):
            # The player left, and the seat may have a new occupant.
            raise make_invalid_token_error()
        if head.header.state is State.RUNNING and self._seat and not self._has_lease:
            self._has_lease = True
            PresenceLease.acquire_or_renew(self._match, self._seat, self._settings.clock)
        return head

    def _is_behind(self) -> bool:
        return (
            self._match.history.head.get_cursor(self.viewer)
            > self._start_cursor + self.update_count
        )

    def _read_updates(self) -> Work[None]:
        history = self._match.history
        self._last_read_snapshot = self._last_read_snapshot or history.find_resume_snapshot(
            self.viewer, self._start_cursor
        )
        while self._is_behind() and self.update_count < MAX_UPDATES:
            snapshot = self._last_read_snapshot = (
                history.get_next_snapshot(self._last_read_snapshot)
                if self._last_read_snapshot
                else history.get_snapshot(1)
            )
            if snapshot.get_cursor(self.viewer) > self._start_cursor + self.update_count:
                self.update_count += 1
                self._is_last_private = is_negotiation(history.entries[snapshot.length - 1])
                self.private_update_count += self._is_last_private
                events = snapshot.step.get_events(self.viewer)
                self.events += events
                self._is_addressed |= any(_is_addressed_to(event, self._seat) for event in events)
            yield

    def _should_return(self, head: MatchSnapshot, any_update: bool) -> bool:
        if head.header.ended_at is not None or self.update_count == MAX_UPDATES:
            return True
        if any_update or not self._seat:
            return bool(self.update_count) or head.header is not self._initial_header
        has_just_started = head.is_started and not self._start_cursor
        return has_just_started or self._is_addressed or has_pending_choice(head, self._seat)

    def _attach(self) -> None:
        self._match.subscribers.insert(0, self)  # The last subscriber records delivery latency.
        if self._seat and self._initial_header.state is State.LOBBY:
            self._match.presence.publish_local_change()

    def _detach(self, is_cancelled: bool) -> None:
        """Unsubscribe. In a lobby, a cancelled poll loses its seat sooner than a completed one."""
        match = self._match
        match.subscribers.remove(self)
        match.used_at = monotonic()
        if self._seat and not self._has_lease:
            match.presence.record_disconnect(self._seat)
        if self._seat and not is_cancelled:
            match.presence.record_call(self._seat)


def has_pending_choice(snapshot: MatchSnapshot, seat: str) -> bool:
    """Return whether the player of `seat`, and not a house bot, must make a choice."""
    is_waiting = snapshot.is_started and seat in snapshot.step.waiting
    return is_waiting and seat not in snapshot.header.bot_seats


def _is_addressed_to(event: Event | TableEvent, seat: str) -> bool:
    """Return whether `seat` may need to respond to `event` before its turn."""
    match event:
        case Talked():
            return event.seat != seat
        case OfferMade(offer):
            return offer.receiver == seat
        case OfferClosed():
            return event.maker == seat and event.fate is OfferFate.DECLINED
        case Traded():
            return event.whole and event.maker == seat
        case SeatHandedToBot():
            return event.seat == seat
    return False
