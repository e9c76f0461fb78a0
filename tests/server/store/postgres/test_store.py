"""Behaviour specific to the PostgreSQL store, which replicas share."""

import asyncio
import random
from collections import Counter
from contextlib import aclosing
from time import monotonic

import psycopg
import pytest

from diktat_server.store.base import (
    Append,
    Conflict,
    State,
    StoreError,
    TooManyLobbies,
    TooManyMatches,
)
from diktat_server.store.postgres import notifications
from diktat_server.store.postgres import store as postgres_store
from diktat_server.store.postgres.connection import PostgresConnection
from diktat_server.store.postgres.url import parse_url
from tests.server.store.samples import (
    LOBBY,
    MAX_PAGE_KEY,
    RUNNING,
    UNLIMITED,
    Recorder,
    build_finished_listing,
    build_new_match,
    create_matches,
    find_queue_lobby,
    gather_error_types,
    get_nonzero_counts,
)
from tests.support.postgres import execute_sql
from tests.support.waiting import wait_until, wait_until_async

pytestmark = pytest.mark.tools

NOW = 1_800_000_000_000


@pytest.fixture
async def stores(url, open_store):
    return [await open_store(url) for _ in range(3)]


async def test_each_race_between_replicas_has_one_winner_and_no_deadlock(stores, monitor):
    """Each replica's batch holds the same matches, queues and tickets, in another order."""
    rng = random.Random(8)
    ids = [f"m{n}" for n in range(20)]
    await create_matches(stores[0], *ids)
    await create_matches(stores[0], *[f"{id}/{n}" for id in ids for n in range(3)])

    def generate_writes(store, n, position):
        for id in rng.sample(ids, len(ids)):
            yield "position", store.append(Append(id, position, "x", position, LOBBY))
            yield "id", store.create(build_new_match(f"{id}-{position}", RUNNING), UNLIMITED)
            lobby = build_new_match(
                f"{id}-{position}-{n}", queue=f"{id}-{position}", owner=f"{id}-{n}"
            )
            yield "queue", store.create(lobby, UNLIMITED)
            if position == 1:
                yield "ticket", store.append(Append(f"{id}/{n}", 1, "x", ticket=id))

    for position in range(1, 9):
        raced = [
            write for n, store in enumerate(stores) for write in generate_writes(store, n, position)
        ]
        results = await gather_error_types(*[write for _, write in raced])
        result_counts = Counter(zip([kind for kind, _ in raced], results, strict=True))
        kinds = {kind for kind, _ in raced}
        assert result_counts == {(k, r): n for k in kinds for r, n in [(None, 20), (Conflict, 40)]}
    assert monitor.failures == []
    assert await get_nonzero_counts(stores[0]) == {"lobby": 80 + 160, "running": 160}


async def test_an_owners_limit_holds_over_all_replicas(stores):
    results = await gather_error_types(
        *[stores[n % 3].create(build_new_match(str(n)), 5) for n in range(30)]
    )
    assert Counter(results) == {None: 5, TooManyLobbies: 25}
    running = [stores[n % 3].create(build_new_match(f"r{n}", RUNNING), 5, 9) for n in range(30)]
    assert Counter(await gather_error_types(*running)) == {None: 4, TooManyMatches: 26}


async def test_cluster_wide_counts_are_available_on_every_replica(stores):
    await create_matches(stores[0], "a")
    assert [(await store.count_matches())[State.LOBBY] for store in stores] == [1, 0, 0]
    assert [(await store.count_matches(True))[State.LOBBY] for store in stores] == [1, 1, 1]


async def test_store_reports_whether_it_receives_notifications(postgres, url, open_store):
    store, unsubscribed_store = await open_store(url), await open_store(f"{url}?notify=off")
    await wait_until_async(lambda: store.is_receiving_notifications)
    postgres.stop()
    try:
        await wait_until_async(lambda: not store.is_receiving_notifications)
    finally:
        postgres.start()
    await wait_until_async(lambda: store.is_receiving_notifications)
    assert not unsubscribed_store.is_receiving_notifications


async def test_each_due_match_is_claimed_by_one_replica(stores):
    ids = [f"{n:03}" for n in range(150)]
    await create_matches(stores[0], *ids, due_at=1)
    claims = await asyncio.gather(*[store.claim_due(1, NOW, 25) for store in stores * 2])
    assert sorted(id for claim in claims for id in claim) == ids


