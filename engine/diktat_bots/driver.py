"""The driver that runs every bot: in a simulation, the arena, the SDK or a house seat.

A driver does no I/O. Its host passes it a seat's events, makes the bot calls that it requests, and
sends the messages that it returns. docs/bots.md specifies the behaviour.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Final

from diktat_engine import (
    Accept,
    Action,
    Choices,
    Decline,
    DiktatError,
    Offer,
    OpenOffer,
    Talk,
    TradeAction,
    View,
)

MAX_TRADES_IN_A_ROW: Final = 20
"""The maximum of trade actions between two moves of a bot. Answers to offers do not count."""

MAX_CONSECUTIVE_EXPLANATIONS: Final = 10
"""The maximum of `explain` calls between two moves of a bot."""

OFFER_WAIT_SECONDS: Final = 2.0
"""How long a real-time host waits for an answer to an offer before it prompts the maker again."""


class BotCall:
    """A pending call `method(view, argument)`. The argument is an event, an offer or choices."""

    def __init__(
        self,
        method: Callable[..., Any],
        view: View | None,
        argument: Any,
        idempotency_key: str = "",
        method_name: str = "",
    ) -> None:
        self.method = method
        self.view = view
        self.argument = argument
        self.idempotency_key = idempotency_key
        """Set if the answer is talk, so that a host sends it only once."""
        self.method_name = method_name
        """The name of the bot's method, if the call is about an offer."""


class BotDriver:
    """Runs one bot for one seat of one match."""

    def __init__(self, bot: Callable[..., Any], seat: str) -> None:
        self.bot = bot
        self.seat = seat
        self.receives_events: bool = getattr(bot, "hear", None) is not None
        self.trade_count = 0
        """Trades attempted since the seat last moved. A host that moves for it resets this."""
        self.explanations_enabled = True
        """A host clears this while an explanation would reach nobody."""
        self.explanation_count = 0
        """Calls to `explain` since the seat last moved."""
        self._pending_events: deque[tuple[View | None, object, str]] = deque()
        self._answered_offer: OpenOffer | None = None
        self._unexplained_offer: OpenOffer | None = None

    def enqueue_events(self, view: View | None, events: Iterable[object], cursor: int = 0) -> None:
        """Queue the events of one update for `hear`. `view` is the view after that update."""
        if self.receives_events:
            for index, event in enumerate(events):
                self._pending_events.append((view, event, f"heard.{cursor}.{index}"))

    def get_next_call(
        self, view: View | None, offers: Sequence[OpenOffer], choices: Choices | None
    ) -> BotCall | None:
        """Return the next call: for a queued event, else the oldest offer, else a move."""
        bot: Any = self.bot
        if self._pending_events:
            event_view, event, key = self._pending_events.popleft()
            return BotCall(bot.hear, event_view, event, key)
        for offer in offers:
            if offer.receiver == self.seat:
                return self._build_offer_call(view, offer)
        return None if choices is None else BotCall(bot, view, choices)

    def build_message(self, call: BotCall, answer: object) -> Action | Talk | None:
        """Convert the bot's `answer` to a message. The host drops a rejected trade or talk."""
        if call.idempotency_key:
            return self._validate_talk(call.view, answer) if isinstance(answer, Talk) else None
        if isinstance(call.argument, Choices):
            return self._handle_move(call.argument, answer)
        return self._handle_offer_answer(call.argument, answer)

    def run_until_message(self, view: View, choices: Choices | None) -> Action | Talk | None:
        """Call the bot synchronously until it yields a message. Return `None` if it has none."""
        if choices is not None and not self._pending_events and not view.offers:
            return self._handle_move(choices, self.bot(view, choices))
        while (call := self.get_next_call(view, view.offers, choices)) is not None:
            message = self.build_message(call, call.method(call.view, call.argument))
            if message is not None:
                return message
        return None

    def _build_offer_call(self, view: View | None, offer: OpenOffer) -> BotCall:
        """Return the next call for `offer`: `accepts`, then `explain`, then a no-op decline."""
        method_name, key = "", ""
        unexplained, self._unexplained_offer = self._unexplained_offer, None
        if offer != self._answered_offer:
            method_name = "accepts"
        elif (
            offer == unexplained
            and self.explanations_enabled
            and self.explanation_count < MAX_CONSECUTIVE_EXPLANATIONS
        ):
            self.explanation_count += 1
            method_name, key = "explain", f"why.{offer.maker}.{offer.offer_id}"
        method = getattr(self.bot, method_name, None) if method_name else None
        if method is None:
            return BotCall(_decline_offer, view, offer)
        return BotCall(method, view, offer, key, method_name)

    def _validate_talk(self, view: View | None, talk: Talk) -> Talk | None:
        if view is None or not view.waiting:
            return None
        try:
            return talk.checked(
                [player.seat for player in view.players if player.seat != self.seat]
            )
        except DiktatError:
            return None

    def _handle_offer_answer(self, offer: OpenOffer, answer: object) -> Action | None:
        """Return the action for `answer`. An offer still open at the next call is declined.

        Thus a rejected acceptance ends as a decline, a counter-offer arrives before its receiver
        can move on, and a decline, which has no offer ID, does not apply to a newer offer.
        """
        if offer == self._answered_offer:
            return Decline(offer.maker)
        self._answered_offer = offer
        if isinstance(answer, Offer):
            return answer if self._consume_trade_quota() else None
        if answer:
            return Accept(offer.maker, offer.offer_id)
        self._unexplained_offer = offer
        return None

    def _handle_move(self, choices: Choices, answer: object) -> Action:
        if not isinstance(answer, Action):
            raise TypeError(f"A bot returns an action, not {type(answer).__name__}.")
        is_trade = isinstance(answer, TradeAction)
        if is_trade and self._consume_trade_quota():
            return answer
        self.trade_count = self.explanation_count = 0
        if not is_trade:
            return answer
        # A hook for a host's bot wrapper. The arena's reports this as a fault.
        if (notify := getattr(self.bot, "out_of_trades", None)) is not None:
            notify()
        return choices.default_action

    def _consume_trade_quota(self) -> bool:
        """Count one trade attempt, and return whether it is within `MAX_TRADES_IN_A_ROW`."""
        self.trade_count += 1
        return self.trade_count <= MAX_TRADES_IN_A_ROW


def _decline_offer(view: object, offer: object) -> bool:
    return False
