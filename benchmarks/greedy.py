"""An anonymous client that saturates its rate limits: `python -m benchmarks.greedy ADDRESS`.

The server must trust loopback as a proxy. Each request is repeated as soon as it is answered.
"""

import asyncio
import sys

import uvloop

from tests.server.games import Game
from tests.support.ports import GrpcClient, RpcFailure, capture_rpc_result

CONCURRENCY = 50
SETTINGS = {"pack_id": "velvet", "start_when_full": True}


async def create_house_bot_match(port, bot):
    settings = {**SETTINGS, "table_size": 4}
    return await port.call("CreateMatch", settings=settings, house_bots=[{"bot": bot}] * 4)


async def create_two_seat_match(port):
    game = await Game.create_lobby(port, 2, pack_id="velvet", start_when_full=True)
    await asyncio.gather(game.join(), game.join())
    return game


async def play_match(port):
    await (await create_two_seat_match(port)).finish()


async def read_history(game):
    stream = await game.watch()
    await stream.read_through_cursor(stream.items[0].opened.latest_cursor)
    await stream.close()


async def repeat_forever(call):
    while True:
        await capture_rpc_result(call())


async def main(address):
    port = GrpcClient(address, metadata={"x-forwarded-for": "192.0.2.1"})
    finished, running = await create_two_seat_match(port), await create_two_seat_match(port)
    await finished.finish()
    seat = next(iter(running.tokens))
    playing = [await create_two_seat_match(port) for _ in range(10)]
    requests = [
        lambda: create_house_bot_match(port, "heuristic"),
        lambda: create_house_bot_match(port, "search"),
        lambda: play_match(port),
        lambda: port.call("ListMatches", page_size=100),
        lambda: read_history(finished),
        lambda: finished.replay(everything=True),
        finished.get_record,
        lambda: running.say(seat, "é" * 500),
        lambda: running.get_update(seat),
    ]
    tasks = [
        asyncio.create_task(repeat_forever(request))
        for request in requests
        for _ in range(CONCURRENCY)
    ]
    tasks += [asyncio.create_task(play_until_finished(game)) for game in playing]
    await asyncio.sleep(15)  # Until every token bucket is empty.
    print("flooding", flush=True)
    await asyncio.gather(*tasks)


async def play_until_finished(game):
    while isinstance(await capture_rpc_result(game.finish()), RpcFailure):
        pass


if __name__ == "__main__":
    uvloop.run(main(sys.argv[1]))
