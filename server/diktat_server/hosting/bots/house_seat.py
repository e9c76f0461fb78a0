"""Runs a house bot for one seat: passes log events to its driver, and appends its messages.

This state is not stored. After a restart, or on another replica, a new instance replays the log
from the start, and sends nothing until it reaches the last entry that the seat wrote.
"""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Final, Protocol

from diktat_bots.driver import OFFER_WAIT_SECONDS, BotCall, BotDriver
from diktat_engine import Accept, Action, Decline, Offer, OpenOffer, Refusal, Talk, TradeAction
from diktat_server.clock import to_milliseconds
from diktat_server.hosting.bots.house_bots import HouseBots, Requester
from diktat_server.limits import Limits
from diktat_server.match.entries import Acted, Entry, Talked
from diktat_server.match.history import STEPS_PER_SLICE, EntryFactory, History
from diktat_server.match.snapshot import MatchSnapshot

_PLAYER_OFFER_TIMEOUT_SECONDS: Final = 20
"""Long enough for a person to answer an offer. The server cannot tell people from programs."""
_UNRESPONSIVE_OFFER_TIMEOUT_SECONDS: Final = 5
_MAX_UNANSWERED_OFFERS: Final = 2


class WritableMatch(Protocol):
    """The part of `LiveMatch` that a house seat uses."""

    history: History

    def submit(
        self, build_entry: EntryFactory, log_context: None = None, request_id: str = ""
    ) -> Awaitable[MatchSnapshot]: ...


