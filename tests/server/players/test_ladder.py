"""Entering a ladder, being paired, and what a match does to ratings."""

import asyncio

import pytest

from diktat.v1 import results_pb2
from diktat_server import rebuild_ratings
from tests.server.games import Game
from tests.server.harness import EPOCH_MS
from tests.server.players.player_clients import (
    build_game_from_tickets,
    create_ladder,
    get_standings,
    pair_players,
    play_resigned_match,
    play_until_end,
    register_player,
)
from tests.support.ports import assert_rpc_error
from tests.support.waiting import wait_until_async


async def run_pairing_round(harness):
    """Pair every entrant who can be paired now."""
    await harness.server.app.ladder.pool.pair_all()


async def list_player_matches(player):
    return [ticket.match for ticket in (await player.call("ListMyMatches")).tickets]


async def test_single_entrant_gets_house_bots_after_max_wait_and_only_the_anchor_rating_is_fixed(
    harness,
):
    await create_ladder(harness, 4, ladder_id="four")
    player = await register_player(harness)
    feed = await player.enter("four", max_matches=1)
    assert feed.items[0].entered.standing.rating.provisional
    await harness.advance_time(9.9)
    await run_pairing_round(harness)
    assert not await list_player_matches(player)
    await harness.advance_time(0.1)
    (ticket,) = (await feed.read_to_end()).all("ticket")
    assert sum(seat.HasField("house_bot") for seat in ticket.match.seats) == 3
    game = build_game_from_tickets(harness, ticket)
    await assert_rpc_error(game.call("GetResult"), "NOT_OVER")
    await play_until_end(game, ticket.seat)

    result = (await game.call("GetResult")).result
    assert (result.rated, result.ladder_id) == (True, "four")
    by_score = sorted(result.seats, key=lambda seat: (-seat.vp, -seat.pp))
    assert [seat.place for seat in by_score] == sorted(seat.place for seat in by_score)
    assert {s.seat for s in result.seats if s.place == 1} == set((await game.get_info()).winners)
    for seat in result.seats:
        assert (seat.after == seat.before) == (seat.name == "heuristic")
    house = (await harness.grpc.call("GetStandings", ladder_id="four")).house_bots
    assert {bot.player.name for bot in house} == {"diplomat", "search", "heuristic", "random"}
    assert sum(bot.games for bot in house) == 3
    assert await harness.read_metric("diktat_ladder_results_total", outcome="rated") == 1


async def test_two_seats_of_one_owner_never_share_a_match(harness):
    owner = await register_player(harness)
    players = [
        owner,
        await register_player(harness, owner=owner),
        await register_player(harness, owner=owner),
    ]
    feeds = [await item.enter("duel", at_once=2, max_matches=2) for item in players]
    await run_pairing_round(harness)
    assert not await list_player_matches(owner)
    await harness.advance_time(10)
    tickets = [ticket for feed in feeds for ticket in (await feed.read_to_end()).all("ticket")]
    assert len({ticket.match.id for ticket in tickets}) == 6


async def test_entry_enforces_at_once_and_max_matches_across_resumes_and_restarts(harness):
    bot, rival = await register_player(harness), await register_player(harness)
    entry = {"request_id": "entry", "at_once": 2, "max_matches": 3}
    feed, _ = await bot.enter("duel", **entry), await rival.enter("duel", at_once=5)
    first, second = await feed.next("ticket"), await feed.next("ticket")
    await run_pairing_round(harness)
    assert len(await list_player_matches(bot)) == 2
    await harness.call_admin("AbortMatch", match_id=first.match.id)
    third = await feed.next("ticket")
    await harness.call_admin("AbortMatch", match_id=third.match.id)

    await harness.restart()
    await rival.enter("duel", at_once=5)
    resumed = await bot.enter("duel", after_cursor=feed.items[2].cursor, **entry)
    received_tickets = [
        (ticket.match.id, ticket.seat_token)
        for ticket in (await resumed.read_to_end()).all("ticket")
    ]
    assert received_tickets == [(ticket.match.id, ticket.seat_token) for ticket in (second, third)]
    result = (await bot.call("GetResult", match_id=first.match.id)).result
    assert (result.rated, result.unrated_reason) == (False, results_pb2.UNRATED_REASON_ABORTED)


async def test_resigned_match_does_not_count_towards_a_new_entry(harness):
    resigned_player, other = await register_player(harness), await register_player(harness)
    game = await pair_players(resigned_player, other)
    await game.call("Resign", next(iter(game.tokens)))
    await harness.call_admin("UpdateLadder", ladder_id="duel", max_wait={})
    feed = await resigned_player.enter("duel", at_once=2, max_matches=1)
    (ticket,) = (await feed.read_to_end()).all("ticket")
    assert ticket.match.id != game.id


@pytest.mark.parametrize("exit_method", ["closes", "leaves"])
async def test_disconnected_or_departed_entrant_is_not_paired(harness, exit_method):
    departed_player, other = await register_player(harness), await register_player(harness)
    feed = await departed_player.enter("duel")
    if exit_method == "leaves":
        await departed_player.call("LeaveLadder", ladder_id="duel")
    await (feed.read_to_end() if exit_method == "leaves" else feed.close())
    await harness.wait_for_metric(0, "diktat_ladder_entrants")
    await other.enter("duel")
    await run_pairing_round(harness)
    assert not await list_player_matches(other)


async def test_second_entry_stream_replaces_the_first_and_an_idle_stream_sends_heartbeats(harness):
    await harness.restart(heartbeat=0.05)
    player = await register_player(harness)
    first, second = await player.enter(), await player.enter()
    await assert_rpc_error(first.read_to_end(), "REPLACED")
    assert (await second.next("heartbeat")).time.ToMilliseconds() == EPOCH_MS


