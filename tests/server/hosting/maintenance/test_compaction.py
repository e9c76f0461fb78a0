"""Compaction changes no response about a match, on either store."""

import asyncio
import subprocess
import sys
from functools import partial

import pytest

from diktat_server import export_matches
from diktat_server.store import back_up_store, transfer_store
from diktat_server.store.base import Append, Conflict
from diktat_server.store.ended_logs import EndedLogs
from tests.server.games import SHORT_GAME_RULES, A, B, Game
from tests.server.harness import EPOCH_MS, run_sql
from tests.server.players.player_clients import create_ladder, pair_players, register_player
from tests.support.ports import assert_rpc_error
from tests.support.servers import ANY_PORT
from tests.support.waiting import wait_until_async

FIRST_REQUEST = {"prompt_id": 1, "request_id": "first"}


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.tools)])
async def harness(request, start_server):
    where = {"path": request.getfixturevalue("url")} if request.param == "postgres" else {}
    return await start_server(metrics=ANY_PORT, **where)


async def play_finished_game(harness):
    game = await Game.start(harness.grpc, (A, B), rule_options=SHORT_GAME_RULES)
    await game.act(A, f"first {A}", **FIRST_REQUEST)
    await game.say(A, "Dobrý večer", request_id="hello")
    await game.say(B, "Psst", to=A)
    return await game.finish()


async def compact_logs(harness):
    harness.clock.advance(6)
    await harness.server.app.compactor.compact_ended_matches()
    await wait_until_async(partial(is_all_compacted, harness))


async def is_all_compacted(harness):
    return not await EndedLogs(harness.store).list_uncompacted(2 * EPOCH_MS, 1)


async def get_uncompacted_ids(harness):
    query = "SELECT DISTINCT id FROM matches JOIN log USING (number)"
    return {match_id for (match_id,) in await harness.store.query(query)}


async def export_store(store):
    matches = []
    export = partial(export_matches, talk=True, whispers=True)
    await asyncio.to_thread(export, str(store), matches.append, matches.append)
    return matches


def run_before_next_call(monkeypatch, owner, name, hook):
    """Patch the method `name` of `owner`, so that its next call first awaits `hook()`."""
    method = getattr(owner, name)

    async def call_after_hook(*arguments):
        monkeypatch.setattr(owner, name, method)
        await hook()
        return await method(*arguments)

    monkeypatch.setattr(owner, name, call_after_hook)


async def test_compaction_of_ended_matches_changes_no_response(harness):
    game, running = await play_finished_game(harness), await Game.start(harness.grpc)
    lobby, cancelled = await Game.create_lobby(harness.grpc), await Game.create_lobby(harness.grpc)
    await cancelled.call("CancelMatch", "host")
    length = len(await harness.store.read(game.id))

    async def collect_responses():
        resumed = await (await game.watch(B, after_cursor=2)).read_to_end()
        return [
            [await harness.store.read(game.id, start) for start in range(length + 2)],
            [await game.get_history(viewer) for viewer in (A, B, "")],
            resumed.all("update"),
            await game.replay(),
            await game.call("GetRecord", with_names=True, with_talk=True),
            await game.act(A, f"first {A}", **FIRST_REQUEST),
            await game.say(A, "Dobrý večer", request_id="hello"),
            await cancelled.get_info(),
            await harness.call_admin("ListAllMatches"),
            await export_store(harness.path),
        ]

    before = await collect_responses()
    await compact_logs(harness)
    assert await get_uncompacted_ids(harness) == {running.id, lobby.id}
    await harness.wait_for_metric(2, "diktat_matches_compacted_total")
    await harness.restart(game, cancelled)
    assert await collect_responses() == before
    assert (await game.call("Rematch", A)).ticket.match.id != game.id
    assert set(await harness.store.purge(2 * EPOCH_MS, 9)) == {game.id, cancelled.id}
    assert await harness.store.query("SELECT number FROM compacted_logs") == []


async def test_reads_and_append_conflicts_are_consistent_during_compaction(harness):
    games = [await play_finished_game(harness) for _ in range(3)]
    logs = {game.id: await harness.store.read(game.id) for game in games}
    compaction_task = asyncio.create_task(compact_logs(harness))
    is_last_iteration = False
    while not is_last_iteration:
        is_last_iteration = compaction_task.done()
        for match_id, log in logs.items():
            with pytest.raises(Conflict):
                await harness.store.append(Append(match_id, len(log) - 1, "late"))
            assert await harness.store.read(match_id) == log
    await compaction_task
    assert await get_uncompacted_ids(harness) == set()


