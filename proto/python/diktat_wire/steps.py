"""The state of a game after one step, and each viewer's update for that step.

Live streams, resumed streams and `diktat replay --as` all get their updates here, so they cannot
differ. Times are in milliseconds since the epoch.
"""

from collections.abc import Sequence
from typing import Final
from zlib import crc32

from google.protobuf.timestamp_pb2 import Timestamp

from diktat.v1.updates_pb2 import Prompt, Update
from diktat_engine import OMNISCIENT, SPECTATOR, Action, Match, Setup, TradeAction, View
from diktat_engine.events import Event, GameEnded
from diktat_engine.model.table_events import ClockRestarted, MatchAborted, TableEvent, TimedOut
from diktat_engine.model.visibility import select_event
from diktat_wire.choices import serialise_choices
from diktat_wire.events import serialise_event
from diktat_wire.framing import encode_field, get_length_delimited_tag, get_varint_tag
from diktat_wire.views import serialise_view

# The engine's `Notice`, widened to table events: (public event, private event, its recipients).
type _Notice = tuple[Event | TableEvent | None, Event | TableEvent | None, tuple[str, ...]]

_CURSOR: Final = get_varint_tag(Update.CURSOR_FIELD_NUMBER)
_EVENT: Final = get_length_delimited_tag(Update.EVENTS_FIELD_NUMBER)
_PROMPT: Final = get_length_delimited_tag(Update.PROMPT_FIELD_NUMBER)
_VIEW: Final = get_length_delimited_tag(Update.VIEW_FIELD_NUMBER)
_TAG: Final = get_varint_tag(Update.TAG_FIELD_NUMBER)
_PROMPT_ID: Final = get_varint_tag(Prompt.ID_FIELD_NUMBER)
_CHOICES: Final = get_length_delimited_tag(Prompt.CHOICES_FIELD_NUMBER)


