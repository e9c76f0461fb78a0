"""Sequential halving: equal rounds of rollouts, each of which eliminates the worse half.

With so few rollouts a search tree hardly grows past its root, so only root actions are compared.
All candidates share determinizations and random numbers, to reduce variance. `benchmarks/ismcts.py`
is the tree search baseline.
"""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Final

from diktat_bots.evaluation.opponent_model import EMISSARY_SEND_WEIGHT, GUARD_SEND_WEIGHT
from diktat_bots.evaluation.scored_action import ScoredAction
from diktat_bots.search.budget import Budget
from diktat_bots.search.rollouts import run_heuristic_rollout
from diktat_engine import Action, View, sample_match

_PRIOR_WINS_PER_PP: Final = 0.08
"""Converts a candidate's heuristic score to its prior, in wins."""


class Trial:
    """A candidate action, its prior in wins, and its rollout results."""

    def __init__(self, action: Action, prior: float = 0.0) -> None:
        self.action: Final = action
        self.prior: Final = prior
        self.wins = 0.0
        self.rollout_count = 0

    @property
    def win_probability(self) -> float:
        return self.wins / max(self.rollout_count, 1)

    def record_result(self, result: float) -> None:
        self.wins += result
        self.rollout_count += 1


def run_sequential_halving(
    trials: list[Trial], budget: Budget, run_rollouts: Callable[[list[Trial]], None]
) -> Trial:
    """Return the best of `trials`. `run_rollouts` adds one rollout to each and updates `budget`."""
    round_count = (len(trials) - 1).bit_length()
    for round_number in range(1, round_count + 1):
        while budget.allows_rollouts(len(trials), round_number / round_count):
            run_rollouts(trials)
        trials = sorted(trials, key=lambda trial: -trial.wins - trial.prior)[
            : (len(trials) + 1) // 2
        ]
    return trials[0]


def find_best_action(
    view: View, candidates: list[ScoredAction], budget: Budget, rng: Random
) -> Action:
    """Return the best action. `candidates` are sorted best first, and the first is the default."""
    trials = [
        Trial(candidate.action, candidate.score * _PRIOR_WINS_PER_PP) for candidate in candidates
    ]
    return run_sequential_halving(trials, budget, partial(_run_rollouts, view, budget, rng)).action


def _run_rollouts(view: View, budget: Budget, rng: Random, trials: list[Trial]) -> None:
    """Add one rollout to each trial, or to none if the budget ends before the last."""
    sample = sample_match(view, rng, (1.0, GUARD_SEND_WEIGHT, EMISSARY_SEND_WEIGHT))
    seed = rng.getrandbits(32)
    results = []
    for trial in trials:
        if not budget.allows_rollouts(1, 1.0):
            return
        results.append(run_heuristic_rollout(sample, view.viewer, trial.action, Random(seed)))
        budget.rollout_count += 1
    for trial, result in zip(trials, results, strict=True):
        trial.record_result(result)
