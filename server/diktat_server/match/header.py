"""The part of a match that rarely changes: its settings, seats and state."""

from functools import cached_property, lru_cache
from typing import Final

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import DecodeError
from msgspec import Struct
from msgspec.structs import replace

from diktat.v1 import table_events_pb2
from diktat.v1.match_pb2 import MatchInfo, MatchState, SeatInfo
from diktat_engine import Reason, Rules
from diktat_engine.packs import Pack
from diktat_server.errors import RpcError, sanitize_text
from diktat_server.match.entries import AbortReason, Created, Occupant
from diktat_server.store.base import Listing, MatchRow, State
from diktat_wire.packs import encode_rules
from diktat_wire.steps import to_timestamp

STATE_NUMBERS: Final = {state: MatchState.Value(f"MATCH_STATE_{state.name}") for state in State}

_encode_rules_cached: Final = lru_cache(maxsize=64)(encode_rules)


class MatchHeader(Struct, frozen=True, dict=True):
    id: str
    created: Created
    pack: Pack
    rules: Rules
    seats: tuple[Occupant, ...]
    state: State = State.LOBBY
    departed: tuple[str, ...] = ()
    """The token hashes of players who left the lobby. They are permanently invalid."""
    started_at: int | None = None
    ended_at: int | None = None
    forfeits: tuple[str, ...] = ()
    """The seats that have forfeited so far, earliest first."""
    winners: tuple[str, ...] = ()
    abort_reason: AbortReason | None = None

    @property
    def fill_at(self) -> int | None:
        """The time at which house bots fill the lobby's empty seats, if any."""
        if self.state is not State.LOBBY:
            return None
        return min([seat.wait_until for seat in self.seats if seat.wait_until], default=None)

    @property
    def is_queue(self) -> bool:
        """Whether the match is a lobby that matchmaking fills."""
        return self.state is State.LOBBY and not self.created.host and not self.created.kept_seats

    @cached_property
    def bot_seats(self) -> dict[str, str]:
        """The name of the house bot, for each seat that has one."""
        return {occupant.seat: occupant.bot for occupant in self.seats if occupant.bot}

    @cached_property
    def has_move_timers(self) -> bool:
        """Whether a move can make the next task earlier, through a time limit or a house bot."""
        return bool(self.created.time_limit or self.bot_seats)

    def find_occupant_by_token(self, token_hash: str) -> Occupant | None:
        """Return the occupant whose token has the hash `token_hash`, if any."""
        for occupant in self.seats:
            if token_hash and (occupant.token == token_hash or occupant.spare_token == token_hash):
                return occupant
        return None

    def get_occupant(self, seat: str) -> Occupant:
        """Return the occupant of `seat`, or raise `UNKNOWN_SEAT`."""
        for occupant in self.seats:
            if occupant.seat == seat:
                return occupant
        seat = sanitize_text(seat)
        raise RpcError(Reason.UNKNOWN_SEAT, f"Nobody plays {seat} in this match.", seat=seat)

    def replace_occupant(self, occupant: Occupant) -> MatchHeader:
        """Return a copy in which `occupant` replaces the current occupant of its seat."""
        return replace(
            self,
            seats=tuple(occupant if other.seat == occupant.seat else other for other in self.seats),
        )

    def to_listing(self) -> Listing:
        return Listing(self.state, self.serialised_info, self.ended_at)

    def to_match_info(self) -> MatchInfo:
        return MatchInfo.FromString(self.serialised_info)

    @cached_property
    def serialised_info(self) -> bytes:
        """The serialised `MatchInfo`, built from public fields only: no tokens and no deck."""
        created, fill_at = self.created, self.fill_at
        abort_reason = self.abort_reason or "unspecified"
        return MatchInfo(
            id=self.id,
            name=created.name,
            state=STATE_NUMBERS[self.state],
            pack_id=self.pack.id,
            pack_digest=created.pack,
            rules=_encode_rules_cached(self.rules),
            table_size=created.table_size,
            seats=[
                SeatInfo(
                    seat=occupant.seat,
                    name=occupant.name,
                    house_bot=occupant.bot or None,
                    reclaimable=occupant.reclaimable,
                    player_id=occupant.player,
                )
                for occupant in self.seats
            ],
            time_limit=encode_duration(created.time_limit) if created.time_limit else None,
            bot_pace=encode_duration(created.bot_pace) if created.bot_pace else None,
            unlisted=bool(created.invitation),
            start_when_full=created.start_when_full,
            chosen_deck=created.chosen_deck,
            create_time=to_timestamp(created.at),
            start_time=to_timestamp(self.started_at) if self.started_at else None,
            end_time=to_timestamp(self.ended_at) if self.ended_at else None,
            fill_time=to_timestamp(fill_at) if fill_at else None,
            winners=self.winners,
            ladder_id=created.ladder,
            abort_reason=table_events_pb2.AbortReason.Value(f"ABORT_REASON_{abort_reason.upper()}"),
        ).SerializeToString()


def decode_match_info(row: MatchRow) -> MatchInfo:
    """Return the `MatchInfo` of `row`, or only its id and state if it cannot be decoded."""
    try:
        match = MatchInfo.FromString(row.info)
    except DecodeError, TypeError:  # One damaged row must not fail the whole page.
        match = MatchInfo(id=row.id)
    match.state = STATE_NUMBERS[row.state]
    return match


def encode_duration(milliseconds: int) -> Duration:
    return Duration(seconds=milliseconds // 1000, nanos=milliseconds % 1000 * 1_000_000)
