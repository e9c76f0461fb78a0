"""Shares each worker's stream and match counts with the others, through shared memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

from diktat_server.peer_counts import PeerCounts
from diktat_server.workers.shared_table import SharedTable


@dataclass(frozen=True)
class SharedCounts(PeerCounts):
    """Each worker writes only its own table, so that the supervisor can clear it on exit."""

    _own_table: SharedTable
    _peer_tables: Sequence[SharedTable]

    @override
    def publish(self, counter_name: str, count: int, owner: str = "") -> None:
        self._own_table[counter_name, owner] = count

    @override
    def get_peer_total(self, counter_name: str, owner: str = "") -> int:
        return int(sum([table.get((counter_name, owner), 0) for table in self._peer_tables]))
