"""The heuristic's implementation of the valuator with which effect steps are scored."""

from random import Random
from typing import Final

from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.evaluation.opponent_model import estimate_pp
from diktat_bots.evaluation.scored_action import select_best
from diktat_bots.evaluation.spy_and_strike import (
    LOOK_DECAY,
    STRIKE_DECAY,
    estimate_run_gain,
    score_looks,
    score_strikes,
)
from diktat_bots.evaluation.value_table import estimate_agent_and_token_value, get_value_table
from diktat_bots.evaluation.weights import WEIGHTS
from diktat_engine import (
    EMISSARY,
    EMISSARY_BOUNTY_PP,
    UNKNOWN,
    ElementId,
    Gain,
    Phase,
    Pieces,
    PlayerView,
    RunKind,
    StackView,
)

_STRIKE_PROBABILITY: Final = 0.5
_SHARED_CARD_FRACTION: Final = 0.3
_LEAD_FACTOR: Final = 1.5
"""Multiplies the weight of an opponent's gains and losses for each VP of their lead."""


class HeuristicValuator:
    """Values changes to the board for a viewer with `pp` and `pawns` after the effect's cost."""

    def __init__(self, board: BoardEvaluation, pp: int, pawns: int, rng: Random) -> None:
        self._board: Final = board
        self._view: Final = board.view
        self._values: Final = board.values
        self._pp: Final = pp
        self._pawns: Final = pawns if board.view.phase is Phase.MANOEUVRES else 0
        self._rng: Final = rng

    def estimate_gain_value(self, seat: str, gain: Gain) -> float:
        if seat == self._view.viewer:
            return self._estimate_own_change(gain.pieces, gain.vp, gain.pawns)
        return self._estimate_opponent_gain(self._view.player(seat), gain)

    def estimate_loss_value(self, seat: str, max_loss: Gain) -> float:
        loss = self._cap_at_holdings(self._view.player(seat), max_loss)
        if seat == self._view.viewer:
            return self._estimate_own_change(Pieces().minus(loss.pieces), -loss.vp, 0)
        return -self._estimate_opponent_gain(self._view.player(seat), loss)

    def estimate_theft_value(self, seats: list[str], max_loss: Gain) -> float:
        stolen_total, denial_value = Gain(), 0.0
        for seat in seats:
            taken = self._cap_at_holdings(self._view.player(seat), max_loss)
            stolen_total = stolen_total.plus(taken)
            denial_value -= self._estimate_opponent_gain(self._view.player(seat), taken)
        return self._estimate_own_change(stolen_total.pieces, stolen_total.vp, 0) + denial_value

    def estimate_run_value(self, kind: RunKind, steps: int) -> float:
        if kind is RunKind.LOOKS:
            candidates, decay = score_looks(self._board, self._pawns, self._rng), LOOK_DECAY
        else:
            candidates, decay = score_strikes(self._board, self._pawns, self._rng), STRIKE_DECAY
        if not candidates:
            return 0.0
        return max(select_best(candidates).score, 0.0) + estimate_run_gain(
            candidates, steps - 1, decay
        )

    def estimate_emissary_count(self, stack: StackView) -> float:
        team, opponent = stack.counted_team(), self._board.opponents.get(stack.owner)
        return team.count(EMISSARY) + (
            0.0 if opponent is None else team.count(UNKNOWN) * opponent.emissary_probability
        )

    def estimate_emissary_value(self, seat: str, sector: str, emissaries: float) -> float:
        board = self._board
        evaluation = board.sectors[sector]
        free_slots = evaluation.free_slots if self._view.phase is Phase.MANOEUVRES else 0
        current_value = board.estimate_sector_value(evaluation, evaluation.emissaries, free_slots)
        if seat == self._view.viewer:
            return (
                board.estimate_sector_value(
                    evaluation, max(evaluation.emissaries + round(emissaries), 0), free_slots
                )
                - current_value
            )
        # One more opposing Emissary is like one fewer of the viewer's, except for its take.
        steps = min(int(abs(emissaries) + 0.5), 4)
        shifted = evaluation.emissaries + (-steps if emissaries > 0 else steps)
        probability_change = (
            evaluation.estimate_win_probability(shifted)
            - evaluation.estimate_win_probability(evaluation.emissaries)
            if evaluation.emissaries
            else 0.0
        )
        first_take_value = evaluation.best_card_value - evaluation.second_card_value
        opponent_value = emissaries * WEIGHTS.opponent_take * self._values.deferred_pp_value
        if not evaluation.emissaries:
            opponent_value += (
                max(min(emissaries, 1.0), -1.0)
                * evaluation.best_card_value
                / max(len(evaluation.contenders), 1)
            )
        weight = self._get_player_weight(self._view.player(seat))
        return probability_change * first_take_value * (1.0 - weight) + opponent_value * weight

    def estimate_exposure_value(self, stack: StackView) -> float:
        if stack.owner != self._view.viewer:
            removal_value = self.estimate_emissary_value(stack.owner, stack.sector, -1.0)
            return (
                (EMISSARY_BOUNTY_PP + removal_value) * _STRIKE_PROBABILITY if self._pawns else 0.0
            )
        opponent_can_act = any(opponent.player.pawns for opponent in self._board.opponents.values())
        return (
            self.estimate_emissary_value(stack.owner, stack.sector, -1.0) * _STRIKE_PROBABILITY
            if opponent_can_act
            else 0.0
        )

    def estimate_closure_value(self, sector: str) -> float:
        board = self._board
        evaluation = board.sectors[sector]
        closed_value = board.estimate_sector_value(evaluation, evaluation.emissaries, 0)
        return closed_value - board.estimate_sector_value(
            evaluation, evaluation.emissaries, evaluation.free_slots
        )

    def estimate_element_value(self, seat: str, element: ElementId) -> float:
        values, player = get_value_table(self._view, seat), self._view.player(seat)
        if isinstance(element, int):
            value = values.get_card_holding_value(element)
        elif isinstance(element, str):
            markers = sum([slot.markers for slot in player.slots if slot.sector == element])
            value = values.get_marker_holding_value(element, markers)
        else:
            return 0.0
        return value * self._get_player_weight(player)

    def estimate_ability_value(self, seat: str, element: ElementId) -> float:
        player = self._view.player(seat)
        if not player.pawns:
            return 0.0
        return get_value_table(self._view, seat).estimate_ability_gain(
            player, element
        ) * self._get_player_weight(player)

    def estimate_administrator_value(self) -> float:
        evaluations, cards = self._board.sectors, self._view.pack.card_by_number
        shared = [cards[card].sectors for card in self._view.track if len(cards[card].sectors) > 1]
        own_sectors = [
            sector_id
            for sectors in shared
            for sector_id in sectors
            if sector_id in evaluations and evaluations[sector_id].emissaries
        ]
        return (
            WEIGHTS.administrator
            + sum([evaluations[sector].best_card_value for sector in own_sectors])
            * _SHARED_CARD_FRACTION
        )

    def _estimate_own_change(self, pieces: Pieces, vp: int, pawns: int) -> float:
        estimate_resources, before = self._board.estimate_resource_value, self._pawns
        after = before + pawns if self._view.phase is Phase.MANOEUVRES else 0
        value = estimate_resources(max(self._pp + pieces.pp, 0), after) - estimate_resources(
            self._pp, before
        )
        return (
            value
            + vp * self._values.vp
            + (estimate_agent_and_token_value(pieces) if after else 0.0)
        )

    def _estimate_opponent_gain(self, player: PlayerView, gain: Gain) -> float:
        value = gain.vp * self._values.vp + gain.pieces.pp * self._values.deferred_pp_value
        if player.pawns and self._view.phase is Phase.MANOEUVRES:
            value += self._values.estimate_gain_value(
                Gain(gain.pieces.plus_pp(-gain.pieces.pp), 0, gain.pawns)
            )
        return value * self._get_player_weight(player)

    def _get_player_weight(self, player: PlayerView) -> float:
        """Return the value, to the viewer, of `player` gaining 1 PP."""
        if player.seat == self._view.viewer:
            return 1.0
        lead = max(min(player.vp - self._board.me.vp, 2), -2)
        weight: float = _LEAD_FACTOR**lead / self._values.opponent_count
        return -min(weight, 1.0)

    def _cap_at_holdings(self, player: PlayerView, max_loss: Gain) -> Gain:
        requested, held = max_loss.pieces, player.screen
        if held is None:
            opponent, tally = self._board.opponents[player.seat], player.tally
            emissaries = int(opponent.emissaries_in_hand + 0.5)
            pp = estimate_pp(self._view, player)
            held = Pieces(tally.citizen, tally.guard, emissaries, tally.spy, tally.assassin, pp)
        counts = {
            kind: max(min(count, getattr(held, kind)), 0)
            for kind, count in requested.counts().items()
        }
        return Gain(Pieces(**counts), min(max_loss.vp, player.vp))
