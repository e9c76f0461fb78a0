"""Commands that use a store directly, whether or not a server has it open."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from typing import Final, NamedTuple

from diktat.v1.lobby_pb2 import MatchRecord
from diktat.v1.match_pb2 import MatchInfo
from diktat.v1.results_pb2 import MatchResult
from diktat_server.clock import Clock
from diktat_server.errors import RpcError, ServerReason, StartupError
from diktat_server.hosting.matches.repository import MatchRepository
from diktat_server.hosting.packs import PackRegistry
from diktat_server.hosting.work_queue import WorkQueue
from diktat_server.limits import Limits
from diktat_server.match.history import History, UnreadableLogError
from diktat_server.match.records import build_record
from diktat_server.players.directory import PlayerDirectory
from diktat_server.players.ladders import LadderDirectory
from diktat_server.players.messages import encode_result
from diktat_server.players.outcomes import build_outcome, copy_result
from diktat_server.players.rater import Rater
from diktat_server.players.result_upgrade import upgrade_results
from diktat_server.store import create_store, is_postgres
from diktat_server.store.base import FIRST_PAGE_KEY, State, Store, StoreError
from diktat_server.store.ladders import LadderTables
from diktat_server.store.players import PlayerTables
from diktat_server.store.ratings import RatingTables
from diktat_server.store.results import ResultTables
from diktat_server.store.sqlite.unlocked import UnlockedSqliteStore
from diktat_server.store.sqlite.upgraded_copy import has_current_schema, open_upgraded_copy
from diktat_server.telemetry.logs import create_default_log
from diktat_server.telemetry.metrics import Metrics

_PAGE_SIZE: Final = 100


class StoredMatch(NamedTuple):
    """A finished match, as `export_matches` reads it from a store."""

    info: MatchInfo
    """The match's settings, seats and state."""
    record: MatchRecord
    """The match's complete record."""
    result: MatchResult
    """The match's finishing order and players."""


def rebuild_ratings(store: str) -> dict[str, int]:
    """Recompute every ladder's ratings from its results, and return each ladder's result count.

    Raises `StartupError` for a store with an older schema, which only a server migrates.
    """

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        return runner.run(_rebuild_ratings(store))


async def _rebuild_ratings(location: str) -> dict[str, int]:
    async with _open_store(await _create_writable_store(location)) as db:
        ladders, work = LadderTables(db), WorkQueue(time_share=1)
        await upgrade_results(db, _create_repository(db, work))
        rater = Rater(ladders, ResultTables(db), RatingTables(db), work)
        rows = await ladders.list_ladders(0, (-1, ""), 10**9)
        return {row.id: (await rater.rebuild_ratings(row.id)).rebuild_until for row in rows}


def export_matches(
    store: str,
    on_match: Callable[[StoredMatch], None],
    on_unreadable: Callable[[str], None],
    *,
    talk: bool = False,
    whispers: bool = False,
    player: str = "",
    ladder: str = "",
) -> None:
    """Call `on_match` for each finished match, newest first, or `on_unreadable` with its id.

    `player` (a name or an id) and `ladder` filter the matches, and raise `StartupError` if they
    are unknown. It never writes to `store`.
    """

    async def export() -> None:
        async with _open_read_only_store(store) as db:
            work = WorkQueue(time_share=1)
            repository = _create_repository(db, work)
            player_id, ladder_id = await _resolve_filters(db, player, ladder)
            async for match_id in _iterate_finished_ids(db):
                try:
                    history = await repository.read_history(match_id)
                except (UnreadableLogError, RpcError) as error:
                    if getattr(error, "reason", None) is not ServerReason.MATCH_NOT_FOUND:
                        on_unreadable(match_id)
                    continue
                result = await _read_result(db, history)
                has_player = not player_id or any(s.player_id == player_id for s in result.seats)
                if has_player and ladder_id in ("", result.ladder_id):
                    record = await work.submit(build_record(history, True, talk, whispers))
                    on_match(StoredMatch(history.head.header.to_match_info(), record, result))

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(export())


def _create_repository(store: Store, work: WorkQueue) -> MatchRepository:
    packs = PackRegistry((), store)
    return MatchRepository(store, packs, work, Limits(), Clock(), Metrics(()), create_default_log())


async def _resolve_filters(store: Store, player: str, ladder: str) -> tuple[str, str]:
    """Return the ids of `player` and `ladder`, as `ListMatches` resolves them. "" stays ""."""
    players = PlayerDirectory(PlayerTables(store), Clock())
    ladders = LadderDirectory(LadderTables(store), PackRegistry((), store), Clock())
    try:
        return player and (await players.get_player(player)).id, ladder and (
            await ladders.get_ladder(ladder)
        ).id
    except RpcError as error:
        raise StartupError(str(error)) from None


async def _iterate_finished_ids(store: Store) -> AsyncIterator[str]:
    before = FIRST_PAGE_KEY
    while rows := await store.list_matches([State.FINISHED], True, before, _PAGE_SIZE):
        for row in rows:
            yield row.id
        before = (rows[-1].created_at, rows[-1].id)


async def _read_result(store: Store, history: History) -> MatchResult:
    """Return a match's result. Its places come from the log, as stored ones may be outdated."""
    header = history.head.header
    row = await ResultTables(store).find(header.id)
    outcome = (row and row.outcome) or build_outcome(history)
    if history.head.is_started and (result := history.head.step.result) is not None:
        copy_result(result, outcome)
    players = await PlayerTables(store).get_players_by_id({seat.player for seat in outcome.seats})
    return encode_result(header.id, header.created.ladder or None, outcome, players)


class _NullStoreMonitor:
    def on_commit(self, write_count: int, seconds: float) -> None:
        """Do nothing: commands export no metrics."""

    def on_failure(self, error: StoreError) -> None:
        """Do nothing: the failing call also raises `error`."""


async def _create_writable_store(location: str) -> Store:
    """Return the store at `location`, not yet open, if opening it would migrate nothing."""
    if is_postgres(location):
        from diktat_server.store.postgres import read_only  # Its driver is optional.

        await read_only.check_schema_version(location)
        return create_store(location)
    if not has_current_schema(location):
        raise StartupError(
            f"The store {location} is from an older release, and was not changed. Run "
            f"`diktat serve --store {location}`, which upgrades it and rebuilds its ratings."
        )
    return UnlockedSqliteStore(location, writable=True)


@asynccontextmanager
async def _open_read_only_store(location: str) -> AsyncIterator[Store]:
    store: Store
    with ExitStack() as stack:
        if is_postgres(location):
            from diktat_server.store.postgres import read_only  # Its driver is optional.

            await read_only.check_schema_version(location)
            store = read_only.ReadOnlyPostgresStore(location)
        else:
            path = stack.enter_context(open_upgraded_copy(location))
            if path != location:  # A temporary copy, which gets the ratings of a real upgrade.
                await _rebuild_ratings(path)
            store = UnlockedSqliteStore(path, writable=False)
        async with _open_store(store):
            yield store


@asynccontextmanager
async def _open_store(store: Store) -> AsyncIterator[Store]:
    await store.open(_NullStoreMonitor())
    try:
        yield store
    except StoreError as error:
        raise StartupError(f"Cannot use the store: {error}.") from None
    finally:
        await store.close()