async def test_append_rejects_a_gap_in_the_log(stores):
    await create_matches(stores[0], "a")
    assert await gather_error_types(stores[1].append(Append("a", 2, "x"))) == [Conflict]
    await stores[1].append(Append("a", 1, "x"))
    assert await stores[2].get_log_lengths(["a", "gone"]) == {"a": 2}


async def test_one_replica_reports_counts_until_it_closes_or_times_out(stores, url, monkeypatch):
    monkeypatch.setattr(postgres_store, "REPORTER_TIMEOUT_SECONDS", 3600)
    first, second, third = stores
    await create_matches(second, "a")
    assert [await get_nonzero_counts(store) for store in stores] == [{"lobby": 1}, {}, {}]
    await first.close()
    assert [await get_nonzero_counts(second), await get_nonzero_counts(third)] == [{"lobby": 1}, {}]
    expire_reporter = "UPDATE diktat.uptime SET reporter_seen = now() - interval '1 day'"
    execute_sql(url, expire_reporter)
    await second.heartbeat(NOW, False)
    assert await get_nonzero_counts(third) == {}
    execute_sql(url, expire_reporter)
    await third.heartbeat(NOW, False)
    assert [await get_nonzero_counts(third), await get_nonzero_counts(second)] == [{"lobby": 1}, {}]


async def test_replicas_recovering_in_sequence_report_one_outage(stores):
    first, second, third = stores
    await first.heartbeat(NOW, False)
    assert await first.heartbeat(NOW + 60_000, True) == (NOW, NOW + 60_000)
    assert await second.heartbeat(NOW + 60_500, True) == (NOW, NOW + 60_500)
    assert await third.heartbeat(NOW + 1_000, False) == (NOW, NOW + 60_500)
    assert await third.heartbeat(NOW + 61_000, False) == (NOW, NOW + 60_500)


async def test_starting_an_additional_replica_records_no_outage(stores):
    await stores[0].heartbeat(NOW, False)
    assert await stores[1].heartbeat(NOW + 500, False) == (0, 0)


async def test_other_replicas_receive_all_append_and_presence_notifications(
    stores, url, open_store
):
    unsubscribed_store = await open_store(f"{url}?notify=off")
    publisher, subscriber, _ = stores
    own_notifications, received, not_received = Recorder(), Recorder(), Recorder()
    for store, listener in [
        (publisher, own_notifications),
        (subscriber, received),
        (unsubscribed_store, not_received),
    ]:
        store.set_listener(listener)
    ids = [f"{n:016}" for n in range(600)]
    seats = ["é" * 40] * 5
    await create_matches(publisher, "quiet", *ids)
    await unsubscribed_store.append(Append("quiet", 1, "x"))
    execute_sql(url, "NOTIFY diktat, 'not ours'")
    await asyncio.gather(*[publisher.append(Append(id, 1, "x")) for id in ids])
    for id in ids:
        publisher.publish_connected_seats(id, seats)
    await publisher.close()
    await wait_until_async(lambda: len(received.seats) == len(ids))
    assert received.lengths == dict.fromkeys(ids, 2)
    assert received.seats == dict.fromkeys(ids, seats)
    assert (
        own_notifications.lengths
        == own_notifications.seats
        == not_received.lengths
        == not_received.seats
        == {}
    )


async def test_match_with_remote_streams_is_notified_without_delay(url, open_store, monkeypatch):
    monkeypatch.setattr(notifications, "_MAX_DELAY_SECONDS", 3600)
    writer, subscriber, closing_store = [await open_store(url) for _ in range(3)]
    own_notifications, received = Recorder(), Recorder()
    writer.set_listener(own_notifications)
    subscriber.set_listener(received)
    await create_matches(writer, "a")
    closing_store.publish_connected_seats("a", [])
    await closing_store.close()
    await wait_until_async(lambda: own_notifications.seats)
    await writer.append(Append("a", 1, "x"))
    await wait_until_async(lambda: received.lengths == {"a": 2})


