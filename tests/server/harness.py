"""A complete server on the test's event loop, with a manual clock and store fault injection."""

import asyncio
import logging
import sqlite3
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import fields

import structlog
from structlog.testing import LogCapture

from diktat_server import Config, Limits
from diktat_server.app.server import run_server
from diktat_server.clock import Clock
from diktat_server.store import create_store, is_postgres
from diktat_server.store.base import OUTAGE_THRESHOLD_MS, StoreError
from diktat_server.store.sqlite import SqliteStore
from tests.server.games import FIXTURE_PACK
from tests.support.ports import GrpcClient, WebClient
from tests.support.servers import ANY_PORT, read_metric
from tests.support.waiting import wait_until_async

ADMIN_TOKEN = "the-operators-own-token"
EPOCH_MS = 1_800_000_000_000

# These run on real time, so a test that is not about them would depend on the machine's speed.
RELAXED_RATE_LIMITS = {
    limit.name: 1_000_000
    for limit in fields(Limits)
    if limit.name.endswith("_per_second") or limit.name == "loop_lag_ms"
}


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


class _ManualTimer:
    def __init__(self, when, callback, timers):
        self.when, self._callback, self._timers = when, callback, timers
        timers.add(self)

    def cancel(self):
        self._timers.discard(self)

    def fire(self):
        if self in self._timers:
            self.cancel()
            self._callback()


class ManualClock(Clock):
    """A clock that moves only when `advance` is called."""

    def __init__(self, now=EPOCH_MS):
        self.timers = set()
        self._now = now

    def now(self):
        return self._now

    def call_at(self, time_ms, callback):
        timer = _ManualTimer(time_ms, callback, self.timers)
        if time_ms <= self._now:
            asyncio.get_running_loop().call_soon(timer.fire)
        return timer

    def advance(self, seconds):
        self._now += round(seconds * 1000)
        for timer in [timer for timer in self.timers if timer.when <= self._now]:
            asyncio.get_running_loop().call_soon(timer.fire)


class FaultyStore(SqliteStore):
    """A SQLite store whose match writes can be blocked or made to fail."""

    def __init__(self, path):
        super().__init__(path)
        self.fault = lambda: None
        """Asked at each write: "before" fails it unmade, and "after" makes it and then fails."""
        self.down = False
        self.blocked_write_count = 0
        self.read_count = 0
        self._released = asyncio.Event()
        self._released.set()

    def fail_once(self, when):
        faults = [when]
        self.fault = lambda: faults.pop() if faults else None

    @asynccontextmanager
    async def block_writes(self):
        self._released.clear()
        try:
            yield
        finally:
            self._released.set()

    async def open(self, monitor):
        self._fault_monitor = monitor
        await super().open(monitor)

    def append(self, write):
        return self._run_with_faults(super().append, write)

    async def create(self, *arguments):
        await self._run_with_faults(super().create, *arguments)

    async def read(self, *arguments):
        self._fail_if(self.down)
        self.read_count += 1
        return await super().read(*arguments)

    async def heartbeat(self, *arguments):
        self._fail_if(self.down)
        return await super().heartbeat(*arguments)

    def _run_with_faults(self, write, *arguments):
        async def attempt():
            self.blocked_write_count += 1
            await self._released.wait()
            self.blocked_write_count -= 1
            fault = self.fault()
            self._fail_if(self.down or fault == "before")
            await write(*arguments)
            self._fail_if(fault == "after")

        return asyncio.shield(attempt())

    def _fail_if(self, should_fail):
        if should_fail:
            error = StoreError("disk I/O error")
            self._fault_monitor.on_failure(error)
            raise error


class ServerHarness:
    """Runs a server with `config` as fields of `Config`, and captures its debug log."""

    def __init__(self, path, *, clock=None, **config):
        self.path = path
        self.clock = clock or ManualClock()
        self.config = {
            "store": str(path),
            "listen": ANY_PORT,
            "web": None,
            "metrics": None,
            "packs": [str(FIXTURE_PACK)],
            "admin_token": ADMIN_TOKEN,
            "trusted_callers": ["loopback"],
            "limits": {},
            **config,
        }
        self.expected_errors = set()
        self._capture = LogCapture()
        self._exit_stack = AsyncExitStack()

    async def start(self):
        log = structlog.wrap_logger(
            None, [self._capture], structlog.make_filtering_bound_logger(logging.DEBUG)
        )
        limits = Limits(**{**RELAXED_RATE_LIMITS, **self.config["limits"]})
        config = Config(**{**self.config, "limits": limits})
        location = str(self.path)
        self.store = create_store(location) if is_postgres(location) else FaultyStore(location)
        self.server = await self._exit_stack.enter_async_context(
            run_server(config, log, store=self.store, clock=self.clock)
        )
        self._clients = await self._exit_stack.enter_async_context(AsyncExitStack())
        self.grpc = self.connect()
        self.web = self.server.web_address and self.connect(WebClient, self.server.web_address)
        return self

    def connect(self, kind=GrpcClient, address=None, **options):
        """Return a new client, which is closed when the server stops."""
        port = kind(address or self.server.address, **options)
        self._clients.push_async_callback(port.close)
        return port

    async def stop(self):
        await self._exit_stack.aclose()

    async def restart(self, *games, downtime_seconds=0, **config):
        """Restart the server after `downtime_seconds`, and reconnect `games` to it."""
        await self.stop()
        self.clock.advance(downtime_seconds)
        self.config.update(config)
        await self.start()
        for game in games:
            game.port = self.grpc

    async def advance_time(self, seconds):
        """Advance the clock by `seconds`, with heartbeats frequent enough to record no outage."""
        remaining_ms = round(seconds * 1000)
        while remaining_ms:
            step = min(remaining_ms, OUTAGE_THRESHOLD_MS - 500)
            self.clock.advance(step / 1000)
            await self.server.app.outages.send_heartbeat()
            remaining_ms -= step

    def query(self, sql):
        with closing(sqlite3.connect(self.path)) as db:
            return db.execute(sql).fetchall()

    async def call_admin(self, name, /, **fields):
        return await self.grpc.call(name, ADMIN_TOKEN, **fields)

    async def read_metric(self, name, **labels):
        return await asyncio.to_thread(read_metric, self.server.metrics_address, name, **labels)

    async def wait_for_metric(self, value, name, **labels):
        async def is_reached():
            return await self.read_metric(name, **labels) == value

        await wait_until_async(is_reached, f"{name} to be {value}")

    async def fetch_metrics_page(self, path):
        """Return the response to GET `path` on the metrics port."""
        return await WebClient(self.server.metrics_address).fetch("GET", path)

    async def wait_for_readiness(self, status):
        async def is_reached():
            return (await self.fetch_metrics_page("/readyz")).status == status

        await wait_until_async(is_reached, f"/readyz to answer {status}")

    def get_logs(self, event=None):
        return [line for line in self._capture.entries if event in (None, line["event"])]

    def get_unexpected_errors(self):
        errors = [line for line in self.get_logs() if line["log_level"] == "error"]
        return [line for line in errors if line["event"] not in self.expected_errors]
