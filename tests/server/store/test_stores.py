"""The `Store` contract, tested on SQLite and on PostgreSQL."""

import asyncio
import shutil
from random import Random

import pytest

from diktat_engine.model.actions import TradeAction
from diktat_engine.records import parse_action
from diktat_server.match.entries import Acted, ClockRestarted, Started, Talked, encode_entry
from diktat_server.store import is_postgres, transfer_store
from diktat_server.store.base import (
    OUTAGE_THRESHOLD_MS,
    Append,
    Conflict,
    Listing,
    MatchRow,
    State,
    StoreError,
    TooManyLobbies,
    TooManyMatches,
)
from tests.releases.write_stores import STORES
from tests.server.store.samples import (
    LOBBY,
    MAX_PAGE_KEY,
    RUNNING,
    UNLIMITED,
    build_finished_listing,
    build_new_match,
    create_matches,
    find_queue_lobby,
    gather_error_types,
    get_nonzero_counts,
)

NOW = 1_800_000_000_000
SPECIAL_CHARACTERS = "it's \"100%\" %s \\' \\u0000 $$; --\n\tpříliš 🎲"


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.tools)])
def location(request, tmp_path):
    return tmp_path / "diktat.db" if request.param == "sqlite" else request.getfixturevalue("url")


@pytest.fixture
async def store(location, open_store):
    return await open_store(location)


@pytest.mark.tools
async def test_transfer_analyzes_every_table_that_it_fills(url, open_store, tmp_path):
    path = shutil.copyfile(STORES / "0.2.0.sqlite", tmp_path / "diktat.db")
    await asyncio.to_thread(transfer_store, str(path), url)
    store = await open_store(url)
    query = """
        SELECT relname, reltuples FROM pg_class
        WHERE relnamespace = 'diktat'::regnamespace AND relkind = 'r'
    """
    row_estimates = dict(await store.query(query))
    unanalyzed_tables = {table for table, estimate in row_estimates.items() if estimate < 0}
    assert unanalyzed_tables <= {"confirmed", "migrations", "replicas", "uptime"}
    assert row_estimates["players"] > 0


async def test_a_log_is_read_from_any_position(store):
    await create_matches(store, "a", "b")
    await store.append(Append("a", 1, "second"))
    await store.append(Append("a", 2, "third"))
    assert await asyncio.gather(
        store.read("a"), store.read("a", 2), store.read("a", 3), store.read("c"), store.read("b")
    ) == [
        [(0, b"first"), (1, b"second"), (2, b"third")],
        [(2, b"third")],
        [],
        None,
        [(0, b"first")],
    ]


@pytest.mark.parametrize(
    "text", [SPECIAL_CHARACTERS, SPECIAL_CHARACTERS * 100_000], ids=["short", "megabytes"]
)
async def test_text_with_special_characters_round_trips(store, text):
    await create_matches(
        store, SPECIAL_CHARACTERS, entry=text, owner=SPECIAL_CHARACTERS, queue=SPECIAL_CHARACTERS
    )
    await store.append(Append(SPECIAL_CHARACTERS, 1, text, ticket=SPECIAL_CHARACTERS))
    await store.save_pack(SPECIAL_CHARACTERS, text)
    assert await store.read(SPECIAL_CHARACTERS) == [(0, text.encode()), (1, text.encode())]
    assert await store.load_pack(SPECIAL_CHARACTERS) == text
    assert (
        await find_queue_lobby(store, SPECIAL_CHARACTERS)
        == await store.find_ticket_match(SPECIAL_CHARACTERS)
        == SPECIAL_CHARACTERS
    )


async def test_the_first_pack_of_a_digest_is_kept(store):
    await store.save_pack("d", "one")
    await store.save_pack("d", "two")
    assert [await store.load_pack("d"), await store.load_pack("e")] == ["one", None]


async def test_concurrent_writes_share_a_commit(store, monitor):
    ids = [f"m{n}" for n in range(50)]
    await create_matches(store, *ids)
    monitor.batches.clear()
    await asyncio.gather(*[store.append(Append(id, 1, id)) for id in ids])
    assert [await store.read(id, 1) for id in ids] == [[(1, id.encode())] for id in ids]
    assert monitor.batches == [50]


