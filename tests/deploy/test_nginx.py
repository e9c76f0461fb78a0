"""Runs each shipped nginx configuration in front of real servers."""

import asyncio
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, parse_headers
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest

from deploy.cluster.nginx import find_nginx
from deploy.cluster.programs import HOST, find_free_port, stop_process, wait_until_ready
from tests.server.games import FIXTURE_PACK, B, Game
from tests.support.ports import GrpcClient, WebClient
from tests.support.servers import ServerProcess

pytestmark = pytest.mark.tools

DEPLOY = Path(__file__).parents[2] / "deploy"
CONNECTION_LIMIT = 2
IDLE_TIMEOUT_SECONDS = 4

# nginx's clock cannot be replaced, so its fixed read timeouts and the 50-second poll are scaled.
TIME_SCALE = 0.12
MAX_POLL_SECONDS = round(50 * TIME_SCALE)


def scale_timeout(match):
    return f"{round(int(match[1]) * TIME_SCALE * 1000)}ms"


def echo_forwarded_for(_, context):
    return dict(context.invocation_metadata())["x-forwarded-for"].encode()


@contextmanager
def run_nginx(name, directory, upstream_ports, idle_timeout, connection_limit):
    """Run the configuration in deploy/`name` in front of `upstream_ports`, and yield its ports."""
    ports = {"grpc": find_free_port(), "web": find_free_port()}
    text = (DEPLOY / name / "nginx.conf").read_text()
    text = re.sub(r"(?<=_read_timeout )(\d+)s", scale_timeout, text)
    for kind, default in [("grpc", 50051), ("web", 8451)]:
        text = text.replace(f"{{{{{kind}_replicas}}}}", f"server replica-1:{default};" * 2)
        text = re.sub(rf"replica-\d:{default}", f"{HOST}:{upstream_ports[kind]}", text)
        text = re.sub(rf"listen ({default}|{{{{{kind}}}}})", f"listen {HOST}:{ports[kind]}", text)
    text = text.replace("{{idle_limit}}", str(idle_timeout)).replace("{{open_files}}", "100")
    text = re.sub(r"(limit_conn \w+) \d+", rf"\1 {connection_limit}", text)
    (directory / "nginx.conf").write_text(text)
    command = [find_nginx(), "-p", directory, "-c", "nginx.conf", "-e", "stderr"]
    if "daemon off" not in text:
        command += ["-g", "daemon off; pid nginx.pid;"]
    process = subprocess.Popen(command)
    try:
        assert wait_until_ready(process, (directory / "nginx.pid").exists)
        yield ports
    finally:
        stop_process(process)


@pytest.fixture(params=["cluster", "compose"])
def proxy(request, tmp_path):
    with ExitStack() as stack:
        web = stack.enter_context(socket.create_server((HOST, 0)))
        web.settimeout(60)
        methods = {"Echo": grpc.unary_unary_rpc_method_handler(echo_forwarded_for)}
        handlers = [grpc.method_handlers_generic_handler("test", methods)]
        server = grpc.server(ThreadPoolExecutor(1), handlers)
        upstream_ports = {
            "grpc": server.add_insecure_port(f"{HOST}:0"),
            "web": web.getsockname()[1],
        }
        server.start()
        stack.callback(server.stop, None)

        ports = stack.enter_context(
            run_nginx(request.param, tmp_path, upstream_ports, 100, CONNECTION_LIMIT)
        )

        def send_request(source):
            client = HTTPConnection(HOST, ports["web"], timeout=60, source_address=(source, 0))
            stack.enter_context(closing(client)).request("GET", "/")
            return client

        def receive_request():
            """Accept a request, leave it unanswered, and return its `x-forwarded-for` header."""
            request_file = stack.enter_context(stack.enter_context(web.accept()[0]).makefile("rb"))
            request_file.readline()
            return parse_headers(request_file)["x-forwarded-for"]

        yield SimpleNamespace(
            grpc=f"{HOST}:{ports['grpc']}",
            send_request=send_request,
            receive_request=receive_request,
        )


def test_grpc_proxy_appends_client_address_to_forwarded_for(proxy):
    with grpc.insecure_channel(proxy.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
        claimed = [("x-forwarded-for", "192.0.2.1")]
        hops = channel.unary_unary("/test/Echo")(b"", metadata=claimed, timeout=60)
    assert hops.decode().split(", ")[-1] == HOST


def test_web_proxy_forwards_client_address_and_limits_connections(proxy):
    for _ in range(CONNECTION_LIMIT):
        proxy.send_request("127.0.0.2")
        assert proxy.receive_request() == "127.0.0.2"
    assert proxy.send_request("127.0.0.2").getresponse().status == 429
    proxy.send_request("127.0.0.3")
    assert proxy.receive_request() == "127.0.0.3"


async def poll_idle_match(port, game):
    """Run four polls of the maximum duration at once, then make another call."""
    fields = {"after_cursor": 1, "max_wait": {"seconds": MAX_POLL_SECONDS}}
    polls = [game.with_client(port).call("Poll", **fields) for _ in range(4)]
    assert [response.update.cursor for response in await asyncio.gather(*polls)] == [1] * 4
    assert (await game.with_client(port).call("GetMatch", B)).seat == B


async def test_maximum_length_polls_succeed_and_keep_upstreams_available(tmp_path):
    with ExitStack() as stack:
        server = stack.enter_context(ServerProcess(tmp_path / "diktat.db", "--pack", FIXTURE_PACK))
        addresses = {"grpc": server.address, "web": server.web_address}
        upstream_ports = {kind: address.rpartition(":")[2] for kind, address in addresses.items()}
        clients = []
        for name in ("cluster", "compose"):
            (directory := tmp_path / name).mkdir()
            proxy = run_nginx(name, directory, upstream_ports, IDLE_TIMEOUT_SECONDS, 100)
            ports = stack.enter_context(proxy)
            clients += [GrpcClient(f"{HOST}:{ports['grpc']}"), WebClient(f"{HOST}:{ports['web']}")]
        async with GrpcClient(server.address) as direct:
            game = await Game.start(direct)
        await asyncio.gather(*[poll_idle_match(client, game) for client in clients])
        for client in clients:
            await client.close()
