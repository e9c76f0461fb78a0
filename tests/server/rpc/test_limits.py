"""Each limit rejects excess load with an error that names it, and affects no other caller."""

import asyncio
import re
import time
from dataclasses import fields
from pathlib import Path

import pytest

from diktat_engine.model.options import OPTION_RANGES
from diktat_server import Limits
from diktat_server.match.identifiers import generate_id
from diktat_wire.actions import MAX_ACTION_BYTES
from tests.server.games import SHORT_GAME_RULES, A, B, C, Game, build_action, generate_token
from tests.server.players.player_clients import register_player
from tests.support.ports import (
    GrpcClient,
    RpcFailure,
    assert_rpc_error,
    capture_rpc_result,
    get_refusal_reason,
)
from tests.support.servers import ANY_PORT
from tests.support.waiting import wait_until_async

BURST = 5
OFFER = f"offer {C} give pp:1 get nothing"
KEYS = ["the-first-key-of-two", "the-second-key-of-two"]


async def assert_limit_exceeded(limit, call, reason="LIMIT_REACHED"):
    failure = await assert_rpc_error(call, reason)
    assert failure.facts["limit"] == limit
    assert failure.refusal.retryable == (reason != "QUOTA_SPENT")
    return failure


async def count_calls_until_limited(limit, call):
    """Return how many calls succeed before `limit`, set to 1 per second, rejects one."""
    for accepted_count in range(2000):
        result = await capture_rpc_result(call())
        if isinstance(result, RpcFailure) and result.reason == "RATE_LIMITED":
            assert result.facts == {"limit": limit, "value": "1"}
            return accepted_count
    pytest.fail(f"{limit} refused nothing")


async def retry_until_accepted(call):
    async def try_call():
        result = await capture_rpc_result(call())
        return not isinstance(result, RpcFailure) and result

    return await wait_until_async(try_call, "the limit to let go")


async def call_concurrently(call, count=3 * BURST):
    """Make `count` calls concurrently, even on a slow machine, and raise the first failure."""
    for result in await asyncio.gather(*[capture_rpc_result(call()) for _ in range(count)]):
        if isinstance(result, RpcFailure):
            raise result


async def create_lobbies_on_blocked_loop(harness, game):
    for _ in range(3):
        time.sleep(0.15)  # noqa: ASYNC251
        await Game.create_lobby(harness.grpc)


async def join_twice(harness, game):
    lobby = await Game.create_lobby(harness.grpc)
    await call_concurrently(lobby.join, 2)


async def register_two_bots(harness, game):
    owner = await register_player(harness)
    for _ in range(2):
        await register_player(harness, owner=owner)


async def create_two_ladders(harness, game):
    owner = await register_player(harness)
    for _ in range(2):
        await owner.call("CreateLadder", ladder_id=generate_id())


async def request_two_ladder_seats(harness, game):
    await (await register_player(harness)).enter(at_once=2)


async def request_two_hints(harness, game):
    solo_game = await Game.create_lobby(harness.grpc, 2, rule_options=SHORT_GAME_RULES)
    await solo_game.join(A)
    await solo_game.call("AddBot", "host")
    await solo_game.call("StartMatch", "host")
    await call_concurrently(lambda: solo_game.call("GetHint", A), 2)


async def request_two_reviews(harness, game):
    for _ in range(2):
        short = await Game.start(harness.grpc, (A, B), rule_options=SHORT_GAME_RULES)
        await (await short.finish()).call("GetReview")


