"""Constructs the components that manage players, ladders and results."""

from diktat_server.clock import Clock
from diktat_server.config import Config
from diktat_server.hosting.matches.capacity import Capacity
from diktat_server.hosting.matches.match_telemetry import MatchTelemetry
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.hosting.packs import PackRegistry
from diktat_server.hosting.work_queue import WorkQueue
from diktat_server.players.address_bans import REFRESH_INTERVAL_SECONDS, AddressBans
from diktat_server.players.directory import PlayerDirectory
from diktat_server.players.entrant_pool import PAIRING_INTERVAL_SECONDS, EntrantPool
from diktat_server.players.entry_stream import EntrySettings
from diktat_server.players.erasure import ERASURE_INTERVAL_SECONDS, Eraser
from diktat_server.players.invitations import Invitations
from diktat_server.players.ladders import LadderDirectory
from diktat_server.players.pairer import Pairer
from diktat_server.players.rater import Rater
from diktat_server.players.removal import PlayerRemover
from diktat_server.players.settler import Settler
from diktat_server.players.token_cache import RENEWAL_INTERVAL_SECONDS, TokenCache
from diktat_server.players.token_issuer import TokenIssuer
from diktat_server.rate_limits.token_buckets import TokenBuckets
from diktat_server.store.base import SharedStore, Store
from diktat_server.store.ended_logs import EndedLogs
from diktat_server.store.ladders import LadderTables
from diktat_server.store.players import PlayerTables
from diktat_server.store.ratings import RatingTables
from diktat_server.store.results import ResultTables
from diktat_server.store.tokens import TokenTables
from diktat_server.telemetry.metrics import Metrics


class LadderParts:
    """The player, ladder and result components that `Application` injects into the services."""

    def __init__(
        self,
        config: Config,
        store: Store,
        packs: PackRegistry,
        registry: MatchRegistry,
        capacity: Capacity,
        buckets: TokenBuckets,
        telemetry: MatchTelemetry,
        work: WorkQueue,
        clock: Clock,
        metrics: Metrics,
    ) -> None:
        self.players = players = PlayerTables(store)
        self.ladders = ladders = LadderTables(store)
        self.results = results = ResultTables(store)
        self.ratings = RatingTables(store)
        self.player_directory = PlayerDirectory(players, clock)
        self.ladder_directory = LadderDirectory(ladders, packs, clock)
        self.token_cache = TokenCache(TokenTables(store), isinstance(store, SharedStore))
        self.token_issuer = TokenIssuer(TokenTables(store), clock)
        self.invitations = Invitations(store)
        self.bans = AddressBans(players)
        self.rater = Rater(ladders, results, self.ratings, work)
        self.settler = Settler(ladders, results, self.rater, registry, clock, metrics)
        self.eraser = Eraser(store, EndedLogs(store), players, results, registry, work)
        self.remover = PlayerRemover(
            players, results, registry, self.settler, self.eraser, self.token_cache
        )
        pairer = Pairer(
            ladders, self.ratings, packs, registry, capacity, buckets, telemetry, clock, metrics
        )
        settings = EntrySettings(
            players=players,
            ladders=ladders,
            results=results,
            clock=clock,
            heartbeat_seconds=config.heartbeat,
        )
        self.pool = EntrantPool(settings, pairer, metrics)
        self.jobs = [
            (self.pool.pair_all, PAIRING_INTERVAL_SECONDS),
            (self.settler.settle_ended, 0.5),
            (self.rater.advance_all, 0.5),
            (self.eraser.rewrite_batch, ERASURE_INTERVAL_SECONDS),
            (store.scrub, ERASURE_INTERVAL_SECONDS),
            (self.token_cache.renew_leases, RENEWAL_INTERVAL_SECONDS),
            (self.bans.refresh, REFRESH_INTERVAL_SECONDS),
        ]

    async def prepare(self) -> None:
        """Run the data upgrades, create the built-in rows and load the bans, before serving."""
        await self.player_directory.add_house_bots()
        await self.player_directory.upgrade_schema_3_players()
        await self.invitations.hash_ladder_invitations()
        await self.ladder_directory.upsert_main_ladder()
        await self.rater.add_missing_house_ratings()
        await self.bans.refresh()
