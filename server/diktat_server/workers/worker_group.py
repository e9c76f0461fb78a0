"""The worker processes that share one runtime directory."""

import asyncio
import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import gettempdir
from typing import Final

from diktat_server.config import Config
from diktat_server.telemetry.logs import Log
from diktat_server.workers.runtime_directory import WorkerRuntimeDirectory, create_runtime_directory
from diktat_server.workers.worker_process import WorkerConfig, WorkerProcess

_SHARED_MEMORY: Final = "/dev/shm"


class WorkerGroup:
    """A set of workers. The constructor creates their runtime directory, and `stop` removes it."""

    def __init__(self, config: Config, log_level: str, as_json: bool | None, log: Log) -> None:
        parent = _SHARED_MEMORY if os.access(_SHARED_MEMORY, os.W_OK) else gettempdir()
        with ExitStack() as stack:
            self.directory = stack.enter_context(create_runtime_directory(Path(parent)))
            self.sockets = WorkerRuntimeDirectory(self.directory, config.workers).create_sockets()
            stack.callback(self.sockets.close)
            self.workers: list[WorkerProcess] = []
            for index in range(config.workers):
                runtime_directory = WorkerRuntimeDirectory(self.directory, config.workers, index)
                worker_config = WorkerConfig(config, runtime_directory, log_level, as_json)
                self.workers.append(WorkerProcess(worker_config, self.sockets, log))
            self._initial_files = list(self.directory.iterdir())
            self._resources = stack.pop_all()

    def is_directory_intact(self) -> bool:
        return all(file.exists() for file in self._initial_files)

    async def start(self) -> None:
        """Return once every worker serves. Raise a group of `StartupError` if any cannot."""
        async with asyncio.TaskGroup() as tasks:
            for worker in self.workers:
                tasks.create_task(worker.start())

    async def stop(self) -> None:
        await asyncio.gather(*[worker.stop() for worker in self.workers])
        self._resources.close()
