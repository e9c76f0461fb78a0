"""Encodes each move as a feature row: its type, sector, opponent, details and outcome."""

from typing import Final

from diktat_bots.evaluation.abilities import get_ability
from diktat_bots.evaluation.resolution import estimate_first_take_value, get_unbeatable_bid
from diktat_bots.evaluation.scored_action import ScoredAction, select_best
from diktat_bots.learned.network import pack_floats
from diktat_bots.learned.view_features import NO_OPPONENT, NO_SECTOR, ViewEncoder
from diktat_engine import (
    EMISSARY,
    GUARD,
    UNKNOWN,
    Action,
    Assassinate,
    Bid,
    Choose,
    Develop,
    Extend,
    First,
    Manifest,
    Pieces,
    Question,
    Resolve,
    Send,
    Special,
    Spy,
    SpyCard,
    Stop,
    TakeCard,
    TakeMarker,
)

_ACTION_TYPES: Final[tuple[type, ...]] = (
    *(Send, Assassinate, Spy, SpyCard, Extend, Develop, Special, Manifest),
    *(Stop, Bid, TakeCard, TakeMarker, First, Resolve, Choose),
)
_ACTION_TYPE_FEATURES: Final = {
    kind: pack_floats([1.0 * (kind is other_type) for other_type in _ACTION_TYPES])
    for kind in _ACTION_TYPES
}
_NO_TEAM: Final = pack_floats([0.0] * 9)
_NO_TARGET: Final = pack_floats([0.0] * 7)
_NO_BID_OR_TURN_ORDER: Final = pack_floats([0.0] * 10)
_NO_DETAILS: Final = _NO_TEAM + _NO_TARGET + _NO_BID_OR_TURN_ORDER
_NO_PIECES: Final = Pieces()


