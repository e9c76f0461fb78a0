"""Trains the weights of a `Network` with Adam, on a softmax over each group of rows."""

from typing import NamedTuple

import numpy as np

from diktat_bots.learned.network import MAX_FEATURE_MAGNITUDE

CONTEXT_WIDTH, FIRST_LAYER_WIDTH, SECOND_LAYER_WIDTH = 96, 64, 48


class RaggedBatch(NamedTuple):
    """Groups of feature rows. Group `i` has features `shared[i]` and `sizes[i]` rows."""

    shared: np.ndarray
    rows: np.ndarray
    sizes: np.ndarray

    @classmethod
    def from_bytes(cls, shared, rows, sizes):
        def to_matrix(parts, row_count):
            return (
                np.frombuffer(b"".join(parts), np.float32)
                .reshape(row_count, -1)
                .clip(-MAX_FEATURE_MAGNITUDE, MAX_FEATURE_MAGNITUDE)
            )

        return cls(to_matrix(shared, len(sizes)), to_matrix(rows, sum(sizes)), np.array(sizes))

    @classmethod
    def concatenate(cls, parts):
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def starts(self):
        return self.sizes.cumsum() - self.sizes

    def get_row_indices(self, group_indices):
        sizes = self.sizes[group_indices]
        return np.repeat(self.starts[group_indices] - sizes.cumsum() + sizes, sizes) + np.arange(
            sum(sizes)
        )

    def select_groups(self, group_indices):
        return RaggedBatch(
            self.shared[group_indices],
            self.rows[self.get_row_indices(group_indices)],
            self.sizes[group_indices],
        )

    def sum_by_group(self, values):
        return np.add.reduceat(values, self.starts)

    def repeat_by_group(self, values):
        return np.repeat(values, self.sizes, axis=0)


def initialize_weights(shared, width, rng):
    def make_layer(inputs, outputs, gain=1.0):
        return rng.normal(0, gain / inputs**0.5, (inputs, outputs))

    weights = {
        "shared": make_layer(shared, CONTEXT_WIDTH),
        "shared_bias": np.zeros(CONTEXT_WIDTH),
        "context": make_layer(CONTEXT_WIDTH, FIRST_LAYER_WIDTH),
        "first": make_layer(width, FIRST_LAYER_WIDTH, 1.5),
        "first_bias": np.zeros(FIRST_LAYER_WIDTH),
        "second": make_layer(FIRST_LAYER_WIDTH, SECOND_LAYER_WIDTH, 1.4),
        "second_bias": np.zeros(SECOND_LAYER_WIDTH),
        "last": make_layer(SECOND_LAYER_WIDTH, 1, 0.3)[:, 0],
        "direct": np.zeros(width),
    }
    return {name: array.astype(np.float32) for name, array in weights.items()}


class Learner:
    def __init__(self, weights):
        self.weights, self.steps = weights, 0
        self.first_moments = {name: np.zeros_like(array) for name, array in weights.items()}
        self.second_moments = {name: np.zeros_like(array) for name, array in weights.items()}

    def predict_probabilities(self, groups):
        """Return a probability for each row. Those of one group sum to 1."""
        weights = self.weights
        context = np.maximum(groups.shared @ weights["shared"] + weights["shared_bias"], 0)
        first = groups.rows @ weights["first"] + groups.repeat_by_group(
            context @ weights["context"] + weights["first_bias"]
        )
        first = np.maximum(first, 0)
        second = np.maximum(first @ weights["second"] + weights["second_bias"], 0)
        scores = second @ weights["last"] + groups.rows @ weights["direct"]
        self._activations = groups, context, first, second
        probabilities = np.exp(
            scores - groups.repeat_by_group(np.maximum.reduceat(scores, groups.starts))
        )
        return probabilities / groups.repeat_by_group(groups.sum_by_group(probabilities))

    def apply_gradient(self, score_gradient, learning_rate):
        """Take one Adam step, given the loss gradient for each score of the last prediction."""
        weights, (groups, context, first, second) = self.weights, self._activations
        score_gradient = (score_gradient / len(groups.sizes)).astype(np.float32)
        second_gradient = np.outer(score_gradient, weights["last"]) * (second > 0)
        first_gradient = second_gradient @ weights["second"].T * (first > 0)
        by_group = groups.sum_by_group(first_gradient)
        context_gradient = by_group @ weights["context"].T * (context > 0)
        gradients = {
            "shared": groups.shared.T @ context_gradient,
            "shared_bias": context_gradient.sum(0),
            "context": context.T @ by_group,
            "first": groups.rows.T @ first_gradient,
            "first_bias": by_group.sum(0),
            "second": first.T @ second_gradient,
            "second_bias": second_gradient.sum(0),
            "last": score_gradient @ second,
            "direct": score_gradient @ groups.rows,
        }
        self.steps += 1
        learning_rate *= (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for name, gradient in gradients.items():
            self.first_moments[name] += 0.1 * (gradient - self.first_moments[name])
            self.second_moments[name] += 0.01 * (gradient**2 - self.second_moments[name])
            weights[name] -= (
                learning_rate
                * self.first_moments[name]
                / (np.sqrt(self.second_moments[name]) + 1e-7)
            )
