"""A worker pool that is shared fairly, and that charges each job's CPU time to its caller."""

import asyncio
from collections.abc import Callable
from time import monotonic

from diktat_server.hosting.bots.fair_queue import FairQueue, QueueKey
from diktat_server.hosting.bots.worker_pool import WorkerPool


class FairPool:
    def __init__(self, pool: WorkerPool, max_ladder_workers: int, timeout: float) -> None:
        """Wrap `pool`. `timeout` is in seconds, and excludes the wait for a worker."""
        self._pool = pool
        self._queue = FairQueue(pool.size, max_ladder_workers)
        self._timeout = timeout

    async def run_job[T](
        self,
        key: QueueKey,
        charge_cpu: Callable[[float], None],
        function: Callable[..., T],
        *arguments: object,
    ) -> T:
        """Return `function(*arguments)` from a worker, or raise `TimeoutError`.

        `charge_cpu` receives the job's CPU seconds. A job that fails, times out or is cancelled
        reports none, so it is charged the time for which it held its worker, up to the CPU limit.
        """
        async with self._queue.acquire_slot(key):
            start_time, cpu_seconds = monotonic(), None
            try:
                async with asyncio.timeout(self._timeout):
                    result, cpu_seconds = await self._pool.run_job(function, *arguments)
                return result
            finally:
                if cpu_seconds is None:
                    cpu_seconds = min(monotonic() - start_time, self._pool.max_cpu_seconds)
                self._queue.charge_usage(key, cpu_seconds)
                charge_cpu(cpu_seconds)

    def close(self) -> None:
        """Terminate the workers, including those that are running a job."""
        self._pool.close()
