"""The search budget, and a position in which search outplays the heuristic."""

from itertools import count
from random import Random

import pytest

from diktat_bots import HeuristicBot, SearchBot
from diktat_bots.search.budget import Budget
from diktat_bots.search.candidates import generate_candidates
from diktat_bots.search.halving import find_best_action
from diktat_engine import Bid, DiktatError
from tests.bots.games import build_scripted_match


def count_rollouts(match, budget):
    seat, rng = match.waiting[0], Random(0)
    view = match.view(seat)
    action = find_best_action(
        view, generate_candidates(view, match.choices(seat), rng), budget, rng
    )
    assert action in match.choices(seat)
    return budget.rollout_count


def build_opening_match():
    return build_scripted_match("ann bob", "ann first ann", manoeuvre_pawns=2)


@pytest.mark.parametrize("playouts", [1, 7, 50])
def test_search_respects_rollout_budget(playouts):
    assert (
        playouts // 2 <= count_rollouts(build_opening_match(), Budget(playouts, None)) <= playouts
    )


def test_search_respects_time_budget():
    ticks = count()
    rollout_count = count_rollouts(
        build_opening_match(), Budget(None, 30.0, clock=lambda: float(next(ticks)))
    )
    assert 15 <= rollout_count <= 30


def test_search_stops_at_the_smaller_budget():
    assert count_rollouts(build_opening_match(), Budget(10, 1e6)) <= 10
    assert count_rollouts(build_opening_match(), Budget(10**9, 1e-9)) == 0


def test_forced_move_runs_no_rollouts():
    lines = "ann first ann; ann send north E; bob extend"
    assert (
        count_rollouts(build_scripted_match("ann bob", lines, manoeuvre_pawns=1), Budget(100, None))
        == 0
    )


def test_search_finds_the_game_winning_bid():
    """Ann has the higher Rank and as many PP, and the card decides the game."""
    lines = "ann first ann; ann send north E; bob send north E; ann resolve north"
    match = build_scripted_match("ann bob", lines, manoeuvre_pawns=1, cycles=1)
    arguments = match.view("ann"), match.choices("ann")
    assert {SearchBot(seed, playouts=60)(*arguments) for seed in range(10)} == {Bid(3)}
    assert len({HeuristicBot(seed)(*arguments) for seed in range(30)}) > 1


@pytest.mark.parametrize(
    "budget", [{"playouts": 0}, {"seconds": 0.0}, {"seconds": float("nan")}, {"seconds": 1e999}]
)
def test_invalid_budget_is_rejected(budget):
    with pytest.raises(DiktatError, match=f"{next(iter(budget))} must be"):
        SearchBot(**budget)
