"""The entries of a match's log, stored as JSON, with actions in record notation.

This is a stored format. Each tag and key is declared explicitly, and none may change or be removed.
A field may be added with a default. Times are epoch milliseconds, and tokens are hashes.
"""

from typing import Any, Final, Literal

import msgspec
from msgspec import field

from diktat_engine import Action, TradeAction
from diktat_engine.packs import Translation
from diktat_engine.records import parse_action

HandoverReason = Literal["timeouts", "resigned", "operator"]
AbortReason = Literal["cancelled", "abandoned", "operator"]


class Occupant(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The occupant of a seat: a player with a token, a house bot, or a bot replacing a player."""

    seat: str = field(name="seat")
    name: str = field(name="name")
    token: str = field(name="token", default="")
    bot: str = field(name="bot", default="")
    reclaimable: bool = field(name="reclaimable", default=False)
    wait_until: int | None = field(name="wait_until", default=None)
    """The time at which this player stops waiting for others, and house bots fill the lobby."""
    player: str = field(name="player", default="")
    """The id of a named player."""
    spare_token: str = field(name="spare_token", default="")
    """A named player's second token, in logs from 0.2.0. Later ones are in `player_tokens`."""


class Entry(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    omit_defaults=True,
    gc=False,
    tag_field="is",
):
    at: int = field(name="at")
    request: str = field(name="request", default="")
    """The idempotency key of the call that wrote this entry."""

    @property
    def kind(self) -> str:
        """The stored tag."""
        return str(self.__struct_config__.tag)


class Created(Entry, tag="created", frozen=True, kw_only=True):
    """The first entry: the match's settings, and the house bots that are seated at creation."""

    pack: str = field(name="pack")
    """The pack's digest."""
    revision: int = field(name="revision")
    rules: dict[str, int | bool] = field(name="rules")
    deck: tuple[int, ...] = field(name="deck")
    table_size: int = field(name="table_size")
    name: str = field(name="name", default="")
    host: str = field(name="host", default="")
    invitation: str = field(name="invitation", default="")
    """The scope of an unlisted match's invitations or, up to 0.2.0, its only invitation."""
    time_limit: int = field(name="time_limit", default=0)
    bot_pace: int = field(name="bot_pace", default=0)
    start_when_full: bool = field(name="start_when_full", default=False)
    chosen_deck: bool = field(name="chosen_deck", default=False)
    bots: tuple[Occupant, ...] = field(name="bots", default=())
    kept_seats: tuple[str, ...] = field(name="kept_seats", default=())
    """For a rematch, the seats of the previous match, which house bots fill first."""
    account: str = field(name="account", default="")
    """For an anonymous creator, the account that is charged for house bots and log size."""
    ladder: str = field(name="ladder", default="")
    creator: str = field(name="creator", default="")
    """The account id of a caller that is not anonymous. Its matches share one house bot queue."""
    host_player: str = field(name="host_player", default="")
    """The id of the player with whose key the match was created."""


class Joined(Entry, tag="joined", frozen=True):
    occupant: Occupant = field(name="occupant")
    queued: bool = field(name="queued", default=False)


class Left(Entry, tag="left", frozen=True):
    seat: str = field(name="seat")


class Started(Entry, tag="started", frozen=True):
    pass


class Acted(Entry, tag="acted", frozen=True):
    seat: str = field(name="seat")
    action: Action = field(name="action")
    timed_out: bool = field(name="timed_out", default=False)
    stood_in: bool = field(name="stood_in", default=False)
    """Whether the fallback bot chose the action, because the house bot failed or had no worker."""


class Talked(Entry, tag="talked", frozen=True):
    seat: str = field(name="seat")
    text: str = field(name="text")
    to: str | None = field(name="to", default=None)
    translations: tuple[Translation, ...] = field(name="translations", default=())


class HandedOver(Entry, tag="handedover", frozen=True):
    seat: str = field(name="seat")
    bot: str = field(name="bot")
    reason: HandoverReason = field(name="reason")


class Reclaimed(Entry, tag="reclaimed", frozen=True):
    seat: str = field(name="seat")


class ClockRestarted(Entry, tag="clockrestarted", frozen=True):
    pass


class Aborted(Entry, tag="aborted", frozen=True):
    reason: AbortReason = field(name="reason")


def is_negotiation(entry: Entry) -> bool:
    """Return whether `entry` is talk or a trade, which may be hidden from other seats."""
    is_trade = isinstance(entry, Acted) and isinstance(entry.action, TradeAction)
    return is_trade or isinstance(entry, Talked)


def is_excluded_from_replays(entry: Entry) -> bool:
    """Return whether `entry` is a whisper, or talk that was erased with its player."""
    return isinstance(entry, Talked) and (entry.to is not None or not entry.text)


def _decode_action(_: type, text: Any) -> Action:
    return parse_action(text)


_ENCODER: Final = msgspec.json.Encoder(enc_hook=str)
_DECODER: Final = msgspec.json.Decoder(
    Created
    | Joined
    | Left
    | Started
    | Acted
    | Talked
    | HandedOver
    | Reclaimed
    | ClockRestarted
    | Aborted,
    dec_hook=_decode_action,
)


def encode_entry(entry: Entry) -> str:
    return _ENCODER.encode(entry).decode()


def decode_entry(encoded_entry: bytes) -> Entry:
    entry: Entry = _DECODER.decode(encoded_entry)
    return entry