async def test_timed_out_player_places_last_and_drops_out_until_a_new_entry(harness):
    await create_ladder(
        harness,
        ladder_id="quick",
        pack_toml="",
        pack_id="fixture",
        time_limit={"seconds": 1},
        max_wait={},
    )
    bot = await register_player(harness)
    feed = await bot.enter("quick", request_id="entry")
    game = build_game_from_tickets(harness, await feed.next("ticket"))

    async def is_over():
        await harness.advance_time(1)
        return await game.get_state() == "finished"

    await wait_until_async(is_over)
    await assert_rpc_error(feed.read_to_end(), "DROPPED_OUT")
    (seat,) = [s for s in (await game.call("GetResult")).result.seats if s.player_id == bot.id]
    assert (seat.place, seat.forfeited, seat.after.value < seat.before.value) == (2, True, True)
    await assert_rpc_error(
        (await bot.enter("quick", request_id="entry")).read_to_end(), "DROPPED_OUT"
    )
    assert len(await list_player_matches(bot)) == 1
    await (await bot.enter("quick", request_id="another")).next("ticket")


async def test_results_and_ratings_survive_a_purge_and_a_rebuild_reproduces_them(harness):
    await harness.restart(keep_finished=0.01)
    first, second, third = [
        await register_player(harness, name) for name in ("First", "Second", "Third")
    ]
    for winner, loser in [(first, second), (second, third), (first, third)]:
        await play_resigned_match(winner, loser)
        await harness.advance_time(10)

    async def is_purged():
        return not (await harness.grpc.call("ListMatches")).matches

    await wait_until_async(is_purged)
    before = await get_standings(harness), await harness.grpc.call("ListResults", ladder_id="duel")
    assert [name for name, *_ in before[0] if name[0].isupper()] == ["First", "Second", "Third"]
    assert len(before[1].results) == 3
    await harness.store.transact([("UPDATE ratings SET mu = 1", ())])
    assert await asyncio.to_thread(rebuild_ratings, str(harness.path)) == {"main": 0, "duel": 3}
    assert (
        await get_standings(harness),
        await harness.grpc.call("ListResults", ladder_id="duel"),
    ) == before
    newest = before[1].results[0]
    assert (await harness.grpc.call("GetResult", match_id=newest.match_id)).result == newest


async def test_a_match_is_not_erased_before_it_has_its_result(harness):
    game = await pair_players(await register_player(harness), await register_player(harness))
    async with harness.server.app.ladder.settler._lock:
        await game.finish()
        assert await harness.store.purge(2 * EPOCH_MS, 10) == []
    assert (await game.call("GetResult")).result.rated
    assert await harness.store.purge(2 * EPOCH_MS, 10) == [game.id]


async def test_voiding_a_match_removes_its_effect_on_ratings(harness):
    one, other = await register_player(harness), await register_player(harness)
    voided_result = await play_resigned_match(other, one)
    await harness.advance_time(10)
    await play_resigned_match(one, other)
    voided = (await harness.call_admin("VoidMatch", match_id=voided_result.match_id)).result
    assert voided.unrated_reason == results_pb2.UNRATED_REASON_VOIDED
    winner = min(voided_result.seats, key=lambda seat: seat.place)
    assert await one.get_rating() == pytest.approx(winner.after.value, abs=0.01)
    await assert_rpc_error(
        harness.call_admin("VoidMatch", match_id=(await Game.start(harness.grpc)).id),
        "MATCH_NOT_FOUND",
    )


async def test_league_enforces_its_pack_invitation_and_end_time(harness):
    owner, member = await register_player(harness), await register_player(harness)
    end = {"seconds": EPOCH_MS // 1000 + 5}
    fields = {"ladder_id": "Club", "pack_id": "fixture", "by_invitation": True, "end_time": end}
    league = await owner.call("CreateLadder", **fields)
    assert await owner.call("CreateLadder", **fields) == league
    await assert_rpc_error(member.call("CreateLadder", **fields), "NAME_TAKEN")
    await assert_rpc_error(
        member.call("CreateLadder", ladder_id="own", pack_toml="["), "INVALID_SETUP"
    )
    assert (await owner.call("GetLadder", ladder_id="club")).invitation == league.invitation
    assert not (await member.call("GetLadder", ladder_id="club")).invitation
    assert league.invitation not in str(await member.call("ListLadders"))

    await assert_rpc_error(member.enter("club"), "INVITATION_REQUIRED")
    await member.enter("club", invitation=league.invitation)
    feed = await member.enter("club")
    await harness.advance_time(10)
    assert not (await feed.read_to_end()).all("ticket")
    await assert_rpc_error(member.enter("club"), "LADDER_ENDED")
    assert [item.id for item in (await member.call("ListLadders")).ladders] == ["duel", "main"]
    await assert_rpc_error(member.enter("nowhere"), "LADDER_NOT_FOUND")


async def test_a_rematch_of_a_rated_match_is_not_rated(harness):
    game = await (
        await pair_players(await register_player(harness), await register_player(harness))
    ).finish()
    assert not (await game.call("Rematch", next(iter(game.tokens)))).ticket.match.ladder_id


async def test_ladder_entry_respects_the_anonymous_matches_limit(start_server):
    harness = await start_server(trusted_callers=[], limits={"anonymous_matches": 3})
    one, other = await register_player(harness), await register_player(harness)
    await one.enter(at_once=2)
    failure = await assert_rpc_error(other.enter(at_once=2), "LIMIT_REACHED")
    assert failure.facts["limit"] == "anonymous_matches"
