"""A feed-forward network that scores feature rows, conditioned on shared features."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from math import exp
from struct import Struct
from typing import Any, Final

MAX_FEATURE_MAGNITUDE: Final = 4.0
"""Features are clipped to this, to keep unusual packs near the training distribution."""

_PACKERS: Final = [Struct(f"{count}f").pack for count in range(64)]


class Network:
    """Two hidden layers for each row. The shared features enter the first, through a third."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        import numpy as np  # Lazy: the import is slow, and many programs use no network.

        self._np: Final[Any] = np
        self._weights: Final = {name: np.asarray(weights[name], np.float32) for name in weights}

    def score_rows(self, shared: bytes, rows: bytes) -> list[float]:
        """Return a score for each row. Both arguments are concatenated `pack_floats` results."""
        np, weights = self._np, self._weights
        features = np.minimum(
            np.maximum(np.frombuffer(shared + rows, np.float32), -MAX_FEATURE_MAGNITUDE),
            MAX_FEATURE_MAGNITUDE,
        )
        row_features = features[len(shared) // 4 :].reshape(-1, len(weights["direct"]))
        context = features[: len(shared) // 4].dot(weights["shared"]) + weights["shared_bias"]
        first_layer = row_features.dot(weights["first"])
        first_layer += np.maximum(context, 0).dot(weights["context"]) + weights["first_bias"]
        second_layer = np.maximum(first_layer, 0).dot(weights["second"])
        second_layer += weights["second_bias"]
        output = np.maximum(second_layer, 0).dot(weights["last"]) + row_features.dot(
            weights["direct"]
        )
        scores: list[float] = output.tolist()
        return scores


@cache
def load_network(name: str) -> Network:
    """Load and cache the network whose weights ship as `<name>.npz`."""
    import numpy as np

    with (files("diktat_bots.learned") / f"{name}.npz").open("rb") as file:
        return Network(np.load(file))


def pack_floats(numbers: list[float]) -> bytes:
    """Pack `numbers` as float32, so that parts common to many rows are packed only once."""
    return _PACKERS[len(numbers)](*numbers)


def compute_softmax(scores: list[float]) -> list[float]:
    """Return the softmax of `scores`."""
    best = max(scores)
    weights = [exp(score - best) for score in scores]
    total = sum(weights)
    return [weight / total for weight in weights]
