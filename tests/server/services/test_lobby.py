import asyncio

import pytest

from diktat.v1.match_pb2 import MATCH_STATE_DAMAGED, MATCH_STATE_LOBBY, MATCH_STATE_RUNNING
from diktat.v1.table_events_pb2 import ABORT_REASON_CANCELLED
from tests.server.games import (
    FIXTURE_PACK,
    SHORT_GAME_RULES,
    A,
    B,
    C,
    D,
    Game,
    generate_token,
    get_state_name,
)
from tests.support.ports import RpcFailure, assert_rpc_error, capture_rpc_result
from tests.support.waiting import wait_until_async


def list_seat_ids(info):
    return [seat.seat for seat in info.seats]


async def test_a_lobby_fills_and_its_host_starts_it(start_server_per_transport):
    harness = await start_server_per_transport()
    game = await Game.create_lobby(harness.port, 4, name="  Večer ve Vinohradech ")
    feed = await game.watch()
    await game.join(B, name="Zoë")
    await assert_rpc_error(game.call("StartMatch", "host"), "TOO_FEW_PLAYERS")
    await game.join(A)
    added = await game.call("AddBot", "host", house_bot={"bot": "random", "faction": C})
    info = (await game.call("StartMatch", "host")).match

    assert (info.name, get_state_name(info), added.seat) == ("Večer ve Vinohradech", "running", C)
    assert [(s.seat, s.name, s.house_bot) for s in info.seats] == [
        (B, "Zoë", ""),
        (A, "Coordination", ""),
        (C, "random", "random"),
    ]
    assert (await feed.next("update")).cursor == 1
    assert await feed.next("match") == info
    await assert_rpc_error(game.join(D), "ALREADY_STARTED")
    await assert_rpc_error(game.call("LeaveMatch", A), "ALREADY_STARTED")
    await assert_rpc_error(game.call("CancelMatch", "host"), "ALREADY_STARTED")


async def test_a_request_with_no_field_set_opens_a_lobby(harness):
    info = (await harness.grpc.call("CreateMatch")).match
    assert (info.pack_id, info.table_size, get_state_name(info)) == ("velvet", 5, "lobby")
    assert (info.chosen_deck, info.unlisted, info.HasField("time_limit")) == (False,) * 3


async def test_create_match_rejects_invalid_settings(harness):
    for reason, fields in [
        ("PACK_NOT_FOUND", {"pack_id": "vienna"}),
        ("INVALID_SETUP", {"size": 1}),
        ("INVALID_SETUP", {"size": 6}),
        ("INVALID_SETUP", {"rule_options": {"cycles": 0}}),
        ("INVALID_SETUP", {"rule_options": {"manoeuvre_pawns": 2**32 - 1}}),
        ("INVALID_SETUP", {"rule_options": {"cycles": 9}}),  # The deck has 24 cards, not 27.
        ("INVALID_SETUP", {"create": {"deck": {"cards": [1, 1]}}}),
        ("INVALID_SETUP", {"create": {"deck": {"cards": [99]}}}),
        ("INVALID_SETUP", {"bots": {"mafia": "random"}}),
        ("BOT_NOT_FOUND", {"bots": {A: "oracle"}}),
        ("INVALID_REQUEST", {"size": 2, "bots": dict.fromkeys((A, B, C), "random")}),
        ("INVALID_REQUEST", {"create": {"host_token": "short"}}),
    ]:
        await assert_rpc_error(Game.create_lobby(harness.grpc, **fields), reason)
    assert not (await harness.call_admin("ListAllMatches")).matches


async def test_lobby_calls_are_idempotent_across_a_restart(harness):
    host, token = generate_token(), generate_token()
    game = await Game.create_lobby(harness.grpc, unlisted=True, create={"host_token": host})

    async def send_all_requests():
        repeated_game = await Game.create_lobby(
            harness.grpc, unlisted=True, create={"host_token": host}
        )
        return [
            (repeated_game.id, repeated_game.invitation),
            await game.join(seat_token=token),
            await game.call("AddBot", "host", request_id="1"),
            await game.call("StartMatch", "host", request_id="1"),
        ]

    first = await send_all_requests()
    assert await send_all_requests() == first
    await harness.restart(game)
    assert await send_all_requests() == first
    assert len((await game.get_info()).seats) == 2
    assert len((await harness.call_admin("ListAllMatches")).matches) == 1


