"""Opens streams and enforces the limits on concurrent streams."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Final

from diktat.v1.play_pb2 import WatchRequest
from diktat.v1.updates_pb2 import ViewMode
from diktat_engine import SPECTATOR
from diktat_server.errors import ServerReason, make_invalid_request_error
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.hosting.streams.presence_lease import PresenceLease
from diktat_server.hosting.streams.subscription import Subscription, SubscriptionSettings
from diktat_server.limits import Limits
from diktat_server.match.restores import check_resumable
from diktat_server.peer_counts import PeerCounts
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc.auth import Auth
from diktat_server.rpc.call import Call

_VIEW_MODES: Final = frozenset(ViewMode.values())


@dataclass
class Subscriptions:
    _auth: Auth
    _rates: RateLimiter
    _limits: Limits
    _settings: SubscriptionSettings
    _counts: PeerCounts
    _stream_count: int = 0
    _spectator_count: int = 0
    streams_by_caller: Counter[str] = field(default_factory=Counter)

    async def open(self, request: WatchRequest, call: Call) -> tuple[LiveMatch, Subscription]:
        match = await self._auth.authorise_viewer(call, request.match_id, request.invitation)
        if request.view_mode not in _VIEW_MODES:
            raise make_invalid_request_error(
                "view_mode", f"view_mode must be a ViewMode value, got {request.view_mode}."
            )
        with ExitStack() as stack:
            stack.callback(self.admit_reader(match, call, request.after_cursor, request.after_tag))
            throttle, on_close = self._rates.create_stream_throttle(call), ExitStack()
            stream = Subscription(
                match,
                call.seat,
                call.occupant_id,
                request,
                self._settings,
                throttle,
                on_close.close,
            )
            stack.callback(self._auth.watch_revocation(call, stream))
            on_close.push(stack.pop_all())
        return match, stream

    def admit_reader(
        self, match: LiveMatch, call: Call, cursor: int, tag: int
    ) -> Callable[[], None]:
        """Validate `cursor` and acquire a slot for a stream or poll.

        Return its release function.
        """
        if match.close_error is not None:
            raise match.close_error
        viewer = call.seat or SPECTATOR
        check_resumable(match.history, viewer, cursor, tag)
        readers = [
            subscriber
            for subscriber in match.subscribers
            if not isinstance(subscriber, PresenceLease)
        ]
        viewer_stream_count = sum(reader.viewer == viewer for reader in readers)
        if call.seat:
            self._check_limit("seat_streams", viewer_stream_count, "streams for one seat")
            if call.anonymous and call.method == "Poll" and not viewer_stream_count:
                # A whisper ends a poll, so the address's stream count must not include it.
                return self._acquire_caller_slot("", call, spectator=False)
        else:
            self._check_limit("match_spectators", viewer_stream_count, "spectators")
        return self.acquire_slot(call, spectator=not call.seat)

    def acquire_slot(self, call: Call, spectator: bool) -> Callable[[], None]:
        """Count one more stream against the limits, and return the function that releases it."""
        return self._acquire_caller_slot(call.caller, call, spectator)

    def _acquire_caller_slot(self, caller: str, call: Call, spectator: bool) -> Callable[[], None]:
        """Count a stream against the server's limits, and against `caller`'s unless it is empty."""
        count_on_other_workers = self._counts.get_peer_total
        caller_stream_count = (
            self.streams_by_caller[caller] + count_on_other_workers("streams of", caller)
            if caller
            else 0
        )
        self._check_limit(
            "streams",
            self._stream_count + count_on_other_workers("streams"),
            "streams on this server",
        )
        self._check_limit("caller_streams", caller_stream_count, "streams for one caller")
        if call.anonymous:
            self._check_limit("anonymous_streams", caller_stream_count, "streams for one caller")
        if spectator:
            spectator_count = self._spectator_count + count_on_other_workers("spectators")
            self._check_limit("spectators", spectator_count, "spectators on this server")
        self._adjust_counts(caller, spectator, 1)
        return lambda: self._adjust_counts(caller, spectator, -1)

    def _check_limit(self, limit: str, used: int, description: str) -> None:
        self._limits.check(limit, used, ServerReason.LIMIT_REACHED, description)

    def _adjust_counts(self, caller: str, spectator: bool, delta: int) -> None:
        self._stream_count += delta
        self._counts.publish("streams", self._stream_count)
        if caller:
            self.streams_by_caller[caller] += delta
            self._counts.publish("streams of", self.streams_by_caller[caller], caller)
            if not self.streams_by_caller[caller]:
                del self.streams_by_caller[caller]
        if spectator:
            self._spectator_count += delta
            self._counts.publish("spectators", self._spectator_count)
            self._settings.metrics.spectator_streams.inc(delta)
        else:
            self._settings.metrics.seat_streams.inc(delta)
