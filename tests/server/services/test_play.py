import asyncio
import json

import pytest
from google.protobuf.json_format import MessageToDict

from diktat.v1.updates_pb2 import VIEW_MODE_WITH_PROMPT
from diktat_cli.main import main
from diktat_engine import Accept
from diktat_engine.records import load_record
from diktat_wire.actions import encode_action
from tests.server.games import (
    CONFORMANCE,
    MOVES_UNTIL_BID,
    SHORT_GAME_RULES,
    A,
    B,
    C,
    Game,
    build_action,
    get_cursors,
    get_event_kinds,
    get_state_name,
)
from tests.support.ports import assert_rpc_error, get_refusal_reason
from tests.support.servers import ANY_PORT
from tests.support.waiting import wait_until_async


async def play_record(port, name):
    """Play the conformance record `name`. Return its game, and a live stream for each viewer."""
    record = load_record(CONFORMANCE / name)
    setup = record.setup
    deck = {"deck": {"cards": setup.deck}}
    game = await Game.start(port, setup.seats, rule_options=setup.rules._asdict(), create=deck)
    feeds = {viewer: await game.watch(viewer) for viewer in (*setup.seats, "")}
    for seat, move in record.actions:
        current_update = await game.get_update(seat)
        if isinstance(move, Accept):
            (offer,) = [
                o for o in current_update.view.offers if (o.maker, o.receiver) == (move.seat, seat)
            ]
            move = Accept(move.seat, offer.offer_id)
        await game.act(seat, encode_action(move), prompt_id=current_update.prompt.id)
    return game, feeds


async def test_stream_equals_diktat_replay_output_for_the_exported_record(
    start_server_per_transport, tmp_path, capsys
):
    game, feeds = await play_record((await start_server_per_transport()).port, "game-001.diktat")
    record = await game.get_record()
    (tmp_path / record.pack_file_name).write_text(record.pack_toml, encoding="utf-8")
    (tmp_path / "match.diktat").write_text(record.text, encoding="utf-8")
    for viewer, feed in feeds.items():
        viewer_name = viewer or "spectator"
        assert main(["replay", str(tmp_path / "match.diktat"), "--as", viewer_name, "--json"]) == 0
        printed = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
        assert [MessageToDict(update) for update in (await feed.read_to_end()).updates] == printed
        assert get_state_name(feed.items[-1].match) == "finished"


async def test_stream_resumed_at_any_cursor_equals_the_live_stream(harness):
    game, feeds = await play_record(harness.grpc, "game-002.diktat")
    seat = next(iter(feeds))
    live = (await feeds[seat].read_to_end()).updates
    assert get_cursors(live) == list(range(1, len(live) + 1))
    assert len(live) > 32, "a long history is kept in strides"
    await harness.restart(game)
    for cursor in range(len(live) + 1):
        resumed = await (await game.watch(seat, after_cursor=cursor)).read_to_end()
        assert resumed.items[0].opened.latest_cursor == len(live)
        assert resumed.updates == live[cursor:]
    ahead = await assert_rpc_error(game.watch(seat, after_cursor=len(live) + 1), "CURSOR_AHEAD")
    assert ahead.facts == {"latest_cursor": str(len(live))}


async def test_a_stream_resumes_across_long_runs_of_steps_that_are_hidden_from_it(harness):
    game = await Game.start(harness.grpc)
    for count in (29, 1, 70):
        for _ in range(count):
            await game.say(B, "psst", to=C)
        await game.say(B, "hello")
    history = await game.get_history(A)
    assert [get_event_kinds(update) for update in history[1:]] == [["talked"]] * 3
    for cursor in range(4):
        assert (
            await (await game.watch(A, after_cursor=cursor)).read_through_cursor(4)
            == history[cursor:]
        )


async def test_match_continues_after_a_restart(harness):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    await game.play(f"{MOVES_UNTIL_BID}; {B} bid 2")
    before = [await game.get_update(viewer) for viewer in (A, B, "")]
    await harness.restart(game)
    assert [await game.get_update(viewer) for viewer in (A, B, "")] == before
    assert await (await game.finish()).get_state() == "finished"


