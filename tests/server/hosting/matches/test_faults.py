"""Slow, failing and damaged stores, cancelled calls, and internal errors."""

import asyncio
import gc

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from diktat.v1.match_pb2 import MATCH_STATE_DAMAGED
from diktat_engine.records import read_record
from diktat_server.match.snapshot import MatchSnapshot
from tests.server.games import (
    FIXTURE_PACK,
    SHORT_GAME_RULES,
    A,
    B,
    C,
    Game,
    build_action,
    generate_token,
    get_cursors,
)
from tests.server.harness import run_sql
from tests.support.ports import RpcFailure, assert_rpc_error, capture_rpc_result, get_refusal_reason
from tests.support.proxy import Proxy
from tests.support.servers import ANY_PORT
from tests.support.waiting import wait_until_async

FIRST_REQUEST = {"prompt_id": 1, "request_id": "once", "action": build_action(f"first {A}")}


async def test_action_is_not_visible_or_acknowledged_before_commit(harness):
    game, other = await Game.start(harness.grpc), await Game.start(harness.grpc)
    async with harness.store.block_writes():
        acts = asyncio.gather(
            game.call("Act", A, **FIRST_REQUEST), other.call("Act", A, **FIRST_REQUEST)
        )
        await wait_until_async(
            lambda: harness.store.blocked_write_count == 2, "neither match to wait for the other"
        )
        assert get_cursors(await game.get_history(A)) == [(await game.get_update(A)).cursor] == [1]
        assert not acts.done()
    assert get_cursors(await acts) == [2, 2]


async def test_cancelled_call_completes_its_write_once(start_server_per_transport):
    harness = await start_server_per_transport()
    game = await Game.start(harness.port)
    subscription = await game.watch(B)
    async with harness.store.block_writes():
        act = asyncio.create_task(game.call("Act", A, **FIRST_REQUEST))
        await wait_until_async(lambda: harness.store.blocked_write_count)
        act.cancel()
        await game.get_info()
    assert get_cursors(await subscription.read_through_cursor(2)) == [1, 2]
    assert (await game.call("Act", A, **FIRST_REQUEST)).cursor == 2
    await harness.restart(game)
    assert await game.get_history(B) == subscription.updates


async def test_retry_after_dropped_connection_is_idempotent(harness):
    host, token = generate_token(), generate_token()
    game = None

    async def create(port):
        nonlocal game
        game = await Game.create_lobby(
            port, 2, bots={B: "random"}, start_when_full=True, create={"host_token": host}
        )

    with Proxy(harness.server.address) as proxy:
        for step in (
            create,
            lambda port: game.with_client(port).join(A, seat_token=token),
            lambda port: game.with_client(port).say(A, "hello", request_id="1"),
        ):
            async with harness.store.block_writes():
                lost = asyncio.create_task(
                    capture_rpc_result(step(harness.connect(address=proxy.address)))
                )
                await wait_until_async(lambda: harness.store.blocked_write_count)
                proxy.cut()
                assert (await lost).status == "UNAVAILABLE"
            await step(harness.grpc)
    assert get_cursors(await game.get_history(A)) == [1, 2]
    assert len((await harness.call_admin("ListAllMatches")).matches) == 1


@pytest.mark.parametrize("when", ["before", "after"])
async def test_a_failed_write_is_retryable_and_takes_effect_once(start_server, when):
    harness = await start_server(metrics=ANY_PORT)
    harness.expected_errors = {"the store is failing"}

    async def fail_then_retry(call):
        harness.store.fail_once(when)
        assert (await assert_rpc_error(call(), "STORE_UNAVAILABLE")).refusal.retryable
        return await call()

    host, token, queued = generate_token(), generate_token(), generate_token()
    game = await fail_then_retry(
        lambda: Game.create_lobby(harness.grpc, create={"host_token": host})
    )
    subscription = await game.watch()
    await fail_then_retry(lambda: game.join(A, seat_token=token))
    await fail_then_retry(lambda: game.call("AddBot", "host", request_id="1"))
    await fail_then_retry(lambda: game.call("StartMatch", "host", request_id="2"))
    await fail_then_retry(lambda: game.say(A, "hello", request_id="3"))
    await fail_then_retry(lambda: game.call("Act", A, **FIRST_REQUEST))
    await harness.grpc.call("JoinQueue")
    ticket = (
        await fail_then_retry(lambda: harness.grpc.call("JoinQueue", seat_token=queued))
    ).ticket

    assert len((await game.get_info()).seats) == 2
    assert len(ticket.match.seats) == 2
    assert len((await harness.call_admin("ListAllMatches")).matches) == 2
    assert await subscription.read_through_cursor(3) == await game.get_history()
    assert await harness.read_metric("diktat_actions_total") == 1


