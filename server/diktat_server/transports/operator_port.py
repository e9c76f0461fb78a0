"""The operator port. It must be private: on an idle server, a counter leaks hidden actions."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Final

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.registry import Collector
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from diktat_server.store.base import SharedStore, State, Store, StoreError
from diktat_server.telemetry.metrics import Metrics

_COUNT_TIMEOUT_SECONDS: Final = 1.0


async def refresh_match_counts(metrics: Metrics, store: Store) -> Metrics:
    """Set the `diktat_matches` gauge from the store, and return `metrics`."""
    try:
        counts = await asyncio.wait_for(store.count_matches(), _COUNT_TIMEOUT_SECONDS)
    except StoreError, TimeoutError:
        # A single server keeps its last counts. A replica's would be summed with its successor's.
        counts = dict.fromkeys(State, 0) if isinstance(store, SharedStore) else {}
    for state, match_count in counts.items():
        metrics.matches.labels(state).set(match_count)
    return metrics


def create_operator_app(
    collect_metrics: Callable[[], Awaitable[Collector]], get_problem: Callable[[], str | None]
) -> Starlette:
    async def handle_metrics(_: Request) -> Response:
        text = await asyncio.to_thread(generate_latest, await collect_metrics())
        return Response(text, media_type=CONTENT_TYPE_LATEST)

    async def handle_healthz(_: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def handle_readyz(_: Request) -> Response:
        if (cause := get_problem()) is None:
            return PlainTextResponse("ready\n")
        return PlainTextResponse(f"not ready: {cause}\n", status_code=503)

    return Starlette(
        routes=[
            Route("/metrics", handle_metrics),
            Route("/healthz", handle_healthz),
            Route("/readyz", handle_readyz),
        ]
    )
