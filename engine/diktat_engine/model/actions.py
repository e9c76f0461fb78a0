"""The action types. `str(action)` is the action's line in a record, without the seat.

A constructor raises `TypeError` for a number that is not an integer. Such parameters are declared
as `SupportsIndex`, since compiled code converts a `bool` passed as `int` before it can be checked.
"""

from operator import index
from typing import Any, ClassVar, Final, SupportsIndex

from mypy_extensions import mypyc_attr

from diktat_engine.model.pieces import NO_GOODS, ElementId, FactionElement, Goods, Piece, Pieces
from diktat_engine.model.values import Value


def _require_int(name: str, value: Any) -> int:
    """Return `value` as an `int`. Raise `TypeError` for a `bool`, a `float` or any non-integer."""
    if type(value) is int:
        return value
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an int, got {value!r}.")
    return index(value)


def _require_element(value: Any) -> ElementId:
    return value if isinstance(value, (str, FactionElement)) else _require_int("element", value)


def _require_goods(name: str, goods: Goods) -> Goods:
    """Return `goods` with every count and card number as an `int`, or raise `TypeError`."""
    pieces = goods.pieces
    # A compiled `Pieces` has already converted a `bool` to 0 or 1, so both builds accept one here.
    counts: list[int] = []
    for key in pieces._get_field_names():
        count = getattr(pieces, key)
        counts.append(int(count) if type(count) is bool else _require_int(f"{name}.{key}", count))
    cards: Any = goods[1]  # Untyped, so that compiled code does not convert the items first.
    card_numbers = tuple([_require_int(f"each of {name}.cards", card) for card in cards])
    return Goods(Pieces(*counts), card_numbers, goods.markers, goods.administrator)


@mypyc_attr(acyclic=True)
class Action(Value):
    """The base class of all actions. `str()` gives the record notation."""

    verb: ClassVar[str] = ""
    """The first token of the action's record notation."""

    def __str__(self) -> str:
        return " ".join([self.verb, *self._to_tokens()])

    def _to_tokens(self) -> list[str]:
        return [str(value) for value in self._get_field_values()]


@mypyc_attr(acyclic=True)
class First(Action):
    """The Administrator names the player who manoeuvres first."""

    verb: ClassVar[str] = "first"
    """The record keyword `first`."""
    __match_args__: Final = ("seat",)

    def __init__(self, seat: str) -> None:
        """Name `seat` as the first player."""
        self.seat: Final = seat
        """The seat that manoeuvres first."""


@mypyc_attr(acyclic=True, free_list_len=1)
class Send(Action):
    """Send a team, written top first as in `"GEC"`, to a sector."""

    verb: ClassVar[str] = "send"
    """The record keyword `send`."""
    __match_args__: Final = ("sector", "team")

    def __init__(self, sector: str, team: str) -> None:
        """Raise `TypeError` if `team` is not a string."""
        if not isinstance(team, str):
            raise TypeError(f"team must be a str such as 'GEC', got {team!r}.")
        self.sector: Final = sector
        """The id of the destination sector."""
        self.team: Final = team
        """One letter for each agent, top first: `C`, `G` or `E`."""

    def _get_field_values(self) -> tuple[object, ...]:
        return (self.sector, self.team)

    def _to_tokens(self) -> list[str]:
        return [self.sector, self.team or "none"]


@mypyc_attr(acyclic=True)
class AtAgent(Action):
    """The base class of actions that target one agent."""

    __match_args__: Final = ("sector", "stack", "position")

    def __init__(self, sector: str, stack: SupportsIndex, position: SupportsIndex) -> None:
        self.sector: Final = sector
        """The id of the agent's sector."""
        self.stack: Final = _require_int("stack", stack)
        """The stack's number in the sector, oldest first, from 1."""
        self.position: Final = _require_int("position", position)
        """The agent's position in the stack, top first, from 1."""

    def _get_field_values(self) -> tuple[object, ...]:
        return (self.sector, self.stack, self.position)

    def _to_tokens(self) -> list[str]:
        return [f"{self.sector}/{self.stack}/{self.position}"]


@mypyc_attr(acyclic=True, free_list_len=1)
class Spy(AtAgent):
    """Look at an agent: start spying, or take the next look of a run."""

    verb: ClassVar[str] = "spy"
    """The record keyword `spy`."""


@mypyc_attr(acyclic=True)
class SpyCard(Action):
    """Look at the face-down card: start spying, or take the next look of a run."""

    verb: ClassVar[str] = "spy"
    """The record keyword `spy`."""

    def _to_tokens(self) -> list[str]:
        return ["card"]


@mypyc_attr(acyclic=True, free_list_len=1)
class Assassinate(AtAgent):
    """Strike an opponent's agent: start assassinating, or make the next strike of a run."""

    verb: ClassVar[str] = "assassinate"
    """The record keyword `assassinate`."""


