"""The settings that schema 4 gives to the ladders of a 0.2.0 store."""

import asyncio
import json
import shutil

import pytest

from diktat_server.store import transfer_store
from tests.releases.write_stores import STORES, get_notes_path
from tests.server.games import build_player_metadata
from tests.server.harness import ManualClock
from tests.support.ports import assert_rpc_error

POSTGRES_KINDS = [pytest.param(kind, marks=pytest.mark.tools) for kind in ("sql", "transferred")]


@pytest.mark.parametrize("kind", ["sqlite", *POSTGRES_KINDS])
async def test_a_stored_invitation_league_is_private_and_has_no_house_bots(
    kind, start_server, tmp_path, request
):
    fixture = STORES / ("0.2.0.sql" if kind == "sql" else "0.2.0.sqlite")
    notes = json.loads(get_notes_path(fixture).read_text())
    location = path = str(shutil.copy(fixture, tmp_path))
    if kind != "sqlite":
        from tests.support.postgres import execute_sql  # `make test` lacks its driver.

        location = request.getfixturevalue("url")
        if kind == "sql":
            execute_sql(location, fixture.read_text(encoding="utf-8"))
        else:
            await asyncio.to_thread(transfer_store, path, location)
    harness = await start_server(location, clock=ManualClock(notes["time"]), keep_finished=None)

    ladders = (await harness.grpc.call("ListLadders")).ladders
    settings = {ladder.id: (ladder.house_bots, ladder.public_records) for ladder in ladders}
    assert settings == {"main": (True, True), "club": (False, False)}
    match = (
        await harness.grpc.call("GetMatch", match_id=notes["results"]["league"]["keys"][0])
    ).match
    await assert_rpc_error(harness.grpc.call("GetRecord", match_id=match.id), "MEMBERS_ONLY")
    keys = {player["id"]: player["key"] for player in notes["players"].values()}
    for seat in match.seats:
        metadata = build_player_metadata(keys[seat.player_id])
        assert (await harness.grpc.call("GetRecord", "", metadata, match_id=match.id)).record.text
