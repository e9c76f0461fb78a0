"""Forwards each call about a match to the worker that owns the match.

This is only an optimisation. Workers are replicas, so a call is handled locally if its owner is
down.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from typing import Any, Final, NamedTuple
from zlib import crc32

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message_factory import GetMessageClass

from diktat.v1.lobby_pb2 import CreateMatchRequest
from diktat.v1.play_pb2 import PlayRequest
from diktat_engine import Reason
from diktat_server.errors import RpcError, ServerReason, make_shutting_down_error
from diktat_server.rpc.admission import Admission
from diktat_server.rpc.call import Call
from diktat_server.rpc.endpoint import CallerDisconnected, Handler
from diktat_server.services.match_creation import derive_match_id
from diktat_server.services.play_stream import ReadRequest
from diktat_server.workers.multiplexer import Channel, ChannelClosed
from diktat_server.workers.worker_sockets import WorkerSockets

TOPIC: Final = "call"


def get_worker_index(match_id: str, worker_count: int) -> int:
    """Return the index of the worker that owns `match_id`."""
    return crc32(match_id.strip().lower().encode()) % worker_count


class _ForwardedRefusal(NamedTuple):
    reason: ServerReason | Reason
    message: str
    facts: dict[str, str]
    call: Call


class Forwarder:
    """Routes calls between workers.

    The worker with the client's connection performs admission, records metrics and sends the
    response. The match's owner runs the handler.
    """

    def __init__(
        self,
        sockets: WorkerSockets,
        admission: Admission,
        read_open_request: Callable[[ReadRequest, Call], Awaitable[PlayRequest]],
    ) -> None:
        self._sockets = sockets
        self._admission = admission
        self._read_open_request = read_open_request
        self._handlers: dict[str, tuple[MethodDescriptor, Handler]] = {}
        self._streams: set[_ForwardedStream] = set()

    def wrap_handler(self, method: MethodDescriptor, handler: Handler) -> Handler:
        """Register `handler`, and return a handler that forwards calls owned by other workers."""
        self._handlers[method.name] = method, handler
        response_class = GetMessageClass(method.output_type)

        async def handle_unary(request: Any, call: Call) -> Any:
            if (channel := await self._forward(request, call)) is None:
                return await handler(request, call)
            with closing(channel):
                return response_class.FromString(await _receive_response(channel, call))

        async def handle_server_stream(request: Any, call: Call) -> Any:
            if (channel := await self._forward(request, call)) is None:
                return await handler(request, call)
            return _ForwardedStream(channel, call, None, self._streams)

        async def handle_bidi_stream(read: ReadRequest, call: Call) -> Any:
            open_request = await self._read_open_request(read, call)
            if (channel := await self._forward(open_request, call)) is None:
                return await handler(_prepend_request(open_request, read), call)
            return _ForwardedStream(channel, call, read, self._streams)

        return (
            handle_bidi_stream
            if method.client_streaming
            else handle_server_stream
            if method.server_streaming
            else handle_unary
        )

    def drain(self) -> None:
        for stream in self._streams:
            stream.fail(make_shutting_down_error())

    async def handle(self, channel: Channel) -> None:
        """Handle a call that another worker forwarded on `channel`."""
        call, data = await channel.receive()
        method, handler = self._handlers[call.method]
        parse = GetMessageClass(method.input_type).FromString

        async def read() -> Any:
            try:
                data = await channel.receive()
            except ChannelClosed:
                raise CallerDisconnected from None
            return None if data is None else parse(data)

        try:
            request = (
                _prepend_request(parse(data), read) if method.client_streaming else parse(data)
            )
            response = await handler(request, call)
            if not method.server_streaming:
                await channel.send(response.SerializeToString())
                return
            with closing(response):
                while batch := await response.read_batch():
                    await channel.send(batch)
            await channel.send(b"")
        except CallerDisconnected, ChannelClosed:
            pass
        except Exception as error:
            rpc_error = self._admission.convert_error(error, call)
            await channel.send(
                _ForwardedRefusal(rpc_error.reason, str(rpc_error), rpc_error.facts, call)
            )

    async def _forward(self, request: Any, call: Call) -> Channel | None:
        """Send the call to its owner and return the channel, or `None` to handle it locally."""
        sockets, match_id = self._sockets, _get_match_id(request)
        if (
            match_id
            and (index := get_worker_index(match_id, sockets.worker_count)) != sockets.worker_index
        ):
            with suppress(ChannelClosed):
                channel = await sockets.open_channel(index, TOPIC)
                await channel.send((call, request.SerializeToString()))
                return channel
        return None


class _ForwardedStream:
    def __init__(
        self, channel: Channel, call: Call, read: ReadRequest | None, streams: set[_ForwardedStream]
    ) -> None:
        self._channel = channel
        self._call = call
        self._error: Exception | None = None
        self._streams = streams
        streams.add(self)
        # The task ends with the call. Cancelling it during a read would leak memory in gRPC.
        self._request_task = (
            None if read is None else asyncio.create_task(self._forward_requests(read))
        )

    async def read_batch(self) -> bytes:
        try:
            return await _receive_response(self._channel, self._call)
        except RpcError as error:
            raise self._error or error from None

    def fail(self, error: Exception) -> None:
        self._error = error
        self._channel.close()

    def close(self) -> None:
        self._streams.discard(self)
        self._channel.close()
        self._request_task = self._error = None

    async def _forward_requests(self, read: ReadRequest) -> None:
        try:
            while (request := await read()) is not None:
                await self._channel.send(request.SerializeToString())
            await self._channel.send(None)
        except CallerDisconnected, ChannelClosed:
            pass
        except Exception as error:
            self.fail(error)


async def _receive_response(channel: Channel, call: Call) -> bytes:
    try:
        response: bytes | _ForwardedRefusal = await channel.receive()
    except ChannelClosed:
        message = "One of the server's workers has stopped. Reconnect and retry."
        raise RpcError(ServerReason.SHUTTING_DOWN, message) from None
    if isinstance(response, bytes):
        return response
    remote_call = response.call
    call.match_id, call.seat, call.request_id = (
        remote_call.match_id,
        remote_call.seat,
        remote_call.request_id,
    )
    raise RpcError(response.reason, response.message, **response.facts)


def _get_match_id(request: Any) -> str:
    """Return the id of the match in `request`, or "". Callers may omit `diktat-match` metadata."""
    if isinstance(request, CreateMatchRequest):
        return request.host_token and derive_match_id(request.host_token, request.request_id)
    return str(
        getattr(request.open if isinstance(request, PlayRequest) else request, "match_id", "")
    )


def _prepend_request(first: Any, read: ReadRequest) -> ReadRequest:
    """Return a reader that yields `first`, and then the results of `read`."""
    unread = [first]

    async def read_next() -> Any:
        return unread.pop() if unread else await read()

    return read_next
