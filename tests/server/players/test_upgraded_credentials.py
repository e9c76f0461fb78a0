"""Credentials, names and erased text in stores that 0.2.0 wrote."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.releases.write_stores import STORES
from tests.server.harness import ManualClock
from tests.server.players.player_clients import PlayerClient, register_player
from tests.server.players.test_stored_secrets import read_store_files
from tests.support.ports import assert_rpc_error
from tests.support.waiting import wait_until_async

# 0.2.0 accepted a look-alike of Alena, with a Cyrillic first letter.
LOOK_ALIKE = "\u0410lena"
ADD_LOOK_ALIKE = f"""
    INSERT INTO {{}}players
    VALUES ('twin', '{LOOK_ALIKE}', 'person', 'twin', 'active', 0, '', '{LOOK_ALIKE.lower()}', 'k')
"""


def read_notes(extension):
    return json.loads((STORES / f"0.2.0.{extension}.json").read_text(encoding="utf-8"))


@pytest.fixture(params=["sqlite", pytest.param("sql", marks=pytest.mark.tools)])
async def harness(request, start_server, tmp_path):
    if request.param == "sqlite":
        location = shutil.copyfile(STORES / "0.2.0.sqlite", tmp_path / "diktat.db")
        with closing(sqlite3.connect(location)) as db, db:
            db.execute(ADD_LOOK_ALIKE.format(""))
    else:
        from tests.support.postgres import execute_sql  # `make test` lacks its driver.

        location = request.getfixturevalue("url")
        execute_sql(location, (STORES / "0.2.0.sql").read_text(encoding="utf-8"))
        execute_sql(location, ADD_LOOK_ALIKE.format("diktat."))
    notes = read_notes(request.param)
    harness = await start_server(location, clock=ManualClock(notes["time"]), keep_finished=None)
    harness.notes = notes
    harness.expected_errors.add("match marked as damaged")
    return harness


async def test_released_seat_tokens_work_until_the_key_is_replaced(harness):
    stored = harness.notes["players"]["Alena"]
    player = PlayerClient(harness, stored["id"], "Alena", stored["key"])
    tokens = [(match_id, *seat_token) for match_id, seat_token in stored["seat_tokens"].items()]
    for match_id, seat, token in tokens:
        assert (await harness.grpc.call("GetMatch", token, match_id=match_id)).seat == seat

    player.key = (await player.call("ReplacePlayerKey")).key

    for match_id, _, token in tokens:
        await assert_rpc_error(
            harness.grpc.call("GetMatch", token, match_id=match_id), "TOKEN_INVALID"
        )
    tickets = (await player.call("ListMyMatches")).tickets
    assert {ticket.match.id for ticket in tickets} == set(stored["seat_tokens"])
    for ticket in tickets:
        response = await harness.grpc.call("GetMatch", ticket.seat_token, match_id=ticket.match.id)
        assert response.seat == ticket.seat


async def test_a_released_league_invitation_works_and_is_no_longer_stored(harness):
    invitation = harness.notes["league_invitation"]
    assert invitation not in str(await harness.store.query("SELECT * FROM ladders"))
    await (await register_player(harness)).enter("club", invitation=invitation)


async def test_existing_look_alikes_keep_their_names_and_new_ones_are_refused(harness):
    alena = harness.notes["players"]["Alena"]
    for name, player_id in [("Alena", alena["id"]), (LOOK_ALIKE, "twin")]:
        assert (await harness.grpc.call("GetPlayer", player=name)).player.id == player_id
    await assert_rpc_error(register_player(harness, "Al\u0435na"), "NAME_TAKEN")
    await harness.call_admin("RenamePlayer", player=alena["id"], name="Renamed")
    await assert_rpc_error(register_player(harness, "Al\u0435na"), "NAME_TAKEN")


async def test_the_upgrade_removes_secrets_and_remnants_from_the_file(start_server, tmp_path):
    path, notes = shutil.copyfile(STORES / "0.2.0.sqlite", tmp_path / "a.db"), read_notes("sqlite")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA secure_delete = OFF")
        secrets = [s for (s,) in db.execute("SELECT secret FROM players WHERE secret != ''")]
        db.execute("INSERT INTO log VALUES (0, 0, ?)", ["REMNANT" * 50_000])
        db.execute("DELETE FROM log WHERE number = 0")
    secrets += ["REMNANT", notes["league_invitation"]]
    assert all(secret.encode() in path.read_bytes() for secret in secrets)

    harness = await start_server(path, clock=ManualClock(notes["time"]), keep_finished=None)
    await wait_until_async(lambda: harness.query("SELECT * FROM erasure_state") == [(0, 0)])
    data = read_store_files(harness)
    assert [secret for secret in secrets if secret.encode() in data] == []
