"""Plays a seat with a bot, handling the stream, the clock and offers on the bot's behalf."""

import asyncio
import inspect
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

from grpc import StatusCode

from diktat_bots.driver import MAX_CONSECUTIVE_EXPLANATIONS, BotCall, BotDriver
from diktat_client.callbacks import await_user_code, call_user_code
from diktat_client.errors import ClientError, Refused
from diktat_client.matches import MatchInfo
from diktat_client.reasons import ErrorReason
from diktat_client.retries import log
from diktat_client.table import AsyncTable
from diktat_client.updates import Item, Prompt, Update
from diktat_engine import (
    Action,
    Choices,
    Decline,
    Offer,
    OpenOffer,
    Refusal,
    Talk,
    TradeAction,
    View,
)
from diktat_engine.events import OfferClosed, OfferMade, Traded
from diktat_engine.model.table_events import (
    HandoverReason,
    SeatHandedToBot,
    SeatReclaimed,
    TimedOut,
)

AnyBot = Callable[[View, Choices], Action | Awaitable[Action]]
"""A `diktat_bots.Bot`, or its `async` equivalent."""


@dataclass(frozen=True)
class Result:
    """The outcome of a match for one seat."""

    match: MatchInfo = field(repr=False)
    """The match in its final state."""
    seat: str
    """The seat that was played."""
    winners: tuple[str, ...]
    """The winning seats. Empty if the match was aborted."""
    view: View | None = field(repr=False)
    """The seat's last view, or `None` if the game never began."""

    @property
    def won(self) -> bool:
        """Whether the seat is one of `winners`."""
        return self.seat in self.winners


