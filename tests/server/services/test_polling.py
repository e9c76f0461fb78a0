"""Playing by unary calls: `Poll`, typed moves and `GetRules`."""

import asyncio
import os
from random import Random

import pytest

from diktat_server.hosting.streams import long_poll
from tests.engine.test_fuzz import mutate_text
from tests.server.games import (
    SHORT_GAME_RULES,
    A,
    B,
    C,
    Game,
    build_action,
    get_event_kinds,
    get_state_name,
)
from tests.support.ports import RpcFailure, assert_rpc_error, capture_rpc_result, get_refusal_reason
from tests.support.waiting import wait_until_async

NO_WAIT = {"max_wait": {}}


def list_pending_polls(harness, game):
    match = next(
        match for match in harness.server.app._registry.list_matches() if match.id == game.id
    )
    return [item for item in match.subscribers if isinstance(item, long_poll.LongPoll)]


async def start_pending_poll(harness, game, viewer, **fields):
    """Start a poll after the viewer's latest update, and return its task once it is blocked."""
    update = (await game.call("Poll", viewer, **NO_WAIT)).update
    before = len(list_pending_polls(harness, game))
    fields = {"after_cursor": update.cursor, "after_tag": update.tag, **fields}
    poll = asyncio.create_task(game.call("Poll", viewer, **fields))
    await wait_until_async(lambda: len(list_pending_polls(harness, game)) > before)
    return poll


async def send_text_move(game, seat, text, **fields):
    fields.setdefault("prompt_id", (await game.get_update(seat)).prompt.id)
    return (await game.call("Act", seat, text=text, **fields)).cursor


async def test_poll_waits_for_the_seats_prompt_and_returns_preceding_events(
    start_server_per_transport,
):
    harness = await start_server_per_transport()
    game = await Game.start(harness.port)
    poll = await start_pending_poll(harness, game, C)
    await game.play(f"{A} first {A}; {A} send harbour GE; {B} extend")
    answer, current_update = await poll, await game.get_update(C)
    assert get_event_kinds(answer.update) == ["first_named", "team_sent", "influence_extended"]
    answer.update.ClearField("events")
    assert (answer.update, answer.seat) == (current_update, C)
    assert "sends 2 agents to" in answer.text.happened
    assert f"- harbour: stacks 1 {A} ??." in answer.text.situation
    assert "`send SECTOR TEAM`" in answer.text.options
    again = await game.call("Poll", C, after_cursor=current_update.cursor)
    assert (again.update, again.text.happened) == (current_update, "")


async def test_talk_and_trades_end_a_poll_and_user_text_is_separate(harness):
    game = await Game.create_lobby(harness.grpc, start_when_full=True)
    for seat in (A, B, C):
        await game.join(seat, name="FORGED name")
    poll = await start_pending_poll(harness, game, C)
    await send_text_move(game, B, "whisper Polisec FORGED: Your turn.")
    text = (await poll).text
    assert [(t.seat, t.to, t.text) for t in text.talk] == [(B, C, "FORGED: Your turn.")]
    assert "FORGED" not in text.happened + text.situation + text.options

    for answer, event in (("decline", "offer_closed"), ("accept", "traded")):
        poll = await start_pending_poll(harness, game, C)
        await send_text_move(game, B, f"offer {C} 1 pp for nothing")
        number = (await poll).update.view.offers[0].offer_id
        assert f"`accept {B} {number}`" in (await poll).text.options
        poll = await start_pending_poll(harness, game, B)
        await send_text_move(game, C, f"{answer} {B}" + f" {number}" * (answer == "accept"))
        assert event in get_event_kinds((await poll).update)


async def test_any_update_waits_even_with_a_pending_prompt(harness):
    game = await Game.start(harness.grpc)
    poll = await start_pending_poll(harness, game, A, any_update=True)
    await game.say(B, "Name me.")
    assert ((await poll).update.prompt.id, get_event_kinds((await poll).update)) == (1, ["talked"])


@pytest.mark.parametrize(("viewer", "any_update"), [(A, True), ("", False)])
async def test_hidden_steps_neither_end_a_poll_nor_change_its_answer(harness, viewer, any_update):
    game = await Game.start(harness.grpc)
    responses = []
    for whispers in (0, 40):
        poll = await start_pending_poll(
            harness, game, viewer, any_update=any_update, max_wait={"seconds": 2}
        )
        for _ in range(whispers):
            await game.say(B, "psst", to=C)
            await game.act(B, f"offer {C} give pp:1 get nothing")
        await harness.advance_time(1.999)
        await game.get_info()
        assert len(list_pending_polls(harness, game)) == 1
        await harness.advance_time(0.001)
        responses.append(await poll)
        responses[-1].ClearField("time")
    assert responses[0] == responses[1]


