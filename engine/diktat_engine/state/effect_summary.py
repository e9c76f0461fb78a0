"""Cached totals of a player's effects, which every turn reads and few actions change."""

from functools import lru_cache
from typing import Final

from mypy_extensions import mypyc_attr

from diktat_engine.model.actions import Action, Manifest, Special
from diktat_engine.model.effect import ABILITIES, Effect, Trigger
from diktat_engine.model.pack import Pack
from diktat_engine.model.pieces import FACTION, NO_GAIN, ElementId, Gain, OwnedCard, Pieces, Slot
from diktat_engine.model.view import EffectId, Forecast


@mypyc_attr(acyclic=True)
class EffectSummary:
    """The totals of an element's or a player's effects. It is immutable after construction."""

    def __init__(self) -> None:
        self.development = NO_GAIN
        self.develop_discount = 0
        self.bid_bonus = 0
        # Unused abilities: those that only cost pieces, and those with a VP cost or a limit.
        self.abilities: tuple[tuple[Action, Pieces, EffectId], ...] = ()
        self.restricted_abilities: tuple[tuple[Action, EffectId], ...] = ()
        # Standing effects that depend on the board, and effects that wait for a trigger.
        self.dynamic_effects: tuple[Effect, ...] = ()
        self.triggered_effects: tuple[tuple[Trigger, EffectId], ...] = ()


@mypyc_attr(acyclic=True)
class ElementSummary(EffectSummary):
    def __init__(self, pack: Pack, seat: str, element: ElementId, face: int = 0) -> None:
        super().__init__()
        self.take_gain: Gain = NO_GAIN
        """The sum of its plain take gains. `on_take` lists its other take effects."""
        self.on_take: tuple[EffectId, ...] = ()
        for index, effect in enumerate(pack.effects(seat, element, face)):
            self._add_effect(effect, EffectId(seat, element, face, index))

    def _add_effect(self, effect: Effect, id: EffectId) -> None:
        trigger = effect.trigger
        if trigger is Trigger.TAKE and effect.is_plain_gain:
            self.take_gain = effect.gain.plus(self.take_gain)
        elif trigger is Trigger.TAKE:
            self.on_take += (id,)
        elif trigger in ABILITIES:
            action = Special(id.element) if trigger is Trigger.SPECIAL else Manifest(id.element)
            if effect.is_certain and not effect.cost.vp:
                self.abilities += ((action, effect.cost.pieces, id),)
            else:
                self.restricted_abilities += ((action, id),)
        elif trigger is Trigger.STANDING:
            self._add_standing(effect)
        elif trigger is Trigger.DEVELOPMENT and effect.is_plain_gain:
            self.development = self.development.plus(effect.gain)
        else:
            self.triggered_effects += ((trigger, id),)

    def _add_standing(self, effect: Effect) -> None:
        if effect.condition or any(step.per or step.condition for step in effect.steps):
            self.dynamic_effects += (effect,)
            return
        for step in effect.steps:
            if step.kind == "bid_bonus":
                self.bid_bonus += step.amount
            else:
                self.develop_discount += step.amount


@mypyc_attr(acyclic=True)
class SummaryTable:
    """The summary of each element of a pack, for one seat."""

    def __init__(self, pack: Pack, seat: str) -> None:
        self.faction: Final = ElementSummary(pack, seat, FACTION)
        self.cards: Final = {card: ElementSummary(pack, seat, card) for card in pack.card_by_number}
        self._faces: Final = {
            sector.id: [
                ElementSummary(pack, seat, sector.id, index + 1)
                for index in range(len(sector.faces))
            ]
            for sector in pack.sectors
        }

    def get_face(self, sector: str, markers: int) -> ElementSummary:
        faces = self._faces[sector]
        return faces[min(markers, len(faces)) - 1]


@lru_cache(maxsize=64)
def build_summary_table(pack: Pack, seat: str) -> SummaryTable:
    return SummaryTable(pack, seat)


@mypyc_attr(acyclic=True, free_list_len=1)
class PlayerSummary(EffectSummary):
    """The sum of a player's effects, with the inputs that it was computed from."""

    def __init__(
        self,
        table: SummaryTable,
        cards: tuple[OwnedCard, ...],
        slots: tuple[Slot, ...],
        faction_used: bool,
    ) -> None:
        super().__init__()
        self.forecast: Forecast | None = None
        """The cached last forecast of the player, and the only attribute that changes."""
        self.table: Final = table
        self.cards: Final = cards
        self.slots: Final = slots
        self.faction_used: Final = faction_used
        self._add_element(table.faction, faction_used)
        for card in cards:
            self._add_element(table.cards[card.number], card.used)
        for slot in slots:
            self._add_element(table.get_face(slot.sector, slot.markers), slot.used)

    def _add_element(self, element: ElementSummary, used: bool) -> None:
        self.development = self.development.plus(element.development)
        self.develop_discount += element.develop_discount
        self.bid_bonus += element.bid_bonus
        if element.abilities and not used:
            self.abilities += element.abilities
        if element.restricted_abilities and not used:
            self.restricted_abilities += element.restricted_abilities
        if element.dynamic_effects:
            self.dynamic_effects += element.dynamic_effects
        if element.triggered_effects:
            self.triggered_effects += element.triggered_effects
