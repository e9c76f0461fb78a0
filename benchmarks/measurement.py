"""Shared by the server benchmarks: server processes, load generation and reporting."""

import json
import statistics
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import grpc
import psutil

from diktat.v1 import lobby_pb2, lobby_pb2_grpc
from tests.support.servers import DIKTAT, ServerProcess

PAIR_COUNT = 5


@contextmanager
def create_temporary_directory():
    """Yield a directory under `build`. The system's may be in memory, where commits are free."""
    build = Path(__file__).resolve().parents[1] / "build"
    build.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=build) as directory:
        yield Path(directory)


@contextmanager
def start_server():
    with (
        create_temporary_directory() as directory,
        ServerProcess(directory / "diktat.db") as server,
    ):
        yield server


def get_cpu_seconds(*servers):
    """Return the user and system time of all processes and threads of `servers`."""
    parents = [psutil.Process(server.pid) for server in servers]
    children = [child for parent in parents for child in parent.children(recursive=True)]
    return sum(sum(process.cpu_times()[:2]) for process in parents + children)


def measure_call_microseconds(server, call, call_count=1_500):
    """Return the server's CPU time per `call()`, minus its idle CPU time over an equal period."""
    call()
    start_time, before = time.monotonic(), get_cpu_seconds(server)
    for _ in range(call_count):
        call()
    after = get_cpu_seconds(server)
    time.sleep(time.monotonic() - start_time)
    return 1e6 * ((after - before) - (get_cpu_seconds(server) - after)) / call_count


def get_memory_kib(server):
    return psutil.Process(server.pid).memory_info().rss / 1024


def build_load_command(servers, match_count, concurrency, *flags):
    addresses = ",".join(server.address for server in servers)
    sizes = ["--matches", str(match_count), "--concurrency", str(concurrency), "--players", "4"]
    return [*DIKTAT, "load", "--server", addresses, *sizes, "--json", *map(str, flags)]


def measure_load(servers, match_count, *flags):
    """Play matches, 50 concurrently, and return the actions per CPU second of `servers`."""
    before = get_cpu_seconds(*servers)
    report = json.loads(
        subprocess.check_output(build_load_command(servers, match_count, 50, *flags))
    )
    return report["actions"] / (get_cpu_seconds(*servers) - before)


def measure_paced_load(server, match_count, pace, seconds, on_start=lambda: None):
    """Return `diktat load`'s report, with the server's CPU time and memory over the same window."""
    flags = ["--pace", pace, "--seconds", seconds, "--abandon"]
    command = build_load_command([server], 100 * match_count, match_count, *flags)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        assert "measuring" in (line := run.stderr.readline()), line
        on_start()
        before = get_cpu_seconds(server)
        assert "over" in (line := run.stderr.readline()), line
        sampled = {
            "server_cpu_seconds": get_cpu_seconds(server) - before,
            "kib": get_memory_kib(server),
        }
        output, errors = run.communicate()
    assert run.returncode == 0, errors
    return json.loads(output) | sampled


@contextmanager
def record_call_latencies(server):
    """Call `GetServerInfo` 50 times a second, and yield a growing list of latencies in seconds."""
    latencies, stop = [], threading.Event()

    def call():
        with grpc.insecure_channel(server.address) as channel:
            stub = lobby_pb2_grpc.LobbyServiceStub(channel)
            while not stop.wait(0.02):
                start_time = time.perf_counter()
                stub.GetServerInfo(lobby_pb2.GetServerInfoRequest())
                latencies.append(time.perf_counter() - start_time)

    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(call)
        try:
            yield latencies
        finally:
            stop.set()
        future.result()


@contextmanager
def open_idle_matches(server, match_count):
    """Keep running matches open, with a stream for each seat and an hour between moves."""
    command = build_load_command(
        [server], match_count, match_count, "--pace", 3_600, "--seconds", 3_600
    )
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        try:
            assert "measuring" in (line := run.stderr.readline()), line
            assert server.read_metric("diktat_streams") == 4 * match_count
            yield
        finally:
            run.kill()


def report_value(name, summary, value, at_least=None, at_most=None, unit="x"):
    met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    target = f"at least {at_least}" if at_least is not None else f"at most {at_most}"
    target_text = (
        f", target {target}{unit}: {'met' if met else 'MISSED'}" if at_least or at_most else ""
    )
    print(f"{name:<52}{summary}{target_text}", flush=True)
    return met


def report_ratio(name, pairs, unit, **target):
    """Print the medians of `(value, baseline)` pairs, and the median and range of their ratios."""
    ratios = [value / baseline for value, baseline in pairs]
    value, baseline = (statistics.median(side) for side in zip(*pairs, strict=True))
    median_ratio = statistics.median(ratios)
    summary = (
        f"{value:>7,.0f} beside {baseline:>6,.0f} {unit}  "
        f"{median_ratio:.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"
    )
    return report_value(name, summary, median_ratio, **target)
