"""Load shedding when the store is nearly full."""

from tests.server.games import SHORT_GAME_RULES, Game
from tests.server.harness import run_sql
from tests.server.rpc.test_limits import assert_limit_exceeded
from tests.support.servers import ANY_PORT


async def test_low_free_space_refuses_new_matches_and_running_matches_finish(start_server):
    harness = await start_server(metrics=ANY_PORT)
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    assert await harness.read_metric("diktat_store_nearly_full") == 0
    assert await harness.read_metric("diktat_store_free_bytes") > 0
    await harness.restart(game, limits={"store_free_mb": 1_000_000_000})
    for call in (Game.create_lobby(harness.grpc), harness.grpc.call("JoinQueue")):
        await assert_limit_exceeded("store_free_mb", call, "OVERLOADED")
    assert await (await game.finish()).get_state() == "finished"
    assert (await harness.fetch_metrics_page("/readyz")).status == 200
    assert await harness.read_metric("diktat_store_nearly_full") == 1
    assert len(harness.get_logs("the store is nearly full")) == 1


async def test_store_over_size_limit_accepts_matches_after_shrinking(start_server, monkeypatch):
    monkeypatch.setattr("diktat_server.app.application.MEASURE_INTERVAL_SECONDS", 0.05)
    harness = await start_server(metrics=ANY_PORT, limits={"store_mb": 1})
    await Game.create_lobby(harness.grpc)
    run_sql(harness.path, "CREATE TABLE ballast AS SELECT zeroblob(1000000)")
    status = await harness.call_admin("GetStatus")
    assert status.nearly_full
    assert await harness.read_metric("diktat_store_used_bytes") >= 1_000_000 <= status.store_bytes
    await assert_limit_exceeded("store_mb", Game.create_lobby(harness.grpc), "OVERLOADED")
    run_sql(harness.path, "DROP TABLE ballast")
    await harness.wait_for_metric(0, "diktat_store_nearly_full")
    await Game.create_lobby(harness.grpc)
