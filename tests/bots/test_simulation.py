from collections import Counter

import pytest

from diktat_bots import RandomBot
from diktat_bots.simulation import MAX_TRADES_IN_A_ROW, play_game, seating
from diktat_engine import Bid, Goods, Offer, Pieces, Refusal, Setup
from diktat_engine.records import read_record, write_record
from tests.engine.games import FIXTURE

SETUP = Setup(FIXTURE, ["coordination", "polisec"])


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_in_a_round_each_entrant_plays_each_faction_from_each_seat(players):
    games = [seating(FIXTURE, players, 9, game) for game in range(players * 5, players * 10)]
    assignment_counts = Counter(
        assignment
        for game in games
        for assignment in zip(game.entrants, game.setup.seats, range(players), strict=True)
    )
    assert list(assignment_counts.values()) == [1] * (players * 5 * players)
    assert len({game.setup.deck for game in games}) == len(games)


def test_seating_covers_every_faction_pair():
    pairs = {frozenset(seating(FIXTURE, 2, 1, game).setup.seats) for game in range(200)}
    assert len(pairs) == 10


def make_requesting_bot(pp):
    return lambda view, choices: Offer("polisec", get=Goods(Pieces(pp=pp)))


class AcceptingBot:
    def __call__(self, view, choices):
        return choices.default_action

    def accepts(self, view, offer):
        return True


def test_trade_only_bot_is_answered_and_does_not_block_the_game():
    game = play_game(SETUP, [make_requesting_bot(1), AcceptingBot()])
    opening = Counter(action.verb for _, action in game.actions[: 2 * MAX_TRADES_IN_A_ROW + 1])
    assert opening == {"offer": 20, "accept": 3, "decline": 17, "first": 1}  # Polisec has 3 PP.
    assert read_record(write_record(SETUP, game.actions), pack=FIXTURE).match == game.match


def test_the_random_bot_declines_offers():
    verbs = {
        action.verb
        for _, action in play_game(SETUP, [make_requesting_bot(1), RandomBot(1)]).actions
    }
    assert "decline" in verbs
    assert "accept" not in verbs


def test_illegal_action_raises_refusal():
    with pytest.raises(Refusal):
        play_game(SETUP, [lambda view, choices: Bid(0)] * 2)


def test_stop_iteration_from_a_bot_becomes_runtime_error():
    def raise_stop_iteration(view, choices):
        return next(iter(()))

    with pytest.raises(RuntimeError, match="The bot at coordination raised StopIteration"):
        list(map(play_game, [SETUP], [[raise_stop_iteration] * 2], strict=True))
