"""A gRPC proxy that forwards calls to a real server, and can modify the responses."""

from concurrent.futures import ThreadPoolExecutor

import grpc
from google.protobuf import descriptor_pool, message_factory


class Relay(grpc.GenericRpcHandler):
    """A proxy whose `calls` lists each call's method and metadata.

    `failures[method]` lists the statuses with which to fail its next calls, without forwarding
    them. `tamper(response, metadata)` may modify any response in place.
    """

    def __init__(self, target, tamper=lambda response, metadata: None):
        self.calls = []
        self.failures = {}
        self._tamper = tamper
        self._channel = grpc.insecure_channel(target, [("grpc.enable_http_proxy", 0)])
        self._server = grpc.server(ThreadPoolExecutor(32), [self])
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop(None).wait()
        self._channel.close()

    def count_calls(self, method):
        return sum(name == method for name, _ in self.calls)

    def service(self, details):
        path = details.method
        method = descriptor_pool.Default().FindMethodByName(path[1:].replace("/", "."))
        response_type = message_factory.GetMessageClass(method.output_type)

        def forward_call(requests, context):
            metadata = dict(context.invocation_metadata())
            self.calls.append((method.name, metadata))
            if self.failures.get(method.name):
                context.abort(self.failures[method.name].pop(0), "A failure on the way.")
            call = self._channel.stream_stream(path)(requests, metadata=tuple(metadata.items()))
            context.add_callback(call.cancel)
            try:
                for response in map(response_type.FromString, call):
                    self._tamper(response, metadata)
                    yield response.SerializeToString()
            except grpc.RpcError:
                context.set_trailing_metadata(call.trailing_metadata() or ())
                context.abort(call.code(), call.details())

        return grpc.stream_stream_rpc_method_handler(forward_call)


def get_updates(response):
    """Return the updates in a stream response, or an empty list for any other response."""
    return [item.update for item in getattr(response, "items", ()) if item.HasField("update")]