@mypyc_attr(acyclic=True)
class Stop(Action):
    """End a run of looks or strikes early."""

    verb: ClassVar[str] = "stop"
    """The record keyword `stop`."""


@mypyc_attr(acyclic=True)
class Extend(Action):
    """Extend influence: gain 1 PP, and 1 more for a piece discarded."""

    verb: ClassVar[str] = "extend"
    """The record keyword `extend`."""
    __match_args__: Final = ("discard",)

    def __init__(self, discard: Piece | None = None) -> None:
        """Without `discard`, extend influence for 1 PP."""
        self.discard: Final = discard
        """The piece to discard in secret, or `None`."""

    def _to_tokens(self) -> list[str]:
        return [] if self.discard is None else [self.discard.value]


@mypyc_attr(acyclic=True)
class Develop(Action):
    """Develop the cabal: pay PP for 1 VP."""

    verb: ClassVar[str] = "develop"
    """The record keyword `develop`."""


@mypyc_attr(acyclic=True)
class UseAbility(Action):
    """The base class of actions that use an element's ability."""

    __match_args__: Final = ("element",)

    def __init__(self, element: SupportsIndex | str | FactionElement) -> None:
        self.element: Final[ElementId] = _require_element(element)
        """A card's number, a marker slot's sector id, or `FACTION`."""

    def _to_tokens(self) -> list[str]:
        return [format_element_id(self.element)]


@mypyc_attr(acyclic=True)
class Special(UseAbility):
    """Spend the pawn on an element's special manoeuvre."""

    verb: ClassVar[str] = "special"
    """The record keyword `special`."""


@mypyc_attr(acyclic=True)
class Manifest(UseAbility):
    """Use an element's Manifestation, before the manoeuvre."""

    verb: ClassVar[str] = "manifest"
    """The record keyword `manifest`."""


@mypyc_attr(acyclic=True, free_list_len=1)
class Resolve(Action):
    """The Administrator picks the next sector to resolve."""

    verb: ClassVar[str] = "resolve"
    """The record keyword `resolve`."""
    __match_args__: Final = ("sector",)

    def __init__(self, sector: str) -> None:
        """Select `sector` for resolution."""
        self.sector: Final = sector
        """The id of a sector that holds a stack."""


@mypyc_attr(acyclic=True)
class Bid(Action):
    """A sealed bid in a power struggle."""

    verb: ClassVar[str] = "bid"
    """The record keyword `bid`."""
    __match_args__: Final = ("pp",)

    def __init__(self, pp: SupportsIndex) -> None:
        """Raise `TypeError` if `pp` is not an integer."""
        self.pp: Final = _require_int("pp", pp)
        """The PP bid. They are lost whether or not the bid wins."""


@mypyc_attr(acyclic=True, free_list_len=1)
class TakeCard(Action):
    """Take a card that is linked to the sector being resolved."""

    verb: ClassVar[str] = "take"
    """The record keyword `take`."""
    __match_args__: Final = ("card",)

    def __init__(self, card: SupportsIndex) -> None:
        """Raise `TypeError` if `card` is not an integer."""
        self.card: Final = _require_int("card", card)
        """The card's number."""

    def _to_tokens(self) -> list[str]:
        return [format_element_id(self.card)]


@mypyc_attr(acyclic=True)
class TakeMarker(Action):
    """Take one marker of the sector being resolved."""

    verb: ClassVar[str] = "take"
    """The record keyword `take`."""
    __match_args__: Final = ("clear",)

    def __init__(self, clear: str | None = None) -> None:
        """Pass `clear` only when no Influence slot can hold the marker."""
        self.clear: Final = clear
        """The sector id of the slot to empty first, or `None`."""

    def _to_tokens(self) -> list[str]:
        return ["marker"] if self.clear is None else ["marker", "clear", self.clear]


