"""Parses the amounts of gains, costs and losses."""

from typing import Final

from diktat_engine.model.pieces import NO_GAIN, Gain, Pieces
from diktat_engine.packs.limits import MAX_PIECES, MAX_POINTS
from diktat_engine.packs.tables import TomlTable

PIECE_KEYS: Final = ("citizen", "guard", "emissary", "spy", "assassin", "pp")
GAIN_KEYS: Final = (*PIECE_KEYS, "vp", "manoeuvre")


def read_gain(table: TomlTable, keys: tuple[str, ...] = GAIN_KEYS) -> Gain:
    """Parse a gain from `table`, and reject any key that is not in `keys`."""
    table.check_keys(keys)
    return read_gain_fields(table)


def read_gain_fields(table: TomlTable) -> Gain:
    counts = {key: read_piece_count(table, key) for key in PIECE_KEYS if key != "pp"}
    pieces = Pieces(**counts, pp=read_points(table, "pp"))
    gain = Gain(pieces, read_points(table, "vp"), read_piece_count(table, "manoeuvre"))
    return NO_GAIN if gain == NO_GAIN else gain


def read_piece_count(table: TomlTable, key: str) -> int:
    return table.read_int(key, 0, MAX_PIECES, 0)


def read_points(table: TomlTable, key: str) -> int:
    return table.read_int(key, 0, MAX_POINTS, 0)
