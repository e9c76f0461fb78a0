"""Events that the host emits and the rules do not: talk, timeouts and seat handovers."""

from dataclasses import dataclass
from enum import Enum, auto

from diktat_engine.model.talk import Talked

__all__ = [
    "AbortReason",
    "ClockRestarted",
    "HandoverReason",
    "MatchAborted",
    "SeatHandedToBot",
    "SeatReclaimed",
    "TableEvent",
    "Talked",
    "TimedOut",
]


@dataclass(frozen=True)
class TimedOut:
    """A seat's time limit expired. The following events are those of its default action."""

    seat: str
    """The seat that timed out."""


class HandoverReason(Enum):
    """Why a bot took over a seat."""

    TIMEOUTS = auto()
    """The player timed out too many times."""
    RESIGNED = auto()
    """The player resigned."""
    OPERATOR = auto()
    """The server's operator removed the player."""


@dataclass(frozen=True)
class SeatHandedToBot:
    """A house bot took over a player's seat."""

    seat: str
    """The seat that the bot now plays."""
    bot: str
    """The house bot's name."""
    reason: HandoverReason
    """The cause of the handover."""


@dataclass(frozen=True)
class SeatReclaimed:
    """A player who had timed out took their seat back from the bot."""

    seat: str
    """The reclaimed seat."""


@dataclass(frozen=True)
class ClockRestarted:
    """The pending choice's deadline was reset after a server outage."""


class AbortReason(Enum):
    """Why a match ended without a result."""

    CANCELLED = auto()
    """The match was cancelled."""
    ABANDONED = auto()
    """The match expired after inactivity."""
    OPERATOR = auto()
    """The server's operator ended the match."""


@dataclass(frozen=True)
class MatchAborted:
    """The match has ended without a result."""

    reason: AbortReason
    """The cause of the abort."""


TableEvent = Talked | TimedOut | SeatHandedToBot | SeatReclaimed | ClockRestarted | MatchAborted
