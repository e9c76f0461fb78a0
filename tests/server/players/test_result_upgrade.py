"""Matches that 0.2.0 stored report the result with forfeits last after the upgrade."""

import asyncio
import json
import shutil
from pathlib import Path

import pytest

from diktat_server.store import transfer_store
from tests.server.harness import ManualClock

STORES = Path(__file__).parents[2] / "releases" / "stores"

# The places of each fixture match's seats, in the order of its tokens, in which they forfeited.
EXPECTED_PLACES = {
    "tie": [1, 1, 1, 1],
    "one_forfeit": [4, 1, 1, 1],
    "two_forfeits": [4, 3, 1, 1],
    "all_forfeit": [2, 1],
    "leader_resigns": [2, 1],
}


@pytest.mark.parametrize(
    "kind", ["sqlite", *[pytest.param(k, marks=pytest.mark.tools) for k in ("sql", "transferred")]]
)
async def test_summaries_and_results_are_corrected_at_start_up(
    kind, tmp_path, start_server, request
):
    fixture = STORES / ("0.2.0.sql" if kind == "sql" else "0.2.0.sqlite")
    notes = json.loads((STORES / f"{fixture.name}.json").read_text())
    location = file = str(shutil.copy(fixture, tmp_path))
    if kind != "sqlite":
        from tests.support.postgres import execute_sql  # `make test` lacks its driver.

        location = request.getfixturevalue("url")
        if kind == "sql":
            execute_sql(location, fixture.read_text(encoding="utf-8"))
        else:
            await asyncio.to_thread(transfer_store, file, location)
    harness = await start_server(
        path=location, clock=ManualClock(notes["time"]), keep_finished=None
    )
    listed = (await harness.call_admin("ListAllMatches", page_size=100)).matches
    winners = {info.id: set(info.winners) for info in listed}
    for name, places in EXPECTED_PLACES.items():
        match_id, _, _, tokens = notes["results"][name]["keys"]
        expected = dict(zip(tokens, places, strict=True))
        token = next(iter(tokens.values()))
        result = (await harness.grpc.call("GetResult", token, match_id=match_id)).result
        assert {seat.seat: seat.place for seat in result.seats} == expected, name
        assert winners[match_id] == {seat for seat in expected if expected[seat] == 1}, name
    assert await harness.store.query("SELECT * FROM outdated_results") == []
