"""A runner leaves the queue on any kind of exit, and rejoins if it loses its seat."""

import asyncio
import signal
import subprocess
import sys

import pytest

from diktat_client import AsyncClient, Client, Refused
from tests.sdk.helpers import TIMEOUT_SECONDS, default_bot
from tests.sdk.queues import replace_disconnected_player, time_limits, wait_for_queue_lobby
from tests.sdk.relay import Relay

PROGRAM = """
import asyncio, sys
from diktat_client import AsyncClient, Client

address, runner, time_limit = sys.argv[1:]
queue = dict(seats=2, time_limit=int(time_limit), max_wait=600)
bot = lambda view, choices: choices.default_action

async def main():
    client = AsyncClient(address)
    if runner == "async play":
        await client.play(await client.join_queue(**queue), bot)
    else:
        await anext(client.play_queue(lambda: bot, **queue))

if runner == "play":
    client = Client(address)
    client.play(client.join_queue(**queue), bot)
elif runner == "play_queue":
    list(Client(address).play_queue(lambda: bot, **queue))
else:
    asyncio.run(main())
"""


@pytest.fixture
def observer(server):
    with Client(server.address) as client:
        yield client


@pytest.fixture
def queue():
    return {"seats": 2, "time_limit": next(time_limits), "max_wait": 600}


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("runner", ["play", "play_queue", "async play", "async play_queue"])
def test_a_signal_frees_the_seat_and_still_ends_the_program(server, observer, runner, stop):
    time_limit = next(time_limits)
    with Relay(server.address) as relay:
        command = [sys.executable, "-c", PROGRAM, relay.address, runner, str(time_limit)]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as program:
            try:
                match_id = wait_for_queue_lobby(observer, time_limit)
                program.send_signal(stop)
                assert program.wait(TIMEOUT_SECONDS) == -stop
            finally:
                program.kill()
    assert relay.count_calls("LeaveMatch") >= 1
    assert observer.get_match(match_id).seats == ()


async def test_closing_the_client_frees_the_seat(server, observer, queue):
    async with AsyncClient(server.address) as client:
        waiting = asyncio.ensure_future(anext(client.play_queue(lambda: default_bot, **queue)))
        match_id = await asyncio.to_thread(wait_for_queue_lobby, observer, queue["time_limit"])
    assert observer.get_match(match_id).seats == ()
    with pytest.raises(Refused, match="closed"):
        await waiting
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


async def test_cancelling_play_keeps_seat_in_hosted_lobby(client, observer):
    time_limit = next(time_limits)
    ticket = await client.join(await client.create_match(time_limit=time_limit))
    play_task = asyncio.create_task(client.play(ticket, default_bot))
    await asyncio.to_thread(wait_for_queue_lobby, observer, time_limit)
    play_task.cancel()
    await asyncio.wait([play_task])
    assert (await client.get_match(ticket)).seat(ticket.seat)


async def test_a_player_who_was_removed_during_an_outage_joins_again(
    client, proxied_client, proxy, observer, queue
):
    play_task = asyncio.ensure_future(
        anext(proxied_client.play_queue(lambda: default_bot, **queue))
    )
    match_id = await asyncio.to_thread(wait_for_queue_lobby, observer, queue["time_limit"])
    ticket = await asyncio.to_thread(
        replace_disconnected_player, observer, proxy, match_id, queue["time_limit"]
    )
    result = await client.play(ticket, default_bot)
    assert [seat.house_bot for seat in result.match.seats] == [None, None]
    assert (await play_task).match.id == result.match.id
