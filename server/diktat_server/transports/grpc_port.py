"""The gRPC port, which serves all services plus the standard health and reflection services."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any, Final

import grpc

from diktat_server.errors import StartupError
from diktat_server.limits import Limits
from diktat_server.rpc.admission import Admission
from diktat_server.rpc.endpoint import Endpoint
from diktat_server.transports.grpc_calls import create_method_handler
from diktat_server.transports.grpc_standard import StandardServices
from diktat_server.transports.request_size import get_max_request_bytes
from diktat_server.transports.sockets import Address, Certificate, bind_socket

_OPTIONS: Final = [
    # After a restart all streams reconnect at once, and gRPC's defaults would cancel most of them.
    ("grpc.server.max_pending_requests", 100_000),
    ("grpc.server.max_pending_requests_hard_limit", 100_000),
    ("grpc.server_max_unrequested_time_in_server", 120),
    # Clients may ping every 10 seconds. The server pings too, to find dead connections.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.server_handshake_timeout_ms", 20_000),
    ("grpc.max_connection_idle_ms", 600_000),
    # Messages are small, so bandwidth-delay probing costs more than it saves.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.enable_channelz", 0),
]
_GRACE_SECONDS: Final = 1.0


@asynccontextmanager
async def serve_grpc(
    endpoints: Sequence[Endpoint],
    admission: Admission,
    limits: Limits,
    get_problem: Callable[[], str | None],
    address: Address,
    tls: Certificate | None,
    reuse_port: bool,
) -> AsyncIterator[Address]:
    """Serve `endpoints` on `address` until the context exits, and yield the bound address."""
    max_bytes = {endpoint: get_max_request_bytes(endpoint, limits) for endpoint in endpoints}
    options = [
        # By default, a second server would silently bind the same port.
        ("grpc.so_reuseport", int(reuse_port)),
        ("grpc.max_receive_message_length", max(max_bytes.values())),
        ("grpc.max_allowed_incoming_connections", limits.grpc_connections),
    ]
    logging.getLogger("grpc._cython.cygrpc").addFilter(_should_log)
    server = grpc.aio.server(options=[*_OPTIONS, *options])
    handlers: dict[str, dict[str, Any]] = defaultdict(dict)
    for endpoint in endpoints:
        method = endpoint.method
        handler = create_method_handler(endpoint, max_bytes[endpoint])
        handlers[method.containing_service.full_name][method.name] = handler
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(name, methods) for name, methods in handlers.items()]
    )
    standard = StandardServices(server, admission)
    # Bind once ourselves, because gRPC does not report why a bind failed.
    bind_socket(address, "--listen", reuse_port, listen=not reuse_port).close()
    bound_address = _add_port(server, address, tls)
    reporter = asyncio.create_task(standard.report_health(get_problem))
    await server.start()
    try:
        yield bound_address
    finally:
        reporter.cancel()
        await standard.health.enter_graceful_shutdown()
        await server.stop(_GRACE_SECONDS)


def _should_log(record: logging.LogRecord) -> bool:
    """Return false for gRPC's failure to send a call's final status, which is no server fault.

    gRPC logs that as an error if the caller disconnects just as the handler returns.
    """
    error = record.exc_info[1] if record.exc_info else None
    return not (isinstance(error, grpc.aio.InternalError) and "SendStatusFromServer" in str(error))


def _add_port(server: grpc.aio.Server, address: Address, tls: Certificate | None) -> Address:
    try:
        if tls is None:
            port = server.add_insecure_port(str(address))
        else:
            credentials = grpc.ssl_server_credentials(
                [(tls.key.read_bytes(), tls.chain.read_bytes())]
            )
            port = server.add_secure_port(str(address), credentials)
    except RuntimeError:
        raise StartupError(f"Cannot listen on {address}: is the port already in use?") from None
    return Address(address.host, port)
