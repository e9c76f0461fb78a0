"""Dispatches each question and each action to the module that implements its rule."""

from typing import Final

from diktat_engine.events import OfferFate
from diktat_engine.model.actions import (
    Accept,
    Action,
    Assassinate,
    AtAgent,
    Bid,
    Choose,
    Decline,
    Develop,
    Extend,
    First,
    Offer,
    Resolve,
    Send,
    Spy,
    SpyCard,
    Stop,
    TakeCard,
    TakeMarker,
    TradeAction,
    UseAbility,
)
from diktat_engine.model.choices import (
    BID,
    CHOOSE,
    FIRST,
    LOOK,
    MANOEUVRE,
    RESOLVE,
    STRIKE,
    TAKE,
    Choices,
    Question,
)
from diktat_engine.model.errors import Reason, Refusal, make_refusal
from diktat_engine.rules.cycle import advance_game
from diktat_engine.rules.effects import interpreter
from diktat_engine.rules.effects.runs import stop_run
from diktat_engine.rules.phases.manoeuvres import (
    abilities,
    assassinate,
    develop,
    extend,
    send,
    spy,
    turns,
)
from diktat_engine.rules.phases.resolution import sectors, struggle, takes
from diktat_engine.rules.trades import offers, settlement
from diktat_engine.state.board import get_target_stack
from diktat_engine.state.game_state import GameState, Player

_ALLOWED_VERBS: Final = {
    FIRST: "first",
    MANOEUVRE: "send, spy, assassinate, extend, develop, special or manifest",
    LOOK: "spy or stop",
    STRIKE: "assassinate or stop",
    RESOLVE: "resolve",
    BID: "bid",
    TAKE: "take",
    CHOOSE: "choose",
}


def get_legal_choices(state: GameState, player: Player) -> Choices:
    """Return the legal actions of `player`, who must be waiting."""
    question = state.question
    if question is MANOEUVRE:
        return turns.get_manoeuvre_choices(state, player)
    if question is LOOK:
        return turns.get_look_choices(state)
    if question is STRIKE:
        return turns.get_strike_choices(state, player)
    if question is FIRST:
        return turns.get_first_choices(state)
    if question is BID:
        return struggle.get_bid_choices(player)
    if question is CHOOSE:
        return interpreter.get_step_choices(state, player)
    if state.sector is None:
        return sectors.get_resolve_choices(state)
    return takes.get_take_choices(state, player, state.sector)


def apply_action(state: GameState, player: Player, action: Action) -> None:
    """Validate `action`, apply it, and advance to the next question."""
    question = state.question
    if question is None:
        raise make_refusal(Reason.GAME_OVER, "The game is over.")
    if isinstance(action, TradeAction):
        _apply_trade_action(state, player, action)
        return
    if not state.is_waiting_for(player.seat):
        raise make_refusal(
            Reason.NOT_YOUR_CHOICE,
            "It is not your choice: the game is waiting for {waiting}.",
            waiting=", ".join(state.waiting),
        )
    if question is MANOEUVRE:
        _apply_manoeuvre(state, player, action)
    elif question is LOOK or question is STRIKE:
        _apply_run_action(state, player, action, question)
    else:
        _apply_answer(state, player, action, question)
    if state.offers:
        offers.lapse_offers_by(state, player.seat)  # R19
    advance_game(state)


def _apply_manoeuvre(state: GameState, player: Player, action: Action) -> None:
    if isinstance(action, AtAgent):
        _apply_agent_action(state, player, action)
    elif isinstance(action, Send):
        send.send_team(state, player, action, send.check_send(state, player, action))
    elif isinstance(action, Extend):
        extend.extend_influence(state, player, action, extend.check_extend(player, action))
    elif isinstance(action, SpyCard):
        spy.look_at_card(state, player)
    elif isinstance(action, UseAbility):
        abilities.use_ability(state, player, action, abilities.check_ability(state, player, action))
    elif isinstance(action, Develop):
        develop.check_develop(state, player)
        develop.develop_cabal(state, player)
    else:
        raise _make_wrong_action_refusal(MANOEUVRE)


def _apply_run_action(state: GameState, player: Player, action: Action, question: Question) -> None:
    if isinstance(action, Stop):
        stop_run(state, player)
    elif question is LOOK and isinstance(action, Spy):
        _apply_agent_action(state, player, action)
    elif question is LOOK and isinstance(action, SpyCard):
        spy.look_at_card(state, player)
    elif question is STRIKE and isinstance(action, Assassinate):
        _apply_agent_action(state, player, action)
    else:
        raise _make_wrong_action_refusal(question)


def _apply_agent_action(state: GameState, player: Player, action: AtAgent) -> None:
    stack = get_target_stack(state, action)
    if isinstance(action, Spy):
        spy.look_at_agent(state, player, stack, action.position)
    else:
        assassinate.check_strike(player, stack)
        assassinate.strike_agent(state, player, stack, action.position)


def _apply_answer(state: GameState, player: Player, action: Action, question: Question) -> None:
    sector = state.sector or ""
    if question is TAKE and isinstance(action, TakeMarker):
        takes.check_take_marker(state, player, sector, action)
        takes.take_marker(state, player, sector, action.clear)
    elif question is TAKE and isinstance(action, TakeCard):
        takes.check_take_card(state, sector, action)
        takes.take_card(state, player, sector, action.card)
    elif question is RESOLVE and isinstance(action, Resolve):
        sectors.reveal_sector(state, player, action.sector, sectors.check_resolve(state, action))
    elif question is BID and isinstance(action, Bid):
        struggle.check_bid(player, action)
        struggle.place_bid(state, player, action.pp)
    elif question is CHOOSE and isinstance(action, Choose):
        interpreter.check_choice(state, player, action)
        interpreter.apply_choice(state, player, action)
    elif question is FIRST and isinstance(action, First):
        turns.set_first_player(state, player, state.get_player(action.seat))
    else:
        raise _make_wrong_action_refusal(question)


def _apply_trade_action(state: GameState, player: Player, action: TradeAction) -> None:
    if not state.rules.trading:
        raise make_refusal(Reason.TRADING_OFF, "Trading is off in this match.")
    if isinstance(action, Offer):
        offers.check_offer(state, player, action)
        offers.make_offer(state, player, action)
    elif isinstance(action, Accept):
        settlement.settle_trade(state, settlement.check_accept(state, player, action))
    elif isinstance(action, Decline):
        offer = offers.get_open_offer(state, action.seat, player.seat)
        offers.close_offer(state, offer, OfferFate.DECLINED)
    else:
        offer = offers.get_open_offer(state, player.seat, action.seat)
        offers.close_offer(state, offer, OfferFate.WITHDRAWN)


def _make_wrong_action_refusal(question: Question) -> Refusal:
    return make_refusal(
        Reason.WRONG_ACTION,
        "That does not answer the question. You may: {answers}.",
        question=question.name.lower(),
        answers=_ALLOWED_VERBS[question],
    )
