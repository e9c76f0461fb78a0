"""Resuming a stream after the store was restored from a backup and the match has diverged."""

import shutil

import pytest

from tests.server.games import A, B, C, Game
from tests.support.ports import assert_rpc_error


@pytest.fixture
async def restored_game(harness):
    """Return a game in which A's `send` was lost and replaced by `extend`, and the lost updates."""
    game = await Game.start(harness.grpc, time_limit={"seconds": 600})
    await game.play(f"{A} first {A}")
    await harness.stop()
    backup = shutil.copy(harness.path, harness.path.with_suffix(".backup"))
    await harness.restart(game, downtime_seconds=1)
    await game.play(f"{A} send harbour E")
    lost = {viewer: await game.get_history(viewer) for viewer in (B, "")}
    await harness.stop()
    shutil.copy(backup, harness.path)
    await harness.restart(game, downtime_seconds=10)
    await harness.advance_time(1)
    await game.play(f"{A} extend")
    return game, lost


@pytest.mark.parametrize("viewer", [B, ""])
async def test_resume_refuses_tag_lost_in_restore_and_accepts_retained_tag(restored_game, viewer):
    game, lost = restored_game
    *_, retained, last = lost[viewer]
    assert (await game.get_update(viewer)).cursor == last.cursor
    await assert_rpc_error(
        game.watch(viewer, after_cursor=last.cursor, after_tag=last.tag), "CURSOR_AHEAD"
    )
    stream = await game.watch(viewer, after_cursor=retained.cursor, after_tag=retained.tag)
    assert (await stream.next("update")).tag == (await game.get_update(viewer)).tag != last.tag


async def test_a_cursor_with_no_tag_resumes_and_adds_no_update(restored_game):
    game, lost = restored_game
    *_, retained, last = lost[B]
    stream = await game.watch(B, after_cursor=retained.cursor)
    assert (await stream.next("update")).cursor == last.cursor
    stream = await game.watch(B, after_cursor=last.cursor)
    assert stream.items[0].opened.latest_cursor == last.cursor
    await assert_rpc_error(game.watch(B, after_cursor=last.cursor + 1), "CURSOR_AHEAD")


async def test_every_update_can_be_resumed_from_by_its_tag_after_a_restart(harness):
    game = await Game.start(harness.grpc)
    for seat, to in [(A, B), (B, C), (C, None), (A, C), (A, C), (B, None), (C, B)]:
        await game.say(seat, "hello", to=to)
    updates_by_viewer = {viewer: await game.get_history(viewer) for viewer in (A, B, C, "")}
    await harness.restart(game)
    for viewer, updates in updates_by_viewer.items():
        assert len({update.tag for update in updates}) == len(updates)
        for update in updates:
            resume = {"after_cursor": update.cursor, "after_tag": update.tag}
            await (await game.watch(viewer, **resume)).close()
            resume["after_tag"] += 1
            await assert_rpc_error(game.watch(viewer, **resume), "CURSOR_AHEAD")
