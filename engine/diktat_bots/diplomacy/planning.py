"""The search of `diplomat`: rollouts to the end of the cycle, scored by the value network."""

from random import Random
from typing import Final

from diktat_bots.diplomacy.determinization import sample_determinizations
from diktat_bots.diplomacy.memory import MatchMemory
from diktat_bots.evaluation.scored_action import ScoredAction
from diktat_bots.heuristic_bot import choose_heuristic_action
from diktat_bots.learned.network import load_network
from diktat_bots.learned.policy import MovePolicy
from diktat_bots.learned.value_network import estimate_win_probabilities
from diktat_bots.search.budget import Budget
from diktat_bots.search.halving import Trial, run_sequential_halving
from diktat_bots.search.rollouts import play_to_cycle_end
from diktat_engine import OMNISCIENT, Action, Bid, Choices, Match, View

_SAMPLE_BATCH_SIZE: Final = 16
MAX_ROLLOUT_MOVES: Final = 80
"""A rollout is truncated and scored after this many moves."""
_BID_PRIOR_SAMPLE_COUNT: Final = 2
"""The weight of the heuristic's bid against an opponent's observed bids, as a number of bids."""


class Planner:
    """Evaluates the candidates of one choice, with common samples and common random numbers."""

    def __init__(self, view: View, memory: MatchMemory, rng: Random) -> None:
        self._view: Final = _remove_sealed_bids(view)
        self._memory: Final = memory
        self._rng: Final = rng
        self._own_rng: Final = Random()
        self._opponent_rng: Final = Random()
        self._samples: list[Match] = []

    def find_best(self, candidates: list[ScoredAction], budget: Budget) -> Trial:
        """Return the best candidate's trial, by sequential halving within `budget`."""

        def try_and_count(trials: list[Trial]) -> None:
            self.run_rollouts(trials)
            budget.rollout_count += len(trials)

        return run_sequential_halving(
            [Trial(candidate.action, candidate.score) for candidate in candidates],
            budget,
            try_and_count,
        )

    def run_rollouts(self, trials: list[Trial]) -> None:
        """Add one rollout to each of `trials`, all in the same determinization."""
        if not self._samples:
            self._samples = sample_determinizations(
                self._view, self._memory, _SAMPLE_BATCH_SIZE, self._rng
            )
        sample, seed = self._samples.pop(), self._rng.getrandbits(32)
        for trial in trials:
            self._opponent_rng.seed(seed)
            self._own_rng.seed(seed + 1)
            trial.record_result(self._run_rollout(sample, trial.action))

    def _run_rollout(self, sample: Match, action: Action) -> float:
        """Return the viewer's win probability at the start of the next cycle.

        No stacks remain at that point, which makes the value network more accurate.
        """
        seat = self._view.viewer
        match = play_to_cycle_end(sample, seat, action, self._predict_move, MAX_ROLLOUT_MOVES)
        return estimate_win_probabilities(match.view(OMNISCIENT))[match.setup.seat_index[seat]]

    def _predict_move(self, match: Match, mover: str, choices: Choices) -> Action:
        """Choose from the mover's own view: by the policy for the viewer, else by the heuristic."""
        if mover == self._view.viewer:
            return MovePolicy(
                load_network("policy"), match.view(mover), self._own_rng
            ).sample_action(choices)
        if choices.bid is not None:
            bid_fractions = self._memory.get_statistics(mover).bid_fractions
            index = int(
                self._opponent_rng.random() * (len(bid_fractions) + _BID_PRIOR_SAMPLE_COUNT)
            )
            if index < len(bid_fractions):
                return Bid(int(bid_fractions[index] * choices.bid.max_pp + 0.5))
        return choose_heuristic_action(match.view(mover), choices, self._opponent_rng)


def _remove_sealed_bids(view: View) -> View:
    """Return `view` without sealed bids, so that rollouts draw them from the bid statistics.

    `sample_match` would draw them without that information.
    """
    contest = view.contest
    if contest is None or not contest.bids or view.viewer not in view.waiting:
        return view
    waiting = (*view.waiting, *[bid.seat for bid in contest.bids])
    return view._replace(contest=contest._replace(bids=()), waiting=waiting)
