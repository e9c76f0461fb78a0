"""One viewer's subscription to a match.

It has no update queue. It stores the last snapshot that it sent, and iterates over the history from
there whenever the transport is ready. Live and resumed updates therefore share one code path, and a
stalled reader neither blocks others nor buffers updates.
"""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Final, NamedTuple

from diktat.v1.play_pb2 import WatchRequest, WatchResponse
from diktat.v1.updates_pb2 import (
    VIEW_MODE_WITH_PROMPT,
    Heartbeat,
    Opened,
    Presence,
    StreamItem,
)
from diktat_engine import SPECTATOR
from diktat_server.clock import Clock, to_milliseconds
from diktat_server.errors import RpcError, ServerReason, make_invalid_token_error
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.hosting.streams.batch_timer import BatchTimer
from diktat_server.hosting.work_queue import Work, WorkQueue
from diktat_server.match.entries import is_negotiation
from diktat_server.match.header import encode_duration
from diktat_server.match.history import STEPS_PER_SLICE
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.telemetry.metrics import Metrics
from diktat_wire.framing import Tag, encode_field, get_length_delimited_tag
from diktat_wire.steps import to_timestamp

# Batch limits count what the viewer receives. Counting log positions would reveal the number
# of steps that are hidden from the viewer.
MAX_BATCH_ITEMS: Final = 32
MAX_BATCH_BYTES: Final = 256 * 1024

_MAX_UNREAD_HEARTBEATS: Final = 3

# A larger backlog is processed in a work queue, so that it does not delay moves.
_MAX_INLINE_UPDATES: Final = 2

# A serialised `WatchResponse` is a `PlayResponse` too.
_ITEM_TAG: Final = get_length_delimited_tag(WatchResponse.ITEMS_FIELD_NUMBER)
_UPDATE_TAG: Final = get_length_delimited_tag(StreamItem.UPDATE_FIELD_NUMBER)
_OPENED_TAG: Final = get_length_delimited_tag(StreamItem.OPENED_FIELD_NUMBER)
_HEARTBEAT_TAG: Final = get_length_delimited_tag(StreamItem.HEARTBEAT_FIELD_NUMBER)
_MATCH_TAG: Final = get_length_delimited_tag(StreamItem.MATCH_FIELD_NUMBER)
_PRESENCE_TAG: Final = get_length_delimited_tag(StreamItem.PRESENCE_FIELD_NUMBER)


class SubscriptionSettings(NamedTuple):
    """The settings and services that all subscriptions of a server share."""

    heartbeat_seconds: float
    clock: Clock
    batch_timer: BatchTimer
    seat_work_queue: WorkQueue
    spectator_work_queue: WorkQueue
    metrics: Metrics


