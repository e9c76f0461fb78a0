"""Estimates the effect of a trade on each side's win probability."""

from random import Random
from typing import Final

from diktat_bots.diplomacy.determinization import sample_determinizations
from diktat_bots.diplomacy.memory import MatchMemory
from diktat_bots.learned.value_network import estimate_win_probabilities
from diktat_engine import OMNISCIENT, Accept, Goods, Match, Offer, Refusal, View

MIN_GAIN: Final = 0.006
"""The minimum gain in win probability for which the bot trades."""
_ERROR_FRACTION: Final = 0.25
"""The fraction of each transfer's effect that may be network error, which a maker can exploit."""
_MAX_GAIN_RATIO: Final = 2.5
"""The maximum ratio of the opponent's gain to the bot's."""
_MIN_OPPONENT_GAIN: Final = 1.4 * MIN_GAIN
"""The gain left to the opponent, whose estimate comes from different samples."""
_SAMPLE_COUNT: Final = 4
_REPEAT_OFFER_PENALTY: Final = 0.002
"""Added to the required gain for each further offer in a cycle, against probing for errors."""


class ProbabilityChange:
    """The change in win probability of the viewer and of the opponent."""

    def __init__(self, own: float, opponent: float) -> None:
        self.own: Final = own
        self.opponent: Final = opponent

    def plus(self, other: ProbabilityChange) -> ProbabilityChange:
        return ProbabilityChange(self.own + other.own, self.opponent + other.opponent)


NO_CHANGE: Final = ProbabilityChange(0.0, 0.0)


class TradeEvaluator:
    """Evaluates trades for one view.

    It is seeded by the view, so a repeated offer scores the same.
    """

    def __init__(self, view: View, memory: MatchMemory) -> None:
        rng = Random(f"{view.cycle} {view.me.pawns} {view.viewer} {len(view.stacks)}")
        self.view: Final = view
        self.memory: Final = memory
        self.samples: Final = sample_determinizations(view, memory, _SAMPLE_COUNT, rng)
        self._baseline_probabilities: Final = [
            estimate_win_probabilities(sample.view(OMNISCIENT)) for sample in self.samples
        ]

    def estimate_change(
        self, opponent: str, give: Goods, get: Goods, sample_count: int = _SAMPLE_COUNT
    ) -> ProbabilityChange | None:
        """Return the mean change over the samples in which the trade is legal.

        Return `None` if it is legal in fewer than half of them.
        """
        seats = self.samples[0].setup.seat_index
        own_index, opponent_index = seats[self.view.viewer], seats[opponent]
        own_change, opponent_change, attempt_count, legal_count = 0.0, 0.0, 0, 0
        for index, sample in enumerate(self.samples[:sample_count]):
            attempt_count += 1
            after = self._simulate_trade(sample, opponent, give, get)
            if after is not None:
                probabilities, before = (
                    estimate_win_probabilities(after.view(OMNISCIENT)),
                    self._baseline_probabilities[index],
                )
                own_change += probabilities[own_index] - before[own_index]
                opponent_change += probabilities[opponent_index] - before[opponent_index]
                legal_count += 1
        return (
            ProbabilityChange(own_change / legal_count, opponent_change / legal_count)
            if legal_count * 2 >= attempt_count
            else None
        )

    def get_required_gain(self, opponent: str, give: Goods) -> float:
        """Return the gain that the viewer requires to transfer `give` in an offer by `opponent`."""
        if give == Goods():
            return 0.0
        cost = self.estimate_change(opponent, give, Goods())
        error_margin = 0.0 if cost is None else abs(cost.own) * _ERROR_FRACTION
        return (
            MIN_GAIN
            + error_margin
            + max(self.memory.get_statistics(opponent).offer_count - 1, 0) * _REPEAT_OFFER_PENALTY
        )

    def _simulate_trade(
        self, sample: Match, opponent: str, give: Goods, get: Goods
    ) -> Match | None:
        match, viewer = sample.clone(), self.view.viewer
        try:
            match.apply(viewer, Offer(opponent, give, get))
            match.apply(opponent, Accept(viewer))
        except Refusal:
            return None
        return match


def overpays_opponent(change: ProbabilityChange) -> bool:
    """Return whether the opponent's gain exceeds `_MAX_GAIN_RATIO` times the bot's."""
    return change.opponent > max(change.own, 0.0) * _MAX_GAIN_RATIO + MIN_GAIN / 2


def is_acceptable_to_opponent(change: ProbabilityChange, payment_change: ProbabilityChange) -> bool:
    """Return whether an opponent with this bot's thresholds would accept.

    `payment_change` is the effect of the opponent's transfer alone.
    """
    covers_margin = (
        change.opponent >= _MIN_OPPONENT_GAIN + abs(payment_change.opponent) * _ERROR_FRACTION
    )
    return covers_margin and change.own <= change.opponent * _MAX_GAIN_RATIO + MIN_GAIN / 2
