"""Scores the targets of looks and strikes."""

from random import Random
from typing import Final

from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.evaluation.scored_action import ScoredAction
from diktat_bots.evaluation.weights import WEIGHTS
from diktat_engine import (
    CITIZEN,
    EMISSARY,
    EMISSARY_BOUNTY_PP,
    GUARD_PENALTY_PP,
    UNKNOWN,
    Assassinate,
    MarkKind,
    Spy,
    SpyCard,
    StackView,
)

_SPY_CARD: Final = SpyCard()
_SEEN_CARD_WIN_PROBABILITY: Final = 0.45
"""The probability of winning the face-down card as a result of seeing it."""
_REDUNDANT_LOOK_DISCOUNT: Final = 0.6
"""Applies to a look at a stack with a known Emissary."""
_UNUSABLE_LOOK_SCORE: Final = 0.01
"""A look that the seat cannot act on still scores above no look."""

# The value of each step of a run, relative to the previous step.
LOOK_DECAY: Final = 0.3
STRIKE_DECAY: Final = 0.25


def score_strikes(board: BoardEvaluation, pawns: int, rng: Random) -> list[ScoredAction]:
    """Return the best strike at each opposing stack, given that `pawns` remain after it."""
    pp = board.screen.pp
    resource_value = board.estimate_resource_value(pp, pawns)
    bounty = board.estimate_resource_value(pp + EMISSARY_BOUNTY_PP, pawns) - resource_value
    penalty = min(pp, GUARD_PENALTY_PP)
    loss = resource_value - board.estimate_resource_value(pp - penalty, pawns)
    loss += penalty * board.values.deferred_pp_value / board.values.opponent_count
    candidates = []
    for stack in board.view.stacks:
        if stack.owner == board.me.seat:
            continue
        if stack.marks:
            stack = _mask_protected_agents(stack)
        if EMISSARY in stack.team:
            position = stack.team.index(EMISSARY) + 1
            score = bounty + _estimate_removal_value(board, stack)
        elif UNKNOWN in stack.team:
            opponent = board.opponents[stack.owner]
            position = _sample_unseen_position(stack, rng)
            score = opponent.emissary_probability * (bounty + _estimate_removal_value(board, stack))
            score -= opponent.guard_probability * loss
        else:
            continue
        candidates.append(ScoredAction(Assassinate(stack.sector, stack.stack, position), score))
    return candidates


def score_looks(board: BoardEvaluation, pawns: int, rng: Random) -> list[ScoredAction]:
    """Return the looks that reveal new information, given that `pawns` remain to use it."""
    view = board.view
    candidates = []
    if view.face_down_card is None:
        usable = pawns and board.screen.emissary
        card_value = view.pack.slot_vp(len(board.me.cards)) * board.values.vp
        candidates.append(
            ScoredAction(
                _SPY_CARD,
                card_value * _SEEN_CARD_WIN_PROBABILITY if usable else _UNUSABLE_LOOK_SCORE,
            )
        )
    for stack in view.stacks:
        if UNKNOWN in stack.team:
            probability = board.opponents[stack.owner].emissary_probability
            outcome_spread = (
                EMISSARY_BOUNTY_PP + GUARD_PENALTY_PP / 2 + _estimate_removal_value(board, stack)
            )
            score = (
                probability
                * (1.0 - probability)
                * outcome_spread
                * (1.0 if pawns else _UNUSABLE_LOOK_SCORE)
            )
            if stack.team.count(EMISSARY) > board.screen.assassin:
                score *= _REDUNDANT_LOOK_DISCOUNT
            look = Spy(stack.sector, stack.stack, _sample_unseen_position(stack, rng))
            candidates.append(ScoredAction(look, score))
    return candidates


def estimate_run_gain(candidates: list[ScoredAction], step_count: int, decay: float) -> float:
    """Return the gain of a run after its first step. Each step is worth `decay` of the previous."""
    gain, step_gain = 0.0, 0.0
    for candidate in candidates:
        step_gain = max(step_gain, candidate.score)
    for _ in range(min(step_count, 4)):
        step_gain *= decay
        gain += step_gain
    return gain


def _mask_protected_agents(stack: StackView) -> StackView:
    """Return `stack` with protected agents shown as Citizens: a strike at either gains nothing."""
    team = stack.team
    for position in stack.positions(MarkKind.PROTECTED):
        team = team[: position - 1] + CITIZEN + team[position:]
    return stack._replace(team=team)


def _estimate_removal_value(board: BoardEvaluation, stack: StackView) -> float:
    """Return the value of removing one Emissary from `stack`, excluding the bounty."""
    sector = board.sectors[stack.sector]
    value = WEIGHTS.emissary_denial * board.values.deferred_pp_value / board.values.opponent_count
    if sector.emissaries:
        probability_gain = sector.estimate_win_probability(
            sector.emissaries + 1
        ) - sector.estimate_win_probability(sector.emissaries)
        first_take_value = (sector.best_card_value - sector.second_card_value) * (
            1 + 1 / board.values.opponent_count
        )
        value += probability_gain * first_take_value
    return value


def _sample_unseen_position(stack: StackView, rng: Random) -> int:
    position = stack.team.index(UNKNOWN)
    for _ in range(int(rng.random() * stack.team.count(UNKNOWN))):
        position = stack.team.index(UNKNOWN, position + 1)
    return position + 1
