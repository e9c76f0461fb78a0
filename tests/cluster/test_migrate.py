"""`diktat migrate`."""

import asyncio
import io
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, redirect_stderr, redirect_stdout

import pytest

from diktat.v1 import lobby_pb2
from diktat_bots import RandomBot
from diktat_cli.main import main
from diktat_client import MatchState
from diktat_engine.packs import load_pack
from diktat_server.store import create_store
from diktat_server.store.base import Append
from tests.cluster.helpers import play_default_action, read_match_log, start_match
from tests.server.store.samples import Recorder, create_matches
from tests.support.postgres import execute_sql
from tests.support.servers import ServerProcess
from tests.support.waiting import wait_until

pytestmark = pytest.mark.tools


def run_migrate(source, destination):
    """Run `diktat migrate`, and return its exit status and combined output."""
    with (
        redirect_stdout(io.StringIO()) as output,
        redirect_stderr(output),
        ThreadPoolExecutor(1) as executor,
    ):
        status = executor.submit(main, ["migrate", "--store", str(source), destination]).result()
    return status, output.getvalue()


async def populate_store(location, *ids, heartbeat_time=None):
    store = create_store(str(location))
    await store.open(Recorder())
    await create_matches(store, *ids)
    await asyncio.gather(*[store.append(Append(id, 1, "second", ticket=id)) for id in ids])
    if heartbeat_time is not None:
        await store.heartbeat(heartbeat_time, False)
    await store.close()


@pytest.fixture
async def source(tmp_path):
    await populate_store(tmp_path / "diktat.db", "a", "b")
    return tmp_path / "diktat.db"


async def test_migrated_matches_resume_from_stored_state(tmp_path, url, start_cluster, connect):
    source, pack = tmp_path / "diktat.db", tmp_path / "own.toml"
    pack.write_text(load_pack("prague").toml.replace('id = "prague"', 'id = "own"', 1))
    queue = lobby_pb2.JoinQueueRequest(seat_token="q" * 43, table_size=2)
    queue.max_wait.seconds = 600
    with ServerProcess(source, "--pack", pack) as source_server:
        client = connect(source_server.address)
        finished_match = await client.create_match(seats=2, bots=["random"] * 2)
        await (await client.open(finished_match)).wait()
        record = await client.get_record(finished_match)
        tickets = await start_match([client] * 2, pack="own")
        tables = [await client.open(ticket) for ticket in tickets]
        for _ in range(5):
            cursor = await play_default_action(tables)
        queued = (await client.call(queue, lobby_pb2.JoinQueueResponse)).ticket
        timed_ticket, _ = await start_match([client] * 2, time_limit=5)
        await client.close()
        assert run_migrate(source, url) == (
            1,
            f"diktat: Another server is using the store {source}. Stop it first.\n",
        )
    stopped_at_ms = time.time() * 1000

    status, output = run_migrate(source, url)
    assert (status, "Matches: 1 lobby, 2 running, 1 finished." in output) == (0, True), output
    (replica,) = start_cluster(url, 1)
    client = connect(replica.address)
    assert replica.read_metric("diktat_matches") == 4
    assert await client.get_record(finished_match) == record
    assert (await client.call(queue, lobby_pb2.JoinQueueResponse)).ticket == queued
    assert (await client.join_queue(seats=2)).match_id == queued.match.id
    assert (await client.call(queue, lobby_pb2.JoinQueueResponse)).ticket == queued
    tables = [await client.open(ticket, after=cursor - 1) for ticket in tickets]
    assert await play_default_action(tables) == cursor + 1
    results = await asyncio.gather(*[client.play(ticket, RandomBot()) for ticket in tickets])
    assert (results[0].match.state, results[0].match.pack_id) == (MatchState.FINISHED, "own")
    await client.create_match()
    later_entries = await asyncio.to_thread(
        wait_until,
        lambda: [e for e in read_match_log(url, timed_ticket.match_id) if e["at"] > stopped_at_ms],
    )
    assert later_entries[0]["is"] == "clockrestarted"
    status, output = run_migrate(source, url)
    assert (status, "Nothing was changed" in output) == (0, True), output


async def test_mismatched_copy_is_rolled_back_and_can_be_retried(source, url):
    await populate_store(url)
    execute_sql(
        url,
        """
        CREATE FUNCTION diktat.garble() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN new.ticket := upper(new.ticket); RETURN new; END $$;
        CREATE TRIGGER garble BEFORE INSERT ON diktat.tickets
        FOR EACH ROW EXECUTE FUNCTION diktat.garble()
        """,
    )
    before = source.read_bytes()
    status, output = run_migrate(source, url)
    assert (status, "`tickets` differs" in output) == (1, True), output
    assert execute_sql(url, "SELECT FROM diktat.matches UNION SELECT FROM diktat.log") == []
    execute_sql(url, "DROP FUNCTION diktat.garble CASCADE")
    assert run_migrate(source, url)[0] == 0
    assert execute_sql(url, "SELECT count(*) FROM diktat.log") == [(4,)]
    assert source.read_bytes() == before


async def test_destination_in_use_is_rejected(source, url):
    await populate_store(url, heartbeat_time=2**50)
    assert "A replica is using the database" in run_migrate(source, url)[1]
    await populate_store(url, "a")
    assert "holds other matches" in run_migrate(source, url)[1]
    assert execute_sql(url, "SELECT id FROM diktat.matches") == [("a",)]


def test_corrupt_entry_does_not_stop_migration(source, url):
    with closing(sqlite3.connect(source)) as db, db:
        db.execute("UPDATE log SET entry = x'7bff00' WHERE number = 1 AND position = 1")
    assert run_migrate(source, url)[0] == 0
    entries = execute_sql(url, "SELECT entry FROM diktat.log WHERE position = 1 ORDER BY number")
    assert entries == [(r"{\xff\x00",), ("second",)]


@pytest.mark.parametrize(
    ("content", "destination", "cause"),
    [
        (None, "postgresql://ann:hunter@localhost/db", "There is no store"),
        (b"", "postgresql://ann:hunter@localhost/db", "is empty"),
        (b"no database" * 99, "postgresql://ann:hunter@localhost/db", "not a database"),
        (b"", "mysql://ann:hunter@localhost/db", "starts with postgresql://"),
    ],
    ids=["missing", "empty", "text", "not-postgres"],
)
def test_invalid_argument_error_names_cause_without_password(tmp_path, content, destination, cause):
    if content is not None:
        (tmp_path / "diktat.db").write_bytes(content)
    status, output = run_migrate(tmp_path / "diktat.db", destination)
    assert (status, cause in output, "hunter" in output) == (1, True, False), output
