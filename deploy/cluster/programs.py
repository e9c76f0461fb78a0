"""Finds, starts and stops the programs of a local cluster."""

import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Final

HOST: Final = "127.0.0.1"

_TIMEOUT_SECONDS: Final = 120


class ClusterError(Exception):
    """A program is not installed, or failed to start."""


def find_program(program: str, package: str, extra_directories: Iterable[Path]) -> Path:
    """Return the path of `program`, from PATH or `extra_directories`.

    Debian installs servers outside a user's PATH.
    """
    path = shutil.which(
        program, path=os.pathsep.join([*os.get_exec_path(), *map(str, extra_directories)])
    )
    if path is None:
        raise ClusterError(f"{program} is not installed. On Debian: apt install {package}")
    return Path(path).resolve()


def find_free_port(port: int = 0) -> int:
    """Return `port` if it is free, or any free port if it is 0. Raises `ClusterError` otherwise."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError as error:
            raise ClusterError(f"Cannot listen on {HOST}:{port}: {error.strerror}.") from None
        return int(probe.getsockname()[1])


def wait_until_ready(process: subprocess.Popen[bytes], is_ready: Callable[[], object]) -> bool:
    """Poll until `is_ready()` is true. Return False if `process` exits or the wait times out."""
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if is_ready():
            return True
        time.sleep(0.02)
    return False


def stop_process(
    process: subprocess.Popen[bytes] | None, stop_signal: signal.Signals = signal.SIGTERM
) -> None:
    if process is not None:
        process.send_signal(stop_signal)
        try:
            process.wait(_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
