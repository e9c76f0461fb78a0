"""The process-wide event loop of the blocking client, which runs on a daemon thread."""

import asyncio
import sys
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from queue import Queue, ShutDown
from typing import Any, Final

_lock: Final = threading.Lock()
_loops: Final[list[asyncio.AbstractEventLoop]] = []


def submit_coroutine[T](coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    """Schedule `coroutine` on the shared loop, and return its future."""
    return asyncio.run_coroutine_threadsafe(coroutine, get_shared_loop())


def get_shared_loop() -> asyncio.AbstractEventLoop:
    """Return the shared event loop, starting its thread on first use."""
    with _lock:
        if not _loops:
            _loops.append(asyncio.new_event_loop())
            threading.Thread(target=_run_loop, name="diktat-client", daemon=True).start()
    return _loops[0]


def _run_loop() -> None:
    while True:
        # A task that raises either exception stops the loop before its waiter is notified.
        with suppress(SystemExit, KeyboardInterrupt):
            _loops[0].run_forever()


def run_coroutine[T](coroutine: Coroutine[Any, Any, T]) -> T:
    """Run `coroutine` on the shared loop and return its result. An interrupt cancels it."""
    future = submit_coroutine(coroutine)
    try:
        return future.result()
    finally:
        future.cancel()


def iterate_blocking[T](items: AsyncGenerator[T]) -> Generator[T]:
    """Iterate over `items` from synchronous code. Closing the generator closes `items`."""
    lock = asyncio.Lock()

    async def fetch_next() -> list[T]:
        async with lock:
            async for item in items:
                return [item]
            return []

    async def close_items() -> None:
        async with lock:  # An interrupted fetch_next may still be cleaning up.
            await items.aclose()

    try:
        while fetched := run_coroutine(fetch_next()):
            yield fetched[0]
    finally:
        run_cleanup(close_items)


def run_cleanup(cleanup: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Run `cleanup` on the shared loop.

    Safe in a `finally` block that the garbage collector runs on any thread, or at exit.
    """
    if sys.is_finalizing():
        return
    if threading.current_thread().name == "diktat-client":
        submit_coroutine(cleanup())
    else:
        run_coroutine(cleanup())


class _JobQueue(Executor):
    def __init__(self) -> None:
        self._jobs: Queue[tuple[Future[Any], Callable[[], Any]]] = Queue()

    def submit[**P, T](self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((future, partial(fn, *args, **kwargs)))
        return future

    def _run_jobs(self, forwarded_type: type[BaseException]) -> None:
        """Run jobs until shutdown. An exception of type `forwarded` goes to its job's future."""
        with suppress(ShutDown):
            while True:
                future, job = self._jobs.get()
                if future.set_running_or_notify_cancel():
                    try:
                        future.set_result(job())
                    except forwarded_type as error:
                        future.set_exception(error)


class DaemonThread(_JobQueue):
    """An executor with one daemon thread, so that a blocked job does not delay process exit."""

    def __init__(self, name: str) -> None:
        super().__init__()
        threading.Thread(
            target=self._run_jobs, args=[BaseException], name=name, daemon=True
        ).start()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._jobs.shutdown()


class CallingThread(_JobQueue):
    """An executor that runs jobs on the waiting thread, where debuggers and Ctrl-C work."""

    def run_until_complete[T](self, coroutine: Coroutine[Any, Any, T]) -> T:
        """Run the jobs that `coroutine` submits, and return its result.

        If interrupted, cancel `coroutine` and wait for its cleanup.
        """
        lock = asyncio.Lock()

        async def run_locked() -> T:
            async with lock:
                return await coroutine

        async def wait_for_cleanup() -> None:
            async with lock:
                pass

        future = submit_coroutine(run_locked())
        future.add_done_callback(lambda _: self._jobs.shutdown())
        try:
            self._run_jobs(Exception)
            return future.result()
        finally:
            if future.cancel():
                run_cleanup(wait_for_cleanup)
