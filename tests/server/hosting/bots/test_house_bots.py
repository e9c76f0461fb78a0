import subprocess
import sys
from contextlib import suppress

import psutil

from diktat_client import Client
from tests.support.waiting import wait_until

SERVER_SCRIPT = """
import sys
from diktat_server import LocalServer

with LocalServer(sys.argv[1], web=None, metrics=None) as server:
    print(server.address, flush=True)
    sys.stdin.read()
"""


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_workers_have_lower_priority_and_exit_when_server_is_killed(tmp_path):
    command = [sys.executable, "-c", SERVER_SCRIPT, str(tmp_path / "diktat.db")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        server = psutil.Process(process.pid)
        try:
            with Client(process.stdout.readline().strip()) as client:
                client.create_match(seats=2, bots=["search"] * 2)
            wait_until(
                lambda: any(child.nice() > server.nice() for child in server.children()), "a worker"
            )
            children = server.children()
        finally:
            process.kill()
    wait_until(lambda: not any(map(is_alive, children)), "the workers to end")