async def test_rejected_write_changes_nothing_and_does_not_fail_its_batch(store, monitor):
    await create_matches(store, "a", "b", "c", "d")
    await store.append(Append("a", 1, "kept", ticket="taken"))
    assert await gather_error_types(
        store.append(Append("d", 1, "fine")),
        store.append(Append("a", 1, "late", 5, build_finished_listing(9), "unused")),
        store.append(Append("gone", 1, "nowhere")),
        store.append(Append("b", 1, "twice seated", 5, RUNNING, "taken")),
        store.append(Append("c", 1, "first")),
        store.append(Append("c", 1, "second")),
        store.create(build_new_match("d", entry="again"), UNLIMITED),
    ) == [None, Conflict, Conflict, Conflict, None, Conflict, Conflict]
    logs = [await store.read(id, 1) for id in "abcd"]
    assert logs == [[(1, b"kept")], [], [(1, b"first")], [(1, b"fine")]]
    assert [await store.find_ticket_match(ticket) for ticket in ("taken", "unused")] == ["a", None]
    assert await get_nonzero_counts(store) == {"lobby": 4}
    assert await store.claim_due(NOW, NOW, 10) == monitor.failures == []


async def test_write_commits_when_its_caller_is_cancelled(store):
    await create_matches(store, "a", "b")
    writes = [
        store.append(Append("a", 1, "x")),
        store.create(build_new_match("c"), 9),
        store.delete("b"),
    ]
    tasks = [asyncio.ensure_future(write) for write in writes]
    await asyncio.sleep(0)
    for task in tasks:
        task.cancel()
    await create_matches(store, "d")
    await store.save_pack("after", "them")
    logs = [await store.read("a", 1), await store.read("b"), await store.read("c")]
    assert logs == [[(1, b"x")], None, [(0, b"first")]]


async def test_close_flushes_pending_writes_and_data_survives_reopening(
    store, location, open_store
):
    await create_matches(store, "a", due_at=NOW, queue="q")
    written = store.append(Append("a", 1, "last", ticket="t"))
    await store.close()
    await written
    with pytest.raises(StoreError):
        await store.append(Append("a", 2, "too late"))
    with pytest.raises(StoreError, match="closed"):
        await find_queue_lobby(store, "q")
    reopened_store = await open_store(location)
    assert await reopened_store.read("a", 1) == [(1, b"last")]
    assert [
        await find_queue_lobby(reopened_store, "q"),
        await reopened_store.find_ticket_match("t"),
    ] == [
        "a",
        "a",
    ]
    assert await reopened_store.claim_due(NOW, NOW + 1, 10) == ["a"]


async def test_a_queue_has_one_lobby_until_it_starts(store):
    await create_matches(store, "a", queue="q")
    await store.append(Append("a", 1, "joined", listing=LOBBY))
    assert await gather_error_types(create_matches(store, "b", queue="q")) == [Conflict]
    assert [await find_queue_lobby(store, "q"), await store.read("b")] == ["a", None]
    await store.append(Append("a", 2, "started", listing=RUNNING))
    assert await find_queue_lobby(store, "q") is None
    await create_matches(store, "b", queue="q")
    assert await find_queue_lobby(store, "q") == "b"


async def test_max_lobbies_counts_only_the_owners_lobbies(store):
    results = await gather_error_types(*[store.create(build_new_match(id), 2) for id in "abc"])
    assert results == [None, None, TooManyLobbies]
    assert await store.read("c") is None
    assert await gather_error_types(
        store.create(build_new_match("a"), 2),
        store.create(build_new_match("d", owner="bob"), 2),
        store.create(build_new_match("e", RUNNING), 2),
    ) == [Conflict, None, None]
    await store.append(Append("a", 1, "started", listing=RUNNING))
    await store.create(build_new_match("c"), 2)


async def test_max_matches_counts_lobbies_and_running_matches(store):
    await create_matches(store, "a", "b")
    await create_matches(store, "c", listing=RUNNING)
    await store.append(Append("a", 1, "started", listing=RUNNING))
    assert await gather_error_types(
        store.create(build_new_match("a"), 9, 3),
        store.create(build_new_match("d"), 1, 3),
        store.create(build_new_match("e"), 9, 3),
        store.create(build_new_match("f", RUNNING), 1, 3),
        store.create(build_new_match("g", build_finished_listing(5)), 0, 0),
        store.create(build_new_match("h", owner="bob"), 9, 3),
    ) == [Conflict, TooManyLobbies, TooManyMatches, TooManyMatches, None, None]
    await store.append(Append("a", 2, "end", listing=build_finished_listing(5)))
    results = await gather_error_types(
        *[store.create(build_new_match(id, RUNNING), 9, 3) for id in "ij"]
    )
    assert results == [None, TooManyMatches]
    assert [await store.list_owned_match_ids(owner) for owner in ("ann", "eve")] == [
        ["b", "c", "i"],
        [],
    ]
    assert await store.count_matches_by_owner() == {
        "ann": {"lobby": 1, "running": 2},
        "bob": {"lobby": 1, "running": 0},
    }


