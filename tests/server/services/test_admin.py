from diktat.v1 import table_events_pb2 as events
from diktat.v1.match_pb2 import MATCH_STATE_LOBBY
from tests.server.games import MOVES_UNTIL_BID, SHORT_GAME_RULES, A, B, C, D, Game, get_event_kinds
from tests.server.harness import ADMIN_TOKEN, EPOCH_MS
from tests.server.rpc_requests import RPC_SPECS, build_valid_request, call_rpc
from tests.support.ports import assert_rpc_error

ADMIN_RPCS = [name for name, rpc in RPC_SPECS.items() if rpc.required_role == "admin"]


async def test_list_all_matches_includes_unlisted_matches(harness):
    lobby = await Game.create_lobby(harness.grpc, unlisted=True)
    harness.clock.advance(1)
    game = await Game.start(harness.grpc)
    first = await harness.call_admin("ListAllMatches", page_size=1)
    second = await harness.call_admin("ListAllMatches", page_token=first.next_page_token)
    assert [*first.matches, *second.matches] == [await game.get_info(), await lobby.get_info()]
    assert await harness.call_admin("ListAllMatches", state=MATCH_STATE_LOBBY) == second
    assert lobby.invitation not in str(second)


async def test_inspect_match_reports_waiting_and_connected_seats(harness):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES, time_limit={"seconds": 30})
    await harness.advance_time(1)
    await game.play(MOVES_UNTIL_BID)
    await harness.advance_time(1)
    await game.say(A, "Thinking.")
    await game.watch(C)
    inspection = await harness.call_admin("InspectMatch", match_id=game.id)
    assert (sorted(inspection.waiting), inspection.connected) == ([A, B], [C])
    assert inspection.waiting_since.ToMilliseconds() == EPOCH_MS + 1000
    assert inspection.deadline.ToMilliseconds() == EPOCH_MS + 31_000
    assert not (
        await harness.call_admin(
            "InspectMatch", match_id=(await Game.create_lobby(harness.grpc)).id
        )
    ).waiting


async def test_hand_seat_to_bot_is_permanent_and_idempotent(harness):
    game = await Game.start(harness.grpc)
    feed = await game.watch(B)
    for _ in range(2):
        await harness.call_admin("HandSeatToBot", match_id=game.id, seat=A, bot="random")
    handover = (await feed.read_until_event("seat_handed_to_bot")).events[0].seat_handed_to_bot
    assert (handover.seat, handover.bot, handover.reason) == (
        A,
        "random",
        events.HANDOVER_REASON_OPERATOR,
    )
    assert get_event_kinds(await feed.next("update")) == ["first_named"]
    await assert_rpc_error(game.call("ReclaimSeat", A), "SEAT_GIVEN_UP")
    await assert_rpc_error(
        harness.call_admin("HandSeatToBot", match_id=game.id, seat=D), "UNKNOWN_SEAT"
    )
    await assert_rpc_error(
        harness.call_admin("HandSeatToBot", match_id=game.id, seat=B, bot="x"), "BOT_NOT_FOUND"
    )


async def test_export_record_requires_an_ended_match(harness):
    game = await Game.start(harness.grpc, unlisted=True)
    await game.act(A, f"first {B}")
    feed = await game.watch(B)
    await assert_rpc_error(harness.call_admin("ExportRecord", match_id=game.id), "NOT_OVER")
    for _ in range(2):
        aborted = await harness.call_admin("AbortMatch", match_id=game.id)
    assert (await feed.read_to_end()).items[-1].match == aborted.match
    assert aborted.match.abort_reason == events.ABORT_REASON_OPERATOR
    assert (
        await harness.call_admin("ExportRecord", match_id=game.id)
    ).record == await game.get_record()
    assert await game.get_recorded_actions() == [f"{A} first {B}"]

    finished = await (await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)).finish()
    await assert_rpc_error(harness.call_admin("AbortMatch", match_id=finished.id), "GAME_OVER")


async def test_delete_match_is_permanent_and_notifies_its_streams(harness):
    game = await Game.start(harness.grpc)
    feed = await game.watch(A)
    await harness.call_admin("DeleteMatch", match_id=game.id)
    await feed.read_until_event("match_aborted")
    for _ in range(2):
        await assert_rpc_error(game.get_update(A), "MATCH_NOT_FOUND")
        await assert_rpc_error(
            harness.call_admin("DeleteMatch", match_id=game.id), "MATCH_NOT_FOUND"
        )
        await harness.restart(game)


async def test_accepted_and_rejected_admin_calls_are_logged(harness):
    game = await Game.start(harness.grpc)
    for name in ADMIN_RPCS:
        for token in ("wrong", ADMIN_TOKEN):
            await call_rpc(harness.grpc, name, build_valid_request(name, game.id), token)
    for event in ("admin call", "admin call refused"):
        assert [line["method"] for line in harness.get_logs(event)] == ADMIN_RPCS
        for line in harness.get_logs(event):
            assert line.get("match") == getattr(
                build_valid_request(line["method"], game.id), "match_id", None
            )


async def test_admin_calls_are_rejected_when_no_admin_token_is_configured(start_server):
    harness = await start_server(admin_token=None)
    for token in ("", " ", "None", ADMIN_TOKEN):
        assert (
            await assert_rpc_error(harness.grpc.call("ListAllMatches", token))
        ).status == "UNAUTHENTICATED"
