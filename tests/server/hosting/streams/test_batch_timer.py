"""With `batch`, a stream gets the same updates in fewer responses, and no prompt is delayed."""

import pytest

from tests.server.games import SHORT_GAME_RULES, A, B, C, Game, build_action, get_cursors


@pytest.fixture
def long_batch_delay(harness):
    """Set a delay so long that any received item was flushed, however slow the machine is."""
    harness.server.app.batch_timer.delay_seconds = 3_600


async def test_prompt_flushes_delayed_updates(harness, long_batch_delay):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    batched, plain = await game.watch(C, batch=True), await game.watch(C)
    await game.play(f"{A} first {A}; {A} extend")
    await plain.read_through_cursor(3)
    await game.play(f"{B} extend")
    assert await batched.read_through_cursor(4) == await plain.read_through_cursor(4)
    assert batched.updates[-1].prompt.id == 1
    assert len(batched.batches) == 2 < len(plain.batches)


async def test_match_end_flushes_delayed_updates(harness, long_batch_delay):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    stream = await game.watch(batch=True)
    await game.finish()
    assert (await stream.read_to_end()).updates == await game.get_history()
    assert len(stream.batches) == 2


async def test_delayed_updates_are_sent_after_batch_delay(harness):
    game = await Game.start(harness.grpc)
    stream = await game.watch(C, batch=True)
    await game.play(f"{A} first {A}")
    assert get_cursors(await stream.read_through_cursor(2)) == [1, 2]


async def test_confirmation_is_delayed_and_refusal_flushes_batch(harness, long_batch_delay):
    game = await Game.start(harness.grpc)
    stream = await game.open_play_stream(A, batch=True)
    answer = {"prompt_id": 1, "action": build_action(f"first {B}")}
    await stream.send(act=answer)
    await (await game.watch()).read_through_cursor(2)
    await stream.send(act=answer)
    await stream.next("reply", lambda reply: reply.HasField("refusal"))
    assert [reply.WhichOneof("outcome") for reply in stream.all("reply")] == ["cursor", "refusal"]
    assert len(stream.batches) == 2


async def test_batch_delay_expires_repeatedly_for_concurrent_streams(harness):
    game = await Game.start(harness.grpc)
    streams = []
    for cursor in (2, 3, 4):
        streams.append(await game.watch(batch=True))
        await game.say(A, "well?")
        for stream in streams:
            assert get_cursors(await stream.read_through_cursor(cursor))[-1] == cursor