async def test_list_matches_sorts_newest_first_across_states(store):
    for id, at, listing, listed in [
        ("a", 1, LOBBY, True),
        ("b", 2, RUNNING, True),
        ("c", 2, LOBBY, False),
        ("d", 2, LOBBY, True),
        ("e", 3, RUNNING, False),
    ]:
        await create_matches(store, id, created_at=at, listing=listing, listed=listed)

    async def list_ids(*arguments):
        return "".join(row.id for row in await store.list_matches(*arguments))

    both = [State.LOBBY, State.RUNNING]
    assert await list_ids(both, True, MAX_PAGE_KEY, 9) == "edcba"
    assert await list_ids(both, False, MAX_PAGE_KEY, 9) == "dba"
    assert await list_ids(both, True, (2, "d"), 2) == "cb"
    assert await list_ids(both, True, (2, "b"), 9) == "a"
    assert await list_ids([State.FINISHED], True, MAX_PAGE_KEY, 9) == ""
    assert await store.list_matches([State.LOBBY], False, MAX_PAGE_KEY, 1) == [
        MatchRow(2, "d", *LOBBY[:2])
    ]


async def test_claim_due_takes_the_earliest_first_and_postpones_them(store):
    for id, due_at in [("late", 30), ("early", 10), ("soon", 20), ("never", None), ("next", 31)]:
        await create_matches(store, id, due_at=due_at)
    assert sorted(await store.claim_due(30, 100, 2)) == ["early", "soon"]
    assert await store.claim_due(30, 100, 2) == ["late"]
    assert await store.claim_due(99, 200, 9) == ["next"]
    assert sorted(await store.claim_due(100, 200, 9)) == ["early", "late", "soon"]


async def test_append_sets_keeps_or_clears_due_at(store):
    await create_matches(store, "set", "kept", "relisted", "ended", due_at=10)
    await store.append(Append("set", 1, "x", due_at=NOW))
    await store.append(Append("kept", 1, "x"))
    await store.append(Append("relisted", 1, "x", listing=RUNNING))
    await store.append(Append("ended", 1, "x", 10, build_finished_listing(10)))
    assert sorted(await store.claim_due(10, NOW + 1, 9)) == ["kept", "relisted"]
    assert await store.claim_due(NOW, NOW + 1, 9) == ["set"]


async def test_reschedule_does_not_overwrite_a_later_append(store):
    await create_matches(store, "moved", "idle", "done", due_at=10)
    await store.claim_due(10, 100, 9)
    await store.append(Append("moved", 1, "x", due_at=20))
    for id, due_at in [("moved", 50), ("idle", 50), ("done", None)]:
        await store.reschedule(id, 100, due_at)
    claims = [await store.claim_due(time, NOW, 9) for time in (20, 50, 1000)]
    assert claims == [["moved"], ["idle"], []]


async def test_a_damaged_match_keeps_its_log_until_it_is_purged(store):
    await create_matches(store, "a", due_at=10, queue="q")
    await create_matches(store, "b")
    await store.append(Append("b", 1, "end", listing=build_finished_listing(10)))
    await asyncio.gather(store.mark_damaged("a", 50), store.mark_damaged("b", 60))
    await store.mark_damaged("a", 70)
    assert await store.claim_due(NOW, NOW, 9) == await store.purge(50, 9) == []
    assert await store.read("a") == [(0, b"first")]
    await store.create(build_new_match("c", queue="q"), 1, 1)
    assert await get_nonzero_counts(store) == {"damaged": 2, "lobby": 1}
    assert [await store.purge(time, 9) for time in (51, 61)] == [["a"], ["b"]]


async def test_only_a_damaged_match_is_restored(store):
    await create_matches(store, "running", "nobody's", "over", "sound")
    for id in ("running", "nobody's", "over"):
        await store.mark_damaged(id, 50)
    await store.restore("running", RUNNING, 7, "bob")
    await store.restore("nobody's", RUNNING, None, "")
    await store.restore("over", build_finished_listing(5), 7, "bob")
    await store.restore("sound", build_finished_listing(5), 7, "bob")
    assert await get_nonzero_counts(store) == {"running": 2, "finished": 1, "lobby": 1}
    assert sorted(await store.count_matches_by_owner()) == ["ann", "bob"]
    assert (
        await store.list_owned_match_ids("bob") == await store.claim_due(7, NOW, 9) == ["running"]
    )
    assert [
        row.info for row in await store.list_matches([State.FINISHED], True, MAX_PAGE_KEY, 9)
    ] == [b"finished"]
    assert [await store.purge(time, 9) for time in (6, NOW)] == [["over"], []]