async def test_token_cannot_be_reused_for_another_match_or_seat(harness):
    game = await Game.create_lobby(harness.grpc)
    await assert_rpc_error(
        Game.create_lobby(harness.grpc, 2, create={"host_token": game.host}), "TOKEN_IN_USE"
    )
    await assert_rpc_error(game.join(seat_token=game.host), "TOKEN_IN_USE")
    other = await Game.create_lobby(
        harness.grpc, create={"host_token": game.host, "request_id": "second"}
    )
    assert other.id != game.id


async def test_leave_match_revokes_the_seat_token(harness):
    game = await Game.create_lobby(harness.grpc)
    old = (await game.join(A)).seat_token
    feed = await game.watch(A)
    await game.call("LeaveMatch", A, request_id="bye")
    await game.call("LeaveMatch", A, request_id="bye")
    await assert_rpc_error(feed.read_to_end(), "TOKEN_INVALID")
    await game.join(A)

    for name in ("GetMatch", "LeaveMatch", "Resign"):
        await assert_rpc_error(harness.grpc.call(name, old, match_id=game.id), "TOKEN_INVALID")
    await harness.grpc.call("LeaveMatch", old, match_id=game.id, request_id="bye")
    await assert_rpc_error(game.join(B, seat_token=old), "TOKEN_IN_USE")
    assert list_seat_ids(await game.get_info()) == [A]


async def test_freeing_a_seat_ends_its_stream_before_the_next_occupant_gets_updates(harness):
    game = await Game.create_lobby(harness.grpc, 2, start_when_full=True)
    await game.join(A)
    feed = await game.watch(A)
    async with harness.store.block_writes():
        steps = [asyncio.create_task(game.call("LeaveMatch", "host", seat=A))]
        await wait_until_async(lambda: harness.store.blocked_write_count)
        steps += [asyncio.create_task(game.join(seat)) for seat in (A, B)]
    await asyncio.gather(*steps)
    await assert_rpc_error(feed.read_to_end(), "TOKEN_INVALID")
    assert (await game.get_state(), feed.updates) == ("running", [])


async def test_only_the_host_frees_anothers_seat(harness):
    game = await Game.create_lobby(harness.grpc, bots={C: "random"})
    await game.join(A)
    await game.join(B)
    await assert_rpc_error(game.call("LeaveMatch", A, seat=B), "HOST_ONLY")
    await assert_rpc_error(game.call("LeaveMatch", "host"), "INVALID_REQUEST")
    await assert_rpc_error(game.call("LeaveMatch", "host", seat=D), "UNKNOWN_SEAT")
    for seat in (B, C):
        await game.call("LeaveMatch", "host", seat=seat)
    assert list_seat_ids(await game.get_info()) == [A]


async def test_a_cancelled_lobby_ends_its_streams_and_has_no_record(harness):
    game = await Game.create_lobby(harness.grpc)
    await game.join(A)
    feed = await game.watch(A)
    await game.call("CancelMatch", "host")
    assert (await feed.read_to_end()).items[-1].match.abort_reason == ABORT_REASON_CANCELLED
    await assert_rpc_error(game.join(B), "ALREADY_STARTED")
    await assert_rpc_error(game.get_record(), "NOT_STARTED")
    await assert_rpc_error(game.get_update(), "NOT_STARTED")


async def run_concurrently(harness, *calls):
    """Run `calls` while one commit is blocked, and return each response or failure."""
    async with harness.store.block_writes():
        outcomes = asyncio.gather(*map(capture_rpc_result, calls))
        await wait_until_async(lambda: harness.store.blocked_write_count)
        await harness.grpc.call("GetServerInfo")
    return await outcomes


async def test_twenty_concurrent_joins_fill_exactly_five_seats(harness):
    game = await Game.create_lobby(harness.grpc, 5)
    outcomes = await run_concurrently(harness, *[game.join() for _ in range(20)])
    assert [o.reason for o in outcomes if isinstance(o, RpcFailure)] == ["MATCH_FULL"] * 15
    assert sorted(list_seat_ids(await game.get_info())) == sorted(game.tokens)
    assert len(game.tokens) == 5


