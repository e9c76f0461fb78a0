"""Parsing of server addresses, match ids and match links."""

import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Final, Self
from urllib.parse import parse_qs, quote, unquote, urlencode, urlsplit

from diktat_engine import DiktatError

DEFAULT_PORT: Final = 50051
DEFAULT_SERVER: Final = f"127.0.0.1:{DEFAULT_PORT}"
"""The address that a client uses by default: `127.0.0.1:50051`."""

_ADDRESS: Final = re.compile(r"([\w.-]{1,253}|\[[0-9A-Fa-f:.]{2,45}\])(?::(\d{1,5}))?", re.ASCII)
_MATCH_ID: Final = re.compile(r"[\w.~-]{1,128}", re.ASCII)


def parse_address(text: str) -> str:
    """Normalize `HOST` or `HOST:PORT` to `HOST:PORT`. Raises `DiktatError` if it is invalid."""
    if address_match := _ADDRESS.fullmatch(text.strip()):
        port = int(address_match[2] or DEFAULT_PORT)
        if 0 < port < 65536:
            return f"{address_match[1]}:{port}"
    sanitized_text = text.partition("?")[0][:64]
    raise DiktatError(
        f"server must be HOST:PORT, such as {DEFAULT_SERVER}, got {sanitized_text!r}."
    )


def is_loopback(address: str) -> bool:
    """Return whether the host of `address` is a loopback address or a `localhost` name."""
    host = address.rpartition(":")[0].strip("[]").lower()
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"


def check_match_id(text: str) -> str:
    """Return `text`, or raise `DiktatError` if it is not a well-formed match id."""
    if not _MATCH_ID.fullmatch(text):
        raise DiktatError(
            f"match must be a match id or a link, got {text.partition('?')[0][:64]!r}."
        )
    return text


@dataclass(frozen=True)
class Link:
    """The data needed to join or watch a match. `str()` formats it as a `diktat://` URL."""

    server: str
    """The server's gRPC address, as `HOST:PORT`."""
    match_id: str
    """The match's id."""
    invitation: str = field(default="", repr=False)
    """The invitation code of an unlisted match. Empty for a listed match."""
    tls: bool = False
    """Whether the server requires TLS."""

    def __str__(self) -> str:
        query = f"?{urlencode({'invitation': self.invitation})}" if self.invitation else ""
        return f"diktat{'s' if self.tls else ''}://{self.server}/{quote(self.match_id)}{query}"

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse a `diktat://` or `diktats://` link, or the browser URL of a match."""
        try:
            url = urlsplit(text.strip())
            address, match_id, query = url.netloc, url.path.strip("/"), parse_qs(url.query)
            if url.scheme in ("http", "https") and url.fragment.startswith("/match/"):
                fragment_url = urlsplit(url.fragment)
                match_id, query = (
                    fragment_url.path.removeprefix("/match/").strip("/"),
                    parse_qs(fragment_url.query),
                )
                host = re.sub(r":\d*$", "", address)
                address = f"{host}:{query.get('grpc', [DEFAULT_PORT])[0]}"
            elif url.scheme not in ("diktat", "diktats"):
                raise ValueError
            return cls(
                parse_address(address),
                check_match_id(unquote(match_id)),
                query.get("invitation", [""])[0],
                url.scheme in ("diktats", "https"),
            )
        except ValueError, DiktatError:
            raise DiktatError(
                "That is not a link to a match. Expected "
                "diktat://HOST:PORT/MATCH_ID?invitation=CODE."
            ) from None
