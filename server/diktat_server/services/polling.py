"""`Poll`: a match's updates by unary call, as messages and as text."""

from dataclasses import dataclass
from typing import Final

from diktat.v1 import play_pb2 as pb
from diktat.v1.updates_pb2 import Update
from diktat_engine.model.table_events import AbortReason, MatchAborted
from diktat_engine.text import brief, counted, describe_event, listed
from diktat_server.errors import make_invalid_request_error
from diktat_server.hosting.streams.long_poll import LongPoll, has_pending_choice
from diktat_server.hosting.streams.subscription import SubscriptionSettings
from diktat_server.match.header import MatchHeader
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc.auth import Auth
from diktat_server.rpc.call import Call
from diktat_server.services.actions import make_held_by_bot_error
from diktat_server.services.subscriptions import Subscriptions
from diktat_wire.events import serialise_event
from diktat_wire.framing import encode_field
from diktat_wire.steps import to_timestamp

_DEFAULT_WAIT_MS: Final = 25_000
_MAX_WAIT_SECONDS: Final = 50
"""Below the idle timeout of 60 seconds that is common in proxies."""

# `anonymous_streams` bounds the rate of polls that wait this long, so they are not charged.
_MIN_FREE_WAIT_MS: Final = 5_000

# A response has one view however many updates it covers, and an update's events cost far less.
_UPDATES_PER_ITEM: Final = 8


@dataclass
class PollService:
    _auth: Auth
    _rates: RateLimiter
    _subscriptions: Subscriptions
    _settings: SubscriptionSettings

    async def poll(self, request: pb.PollRequest, call: Call) -> pb.PollResponse:
        match = await self._auth.authenticate(call, request.match_id, request.invitation, True)
        if call.seat:
            self._rates.charge_seat(call)
            self._rates.charge_address_for_seat(call, 0)
        timeout_ms = _parse_wait_ms(request)
        poll = LongPoll(match, call.seat, call.occupant_id, request.after_cursor, self._settings)
        release = self._subscriptions.admit_reader(
            match, call, request.after_cursor, request.after_tag
        )
        stop_watching = self._auth.watch_revocation(call, poll)
        try:
            snapshot = await poll.wait_for_updates(timeout_ms, request.any_update)
            head = match.history.head
            response = pb.PollResponse(
                match=head.header.to_match_info(),
                seat=call.seat or None,
                more=snapshot is not head,
                time=to_timestamp(self._settings.clock.now()),
            )
            if snapshot.is_started:
                _add_update(response, snapshot, poll)
            else:
                response.text.situation = _describe_lobby(head.header, call.seat)
            await self._charge_poll(call, poll, snapshot, timeout_ms)
            return response
        finally:
            stop_watching()
            release()

    async def _charge_poll(
        self, call: Call, poll: LongPoll, snapshot: MatchSnapshot, wait_ms: int
    ) -> None:
        """Charge the address only for what it would pay if the match had no talk and no trades.

        A whisper ends a poll, and shifts the time at which the next ones expire.
        """
        is_private = bool(call.seat) and poll.is_ended_by_negotiation(snapshot)
        is_idle = bool(call.seat) and poll.is_expired and wait_ms >= _MIN_FREE_WAIT_MS
        is_public = not (is_private or is_idle)
        if call.seat and (
            is_public or (is_private and not self._rates.try_charge_private(call, 1))
        ):
            self._rates.debit_address_for_seat(call)
        if throttle := self._rates.create_stream_throttle(call):
            public_count = poll.update_count - poll.private_update_count
            await throttle(
                is_public + public_count / _UPDATES_PER_ITEM,
                is_private + poll.private_update_count / _UPDATES_PER_ITEM,
            )


def _parse_wait_ms(request: pb.PollRequest) -> int:
    if not request.HasField("max_wait"):
        return _DEFAULT_WAIT_MS
    timeout_ms = request.max_wait.seconds * 1000 + request.max_wait.nanos // 1_000_000
    if not 0 <= timeout_ms <= _MAX_WAIT_SECONDS * 1000:
        raise make_invalid_request_error(
            "max_wait",
            f"max_wait must be 0 to {_MAX_WAIT_SECONDS} seconds, got {timeout_ms / 1000:g}.",
        )
    return timeout_ms


def _add_update(response: pb.PollResponse, snapshot: MatchSnapshot, poll: LongPoll) -> None:
    step, viewer, header = snapshot.step, poll.viewer, snapshot.header
    events = [
        encode_field(Update.EVENTS_FIELD_NUMBER, serialise_event(event)) for event in poll.events
    ]
    response.update.MergeFromString(b"".join([step.serialise_snapshot(viewer), *events]))
    is_prompted = has_pending_choice(snapshot, viewer) and not response.more
    if not is_prompted:
        response.update.ClearField("prompt")
    view = step.get_view(viewer)._replace(waiting=step.waiting)  # An aborted game waits for none.
    briefing = brief(view, step.game.choices(viewer) if is_prompted else None, poll.events)
    text = response.text
    text.happened, text.situation = briefing.happened, briefing.situation
    text.talk.extend(event.talked for event in response.update.events if event.HasField("talked"))
    if viewer in header.bot_seats and step.waiting:
        text.options = str(make_held_by_bot_error(header.get_occupant(viewer)))
    elif not response.more:
        text.options = briefing.options


def _describe_lobby(header: MatchHeader, seat: str) -> str:
    role = f"You are {seat}." if seat else "You are watching."
    if header.abort_reason is not None:
        aborted = MatchAborted(AbortReason[header.abort_reason.upper()])
        return f"{role} {describe_event(aborted, header.pack)}"
    occupancy = f"{len(header.seats)} of {counted(header.created.table_size, 'seat')} taken"
    seat_list = f": {listed(occupant.seat for occupant in header.seats)}" if header.seats else ""
    return f"{role} The game has not begun. {occupancy}{seat_list}."