async def test_concurrent_joins_for_one_faction_seat_one_player(harness):
    game = await Game.create_lobby(harness.grpc)
    outcomes = await run_concurrently(harness, game.join(A), game.join(A))
    assert [o.reason for o in outcomes if isinstance(o, RpcFailure)] == ["FACTION_TAKEN"]


@pytest.mark.parametrize("start_index", range(3))
async def test_join_and_leave_racing_the_start_apply_only_if_acknowledged(harness, start_index):
    game = await Game.create_lobby(harness.grpc, 5)
    for seat in (A, B, C):
        await game.join(seat)
    calls = [game.join(D), game.call("LeaveMatch", C)]
    calls.insert(start_index, game.call("StartMatch", "host"))
    outcomes = await run_concurrently(harness, *calls)
    started = outcomes.pop(start_index).match
    joined, left = [not isinstance(result, RpcFailure) for result in outcomes]
    playing = [player.seat for player in (await game.get_update()).view.players]
    assert playing == list_seat_ids(started) == [A, B] + [C] * (not left) + [D] * joined


async def test_unlisted_match_is_not_found_without_its_invitation(harness):
    game = await (
        await Game.start(harness.grpc, unlisted=True, rule_options=SHORT_GAME_RULES)
    ).finish()
    absent = await assert_rpc_error(
        harness.grpc.call("GetMatch", match_id="a" * 16), "MATCH_NOT_FOUND"
    )
    for invitation in ("", game.id, "é"):
        for name in ("GetMatch", "JoinMatch", "GetView", "GetRecord"):
            assert (
                await assert_rpc_error(game.call(name, invitation=invitation))
            ).args == absent.args
        assert (await assert_rpc_error(game.watch(invitation=invitation))).args == absent.args
        assert (await assert_rpc_error(game.replay(invitation=invitation))).args == absent.args
    assert not (await harness.grpc.call("ListMatches")).matches
    assert (await game.call("GetMatch", "host")).invitation == game.invitation
    await game.call("GetMatch", invitation=(await game.call("GetMatch", A)).invitation)

    unnormalized_fields = {
        "match_id": f" {game.id.upper()}\n",
        "invitation": f"{game.invitation.upper()} ",
    }
    assert (await harness.grpc.call("GetMatch", **unnormalized_fields)).match.id == game.id


async def test_pages_list_each_match_once_and_newest_first(harness):
    games = []
    for number in range(7):
        harness.clock.advance(0.001 * (number % 2))
        games.append(await (Game.start if number < 2 else Game.create_lobby)(harness.grpc))
    listed, token = [], ""
    while token or not listed:
        page = await harness.grpc.call("ListMatches", page_size=3, page_token=token)
        listed, token = [*listed, *page.matches], page.next_page_token
        harness.clock.advance(0.001)
        await Game.create_lobby(harness.grpc)

    assert sorted(info.id for info in listed) == sorted(game.id for game in games)
    times = [info.create_time.ToMilliseconds() for info in listed]
    assert times == sorted(times, reverse=True)
    for state, count in [(MATCH_STATE_RUNNING, 2), (MATCH_STATE_LOBBY, 8)]:
        assert len((await harness.grpc.call("ListMatches", state=state)).matches) == count
    for invalid_fields in ({"state": MATCH_STATE_DAMAGED}, {"state": 77}, {"page_token": "2"}):
        await assert_rpc_error(
            harness.grpc.call("ListMatches", **invalid_fields), "INVALID_REQUEST"
        )


async def test_server_info_and_pack_calls_describe_the_server(harness):
    info = await harness.grpc.call("GetServerInfo")
    assert f"127.0.0.1:{info.grpc_port}" == harness.server.address
    assert {"random", "heuristic", "search"} <= set(info.house_bots)
    assert (info.web_port, info.api_key_required) == (0, False)

    default, *_, fixture = (await harness.grpc.call("ListPacks")).packs
    assert default.id == (await harness.grpc.call("GetPack")).pack.id == "velvet"
    by_id = await harness.grpc.call("GetPack", id="fixture")
    assert by_id == await harness.grpc.call("GetPack", digest=fixture.digest)
    assert by_id.toml == FIXTURE_PACK.read_text(encoding="utf-8")
    await assert_rpc_error(harness.grpc.call("GetPack", digest="00"), "PACK_NOT_FOUND")
