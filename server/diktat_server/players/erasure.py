"""Removes a deleted player's name and talk, or a renamed player's old name, from their matches.

No other code modifies a log entry, and this modifies only ended matches.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final

from google.protobuf.message import DecodeError
from msgspec.structs import replace

from diktat.v1.match_pb2 import MatchInfo
from diktat_server.errors import make_reload_required_error
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.hosting.work_queue import Work, WorkQueue
from diktat_server.match.entries import Joined, Talked, encode_entry
from diktat_server.match.history import UnreadableLogError, parse_stored_entry
from diktat_server.store.base import Conflict, Store
from diktat_server.store.compact_format import compact_log
from diktat_server.store.database import Statement
from diktat_server.store.ended_logs import (
    EndedLogs,
    LogVersion,
    build_compacted_edit,
    build_row_edits,
)
from diktat_server.store.players import MARK_ERASURE, PlayerRow, PlayerTables
from diktat_server.store.results import ResultTables, StaleName

ERASURE_INTERVAL_SECONDS: Final = 2
_BATCH_SIZE: Final = 200


@dataclass
class Eraser:
    _store: Store
    _logs: EndedLogs
    _players: PlayerTables
    _results: ResultTables
    _registry: MatchRegistry
    _work_queue: WorkQueue
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def rewrite_batch(self) -> None:
        """Rewrite up to `_BATCH_SIZE` matches that contain a stale name."""
        async with self._lock:
            names = await self._results.list_stale_names(_BATCH_SIZE)
            players = await self._players.get_players_by_id({name.player for name in names})
            for name in names:
                await self._rewrite_match(name, players[name.player])

    async def _rewrite_match(self, name: StaleName, player: PlayerRow) -> None:
        """Rewrite one match, and retry if its log was compacted or edited concurrently."""
        version = await self._logs.get_version(name.match_id)
        while True:
            info = await self._results.get_match_info(name.match_id)
            info_change = None if info is None else (info, _redact_info(info, player))
            edits = await self._build_log_edits(version, player) if version else []
            with suppress(Conflict):
                await self._results.rewrite_match(name, [*edits, MARK_ERASURE], info_change)
                break
            attempted_version, version = version, await self._logs.get_version(name.match_id)
            if version == attempted_version:
                return
        if match := self._registry.get_cached_match(name.match_id):
            match.close(make_reload_required_error())

    async def _build_log_edits(self, version: LogVersion, player: PlayerRow) -> list[Statement]:
        log = await self._store.read(version.match_id) or []
        changed = await self._work_queue.submit(_redact_entries(log, player))
        if not changed or not version.compacted:
            return build_row_edits(version, changed)
        entries = [changed.get(position, entry) for position, entry in log]
        return build_compacted_edit(version, await self._work_queue.submit(compact_log(entries)))


def _redact_entries(log: Sequence[tuple[int, bytes]], player: PlayerRow) -> Work[dict[int, bytes]]:
    """Return the entries that change for `player`, by position.

    A deleted player's name becomes the faction id, and the text of their talk becomes empty.
    """
    changed, players_by_seat = {}, {}
    deleted_player_id = player.id if player.status == "deleted" else "nobody"
    for position, stored in log:
        with suppress(UnreadableLogError):
            entry = parse_stored_entry(position, stored)
            if isinstance(entry, Joined):
                seat = entry.occupant.seat
                players_by_seat[seat] = entry.occupant.player
                if players_by_seat[seat] == player.id:
                    occupant = replace(entry.occupant, name=player.name or seat)
                    changed[position] = encode_entry(replace(entry, occupant=occupant)).encode()
            elif isinstance(entry, Talked) and players_by_seat.get(entry.seat) == deleted_player_id:
                changed[position] = encode_entry(replace(entry, text="", translations=())).encode()
        yield
    return changed


def _redact_info(stored: bytes, player: PlayerRow) -> bytes:
    try:
        info = MatchInfo.FromString(stored)
    except DecodeError:
        return stored
    for seat in info.seats:
        if seat.player_id == player.id:
            seat.name = player.name or seat.seat
    return info.SerializeToString()
