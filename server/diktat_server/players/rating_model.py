"""The rating arithmetic: openskill's Plackett-Luce model, with ties averaged over their orders."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, permutations, product
from math import exp, log, sqrt
from statistics import fmean
from typing import TYPE_CHECKING, Final, NamedTuple

if TYPE_CHECKING:
    from openskill.models import PlackettLuce

BETA: Final = 87.0
"""The deviation of one performance. At four seats it makes a lead of 400 odds of ten to one."""

_MIN_SIGMA: Final = 0.001  # openskill divides by each variance.
_MIN_WIN_RATE: Final = 0.005  # A win rate of 0 or 1 corresponds to no finite rating.


class Estimate(NamedTuple):
    """The mean and the standard deviation of a rating, or of a difference of ratings."""

    mu: float
    sigma: float


def compute_updates(priors: Sequence[Estimate], places: Sequence[int]) -> list[Estimate]:
    """Return each seat's change of `mu` and its new `sigma`. A lower place is better.

    A tie is rated as the mean of every strict order that is consistent with it. openskill's own
    handling of ties can give two joint winners less than the seat that follows them.
    """
    model = _load_model()
    samples = [
        model.rate(
            [[model.rating(mu, max(sigma, _MIN_SIGMA))] for mu, sigma in priors],
            ranks=[float(order.index(index)) for index in range(len(priors))],
        )
        for order in _enumerate_strict_orders(places)
    ]
    return [
        Estimate(
            fmean([rating.mu - prior.mu for (rating,) in teams]),
            fmean([rating.sigma for (rating,) in teams]),
        )
        for prior, *teams in zip(priors, *samples, strict=True)
    ]


def compute_win_updates(priors: Sequence[Estimate], places: Sequence[int]) -> list[Estimate]:
    """Return the same as `compute_updates`, from first place alone. Joint winners share the win.

    This is the model's first stage, which openskill does not offer apart from the others.
    """
    scale = _compute_scale(priors)
    updates = []
    for (_, sigma), place, probability in zip(priors, places, predict_wins(priors), strict=True):
        win_share = 1 / places.count(1) if place == 1 else 0.0
        variance_ratio = 1 - (sigma / scale) ** 2 * probability * (1 - probability)
        mu_change = sigma**2 / scale * (win_share - probability)
        updates.append(Estimate(mu_change, sigma * sqrt(variance_ratio)))
    return updates


def predict_wins(ratings: Sequence[Estimate]) -> list[float]:
    """Return each seat's probability of first place. openskill's `predict_win` is only pairwise."""
    scale = _compute_scale(ratings)
    weights = [exp(rating.mu / scale) for rating in ratings]
    return [weight / sum(weights) for weight in weights]


def estimate_rating_lead(win_count: float, game_count: int, table_size: int) -> Estimate:
    """Return the lead over `table_size - 1` equal opponents that predicts the observed win rate.

    `sigma` is the standard error of that lead.
    """
    win_rate = min(max(win_count / game_count, _MIN_WIN_RATE), 1 - _MIN_WIN_RATE)
    scale = BETA * sqrt(table_size)
    return Estimate(
        scale * log((table_size - 1) * win_rate / (1 - win_rate)),
        scale / sqrt(game_count * win_rate * (1 - win_rate)),
    )


def _compute_scale(ratings: Sequence[Estimate]) -> float:
    """Return the lead that multiplies a seat's odds by e, at a table with these `ratings`."""
    return sqrt(sum(rating.sigma**2 + BETA**2 for rating in ratings))


def _enumerate_strict_orders(places: Sequence[int]) -> Iterator[list[int]]:
    """Yield each order of the seat indexes, best first, that only breaks the ties in `places`."""
    tie_groups = [
        [index for index, place in enumerate(places) if place == group_place]
        for group_place in sorted(set(places))
    ]
    for group_orders in product(*map(permutations, tie_groups)):
        yield list(chain.from_iterable(group_orders))


@cache
def _load_model() -> PlackettLuce:
    """Build the model, with no drift (`tau`) and an undamped variance update (`gamma`).

    The default `gamma` keeps `sigma` high for so long that a pool of new players overshoots.
    """
    from openskill.models import PlackettLuce  # Slow to import.

    return PlackettLuce(beta=BETA, tau=0.0, gamma=lambda *_: 1.0)
