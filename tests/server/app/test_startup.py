"""Startup failures raise a one-line error and modify no data."""

import socket

import pytest

from diktat_engine import DiktatError
from diktat_server import LocalServer
from diktat_server.store.sqlite import schema as sqlite_schema
from tests.server.games import FIXTURE_PACK, SHORT_GAME_RULES, A, Game
from tests.server.harness import ServerHarness, run_sql
from tests.support.ports import GrpcClient


async def get_startup_error(path, **config):
    with pytest.raises(DiktatError) as caught:
        await ServerHarness(path, **config).start()
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("flag", ["listen", "web", "metrics"])
async def test_port_in_use_fails_startup_and_releases_store(tmp_path, flag):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        message = await get_startup_error(tmp_path / "store.db", **{flag: address})
    assert f"{address}: the port is already in use" in message
    assert f"--{flag}" in message
    await (await ServerHarness(tmp_path / "store.db").start()).stop()


async def test_second_server_cannot_use_same_port_or_store(harness, tmp_path):
    game = await Game.start(harness.grpc)
    assert harness.server.address in await get_startup_error(
        tmp_path / "other.db", listen=harness.server.address
    )
    (tmp_path / "link.db").symlink_to(harness.path)
    for path in (harness.path, tmp_path / "link.db"):
        assert f"Another server is using the store {path}" in await get_startup_error(path)
    await game.act(A, f"first {A}")


async def test_unwritable_store_error_includes_path(tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database, and dear to someone. " * 9)
    for path in (tmp_path / "missing" / "store.db", tmp_path, tmp_path / "notes.txt"):
        assert f"Cannot write the store {path}" in await get_startup_error(path)
    assert (tmp_path / "notes.txt").read_text().startswith("Not a database")


async def test_foreign_or_newer_database_is_rejected_unmodified(harness, tmp_path):
    await harness.stop()
    run_sql(harness.path, "PRAGMA user_version = 999")
    run_sql(tmp_path / "shop.db", "CREATE TABLE orders (id)")
    for path, expected in [
        (harness.path, "newer release"),
        (tmp_path / "shop.db", "another program's"),
    ]:
        before = path.read_bytes()
        assert expected in await get_startup_error(path)
        assert path.read_bytes() == before


async def test_migration_is_atomic_and_runs_once(harness, monkeypatch):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    released, step = sqlite_schema.MIGRATIONS, "CREATE TABLE notes (text)"
    await harness.stop()
    monkeypatch.setattr(sqlite_schema, "MIGRATIONS", [*released, f"{step}; SELECT nonsense"])
    assert "nonsense" in await get_startup_error(harness.path)

    monkeypatch.setattr(sqlite_schema, "MIGRATIONS", [*released, step])
    for _ in range(2):
        await harness.restart(game)
    assert await (await game.finish()).get_state() == "finished"
    await harness.stop()
    monkeypatch.undo()
    assert "newer release" in await get_startup_error(harness.path)


async def test_store_files_have_mode_600(harness):
    await Game.start(harness.grpc)
    files = [file for file in harness.path.parent.iterdir() if file.suffix != ".lock"]
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}


async def test_invalid_config_error_names_setting_and_omits_secrets(tmp_path):
    duplicate_pack = tmp_path / "twin.toml"
    duplicate_pack.write_text(FIXTURE_PACK.read_text("utf-8").replace("harbour", "docks"), "utf-8")
    for config, expected in [
        ({"listen": "50051"}, "--listen must be HOST:PORT"),
        ({"web": "127.0.0.1:65536"}, "--web must be HOST:PORT"),
        ({"metrics": "127.0.0.1:00000099999"}, "--metrics must be HOST:PORT"),
        ({"packs": [str(FIXTURE_PACK), str(duplicate_pack)]}, "both have the id fixture"),
        ({"packs": [str(tmp_path / "absent.toml")]}, "absent.toml"),
        ({"tls_cert": str(duplicate_pack)}, "both --tls-cert and --tls-key"),
        ({"tls_cert": str(duplicate_pack), "tls_key": "absent.pem"}, "absent.pem does not exist"),
        (
            {"tls_cert": str(duplicate_pack), "tls_key": str(duplicate_pack)},
            "must be a PEM certificate",
        ),
        ({"api_keys": ["hunter2"]}, "--api-key must have at least 16"),
        ({"admin_token": "hunter2"}, "--admin-token must have at least 16"),
        ({"trusted_proxies": ["my-proxy"]}, "--trusted-proxy must be an address"),
        ({"web": "127.0.0.1:0", "allowed_origins": ["*"]}, "--allow-origin must be an origin"),
        ({"limits": {"streams": 0}}, "The limit streams"),
    ]:
        message = await get_startup_error(tmp_path / "store.db", **config)
        assert expected in message
        assert "hunter2" not in message


async def test_local_server_persists_matches_only_with_store_path(tmp_path):
    async def create_and_count_matches(store):
        with LocalServer(store, web=None, metrics=None) as local:
            async with GrpcClient(local.address) as port:
                await port.call("CreateMatch")
                return len((await port.call("ListMatches")).matches)

    stores = [None, None, tmp_path / "kept.db", tmp_path / "kept.db"]
    assert [await create_and_count_matches(store) for store in stores] == [1, 1, 1, 2]
    with pytest.raises(DiktatError, match="Cannot write the store"), LocalServer(tmp_path):
        pass
