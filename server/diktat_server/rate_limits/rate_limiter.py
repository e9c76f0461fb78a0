"""Maps each kind of call to the rate limits and bucket keys that it is charged to."""

from collections.abc import Awaitable
from typing import Final, Protocol

from diktat_server.rate_limits.token_buckets import TokenBuckets


class ChargedCall(Protocol):
    """The attributes of `rpc.call.Call` that select buckets and costs."""

    method: str
    caller: str
    anonymous: bool
    token: str
    seat: str
    occupant_id: str
    json: bool

    @property
    def account(self) -> str: ...


class StreamThrottle(Protocol):
    async def __call__(self, public_count: float, private_count: float = 0, /) -> None:
        """Wait until a stream may send `public_count` public and `private_count` private items."""


# The RPCs that carry talk and trades, or that a whisper causes a client to repeat.
_NEGOTIATION_METHODS: Final = frozenset({"Act", "Talk", "Play", "Poll"})
_PRIVATE_ITEM_BYTES: Final = 5
_ENTRY_BYTES: Final = 100
_ROWS_PER_CALL: Final = 25
_MAX_SMOOTHING_SECONDS: Final = 1
_MAX_MOVE_DELAY_SECONDS: Final = 2
_MAX_DELAY_SECONDS: Final = 5

# Costs in updates. Loading a match costs `_LOAD_COST`, plus 1 for every `_LOAD_COST` steps.
_LOAD_COST: Final = 4
_JSON_COST: Final = 10


