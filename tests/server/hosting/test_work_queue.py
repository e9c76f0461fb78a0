"""`WorkQueue` time slicing, and its use by streams that have a backlog."""

import asyncio
import itertools

import pytest

from diktat_server.hosting import work_queue
from diktat_server.hosting.work_queue import WorkQueue
from diktat_server.match.snapshot import MatchSnapshot
from tests.server.games import A, Game
from tests.support.waiting import wait_until_async


@pytest.fixture
def one_step_per_slice(monkeypatch):
    """Advance the clock by a second on each read, so that a slice ends after one step."""
    monkeypatch.setattr(work_queue, "monotonic", itertools.count().__next__)


def run_steps(step_count, completed):
    for _ in range(step_count):
        yield
    completed.append(step_count)
    return step_count


async def test_short_job_finishes_before_long_job_and_cancelled_job_is_dropped(one_step_per_slice):
    queue, completed = WorkQueue(time_share=0), []
    long, cancelled, short = (
        queue.submit(run_steps(step_count, completed)) for step_count in (9, 3, 1)
    )
    cancelled.cancel()
    assert await asyncio.gather(long, short) == [9, 1]
    assert completed == [1, 9]


async def test_failing_job_does_not_affect_other_jobs():
    queue = WorkQueue(time_share=0)
    failing, succeeding = queue.submit(run_steps("many", [])), queue.submit(run_steps(2, []))
    with pytest.raises(TypeError):
        await failing
    assert await succeeding == 2


@pytest.mark.parametrize("kind", ["Watch", "ReplayMatch"])
async def test_lagging_streams_encode_one_update_per_loop_iteration(
    harness, monkeypatch, one_step_per_slice, kind
):
    game = await Game.start(harness.grpc)
    for _ in range(40):
        await game.say(A, "hello")
    await harness.call_admin("AbortMatch", match_id=game.id)
    loop, iteration, update_iterations = asyncio.get_running_loop(), 0, []

    def count_iteration():
        nonlocal iteration, counter_handle
        iteration += 1
        counter_handle = loop.call_soon(count_iteration)

    def record_update(snapshot, *arguments):
        update_iterations.append(iteration)
        return original(snapshot, *arguments)

    original, counter_handle = MatchSnapshot.encode_update, loop.call_soon(count_iteration)
    monkeypatch.setattr(MatchSnapshot, "encode_update", record_update)
    streams = await asyncio.gather(*[harness.grpc.open(kind, match_id=game.id) for _ in range(5)])
    await asyncio.gather(*[stream.read_to_end() for stream in streams])
    counter_handle.cancel()
    assert len(update_iterations) >= 5 * 42
    # Each stream encodes its last two updates inline.
    assert len(update_iterations) - len(set(update_iterations)) <= 5 * 2


async def test_seat_stream_is_not_blocked_by_spectator_queue(harness, monkeypatch):
    game = await Game.start(harness.grpc)
    for _ in range(10):
        await game.say(A, "hello")
    monkeypatch.setattr(harness.server.app.background_work, "_schedule_slice", lambda: None)
    spectator = await game.watch()
    assert len(await game.get_history(A)) == 11
    await wait_until_async(lambda: harness.server.app.background_work._pending_jobs)
    assert [item.WhichOneof("kind") for item in spectator.items] == ["opened"]
