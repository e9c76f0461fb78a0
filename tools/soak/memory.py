"""Checks that memory grows by at most 10% between a tenth of the workload and all of it."""

from tests.server.games import SHORT_GAME_RULES, A, B, C, Game, build_action, get_state_name
from tests.support.ports import GrpcClient, WebClient
from tests.support.waiting import wait_until_async
from tools.soak.trial import RELAXED_RATE_FLAGS, get_rss_megabytes, map_concurrently

CONCURRENCY = 25
ROUND_COUNT = 40
"""The number of rounds, each with new connections."""


async def check_memory_growth(trial, server, count, description, operation, idle_gauge):
    sizes, completed_count = [], 0
    for round_ in range(1, ROUND_COUNT + 1):
        async with GrpcClient(server.address) as client, WebClient(server.web_address) as web:
            batch_size = count * round_ // ROUND_COUNT - completed_count
            await map_concurrently(
                batch_size,
                lambda n, p=client, w=web, d=completed_count: operation(d + n, p, w),
                CONCURRENCY,
            )
        completed_count += batch_size
        if round_ in (ROUND_COUNT // 10, ROUND_COUNT):
            await wait_until_async(
                lambda: not server.read_metric(idle_gauge), f"{idle_gauge} to fall to 0"
            )
            sizes.append(get_rss_megabytes(server))
            trial.show(f"memory after {completed_count:,} {description}", f"{sizes[-1]:.1f} MB")
    trial.measure("growth", 100 * (sizes[1] / sizes[0] - 1), 10, "%")


async def check_finished_matches(trial):
    """Finished matches: one in twenty a whole game of house bots, the others a turn each"""

    async def play(index, client, _):
        if index % 20 == 0:
            game = await Game.start(client, (), bots=dict.fromkeys((A, B, C), "random"))
            watch_stream = await game.watch()
        else:
            game = await Game.start(
                client, (A, B), rule_options=SHORT_GAME_RULES, time_limit={"seconds": 600}
            )
            stream, watch_stream = await game.open_play_stream(A), await game.watch(B)
            for prompt, action_text in enumerate([f"first {A}", "extend"], 1):
                move = {
                    "prompt_id": prompt,
                    "request_id": action_text,
                    "action": build_action(action_text),
                }
                await stream.ask(act=move)
            await game.act(B, "extend", prompt_id=1)
            await stream.read_to_end()
        await watch_stream.read_to_end()
        assert (
            get_state_name([watch_stream.items[0].opened.match, *watch_stream.all("match")][-1])
            == "finished"
        )

    count = trial.size.finished_matches
    with trial.server(*RELAXED_RATE_FLAGS) as server:
        await check_memory_growth(trial, server, count, "matches", play, "diktat_live_matches")
        trial.count(
            "matches finished", int(server.read_metric("diktat_matches", state="finished")), count
        )


async def check_cancelled_streams(trial):
    """Streams opened and cancelled: Watch and Play over gRPC, and Watch from the web"""
    count = trial.size.cancelled_streams
    with trial.server(*RELAXED_RATE_FLAGS) as server:
        async with GrpcClient(server.address) as client:
            games = [await Game.start(client) for _ in range(CONCURRENCY)]

        async def open_and_cancel(index, client, web):
            game = games[index % len(games)].with_client(client)
            open_stream = [game.with_client(web).watch, *[game.watch, game.open_play_stream] * 3][
                index % 7
            ]
            await (await open_stream([A, B, C, ""][index % 4], presence=True)).close()

        await check_memory_growth(
            trial, server, count, "streams", open_and_cancel, "diktat_streams"
        )
