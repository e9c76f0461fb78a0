"""A real PostgreSQL, which a test can stop, crash, freeze and bring back.

with PostgresServer() as postgres, ServerProcess(postgres.create_database()) as replica:
    postgres.stop()
    postgres.start()
"""

import os
import secrets
import shutil
import signal
from contextlib import contextmanager, suppress

import psycopg

from deploy.cluster.postgres import Postgres


def execute_sql(url, statement, *values):
    """Run one statement, and return its rows if it has any."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return None if cursor.description is None else cursor.fetchall()


class PostgresServer(Postgres):
    def create_database(self, options=""):
        """Create an empty database, and return its URL."""
        name = f"test_{secrets.token_hex(4)}"
        execute_sql(self.get_url(), f"CREATE DATABASE {name} {options}")
        return self.get_url(name)

    def reset_database(self):
        """Drop the store from the default database, and return its URL.

        Faster than a new database.
        """
        execute_sql(self.get_url(), "DROP SCHEMA IF EXISTS diktat CASCADE")
        return self.get_url()

    @contextmanager
    def suspend_processes(self):
        """Suspend the server with SIGSTOP. Its connections stay open but unresponsive."""
        with psycopg.connect(self.get_url(), autocommit=True) as connection:
            pids = [self.process.pid]
            try:
                _send_signal(pids, signal.SIGSTOP)
                pids += [pid for (pid,) in connection.execute("SELECT pid FROM pg_stat_activity")]
                _send_signal(pids, signal.SIGSTOP)
                yield
            finally:
                _send_signal(pids, signal.SIGCONT)


class Standby(Postgres):
    """A streaming replica of a running primary."""

    def __init__(self, primary):
        super().__init__()
        self.password = primary.password
        self._primary = primary

    def _initialize_database(self):
        if os.geteuid() == 0:
            shutil.chown(self._directory, "nobody")
        options = ["--pgdata=data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
        backup_process = self._spawn(
            "pg_basebackup", f"--dbname={self._primary.get_url()}", *options
        )
        assert backup_process.wait() == 0, self.output


def _send_signal(pids, signal_number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal_number)