class Subscription:
    """Produces batches of serialised stream items for one viewer.

    `seat` and `token` are empty for a spectator. `throttle` is awaited before each batch is sent.
    """

    __slots__ = (
        "_always_include_view",
        "_batch_bytes",
        "_connected_seats",
        "_cursor",
        "_error",
        "_header",
        "_heartbeat_timer",
        "_includes_presence",
        "_is_batching",
        "_is_behind",
        "_is_delayed",
        "_items",
        "_loop",
        "_match",
        "_on_close",
        "_private_item_count",
        "_settings",
        "_snapshot",
        "_throttle",
        "_token",
        "_unread_heartbeat_count",
        "_waiter",
        "has_pending_reply",
        "viewer",
    )

    def __init__(
        self,
        match: LiveMatch,
        seat: str,
        token: str,
        request: WatchRequest,
        settings: SubscriptionSettings,
        throttle: Callable[[float, float], Awaitable[None]] | None,
        on_close: Callable[[], None],
    ) -> None:
        self._settings = settings
        head = match.history.head
        self.viewer = seat or SPECTATOR
        self._includes_presence = request.presence
        self.has_pending_reply = False
        """Whether a request on this stream awaits its reply. If so, the stream stays open."""
        self._match: LiveMatch | None = match
        self._token = token
        self._on_close = on_close
        self._always_include_view = request.view_mode != VIEW_MODE_WITH_PROMPT
        self._throttle = throttle
        self._private_item_count = 0
        self._cursor: int = request.after_cursor
        self._snapshot: MatchSnapshot | None = None
        self._header = head.header
        self._connected_seats: list[str] | None = None
        self._error: Exception | None = None
        self._is_behind = True
        self._unread_heartbeat_count = 0
        self._batch_bytes = 0
        self._is_batching: bool = request.batch
        self._is_delayed = False
        self._loop = asyncio.get_running_loop()
        self._waiter: asyncio.Future[None] | None = None
        heartbeat_seconds = settings.heartbeat_seconds
        self._heartbeat_timer = self._loop.call_later(heartbeat_seconds, self._send_heartbeat)
        opened = Opened(
            seat=seat or None,
            latest_cursor=head.get_cursor(self.viewer),
            heartbeat_interval=encode_duration(to_milliseconds(heartbeat_seconds)),
            time=to_timestamp(settings.clock.now()),
        ).SerializeToString() + encode_field(Opened.MATCH_FIELD_NUMBER, head.header.serialised_info)
        self._items: list[bytes] = []
        self._enqueue_item(_OPENED_TAG, opened)
        match.subscribers.append(self)
        match.step_submitted_at = 0.0  # Exclude this stream's backlog from delivery latency.
        if seat:
            match.presence.publish_local_change()

    @property
    def pending_item_count(self) -> int:
        """The number of items, such as replies and heartbeats, that await the transport."""
        return len(self._items)

    async def read_batch(self) -> bytes:
        """Return the next serialised response, or empty bytes after an ended match's last one."""
        self._unread_heartbeat_count = self._batch_bytes = 0
        items = self._items
        may_delay = self._is_batching
        while True:
            if self._is_behind and self._is_far_behind():
                if items:  # Send these first as a keep-alive: the work queue may be slow.
                    may_delay = False
                    break
                settings, is_spectator = self._settings, self.viewer == SPECTATOR
                await (
                    settings.spectator_work_queue if is_spectator else settings.seat_work_queue
                ).submit(self._fill_batch_in_steps())
            elif self._is_behind:
                while not self._fill_batch():  # noqa: ASYNC110
                    await asyncio.sleep(0)
            if self._is_ready():
                break
            self._waiter = self._loop.create_future()
            await self._waiter
        batch, item_count = b"".join(items), len(items)
        items.clear()
        self._is_delayed = may_delay and self._match is not None
        if self._is_delayed:
            self._settings.batch_timer.schedule_callback(self, self._end_batch_delay)
        if self._throttle is not None:
            private_count, self._private_item_count = self._private_item_count, 0
            await self._throttle(item_count - private_count, private_count)
        self._unread_heartbeat_count = 1
        return batch

    def send_item(
        self, tag: Tag, payload: bytes, may_delay: bool = False, private: bool = False
    ) -> None:
        """Enqueue an item that is not in the log. A `private` one may reveal a negotiation."""
        self._private_item_count += private
        self._enqueue_item(tag, payload, may_delay)
        self._wake_reader()

    def mark_stale(self) -> None:
        """Make the next read check the match for changes."""
        self._is_behind = True
        self._wake_reader()

    def on_presence_change(self) -> None:
        if self._includes_presence:
            self.mark_stale()

    def on_log_append(self) -> None:
        """Handle new log entries, and fill the batch immediately if the transport is waiting.

        All updates of a commit are then encoded consecutively, with warm CPU caches, and not each
        between two system calls.
        """
        self._is_behind = True
        if self._waiter is not None and not self._is_far_behind():
            try:
                self._fill_batch()
            except Exception as error:  # `read_batch` raises it in the transport's task.
                self._error = error
        self._wake_reader()

    def fail(self, error: RpcError) -> None:
        """Detach from the match now, and raise `error` from the transport's next read."""
        self._error = self._error or error
        self._detach()
        self.mark_stale()

    def close(self) -> None:
        self._detach()
        self._on_close()

    def _enqueue_item(self, tag: Tag, payload: bytes, may_delay: bool = False) -> None:
        self._items.append(_ITEM_TAG.encode_length_delimited(tag.encode_length_delimited(payload)))
        if not may_delay:
            self._is_delayed = False

    def _wake_reader(self) -> None:
        waiter = self._waiter
        if waiter is not None and (self._is_behind or self._is_ready()):
            self._waiter = None
            if not waiter.done():
                waiter.set_result(None)

    def _is_ready(self) -> bool:
        """Return whether `read_batch` should return the pending items now."""
        if self._header.ended_at is not None:
            return bool(self._items) or not self.has_pending_reply
        return bool(self._items) and not self._is_delayed

    def _end_batch_delay(self) -> None:
        self._is_delayed = False
        self._wake_reader()

    def _is_far_behind(self) -> bool:
        """Return whether the backlog needs a work queue.

        It counts only the viewer's updates, so that hidden steps do not affect batching.
        """
        match = self._match
        latest_cursor = 0 if match is None else match.history.head.get_cursor(self.viewer)
        return latest_cursor - self._cursor > _MAX_INLINE_UPDATES

    def _fill_batch_in_steps(self) -> Work[None]:
        while not self._fill_batch(max_steps=1):
            yield

    def _fill_batch(self, max_steps: int = STEPS_PER_SLICE) -> bool:
        """Add pending updates to the batch. Return False if `max_steps` was not enough."""
        if self._error is not None:
            raise self._error
        match = self._match
        assert match is not None
        history, items = match.history, self._items
        snapshot = self._snapshot or history.find_resume_snapshot(self.viewer, self._cursor)
        self._snapshot = snapshot
        head = history.head
        header_changed = head.header is not self._header
        if (
            header_changed
            and self.viewer != SPECTATOR
            and not head.header.find_occupant_by_token(self._token)
        ):
            # The player left, and the seat may have a new occupant.
            raise make_invalid_token_error()
        step_count = 0
        while snapshot is not head:
            if step_count == max_steps:
                return False
            step_count += 1
            snapshot = self._snapshot = (
                history.get_snapshot(1) if snapshot is None else history.get_next_snapshot(snapshot)
            )
            if update := snapshot.encode_update(self.viewer, self._always_include_view):
                self._cursor += 1
                items.append(
                    _ITEM_TAG.encode_length_delimited(_UPDATE_TAG.encode_length_delimited(update))
                )
                self._batch_bytes += len(update)
                if self._throttle is not None and is_negotiation(
                    history.entries[snapshot.length - 1]
                ):
                    self._private_item_count += 1
                is_full = len(items) >= MAX_BATCH_ITEMS or self._batch_bytes >= MAX_BATCH_BYTES
                if is_full or self.viewer in snapshot.step.waiting:
                    self._is_delayed = False
                if is_full:
                    return True
        if (
            step_count and match.step_submitted_at and self is match.subscribers[-1]
        ):  # Notified last.
            self._settings.metrics.delivery_seconds.observe(monotonic() - match.step_submitted_at)
            match.step_submitted_at = 0.0
        if header_changed:
            self._header = head.header
            self._enqueue_item(_MATCH_TAG, head.header.serialised_info)
        if self._includes_presence and self._connected_seats != (
            connected_seats := match.get_connected_seats()
        ):
            self._connected_seats = connected_seats
            presence = Presence(seats=connected_seats).SerializeToString()
            self._enqueue_item(_PRESENCE_TAG, presence)
        self._is_behind = False
        return True

    def _send_heartbeat(self) -> None:
        settings = self._settings
        if self._unread_heartbeat_count > _MAX_UNREAD_HEARTBEATS:
            settings.metrics.slow_readers.inc()
            message = (
                f"The stream was not read for {_MAX_UNREAD_HEARTBEATS} heartbeat intervals. "
                "Resume it with after_cursor."
            )
            self.fail(RpcError(ServerReason.READER_TOO_SLOW, message))
            return
        if self._unread_heartbeat_count:
            self._unread_heartbeat_count += 1
        self._heartbeat_timer = self._loop.call_later(
            settings.heartbeat_seconds, self._send_heartbeat
        )
        heartbeat = Heartbeat(time=to_timestamp(settings.clock.now()))
        self.send_item(_HEARTBEAT_TAG, heartbeat.SerializeToString())

    def _detach(self) -> None:
        match, self._match, self._snapshot = self._match, None, None
        if match is not None:
            self._heartbeat_timer.cancel()
            self._settings.batch_timer.cancel_callback(self)
            match.subscribers.remove(self)
            match.used_at = monotonic()
            if self.viewer != SPECTATOR:
                match.presence.record_disconnect(self.viewer)
