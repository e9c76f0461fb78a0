"""The rule options, their defaults and their ranges."""

from collections.abc import Mapping
from typing import Any, Final, NamedTuple

from diktat_engine.model.errors import SetupError
from diktat_engine.model.text_input import describe_value, format_suggestion

OPTION_RANGES: Final = {
    "cycles": (1, 100),
    "victory_vp": (1, 1000),
    "manoeuvre_pawns": (1, 50),
    "stacks_per_sector": (1, 100),
    "face_up_cards": (0, 100),
    "develop_cost": (0, 1000),
    "influence_slots": (1, 100),
}


class Rules(NamedTuple):
    """The rule options of a match. The defaults are the introductory game's."""

    cycles: int = 3
    """The maximum number of cycles."""
    victory_vp: int = 7
    """The VP at which the game ends."""
    manoeuvre_pawns: int = 4
    """The pawns that each player receives per cycle, before bonuses."""
    stacks_per_sector: int = 2
    """The maximum number of stacks in a sector."""
    face_up_cards: int = 2
    """The cards dealt face up per cycle. One more is dealt face down."""
    develop_cost: int = 7
    """The PP cost of developing the cabal, before discounts."""
    influence_slots: int = 5
    """The number of sectors whose markers one player can hold."""
    keep_tokens: bool = False
    """Whether Spy and Assassin tokens are kept at the end of a cycle."""
    sudden_death: bool = False
    """Whether reaching `victory_vp` ends the game at once, instead of after the cycle."""
    trading: bool = True
    """Whether players may trade."""


def apply_options(rules: Rules, options: Mapping[str, object]) -> Rules:
    """Return `rules` with `options` applied. Raise `SetupError` for an invalid name or value."""
    for name, value in options.items():
        _check_option(name, value)
    changes: dict[str, Any] = dict(options)
    return rules._replace(**changes)


def _check_option(name: str, value: object) -> None:
    if name not in Rules._fields:
        raise SetupError(
            f"There is no rule option {name[:64]!r}. {format_suggestion(name, Rules._fields)}"
        )
    if name not in OPTION_RANGES:
        if not isinstance(value, bool):
            raise SetupError(
                f"The rule option {name} must be true or false, got {describe_value(value)}."
            )
        return
    minimum, maximum = OPTION_RANGES[name]
    if isinstance(value, bool) or not isinstance(value, int) or not minimum <= value <= maximum:
        raise SetupError(
            f"The rule option {name} must be an integer from {minimum} to {maximum}, "
            f"got {describe_value(value)}."
        )
