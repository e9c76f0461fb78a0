"""Runs the application behind the gRPC, web and operator ports."""

__lazy_modules__ = ["diktat_server.transports.web_port"]

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import NamedTuple

from diktat_server.app.application import Application
from diktat_server.clock import Clock
from diktat_server.config import Config
from diktat_server.errors import StartupError
from diktat_server.store import create_store
from diktat_server.store.base import Store
from diktat_server.telemetry.logs import Log
from diktat_server.transports.grpc_port import serve_grpc
from diktat_server.transports.http import serve_http
from diktat_server.transports.operator_port import create_operator_app, refresh_match_counts
from diktat_server.transports.sockets import load_certificate, parse_address
from diktat_server.transports.web_port import WebApp
from diktat_server.workers import forwarding
from diktat_server.workers.merged_metrics import collect_gauges
from diktat_server.workers.runtime_directory import WorkerRuntimeDirectory
from diktat_server.workers.worker_sockets import TopicHandlers, create_query_handler


class Server(NamedTuple):
    app: Application
    address: str
    web_address: str | None
    metrics_address: str | None


@asynccontextmanager
async def run_server(
    config: Config,
    log: Log,
    store: Store | None = None,
    clock: Clock | None = None,
    runtime_directory: WorkerRuntimeDirectory | None = None,
) -> AsyncIterator[Server]:
    """Serve until the context exits, then drain. Raises `StartupError` or `PackError`."""
    reuse_port = runtime_directory is not None
    if config.workers != 1 and not reuse_port:
        raise StartupError(f"workers must be 1 for an in-process server, got {config.workers}.")
    listen = parse_address(config.listen, "--listen")
    web = None if config.web is None else parse_address(config.web, "--web")
    metrics = None if config.metrics is None else parse_address(config.metrics, "--metrics")
    tls = load_certificate(config)
    store = store or create_store(config.store)
    app = Application(config, store, clock or Clock(), log, runtime_directory)
    get_problem = app.readiness.get_problem
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(app.run())
        if app.worker_sockets is not None:
            await stack.enter_async_context(
                app.worker_sockets.listen(_build_topic_handlers(app, store))
            )
        if metrics is not None:
            scrape = partial(refresh_match_counts, app.metrics, store)
            port = serve_http(create_operator_app(scrape, get_problem), metrics, "--metrics")
            metrics = await stack.enter_async_context(port)
        listen = await stack.enter_async_context(
            serve_grpc(
                app.endpoints, app.admission, config.limits, get_problem, listen, tls, reuse_port
            )
        )
        app.pack_service.grpc_port = config.public_grpc_port or listen.port
        if web is not None:
            port = serve_http(
                WebApp(app.endpoints, app.admission, config),
                web,
                "--web",
                tls,
                config.limits.web_connections,
                reuse_port,
            )
            web = await stack.enter_async_context(port)
            app.pack_service.web_port = web.port
        app.connection_limit.ports = [address.port for address in (listen, web) if address]
        stack.callback(app.drain)
        yield Server(app, str(listen), str(web) if web else None, str(metrics) if metrics else None)


def _build_topic_handlers(app: Application, store: Store) -> TopicHandlers:
    """Return this worker's handlers for requests from the supervisor and the other workers."""

    async def collect_metrics() -> object:
        return collect_gauges(await refresh_match_counts(app.metrics, store))

    async def get_problem() -> str | None:
        return None if app.readiness.stopping else app.readiness.get_problem()

    assert app.forwarder is not None
    return {
        forwarding.TOPIC: app.forwarder.handle,
        "bans": create_query_handler(app.ladder.bans.refresh),
        "callers": create_query_handler(app.status_service.get_caller_counts),
        "metrics": create_query_handler(collect_metrics),
        "problem": create_query_handler(get_problem),
    }