async def test_the_view_mode_changes_no_cursor(harness):
    game = await (await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)).finish()
    full = await game.get_history(B)
    prompt_mode_updates = (
        await (await game.watch(B, view_mode=VIEW_MODE_WITH_PROMPT)).read_to_end()
    ).updates
    assert all(update.HasField("view") for update in full)
    for update in full[:-1]:
        if not update.HasField("prompt"):
            update.ClearField("view")
    assert prompt_mode_updates == full
    await assert_rpc_error(game.watch(view_mode=9), "INVALID_REQUEST")


async def test_streams_of_one_seat_receive_all_updates_and_close_independently(harness):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    first, second, third = await game.watch(A), await game.open_play_stream(A), await game.watch(A)
    await game.play(f"{A} first {B}")
    await third.close()
    await game.finish()
    everything = await game.get_history(A)
    assert (await first.read_to_end()).updates == (await second.read_to_end()).updates == everything


async def test_act_requires_the_current_prompt_id(harness):
    game = await Game.start(harness.grpc)
    await assert_rpc_error(game.act(A, f"first {A}", prompt_id=0), "INVALID_REQUEST")
    waiting = await assert_rpc_error(game.act(B, "extend", prompt_id=0), "NOT_YOUR_CHOICE")
    assert waiting.facts == {"waiting": A}
    await assert_rpc_error(game.act(A, "extend", prompt_id=1), "WRONG_ACTION")
    assert await game.act(A, f"first {A}", prompt_id=1) == 2
    await assert_rpc_error(game.act(A, "extend", prompt_id=1), "STALE_PROMPT")
    await assert_rpc_error(game.act(A, "extend", prompt_id=3), "STALE_PROMPT")
    assert await game.act(A, "extend", prompt_id=2) == 3


async def test_request_ids_are_idempotent_and_rejected_requests_are_not_recorded(harness):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    await assert_rpc_error(game.act(A, "extend", request_id="r"), "WRONG_ACTION")
    assert await game.act(A, f"first {B}", request_id="r") == 2
    assert await game.act(B, "extend", request_id="r") == 3, "an id is its token's own"
    assert await game.say(C, "hello", request_id="t") == 4
    await game.finish()
    await harness.restart(game)

    assert await game.act(A, f"first {B}", request_id="r", prompt_id=1) == 2
    assert await game.say(C, "hello", request_id="t") == 4
    await assert_rpc_error(
        game.act(A, f"first {C}", request_id="r", prompt_id=1), "INVALID_REQUEST"
    )
    await assert_rpc_error(game.say(C, "goodbye", request_id="t"), "INVALID_REQUEST")
    await assert_rpc_error(game.act(A, f"first {B}", request_id="s", prompt_id=1), "GAME_OVER")


async def test_concurrent_bids_offers_and_retries_are_each_applied_once(harness):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    await game.play(MOVES_UNTIL_BID)
    lines = [
        (C, f"offer {A} give pp:1 get nothing"),
        (A, "bid 1"),
        (C, f"offer {B} give pp:1 get nothing"),
        (B, "bid 2"),
    ]
    prompts = {seat: (await game.get_update(seat)).prompt.id for seat in game.tokens}
    async with harness.store.block_writes():
        responses = asyncio.gather(
            *[
                game.act(s, notation, prompt_id=prompts[s], request_id=notation)
                for s, notation in lines * 2
            ]
        )
        await wait_until_async(lambda: harness.store.blocked_write_count)
    assert (await responses)[:4] == (await responses)[4:]
    recorded = await (await game.finish()).get_recorded_actions()
    assert [recorded.count(f"{seat} {notation}") for seat, notation in lines] == [1] * 4


async def test_a_trade_resends_changed_choices_under_the_same_prompt(harness):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    await game.play(MOVES_UNTIL_BID)
    before = (await game.get_update(A)).prompt
    await game.act(C, f"offer {A} give pp:1 get nothing")
    (visible_offer,) = (await game.get_update(A)).view.offers
    await game.act(C, f"offer {A} give pp:2 get nothing")
    await assert_rpc_error(
        game.act(A, {"accept": {"seat": C, "offer_id": visible_offer.offer_id}}), "OFFER_REPLACED"
    )
    (visible_offer,) = (await game.get_update(A)).view.offers
    await game.act(A, {"accept": {"seat": C, "offer_id": visible_offer.offer_id}})

    after = (await game.get_history(A))[-1].prompt
    assert (after.id, after.choices.bid.max_pp) == (before.id, before.choices.bid.max_pp + 2)


