"""Rollouts: playing a determinization to the end of the cycle, and scoring the result."""

from collections.abc import Callable
from math import exp
from random import Random
from typing import Final

from diktat_bots.evaluation.value_table import get_value_table
from diktat_bots.heuristic_bot import choose_heuristic_action
from diktat_bots.search.cpu_limit import has_cpu_time
from diktat_engine import OMNISCIENT, Action, Choices, Match, Question, View

_SOFTMAX_TEMPERATURE: Final = 0.7
"""In VP. It is multiplied by the square root of the number of remaining cycles."""
_FINAL_SOFTMAX_TEMPERATURE: Final = 0.6
_TIE_BREAK_VP: Final = 0.05

MAX_ROLLOUT_MOVES: Final = 400
"""A rollout is truncated and scored after this many moves. Built-in packs need far fewer."""


def play_to_cycle_end(
    sample: Match,
    seat: str,
    action: Action,
    choose_move: Callable[[Match, str, Choices], Action],
    max_moves: int,
) -> Match:
    """Return a clone of `sample` after `action` and the rest of the cycle.

    `choose_move(match, mover, choices)` is called for every move except a forced take or
    resolution. Play stops early after `max_moves` moves, or at the host's CPU limit.
    """
    match = sample.clone()
    match.apply(seat, action)
    for _ in range(max_moves):
        if match.over or not has_cpu_time():
            break
        mover = match.waiting[0]
        choices = match.choices(mover)
        question = choices.question
        if question is Question.FIRST:
            break
        if question in (Question.TAKE, Question.RESOLVE) and len(choices.listed) == 1:
            match.apply(mover, choices.default_action)
        else:
            match.apply(mover, choose_move(match, mover, choices))
    return match


def run_heuristic_rollout(sample: Match, seat: str, action: Action, rng: Random) -> float:
    """Return `seat`'s win probability after `action`, without modifying `sample`.

    Every seat plays the heuristic from its own view, so no move uses hidden information, and spying
    and bluffing keep their value.
    """

    def choose_move(state: Match, mover: str, choices: Choices) -> Action:
        return choose_heuristic_action(state.view(mover), choices, rng)

    match = play_to_cycle_end(sample, seat, action, choose_move, MAX_ROLLOUT_MOVES)
    view = match.view(OMNISCIENT)
    return _score_final_result(view, seat) if match.over else _estimate_win_probability(view, seat)


def _estimate_win_probability(view: View, seat: str) -> float:
    """Return `seat`'s win probability at the start of a cycle, after Development is paid."""
    cycles = get_value_table(view, seat).cycles_left + 1
    scores = []
    for player in view.players:
        assert player.screen is not None
        values = get_value_table(view, player.seat)
        paid = values.sum_development_income(player)
        income = values.sum_income(player) * cycles - paid + values.sum_one_time_values(player)
        scores.append(player.vp + (player.screen.pp + income) / values.vp)
    return _compute_softmax_share(view, seat, scores, _SOFTMAX_TEMPERATURE * cycles**0.5)


def _score_final_result(view: View, seat: str) -> float:
    """Return the mean of the win share and a softmax of the margin, which has less variance."""
    win_share = 1 / len(view.winners) if seat in view.winners else 0.0
    scores = [
        player.vp + min(view.final_pp[index] * _TIE_BREAK_VP, 0.9)
        for index, player in enumerate(view.players)
    ]
    return (win_share + _compute_softmax_share(view, seat, scores, _FINAL_SOFTMAX_TEMPERATURE)) / 2


def _compute_softmax_share(view: View, seat: str, scores: list[float], temperature: float) -> float:
    best = max(scores)
    own_weight, total = 0.0, 0.0
    for index, player in enumerate(view.players):
        weight = exp((scores[index] - best) / temperature)
        total += weight
        if player.seat == seat:
            own_weight = weight
    return own_weight / total
