"""One seat's evaluation of the board: each sector's value and win probability."""

from typing import Final

from diktat_bots.evaluation.opponent_model import OpponentModel, estimate_pp
from diktat_bots.evaluation.value_table import ValueTable, get_value_table
from diktat_bots.evaluation.weights import WEIGHTS
from diktat_engine import EMISSARY, FACTION, UNKNOWN, ElementId, PlayerView, View
from diktat_engine.packs import Trigger

_WIN_EFFECT_DISCOUNT: Final = 0.7
_BID_RESERVE_PP: Final = 2.0
_SURPLUS_PP_PENALTY: Final = 0.25

# The value of a tie relative to a win, with and without enough PP for a winning bid.
_FUNDED_TIE_VALUE: Final = 0.4
_UNFUNDED_TIE_VALUE: Final = 0.2

# Discounts for a card that can be taken first in another sector.
_SHARED_CARD_DISCOUNT: Final = 0.5
_ADMINISTRATOR_SHARED_CARD_DISCOUNT: Final = 0.95

# In a sector with a card: the probabilities of losing an Emissary, and of each opponent entering.
_EMISSARY_LOSS_PROBABILITY: Final = 0.25
_LATE_ENTRY_PROBABILITY: Final = 0.55
_WIN_PROBABILITY_AFTER_LATE_ENTRY: Final = [0.0, 0.15, 0.35, 0.65, 0.95]
"""Indexed by the viewer's Emissary count."""


class Contender:
    """An opponent with agents in a sector."""

    def __init__(self, opponent: OpponentModel, tie_value: float) -> None:
        self.opponent: Final = opponent
        self.tie_value: Final = tie_value
        self.seen_emissaries = 0
        self.unseen_agents = 0

    def estimate_emissaries(self) -> float:
        """Return their expected number of Emissaries in the sector."""
        return self.seen_emissaries + self.unseen_agents * self.opponent.emissary_probability

    def estimate_loss_probability(self, emissaries: int) -> float:
        """Return the probability that they lose to `emissaries`.

        A tie counts for less than half, because it costs a bid.
        """
        lead = emissaries - self.seen_emissaries
        loss_probability = 0.0
        for count, probability in enumerate(
            self.opponent.get_emissary_distribution(self.unseen_agents)
        ):
            if count < lead:
                loss_probability += probability
            elif count == lead:
                loss_probability += probability * self.tie_value
        return loss_probability


class SectorEvaluation:
    """The trophies and contenders of an open sector."""

    def __init__(self, sector: str, supply: int, free_slots: int) -> None:
        self.sector: Final = sector
        self.supply: Final = supply
        self.free_slots = free_slots
        self.markers_owned = 0
        self.emissaries = 0
        self.contenders: list[Contender] = []
        # The values of the two best cards, above that of a baseline take.
        self.best_card_value = 0.0
        self.second_card_value = 0.0
        self.has_card = False
        self.win_effect_value = 0.0
        """The value of the viewer's effects that trigger on winning this sector."""

    def add_card(self, card_value: float) -> None:
        self.has_card = True
        self.second_card_value = max(self.second_card_value, min(card_value, self.best_card_value))
        self.best_card_value = max(self.best_card_value, card_value)

    def estimate_win_probability(self, emissaries: int) -> float:
        """Return the probability that the viewer takes first here with `emissaries`."""
        if emissaries <= 0:
            return 0.0
        probability = 1.0
        for contender in self.contenders:
            probability *= contender.estimate_loss_probability(emissaries)
        return probability


