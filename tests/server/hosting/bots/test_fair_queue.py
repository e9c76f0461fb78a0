"""The order in which `FairQueue` grants slots, and what `FairPool` times and charges."""

import asyncio

import pytest

from diktat_server.hosting.bots.fair_pool import FairPool
from diktat_server.hosting.bots.fair_queue import FairQueue, QueueKey
from diktat_server.hosting.bots.worker_pool import WorkerPool

MAIN, LEAGUE, OTHER_LEAGUE = (QueueKey(ladder, "ann") for ladder in ("main", "club", "cup"))


async def run_in_order(jobs, queue=None):
    """Queue `(key, cpu_seconds)` pairs for one slot. Return the keys in the order served."""
    queue, served = queue or FairQueue(1, 1), []

    async def run_job(key, cpu_seconds):
        async with queue.acquire_slot(key):
            served.append(key)
            await asyncio.sleep(0)
            queue.charge_usage(key, cpu_seconds)

    await asyncio.gather(*[run_job(*job) for job in jobs])
    return served


async def test_ladders_get_equal_cpu_time_however_many_callers_they_have():
    league_keys = [QueueKey("club", str(index)) for index in range(3)]
    served = await run_in_order([(key, 3) for key in league_keys] + [(MAIN, 1)] * 6)
    assert [key.ladder for key in served] == ["club", *["main"] * 3, "club", *["main"] * 3, "club"]


async def test_callers_on_one_ladder_get_equal_cpu_time():
    ann, bob = QueueKey("", "ann"), QueueKey("", "bob")
    assert await run_in_order([(ann, 2)] * 3 + [(bob, 1)] * 4) == [ann, bob, bob] * 2 + [ann]


async def test_usage_outlasts_an_empty_queue_and_decays():
    queue, jobs = FairQueue(1, 1), [(OTHER_LEAGUE, 0), (LEAGUE, 0), (MAIN, 0)]
    queue.charge_usage(LEAGUE, 40)
    assert await run_in_order(jobs, queue) == [OTHER_LEAGUE, MAIN, LEAGUE]
    queue.charge_usage(OTHER_LEAGUE, 20)  # At 60 seconds in all, the league's 40 become 20.
    queue.charge_usage(MAIN, 30)
    assert await run_in_order(jobs, queue) == [OTHER_LEAGUE, LEAGUE, MAIN]


async def test_one_ladder_cannot_hold_every_slot():
    queue, holders = FairQueue(3, 2), []

    async def hold_slot(key):
        async with queue.acquire_slot(key):
            holders.append(key)
            await asyncio.Event().wait()

    tasks = [asyncio.create_task(hold_slot(key)) for key in [LEAGUE] * 8 + [MAIN] * 2]
    await asyncio.sleep(0)
    assert holders == [LEAGUE, LEAGUE, MAIN]
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


@pytest.mark.parametrize("is_granted", [False, True])
async def test_a_cancelled_waiter_keeps_no_slot(is_granted):
    queue = FairQueue(1, 1)

    async def use_slot():
        async with queue.acquire_slot(LEAGUE):
            pytest.fail("a cancelled task entered the block")

    async with queue.acquire_slot(MAIN):
        task = asyncio.create_task(use_slot())
        await asyncio.sleep(0)
        if not is_granted:
            task.cancel()
    task.cancel()
    async with asyncio.timeout(10):
        assert await run_in_order([(MAIN, 1), (LEAGUE, 1)], queue) == [MAIN, LEAGUE]
    assert task.cancelled()


class InlinePool(WorkerPool):
    """Awaits each job on the event loop, and reports 1 second of CPU time."""

    async def run_job(self, function, *arguments):
        return await function(*arguments), 1


async def test_a_timed_out_job_is_charged_and_the_jobs_behind_it_do_not_time_out():
    pool, charges = FairPool(InlinePool(1, max_cpu_seconds=0.01), 1, timeout=0.05), []
    results = await asyncio.gather(
        *[pool.run_job(LEAGUE, charges.append, asyncio.Event().wait) for _ in range(2)],
        pool.run_job(LEAGUE, charges.append, return_argument, "done"),
        return_exceptions=True,
    )
    assert [type(result) for result in results] == [TimeoutError, TimeoutError, str]
    assert charges == [0.01, 0.01, 1]


async def return_argument(argument):
    return argument


async def test_a_job_in_native_code_is_terminated_at_its_cpu_limit():
    pool = WorkerPool(1, max_cpu_seconds=0.2)
    try:
        with pytest.raises(TimeoutError, match=r"max_cpu_seconds=0\.2"):
            await pool.run_job(sum, range(10**15))
        assert (await pool.run_job(sum, range(4)))[0] == 6
    finally:
        pool.close()
