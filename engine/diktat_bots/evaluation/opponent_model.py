"""Probability estimates for an opponent's hidden agents and PP."""

from functools import lru_cache
from math import comb
from operator import mul
from typing import Final

from diktat_engine import CITIZEN, EMISSARY, GUARD, UNKNOWN, PlayerView, View

# The relative likelihood that a Guard or an Emissary is sent. A Citizen's is 1.
GUARD_SEND_WEIGHT: Final = 2.0
EMISSARY_SEND_WEIGHT: Final = 4.0

_MAX_AGENT_COUNT: Final = 24


class OpponentModel:
    """The distribution of one opponent's agents that the viewer has not seen."""

    def __init__(self, view: View, player: PlayerView) -> None:
        tally = player.tally
        citizens, guards, emissaries = tally.citizen, tally.guard, tally.emissary
        hidden_count = 0
        for stack in view.stacks:
            if stack.owner == player.seat:
                team = stack.team
                unseen_count = team.count(UNKNOWN)
                hidden_count += unseen_count
                if unseen_count < len(team):
                    citizens -= team.count(CITIZEN)
                    guards -= team.count(GUARD)
                    emissaries -= team.count(EMISSARY)
        self.player: Final = player
        self._emissary_count: Final = min(max(emissaries, 0), _MAX_AGENT_COUNT)
        self._hidden_count: Final = min(hidden_count, _MAX_AGENT_COUNT)
        # After a private trade, the board may hold more agents than the public tally.
        escort_count = min(max(citizens, 0) + max(guards, 0), _MAX_AGENT_COUNT)
        self._escort_count: Final = max(escort_count, self._hidden_count - self._emissary_count)
        sent = _compute_mean_sent(self._emissary_count, self._escort_count, self._hidden_count)
        self.emissaries_in_hand: Final = self._emissary_count - sent
        self.emissary_probability: Final = sent / self._hidden_count if hidden_count else 0.0
        guard_weight = max(guards, 0) * GUARD_SEND_WEIGHT
        guard_share = guard_weight / (guard_weight + max(citizens, 0) + 1e-9)
        self.guard_probability: Final = (1.0 - self.emissary_probability) * guard_share

    def get_emissary_distribution(self, unseen_count: int) -> list[float]:
        """Return the probability of 0, 1, 2... Emissaries among `unseen_count` hidden agents."""
        return _compute_subset_distribution(
            self._emissary_count,
            self._escort_count,
            self._hidden_count,
            min(unseen_count, self._hidden_count),
        )


def estimate_pp(view: View, player: PlayerView) -> int:
    """Return an opponent's PP. It is exact unless they traded with a third player."""
    pp = player.tally.pp
    for dealing in view.dealings:
        if dealing.balance is not None:
            if dealing.first == player.seat:
                pp -= dealing.balance.pp
            elif dealing.second == player.seat:
                pp += dealing.balance.pp
    return max(pp, 0)


def _compute_sent_distribution(
    emissaries: int, escort_count: int, hidden_count: int
) -> list[float]:
    """Return the probability of each number of Emissaries among `hidden_count` sent agents."""
    emissary_weight = EMISSARY_SEND_WEIGHT * 2 / (1 + GUARD_SEND_WEIGHT)
    weights = [
        float(
            mul(comb(emissaries, sent), comb(escort_count, hidden_count - sent))
            * emissary_weight**sent
        )
        for sent in range(min(emissaries, hidden_count) + 1)
    ]
    total = sum(weights)
    return [weight / total for weight in weights]


@lru_cache(maxsize=1024)
def _compute_mean_sent(emissaries: int, escort_count: int, hidden_count: int) -> float:
    return sum(
        [
            sent * probability
            for sent, probability in enumerate(
                _compute_sent_distribution(emissaries, escort_count, hidden_count)
            )
        ]
    )


@lru_cache(maxsize=1024)
def _compute_subset_distribution(
    emissaries: int, escort_count: int, hidden_count: int, unseen_count: int
) -> list[float]:
    distribution = [0.0] * (min(emissaries, unseen_count) + 1)
    for sent, probability in enumerate(
        _compute_sent_distribution(emissaries, escort_count, hidden_count)
    ):
        for subset_count in range(min(sent, unseen_count) + 1):
            combination_count = mul(
                comb(sent, subset_count), comb(hidden_count - sent, unseen_count - subset_count)
            )
            distribution[subset_count] += (
                probability * combination_count / comb(hidden_count, unseen_count)
            )
    return distribution
