"""The server's speed, memory and scaling: `python -m benchmarks.server [PART ...]`.

The server runs with its defaults: tokens, limits, metrics, logging and durable commits are all on.
docs/performance.md has the method. It exits 1 if a target is missed.
"""

import json
import sqlite3
import statistics
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import grpc

from benchmarks import disk_usage, ladder_store
from benchmarks.measurement import (
    PAIR_COUNT,
    create_temporary_directory,
    get_cpu_seconds,
    get_memory_kib,
    measure_call_microseconds,
    measure_load,
    measure_paced_load,
    open_idle_matches,
    record_call_latencies,
    report_ratio,
    report_value,
    start_server,
)
from diktat.v1 import (
    ladder_pb2,
    ladder_pb2_grpc,
    lobby_pb2,
    lobby_pb2_grpc,
    play_pb2,
    play_pb2_grpc,
    players_pb2,
    players_pb2_grpc,
)
from diktat_client import Client
from diktat_server.match.identifiers import generate_id
from tests.support.servers import DIKTAT, ServerProcess

MATCH_COUNT = 200
WARM_UP_MATCH_COUNT = 50
MAX_SCALING_RATIO = 1.3
LIVE_LABEL = "2,500 live matches, beside 250"
STORED_LABEL = "100,000 stored matches, beside 10,000"


def measure_ceiling():
    output = subprocess.check_output([sys.executable, Path(__file__).with_name("ceiling.py")])
    return json.loads(output)["actions_per_cpu_second"]


