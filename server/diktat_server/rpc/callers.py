"""Identifies the caller of a call by its API key, or else by its client address."""

import re
from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Final

from diktat_server.config import Config
from diktat_server.errors import RpcError, ServerReason, StartupError
from diktat_server.match.identifiers import hash_secret
from diktat_server.rpc.call import Call
from diktat_server.telemetry.logs import Log

MIN_SECRET_LENGTH: Final = 16
_MAX_FORWARDED_FOR_LENGTH: Final = 512
_MAX_API_KEY_PEERS: Final = 4096
_NAMED_NETWORKS: Final = {"loopback": ("127.0.0.0/8", "::1"), "none": ()}

# Some proxies include the port: 192.0.2.1:5050, or [2001:db8::1]:5050.
_ADDRESS_WITH_PORT: Final = re.compile(r"^([\d.]+):\d+$|^\[(.*)\](?::\d+)?$")


class Callers:
    def __init__(self, config: Config, log: Log) -> None:
        self._log = log
        self._resolve_cached = lru_cache(maxsize=4096)(self._resolve_caller)
        self._api_key_hashes = {
            _hash_configured_secret("--api-key", key) for key in config.api_keys
        }
        admin = config.admin_token
        self._admin_token_hash = (
            None if admin is None else _hash_configured_secret("--admin-token", admin)
        )
        self._proxies = _parse_networks("--trusted-proxy", config.trusted_proxies)
        self._trusted = _parse_networks("--trusted-caller", config.trusted_callers)
        self._api_key_peers: dict[str, None] = {}
        self._warned_of_proxy = False

    def identify(self, call: Call) -> str:
        """Set `call.caller` and `call.anonymous`, and return the client address."""
        address, anonymous = self._resolve_cached(
            call.peer, call.forwarded_for[-_MAX_FORWARDED_FOR_LENGTH:]
        )
        if call.api_key in self._api_key_hashes:
            call.caller = f"key:{call.api_key}"
            self._api_key_peers.pop(call.peer, None)
            self._api_key_peers[call.peer] = None
            if len(self._api_key_peers) > _MAX_API_KEY_PEERS:
                del self._api_key_peers[next(iter(self._api_key_peers))]
        else:
            call.caller, call.anonymous = address, anonymous
        return address

    def get_anonymous_caller(self, peer: str) -> str | None:
        """Return the caller at `peer`, or `None` if it is a proxy, is trusted or has an API key."""
        address = _parse_ip_address(peer)
        is_exempt = _is_in_networks(address, self._proxies) or _is_in_networks(
            address, self._trusted
        )
        has_api_key = peer in self._api_key_peers or str(address) in self._api_key_peers
        return None if is_exempt or has_api_key else _format_caller(address)

    def _resolve_caller(self, peer: str, forwarded_for: str) -> tuple[str, bool]:
        """Return the caller's address or /64 network, and whether the caller is anonymous."""
        address = _parse_ip_address(peer)
        if forwarded_for and not _is_in_networks(address, self._proxies):
            is_internal = address and (
                address.is_private or _is_in_networks(address, self._trusted)
            )
            if is_internal and not self._warned_of_proxy:
                self._warned_of_proxy = True
                advice = "All its clients count as one anonymous caller. Use --trusted-proxy."
                self._log.warning("a proxy is not trusted", address=str(address), advice=advice)
            return _format_caller(address), True
        # Each trusted proxy appends its client's address. Earlier entries may be forged.
        hops = forwarded_for.split(",") if forwarded_for else []
        while hops and _is_in_networks(address, self._proxies):
            previous_hop = _parse_ip_address(
                _ADDRESS_WITH_PORT.sub(r"\1\2", hops.pop().strip()[:64])
            )
            if previous_hop is None:
                return _format_caller(address), True
            address = previous_hop
        return _format_caller(address), not _is_in_networks(address, self._trusted)

    def check_may_create(self, call: Call) -> None:
        if (
            self._api_key_hashes
            and call.api_key not in self._api_key_hashes
            and not self.is_admin(call)
        ):
            message = "This call needs a valid API key, as `diktat-api-key` metadata."
            raise RpcError(ServerReason.API_KEY_REQUIRED, message)

    def is_admin(self, call: Call) -> bool:
        return call.token == self._admin_token_hash

    def check_admin(self, call: Call) -> None:
        if not call.token:
            raise RpcError(ServerReason.TOKEN_REQUIRED, "This call needs the server's admin token.")
        if call.token != self._admin_token_hash:
            raise RpcError(ServerReason.TOKEN_INVALID, "This is not the server's admin token.")


def _hash_configured_secret(flag: str, secret: str) -> str:
    if (
        len(secret) < MIN_SECRET_LENGTH
        or not (secret.isascii() and secret.isprintable())
        or " " in secret
    ):
        raise StartupError(
            f"{flag} must have at least {MIN_SECRET_LENGTH} printable ASCII characters, "
            "and no space."
        )
    return hash_secret(secret)


def _parse_networks(flag: str, texts: Sequence[str]) -> list[IPv4Network | IPv6Network]:
    try:
        return [
            ip_network(network, strict=False)
            for text in map(str.strip, texts)
            for network in _NAMED_NETWORKS.get(text.lower(), [text])
        ]
    except ValueError as error:
        raise StartupError(
            f"{flag} must be an address or a network, `loopback` or `none`: {error}."
        ) from None


def _is_in_networks(
    address: IPv4Address | IPv6Address | None, networks: Sequence[IPv4Network | IPv6Network]
) -> bool:
    return address is not None and any(address in network for network in networks)


def _format_caller(address: IPv4Address | IPv6Address | None) -> str:
    if isinstance(address, IPv6Address):  # An ISP assigns each subscriber a whole /64.
        return str(IPv6Network((int(address), 64), strict=False))
    return str(address or "local")


def _parse_ip_address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
