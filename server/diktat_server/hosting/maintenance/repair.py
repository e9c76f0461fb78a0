"""Restores matches that are marked damaged, if their logs can be replayed.

The operator may have corrected a log, or an older release may have marked one that it could not
read.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final

from diktat_server.clock import Clock
from diktat_server.errors import RpcError, ServerReason
from diktat_server.hosting.matches.repository import MatchRepository
from diktat_server.match.header import MatchHeader
from diktat_server.match.history import DamagedLogError, UnreadableLogError
from diktat_server.store.base import FIRST_PAGE_KEY, Conflict, State, Store
from diktat_server.store.ended_logs import EndedLogs
from diktat_server.telemetry.logs import Log

REPAIR_INTERVAL_SECONDS: Final = 60
_PAGE_SIZE: Final = 100


@dataclass
class MatchRepairer:
    _store: Store
    _ended_logs: EndedLogs
    _repository: MatchRepository
    _clock: Clock
    _log: Log
    _damaged_match_ids: set[str] = field(default_factory=set)

    async def repair_match(self, match_id: str) -> MatchHeader:
        """Clear the damaged state and return the header, or raise `MATCH_DAMAGED`."""
        try:
            header = (await self._repository.read_history(match_id)).head.header
        except UnreadableLogError as failure:
            if isinstance(failure, DamagedLogError):
                with suppress(Conflict):
                    await self._ended_logs.expand(match_id)  # The operator can edit only rows.
            message = f"The match's log still cannot be read ({failure})."
            raise RpcError(ServerReason.MATCH_DAMAGED, message) from None
        due_at = self._clock.now() if header.ended_at is None else None
        await self._store.restore(match_id, header.to_listing(), due_at, "")
        self._log.info("match repaired", match=match_id)
        return header

    async def repair_damaged_matches(self) -> None:
        """Attempt to repair each damaged match that this process has not already attempted."""
        page_cursor, failed_ids = FIRST_PAGE_KEY, set()
        while rows := await self._store.list_matches(
            [State.DAMAGED], True, page_cursor, _PAGE_SIZE
        ):
            for row in rows:
                failed_ids.add(row.id)
                if row.id not in self._damaged_match_ids:
                    with suppress(RpcError):
                        await self.repair_match(row.id)
                        failed_ids.remove(row.id)
            page_cursor = (rows[-1].created_at, rows[-1].id)
        self._damaged_match_ids = failed_ids
