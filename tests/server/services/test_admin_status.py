"""`GetStatus`, `ListStuckMatches`, `ListCallers` and `AbortCallerMatches`."""

from tests.server.games import SHORT_GAME_RULES, A, B, Game
from tests.server.harness import EPOCH_MS
from tests.server.rpc.test_anonymous import PROXY_CONFIG, connect_via_proxy
from tests.support.ports import assert_rpc_error


async def test_stuck_matches_are_sorted_by_idle_time_ignoring_talk(harness):
    moving, later, longest = [await Game.start(harness.grpc) for _ in range(3)]
    await Game.create_lobby(harness.grpc)
    await harness.advance_time(5)
    await later.play(f"{A} first {B}")
    await harness.restart(moving, longest, downtime_seconds=700)
    await moving.play(f"{A} first {B}")
    await longest.say(A, "One moment.")

    stuck = await harness.call_admin("ListStuckMatches")
    actual = [(m.match.id, m.waiting, m.waiting_since.ToMilliseconds()) for m in stuck.matches]
    assert actual == [(longest.id, [A], EPOCH_MS), (later.id, [B], EPOCH_MS + 5_000)]
    stuck = await harness.call_admin("ListStuckMatches", idle_for={}, page_size=1)
    assert (len(stuck.matches), stuck.total) == (1, 3)


async def test_status_counts_matches_ended_in_the_last_hour(harness):
    await (await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)).finish()
    await harness.restart(downtime_seconds=3_601)
    await (await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)).finish()
    await (await Game.create_lobby(harness.grpc)).call("CancelMatch", "host")
    await Game.start(harness.grpc)
    status = await harness.call_admin("GetStatus")
    assert (status.lobbies, status.running, status.finished, status.aborted) == (0, 1, 2, 1)
    assert (status.finished_last_hour, status.aborted_last_hour) == (1, 1)
    assert status.free_bytes > 0 < status.store_bytes


async def test_list_callers_sorts_by_usage_and_a_callers_matches_can_be_aborted(start_server):
    harness = await start_server(limits={"anonymous_matches": 3}, **PROXY_CONFIG)
    heavy, light = (
        connect_via_proxy(harness, "2001:db8::1"),
        connect_via_proxy(harness, "192.0.2.1"),
    )
    games = [await Game.start(heavy), await Game.start(heavy), await Game.create_lobby(heavy)]
    await assert_rpc_error(Game.create_lobby(heavy))
    await games[0].watch()
    unaffected_game = await Game.start(light)

    listed = await harness.call_admin("ListCallers", page_size=2)
    first, second = listed.callers
    assert (first.caller, second.caller, listed.total) == ("2001:db8::/64", "192.0.2.1", 3)
    used = (first.lobbies, first.running, first.streams, first.requests, first.refused)
    assert used == (1, 2, 1, 11, 1)

    await harness.restart(unaffected_game, *games)
    for expected in (3, 0):
        assert (
            await harness.call_admin("AbortCallerMatches", caller=first.caller)
        ).aborted == expected
    assert [await game.get_state() for game in (*games, unaffected_game)] == ["aborted"] * 3 + [
        "running"
    ]
    await assert_rpc_error(harness.call_admin("AbortCallerMatches"), "INVALID_REQUEST")
