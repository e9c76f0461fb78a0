"""Matchmaking pairs only connected players."""

import asyncio

import pytest

from tests.server.games import get_state_name
from tests.server.services.test_matchmaking import build_game_from_ticket, join_queue
from tests.support.ports import assert_rpc_error
from tests.support.servers import ANY_PORT
from tests.support.waiting import wait_until_async


@pytest.fixture
async def harness(start_server):
    return await start_server(metrics=ANY_PORT)


async def queue_and_watch(harness, size=2, **fields):
    """Join the queue, and return the game, the seat and its open stream."""
    ticket = await join_queue(harness, size, **fields)
    game = build_game_from_ticket(harness.grpc, ticket)
    return game, ticket.seat, await game.watch(ticket.seat)


async def close_stream(harness, stream, remaining_stream_count=0):
    await stream.close()
    await harness.wait_for_metric(remaining_stream_count, "diktat_streams")


def get_seat_names(info):
    return [seat.name for seat in info.seats]


async def test_disconnected_player_is_not_paired(harness):
    game, seat, stream = await queue_and_watch(harness, name="gone")
    await close_stream(harness, stream)
    await harness.advance_time(3)
    ticket = await join_queue(harness, name="next")
    assert (get_state_name(ticket.match), get_seat_names(ticket.match)) == ("lobby", ["next"])
    await assert_rpc_error(game.watch(seat), "TOKEN_INVALID")


@pytest.mark.parametrize("reconnects", [True, False])
async def test_last_join_waits_for_reconnect_timeout(harness, reconnects):
    game, seat, stream = await queue_and_watch(harness, name="first")
    await close_stream(harness, stream)
    join_task = asyncio.create_task(join_queue(harness, name="next"))
    await harness.wait_for_metric(2, "grpc_server_started_total", grpc_method="JoinQueue")
    await (game.watch(seat) if reconnects else harness.advance_time(3))
    assert get_seat_names((await join_task).match) == (
        ["first", "next"] if reconnects else ["next"]
    )


async def test_inactive_player_is_removed_and_polling_player_is_paired(harness):
    await join_queue(harness, 3, name="silent")
    polling = await join_queue(harness, 3, name="polling")
    await harness.advance_time(9)
    await build_game_from_ticket(harness.grpc, polling).call("GetMatch", polling.seat)
    await harness.advance_time(9)
    assert get_seat_names((await join_queue(harness, 3, name="next")).match) == ["polling", "next"]


async def test_seat_is_kept_with_open_stream_and_across_outage(harness):
    await queue_and_watch(harness, 3, name="first", max_wait={"seconds": 600})
    await harness.advance_time(20)
    await queue_and_watch(harness, 3, name="second", max_wait={"seconds": 600})
    await harness.restart(downtime_seconds=60)
    assert get_state_name((await join_queue(harness, 3)).match) == "running"


async def test_house_bot_fills_seat_of_disconnected_player(harness):
    game, _, _ = await queue_and_watch(harness, 3, name="there")
    _, _, stream = await queue_and_watch(harness, 3, name="gone")
    await close_stream(harness, stream, remaining_stream_count=1)
    await harness.advance_time(30)
    await wait_until_async(lambda: harness.get_logs("match started"))
    assert get_seat_names(await game.get_info()) == ["there", "heuristic", "heuristic"]
