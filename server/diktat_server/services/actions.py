"""Handles a seat's actions and talk, from unary calls and from `Play` streams."""

from itertools import chain

from diktat.v1.play_pb2 import ActRequest, TalkRequest
from diktat_engine import Accept, Action, Choices, Offer, Reason, Refusal, Talk, TradeAction, View
from diktat_engine.text import advice, read_move
from diktat_server.errors import RpcError, ServerReason, make_invalid_request_error
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.limits import Limits
from diktat_server.match import entries
from diktat_server.match.history import History
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc import validation
from diktat_server.rpc.auth import get_occupant
from diktat_server.rpc.call import Call
from diktat_wire.actions import decode_action
from diktat_wire.steps import GameStep


class ActionHandler:
    def __init__(self, rates: RateLimiter, limits: Limits) -> None:
        self._rates = rates
        self._limits = limits

    async def handle_act(self, match: LiveMatch, request: ActRequest, call: Call) -> int:
        """Apply `request` and return the seat's cursor. No quota rejects a legal prompt answer."""
        try:
            if not request.text:
                return await self._submit_action(
                    match, decode_action(request.action), request, call
                )
            move = await _parse_text_move(match, request, call)
            if not isinstance(move, Talk):
                return await self._submit_text_action(match, move, request, call)
        except RpcError, Refusal:
            self._rates.charge(call)
            raise
        talk = TalkRequest(request_id=request.request_id, text=move.text, to=move.to)
        return await self.handle_talk(match, talk, call)

    async def _submit_text_action(
        self, match: LiveMatch, action: Action, request: ActRequest, call: Call
    ) -> int:
        try:
            return await self._submit_action(match, action, request, call)
        except Refusal as refusal:
            usage = advice(action.verb, *_get_view_and_choices(match, call.seat))
            message = f"{refusal} {usage}".rstrip()
            raise Refusal(refusal.reason, message, refusal.facts) from None

    async def _submit_action(
        self, match: LiveMatch, action: Action, request: ActRequest, call: Call
    ) -> int:
        key = validation.build_idempotency_key(call, "act", request.request_id)
        prompt_id = request.prompt_id
        if key in match.history.positions_by_request_id:
            self._rates.charge(call)
        elif isinstance(action, Offer):
            self._rates.charge_offer(
                call, len(str(action)) if request.text else request.action.ByteSize()
            )
        elif call.anonymous and not isinstance(action, TradeAction):
            await self._rates.wait_to_move(call)

        def decide_entry(history: History, now: int) -> entries.Entry:
            occupant = get_occupant(history.head.header, call)
            step = require_running_step(history.head)
            if occupant.bot:
                raise make_held_by_bot_error(occupant)
            if not isinstance(action, TradeAction):
                if step.get_prompt_id(occupant.seat) != prompt_id:
                    raise _make_prompt_mismatch_error(step, occupant.seat, prompt_id)
            elif isinstance(action, Offer):
                offer_count = history.quota_usage[occupant.seat, "offers"]
                self._limits.check(
                    "seat_offers", offer_count, ServerReason.QUOTA_SPENT, "offers in one match"
                )
            return entries.Acted(occupant.seat, action, at=now, request=key)

        snapshot = await match.submit(decide_entry, call, key)
        logged_entry = match.history.entries[snapshot.length - 1]
        assert isinstance(logged_entry, entries.Acted)
        if logged_entry.action is not action and str(logged_entry.action) != str(action):
            raise _make_reused_id_error("action")
        return snapshot.get_cursor(call.seat)

    async def handle_talk(self, match: LiveMatch, request: TalkRequest, call: Call) -> int:
        """Return the seat's cursor. The caller's address is charged only for a refusal."""
        try:
            self._rates.charge_seat(call)
            return await self._submit_talk(match, request, call)
        except RpcError:
            self._rates.charge_address_for_seat(call)
            raise

    async def _submit_talk(self, match: LiveMatch, request: TalkRequest, call: Call) -> int:
        key = validation.build_idempotency_key(call, "talk", request.request_id)
        text = validation.validate_text("text", request.text, validation.MAX_TALK_LENGTH)
        if not text:
            raise make_invalid_request_error("text", "text must not be empty.")
        to = request.to if request.HasField("to") else None
        translations = validation.parse_translations("translations", request.translations)
        self._rates.charge_talk(call, len("".join([text, *chain(*translations)]).encode()))

        def decide_entry(history: History, now: int) -> entries.Entry:
            header = history.head.header
            occupant = get_occupant(header, call)
            require_running_step(history.head)
            if occupant.bot and not occupant.reclaimable:
                raise make_held_by_bot_error(occupant)
            if to is not None and header.get_occupant(to) is occupant:
                raise make_invalid_request_error(
                    "to", "A whisper must go to another player, not to your own seat."
                )
            message_count = history.quota_usage[occupant.seat, "talk"] + len(translations)
            self._limits.check(
                "seat_talk", message_count, ServerReason.QUOTA_SPENT, "messages in one match"
            )
            return entries.Talked(occupant.seat, text, to, translations, at=now, request=key)

        snapshot = await match.submit(decide_entry, call, key)
        logged_entry = match.history.entries[snapshot.length - 1]
        assert isinstance(logged_entry, entries.Talked)
        if (logged_entry.text, logged_entry.to, logged_entry.translations) != (
            text,
            to,
            translations,
        ):
            raise _make_reused_id_error("message")
        return snapshot.get_cursor(call.seat)


