"""Binds each RPC to its handler, admission checks and metrics, for both transports."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from time import perf_counter
from typing import Any, Final, Protocol

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from diktat.v1 import admin_pb2, ladder_pb2, lobby_pb2, play_pb2, players_pb2
from diktat_server.errors import make_invalid_request_error
from diktat_server.rpc.admission import Admission
from diktat_server.rpc.call import Call
from diktat_server.rpc.status import get_status_code
from diktat_server.telemetry.metrics import Metrics

SERVICES: Final = (
    lobby_pb2.DESCRIPTOR.services_by_name["LobbyService"],
    play_pb2.DESCRIPTOR.services_by_name["PlayService"],
    players_pb2.DESCRIPTOR.services_by_name["PlayerService"],
    ladder_pb2.DESCRIPTOR.services_by_name["LadderService"],
    admin_pb2.DESCRIPTOR.services_by_name["AdminService"],
)
METHODS: Final = [method for service in SERVICES for method in service.methods]

Handler = Callable[[Any, Call], Awaitable[Any]]
"""An RPC's handler. Its first argument is the request, or a request reader for `Play`."""


class ResponseStream(Protocol):
    """The result of a streaming RPC's handler. The transport must close it."""

    async def read_batch(self) -> bytes:
        """Return the next serialised response, or empty bytes at the end of the stream."""

    def close(self) -> None: ...


class CallerDisconnected(Exception):
    """The transport lost its connection to the caller."""


class Endpoint:
    """One RPC method, with its handler and metrics."""

    def __init__(
        self, method: MethodDescriptor, handler: Handler, admission: Admission, metrics: Metrics
    ) -> None:
        self.method = method
        self._handler = handler
        self.request_class = GetMessageClass(method.input_type)
        self.response_class = GetMessageClass(method.output_type)
        self._name = method.name
        self._admission = admission
        self._metrics = metrics
        streaming = "bidi_stream" if method.client_streaming else "server_stream"
        kind = streaming if method.server_streaming else "unary"
        self._labels = (kind, method.containing_service.full_name, method.name)
        self._started_counter = metrics.calls_started.labels(*self._labels)
        self._success_counter = metrics.calls_handled.labels(*self._labels, "OK")
        self._duration_histogram = metrics.call_seconds.labels(*self._labels)

    def parse(self, data: bytes) -> Message:
        try:
            return self.request_class.FromString(data)
        except DecodeError:
            raise make_invalid_request_error(
                "", f"The request is not a {self.method.input_type.name}."
            ) from None

    async def handle(self, request: Any, call: Call) -> Any:
        if call.anonymous:
            await self._admission.smooth_burst(call)
        return await self._handler(request, call)

    @contextmanager
    def open_call(self, metadata: Mapping[str, str], peer: str) -> Iterator[Call]:
        """Admit a call, yield its `Call`, and record its status and duration on exit.

        It raises only `RpcError`, `CallerDisconnected` and `CancelledError`.
        """
        call = Call(self._name, metadata, peer)
        del metadata  # Otherwise an open stream would keep the plaintext tokens in memory.
        self._started_counter.inc()
        start_time = perf_counter()
        status = StatusCode.CANCELLED
        try:
            self._admission.admit(call)
            yield call
            status = StatusCode.OK
        except CallerDisconnected, asyncio.CancelledError:
            raise
        except Exception as error:
            rpc_error = self._admission.record_failure(error, call)
            status = get_status_code(rpc_error.reason)
            raise rpc_error from None
        finally:
            self._duration_histogram.observe(perf_counter() - start_time)
            if status is StatusCode.OK:
                self._success_counter.inc()
            else:
                self._metrics.calls_handled.labels(
                    *self._labels, _format_status_label(status)
                ).inc()


def _format_status_label(status: StatusCode) -> str:
    """Return `status` as grpc-go spells it, which standard dashboards for these metrics expect."""
    return "Canceled" if status is StatusCode.CANCELLED else status.name.title().replace("_", "")
