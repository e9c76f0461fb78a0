"""The numeric constants of the rules, which no option changes."""

from typing import Final

from diktat_engine.model.pieces import Pieces

ALLOWANCE: Final = Pieces(citizen=3, guard=3, emissary=3, pp=3)
"""The pieces that every player receives in each Development, before bonuses."""

BASE_LOOK_COUNT: Final = 2
BASE_STRIKE_COUNT: Final = 1
EMISSARY_BOUNTY_PP: Final = 3
"""The PP gained for striking an Emissary."""
GUARD_PENALTY_PP: Final = 2
"""The maximum PP paid to a Guard's owner for striking it."""
EXTEND_PP: Final = 1
DISCARD_PP: Final = 2