async def _parse_text_move(match: LiveMatch, request: ActRequest, call: Call) -> Action | Talk:
    """Parse `request.text`. The result is independent of the position, so a retry is safe."""
    if request.HasField("action"):
        raise make_invalid_request_error("text", "action and text are mutually exclusive.")
    if not match.history.head.is_started:  # It may have begun on another replica.
        await match.refresh()
    seat = get_occupant(match.history.head.header, call).seat
    move = read_move(request.text, *_get_view_and_choices(match, seat))
    return Accept(move.seat, 1) if isinstance(move, Accept) and move.offer_id is None else move


def _get_view_and_choices(match: LiveMatch, seat: str) -> tuple[View, Choices | None]:
    step = match.history.head.step
    return step.game.view(seat), step.game.choices(seat) if seat in step.waiting else None


def require_running_step(snapshot: MatchSnapshot) -> GameStep:
    """Return the current step of `snapshot`. Raise GAME_OVER if the match has ended."""
    if snapshot.header.ended_at is not None:
        raise RpcError(Reason.GAME_OVER, "The game is over.")
    return snapshot.step


def make_held_by_bot_error(occupant: entries.Occupant) -> RpcError:
    if occupant.reclaimable:
        message = "A house bot stands in for you, after your timeouts. Reclaim your seat first."
        return RpcError(ServerReason.SEAT_HELD_BY_BOT, message)
    return RpcError(
        ServerReason.SEAT_GIVEN_UP, "A house bot plays this seat for the rest of the match."
    )


def _make_prompt_mismatch_error(step: GameStep, seat: str, prompt_id: int) -> RpcError:
    if prompt_id:
        return RpcError(
            ServerReason.STALE_PROMPT, f"prompt_id {prompt_id} is not this seat's current prompt."
        )
    if seat in step.waiting:
        return make_invalid_request_error(
            "prompt_id", "prompt_id is required: set it to the current prompt's id."
        )
    waiting = ", ".join(step.waiting)
    message = f"It is not your choice: the game is waiting for {waiting}."
    return RpcError(Reason.NOT_YOUR_CHOICE, message, waiting=waiting)


def _make_reused_id_error(request_kind: str) -> RpcError:
    return make_invalid_request_error(
        "request_id", f"request_id was used for another {request_kind}. Use a new id."
    )
