"""The `search` bot."""

from random import Random
from typing import Final

from diktat_bots.evaluation.trades import explain_decline, should_accept_offer
from diktat_bots.search.budget import Budget, check_budget
from diktat_bots.search.candidates import generate_candidates
from diktat_bots.search.halving import find_best_action
from diktat_engine import Action, Choices, OpenOffer, Talk, View

DEFAULT_ROLLOUTS: Final = 150

_PAWNS_PER_ROLLOUT: Final = 32
"""A rollout is charged once more against the budget for each this many remaining pawns."""


class SearchBot:
    """A bot that compares the heuristic's best actions by rollouts. It makes no offers."""

    def __init__(
        self, seed: int | None = None, *, playouts: int | None = None, seconds: float | None = None
    ) -> None:
        """Limit a choice to `playouts` rollouts or `seconds`, whichever ends first.

        With neither, the limit is 150 rollouts. With a `seed` and no `seconds`, it is
        deterministic.
        """
        check_budget(playouts, seconds)
        self._rng = Random(seed)
        self._max_rollouts = DEFAULT_ROLLOUTS if playouts is None and seconds is None else playouts
        self._max_seconds = seconds

    def __call__(self, view: View, choices: Choices) -> Action:
        """Return the best action found within the budget."""
        rollout_cost = 1 + sum([player.pawns for player in view.players]) // _PAWNS_PER_ROLLOUT
        budget = Budget(
            None if self._max_rollouts is None else self._max_rollouts // rollout_cost,
            self._max_seconds,
        )
        return find_best_action(
            view, generate_candidates(view, choices, self._rng), budget, self._rng
        )

    def accepts(self, view: View, offer: OpenOffer) -> bool:
        """Return whether to accept `offer`, by the same rule as `HeuristicBot`."""
        return should_accept_offer(view, offer)

    def explain(self, view: View, offer: OpenOffer) -> Talk:
        """Return a whisper to the maker with the reason for declining `offer`."""
        return explain_decline(view, offer)