class GameStep:
    """An immutable game state, so that a reader can hold one as its position in the match."""

    __slots__ = (
        "_notices",
        "_private_checksums",
        "_private_events",
        "_private_step_counts",
        "_prompt_ids",
        "_public_checksum",
        "_public_events",
        "_public_step_count",
        "_spectator_view",
        "_step_count",
        "game",
        "last_trade_at",
        "prompted_at",
        "result",
        "time_limit",
        "waiting",
    )

    def __init__(self, game: Match, notices: Sequence[_Notice], previous: GameStep | None) -> None:
        self.game = game
        self.waiting: tuple[str, ...] = game.waiting
        self.prompted_at: int = previous.prompted_at if previous else 0
        self.last_trade_at: int = previous.last_trade_at if previous else 0
        self.time_limit: int = previous.time_limit if previous else 0
        self.result: GameEnded | None = None  # The match's result, if this step ended the game.
        self._notices = notices
        self._spectator_view: bytes | None = None
        self._prompt_ids: dict[str, int] = previous._prompt_ids if previous else {}
        self._step_count: int = previous._step_count + 1 if previous else 1
        self._public_step_count: int = previous._public_step_count if previous else 0
        self._private_step_counts: dict[str, int] = (
            previous._private_step_counts if previous else {}
        )
        self._public_events = self._serialise_events(SPECTATOR)
        self._private_events = {
            seat: self._serialise_events(seat) for notice in notices for seat in notice[2]
        }
        # Running checksums of the public events, and of each seat's private events.
        self._public_checksum: int = crc32(
            self._public_events, previous._public_checksum if previous else 0
        )
        self._private_checksums: dict[str, int] = previous._private_checksums if previous else {}
        if self._private_events:
            checksums = self._private_checksums = self._private_checksums.copy()
            for seat, events in self._private_events.items():
                if events != self._public_events:
                    checksums[seat] = crc32(events, checksums.get(seat, 0) ^ self._public_checksum)
        if self._public_events:
            self._public_step_count += 1
        else:
            self._private_step_counts = _increment_counts(
                self._private_step_counts, tuple(self._private_events)
            )

    @staticmethod
    def create_initial(setup: Setup, at: int = 0, time_limit: int = 0) -> GameStep:
        """Return the first step of a game. A `time_limit` of 0 means no clock."""
        game = Match.begin(setup, narrated=True)
        step = GameStep(game, game.notices, None)
        step.prompted_at = at
        step.time_limit = time_limit
        step._prompt_ids = _increment_counts({}, game.waiting)
        if game.over:
            step._set_result(())
        return step

    def apply_action(
        self,
        seat: str,
        action: Action,
        at: int = 0,
        timed_out: bool = False,
        forfeits: tuple[str, ...] = (),
    ) -> GameStep:
        """Return the step that `action` leads to. Raises the engine's `Refusal`.

        If `action` ends the game, `forfeits` apply to `result`, to its event and to every view.
        """
        game = self.game.clone()
        game.apply(seat, action)
        notices: Sequence[_Notice] = game.notices
        if timed_out:
            notices = ((TimedOut(seat), None, ()), *notices)
        step = GameStep(game, notices, self)
        if not step.waiting:
            step._set_result(forfeits)
        if isinstance(action, TradeAction):
            step.last_trade_at = at
            # Trading the Administrator token moves the prompt, but keeps its deadline.
            if step.waiting != self.waiting:
                step._prompt_ids = _increment_counts(self._prompt_ids, step.waiting)
        elif len(self.waiting) == 1:  # Otherwise a bid: other seats keep their prompts.
            step._prompt_ids = _increment_counts(self._prompt_ids, step.waiting)
            step.prompted_at = at
        return step

    def apply_table_event(
        self, event: TableEvent, at: int, recipients: tuple[str, ...] = ()
    ) -> GameStep:
        """Return the step after `event`, visible to `recipients`, or to all if that is empty."""
        step = GameStep(
            self.game, ((None, event, recipients) if recipients else (event, None, ()),), self
        )
        step.waiting = () if isinstance(event, MatchAborted) else self.waiting
        if isinstance(event, ClockRestarted):
            step.prompted_at = at
        return step

    @property
    def deadline(self) -> int | None:
        return self.prompted_at + self.time_limit if self.time_limit and self.waiting else None

    def get_cursor(self, viewer: str) -> int:
        """Return the number of updates that `viewer` has had."""
        if viewer == OMNISCIENT:
            return self._step_count
        return self._public_step_count + self._private_step_counts.get(viewer, 0)

    def get_tag(self, viewer: str) -> int:
        """Return a nonzero checksum of the events visible to `viewer`, which leaks no secret."""
        return (self._public_checksum + self._private_checksums.get(viewer, 0)) % 0xFFFF_FFFF + 1

    def get_prompt_id(self, seat: str) -> int | None:
        """Return the id of the pending prompt of `seat`, or `None`."""
        return self._prompt_ids[seat] if seat in self.waiting else None

    def serialise_update(self, viewer: str, always_view: bool = True) -> bytes | None:
        """Serialise this step as an `Update`, or return `None` if it is hidden from `viewer`."""
        if viewer == OMNISCIENT:
            events = self._serialise_events(viewer)
        else:
            events = self._private_events.get(viewer, self._public_events)
        if not events:
            return None
        return self._build_update(viewer, events, always_view or not self.waiting)

    def get_events(self, viewer: str) -> list[Event | TableEvent]:
        """Return the events of this step that are visible to `viewer`."""
        events: list[Event | TableEvent] = []
        for notice in self._notices:
            event: Event | TableEvent | None = select_event(notice, viewer)
            if event is not None:
                events.append(event)
        return events

    def get_view(self, viewer: str) -> View:
        """Return the view of `viewer`, with the winners of `result` once the game is over."""
        view = self.game.view(viewer)
        return view if self.result is None else view._replace(winners=self.result.winners)

    def serialise_snapshot(self, viewer: str) -> bytes:
        """Serialise an `Update` with the cursor, prompt and view of `viewer`, and no events."""
        return self._build_update(viewer, b"", with_view=True)

    def _set_result(self, forfeits: tuple[str, ...]) -> None:
        """Replace the engine's `GameEnded` with the result, which has `forfeits` last.

        Tags stay checksums of the engine's event. Earlier public events determine `forfeits`.
        """
        notices = list(self._notices)
        for index, (event, _, _) in enumerate(notices):
            if isinstance(event, GameEnded):
                self.result = event.with_forfeits(forfeits)
                notices[index] = (self.result, None, ())
        if forfeits:
            self._notices = notices
            self._public_events = self._serialise_events(SPECTATOR)
            self._private_events = {
                seat: self._serialise_events(seat) for seat in self._private_events
            }

    def _serialise_events(self, viewer: str) -> bytes:
        events = b""
        for event in self.get_events(viewer):
            events += _EVENT.encode_length_delimited(serialise_event(event))
        return events

    def _build_update(self, viewer: str, events: bytes, with_view: bool) -> bytes:
        update = _CURSOR.encode_varint(self.get_cursor(viewer)) + events
        if viewer in self.waiting:
            update += _PROMPT.encode_length_delimited(self._serialise_prompt(viewer))
            with_view = True
        if with_view:
            update += _VIEW.encode_length_delimited(self._serialise_view(viewer))
        if self.time_limit:
            update += self._serialise_deadline(Update.DEADLINE_FIELD_NUMBER)
        return update + _TAG.encode_varint(self.get_tag(viewer))

    def _serialise_prompt(self, seat: str) -> bytes:
        choices = serialise_choices(self.game.choices(seat))
        prompt = _PROMPT_ID.encode_varint(
            self._prompt_ids[seat]
        ) + _CHOICES.encode_length_delimited(choices)
        if self.time_limit:
            prompt += self._serialise_deadline(Prompt.DEADLINE_FIELD_NUMBER)
        return prompt

    def _serialise_view(self, viewer: str) -> bytes:
        if viewer != SPECTATOR:
            return serialise_view(self.get_view(viewer))
        if self._spectator_view is None:
            self._spectator_view = serialise_view(self.get_view(viewer))
        return self._spectator_view

    def _serialise_deadline(self, number: int) -> bytes:
        deadline = self.deadline
        return (
            b""
            if deadline is None
            else encode_field(number, to_timestamp(deadline).SerializeToString())
        )


def to_timestamp(milliseconds: int) -> Timestamp:
    return Timestamp(seconds=milliseconds // 1000, nanos=milliseconds % 1000 * 1_000_000)


def _increment_counts(counts: dict[str, int], seats: tuple[str, ...]) -> dict[str, int]:
    """Return a copy of `counts`, incremented for each of `seats`."""
    incremented = counts.copy()
    for seat in seats:
        incremented[seat] = counts.get(seat, 0) + 1
    return incremented
