"""The heuristic value of each piece, in PP."""

from dataclasses import dataclass
from typing import Final


@dataclass(frozen=True)
class PieceWeights:
    """Piece values in PP. The networks' inputs depend on them, so retrain after a change."""

    pawn: float = 2.0
    """A pawn can always extend influence for this much."""
    last_cycle_pp: float = 0.35
    """A PP that can no longer buy a VP still breaks ties."""
    citizen: float = 0.3
    guard: float = 0.5
    emissary: float = 2.5
    spy: float = 0.4
    assassin: float = 0.7
    administrator: float = 1.0
    discard: float = 1.0
    """What any agent or token adds to extending influence."""

    own_take: float = 1.5
    """A typical take by the viewer. Cards are valued above this baseline."""
    opponent_take: float = 2.5
    emissary_denial: float = 2.0
    """An Emissary's value to its owner, which is the gain from killing it with two players."""
    bluff_guard: float = 0.45
    """The expected penalty that a Guard in a team without Emissaries collects from assassins."""

    # Upper estimates for trades, in which the maker chooses the timing.
    traded_emissary: float = 4.0
    traded_assassin: float = 2.0
    traded_administrator: float = 3.0
    traded_element: float = 0.5
    """The value of a card or a marker beyond its income."""


WEIGHTS: Final = PieceWeights()
