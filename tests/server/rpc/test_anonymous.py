"""The limits on anonymous callers, which have no API key and no trusted address."""

import asyncio
import sys
from dataclasses import fields
from types import SimpleNamespace

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from diktat_server import Limits
from diktat_server.hosting.bots.worker_pool import WorkerPool
from diktat_server.match.identifiers import hash_secret
from diktat_server.rate_limits import token_buckets
from diktat_server.rate_limits.token_buckets import TokenBuckets
from diktat_server.transports import connect, grpc_calls
from tests.server.games import SHORT_GAME_RULES, A, B, C, Game, generate_token
from tests.server.rpc.test_limits import (
    BURST,
    KEYS,
    OFFER,
    assert_limit_exceeded,
    call_concurrently,
)
from tests.support.ports import GrpcClient, assert_rpc_error
from tests.support.servers import ANY_PORT
from tests.support.waiting import wait_until_async

PROXY_CONFIG = {"trusted_proxies": ["127.0.0.1"], "metrics": ANY_PORT}


def connect_via_proxy(harness, address, **metadata):
    """Return a connection whose calls appear to be proxied for a client at `address`."""
    return harness.connect(GrpcClient, metadata={"x-forwarded-for": address, **metadata})


async def make_calls(port):
    await call_concurrently(lambda: port.call("GetServerInfo"), 7)


async def create_lobbies(port, count=2):
    await call_concurrently(lambda: Game.create_lobby(port), count)


async def open_streams(port):
    await call_concurrently((await Game.create_lobby(port)).watch, 2)


async def send_talk_and_offer(port):
    game = await Game.start(port)
    await game.say(A, "Buy gold!")
    await game.act(A, OFFER)


async def create_matches_sequentially(port):
    await Game.start(port)
    await Game.create_lobby(port)


async def play_moves(port):
    game = await Game.start(port, rule_options=SHORT_GAME_RULES)
    await game.play(f"{A} first {A}; {A} send harbour E; {B} send harbour GE; {C} extend")
    await game.play(f"{A} resolve harbour; {A} bid 0")


async def read_updates(port):
    game = await Game.start(port)
    await asyncio.gather(*[game.get_history() for _ in range(4)])


REJECTING_LIMITS = {
    "anonymous_calls_per_second": make_calls,
    "anonymous_matches_per_second": lambda port: create_lobbies(port, 15),
    "anonymous_matches": create_matches_sequentially,
    "anonymous_streams": open_streams,
    "anonymous_players_per_day": lambda port: call_concurrently(
        lambda: port.call("RegisterPlayer", name=generate_token()[:20]), 2
    ),
    "anonymous_talk_bytes_per_day": send_talk_and_offer,
    "anonymous_log_bytes_per_day": create_matches_sequentially,
}
DELAYING_LIMITS = {
    "anonymous_moves_per_second": play_moves,
    "anonymous_updates_per_second": read_updates,
}
SEPARATELY_TESTED_LIMITS = {"anonymous_connections", "anonymous_search_seconds_per_minute"}


def test_every_anonymous_limit_has_test_case():
    names = {limit.name for limit in fields(Limits) if limit.name.startswith("anonymous_")}
    assert names == {*REJECTING_LIMITS, *DELAYING_LIMITS, *SEPARATELY_TESTED_LIMITS}


@pytest.mark.parametrize("name", REJECTING_LIMITS)
async def test_anonymous_limit_rejects_only_exceeding_caller(start_server, name):
    harness = await start_server(limits={name: 1}, **PROXY_CONFIG)
    failure = await assert_rpc_error(
        REJECTING_LIMITS[name](connect_via_proxy(harness, "192.0.2.1"))
    )
    assert (failure.facts, failure.refusal.retryable) == ({"limit": name, "value": "1"}, True)
    assert await harness.read_metric("diktat_limit_refusals_total", limit=name) >= 1
    await Game.create_lobby(connect_via_proxy(harness, "192.0.2.2"))
    await REJECTING_LIMITS[name](harness.grpc)

    await harness.restart(api_keys=KEYS)
    await REJECTING_LIMITS[name](
        connect_via_proxy(harness, "192.0.2.1", **{"diktat-api-key": KEYS[0]})
    )
    await harness.restart(api_keys=[], trusted_callers=["192.0.2.0/24"])
    await REJECTING_LIMITS[name](connect_via_proxy(harness, "192.0.2.1"))