@mypyc_attr(acyclic=True, free_list_len=1)
class Choose(Action):
    """Answer a step of an effect with one of the listed choices. With no field set, pass."""

    verb: ClassVar[str] = "choose"
    """The record keyword `choose`."""
    __match_args__: Final = ("option", "seat", "sector", "stack", "position", "piece", "element")

    def __init__(
        self,
        option: SupportsIndex = 0,
        seat: str = "",
        sector: str = "",
        stack: SupportsIndex = 0,
        position: SupportsIndex = 0,
        piece: Piece | None = None,
        element: SupportsIndex | str | FactionElement | None = None,
    ) -> None:
        """Set only the fields that the step asks for."""
        self.option: Final = _require_int("option", option)
        """The number of a `choose` step's option, from 1, or 0."""
        self.seat: Final = seat
        """The chosen opponent, or the owner of `element`. Empty if unused."""
        self.sector: Final = sector
        """The chosen sector, or the sector of `stack`. Empty if unused."""
        self.stack: Final = _require_int("stack", stack)
        """The chosen stack's number in `sector`, from 1, or 0."""
        self.position: Final = _require_int("position", position)
        """The chosen agent's position in `stack`, from 1, or 0."""
        self.piece: Final = piece
        """The agent that a `reinforce` step adds, or `None`."""
        self.element: Final[ElementId | None] = (
            None if element is None else _require_element(element)
        )
        """The chosen card, marker or faction element of `seat`, or `None`."""

    def __eq__(self, other: object) -> bool:
        """Compare the most selective fields first, since a choice is searched for in a list."""
        if not isinstance(other, Choose):
            return False
        is_equal = self.option == other.option and self.position == other.position
        is_equal = is_equal and self.seat == other.seat and self.sector == other.sector
        return is_equal and (self is other or self._get_field_values() == other._get_field_values())

    def __hash__(self) -> int:
        return hash(self._get_field_values())

    def _get_field_values(self) -> tuple[object, ...]:
        location = (self.sector, self.stack, self.position)
        return (self.option, self.seat, *location, self.piece, self.element)

    def _to_tokens(self) -> list[str]:
        tokens = [f"option:{self.option}"] if self.option else []
        tokens += [f"seat:{self.seat}"] if self.seat else []
        if self.position:
            tokens.append(f"agent:{self.sector}/{self.stack}/{self.position}")
        elif self.stack:
            tokens.append(f"stack:{self.sector}/{self.stack}")
        elif self.sector:
            tokens.append(f"sector:{self.sector}")
        tokens += [] if self.piece is None else [f"piece:{self.piece.value}"]
        tokens += [] if self.element is None else [format_element_id(self.element)]
        return tokens or ["none"]


PASS: Final = Choose()


@mypyc_attr(acyclic=True)
class TradeAction(Action):
    """The base class of trade actions, which any seat may play at any time (R19)."""

    def __init__(self, seat: str) -> None:
        """Address the action to `seat`."""
        self.seat: Final = seat
        """The other party's seat."""


@mypyc_attr(acyclic=True)
class Offer(TradeAction):
    """Offer `seat` a trade, replacing any open offer to them."""

    verb: ClassVar[str] = "offer"
    """The record keyword `offer`."""
    __match_args__: Final = ("seat", "give", "get")

    def __init__(self, seat: str, give: Goods = NO_GOODS, get: Goods = NO_GOODS) -> None:
        """Raise `TypeError` if a count or a card number is not an integer."""
        super().__init__(seat)
        self.give: Final = _require_goods("give", give)
        """The goods that the maker would give."""
        self.get: Final = _require_goods("get", get)
        """The goods that the maker would receive."""

    def _to_tokens(self) -> list[str]:
        return [self.seat, "give", *_goods_to_tokens(self.give), "get", *_goods_to_tokens(self.get)]


@mypyc_attr(acyclic=True)
class Accept(TradeAction):
    """Accept the open offer from `seat`."""

    verb: ClassVar[str] = "accept"
    """The record keyword `accept`."""
    __match_args__: Final = ("seat", "offer_id")

    def __init__(self, seat: str, offer_id: SupportsIndex | None = None) -> None:
        """Raise `TypeError` if `offer_id` is neither an integer nor `None`."""
        super().__init__(seat)
        self.offer_id: Final = None if offer_id is None else _require_int("offer_id", offer_id)
        """If set, the action is refused unless the open offer has this id."""

    def _to_tokens(self) -> list[str]:
        return [self.seat]


@mypyc_attr(acyclic=True)
class Decline(TradeAction):
    """Decline the open offer from `seat`."""

    verb: ClassVar[str] = "decline"
    """The record keyword `decline`."""
    __match_args__: Final = ("seat",)


@mypyc_attr(acyclic=True)
class Withdraw(TradeAction):
    """Withdraw the open offer to `seat`."""

    verb: ClassVar[str] = "withdraw"
    """The record keyword `withdraw`."""
    __match_args__: Final = ("seat",)


def format_element_id(element: ElementId) -> str:
    """Format `element` in record notation: `card:7`, `marker:harbour` or `faction`."""
    if isinstance(element, str):
        return f"marker:{element}"
    return f"card:{element}" if isinstance(element, int) else "faction"


def _goods_to_tokens(goods: Goods) -> list[str]:
    tokens = [f"{name}:{count}" for name, count in goods.pieces.counts().items()]
    tokens += [format_element_id(card) for card in goods.cards]
    tokens += [format_element_id(sector) for sector in goods.markers]
    if goods.administrator:
        tokens.append("administrator")
    return tokens or ["nothing"]
