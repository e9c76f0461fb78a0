"""A background job that replaces the log of each ended match with one compressed row."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final

import msgspec

from diktat_server.clock import Clock
from diktat_server.hosting.work_queue import Work, WorkQueue
from diktat_server.store.base import Conflict, Store
from diktat_server.store.compact_format import compact_log, expand_log
from diktat_server.store.ended_logs import CompactedLog, EndedLogs, LogVersion
from diktat_server.telemetry.logs import Log
from diktat_server.telemetry.metrics import Metrics

COMPACTION_INTERVAL_SECONDS: Final = 1
COMPACTION_DELAY_MS: Final = 5_000
"""The delay after a match ends, in which its last updates are sent and its result is stored."""

# A batch is one transaction, which may block moves, so it is limited to a few milliseconds.
_MAX_MATCHES_PER_BATCH: Final = 16
_MAX_ENTRIES_PER_BATCH: Final = 1_500

_JSON_DECODER: Final = msgspec.json.Decoder(msgspec.Raw)


@dataclass
class Compactor:
    _store: Store
    _ended_logs: EndedLogs
    _work_queue: WorkQueue
    _clock: Clock
    _metrics: Metrics
    _log: Log
    _skipped_match_ids: set[str] = field(default_factory=set)

    async def compact_ended_matches(self) -> None:
        """Compact all eligible logs. Stop at a conflict: another replica may be compacting them."""
        ended_by = self._clock.now() - COMPACTION_DELAY_MS
        with suppress(Conflict):
            while pending_logs := await self._list_pending_logs(ended_by):
                if batch := await self._build_batch(pending_logs):
                    await self._ended_logs.replace_rows(batch)
                    self._metrics.matches_compacted.inc(len(batch))

    async def _list_pending_logs(self, ended_by: int) -> list[LogVersion]:
        versions = await self._ended_logs.list_uncompacted(
            ended_by, _MAX_MATCHES_PER_BATCH + len(self._skipped_match_ids)
        )
        return [version for version in versions if version.match_id not in self._skipped_match_ids][
            :_MAX_MATCHES_PER_BATCH
        ]

    async def _build_batch(self, pending_logs: Sequence[LogVersion]) -> list[CompactedLog]:
        batch, entry_count = [], 0
        for version in pending_logs:
            log = await self._store.read(version.match_id)
            if log is None:
                continue
            data = await self._work_queue.submit(_compact_if_valid(log))
            if data is None:
                self._skipped_match_ids.add(version.match_id)
                self._log.warning("a log cannot be compacted", match=version.match_id)
                continue
            batch.append(CompactedLog(version, len(log), data))
            entry_count += len(log)
            if entry_count >= _MAX_ENTRIES_PER_BATCH:
                break
        return batch


def _compact_if_valid(log: Sequence[tuple[int, bytes]]) -> Work[bytes | None]:
    """Return the compacted `log`, or `None` if it has a gap or an entry that is not JSON.

    Such a log stays as rows, which the operator can edit.
    """
    for expected, (position, entry) in enumerate(log):
        try:
            _JSON_DECODER.decode(entry.decode())
        except ValueError, msgspec.DecodeError:
            return None
        if position != expected:
            return None
        yield
    entries = [entry for _, entry in log]
    data = yield from compact_log(entries)
    return data if entries and expand_log(data) == entries else None
