"""The server's effects on its process: file limits and the global Prometheus registry."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from diktat_server.app.open_files import raise_file_limit
from tests.support.servers import DIKTAT, ServerProcess, http_get
from tests.support.waiting import wait_until

resource = pytest.importorskip("resource", reason="Windows has no limit on open files")


def test_connection_exhaustion_logs_warning_and_keeps_operator_port_available(tmp_path):
    limited = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", *DIKTAT]
    with ServerProcess(tmp_path / "diktat.db", command=limited) as server, ExitStack() as stack:
        assert server.get_logs("connection limits lowered")[0]["open_files"] == 256
        for address in [server.address, server.web_address] * 200:
            stack.enter_context(socket.create_connection(address.split(":")))
        wait_until(lambda: server.get_logs("nearly out of open files"))
        assert server.read_metric("process_open_fds") < 256
        assert http_get(server.metrics_address, "/readyz")[0] == 200


def test_raise_file_limit_halves_target_when_infinite_hard_limit_is_rejected(monkeypatch):
    def set_limit_like_macos(_, limits):
        if not 0 < limits[0] <= 61_440:
            raise ValueError("current limit exceeds maximum limit")

    monkeypatch.setattr(resource, "getrlimit", lambda _: (256, resource.RLIM_INFINITY))
    monkeypatch.setattr(resource, "setrlimit", set_limit_like_macos)
    assert raise_file_limit() == 32_768


def test_local_server_omits_created_series_without_affecting_host_registry():
    program = """
from prometheus_client import Counter, generate_latest
from diktat_server import LocalServer
from tests.support.servers import http_get
with LocalServer(web=None) as server:
    Counter("host_requests", "Its own.")
    assert b"host_requests_created" in generate_latest()
    assert "_created" not in http_get(server.metrics_address, "/metrics")[1]
"""
    subprocess.run([sys.executable, "-c", program], check=True)
