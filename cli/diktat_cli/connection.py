"""Connection flags and client creation, for every subcommand that calls a server."""

import asyncio
import logging
from collections.abc import Callable
from functools import wraps
from typing import Any, Final, TypedDict

from diktat.v1.lobby_pb2 import GetServerInfoRequest, GetServerInfoResponse
from diktat_cli.flags import Decorator, flag, switch
from diktat_client import DEFAULT_SERVER, AsyncClient, Client, Link, parse_address

_CONNECT_TIMEOUT_SECONDS: Final = 3.0
_RETRY_SECONDS: Final = 10.0


class ClientOptions(TypedDict):
    """The arguments of `Client` and `AsyncClient`."""

    server: str
    tls: bool
    ca: str | None
    api_key: str | None


def connection_flags(
    server_help: str = f"the server  [default: {DEFAULT_SERVER}]", metavar: str = "HOST:PORT"
) -> Decorator:
    """Return a decorator that adds the connection flags and passes them as `options`."""

    def add_flags(command: Callable[..., Any]) -> Callable[..., Any]:
        @flag("--server", metavar, server_help, envvar="DIKTAT_SERVER")
        @switch("--tls", "connect with TLS", envvar="DIKTAT_TLS")
        @flag("--ca", "FILE", "trust this PEM's authorities; implies --tls", envvar="DIKTAT_CA")
        @flag("--api-key", "KEY", "if creating a match needs one", envvar="DIKTAT_API_KEY")
        @wraps(command)
        def call_with_options(
            server: str | None, tls: bool, ca: str | None, api_key: str | None, **flags: Any
        ) -> Any:
            address = server or DEFAULT_SERVER
            options = ClientOptions(server=address, tls=tls, ca=ca, api_key=api_key)
            return command(options=options, **flags)

        return call_with_options

    return add_flags


def connect(
    options: ClientOptions, player_key: str | None = None, retry_for: float = _RETRY_SECONDS
) -> Client:
    """Check that the server responds, and return a client for it."""
    check_server(options)
    return Client(**options, player_key=player_key, retry_for=retry_for)


def build_match_link(options: ClientOptions, match_id: str) -> Link:
    address = parse_address(options["server"].partition(",")[0])
    return Link(address, match_id, "", options["tls"] or bool(options["ca"]))


def check_server(
    options: ClientOptions, timeout: float = _CONNECT_TIMEOUT_SECONDS
) -> GetServerInfoResponse:
    """Return the server's info, or raise after `timeout` seconds, so a wrong address fails fast.

    Also disables the SDK's warnings, because each command reports its own errors.
    """
    logging.getLogger("diktat_client").setLevel(logging.ERROR)

    # Use a separate loop: gRPC wakes every open loop on every event, which would slow `load`.
    async def fetch_info() -> GetServerInfoResponse:
        async with AsyncClient(**options, retry_for=timeout) as client:
            return await client.call(GetServerInfoRequest(), GetServerInfoResponse)

    return asyncio.run(fetch_info())