class BotRunner:
    """Connects a `BotDriver` to a stream, which is still read while the bot runs on `executor`."""

    _table: AsyncTable
    _driver: BotDriver

    def __init__(self, bot: AnyBot, executor: Executor, offer_wait: float) -> None:
        methods = ("hear", "accepts", "explain")
        self.needs_every_view = any(getattr(bot, name, None) for name in methods)
        self._bot = bot
        self._executor = executor
        self._offer_wait = offer_wait
        self._loop = asyncio.get_running_loop()
        self._wake_event = asyncio.Event()
        self._updates: deque[Update] = deque()
        self._offers: dict[tuple[str, str], OpenOffer] = {}
        """The open offers by maker and receiver, tracked here because views are optional."""
        self._handover_reason: HandoverReason | None = None
        self._min_cursor = 1
        """The cursor that must be reached before the bot acts, so that its view is not stale."""
        self._prompt_id = 0
        self._offer_wait_deadline = 0.0
        """The loop time after which the current prompt no longer waits for replies to offers."""
        self._offer_reply_deadline = 0.0
        self._bot_error: ClientError | None = None
        """A `ClientError` that the bot raised, to distinguish it from a stream failure."""
        self._pending_talk: set[asyncio.Future[int]] = set()

    def on_item(self, item: Item) -> None:
        if isinstance(item, Update):
            self._updates.append(item)
        self._wake_event.set()

    async def notify_restart(self) -> None:
        """Call the bot's `on_restart`, if any: the events that it received may have been lost."""
        if (on_restart := getattr(self._bot, "on_restart", None)) is not None:
            await self._call_bot(on_restart)

    async def play(self, table: AsyncTable) -> Result | None:
        """Play until the match ends. Return `None` if the server was restored from a backup."""
        assert table.seat is not None
        self._table, self._driver = table, BotDriver(self._bot, table.seat)
        end_task = asyncio.create_task(table.wait())
        end_task.add_done_callback(lambda _: self._wake_event.set())
        try:
            while True:
                self._wake_event.clear()
                if end_task.done() and end_task.exception():
                    break
                if await self._run_step():
                    continue
                if end_task.done():
                    break
                await self._wake_event.wait()
            match = end_task.result()
        except Refused as error:
            if error.reason is ErrorReason.CURSOR_AHEAD and error is not self._bot_error:
                return None
            raise
        finally:
            if not end_task.cancel() and not end_task.cancelled():
                end_task.exception()
        return Result(match, table.seat, match.winners, table.view)

    async def _run_step(self) -> bool:
        """Process one update and one bot call. Return `False` if there is nothing left to do."""
        table, cursor = self._table, self._table.cursor
        if self._updates:
            self._apply_update(self._updates.popleft())
        is_current = table.caught_up and cursor >= self._min_cursor and not self._updates
        is_ready = is_current and not table.match.over
        prompt = None
        if is_ready and self._handover_reason is None:
            prompt = self._get_ready_prompt()
            view = table.view if prompt or self.needs_every_view else None
            choices = None if prompt is None else prompt.choices
            call = self._driver.get_next_call(view, [*self._offers.values()], choices)
        else:
            call = self._driver.get_next_call(None, (), None)
        if call is not None:
            on_clock = getattr(self._bot, "on_clock", None)
            if on_clock is not None and (seconds := table.seconds_left) is not None:
                await self._call_bot(on_clock, seconds)
            answer = await self._call_bot(call.method, call.view, call.argument)
            await self._send_answer(call, answer, prompt, cursor)
        elif is_ready and self._handover_reason is HandoverReason.TIMEOUTS:
            await self._reclaim_seat()
        else:
            return bool(self._updates)
        return True

    def _apply_update(self, update: Update) -> None:
        driver = self._driver
        if driver.receives_events:
            driver.enqueue_events(update.view, update.events, update.cursor)
        for event in update.events:
            match event:
                case OfferMade(offer):
                    self._offers[offer.maker, offer.receiver] = offer
                case OfferClosed(maker, receiver) | Traded(maker, receiver):
                    self._offers.pop((maker, receiver), None)
                case TimedOut(driver.seat):
                    driver.trade_count = driver.explanation_count = 0
                case SeatHandedToBot(driver.seat, _, reason):
                    self._handover_reason = reason
                case SeatReclaimed(driver.seat):
                    self._handover_reason = None

    def _get_ready_prompt(self) -> Prompt | None:
        """Return the pending prompt, or `None` while the bot's offer awaits a reply.

        An offer lapses when its maker moves, so the move is delayed.
        """
        prompt, now = self._table.prompt, self._loop.time()
        if prompt is not None and prompt.id != self._prompt_id:
            self._prompt_id = prompt.id
            self._offer_wait_deadline = now + (self._table.match.time_limit or float("inf")) / 2
        deadline = min(self._offer_reply_deadline, self._offer_wait_deadline)
        has_open_offer = any(maker == self._driver.seat for maker, _ in self._offers)
        if prompt is None or not has_open_offer or now >= deadline:
            return prompt
        # A timer may fire slightly before its time by loop.time().
        self._loop.call_at(deadline + 0.01, self._wake_event.set)
        return None

    async def _call_bot(self, method: Callable[..., Any], *arguments: object) -> Any:
        caller_name = "The bot"
        job = self._loop.run_in_executor(
            self._executor, call_user_code, caller_name, method, *arguments
        )
        try:
            answer = await await_user_code(caller_name, job)
            return (
                await await_user_code(caller_name, answer)
                if inspect.isawaitable(answer)
                else answer
            )
        except ClientError as error:
            self._bot_error = error
            raise

    async def _send_answer(
        self, call: BotCall, answer: Any, prompt: Prompt | None, cursor: int
    ) -> None:
        table, message = self._table, self._driver.build_message(call, answer)
        if prompt is not None and call.argument is prompt.choices:
            if table.prompt is None or table.prompt.id != prompt.id:
                return  # The prompt timed out during the bot call.
            if message is not answer:
                log.warning("%s has no trades left, so it plays the default.", table.seat)
        if isinstance(message, Talk):
            if not table.match.over:
                # A resumed bot receives past events again: the request id deduplicates its talk.
                talk_future = table.talk(
                    message.text,
                    message.to,
                    request_id=call.idempotency_key,
                    translations=message.translations,
                )
                self._pending_talk.add(talk_future)
                talk_future.add_done_callback(self._on_talk_done)
        elif isinstance(message, TradeAction):
            await self._flush_talk()
            await self._send_trade(message)
        elif message is not None and prompt is not None:
            await self._flush_talk()
            await self._send_action(message, prompt, cursor)

    async def _flush_talk(self) -> None:
        """Wait for pending talk for up to a quarter of the time limit, then cancel the rest.

        Requests are sent in order, so rate-limited talk would otherwise time the turn out.
        """
        time_limit = self._table.match.time_limit
        if self._pending_talk and time_limit:
            _, timed_out = await asyncio.wait(self._pending_talk, timeout=time_limit / 4)
            if timed_out:
                self._driver.explanation_count = (
                    MAX_CONSECUTIVE_EXPLANATIONS  # Each would add a delay.
                )
                log.warning(
                    "%s drops %d messages, to act in time.", self._table.seat, len(timed_out)
                )
            for talk_future in timed_out:
                talk_future.cancel()

    async def _reclaim_seat(self) -> None:
        self._min_cursor = self._table.cursor + 1
        await self._flush_talk()
        try:
            await self._table.reclaim()
        except Refused as error:
            if error.reason not in (ErrorReason.GAME_OVER, ErrorReason.SEAT_GIVEN_UP):
                raise

    async def _send_action(self, action: Action, prompt: Prompt, cursor: int) -> None:
        try:
            self._min_cursor = await self._table.act(action, prompt)
        except Refused as error:
            if action not in prompt.choices or error.status is not StatusCode.FAILED_PRECONDITION:
                error.add_note(f"The bot at {self._table.seat} played: {action}")
                raise
            # The action was legal when prompted: a trade, a timeout or a house bot came first.
            self._min_cursor = cursor + 1

    async def _send_trade(self, action: TradeAction) -> None:
        """Send a trade action. A refusal is only logged, since it can result from a race."""
        if isinstance(action, Decline):
            self._offers.pop((action.seat, self._driver.seat), None)
        try:
            self._min_cursor = await self._table.act(action)
        except (Refused, Refusal) as error:  # Refusal: the action cannot be encoded.
            log.info("%s could not %s: %s", self._table.seat, action.verb, error.reason)
        else:
            if isinstance(action, Offer):
                self._offer_reply_deadline = self._loop.time() + self._offer_wait

    def _on_talk_done(self, talk_future: asyncio.Future[int]) -> None:
        self._pending_talk.discard(talk_future)
        if not talk_future.cancelled() and isinstance(
            error := talk_future.exception(), ClientError
        ):
            log.info("%s could not talk: %s", self._table.seat, error.reason)
