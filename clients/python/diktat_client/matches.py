"""Value types for matches, packs and servers, and the handles that give access to a match."""

import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple, Self

from diktat.v1 import match_pb2, table_events_pb2
from diktat_client.addresses import Link, check_match_id
from diktat_engine import DiktatError, Rules
from diktat_engine.model.table_events import AbortReason
from diktat_engine.packs import parse_pack
from diktat_engine.records import save_record
from diktat_wire.packs import decode_rules


class MatchState(Enum):
    """The lifecycle state of a match."""

    UNSPECIFIED = match_pb2.MATCH_STATE_UNSPECIFIED
    """A state that is newer than this SDK."""
    LOBBY = match_pb2.MATCH_STATE_LOBBY
    """Players are joining."""
    RUNNING = match_pb2.MATCH_STATE_RUNNING
    """The game is in progress."""
    FINISHED = match_pb2.MATCH_STATE_FINISHED
    """The game was played to its end."""
    ABORTED = match_pb2.MATCH_STATE_ABORTED
    """The match ended without a result."""
    DAMAGED = match_pb2.MATCH_STATE_DAMAGED
    """The match's log cannot be read. Only the admin service lists such a match."""

    @classmethod
    def _missing_(cls, value: object) -> MatchState:
        return cls.UNSPECIFIED


@dataclass(frozen=True)
class SeatInfo:
    """An occupied seat of a match."""

    seat: str
    """The seat, which is the id of its faction."""
    name: str
    """The display name of its player or house bot."""
    house_bot: str | None
    """The house bot that currently plays the seat, or `None`."""
    reclaimable: bool
    """Whether `house_bot` replaces a player who timed out and may reclaim the seat."""
    player_id: str = ""
    """The id of the registered player in the seat. Empty for a guest or a house bot."""

    @classmethod
    def from_message(cls, message: match_pb2.SeatInfo) -> Self:
        """Convert from the protobuf message."""
        house_bot = message.house_bot or None
        return cls(message.seat, message.name, house_bot, message.reclaimable, message.player_id)


@dataclass(frozen=True)
class MatchInfo:
    """The settings, seats and state of a match."""

    id: str
    """The match's id. It is not a secret."""
    name: str
    """The title that the host gave it."""
    state: MatchState
    """The lifecycle state."""
    pack_id: str
    """The id of its pack."""
    pack_digest: str
    """The digest that identifies the exact content of its pack."""
    rules: Rules
    """All of its rule options."""
    table_size: int
    """The number of seats. The host may start with fewer occupied."""
    seats: tuple[SeatInfo, ...]
    """The occupied seats, clockwise."""
    time_limit: float | None
    """The seconds allowed for each choice, or `None` without a clock."""
    bot_pace: float | None
    """The seconds that a house bot waits before each move, or `None`."""
    unlisted: bool
    """Whether access requires an invitation."""
    start_when_full: bool
    """Whether the game starts when the last seat is taken."""
    chosen_deck: bool
    """Whether the host chose the seed or the deck, and so may know the card order."""
    create_time: datetime | None
    """When the match was created."""
    start_time: datetime | None
    """When the game began, or `None`."""
    end_time: datetime | None
    """When the match finished or was aborted, or `None`."""
    fill_time: datetime | None
    """When house bots fill the empty seats of a queue or rematch lobby, or `None`."""
    winners: tuple[str, ...]
    """The seats in first place. Empty unless the match has finished."""
    abort_reason: AbortReason | None
    """Why the match was aborted, or `None`."""
    ladder_id: str = ""
    """The id of the ladder that created the match, or empty."""

    @property
    def over(self) -> bool:
        """Whether the match has finished or was aborted."""
        return self.state in (MatchState.FINISHED, MatchState.ABORTED)

    def seat(self, seat: str) -> SeatInfo:
        """Return the entry of `seats` for `seat`. Raises `KeyError` if it is unoccupied."""
        for info in self.seats:
            if info.seat == seat:
                return info
        raise KeyError(seat)

    @classmethod
    def from_message(cls, message: match_pb2.MatchInfo) -> Self:
        """Convert from the protobuf message."""
        abort = table_events_pb2.AbortReason.DESCRIPTOR.values_by_number.get(message.abort_reason)
        return cls(
            id=message.id,
            name=message.name,
            state=MatchState(message.state),
            pack_id=message.pack_id,
            pack_digest=message.pack_digest,
            rules=decode_rules(message.rules),
            table_size=message.table_size,
            seats=tuple(map(SeatInfo.from_message, message.seats)),
            time_limit=_get_seconds(message, "time_limit"),
            bot_pace=_get_seconds(message, "bot_pace"),
            unlisted=message.unlisted,
            start_when_full=message.start_when_full,
            chosen_deck=message.chosen_deck,
            create_time=get_datetime(message, "create_time"),
            start_time=get_datetime(message, "start_time"),
            end_time=get_datetime(message, "end_time"),
            fill_time=get_datetime(message, "fill_time"),
            winners=tuple(message.winners),
            abort_reason=AbortReason.__members__.get(
                abort.name.removeprefix("ABORT_REASON_") if abort else ""
            ),
            ladder_id=message.ladder_id,
        )


