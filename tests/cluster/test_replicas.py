"""Any replica serves any call, and together they act as one server."""

import asyncio
from collections import Counter
from contextlib import ExitStack

import pytest

from diktat_bots import RandomBot
from diktat_client import ErrorReason, MatchInfo, MatchState, Presence, Refused, Talked, TimedOut
from diktat_server import LocalServer
from diktat_server.hosting.streams import replica_sync as polling
from diktat_server.store.base import State
from tests.cluster.helpers import (
    collect_updates,
    filter_actions,
    get_logged_errors,
    play_default_action,
    read_match_log,
    start_match,
    start_replicas,
    sum_metric,
    wait_for_event,
    wait_for_item,
)
from tests.support.postgres import execute_sql
from tests.support.waiting import wait_until

pytestmark = pytest.mark.tools


@pytest.fixture(scope="module")
def url(postgres):
    return postgres.create_database()


@pytest.fixture(scope="module")
def replicas(url):
    with ExitStack() as stack:
        replicas = start_replicas(stack, url, 3)
        yield replicas
        assert get_logged_errors(replicas) == []


@pytest.fixture
def clients(replicas, connect):
    return [connect(replica.address) for replica in replicas]


async def test_players_on_different_replicas_play_one_match(clients):
    tickets = await start_match(clients)
    watching = [collect_updates(await client.open(tickets[0].match_id)) for client in clients]
    playing = [c.play(ticket, RandomBot()) for c, ticket in zip(clients, tickets, strict=True)]
    results, histories = await asyncio.gather(asyncio.gather(*playing), asyncio.gather(*watching))
    assert {result.match.state for result in results} == {MatchState.FINISHED}
    assert histories[0] == histories[1] == histories[2]
    assert len(histories[0]) > 50
    assert len({(await client.get_record(tickets[0])).text for client in clients}) == 1


async def test_replica_refreshes_stale_state_before_responding(clients):
    """No stream is open, so no replica is notified of the others' writes."""
    a, b, c = clients
    lobby = await a.create_match(seats=2, start_when_full=False, name="stale")
    assert lobby.match_id in [match.id for match in await b.list_matches(MatchState.LOBBY)]
    assert (await c.get_match(lobby)).seats == ()
    first, _ = await b.join(lobby.link), await b.join(lobby.link)
    with pytest.raises(Refused) as full_error:
        await a.join(lobby.link)
    assert full_error.value.reason is ErrorReason.MATCH_FULL
    await c.leave(first)
    await a.add_bot(lobby)
    assert (await c.start(lobby)).state is MatchState.RUNNING
    assert (await b.get_match(lobby)).state is MatchState.RUNNING
    with pytest.raises(Refused) as token_error:
        await b.open(first)
    assert token_error.value.reason is ErrorReason.TOKEN_INVALID


async def test_concurrent_joins_across_replicas_fill_each_seat_once(clients):
    lobby = await clients[0].create_match(seats=5)
    joins = [client.join(lobby.link) for client in clients * 7]
    results = await asyncio.gather(*joins, return_exceptions=True)
    seats = [result.seat for result in results if not isinstance(result, Refused)]
    assert sorted(seats) == sorted(seat.seat for seat in (await clients[1].get_match(lobby)).seats)
    assert len(seats) == 5


async def test_concurrent_errors_each_reach_their_own_caller(clients):
    """A replica reads the store before it rejects a call, so these rejections interleave."""
    tables = [await clients[0].open((await start_match(clients))[0]) for _ in range(12)]
    whispers = [table.talk("psst", to=f"nobody{n}") for n, table in enumerate(tables)]
    refusals = await asyncio.gather(*whispers, return_exceptions=True)
    assert [refusal.facts["seat"] for refusal in refusals] == [f"nobody{n}" for n in range(12)]


async def test_duplicate_request_on_another_replica_is_idempotent(clients):
    tickets = await start_match(clients)
    tables = [await client.open(tickets[0]) for client in clients]
    cursors = await asyncio.gather(*[table.talk("once", request_id="r") for table in tables])
    assert cursors == [2, 2, 2]
    assert await tables[1].talk("and then") == 3