class HouseSeat:
    def __init__(self, bots: HouseBots, limits: Limits, match: WritableMatch, seat: str) -> None:
        self._bots = bots
        self._limits = limits
        self._match = match
        self._seat = seat
        self.bot_name = match.history.head.header.bot_seats[seat]
        self._driver = BotDriver(bots.create_bot(self.bot_name), seat)
        self._observed_snapshot: MatchSnapshot | None = None
        self._muted_until_length = 0
        for length, entry in enumerate(match.history.entries, 1):
            if getattr(entry, "seat", None) == seat:
                self._muted_until_length = length

    def get_oldest_unobserved_time(self) -> int | None:
        """Return the time of the oldest entry that the bot has not observed, if any."""
        entries, observed_count = (
            self._match.history.entries,
            self._observed_snapshot.length if self._observed_snapshot else 0,
        )
        return (
            entries[observed_count].at
            if self._driver.receives_events and observed_count < len(entries)
            else None
        )

    def get_earliest_move_time(self) -> int:
        """Return when the bot may move. A move cancels its offers, so it waits for replies."""
        history, seat = self._match.history, self._seat
        step = history.head.step
        offers = step.game.view(seat).offers if step.last_trade_at else ()
        deadlines = [_get_offer_deadline(history, offer) for offer in offers if offer.maker == seat]
        last_deadline = max(deadlines, default=0)
        return (
            min(last_deadline, step.prompted_at + step.time_limit // 2)
            if step.time_limit
            else last_deadline
        )

    async def run_bot(self, may_move: bool) -> None:
        """Observe new entries, answer the open offers, and make one move if `may_move`."""
        driver, seat, offers = self._driver, self._seat, None
        while True:
            await self._observe_entries()
            snapshot = self._match.history.head
            if not self._controls_seat(snapshot):
                return
            game = snapshot.step.game
            view = game.view(seat)
            # Newer offers wait for the next call, so that a flood of offers cannot delay a move.
            offers = [offer for offer in view.offers if offers is None or offer in offers]
            choices = game.choices(seat) if may_move and seat in game.waiting else None
            driver.explanations_enabled = (
                self._match.history.quota_usage[seat, "talk"] < self._limits.seat_talk
            )
            requester = Requester.from_header(snapshot.header)
            if (call := driver.get_next_call(view, offers, choices)) is None:
                return
            if choices is not None and call.argument is choices:
                action, is_fallback = await self._bots.choose_action(
                    self.bot_name, requester, driver, view, choices
                )
                await self._submit_message(
                    call, driver.build_message(call, action), snapshot, is_fallback
                )
                return
            answer = await self._bots.evaluate_offer(self.bot_name, requester, driver, call)
            message = driver.build_message(call, answer)
            may_move = may_move and not isinstance(message, Offer)
            await self._submit_message(call, message, snapshot)

    async def _observe_entries(self) -> None:
        history, driver, seat = self._match.history, self._driver, self._seat
        while self.get_oldest_unobserved_time() is not None:
            self._observed_snapshot = snapshot = (
                history.get_next_snapshot(self._observed_snapshot)
                if self._observed_snapshot
                else history.get_snapshot(1)
            )
            if snapshot.is_started and (events := snapshot.step.get_events(seat)):
                driver.enqueue_events(
                    snapshot.step.game.view(seat), events, snapshot.get_cursor(seat)
                )
            while (call := driver.get_next_call(None, (), None)) is not None:
                talk = driver.build_message(call, self._bots.run_callback(self.bot_name, call))
                if snapshot.length >= self._muted_until_length:
                    await self._submit_message(call, talk, snapshot)
            if snapshot.length % STEPS_PER_SLICE == 0:
                await asyncio.sleep(0)

    def _controls_seat(self, snapshot: MatchSnapshot) -> bool:
        """Return whether the game is in progress in `snapshot` and this bot has the seat."""
        is_own_seat = snapshot.header.bot_seats.get(self._seat) == self.bot_name
        return is_own_seat and bool(snapshot.step.waiting)

    async def _submit_message(
        self,
        call: BotCall,
        message: Action | Talk | None,
        snapshot: MatchSnapshot,
        is_fallback: bool = False,
    ) -> None:
        """Append `message`, unless it is over quota or is stale since `snapshot`."""
        if message is None:
            return
        seat, limits = self._seat, self._limits
        # Another replica may have sent the same message.
        request_id = call.idempotency_key and f"bot:{seat}:{call.idempotency_key}"

        def build_entry(history: History, now: int) -> Entry | None:
            step = history.head.step
            if not self._controls_seat(history.head):
                return None
            if isinstance(message, Talk):
                talk_entry = Talked(
                    seat, message.text, message.to, message.translations, at=now, request=request_id
                )
                talk_usage = history.quota_usage[seat, "talk"] + len(talk_entry.translations)
                return talk_entry if talk_usage < limits.seat_talk else None
            if isinstance(message, Offer):
                is_valid = history.quota_usage[seat, "offers"] < limits.seat_offers
            elif isinstance(message, Decline) and isinstance(call.argument, OpenOffer):
                is_valid = call.argument in step.game.view(seat).offers
            else:
                is_same_prompt = step.get_prompt_id(seat) == snapshot.step.get_prompt_id(seat)
                is_valid = is_same_prompt or isinstance(message, TradeAction)
            return Acted(seat, message, stood_in=is_fallback, at=now) if is_valid else None

        with suppress(Refusal):
            await self._match.submit(build_entry, None, request_id)


def _get_offer_deadline(history: History, offer: OpenOffer) -> int:
    """Return the time until which the maker waits for a reply to `offer`.

    The timeout is shorter for a player who ignored the maker's last offers, until the next reply.
    """
    offer_times: list[int] = []
    is_bot = offer.receiver in history.head.header.bot_seats
    for entry in reversed(history.entries):
        if isinstance(entry, Acted) and isinstance(
            action := entry.action, Offer | Accept | Decline
        ):
            parties = entry.seat, action.seat
            if isinstance(action, Offer) and parties == (offer.maker, offer.receiver):
                offer_times.append(entry.at)
                if is_bot:
                    return entry.at + to_milliseconds(OFFER_WAIT_SECONDS)
                if len(offer_times) > _MAX_UNANSWERED_OFFERS:
                    return offer_times[0] + to_milliseconds(_UNRESPONSIVE_OFFER_TIMEOUT_SECONDS)
            elif offer_times and parties == (offer.receiver, offer.maker):
                break
    return offer_times[0] + to_milliseconds(_PLAYER_OFFER_TIMEOUT_SECONDS)
