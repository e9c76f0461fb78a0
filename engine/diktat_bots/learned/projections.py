"""Projects each player's state at the end of the cycle, from one seat's view."""

from typing import Final

from diktat_bots.evaluation.board import BoardEvaluation, SectorEvaluation
from diktat_bots.evaluation.opponent_model import estimate_pp
from diktat_bots.evaluation.value_table import ValueTable
from diktat_engine import Phase, PlayerView, View
from diktat_engine.rules.effects.valuation import compute_end_vp

_SPY_SECTOR_PROBABILITY: Final = 0.6
"""The probability that the face-down card is in a sector entered by a player who has seen it."""


class Projection:
    """One player's projected state. Stacks add to `expected_cards` and `future_value`."""

    def __init__(self, view: View, player: PlayerView, pp: int, values: ValueTable) -> None:
        self.player: Final = player
        self.values: Final = values
        self.pp: Final = pp
        self.pawns: Final = player.pawns if view.phase is Phase.MANOEUVRES else 0
        self.final_vp: Final = compute_end_vp(view, player)
        self.expected_cards = 0.0
        """The expected number of cards that the current stacks take."""
        self.future_value = 0.0
        """The value in PP of their elements and expected takes, excluding the track's VP."""
        if values.cycles_left:
            self.future_value = values.sum_income(
                player
            ) * values.cycles_left + values.sum_one_time_values(player)

    def plan_develops(self, pp: int, pawns: int) -> tuple[int, int]:
        """Return the VP that `pawns` buy by only extending and developing, and the PP left."""
        pp_per_vp, total_pp = self.player.develop_cost + 2, max(pp, 0) + 2 * pawns
        develop_count = min(total_pp // pp_per_vp, pawns)
        return develop_count, total_pp - develop_count * pp_per_vp

    def project_cycle_vp_with(self, pp: int, pawns: int) -> float:
        """Return their VP at the end of the cycle, given `pp` and `pawns`."""
        vp = (
            self.player.vp
            + self.expected_cards * self.player.next_card_vp
            + self.plan_develops(pp, pawns)[0]
        )
        return vp + (0 if self.values.cycles_left else self.final_vp)

    def project_total_vp_with(self, pp: int, pawns: int) -> float:
        """Return an estimate of their final VP, excluding income common to all players."""
        leftover_value = self.plan_develops(pp, pawns)[1] * self.values.deferred_pp_value
        return (
            self.project_cycle_vp_with(pp, pawns)
            + (self.future_value + leftover_value) / self.values.vp
        )

    def project_cycle_vp(self) -> float:
        return self.project_cycle_vp_with(self.pp, self.pawns)

    def project_total_vp(self) -> float:
        return self.project_total_vp_with(self.pp, self.pawns)

    def count_markers(self, sector: str) -> int:
        for slot in self.player.slots:
            if slot.sector == sector:
                return slot.markers
        return 0

    def add_markers(self, sector: str, count: float) -> float:
        """Add the value of taking `count` markers to `future_value`, and return it."""
        held, value = self.count_markers(sector), 0.0
        for taken in range(min(int(count) + 1, 6)):
            value += min(count - taken, 1.0) * self.values.get_marker_take_value(
                sector, held + taken
            )
        self.future_value += value
        return value


def build_projections(board: BoardEvaluation) -> dict[str, Projection]:
    view, projections = board.view, {}
    for player in view.players:
        pp = estimate_pp(view, player) if player.screen is None else player.screen.pp
        projections[player.seat] = Projection(view, player, pp, board.values)
    for evaluation in board.sectors.values():
        if evaluation.emissaries or evaluation.contenders:
            _distribute_trophies(board, evaluation, projections)
    return projections


def estimate_card_count(board: BoardEvaluation, evaluation: SectorEvaluation) -> float:
    """Return the expected number of cards on offer in a sector."""
    view, cards = board.view, 0.0
    for card in view.track:
        cards += _get_card_share(board, evaluation, card)
    if view.face_down_card is not None:
        return cards + _get_card_share(board, evaluation, view.face_down_card)
    if not view.has_face_down_card:
        return cards
    for contender in evaluation.contenders:
        if not cards and contender.opponent.player.seat in view.card_spies:
            return _SPY_SECTOR_PROBABILITY
    return cards + board.values.hidden_card_probabilities[evaluation.sector]


def _get_card_share(board: BoardEvaluation, evaluation: SectorEvaluation, card: int) -> float:
    links = board.view.pack.card_by_number[card].sectors
    if evaluation.sector not in links:
        return 0.0
    occupied_count = 1
    for link in links:
        other = board.sectors.get(link)
        if other is not None and other is not evaluation and (other.emissaries or other.contenders):
            occupied_count += 1
    return 1.0 / occupied_count


def _distribute_trophies(
    board: BoardEvaluation, evaluation: SectorEvaluation, projections: dict[str, Projection]
) -> None:
    win_probability, cards = (
        evaluation.estimate_win_probability(evaluation.emissaries),
        estimate_card_count(board, evaluation),
    )
    no_winner_probability, opponent_emissaries = 0.0 if evaluation.emissaries else 1.0, 0.0
    for contender in evaluation.contenders:
        no_winner_probability *= contender.estimate_loss_probability(1)
        opponent_emissaries += contender.estimate_emissaries()
    share = min(evaluation.supply / max(evaluation.emissaries + opponent_emissaries, 1.0), 1.0)
    _add_takes(
        projections[board.me.seat],
        evaluation,
        win_probability,
        cards,
        evaluation.emissaries * share,
    )
    for contender in evaluation.contenders:
        emissaries = contender.estimate_emissaries()
        first_probability = (
            max(1.0 - win_probability - no_winner_probability, 0.0)
            * emissaries
            / max(opponent_emissaries, 0.01)
        )
        _add_takes(
            projections[contender.opponent.player.seat],
            evaluation,
            first_probability,
            cards,
            emissaries * share,
        )


def _add_takes(
    projection: Projection,
    evaluation: SectorEvaluation,
    first_probability: float,
    cards: float,
    takes: float,
) -> None:
    taken = first_probability * min(cards, 1.0) + min(takes, 1.0) * max(cards - 1.0, 0.0) / 2
    projection.expected_cards += taken
    projection.add_markers(evaluation.sector, max(takes - taken, 0.0))
