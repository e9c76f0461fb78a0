"""Multiplexes flow-controlled channels over one Unix socket between two server processes.

Frames queued in one event loop iteration share a system call, which makes this several times
cheaper than a gRPC call. Values are pickled, which is safe because only the server's user can
access the socket.
"""

import asyncio
import pickle
from collections import deque
from collections.abc import Callable, Coroutine
from itertools import count
from typing import Any, Final, cast

_OPEN, _VALUE, _WINDOW_UPDATE, _CLOSE = range(4)
_LENGTH_BYTES: Final = 4

# The maximum number of unread values per channel. The receiver acknowledges half a window at once.
_WINDOW_SIZE: Final = 8


class ChannelClosed(Exception):
    """Either end closed the channel, or the peer process exited."""


class Channel:
    """A bidirectional stream of values. Each end supports one sending and one receiving task."""

    def __init__(self, multiplexer: Multiplexer, channel_id: int) -> None:
        self._multiplexer = multiplexer
        self._id = channel_id
        self._inbox: deque[Any] = deque()
        self._send_window = _WINDOW_SIZE
        self._unacknowledged_count = 0
        self._closed = False
        self._receiver: asyncio.Future[None] | None = None
        self._sender: asyncio.Future[None] | None = None

    async def send(self, value: object) -> None:
        while not self._send_window and not self._closed:
            self._sender = self._multiplexer.loop.create_future()
            await self._sender
        if self._closed:
            raise ChannelClosed
        self._send_window -= 1
        self._multiplexer.enqueue_frame(self._id, _VALUE, value)

    async def receive(self) -> Any:
        """Return the next value.

        Raises `ChannelClosed` once a closed channel has no more values.
        """
        while not self._inbox:
            if self._closed:
                raise ChannelClosed
            self._receiver = self._multiplexer.loop.create_future()
            await self._receiver
        self._unacknowledged_count += 1
        if self._unacknowledged_count == _WINDOW_SIZE // 2:
            self._multiplexer.enqueue_frame(self._id, _WINDOW_UPDATE, self._unacknowledged_count)
            self._unacknowledged_count = 0
        return self._inbox.popleft()

    def close(self) -> None:
        if not self._closed:
            self._multiplexer.enqueue_frame(self._id, _CLOSE, None)
            self.handle_frame(_CLOSE, None)

    def handle_frame(self, kind: int, value: Any) -> None:
        if kind == _VALUE:
            self._inbox.append(value)
            _resolve_waiter(self._receiver)
        elif kind == _WINDOW_UPDATE:
            self._send_window += value
            _resolve_waiter(self._sender)
        else:
            self._closed = True
            del self._multiplexer.channels[self._id]
            _resolve_waiter(self._receiver)
            _resolve_waiter(self._sender)


ChannelHandler = Callable[[Channel], Coroutine[Any, Any, None]]


class Multiplexer(asyncio.Protocol):
    """One end of a connection.

    The client opens channels, and the server runs `handler` on each until it is closed.
    """

    def __init__(self, handler: ChannelHandler | None = None) -> None:
        self.loop = asyncio.get_running_loop()
        self.channels: dict[int, Channel] = {}
        self.handler_tasks: dict[int, asyncio.Task[None]] = {}
        self._handler = handler
        self._channel_ids = count()
        self._transport: asyncio.Transport | None = None
        self._outbox: list[tuple[int, int, object]] = []
        self._buffer = bytearray()

    @property
    def is_open(self) -> bool:
        return self._transport is not None and not self._transport.is_closing()

    def open(self) -> Channel:
        channel_id = next(self._channel_ids)
        channel = self.channels[channel_id] = Channel(self, channel_id)
        self.enqueue_frame(channel_id, _OPEN, None)
        if not self.is_open:
            channel.close()
        return channel

    def close(self) -> None:
        self._flush()
        if self._transport is not None:
            self._transport.close()

    def enqueue_frame(self, channel_id: int, kind: int, value: object) -> None:
        if not self._outbox:
            self.loop.call_soon(self._flush)
        self._outbox.append((channel_id, kind, value))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport = None
        for channel_id in list(self.channels):
            self._dispatch(channel_id, _CLOSE, None)

    def data_received(self, data: bytes) -> None:
        buffer = self._buffer
        buffer += data
        while len(buffer) >= (end := _LENGTH_BYTES + int.from_bytes(buffer[:_LENGTH_BYTES])):
            frames = pickle.loads(buffer[_LENGTH_BYTES:end])
            del buffer[:end]
            for frame in frames:
                self._dispatch(*frame)

    def _dispatch(self, channel_id: int, kind: int, value: object) -> None:
        if channel := self.channels.get(channel_id):
            channel.handle_frame(kind, value)
            if kind == _CLOSE and channel_id in self.handler_tasks:
                self.handler_tasks[channel_id].cancel()
        elif kind == _OPEN and self._handler is not None:
            channel = self.channels[channel_id] = Channel(self, channel_id)
            self.handler_tasks[channel_id] = self.loop.create_task(self._handler(channel))
            self.handler_tasks[channel_id].add_done_callback(
                lambda _: self._finish_handler(channel_id)
            )

    def _finish_handler(self, channel_id: int) -> None:
        del self.handler_tasks[channel_id]
        if channel := self.channels.get(channel_id):
            channel.close()

    def _flush(self) -> None:
        frames, self._outbox = self._outbox, []
        if frames and self._transport is not None and self.is_open:
            data = pickle.dumps(frames, pickle.HIGHEST_PROTOCOL)
            self._transport.write(len(data).to_bytes(_LENGTH_BYTES) + data)


def _resolve_waiter(waiter: asyncio.Future[None] | None) -> None:
    if waiter is not None and not waiter.done():
        waiter.set_result(None)
