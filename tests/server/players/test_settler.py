"""Settling and rating while another worker or replica writes to the same ladder."""

import asyncio
from dataclasses import replace
from weakref import WeakValueDictionary

import pytest

from diktat_server.errors import RpcError, ServerReason
from diktat_server.players import rater
from diktat_server.players.settler import Settler
from diktat_server.store.base import Conflict
from tests.server.players.player_clients import pair_players, register_player
from tests.support.ports import assert_rpc_error

settle_ended = Settler.settle_ended


@pytest.fixture(autouse=True)
def disable_background_jobs(monkeypatch):
    """Disable periodic settling and rating, so that each test triggers them explicitly."""

    async def do_nothing(_):
        pass

    monkeypatch.setattr(Settler, "settle_ended", do_nothing)
    monkeypatch.setattr(rater.Rater, "advance_all", do_nothing)


@pytest.fixture
def ladder_components(harness):
    return harness.server.app.ladder


@pytest.fixture
def other_worker(ladder_components):
    """A settler and a rater that share the server's store, and none of its locks."""
    other_rater = replace(ladder_components.rater, _locks=WeakValueDictionary())
    return replace(ladder_components.settler, _rater=other_rater, _lock=asyncio.Lock())


def run_before_next_call(monkeypatch, tables, method_name, competing_write):
    """Await `competing_write()` between the server's reads and its next such write."""
    method = getattr(tables, method_name)

    async def interleave(*arguments):
        monkeypatch.setattr(tables, method_name, method)
        await competing_write()
        await method(*arguments)

    monkeypatch.setattr(tables, method_name, interleave)


async def finish_matches(harness, match_count):
    return [
        await (
            await pair_players(await register_player(harness), await register_player(harness))
        ).finish()
        for _ in range(match_count)
    ]


async def assert_has_ratings(game):
    result = (await game.call("GetResult")).result
    assert [seat.HasField("after") for seat in result.seats] == [True, True]


async def assert_settled_once(harness, games):
    rows = await harness.store.query("SELECT number, match_id FROM results ORDER BY number")
    assert [number for number, _ in rows] == list(range(1, len(games) + 1))
    assert {match_id for _, match_id in rows} == {game.id for game in games}
    assert await harness.read_metric("diktat_ladder_results_total", outcome="rated") == len(games)


@pytest.mark.parametrize("competing_index", [0, 1], ids=["same match", "other match"])
async def test_get_result_survives_a_settling_conflict(
    harness, ladder_components, other_worker, monkeypatch, competing_index
):
    games = await finish_matches(harness, 2)
    competing_id = games[competing_index].id
    run_before_next_call(
        monkeypatch,
        ladder_components.results,
        "settle",
        lambda: other_worker.get_settled_result(competing_id),
    )
    for game in games:
        await assert_has_ratings(game)
    await assert_settled_once(harness, games)


async def test_a_batch_is_stored_although_another_worker_settles_one_of_its_matches(
    harness, ladder_components, other_worker, monkeypatch
):
    games = await finish_matches(harness, 3)
    run_before_next_call(
        monkeypatch,
        ladder_components.results,
        "settle",
        lambda: other_worker.get_settled_result(games[1].id),
    )
    await settle_ended(ladder_components.settler)
    await assert_settled_once(harness, games)


async def test_get_result_survives_a_rating_conflict(
    harness, ladder_components, other_worker, monkeypatch
):
    games = await finish_matches(harness, 2)
    await settle_ended(ladder_components.settler)

    async def rate_first_match_only():
        with monkeypatch.context() as patch:
            patch.setattr(rater, "_BATCH_SIZE", 1)
            await other_worker._rater._rate_next_batch("duel")

    run_before_next_call(monkeypatch, ladder_components.ratings, "advance", rate_first_match_only)
    await assert_has_ratings(await get_last_settled(ladder_components, games))


async def test_get_result_has_ratings_behind_a_backlog_of_several_batches(
    harness, ladder_components, monkeypatch
):
    monkeypatch.setattr(rater, "_BATCH_SIZE", 1)
    games = await finish_matches(harness, 3)
    await settle_ended(ladder_components.settler)
    await assert_has_ratings(await get_last_settled(ladder_components, games))


async def get_last_settled(parts, games):
    (row,) = await parts.results.list_in_settlement_order("duel", len(games) - 1, 1)
    return next(game for game in games if game.id == row.match_id)


async def test_a_finished_match_that_cannot_be_read_is_not_reported_as_running(
    harness, ladder_components, monkeypatch
):
    (game,) = await finish_matches(harness, 1)

    async def fail_to_read(*_, **__):
        raise RpcError(ServerReason.STORE_UNAVAILABLE, "The store is unavailable.")

    with monkeypatch.context() as patch:
        patch.setattr(ladder_components.settler._registry, "get_match", fail_to_read)
        await assert_rpc_error(game.call("GetResult"), "STORE_UNAVAILABLE")
        await settle_ended(ladder_components.settler)
    await assert_has_ratings(game)


async def test_a_conflict_that_no_other_writer_explains_is_raised(
    harness, ladder_components, monkeypatch
):
    await finish_matches(harness, 1)

    async def violate_constraint(*_):
        raise Conflict

    monkeypatch.setattr(ladder_components.results, "settle", violate_constraint)
    with pytest.raises(Conflict):
        await settle_ended(ladder_components.settler)
