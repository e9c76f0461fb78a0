"""Samples matches consistent with a view, weighted by each opponent's revealed stacks."""

from random import Random
from typing import Final

from diktat_bots.diplomacy.memory import (
    STRENGTH_CLASS_COUNT,
    MatchMemory,
    classify_height,
    classify_strength,
)
from diktat_bots.evaluation.opponent_model import EMISSARY_SEND_WEIGHT, GUARD_SEND_WEIGHT
from diktat_engine import OMNISCIENT, UNKNOWN, Match, View, sample_match, shuffle

_STRENGTH_PRIOR: Final = [[0.7, 0.3, 0.0, 0.0], [0.2, 0.45, 0.28, 0.07], [0.03, 0.03, 0.19, 0.75]]
"""The prior probability of each strength class, indexed by height class."""
_PRIOR_SAMPLE_COUNT: Final = 3.0
"""The weight of the prior, as a number of observed stacks."""


def sample_determinizations(
    view: View, memory: MatchMemory, count: int, rng: Random
) -> list[Match]:
    """Return `count` determinizations of `view`, by importance resampling of twice as many."""
    hidden_indices = [index for index, stack in enumerate(view.stacks) if UNKNOWN in stack.team]
    samples = [
        sample_match(view, rng, (1.0, GUARD_SEND_WEIGHT, EMISSARY_SEND_WEIGHT))
        for _ in range(count * (2 if hidden_indices else 1))
    ]
    if not hidden_indices:
        return samples
    boards = [sample.view(OMNISCIENT).stacks for sample in samples]
    weights = [1.0] * len(samples)
    for index in hidden_indices:
        stack = view.stacks[index]
        height = classify_height(stack.team)
        observed_counts = memory.get_statistics(stack.owner).stack_counts[height]
        posterior = [
            observed_counts[n] + _STRENGTH_PRIOR[height][n] * _PRIOR_SAMPLE_COUNT
            for n in range(STRENGTH_CLASS_COUNT)
        ]
        sampled_strengths = [classify_strength(board[index].team) for board in boards]
        for sample_index, strength in enumerate(sampled_strengths):
            weights[sample_index] *= (posterior[strength] + 0.01) / (
                sampled_strengths.count(strength) + 1
            )
    return _resample_systematically(samples, weights, count, rng)


def _resample_systematically(
    samples: list[Match], weights: list[float], count: int, rng: Random
) -> list[Match]:
    """Draw `count` samples at equal strides, which has less variance than independent draws."""
    stride = sum(weights) / count
    offset, selected = rng.random() * stride, []
    for index, sample in enumerate(samples):
        offset -= weights[index]
        while offset < 0.0:
            selected.append(sample)
            offset += stride
    shuffle(selected, rng)
    return selected or samples
