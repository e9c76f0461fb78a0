"""Parses the effects of a card, a marker's face or a faction."""

from typing import Final

from diktat_engine.model.effect import ABILITIES
from diktat_engine.model.pack import Ability, Element, Standing
from diktat_engine.model.pieces import NO_GAIN
from diktat_engine.packs.effects import read_effect
from diktat_engine.packs.gains import PIECE_KEYS, read_gain, read_piece_count, read_points
from diktat_engine.packs.limits import MAX_EFFECTS
from diktat_engine.packs.tables import TomlTable
from diktat_engine.rules.effects.phrases import SectorNames

SHORTHAND_KEYS: Final = ("development", "on_take", "special", "manifestation", "standing")


def read_element(table: TomlTable, owner: str, names: SectorNames) -> Element:
    """Parse an element of a `card`, `marker` or `faction` `owner`. The caller checks the keys."""
    development = read_gain(table.read_table("development"))
    on_take = read_gain(table.read_table("on_take"))
    standing = _read_standing(table.read_table("standing"))
    effects = (
        table.read_tables("effects", MAX_EFFECTS) if table.values.get("effects", []) != [] else []
    )
    element = Element(
        None if development == NO_GAIN else development,
        None if on_take == NO_GAIN else on_take,
        _read_ability(table, "special"),
        _read_ability(table, "manifestation"),
        None if standing == Standing() else standing,
        tuple([read_effect(effect, owner, names) for effect in effects]),
    )
    abilities = [candidate for candidate in element.all_effects() if candidate.trigger in ABILITIES]
    if len(abilities) > 1 or (element.special and element.manifestation):
        raise table.make_error(None, "An element must have at most one special or manifestation.")
    return element


def _read_ability(element: TomlTable, key: str) -> Ability | None:
    if key not in element.values:
        return None
    table = element.read_table(key)
    table.check_keys(Ability._fields)
    ability = Ability(
        read_gain(table.read_table("cost"), PIECE_KEYS).pieces,
        read_gain(table.read_table("gain")),
        read_points(table, "levy"),
        read_piece_count(table, "looks"),
        read_piece_count(table, "strikes"),
    )
    if ability.looks and ability.strikes:
        raise table.make_error(None, "An ability must not have both looks and strikes.")
    return ability


def _read_standing(table: TomlTable) -> Standing:
    table.check_keys(Standing._fields)
    return Standing(read_points(table, "develop_discount"), read_points(table, "bid_bonus"))
