"""The sizes, server launcher and reporting that the soak scenarios share."""

import asyncio
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil

from tests.server.games import FIXTURE_PACK
from tests.server.harness import RELAXED_RATE_LIMITS
from tests.support.servers import ServerProcess

RELAXED_RATE_FLAGS = [f"--limit={name}={value}" for name, value in RELAXED_RATE_LIMITS.items()]


class SoakSize(NamedTuple):
    kills: int
    matches_per_load: int
    finished_matches: int
    unread_streams: int
    unread_updates: int
    cancelled_streams: int
    resumed_streams: int
    checks_measurements: bool
    """Whether to check time and memory as well as counts. A short run cannot measure them."""


SIZES = {
    "full": SoakSize(1_000, 100, 20_000, 500, 400, 20_000, 5_000, checks_measurements=True),
    "quick": SoakSize(4, 20, 100, 20, 20, 200, 100, checks_measurements=False),
}


@dataclass
class Trial:
    size: SoakSize
    command: list
    directory: Path
    rng: Random
    failure_count: int = 0

    def show(self, label, value, target="", passed=True):
        self.failure_count += not passed
        value = f"{value:,}" if isinstance(value, int) else value
        verdict = target and f"{'ok  ' if passed else 'MISS'}  {target}"
        print(f"  {label:<42}{value:>12}  {verdict}".rstrip(), flush=True)

    def count(self, label, value, expected):
        self.show(label, value, f"must be {expected:,}", value == expected)

    def measure(self, label, value, max_value, unit):
        target = f"at most {max_value}{unit}" if self.size.checks_measurements else ""
        self.show(label, f"{value:.2f}{unit}", target, value <= max_value or not target)

    @contextmanager
    def server(self, *flags, name="diktat"):
        """Run a server, and record a failure if it logs an error or prints a non-JSON line."""
        store = self.directory / f"{name}.db"
        with ServerProcess(store, "--pack", FIXTURE_PACK, *flags, command=self.command) as server:
            yield server
        lines = [line for line in server.output.splitlines() if "already in use" not in line]
        if error_lines := [line for line in lines if line[:1] != "{" or '"level":"error"' in line]:
            self.count("errors in the server's log", len(error_lines), 0)
            print(f"    {error_lines[0]}")


def get_rss_megabytes(server):
    return psutil.Process(server.pid).memory_info().rss / 1e6


async def map_concurrently(count, operation, concurrency):
    """Return `operation(index)` for each index below `count`, running `concurrency` at a time."""
    results, indices = [None] * count, iter(range(count))

    async def worker():
        for index in indices:
            results[index] = await operation(index)

    await asyncio.gather(*[worker() for _ in range(concurrency)])
    return results
