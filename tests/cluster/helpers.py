"""Helpers that start replicas and read their stored data, logs and metrics."""

import asyncio
import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from diktat_client import Update
from diktat_server.store.compact_format import expand_log
from tests.support.postgres import execute_sql
from tests.support.servers import DIKTAT, ServerProcess
from tests.support.waiting import wait_until

TIMEOUT_SECONDS = 120


def start_replicas(stack, url, count, *flags):
    replicas = [ServerProcess(url, *flags) for _ in range(count)]
    for replica in replicas:
        replica.web_address = None
        stack.callback(replica.kill)
    with ThreadPoolExecutor(count) as executor:
        return list(executor.map(ServerProcess.start, replicas))


@contextmanager
def suspend_process(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def read_match_log(url, match_id):
    """Return the decoded log entries of `match_id`, including compacted ones."""
    rows = execute_sql(
        url, "SELECT entry, data FROM diktat.read_logs(%s)", json.dumps([[match_id, 0]])
    )
    entries = [
        encoded_entry
        for entry, data in rows
        for encoded_entry in (expand_log(data) if data else [entry])
    ]
    return [json.loads(entry) for entry in entries]


def filter_actions(log):
    return [entry for entry in log if entry["is"] == "acted"]


def sum_metric(replicas, name, **labels):
    return sum(replica.read_metric(name, **labels) for replica in replicas)


def get_logged_errors(replicas):
    """Return the error-level log lines of `replicas`, except those for store outages."""
    lines = [
        line for replica in replicas for line in replica.get_logs() if line["level"] == "error"
    ]
    return [line for line in lines if line["event"] != "the store is failing"]


async def wait_for_item(table, predicate):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not predicate(item := await table.next()):
            assert item is not None, "the stream ended"
    return item


async def wait_for_event(table, event_type):
    def filter_events(item):
        return (
            [e for e in item.events if isinstance(e, event_type)]
            if isinstance(item, Update)
            else []
        )

    return filter_events(await wait_for_item(table, filter_events))[0]


async def collect_updates(table):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        return [item.message async for item in table if isinstance(item, Update)]


async def start_match(clients, **settings):
    """Start a match with one seat per client, and return the tickets."""
    lobby = await clients[0].create_match(seats=len(clients), **settings)
    return [await client.join(lobby.link) for client in clients]


async def play_default_action(tables):
    """Play the default action of the first table with a prompt, and return the cursor."""
    table = await asyncio.to_thread(
        wait_until, lambda: next((table for table in tables if table.prompt), None)
    )
    return await table.act(table.prompt.choices.default_action, table.prompt)


def run_load(addresses, *flags):
    """Run `diktat load`, assert that it found no errors, and return its JSON report."""
    command = [*DIKTAT, "load", "--server", ",".join(addresses), "--json", *map(str, flags)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=500, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    report = json.loads(result.stdout)
    assert report["finished"] == report["matches"]
    assert not any(
        report[counter] for counter in ("lost", "repeated", "gaps", "diverged", "errors")
    )
    return report
