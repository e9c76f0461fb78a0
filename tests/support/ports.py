"""Minimal gRPC and Connect clients, driven by the protobuf descriptors.

They have none of the SDK's retries, so a test sees each response exactly as the server sent it.
"""

import asyncio
import base64
import json
from contextlib import aclosing
from typing import NamedTuple

import grpc
import h11
import pytest
from google.protobuf.message_factory import GetMessageClass
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

from diktat.v1 import admin_pb2, errors_pb2, ladder_pb2, lobby_pb2, play_pb2, players_pb2

TIMEOUT_SECONDS = 120
"""The timeout of each call and read. Only a broken server or an overloaded machine reaches it."""

SMALL_WINDOW_OPTIONS = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
"""Channel options for a small flow-control window, which an unread stream quickly fills."""

METHODS = {
    method.name: method
    for file in (lobby_pb2, play_pb2, players_pb2, ladder_pb2, admin_pb2)
    for service in file.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


class RpcFailure(Exception):
    """A call that ended with an error. `reason` is empty if the transport made the error."""

    def __init__(self, status, message, details):
        self.status, self.message = status, message
        self.info = ErrorInfo.FromString(details.get("google.rpc.ErrorInfo", b""))
        self.refusal = errors_pb2.Refusal.FromString(details.get("diktat.v1.Refusal", b""))
        self.reason = self.info.reason.removeprefix("ERROR_REASON_")
        self.facts = dict(self.info.metadata)
        super().__init__(status, self.reason, message, sorted(self.facts.items()))


async def assert_rpc_error(call, reason=None):
    """Assert that `call` fails, with `reason` if it is given, and return the `RpcFailure`."""
    with pytest.raises(RpcFailure) as caught:
        await call
    assert reason in (None, caught.value.reason), caught.value
    return caught.value


async def capture_rpc_result(call):
    """Return the response of `call`, or its `RpcFailure`."""
    try:
        return await call
    except RpcFailure as failure:
        return failure


def get_refusal_reason(reply):
    """Return the refusal reason of a Play `reply`, or an empty string if it succeeded."""
    name = errors_pb2.ErrorReason.Name(reply.refusal.reason)
    return name.removeprefix("ERROR_REASON_") if reply.HasField("refusal") else ""


def get_rpc_path(name):
    return f"/{METHODS[name].containing_service.full_name}/{name}"


def build_request(name, /, **fields):
    return GetMessageClass(METHODS[name].input_type)(**fields)


class ResponseStream:
    """A stream's items, or a replay's updates, read on demand."""

    def __init__(self, name, batches):
        self.batches = []
        self.items = []
        self.ended = False
        self._response_class = GetMessageClass(METHODS[name].output_type)
        self._batches = batches
        self._next_index = 0

    async def read(self):
        """Wait for one more batch, or for the end."""
        async with asyncio.timeout(TIMEOUT_SECONDS):
            batch = await anext(self._batches, None)
        if batch is None:
            self.ended = True
        else:
            self.batches.append(batch)
            response = self._response_class.FromString(batch)
            field, items = response.ListFields()[0]
            self.items += items if field.is_repeated else [response]

    def all(self, kind):
        """Return the items of type `kind` read so far."""
        return [getattr(item, kind) for item in self.items if item.HasField(kind)]

    @property
    def updates(self):
        return self.all("update")

    async def next(self, kind, predicate=lambda _: True):
        """Return the next item of type `kind` that satisfies `predicate`, skipping others."""
        while True:
            while self._next_index == len(self.items):
                assert not self.ended, f"the stream ended with no {kind}"
                await self.read()
            item = self.items[self._next_index]
            self._next_index += 1
            if item.HasField(kind) and predicate(getattr(item, kind)):
                return getattr(item, kind)

    async def read_until_event(self, kind):
        """Return the next update that has an event of type `kind`."""
        return await self.next("update", lambda u: any(e.HasField(kind) for e in u.events))

    async def read_through_cursor(self, cursor):
        """Read until the update at `cursor` has arrived, and return all updates."""
        while not (self.updates and self.updates[-1].cursor >= cursor):
            assert not self.ended, f"the stream ended before update {cursor}"
            await self.read()
        return self.updates

    async def read_to_end(self):
        while not self.ended:
            await self.read()
        return self

    async def close(self):
        await self._batches.aclose()


class RpcClient:
    def __init__(self, address, metadata=None):
        self.address = address
        self._metadata = metadata or {}
        self._streams = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.close()

    async def close(self):
        for feed in self._streams:
            await feed.close()

    async def call(self, name, token="", metadata=None, /, **fields):
        response = await self.send(name, build_request(name, **fields), token, metadata)
        return GetMessageClass(METHODS[name].output_type).FromString(response)

    async def open(self, name, token="", metadata=None, /, **fields):
        """Open a stream, and return it after its first batch."""
        return await self.stream(name, build_request(name, **fields), token, metadata)

    async def send(self, name, request, token="", metadata=None):
        """Make a unary call with a message or raw bytes, and return the response bytes."""
        async with asyncio.timeout(TIMEOUT_SECONDS):
            return await self._unary(
                name, _serialize_request(request), self._build_headers(token, metadata)
            )

    async def stream(self, name, request, token="", metadata=None):
        feed = self._feed(name, _serialize_request(request), self._build_headers(token, metadata))
        self._streams.append(feed)
        await feed.read()
        return feed

    def _build_headers(self, token, metadata):
        headers = [*{**self._metadata, **(metadata or {})}.items()]
        return [*headers, ("authorization", f"Bearer {token}")] if token else headers


class PlayStream(ResponseStream):
    """A Play stream."""

    def __init__(self, call, first):
        super().__init__("Play", _read_batches(call, first))
        self.call = call

    async def send(self, **request):
        await self.call.write(play_pb2.PlayRequest(**request).SerializeToString())

    async def ask(self, **request):
        await self.send(**request)
        return await self.next("reply")


class GrpcClient(RpcClient):
    """One connection. `ca` is the PEM of the authority to trust, for TLS."""

    def __init__(self, address, ca=None, options=(), metadata=None):
        super().__init__(address, metadata)
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0), *options]
        if ca is None:
            self.channel = grpc.aio.insecure_channel(address, options)
        else:
            credentials = grpc.ssl_channel_credentials(ca)
            self.channel = grpc.aio.secure_channel(address, credentials, options)

    async def close(self):
        await super().close()
        await self.channel.close()

    def open_play_without_request(self):
        """Return a Play stream that has sent no request, not even `open`."""
        return PlayStream(self.channel.stream_stream(get_rpc_path("Play"))(), None)

    async def _unary(self, name, data, headers):
        try:
            return await self.channel.unary_unary(get_rpc_path(name))(data, metadata=headers)
        except grpc.aio.AioRpcError as error:
            raise _convert_grpc_error(error) from None

    def _feed(self, name, data, headers):
        if METHODS[name].client_streaming:
            return PlayStream(
                self.channel.stream_stream(get_rpc_path(name))(metadata=headers), data
            )
        return ResponseStream(
            name,
            _read_batches(self.channel.unary_stream(get_rpc_path(name))(data, metadata=headers)),
        )


