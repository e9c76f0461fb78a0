"""A server that is killed again and again, while matches are played, rated and compacted."""

import asyncio
import json
import re
import shutil
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil

from diktat_client import Client
from diktat_server import export_matches, rebuild_ratings
from tests.support.servers import http_get
from tests.support.waiting import wait_until

BOT_COUNT = 4
LOAD_CONCURRENCY = 6
TIMEOUT_SECONDS = 300
EARLY_KILL_PROBABILITY = 0.2
"""The probability that a restarted server is killed without waiting for it to serve."""


async def check_sigkills(trial):
    """SIGKILL at random moments, under `diktat load`, a ladder and compaction"""
    initial_cpu_seconds = _get_cpu_seconds()
    await asyncio.to_thread(_run_sigkills, trial)
    trial.show(
        "CPU time, the players' included", f"{_get_cpu_seconds() - initial_cpu_seconds:.0f} s"
    )


def _run_sigkills(trial):
    size, total, records = trial.size, Counter(), trial.directory / "records"
    with trial.server() as server, ExitStack() as stack:
        bots = [
            stack.enter_context(_start_ladder_bot(trial, server, f"bot{n}"))
            for n in range(BOT_COUNT)
        ]
        wait_until(
            lambda: server.read_metric("diktat_ladder_matches_total"), "a pairing", TIMEOUT_SECONDS
        )
        restarter = stack.enter_context(closing(ServerRestarter(server)))
        while restarter.kills < size.kills and not total["errors"]:
            total.update(_run_load_with_kills(trial, server, restarter, records))
        reported_match_ids = dict(
            zip([f"bot{n}" for n in range(BOT_COUNT)], _stop_bots(trial, bots), strict=True)
        )

        _report_load(trial, restarter, total)
        rated = _report_ladder(trial, server, reported_match_ids)
        trial.count(
            "matches in the store",
            int(server.read_metric("diktat_matches")),
            total["matches"] + rated,
        )
        _report_compaction(trial, server, records)


