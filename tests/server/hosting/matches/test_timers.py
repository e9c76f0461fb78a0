"""Timeouts, handovers to house bots, outages and expiry, as docs/clocks.md specifies them."""

import pytest

from diktat.v1 import table_events_pb2 as events
from diktat_server.match.scheduled_tasks import is_stored_deadline_valid
from tests.server.games import (
    FIXTURE_PACK,
    MOVES_UNTIL_BID,
    SHORT_GAME_RULES,
    A,
    B,
    C,
    D,
    Game,
    get_cursors,
    get_event_kinds,
)
from tests.server.harness import EPOCH_MS
from tests.support.ports import RpcFailure, assert_rpc_error, capture_rpc_result
from tests.support.waiting import wait_until_async

TEN_SECONDS = {"seconds": 10}
SLOW_BOT_PACE = {"seconds": 5}


def get_deadline_seconds(update):
    """Return the deadline of `update`, in seconds since the test began."""
    return (update.deadline.ToMilliseconds() - EPOCH_MS) / 1000


async def find_updates(game, kind, viewer=""):
    """Return the updates of `viewer` that contain an event of `kind`."""
    return [update for update in await game.get_history(viewer) if kind in get_event_kinds(update)]


async def test_timeout_plays_default_action_and_notifies_every_viewer(harness):
    game = await Game.start(harness.grpc, time_limit=TEN_SECONDS)
    await harness.advance_time(9.999)
    await game.act(A, f"first {B}")
    prompt_update = await game.get_update(B)
    assert (
        get_deadline_seconds(prompt_update)
        == get_deadline_seconds(prompt_update.prompt)
        == get_deadline_seconds(await game.get_update())
        == 19.999
    )

    await harness.advance_time(10)
    for viewer in (B, C, ""):
        update = await (await game.watch(viewer)).read_until_event("timed_out")
        assert get_event_kinds(update) == ["timed_out", "influence_extended"]
        assert (update.cursor, update.events[0].timed_out.seat, get_deadline_seconds(update)) == (
            3,
            B,
            29.999,
        )
    await assert_rpc_error(game.act(B, "extend", prompt_id=prompt_update.prompt.id), "STALE_PROMPT")


async def test_a_match_without_a_clock_has_no_deadline(harness):
    now = await (await Game.start(harness.grpc)).get_update(A)
    assert not now.HasField("deadline")
    assert not now.prompt.HasField("deadline")


async def test_talk_offers_and_trades_extend_no_clock(harness):
    game = await Game.start(harness.grpc, time_limit=TEN_SECONDS)
    await harness.advance_time(5)
    await game.say(A, "wait")
    await game.act(A, f"offer {B} give administrator get nothing")
    (offer,) = (await game.get_update(B)).view.offers
    await game.act(B, {"accept": {"seat": A, "offer_id": offer.offer_id}})
    assert {get_deadline_seconds(update) for update in await game.get_history(B)} == {10}
    await harness.advance_time(5)
    assert (await (await game.watch()).read_until_event("timed_out")).events[0].timed_out.seat == B


async def test_bidders_share_deadline_and_timed_out_bidders_bid_zero(harness):
    games = [
        await Game.start(harness.grpc, time_limit=TEN_SECONDS, rule_options=SHORT_GAME_RULES)
        for _ in range(2)
    ]
    for game in games:
        await game.play(MOVES_UNTIL_BID)
    await harness.advance_time(5)
    assert get_deadline_seconds((await games[0].get_history())[-1]) == 10
    await games[0].act(B, "bid 1")
    await harness.advance_time(5)
    for game, bid in zip(games, (1, 0), strict=True):
        await (await game.watch()).read_until_event("bids_shown")
        assert len(await find_updates(game, "timed_out")) == 2 - bid
        assert {f"{A} bid 0", f"{B} bid {bid}"} < set(
            await (await game.finish()).get_recorded_actions()
        )


