"""Searches stop at a host's CPU limit, and rollouts at their move limit."""

from itertools import count
from random import Random

import pytest

from diktat_bots import HeuristicBot, make_bot
from diktat_bots.search import cpu_limit, rollouts
from diktat_engine import Match, Question, Setup, shuffled_deck
from diktat_engine.packs import built_in_packs, load_pack, parse_pack
from tests.bots.expensive_pack import build_expensive_pack_toml


def begin_match(pack, seed=0):
    """Return a match of five seats at its first manoeuvre."""
    deck = shuffled_deck(pack, Random(seed))
    match = Match.begin(Setup(pack, list(pack.faction_by_id)[:5], deck, pack.rules))
    match.apply(match.waiting[0], match.choices(match.waiting[0]).default_action)
    return match


@pytest.fixture
def clock(monkeypatch):
    """Install a CPU clock that advances by 1 per reading. A rollout reads it once per move."""
    readings = count()
    monkeypatch.setattr(cpu_limit, "thread_time", readings.__next__)
    return readings


@pytest.mark.parametrize("name", ["search", "diplomat"])
def test_search_of_expensive_pack_stops_at_cpu_limit(name, clock):
    match = begin_match(parse_pack(build_expensive_pack_toml()))
    view, choices = match.view(match.waiting[0]), match.choices(match.waiting[0])
    assert cpu_limit.call_with_cpu_limit(50, make_bot(name, 0), view, choices) in choices
    assert 50 < next(clock) < 80
    assert cpu_limit.has_cpu_time(0)


def test_rollout_of_long_cycle_stops_at_move_limit(clock):
    match = begin_match(parse_pack(build_expensive_pack_toml()))
    seat = match.waiting[0]
    arguments = match, seat, match.choices(seat).default_action, Random(0)
    assert 0 <= cpu_limit.call_with_cpu_limit(1e9, rollouts.run_heuristic_rollout, *arguments) < 1
    assert next(clock) == 1 + rollouts.MAX_ROLLOUT_MOVES


@pytest.mark.parametrize("pack_id", built_in_packs())
def test_a_cycle_of_a_built_in_pack_is_far_below_the_move_limit(pack_id):
    for seed in range(3):
        match, bot, move_count = begin_match(load_pack(pack_id), seed), HeuristicBot(seed), 0
        while not match.over:
            seat = match.waiting[0]
            choices = match.choices(seat)
            move_count = 0 if choices.question is Question.FIRST else move_count + 1
            assert move_count < rollouts.MAX_ROLLOUT_MOVES / 3
            match.apply(seat, bot(match.view(seat), choices))
