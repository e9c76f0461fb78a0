"""Parses addresses, binds sockets and loads certificates, with one-line startup errors."""

import errno
import re
import socket
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final, NamedTuple

from diktat_server.config import Config
from diktat_server.errors import StartupError

_PORT_PATTERN: Final = re.compile(r"[0-9]{1,5}")


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Certificate(NamedTuple):
    chain: Path
    key: Path


def parse_address(text: str, flag: str) -> Address:
    host, colon, port = text.strip().rpartition(":")
    host = host.removeprefix("[").removesuffix("]")
    if not (colon and host and _PORT_PATTERN.fullmatch(port) and int(port) <= 65535):
        raise StartupError(
            f"{flag} must be HOST:PORT, such as 127.0.0.1:8000, or 0.0.0.0:8000 for every "
            f"interface, got {text[:64]!r}."
        )
    return Address(host, int(port))


def bind_socket(
    address: Address, flag: str, reuse_port: bool = False, listen: bool = True
) -> socket.socket:
    """Return a socket bound to `address`, or raise a `StartupError` that names `flag`.

    The protocol is explicit, because asyncio otherwise leaves Nagle's algorithm enabled.
    """
    listener = None
    try:
        candidates = socket.getaddrinfo(*address, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
        family, socket_type, protocol, _, socket_address = min(candidates)
        listener = socket.socket(family, socket_type, protocol)
        if sys.platform != "win32":  # On Windows it would let two servers listen on one port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if reuse_port:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        listener.bind(socket_address)
        if listen:
            listener.listen(1024)
    except (OSError, UnicodeError) as error:
        if listener is not None:
            listener.close()
        in_use = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "the port is already in use" if in_use else getattr(error, "strerror", error)
        raise StartupError(
            f"Cannot listen on {address}: {cause}. Choose another address with {flag}."
        ) from None
    return listener


@contextmanager
def reserve_port(text: str, flag: str) -> Iterator[Address]:
    """Reserve a port for the workers to share.

    Other servers cannot bind it until the context exits.
    """
    address = parse_address(text, flag)
    with bind_socket(address, flag) as probe:  # Only `listen` detects another server's reservation.
        address = Address(address.host, probe.getsockname()[1])
    with bind_socket(address, flag, reuse_port=True, listen=False) as reservation:
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
        yield address


def load_certificate(config: Config) -> Certificate | None:
    """Return the validated TLS files of `config`, or `None` if TLS is not configured."""
    if not config.tls_cert and not config.tls_key:
        return None
    if not config.tls_cert or not config.tls_key:
        raise StartupError("TLS needs both --tls-cert and --tls-key.")
    files = Certificate(Path(config.tls_cert), Path(config.tls_key))
    for file in files:
        if not file.is_file():
            raise StartupError(f"The TLS file {file} does not exist.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(*files, password="")
    except OSError as error:
        raise StartupError(
            f"Cannot use {files.chain} and {files.key} for TLS. They must be a PEM certificate and "
            f"its own unencrypted key ({getattr(error, 'reason', None) or error.strerror})."
        ) from None
    return files