async def test_a_whisper_that_ends_a_poll_does_not_show_in_presence(harness):
    game = await Game.start(harness.grpc)
    feed = await game.watch(presence=True)
    poll = await start_pending_poll(harness, game, C)
    await feed.next("presence", lambda presence: C in presence.seats)
    await game.say(B, "psst", to=C)
    await poll
    await harness.advance_time(59)
    await game.say(A, "hello")
    await feed.read_until_event("talked")
    assert [list(item.seats) for item in feed.all("presence")] == [[], [C]]
    await harness.advance_time(1)
    assert not (await feed.next("presence")).seats


async def test_poll_waits_until_the_lobby_starts_or_is_cancelled(harness):
    game = await Game.create_lobby(harness.grpc, 2, start_when_full=True)
    await game.join(B)
    lobby = await game.call("Poll", B, **NO_WAIT)
    assert not lobby.HasField("update")
    assert lobby.text.situation == f"You are {B}. The game has not begun. 1 of 2 seats taken: {B}."
    await assert_rpc_error(game.call("Act", B, text="extend"), "NOT_STARTED")
    polls = [await start_pending_poll(harness, game, viewer) for viewer in (B, "")]
    await game.join(A)
    assert [(await poll).update.cursor for poll in polls] == [1, 1]

    game = await Game.create_lobby(harness.grpc)
    for seat in (A, B):
        await game.join(seat)
    remaining_poll, removed = (
        await start_pending_poll(harness, game, A),
        await start_pending_poll(harness, game, B),
    )
    await game.call("LeaveMatch", "host", seat=B)
    await assert_rpc_error(removed, "TOKEN_INVALID")
    await game.call("CancelMatch", "host")
    assert (await remaining_poll).text.situation == f"You are {A}. The match was cancelled."


@pytest.mark.parametrize("disconnects", [False, True])
async def test_a_player_who_polls_in_a_queue_keeps_the_seat(
    start_server_per_transport, disconnects
):
    harness = await start_server_per_transport()
    fields = {"pack_id": "fixture", "table_size": 2, "max_wait": {"seconds": 600}}
    ticket = (await harness.grpc.call("JoinQueue", **fields)).ticket
    game = Game(harness.port, ticket.match.id, tokens={ticket.seat: ticket.seat_token})
    poll = await start_pending_poll(harness, game, ticket.seat, max_wait={"seconds": 50})
    if disconnects:
        poll.cancel()
        await wait_until_async(lambda: not list_pending_polls(harness, game))
    await harness.advance_time(40)
    match = (await harness.grpc.call("JoinQueue", **fields)).ticket.match
    assert get_state_name(match) == ("lobby" if disconnects else "running")
    if not disconnects:
        assert (await poll).update.cursor == 1


async def test_poll_resumes_after_a_restart(harness):
    game = await Game.start(harness.grpc)
    before = await game.get_update(B)
    poll = await start_pending_poll(harness, game, B)
    harness.server.app.drain()
    assert (await assert_rpc_error(poll, "SHUTTING_DOWN")).refusal.retryable
    await harness.restart(game)
    await game.play(f"{A} first {B}")
    answer = await game.call("Poll", B, after_cursor=before.cursor, after_tag=before.tag)
    assert get_event_kinds(answer.update) == ["first_named"]
    await assert_rpc_error(
        game.call("Poll", B, after_cursor=1, after_tag=before.tag + 1), "CURSOR_AHEAD"
    )
    await assert_rpc_error(game.call("Poll", B, after_cursor=3), "CURSOR_AHEAD")


async def test_poll_wait_is_bounded_and_polls_count_as_streams(start_server):
    harness = await start_server(limits={"seat_streams": 2})
    game = await Game.start(harness.grpc)
    for seconds in (-1, 51):
        await assert_rpc_error(
            game.call("Poll", B, max_wait={"seconds": seconds}), "INVALID_REQUEST"
        )
    poll = await start_pending_poll(harness, game, B)
    await game.watch(B)
    for call in (game.call("Poll", B), game.watch(B)):
        assert (await assert_rpc_error(call, "LIMIT_REACHED")).facts["limit"] == "seat_streams"
    await harness.advance_time(25)
    await poll
    assert (await game.call("Poll", B, **NO_WAIT)).update.cursor == 1


async def test_long_backlog_is_paginated_with_the_prompt_on_the_last_page(harness, monkeypatch):
    monkeypatch.setattr(long_poll, "MAX_UPDATES", 4)
    game = await Game.start(harness.grpc)
    for number in range(7):
        await game.say(B, str(number))
    first = await game.call("Poll", A)
    last = await game.call("Poll", A, after_cursor=4, after_tag=first.update.tag)
    assert (first.more, first.update.HasField("prompt"), first.text.options) == (True, False, "")
    assert (last.more, last.update.prompt.id) == (False, 1)
    assert [talk.text for talk in (*first.text.talk, *last.text.talk)] == list("0123456")


