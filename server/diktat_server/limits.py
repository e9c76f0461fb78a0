"""The configurable limits, which docs/limits.md describes."""

from dataclasses import dataclass, field, fields
from typing import Final, NamedTuple

from diktat_server.errors import RpcError, ServerReason, StartupError


class RateWindow(NamedTuple):
    """A rate limit refills over `period_seconds`, and its bucket holds `burst_seconds` of that."""

    period_seconds: int
    burst_seconds: int


_PER_SECOND: Final = {"window": RateWindow(period_seconds=1, burst_seconds=5)}
_PER_MINUTE: Final = {"window": RateWindow(period_seconds=60, burst_seconds=60)}
_PER_DAY: Final = {"window": RateWindow(period_seconds=86_400, burst_seconds=86_400)}


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Limits on sizes, counts and rates. A caller is the call's API key, or else its address."""

    message_bytes: int = 65_536
    """The size of one request."""
    caller_calls_per_second: int = field(default=1_000, metadata=_PER_SECOND)
    """A caller's calls without a seat token."""
    caller_matches_per_second: int = field(default=100, metadata=_PER_SECOND)
    """Matches that a caller creates."""
    caller_reviews_per_minute: int = field(default=10, metadata=_PER_MINUTE)
    """A caller's requests for uncached reviews."""
    caller_lobbies: int = 100
    """A caller's matches that have not started."""
    caller_streams: int = 20_000
    """A caller's open streams."""
    seat_calls_per_second: int = field(default=50, metadata=_PER_SECOND)
    """A seat's calls, other than successful actions."""
    seat_talk_per_second: int = field(default=5, metadata=_PER_SECOND)
    """A seat's talk and whispers."""
    seat_talk: int = 1_000
    """A seat's talk and whispers in one match."""
    seat_offers_per_second: int = field(default=20, metadata=_PER_SECOND)
    """A seat's offers."""
    seat_offers: int = 1_000
    """A seat's offers in one match."""
    seat_hints_per_minute: int = field(default=60, metadata=_PER_MINUTE)
    """A seat's hints."""
    seat_streams: int = 16
    """A seat's open streams."""
    match_spectators: int = 100
    """Spectator streams of one match."""
    lobby_changes: int = 500
    """Joins and leaves in one lobby."""
    spectators: int = 5_000
    """Spectator streams and replays on the server."""
    streams: int = 50_000
    """All streams on the server."""
    live_matches: int = 10_000
    """Matches in memory, at which new matches are refused."""
    loop_lag_ms: int = 1_000
    """The event loop lag at which new matches are refused."""
    grpc_connections: int = 60_000
    """Connections to the gRPC port."""
    web_connections: int = 10_000
    """Connections to the web port."""
    caller_players_per_minute: int = field(default=120, metadata=_PER_MINUTE)
    """Players that a caller registers."""
    player_bots: int = 50
    """Bots that a player owns."""
    player_ladders: int = 10
    """Ladders that a player creates."""
    player_matches_at_once: int = 16
    """The maximum `at_once` of a ladder entry."""
    store_mb: int = 1_000_000_000
    """The store size at which new matches are refused."""
    store_free_mb: int = 200
    """The free space below which new matches are refused."""

    # For callers with no API key who are not among `Config.trusted_callers`.
    anonymous_calls_per_second: int = field(default=100, metadata=_PER_SECOND)
    """An anonymous caller's calls."""
    anonymous_matches_per_second: int = field(default=4, metadata=_PER_SECOND)
    """Matches that an anonymous caller creates."""
    anonymous_matches: int = 250
    """An anonymous caller's lobbies, running matches and requested ladder seats."""
    anonymous_streams: int = 500
    """An anonymous caller's open streams."""
    anonymous_connections: int = 500
    """An anonymous caller's connections to both ports."""
    anonymous_moves_per_second: int = field(default=150, metadata=_PER_SECOND)
    """Moves by an anonymous caller's seats and house bots."""
    anonymous_updates_per_second: int = field(default=600, metadata=_PER_SECOND)
    """Stream items sent to an anonymous caller."""
    anonymous_search_seconds_per_minute: int = field(default=15, metadata=_PER_MINUTE)
    """CPU time of an anonymous caller's hints, reviews and search bots."""
    anonymous_players_per_day: int = field(default=50, metadata=_PER_DAY)
    """Players that an anonymous caller registers."""
    anonymous_talk_bytes_per_day: int = field(default=50_000, metadata=_PER_DAY)
    """Talk and offers of each seat of an anonymous caller."""
    anonymous_log_bytes_per_day: int = field(default=200_000_000, metadata=_PER_DAY)
    """Log entries of an anonymous caller's matches, other than talk and offers."""

    def __post_init__(self) -> None:
        for limit in fields(self):
            if not 1 <= (value := getattr(self, limit.name)) <= 1_000_000_000:
                raise StartupError(
                    f"The limit {limit.name} must be from 1 to 1,000,000,000, got {value}."
                )

    def check(self, name: str, used: int, reason: ServerReason, what: str) -> None:
        """Raise `RpcError` with `reason` if `used` has reached the limit called `name`."""
        value = getattr(self, name)
        if used >= value:
            raise self.refusal(name, reason, what)

    def refusal(self, name: str, reason: ServerReason, what: str) -> RpcError:
        """Return the error for exceeding the limit called `name`, which counts `what`."""
        value = getattr(self, name)
        return RpcError(
            reason, f"Too many {what}: the limit is {value:,}.", limit=name, value=value
        )


RATE_WINDOWS: Final[dict[str, RateWindow]] = {
    limit.name: limit.metadata["window"] for limit in fields(Limits) if limit.metadata
}
"""The window of each rate limit, by the limit's name."""
