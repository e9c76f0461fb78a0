"""The entry point of a worker process. Its standard input is the supervisor's control socket."""

import json
import os
import pickle
import shutil
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Final

from diktat_engine import DiktatError
from diktat_server.app.process import serve_in_process
from diktat_server.limits import Limits
from diktat_server.telemetry.logs import get_exception_fields, open_stderr_log
from diktat_server.workers.merged_metrics import enable_multiprocess_mode
from diktat_server.workers.runtime_directory import WorkerRuntimeDirectory
from diktat_server.workers.worker_process import WorkerConfig

_CONTROL_SOCKET_FD: Final = 0

# The kernel distributes connections evenly among workers, even those from one address.
_PER_WORKER_LIMITS: Final = ("grpc_connections", "web_connections", "anonymous_connections")


def main() -> int:
    worker_config: WorkerConfig = pickle.load(sys.stdin.buffer)
    config, runtime_directory = worker_config.config, worker_config.runtime_directory
    assert runtime_directory.worker_index is not None
    threading.Thread(target=_exit_with_supervisor, args=[runtime_directory], daemon=True).start()
    with open_stderr_log(worker_config.log_level, worker_config.as_json) as log:
        log = log.bind(worker=runtime_directory.worker_index)
        try:
            enable_multiprocess_mode(runtime_directory.path, runtime_directory.worker_index)
            config = replace(
                config, limits=_divide_limits(config.limits, runtime_directory.worker_count)
            )
            serve_in_process(config, log, runtime_directory, partial(_report_startup, None))
        except (DiktatError, OSError) as error:
            _report_startup(str(error))
            return 1
        except Exception as error:
            log.error("a worker failed", **get_exception_fields(error))
            return 1
    return 0


def _divide_limits(limits: Limits, worker_count: int) -> Limits:
    """Return `limits` with each connection limit divided equally among `worker_count` workers."""
    return replace(
        limits,
        **{name: max(getattr(limits, name) // worker_count, 1) for name in _PER_WORKER_LIMITS},
    )


def _report_startup(problem: str | None) -> None:
    """Send the supervisor the cause of a failed startup, or `None` for a successful one."""
    with suppress(OSError):
        os.write(_CONTROL_SOCKET_FD, json.dumps(problem).encode() + b"\n")


def _exit_with_supervisor(runtime_directory: WorkerRuntimeDirectory) -> None:
    """Wait for EOF on the control socket, then remove the runtime directory and exit.

    EOF occurs only if the supervisor was killed, and so could not clean up.
    """
    with suppress(OSError):
        os.read(_CONTROL_SOCKET_FD, 1)
    shutil.rmtree(runtime_directory.path, ignore_errors=True)
    os._exit(1)


if __name__ == "__main__":
    sys.exit(main())
