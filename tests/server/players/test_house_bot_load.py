"""What the load on the house bots' workers may do to other callers' and other ladders' matches."""

import asyncio

import pytest

from diktat.v1 import results_pb2
from diktat_bots import Review
from diktat_server.hosting.bots import house_bots, match_analyzer
from diktat_server.hosting.bots.worker_pool import WorkerPool
from tests.bots.expensive_pack import build_expensive_pack_toml
from tests.server.games import FIXTURE_PACK, SHORT_GAME_RULES, A, B, C, Game
from tests.server.players.player_clients import (
    build_game_from_tickets,
    create_ladder,
    pair_players,
    play_until_end,
    register_player,
)
from tests.support.ports import assert_rpc_error
from tests.support.servers import ANY_PORT
from tests.support.waiting import wait_until_async

API_KEYS = ["a" * 32, "b" * 32]
NO_WAIT = {"max_wait": {}}


@pytest.fixture
def blocked_jobs(monkeypatch):
    """Run choices in the test's process. Those on the expensive pack are listed and never end."""
    views = []

    async def run_job(pool, function, bot, view, choices):
        if view.pack.id == "expensive":
            views.append(view)
            await asyncio.Event().wait()
        return (choices.default_action, bot), 0.1

    monkeypatch.setattr(WorkerPool, "run_job", run_job)
    monkeypatch.setattr(house_bots, "_MAX_LADDER_WORKERS", 1)
    monkeypatch.setattr(house_bots, "_TIMEOUT_SECONDS", None)
    return views


def connect_callers(harness):
    return [harness.connect(metadata={"diktat-api-key": key}) for key in API_KEYS]


async def play_until_bot_turn(game):
    (seat,) = game.tokens
    while (update := await game.get_update(seat)).prompt.id:
        await game.act(seat, update.prompt.choices.default_action, prompt_id=update.prompt.id)


async def test_a_busy_league_does_not_stall_another_ladder(start_server, blocked_jobs, monkeypatch):
    monkeypatch.setattr("diktat_server.players.pairing.sample_house_bots", lambda *_: ["search"])
    monkeypatch.setattr(house_bots, "_MAX_UNRATED_JOBS", 0)
    harness = await start_server(metrics=ANY_PORT)
    await create_ladder(harness, **NO_WAIT)
    await create_ladder(harness, ladder_id="club", pack_toml=build_expensive_pack_toml(), **NO_WAIT)
    feed = await (await register_player(harness)).enter("club", at_once=8, max_matches=8)
    for ticket in (await feed.read_to_end()).all("ticket"):
        await play_until_bot_turn(build_game_from_tickets(harness, ticket))
    await wait_until_async(lambda: blocked_jobs)

    game = await pair_players(await register_player(harness))
    await play_until_end(game, *game.tokens)
    assert (await game.call("GetResult")).result.rated
    assert len(blocked_jobs) == 1
    assert await harness.read_metric("diktat_house_bot_fallbacks_total") == 0


async def test_a_full_pool_refuses_only_the_caller_that_fills_it(
    start_server, blocked_jobs, monkeypatch, tmp_path
):
    monkeypatch.setattr(house_bots, "_MAX_UNRATED_JOBS", 1)
    monkeypatch.setattr(house_bots, "_MAX_LADDER_WORKERS", 2)
    (pack_path := tmp_path / "expensive.toml").write_text(build_expensive_pack_toml())
    harness = await start_server(
        packs=[str(FIXTURE_PACK), str(pack_path)], api_keys=API_KEYS, metrics=ANY_PORT
    )
    ann, bob = connect_callers(harness)
    bots = {A: "search", B: "search"}
    await Game.start(ann, (), bots=bots, pack_id="expensive")
    await wait_until_async(lambda: blocked_jobs)

    for port, expects_fallbacks in [(bob, False), (ann, True)]:
        game = await Game.start(port, (), bots=bots, rule_options=SHORT_GAME_RULES)
        await (await game.watch()).read_to_end()
        assert (
            bool(await harness.read_metric("diktat_house_bot_fallbacks_total")) == expects_fallbacks
        )


async def test_a_house_bot_that_needed_a_fallback_makes_the_match_unrated(
    start_server, monkeypatch
):
    async def return_no_action(*_):
        return None

    monkeypatch.setattr(house_bots.HouseBots, "_call_bot", return_no_action)
    harness = await start_server()
    await create_ladder(harness, **NO_WAIT)
    player = await register_player(harness)
    game = await pair_players(player)
    await play_until_end(game, *game.tokens)
    result = (await game.call("GetResult")).result
    assert (result.rated, result.unrated_reason) == (False, results_pb2.UNRATED_REASON_WEAKENED_BOT)
    assert not (await player.call("GetPlayer")).standings


async def test_answering_an_offer_leaves_the_callers_allowance_unspent(start_server, monkeypatch):
    """Otherwise another player at the same address could detect the offer."""
    answers = []

    async def run_job(pool, function, *arguments):
        answers.append(function(*arguments))
        return answers[-1], 12

    monkeypatch.setattr(WorkerPool, "run_job", run_job)
    harness = await start_server(trusted_callers=[])
    game = await Game.start(harness.grpc, (A,), bots={B: "search"})
    await game.act(A, f"offer {B} give nothing get citizen:1")
    await (await game.watch(A)).read_until_event("offer_closed")
    assert len(answers) == 2  # `accepts` and `explain`, which together exceed the allowance.
    await Game.create_lobby(harness.grpc, bots={B: "search"})


async def test_a_caller_that_fills_the_review_queue_delays_another_by_one(
    start_server, monkeypatch
):
    monkeypatch.setattr(match_analyzer, "_MAX_PENDING_REVIEWS", 2)
    may_finish, table_sizes = asyncio.Event(), []

    async def run_job(pool, function, game):
        table_sizes.append(len(game.setup[1]))
        await may_finish.wait()
        return Review(((),) * (len(game.actions) + 1), ()), 1

    monkeypatch.setattr(WorkerPool, "run_job", run_job)
    harness = await start_server(api_keys=API_KEYS)
    ann, bob = connect_callers(harness)
    queued = harness.server.app._adviser._pending_reviews
    *anns_games, refused_game, bobs_game = [
        await (await Game.start(port, seats, rule_options=SHORT_GAME_RULES)).finish()
        for port, seats in [(ann, (A, B))] * 3 + [(bob, (A, B, C))]
    ]
    reviews = [asyncio.create_task(game.call("GetReview")) for game in anns_games]
    await wait_until_async(lambda: len(queued) == 2)
    await assert_rpc_error(refused_game.call("GetReview"), "OVERLOADED")
    reviews.append(asyncio.create_task(bobs_game.call("GetReview")))
    await wait_until_async(lambda: len(queued) == 3)
    may_finish.set()
    await asyncio.gather(*reviews)
    assert table_sizes == [2, 3, 2]