async def test_unconfirmed_write_reaches_subscribers_without_retry(harness):
    harness.expected_errors = {"the store is failing"}
    game = await Game.start(harness.grpc)
    stream, subscription = await game.open_play_stream(A), await game.watch(B)
    harness.store.fail_once("after")
    assert get_refusal_reason(await stream.ask(act=FIRST_REQUEST)) == "STORE_UNAVAILABLE"
    assert (
        get_cursors(await subscription.read_through_cursor(2))
        == get_cursors(await stream.read_through_cursor(2))
        == [1, 2]
    )


async def test_readiness_tracks_store_failure_and_recovery(start_server):
    harness = await start_server(metrics=ANY_PORT)
    harness.expected_errors = {"the store is failing"}
    game = await Game.start(harness.grpc, (B,), bots={A: "random"}, bot_pace={"seconds": 1})
    subscription = await game.watch(B)
    checks = health_pb2_grpc.HealthStub(harness.grpc.channel).Watch(health_pb2.HealthCheckRequest())
    statuses = health_pb2.HealthCheckResponse
    assert (await checks.read()).status == statuses.SERVING

    harness.store.down = True
    harness.clock.advance(1)
    await assert_rpc_error(Game.create_lobby(harness.grpc), "STORE_UNAVAILABLE")
    page = await harness.fetch_metrics_page("/readyz")
    assert (page.status, page.body) == (503, b"not ready: the store is failing\n")
    assert (await harness.fetch_metrics_page("/healthz")).status == 200
    assert await harness.read_metric("diktat_store_up") == 0
    assert (await checks.read()).status == statuses.NOT_SERVING

    harness.store.down = False
    await harness.wait_for_readiness(200)
    assert (await checks.read()).status == statuses.SERVING
    checks.cancel()
    await harness.advance_time(1)
    await subscription.read_until_event("first_named")
    assert (
        len(harness.get_logs("the store is failing"))
        == len(harness.get_logs("the store works again"))
        == 1
    )


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE log SET entry = 'secret' WHERE number = 1 AND position = 5",
        "UPDATE log SET entry = replace(entry, 'harbour', 'secret') WHERE number = 1",
        "UPDATE log SET entry = CAST(x'ff00' AS TEXT) WHERE number = 1 AND position = 0",
        "UPDATE log SET entry = json_set(entry, '$.pack', 'ab') WHERE number = 1",
        "DELETE FROM log WHERE number = 1 AND position = 4",
        "DELETE FROM log WHERE number = 1",
    ],
)
async def test_damaged_match_is_marked_and_other_matches_continue(harness, damage):
    harness.expected_errors = {"match marked as damaged"}
    damaged, intact = [
        await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES) for _ in range(2)
    ]
    await damaged.play(f"{A} first {A}; {A} send harbour GE")
    await harness.stop()
    run_sql(harness.path, damage)
    await harness.restart(damaged, intact)

    for call in (damaged.get_info(), damaged.watch(A), damaged.say(A, "hello")):
        await assert_rpc_error(call, "MATCH_DAMAGED")
    (line,) = harness.get_logs("match marked as damaged")
    assert line["match"] == damaged.id
    assert "secret" not in str(harness.get_logs())
    await intact.finish()
    assert [info.id for info in (await harness.grpc.call("ListMatches")).matches] == [intact.id]
    (listed,) = (await harness.call_admin("ListAllMatches", state=MATCH_STATE_DAMAGED)).matches
    await harness.call_admin("DeleteMatch", match_id=listed.id)
    await assert_rpc_error(damaged.get_info(), "MATCH_NOT_FOUND")


NEWER_FORMAT_SQL = {
    "a pack": "UPDATE packs SET toml = 'format = 99' || char(10) || toml",
    "an entry": "UPDATE log SET entry = replace(entry, '\"joined\"', '\"summoned\"')",
    "an action": "UPDATE log SET entry = replace(entry, 'first ', 'crown ')",
}


@pytest.mark.parametrize("cause", [*NEWER_FORMAT_SQL, "a fault"])
async def test_unreadable_but_valid_log_is_not_marked_damaged(harness, monkeypatch, cause):
    harness.expected_errors = {"this server cannot read a match"}
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    await game.play(f"{A} first {A}")
    await harness.stop()
    backup_sql = "CREATE TABLE backup_{0} AS SELECT * FROM {0}"
    for script in (*map(backup_sql.format, ("log", "packs")), NEWER_FORMAT_SQL.get(cause, "")):
        run_sql(harness.path, script)
    with monkeypatch.context() as patch:
        if cause == "a fault":
            patch.setattr(MatchSnapshot, "apply_entry", raise_marker_error)
        await harness.restart(game, packs=[])
        for _ in range(2):
            assert (await assert_rpc_error(game.get_info(), "STORE_UNAVAILABLE")).refusal.retryable
    assert len(harness.get_logs("this server cannot read a match")) == 1
    assert [info.id for info in (await harness.grpc.call("ListMatches")).matches] == [game.id]

    await harness.stop()
    run_sql(harness.path, "REPLACE INTO log SELECT * FROM backup_log")
    run_sql(harness.path, "REPLACE INTO packs SELECT * FROM backup_packs")
    await harness.restart(game)
    assert await (await game.finish()).get_state() == "finished"