LIMIT_TRIGGERS = {
    "message_bytes": lambda harness, game: game.get_info(),
    "caller_calls_per_second": lambda harness, game: call_concurrently(game.get_info),
    "caller_matches_per_second": lambda harness, game: call_concurrently(
        lambda: Game.create_lobby(harness.grpc)
    ),
    "caller_reviews_per_minute": request_two_reviews,
    "caller_lobbies": lambda harness, game: call_concurrently(
        lambda: Game.create_lobby(harness.grpc), 2
    ),
    "caller_streams": lambda harness, game: call_concurrently(game.watch, 2),
    "seat_calls_per_second": lambda harness, game: call_concurrently(lambda: game.get_update(A)),
    "seat_talk_per_second": lambda harness, game: call_concurrently(
        lambda: game.say(A, "Buy gold!")
    ),
    "seat_talk": lambda harness, game: call_concurrently(lambda: game.say(A, "Buy gold!"), 2),
    "seat_offers_per_second": lambda harness, game: call_concurrently(
        lambda: game.act(A, OFFER, prompt_id=0)
    ),
    "seat_offers": lambda harness, game: call_concurrently(
        lambda: game.act(A, OFFER, prompt_id=0), 2
    ),
    "seat_hints_per_minute": request_two_hints,
    "seat_streams": lambda harness, game: call_concurrently(lambda: game.watch(A), 2),
    "match_spectators": lambda harness, game: call_concurrently(game.watch, 2),
    "lobby_changes": join_twice,
    "spectators": lambda harness, game: call_concurrently(game.watch, 2),
    "streams": lambda harness, game: call_concurrently(game.watch, 2),
    "live_matches": lambda harness, game: call_concurrently(
        lambda: Game.create_lobby(harness.grpc), 2
    ),
    "loop_lag_ms": create_lobbies_on_blocked_loop,
    "caller_players_per_minute": lambda harness, game: call_concurrently(
        lambda: register_player(harness), 2
    ),
    "player_bots": register_two_bots,
    "player_ladders": create_two_ladders,
    "player_matches_at_once": request_two_ladder_seats,
    "grpc_connections": lambda harness, game: call_concurrently(
        lambda: game.with_client(harness.connect()).get_info(), 2
    ),
    "web_connections": lambda harness, game: call_concurrently(
        game.with_client(harness.web).watch, 2
    ),
}


# test_anonymous.py has the limits on anonymous callers, and test_store_space.py the store's.
GENERAL_LIMITS = [f.name for f in fields(Limits) if not f.name.startswith(("anonymous_", "store_"))]


@pytest.mark.parametrize("name", GENERAL_LIMITS)
async def test_each_limit_rejects_load_that_higher_value_allows(start_server, name):
    harness = await start_server(web=ANY_PORT if name.startswith("web_") else None)
    game = await Game.start(harness.grpc)
    await LIMIT_TRIGGERS[name](harness, game)
    await harness.restart(game, limits={name: 1})
    await capture_rpc_result(game.get_update(B))  # This brings the match back into memory.
    with pytest.raises(RpcFailure) as refusal:
        await LIMIT_TRIGGERS[name](harness, game)
    by_the_transport = name.endswith(("_connections", "message_bytes"))
    assert refusal.value.facts.get("limit") == (None if by_the_transport else name)


async def test_oversized_message_is_rejected(start_server_per_transport):
    harness = await start_server_per_transport(limits={"message_bytes": 1000})
    await assert_rpc_error(harness.port.call("GetPack", id="x" * 990), "PACK_NOT_FOUND")
    for call in (
        harness.port.call("GetPack", id="x" * 1000),
        Game(harness.port, "x" * 1000).watch(),
    ):
        assert (await assert_rpc_error(call)).status == "RESOURCE_EXHAUSTED"


async def test_caller_rate_limit_does_not_block_seats_at_same_address(start_server_per_transport):
    harness = await start_server_per_transport(limits={"caller_calls_per_second": 1})
    game = await Game.start(harness.port)
    await count_calls_until_limited("caller_calls_per_second", game.get_info)
    await game.say(B, "hello")
    await game.play(f"{A} first {B}; {B} extend")
    await retry_until_accepted(game.get_info)


async def test_store_reads_for_invalid_tokens_are_rate_limited(start_server):
    harness = await start_server(limits={"caller_calls_per_second": 1})
    start_time = time.monotonic()
    for letter in "abcdefghijklmnopqrstuvwxyz":
        await assert_rpc_error(
            harness.grpc.call("GetMatch", generate_token(), match_id=letter * 16)
        )
    assert harness.store.read_count <= BURST + time.monotonic() - start_time


async def test_match_creation_is_rate_limited(start_server):
    harness = await start_server(limits={"caller_matches_per_second": 1})
    assert (
        await count_calls_until_limited(
            "caller_matches_per_second", lambda: Game.create_lobby(harness.grpc)
        )
        >= BURST
    )


@pytest.mark.parametrize(
    ("limits", "call"),
    [
        ({"seat_calls_per_second": 1}, lambda game: game.get_update(A)),
        ({"seat_calls_per_second": 1}, lambda game: game.act(A, "extend", prompt_id=77)),
        ({"seat_talk_per_second": 1}, lambda game: game.say(A, "Buy gold!")),
        ({"seat_offers_per_second": 1}, lambda game: game.act(A, OFFER, prompt_id=0)),
    ],
)
async def test_seat_rate_limit_blocks_neither_prompted_move_nor_other_seats(
    start_server, limits, call
):
    game = await Game.start((await start_server(limits=limits)).grpc)
    assert await count_calls_until_limited(*limits, lambda: call(game)) >= BURST
    await game.act(A, f"first {B}", prompt_id=1)
    await game.say(B, "psst", to=C)
    await game.act(B, OFFER)


