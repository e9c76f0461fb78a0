"""Selects the few actions, out of thousands, that `search` evaluates by rollouts."""

from random import Random
from typing import Final

from diktat_bots.evaluation.abilities import score_effect_choices
from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.evaluation.manoeuvres import score_manifestations, score_manoeuvres
from diktat_bots.evaluation.resolution import (
    choose_first_player,
    estimate_first_take_value,
    get_unbeatable_bid,
    score_resolutions,
    score_takes,
)
from diktat_bots.evaluation.scored_action import ScoredAction, select_best, select_top
from diktat_bots.evaluation.spy_and_strike import score_looks, score_strikes
from diktat_bots.evaluation.teams import add_escort
from diktat_engine import Bid, Choices, Question, Send, View

_MAX_CANDIDATES: Final = 12
_MAX_SENDS: Final = 6
_MAX_ANSWERS: Final = 4
_MAX_BIDS: Final = 8


def generate_candidates(view: View, choices: Choices, rng: Random) -> list[ScoredAction]:
    """Return the candidate actions, in descending order of heuristic score."""
    question = choices.question
    if question is Question.MANOEUVRE:
        return _generate_manoeuvres(BoardEvaluation(view), choices, rng)
    if question is Question.LOOK:
        looks = score_looks(BoardEvaluation(view), view.me.pawns, rng)
        return select_top(looks, _MAX_ANSWERS) or [ScoredAction(choices.default_action, 0.0)]
    if question is Question.STRIKE:
        strikes = score_strikes(BoardEvaluation(view), view.me.pawns, rng)
        return select_top([ScoredAction(choices.default_action, 0.0), *strikes], _MAX_ANSWERS + 1)
    if question is Question.CHOOSE:
        return select_top(score_effect_choices(BoardEvaluation(view), choices, rng), _MAX_ANSWERS)
    if choices.bid is not None:
        return _generate_bids(view, choices.bid.max_pp)
    if question is Question.FIRST:
        preferred = choose_first_player(view)
        return select_top(
            [
                ScoredAction(action, 2.0 if action == preferred else 0.0)
                for action in choices.listed
            ],
            _MAX_CANDIDATES,
        )
    if question is Question.RESOLVE:
        return select_top(score_resolutions(view, choices), _MAX_ANSWERS)
    return select_top(score_takes(view, choices), _MAX_ANSWERS)


def _generate_manoeuvres(
    board: BoardEvaluation, choices: Choices, rng: Random
) -> list[ScoredAction]:
    manifestations = score_manifestations(board, choices, rng)
    if manifestations and select_best(manifestations).score > 0.0:
        return [select_best(manifestations)]
    sends: list[ScoredAction] = []
    others: list[ScoredAction] = []
    for candidate in select_top(score_manoeuvres(board, choices, rng), 100):
        action = candidate.action
        if not isinstance(action, Send):
            others.append(candidate)
        elif len(sends) < _MAX_SENDS:
            sends.append(ScoredAction(add_escort(board, choices, action, rng), candidate.score))
    return select_top(sends + others[: _MAX_CANDIDATES - len(sends)], _MAX_CANDIDATES)


def _generate_bids(view: View, max_pp: int) -> list[ScoredAction]:
    max_bid = min(max_pp, get_unbeatable_bid(view), int(estimate_first_take_value(view) * 2) + 1)
    amounts = {max_bid * step // (_MAX_BIDS - 1) for step in range(_MAX_BIDS)}
    return [ScoredAction(Bid(pp), 0.0) for pp in sorted(amounts)]
