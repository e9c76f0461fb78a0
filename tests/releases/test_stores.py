"""Each release's store must open and resume its matches, years later and without its pack file."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from diktat.v1.choices_pb2 import QUESTION_CHOOSE
from diktat_server.clock import Clock
from diktat_server.match.entries import Entry
from diktat_server.store import create_store, transfer_store
from diktat_server.store.base import State
from tests.releases import player_data
from tests.releases.write_stores import (
    REPEATED_REQUEST_FIELDS,
    STORES,
    describe_match,
    get_notes_path,
    hash_match,
)
from tests.server.games import A, Game, get_state_name
from tests.server.harness import ManualClock, ServerHarness
from tests.server.players.player_clients import PlayerClient
from tests.server.store.samples import Recorder
from tests.support.ports import assert_rpc_error
from tests.support.waiting import wait_until_async

SQLITE_STORES = sorted(STORES.glob("*.sqlite"))
POSTGRES_STORES = sorted(STORES.glob("*.sql"))
TEN_YEARS_SECONDS = 10 * 365 * 86_400


def test_the_stores_hold_every_kind_of_entry_and_every_state(tmp_path):
    entries, states = set(), set()
    for store in SQLITE_STORES:
        with closing(sqlite3.connect(shutil.copy(store, tmp_path))) as db:
            query = "SELECT json_extract(entry, '$.is') FROM log WHERE json_valid(entry)"
            entries.update(kind for (kind,) in db.execute(query))
            states.update(state for (state,) in db.execute("SELECT state FROM matches"))
    assert entries == {kind.__name__.lower() for kind in Entry.__subclasses__()}
    assert states == set(State)


@pytest.mark.parametrize("suffix", ["sqlite", "sql"])
def test_the_stores_of_0_2_0_have_a_tie_and_forfeits(suffix):
    notes = json.loads(get_notes_path(STORES / f"0.2.0.{suffix}").read_text())
    seats = {name: match["result"]["seats"] for name, match in notes["results"].items()}
    assert len({seat["place"] for seat in seats["tie"]}) < len(seats["tie"])
    names = ("tie", "one_forfeit", "two_forfeits")
    assert [sum(seat["forfeited"] for seat in seats[name]) for name in names] == [0, 1, 2]
    assert all(seat["forfeited"] for seat in seats["all_forfeit"])
    resigned, other = sorted(seats["leader_resigns"], key=lambda seat: not seat["forfeited"])
    assert (resigned["vp"], resigned["pp"]) > (other["vp"], other["pp"])


def test_each_release_has_a_store_of_each_kind():
    assert (
        [store.stem for store in POSTGRES_STORES] == [store.stem for store in SQLITE_STORES] != []
    )


@pytest.mark.parametrize("store", SQLITE_STORES, ids=lambda store: store.stem)
async def test_released_sqlite_store_opens_and_its_matches_continue(store, tmp_path):
    await check_store(shutil.copyfile(store, tmp_path / "diktat.db"), get_notes_path(store))


@pytest.mark.tools
@pytest.mark.parametrize("store", POSTGRES_STORES, ids=lambda store: store.stem)
async def test_released_postgres_store_opens_and_its_matches_continue(store, url):
    from tests.support.postgres import execute_sql  # `make test` lacks its driver.

    execute_sql(url, store.read_text(encoding="utf-8"))
    await check_store(url, get_notes_path(store))


@pytest.mark.tools
@pytest.mark.parametrize("store", SQLITE_STORES, ids=lambda store: store.stem)
async def test_released_sqlite_store_transfers_to_postgres_and_its_matches_continue(
    store, tmp_path, url
):
    path = shutil.copyfile(store, tmp_path / "diktat.db")
    await asyncio.to_thread(transfer_store, str(path), url)
    assert path.read_bytes() == store.read_bytes()
    await check_store(url, get_notes_path(store))


@pytest.mark.parametrize(
    "kind", ["sqlite", *[pytest.param(k, marks=pytest.mark.tools) for k in ("sql", "transferred")]]
)
async def test_a_match_that_0_1_0_marked_damaged_ends_at_the_upgrade(kind, tmp_path, request):
    location = str(shutil.copyfile(STORES / "0.1.0.sqlite", tmp_path / "diktat.db"))
    started_at = Clock().now() - 1000
    if kind != "sqlite":
        from tests.support.postgres import execute_sql

        file, location = location, request.getfixturevalue("url")
        if kind == "sql":
            execute_sql(location, (STORES / "0.1.0.sql").read_text(encoding="utf-8"))
        else:
            await asyncio.to_thread(transfer_store, file, location)
    store = create_store(location)
    await store.open(Recorder())
    try:
        assert (await store.count_ended(started_at))[State.DAMAGED] == 1
        await store.purge(Clock().now() + 1000, 99)
        assert (await store.count_matches())[State.DAMAGED] == 0
    finally:
        await store.close()


async def check_store(location, notes_path):
    notes = json.loads(notes_path.read_text())
    harness = ServerHarness(
        location, clock=ManualClock(notes["time"]), packs=[], keep_finished=None
    )
    try:
        await harness.start()
        await harness.store.transact([("UPDATE matches SET ended_at = ended_at - 60000", ())])
        await player_data.wait_for_compaction(harness)
        games = await check_matches(harness, notes)
        if "players" in notes:  # 0.1.0 had none.
            players = await check_players(harness, notes)
            await check_results(harness, notes)
            await continue_named_matches(harness, games, players)
        await continue_matches(harness, games)
    finally:
        await harness.stop()
    assert {line.get("match") for line in harness.get_unexpected_errors()} == {notes["damaged"]}


async def check_matches(harness, notes):
    """Compare each match with its notes. Return those of `notes["matches"]` by name."""
    games = {name: Game(harness.grpc, *match["keys"]) for name, match in notes["matches"].items()}
    for name, game in games.items():
        assert await describe_match(game) == notes["matches"][name]["seen"], name
    await assert_rpc_error(Game(harness.grpc, notes["damaged"]).get_info(), "MATCH_DAMAGED")

    expected_states = {game.id: await game.get_state() for game in games.values()}
    expected_states[notes["damaged"]] = "damaged"
    for name, match in notes.get("results", {}).items():
        game = Game(harness.grpc, *match["keys"])
        assert await hash_match(game) == match["digest"], name
        expected_states[game.id] = "finished"
    listed = (await harness.call_admin("ListAllMatches", page_size=100)).matches
    assert {info.id: get_state_name(info) for info in listed} == expected_states
    return games


async def check_players(harness, notes):
    """Check each stored key and seat token. Return the players by name."""
    players = {}
    for name, expected in notes["players"].items():
        players[name] = player = PlayerClient(harness, expected["id"], name, expected["key"])
        profile = (await player.call("GetPlayer")).player
        assert (profile.id, profile.name) == (player.id, name)
        tickets = (await player.call("ListMyMatches")).tickets
        expected_seats = {id: seat for id, (seat, _) in expected["seat_tokens"].items()}
        assert {ticket.match.id: ticket.seat for ticket in tickets} == expected_seats
        new_tokens = [(ticket.match.id, (ticket.seat, ticket.seat_token)) for ticket in tickets]
        for match_id, (seat, token) in [*expected["seat_tokens"].items(), *new_tokens]:
            view = (await harness.grpc.call("GetView", token, match_id=match_id)).update.view
            assert view.viewer == seat

        async def has_all_games(player=player, expected=expected):
            return await player_data.count_rated_games(player) == expected["games"]

        await wait_until_async(has_all_games, f"the ratings of {name} to count every match")

    deleted_player = PlayerClient(harness, name="", **notes["deleted_player"])
    await assert_rpc_error(deleted_player.call("GetPlayer"))
    await assert_rpc_error(
        harness.grpc.call("GetPlayer", player=player_data.DELETED_PLAYER), "PLAYER_NOT_FOUND"
    )
    league = await players["Alena"].call("GetLadder", ladder_id=player_data.LEAGUE_ID)
    assert (league.ladder.name, bool(league.invitation)) == ("Klub", True)
    feed = await players["alena-bot"].enter(
        player_data.LEAGUE_ID, invitation=notes["league_invitation"]
    )
    assert feed.items[0].HasField("entered")
    await players["alena-bot"].call("LeaveLadder", ladder_id=player_data.LEAGUE_ID)
    await feed.read_to_end()
    return players


def select_stable_fields(result):
    """Drop what a later release recomputes: the ratings, and the order among forfeits."""
    forfeit_count = sum(seat["forfeited"] for seat in result["seats"])
    seats = [
        {key: value for key, value in seat.items() if not key.startswith("rating_")}
        | ({"place": None} if seat["forfeited"] and forfeit_count > 1 else {})
        for seat in result["seats"]
    ]
    return result | {"seats": seats}


async def check_results(harness, notes):
    for name, match in notes["results"].items():
        result = await player_data.describe_result(Game(harness.grpc, *match["keys"]))
        assert select_stable_fields(result) == select_stable_fields(match["result"]), name


async def continue_named_matches(harness, games, players):
    """Finish the matches that only stores with players have, and start one in the league."""
    game = games["pending_effect"]
    seat = (await game.get_update()).view.waiting[0]
    prompt = (await game.get_update(seat)).prompt
    assert prompt.choices.question == QUESTION_CHOOSE
    await game.act(seat, prompt.choices.listed[-1])
    for name in ("pending_effect", "named", "league_running"):
        assert await (await games[name].finish()).get_state() == "finished"
    assert (await player_data.describe_result(games["league_running"]))["rated"]

    members = [players["Alena"], players["Bořek"]]
    game = await player_data.start_ladder_match(harness, members, player_data.LEAGUE_ID)
    assert (await player_data.describe_result(await game.finish()))["rated"]


async def continue_matches(harness, games):
    expected_count = len(harness.get_logs("match started")) + 2
    await harness.restart(*games.values(), downtime_seconds=TEN_YEARS_SECONDS)
    await wait_until_async(
        lambda: len(harness.get_logs("match started")) == expected_count,
        "bots to fill the queue and rematch",
    )
    assert await games["bidding"].act(A, f"first {A}", **REPEATED_REQUEST_FIELDS) == 2
    await games["lobby"].call("StartMatch", "host")
    for name in ("lobby", "bidding", "timed"):
        assert await (await games[name].finish()).get_state() == "finished"
    assert await games["finished"].get_recorded_actions()