async def test_duplicate_moves_count_against_seat_rate_limit(start_server):
    game = await Game.start((await start_server(limits={"seat_calls_per_second": 1})).grpc)
    move = {"prompt_id": 1, "request_id": "again"}
    await count_calls_until_limited(
        "seat_calls_per_second", lambda: game.act(A, f"first {B}", **move)
    )


async def test_play_stream_accepts_move_after_rate_limited_talk(start_server):
    game = await Game.start((await start_server(limits={"seat_talk_per_second": 1})).grpc)
    stream = await game.open_play_stream(A)
    for _ in range(2000):
        if reason := get_refusal_reason(await stream.ask(talk={"text": "Buy gold!"})):
            break
    assert reason == "RATE_LIMITED"
    assert (await stream.ask(act={"prompt_id": 1, "action": build_action(f"first {B}")})).cursor


@pytest.mark.parametrize(
    ("limits", "call"),
    [
        ({"seat_talk": 2}, lambda game, seat: game.say(seat, "psst", to=C)),
        ({"seat_offers": 2}, lambda game, seat: game.act(seat, OFFER)),
    ],
)
async def test_quota_is_per_seat_and_persists_across_restart(start_server, limits, call):
    harness = await start_server(limits=limits)
    game = await Game.start(harness.grpc)
    for seat in (B, B, A, A):
        await call(game, seat)
    await harness.restart(game)
    await assert_limit_exceeded(*limits, call(game, A), "QUOTA_SPENT")
    await game.act(A, f"first {A}")


async def test_open_lobbies_are_counted_until_they_start_or_close(start_server):
    harness = await start_server(limits={"caller_lobbies": 2})
    await Game.start(harness.grpc)
    lobbies = await asyncio.gather(
        *[capture_rpc_result(Game.create_lobby(harness.grpc)) for _ in range(6)]
    )
    first, _ = [lobby for lobby in lobbies if isinstance(lobby, Game)]
    await harness.restart(first)
    await assert_limit_exceeded("caller_lobbies", Game.create_lobby(harness.grpc))
    await Game.create_lobby(harness.grpc, create={"host_token": first.host})
    await first.call("CancelMatch", "host")
    await Game.create_lobby(harness.grpc)


async def detect_new_callers(port, *metadata):
    """Return whether each `metadata` identifies a new caller, given `caller_lobbies=1`."""
    return [
        isinstance(await capture_rpc_result(Game.create_lobby(port, metadata=entry)), Game)
        for entry in metadata
    ]


def build_forwarded_metadata(*chains):
    return [{"x-forwarded-for": chain} for chain in chains]


async def test_caller_is_identified_by_api_key(start_server_per_transport):
    harness = await start_server_per_transport(limits={"caller_lobbies": 1}, api_keys=KEYS)
    keys = [{"diktat-api-key": key} for key in KEYS * 2]
    assert await detect_new_callers(harness.port, *keys) == [True, True, False, False]


@pytest.mark.parametrize("trusted", [[], ["10.0.0.0/8"]])
async def test_caller_cannot_spoof_identity_with_metadata(start_server_per_transport, trusted):
    harness = await start_server_per_transport(
        limits={"caller_lobbies": 1}, trusted_proxies=trusted
    )
    spoofed_metadata = [
        *build_forwarded_metadata("192.0.2.1", "192.0.2.2, 10.0.0.1"),
        {"diktat-api-key": KEYS[0]},
    ]
    assert await detect_new_callers(harness.port, *spoofed_metadata) == [True, False, False]


async def test_trusted_proxy_identifies_caller_by_previous_hop(start_server_per_transport):
    harness = await start_server_per_transport(
        limits={"caller_lobbies": 1}, trusted_proxies=["127.0.0.1", "10.0.0.0/8"]
    )
    is_new = {
        "192.0.2.1": True,
        "192.0.2.2": True,
        "198.51.100.9, 192.0.2.1": False,
        "192.0.2.2, 10.1.2.3": False,
        "::ffff:192.0.2.1": False,
        "192.0.2.1:5050": False,
        "2001:db8::1": True,
        "2001:db8::2": False,
        "[2001:db8::3]:5050": False,
        "2001:db8:0:1::1": True,
        "unknown": True,
        "192.0.2.77, nonsense": False,
    }
    actual = await detect_new_callers(harness.port, *build_forwarded_metadata(*is_new))
    assert dict(zip(is_new, actual, strict=True)) == is_new


