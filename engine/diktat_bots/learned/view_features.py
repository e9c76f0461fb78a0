"""Encodes one seat's view as features for the policy. Features are scaled to about 1."""

from typing import Final

from diktat_bots.evaluation.board import BoardEvaluation, SectorEvaluation
from diktat_bots.learned.network import pack_floats
from diktat_bots.learned.projections import Projection, build_projections, estimate_card_count
from diktat_engine import EMISSARY, GUARD, Phase, RunKind

NO_OPPONENT: Final = pack_floats([0.0] * 17)
NO_SECTOR: Final = pack_floats([0.0] * 22)

_ENCODED_OPPONENT_COUNT: Final = 3
_ENCODED_SECTOR_COUNT: Final = 3


class ViewEncoder:
    """Encodes one view. Each opponent and sector is encoded once, and reused for all moves."""

    def __init__(self, board: BoardEvaluation) -> None:
        self.board: Final = board
        self.projections: Final = build_projections(board)
        self.own: Final = self.projections[board.me.seat]
        others = [
            projection for projection in self.projections.values() if projection is not self.own
        ]
        self._ranked_opponents: Final = sorted(others, key=_negate_total_vp)
        self.leader: Final = self._ranked_opponents[0]
        """The opponent with the highest projected VP."""
        self.opponent_features: Final = {
            projection.player.seat: self._encode_opponent(projection) for projection in others
        }
        self._sector_cache: Final[dict[str, bytes]] = {}

    def get_sector_features(self, sector: str) -> bytes:
        cached = self._sector_cache.get(sector)
        if cached is None:
            cached = self._sector_cache[sector] = self._encode_sector(self.board.sectors[sector])
        return cached

    def get_strongest_opponent_features(self, sector: str) -> bytes:
        """Return the features of the opponent with the most expected Emissaries in `sector`."""
        strongest, max_emissaries = NO_OPPONENT, -1.0
        for contender in self.board.sectors[sector].contenders:
            if contender.estimate_emissaries() > max_emissaries:
                strongest, max_emissaries = (
                    self.opponent_features[contender.opponent.player.seat],
                    contender.estimate_emissaries(),
                )
        return strongest

    def encode_shared(self) -> bytes:
        """Encode the table, the viewer, the leading opponents and the most valuable sectors."""
        parts = [pack_floats(self._encode_table() + self._encode_seat())]
        parts += [
            self.opponent_features[projection.player.seat]
            for projection in self._ranked_opponents[:_ENCODED_OPPONENT_COUNT]
        ]
        parts += [NO_OPPONENT] * (_ENCODED_OPPONENT_COUNT - len(self._ranked_opponents))
        evaluations = sorted(self.board.sectors.values(), key=_negate_card_value)[
            :_ENCODED_SECTOR_COUNT
        ]
        parts += [self.get_sector_features(evaluation.sector) for evaluation in evaluations]
        return b"".join(parts + [NO_SECTOR] * (_ENCODED_SECTOR_COUNT - len(evaluations)))

    def _encode_table(self) -> list[float]:
        board, view, pawns = self.board, self.board.view, self.own.pawns
        later_movers = senders = free = half_free = contested_count = 0
        for opponent in board.opponents.values():
            later_movers += opponent.player.pawns >= pawns
            senders += opponent.player.pawns > 0 and opponent.emissaries_in_hand >= 1
        for evaluation in board.sectors.values():
            free += evaluation.has_card and evaluation.free_slots > 1
            half_free += evaluation.has_card and evaluation.free_slots == 1
            contested_count += evaluation.emissaries > 0 and len(evaluation.contenders) > 0
        run, victory_margin = (
            view.run,
            max(self.leader.project_cycle_vp(), self.own.project_cycle_vp())
            - view.rules.victory_vp,
        )
        return [
            0.0 if board.values.cycles_left else 1.0,
            board.values.cycles_left / 2,
            min(max(victory_margin + 2.0, 0.0), 2.0) / 2,
            len(board.opponents) / 3,
            0.0 if view.phase is Phase.MANOEUVRES else 1.0,
            later_movers / 3,
            0.0 if later_movers else 1.0,
            senders / 2,
            free / 2,
            half_free / 2,
            contested_count * 1.0,
            len(view.stacks) / 6,
            0.0 if view.face_down_card is None else 1.0,
            len([seat for seat in view.card_spies if seat != board.me.seat]) / 2,
            run.left / 2 if run is not None and run.kind is RunKind.LOOKS else 0.0,
            run.left / 2 if run is not None and run.kind is RunKind.STRIKES else 0.0,
        ]

    def _encode_seat(self) -> list[float]:
        view, own, screen = self.board.view, self.own, self.board.screen
        me, vp, lead = (
            own.player,
            own.values.vp,
            own.project_total_vp() - self.leader.project_total_vp(),
        )
        develop_count, leftover_pp = own.plan_develops(own.pp, own.pawns)
        targets = 0
        for stack in view.stacks:
            targets += 0 if stack.owner == me.seat else stack.team.count(EMISSARY)
        return [
            own.pawns / 4,
            1.0 if own.pawns == 1 else 0.0,
            1.0 if own.pawns == 2 else 0.0,
            lead / 2,
            min(max(lead, -1.0), 1.0),
            (own.project_cycle_vp() - view.rules.victory_vp) / 4,
            own.pp / 8,
            develop_count * 1.0,
            leftover_pp / vp,
            1.0 if develop_count and leftover_pp < 2 else 0.0,
            1.0 if leftover_pp >= me.develop_cost else 0.0,
            (me.develop_cost - view.rules.develop_cost) / 3,
            own.expected_cards,
            me.next_card_vp / 2,
            view.pack.slot_vp(len(me.cards) + 1) / 2,
            own.future_value / vp / 2,
            screen.emissary / 3,
            min(screen.emissary, 1) * 1.0,
            screen.citizen / 4,
            screen.guard / 4,
            screen.spy * 1.0,
            screen.assassin * 1.0,
            targets * 1.0,
            me.bid_bonus / 3,
            1.0 if view.administrator == me.seat else 0.0,
        ]

    def _encode_opponent(self, projection: Projection) -> bytes:
        view, own, player = self.board.view, self.own, projection.player
        factions, can_act = view.pack.faction_by_id, 1.0 if projection.pawns else 0.0
        leftover_pp = projection.plan_develops(projection.pp, projection.pawns)[1]
        return pack_floats(
            [
                1.0,
                1.0 if projection is self.leader else 0.0,
                (projection.project_total_vp() - own.project_total_vp()) / 2,
                min(max(projection.project_cycle_vp() - own.project_cycle_vp(), -2.0), 2.0),
                (leftover_pp - own.plan_develops(own.pp, own.pawns)[1]) / 5,
                (projection.pp + player.bid_bonus - own.pp - own.player.bid_bonus) / 5,
                leftover_pp / projection.values.vp,
                projection.pawns / 4,
                can_act if projection.pawns >= own.pawns else 0.0,
                can_act * self.board.opponents[player.seat].emissaries_in_hand / 3,
                can_act * player.tally.assassin,
                can_act * player.tally.spy,
                projection.expected_cards,
                player.next_card_vp / 2,
                1.0 if player.seat in view.card_spies else 0.0,
                1.0 if factions[player.seat].rank > factions[own.player.seat].rank else 0.0,
                1.0 if view.administrator == player.seat else 0.0,
            ]
        )

    def _encode_sector(self, evaluation: SectorEvaluation) -> bytes:
        board, view, values = self.board, self.board.view, self.board.values
        height = guards = exposed = unseen = seen = 0
        for stack in view.stacks:
            if stack.sector == evaluation.sector and stack.owner == board.me.seat:
                height += len(stack.team)
                guards += stack.team.count(GUARD)
                for look in stack.looks:
                    spy_can_act = look.seat != stack.owner and self.projections[look.seat].pawns > 0
                    exposed += spy_can_act and stack.team[look.position - 1] == EMISSARY
        expected = tie_value = 0.0
        for contender in evaluation.contenders:
            unseen += contender.unseen_agents
            seen += contender.seen_emissaries
            expected += contender.estimate_emissaries()
            tie_value = contender.tie_value
        hidden, owned = view.face_down_card, evaluation.markers_owned + evaluation.emissaries
        has_hidden_card = (
            hidden is not None and evaluation.sector in view.pack.card_by_number[hidden].sectors
        )
        return pack_floats(
            [
                evaluation.best_card_value / values.vp,
                evaluation.second_card_value / values.vp,
                evaluation.win_effect_value / values.vp,
                estimate_card_count(board, evaluation),
                1.0 if evaluation.has_card else 0.0,
                1.0 if has_hidden_card else 0.0,
                1.0 if evaluation.free_slots > 0 else 0.0,
                1.0 if evaluation.free_slots > 1 else 0.0,
                evaluation.supply / 4,
                values.get_marker_take_value(evaluation.sector, owned) / 4,
                evaluation.markers_owned / 2,
                evaluation.emissaries / 2,
                height / 6,
                guards / 3,
                exposed * 1.0,
                evaluation.estimate_win_probability(evaluation.emissaries),
                evaluation.estimate_win_probability(evaluation.emissaries + 1),
                len(evaluation.contenders) * 1.0,
                expected / 2,
                seen / 2,
                unseen / 5,
                tie_value * 2,
            ]
        )


def _negate_total_vp(projection: Projection) -> float:
    return -projection.project_total_vp()


def _negate_card_value(evaluation: SectorEvaluation) -> float:
    return -evaluation.best_card_value
