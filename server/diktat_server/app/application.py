"""Constructs and wires all server components except the ports, and runs the periodic jobs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, Final

from diktat_server.app.handlers import build_handler_table
from diktat_server.app.ladder_parts import LadderParts
from diktat_server.app.readiness import Readiness
from diktat_server.clock import Clock
from diktat_server.config import Config
from diktat_server.errors import StartupError
from diktat_server.hosting.bots.house_bots import HouseBots
from diktat_server.hosting.bots.match_analyzer import MatchAnalyzer
from diktat_server.hosting.maintenance.compactor import COMPACTION_INTERVAL_SECONDS, Compactor
from diktat_server.hosting.maintenance.repair import REPAIR_INTERVAL_SECONDS, MatchRepairer
from diktat_server.hosting.maintenance.scheduler import Scheduler
from diktat_server.hosting.matches import presence
from diktat_server.hosting.matches.capacity import Capacity
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.hosting.matches.match_telemetry import MatchTelemetry
from diktat_server.hosting.matches.queue_presence import QueuePresence
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.hosting.matches.repository import MatchRepository
from diktat_server.hosting.matches.timers import MatchTimers
from diktat_server.hosting.outages import HEARTBEAT_INTERVAL_SECONDS, OutageTracker
from diktat_server.hosting.packs import PackRegistry
from diktat_server.hosting.store_health import StoreHealth
from diktat_server.hosting.store_space import MEASURE_INTERVAL_SECONDS, SpaceTracker
from diktat_server.hosting.streams import replica_sync
from diktat_server.hosting.streams.batch_timer import BatchTimer
from diktat_server.hosting.streams.subscription import SubscriptionSettings
from diktat_server.hosting.work_queue import WorkQueue
from diktat_server.peer_counts import PeerCounts
from diktat_server.players.result_upgrade import upgrade_results
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rate_limits.token_buckets import TokenBuckets
from diktat_server.rpc.admin_auth import AdminAuth
from diktat_server.rpc.admission import Admission
from diktat_server.rpc.auth import Auth
from diktat_server.rpc.callers import Callers
from diktat_server.rpc.endpoint import METHODS, Endpoint
from diktat_server.rpc.player_auth import PlayerAuth
from diktat_server.rpc.record_access import RecordAccess
from diktat_server.rpc.usage import Usage
from diktat_server.services.actions import ActionHandler
from diktat_server.services.admin import AdminMatchService
from diktat_server.services.admin_players import AdminPlayerService
from diktat_server.services.admin_status import AdminStatusService
from diktat_server.services.hints import HintService
from diktat_server.services.ladder_entries import LadderEntryService
from diktat_server.services.ladders import LadderService
from diktat_server.services.lobby import LobbyService
from diktat_server.services.match_creation import MatchCreator
from diktat_server.services.match_lists import MatchListService
from diktat_server.services.matchmaking import MatchmakingService
from diktat_server.services.packs import PackService
from diktat_server.services.play import PlayService
from diktat_server.services.players import PlayerService
from diktat_server.services.polling import PollService
from diktat_server.services.replays import ReplayService
from diktat_server.services.results import ResultService
from diktat_server.services.rules import RulesService
from diktat_server.services.subscriptions import Subscriptions
from diktat_server.store.base import SharedStore, State, Store, StoreError
from diktat_server.store.ended_logs import EndedLogs
from diktat_server.telemetry.logs import Log, get_exception_fields
from diktat_server.telemetry.loop_lag import LoopLag
from diktat_server.telemetry.metrics import Metrics
from diktat_server.transports.connection_limit import ConnectionLimit
from diktat_server.workers.forwarding import Forwarder
from diktat_server.workers.runtime_directory import WorkerRuntimeDirectory

_CLOSE_STORE_SECONDS: Final = 3.0

_PeriodicJob = tuple[Callable[[], Awaitable[object]], float]
"""A coroutine function, and the interval between its runs in seconds."""


class Application:
    def __init__(
        self,
        config: Config,
        store: Store,
        clock: Clock,
        log: Log,
        runtime_directory: WorkerRuntimeDirectory | None,
    ) -> None:
        """Build the components. `runtime_directory` is set only in a worker process."""
        self.worker_sockets = runtime_directory.create_sockets() if runtime_directory else None
        counts = runtime_directory.open_peer_counts() if runtime_directory else PeerCounts()
        self._store = store
        self._log = log
        limits, is_store_shared = config.limits, isinstance(store, SharedStore)
        self.metrics = metrics = Metrics(State)
        self._store_health = StoreHealth(metrics=metrics, log=log)
        self.readiness = Readiness(self._store_health)
        self.outages = outages = OutageTracker(store=store, health=self._store_health, clock=clock)
        self.batch_timer = BatchTimer()
        self._packs = packs = PackRegistry(
            files=config.packs, store=store, default_id=config.default_pack
        )
        buckets = TokenBuckets(
            limits=limits,
            metrics=metrics,
            shared_table=runtime_directory.open_bucket_table() if runtime_directory else None,
        )
        self._bots = bots = HouseBots(token_buckets=buckets, metrics=metrics, log=log)
        self._space = space = SpaceTracker(store, limits, metrics, log)
        telemetry = MatchTelemetry(packs=packs, metrics=metrics, log=log)
        loop_lag = LoopLag(metrics)
        # Players wait on `player_work`. Spectators, replays and records use `background_work`.
        player_work = WorkQueue(time_share=1)
        self.background_work = background_work = WorkQueue(time_share=0.25, pause_seconds=0.001)
        self._adviser = MatchAnalyzer(bots=bots, token_buckets=buckets, work_queue=background_work)

        queue_presence = QueuePresence(clock, outages)
        create_timers = partial(MatchTimers, config, clock, outages, bots, queue_presence, log)
        repository = MatchRepository(store, packs, player_work, limits, clock, metrics, log)
        self._repository = repository
        repairer = MatchRepairer(store, EndedLogs(store), repository, clock, log)
        create_live_match = partial(
            LiveMatch, store, clock, telemetry, buckets, player_work, create_timers
        )
        self._registry = registry = MatchRegistry(
            repository, create_live_match, config, is_store_shared, counts
        )
        metrics.live_matches.set_function(registry.__len__)

        capacity = Capacity(registry, loop_lag, space, limits)
        self.ladder = ladder = LadderParts(
            config=config,
            store=store,
            packs=packs,
            registry=registry,
            capacity=capacity,
            buckets=buckets,
            telemetry=telemetry,
            work=player_work,
            clock=clock,
            metrics=metrics,
        )
        players, ladders = ladder.player_directory, ladder.ladder_directory

        callers = Callers(config=config, log=log)
        rate_limiter, usage = RateLimiter(buckets), Usage()
        self.admission = admission = Admission(
            lambda: self.readiness.stopping, callers, ladder.bans, rate_limiter, usage, metrics, log
        )
        self.connection_limit = ConnectionLimit(callers=callers, limits=limits, metrics=metrics)
        auth = Auth(
            registry=registry,
            rate_limiter=rate_limiter,
            tokens=ladder.token_cache,
            invitations=ladder.invitations,
        )
        admin_auth = AdminAuth(callers, rate_limiter, log)
        player_auth = PlayerAuth(ladder.players, callers)
        record_access = RecordAccess(auth, player_auth, callers, rate_limiter, ladder.ladders)
        settings = SubscriptionSettings(
            heartbeat_seconds=config.heartbeat,
            clock=clock,
            batch_timer=self.batch_timer,
            seat_work_queue=player_work,
            spectator_work_queue=background_work,
            metrics=metrics,
        )
        subscriptions = Subscriptions(auth, rate_limiter, limits, settings, counts)
        creator = MatchCreator(
            registry,
            callers,
            rate_limiter,
            limits,
            capacity,
            ladder.results,
            telemetry,
            ladder.token_issuer,
            ladder.token_cache,
        )
        self.pack_service = PackService(packs, rate_limiter, config)
        play = PlayService(
            auth,
            rate_limiter,
            subscriptions,
            ActionHandler(rates=rate_limiter, limits=limits),
            admission,
        )
        self.status_service = AdminStatusService(
            admin_auth,
            registry,
            store,
            space,
            usage,
            subscriptions,
            clock,
            partial(self._query_other_workers, "callers"),
        )
        handlers = build_handler_table(
            packs=self.pack_service,
            match_lists=MatchListService(
                store, ladder.results, players, ladders, admin_auth, rate_limiter
            ),
            lobby=LobbyService(
                auth,
                player_auth,
                registry,
                creator,
                ladder.token_issuer,
                ladder.invitations,
                packs,
                clock,
            ),
            matchmaking=MatchmakingService(
                auth,
                player_auth,
                rate_limiter,
                registry,
                creator,
                store,
                packs,
                clock,
                queue_presence,
            ),
            hints=HintService(auth, record_access, rate_limiter, self._adviser),
            replays=ReplayService(record_access, rate_limiter, subscriptions, background_work),
            play=play,
            polling=PollService(auth, rate_limiter, subscriptions, settings),
            rules=RulesService(auth, rate_limiter, packs),
            players=PlayerService(
                player_auth,
                callers,
                rate_limiter,
                players,
                ladder.players,
                ladder.ratings,
                ladder.remover,
                ladder.token_cache,
                space,
                config,
                metrics,
            ),
            results=ResultService(
                auth,
                player_auth,
                rate_limiter,
                players,
                ladders,
                ladder.players,
                ladder.results,
                ladder.settler,
                ladder.token_issuer,
            ),
            ladders=LadderService(
                player_auth,
                callers,
                rate_limiter,
                ladders,
                ladder.ladders,
                ladder.ratings,
                ladder.invitations,
                packs,
                space,
                limits,
                clock,
            ),
            ladder_entries=LadderEntryService(
                player_auth,
                rate_limiter,
                subscriptions,
                ladders,
                ladder.pool,
                ladder.token_issuer,
                ladder.invitations,
                store,
                ladder.ladders,
                ladder.results,
                ladder.ratings,
                config,
                clock,
            ),
            admin_players=AdminPlayerService(
                admin_auth,
                players,
                ladder.players,
                ladder.bans,
                ladder.remover,
                ladder.eraser,
                ladder.settler,
                ladder.rater,
                partial(self._query_other_workers, "bans"),
            ),
            admin_matches=AdminMatchService(admin_auth, registry, repairer, store, background_work),
            admin_status=self.status_service,
        )
        self.forwarder = None
        if self.worker_sockets:
            self.forwarder = Forwarder(
                sockets=self.worker_sockets,
                admission=admission,
                read_open_request=play.read_open_request,
            )
            for method in METHODS:
                handlers[method.name] = self.forwarder.wrap_handler(method, handlers[method.name])
        self.endpoints = [
            Endpoint(
                method=method, handler=handlers[method.name], admission=admission, metrics=metrics
            )
            for method in METHODS
        ]

        scheduler = Scheduler(store, registry, clock)
        self.compactor = Compactor(store, EndedLogs(store), background_work, clock, metrics, log)
        self._jobs: list[_PeriodicJob] = [
            (outages.send_heartbeat, HEARTBEAT_INTERVAL_SECONDS),
            (loop_lag.sample, 0),
            (scheduler.resume_due_matches, 1),
            (registry.evict_idle_matches, 1),
            (buckets.evict_full_buckets, 1),
            (self.connection_limit.enforce, 1),
            (space.measure_space, MEASURE_INTERVAL_SECONDS),
            (usage.rotate_counters, 60),
            (repairer.repair_damaged_matches, REPAIR_INTERVAL_SECONDS),
            (self.compactor.compact_ended_matches, COMPACTION_INTERVAL_SECONDS),
            *ladder.jobs,
        ]
        if (retention_seconds := config.keep_finished) is not None:
            purge = partial(scheduler.purge_ended_matches, retention_seconds)
            self._jobs.append((purge, min(retention_seconds or 60, 60)))
        if isinstance(store, SharedStore):
            peers = replica_sync.ReplicaSync(store=store, registry=registry)
            self._jobs.append((peers.poll_store, replica_sync.POLL_INTERVAL_SECONDS))
            self._jobs.append((peers.resend_presence_reports, presence.REPORT_INTERVAL_SECONDS))

    @asynccontextmanager
    async def run(self) -> AsyncIterator[None]:
        """Open the store and run the periodic jobs until the context exits.

        No match is loaded at startup: the scheduler finds due matches through an index.
        """
        await self._store.open(self._store_health)
        jobs: list[asyncio.Task[None]] = []
        try:
            try:
                await self._packs.save_offered_packs()
                await upgrade_results(self._store, self._repository)
                await self.outages.send_heartbeat()
                await self._space.measure_space()
                await self.ladder.prepare()
            except StoreError as error:
                raise StartupError(f"Cannot write the store: {error}.") from None
            jobs = [asyncio.create_task(self._run_periodically(*job)) for job in self._jobs]
            yield
        finally:
            self.drain()
            for job in jobs:
                job.cancel()
            await asyncio.gather(*jobs, return_exceptions=True)
            self._adviser.close()
            self._bots.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._store.close(), _CLOSE_STORE_SECONDS)

    def drain(self) -> None:
        """Fail readiness checks and new calls, and end all streams. Pending writes still commit."""
        self.readiness.stopping = True
        self._registry.close()
        self.ladder.pool.close()
        if self.forwarder:
            self.forwarder.drain()

    async def _query_other_workers(self, topic: str) -> list[Any]:
        """Return the other workers' responses to `topic`, or none in a single-process server."""
        return await self.worker_sockets.query_others(topic) if self.worker_sockets else []

    async def _run_periodically(
        self, job: Callable[[], Awaitable[object]], interval_seconds: float
    ) -> None:
        while True:
            try:
                await job()
            except StoreError:
                pass  # `StoreHealth` has logged it.
            except Exception as error:
                self._log.error("a periodic job failed", **get_exception_fields(error))
            await asyncio.sleep(interval_seconds)
