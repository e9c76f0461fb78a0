"""A viewer's `Play` stream, which resumes from its cursor until the match ends."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final

import grpc

from diktat.v1 import play_pb2, updates_pb2
from diktat_client import errors
from diktat_client.connection import CountedChannel, ServerConnection
from diktat_client.matches import MatchInfo
from diktat_client.outbox import Outbox
from diktat_client.packs import get_pack_by_digest
from diktat_client.retries import Backoff
from diktat_client.updates import Disconnected, Item, Presence, Reconnected, Update
from diktat_engine.packs import Pack

MAX_MISSED_HEARTBEATS: Final = 2
_MIN_HEARTBEAT_SECONDS: Final = 0.05
_STABLE_STREAM_SECONDS: Final = 1.0


def was_stream_stable(opened_at: float) -> bool:
    """Return whether a stream opened at loop time `opened_at` lasted enough to end an outage."""
    return asyncio.get_running_loop().time() - opened_at > _STABLE_STREAM_SECONDS


class Watchdog:
    """Cancels a call after too many missed heartbeats.

    It counts timer ticks instead of reading a clock, so that a pause of this process is not
    mistaken for a server failure.
    """

    def __init__(self, call: grpc.aio.Call, interval: float) -> None:
        self._call = call
        self._loop = asyncio.get_running_loop()
        self._interval = interval
        self._timer = self._loop.call_later(interval, self._on_tick)
        self.missed_count = 0

    def set_interval(self, interval: float) -> None:
        self.stop()
        self.missed_count = 0
        self._interval = max(interval, _MIN_HEARTBEAT_SECONDS)
        self._timer = self._loop.call_later(self._interval, self._on_tick)

    def stop(self) -> None:
        self._timer.cancel()

    def _on_tick(self) -> None:
        self.missed_count += 1
        if self.missed_count > MAX_MISSED_HEARTBEATS:
            self._call.cancel()
        else:
            self._timer = self._loop.call_later(self._interval, self._on_tick)


class PlayStream:
    """Passes each item to `deliver` once and in order, after applying its whole response."""

    match: MatchInfo
    pack: Pack

    def __init__(
        self,
        connection: ServerConnection,
        request: play_pb2.WatchRequest,
        token: str,
        deliver: Callable[[Item], object],
    ) -> None:
        self._connection = connection
        self._request = request
        self._token = token
        self._metadata = connection.build_metadata(request.match_id, token)
        self._deliver = deliver
        self._loop = asyncio.get_running_loop()
        self._opened_at: float | None = None
        self.opened = asyncio.Event()
        self.outbox = Outbox(connection.retry_for)
        self.seat: str | None = None
        self.cursor = request.after_cursor
        self.latest_cursor = 0
        self.latest_update: Update | None = None
        self.gap_count = 0
        self.duplicate_count = 0
        self.clock_offset = 0.0
        """The server's time minus `time.monotonic()`, in seconds."""

    async def run(self) -> None:
        """Deliver items until the match has ended and its last update is delivered."""
        backoff = Backoff(self._connection.retry_for)

        def on_failure(error: errors.Unavailable) -> None:
            if self._opened_at is not None:
                if self.cursor > initial_cursor or was_stream_stable(self._opened_at):
                    backoff.reset()
                self._deliver(Disconnected(error))

        while True:
            self._opened_at, initial_cursor = None, self.cursor
            async with self._connection.attempt_call(backoff, on_failure) as counted_channel:
                await self._read_stream(counted_channel)
                break
        await self.outbox.resend_as_unary(self._connection, self._request.match_id, self._token)

    async def _read_stream(self, counted_channel: CountedChannel) -> None:
        call: grpc.aio.StreamStreamCall[Any, Any] = counted_channel.channel.stream_stream(
            "/diktat.v1.PlayService/Play",
            play_pb2.PlayRequest.SerializeToString,
            play_pb2.PlayResponse.FromString,
        )(metadata=self._metadata)
        watchdog = Watchdog(call, self._connection.timeout / (MAX_MISSED_HEARTBEATS + 1))
        # In a separate task: a write never completes if its call is cancelled before connecting.
        open_task = asyncio.create_task(self._send_open_request(call))
        try:
            while isinstance(response := await call.read(), play_pb2.PlayResponse):
                watchdog.missed_count = 0
                items = response.items
                if self._opened_at is None and items and items[0].HasField("opened"):
                    opened = items[0].opened
                    interval = opened.heartbeat_interval.ToNanoseconds() / 1e9
                    watchdog.set_interval(interval or self._connection.timeout)
                    await open_task
                    await self._handle_opened(opened)
                    self.outbox.attach(call)
                if self._opened_at is None:
                    raise errors.make_unavailable_error(
                        counted_channel.address, "the stream did not begin with `opened`"
                    )
                self._handle_items(items, counted_channel.address)
            if self._opened_at is None or not self.match.over or self.cursor < self.latest_cursor:
                raise errors.make_unavailable_error(
                    counted_channel.address, "the stream ended before the match"
                )
        finally:
            watchdog.stop()
            self.outbox.detach()
            call.cancel()
            open_task.cancel()

    async def _send_open_request(self, call: grpc.aio.StreamStreamCall[Any, Any]) -> None:
        if self.latest_update is not None:
            self._request.after_cursor = self.latest_update.cursor
            self._request.after_tag = self.latest_update.tag
        with suppress(asyncio.InvalidStateError, grpc.aio.AioRpcError):  # read() raises it.
            await call.write(play_pb2.PlayRequest(open=self._request))

    async def _handle_opened(self, opened: updates_pb2.Opened) -> None:
        match = MatchInfo.from_message(opened.match)
        if opened.latest_cursor < self.outbox.acknowledged_cursor:
            # A reply may precede its update, so after_cursor does not reveal this to the server.
            raise errors.make_cursor_ahead_error(opened.latest_cursor)
        self.latest_cursor = opened.latest_cursor
        now = opened.time.ToNanoseconds() / 1e9
        self.clock_offset = now - time.monotonic()
        if self.opened.is_set():
            changed, self.match = match != self.match, match
            self._deliver(Reconnected())
            if changed:
                self._deliver(match)
        else:
            self.pack = await get_pack_by_digest(self._connection, match.pack_digest)
            self.match, self.seat = match, opened.seat or None
            self.opened.set()
        self._opened_at = self._loop.time()

    def _handle_items(self, messages: Any, address: str) -> None:
        """Deliver the valid items of a response, then raise if the stream must be reopened."""
        items: list[Item] = []
        stream_error: errors.ClientError | None = None
        for message in messages:
            kind = message.WhichOneof("kind")
            if kind == "update":
                update = Update(message.update, self.pack, self.match.rules)
                if update.cursor == self.cursor + 1:
                    self.cursor, self.latest_update = update.cursor, update
                    items.append(update)
                elif update.cursor <= self.cursor:
                    self.duplicate_count += 1
                else:
                    self.gap_count += 1
                    stream_error = errors.make_unavailable_error(
                        address, "the stream skipped an update"
                    )
                    break
            elif kind == "reply":
                self.outbox.handle_reply(message.reply)
                refusal = message.reply.refusal
                if refusal.retryable:
                    error = errors.convert_refusal(refusal)
                    if self._connection.should_fail_over(error):
                        stream_error = error
            elif kind == "match":
                self.match = MatchInfo.from_message(message.match)
                items.append(self.match)
            elif kind == "presence":
                items.append(Presence(tuple(message.presence.seats)))
        for item in items:
            self._deliver(item)
        if stream_error is not None:
            raise stream_error