async def test_repair_match_restores_corrected_log(harness):
    harness.expected_errors = {"match marked as damaged"}
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    await harness.stop()
    run_sql(harness.path, "UPDATE log SET entry = '!' || entry WHERE position = 2")
    await harness.restart(game)
    await assert_rpc_error(game.get_info(), "MATCH_DAMAGED")
    failure = await assert_rpc_error(
        harness.call_admin("RepairMatch", match_id=game.id), "MATCH_DAMAGED"
    )
    assert "entry 2" in failure.message
    run_sql(harness.path, "UPDATE log SET entry = ltrim(entry, '!')")
    await harness.call_admin("RepairMatch", match_id=game.id)
    assert [info.id for info in (await harness.grpc.call("ListMatches")).matches] == [game.id]
    assert await (await game.finish()).get_state() == "finished"


async def test_valid_match_marked_damaged_is_repaired_automatically(harness):
    game = await Game.start(harness.grpc, time_limit={"seconds": 60})
    await harness.store.mark_damaged(game.id, harness.clock.now())
    await harness.restart()
    await wait_until_async(lambda: harness.get_logs("match repaired"))
    assert (await harness.call_admin("GetStatus")).running == 1
    await harness.advance_time(62)
    await wait_until_async(lambda: harness.get_logs("choice timed out"))


async def test_editing_or_removing_pack_file_does_not_affect_existing_matches(harness, tmp_path):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    await game.play(f"{A} first {A}; {A} send harbour E")
    before, original = await game.get_history(A), FIXTURE_PACK.read_text(encoding="utf-8")
    edited = tmp_path / "fixture.toml"
    edited.write_text(original.replace("harbour", "docks"), encoding="utf-8")

    await harness.restart(game, packs=[str(edited)])
    assert await game.get_history(A) == before
    await (await Game.start(harness.grpc)).play(f"{A} first {A}; {A} send docks E")
    await harness.restart(game, packs=[])
    assert (
        await harness.grpc.call("GetPack", digest=(await game.get_info()).pack_digest)
    ).toml == original
    record = await (await game.finish()).get_record()
    (tmp_path / record.pack_file_name).write_text(record.pack_toml, encoding="utf-8")
    assert read_record(record.text, folder=tmp_path).match.over
    assert (await game.call("Rematch", A)).ticket.match.pack_id == "fixture"


def raise_marker_error(*_):
    raise RuntimeError("MARKER")


async def test_exception_text_is_not_exposed_to_callers_or_logs(
    start_server_per_transport, monkeypatch
):
    harness = await start_server_per_transport()
    harness.expected_errors = {"a call failed"}
    game = await Game.start(harness.port)
    await game.play(f"{A} first {B}; {B} extend; {C} extend")
    stream = await game.with_client(harness.grpc).open_play_stream(A)
    absent = Game(harness.port, "a" * 16)

    with monkeypatch.context() as patch:
        patch.setattr(harness.store, "read", raise_marker_error)
        patch.setattr(harness.store, "append", raise_marker_error)
        calls = [
            absent.get_info(),
            absent.watch(),
            absent.with_client(harness.grpc).open_play_stream(),
        ]
        failures = [await assert_rpc_error(call) for call in (*calls, game.act(A, "extend"))]
        reply = await stream.ask(talk={"text": "hello"})
    assert {(failure.status, failure.reason) for failure in failures} == {("INTERNAL", "INTERNAL")}
    assert get_refusal_reason(reply) == "INTERNAL"
    assert [line["error"] for line in harness.get_logs("a call failed")] == ["RuntimeError"] * 5
    assert "MARKER" not in str([failures, reply, harness.get_logs()])
    assert (await stream.ask(talk={"text": "hello"})).cursor == 5


async def test_call_cancelled_during_slow_read_logs_no_error(harness, monkeypatch):
    read_started, released = asyncio.Event(), asyncio.Event()

    async def read_slowly(*_):
        read_started.set()
        await released.wait()

    monkeypatch.setattr(harness.store, "read", read_slowly)
    call = asyncio.create_task(Game(harness.grpc, "a" * 16).get_info())
    await read_started.wait()
    call.cancel()
    for _ in range(3):
        await harness.grpc.call("GetServerInfo")
    released.set()
    assert isinstance(await capture_rpc_result(Game(harness.grpc, "b" * 16).get_info()), RpcFailure)
    gc.collect()
