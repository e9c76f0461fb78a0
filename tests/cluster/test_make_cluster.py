"""`make cluster`, as a user runs it."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import grpc
import pytest

from diktat.v1 import play_pb2, play_pb2_grpc
from diktat_client import Disconnected, ErrorReason, Refused
from tests.cluster.helpers import play_default_action, run_load, start_match, suspend_process
from tests.support.servers import read_metric
from tests.support.waiting import wait_until

pytestmark = pytest.mark.tools

ROOT = Path(__file__).parents[2]
IDLE_LIMIT_SECONDS = 5
HEARTBEAT_SECONDS = 0.25


@contextmanager
def make_cluster(output):
    """Run `make cluster`. On exit, send SIGINT and assert that its ports and files are released."""
    flags = f"--grpc-port 0 --web-port 0 --metrics-port 0 --idle-limit {IDLE_LIMIT_SECONDS}"
    python_variables = [f"BIN={Path(sys.executable).parent}", "ENV="]
    with output.open("wb") as file:
        make = subprocess.Popen(
            ["make", "cluster", f"CLUSTER_FLAGS={flags}", *python_variables],
            cwd=ROOT,
            env={**os.environ, "DIKTAT_HEARTBEAT": str(HEARTBEAT_SECONDS)},
            stdout=file,
            stderr=file,
            start_new_session=True,
            # A shell that runs the tests in the background has them ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        wait_until(lambda: make.poll() is not None or "Ctrl-C" in output.read_text(), "it", 300)
        output_text = output.read_text()
        assert make.poll() is None, output_text
        cluster = SimpleNamespace(
            grpc=re.search(r"gRPC +(\S+)", output_text)[1],
            web=re.search(r"Browser +http://(\S+)/", output_text)[1],
            pids=[int(pid) for pid in re.findall(r"pid (\d+)", output_text)],
            metrics=re.findall(r"http://(\S+)/metrics", output_text),
        )
        yield cluster
    finally:
        with suppress(ProcessLookupError):
            os.killpg(make.pid, signal.SIGINT)
        make.wait(300)
    assert "Traceback" not in output.read_text()
    postgres = urlsplit(re.search(r"postgresql://\S+", output_text)[0])
    for address in [cluster.grpc, cluster.web, *cluster.metrics, f"127.0.0.1:{postgres.port}"]:
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(("127.0.0.1", int(address.rpartition(":")[2])))
    assert not Path(re.search(r"(\S+)/replica-1.log", output_text)[1]).exists()


def open_connect_stream(web_address, match_id):
    """Open a Connect Watch stream, read its first message, and return the response."""
    body = json.dumps({"matchId": match_id}).encode()
    headers = {"content-type": "application/connect+json", "diktat-match": match_id}
    headers["origin"] = f"http://{web_address}"
    connection = HTTPConnection(web_address, timeout=60)
    path = "/diktat.v1.PlayService/Watch"
    connection.request("POST", path, len(body).to_bytes(5) + body, headers)
    response = connection.getresponse()
    assert "opened" in read_connect_message(response)["items"][0]
    return response


def read_connect_message(response):
    return json.loads(response.read(int.from_bytes(response.read(5)[1:])))


def get_stream_counts(cluster):
    return [read_metric(address, "diktat_streams") for address in cluster.metrics]


async def check_routing(cluster, client):
    """Assert that each match's gRPC and web streams share a replica, and that both are used."""
    used_replicas, match_count = set(), 0
    while len(used_replicas) < 2 or match_count < 4:
        match_count += 1
        assert match_count < 40
        tickets = await start_match([client] * 3)
        tables = [await client.open(ticket) for ticket in tickets]
        with open_connect_stream(cluster.web, tickets[0].match_id):
            counts = get_stream_counts(cluster)
        assert sorted(counts) == [0, 4]
        used_replicas.add(counts.index(4))
        for table in tables:
            await table.close()
        await asyncio.to_thread(wait_until, lambda: get_stream_counts(cluster) == [0, 0])


async def check_idle_streams(cluster, client):
    """Assert that SDK, gRPC and Connect streams with only heartbeats outlast the idle limit."""
    tickets = await start_match([client] * 2)
    match_id, items = tickets[0].match_id, []
    tables = [await client.open(ticket, on_item=items.append) for ticket in tickets]
    async with grpc.aio.insecure_channel(cluster.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
        watch = play_pb2_grpc.PlayServiceStub(channel).Watch(
            play_pb2.WatchRequest(match_id=match_id), metadata=[("diktat-match", match_id)]
        )
        with open_connect_stream(cluster.web, match_id) as browser:
            heartbeat_count = 0
            while heartbeat_count * HEARTBEAT_SECONDS < IDLE_LIMIT_SECONDS + 1:
                heartbeat_count += sum(
                    item.HasField("heartbeat") for item in (await watch.read()).items
                )
            cursor = await play_default_action(tables)
            while cursor not in [item.update.cursor for item in (await watch.read()).items]:
                pass
            while not any(
                item.get("update", {}).get("cursor") == cursor
                for item in read_connect_message(browser)["items"]
            ):
                pass
    for table in tables:
        await table.close()
    # Ignore the SDK's own, shorter heartbeat timeout, which can expire under CPU load.
    disconnects = [item.error for item in items if isinstance(item, Disconnected)]
    assert [
        str(disconnect) for disconnect in disconnects if "gone silent" not in str(disconnect)
    ] == []


async def check_failover(cluster, client):
    """Assert that calls bypass a suspended replica and streams fail over from a killed one."""
    await asyncio.to_thread(wait_until, lambda: get_stream_counts(cluster) == [0, 0])
    tickets = await start_match([client] * 2)
    async with await client.open(tickets[0]):
        owner_pid = cluster.pids[get_stream_counts(cluster).index(1)]
    with suspend_process(owner_pid):
        assert (await client.get_match(tickets[0])).id == tickets[0].match_id
    await asyncio.to_thread(wait_until, lambda: get_stream_counts(cluster) == [0, 0])
    tables = [await client.open(ticket) for ticket in tickets]
    counts = get_stream_counts(cluster)
    os.kill(cluster.pids[counts.index(max(counts))], signal.SIGKILL)
    assert await play_default_action(tables) == 2


async def test_cluster_routes_by_match_and_survives_replica_failure(tmp_path, connect):
    with make_cluster(tmp_path / "output") as cluster:
        client = connect(cluster.grpc)
        assert cluster.grpc.endswith(f":{(await client.server_info()).grpc_port}")
        await check_routing(cluster, client)
        await check_idle_streams(cluster, client)
        with pytest.raises(Refused) as refusal:
            await client.get_match("a" * 16)
        assert refusal.value.reason is ErrorReason.MATCH_NOT_FOUND
        await asyncio.to_thread(run_load, [cluster.grpc], "--matches", 4)
        await check_failover(cluster, client)
        await client.close()
        wait_until(lambda: "has stopped." in (tmp_path / "output").read_text())


def test_port_in_use_error_names_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        command = [sys.executable, "-m", "deploy.cluster", "--grpc-port", str(port)]
        result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert result.stderr == f"cluster: Cannot listen on 127.0.0.1:{port}: Address already in use.\n"