async def force_timeout(harness, game, stream, seat):
    """Play default actions until `seat` is prompted, and then let its deadline pass."""
    while (waiting := (await game.get_update()).view.waiting[0]) != seat:
        await game.act(waiting, (await game.get_update(waiting)).prompt.choices.default_action)
    await harness.advance_time(10)
    await stream.read_until_event("timed_out")


async def test_three_consecutive_timeouts_cause_reclaimable_handover(harness):
    game = await Game.start(harness.grpc, (A, B), time_limit=TEN_SECONDS, bot_pace=SLOW_BOT_PACE)
    stream = await game.watch(B)
    for _ in range(2):
        await force_timeout(harness, game, stream, B)
    await game.play(f"{A} extend; {B} extend")
    for _ in range(3):
        assert not (await game.get_info()).seats[1].house_bot
        await force_timeout(harness, game, stream, B)
        await game.say(B, "Talk is no move.")

    handover = (await stream.read_until_event("seat_handed_to_bot")).events[0].seat_handed_to_bot
    assert (handover.seat, handover.reason) == (B, events.HANDOVER_REASON_TIMEOUTS)
    assert (await stream.next("match")).seats[1].reclaimable
    await game.act(A, "extend")
    await assert_rpc_error(game.act(B, "extend"), "SEAT_HELD_BY_BOT")
    await harness.restart(game)
    for _ in range(2):
        assert not (await game.call("ReclaimSeat", B)).match.seats[1].house_bot
    await game.act(B, "extend")
    assert len(await find_updates(game, "seat_reclaimed")) == 1


async def test_bots_finish_match_after_every_player_times_out(harness):
    game = await Game.start(
        harness.grpc, (A, B), time_limit={"seconds": 1}, rule_options={"cycles": 1}
    )

    async def advance_and_check_finished():
        await harness.advance_time(1)
        return await game.get_state() == "finished"

    await wait_until_async(advance_and_check_finished)
    assert len(await find_updates(game, "timed_out")) == 6
    assert len(await find_updates(game, "seat_handed_to_bot")) == 2


async def test_resigned_player_can_watch_but_cannot_reclaim_seat(harness):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    stream = await game.watch(A)
    for _ in range(2):
        seat = (await game.call("Resign", A)).match.seats[0]
        assert (seat.house_bot, seat.reclaimable) == ("heuristic", False)
    await stream.read_until_event("first_named")
    await assert_rpc_error(game.call("ReclaimSeat", A), "SEAT_GIVEN_UP")
    await assert_rpc_error(game.act(A, "extend"), "SEAT_GIVEN_UP")
    await assert_rpc_error(game.say(A, "hello"), "SEAT_GIVEN_UP")
    for seat in (B, C):
        await game.call("Resign", seat)
    assert "game_ended" in get_event_kinds((await stream.read_to_end()).updates[-1])
    assert len(await find_updates(game, "seat_handed_to_bot")) == 3


async def test_bot_pace_delays_moves_but_not_offer_replies(harness):
    game = await Game.start(harness.grpc, (B,), bots={A: "heuristic"}, bot_pace={"seconds": 2})
    stream = await game.watch(B)
    await harness.advance_time(1.999)
    await game.act(B, f"offer {A} give nothing get pp:3")
    await stream.read_until_event("offer_closed")
    assert (await game.get_update()).cursor == 1
    await harness.advance_time(0.001)
    await stream.read_until_event("first_named")


async def test_deadline_survives_short_restart_and_fires_without_request(harness):
    game = await Game.start(harness.grpc, time_limit={"seconds": 30})
    await harness.restart(game, downtime_seconds=4)
    await harness.advance_time(28)
    await wait_until_async(lambda: harness.get_logs("choice timed out"))
    first, second = await game.get_history()
    assert (get_deadline_seconds(first), get_event_kinds(second)) == (
        30,
        ["timed_out", "first_named"],
    )


