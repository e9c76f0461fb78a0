"""A match with forfeits has one result, which every RPC, record and export reports."""

import asyncio

import pytest

from diktat_engine import SPECTATOR
from diktat_engine.packs import load_pack
from diktat_engine.records import Replay
from diktat_server import export_matches
from diktat_wire.replays import replay_updates
from tests.server.games import SHORT_GAME_RULES, Game
from tests.server.players.player_clients import (
    SHORT_PACK,
    build_game_from_tickets,
    create_ladder,
    play_until_end,
    register_player,
)
from tests.support.waiting import wait_until_async

SEATS = [faction.id for faction in load_pack("velvet").factions][:3]


async def start_velvet_match(harness, **settings):
    return await Game.start(
        harness.grpc, SEATS, pack_id="velvet", rule_options=SHORT_GAME_RULES, **settings
    )


async def wait_until_finished(harness, game):
    """Advance the clock past each house bot's `bot_pace` until the match has finished."""

    async def is_finished():
        await harness.advance_time(1)
        return await game.get_state() == "finished"

    await wait_until_async(is_finished, "the match to finish")


async def resign_in_order(harness, game, seats):
    for seat in seats:
        await game.call("Resign", seat)
    await wait_until_finished(harness, game)


async def get_listed_winners(harness, game):
    [info] = [m for m in (await harness.grpc.call("ListMatches")).matches if m.id == game.id]
    return info.winners


async def get_places(game):
    result = (await game.call("GetResult")).result
    return {seat.seat: (seat.place, seat.forfeited) for seat in result.seats}


async def lose_and_reclaim_seat(harness, game, seat, time_limit):
    """Let `seat` time out until a house bot takes it, while the others play, and reclaim it."""

    async def is_reclaimable():
        if any(info.reclaimable for info in (await game.get_info()).seats):
            return True
        waiting = (await game.get_update()).view.waiting[0]
        if waiting == seat:
            cursor = (await game.get_update()).cursor
            await harness.advance_time(time_limit)

            async def has_timed_out():
                return (await game.get_update()).cursor > cursor

            await wait_until_async(has_timed_out, "the timeout")
        else:
            await game.act(waiting, (await game.get_update(waiting)).prompt.choices.default_action)
        return False

    await wait_until_async(is_reclaimable, "the handover")
    await game.call("ReclaimSeat", seat)


@pytest.mark.parametrize("order", [SEATS, SEATS[::-1]], ids=["clockwise", "reversed"])
async def test_all_apis_report_the_last_seat_to_forfeit_as_winner(harness, order):
    game = await start_velvet_match(harness, bot_pace={"seconds": 1})
    feed = await game.watch(order[0])
    await resign_in_order(harness, game, order)
    winner = order[-1]
    assert await get_places(game) == {seat: (3 - i, True) for i, seat in enumerate(order)}
    assert (await game.get_info()).winners == await get_listed_winners(harness, game) == [winner]

    live = (await feed.read_to_end()).updates[-1]
    record = await game.get_record()
    assert record.text.endswith(f"# place 3 {order[0]}: forfeited\n")
    poll = await game.call("Poll", order[0], after_cursor=live.cursor - 1)
    assert f"won by {winner}." in poll.text.situation
    assert f" {winner.title()} wins." in poll.text.happened
    assert poll.text.happened.count("(forfeited)") == 3
    await harness.restart(game)
    last_updates = [
        live,
        poll.update,
        (await game.get_history())[-1],
        (await game.replay(everything=True))[-1],
        list(replay_updates(Replay(record.text), SPECTATOR))[-1],
    ]
    for update in last_updates:
        result = update.events[-1].game_ended
        assert (update.view.winners, result.winners, result.forfeits) == ([winner], [winner], order)
    assert (await game.get_update()).view.winners == [winner]
    await game.call("Poll", order[0], after_cursor=live.cursor, after_tag=live.tag)

    exported = []
    await asyncio.to_thread(export_matches, str(harness.path), exported.append, exported.append)
    [match] = exported
    assert match.info.winners == [s.seat for s in match.result.seats if s.place == 1] == [winner]


async def test_a_resigned_seat_loses_whatever_its_score(harness):
    game = await Game.start(harness.grpc, SEATS[:2], pack_id="velvet", rule_options={"cycles": 2})
    await game.call("Resign", SEATS[0])
    await play_until_end(game, SEATS[1])
    resigned, remaining = (await game.call("GetResult")).result.seats
    assert resigned.vp > remaining.vp
    assert await get_places(game) == {SEATS[0]: (2, True), SEATS[1]: (1, False)}
    assert await get_listed_winners(harness, game) == [SEATS[1]]


async def test_reclaiming_a_seat_cancels_the_forfeit_in_a_casual_match(harness):
    settings = {"time_limit": {"seconds": 5}, "bot_pace": {"seconds": 5}}
    game = await Game.start(
        harness.grpc, SEATS, pack_id="velvet", rule_options={"cycles": 1}, **settings
    )
    await lose_and_reclaim_seat(harness, game, SEATS[0], time_limit=5)
    await game.finish()
    assert [forfeited for _, forfeited in (await get_places(game)).values()] == [False] * 3
    assert "# place" not in (await game.get_record()).text


async def test_reclaiming_a_seat_keeps_the_forfeit_in_a_ladder_match(harness):
    pack_toml = SHORT_PACK.replace("manoeuvre_pawns = 1", "manoeuvre_pawns = 5")
    await create_ladder(harness, ladder_id="timed", pack_toml=pack_toml, time_limit={"seconds": 5})
    feeds = [await (await register_player(harness)).enter("timed", max_matches=1) for _ in range(2)]
    game = build_game_from_tickets(harness, *[await feed.next("ticket") for feed in feeds])
    absent, present = game.tokens
    await lose_and_reclaim_seat(harness, game, absent, time_limit=5)
    await game.finish()
    assert await get_places(game) == {absent: (2, True), present: (1, False)}
    assert (await game.get_info()).winners == [present]
