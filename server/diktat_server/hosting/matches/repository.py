"""Stores new matches, and loads stored ones as a `History`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import Final, NamedTuple

from diktat_engine import REVISION
from diktat_server.clock import Clock
from diktat_server.errors import RpcError, ServerReason, make_match_not_found_error
from diktat_server.hosting.packs import PackRegistry
from diktat_server.hosting.work_queue import Work, WorkQueue
from diktat_server.limits import Limits
from diktat_server.match.entries import Created, encode_entry
from diktat_server.match.history import (
    DamagedLogError,
    History,
    UnreadableLogError,
    parse_stored_entry,
)
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.store.base import NewMatch, Store, TooManyLobbies, TooManyMatches
from diktat_server.telemetry.logs import Log
from diktat_server.telemetry.metrics import Metrics

_FAILURE_CACHE_TTL_SECONDS: Final = 60


class MatchOwner(NamedTuple):
    """The caller that creates a match, and whose limits it counts against."""

    caller: str
    anonymous: bool


@dataclass
class MatchRepository:
    _store: Store
    _packs: PackRegistry
    _work_queue: WorkQueue
    _limits: Limits
    _clock: Clock
    _metrics: Metrics
    _log: Log
    # For each unreadable match: the earliest retry time, and whether it is damaged.
    _failure_cache: dict[str, tuple[float, bool]] = field(default_factory=dict)

    async def create_match(
        self,
        initial_snapshot: MatchSnapshot,
        due_at: int | None,
        owner: MatchOwner,
        queue: str | None,
    ) -> None:
        """Store a new match. Raises `Conflict` if its id or `queue` is already in use."""
        entry, limits, reason = (
            initial_snapshot.header.created,
            self._limits,
            ServerReason.LIMIT_REACHED,
        )
        row = NewMatch(
            id=initial_snapshot.header.id,
            entry=encode_entry(entry),
            listing=initial_snapshot.header.to_listing(),
            listed=not entry.invitation,
            created_at=entry.at,
            due_at=due_at,
            owner=owner.caller,
            queue=queue,
        )
        max_matches = limits.anonymous_matches if owner.anonymous else None
        try:
            await self._store.create(row, limits.caller_lobbies, max_matches)
        except TooManyLobbies:
            raise limits.refusal("caller_lobbies", reason, "open lobbies") from None
        except TooManyMatches:
            raise limits.refusal("anonymous_matches", reason, "unfinished matches") from None

    async def load_history(self, match_id: str) -> History:
        """Return the history of a match, or raise `RpcError` and cache the failure.

        The match is marked damaged only if no release could have written its log.
        """
        retry_at, is_damaged = self._failure_cache.get(match_id, (0, False))
        if retry_at < monotonic():
            try:
                return await self.read_history(match_id)
            except UnreadableLogError as failure:
                is_damaged = await self._record_failure(match_id, failure)
        if is_damaged:
            message = "The match's stored log is damaged. The operator can repair or delete it."
            raise RpcError(ServerReason.MATCH_DAMAGED, message)
        raise _make_unreadable_match_error()

    async def read_history(self, match_id: str) -> History:
        """Replay a stored log, bypassing the failure cache and marking nothing as damaged.

        Raises `UnreadableLogError`.
        """
        log = await self._store.read(match_id)
        if log is None:
            raise make_match_not_found_error()
        history = await self._create_history(match_id, log)
        await self._work_queue.submit(replay_entries(history, log[1:]))
        self._failure_cache.pop(match_id, None)
        return history

    async def delete_match(self, match_id: str) -> bool:
        self._failure_cache.pop(match_id, None)
        return await self._store.delete(match_id)

    async def _create_history(self, match_id: str, log: Sequence[tuple[int, bytes]]) -> History:
        """Return a history that holds only the first entry of `log`."""
        entry = parse_stored_entry(*log[0]) if log and log[0][0] == 0 else None
        if not isinstance(entry, Created):
            raise DamagedLogError(0)
        if entry.revision > REVISION:
            raise _make_unreadable_match_error()
        try:
            pack = await self._packs.load_by_digest(entry.pack)
        except RpcError as error:
            is_pack_missing = error.reason is ServerReason.PACK_NOT_FOUND
            raise (DamagedLogError if is_pack_missing else UnreadableLogError)(0, error) from None
        try:
            return History(MatchSnapshot.from_created_entry(match_id, entry, pack))
        except Exception as error:
            raise UnreadableLogError(0, error) from None

    async def _record_failure(self, match_id: str, failure: UnreadableLogError) -> bool:
        """Log and cache `failure`. Return whether the match was marked damaged."""
        self._metrics.matches_damaged.inc()
        if is_damaged := isinstance(failure, DamagedLogError):
            self._log.error("match marked as damaged", match=match_id, cause=str(failure))
            await self._store.mark_damaged(match_id, self._clock.now())
        else:
            self._log.error("this server cannot read a match", match=match_id, cause=str(failure))
        now = monotonic()
        self._failure_cache = {
            cached_id: cached
            for cached_id, cached in self._failure_cache.items()
            if cached[0] > now
        }
        self._failure_cache[match_id] = (now + _FAILURE_CACHE_TTL_SECONDS, is_damaged)
        return is_damaged


def replay_entries(history: History, log: Sequence[tuple[int, bytes]]) -> Work[None]:
    """Append `log` to `history`, yielding after each entry. Raises `UnreadableLogError`."""
    for position, encoded_entry in log:
        history.append_stored_entry(position, encoded_entry)
        yield


def _make_unreadable_match_error() -> RpcError:
    message = "This server cannot read the match, which may need a newer server. Retry."
    return RpcError(ServerReason.STORE_UNAVAILABLE, message)
