"""Match review: win probabilities after each action, and the costliest moves."""

from collections.abc import Sequence
from random import Random
from typing import Final, NamedTuple

from diktat_bots.diplomacy.candidates import select_policy_candidates
from diktat_bots.diplomacy.memory import MatchMemory
from diktat_bots.diplomacy.planning import Planner
from diktat_bots.learned.value_network import estimate_win_probabilities
from diktat_bots.search.budget import Budget
from diktat_bots.search.halving import Trial
from diktat_engine import OMNISCIENT, Action, Match, Setup, TradeAction

_MAX_REPORTED_MOVES: Final = 3
_MAX_SCREENED_MOVES: Final = 40
"""Only the moves with the largest drop in win probability are screened."""
_MAX_VERIFIED_MOVES: Final = 8
_MAX_ALTERNATIVES: Final = 5
_SCREENING_ROLLOUTS: Final = 12
_VERIFICATION_SAMPLES: Final = 32
_MIN_COST: Final = 0.01


class CostlyMove(NamedTuple):
    """A mistake, evaluated from what its seat knew at the time and not from the outcome."""

    number: int
    """The action's position in the match, from 1."""
    seat: str
    """The seat that played it."""
    action: Action
    """The action that was played."""
    better: Action
    """The best alternative that the search found."""
    cost: float
    """The win probability that `better` would have added, from 0 to 1."""


class Review(NamedTuple):
    """The result of `review`."""

    odds: tuple[tuple[float, ...], ...]
    """Each seat's win probability, clockwise, at the start and after each action.

    It is estimated with all hidden state visible.
    """
    costly_moves: tuple[CostlyMove, ...]
    """Up to three mistakes, the costliest first. Trades are not evaluated."""


def review(setup: Setup, actions: Sequence[tuple[str, Action]]) -> Review:
    """Replay the `(seat, action)` pairs and return win probabilities and the costliest moves.

    It is deterministic, and runs at most 1,400 rollouts for a match of any length.
    """
    match = Match.begin(setup)
    probabilities, moves = [tuple(estimate_win_probabilities(match.view(OMNISCIENT)))], []
    for number, (seat, action) in enumerate(actions, 1):
        before = match.clone()
        match.apply(seat, action)
        probabilities.append(tuple(estimate_win_probabilities(match.view(OMNISCIENT))))
        if not isinstance(action, TradeAction):
            seat_index = setup.seat_index[seat]
            moves.append(
                (probabilities[-1][seat_index] - probabilities[-2][seat_index], number, before)
            )
    moves.sort(key=lambda move: move[0])
    positions = {number: before for _, number, before in moves[:_MAX_SCREENED_MOVES]}
    screened = [
        _screen_move(positions[number], number, *actions[number - 1]) for number in positions
    ]
    verified = [
        _verify_move(positions[move.number], move)
        for move in _select_costliest(screened, _MAX_VERIFIED_MOVES)
    ]
    return Review(tuple(probabilities), tuple(_select_costliest(verified, _MAX_REPORTED_MOVES)))


def _select_costliest(moves: list[CostlyMove], count: int) -> list[CostlyMove]:
    costly = [move for move in moves if move.cost >= _MIN_COST]
    return sorted(costly, key=lambda move: -move.cost)[:count]


def _screen_move(match: Match, number: int, seat: str, action: Action) -> CostlyMove:
    """Search for the best alternative to `action`, and estimate its advantage from 4 samples."""
    view, rng = match.view(seat), Random(number)
    candidates = select_policy_candidates(view, match.choices(seat), rng)
    alternatives = [candidate for candidate in candidates if candidate.action != action][
        :_MAX_ALTERNATIVES
    ]
    if not alternatives:
        return CostlyMove(number, seat, action, action, 0.0)
    planner = Planner(view, MatchMemory(), rng)
    better = planner.find_best(alternatives, Budget(_SCREENING_ROLLOUTS, None)).action
    return CostlyMove(number, seat, action, better, _estimate_advantage(planner, better, action, 4))


def _verify_move(match: Match, move: CostlyMove) -> CostlyMove:
    """Re-estimate the cost of `move` from new samples, to remove the screening's selection bias."""
    planner = Planner(match.view(move.seat), MatchMemory(), Random(-move.number - 1_000_000))
    return move._replace(
        cost=_estimate_advantage(planner, move.better, move.action, _VERIFICATION_SAMPLES)
    )


def _estimate_advantage(
    planner: Planner, better: Action, played: Action, sample_count: int
) -> float:
    """Return the win probability of `better` minus that of `played`, from paired rollouts."""
    trials = [Trial(better), Trial(played)]
    for _ in range(sample_count):
        planner.run_rollouts(trials)
    return trials[0].win_probability - trials[1].win_probability
