"""The workers' parent process, which reserves their ports and serves the operator port."""

import asyncio
import os
import signal
import sys
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Final, NoReturn

from diktat_server.config import Config
from diktat_server.errors import StartupError
from diktat_server.store import is_postgres
from diktat_server.telemetry.logs import Log
from diktat_server.telemetry.startup_log import log_serving
from diktat_server.transports.http import serve_http
from diktat_server.transports.operator_port import create_operator_app
from diktat_server.transports.sockets import parse_address, reserve_port
from diktat_server.workers.merged_metrics import MergedMetrics
from diktat_server.workers.worker_group import WorkerGroup
from diktat_server.workers.worker_process import WorkerProcess

_RESTART_DELAYS_SECONDS: Final = (1, 2, 4, 8)
"""The backoff between consecutive attempts to restart a worker."""

_DIRECTORY_CHECK_SECONDS: Final = 1


def run_supervisor(config: Config, log_level: str, as_json: bool | None, log: Log) -> None:
    """Run `config.workers` workers until SIGTERM or SIGINT. Requires PostgreSQL and Linux."""
    if not is_postgres(config.store):
        raise StartupError(
            f"--workers {config.workers} needs PostgreSQL, as a SQLite file has one server at a "
            "time. Give --store postgresql://..., and move a file's matches with `diktat migrate`."
        )
    if sys.platform != "linux":
        raise StartupError("--workers needs Linux. Elsewhere, run replicas behind a proxy.")
    asyncio.run(Supervisor(config, log_level, as_json, log).serve_until_signalled())


class Supervisor:
    def __init__(self, config: Config, log_level: str, as_json: bool | None, log: Log) -> None:
        self._config = config
        self._create_group = partial(WorkerGroup, log_level=log_level, as_json=as_json, log=log)
        self._log = log
        self._groups: list[WorkerGroup] = []
        """The current group and, during a replacement, the one that is starting or stopping."""
        self._stopping = False
        self._cpu_seconds = 0.0

    async def serve_until_signalled(self) -> None:
        serve_task = asyncio.create_task(self._serve())

        def stop() -> None:
            if not self._stopping:
                self._stopping = True
                serve_task.cancel()

        for signal_number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(signal_number, stop)
        try:
            with suppress(asyncio.CancelledError):
                await serve_task
        except* StartupError as errors:
            raise errors.exceptions[0] from None

    async def _serve(self) -> None:
        config = self._config
        async with AsyncExitStack() as stack:
            listen = str(stack.enter_context(reserve_port(config.listen, "--listen")))
            web = metrics = None
            if config.web is not None:
                web = str(stack.enter_context(reserve_port(config.web, "--web")))
            worker_config = replace(config, listen=listen, web=web, metrics=None)
            self._groups.append(self._create_group(worker_config))
            stack.push_async_callback(self._stop_workers)
            if config.metrics is not None:
                address = parse_address(config.metrics, "--metrics")
                port = serve_http(
                    create_operator_app(self._collect_metrics, self._get_problem),
                    address,
                    "--metrics",
                )
                metrics = str(await stack.enter_async_context(port))
                # Stop the workers before this port closes, so that /readyz reports the drain.
                stack.push_async_callback(self._stop_workers)
            await self._groups[0].start()
            log_serving(self._log.bind(workers=config.workers), config, listen, web, metrics)
            try:
                while True:
                    await self._run_until_replaced(self._groups[0], worker_config)
            finally:
                self._log.info("stopping")

    async def _run_until_replaced(self, group: WorkerGroup, config: Config) -> None:
        """Supervise `group`. If its directory is removed, as by logind at logout, replace it.

        Both groups share the ports and the store, like replicas, so the ports never close.
        """
        async with asyncio.TaskGroup() as tasks:
            monitors = [
                tasks.create_task(self._supervise_worker(worker)) for worker in group.workers
            ]
            while group.is_directory_intact():  # noqa: ASYNC110
                await asyncio.sleep(_DIRECTORY_CHECK_SECONDS)
            self._log.warning("the workers' directory was removed", path=str(group.directory))
            while not await self._try_start_group(config):  # noqa: ASYNC110
                await asyncio.sleep(_RESTART_DELAYS_SECONDS[-1])
            for monitor in monitors:
                monitor.cancel()
        self._groups.reverse()
        await self._stop_last_group()

    async def _try_start_group(self, config: Config) -> bool:
        try:
            self._groups.append(self._create_group(config))
            await self._groups[-1].start()
        except* (StartupError, OSError) as errors:
            self._log.error("a worker cannot start", cause=str(errors.exceptions[0]))
        else:
            return True
        if len(self._groups) > 1:
            await self._stop_last_group()
        return False

    async def _stop_last_group(self) -> None:
        await self._groups[-1].stop()
        self._groups.pop()

    @property
    def _workers(self) -> list[WorkerProcess]:
        return [worker for group in self._groups for worker in group.workers]

    async def _supervise_worker(self, worker: WorkerProcess) -> NoReturn:
        """Restart `worker` whenever it exits.

        Raise `StartupError` if it repeatedly fails to start.
        """
        failure_count = 0
        while True:
            try:
                if not worker.is_serving:
                    worker.restart_count += 1
                    await worker.start()
                await worker.wait_for_exit()
                failure_count = 0
            except StartupError as error:
                self._log.error("a worker cannot start", worker=worker.index, cause=str(error))
                if failure_count == len(_RESTART_DELAYS_SECONDS):
                    summary = (
                        f"Worker {worker.index} failed to start {failure_count + 1} times in a row."
                    )
                    raise StartupError(f"{summary} {error}") from None
                await asyncio.sleep(_RESTART_DELAYS_SECONDS[failure_count])
                # A failure is not counted while the other workers report a store outage.
                if not any(other.is_serving and other.problem for other in self._workers):
                    failure_count += 1

    async def _stop_workers(self) -> None:
        self._stopping = True
        await asyncio.gather(*[group.stop() for group in self._groups])

    def _get_problem(self) -> str | None:
        """Return why the server is not ready, or `None`.

        One running worker is sufficient, because it serves all matches until the others restart.
        """
        if self._stopping:
            return "the server is stopping"
        problems = [worker.problem for worker in self._workers if worker.is_serving]
        return next(filter(None, problems), None) if problems else "no worker is running"

    async def _collect_metrics(self) -> MergedMetrics:
        group = self._groups[0]
        reports = await group.sockets.query_others("metrics")
        # When a worker exits, its CPU time is added to the children's times in `os.times()`.
        cpu_seconds = sum(os.times()[:4]) + sum(
            worker.get_cpu_seconds() for worker in self._workers
        )
        self._cpu_seconds = max(self._cpu_seconds, cpu_seconds)
        restart_counts = [worker.restart_count for worker in group.workers]
        return MergedMetrics(group.directory, reports, restart_counts, self._cpu_seconds)