@pytest.mark.parametrize("elapsed_seconds", [1, 14, 16, 29])
async def test_second_move_deadline_fires_after_restart_without_request(harness, elapsed_seconds):
    """The store may still hold the first move's deadline."""
    game = await Game.start(harness.grpc, time_limit={"seconds": 30})
    await harness.advance_time(elapsed_seconds)
    await game.act(A, f"first {B}")
    await harness.restart(game, downtime_seconds=1)
    await harness.advance_time(28)
    assert not harness.get_logs("choice timed out")
    await harness.advance_time(3)
    await wait_until_async(lambda: harness.get_logs("choice timed out"))
    assert [line["seat"] for line in harness.get_logs("choice timed out")] == [B]


@pytest.mark.parametrize(
    ("stored_due_at", "expected"),
    [(0, False), (130, False), (131, True), (160, True), (161, False)],
)
def test_stored_deadline_is_valid_only_in_second_half_of_interval(stored_due_at, expected):
    assert is_stored_deadline_valid(stored_due_at, due_at=160, now=100) is expected


async def test_pending_bot_move_is_made_once_after_restart(harness):
    game = await Game.start(harness.grpc, (B,), bots={A: "random"}, bot_pace=SLOW_BOT_PACE)
    await harness.restart(game, downtime_seconds=3600)
    await wait_until_async(lambda: harness.get_logs("action"))
    assert [get_event_kinds(update) for update in (await game.get_history())[1:]] == [
        ["first_named"]
    ]


@pytest.mark.parametrize("down_for", [6, 9.9, 11, 86_400])
async def test_deadline_within_outage_grace_period_is_reset(harness, down_for):
    game = await Game.start(harness.grpc, time_limit=TEN_SECONDS)
    await harness.restart(game, downtime_seconds=down_for)
    stream = await game.watch(A)
    update = await stream.read_until_event("clock_restarted")
    assert (update.cursor, update.prompt.id, get_deadline_seconds(update)) == (2, 1, down_for + 10)
    await harness.advance_time(10)
    assert (await stream.read_until_event("timed_out")).cursor == 3


async def test_short_outage_preserves_grace_period_of_earlier_long_outage(harness):
    game = await Game.start(harness.grpc, time_limit={"seconds": 100})
    await harness.restart(downtime_seconds=80)
    await harness.advance_time(5)
    await harness.restart(game, downtime_seconds=1)
    stream = await game.watch()
    await harness.advance_time(14)
    assert get_event_kinds((await stream.read_through_cursor(2))[1]) == ["clock_restarted"]


async def test_startup_loads_only_due_matches(harness):
    idle = [await Game.start(harness.grpc, time_limit={"seconds": 86_400}) for _ in range(3)]
    short_game = await Game.start(harness.grpc, time_limit=TEN_SECONDS)
    await harness.restart(short_game, *idle, downtime_seconds=3600)
    await wait_until_async(
        lambda: any(line["by"] == "clockrestarted" for line in harness.get_logs("match changed"))
    )
    assert harness.store.read_count == 1
    assert get_deadline_seconds(await idle[0].get_update()) == 86_400


async def test_server_stall_restarts_clock_instead_of_timing_out(harness):
    game = await Game.start(harness.grpc, time_limit=TEN_SECONDS)
    stream = await game.watch()
    harness.clock.advance(60)
    update = (await stream.read_through_cursor(2))[1]
    assert (get_event_kinds(update), get_deadline_seconds(update)) == (["clock_restarted"], 70)


async def test_store_outage_restarts_clock_instead_of_timing_out(harness):
    harness.expected_errors = {"the store is failing"}
    game = await Game.start(harness.grpc, time_limit={"seconds": 1})
    stream = await game.watch()
    harness.store.down = True
    await assert_rpc_error(game.act(A, f"first {A}"), "STORE_UNAVAILABLE")
    harness.store.down = False
    await harness.advance_time(1)
    assert get_event_kinds((await stream.read_through_cursor(2))[1]) == ["clock_restarted"]


