"""Behind PgBouncer, where each transaction may get a different session."""

import asyncio
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from deploy.cluster.programs import find_free_port, find_program, stop_process, wait_until_ready
from diktat_server.store import create_store
from tests.cluster.helpers import get_logged_errors, run_load, sum_metric
from tests.server.store.samples import Recorder

pytestmark = pytest.mark.tools


@pytest.fixture
def pooled_url(postgres, url, tmp_path, request):
    port = find_free_port()
    (tmp_path / "pgbouncer.ini").write_text(
        f"""
[databases]
postgres = host=127.0.0.1 port={postgres.port} user=diktat password={postgres.password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = {getattr(request, "param", "transaction")}
default_pool_size = {20 if hasattr(request, "param") else 2}
{"user = nobody" if os.geteuid() == 0 else ""}
"""
    )

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    program = find_program("pgbouncer", "pgbouncer", [Path("/usr/sbin")])
    process = subprocess.Popen([program, tmp_path / "pgbouncer.ini"])
    try:
        assert wait_until_ready(process, is_listening)
        yield f"postgresql://diktat@127.0.0.1:{port}/postgres"
    finally:
        stop_process(process, signal.SIGKILL)


@pytest.mark.parametrize("notify", ["off", "on"])
def test_replicas_start_and_play_through_two_pooled_sessions(pooled_url, start_cluster, notify):
    """With `notify=on`, transaction pooling misroutes notifications, which must cause no error."""
    replicas = start_cluster(f"{pooled_url}?notify={notify}", 2)
    run_load([replica.address for replica in replicas], "--matches", 4, "--route-by-match")
    assert sum_metric(replicas, "diktat_store_errors_total") == 0
    assert get_logged_errors(replicas) == []


@pytest.mark.parametrize(
    ("pooled_url", "notifies"), [("session", True), ("transaction", False)], indirect=["pooled_url"]
)
async def test_store_detects_whether_pooler_delivers_notifications(pooled_url, notifies):
    stores = [create_store(pooled_url) for _ in range(2)]
    observed_values = set()
    try:
        for store in stores:
            await store.open(Recorder())
        for n in range(100):
            for store in stores:
                store.publish_connected_seats(str(n), ["red"])
            await asyncio.sleep(0.01)
            observed_values.update(store.is_receiving_notifications for store in stores)
    finally:
        for store in stores:
            await store.close()
    assert any(observed_values) is notifies
