"""Selects the moves that `diplomat` searches. Each score is a prior, in wins."""

from math import log
from random import Random
from typing import Final

from diktat_bots.evaluation.scored_action import ScoredAction
from diktat_bots.learned.network import load_network
from diktat_bots.learned.policy import MovePolicy
from diktat_engine import Choices, View

_MAX_CANDIDATES: Final = 12
_MIN_PROBABILITY: Final = 1e-9
"""The policy is overconfident: the best move often has a probability near 0."""
_PRIOR_WEIGHT: Final = 0.05


def select_policy_candidates(view: View, choices: Choices, rng: Random) -> list[ScoredAction]:
    """Return the policy's most probable moves.

    Scores have Gumbel noise, so that each move ranks first with its policy probability.
    """
    policy = MovePolicy(load_network("policy"), view, rng)
    return [
        ScoredAction(policy.complete_action(candidate.action), _sample_prior(candidate.score, rng))
        for candidate in policy.rank_moves(choices)[:_MAX_CANDIDATES]
    ]


def _sample_prior(probability: float, rng: Random) -> float:
    return _PRIOR_WEIGHT * log(
        max(probability, _MIN_PROBABILITY) / max(rng.expovariate(1.0), 1e-12)
    )