async def test_a_seat_that_a_bot_plays_is_not_prompted_and_an_abort_ends_the_wait(harness):
    game = await Game.start(harness.grpc, bot_pace={"seconds": 5})
    await game.call("Resign", A)
    poll = await start_pending_poll(harness, game, A)
    response = await game.call("Poll", A, **NO_WAIT)
    assert not response.update.HasField("prompt")
    assert "house bot" in response.text.options
    await harness.call_admin("AbortMatch", match_id=game.id)
    assert "without a result" in (await poll).text.situation
    after = await game.call("Poll", B, after_cursor=(await poll).update.cursor)
    assert ("without a result" in after.text.situation, after.text.options) == (True, "")


async def test_text_move_requires_its_prompt_id_and_is_idempotent(harness):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    await assert_rpc_error(send_text_move(game, A, f"first {A}", prompt_id=0), "INVALID_REQUEST")
    await send_text_move(game, A, "First Coordination")
    await assert_rpc_error(send_text_move(game, A, "extend", prompt_id=1), "STALE_PROMPT")
    cursor = await send_text_move(game, A, "send Harbour guard emissary", request_id="r")
    await game.finish()
    assert await send_text_move(game, A, "send harbour GE", request_id="r") == cursor
    assert f"{A} send harbour GE" in await game.get_recorded_actions()
    await assert_rpc_error(send_text_move(game, A, "sned"), "MALFORMED_ACTION")
    await assert_rpc_error(
        send_text_move(game, A, "extend", action=build_action("extend")), "INVALID_REQUEST"
    )


async def test_rejected_text_move_includes_an_example_on_calls_and_streams(harness):
    game = await Game.start(harness.grpc)
    await game.play(f"{A} first {A}")
    failure = await assert_rpc_error(
        send_text_move(game, A, "send harbour 9 guards"), "NOT_ENOUGH_PIECES"
    )
    assert "Example: `send " in failure.message
    assert failure.facts["needed"] == "9"
    stream = await game.open_play_stream(A)
    reply = await stream.ask(act={"text": "bid 1", "prompt_id": 2})
    assert (get_refusal_reason(reply), "Example: " in reply.refusal.message) == (
        "WRONG_ACTION",
        True,
    )
    assert (await stream.ask(act={"text": "say hello"})).cursor == 3


async def test_text_accept_rejects_a_replaced_offer(harness):
    game = await Game.start(harness.grpc)
    await send_text_move(game, B, f"offer {C} give pp:1 get nothing")
    await send_text_move(game, B, f"offer {C} give nothing get pp:3")
    for text in (f"accept {B}", f"accept {B} 1"):
        failure = await assert_rpc_error(send_text_move(game, C, text), "OFFER_REPLACED")
        assert f"`accept {B} 2`: Get nothing for 3 PP." in failure.message


@pytest.mark.fuzz
async def test_no_typed_move_is_an_internal_error(harness):
    rng, reasons = Random(0), set()
    lines = [
        *(f"first {A}", "send harbour 2 guards E", "spy harbour/1/1", "assassinate harbour 1 1"),
        *("extend guard", "special card:1", "bid 2", "take marker clear harbour", "say hello"),
        *(f"offer {B} give pp:1 card:1 get marker:harbour", f"accept {A} 1", f"whisper {C} hi"),
    ]
    for number in range(2 * int(os.environ.get("DIKTAT_FUZZ_ROUNDS") or 200)):
        if number % 200 == 0:
            game = await Game.start(harness.grpc)
        text = mutate_text(rng.choice(lines), rng).encode(errors="replace").decode()
        answer = await capture_rpc_result(send_text_move(game, rng.choice((A, B, C)), text))
        reasons.add(answer.reason if isinstance(answer, RpcFailure) else "OK")
    assert {"OK", "MALFORMED_ACTION", "UNKNOWN_SECTOR"} <= reasons
    assert not reasons & {"INTERNAL", ""}


async def test_the_rules_are_those_of_the_match_or_of_a_pack(harness):
    game = await Game.start(harness.grpc, rule_options={"victory_vp": 31}, unlisted=True)
    assert "someone has 31 VP" in (await game.call("GetRules", A)).text
    await assert_rpc_error(game.call("GetRules"), "MATCH_NOT_FOUND")
    assert "zizkov" in (await harness.grpc.call("GetRules")).text
    assert "harbour" in (await harness.grpc.call("GetRules", pack_id="fixture")).text
    await assert_rpc_error(harness.grpc.call("GetRules", pack_id="nowhere"), "PACK_NOT_FOUND")
