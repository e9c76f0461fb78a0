"""Keeps a polling seat present between its polls.

A whisper ends a poll. If presence ended with it, third parties could detect whispers.
"""

from typing import Final

from diktat_server.clock import Clock
from diktat_server.errors import RpcError
from diktat_server.hosting.matches.live_match import LiveMatch

LEASE_DURATION_MS: Final = 60_000
"""Measured from the start of a poll. It exceeds the longest poll timeout."""


class PresenceLease:
    """A subscriber that consumes no updates, and only marks its seat as connected."""

    def __init__(self, match: LiveMatch, seat: str, clock: Clock) -> None:
        self.viewer = seat
        self._match = match
        self._clock = clock
        self._timer = clock.call_at(clock.now() + LEASE_DURATION_MS, self._release)
        match.subscribers.insert(0, self)  # The last subscriber records delivery latency.
        match.presence.publish_local_change()

    @staticmethod
    def acquire_or_renew(match: LiveMatch, seat: str, clock: Clock) -> None:
        """Extend the lease of `seat` to `LEASE_DURATION_MS` from now, creating it if needed."""
        for subscriber in match.subscribers:
            if isinstance(subscriber, PresenceLease) and subscriber.viewer == seat:
                subscriber._schedule_release(LEASE_DURATION_MS)
                return
        PresenceLease(match, seat, clock)

    def on_log_append(self) -> None:
        if self._match.history.head.header.ended_at is not None:
            self._schedule_release(0)

    def on_presence_change(self) -> None:
        pass

    def fail(self, error: RpcError) -> None:
        self._timer.cancel()
        self._release()

    def _schedule_release(self, delay_ms: int) -> None:
        self._timer.cancel()
        self._timer = self._clock.call_at(self._clock.now() + delay_ms, self._release)

    def _release(self) -> None:
        self._match.subscribers.remove(self)
        self._match.presence.record_disconnect(self.viewer)
