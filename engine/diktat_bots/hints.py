"""Hints: the move that `diplomat` would play from a seat, with a reason."""

from collections.abc import Iterable
from random import Random
from typing import Final, NamedTuple

from diktat_bots.diplomacy.candidates import select_policy_candidates
from diktat_bots.diplomacy.memory import MatchMemory
from diktat_bots.diplomacy.planning import Planner
from diktat_bots.hint_reasons import explain_action
from diktat_bots.search.budget import Budget
from diktat_engine import Action, Choices, View
from diktat_engine.packs import Translation

_SEARCH_ROLLOUTS: Final = 80
_MIN_ESTIMATE_ROLLOUTS: Final = 12


class Hint(NamedTuple):
    """A suggested move, computed only from the seat's own information."""

    action: Action
    """The suggested action."""
    reason: tuple[Translation, ...]
    """A one-sentence explanation, in English and then in French."""
    odds: float
    """The seat's estimated win probability after `action`, from 0 to 1."""


def hint(view: View, choices: Choices, events: Iterable[object] = (), seed: int = 0) -> Hint:
    """Return the move that `diplomat` would play from `view`.

    `events` are those that the seat has received so far. It runs at most 92 rollouts, and the same
    `seed` gives the same hint.
    """
    memory, rng = MatchMemory(), Random(seed)
    for event in events:
        memory.record_event(view, event)
    planner = Planner(view, memory, rng)
    best = planner.find_best(
        select_policy_candidates(view, choices, rng), Budget(_SEARCH_ROLLOUTS, None)
    )
    while best.rollout_count < _MIN_ESTIMATE_ROLLOUTS:
        planner.run_rollouts([best])
    return Hint(best.action, explain_action(view, best.action), best.win_probability)
