"""The networks that the operator has banned. Each replica caches and refreshes the list."""

from functools import lru_cache
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Final

from diktat_server.errors import RpcError, ServerReason, make_invalid_request_error, sanitize_text
from diktat_server.store.players import PlayerTables

REFRESH_INTERVAL_SECONDS: Final = 4
MAX_BANNED_NETWORKS: Final = 1_000


class AddressBans:
    def __init__(self, tables: PlayerTables) -> None:
        self._tables = tables
        self.networks: list[str] = []
        self._parsed_networks: list[IPv4Network | IPv6Network] = []
        self._is_banned = lru_cache(maxsize=4096)(self._is_in_banned_network)

    async def refresh(self) -> None:
        """Reload the banned networks from the store."""
        if (networks := await self._tables.list_banned_networks()) != self.networks:
            self.networks, self._parsed_networks = networks, list(map(ip_network, networks))
            self._is_banned.cache_clear()

    async def set_banned(self, address: str, banned: bool) -> str:
        """Ban or unban `address`, and return its network. An IPv6 prefix is at most /64."""
        try:
            network = ip_network(address.strip(), strict=False)
        except ValueError:
            message = (
                "address must be an IP address or a network, such as 192.0.2.1 or "
                f"198.51.100.0/24, got {sanitize_text(address)!r}."
            )
            raise make_invalid_request_error("address", message) from None
        if isinstance(network, IPv6Network):
            prefix = min(network.prefixlen, 64)
            network = IPv6Network((int(network.network_address), prefix), strict=False)
        if banned and len(self.networks) >= MAX_BANNED_NETWORKS:
            message = f"{MAX_BANNED_NETWORKS:,} networks are banned already. Unban or merge some."
            raise make_invalid_request_error("address", message)
        await self._tables.set_network_banned(str(network), banned)
        await self.refresh()
        return str(network)

    def check_caller(self, caller: str) -> None:
        """Raise BANNED if `caller`, an address or an IPv6 /64, is in a banned network."""
        if self._parsed_networks and self._is_banned(caller):
            raise RpcError(ServerReason.BANNED, "The operator has banned this address.")

    def _is_in_banned_network(self, caller: str) -> bool:
        try:
            address = ip_network(caller).network_address
        except ValueError:
            return False
        return any(address in network for network in self._parsed_networks)
