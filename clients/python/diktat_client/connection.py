"""The connection to a server, with retries and failover between its addresses."""

import asyncio
import math
import os
import re
import ssl
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Final

import grpc
from google.protobuf.message import Message

from diktat.v1 import admin_pb2, ladder_pb2, lobby_pb2, play_pb2, players_pb2
from diktat_client import errors
from diktat_client.addresses import is_loopback, parse_address
from diktat_client.reasons import ErrorReason
from diktat_client.retries import Backoff
from diktat_engine import DiktatError

Metadata = tuple[tuple[str, str], ...]

_METHOD_PATHS: Final = {
    method.input_type.full_name: f"/{service.full_name}/{method.name}"
    for module in (lobby_pb2, play_pb2, admin_pb2, players_pb2, ladder_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
_CHANNEL_OPTIONS: Final = (
    # A new channel connects immediately, without inheriting a failed channel's backoff.
    ("grpc.use_local_subchannel_pool", 1),
    # The SDK sends no pings at all: streams have heartbeats, and calls have deadlines.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.enable_retries", 0),
    ("grpc.enable_channelz", 0),
    ("grpc.max_receive_message_length", 64 << 20),
)
_NO_PROXY: Final = (("grpc.enable_http_proxy", 0),)
_CANCELLATION_GRACE_SECONDS: Final = 0.1
_HEADER_TEXT: Final = re.compile(r"[ -~]{0,1024}")


class CountedChannel:
    """A reference-counted channel. Once replaced, it is closed when its last call ends."""

    def __init__(self, address: str, credentials: grpc.ChannelCredentials | None) -> None:
        self.address = address
        self.call_count = 0
        target, options = _build_target(address)
        if credentials is None:
            self.channel = grpc.aio.insecure_channel(target, options)
        else:
            self.channel = grpc.aio.secure_channel(target, credentials, options)


class ServerConnection:
    """Holds the current channel and the credentials, and replaces the channel when it fails."""

    def __init__(
        self,
        server: str | Sequence[str],
        tls: bool,
        ca: str | os.PathLike[str] | None,
        api_key: str | None,
        retry_for: float,
        timeout: float,
        player_key: str | None = None,
    ) -> None:
        addresses = server.split(",") if isinstance(server, str) else server
        self._addresses = [parse_address(address) for address in addresses]
        if not self._addresses:
            raise DiktatError("server must contain at least one address.")
        if not retry_for >= 0:
            raise DiktatError(f"retry_for must be at least 0 seconds, got {retry_for!r}.")
        if not 0 < timeout <= 86400:
            raise DiktatError(f"timeout must be in (0, 86400] seconds, got {timeout!r}.")
        self.tls = tls or ca is not None
        self.retry_for = retry_for
        self.timeout = timeout
        self._credentials = _load_credentials(ca) if self.tls else None
        self._api_key = _validate_header("api_key", api_key or "")
        self.player_key = _validate_header("player_key", player_key or "")
        self._current_channel: CountedChannel | None = None
        self._channels: set[CountedChannel] = set()
        self._cancelled_at = -math.inf
        self._closed = False

    @property
    def address(self) -> str:
        return self._addresses[0]

    def build_metadata(self, match_id: str, token: str, as_player: bool = True) -> Metadata:
        """Return a call's gRPC metadata. The player key is omitted unless `as_player` is true."""
        pairs = (
            ("diktat-match", _validate_header("match_id", match_id)),
            ("authorization", token and f"Bearer {_validate_header('token', token)}"),
            ("diktat-api-key", self._api_key),
            ("diktat-player-key", self.player_key if as_player else ""),
        )
        return tuple([pair for pair in pairs if pair[1]])

    @asynccontextmanager
    async def attempt_call(
        self, backoff: Backoff, on_failure: Callable[[errors.Unavailable], None] | None = None
    ) -> AsyncIterator[CountedChannel]:
        """Yield the current channel for one attempt of a call. Use it in a `while True` loop.

        A retryable failure is passed to `on_failure` and suppressed, after the delay that `backoff`
        sets. Any other failure, or the last that `backoff` allows, is raised as a `ClientError`.
        """
        if self._closed:
            raise errors.make_closed_error()
        if self._current_channel is None:
            self._current_channel = CountedChannel(self.address, self._credentials)
            self._channels.add(self._current_channel)
        counted_channel = self._current_channel
        counted_channel.call_count += 1
        try:
            try:
                yield counted_channel
                return
            except grpc.aio.AioRpcError as error:
                raise errors.convert_rpc_error(error, counted_channel.address) from None
            except GeneratorExit:
                self._cancelled_at = time.monotonic()
                raise
            except asyncio.CancelledError:
                self._cancelled_at = time.monotonic()
                task = asyncio.current_task()
                if task is None or task.cancelling():
                    raise
                # The gRPC call was cancelled, not the task that awaits it.
                if self._closed:
                    raise errors.make_closed_error() from None
                raise errors.make_unavailable_error(
                    counted_channel.address, "it has gone silent"
                ) from None
        except errors.Unavailable as error:
            if counted_channel is self._current_channel and self.should_fail_over(error):
                self._current_channel = None
                self._addresses.append(self._addresses.pop(0))
            failure = error
        finally:
            counted_channel.call_count -= 1
            if counted_channel is not self._current_channel and not counted_channel.call_count:
                self._channels.discard(counted_channel)
                await counted_channel.channel.close()
        if on_failure is not None:
            on_failure(failure)
        await asyncio.sleep(backoff.get_next_delay(failure))

    async def call[Response: Message](
        self, request: Message, response: type[Response], token: str = "", *, as_player: bool = True
    ) -> Response:
        """Send a unary request, retrying it unchanged for up to `retry_for` seconds."""
        path = _METHOD_PATHS[request.DESCRIPTOR.full_name]
        metadata = self.build_metadata(getattr(request, "match_id", ""), token, as_player)
        backoff = Backoff(self.retry_for)
        while True:
            async with self.attempt_call(backoff) as counted_channel:
                rpc = counted_channel.channel.unary_unary(
                    path, type(request).SerializeToString, response.FromString
                )
                return await rpc(request, metadata=metadata, timeout=self.timeout)

    def send_blocking(self, calls: Sequence[tuple[Any, str]], timeout: float) -> None:
        """Send each `(request, token)` once, without an event loop, and ignore the responses."""
        if not calls:
            return
        target, options = _build_target(self.address)
        if self._credentials is None:
            channel = grpc.insecure_channel(target, options)
        else:
            channel = grpc.secure_channel(target, self._credentials, options)
        with channel:
            futures: list[grpc.Future[bytes]] = [
                channel.unary_unary(_METHOD_PATHS[request.DESCRIPTOR.full_name]).future(
                    request.SerializeToString(),
                    timeout,
                    self.build_metadata(request.match_id, token),
                )
                for request, token in calls
            ]
            for call in futures:
                call.exception()

    async def close(self) -> None:
        self._closed = True
        while self._channels:
            counted_channel = self._channels.pop()
            if counted_channel.call_count:
                self._cancelled_at = time.monotonic()
            await counted_channel.channel.close()
        # gRPC completes a cancelled call asynchronously, with nothing to await. If this loop has
        # closed by then, the completion raises on another loop, such as a local server's.
        if (delay := self._cancelled_at + _CANCELLATION_GRACE_SECONDS - time.monotonic()) > 0:
            await asyncio.sleep(delay)

    def should_fail_over(self, error: errors.ClientError) -> bool:
        """Return whether `error` calls for a new connection, to the next address."""
        if error.reason is ErrorReason.UNSPECIFIED:
            return error.status is not grpc.StatusCode.CANCELLED
        if error.reason is ErrorReason.STORE_UNAVAILABLE:
            return len(self._addresses) > 1  # Another replica may still reach the store.
        return error.reason is ErrorReason.SHUTTING_DOWN


def _build_target(address: str) -> tuple[str, tuple[tuple[str, int], ...]]:
    return f"dns:///{address}", _CHANNEL_OPTIONS + (_NO_PROXY if is_loopback(address) else ())


def _validate_header(name: str, text: str) -> str:
    """Return `text` stripped. gRPC also rejects invalid text, but quotes the secret."""
    text = text.strip()
    if not _HEADER_TEXT.fullmatch(text):
        raise DiktatError(f"{name} must be at most 1,024 printable ASCII characters.")
    return text


def _load_credentials(ca: str | os.PathLike[str] | None) -> grpc.ChannelCredentials:
    if ca is None:
        return grpc.ssl_channel_credentials()
    try:
        pem = Path(ca).read_bytes().decode("ascii", "ignore")
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except ssl.SSLError, ValueError:
        raise DiktatError(
            f"CA file {os.fspath(ca)} contains no certificate in PEM format."
        ) from None
    except OSError as error:
        raise DiktatError(f"CA file {os.fspath(ca)} cannot be read: {error.strerror}.") from None
    return grpc.ssl_channel_credentials(pem.encode())