@pytest.mark.parametrize("name", DELAYING_LIMITS)
async def test_move_and_update_limits_delay_without_rejecting(start_server, name):
    harness = await start_server(limits={name: 1}, **PROXY_CONFIG)
    await DELAYING_LIMITS[name](harness.grpc)
    assert await harness.read_metric("diktat_limit_delays_total") == 0
    await harness.restart()
    port = connect_via_proxy(harness, "192.0.2.1")
    while not await harness.read_metric("diktat_limit_delays_total", limit=name):
        await DELAYING_LIMITS[name](port)
    assert await harness.read_metric("diktat_limit_refusals_total") == 0


async def test_update_limit_throttles_polls(start_server):
    name = "anonymous_updates_per_second"
    harness = await start_server(limits={name: 1}, **PROXY_CONFIG)
    game = await Game.start(harness.grpc)
    await call_concurrently(lambda: game.call("Poll", A), 8)
    assert await harness.read_metric("diktat_limit_delays_total") == 0
    game = game.with_client(connect_via_proxy(harness, "192.0.2.1"))
    await asyncio.gather(*[game.call("Poll", A) for _ in range(7)])
    assert await harness.read_metric("diktat_limit_delays_total", limit=name) >= 1


async def test_house_bot_moves_are_charged_to_match_creator_after_restart(start_server):
    harness = await start_server(limits={"anonymous_moves_per_second": 1}, **PROXY_CONFIG)
    bots = {B: "random", C: "random"}
    game = await Game.create_lobby(connect_via_proxy(harness, "192.0.2.1"), bots=bots)
    await harness.restart(game)
    await game.call("StartMatch", "host")
    await harness.wait_for_metric(
        1, "diktat_limit_delays_total", limit="anonymous_moves_per_second"
    )
    await harness.stop()
    assert b"192.0.2.1" not in b"".join(
        entry.encode() for (entry,) in harness.query("SELECT entry FROM log")
    )


async def test_cpu_limit_throttles_search_bots_and_rejects_new_ones(start_server):
    name = "anonymous_search_seconds_per_minute"
    harness = await start_server(limits={name: 1}, **PROXY_CONFIG)
    port, bots = connect_via_proxy(harness, "192.0.2.1"), {A: "search", B: "search"}
    lobby = await Game.create_lobby(port)
    await Game.start(port, (), bots=bots, rule_options={"manoeuvre_pawns": 20})
    await wait_until_async(lambda: harness.read_metric("diktat_limit_delays_total", limit=name))
    await assert_limit_exceeded(name, Game.create_lobby(port, bots=bots), "RATE_LIMITED")
    await assert_limit_exceeded(
        name, lobby.call("AddBot", "host", house_bot={"bot": "search"}), "RATE_LIMITED"
    )
    await lobby.call("AddBot", "host", house_bot={"bot": "heuristic"})
    await Game.create_lobby(connect_via_proxy(harness, "192.0.2.2"), bots=bots)
    assert await harness.read_metric("diktat_house_bot_fallbacks_total") == 0


async def test_search_bots_use_idle_priority_pool_after_heavy_usage(start_server, monkeypatch):
    pool_kinds = []

    async def run_job(pool, work, bot, view, choices):
        pool_kinds.append("idle" if pool.idle_only else "usual")
        return (choices.default_action, bot), 2

    monkeypatch.setattr(WorkerPool, "run_job", run_job)
    harness = await start_server(limits={"anonymous_search_seconds_per_minute": 6}, **PROXY_CONFIG)
    bots = {A: "search", B: "search"}
    await Game.start(connect_via_proxy(harness, "192.0.2.1"), (), bots=bots)
    await wait_until_async(lambda: len(pool_kinds) >= 3)
    assert pool_kinds[:3] == ["usual", "usual", "idle"]


