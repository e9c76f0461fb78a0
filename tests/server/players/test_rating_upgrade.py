"""The ladders of a 0.2.0 store are rated again when a server first opens it."""

import asyncio
import json
import shutil

import pytest

from diktat_server import rebuild_ratings
from tests.releases.write_stores import STORES
from tests.server.harness import ManualClock
from tests.server.players.player_clients import get_standings
from tests.support.waiting import wait_until_async

GAME_COUNTS = {"main": 19, "club": 4}
"""The seats of each ladder's results in the stores, less the seat of a deleted player."""


@pytest.fixture(params=["sqlite", pytest.param("sql", marks=pytest.mark.tools)])
async def upgraded_harness(request, start_server, tmp_path):
    source = STORES / f"0.2.0.{request.param}"
    if request.param == "sqlite":
        location = shutil.copyfile(source, tmp_path / "diktat.db")
    else:
        from tests.support.postgres import execute_sql  # `make test` lacks its driver.

        location = request.getfixturevalue("url")
        execute_sql(location, source.read_text(encoding="utf-8"))
    notes = json.loads(source.with_name(f"{source.name}.json").read_text(encoding="utf-8"))
    harness = await start_server(
        location, clock=ManualClock(notes["time"]), packs=[], keep_finished=None
    )

    async def is_rebuilt():
        ladders = (await harness.grpc.call("ListLadders")).ladders
        return not any(ladder.rebuilding for ladder in ladders)

    await wait_until_async(is_rebuilt, "the ratings to be rebuilt")
    return harness


async def read_ladder(harness, ladder_id):
    results = (await harness.call_admin("ListResults", ladder_id=ladder_id)).results
    return await get_standings(harness, ladder_id), list(results)


async def test_the_upgrade_rates_every_ladder_as_a_rebuild_does(upgraded_harness):
    upgraded = {
        ladder_id: await read_ladder(upgraded_harness, ladder_id) for ladder_id in GAME_COUNTS
    }
    for ladder_id, (rows, results) in upgraded.items():
        assert sum(game_count for *_, game_count in rows) == GAME_COUNTS[ladder_id]
        assert {"random", "heuristic", "search", "diplomat"} <= {name for name, *_ in rows}
        assert [name for name, _, uncertainty, _ in rows if not uncertainty] == ["heuristic"]
        forfeits = [seat for result in results for seat in result.seats if seat.forfeited]
        assert max(seat.after.value - seat.before.value for seat in forfeits) <= 0

    await asyncio.to_thread(rebuild_ratings, str(upgraded_harness.path))
    for ladder_id, expected in upgraded.items():
        assert await read_ladder(upgraded_harness, ladder_id) == expected
