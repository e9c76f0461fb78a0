"""Compares two servers under the same workload, of which one also has unread streams."""

import time
from contextlib import AsyncExitStack
from statistics import median

from tests.server.games import A, B, Game
from tests.support.ports import SMALL_WINDOW_OPTIONS, GrpcClient
from tools.soak.trial import RELAXED_RATE_FLAGS, get_rss_megabytes, map_concurrently

MATCH_COUNT = 10
TEXT = "😀" * 500
BUFFER_FILL_ROUNDS = 50


async def check_unread_streams(trial):
    """Unread streams, compared with a baseline server that has none"""
    size = trial.size
    flags = [*RELAXED_RATE_FLAGS, "--heartbeat", "1h"]  # Worst case: no stream is disconnected.
    with (
        trial.server(*flags, name="free") as baseline,
        trial.server(*flags, name="beset") as loaded,
    ):
        async with AsyncExitStack() as stack:
            tables = {}
            for server in (baseline, loaded):
                client = await stack.enter_async_context(GrpcClient(server.address))
                games = [await Game.start(client) for _ in range(MATCH_COUNT)]
                tables[server] = [(game, await game.watch(B)) for game in games]
            small_window_client = await stack.enter_async_context(
                GrpcClient(loaded.address, options=SMALL_WINDOW_OPTIONS)
            )
            await map_concurrently(
                size.unread_streams,
                lambda n: games[n % MATCH_COUNT].with_client(small_window_client).watch(),
                20,
            )

            await _measure_talk_latency(tables, BUFFER_FILL_ROUNDS)
            before = {server: get_rss_megabytes(server) for server in tables}
            latencies = await _measure_talk_latency(tables, size.unread_updates)
            growth = {server: get_rss_megabytes(server) - before[server] for server in tables}
            still_open = int(loaded.read_metric("diktat_streams", viewer="spectator"))

    unread_mb = size.unread_streams * size.unread_updates * len(TEXT.encode()) / 1e6
    trial.count("unread streams, open throughout", still_open, size.unread_streams)
    kb_per_stream = (before[loaded] - before[baseline]) * 1000 / size.unread_streams
    trial.show("memory of each, once its buffers are full", f"{kb_per_stream:.0f} kB")
    trial.show("talk that they did not read", f"{unread_mb:.0f} MB")
    trial.show("others' median delay, without them", f"{median(latencies[baseline]) * 1000:.2f} ms")
    trial.measure("with them", median(latencies[loaded]) / median(latencies[baseline]), 1.25, "x")
    trial.measure("memory growth, beyond the twin's", growth[loaded] - growth[baseline], 5, " MB")


async def _measure_talk_latency(tables, rounds):
    """Return each message's delivery latency to an active reader, by server."""
    latencies = {server: [] for server in tables}
    for _ in range(rounds):
        for server, matches in tables.items():
            for game, stream in matches:
                start_time = time.perf_counter()
                await game.say(A, TEXT)
                await stream.read_until_event("talked")
                latencies[server].append(time.perf_counter() - start_time)
    return latencies
