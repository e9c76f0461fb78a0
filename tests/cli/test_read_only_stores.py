"""Commands that read a store never write to it or migrate it."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from diktat_cli.main import main
from diktat_server import LocalServer

STORES = Path(__file__).parents[1] / "releases" / "stores"


def get_stem(path):
    return path.stem


def read_index(directory):
    return [json.loads(line) for line in (directory / "matches.jsonl").read_text().splitlines()]


def read_files(directory):
    """Return each file's content by name, except SQLite's shared-memory index."""
    return {path.name: path.read_bytes() for path in directory.iterdir() if "-shm" not in path.name}


@pytest.fixture
def store_path(tmp_path):
    (tmp_path / "store").mkdir()
    return tmp_path / "store" / "diktat.db"


@pytest.mark.parametrize("fixture", sorted(STORES.glob("*.sqlite")), ids=get_stem)
def test_an_older_sqlite_store_is_read_and_unchanged(fixture, store_path, tmp_path, capsys):
    shutil.copyfile(fixture, store_path)
    before = read_files(store_path.parent)
    flags = ["--store", str(store_path)]
    assert main(["export", "--out", str(tmp_path / "out"), *flags]) == 0
    assert main(["backup", str(tmp_path / "copy.db"), *flags]) == 0
    assert main(["ladder", "rebuild", *flags]) == 1
    assert "diktat serve --store" in capsys.readouterr().err
    assert read_files(store_path.parent) == before
    lines = read_index(tmp_path / "out")
    assert lines
    for line in lines:
        assert line["winners"] == [p["faction"] for p in line["players"] if p["place"] == 1]

    with LocalServer(store_path, web=None, metrics=None):
        assert main(["ladder", "rebuild", *flags]) == 0
    assert main(["export", "--out", str(tmp_path / "upgraded"), *flags]) == 0
    upgraded = read_index(tmp_path / "upgraded")
    assert [line for line in lines if line not in upgraded] == []


def test_the_wal_of_a_killed_server_is_not_checkpointed(store_path, tmp_path):
    live_path = tmp_path / "diktat.db"
    with LocalServer(live_path, web=None, metrics=None):
        pass
    with closing(sqlite3.connect(live_path, isolation_level=None)) as db:
        db.execute("INSERT INTO packs VALUES ('only-in-wal', '')")
        for suffix in ("", "-wal"):
            shutil.copyfile(f"{live_path}{suffix}", f"{store_path}{suffix}")
    before = read_files(store_path.parent)
    assert main(["export", "--out", str(tmp_path / "out"), "--store", str(store_path)]) == 0
    assert main(["backup", str(tmp_path / "copy.db"), "--store", str(store_path)]) == 0
    assert read_files(store_path.parent) == before
    assert b"only-in-wal" in (tmp_path / "copy.db").read_bytes()


@pytest.mark.parametrize(
    ("flag", "expected_error"),
    [("--player", "There is no player 'nobody'"), ("--ladder", "There is no ladder 'nobody'")],
)
def test_an_unknown_filter_fails_from_a_store_as_from_a_server(
    flag, expected_error, store_path, tmp_path, capsys
):
    export = ["export", "--out", str(tmp_path / "out")]
    with LocalServer(store_path, web=None, metrics=None) as server:
        for source in (["--store", str(store_path)], ["--server", server.address]):
            assert main([*export, flag, "nobody", *source]) == 1
            assert expected_error in capsys.readouterr().err
            assert main([*export, "--pack", "nobody", *source]) == 0


@pytest.mark.tools
@pytest.mark.parametrize("fixture", sorted(STORES.glob("*.sql")), ids=get_stem)
def test_postgres_is_never_migrated_or_written(fixture, url, tmp_path, capsys):
    from tests.support.postgres import execute_sql  # `make test` lacks its driver.

    export = ["export", "--out", str(tmp_path), "--store", url]
    assert main(export) == 1
    assert "has no Diktat store" in capsys.readouterr().err
    assert execute_sql(url, "SELECT FROM pg_namespace WHERE nspname = 'diktat'") == []

    execute_sql(url, fixture.read_text(encoding="utf-8"))
    versions = execute_sql(url, "SELECT * FROM diktat.migrations")
    for command in (export, ["ladder", "rebuild", "--store", url]):
        assert main(command) == 1
        assert "diktat serve --store" in capsys.readouterr().err
    assert execute_sql(url, "SELECT * FROM diktat.migrations") == versions

    with LocalServer(url, web=None, metrics=None, keep_finished=None):
        pass
    execute_sql(url, "DELETE FROM diktat.confirmed")  # As after a restart of PostgreSQL.
    read_only = "target_session_attrs=any&options=-c%20default_transaction_read_only%3Don"
    assert main([*export[:-1], f"{url}{'&' if '?' in url else '?'}{read_only}"]) == 0
    assert read_index(tmp_path)
    assert execute_sql(url, "SELECT * FROM diktat.confirmed") == []