@dataclass(frozen=True)
class Lobby:
    """The host's handle to a match. The host has no seat until they call `join`."""

    link: Link
    """The link to share with other players."""
    token: str = field(repr=False)
    """The host token. Keep it secret."""

    @property
    def match_id(self) -> str:
        """The match's id."""
        return self.link.match_id


@dataclass(frozen=True)
class Ticket:
    """A player's handle to a seat. Save its three fields to resume from any process."""

    match_id: str
    """The match's id."""
    seat: str
    """The seat, which is the id of its faction."""
    token: str = field(repr=False)
    """The seat token. Keep it secret: whoever has it can play the seat."""


MatchRef = Ticket | Lobby | Link | MatchInfo | str
"""Any value that identifies a match. A string is a match id or a link."""


class MatchAccess(NamedTuple):
    """The id and credentials with which a call accesses a match."""

    match_id: str
    token: str = ""
    invitation: str = ""

    def __repr__(self) -> str:
        return f"Access({self.match_id!r})"


def resolve_access(match: MatchRef) -> MatchAccess:
    """Extract the match id, token and invitation from `match`."""
    match match:
        case Ticket():
            return MatchAccess(match.match_id, match.token)
        case Lobby():
            return MatchAccess(match.match_id, match.token, match.link.invitation)
        case Link():
            return MatchAccess(match.match_id, "", match.invitation)
        case MatchInfo():
            return MatchAccess(match.id)
        case str() if "://" in match:
            return resolve_access(Link.parse(match))
        case str():
            return MatchAccess(check_match_id(match.strip()))
    raise DiktatError(
        f"match must be a Ticket, Lobby, Link, MatchInfo or str, got {type(match).__name__}."
    )


@dataclass(frozen=True)
class Record:
    """The record of an ended match."""

    text: str
    """The record, in the text format that `diktat replay` reads."""
    pack_toml: str = field(default="", repr=False)
    """The TOML source of the match's pack. Empty for a built-in pack."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the record to `path`, and its pack beside it unless the pack is built in."""
        if self.pack_toml:
            save_record(path, self.text, parse_pack(self.pack_toml))
        else:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(self.text.encode())


@dataclass(frozen=True)
class ServerInfo:
    """A server's version and capabilities."""

    version: str
    """The server's release, such as `0.3.0`."""
    house_bots: tuple[str, ...]
    """The names of its house bots."""
    api_key_required: bool
    """Whether `create_match` and `join_queue` require an API key."""
    grpc_port: int
    """The gRPC port. A proxy in front of the server may use another."""
    web_port: int
    """The port for browsers, or 0 if there is none."""


@dataclass(frozen=True)
class PackSummary:
    """A pack that the server offers."""

    id: str
    """The id to pass as `pack`."""
    name: str
    """The display name."""
    digest: str
    """The digest of the pack's content."""


def get_datetime(message: Any, name: str) -> datetime | None:
    """Return the timestamp field `name` of `message` in UTC, or `None` if it is unset."""
    return getattr(message, name).ToDatetime(UTC) if message.HasField(name) else None


def _get_seconds(message: Any, name: str) -> float | None:
    return getattr(message, name).ToNanoseconds() / 1e9 if message.HasField(name) else None
