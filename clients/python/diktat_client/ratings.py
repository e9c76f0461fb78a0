"""Value types for players, ladders and results."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from diktat.v1 import ladder_pb2, players_pb2, results_pb2
from diktat_client.matches import get_datetime


@dataclass(frozen=True)
class PlayerInfo:
    """A registered player or a house bot."""

    id: str
    """The player's permanent id."""
    name: str
    """The display name. Empty once the player is deleted."""
    kind: str
    """`person`, `bot` or `house_bot`."""
    owner_id: str
    """The id of a bot's owner. A player without an owner has its own id here."""
    create_time: datetime | None
    """When the player was registered."""
    banned: bool
    """Whether the operator has banned the player."""

    @classmethod
    def from_message(cls, message: results_pb2.Player) -> Self:
        """Convert from the protobuf message."""
        kind = _get_enum_name(results_pb2.PlayerKind, message.kind, "PLAYER_KIND_")
        created = get_datetime(message, "create_time")
        return cls(message.id, message.name, kind, message.owner_id, created, message.banned)


@dataclass(frozen=True)
class NewPlayer:
    """A newly registered player, with its key."""

    player: PlayerInfo
    """The registered player."""
    key: str = field(repr=False)
    """The secret to pass as `player_key`. Save it: the server stores only its hash."""


@dataclass(frozen=True)
class RatingInfo:
    """A player's rating on one ladder."""

    value: float
    """The estimated strength. The house bot `heuristic` is fixed at 1500."""
    uncertainty: float
    """The standard deviation of `value`."""
    provisional: bool
    """Whether `uncertainty` is too high for the player to be ranked."""

    def __str__(self) -> str:
        spread = f" ± {self.uncertainty:.0f}" if self.uncertainty else ""
        return f"{self.value:.0f}{spread}{'?' if self.provisional else ''}"


@dataclass(frozen=True)
class FactionResults:
    """A player's results with one faction on one ladder."""

    faction: str
    """The faction's id."""
    games: int
    """The number of rated matches."""
    wins: int
    """The number of first places."""


@dataclass(frozen=True)
class LadderStanding:
    """A player's rating and results on one ladder."""

    ladder_id: str
    """The ladder's id."""
    player: PlayerInfo
    """The player."""
    rating: RatingInfo
    """The current rating."""
    games: int
    """The number of rated matches. A house bot counts each of its seats."""
    wins: int
    """The number of first places."""
    factions: tuple[FactionResults, ...]
    """The results by faction."""
    rank: int
    """The rank, from 1. It is 0 if provisional or without a game, and outside `standings`."""

    @classmethod
    def from_message(cls, message: players_pb2.LadderStanding) -> Self:
        """Convert from the protobuf message."""
        return cls(
            ladder_id=message.ladder_id,
            player=PlayerInfo.from_message(message.player),
            rating=_decode_rating(message.rating),
            games=message.games,
            wins=message.wins,
            factions=tuple([FactionResults(f.faction, f.games, f.wins) for f in message.factions]),
            rank=message.rank,
        )


@dataclass(frozen=True)
class PlayerProfile:
    """A player with its standings and bots."""

    player: PlayerInfo
    """The player."""
    standings: tuple[LadderStanding, ...]
    """The player's standing on each ladder, the most played first."""
    bots: tuple[PlayerInfo, ...]
    """The bots that the player owns."""


