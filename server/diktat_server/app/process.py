"""Runs the server as a process: event loop, signal handlers and scheduling policy."""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from diktat_server.app.open_files import fit_connection_limits, monitor_open_files, raise_file_limit
from diktat_server.app.server import run_server
from diktat_server.config import Config
from diktat_server.telemetry.logs import Log, open_stderr_log
from diktat_server.telemetry.startup_log import log_serving
from diktat_server.workers.runtime_directory import WorkerRuntimeDirectory
from diktat_server.workers.supervisor import run_supervisor


def serve(config: Config, log_level: str = "info", as_json: bool | None = None) -> None:
    """Serve until SIGTERM or SIGINT. Logs go to standard error, as JSON unless it is a terminal."""
    with open_stderr_log(log_level, as_json) as log:
        if config.workers > 1:
            run_supervisor(config, log_level, as_json, log)
        else:
            serve_in_process(config, log)
        log.info("stopped")


def serve_in_process(
    config: Config,
    log: Log,
    runtime_directory: WorkerRuntimeDirectory | None = None,
    on_started: Callable[[], None] | None = None,
) -> None:
    """Serve in this process until SIGTERM or SIGINT.

    A worker passes its `runtime_directory`, and `on_started`, which is called once the ports are
    open.
    """
    file_limit = raise_file_limit()
    config = replace(config, limits=fit_connection_limits(config.limits, file_limit, log))
    _enable_batch_scheduling()
    try:
        asyncio.run(
            _serve_until_signalled(config, file_limit, log, runtime_directory, on_started),
            loop_factory=_create_event_loop,
        )
    finally:
        gc.enable()


def _create_event_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.SelectorEventLoop()  # psycopg does not support the proactor loop.
    import uvloop

    return uvloop.new_event_loop()


async def _serve_until_signalled(
    config: Config,
    file_limit: int,
    log: Log,
    runtime_directory: WorkerRuntimeDirectory | None,
    on_started: Callable[[], None] | None,
) -> None:
    stop = asyncio.Event()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(signal_number, stop.set)
    async with run_server(config, log, runtime_directory=runtime_directory) as server:
        connections = server.app.connection_limit
        file_monitor = asyncio.create_task(
            monitor_open_files(lambda: connections.open_file_count, file_limit, log)
        )
        if on_started is None:
            log_serving(log, config, server.address, server.web_address, server.metrics_address)
        else:
            on_started()
        await stop.wait()
        log.info("stopping" if runtime_directory is None else "worker stopping")
        file_monitor.cancel()
        # Garbage collection would otherwise dominate the drain and the interpreter's exit.
        gc.disable()
        gc.freeze()


def _enable_batch_scheduling() -> None:
    """Switch to `SCHED_BATCH` on Linux, unless the operator has set another policy.

    gRPC passes each message through three threads, and by default each preempts the running thread
    when it wakes. Without preemption, a thread processes several messages per wakeup. New threads
    inherit the policy.
    """
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
