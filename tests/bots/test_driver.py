"""The bot driver, tested through simulations."""

from collections import Counter
from itertools import groupby

import pytest

from diktat_bots import RandomBot
from diktat_bots.driver import MAX_CONSECUTIVE_EXPLANATIONS
from diktat_bots.simulation import MAX_TRADES_IN_A_ROW, play_game
from diktat_engine import Offer, Setup, Talk, Talked
from diktat_engine.events import GameEnded, OfferClosed
from tests.bots.negotiator import CITIZEN, DecliningBot, EchoBot
from tests.engine.games import FIXTURE

SEATS = A, B, C = "coordination", "polisec", "syndicat"
RULES = FIXTURE.rules._replace(cycles=1, manoeuvre_pawns=1)


def play_short_game(*bots):
    return play_game(Setup(FIXTURE, SEATS[: len(bots)], rules=RULES), bots)


class RecordingBot:
    def __init__(self, opening=None):
        self.opening, self.heard = opening, []

    def __call__(self, view, choices):
        return choices.default_action

    def hear(self, view, event):
        self.heard.append(event)
        return self.opening if len(self.heard) == 1 else None

    @property
    def talk(self):
        return [event for event in self.heard if isinstance(event, Talked)]


def test_game_emits_events_only_if_a_bot_implements_hear():
    assert not play_short_game(RandomBot(1), RandomBot(2)).match.notices
    listener = RecordingBot()
    assert play_short_game(RandomBot(1), listener).match.notices
    assert isinstance(listener.heard[-1], GameEnded)


def test_whisper_reaches_only_sender_and_recipient():
    bots = RecordingBot(Talk(" psst ", B, [("fr", " chut ")])), RecordingBot(), RecordingBot()
    play_short_game(*bots)
    assert [bot.talk for bot in bots] == [[Talked(A, B, "psst", (("fr", "chut"),))]] * 2 + [[]]


def test_explanations_are_limited_and_require_a_listener():
    class OfferingBot(RecordingBot):
        def __call__(self, view, choices):
            return Offer(B, get=CITIZEN)

    offering_bot, declining_bot = OfferingBot(), DecliningBot()
    play_short_game(offering_bot, declining_bot)
    kinds = [type(event) for event in offering_bot.heard if isinstance(event, Talked | OfferClosed)]
    explained = [Talked, OfferClosed] * MAX_CONSECUTIVE_EXPLANATIONS
    assert kinds[: len(explained) + 1] == [*explained, OfferClosed]
    assert offering_bot.talk[0] == Talked(B, A, "No.", (("fr", "Non."),))

    declining_bot = DecliningBot()
    game = play_short_game(lambda view, choices: Offer(B, get=CITIZEN), declining_bot)
    assert any(action.verb == "decline" for _, action in game.actions)
    assert not declining_bot.explained


@pytest.mark.parametrize(
    "talk",
    [
        *[
            Talk("Hello.", translations=wrong)
            for wrong in (
                None,
                "fr",
                [("fr", "a\nb")],
                [("fr", " ")],
                [("fr", "x" * 501)],
                [("<b>", "a")],
                [("fr", "a"), ("fr", "b")],
                [(language, "a") for language in ("cs", "de", "es", "fr", "it")],
            )
        ],
        *[Talk(text) for text in (" ", "x" * 501, "a\nb", "a\u202eb", "\ud800", None)],
        *[Talk("Hello.", to) for to in (A, "nobody", 3)],
        "Hello.",
    ],
    ids=lambda talk: ascii(talk)[:30],
)
def test_talk_that_a_server_would_refuse_is_dropped(talk):
    bots = RecordingBot(talk), RecordingBot()
    assert play_short_game(*bots).match.winners
    assert bots[1].talk == []


def test_messages_and_consecutive_trades_are_limited():
    bots = EchoBot(), EchoBot()
    game = play_short_game(*bots)
    assert Counter(event.seat for event in bots[0].heard) == {A: 1000, B: 1000}
    for seat in (A, B):
        own = [act.verb for mover, act in game.actions if mover == seat and act.verb != "decline"]
        runs = [len(list(run)) for verb, run in groupby(own) if verb == "offer"]
        assert max(runs) == MAX_TRADES_IN_A_ROW


def test_a_trade_that_the_rules_refuse_is_dropped_and_counts():
    asked = []

    def offer_to_self(view, choices):
        asked.append(view)
        return Offer(view.viewer, get=CITIZEN)

    game = play_short_game(offer_to_self, RandomBot(1))
    moves = [action for seat, action in game.actions if seat == A]
    assert len(asked) == (MAX_TRADES_IN_A_ROW + 1) * len(moves) > 0


def test_non_action_return_value_raises_type_error():
    with pytest.raises(TypeError, match="A bot returns an action, not NoneType"):
        play_short_game(lambda view, choices: None, RandomBot(1))
