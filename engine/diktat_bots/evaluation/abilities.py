"""Scores abilities, and choices within an effect, on the current board."""

from random import Random
from typing import Final

from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.evaluation.scored_action import ScoredAction
from diktat_bots.evaluation.valuator import HeuristicValuator
from diktat_bots.evaluation.value_table import estimate_agent_and_token_value
from diktat_engine import Choices, Choose, Manifest, Special
from diktat_engine.packs import ABILITIES, Effect, Once
from diktat_engine.rules.effects.valuation import estimate_choice_value, estimate_steps_value

_SINGLE_USE_THRESHOLD: Final = 0.7
"""Before the last cycle, a single-use ability must exceed this fraction of its baseline value."""


def get_ability(board: BoardEvaluation, action: Special | Manifest) -> Effect:
    effects = board.view.effects_of(board.me.seat, action.element)
    return next(effect for effect in effects if effect.trigger in ABILITIES)


def score_ability(
    board: BoardEvaluation, action: Special | Manifest, pawns: int, rng: Random
) -> float:
    """Return the value of the seat's holdings after the ability. `pawns` excludes any it spends."""
    values, ability = board.values, get_ability(board, action)
    gain, cost = ability.gain, ability.cost
    pawns += gain.pawns
    pp = board.screen.pp + gain.pieces.pp - cost.pieces.pp
    score = board.estimate_resource_value(pp, pawns) + (gain.vp - cost.vp) * values.vp
    if pawns:  # Agents and tokens are unusable without a pawn.
        score += estimate_agent_and_token_value(gain.pieces) - estimate_agent_and_token_value(
            cost.pieces
        )
    if ability.steps:
        valuator = HeuristicValuator(board, pp, pawns, rng)
        score += estimate_steps_value(board.view, action.element, ability, valuator)
    if ability.once is Once.GAME and values.cycles_left:
        score -= max(values.estimate_ability_value(ability), 0.0) * _SINGLE_USE_THRESHOLD
    return score


def score_effect_choices(
    board: BoardEvaluation, choices: Choices, rng: Random
) -> list[ScoredAction]:
    """Score each `Choose` action. The default is listed first, so that it wins ties."""
    valuator = HeuristicValuator(board, board.screen.pp, board.me.pawns, rng)
    listed = [action for action in reversed(choices.listed) if isinstance(action, Choose)]
    return [
        ScoredAction(action, estimate_choice_value(board.view, action, valuator))
        for action in listed
    ]