@pytest.mark.parametrize("change", ["appended", "deleted", "damaged"])
async def test_write_concurrent_with_compaction_is_preserved(harness, monkeypatch, change):
    game = await play_finished_game(harness)
    log, done = await harness.store.read(game.id), asyncio.Event()
    apply_change, expected = {
        "appended": (
            lambda: harness.store.append(Append(game.id, len(log), "{}")),
            [*log, (len(log), b"{}")],
        ),
        "deleted": (lambda: harness.store.delete(game.id), None),
        "damaged": (lambda: harness.store.mark_damaged(game.id, EPOCH_MS), log),
    }[change]

    async def run_concurrent_write():
        await apply_change()
        done.set()

    run_before_next_call(monkeypatch, EndedLogs, "replace_rows", run_concurrent_write)
    await compact_logs(harness)
    await done.wait()
    assert await harness.store.read(game.id) == expected
    assert len(await harness.store.query("SELECT 1 FROM compacted_logs")) == (change == "appended")


@pytest.mark.parametrize("order", ["after", "within compaction", "around compaction"])
async def test_player_deletion_erases_name_and_talk_from_compacted_log(harness, monkeypatch, order):
    await create_ladder(harness)
    leaver, other = (
        await register_player(harness, "Leaver"),
        await register_player(harness, "Stayer"),
    )
    game = await pair_players(leaver, other)
    for seat, text in zip(game.tokens, ["MY-WORDS", "Goodbye"], strict=True):
        await game.say(seat, text)
    result = (await (await game.finish()).call("GetResult")).result
    delete = partial(leaver.call, "DeletePlayer")
    if order == "within compaction":
        deletion_tasks = []

        async def run_concurrent_write():
            deletion_tasks.append(asyncio.create_task(delete()))
            await deletion_tasks[0]

        run_before_next_call(monkeypatch, EndedLogs, "replace_rows", run_concurrent_write)
        await compact_logs(harness)
        await deletion_tasks[0]
    elif order == "around compaction":
        run_before_next_call(
            monkeypatch,
            harness.server.app.ladder.results,
            "rewrite_match",
            partial(compact_logs, harness),
        )
        await delete()
    else:
        await compact_logs(harness)
        await delete()
    stored = str(await harness.store.read(game.id))
    assert [word in stored for word in ("Leaver", "MY-WORDS", "Goodbye")] == [False, False, True]
    assert await get_uncompacted_ids(harness) == set()
    assert (await game.call("GetRecord", with_talk=True)).record.text.count("# say") == 1
    assert (await game.call("GetResult")).result.rated == result.rated


async def test_invalid_log_is_skipped_and_other_logs_are_compacted(harness):
    gap, garbled, _ = [await play_finished_game(harness) for _ in range(3)]
    where = "WHERE position = 2 AND number = (SELECT number FROM matches WHERE id = ?)"
    await harness.store.transact(
        [
            (f"DELETE FROM log {where}", [gap.id]),
            (f"UPDATE log SET entry = '!' {where}", [garbled.id]),
        ]
    )
    harness.clock.advance(6)
    await harness.wait_for_metric(1, "diktat_matches_compacted_total")
    assert await get_uncompacted_ids(harness) == {gap.id, garbled.id}
    assert {line["match"] for line in harness.get_logs("a log cannot be compacted")} == {
        gap.id,
        garbled.id,
    }


async def test_repair_expands_damaged_compacted_log_into_rows(harness):
    harness.expected_errors.add("match marked as damaged")
    game = await play_finished_game(harness)
    record = await game.get_record()
    replace_sql = "UPDATE log SET entry = replace(entry, ?, ?)"
    await harness.store.transact([(replace_sql, [f"first {A}", "first nobody"])])
    await compact_logs(harness)
    await harness.restart(game)
    await assert_rpc_error(game.get_info(), "MATCH_DAMAGED")
    await assert_rpc_error(harness.call_admin("RepairMatch", match_id=game.id), "MATCH_DAMAGED")
    await harness.store.transact([(replace_sql, ["first nobody", f"first {A}"])])
    await harness.call_admin("RepairMatch", match_id=game.id)
    await compact_logs(harness)
    await harness.restart(game)
    assert (await game.get_record(), await get_uncompacted_ids(harness)) == (record, set())


