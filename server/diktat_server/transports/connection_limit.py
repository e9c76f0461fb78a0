"""Closes an anonymous caller's connections in excess of `anonymous_connections`.

gRPC does not expose idle connections, so this module scans the process's file descriptors.
"""

import asyncio
import os
import socket
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from time import monotonic
from typing import Final

from diktat_server.limits import Limits
from diktat_server.rpc.callers import Callers
from diktat_server.telemetry.metrics import Metrics

_SCAN_INTERVAL_SECONDS: Final = 30
# With this socket type, Python does not change the descriptor's blocking mode.
_SOCKET_TYPE: Final[int] = socket.SOCK_STREAM | getattr(socket, "SOCK_NONBLOCK", 0)


def list_file_descriptors() -> list[int]:
    """Return the process's open file descriptors, or an empty list on Windows."""
    return [] if os.name == "nt" else [int(name) for name in os.listdir("/dev/fd")]  # noqa: PTH208


class ConnectionLimit:
    def __init__(self, callers: Callers, limits: Limits, metrics: Metrics) -> None:
        self._callers = callers
        self._max_connections = limits.anonymous_connections
        self._refusals = metrics.limit_refusals["anonymous_connections"]
        self.ports: Collection[int] = ()
        self.open_file_count = 0
        """The number of open file descriptors at the last check."""
        self._min_file_count = 0
        self._scanned_at = 0.0

    async def enforce(self) -> None:
        await asyncio.to_thread(self._close_excess_connections)

    def _close_excess_connections(self) -> None:
        """Scan the sockets if the descriptor count has grown, or the last scan is too old."""
        descriptors = list_file_descriptors()
        self.open_file_count = len(descriptors)
        self._min_file_count = min(self._min_file_count, self.open_file_count)
        has_grown = self.open_file_count - self._min_file_count > self._max_connections // 4
        if self.open_file_count > self._max_connections and (
            has_grown or monotonic() - self._scanned_at > _SCAN_INTERVAL_SECONDS
        ):
            connection_counts: Counter[str] = Counter()
            closed_count = sum(
                self._close_if_excess(descriptor, connection_counts)
                for descriptor in sorted(descriptors)
            )
            self._refusals.inc(closed_count)
            self._min_file_count, self._scanned_at = (
                self.open_file_count - closed_count,
                monotonic(),
            )

    def _close_if_excess(self, descriptor: int, connection_counts: Counter[str]) -> bool:
        """Count a connection, and shut it down and return True if its caller is over the limit.

        The descriptor stays open: its owner sees EOF and closes it.
        """
        with suppress(OSError):  # The descriptor is not a connected socket.
            connection = socket.socket(type=_SOCKET_TYPE, fileno=descriptor)
            try:
                is_ip = connection.family in (socket.AF_INET, socket.AF_INET6)
                if is_ip and connection.getsockname()[1] in self.ports:
                    peer = connection.getpeername()
                    if caller := self._callers.get_anonymous_caller(peer[0]):
                        connection_counts[caller] += 1
                        if (
                            connection_counts[caller] > self._max_connections
                            and connection.getpeername() == peer
                        ):
                            connection.shutdown(socket.SHUT_RDWR)
                            return True
            finally:
                connection.detach()
        return False
