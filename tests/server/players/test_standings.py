"""Who has a rank in a ladder's standings, and in which order they are listed."""

import math

from diktat_server.players.ratings import PROVISIONAL_SIGMA
from diktat_server.store.ratings import RatingRow, build_initial_rating_upserts
from tests.server.players.player_clients import register_player

ONE_GAME = {"faction": (1, 0)}


async def list_all_standings(harness, page_size):
    standings, page_token = [], ""
    while True:
        fields = {"ladder_id": "duel", "page_size": page_size, "page_token": page_token}
        page = await harness.grpc.call("GetStandings", **fields)
        standings += page.standings
        if not (page_token := page.next_page_token):
            return standings


async def test_provisional_players_and_bots_with_no_games_follow_the_ranked_players(harness):
    skills = {
        "Latecomer": (2500.0, math.nextafter(PROVISIONAL_SIGMA, math.inf)),
        "First": (1400.0, PROVISIONAL_SIGMA),
        "Banned": (1350.0, 50.0),
        "Second": (1300.0, 50.0),
        "Beginner": (-10.5, 250.0),
    }
    for name, skill in skills.items():
        ratings = {(await register_player(harness, name)).id: RatingRow(*skill, ONE_GAME)}
        await harness.store.transact(list(build_initial_rating_upserts("duel", ratings)))
    await harness.call_admin("BanPlayer", player="Banned")

    standings = await list_all_standings(harness, 100)
    assert [row.rank for row in standings] == [1, 2] + [0] * 6
    names = [row.player.name for row in standings]
    assert names[:4] == ["First", "Second", "Latecomer", "Beginner"]
    assert set(names[4:]) == {"diplomat", "search", "heuristic", "random"}
    assert [row.rating.provisional for row in standings[:3]] == [False, False, True]
    for page_size in (1, 2, 3):
        assert await list_all_standings(harness, page_size) == standings


async def test_a_page_of_standings_is_read_from_an_index_without_sorting(start_server, monkeypatch):
    harness, plans = await start_server(), []
    query = harness.store.query

    async def explain_and_query(sql, *values):
        if "ORDER BY mu" in sql:
            plans.append(str(await query(f"EXPLAIN QUERY PLAN {sql}", *values)))
        return await query(sql, *values)

    monkeypatch.setattr(harness.store, "query", explain_and_query)
    await harness.grpc.call("GetStandings")
    for plan, index in zip(plans, ["ratings_ranked", "ratings_unranked"], strict=True):
        assert index in plan
        assert "TEMP B-TREE" not in plan
