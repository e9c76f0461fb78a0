"""Tracks which seats have an open stream, on this replica or another. Presence is not stored."""

import asyncio
from collections.abc import Sequence
from time import monotonic
from typing import Final, Protocol

from diktat_engine import SPECTATOR
from diktat_server.clock import Clock
from diktat_server.errors import RpcError
from diktat_server.store.base import SharedStore

REPORT_INTERVAL_SECONDS: Final = 10
"""The interval between a replica's presence reports. A report expires after three intervals."""

_REPORT_REPLY_TIMEOUT_SECONDS: Final = 0.3


class Subscriber(Protocol):
    """The interface through which a live match notifies a viewer's stream or poll."""

    viewer: str

    def on_log_append(self) -> None: ...

    def on_presence_change(self) -> None: ...

    def fail(self, error: RpcError) -> None: ...


class PresenceTracker:
    """The connected seats of one match.

    A replica that has just loaded the match has no reports, so the others reply to its first one.
    """

    __slots__ = (
        "_clock",
        "_first_report_at",
        "_match_id",
        "_remote_reports",
        "_store",
        "_subscribers",
        "disconnected_at",
        "last_call_at",
    )

    def __init__(
        self,
        match_id: str,
        subscribers: Sequence[Subscriber],
        store: SharedStore | None,
        clock: Clock,
    ) -> None:
        self._match_id = match_id
        self._subscribers = subscribers
        self._store = store
        self._clock = clock
        self._remote_reports: dict[str, tuple[Sequence[str], float]] = {}
        self._first_report_at: float | None = None
        self.last_call_at: dict[str, int] = {}
        """For each seat, the time of its last call in a queue's lobby, or request for its view."""
        self.disconnected_at: dict[str, int] = {}
        """For each seat that has made no call since its stream closed, the time of that close."""

    @property
    def is_complete(self) -> bool:
        """Whether this replica can receive the reports of all other replicas."""
        return self._store is None or self._store.is_receiving_notifications

    async def wait_for_reports(self) -> None:
        """Wait until the other replicas have had time to reply to this one's first report."""
        if self._store is not None:
            self.get_connected_seats()
            await asyncio.sleep(
                (self._first_report_at or 0) + _REPORT_REPLY_TIMEOUT_SECONDS - monotonic()
            )

    def record_call(self, seat: str) -> None:
        self.last_call_at[seat] = self._clock.now()
        self.disconnected_at.pop(seat, None)

    def record_disconnect(self, seat: str) -> None:
        self.disconnected_at[seat] = self._clock.now()
        self.publish_local_change()

    def get_connected_seats(self) -> set[str]:
        """Return the seats that are connected to any replica."""
        if self._first_report_at is None:  # Only spectators are connected, so none was sent.
            self._send_report()
        self._expire_reports()
        return set(self._get_local_seats()).union(
            *[seats for seats, _ in self._remote_reports.values()]
        )

    def publish_local_change(self) -> None:
        """Notify other replicas and local subscribers that the local seats have changed."""
        self._send_report()
        self._notify_subscribers()

    def handle_presence_report(self, replica: str, seats: Sequence[str]) -> None:
        """Record the `seats` connected to `replica`.

        Reply only to an unknown replica, and only with local seats, to prevent a reply loop.
        """
        previous_report = self._remote_reports.pop(replica, None)
        if previous_report is None and self._get_local_seats():
            self._send_report()
        for seat in set(previous_report[0] if previous_report else ()) - set(seats):
            self.disconnected_at[seat] = self._clock.now()
        if seats:
            self._remote_reports[replica] = (seats, monotonic())
        self._notify_subscribers()

    def resend_report(self) -> None:
        """Report the local seats again, and discard expired reports."""
        self._expire_reports()
        if self._get_local_seats():
            self._send_report()
        self._notify_subscribers()

    def _expire_reports(self) -> None:
        cutoff = monotonic() - 3 * REPORT_INTERVAL_SECONDS
        self._remote_reports = {
            replica: report
            for replica, report in self._remote_reports.items()
            if report[1] > cutoff
        }

    def _get_local_seats(self) -> list[str]:
        return sorted({subscriber.viewer for subscriber in self._subscribers} - {SPECTATOR})

    def _send_report(self) -> None:
        self._first_report_at = self._first_report_at or monotonic()
        if self._store is not None:
            self._store.publish_connected_seats(self._match_id, self._get_local_seats())

    def _notify_subscribers(self) -> None:
        for subscriber in self._subscribers:
            subscriber.on_presence_change()
