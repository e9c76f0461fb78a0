"""Adapts an `Endpoint` to a gRPC method handler.

Messages pass through gRPC as bytes, so that a malformed request gets an `INVALID_REQUEST` error.
"""

import asyncio
from collections.abc import Mapping
from contextlib import closing
from typing import Any, Final, cast
from urllib.parse import unquote

import grpc
from google.rpc.status_pb2 import Status

from diktat_server.errors import RpcError, make_invalid_request_error
from diktat_server.rpc.endpoint import CallerDisconnected, Endpoint, ResponseStream
from diktat_server.rpc.status import build_error_details, get_status_code

type Context = grpc.aio.ServicerContext[bytes, bytes]

_EOF: Final[object] = grpc.aio.EOF
_DISCONNECTED: Final = object()
_FIRST_REQUEST_SECONDS: Final = 1.0


def create_method_handler(endpoint: Endpoint, max_bytes: int) -> Any:
    """Return the gRPC handler for `endpoint`.

    It enforces `max_bytes` itself, because gRPC has one size limit for all methods.
    """

    async def abort_if_oversized(data: bytes, context: Context) -> None:
        if len(data) > max_bytes:
            message = _describe_oversized(data, max_bytes)
            await context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, message)

    async def handle_unary(data: bytes, context: Context) -> bytes:
        await abort_if_oversized(data, context)
        try:
            with endpoint.open_call(*get_metadata_and_peer(context)) as call:
                response = await endpoint.handle(endpoint.parse(data), call)
                return cast(bytes, response.SerializeToString())
        except RpcError as error:
            await _send_error(context, error)
            return b""

    async def handle_stream(data: Any, context: Context) -> None:
        if not is_bidi:
            await abort_if_oversized(data, context)
        grpc_stream = _GrpcStream(endpoint, context, max_bytes)
        try:
            with endpoint.open_call(*get_metadata_and_peer(context)) as call:
                request = grpc_stream.read if is_bidi else endpoint.parse(data)
                with closing(await endpoint.handle(request, call)) as responses:
                    await grpc_stream.write_all(responses)
        except RpcError as error:
            await _send_error(context, error)
        except CallerDisconnected:
            context.set_code(grpc.StatusCode.CANCELLED)
        if is_bidi and not grpc_stream.was_read:
            await grpc_stream.skip_first_request()

    is_bidi = endpoint.method.client_streaming
    if is_bidi:
        return grpc.stream_stream_rpc_method_handler(handle_stream)
    if endpoint.method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(handle_stream)
    return grpc.unary_unary_rpc_method_handler(handle_unary)


def _describe_oversized(data: bytes, max_bytes: int) -> str:
    return f"The request must have at most {max_bytes:,} bytes, got {len(data):,}."


class _GrpcStream:
    def __init__(self, endpoint: Endpoint, context: Context, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._endpoint = endpoint
        self._context = context
        self.was_read = False

    async def read(self) -> Any:
        """Return the next request, or `None` at EOF. Only the first read may be cancelled."""
        request = await (self._receive() if self.was_read else self._start_first_read())
        if request is _DISCONNECTED:
            raise CallerDisconnected
        if request is _EOF:
            return None
        if len(request) > self._max_bytes:
            raise make_invalid_request_error("", _describe_oversized(request, self._max_bytes))
        return self._endpoint.parse(request)

    async def skip_first_request(self) -> None:
        """Wait briefly for the first request, and discard it.

        A grpc.aio client that writes to a finished call reports INTERNAL instead of the server's
        error.
        """
        await asyncio.wait([self._start_first_read()], timeout=_FIRST_REQUEST_SECONDS)

    async def write_all(self, responses: ResponseStream) -> None:
        while batch := await responses.read_batch():
            try:
                await self._context.write(batch)
            except grpc.aio.BaseError:
                raise CallerDisconnected from None

    def _start_first_read(self) -> asyncio.Future[Any]:
        """Start a read that is shielded from cancellation, because gRPC leaks a cancelled read."""
        self.was_read = True
        return asyncio.shield(self._receive())

    async def _receive(self) -> Any:
        try:
            return await self._context.read()
        except grpc.aio.BaseError:
            return _DISCONNECTED


def get_metadata_and_peer(context: Context) -> tuple[Mapping[str, str], str]:
    """Return the call's metadata and the peer's IP address.

    gRPC formats a peer as `ipv4:192.0.2.1:443` or `ipv6:%5B2001:db8::1%5D:443`.
    """
    address = unquote(context.peer().partition(":")[2].rpartition(":")[0]).strip("[]")
    return cast(Mapping[str, str], dict(context.invocation_metadata() or ())), address


async def _send_error(context: Context, error: RpcError) -> None:
    if error.delay_seconds:
        await asyncio.sleep(error.delay_seconds)
    code = get_status_code(error.reason)
    status = Status(code=code.value[0], message=str(error), details=build_error_details(error))
    context.set_code(code)
    context.set_details(str(error))
    context.set_trailing_metadata((("grpc-status-details-bin", status.SerializeToString()),))
