"""The supervisor's handle to one worker process: startup, health checks and termination."""

import asyncio
import json
import os
import pickle
import signal
import socket
import sys
from contextlib import closing, suppress
from pathlib import Path
from time import monotonic
from typing import Final, NamedTuple

from diktat_server.config import Config
from diktat_server.errors import StartupError
from diktat_server.telemetry.logs import Log
from diktat_server.workers.multiplexer import ChannelClosed
from diktat_server.workers.runtime_directory import WorkerRuntimeDirectory
from diktat_server.workers.worker_sockets import WorkerSockets

_COMMAND: Final = (sys.executable, "-P", "-m", "diktat_server.app.worker")
_START_TIMEOUT_SECONDS: Final = 120
_STOP_TIMEOUT_SECONDS: Final = 15
_HEALTH_CHECK_SECONDS: Final = 1
_MAX_MISSED_CHECKS: Final = 30
_MIN_UPTIME_SECONDS: Final = 10


class WorkerConfig(NamedTuple):
    config: Config
    runtime_directory: WorkerRuntimeDirectory
    log_level: str
    as_json: bool | None


class WorkerProcess:
    def __init__(self, worker_config: WorkerConfig, sockets: WorkerSockets, log: Log) -> None:
        assert worker_config.runtime_directory.worker_index is not None
        self.index = worker_config.runtime_directory.worker_index
        self.restart_count = 0
        self.is_serving = False
        self.problem: str | None = None
        """Why the worker was not ready at the last health check, or `None`."""
        self._worker_config = worker_config
        self._sockets = sockets
        self._counts = worker_config.runtime_directory.open_count_table(self.index)
        self._log = log.bind(worker=self.index)
        self._process: asyncio.subprocess.Process | None = None
        self._control_socket: asyncio.StreamWriter | None = None

    async def start(self) -> None:
        """Start the process and wait until it serves. Raises `StartupError` if it does not."""
        try:
            async with asyncio.timeout(_START_TIMEOUT_SECONDS):
                report = await self._spawn()
            problem = json.loads(report) if report else "A worker exited during startup."
        except TimeoutError:
            problem = f"A worker did not start within {_START_TIMEOUT_SECONDS} seconds."
        except OSError as error:
            problem = f"Cannot start a worker: {error.strerror}."
        if problem is not None:
            await self.stop()
            raise StartupError(problem)
        assert self._process is not None
        self.is_serving, self.problem = True, None
        self._log.info("worker started", pid=self._process.pid)

    async def wait_for_exit(self) -> None:
        """Monitor the process until it exits.

        Raises `StartupError` for a crash just after startup.
        """
        assert self._process is not None
        start_time, monitor = monotonic(), asyncio.create_task(self._monitor_health())
        try:
            status = await self._process.wait()
        finally:
            monitor.cancel()
        self._handle_exit()
        self._log.error("a worker has ended", pid=self._process.pid, status=status)
        was_terminated = status in (0, -signal.SIGKILL, -signal.SIGTERM)
        if not was_terminated and monotonic() - start_time < _MIN_UPTIME_SECONDS:
            raise StartupError(f"A worker crashed soon after it started, with status {status}.")

    async def stop(self) -> None:
        if self._process is not None:
            self._send_signal(signal.SIGTERM)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._process.wait(), _STOP_TIMEOUT_SECONDS)
            self._send_signal(signal.SIGKILL)
            await self._process.wait()
        self._handle_exit()

    def get_cpu_seconds(self) -> float:
        """Return the CPU time of the current process, including its reaped children."""
        if self._process is not None and self._process.returncode is None:
            with suppress(OSError):
                stat = Path(f"/proc/{self._process.pid}/stat").read_bytes().rpartition(b")")[2]
                return sum(map(int, stat.split()[11:15])) / os.sysconf("SC_CLK_TCK")
        return 0

    async def _spawn(self) -> bytes:
        """Start the process and return its startup report, which is empty if it exited first.

        The configuration contains secrets, so it is sent over the control socket, not as arguments.
        A new process group keeps Ctrl-C from reaching the worker.
        """
        parent_socket, child_socket = socket.socketpair()
        with closing(child_socket):
            reader, self._control_socket = await asyncio.open_unix_connection(sock=parent_socket)
            self._control_socket.write(pickle.dumps(self._worker_config))
            self._process = await asyncio.create_subprocess_exec(
                *_COMMAND, stdin=child_socket.fileno(), process_group=0
            )
        try:
            return await reader.readline()
        except ConnectionError:
            return b""

    async def _monitor_health(self) -> None:
        """Kill the worker after `_MAX_MISSED_CHECKS` consecutive unanswered health checks.

        Checks are counted instead of timed, because the supervisor itself may have been paused.
        """
        missed_checks = 0
        while missed_checks < _MAX_MISSED_CHECKS:
            interval = asyncio.create_task(asyncio.sleep(_HEALTH_CHECK_SECONDS))
            try:
                self.problem = await self._sockets.query_worker(
                    self.index, "problem", _HEALTH_CHECK_SECONDS
                )
                missed_checks = 0
            except ChannelClosed, TimeoutError:
                missed_checks += 1
            await interval
        self._log.error("a worker does not answer")
        self._send_signal(signal.SIGKILL)

    def _send_signal(self, signal_number: int) -> None:
        if self._process is not None and self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self._process.pid, signal_number)

    def _handle_exit(self) -> None:
        self.is_serving = False
        self._counts.clear()
        if self._control_socket is not None:
            self._control_socket.close()