async def test_lobby_change_quota_does_not_prevent_start(start_server):
    game = await Game.create_lobby((await start_server(limits={"lobby_changes": 4})).grpc)
    for seat in (A, B, C):
        await game.join(seat)
    await game.call("LeaveMatch", C)
    await assert_limit_exceeded("lobby_changes", game.join(C), "QUOTA_SPENT")
    await assert_limit_exceeded("lobby_changes", game.call("AddBot", "host"), "QUOTA_SPENT")
    await game.call("StartMatch", "host")


@pytest.mark.parametrize(
    ("limits", "viewer", "unaffected"),
    [
        ({"seat_streams": 2}, A, B),
        ({"match_spectators": 2}, "", A),
        ({"spectators": 2}, "host", A),
        ({"caller_streams": 2}, A, None),
        ({"streams": 2}, "", None),
    ],
)
async def test_stream_limit_holds_across_repeated_bursts(start_server, limits, viewer, unaffected):
    harness = await start_server(limits=limits, metrics=ANY_PORT)
    game = await Game.start(harness.grpc)
    for _ in range(3):
        results = await asyncio.gather(*[capture_rpc_result(game.watch(viewer)) for _ in range(6)])
        streams = [stream for stream in results if not isinstance(stream, RpcFailure)]
        assert len(streams) == 2
        await assert_limit_exceeded(*limits, game.open_play_stream(viewer))
        await game.act(A, OFFER)
        if unaffected:
            streams.append(await game.watch(unaffected))
        for stream in streams:
            await stream.close()
        await harness.wait_for_metric(0, "diktat_streams")


async def test_play_stream_over_limit_is_rejected_after_first_request_or_timeout(start_server):
    harness = await start_server(limits={"streams": 1})
    game = await Game.start(harness.grpc)
    await game.watch()
    await assert_limit_exceeded("streams", game.open_play_stream())
    start_time = time.monotonic()
    await assert_limit_exceeded("streams", harness.grpc.open_play_without_request().read())
    assert time.monotonic() - start_time > 0.9


async def test_stream_limit_is_shared_by_both_ports(start_server):
    harness = await start_server(limits={"streams": 1}, web=ANY_PORT)
    game = await (await Game.start(harness.web, rule_options=SHORT_GAME_RULES)).finish()
    lobby = await Game.create_lobby(harness.web)
    stream = await lobby.watch()
    await assert_limit_exceeded("streams", lobby.with_client(harness.grpc).watch())
    await assert_limit_exceeded("streams", game.replay())
    await stream.close()
    await retry_until_accepted(lobby.with_client(harness.grpc).watch)


async def test_live_match_limit_rejects_only_new_matches(start_server):
    harness = await start_server(limits={"live_matches": 2})
    games = [await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES) for _ in range(2)]
    streams = [await game.watch() for game in games]
    await assert_limit_exceeded("live_matches", Game.create_lobby(harness.grpc), "OVERLOADED")
    await assert_limit_exceeded("live_matches", harness.grpc.call("JoinQueue"), "OVERLOADED")
    repeat = {"rule_options": SHORT_GAME_RULES, "create": {"host_token": games[0].host}}
    assert (await Game.create_lobby(harness.grpc, start_when_full=True, **repeat)).id == games[0].id
    await games[0].finish()
    await streams[0].read_to_end()
    await retry_until_accepted(lambda: Game.create_lobby(harness.grpc))


async def test_loop_lag_limit_rejects_only_new_matches(start_server):
    harness = await start_server()
    game = await Game.start(harness.grpc)
    await harness.restart(game, limits={"loop_lag_ms": 1})

    async def is_overloaded():
        time.sleep(0.15)  # noqa: ASYNC251
        return (
            getattr(await capture_rpc_result(Game.create_lobby(harness.grpc)), "reason", "")
            == "OVERLOADED"
        )

    await wait_until_async(is_overloaded)
    await game.play(f"{A} first {B}; {B} extend")


async def test_grpc_port_rejects_connections_over_limit(start_server):
    harness = await start_server(limits={"grpc_connections": 2})
    game = await Game.create_lobby(harness.grpc)
    second, third = harness.connect(GrpcClient), harness.connect(GrpcClient)
    await game.with_client(second).get_info()
    assert (await assert_rpc_error(game.with_client(third).get_info())).status == "UNAVAILABLE"
    await game.get_info()
    await second.close()
    await retry_until_accepted(game.with_client(third).get_info)