async def test_backward_clock_jump_after_outage_restarts_clock_at_most_once(harness):
    await harness.restart(downtime_seconds=3600)
    harness.clock.advance(-1800)
    game = await Game.start(harness.grpc, time_limit=TEN_SECONDS)
    for _ in range(5):
        await game.say(B, "Any news?")
    assert len(await find_updates(game, "clock_restarted")) <= 1
    await harness.advance_time(10)
    await (await game.watch()).read_until_event("timed_out")


async def test_deadline_fires_in_evicted_match(start_server):
    harness = await start_server(unload_after=0.05)
    game = await Game.start(harness.grpc, time_limit=TEN_SECONDS)
    await wait_until_async(lambda: not harness.clock.timers)
    await harness.advance_time(12)
    await wait_until_async(lambda: harness.get_logs("choice timed out"))
    assert get_cursors(await find_updates(game, "timed_out")) == [2]


async def test_abandoned_lobbies_and_matches_expire_despite_talk(start_server):
    harness = await start_server(lobby_expiry=10, match_expiry=20)
    lobby, idle, played = (
        await Game.create_lobby(harness.grpc),
        *[await Game.start(harness.grpc) for _ in "12"],
    )
    streams = [await lobby.watch(), await idle.watch(A)]
    await harness.advance_time(9)
    await lobby.join(A)
    await idle.say(A, "Still here.")
    await played.act(A, f"first {A}")
    await harness.advance_time(11)

    for stream in streams:
        assert (await stream.read_to_end()).items[
            -1
        ].match.abort_reason == events.ABORT_REASON_ABANDONED
    last = streams[1].updates[-1]
    assert (get_event_kinds(last), last.HasField("prompt")) == (["match_aborted"], False)
    await assert_rpc_error(idle.act(A, f"first {A}", prompt_id=1), "GAME_OVER")
    assert await idle.get_recorded_actions() == []
    await played.act(A, "extend")


async def test_outage_postpones_expiry(start_server):
    harness = await start_server(lobby_expiry=10, match_expiry=10)
    lobby, game = await Game.create_lobby(harness.grpc), await Game.start(harness.grpc)
    await harness.restart(lobby, game, downtime_seconds=20)
    streams = [await lobby.watch(), await game.watch()]
    await harness.advance_time(19)
    await lobby.join(A)
    await game.say(A, "We are back.")
    await harness.advance_time(1)
    for stream in streams:
        assert (await stream.read_to_end()).items[
            -1
        ].match.abort_reason == events.ABORT_REASON_ABANDONED


async def is_erased(game):
    response = await capture_rpc_result(game.get_info())
    return isinstance(response, RpcFailure) and response.reason == "MATCH_NOT_FOUND"


async def test_ended_match_is_purged_after_retention_period(start_server):
    harness = await start_server(keep_finished=60)
    old = await (await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)).finish()
    running, recent = await Game.start(harness.grpc), await Game.create_lobby(harness.grpc)
    harness.clock.advance(30)
    await recent.call("CancelMatch", "host")
    await harness.restart(old, running, recent, downtime_seconds=31)
    await wait_until_async(lambda: is_erased(old))
    assert [await recent.get_state(), await running.get_state()] == ["aborted", "running"]

    await harness.restart(recent, downtime_seconds=3600, keep_finished=None)
    await Game.create_lobby(harness.grpc)
    assert await recent.get_state() == "aborted"


async def test_match_that_ends_at_creation_is_purged(start_server, tmp_path):
    pack = tmp_path / "head-start.toml"
    text = FIXTURE_PACK.read_text(encoding="utf-8")
    pack.write_text(text.replace("{ citizen = 2 }", "{ vp = 1 }", 1), encoding="utf-8")
    harness = await start_server(keep_finished=60, packs=[str(pack)])
    options = {"sudden_death": True, "victory_vp": 1}
    game = await Game.start(harness.grpc, (), bots={A: "random", D: "random"}, rule_options=options)
    assert (await game.get_info()).winners == [D]
    await harness.restart(game, downtime_seconds=61)
    await wait_until_async(lambda: is_erased(game))
