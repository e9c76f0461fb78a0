"""The Python SDK: blocking and asyncio clients for a Diktat server.

The names that this module exports are the public API. Views, choices, actions and game events are
`diktat_engine` types.
"""

from diktat_client.addresses import DEFAULT_SERVER, Link, parse_address
from diktat_client.blocking import Client, Table
from diktat_client.bot_runner import Result
from diktat_client.client import AsyncClient
from diktat_client.errors import ClientError, Refused, Unavailable
from diktat_client.ladder_runner import LadderResult
from diktat_client.matches import (
    Lobby,
    MatchInfo,
    MatchRef,
    MatchState,
    PackSummary,
    Record,
    SeatInfo,
    ServerInfo,
    Ticket,
)
from diktat_client.ratings import (
    FactionResults,
    LadderInfo,
    LadderStanding,
    LadderStandings,
    MatchResult,
    NewPlayer,
    PlayerInfo,
    PlayerProfile,
    RatingInfo,
    SeatResult,
)
from diktat_client.reasons import ErrorReason
from diktat_client.table import AsyncTable
from diktat_client.updates import Disconnected, Event, Item, Presence, Prompt, Reconnected, Update
from diktat_engine import Talk
from diktat_engine.model.table_events import (
    AbortReason,
    ClockRestarted,
    HandoverReason,
    MatchAborted,
    SeatHandedToBot,
    SeatReclaimed,
    Talked,
    TimedOut,
)

__all__ = [
    "DEFAULT_SERVER",
    "AbortReason",
    "AsyncClient",
    "AsyncTable",
    "Client",
    "ClientError",
    "ClockRestarted",
    "Disconnected",
    "ErrorReason",
    "Event",
    "FactionResults",
    "HandoverReason",
    "Item",
    "LadderInfo",
    "LadderResult",
    "LadderStanding",
    "LadderStandings",
    "Link",
    "Lobby",
    "MatchAborted",
    "MatchInfo",
    "MatchRef",
    "MatchResult",
    "MatchState",
    "NewPlayer",
    "PackSummary",
    "PlayerInfo",
    "PlayerProfile",
    "Presence",
    "Prompt",
    "RatingInfo",
    "Reconnected",
    "Record",
    "Refused",
    "Result",
    "SeatHandedToBot",
    "SeatInfo",
    "SeatReclaimed",
    "SeatResult",
    "ServerInfo",
    "Table",
    "Talk",
    "Talked",
    "Ticket",
    "TimedOut",
    "Unavailable",
    "Update",
    "parse_address",
]
