"""A gRPC proxy that forwards calls to a real server, records them and injects faults."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import grpc
from google.protobuf import message_factory
from google.protobuf.message import Message

from diktat.v1 import ladder_pb2, lobby_pb2, play_pb2, players_pb2

METHODS = {
    f"/{service.full_name}/{method.name}": method
    for module in (ladder_pb2, lobby_pb2, play_pb2, players_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


def fail_unavailable(forward, context):
    """Abort the call with UNAVAILABLE, without forwarding it."""
    context.abort(grpc.StatusCode.UNAVAILABLE, "the server is away")


@dataclass
class Call:
    method: str
    request: Message
    metadata: dict


class Relay(grpc.GenericRpcHandler):
    """A proxy in which `faults[method]` queues `(forward, context)` handlers, one per call."""

    def __init__(self, target, threads=16):
        self.calls = []
        self.faults = defaultdict(list)
        self._channel = grpc.insecure_channel(target, [("grpc.max_reconnect_backoff_ms", 500)])
        self._server = grpc.server(ThreadPoolExecutor(threads), [self])
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop(None).wait()
        self._channel.close()

    def requests(self, method):
        return [call.request for call in self.calls if call.method == method]

    def service(self, details):
        method = METHODS[details.method]
        is_streaming = method.server_streaming
        stub = (self._channel.unary_stream if is_streaming else self._channel.unary_unary)(
            details.method
        )

        def serve(data, context):
            request = message_factory.GetMessageClass(method.input_type).FromString(data)
            metadata = dict(context.invocation_metadata())
            self.calls.append(Call(method.name, request, metadata))

            def forward():
                return stub(data, metadata=list(metadata.items()))

            faults = self.faults[method.name]
            try:
                response = faults.pop(0)(forward, context) if faults else forward()
                yield from response if is_streaming else [response]
            except grpc.RpcError as error:
                context.set_trailing_metadata(error.trailing_metadata())
                context.abort(error.code(), error.details())

        if is_streaming:
            return grpc.unary_stream_rpc_method_handler(serve)
        return grpc.unary_unary_rpc_method_handler(lambda *call: next(serve(*call)))