class ServerRestarter:
    """Replaces the server with forked ones, on the same store and ports."""

    def __init__(self, server):
        self._server = server
        self.kills = self.unexpected_exit_count = self._log_length = 0
        python = Path(shutil.which(server.command[0])).with_name("python")
        self._log = server.log_path.open("ab")
        self._forker = subprocess.Popen(
            [python, "-P", Path(__file__).with_name("fork_server.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env=server.env,
        )

    def restart(self):
        self._server.kill()
        had_port_conflict = "already in use" in self._read_latest_log()
        self._log_length = self._server.log_path.stat().st_size
        print(json.dumps(self._server.arguments()), file=self._forker.stdin, flush=True)
        status = json.loads(self._forker.stdout.readline())
        if status in (None, -signal.SIGKILL):
            self.kills += 1
        elif not had_port_conflict:
            self.unexpected_exit_count += 1

    def is_serving(self):
        """Return whether the server is serving, and restart it after a port conflict.

        An outgoing connection can be assigned one of its ports while it is down.
        """
        log_text = self._read_latest_log()
        if "already in use" in log_text:
            self.restart()
        return '"serving"' in log_text

    def close(self):
        self._forker.communicate()
        self._log.close()

    def _read_latest_log(self):
        """Return the log output of the latest server process."""
        with self._server.log_path.open(errors="replace") as log:
            log.seek(self._log_length)
            return log.read()


def _run_load_with_kills(trial, server, restarter, records):
    """Run `diktat load` while killing the server, and return its report.

    Most kills wait for a player's action. The rest interrupt start-up and its jobs.
    """
    flags = f"--matches {trial.size.matches_per_load} --concurrency {LOAD_CONCURRENCY} --players 4"
    flags += f" --retry-for {TIMEOUT_SECONDS} --json"
    rng = trial.rng
    with _start_diktat(trial, server, "load", *flags.split(), "--records", records) as load:

        def wait_while_load_runs(condition, description):
            wait_until(lambda: load.poll() is not None or condition(), description, TIMEOUT_SECONDS)

        saved = len(list(records.glob("*")))
        wait_while_load_runs(
            lambda: len(list(records.glob("*"))) > saved, "the load to finish a match"
        )
        while restarter.kills < trial.size.kills and load.poll() is None:
            restarter.restart()
            if rng.random() < EARLY_KILL_PROBABILITY and restarter.kills < trial.size.kills:
                time.sleep(rng.uniform(0, 0.15))
                restarter.restart()
            wait_until(restarter.is_serving, "the server to start", TIMEOUT_SECONDS)
            wait_while_load_runs(lambda: _has_acted(server), "an action")
            time.sleep(rng.uniform(0, 0.4))
        return json.loads(load.communicate()[0])


def _has_acted(server):
    time.sleep(0.05)
    metrics = http_get(server.metrics_address, "/metrics")[1]
    return re.search(r"^diktat_actions_total\S* [1-9]", metrics, re.MULTILINE)


@contextmanager
def _start_diktat(trial, server, *arguments, stderr=None):
    command = [*trial.command, *arguments, "--server", server.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def _start_ladder_bot(trial, server, name):
    with Client(server.address) as client:
        key = client.register(name, bot=True).key
    flags = ["--bot", "random", f"--key={key}", "--max-wait", "2", "--json"]
    flags += ["--retry-for", "86400"]  # The SDK counts rapid restarts as one outage.
    with (
        (trial.directory / f"{name}.txt").open("w") as log_file,
        _start_diktat(trial, server, "ladder", "play", *flags, stderr=log_file) as bot,
    ):
        yield bot, Path(log_file.name)


def _stop_bots(trial, bots):
    """Terminate `bots`, and return the ids of the matches whose results each one received."""
    for bot, _ in bots:
        bot.terminate()
    trial.count(
        "ladder bots that failed", sum(bot.wait(TIMEOUT_SECONDS) != 0 for bot, _ in bots), 0
    )
    return [
        re.findall(r"^[\d,]+\. (\w+): ", log_path.read_text(), re.MULTILINE) for _, log_path in bots
    ]


def _report_load(trial, restarter, total):
    expected_kills = trial.size.kills
    trial.show(
        "kills survived",
        restarter.kills,
        f"at least {expected_kills:,}",
        restarter.kills >= expected_kills,
    )
    trial.count("servers that ended by themselves", restarter.unexpected_exit_count, 0)
    trial.show("streams resumed", total["reconnections"], "some", total["reconnections"] > 0)
    trial.show("actions acknowledged", total["actions"])
    trial.count("actions lost", total["lost"], 0)
    trial.count("actions or updates repeated", total["repeated"], 0)
    trial.count("gaps in a stream", total["gaps"], 0)
    trial.count("matches whose seats disagree", total["diverged"], 0)
    trial.count("errors that reached a player", total["errors"], 0)
    trial.count("matches finished", total["finished"], total["matches"])


def _report_ladder(trial, server, reported_match_ids):
    """Report the ladder checks, and return the number of ladder matches."""
    seats_query = "SELECT name, match_id FROM participants JOIN players ON id = player"
    seats = Counter(row for row in _query(server, seats_query) if row[0] in reported_match_ids)
    reported_seats = Counter((name, id) for name, ids in reported_match_ids.items() for id in ids)
    numbers = [n for (n,) in _query(server, "SELECT number FROM results ORDER BY number")]
    trial.show("ladder matches", len(numbers), "some", bool(numbers))
    _report_count_before_last_kill(
        trial, len(numbers) - int(server.read_metric("diktat_ladder_results_total"))
    )
    trial.count("results that a bot was not told", (seats - reported_seats).total(), 0)
    trial.count("results told twice, or not stored", (reported_seats - seats).total(), 0)
    trial.count(
        "results out of sequence", sum(n != position for position, n in enumerate(numbers, 1)), 0
    )
    with Client(server.address) as client:
        before = client.standings().standings
        rebuild_ratings(server.store)
        changed = client.standings().standings != before
    games = Counter({standing.player.name: standing.games for standing in before})
    miscounted = sum(abs(games[name] - len(ids)) for name, ids in reported_match_ids.items())
    trial.count("games rated twice or not at all", miscounted, 0)
    trial.count("standings that a rebuild changes", int(changed), 0)
    return len(numbers)


def _report_compaction(trial, server, records):
    wait_until(
        lambda: not _query(server, "SELECT 1 FROM log LIMIT 1"), "compaction", TIMEOUT_SECONDS
    )
    [(compacted,)] = _query(server, "SELECT count(*) FROM compacted_logs")
    earlier = compacted - int(server.read_metric("diktat_matches_compacted_total"))
    exported, unreadable = {}, []
    export_matches(
        server.store,
        lambda match: exported.update({match.info.id: match.record.text}),
        unreadable.append,
    )
    saved = {path.stem: path.read_text("utf-8") for path in records.iterdir()}
    changed = sum(
        _strip_comments(exported.get(id, "")) != _strip_comments(saved[id]) for id in saved
    )
    trial.count("matches compacted", compacted, int(server.read_metric("diktat_matches")))
    _report_count_before_last_kill(trial, earlier)
    trial.count("records changed or unreadable since", changed + len(unreadable), 0)
    integrity_errors = [row for row in _query(server, "PRAGMA integrity_check") if row != ("ok",)]
    trial.count("faults in the store's file", len(integrity_errors), 0)


def _report_count_before_last_kill(trial, count):
    target = "some" if trial.size.checks_measurements else ""
    trial.show("of them, by a server that was then killed", count, target, count > 0 or not target)


def _strip_comments(record):
    """Return the lines of `record` without comments, in which an export adds player names."""
    return [line for line in record.splitlines() if line and not line.startswith("#")]


def _query(server, sql):
    with closing(sqlite3.connect(server.store)) as db:
        return db.execute(sql).fetchall()


def _get_cpu_seconds():
    """Return the CPU time of this process and its terminated descendants."""
    return sum(psutil.Process().cpu_times()[:4])