async def test_a_whisper_reaches_two_seats_and_talk_reaches_all(harness):
    game = await Game.start(harness.grpc)
    await game.say(A, "psst", to=B)
    await game.say(A, " Dobrý den 👩‍👩‍👧 <b>שלום</b> ")
    for viewer in (A, B, C, "host", ""):
        texts = [update.events[0].talked.text for update in (await game.get_history(viewer))[1:]]
        assert texts == ["psst"] * (viewer in (A, B)) + ["Dobrý den 👩‍👩‍👧 <b>שלום</b>"]
    await assert_rpc_error(game.say(A, "me", to=A), "INVALID_REQUEST")
    await assert_rpc_error(game.say(A, "  "), "INVALID_REQUEST")
    for invalid_seat in ("", "spectator", "*", "syndicat"):
        await assert_rpc_error(game.say(A, "psst", to=invalid_seat), "UNKNOWN_SEAT")


async def test_rejected_play_request_gets_a_reply_and_keeps_the_stream_open(harness):
    game = await Game.start(harness.grpc)
    stream = await game.open_play_stream(A)
    first = {"prompt_id": 1, "action": build_action(f"first {A}")}
    for reason, request in [
        ("MALFORMED_ACTION", {"act": {"prompt_id": 1}}),
        ("WRONG_ACTION", {"act": {"prompt_id": 1, "action": build_action("extend")}}),
        ("INVALID_REQUEST", {}),
        ("INVALID_REQUEST", {"open": {"match_id": game.id}}),
        ("INVALID_REQUEST", {"act": {"match_id": "a" * 16, **first}}),
    ]:
        assert get_refusal_reason(await stream.ask(**request)) == reason
    assert (await stream.ask(act={"match_id": game.id, **first})).cursor == 2
    for viewer, reason in [("", "TOKEN_REQUIRED"), ("host", "SEAT_ONLY")]:
        assert (
            get_refusal_reason(await (await game.open_play_stream(viewer)).ask(talk={"text": "hi"}))
            == reason
        )
    await assert_rpc_error(harness.grpc.open("Play", game.tokens[A], act=first), "INVALID_REQUEST")


async def test_play_normalizes_match_id(harness):
    game = await Game.start(harness.grpc)
    stream = await game.open_play_stream(A, match_id=game.id.upper())
    assert (await stream.ask(talk={"match_id": game.id.upper(), "text": "hi"})).cursor == 2


async def test_pipelined_replies_and_whispers_are_delivered_once_in_order(harness):
    game = await Game.start(harness.grpc)
    stream = await game.open_play_stream(A)
    whispers = asyncio.gather(*[game.say(B, f"psst {n}", to=A) for n in range(40)])
    for number in range(40):
        await stream.send(talk={"text": f"said {number}", "request_id": str(number)})
    await stream.call.done_writing()
    replies = [await stream.next("reply") for _ in range(40)]
    await whispers

    updates = await stream.read_through_cursor(81)
    assert get_cursors(updates) == list(range(1, 82))
    assert [reply.request_id for reply in replies] == [str(number) for number in range(40)]
    received_texts = [updates[reply.cursor - 1].events[0].talked.text for reply in replies]
    assert received_texts == [f"said {number}" for number in range(40)]


async def test_the_move_that_ends_a_match_gets_its_reply_before_the_stream_ends(harness):
    game = await Game.start(harness.grpc, (A, B), rule_options=SHORT_GAME_RULES)
    await game.play(f"{A} first {A}; {A} extend")
    stream = await game.open_play_stream(B)
    await stream.send(act={"prompt_id": 1, "action": build_action("extend")})
    assert get_cursors((await stream.read_to_end()).all("reply")) == [4]


async def test_presence_follows_streams_and_uses_no_cursor(start_server_per_transport):
    game = await Game.start((await start_server_per_transport()).port)
    feed, stream_without_presence = await game.watch(presence=True), await game.watch()

    async def read_present_seats():
        return list((await feed.next("presence")).seats)

    assert await read_present_seats() == []
    first = await game.watch(C)
    assert await read_present_seats() == [C]
    second = await game.watch(C)
    await first.close()
    await game.watch(A)
    assert await read_present_seats() == [A, C]
    await second.close()
    assert await read_present_seats() == [A]
    assert await game.say(A, "hello") == 2
    await stream_without_presence.read_through_cursor(2)
    assert stream_without_presence.all("presence") == []


