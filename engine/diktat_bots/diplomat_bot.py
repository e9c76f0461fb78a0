"""The `diplomat` bot, and the weaker `novice`."""

from random import Random
from typing import Final

from diktat_bots.chat_templates import ChatTrigger, build_decline_whisper, build_whisper
from diktat_bots.diplomacy.candidates import select_policy_candidates
from diktat_bots.diplomacy.memory import MatchMemory
from diktat_bots.diplomacy.negotiation import (
    OfferAssessment,
    assess_offer,
    find_best_offer,
    find_counter_offer,
)
from diktat_bots.diplomacy.planning import Planner
from diktat_bots.diplomacy.trade_evaluation import TradeEvaluator
from diktat_bots.heuristic_bot import choose_heuristic_action
from diktat_bots.search.budget import Budget, check_budget
from diktat_engine import (
    Action,
    Choices,
    Goods,
    Offer,
    OpenOffer,
    Pieces,
    Question,
    Talk,
    View,
    events,
)

DEFAULT_ROLLOUTS: Final = 120

_MAIN_QUESTIONS: Final = (Question.MANOEUVRE, Question.FIRST)
_OFFER_QUESTIONS: Final = (Question.MANOEUVRE, Question.TAKE)
_MINOR_BUDGET_DIVISOR: Final = 3
"""Divides the rollout budget for questions outside `_MAIN_QUESTIONS`."""
_RANDOM_MOVE_PROBABILITY: Final = 0.35


class DiplomatBot:
    """A bot that models its opponents, searches, negotiates and talks.

    It is stateful, so each seat needs its own instance.
    """

    def __init__(
        self,
        seed: int | None = None,
        *,
        playouts: int | None = None,
        seconds: float | None = None,
        offers: bool = True,
    ) -> None:
        """Limit a manoeuvre to `playouts` rollouts or `seconds`, whichever ends first.

        With neither, the limit is 120 rollouts. With `offers=False` it makes no offers or
        counter-offers, but still answers offers.
        """
        check_budget(playouts, seconds)
        self._rng = Random(seed)
        self._max_rollouts = DEFAULT_ROLLOUTS if playouts is None and seconds is None else playouts
        self._max_seconds = seconds
        self._makes_offers = offers
        self._memory = MatchMemory()

    def __call__(self, view: View, choices: Choices) -> Action:
        """Return an offer, if one is profitable, or else the best move found."""
        if self._makes_offers and choices.question in _OFFER_QUESTIONS:
            offer = find_best_offer(view, self._memory)
            if offer is not None:
                return self._record_offer(offer)
        return self._choose_move(view, choices)

    def accepts(self, view: View, offer: OpenOffer) -> bool | Offer:
        """Return `True` to accept `offer`, `False` to decline it, or a counter-offer."""
        evaluator = TradeEvaluator(view, self._memory)
        if assess_offer(evaluator, offer) is OfferAssessment.FAIR:
            return True
        counter = find_counter_offer(evaluator, offer) if self._makes_offers else None
        return False if counter is None else self._record_offer(counter)

    def explain(self, view: View, offer: OpenOffer) -> Talk:
        """Return a whisper to the maker with the reason for declining `offer`."""
        assessment = assess_offer(TradeEvaluator(view, self._memory), offer)
        return build_decline_whisper(
            offer, overpays=assessment is OfferAssessment.OVERPAYS_OPPONENT
        )

    def hear(self, view: View, event: object) -> Talk | None:
        """Record `event` in the opponent statistics, and return a whisper if it calls for one."""
        talk = self._build_reply(view, event)
        self._memory.record_event(view, event)
        return talk

    def on_restart(self) -> None:
        """Clear the opponent statistics, before the match's events are replayed."""
        self._memory = MatchMemory()

    def _choose_move(self, view: View, choices: Choices) -> Action:
        divisor = 1 if choices.question in _MAIN_QUESTIONS else _MINOR_BUDGET_DIVISOR
        budget = Budget(
            None if self._max_rollouts is None else self._max_rollouts // divisor, self._max_seconds
        )
        candidates = select_policy_candidates(view, choices, self._rng)
        return Planner(view, self._memory, self._rng).find_best(candidates, budget).action

    def _record_offer(self, offer: Offer) -> Offer:
        self._memory.record_offer((offer.seat, offer.give, offer.get))
        return offer

    def _build_reply(self, view: View, event: object) -> Talk | None:
        viewer = view.viewer
        if isinstance(event, events.OfferMade) and event.offer.maker == viewer:
            return build_whisper(
                _classify_offer(view, event.offer), event.offer.receiver, event.offer.offer_id
            )
        if isinstance(event, events.AgentStruck) and viewer in (event.seat, event.owner):
            opponent = event.owner if event.seat == viewer else event.seat
            if self._memory.get_statistics(opponent).last_trade_cycle == view.cycle:
                trigger = (
                    ChatTrigger.STRUCK_PARTNER
                    if event.seat == viewer
                    else ChatTrigger.STRUCK_BY_PARTNER
                )
                return build_whisper(trigger, opponent, view.cycle)
        return None


class NoviceBot(DiplomatBot):
    """A beginner's opponent: `diplomat`'s trades and talk, with heuristic or random moves."""

    def _choose_move(self, view: View, choices: Choices) -> Action:
        if choices.question is Question.MANOEUVRE and self._rng.random() < _RANDOM_MOVE_PROBABILITY:
            return choices.default_action if self._rng.random() < 0.5 else choices.draw(self._rng)
        return choose_heuristic_action(view, choices, self._rng)


def _classify_offer(view: View, offer: OpenOffer) -> ChatTrigger:
    if any(open_offer.maker == offer.receiver for open_offer in view.offers):
        return ChatTrigger.COUNTERING
    if Goods() in (offer.give, offer.get):
        return ChatTrigger.SWAPPING
    if _is_only_pp(offer.get):
        return ChatTrigger.SELLING
    return ChatTrigger.BUYING if _is_only_pp(offer.give) else ChatTrigger.SWAPPING


def _is_only_pp(goods: Goods) -> bool:
    return goods == Goods(Pieces(pp=goods.pieces.pp))