async def test_replicas_share_one_queue(clients):
    joins = [client.join_queue(seats=3, time_limit=3600, max_wait=600) for client in clients * 6]
    tickets = await asyncio.gather(*joins)
    assert len({(ticket.match_id, ticket.seat) for ticket in tickets}) == 18
    assert list(Counter(ticket.match_id for ticket in tickets).values()) == [3] * 6


async def test_presence_aggregates_all_replicas(clients):
    a, b, c = clients
    first, second, _ = await start_match(clients)

    def make_presence_predicate(*tickets):
        seats = {ticket.seat for ticket in tickets}
        return lambda item: isinstance(item, Presence) and set(item.seats) == seats

    first_table = await a.open(first, presence=True)
    second_table = await b.open(second, presence=True)
    spectator = await c.open(first.match_id, presence=True)
    for table in (first_table, second_table, spectator):
        await wait_for_item(table, make_presence_predicate(first, second))
    await second_table.close()
    for table in (first_table, spectator):
        await wait_for_item(table, make_presence_predicate(first))


async def test_each_timeout_and_bot_move_is_applied_once(url, replicas, clients):
    """Every replica has the match in memory, and so could act."""
    counters = ["diktat_actions_total", "diktat_timeouts_total"]
    before = [sum_metric(replicas, name) for name in counters]
    lobby = await clients[0].create_match(seats=3, bots=["random"] * 2, time_limit=1)
    tables = [await client.open(lobby.link) for client in clients]
    await clients[1].join(lobby.link)
    await wait_for_event(await clients[2].open(lobby.link), TimedOut)
    histories = await asyncio.gather(*map(collect_updates, tables))
    assert histories[0] == histories[1] == histories[2]
    actions = filter_actions(read_match_log(url, lobby.match_id))
    assert sum(entry.get("timed_out", False) for entry in actions) == 3
    after = [before[0] + len(actions), before[1] + 3]
    await asyncio.to_thread(
        wait_until,
        lambda: [sum_metric(replicas, name) for name in counters] == after,
        "the counters",
    )


async def test_match_deletion_ends_streams_on_every_replica(url, clients):
    tickets = await start_match(clients)
    table = await clients[1].open(tickets[1])
    execute_sql(url, "DELETE FROM diktat.matches WHERE id = %s", tickets[0].match_id)
    for call in (lambda: collect_updates(table), lambda: clients[2].get_match(tickets[2])):
        with pytest.raises(Refused) as error:
            await call()
        assert error.value.reason is ErrorReason.MATCH_NOT_FOUND


async def test_match_gauge_sums_over_replicas(url, replicas, clients):
    await start_match(clients)
    await clients[1].create_match()
    counts = dict(execute_sql(url, "SELECT state, count(*) FROM diktat.matches GROUP BY state"))
    assert counts.keys() >= {"lobby", "running"}

    def read_gauges():
        sums = {state: sum_metric(replicas, "diktat_matches", state=state) for state in State}
        return {state: matches for state, matches in sums.items() if matches}

    await asyncio.to_thread(wait_until, lambda: read_gauges() == counts, "the gauges")


async def test_updates_arrive_with_notifications_off(postgres, start_cluster, connect):
    replicas = start_cluster(f"{postgres.reset_database()}?notify=off", 2)
    a, b = clients = [connect(replica.address) for replica in replicas]
    lobby = await a.create_match(seats=2)
    first = await a.open(await a.join(lobby.link))
    second = await b.open(await b.join(lobby.link))
    await wait_for_item(first, lambda item: isinstance(item, MatchInfo) and len(item.seats) == 2)
    await first.talk("psst", second.seat)
    assert (await wait_for_event(second, Talked)).text == "psst"
    for _ in range(3):
        await play_default_action([first, second])
    watching = [collect_updates(await client.open(lobby.link)) for client in clients]
    await first.resign()
    await second.resign()
    histories = await asyncio.gather(*watching)
    assert histories[0] == histories[1]


async def test_notifications_deliver_updates_without_polling(url, clients, connect, monkeypatch):
    monkeypatch.setattr(polling, "POLL_INTERVAL_SECONDS", 3600)
    with LocalServer(url, web=None, metrics=None) as non_polling_server:
        client = connect(non_polling_server.address)
        lobby = await clients[0].create_match(seats=2, bots=["random"])
        table = await client.open(lobby.link)
        await clients[0].play(await clients[0].join(lobby.link), RandomBot())
        assert len(await collect_updates(table)) > 20