async def test_idle_stream_sends_heartbeats(start_server_per_transport):
    harness = await start_server_per_transport(heartbeat=0.5)
    feed = await (await Game.create_lobby(harness.port)).watch()
    assert feed.items[0].opened.heartbeat_interval.ToMilliseconds() == 500
    for _ in range(5):
        assert (await feed.next("heartbeat")).time.ToMilliseconds() == harness.clock.now()


async def test_replay_supports_every_viewer_and_omits_whispers(harness):
    games = [
        await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES, create={"seed": 7})
        for _ in range(2)
    ]
    await games[0].say(A, "psst", to=B)
    for game in games:
        await game.say(A, "hello")
        await game.play(f"{MOVES_UNTIL_BID}; {C} offer {B} give pp:1 get nothing; {B} bid 2")
        await assert_rpc_error(game.replay(), "NOT_OVER")
        await assert_rpc_error(game.call("GetRecord", "host"), "NOT_OVER")
        await game.finish()
    whispered, quiet = games

    for viewer in (A, B, C):
        assert await whispered.replay(seat=viewer) == await quiet.get_history(viewer)
    assert (
        await whispered.replay()
        == await quiet.replay(everything=False)
        == await quiet.get_history()
    )
    everything = await whispered.replay(everything=True)
    assert everything == await quiet.replay(everything=True)
    assert all(player.HasField("screen") for player in everything[0].view.players)
    assert ["offer_made"] in map(get_event_kinds, everything)
    assert "hello" not in (await whispered.get_record()).text
    await assert_rpc_error(whispered.replay(seat="*"), "UNKNOWN_SEAT")


@pytest.mark.parametrize("restart", [False, True])
async def test_metrics_count_each_action_once_and_no_replay(start_server, restart):
    harness = await start_server(metrics=ANY_PORT)
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    for _ in range(2):
        await game.act(A, f"first {A}", prompt_id=1, request_id="again")
    await assert_rpc_error(game.act(B, "extend"))
    assert await harness.read_metric("diktat_matches", state="running") == 1
    acts = {"grpc_method": "Act", "grpc_service": "diktat.v1.PlayService", "grpc_type": "unary"}
    assert await harness.read_metric("grpc_server_started_total", **acts) == 3
    assert await harness.read_metric("grpc_server_handled_total", grpc_code="OK", **acts) == 2
    assert (
        await harness.read_metric("grpc_server_handled_total", grpc_code="FailedPrecondition") == 1
    )
    if restart:
        await harness.restart(game)
    await (await game.finish()).replay()

    assert await harness.read_metric("diktat_actions_total", kind="extend") == 3
    assert (
        await harness.read_metric("diktat_actions_total")
        == len(await game.get_recorded_actions()) - restart
    )
    assert await harness.read_metric("diktat_matches", state="finished") == 1
    assert await harness.read_metric("diktat_matches_ended_total", reason="last_cycle") == 1
    assert await harness.read_metric("diktat_wins_total", pack="fixture") == 1


async def test_translations_are_validated_stored_counted_and_private(start_server):
    harness = await start_server(limits={"seat_talk": 3})
    game = await Game.start(harness.grpc)
    french = [{"language": "fr", "text": " Chut. "}]
    await assert_rpc_error(game.say(A, "Psst.", translations=french * 2), "INVALID_REQUEST")
    await game.say(A, "Psst.", to=B, translations=french, request_id="1")
    await assert_rpc_error(game.say(A, "Psst.", to=B, request_id="1"), "INVALID_REQUEST")
    await harness.restart(game)
    await assert_rpc_error(game.say(A, "Psst.", translations=french), "QUOTA_SPENT")
    await game.say(A, "Hello.")
    has_translation = {
        viewer: "Chut." in str(await game.get_history(viewer)) for viewer in (A, B, C, "")
    }
    assert has_translation == {A: True, B: True, C: False, "": False}
    await harness.call_admin("AbortMatch", match_id=game.id)
    assert "Chut." not in str(await game.replay(everything=True))
