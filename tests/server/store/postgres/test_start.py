"""Opening a PostgreSQL store: URL parsing, migrations and error messages."""

import asyncio
import socket
import traceback

import pytest

from diktat_server import StartupError
from diktat_server.store.postgres import schema as postgres_schema
from diktat_server.store.postgres.url import parse_url
from tests.server.store.samples import create_matches
from tests.support.postgres import execute_sql

pytestmark = pytest.mark.tools


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter@two@localhost/db",
        "postgresql://ann:hunter/two@localhost/db",
        "postgresql://ann:hunter%two@localhost/db",
        "postgresql://ann:hunter%ff@localhost/db",
        "postgresql://ann:hunter two@localhost/db",
        "postgresql://ann:hunter",
        "postgresql://ann:hunter@[::1/db",
        "postgresql://localhost/db?password=a&hunter",
        "postgresql://ann:hunter@localhost/db?sslmood=require",
        "postgresql://localhost/db?notify=hunter",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(StartupError, match="PostgreSQL URL") as refusal:
        parse_url(url)
    assert "hunter" not in "".join(traceback.format_exception(refusal.value))


@pytest.mark.parametrize(
    ("query", "notify"),
    [
        ("sslmode=require", True),
        ("notify=on&sslmode=require", True),
        ("notify=off&sslmode=require", False),
        ("sslmode=require&notify=off", False),
    ],
)
def test_libpq_gets_every_parameter_but_notify(query, notify):
    parsed_url = parse_url(f"postgres://ann:p%40ss@localhost:5/db?{query}")
    expected = {
        "user": "ann",
        "password": "p@ss",
        "port": "5",
        "dbname": "db",
        "sslmode": "require",
    }
    assert expected.items() <= parsed_url.parameters.items()
    assert parsed_url.notify is notify
    assert "p@ss" not in repr(parsed_url)


async def test_connection_error_names_the_port_and_omits_the_password(open_store):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        with pytest.raises(StartupError, match=f"port {port} failed: Connection refused") as error:
            await open_store(f"postgresql://ann:hunter@127.0.0.1:{port}/db")
    assert "hunter" not in str(error.value)


async def test_replicas_may_start_together_on_an_empty_database(url, open_store):
    stores = await asyncio.gather(*[open_store(url) for _ in range(8)])
    await create_matches(stores[0], "a")
    assert await stores[-1].read("a") == [(0, b"first")]
    assert execute_sql(url, "SELECT count(*) FROM diktat.uptime") == [(1,)]


async def test_newer_migration_is_applied_once_and_then_rejects_this_release(
    url, open_store, monkeypatch
):
    running = await open_store(url)
    await create_matches(running, "a")
    migrations = postgres_schema.MIGRATIONS
    with monkeypatch.context() as newer:
        step = "ALTER TABLE diktat.matches ADD note text"
        newer.setattr(postgres_schema, "MIGRATIONS", [*migrations, f"{step}; SELECT 1 / 0"])
        with pytest.raises(StartupError, match="DivisionByZero"):
            await open_store(url)
        newer.setattr(postgres_schema, "MIGRATIONS", [*migrations, step])
        upgraded, _ = await asyncio.gather(open_store(url), open_store(url))
    await create_matches(running, "b")
    assert [await upgraded.read(id) for id in "ab"] == [[(0, b"first")]] * 2
    with pytest.raises(StartupError, match=f"newer release.*version {len(migrations) + 1}"):
        await open_store(url)


async def test_each_unusable_database_is_refused_with_its_cause(postgres, url, open_store):
    taken = postgres.create_database()
    execute_sql(taken, "CREATE SCHEMA diktat; CREATE TABLE diktat.recipes ()")
    execute_sql(url, "CREATE ROLE guest LOGIN PASSWORD 'hunter'")
    read_only = postgres.create_database()
    execute_sql(
        url, f"ALTER DATABASE {read_only.rpartition('/')[2]} SET default_transaction_read_only = on"
    )
    for unusable, cause in [
        (taken, "another program's tables"),
        (url.replace(postgres.password, "hunter"), "password authentication failed"),
        (postgres.get_url("missing"), 'database "missing" does not exist'),
        (
            postgres.get_url().replace(f"diktat:{postgres.password}", "guest:hunter"),
            "permission denied",
        ),
        (postgres.create_database("ENCODING LATIN1 TEMPLATE template0"), "encoding is LATIN1"),
        (read_only, "read-only"),
    ]:
        with pytest.raises(StartupError, match=cause) as refusal:
            await open_store(unusable)
        assert "hunter" not in str(refusal.value)
        assert postgres.password not in str(refusal.value)


async def test_store_opens_with_a_role_that_owns_only_the_schema(postgres, url, open_store):
    execute_sql(
        url, "CREATE ROLE tenant LOGIN PASSWORD 'x'; CREATE SCHEMA diktat AUTHORIZATION tenant"
    )
    store = await open_store(url.replace(f"diktat:{postgres.password}", "tenant:x"))
    await create_matches(store, "a")
    assert await store.read("a") == [(0, b"first")]
