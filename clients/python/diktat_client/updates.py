"""The items of a match stream. Each part is decoded to engine values on first access."""

from dataclasses import dataclass
from datetime import datetime

from diktat.v1 import updates_pb2
from diktat_client.errors import ClientError
from diktat_client.matches import MatchInfo, get_datetime
from diktat_engine import Choices, Rules, View, events
from diktat_engine.model.table_events import TableEvent
from diktat_engine.packs import Pack
from diktat_wire.choices import decode_choices
from diktat_wire.events import decode_event
from diktat_wire.views import decode_view

Event = events.Event | TableEvent
"""A game event (`diktat_engine.events`), or a table event such as talk or a timeout."""


class Prompt:
    """A choice that a seat must make."""

    __slots__ = ("_choices", "id", "message")

    def __init__(self, message: updates_pb2.Prompt) -> None:
        """Wrap a protobuf `Prompt`."""
        self.message = message
        """The protobuf message."""
        self.id = message.id
        """The seat's prompt number, from 1. A trade may change `choices` but not `id`."""
        self._choices: Choices | None = None

    @property
    def choices(self) -> Choices:
        """The legal actions."""
        if self._choices is None:
            self._choices = decode_choices(self.message.choices)
        return self._choices

    @property
    def deadline(self) -> datetime | None:
        """When the server plays the default action, by its own clock. `None` without a clock."""
        return get_datetime(self.message, "deadline")

    def __repr__(self) -> str:
        return f"<Prompt {self.id}: {self.choices.question.name}>"


class Update:
    """One step of a match, as visible to one viewer."""

    __slots__ = ("_events", "_pack", "_rules", "_view", "cursor", "message", "prompt")

    def __init__(self, message: updates_pb2.Update, pack: Pack, rules: Rules) -> None:
        """Wrap a protobuf `Update` of a match with `pack` and `rules`."""
        self.message = message
        """The protobuf message."""
        self.cursor = message.cursor
        """The viewer's update number, from 1 and without gaps."""
        self.prompt = Prompt(message.prompt) if message.HasField("prompt") else None
        """The seat's pending prompt after this step, or `None`."""
        self._pack = pack
        self._rules = rules
        self._events: tuple[Event, ...] | None = None
        self._view: View | None = None

    @property
    def tag(self) -> int:
        """A checksum that distinguishes updates with the same cursor after a restore."""
        return self.message.tag

    @property
    def events(self) -> tuple[Event, ...]:
        """The step's events in order, without kinds that are newer than this SDK."""
        if self._events is None:
            self._events = tuple(filter(None, map(decode_event, self.message.events)))
        return self._events

    @property
    def view(self) -> View | None:
        """The viewer's view after the step, or `None` if the update has none."""
        if self._view is None and self.message.HasField("view"):
            self._view = decode_view(self.message.view, self._pack, self._rules)
        return self._view

    @property
    def deadline(self) -> datetime | None:
        """When the pending choice of any seat times out. `None` without a clock."""
        return get_datetime(self.message, "deadline")

    def __repr__(self) -> str:
        return f"<Update {self.cursor}>"


@dataclass(frozen=True)
class Presence:
    """The connection state of the seats, sent if the table was opened with `presence=True`."""

    seats: tuple[str, ...]
    """The seats that have a stream open, clockwise."""


@dataclass(frozen=True)
class Disconnected:
    """The stream failed, and the SDK is reconnecting. No update will be missed."""

    error: ClientError
    """The failure."""


@dataclass(frozen=True)
class Reconnected:
    """The stream is open again."""


Item = Update | MatchInfo | Presence | Disconnected | Reconnected
"""The types that a table yields. Ignore unknown types: a later release may add some."""
