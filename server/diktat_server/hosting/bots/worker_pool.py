"""A process pool for work that is too slow for the event loop."""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from time import process_time
from typing import Any

from pebble import ProcessExpired, ProcessPool


class WorkerPool:
    """A process pool with a CPU limit per job. Its processes start on first use."""

    def __init__(self, size: int, max_cpu_seconds: float, idle_only: bool = False) -> None:
        self.size = size
        self.max_cpu_seconds = max_cpu_seconds
        self.idle_only = idle_only
        self._pool: ProcessPool | None = None

    async def run_job[T](self, function: Callable[..., T], *arguments: object) -> tuple[T, float]:
        """Return `function(*arguments)` and its CPU seconds. Cancelling terminates the worker.

        Raises `TimeoutError` if it uses more than `max_cpu_seconds`.
        """
        if self._pool is None or not self._pool.active:
            self.close()
            # A child forked from a process that runs gRPC hangs.
            spawn: Any = multiprocessing.get_context("spawn")
            self._pool = ProcessPool(
                self.size, initializer=_prepare_worker, initargs=[self.idle_only], context=spawn
            )
        job = self._pool.schedule(_run_job, (self.max_cpu_seconds, function, *arguments))
        try:
            return await asyncio.wrap_future(job)
        except ProcessExpired as error:
            if sys.platform != "win32" and error.exitcode == -signal.SIGPROF:
                message = f"The job exceeded max_cpu_seconds={self.max_cpu_seconds}."
                raise TimeoutError(message) from None
            raise

    def close(self) -> None:
        """Terminate the workers, including those that are running a job."""
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.stop()  # type: ignore[no-untyped-call]
            threading.Thread(target=pool.join).start()


def _run_job[T](
    max_cpu_seconds: float, function: Callable[..., T], *arguments: object
) -> tuple[T, float]:
    start_time = process_time()
    _set_cpu_timer(max_cpu_seconds)
    try:
        return function(*arguments), process_time() - start_time
    finally:
        _set_cpu_timer(0)


def _set_cpu_timer(cpu_seconds: float) -> None:
    """Schedule SIGPROF after `cpu_seconds` of CPU time, or cancel it if that is 0.

    Its default action terminates the process even in compiled code, where no Python handler runs.
    """
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)


def _prepare_worker(idle_only: bool) -> None:
    """Lower the worker's priority, and make it exit with the server. Pebble ignores Ctrl-C."""
    if hasattr(os, "nice"):
        os.nice(19 if idle_only else 5)
    if idle_only and sys.platform == "linux":
        # At any nice value, the server's threads would wait for the worker's time slice to end.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    threading.Thread(target=_exit_with_server, daemon=True).start()


def _exit_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server is not None
    server.join()
    os._exit(0)
