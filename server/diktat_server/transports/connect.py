"""Serves every service except `AdminService` over the Connect protocol, for browsers."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import closing
from typing import Any, Final, override

from connectrpc._codegen import google_file_desc
from connectrpc.code import Code
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication
from connectrpc.server import Endpoint as ConnectEndpoint
from google.protobuf.message import Message
from starlette.datastructures import Headers
from starlette.responses import Response

from diktat_server.errors import RpcError
from diktat_server.hosting.work_queue import Work, WorkQueue
from diktat_server.limits import Limits
from diktat_server.rpc.endpoint import Endpoint
from diktat_server.rpc.status import get_status_code
from diktat_server.transports.connect_codecs import CODECS, JSON
from diktat_server.transports.connect_errors import check_content_type, get_readable_details
from diktat_server.transports.request_size import JSON_EXPANSION, get_max_request_bytes

Context = RequestContext[Any, Any]


PATH_PREFIX: Final = "/diktat.v1."


class ConnectApp:
    """Routes each RPC to its own connectrpc application, which has a single size limit."""

    def __init__(self, endpoints: Sequence[Endpoint], limits: Limits) -> None:
        encoding = WorkQueue(time_share=0.25, pause_seconds=0.001)
        self._apps = {
            _get_path(endpoint): _MethodApp(endpoint, limits, encoding)
            for endpoint in endpoints
            if not endpoint.method.client_streaming
            and endpoint.method.containing_service.name != "AdminService"
        }

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        app: Any = self._apps.get(scope["path"])
        if app is None:
            app = Response(status_code=404)
        elif scope["method"] == "POST":
            content_type = Headers(scope=scope).get("content-type", "")
            app = check_content_type(content_type, app.is_streaming) or app
        await app(scope, receive, send)


class _MethodApp(ConnectASGIApplication[Endpoint]):
    def __init__(self, endpoint: Endpoint, limits: Limits, encoding: WorkQueue) -> None:
        service = endpoint.method.containing_service
        super().__init__(
            service=endpoint,
            desc=google_file_desc(service.file).services[service.index],
            read_max_bytes=get_max_request_bytes(endpoint, limits, JSON_EXPANSION),
            # Compressing secrets together with other players' talk would leak them by length.
            compressions=(),
            codecs=CODECS,
        )
        self.is_streaming = endpoint.method.server_streaming
        self._encoding = encoding

    @override
    def _build_endpoints(self, service: Endpoint) -> Mapping[str, Any]:
        """Map the path to its handler, as connectrpc's generated google.protobuf code does."""
        return {_get_path(service): _build_connect_endpoint(service, self._encoding)}


def _get_path(endpoint: Endpoint) -> str:
    return f"/{endpoint.method.containing_service.full_name}/{endpoint.method.name}"


def _build_connect_endpoint(endpoint: Endpoint, encoding: WorkQueue) -> Any:
    async def handle_unary(request: Any, context: Context) -> Any:
        try:
            with endpoint.open_call(_get_metadata(context), _get_peer_address(context)) as call:
                return await endpoint.handle(_unwrap_request(request), call)
        except RpcError as error:
            raise await _build_connect_error(error) from None

    async def handle_stream(request: Any, context: Context) -> AsyncIterator[Any]:
        context.response_headers["x-accel-buffering"] = "no"
        try:
            with (
                endpoint.open_call(_get_metadata(context), _get_peer_address(context)) as call,
                closing(await endpoint.handle(_unwrap_request(request), call)) as responses,
            ):
                while batch := await responses.read_batch():
                    if call.json:
                        batch = await encoding.submit(_encode_json(endpoint.response_class, batch))
                    yield batch
        except RpcError as error:
            raise await _build_connect_error(error) from None

    is_streaming = endpoint.method.server_streaming
    method = MethodInfo(
        name=endpoint.method.name,
        service_name=endpoint.method.containing_service.full_name,
        input=endpoint.request_class,
        output=endpoint.response_class,
        idempotency_level=IdempotencyLevel.UNKNOWN,
        stream_type=StreamType.SERVER_STREAM if is_streaming else StreamType.UNARY,
    )
    if is_streaming:
        return ConnectEndpoint.server_stream(method, handle_stream)
    return ConnectEndpoint.unary(method, handle_unary)


def _encode_json(response_class: type[Message], batch: bytes) -> Work[bytes]:
    """Convert a serialised response to JSON. A list is slow to encode, so yield after each item."""
    response = response_class.FromString(batch)
    (field, items), *other_fields = response.ListFields()
    if other_fields or not field.is_repeated:
        return JSON.encode(response)
    encoded_items = []
    for item in items:
        encoded_items.append(JSON.encode(item))
        yield
    return b'{"%b": [%b]}' % (field.json_name.encode(), b", ".join(encoded_items))


def _unwrap_request(request: object) -> object:
    """Return `request`, or raise it if it is the `RpcError` that `StrictCodec.decode` returned."""
    if isinstance(request, RpcError):
        raise request
    return request


def _get_metadata(context: Context) -> Mapping[str, str]:
    return dict(context.request_headers.allitems())


def _get_peer_address(context: Context) -> str:
    return (context.client_address or "").rpartition(":")[0]


async def _build_connect_error(error: RpcError) -> ConnectError:
    if error.delay_seconds:
        await asyncio.sleep(error.delay_seconds)
    return ConnectError(
        Code[get_status_code(error.reason).name], str(error), get_readable_details(error)
    )