async def test_ended_matches_are_counted_from_a_time(store):
    for id, listing in zip(
        "abcd",
        [build_finished_listing(9), build_finished_listing(10), build_finished_listing(11), LOBBY],
        strict=True,
    ):
        await create_matches(store, id, listing=listing)
    await create_matches(store, "e")
    await store.mark_damaged("e", 10)
    assert await store.count_ended(10) == {"finished": 2, "aborted": 0, "damaged": 1}


async def test_a_match_is_idle_since_its_last_move(store):
    def encode_action_entry(notation, at, **fields):
        return encode_entry(Acted("red", parse_action(notation), at=at, **fields))

    trades = ["offer blue give pp:1 get nothing", "accept blue", "decline blue", "withdraw blue"]
    assert {type(parse_action(notation)) for notation in trades} == set(
        TradeAction.__subclasses__()
    )
    others = [encode_action_entry(notation, 90) for notation in trades] + [
        encode_entry(Talked("red", '{"is":"acted",', at=90)),
        encode_entry(ClockRestarted(at=90)),
    ]
    started = encode_entry(Started(at=20))
    logs = {
        "moved": [
            started,
            encode_action_entry("bid 1", 25),
            encode_action_entry("bid 2", 30, request=',"action":"offer '),
        ],
        "talked": [started, *others],
        "busy": [started, encode_action_entry("develop", 50)],
        "unreadable": ['{"is":"acted",'],
    }
    await create_matches(store, *logs, listing=RUNNING)
    await create_matches(store, "lobby")
    for id, log in logs.items():
        for position, entry in enumerate(log, 1):
            await store.append(Append(id, position, entry))
    assert await store.list_idle_matches(50) == [("unreadable", 1), ("talked", 20), ("moved", 30)]


async def test_the_space_used_grows_with_the_data(store, location):
    empty = await store.get_space()
    await create_matches(
        store, "a", entry=Random(1).randbytes(500_000).hex(), listing=build_finished_listing(1)
    )
    full = await store.get_space()
    assert 990_000 < full.used_bytes - empty.used_bytes < 1_200_000
    assert (full.free_bytes is None) == is_postgres(str(location))


async def test_delete_removes_the_log_ticket_and_queue_key(store):
    await create_matches(store, "a", queue="q")
    await store.append(Append("a", 1, "old", ticket="t"))
    assert [await store.delete("a"), await store.delete("a")] == [True, False]
    assert await store.read("a") is await store.find_ticket_match("t") is None
    await create_matches(store, "a", entry="new", queue="q")
    await store.append(Append("a", 1, "newer", ticket="t"))
    assert await store.read("a") == [(0, b"new"), (1, b"newer")]


async def test_purge_deletes_only_matches_ended_before_the_cutoff(store):
    await create_matches(store, "a", "b", "c", "open")
    for id, at in [("a", 20), ("b", 10), ("c", 30)]:
        await store.append(Append(id, 1, "end", listing=build_finished_listing(at)))
    await create_matches(store, "over at once", listing=build_finished_listing(5))
    assert [await store.purge(30, 1) for _ in range(4)] == [["over at once"], ["b"], ["a"], []]
    assert await store.read("a") is None
    assert await get_nonzero_counts(store) == {"finished": 1, "lobby": 1}


async def test_match_counts_track_every_state_change(store):
    assert await store.count_matches() == dict.fromkeys(State, 0)
    await create_matches(store, *map(str, range(150)))
    await store.append(Append("0", 1, "x", listing=LOBBY))
    await store.append(Append("1", 1, "x", listing=RUNNING))
    await store.heartbeat(NOW, False)
    await store.append(Append("2", 1, "x", listing=Listing(State.ABORTED, b"", 5)))
    await store.delete("3")
    assert await get_nonzero_counts(store) == {"lobby": 147, "running": 1, "aborted": 1}


async def test_a_long_gap_or_an_interruption_is_the_latest_outage(store):
    assert await store.heartbeat(NOW, False) == (0, 0)
    assert await store.heartbeat(NOW + OUTAGE_THRESHOLD_MS, False) == (0, 0)
    assert await store.heartbeat(NOW + 9_000, False) == (NOW + OUTAGE_THRESHOLD_MS, NOW + 9_000)
    assert await store.heartbeat(NOW + 12_000, False) == (NOW + OUTAGE_THRESHOLD_MS, NOW + 9_000)
    # The first outage is made up for until 15,000, and so must this one be.
    assert await store.heartbeat(NOW + 13_000, True) == (NOW + 11_000, NOW + 13_000)
