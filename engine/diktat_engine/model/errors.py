"""The engine's exceptions. No message contains information that is hidden from its recipient."""

from enum import Enum, auto
from typing import Any


class Reason(Enum):
    """The reason code of a `Refusal`."""

    GAME_OVER = auto()
    """The game has ended."""
    NOT_YOUR_CHOICE = auto()
    """The game is not waiting for this seat."""
    WRONG_ACTION = auto()
    """The action's type does not answer the current question."""
    MALFORMED_ACTION = auto()
    """A field of the action is out of range or cannot be parsed."""
    UNKNOWN_SEAT = auto()
    """The match has no such seat."""
    UNKNOWN_SECTOR = auto()
    """The pack has no such sector."""
    SECTOR_CLOSED = auto()
    """The sector is closed, by the pack or by an effect."""
    SECTOR_FULL = auto()
    """The sector already holds `stacks_per_sector` stacks."""
    SECTOR_EMPTY = auto()
    """The sector has no stack to resolve."""
    EMPTY_TEAM = auto()
    """The team has no agent."""
    NOT_ENOUGH_PIECES = auto()
    """The player cannot pay the cost."""
    NO_SUCH_AGENT = auto()
    """There is no agent at that sector, stack and position."""
    OWN_AGENT = auto()
    """The strike targets the player's own agent."""
    ELEMENT_NOT_OWNED = auto()
    """The player does not own the card or marker."""
    NO_SUCH_ABILITY = auto()
    """The element has no ability of that kind."""
    ABILITY_USED = auto()
    """The ability is Used, or is spent for the game."""
    NO_SUCH_TROPHY = auto()
    """The card or marker is not available in the sector being resolved."""
    NO_FREE_SLOT = auto()
    """The player has no Influence slot for the marker."""
    NEEDLESS_CLEARING = auto()
    """`clear` is set although the marker has a slot."""
    NOT_ADMINISTRATOR = auto()
    """The player does not hold the Administrator token."""
    TRADING_OFF = auto()
    """The `trading` option is false."""
    OFFER_TO_SELF = auto()
    """The offer's receiver is its maker."""
    EMPTY_OFFER = auto()
    """Both halves of the offer are empty."""
    NO_SUCH_OFFER = auto()
    """There is no open offer between these seats."""
    OFFER_REPLACED = auto()
    """`offer_id` is not that of the open offer."""
    CONDITION_NOT_MET = auto()
    """The ability's condition is false, or the ability would have no effect."""
    NO_SUCH_OPTION = auto()
    """The `Choose` action is not among the listed choices."""


class DiktatError(Exception):
    """The base class of every error that invalid input causes."""


class Refusal(DiktatError):
    """An illegal action. The match is unchanged, and `str()` gives an English message."""

    def __init__(self, reason: Reason, message: str, facts: dict[str, str] | None = None) -> None:
        """Store `reason` and `facts`, with `message` as the exception's text."""
        super().__init__(message)
        self.reason = reason
        """The machine-readable reason code."""
        self.facts = facts or {}
        """The values that the message mentions, by name, so that a client can localize it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Refusal, (self.reason, str(self), self.facts)


def make_refusal(reason: Reason, template: str, **facts: object) -> Refusal:
    """Return a `Refusal` whose message is `template` formatted with `facts`."""
    values = {name: _sanitize_fact(str(fact)) for name, fact in facts.items()}
    return Refusal(reason, template.format(**values), values)


def _sanitize_fact(text: str) -> str:
    """Truncate `text`, which may be user input, and replace its control characters."""
    return "".join([character if character.isprintable() else "?" for character in text[:64]])


class SetupError(DiktatError):
    """The pack, seats, deck, options or revision of a set-up are invalid."""
