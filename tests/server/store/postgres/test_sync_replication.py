"""With a real primary and synchronous standby, the store returns only replicated data."""

import asyncio
from contextlib import suppress

import pytest

from diktat_server.store.base import Append, Conflict, StoreError
from diktat_server.store.postgres.connection import PostgresConnection
from tests.server.store.samples import create_matches, gather_error_types
from tests.support.postgres import PostgresServer, Standby, execute_sql
from tests.support.waiting import wait_until, wait_until_async

pytestmark = pytest.mark.tools

COUNT_SYNC_WAITS = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
SELECT_ENTRY = "SELECT entry FROM diktat.log WHERE position = 1"


@pytest.fixture(scope="module")
def primary_and_standby():
    with PostgresServer() as primary, Standby(primary) as standby:
        execute_sql(primary.get_url(), "ALTER SYSTEM SET synchronous_standby_names = '*'")
        execute_sql(primary.get_url(), "SELECT pg_reload_conf()")
        attached = "SELECT FROM pg_stat_replication WHERE sync_state = 'sync'"
        wait_until(lambda: execute_sql(primary.get_url(), attached))
        yield primary, standby


@pytest.fixture
async def stores(primary_and_standby, open_store, monkeypatch):
    """Two replicas with a one-second query timeout and matches 0 to 3. The standby is stopped."""
    primary, standby = primary_and_standby
    url = primary.reset_database()
    stores = [await open_store(url) for _ in range(2)]
    await create_matches(stores[0], *"0123")
    standby.stop()
    monkeypatch.setitem(PostgresConnection.query.__kwdefaults__, "timeout_seconds", 1)
    yield stores
    if standby.process.poll() is not None:
        standby.start()
    await retry_on_store_error(lambda: stores[0].heartbeat(1, False))


async def retry_on_store_error(call):
    """Return the result of the first `call()` that raises no `StoreError`."""

    async def attempt_call():
        with suppress(StoreError):
            return [await call()]

    [result] = await wait_until_async(attempt_call, "the store to recover")
    return result


async def test_blocked_writes_do_not_accumulate_while_the_standby_is_down(
    primary_and_standby, stores, monitor
):
    primary, standby = primary_and_standby
    store = stores[0]
    for id in "0123":
        failed = await gather_error_types(
            store.append(Append(id, 1, "x")), store.save_pack(id, "toml")
        )
        assert failed == [StoreError] * 2
        await asyncio.sleep(0.25)  # Past the pause after a failure, so that each is really sent.
    assert execute_sql(primary.get_url(), COUNT_SYNC_WAITS) == [(2,)]
    assert "synchronous standby" in monitor.failures[-1]
    standby.start()
    await retry_on_store_error(lambda: store.append(Append("3", 1, "x")))
    assert [await store.read(id, 1) for id in "0123"] == [[(1, b"x")], [], [], [(1, b"x")]]


@pytest.mark.parametrize("stop_method", ["stop", "crash"])
async def test_a_restarted_primary_shows_no_entry_until_the_standby_has_it(
    primary_and_standby, stores, stop_method
):
    primary, standby = primary_and_standby
    write = Append("0", 1, "unconfirmed")
    assert await gather_error_types(stores[0].append(write)) == [StoreError]
    assert await stores[1].read("0", 1) == []
    getattr(primary, stop_method)()
    primary.start()
    assert execute_sql(primary.get_url(), SELECT_ENTRY) == [("unconfirmed",)]

    for _ in range(2):
        await asyncio.sleep(0.25)
        retries = [call for store in stores for call in (store.read("0", 1), store.append(write))]
        assert await gather_error_types(*retries) == [StoreError] * 4
    assert execute_sql(primary.get_url(), COUNT_SYNC_WAITS) == [(1,)]

    standby.start()
    assert await retry_on_store_error(lambda: stores[1].read("0", 1)) == [(1, b"unconfirmed")]
    with pytest.raises(Conflict):
        await retry_on_store_error(lambda: stores[0].append(write))
    wait_until(lambda: execute_sql(standby.get_url(), SELECT_ENTRY) == [("unconfirmed",)])
