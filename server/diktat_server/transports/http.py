"""Runs an ASGI application on a port, in the server's own event loop."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Final

import h11
import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from diktat_server.transports.sockets import Address, Certificate, bind_socket

REQUEST_TIMEOUT_SECONDS: Final = 15

_GRACE_SECONDS: Final = 0.5
_MAX_PIPELINED_BYTES: Final = 65_536
_UNAVAILABLE_RESPONSE: Final = (
    b"HTTP/1.1 503 Service Unavailable\r\n%bcontent-length: %d\r\nconnection: close\r\n\r\n%b"
)

# This many connections over the limit get a 503. Further ones are dropped, to save descriptors.
_MAX_EXCESS_CONNECTIONS: Final = 16


@asynccontextmanager
async def serve_http(
    app: ASGIApp,
    address: Address,
    flag: str,
    tls: Certificate | None = None,
    max_connections: int | None = None,
    reuse_port: bool = False,
) -> AsyncIterator[Address]:
    """Serve `app` on `address` until the context exits, and yield the bound address."""
    config = uvicorn.Config(
        app,
        http=_TimeoutProtocol,
        ws="none",
        lifespan="off",
        interface="asgi3",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        limit_concurrency=None if max_connections is None else max_connections + 1,
        timeout_graceful_shutdown=5,
        ssl_certfile=tls.chain if tls else None,
        ssl_keyfile=tls.key if tls else None,
    )
    with bind_socket(address, flag, reuse_port) as listener:
        server = _UvicornServer(config)
        serve_task = asyncio.create_task(server.serve([listener.dup()]))
        try:
            yield Address(address.host, listener.getsockname()[1])
        finally:
            server.should_exit = True
            await serve_task


class _UvicornServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Install no signal handlers: `app.process` handles the signals."""
        yield


class _TimeoutProtocol(H11Protocol):
    """Closes connections with an incomplete request or an unread response, which uvicorn keeps."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.app = self._run_app
        self._timer = self.loop.call_later(
            REQUEST_TIMEOUT_SECONDS, self._abort_if_stalled, self.cycle, 0
        )
        if (max_connections := self.limit_concurrency) and len(
            self.connections
        ) > max_connections + _MAX_EXCESS_CONNECTIONS:
            transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        """Abort on excessive pipelining, which uvicorn would buffer without limit."""
        if (
            self.conn.their_state is h11.DONE
            and len(self.conn.trailing_data[0]) > _MAX_PIPELINED_BYTES
        ):
            self.transport.abort()
        else:
            super().data_received(data)

    def shutdown(self) -> None:
        self._timer.cancel()
        self._timer = self.loop.call_later(_GRACE_SECONDS, self.transport.abort)
        super().shutdown()

    async def _run_app(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Run the application, and write its 503 to a POST directly, closing the connection.

        A shutdown sends one to each of thousands of polls, and h11 would double its CPU time.
        """
        header_bytes = b""

        async def send_or_write(message: Message) -> None:
            nonlocal header_bytes
            if message.get("status") == 503 and scope["method"] == "POST":
                header_bytes = b"".join([b"%b: %b\r\n" % header for header in message["headers"]])
            elif not header_bytes:
                await send(message)
            elif not self.cycle.disconnected:
                self.cycle.disconnected = True
                self.transport.write(
                    _UNAVAILABLE_RESPONSE % (header_bytes, len(message["body"]), message["body"])
                )
                self.transport.close()

        await self.config.loaded_app(scope, receive, send_or_write)

    def _abort_if_stalled(self, last_request: object, last_unsent: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        unfinished = self.conn.their_state in (h11.IDLE, h11.SEND_BODY)
        if self.cycle is last_request and (unfinished or unsent >= last_unsent > 0):
            self.transport.abort()
        else:
            self._timer = self.loop.call_later(
                REQUEST_TIMEOUT_SECONDS, self._abort_if_stalled, self.cycle, unsent
            )