def measure_throughput():
    with start_server() as server:
        measure_load([server], WARM_UP_MATCH_COUNT)
        free, lockstep = [], []
        for _ in range(PAIR_COUNT):
            rate, baseline = measure_load([server], MATCH_COUNT), measure_ceiling()
            free.append((rate, baseline))
            lockstep.append((measure_load([server], MATCH_COUNT // 2, "--lockstep"), baseline))
    yield report_ratio("Actions a CPU second, beside the ceiling", free, "/s", at_least=0.6)
    yield report_ratio(
        "The same in lockstep, with four writes an action", lockstep, "/s", at_least=0.65
    )


def measure_postgres():
    from tests.support.postgres import PostgresServer

    with ExitStack() as stack:
        sqlite = [stack.enter_context(start_server())]
        url = stack.enter_context(PostgresServer()).create_database()
        replicas = [stack.enter_context(ServerProcess(url)) for _ in range(2)]
        measure_load(sqlite, WARM_UP_MATCH_COUNT)
        measure_load(replicas, WARM_UP_MATCH_COUNT)
        routed, spread = [], []
        for _ in range(PAIR_COUNT):
            baseline = measure_load(sqlite, MATCH_COUNT)
            routed.append((measure_load(replicas, MATCH_COUNT, "--route-by-match"), baseline))
            spread.append((measure_load(replicas, MATCH_COUNT), baseline))
    yield report_ratio("Two replicas routed by match, beside SQLite", routed, "/s", at_least=0.6)
    yield report_ratio("Two replicas not routed, beside SQLite", spread, "/s")


def measure_workers():
    """Compare two workers with one. Clients use one address, and reach an arbitrary worker."""
    from tests.support.postgres import PostgresServer

    with ExitStack() as stack:
        database = stack.enter_context(PostgresServer())
        one = stack.enter_context(ServerProcess(database.create_database()))
        two = stack.enter_context(ServerProcess(database.create_database(), "--workers=2"))
        measure_load([one], WARM_UP_MATCH_COUNT)
        measure_load([two], WARM_UP_MATCH_COUNT)
        pairs = [
            (measure_load([two], MATCH_COUNT // 2), measure_load([one], MATCH_COUNT // 2))
            for _ in range(PAIR_COUNT)
        ]
        actions = [
            two.read_metric("diktat_worker_actions_total", worker=worker_index)
            for worker_index in "01"
        ]
    yield report_ratio("Two workers, beside one", pairs, "/s", at_least=0.85)
    share = 100 * max(actions) / sum(actions)
    summary = f"{share:>7.0f} %"
    yield report_value(
        "The busier worker's share of the actions", summary, share, at_most=60, unit=" %"
    )


def measure_memory():
    """Measure memory per match after 60 actions, which is half of a game."""
    match_count = 1_000
    with start_server() as server:
        measure_load([server], WARM_UP_MATCH_COUNT)
        before = get_memory_kib(server)
        kib_per_match = (
            measure_paced_load(server, match_count, pace=1.25, seconds=75)["kib"] - before
        ) / match_count
    name = "Memory for a live match, connections included"
    yield report_value(name, f"{kib_per_match:>7.0f} KiB", kib_per_match, at_most=206, unit=" KiB")


def measure_live():
    """Compare 2,500 and 250 live matches, both at 500 actions a second."""

    def run(match_count):
        with start_server() as server:
            report = measure_paced_load(server, match_count, pace=match_count / 500, seconds=30)
        return report["p99_ms"], 1e6 * report["server_cpu_seconds"] / report["measured"]

    pairs = [(run(2_500), run(250)) for _ in range(PAIR_COUNT)]
    p99s = [large[0] for large, _ in pairs]
    p99 = statistics.median(p99s)
    summary = f"{p99:>7.1f} ms ({min(p99s):.1f} to {max(p99s):.1f})"
    yield report_value(
        "p99 to the last seat, 2,500 live matches", summary, p99, at_most=50, unit=" ms"
    )
    actions = [(large[1], small[1]) for large, small in pairs]
    yield report_ratio(f"An action, {LIVE_LABEL}", actions, "µs", at_most=MAX_SCALING_RATIO)


def measure_lobby():
    """Measure lobby pages with every seat's stream open, then start-up after a kill."""
    with start_server() as large, start_server() as small:
        with open_idle_matches(large, 2_500), open_idle_matches(small, 250):
            yield _report_scaling(f"A page, {LIVE_LABEL}", _measure_page_cost, large, small, "µs")
            large.kill()
            small.kill()
        yield _report_scaling(f"Start-up, {LIVE_LABEL}", _measure_start_up_cost, large, small, "ms")


def measure_stored():
    with create_temporary_directory() as directory, ExitStack() as stack:
        servers = []
        for match_count in (100_000, 10_000):
            _populate_store(directory / f"{match_count}.db", match_count)
            servers.append(stack.enter_context(ServerProcess(directory / f"{match_count}.db")))
            measure_load(servers[-1:], WARM_UP_MATCH_COUNT)
        yield _report_scaling(f"An action, {STORED_LABEL}", _measure_action_cost, *servers, "µs")
        yield _report_scaling(f"A page, {STORED_LABEL}", _measure_page_cost, *servers, "µs")
        yield _report_scaling(f"Start-up, {STORED_LABEL}", _measure_start_up_cost, *servers, "ms")


def measure_disk():
    """Measure the growth of a non-empty store, so that the size of empty tables is excluded."""
    from tests.support.postgres import PostgresServer

    match_count = 100
    plays = {
        "anonymous": lambda server, n: measure_load([server], n),
        "ladder": disk_usage.play_ladder,
    }
    with create_temporary_directory() as directory, PostgresServer() as postgres:
        for kind, play in plays.items():
            for name, store, size in [
                ("SQLite", directory / f"{kind}.db", disk_usage.measure_sqlite_bytes),
                ("PostgreSQL", postgres.create_database(), disk_usage.measure_postgres_bytes),
            ]:
                with ServerProcess(store) as server:
                    play(server, 20)
                    before = size(server)
                    play(server, match_count)
                    kb_per_match = (size(server) - before) / match_count / 1000
                title = f"Disk for a finished {kind} match, {name}"
                yield report_value(
                    title, f"{kb_per_match:>7.2f} KB", kb_per_match, at_most=3, unit=" KB"
                )


def measure_ladder():
    size = "100,000 players and 1M results, beside a tenth"
    with create_temporary_directory() as directory, ExitStack() as stack:
        servers = []
        for players in (100_000, 10_000):
            server = ServerProcess(
                directory / f"{players}.db", "--limit=caller_calls_per_second=99999"
            )
            servers.append(stack.enter_context(server))
            server.terminate()
            ladder_store.populate_store(server.store, players, 10 * players)
            server.start()
        yield _report_scaling(f"Standings, {size}", _measure_standings_cost, *servers, "µs")
        yield _report_scaling(f"A history, {size}", _measure_history_cost, *servers, "µs")


def measure_resume():
    """Compare resuming with one missed update after 2,000 steps and after 20."""
    limits = ["seat_talk=2000", "seat_talk_per_second=10000", "seat_calls_per_second=10000"]
    with (
        create_temporary_directory() as directory,
        ServerProcess(directory / "diktat.db", *[f"--limit={limit}" for limit in limits]) as server,
        grpc.insecure_channel(server.address) as channel,
    ):
        stub = play_pb2_grpc.PlayServiceStub(channel)
        short, long = (_create_match_with_history(server, stub, steps) for steps in (20, 2_000))

        def measure_cost(request, metadata):
            def resume_stream():
                stream = stub.Watch(request, metadata=metadata)
                assert next(stream).items[1].update.cursor == request.after_cursor + 1
                stream.cancel()

            return measure_call_microseconds(server, resume_stream)

        pairs = [(measure_cost(*long), measure_cost(*short)) for _ in range(PAIR_COUNT)]
    yield report_ratio(
        "Resuming after 2,000 steps, beside 20", pairs, "µs", at_most=MAX_SCALING_RATIO
    )


def measure_greedy():
    """Measure a greedy client's effect on 250 matches (250 actions and 50 new calls a second)."""

    def run(flooded):
        with create_temporary_directory() as directory, ExitStack() as stack:
            flags = ("--trusted-proxy", "127.0.0.1")
            server = stack.enter_context(ServerProcess(directory / "diktat.db", *flags))
            if flooded:
                command = [sys.executable, "-m", "benchmarks.greedy", server.address]
                flood = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
                stack.callback(flood.kill)
                assert flood.stdout.readline() == b"flooding\n"
            with record_call_latencies(server) as seconds:
                report = measure_paced_load(server, 250, pace=1, seconds=20, on_start=seconds.clear)
            assert not flooded or flood.poll() is None
        return 1e3 * report["p99_ms"], 1e6 * statistics.quantiles(seconds, n=100)[-1]

    runs = [(run(True), run(False)) for _ in range(PAIR_COUNT)]
    for index, label in enumerate(("to the last seat", "of a new call")):
        pairs = [(flooded[index], alone[index]) for flooded, alone in runs]
        yield report_ratio(f"p99 {label}, beside a greedy caller", pairs, "µs", at_most=2)


def _create_match_with_history(server, stub, steps):
    with Client(server.address) as client:
        lobby = client.create_match(seats=2)
        ticket, _ = client.join(lobby), client.join(lobby)
    metadata = [("authorization", f"Bearer {ticket.token}")]
    for _ in range(steps):
        response = stub.Talk(
            play_pb2.TalkRequest(match_id=ticket.match_id, text="."), metadata=metadata
        )
    return play_pb2.WatchRequest(
        match_id=ticket.match_id, after_cursor=response.cursor - 1
    ), metadata


def _report_scaling(name, cost, large, small, unit):
    """Report `cost(large) / cost(small)`. Pairs run back to back, because CPU speed drifts."""
    return report_ratio(
        name,
        [(cost(large), cost(small)) for _ in range(PAIR_COUNT)],
        unit,
        at_most=MAX_SCALING_RATIO,
    )


def _measure_action_cost(server):
    return 1e6 / measure_load([server], MATCH_COUNT // 2)


def _measure_page_cost(server):
    with grpc.insecure_channel(server.address) as channel:
        stub = lobby_pb2_grpc.LobbyServiceStub(channel)
        return measure_call_microseconds(
            server, lambda: stub.ListMatches(lobby_pb2.ListMatchesRequest())
        )


def _measure_standings_cost(server):
    """Return the CPU microseconds for a page from the middle of the standings."""
    request = ladder_pb2.GetStandingsRequest(page_token="5000_1500.0_a")
    with grpc.insecure_channel(server.address) as channel:
        call = ladder_pb2_grpc.LadderServiceStub(channel).GetStandings
        assert len(call(request).standings) == 20
        return measure_call_microseconds(server, lambda: call(request), 500)


def _measure_history_cost(server):
    request = players_pb2.ListResultsRequest(player=ladder_store.FREQUENT_PLAYER)
    with grpc.insecure_channel(server.address) as channel:
        call = players_pb2_grpc.PlayerServiceStub(channel).ListResults
        assert len(call(request).results) == 20
        return measure_call_microseconds(server, lambda: call(request), 500)


def _measure_start_up_cost(server):
    """Return the CPU milliseconds of start-up after SIGKILL, including write-ahead log recovery."""
    return 1e3 * get_cpu_seconds(server.restart())


def _populate_store(store, match_count):
    """Play some matches, then copy them and their compacted logs under new IDs."""
    with ServerProcess(store) as server:
        measure_load([server], WARM_UP_MATCH_COUNT)
        disk_usage.wait_for_compaction(server)
        server.terminate()
    with closing(sqlite3.connect(store)) as db, db:
        for number in range(WARM_UP_MATCH_COUNT + 1, match_count + 1):
            model = number % WARM_UP_MATCH_COUNT + 1
            db.execute(
                "INSERT INTO matches SELECT ?, ?, state, listed, created_at - ?, ended_at, due_at,"
                " owner, queue, info, compacted, rewrites FROM matches WHERE number = ?",
                (number, generate_id(), match_count - number, model),
            )
            query = "INSERT INTO compacted_logs SELECT ?, data FROM compacted_logs WHERE number = ?"
            db.execute(query, (number, model))


PARTS = {
    part.__name__.partition("_")[2]: part
    for part in (
        measure_throughput,
        measure_memory,
        measure_live,
        measure_lobby,
        measure_stored,
        measure_disk,
        measure_ladder,
        measure_resume,
        measure_greedy,
        measure_postgres,
        measure_workers,
    )
}


def main(names):
    if unknown := set(names) - set(PARTS):
        sys.exit(f"PART must be one of {', '.join(PARTS)}, got {unknown.pop()!r}.")
    if "compiled" not in subprocess.check_output([*DIKTAT, "--version"], text=True):
        sys.exit("Expected the compiled engine. Install a wheel built with DIKTAT_COMPILE=1.")
    verdicts = [met for name in names or PARTS for met in PARTS[name]()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