class MoveEncoder:
    """Encodes the moves of one choice. Feature 0 is the heuristic score minus the best one."""

    def __init__(self, view_encoder: ViewEncoder) -> None:
        self._view_encoder: Final = view_encoder
        self._board: Final = view_encoder.board
        self._view: Final = view_encoder.board.view
        self._pawn_cost: Final = 1 if self._view.question is Question.MANOEUVRE else 0
        self._default_outcome: Final = self._encode_holdings(_NO_PIECES, 0, -self._pawn_cost)

    def encode_moves(self, candidates: list[ScoredAction], has_escort: bool) -> bytes:
        best, parts = select_best(candidates).score, []
        baseline = (
            self._board.estimate_value_after_manoeuvre(0)
            if self._pawn_cost and not has_escort
            else 0.0
        )
        for candidate in candidates:
            action = candidate.action
            scores = [
                (candidate.score - best) / 3,
                (candidate.score - baseline) / 6,
                has_escort * 1.0,
            ]
            parts += [
                pack_floats(scores),
                _ACTION_TYPE_FEATURES[type(action)],
                self._encode_location(action),
            ]
            parts += [self._encode_details(action), self._encode_outcome(action)]
        return b"".join(parts)

    def _encode_location(self, action: Action) -> bytes:
        """Return the features of the sector and the opponent that `action` concerns."""
        view_encoder, contest = self._view_encoder, self._view.contest
        sector, seat = "" if contest is None else contest.sector, ""
        if isinstance(action, Send | Resolve):
            sector = action.sector
        elif isinstance(action, Spy | Assassinate):
            sector = action.sector
            seat = self._view.stacks_in(sector)[action.stack - 1].owner
        elif isinstance(action, First):
            seat = action.seat
        elif isinstance(action, Choose):
            sector, seat = action.sector, action.seat
            if sector and action.stack:
                seat = self._view.stacks_in(sector)[action.stack - 1].owner
        opponent = view_encoder.opponent_features.get(seat, NO_OPPONENT)
        if sector not in self._board.sectors:
            return NO_SECTOR + opponent
        return view_encoder.get_sector_features(sector) + (
            opponent if seat else view_encoder.get_strongest_opponent_features(sector)
        )

    def _encode_details(self, action: Action) -> bytes:
        if isinstance(action, Send):
            return self._encode_team(action) + _NO_TARGET + _NO_BID_OR_TURN_ORDER
        if isinstance(action, Spy | Assassinate):
            return _NO_TEAM + self._encode_target(action) + _NO_BID_OR_TURN_ORDER
        if isinstance(action, Bid):
            return _NO_TEAM + _NO_TARGET + pack_floats(self._encode_bid(action.pp) + [0.0] * 4)
        if isinstance(action, First):
            seats = [player.seat for player in self._view.players]
            turn_index = (seats.index(self._view.viewer) - seats.index(action.seat)) % len(seats)
            order = [
                turn_index == 0,
                turn_index == 1,
                turn_index == 2,
                turn_index == len(seats) - 1,
            ]
            return _NO_TEAM + _NO_TARGET + pack_floats([0.0] * 6 + [flag * 1.0 for flag in order])
        return _NO_DETAILS

    def _encode_team(self, send: Send) -> bytes:
        evaluation, values, team = self._board.sectors[send.sector], self._board.values, send.team
        sent, height, markers = team.count(EMISSARY), max(len(team), 1), 0.0
        owned, win_probability = (
            evaluation.markers_owned + evaluation.emissaries,
            evaluation.estimate_win_probability(evaluation.emissaries + sent),
        )
        for taken in range(min(sent, evaluation.supply - evaluation.emissaries)):
            markers += values.get_marker_take_value(evaluation.sector, owned + taken)
        return pack_floats(
            [
                sent / 2,
                0.0 if sent else 1.0,
                1.0 if sent == 1 else 0.0,
                len(team) / 5,
                sent / height,
                team.count(GUARD) / height,
                win_probability,
                (win_probability - evaluation.estimate_win_probability(evaluation.emissaries))
                * evaluation.best_card_value
                / values.vp,
                markers / 6,
            ]
        )

    def _encode_target(self, action: Spy | Assassinate) -> bytes:
        stack = self._view.stacks_in(action.sector)[action.stack - 1]
        opponent, team = self._board.opponents[stack.owner], stack.team
        known, opponent_looks = team[action.position - 1] != UNKNOWN, 0
        for look in stack.looks:
            opponent_looks += look.seat != self._view.viewer
        return pack_floats(
            [
                1.0 if known else 0.0,
                0.0 if known else opponent.emissary_probability * 2,
                0.0 if known else opponent.guard_probability * 2,
                len(team) / 5,
                1.0 / max(team.count(UNKNOWN), 1),
                team.count(EMISSARY) * 1.0,
                opponent_looks / 2,
            ]
        )

    def _encode_bid(self, pp: int) -> list[float]:
        unbeatable_bid, first_take_value = (
            get_unbeatable_bid(self._view),
            estimate_first_take_value(self._view),
        )
        return [
            pp / 4,
            0.0 if pp else 1.0,
            1.0 if pp >= unbeatable_bid else 0.0,
            (pp + 1) / (unbeatable_bid + 1),
            pp / (first_take_value + 1.0) * 2,
            first_take_value / 8,
        ]

    def _encode_outcome(self, action: Action) -> bytes:
        if isinstance(action, Send):
            team = action.team
            sent, guards = team.count(EMISSARY), team.count(GUARD)
            return self._encode_holdings(Pieces(sent + guards - len(team), -guards, -sent), 0, -1)
        if isinstance(action, Extend):
            piece = action.discard
            spent = _NO_PIECES if piece is None else Pieces(**{piece.value: -1})
            return self._encode_holdings(spent.plus_pp(1 if piece is None else 2), 0, -1)
        if isinstance(action, Develop):
            return self._encode_holdings(Pieces(pp=-self._board.me.develop_cost), 1, -1)
        if isinstance(action, Bid):
            return self._encode_holdings(Pieces(pp=-action.pp), 0, 0)
        if isinstance(action, TakeCard):
            return self._encode_holdings(_NO_PIECES, self._board.me.next_card_vp, 0)
        if isinstance(action, Special | Manifest):
            ability = get_ability(self._board, action)
            gain, cost = ability.gain, ability.cost
            pawns = gain.pawns - (1 if isinstance(action, Special) else 0)
            return self._encode_holdings(gain.pieces.minus(cost.pieces), gain.vp - cost.vp, pawns)
        return self._default_outcome

    def _encode_holdings(self, change: Pieces, vp: int, pawns: int) -> bytes:
        """Encode the viewer's holdings after the change, and their margin to the leader."""
        own, leader, screen = self._view_encoder.own, self._view_encoder.leader, self._board.screen
        pp, pawns = own.pp + change.pp, max(own.pawns + pawns, 0)
        leftover_pp, can_act = own.plan_develops(pp, pawns)[1], 1.0 if pawns else 0.0
        return pack_floats(
            [
                can_act * (screen.citizen + change.citizen) / 3,
                can_act * (screen.guard + change.guard) / 3,
                can_act * (screen.emissary + change.emissary) / 2,
                can_act * (change.spy + change.assassin),
                max(pawns - screen.agents - change.agents - screen.spy - screen.assassin, 0) / 2,
                vp * 1.0,
                change.pp / 4,
                vp + own.project_cycle_vp_with(pp, pawns) - own.project_cycle_vp(),
                leftover_pp / own.values.vp,
                min(
                    max(
                        vp + own.project_cycle_vp_with(pp, pawns) - leader.project_cycle_vp(), -2.0
                    ),
                    2.0,
                ),
                min(max(leftover_pp - leader.plan_develops(leader.pp, leader.pawns)[1], -3), 3) / 3,
            ]
        )