async def test_store_reconnects_and_listens_after_a_crash(postgres, stores, monitor):
    writer, subscriber, _ = stores
    received = Recorder()
    subscriber.set_listener(received)
    await create_matches(writer, "a")
    postgres.crash()
    try:
        failed = await gather_error_types(
            writer.append(Append("a", 1, "x")), writer.read("a"), writer.count_matches()
        )
    finally:
        postgres.start()
    assert failed == [StoreError] * 3
    assert len(monitor.failures) == 3
    assert postgres.password not in " ".join(monitor.failures)

    async def append_and_get_notifications():
        length = len(await subscriber.read("a"))
        await gather_error_types(writer.append(Append("a", length, "x")))
        return received.lengths

    await wait_until_async(append_and_get_notifications, "a notification")


async def test_calls_time_out_when_postgres_hangs(postgres, url, open_store):
    store = await open_store(url)
    await create_matches(store, "a", "b")
    await store.read("a")
    with postgres.suspend_processes():
        started_at = monotonic()
        writes = [store.append(Append("b", 1, "x")) for _ in range(5_000)]
        lists = [find_queue_lobby(store, "q") for _ in range(20)]
        assert set(await gather_error_types(*writes, *lists, store.read("a"))) == {StoreError}
        assert monotonic() - started_at < 45  # In turn, they would take 100 s.

    async def is_append_committed():
        return await gather_error_types(store.append(Append("a", 1, "x"))) == [None]

    await wait_until_async(is_append_committed, "the store to recover")


async def test_a_restart_while_idle_fails_no_call(postgres, url, open_store, monitor):
    store = await open_store(url)
    await create_matches(store, "a")
    await asyncio.gather(store.read("a"), find_queue_lobby(store, "q"))
    await asyncio.to_thread(postgres.stop)
    await asyncio.to_thread(postgres.start)
    calls = store.append(Append("a", 1, "x")), store.read("a"), find_queue_lobby(store, "q")
    assert await gather_error_types(*calls) == [None] * 3
    assert monitor.failures == []


async def test_closing_ends_a_query_to_a_server_that_hangs(postgres, url):
    db = PostgresConnection(parse_url(url))
    await db.query("SELECT 1")
    with postgres.suspend_processes():
        waiting = asyncio.create_task(db.query("SELECT 1", timeout_seconds=3600))
        await asyncio.sleep(0.05)
        await db.aclose()
        with pytest.raises(StoreError, match="closed"):
            await waiting


async def test_response_received_during_a_local_stall_is_not_a_timeout(url):
    async with aclosing(PostgresConnection(parse_url(url))) as db:
        await db.query("CREATE SCHEMA diktat")
        change = "SET LOCAL statement_timeout = 0; SELECT pg_sleep(0.1); CREATE TABLE diktat.t ()"
        waiting = asyncio.create_task(db.query(change, timeout_seconds=0.5))
        for _ in range(2):
            await asyncio.sleep(0)
        idle = "SELECT FROM pg_stat_activity WHERE state = 'idle' AND query LIKE '%diktat.t ()'"
        stalled_until = monotonic() + 0.6
        wait_until(lambda: monotonic() > stalled_until and execute_sql(url, idle))
        assert await waiting == []
        assert await db.query("SELECT 1") == [(1,)]


async def test_query_blocked_by_a_lock_times_out_on_the_server(url, open_store, monitor):
    store = await open_store(url)
    await create_matches(store, "held", "free", due_at=1)
    with psycopg.connect(url) as operator:
        operator.execute("SELECT FROM diktat.matches WHERE id = 'held' FOR UPDATE")
        assert await store.claim_due(1, NOW, 9) == ["free"]
        assert await gather_error_types(store.append(Append("held", 1, "x"))) == [StoreError]
        await wait_until_async(
            lambda: not execute_sql(url, "SELECT FROM pg_locks WHERE NOT granted")
        )
    assert await store.read("held", 1) == []


async def test_replica_frozen_during_a_write_holds_no_lock(url, open_store):
    """This test's own event loop is what freezes, with a commit on its way."""
    store = await open_store(url)
    await create_matches(store, "a")
    writes = asyncio.gather(
        store.append(Append("a", 1, "x")), store.append(Append("b", 1, "x")), return_exceptions=True
    )
    for _ in range(2):  # One turn of the loop forms the batch, and the next sends it.
        await asyncio.sleep(0)
    wait_until(lambda: execute_sql(url, "SELECT count(*) FROM diktat.log") == [(2,)])
    execute_sql(url, "SET lock_timeout = '30s'; LOCK TABLE diktat.matches, diktat.log")
    assert [type(result) for result in await writes] == [type(None), Conflict]


