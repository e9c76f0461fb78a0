"""Matches continue through failures and restarts of replicas and PostgreSQL."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from diktat_client import ClockRestarted, ErrorReason, MatchState, Refused
from tests.cluster.helpers import (
    TIMEOUT_SECONDS,
    collect_updates,
    filter_actions,
    get_logged_errors,
    play_default_action,
    read_match_log,
    run_load,
    start_match,
    suspend_process,
    wait_for_event,
)
from tests.support.postgres import execute_sql
from tests.support.servers import http_get
from tests.support.waiting import wait_until

pytestmark = pytest.mark.tools


@contextmanager
def run_background_load(url, replicas):
    """Run `diktat load` repeatedly across `replicas` until the block exits.

    Yield a function that waits until matches are running and each one's log has grown.
    """
    stop_event = threading.Event()
    addresses = [replica.address for replica in replicas]
    flags = ["--matches", 6, "--concurrency", 6, "--players", 4, "--retry-for", 180]

    def play():
        runs = []
        while not stop_event.is_set():
            runs.append(run_load(addresses, *flags))
        return runs

    def get_log_lengths():
        if load_future.done():
            load_future.result()
        query = """
            SELECT id, count(*) FROM diktat.matches JOIN diktat.log USING (number)
            WHERE state = 'running' GROUP BY id
        """
        return dict(execute_sql(url, query))

    def wait_for_progress():
        initial_lengths = wait_until(get_log_lengths, "a running match", TIMEOUT_SECONDS)
        wait_until(
            lambda: all(
                length > initial_lengths.get(id, -9) + 3 for id, length in get_log_lengths().items()
            ),
            "every match to move on",
            TIMEOUT_SECONDS,
        )

    with ThreadPoolExecutor(1) as executor:
        load_future = executor.submit(play)
        try:
            yield wait_for_progress
        finally:
            stop_event.set()
    runs = load_future.result()
    assert sum(run["reconnections"] for run in runs) > 0
    logs = [read_match_log(url, id) for (id,) in execute_sql(url, "SELECT id FROM diktat.matches")]
    assert sum(len(filter_actions(log)) for log in logs) == sum(run["actions"] for run in runs)
    assert execute_sql(url, "SELECT DISTINCT state FROM diktat.matches") == [("finished",)]
    assert get_logged_errors(replicas) == []


def test_no_action_is_lost_when_replicas_and_database_fail(postgres, url, start_cluster):
    first, second, third = replicas = start_cluster(url, 3, "--heartbeat", 1)
    with run_background_load(url, replicas) as wait_for_progress:
        wait_for_progress()
        first.kill()
        wait_for_progress()
        first.start()
        with suspend_process(second.pid):
            wait_for_progress()
        wait_for_progress()
        postgres.crash()
        postgres.start()
        wait_for_progress()
        with suspend_process(third.pid):
            second.kill()
            wait_for_progress()
        second.start()
        wait_for_progress()
        with postgres.suspend_processes():
            wait_until(lambda: http_get(first.metrics_address, "/readyz")[0] == 503)
        wait_for_progress()
        postgres.stop()
        first.kill()
        postgres.start()
        first.start()
        wait_for_progress()
    for replica in replicas:
        wait_until(lambda replica=replica: http_get(replica.metrics_address, "/readyz")[0] == 200)


def test_rolling_restart_causes_no_client_error(url, start_cluster):
    replicas = start_cluster(url, 3)
    with run_background_load(url, replicas) as wait_for_progress:
        for replica in replicas:
            wait_for_progress()
            assert replica.terminate() == 0
            replica.start()
        wait_for_progress()


def test_replica_terminates_while_database_hangs(postgres, url, start_cluster):
    (replica,) = start_cluster(url, 1)
    with postgres.suspend_processes():
        replica.read_metric("diktat_matches")
        assert replica.terminate() == 0
    assert get_logged_errors([replica]) == []
    assert "Traceback" not in replica.output


async def test_timers_fire_after_their_only_replica_is_killed(url, start_cluster, connect):
    """The other replicas receive no calls, so they can find due timers only in the store."""
    killed_replica, *other_replicas = replicas = start_cluster(url, 3)
    client = connect(killed_replica.address)
    await client.server_info()
    assert killed_replica.read_metric("diktat_matches") == 0  # It now reports the match counts.
    with suspend_process(other_replicas[0].pid), suspend_process(other_replicas[1].pid):
        bots = await client.create_match(seats=2, bots=["random"] * 2, bot_pace=0.02)
        lobby = await client.create_match(seats=2, bots=["random"], time_limit=1)
        await client.join(lobby.link)
        queued = await client.join_queue(seats=2, time_limit=1, max_wait=2)
        killed_replica.kill()
    ids = [bots.match_id, lobby.match_id, queued.match_id]
    await asyncio.to_thread(
        wait_until,
        lambda: execute_sql(url, "SELECT DISTINCT state FROM diktat.matches") == [("finished",)],
    )
    timeouts = [sum("timed_out" in entry for entry in read_match_log(url, id)) for id in ids]
    assert timeouts == [0, 3, 3]

    def get_finished_counts():
        return sorted(
            replica.read_metric("diktat_matches", state="finished") for replica in other_replicas
        )

    await asyncio.to_thread(
        wait_until, lambda: get_finished_counts() == [0, 3], "another replica to report the census"
    )
    assert get_logged_errors(replicas) == []


async def test_resumed_replica_does_not_repeat_completed_timeouts(url, start_cluster, connect):
    suspended_replica, other = start_cluster(url, 2)
    client = connect(suspended_replica.address)
    lobby = await client.create_match(seats=2, bots=["random"], time_limit=1)
    table = await client.open(lobby.link)
    await client.join(lobby.link)
    with suspend_process(suspended_replica.pid):
        history = await collect_updates(await connect(other.address).open(lobby.link))
        log = read_match_log(url, lobby.match_id)
    assert await collect_updates(table) == history
    assert read_match_log(url, lobby.match_id) == log
    assert sum("timed_out" in entry for entry in filter_actions(log)) == 3


async def test_database_outage_causes_no_turn_timeout(postgres, url, start_cluster, connect):
    clients = [connect(replica.address) for replica in start_cluster(url, 2)]
    tickets = await start_match(clients, time_limit=4)
    postgres.stop()
    try:
        await asyncio.sleep(4)  # Let the turn deadline expire.
        recovered_at_ms = time.time() * 1000
    finally:
        postgres.start()
    await wait_for_event(await clients[1].open(tickets[1]), ClockRestarted)
    later_entries = [
        entry
        for entry in read_match_log(url, tickets[0].match_id)
        if entry["at"] >= recovered_at_ms
    ]
    assert later_entries[0]["is"] == "clockrestarted"


async def test_replicas_resynchronize_after_database_rollback(url, start_cluster, connect):
    """Simulate a failover to a lagging standby."""
    clients = [connect(replica.address) for replica in start_cluster(url, 2)]
    tickets = await start_match(clients)
    tables = [await client.open(ticket) for client, ticket in zip(clients, tickets, strict=True)]
    log_length = len(read_match_log(url, tickets[0].match_id))
    await play_default_action(tables)
    await asyncio.to_thread(wait_until, lambda: all(table.cursor == 2 for table in tables))
    execute_sql(url, "DELETE FROM diktat.log WHERE position >= %s", log_length)
    for table in tables:
        with pytest.raises(Refused) as error:
            await collect_updates(table)
        assert error.value.reason is ErrorReason.CURSOR_AHEAD
    tables = [await client.open(ticket) for client, ticket in zip(clients, tickets, strict=True)]
    assert await play_default_action(tables) == 2
    assert tables[0].match.state is MatchState.RUNNING
