"""Servers that are killed or stopped while they are busy."""

import asyncio
import time
from contextlib import AsyncExitStack

from tests.server.games import A, B, C, Game, get_cursors
from tests.support.ports import (
    SMALL_WINDOW_OPTIONS,
    GrpcClient,
    RpcFailure,
    WebClient,
    capture_rpc_result,
)
from tools.soak.trial import RELAXED_RATE_FLAGS, map_concurrently

VIEWERS = (A, B, C, "host", "")
CONNECTION_COUNT = 10


async def _connect(stack, server):
    return [
        await stack.enter_async_context(GrpcClient(server.address)) for _ in range(CONNECTION_COUNT)
    ]


async def check_mass_resume(trial):
    """Resume every stream concurrently after a restart, with no retry"""
    with trial.server(*RELAXED_RATE_FLAGS) as server:
        async with AsyncExitStack() as stack:
            clients = await _connect(stack, server)

            async def start(index):
                game = await Game.start(clients[index % CONNECTION_COUNT])
                return game, [await game.watch(viewer) for viewer in VIEWERS]

            tables = await map_concurrently(trial.size.resumed_streams // len(VIEWERS), start, 50)
            server.flags = [flag for flag in server.flags if flag not in RELAXED_RATE_FLAGS]
            await asyncio.to_thread(server.restart)
            clients = await _connect(stack, server)

            async def resume(index, game):
                game = game.with_client(clients[index % CONNECTION_COUNT])
                opening = [
                    capture_rpc_result(game.watch(viewer, after_cursor=1)) for viewer in VIEWERS
                ]
                streams = [
                    f for f in await asyncio.gather(*opening) if not isinstance(f, RpcFailure)
                ]
                await game.act(A, f"first {A}", prompt_id=1)
                return sum(
                    [get_cursors(await stream.read_through_cursor(2)) == [2] for stream in streams]
                )

            start_time = time.monotonic()
            resumed = await asyncio.gather(*[resume(n, game) for n, (game, _) in enumerate(tables)])
            seconds = time.monotonic() - start_time
    trial.count("streams resumed, with the next update", sum(resumed), trial.size.resumed_streams)
    trial.show("time for all of them", f"{seconds:.1f} s")


async def check_sigterm(trial):
    """SIGTERM with streams open on both ports, one of them unread"""
    with trial.server(*RELAXED_RATE_FLAGS) as server:
        async with (
            GrpcClient(server.address) as client,
            GrpcClient(server.address, options=SMALL_WINDOW_OPTIONS) as small_window_client,
            WebClient(server.web_address) as web,
        ):
            unread = await Game.start(client)
            await unread.with_client(small_window_client).watch()
            for _ in range(50):
                await unread.say(A, "é" * 500)
            streams = []
            for game in [await Game.start(client) for _ in range(30)]:
                streams += [
                    await game.watch(),
                    await game.open_play_stream(A),
                    await game.with_client(web).watch(B),
                ]
            start_time = time.monotonic()
            status = await asyncio.to_thread(server.terminate)
            seconds = time.monotonic() - start_time
            end_reasons = [
                getattr(await capture_rpc_result(stream.read_to_end()), "reason", "")
                for stream in streams
            ]
    trial.count(
        "streams told that it is stopping", end_reasons.count("SHUTTING_DOWN"), len(streams)
    )
    trial.count("exit status", status, 0)
    trial.measure("time to exit", seconds, 2, " s")
