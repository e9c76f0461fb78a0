"""Tasks, objects and processes are released when their match, caller or server ends."""

import asyncio
import gc
import multiprocessing
from contextlib import contextmanager

import pytest

from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.hosting.streams.subscription import Subscription
from tests.server.games import SHORT_GAME_RULES, A, B, C, Game, get_cursors, get_event_kinds
from tests.support.ports import (
    SMALL_WINDOW_OPTIONS,
    GrpcClient,
    assert_rpc_error,
    capture_rpc_result,
)
from tests.support.servers import ANY_PORT
from tests.support.waiting import wait_until_async


def find_live_objects():
    gc.collect()
    return [
        instance for instance in gc.get_objects() if type(instance) in (LiveMatch, Subscription)
    ]


async def test_finished_unstarted_abandoned_and_unknown_matches_leak_nothing(start_server):
    harness = await start_server(unload_after=0.05, match_expiry=10, web=ANY_PORT, metrics=ANY_PORT)
    await harness.grpc.call("GetServerInfo")
    preexisting, tasks = find_live_objects(), len(asyncio.all_tasks())

    for port in (harness.connect(), harness.web):
        finished = await Game.start(port, rule_options=SHORT_GAME_RULES)
        abandoned, unstarted = await Game.start(port), await Game.create_lobby(port)
        subscriptions = [
            await finished.watch(A),
            await abandoned.with_client(harness.grpc).open_play_stream(A),
        ]
        await unstarted.watch(presence=True)
        await (await finished.finish()).replay()
        await harness.advance_time(10)
        for subscription in subscriptions:
            await subscription.read_to_end()
        await assert_rpc_error(Game(port, "a" * 16).watch())
        await assert_rpc_error(unstarted.watch(after_cursor=9))
        await port.close()

    await harness.wait_for_metric(0, "diktat_streams")
    await harness.wait_for_metric(0, "diktat_live_matches")
    await wait_until_async(lambda: len(asyncio.all_tasks()) <= tasks, "every task to end")
    assert not harness.clock.timers
    assert [instance for instance in find_live_objects() if instance not in preexisting] == []
    assert await unstarted.with_client(harness.grpc).get_state() == "lobby"


@contextmanager
def capture_server_tasks():
    """Yield a list of the tasks that are created for the server's own coroutines."""
    loop, tasks = asyncio.get_running_loop(), []

    def make_task(loop, coroutine, **options):
        task = asyncio.Task(coroutine, loop=loop, **options)
        frame = getattr(coroutine, "cr_frame", None)
        if frame and frame.f_globals.get("__name__", "").startswith("diktat_server."):
            tasks.append(task)
        return task

    loop.set_task_factory(make_task)
    try:
        yield tasks
    finally:
        loop.set_task_factory(None)


async def wait_for_cancelled_tasks(tasks):
    """Wait for all `tasks` and return the cancelled ones. gRPC leaks a cancelled read's memory."""
    assert tasks
    await wait_until_async(lambda: all(task.done() for task in tasks), "the stream's tasks to end")
    return [task for task in tasks if task.cancelled()]


@pytest.mark.parametrize("ended_by", ["the match", "the client", "a lost seat"])
async def test_the_end_of_a_play_stream_cancels_no_read(harness, ended_by):
    game = await Game.create_lobby(harness.grpc, rule_options=SHORT_GAME_RULES)
    await game.join(A)
    await game.join(B)
    with capture_server_tasks() as tasks:
        stream = await game.open_play_stream(A)
        await stream.ask(talk={"text": "A read follows this one."})
    if ended_by == "the match":
        await game.call("StartMatch", "host")
        await game.finish()
        await stream.read_to_end()
    elif ended_by == "the client":
        await stream.close()
    else:
        await game.call("LeaveMatch", A)
        await assert_rpc_error(stream.read_to_end(), "TOKEN_INVALID")
    assert await wait_for_cancelled_tasks(tasks) == []


@pytest.mark.parametrize(("streams", "reason"), [(2, "INVALID_REQUEST"), (1, "LIMIT_REACHED")])
async def test_rejecting_play_stream_without_open_request_cancels_no_read(
    start_server, monkeypatch, streams, reason
):
    monkeypatch.setattr("diktat_server.services.play._OPEN_TIMEOUT_SECONDS", 0.05)
    harness = await start_server(limits={"streams": streams})
    await (await Game.start(harness.grpc)).watch()
    with capture_server_tasks() as tasks:
        await assert_rpc_error(harness.grpc.open_play_without_request().read(), reason)
    assert await wait_for_cancelled_tasks(tasks) == []


async def test_slow_reader_is_disconnected_and_can_resume(start_server):
    harness = await start_server(heartbeat=0.05, metrics=ANY_PORT)
    game = await Game.start(harness.grpc)
    unread = await game.with_client(
        harness.connect(GrpcClient, options=SMALL_WINDOW_OPTIONS)
    ).watch(B)

    async def send_talk_and_count_slow_readers():
        await asyncio.gather(*[game.say(A, "é" * 500) for _ in range(30)])
        return await harness.read_metric("diktat_slow_readers_total")

    await wait_until_async(send_talk_and_count_slow_readers)
    last = await game.act(A, f"first {B}")
    await assert_rpc_error(unread.read_to_end(), "READER_TOO_SLOW")
    await harness.restart(game, heartbeat=15)
    resumed = await game.watch(B, after_cursor=len(unread.updates))
    assert get_cursors(unread.updates + await resumed.read_through_cursor(last)) == list(
        range(1, last + 1)
    )


async def test_draining_server_fails_readiness_and_ends_streams_as_unavailable(start_server):
    harness = await start_server(web=ANY_PORT, metrics=ANY_PORT)
    game = await Game.start(harness.grpc)
    subscriptions = [
        await game.watch(),
        await game.open_play_stream(A),
        await game.with_client(harness.web).watch(B),
    ]
    async with harness.store.block_writes():
        pending_action = asyncio.create_task(game.act(A, f"first {B}", prompt_id=1))
        await wait_until_async(lambda: harness.store.blocked_write_count)
        harness.server.app.drain()
    for call in (
        *[subscription.read_to_end() for subscription in subscriptions],
        game.get_info(),
        game.with_client(harness.web).get_info(),
    ):
        assert (await assert_rpc_error(call, "SHUTTING_DOWN")).status == "UNAVAILABLE"
    assert (await harness.fetch_metrics_page("/readyz")).status == 503
    assert await pending_action == 2


async def test_a_burst_of_streams_on_one_connection_all_open(start_server):
    harness = await start_server(limits={"match_spectators": 2000})
    game = await Game.create_lobby(harness.grpc)
    subscriptions = await asyncio.gather(*[capture_rpc_result(game.watch()) for _ in range(1500)])
    assert [
        subscription for subscription in subscriptions if isinstance(subscription, Exception)
    ] == []


async def test_match_survives_killed_bot_worker_and_workers_exit_with_server(start_server):
    harness = await start_server()
    harness.expected_errors = {"a house bot failed"}
    preexisting = set(multiprocessing.active_children())

    def list_workers():
        return set(multiprocessing.active_children()) - preexisting

    game = await Game.start(
        harness.grpc, (B,), bots={A: "search", C: "search"}, rule_options=SHORT_GAME_RULES
    )
    for worker in await wait_until_async(list_workers):
        worker.kill()
    await game.call("Resign", B)
    assert "game_ended" in get_event_kinds((await (await game.watch()).read_to_end()).updates[-1])
    assert len(harness.get_logs("a house bot failed")) == 1
    await harness.stop()
    await wait_until_async(lambda: not list_workers(), "the thinkers to end")
