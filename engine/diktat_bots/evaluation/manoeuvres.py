"""Scores the actions that a seat can take on its turn."""

from random import Random
from typing import Final

from diktat_bots.evaluation.abilities import get_ability, score_ability
from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.evaluation.scored_action import ScoredAction, select_best
from diktat_bots.evaluation.spy_and_strike import (
    LOOK_DECAY,
    STRIKE_DECAY,
    estimate_run_gain,
    score_looks,
    score_strikes,
)
from diktat_bots.evaluation.teams import estimate_deferred_send_value, score_sends
from diktat_engine import Choices, Develop, Extend, Manifest, Piece, Special

_MIN_EARLY_ABILITY_GAIN: Final = 1.0
"""Before the last turn, an ability whose steps gain less is deferred until more stacks exist."""


def score_manifestations(
    board: BoardEvaluation, choices: Choices, rng: Random
) -> list[ScoredAction]:
    """Score each Manifestation by its gain over deferring it."""
    pawns = board.me.pawns
    candidates = []
    for action in choices.listed:
        if isinstance(action, Manifest):
            gain = score_ability(board, action, pawns, rng)
            gain -= board.estimate_resource_value(board.screen.pp, pawns)
            if pawns > 1 and any(step.kind != "levy" for step in get_ability(board, action).steps):
                gain -= _MIN_EARLY_ABILITY_GAIN
            candidates.append(ScoredAction(action, gain))
    return candidates


def score_manoeuvres(board: BoardEvaluation, choices: Choices, rng: Random) -> list[ScoredAction]:
    """Return the plausible manoeuvres, scored by the seat's expected holdings after each."""
    sends = [] if choices.send is None else score_sends(board, choices.send)
    deferred_value = estimate_deferred_send_value(sends, board)
    others = _score_economy_actions(board, choices, rng) + _score_attack_actions(board, rng)
    return sends + [
        ScoredAction(candidate.action, candidate.score + deferred_value) for candidate in others
    ]


def _score_economy_actions(
    board: BoardEvaluation, choices: Choices, rng: Random
) -> list[ScoredAction]:
    discard = _choose_discard(board)
    candidates = [
        ScoredAction(
            Extend(discard), board.estimate_value_after_manoeuvre(1 if discard is None else 2)
        )
    ]
    for action in choices.listed:
        if isinstance(action, Develop):
            cost = board.me.develop_cost
            score = board.estimate_value_after_manoeuvre(-cost) + board.values.vp
            candidates.append(ScoredAction(action, score))
        elif isinstance(action, Special):
            score = score_ability(board, action, board.me.pawns - 1, rng)
            candidates.append(ScoredAction(action, score))
    return candidates


def _score_attack_actions(board: BoardEvaluation, rng: Random) -> list[ScoredAction]:
    pawns, screen = board.me.pawns - 1, board.screen
    resource_value = board.estimate_value_after_manoeuvre(0)
    strikes = score_strikes(board, pawns, rng)
    follow_up_gain = estimate_run_gain(strikes, screen.assassin, STRIKE_DECAY)
    candidates = [
        ScoredAction(strike.action, resource_value + strike.score + follow_up_gain)
        for strike in strikes
    ]
    looks = score_looks(board, pawns, rng)
    if looks:
        first = select_best(looks)
        follow_up_gain = estimate_run_gain(looks, 1 + screen.spy, LOOK_DECAY)
        candidates.append(ScoredAction(first.action, resource_value + first.score + follow_up_gain))
    return candidates


def _choose_discard(board: BoardEvaluation) -> Piece | None:
    """Return the least valuable piece to discard for `Extend`, or `None`."""
    screen = board.screen
    last_turn = board.me.pawns == 1
    if screen.citizen:
        return Piece.CITIZEN
    if screen.spy:
        return Piece.SPY
    if screen.guard:
        return Piece.GUARD
    if screen.assassin:
        return Piece.ASSASSIN
    return Piece.EMISSARY if screen.emissary and last_turn else None