@pytest.mark.parametrize(
    ("data", "reason", "error"),
    [
        (b"\x01rot", "MATCH_DAMAGED", "match marked as damaged"),
        (b"\x02new", "STORE_UNAVAILABLE", "this server cannot read a match"),
    ],
)
async def test_corrupt_row_is_marked_damaged_and_newer_format_is_not(harness, data, reason, error):
    harness.expected_errors.add(error)
    game = await play_finished_game(harness)
    await compact_logs(harness)
    await harness.store.transact([("UPDATE compacted_logs SET data = ?", [data])])
    await harness.restart(game)
    await assert_rpc_error(game.get_info(), reason)
    await assert_rpc_error(harness.call_admin("RepairMatch", match_id=game.id), "MATCH_DAMAGED")
    assert await harness.store.query("SELECT data FROM compacted_logs") == [(data,)]


async def test_backup_includes_compacted_matches(start_server, tmp_path):
    harness = await start_server()
    await play_finished_game(harness)
    before = await export_store(harness.path)
    await compact_logs(harness)
    assert back_up_store(str(harness.path), str(tmp_path / "copy.db")) == 1
    assert await export_store(tmp_path / "copy.db") == before


@pytest.mark.tools
async def test_transfer_copies_both_log_formats_and_is_idempotent_after_compaction(
    start_server, url
):
    harness = await start_server()
    games = [await play_finished_game(harness)]
    await compact_logs(harness)
    games.append(await play_finished_game(harness))
    logs = [await harness.store.read(game.id) for game in games]
    await harness.stop()
    copied = await asyncio.to_thread(transfer_store, str(harness.path), url)
    assert copied.entries == sum(map(len, logs))
    replica = await start_server(url, clock=harness.clock)
    await compact_logs(replica)
    assert [await replica.store.read(game.id) for game in games] == logs
    lengths = await replica.store.get_log_lengths([game.id for game in games])
    assert [lengths[game.id] for game in games] == list(map(len, logs))
    assert await asyncio.to_thread(transfer_store, str(harness.path), url) is None


@pytest.mark.tools
async def test_replicas_compact_each_match_once(start_server, url):
    one = await start_server(url, metrics=ANY_PORT)
    other = await start_server(url, metrics=ANY_PORT, clock=one.clock)
    games = [await play_finished_game(one) for _ in range(3)]
    await asyncio.gather(compact_logs(one), compact_logs(other))

    async def count_compacted():
        return sum(
            [
                await harness.read_metric("diktat_matches_compacted_total")
                for harness in (one, other)
            ]
        )

    await wait_until_async(count_compacted)
    assert await count_compacted() == 3
    for game in games:
        assert await game.with_client(other.grpc).get_record() == await game.get_record()


KILL_DURING_COMPACTION_SCRIPT = """
import os, signal, sqlite3, sys
from diktat_server import Config, serve

def connect(*arguments, connect=sqlite3.connect, **options):
    db = connect(*arguments, **options)
    deletions = []

    def trace(sql):
        if sql.startswith("DELETE FROM log"):
            deletions.append(sql)
        if len(deletions) == 2:
            os.kill(os.getpid(), signal.SIGKILL)

    db.set_trace_callback(trace)
    db.execute("PRAGMA cache_size = 1")
    return db

sqlite3.connect = connect
serve(Config(store=sys.argv[1], listen="127.0.0.1:0", web=None, metrics=None, keep_finished=None))
"""


async def test_sigkill_during_compaction_loses_no_entry(start_server):
    harness = await start_server(keep_finished=None)
    games = [await play_finished_game(harness) for _ in range(3)]
    logs = [await harness.store.read(game.id) for game in games]
    await harness.stop()
    run_sql(harness.path, "UPDATE matches SET ended_at = 1")
    command = [sys.executable, "-c", KILL_DURING_COMPACTION_SCRIPT, harness.path]
    killed = await asyncio.to_thread(subprocess.run, command, capture_output=True, timeout=120)
    assert killed.returncode == -9, killed.stderr
    assert harness.query("SELECT number FROM compacted_logs") == []
    await compact_logs(await harness.start())
    assert [await harness.store.read(game.id) for game in games] == logs


async def test_sqlite_reuses_pages_freed_by_compaction(start_server):
    harness, pages = await start_server(), []
    for _ in range(3):
        game = await Game.start(harness.grpc, (A, B), rule_options=SHORT_GAME_RULES)
        for _ in range(50):
            await game.say(A, "é" * 400)
        await game.finish()
        await compact_logs(harness)
        pages += harness.query("SELECT * FROM pragma_page_count, pragma_freelist_count")
    (first, freed), _, (last, _) = pages
    assert last - first < freed / 2
