"""Baseline values in PP of the pieces of any pack, derived from their effects."""

from functools import lru_cache
from typing import Final

from diktat_bots.evaluation.weights import WEIGHTS
from diktat_engine import ALLOWANCE, ElementId, Gain, Pieces, PlayerView, Rules, View
from diktat_engine.packs import ABILITIES, Effect, Element, Once, Pack, Trigger
from diktat_engine.rules.effects.valuation import CONDITION_PROBABILITY, estimate_baseline_value

_TRIGGERS_PER_CYCLE: Final = {
    Trigger.DEVELOPMENT: 1.0,
    Trigger.STANDING: 1.0,
    Trigger.WIN: 1.0,
    Trigger.LOSE: 0.5,
    Trigger.STRUCK: 0.5,
    Trigger.SEEN: 0.6,
}
_CURRENT_CYCLE_FRACTION: Final = 0.3
_SAVINGS_PP: Final = 10
_UNFUNDED_ABILITY_PROBABILITY: Final = 0.2
"""The probability of affording an ability that costs more than the faction receives."""
_CYCLE_HORIZON: Final = 4
_MIN_VP_VALUE: Final = 4
_MAX_VP_VALUE: Final = 30


class ValueTable:
    """Baseline values for one faction and player count, with `cycles_left` after this cycle."""

    def __init__(
        self, pack: Pack, rules: Rules, seat: str, player_count: int, cycles_left: int
    ) -> None:
        self.pack: Final = pack
        self.rules: Final = rules
        dealt = ALLOWANCE.plus(pack.faction_by_id[seat].development.pieces)
        self._baseline_screen: Final = dealt.plus_pp(_SAVINGS_PP)
        self.opponent_count: Final = player_count - 1
        self.cycles_left: Final = cycles_left
        self.vp: Final = (
            min(max(rules.develop_cost + WEIGHTS.pawn, _MIN_VP_VALUE), _MAX_VP_VALUE) * 1.0
        )
        self.deferred_pp_value: Final = 1.0 if cycles_left else WEIGHTS.last_cycle_pp
        self._effect_value_cache: Final[dict[Effect, float]] = {}
        self._card_incomes: Final = {
            card.number: self.estimate_income(card.element) for card in pack.cards
        }
        self._card_one_time_values: Final = {
            card.number: self._estimate_one_time_value(card.element) for card in pack.cards
        }
        self._card_take_values: Final = {
            card.number: self._estimate_take_value(card.element)
            + self._card_incomes[card.number] * cycles_left
            + self._card_one_time_values[card.number]
            for card in pack.cards
        }
        self._face_one_time_values: Final = {
            sector.id: [0.0] + [self._estimate_one_time_value(face) for face in sector.faces]
            for sector in pack.sectors
        }
        self._face_incomes: Final = {
            sector.id: [0.0] + [self.estimate_income(face) for face in sector.faces]
            for sector in pack.sectors
        }
        self._face_take_values: Final = {
            sector: self._estimate_face_take_values(sector) for sector in pack.open_sectors
        }
        self.hidden_card_probabilities: Final = {sector: 0.0 for sector in pack.open_sectors}  # noqa: C420
        for card in pack.cards:
            for sector in card.sectors:
                if sector in self.hidden_card_probabilities:
                    self.hidden_card_probabilities[sector] += 1 / (
                        len(pack.cards) * len(card.sectors)
                    )

    def estimate_pieces_value(self, pieces: Pieces) -> float:
        return estimate_agent_and_token_value(pieces) + pieces.pp

    def estimate_gain_value(self, gain: Gain) -> float:
        return (
            self.estimate_pieces_value(gain.pieces) + gain.vp * self.vp + gain.pawns * WEIGHTS.pawn
        )

    def estimate_income(self, element: Element) -> float:
        """Return the value per cycle of owning `element`."""
        income = 0.0
        for effect in element.all_effects():
            if effect.once is not Once.GAME:
                income += self._estimate_value_per_cycle(effect)
        return income

    def estimate_effect_value(self, effect: Effect) -> float:
        """Return the value of applying `effect` once on a typical board. The result is cached."""
        cached = self._effect_value_cache.get(effect)
        if cached is None:
            cached = self._effect_value_cache[effect] = estimate_baseline_value(effect, self)
        return cached

    def estimate_ability_value(self, ability: Effect) -> float:
        net = self.estimate_effect_value(ability)
        return (
            net
            if self._baseline_screen.covers(ability.cost.pieces)
            else net * _UNFUNDED_ABILITY_PROBABILITY
        )

    def estimate_ability_gain(self, player: PlayerView, element: ElementId) -> float:
        """Return the net gain from one use of `element`'s ability."""
        face = sum([slot.markers for slot in player.slots if slot.sector == element])
        face = self.pack.face_number(element, face) if isinstance(element, str) else 0
        effects = self.pack.effects(player.seat, element, face)
        return sum(
            [
                self._estimate_value_per_cycle(effect)
                for effect in effects
                if effect.trigger in ABILITIES
            ],
            0.0,
        )

    def get_card_holding_value(self, card: int) -> float:
        """Return the value of owning `card`, excluding the gain from taking it."""
        return (
            self._card_incomes[card] * (self.cycles_left + _CURRENT_CYCLE_FRACTION)
            + self._card_one_time_values[card]
        )

    def get_marker_holding_value(self, sector: str, markers_owned: int) -> float:
        """Return the value of owning one more marker, excluding the gain from taking it."""
        next_count = markers_owned + 1
        income = self.get_slot_income(sector, next_count) - self.get_slot_income(
            sector, markers_owned
        )
        one_time_value = self._get_slot_one_time_value(
            sector, next_count
        ) - self._get_slot_one_time_value(sector, markers_owned)
        return max(income, 0.0) * (self.cycles_left + _CURRENT_CYCLE_FRACTION) + one_time_value

    def sum_one_time_values(self, player: PlayerView) -> float:
        """Return the value of `player`'s single-use and end-of-game effects."""
        one_time_value = 0.0
        for card in player.cards:
            one_time_value += self._card_one_time_values[card.number]
        for slot in player.slots:
            one_time_value += self._get_slot_one_time_value(slot.sector, slot.markers)
        return one_time_value

    def get_card_take_value(self, card: int, cards_owned: int) -> float:
        return self.pack.slot_vp(cards_owned) * self.vp + self._card_take_values[card]

    def get_card_effects_value(self, card: int) -> float:
        """Return the value of taking `card`, excluding the VP of its slot."""
        return self._card_take_values[card]

    def get_marker_take_value(self, sector: str, markers_owned: int) -> float:
        faces = self._face_take_values[sector]
        return faces[markers_owned] if markers_owned < len(faces) else 0.0

    def get_card_income(self, card: int) -> float:
        return self._card_incomes[card]

    def get_slot_income(self, sector: str, markers: int) -> float:
        faces = self._face_incomes[sector]
        return faces[min(markers, len(faces) - 1)]

    def sum_income(self, player: PlayerView) -> float:
        income = 0.0
        for card in player.cards:
            income += self._card_incomes[card.number]
        for slot in player.slots:
            income += self.get_slot_income(slot.sector, slot.markers)
        return income

    def sum_development_income(self, player: PlayerView) -> float:
        """Return the part of `player`'s income that Development pays in PP and VP."""
        pack = self.pack
        elements = [pack.card_by_number[card.number].element for card in player.cards]
        elements += [pack.face(slot.sector, slot.markers) for slot in player.slots]
        paid = 0.0
        for element in elements:
            if element.development is not None:
                paid += element.development.pieces.pp + element.development.vp * self.vp
            for effect in element.effects:
                if effect.trigger is Trigger.DEVELOPMENT and effect.once is not Once.GAME:
                    paid += self._estimate_value_per_cycle(effect) - estimate_agent_and_token_value(
                        effect.gain.pieces
                    )
        return paid

    def _get_slot_one_time_value(self, sector: str, markers: int) -> float:
        faces = self._face_one_time_values[sector]
        return faces[min(markers, len(faces) - 1)]

    def _estimate_value_per_cycle(self, effect: Effect) -> float:
        trigger = effect.trigger
        if trigger in ABILITIES:
            value = max(
                self.estimate_ability_value(effect)
                - (WEIGHTS.pawn if trigger is Trigger.SPECIAL else 0.0),
                0.0,
            )
        else:
            value = self.estimate_effect_value(effect) * _TRIGGERS_PER_CYCLE.get(trigger, 0.0)
        return value * _get_condition_probability(effect)

    def _estimate_one_time_value(self, element: Element) -> float:
        """Return the value of `element`'s single-use and end-of-game effects."""
        one_time_value = 0.0
        for effect in element.effects:
            if effect.trigger is Trigger.END:
                one_time_value += self.estimate_effect_value(effect) * _get_condition_probability(
                    effect
                )
            elif effect.once is Once.GAME and self.cycles_left:
                one_time_value += self._estimate_value_per_cycle(effect)
        return one_time_value

    def _estimate_take_value(self, element: Element) -> float:
        """Return the value of on-take effects. Their agents and pawns expire unused."""
        value = 0.0
        for effect in element.all_effects():
            if effect.trigger is Trigger.TAKE:
                gain = effect.gain
                steps_value = (
                    self.estimate_effect_value(effect) - self.estimate_gain_value(gain)
                    if effect.steps
                    else 0.0
                )
                value += (
                    gain.vp * self.vp + gain.pieces.pp * self.deferred_pp_value + steps_value
                ) * _get_condition_probability(effect)
        return value

    def _estimate_face_take_values(self, sector: str) -> list[float]:
        income, one_time_value = self._face_incomes[sector], self._face_one_time_values[sector]
        return [
            self._estimate_take_value(face)
            + (income[face_index + 1] - income[face_index]) * self.cycles_left
            + (one_time_value[face_index + 1] - one_time_value[face_index])
            for face_index, face in enumerate(self.pack.sector_by_id[sector].faces)
        ]


def _get_condition_probability(effect: Effect) -> float:
    return 1.0 if effect.condition is None else CONDITION_PROBABILITY


def estimate_agent_and_token_value(pieces: Pieces) -> float:
    return (
        pieces.citizen * WEIGHTS.citizen
        + pieces.guard * WEIGHTS.guard
        + pieces.emissary * WEIGHTS.emissary
        + pieces.spy * WEIGHTS.spy
        + pieces.assassin * WEIGHTS.assassin
    )


def get_value_table(view: View, seat: str) -> ValueTable:
    """Return the cached table for `seat`. No cycle is left once a player has the target VP."""
    rules = view.rules
    cycles_left = min(rules.cycles - view.cycle, _CYCLE_HORIZON)
    for player in view.players:
        if player.vp >= rules.victory_vp:
            cycles_left = 0
    return _build_value_table(view.pack, rules, seat, len(view.players), cycles_left)


@lru_cache(maxsize=256)
def _build_value_table(
    pack: Pack, rules: Rules, seat: str, player_count: int, cycles_left: int
) -> ValueTable:
    return ValueTable(pack, rules, seat, player_count, cycles_left)
