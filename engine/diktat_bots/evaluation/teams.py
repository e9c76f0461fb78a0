"""Scores where to send a team, and chooses its agents.

Thousands of ordered teams are reduced to their Emissary count. The escort is derived from that, and
the order is random, because a pattern would tell an assassin where to strike.
"""

from random import Random
from typing import Final

from diktat_bots.evaluation.abilities import get_ability
from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.evaluation.scored_action import ScoredAction
from diktat_bots.evaluation.weights import WEIGHTS
from diktat_engine import CITIZEN, EMISSARY, GUARD, Choices, Send, SendChoices, Special, shuffle

_MAX_AGENTS_PER_KIND: Final = 8

# A free sector may be full by the next turn. These discount its value for the rest of a
# split hand, and for a hand that is sent later.
_SECOND_TEAM_DISCOUNT: Final = 0.4
_DELAY_DISCOUNT: Final = 0.4

_ESCORT_BIAS: Final = 0.2
_RANDOM_ESCORT_PROBABILITY: Final = 0.5
"""The probability that the escort's size is independent of the Emissary count."""
_FULL_BLUFF_PROBABILITY: Final = 0.7


def score_sends(board: BoardEvaluation, send: SendChoices) -> list[ScoredAction]:
    """Score teams without their escorts. A team with no Emissary blocks a sector or bluffs."""
    emissary_count = min(send.hand.emissary, _MAX_AGENTS_PER_KIND)
    resource_value = board.estimate_value_after_manoeuvre(0)
    gains = [_estimate_send_gains(board, sector, emissary_count) for sector in send.sectors]
    candidates = []
    for index, sector in enumerate(send.sectors):
        for sent, gain in enumerate(gains[index]):
            if not sent and board.sectors[sector].has_card and board.me.pawns > 1:
                gain += min(send.hand.guard, 3) * WEIGHTS.bluff_guard
            if sent or (gain > 0.0 and send.hand.agents > send.hand.emissary):
                second_team_value = (
                    _estimate_second_team_value(gains, index, emissary_count - sent)
                    if board.me.pawns > 1
                    else 0.0
                )
                candidates.append(
                    ScoredAction(
                        Send(sector, EMISSARY * sent), resource_value + gain + second_team_value
                    )
                )
    return candidates


def estimate_deferred_send_value(candidates: list[ScoredAction], board: BoardEvaluation) -> float:
    """Return the value of the Emissaries in hand if this turn is used for another manoeuvre."""
    if board.me.pawns < 2 or not candidates:
        return 0.0
    best = max(
        [candidate.score for candidate in candidates]
    ) - board.estimate_value_after_manoeuvre(0)
    return max(best - WEIGHTS.pawn, 0.0) * _DELAY_DISCOUNT


def add_escort(board: BoardEvaluation, choices: Choices, unescorted: Send, rng: Random) -> Send:
    """Add the Guards and Citizens that are not reserved for other uses, and shuffle the team."""
    hand = board.screen
    citizens, guards = hand.citizen, hand.guard
    emissaries = len(unescorted.team)
    idle_pawns = board.me.pawns - (1 if emissaries == hand.emissary else 2)
    for action in choices.listed:
        if isinstance(action, Special) and idle_pawns > 0:
            ability = get_ability(board, action)
            if board.values.estimate_ability_value(ability) > WEIGHTS.pawn:
                citizens -= ability.cost.pieces.citizen
                guards -= ability.cost.pieces.guard
                idle_pawns -= 1
    citizens -= max(idle_pawns - hand.spy - 1, 0)  # Reserved as discards for `Extend`.
    guards, citizens = _clamp_agent_count(guards), _clamp_agent_count(citizens)
    escort = list(GUARD * guards + CITIZEN * citizens)
    shuffle(escort, rng)
    agents = [
        *unescorted.team,
        *escort[: _sample_escort_size(emissaries, hand.emissary, len(escort), rng)],
    ]
    shuffle(agents, rng)
    return Send(unescorted.sector, "".join(agents) or (CITIZEN if hand.citizen else GUARD))


def _clamp_agent_count(agents: int) -> int:
    return max(min(agents, _MAX_AGENTS_PER_KIND), 0)


def _sample_escort_size(sent: int, held: int, available: int, rng: Random) -> int:
    """Return an escort size. It is often random, so that a stack's height reveals little."""
    if sent < 3 and rng.random() < _RANDOM_ESCORT_PROBABILITY:
        min_size = min(0 if sent == 2 else max(sent, 1), available)
        return min_size + int(rng.random() * (available + 1 - min_size))
    if sent == held or (not sent and rng.random() < _FULL_BLUFF_PROBABILITY):
        return available
    return int(available * (sent / max(held, 1) + _ESCORT_BIAS) + rng.random())


def _estimate_send_gains(board: BoardEvaluation, sector: str, emissary_count: int) -> list[float]:
    """Return the gain from sending 0 to `emissary_count` Emissaries to `sector`."""
    evaluation = board.sectors[sector]
    current_value = board.estimate_sector_value(
        evaluation, evaluation.emissaries, evaluation.free_slots
    )
    return [
        board.estimate_sector_value(
            evaluation, evaluation.emissaries + sent, evaluation.free_slots - 1
        )
        - current_value
        for sent in range(emissary_count + 1)
    ]


def _estimate_second_team_value(
    gains: list[list[float]], used_index: int, remaining_emissaries: int
) -> float:
    best = 0.0
    if remaining_emissaries:
        for index, sector_gains in enumerate(gains):
            if index != used_index and sector_gains[remaining_emissaries] > best:
                best = sector_gains[remaining_emissaries]
    return max(best - WEIGHTS.pawn, 0.0) * _SECOND_TEAM_DISCOUNT