async def test_web_port_rejects_connections_over_limit(start_server):
    harness = await start_server(limits={"web_connections": 2}, web=ANY_PORT)
    game = (await Game.create_lobby(harness.grpc)).with_client(harness.web)
    stream, _ = await game.watch(), await game.watch()
    assert (await assert_rpc_error(game.get_info())).status == "HTTP 503"
    await stream.close()
    await retry_until_accepted(game.get_info)


def read_documented_values(row_label):
    """Return the numbers in the Value column of the row `row_label` in docs/limits.md."""
    text = (Path(__file__).parents[3] / "docs" / "limits.md").read_text(encoding="utf-8")
    (value,) = re.findall(rf"^\| {re.escape(row_label)} \| (.*?) \|", text, re.MULTILINE)
    return [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", value)]


def test_documented_limits_equal_defaults():
    for limit in fields(Limits):
        assert read_documented_values(f"`{limit.name}`") == [limit.default]
    for option, (minimum, maximum) in OPTION_RANGES.items():
        assert read_documented_values(f"Rule option `{option}`") == [minimum, maximum]
    assert read_documented_values("An action") == [MAX_ACTION_BYTES]


async def test_fixed_limits_equal_documented_bounds(harness):
    port = harness.grpc
    game = await Game.start(port)

    async def join(**fields):
        await (await Game.create_lobby(port)).join(**fields)

    calls_by_label = {
        "A player's name": lambda n: join(name="é" * n),
        "A match's name": lambda n: Game.create_lobby(port, name="é" * n),
        "A line of talk": lambda n: game.say(A, "é" * n),
        "A request id": lambda n: game.say(A, "hello", request_id="r" * n),
        "A client's own token": lambda n: join(seat_token="t" * n),
        "`time_limit`": lambda n: Game.create_lobby(port, time_limit={"seconds": n}),
        "`bot_pace`": lambda n: Game.create_lobby(port, bot_pace={"seconds": n}),
        "`max_wait`": lambda n: port.call("JoinQueue", max_wait={"seconds": n}),
    }
    for row_label, call in calls_by_label.items():
        *minimum, maximum = read_documented_values(row_label)
        for allowed, rejected in [(maximum, maximum + 1), *[(n, n - 1) for n in minimum]]:
            await call(allowed)
            await assert_rpc_error(call(rejected), "INVALID_REQUEST")


async def test_list_matches_caps_page_size(start_server):
    (maximum,) = read_documented_values("A page of matches")
    harness = await start_server(limits={"caller_lobbies": 1000})
    await asyncio.gather(*[Game.create_lobby(harness.grpc) for _ in range(maximum + 1)])
    assert len((await harness.grpc.call("ListMatches", page_size=2**32 - 1)).matches) == maximum


async def test_control_characters_are_rejected_in_names_and_talk(harness):
    game, lobby = await Game.start(harness.grpc), await Game.create_lobby(harness.grpc)
    for control in "\0\a\n\r\x1b\x7f\x85\x9b\u2028\u202e\u2066":
        text = f"a{control}b"
        for call in (
            game.say(A, text),
            lobby.join(name=text),
            Game.create_lobby(harness.grpc, name=text),
        ):
            assert (await assert_rpc_error(call, "INVALID_REQUEST")).message.isprintable()


async def test_name_requires_visible_character(harness):
    lobby = await Game.create_lobby(harness.grpc, 5)
    for name in ("\u200b", "\u3164\u3164", "\u2800", "\u200d \ufe0f", "\U000e0041", "\u0301"):
        calls = [lobby.join(name=name), Game.create_lobby(harness.grpc, name=name)]
        for call in (*calls, harness.grpc.call("JoinQueue", name=name)):
            assert "invisible" in (await assert_rpc_error(call, "INVALID_REQUEST")).message
    for name in ("हिन्दी", "👩\u200d💻", "می\u200cشود", "-"):
        assert (await lobby.join(name=name)).match.seats[-1].name == name


async def test_oversized_request_id_is_echoed_in_refusal(harness):
    stream = await (await Game.start(harness.grpc)).open_play_stream(A)
    reply = await stream.ask(talk={"text": "hello", "request_id": "r" * 65})
    assert (reply.request_id, get_refusal_reason(reply)) == ("r" * 65, "INVALID_REQUEST")
    assert (await stream.ask(talk={"text": "hello"})).cursor == 2
