"""Behaviour specific to the SQLite store."""

import shutil
from types import SimpleNamespace

import pytest

from diktat_server.store.base import Append, Conflict, TooManyLobbies
from tests.server.store.samples import (
    RUNNING,
    build_finished_listing,
    build_new_match,
    create_matches,
    gather_error_types,
)


@pytest.fixture
async def store(tmp_path, open_store):
    return await open_store(tmp_path / "diktat.db")


async def trace_statements(store):
    statements = []
    await store._writer.run(lambda db: db.set_trace_callback(statements.append))
    return statements


@pytest.mark.parametrize(
    ("refused", "refusal"),
    [
        (lambda store: store.append(Append("0", 0, "taken")), Conflict),
        (lambda store: store.append(Append("0", 2, "x", ticket="0")), Conflict),
        (lambda store: store.create(build_new_match("0"), 999), Conflict),
        (lambda store: store.create(build_new_match("new"), 0), TooManyLobbies),
    ],
    ids=["position", "ticket", "id", "limit"],
)
async def test_a_batch_with_a_refused_write_is_still_one_commit(store, refused, refusal):
    ids = [str(n) for n in range(20)]
    await create_matches(store, *ids)
    statements = await trace_statements(store)

    async def append(id):
        await store.append(Append(id, 1, "x", 5, RUNNING, id))

    async def refuse():
        await refused(store)

    assert await gather_error_types(*map(append, ids), refuse()) == [*[None] * 20, refusal]
    assert statements.count("COMMIT") == 1
    assert [await store.read(id, 1) for id in ids] == [[(1, b"x")]] * 20


async def test_a_purge_turns_used_space_into_free_space(store, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=7))
    empty = await store.get_space()
    await create_matches(store, "a", entry="x" * 1_000_000, listing=build_finished_listing(1))
    full = await store.get_space()
    await store.purge(2, 9)
    assert full.free_bytes == 7
    assert await store.get_space() == (empty.used_bytes, 7 + full.used_bytes - empty.used_bytes)


async def test_commits_and_checkpoints_enable_fullfsync(store):
    def read_pragmas(db):
        names = ("synchronous", "fullfsync", "checkpoint_fullfsync")
        return [db.execute(f"PRAGMA {name}").fetchone()[0] for name in names]

    assert await store._writer.run(read_pragmas) == [2, 1, 1]