async def test_database_settings_do_not_weaken_durability_or_isolation(postgres, open_store):
    url = postgres.create_database()
    name = url.rpartition("/")[2]
    for setting in [
        "synchronous_commit = off",
        "default_transaction_isolation = serializable",
        "standard_conforming_strings = off",
        "search_path = ''",
    ]:
        execute_sql(url, f"ALTER DATABASE {name} SET {setting}")
    store = await open_store(url)
    execute_sql(
        url,
        """
        ALTER TABLE diktat.log ADD settings text DEFAULT
        current_setting('synchronous_commit') || ', ' || current_setting('transaction_isolation')
        """,
    )
    await create_matches(store, "a", entry="\\'\\n")
    stored = execute_sql(url, "SELECT entry, settings FROM diktat.log")
    assert stored == [("\\'\\n", "on, read committed")]


async def test_page_reads_per_call_are_bounded_with_100_000_matches(url, open_store, monkeypatch):
    """Counts the pages that each transaction touches, with plans made while the store was empty."""
    store = await open_store(url)

    async def call_every_method(id):
        await create_matches(store, id, queue=id, due_at=1, owner="busy")
        await store.append(Append(id, 1, "x", 1, LOBBY, id))
        await store.reschedule(*await store.claim_due(1, 2, 100), 2, None)
        await store.list_matches(list(State), True, MAX_PAGE_KEY, 10)
        await store.list_matches([State.LOBBY], False, (50_000, ""), 10)
        await store.append(Append(id, 2, "x", listing=build_finished_listing(1)))
        await asyncio.gather(store.read(id), store.get_log_lengths([id]), store.count_matches())
        await asyncio.gather(
            find_queue_lobby(store, id), store.find_ticket_match(id), store.heartbeat(1, False)
        )
        assert await store.purge(2, 100) == [id]
        await asyncio.gather(
            store.count_ended(NOW + 1), store.list_owned_match_ids(id), store.count_matches(True)
        )
        await asyncio.gather(store.mark_damaged(id, 1), store.delete(id))

    execute_sql(url, "ANALYZE")
    for n in range(8):
        await call_every_method(f"early{n}")
    execute_sql(
        url,
        f"""
        INSERT INTO diktat.matches (id, state, listed, created_at, ended_at, due_at, owner, info)
        SELECT n, (ARRAY['lobby', 'running', 'finished'])[n % 3 + 1], n % 2 = 0, n, {NOW}, {NOW},
            CASE WHEN n % 3 = 1 THEN 'busy' ELSE n::text END, ''
        FROM generate_series(1, 100000) n;
        INSERT INTO diktat.log SELECT number, 0, '' FROM diktat.matches;
        INSERT INTO diktat.tickets SELECT id, id FROM diktat.matches
        """,
    )
    await store.heartbeat(1, False)
    execute_sql(url, "VACUUM FULL diktat.census")
    pages = []
    query = PostgresConnection.query

    async def query_and_count_pages(self, text, *values, **options):
        if "diktat." not in text:
            return await query(self, text, *values, **options)
        count = """
            SELECT sum(pg_stat_get_xact_blocks_fetched(oid)) FROM pg_class
            WHERE relnamespace = 'diktat'::regnamespace
        """
        # The transaction is rolled back, and then made again for its answer.
        before = f"BEGIN; SELECT set_config('diktat.pages', ({count})::text, true); "
        after = f"; SELECT ({count}) - current_setting('diktat.pages')::integer"
        async with lock:
            [(touched,)] = await query(self, before + text + after, *values)
            await self._execute("ROLLBACK")
            pages.append((touched, text))
            return await query(self, text, *values, **options)

    lock = asyncio.Lock()
    monkeypatch.setattr(PostgresConnection, "query", query_and_count_pages)
    await call_every_method("late")
    assert len(pages) == 19
    assert 10 < max(pages)[0] < 150, max(pages)  # The smallest whole index has over 270.
    assert sum((await store.count_matches()).values()) == 100_000
