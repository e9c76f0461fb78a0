"""The game's pieces, and the value types in which they are gained, paid and traded."""

from typing import Final, NamedTuple

from mypy_extensions import mypyc_attr

from diktat_engine.model.enums import IdentityHashEnum
from diktat_engine.model.values import Value

# An agent is a letter and a team is a string of them, top first, as in a record.
CITIZEN: Final = "C"
"""A Citizen's letter in a team string."""
GUARD: Final = "G"
"""A Guard's letter in a team string."""
EMISSARY: Final = "E"
"""An Emissary's letter in a team string."""
UNKNOWN: Final = "?"
"""The letter of an agent that is hidden from the viewer."""


class FactionElement(Value):
    """The type of `FACTION`."""

    __slots__ = ()


FACTION: Final = FactionElement()
"""The `ElementId` of a player's own faction element."""

ElementId = int | str | FactionElement
"""An element that a player owns: a card by its number, a marker slot by its sector, or FACTION."""


class Piece(IdentityHashEnum):
    """A kind of agent or token. Its value is its keyword in packs and records."""

    CITIZEN = "citizen"
    """A Citizen: an agent with no effect."""
    GUARD = "guard"
    """A Guard: an agent that ends a run of strikes."""
    EMISSARY = "emissary"
    """An Emissary: an agent that claims a sector and takes a trophy."""
    SPY = "spy"
    """A Spy token, which adds one look."""
    ASSASSIN = "assassin"
    """An Assassin token, which adds one strike."""


@mypyc_attr(acyclic=True, free_list_len=1)
class Pieces(Value):
    """The counts of the agents, tokens and PP that a screen can hide."""

    __match_args__: Final = ("citizen", "guard", "emissary", "spy", "assassin", "pp")
    __slots__ = __match_args__

    def __init__(
        self,
        citizen: int = 0,
        guard: int = 0,
        emissary: int = 0,
        spy: int = 0,
        assassin: int = 0,
        pp: int = 0,
    ) -> None:
        """Store the counts. Each defaults to 0."""
        self.citizen: Final = citizen
        """The number of Citizens."""
        self.guard: Final = guard
        """The number of Guards."""
        self.emissary: Final = emissary
        """The number of Emissaries."""
        self.spy: Final = spy
        """The number of Spy tokens."""
        self.assassin: Final = assassin
        """The number of Assassin tokens."""
        self.pp: Final = pp
        """The number of power points."""

    def _get_field_values(self) -> tuple[object, ...]:
        return (self.citizen, self.guard, self.emissary, self.spy, self.assassin, self.pp)

    @property
    def agents(self) -> int:
        """The total of Citizens, Guards and Emissaries."""
        return self.citizen + self.guard + self.emissary

    def counts(self) -> dict[str, int]:
        """Return the non-zero counts, keyed by field name."""
        return {
            name: getattr(self, name) for name in self._get_field_names() if getattr(self, name)
        }

    def covers(self, cost: Pieces) -> bool:
        """Return whether every count is at least that of `cost`."""
        return (
            self.citizen >= cost.citizen
            and self.guard >= cost.guard
            and self.emissary >= cost.emissary
            and self.spy >= cost.spy
            and self.assassin >= cost.assassin
            and self.pp >= cost.pp
        )

    def plus(self, other: Pieces) -> Pieces:
        """Return the field-wise sum."""
        return Pieces(
            self.citizen + other.citizen,
            self.guard + other.guard,
            self.emissary + other.emissary,
            self.spy + other.spy,
            self.assassin + other.assassin,
            self.pp + other.pp,
        )

    def minus(self, other: Pieces) -> Pieces:
        """Return the field-wise difference. A count may be negative."""
        return Pieces(
            self.citizen - other.citizen,
            self.guard - other.guard,
            self.emissary - other.emissary,
            self.spy - other.spy,
            self.assassin - other.assassin,
            self.pp - other.pp,
        )

    def plus_pp(self, pp: int) -> Pieces:
        """Return a copy with `pp` added to its PP."""
        return Pieces(
            self.citizen, self.guard, self.emissary, self.spy, self.assassin, self.pp + pp
        )


NO_PIECES: Final = Pieces()

ONE_PIECE: Final = {
    Piece.CITIZEN: Pieces(citizen=1),
    Piece.GUARD: Pieces(guard=1),
    Piece.EMISSARY: Pieces(emissary=1),
    Piece.SPY: Pieces(spy=1),
    Piece.ASSASSIN: Pieces(assassin=1),
}


def count_agents(team: str) -> Pieces:
    """Return the number of each kind of agent in `team`."""
    citizens = guards = emissaries = 0
    for index in range(len(team)):  # Compiled, this is quicker than three calls of `count`.
        agent = ord(team[index])
        citizens += agent == ord(CITIZEN)
        guards += agent == ord(GUARD)
        emissaries += agent == ord(EMISSARY)
    return Pieces(citizens, guards, emissaries)


@mypyc_attr(acyclic=True, free_list_len=1)
class Gain(Value):
    """An amount of pieces, VP and pawns that is gained, paid or lost."""

    __match_args__: Final = ("pieces", "vp", "pawns")
    __slots__ = __match_args__

    def __init__(self, pieces: Pieces = NO_PIECES, vp: int = 0, pawns: int = 0) -> None:
        """Store the amounts. Each defaults to zero."""
        self.pieces: Final = pieces
        """The agents, tokens and PP."""
        self.vp: Final = vp
        """The victory points."""
        self.pawns: Final = pawns
        """The manoeuvre pawns."""

    def _get_field_values(self) -> tuple[object, ...]:
        return (self.pieces, self.vp, self.pawns)

    def plus(self, other: Gain) -> Gain:
        """Return the field-wise sum."""
        if other is NO_GAIN or self is NO_GAIN:
            return self if other is NO_GAIN else other
        return Gain(self.pieces.plus(other.pieces), self.vp + other.vp, self.pawns + other.pawns)


NO_GAIN: Final[Gain] = Gain()


class Goods(NamedTuple):
    """One half of a trade (R18)."""

    pieces: Pieces = NO_PIECES
    """Agents, tokens and PP, as in `Pieces(guard=1, pp=2)`."""
    cards: tuple[int, ...] = ()
    """The numbers of Opportunity cards."""
    markers: tuple[str, ...] = ()
    """One sector id per marker. An id is repeated for several markers."""
    administrator: bool = False
    """Whether the Administrator token is included."""


NO_GOODS: Final = Goods()


class OwnedCard(NamedTuple):
    """A card on a player's Opportunity track."""

    number: int
    """The card's number."""
    used: bool = False
    """Whether its ability is Used in this cycle."""


class Slot(NamedTuple):
    """A slot of a player's Influence zone, with the markers of one sector (R13)."""

    sector: str
    """The id of the markers' sector."""
    markers: int
    """The number of markers in the slot."""
    used: bool = False
    """Whether the slot's ability is Used in this cycle."""