@pytest.mark.parametrize("port", ["grpc", "web"])
async def test_burst_smoothing_applies_to_anonymous_requests(start_server, monkeypatch, port):
    bucket_keys = []
    monkeypatch.setattr(
        TokenBuckets,
        "smooth_burst",
        lambda _, limit, bucket_key, max_delay: bucket_keys.append(bucket_key),
    )
    harness = await start_server(web=ANY_PORT)
    game = await Game.start(harness.grpc)
    assert not bucket_keys
    await harness.restart(game, trusted_callers=[])
    game = game.with_client(getattr(harness, port))
    await game.get_update()
    await game.watch()
    await game.get_update(A)
    stream = await game.with_client(harness.grpc).open_play_stream(A)
    await stream.ask(talk={"text": "Hello."})
    without_token, _, with_token = bucket_keys[:3]
    assert without_token != with_token
    assert bucket_keys[:3] == [without_token] * 2 + [with_token]
    assert bucket_keys[3:] == [f"tokens:{hash_secret(game.tokens[A])}"] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, loopback is one address")
@pytest.mark.parametrize("port", ["address", "web_address"])
async def test_idle_connections_over_limit_are_closed(start_server, port):
    limits = {"anonymous_connections": 2}
    harness = await start_server(
        limits=limits, trusted_callers=["127.0.0.1"], web=ANY_PORT, **PROXY_CONFIG
    )
    address = getattr(harness.server, port).split(":")

    async def open_connections(source, count):
        return [
            await asyncio.open_connection(*address, local_addr=(source, 0)) for _ in range(count)
        ]

    allowed = await open_connections("127.0.0.1", 5) + await open_connections("127.0.0.3", 2)
    excessive = await open_connections("127.0.0.2", 5)
    read_tasks = {reader: asyncio.create_task(reader.read()) for reader, _ in allowed + excessive}
    await wait_until_async(lambda: sum(read_tasks[reader].done() for reader, _ in excessive) >= 3)
    await harness.wait_for_metric(3, "diktat_limit_refusals_total", limit="anonymous_connections")
    assert sum(task.done() for task in read_tasks.values()) == 3
    for reader, writer in allowed + excessive:
        read_tasks[reader].cancel()
        writer.close()


@pytest.mark.parametrize("transport", [grpc_calls, connect])
async def test_repeated_refusals_are_delayed_up_to_maximum(start_server, monkeypatch, transport):
    delays = []

    async def record_sleep(seconds):
        delays.append(seconds)

    # The buckets never refill, and the transport's sleeps are recorded instead of awaited.
    monkeypatch.setattr(token_buckets, "monotonic", lambda: 1_000.0)
    monkeypatch.setattr(transport, "asyncio", SimpleNamespace(sleep=record_sleep))
    name = "anonymous_calls_per_second"
    harness = await start_server(
        limits={name: 1}, trusted_callers=[], web=ANY_PORT, metrics=ANY_PORT
    )
    client = harness.grpc if transport is grpc_calls else harness.web
    for _ in range(BURST):
        await client.call("GetServerInfo")
    for expected in [[]] * BURST + [[1], [2], [3], [4], [5], [5]]:
        delays.clear()
        await assert_limit_exceeded(name, client.call("GetServerInfo"), "RATE_LIMITED")
        assert delays == expected
    assert await harness.read_metric("diktat_limit_delays_total", limit=name) == 6


async def test_health_checks_and_static_files_are_throttled(start_server):
    name = "anonymous_calls_per_second"
    harness = await start_server(
        limits={name: 1}, trusted_callers=["none"], web=ANY_PORT, metrics=ANY_PORT
    )
    check = health_pb2_grpc.HealthStub(harness.grpc.channel).Check
    await call_concurrently(lambda: check(health_pb2.HealthCheckRequest()), 3)
    assert await harness.read_metric("diktat_limit_delays_total") == 0
    while not await harness.read_metric("diktat_limit_delays_total", limit=name):
        assert (await harness.web.fetch("GET", "/")).status == 200


async def test_clients_of_untrusted_loopback_proxy_are_anonymous(start_server):
    harness = await start_server(limits={"anonymous_matches": 1})
    await Game.create_lobby(connect_via_proxy(harness, "192.0.2.1"))
    await assert_limit_exceeded(
        "anonymous_matches", Game.create_lobby(connect_via_proxy(harness, "192.0.2.2"))
    )
    assert len(harness.get_logs("a proxy is not trusted")) == 1


async def test_finished_match_does_not_count_against_anonymous_matches(start_server):
    harness = await start_server(limits={"anonymous_matches": 1}, trusted_callers=[])
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    await harness.restart(game)
    await assert_limit_exceeded("anonymous_matches", harness.grpc.call("JoinQueue"))
    await game.finish()
    await Game.create_lobby(harness.grpc)
