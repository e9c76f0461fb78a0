"""Lists of matches, results and standings, and what is exported."""

import asyncio
import shutil
from pathlib import Path

from diktat_engine.records import read_record
from diktat_server import export_matches
from tests.server.games import SHORT_GAME_RULES, A, B, Game
from tests.server.harness import EPOCH_MS
from tests.server.players.player_clients import pair_players, play_resigned_match, register_player
from tests.support.ports import assert_rpc_error


async def collect_all_pages(harness, rpc, field, **fields):
    items, token = [], ""
    while True:
        page = await harness.grpc.call(rpc, page_size=1, page_token=token, **fields)
        items += getattr(page, field)
        if not (token := page.next_page_token):
            return items


async def test_matches_are_filtered_by_player_ladder_pack_and_date(harness):
    one, other, third = [await register_player(harness) for _ in range(3)]
    rated = (await play_resigned_match(one, other)).match_id
    await harness.advance_time(2)
    casual_game = await Game.create_lobby(harness.grpc, pack_id="prague")
    await casual_game.join(key=one.key)
    await harness.advance_time(2)
    anonymous = (await Game.start(harness.grpc)).id
    second = {"seconds": EPOCH_MS // 1000 + 1}
    for fields, expected in [
        ({}, [anonymous, casual_game.id, rated]),
        ({"player": one.name}, [casual_game.id, rated]),
        ({"player": third.id}, []),
        ({"player": one.id, "ladder_id": "duel"}, [rated]),
        ({"player": one.id, "state": "MATCH_STATE_FINISHED"}, [rated]),
        ({"ladder_id": "duel"}, [rated]),
        ({"ladder_id": "main"}, []),
        ({"pack_id": "fixture"}, [anonymous, rated]),
        ({"created_after": second}, [anonymous, casual_game.id]),
        ({"created_before": second}, [rated]),
    ]:
        items = await collect_all_pages(harness, "ListMatches", "matches", **fields)
        assert [match.id for match in items] == expected, fields
    await assert_rpc_error(harness.grpc.call("ListMatches", player="nobody"), "PLAYER_NOT_FOUND")


async def test_standings_and_results_are_paginated(harness):
    one, other = await register_player(harness), await register_player(harness)
    results = [await play_resigned_match(one, other) for _ in range(2)]
    standings = await collect_all_pages(harness, "GetStandings", "standings", ladder_id="duel")
    assert [item.rank for item in standings] == [0] * 6  # All are provisional, or have no game.
    assert standings == sorted(standings, key=lambda item: (not item.games, -item.rating.value))
    (own_standing,) = [item for item in standings if item.player.id == one.id]
    assert (
        own_standing.games,
        own_standing.wins,
        sum(item.wins for item in own_standing.factions),
    ) == (2, 2, 2)
    for filters in ({"player": one.name}, {"ladder_id": "duel"}):
        assert (
            await collect_all_pages(harness, "ListResults", "results", **filters) == results[::-1]
        )
    await assert_rpc_error(
        harness.grpc.call("GetStandings", page_token="1_nan_a"), "INVALID_REQUEST"
    )


async def test_whispers_are_in_a_record_only_for_the_operator(harness, tmp_path):
    game = await Game.start(harness.grpc, (A, B), rule_options=SHORT_GAME_RULES)
    await game.say(A, f"{A} extend # hello")
    await game.say(A, "psst", to=B)
    plain = await (await game.finish()).get_record()
    filters = {"with_names": True, "with_talk": True}
    public = (await game.call("GetRecord", A, **filters)).record
    full = (
        await harness.call_admin("ExportRecord", match_id=game.id, with_whispers=True, **filters)
    ).record
    assert [(r.text.count("# say"), r.text.count("psst")) for r in (plain, public, full)] == [
        (0, 0),
        (1, 0),
        (1, 1),
    ]
    (tmp_path / full.pack_file_name).write_text(full.pack_toml, encoding="utf-8")
    assert [line for line in full.text.splitlines() if line[:1] != "#"] == plain.text.splitlines()
    assert read_record(full.text, folder=tmp_path).match.over


async def test_export_from_a_live_store_returns_finished_matches_and_reports_unreadable_ones(
    harness,
):
    one, other = await register_player(harness, "One"), await register_player(harness, "Other")
    result = await play_resigned_match(one, other)
    await pair_players(one, other)
    await harness.advance_time(1)
    damaged = await (await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)).finish()
    where = "number = (SELECT number FROM matches WHERE id = ?)"
    await harness.store.transact([(f"UPDATE log SET entry = '' WHERE {where}", (damaged.id,))])
    exported, unreadable = [], []
    await asyncio.to_thread(export_matches, str(harness.path), exported.append, unreadable.append)
    assert ([item.result for item in exported], unreadable) == ([result], [damaged.id])
    assert ": One\n" in exported[0].record.text


def test_export_does_not_modify_a_store_of_an_older_release(tmp_path):
    released = Path(__file__).parents[2] / "releases" / "stores" / "0.1.0.sqlite"
    copy, exported = Path(shutil.copy(released, tmp_path)), []
    export_matches(str(copy), exported.append, exported.append)
    assert {min(seat.place for seat in item.result.seats) for item in exported} == {1}
    assert copy.read_bytes() == released.read_bytes()
