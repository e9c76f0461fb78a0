"""Encodes the observation parts that only a pack of format 2 has."""

from collections.abc import Iterator
from typing import Any, Final

from diktat_engine import FACTION, EffectId, MarkKind, Pending, View
from diktat_engine.packs import Pack

type FloatBuffer = Any
"""A flat memoryview of floats. It is `Any` because the type stubs assume integer items."""

_MARKS: Final = {kind: index for index, kind in enumerate(MarkKind)}


class EffectEncoder:
    def __init__(self, pack: Pack, stacks: int, players: int, height: int) -> None:
        self._sector_indices = {sector: index for index, sector in enumerate(pack.open_sectors)}
        self._effect_indices = {id: index for index, id in enumerate(_iter_effect_ids(pack))}
        self._stack_count, self._height = stacks, height
        sectors, effects = len(self._sector_indices), len(self._effect_indices)
        self.shapes: dict[str, tuple[int, ...]] = {
            "marks": (sectors, stacks, height, len(_MARKS)),
            "closed": (sectors,),
            "faction_used": (players,),
            "spent": (players, effects),
            "pending": (players, effects),
            "effect": (effects,),
            "effect_players": (3, players),
            "effect_sector": (sectors,),
            "effect_progress": (5,),
        }

    def encode(
        self, buffer: FloatBuffer, offsets: dict[str, int], view: View, seat_indices: dict[str, int]
    ) -> None:
        """Write the parts of `view` to `buffer`. `offsets` has the start of each part."""
        for stack in view.stacks:
            for kind, position in stack.marks:
                if position <= self._height:
                    row = self._sector_indices[stack.sector] * self._stack_count + stack.stack - 1
                    agent = row * self._height + position - 1
                    buffer[offsets["marks"] + agent * len(_MARKS) + _MARKS[kind]] = 1
        for sector in view.closed_sectors:
            buffer[offsets["closed"] + self._sector_indices[sector]] = 1
        for player in view.players:
            buffer[offsets["faction_used"] + seat_indices[player.seat]] = player.faction_used
        for id in view.spent:
            for row in [seat_indices[id.seat]] if id.seat else seat_indices.values():
                buffer[
                    offsets["spent"] + row * len(self._effect_indices) + self._get_effect_index(id)
                ] = 1
        if view.pending is not None:
            self._encode_pending(buffer, offsets, view.pending, seat_indices)

    def _encode_pending(
        self,
        buffer: FloatBuffer,
        offsets: dict[str, int],
        pending: Pending,
        seat_indices: dict[str, int],
    ) -> None:
        for effect in pending.effects:
            row = seat_indices[effect.id.seat]
            buffer[
                offsets["pending"]
                + row * len(self._effect_indices)
                + self._get_effect_index(effect.id)
            ] += 1
        first = pending.effects[0]
        buffer[offsets["effect"] + self._get_effect_index(first.id)] = 1
        for row, seat in enumerate((first.id.seat, first.opponent, pending.turn)):
            if seat:
                buffer[offsets["effect_players"] + row * len(seat_indices) + seat_indices[seat]] = 1
        if first.sector:
            buffer[offsets["effect_sector"] + self._sector_indices[first.sector]] = 1
        steps = (first.step, first.option, first.option_step, pending.pawn_spent, pending.next_take)
        for offset, number in enumerate(steps, offsets["effect_progress"]):
            buffer[offset] = number

    def _get_effect_index(self, id: EffectId) -> int:
        return self._effect_indices[id if id.element == FACTION else ("", *id[1:])]


def _iter_effect_ids(pack: Pack) -> Iterator[tuple[object, ...]]:
    """Yield the `EffectId` fields of each effect. Only a faction's effects have a seat."""
    owners: list[tuple[str, Any, int]] = [(seat, FACTION, 0) for seat in pack.faction_by_id]
    owners += [("", number, 0) for number in pack.card_by_number]
    for sector in pack.open_sectors:
        owners += [("", sector, face + 1) for face in range(len(pack.sector_by_id[sector].faces))]
    for owner in owners:
        yield from [(*owner, index) for index in range(len(pack.effects(*owner)))]
