"""A process pool whose workers exit with their parent, and SIGINT deferral."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing import get_context, parent_process

from diktat_engine import DiktatError

_MAX_PENDING_TASKS_PER_JOB = 4


def get_cpu_count() -> int:
    return os.process_cpu_count() or 1


@contextmanager
def defer_sigint() -> Iterator[None]:
    """Defer SIGINT until the block exits. Processes started in it inherit the blocked signal."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)


def map_in_processes[Task, Result](
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: int
) -> Generator[Result]:
    """Yield `function(task)` for each task, in order. The `jobs` workers exit with the caller."""
    if jobs == 1:
        for task in tasks:  # `map` would treat a `StopIteration` from `function` as its end.
            yield function(task)
        return
    pending: deque[Future[Result]] = deque()
    with ProcessPoolExecutor(jobs, get_context("spawn"), _initialize_worker) as pool:
        try:
            for task in tasks:
                with defer_sigint():  # A starting worker would print a traceback on SIGINT.
                    pending.append(pool.submit(function, task))
                if len(pending) > jobs * _MAX_PENDING_TASKS_PER_JOB:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenProcessPool:
            raise DiktatError("A worker process was killed, perhaps for lack of memory.") from None
        except BaseException:
            pool.terminate_workers()  # Otherwise leaving the block waits for pending tasks.
            raise


def _initialize_worker() -> None:
    """Ignore SIGINT, which the parent handles, and exit when the parent exits."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = parent_process()
    if parent is not None:
        parent.join()
        os._exit(1)