async def _read_batches(call, first=None):
    try:
        if first is not None:
            await call.write(first)
        while (batch := await call.read()) is not grpc.aio.EOF:
            yield batch
    except grpc.aio.AioRpcError as error:
        raise _convert_grpc_error(error) from None
    finally:
        call.cancel()


def _convert_grpc_error(error):
    status = Status.FromString(error.trailing_metadata().get("grpc-status-details-bin") or b"")
    details = {detail.TypeName(): detail.value for detail in status.details}
    return RpcFailure(error.code().name, error.details(), details)


class HttpResponse(NamedTuple):
    status: int
    headers: dict
    body: bytes


class WebClient(RpcClient):
    """The Connect protocol over HTTP/1.1, with a connection for each call."""

    def __init__(self, address, tls=None):
        super().__init__(address)
        self._tls = tls

    async def fetch(self, method, path, headers=(), body=b""):
        async with asyncio.timeout(TIMEOUT_SECONDS):
            head, *parts = [part async for part in self._exchange(method, path, headers, body)]
        headers = {name.decode(): value.decode() for name, value in head.headers}
        return HttpResponse(head.status_code, headers, b"".join(parts))

    async def _unary(self, name, data, headers):
        headers = [("content-type", "application/proto"), *headers]
        response = await self.fetch("POST", get_rpc_path(name), headers, data)
        if response.status == 200:
            return response.body
        if response.headers.get("content-type") == "application/json":
            raise convert_connect_error(json.loads(response.body))
        raise RpcFailure(f"HTTP {response.status}", response.body.decode(), {})

    def _feed(self, name, data, headers):
        return ResponseStream(name, self._read_envelopes(name, data, headers))

    async def _read_envelopes(self, name, data, headers):
        headers = [("content-type", "application/connect+proto"), *headers]
        body = b"\0" + len(data).to_bytes(4) + data
        async with aclosing(self._exchange("POST", get_rpc_path(name), headers, body)) as parts:
            status, pending = (await anext(parts)).status_code, b""
            if status != 200:
                raise RpcFailure(f"HTTP {status}", "", {})
            async for part in parts:
                pending += part
                while len(pending) >= (end := 5 + int.from_bytes(pending[1:5])):
                    is_last, message, pending = pending[0], pending[5:end], pending[end:]
                    if not is_last:
                        yield message
                    elif error := json.loads(message).get("error"):
                        raise convert_connect_error(error)
                    else:
                        return

    async def _exchange(self, method, path, headers, body):
        """Yields the response's head, then the parts of its body."""
        reader, writer = await asyncio.open_connection(*self.address.split(":"), ssl=self._tls)
        try:
            http = h11.Connection(h11.CLIENT)
            headers = [("host", self.address), ("content-length", str(len(body))), *headers]
            request = h11.Request(method=method, target=path, headers=headers)
            writer.write(http.send(request) + http.send(h11.Data(body)))
            while not isinstance(event := http.next_event(), h11.EndOfMessage):
                if event is h11.NEED_DATA:
                    http.receive_data(await reader.read(65536))
                else:
                    yield bytes(event.data) if isinstance(event, h11.Data) else event
        finally:
            writer.transport.abort()


def convert_connect_error(error):
    details = {d["type"]: base64.b64decode(d["value"] + "==") for d in error.get("details", ())}
    return RpcFailure(error["code"].upper(), error.get("message", ""), details)


def _serialize_request(request):
    return request if isinstance(request, bytes) else request.SerializeToString()
