"""Confidence intervals for win rates."""

from math import sqrt
from statistics import NormalDist
from typing import Final

_Z_95: Final = NormalDist().inv_cdf(0.975)


def compute_wilson_interval(wins: float, played: int) -> tuple[float, float]:
    """Return the 95% Wilson interval, which is valid for small samples and extreme rates."""
    denominator = played + _Z_95**2
    centre = (wins + _Z_95**2 / 2) / denominator
    margin = _Z_95 * sqrt(wins * (played - wins) / played + _Z_95**2 / 4) / denominator
    return max(round(centre - margin, 12), 0.0), min(round(centre + margin, 12), 1.0)
