"""Runs a PostgreSQL server on loopback, in a temporary directory that is deleted on exit."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Final, Self

from deploy.cluster.programs import (
    HOST,
    ClusterError,
    find_free_port,
    find_program,
    stop_process,
    wait_until_ready,
)

_PORT_TIMEOUT_SECONDS: Final = 90

# PostgreSQL refuses to run as root. Popen's own `user` would fork, and in a process that uses gRPC
# the child may crash before it starts the program.
_DROP_PRIVILEGES_SCRIPT: Final = """
import os, pwd, sys
nobody = pwd.getpwnam("nobody")
os.setgroups([])
os.setgid(nobody.pw_gid)
os.setuid(nobody.pw_uid)
os.execv(sys.argv[1], sys.argv[1:])
"""


class Postgres:
    """A context manager for a PostgreSQL server, which keeps the same port across restarts."""

    def __init__(self) -> None:
        debian = Path("/usr/lib/postgresql").glob("*/bin")
        newest_first = sorted(debian, key=lambda directory: -float(directory.parent.name))
        self.bin_directory = find_program("initdb", "postgresql", newest_first).parent
        self.password = secrets.token_hex(16)
        self.port = 0
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self._directory = Path(tempfile.mkdtemp(prefix="diktat-postgres-"))
        try:
            self._initialize_database()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self._directory)

    def get_url(self, database: str = "postgres") -> str:
        return f"postgresql://diktat:{self.password}@{HOST}:{self.port}/{database}"

    @property
    def output(self) -> str:
        return (self._directory / "log").read_text(errors="replace")

    def start(self) -> None:
        """Start the server, retrying while an outgoing connection is using its port."""
        deadline = time.monotonic() + _PORT_TIMEOUT_SECONDS
        while not self._try_to_start():
            if "already in use" not in self.output[-1000:] or time.monotonic() > deadline:
                raise ClusterError(f"PostgreSQL would not start:\n{self.output[-2000:]}")
            time.sleep(0.2)

    def stop(self) -> None:
        stop_process(self.process, signal.SIGINT)

    def crash(self) -> None:
        """Stop with no checkpoint, so that the next start must recover from the write-ahead log."""
        stop_process(self.process, signal.SIGQUIT)

    def _initialize_database(self) -> None:
        password = self._directory / "password"
        password.write_text(self.password)
        if os.geteuid() == 0:
            for path in (self._directory, password):
                shutil.chown(path, "nobody")
        options = ["--username=diktat", "--pwfile=password", "--auth=scram-sha-256"]
        options += ["--encoding=UTF8", "--locale=C", "--no-sync"]
        self.process = self._spawn("initdb", "--pgdata=data", *options)
        if self.process.wait():
            raise ClusterError(f"PostgreSQL could not be set up:\n{self.output[-2000:]}")

    def _try_to_start(self) -> bool:
        port = self.port or find_free_port()
        log_offset = len(self.output)
        self.process = self._spawn("postgres", "-D", "data", "-h", HOST, "-p", str(port), "-k", "")
        ready_message = "database system is ready to accept"
        if not wait_until_ready(self.process, lambda: ready_message in self.output[log_offset:]):
            return False
        self.port = port
        return True

    def _spawn(self, program: str, *arguments: str) -> subprocess.Popen[bytes]:
        """Start `program` in a new session, so that Ctrl-C does not stop it before its clients."""
        launcher = (
            [sys.executable, "-I", "-c", _DROP_PRIVILEGES_SCRIPT] if os.geteuid() == 0 else []
        )
        with (self._directory / "log").open("ab") as log:
            return subprocess.Popen(
                [*launcher, self.bin_directory / program, *arguments],
                cwd=self._directory,
                env={**os.environ, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
