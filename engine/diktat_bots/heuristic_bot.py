"""The `heuristic` bot."""

from random import Random
from typing import Final

from diktat_bots.evaluation.abilities import score_effect_choices
from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.evaluation.manoeuvres import score_manifestations, score_manoeuvres
from diktat_bots.evaluation.resolution import (
    choose_bid,
    choose_first_player,
    score_resolutions,
    score_takes,
)
from diktat_bots.evaluation.scored_action import ScoredAction, select_best
from diktat_bots.evaluation.spy_and_strike import score_looks, score_strikes
from diktat_bots.evaluation.teams import add_escort
from diktat_bots.evaluation.trades import explain_decline, should_accept_offer
from diktat_engine import Action, Bid, Choices, OpenOffer, Question, Send, Talk, View

_SCORE_NOISE_PP: Final = 1.0
"""The range of the uniform noise added to each manoeuvre's score."""


class HeuristicBot:
    """A bot that values every piece in PP and plays the best-scoring action. It makes no offers."""

    def __init__(self, seed: int | None = None) -> None:
        """Create the bot. With a `seed`, it is deterministic."""
        self._rng = Random(seed)

    def __call__(self, view: View, choices: Choices) -> Action:
        """Return the best-scoring action, with random tie-breaking among close manoeuvres."""
        return choose_heuristic_action(view, choices, self._rng)

    def accepts(self, view: View, offer: OpenOffer) -> bool:
        """Return whether the bot gains enough from `offer`, relative to its maker's gain."""
        return should_accept_offer(view, offer)

    def explain(self, view: View, offer: OpenOffer) -> Talk:
        """Return a whisper to the maker with the reason for declining `offer`."""
        return explain_decline(view, offer)


def choose_heuristic_action(view: View, choices: Choices, rng: Random) -> Action:
    """Return the action of `heuristic` for any question."""
    question = choices.question
    if question is Question.MANOEUVRE:
        return _choose_manoeuvre(BoardEvaluation(view), choices, rng)
    if question is Question.LOOK:
        return _choose_run_step(score_looks(BoardEvaluation(view), view.me.pawns, rng), choices)
    if question is Question.STRIKE:
        return _choose_run_step(score_strikes(BoardEvaluation(view), view.me.pawns, rng), choices)
    if question is Question.CHOOSE:
        return select_best(score_effect_choices(BoardEvaluation(view), choices, rng)).action
    if choices.bid is not None:
        return Bid(choose_bid(view, choices.bid.max_pp, rng))
    if len(choices.listed) == 1:
        return choices.listed[0]
    if question is Question.FIRST:
        return choose_first_player(view)
    if question is Question.RESOLVE:
        return select_best(score_resolutions(view, choices)).action
    return select_best(score_takes(view, choices)).action


def _choose_manoeuvre(board: BoardEvaluation, choices: Choices, rng: Random) -> Action:
    manifestations = score_manifestations(board, choices, rng)
    if manifestations and select_best(manifestations).score > 0.0:
        return select_best(manifestations).action
    best, best_score = choices.default_action, -1e18
    for candidate in score_manoeuvres(board, choices, rng):
        if candidate.score + _SCORE_NOISE_PP > best_score:
            score = candidate.score + rng.random() * _SCORE_NOISE_PP
            if score > best_score:
                best, best_score = candidate.action, score
    return add_escort(board, choices, best, rng) if isinstance(best, Send) else best


def _choose_run_step(candidates: list[ScoredAction], choices: Choices) -> Action:
    """Return the best next step of a run, or the default (stop) if none has a positive score."""
    return select_best([ScoredAction(choices.default_action, 0.0), *candidates]).action