@dataclass(frozen=True)
class LadderInfo:
    """A ladder's settings and state."""

    id: str
    """The ladder's id."""
    name: str
    """The display name."""
    pack_id: str
    """The id of its pack."""
    pack_digest: str
    """The digest that identifies the exact content of its pack."""
    table_size: int
    """The number of seats in each match."""
    time_limit: float
    """The seconds allowed for each choice."""
    max_wait: float
    """The seconds that a player waits for opponents with similar ratings."""
    by_invitation: bool
    """Whether a player's first entry requires the invitation."""
    end_time: datetime | None
    """When pairing stops, or `None` if it never does."""
    owner_id: str
    """The id of the player who created it. Empty for the operator."""
    matches: int
    """The number of its matches that have ended."""
    rebuilding: bool
    """Whether its ratings are being recomputed, so that its standings are incomplete."""
    house_bots: bool
    """Whether house bots fill empty seats after `max_wait`."""
    public_records: bool
    """Whether anyone may read its matches' records, and not only its members."""
    invitation: str = field(default="", repr=False)
    """The invitation code. Empty unless the caller is the owner or the operator."""

    @classmethod
    def from_message(cls, message: ladder_pb2.Ladder, invitation: str = "") -> Self:
        """Convert from the protobuf message."""
        return cls(
            id=message.id,
            name=message.name,
            pack_id=message.pack_id,
            pack_digest=message.pack_digest,
            table_size=message.table_size,
            time_limit=message.time_limit.ToNanoseconds() / 1e9,
            max_wait=message.max_wait.ToNanoseconds() / 1e9,
            by_invitation=message.by_invitation,
            end_time=get_datetime(message, "end_time"),
            owner_id=message.owner_id,
            matches=message.matches,
            rebuilding=message.rebuilding,
            house_bots=message.house_bots,
            public_records=message.public_records,
            invitation=invitation,
        )


@dataclass(frozen=True)
class LadderStandings:
    """The standings of a ladder."""

    ladder: LadderInfo
    """The ladder's settings and state."""
    standings: tuple[LadderStanding, ...]
    """The ranked players, best first, then the unranked by rating. House bots are included."""
    house_bots: tuple[LadderStanding, ...]
    """The standings of all house bots, regardless of `limit`."""


@dataclass(frozen=True)
class SeatResult:
    """One seat's result in a match."""

    seat: str
    """The seat, which is the id of its faction."""
    name: str
    """The display name of its player."""
    player_id: str
    """The id of its player or house bot. Empty for an anonymous player."""
    place: int
    """The finishing place, from 1, with forfeits last. 0 if the match was aborted."""
    vp: int
    """The final victory points."""
    pp: int
    """The final PP."""
    forfeited: bool
    """Whether a house bot took the seat after a resignation, timeouts or a removal."""
    before: RatingInfo | None
    """The player's rating before a rated match, or `None`."""
    after: RatingInfo | None
    """The player's rating after a rated match, or `None`."""


@dataclass(frozen=True)
class MatchResult:
    """The result of an ended match."""

    match_id: str
    """The match's id."""
    ladder_id: str
    """The id of the ladder that created the match, or empty."""
    pack_id: str
    """The id of its pack."""
    end_time: datetime | None
    """When the match ended."""
    seats: tuple[SeatResult, ...]
    """Each seat's result, clockwise."""
    rated: bool
    """Whether the match counts for ratings."""
    unrated_reason: str
    """For a ladder's match that is not rated: `aborted`, `weakened_bot` or `voided`."""

    def seat(self, seat: str) -> SeatResult:
        """Return the entry of `seats` for `seat`. Raises `KeyError` if there is none."""
        for result in self.seats:
            if result.seat == seat:
                return result
        raise KeyError(seat)

    @classmethod
    def from_message(cls, message: results_pb2.MatchResult) -> Self:
        """Convert from the protobuf message."""
        reason = _get_enum_name(
            results_pb2.UnratedReason, message.unrated_reason, "UNRATED_REASON_"
        )
        return cls(
            match_id=message.match_id,
            ladder_id=message.ladder_id,
            pack_id=message.pack_id,
            end_time=get_datetime(message, "end_time"),
            seats=tuple(map(_decode_seat_result, message.seats)),
            rated=message.rated,
            unrated_reason=reason,
        )


def _decode_seat_result(seat: results_pb2.SeatResult) -> SeatResult:
    before = _decode_rating(seat.before) if seat.HasField("before") else None
    after = _decode_rating(seat.after) if seat.HasField("after") else None
    score = (seat.place, seat.vp, seat.pp, seat.forfeited)
    return SeatResult(seat.seat, seat.name, seat.player_id, *score, before, after)


def _decode_rating(message: results_pb2.Rating) -> RatingInfo:
    return RatingInfo(message.value, message.uncertainty, message.provisional)


def _get_enum_name(enum: Any, number: int, prefix: str) -> str:
    """Return the lowercase name of value `number` without `prefix`. Empty if 0 or unknown."""
    enum_value = enum.DESCRIPTOR.values_by_number.get(number) if number else None
    return str(enum_value.name).removeprefix(prefix).lower() if enum_value else ""