class RateLimiter:
    """Charges calls to token buckets. The `charge` methods raise `RATE_LIMITED` on an empty one.

    Seats have their own buckets, so that other traffic from their address cannot starve them. Talk
    and trades are charged only to the seat, because others could measure a shared bucket.
    """

    def __init__(self, buckets: TokenBuckets) -> None:
        self._buckets = buckets

    def charge(self, call: ChargedCall, cost: int = 1) -> None:
        if call.seat:
            self.charge_seat(call, cost)
            self.charge_address_for_seat(call, cost)
        else:
            self._charge_anonymous(call, "calls", cost)
            self._buckets.acquire("caller_calls_per_second", call.caller, "calls a second", cost)

    def charge_seat(self, call: ChargedCall, cost: int = 1) -> None:
        self._buckets.acquire("seat_calls_per_second", call.occupant_id, "calls a second", cost)

    def charge_address_for_seat(self, call: ChargedCall, cost: int = 1) -> None:
        self._charge_anonymous(call, "seats", cost)

    def debit_address_for_seat(self, call: ChargedCall) -> None:
        """Charge the address for a seat's call that was already served, without raising."""
        if call.anonymous:
            self._buckets.debit("anonymous_calls_per_second", f"seats:{call.caller}")

    def try_charge_private(self, call: ChargedCall, item_count: float) -> bool:
        """Charge `item_count` private items to the seat's bucket. Return False if it is empty.

        The bucket holds several times the talk that a seat can receive, and bounds repeated
        replays.
        """
        limit, bucket_key = "anonymous_talk_bytes_per_day", f"received:{call.occupant_id}"
        if not (call.anonymous and call.seat) or self._buckets.get_retry_delay(limit, bucket_key):
            return False
        self._buckets.debit(limit, bucket_key, item_count * _PRIVATE_ITEM_BYTES)
        return True

    def charge_read(self, call: ChargedCall) -> None:
        """Charge for a call with a token that loads its match from the store."""
        self._charge_anonymous(call, "reads")
        self._buckets.acquire("caller_calls_per_second", f"reads:{call.caller}", "calls a second")

    def charge_match(self, call: ChargedCall) -> None:
        acquire, description = self._buckets.acquire, "new matches a second"
        if call.anonymous:
            acquire("anonymous_log_bytes_per_day", call.account, "bytes stored in a day", 0)
            acquire("anonymous_matches_per_second", call.caller, description)
        acquire("caller_matches_per_second", call.caller, description)

    def charge_registration(self, call: ChargedCall) -> None:
        if call.anonymous:
            self._buckets.acquire("anonymous_players_per_day", call.caller, "new players in a day")
        self._buckets.acquire("caller_players_per_minute", call.caller, "new players in a minute")

    def charge_page(self, call: ChargedCall, row_count: int) -> None:
        """Charge for a page as one call, plus one for every `_ROWS_PER_CALL` rows."""
        self.charge(call, 1 + row_count // _ROWS_PER_CALL)

    def charge_slow_bot(self, call: ChargedCall) -> None:
        """Reject new search work if the caller's CPU bucket is empty. Seated bots are throttled."""
        description = "seconds of house bots' thinking in a minute"
        self._buckets.acquire("anonymous_search_seconds_per_minute", call.account, description, 0)

    def charge_hint(self, call: ChargedCall) -> None:
        self.charge_slow_bot(call)
        self._buckets.acquire("seat_hints_per_minute", call.occupant_id, "hints in a minute")

    def charge_review(self, call: ChargedCall) -> None:
        """Charge for a review that is not cached."""
        self.charge_slow_bot(call)
        self._buckets.acquire("caller_reviews_per_minute", call.caller, "new reviews in a minute")

    def charge_talk(self, call: ChargedCall, byte_count: int) -> None:
        self._buckets.acquire("seat_talk_per_second", call.occupant_id, "messages a second")
        self._charge_bytes(call, byte_count)

    def charge_offer(self, call: ChargedCall, byte_count: int) -> None:
        self._buckets.acquire("seat_offers_per_second", call.occupant_id, "offers a second")
        self._charge_bytes(call, byte_count)

    def wait_to_move(self, call: ChargedCall) -> Awaitable[None]:
        """Delay a move that exceeds the caller's move rate. Moves are never rejected."""
        return self._buckets.throttle(
            "anonymous_moves_per_second", call.account, max_delay=_MAX_MOVE_DELAY_SECONDS
        )

    def wait_to_load(self, call: ChargedCall) -> Awaitable[None]:
        return self._buckets.throttle(
            "anonymous_updates_per_second",
            _get_load_bucket_key(call),
            _LOAD_COST,
            _MAX_DELAY_SECONDS,
        )

    def charge_load(self, call: ChargedCall, update_count: int) -> None:
        self._buckets.debit(
            "anonymous_updates_per_second", _get_load_bucket_key(call), update_count / _LOAD_COST
        )

    def create_stream_throttle(self, call: ChargedCall) -> StreamThrottle | None:
        """Return the throttle for the call's stream, or `None` if the caller is not anonymous."""
        if not call.anonymous:
            return None
        bucket_key = f"{'seats' if call.seat else 'spectators'}:{call.caller}"
        item_cost = _JSON_COST if call.json else 1

        async def wait_to_send(public_count: float, private_count: float = 0) -> None:
            if private_count and not self.try_charge_private(call, private_count):
                public_count += private_count
            if public_count:
                await self._buckets.throttle(
                    "anonymous_updates_per_second", bucket_key, public_count * item_cost
                )

        return wait_to_send

    def get_smoothing_delay(self, call: ChargedCall) -> float:
        """Return the seconds to delay a request, so that a burst cannot saturate the loop."""
        if not call.anonymous:
            return 0
        bucket_key = f"{'tokens' if call.token else 'calls'}:{call.caller}"
        if call.token and call.method in _NEGOTIATION_METHODS:
            bucket_key = f"tokens:{call.token}"
        return self._buckets.smooth_burst(
            "anonymous_calls_per_second", bucket_key, _MAX_SMOOTHING_SECONDS
        )

    def reserve_delay(self, call: ChargedCall, kind: str) -> float:
        """Return the seconds to delay a response of `kind` that rejection would not make cheaper.

        An error response is one example.
        """
        if not call.anonymous:
            return 0
        return self._buckets.reserve(
            "anonymous_calls_per_second", f"{kind}:{call.caller}", max_delay=_MAX_DELAY_SECONDS
        )

    def _charge_anonymous(self, call: ChargedCall, kind: str, cost: int = 1) -> None:
        if call.anonymous:
            bucket_key = f"{kind}:{call.caller}"
            self._buckets.acquire("anonymous_calls_per_second", bucket_key, "calls a second", cost)

    def _charge_bytes(self, call: ChargedCall, byte_count: int) -> None:
        if call.anonymous:
            limit, description = (
                "anonymous_talk_bytes_per_day",
                "bytes of talk and offers by one seat in a day",
            )
            self._buckets.acquire(limit, call.occupant_id, description, byte_count + _ENTRY_BYTES)


def _get_load_bucket_key(call: ChargedCall) -> str:
    return f"loads:{call.caller}" if call.anonymous else ""