class BoardEvaluation:
    """The inputs for scoring actions in the Manoeuvres phase, computed from one view."""

    def __init__(self, view: View) -> None:
        self.view: Final = view
        self.me: Final = view.me
        self.screen: Final = view.screen
        self.values: Final[ValueTable] = get_value_table(view, view.viewer)
        self.opponents: Final = {
            player.seat: OpponentModel(view, player)
            for player in view.players
            if player is not self.me
        }
        free_slots = view.rules.stacks_per_sector
        self.sectors: Final = {
            supply.sector: SectorEvaluation(supply.sector, supply.markers, free_slots)
            for supply in view.supply
        }
        self._late_entrant_count = 0
        for opponent in self.opponents.values():
            if opponent.player.pawns and opponent.emissaries_in_hand >= 1.0:
                self._late_entrant_count += 1
        for slot in self.me.slots:
            self.sectors[slot.sector].markers_owned = slot.markers
        self._add_stacks()
        self._add_cards()
        if view.pack.format > 1:
            self._add_win_effects()

    def estimate_sector_value(
        self, evaluation: SectorEvaluation, emissaries: int, free_slots: int
    ) -> float:
        """Return the expected trophy value for `emissaries`, if `free_slots` stacks can arrive."""
        if not emissaries:
            return 0.0
        probability = evaluation.estimate_win_probability(emissaries)
        if evaluation.has_card:
            probability -= _EMISSARY_LOSS_PROBABILITY * (
                probability - evaluation.estimate_win_probability(emissaries - 1)
            )
            if free_slots:
                entry_probability = min(_LATE_ENTRY_PROBABILITY * self._late_entrant_count, 0.9)
                probability *= 1.0 - entry_probability * (
                    1.0 - _WIN_PROBABILITY_AFTER_LATE_ENTRY[min(emissaries, 4)]
                )
        value = (
            probability * (evaluation.best_card_value + evaluation.win_effect_value)
            + (1.0 - probability) * evaluation.second_card_value
        )
        if emissaries > 1 and not evaluation.contenders:
            value += probability * evaluation.second_card_value
        take_count = emissaries
        if evaluation.has_card:
            value += WEIGHTS.own_take * self.values.deferred_pp_value
            take_count -= 1
        supply = (evaluation.supply + 1) // 2 if evaluation.contenders else evaluation.supply
        for taken in range(min(take_count, supply)):
            value += self.values.get_marker_take_value(
                evaluation.sector, evaluation.markers_owned + taken
            )
        return value

    def estimate_resource_value(self, pp: int, pawns: int) -> float:
        """Return the value of `pp` and `pawns`, if the pawns only extend and develop."""
        if self.values.cycles_left:
            # Spending surplus PP takes more pawns than later cycles have free.
            surplus_pp = max(
                pp - self.me.develop_cost * self.values.cycles_left - _BID_RESERVE_PP, 0.0
            )
            return pp - surplus_pp * _SURPLUS_PP_PENALTY + pawns * WEIGHTS.pawn
        pp_per_vp = self.me.develop_cost + 2
        total = pp + pawns * 2
        develop_count = min(total // pp_per_vp, pawns)
        return (
            develop_count * self.values.vp
            + (total - develop_count * pp_per_vp) * WEIGHTS.last_cycle_pp
        )

    def estimate_value_after_manoeuvre(self, pp_gained: int) -> float:
        return self.estimate_resource_value(self.screen.pp + pp_gained, self.me.pawns - 1)

    def _add_stacks(self) -> None:
        for stack in self.view.stacks:
            evaluation = self.sectors[stack.sector]
            evaluation.free_slots -= 1
            team = stack.counted_team() if stack.marks else stack.team
            if stack.owner == self.me.seat:
                evaluation.emissaries += team.count(EMISSARY)
            else:
                contender = self._get_or_add_contender(evaluation, self.opponents[stack.owner])
                contender.seen_emissaries += team.count(EMISSARY)
                contender.unseen_agents += team.count(UNKNOWN)
        for sector in self.view.closed_sectors:
            self.sectors[sector].free_slots = 0

    def _get_or_add_contender(
        self, evaluation: SectorEvaluation, opponent: OpponentModel
    ) -> Contender:
        for contender in evaluation.contenders:
            if contender.opponent is opponent:
                return contender
        can_outbid = get_winning_bid(self.view, self.me, opponent.player) <= self.screen.pp
        contender = Contender(opponent, _FUNDED_TIE_VALUE if can_outbid else _UNFUNDED_TIE_VALUE)
        evaluation.contenders.append(contender)
        return contender

    def _add_cards(self) -> None:
        view, values = self.view, self.values
        for card in view.track:
            self._add_card(card)
        if view.face_down_card is not None:
            self._add_card(view.face_down_card)
        elif view.has_face_down_card:
            card_value = view.pack.slot_vp(len(self.me.cards)) * values.vp
            for evaluation in self.sectors.values():
                evaluation.best_card_value += (
                    values.hidden_card_probabilities[evaluation.sector] * card_value
                )

    def _add_win_effects(self) -> None:
        elements: list[ElementId] = [FACTION, *[card.number for card in self.me.cards]]
        for element in elements + [slot.sector for slot in self.me.slots]:
            for effect in self.view.effects_of(self.me.seat, element):
                if effect.trigger is Trigger.WIN:
                    required_sector = effect.condition.that_sector if effect.condition else ""
                    effect_value = self.values.estimate_effect_value(effect) * (
                        1.0 if required_sector else _WIN_EFFECT_DISCOUNT
                    )
                    for evaluation in self.sectors.values():
                        evaluation.win_effect_value += (
                            effect_value if required_sector in ("", evaluation.sector) else 0.0
                        )

    def _add_card(self, card: int) -> None:
        sectors = self.view.pack.card_by_number[card].sectors
        card_value = self.values.get_card_take_value(card, len(self.me.cards))
        card_value = max(card_value - WEIGHTS.own_take * self.values.deferred_pp_value, 0.0)
        if len(sectors) > 1:
            is_administrator = self.view.administrator == self.me.seat
            card_value *= (
                _ADMINISTRATOR_SHARED_CARD_DISCOUNT if is_administrator else _SHARED_CARD_DISCOUNT
            )
        for sector in sectors:
            if sector in self.sectors:
                self.sectors[sector].add_card(card_value)


def get_winning_bid(view: View, me: PlayerView, opponent: PlayerView) -> int:
    """Return the minimum bid that beats a bid of all of `opponent`'s PP."""
    factions = view.pack.faction_by_id
    outranked = factions[opponent.seat].rank > factions[me.seat].rank
    return max(
        estimate_pp(view, opponent) + opponent.bid_bonus - me.bid_bonus + (1 if outranked else 0), 0
    )
