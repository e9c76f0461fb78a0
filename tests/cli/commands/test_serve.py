"""`diktat serve` as a process: its flags, its signals, its output and its disk."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import psutil
import pytest

from diktat_cli.main import main
from diktat_server import Config, Limits
from diktat_server.app import process
from tests.server.games import FIXTURE_PACK, SHORT_GAME_RULES, A, B, Game, get_cursors
from tests.support.ports import (
    GrpcClient,
    RpcFailure,
    WebClient,
    assert_rpc_error,
    capture_rpc_result,
)
from tests.support.servers import DIKTAT, ServerProcess, http_get
from tests.support.waiting import wait_until_async

DOCS = Path(__file__).parents[3] / "docs"
# With a low open-file limit, the default limits would be lowered with a warning.
FEW_CONNECTIONS = ("--limit", "grpc_connections=100", "--limit", "web_connections=100")


@pytest.fixture
def parse_config(monkeypatch):
    """Return a function that parses flags and variables into a `Config`."""

    def parse(*flags, **variables):
        configs = []
        monkeypatch.setattr(
            "diktat_cli.commands.serve.serve", lambda config, *_: configs.append(config)
        )
        for name, value in variables.items():
            monkeypatch.setenv(f"DIKTAT_{name}", value)
        assert main(["serve", *flags]) == 0
        return configs[0]

    return parse


def test_default_addresses_are_loopback(parse_config):
    config = parse_config()
    assert config == Config()
    assert {a.split(":")[0] for a in (config.listen, config.web, config.metrics)} == {"127.0.0.1"}


def test_each_flag_has_a_variable_which_it_overrides(parse_config):
    config = parse_config(
        *("--store", "flag.db", "--web", "OFF", "--pack", "a.toml", "--pack", "b.toml"),
        *("--lobby-expiry", "1.5h", "--keep-finished", "forever"),
        STORE="variable.db",
        HEARTBEAT=" 5s ",
        WORKERS="3",
        MATCH_EXPIRY="2D",
        TLS_KEY="",
        UNLOAD_AFTER=" ",
        ALLOW_ORIGIN=",",
        LOBBY_EXPIRY="never read",
        API_KEY="one, two,",
        LIMIT="streams=7,Caller-Lobbies=3",
    )
    assert config == Config(
        store="flag.db",
        web=None,
        packs=("a.toml", "b.toml"),
        lobby_expiry=5400,
        keep_finished=None,
        heartbeat=5,
        workers=3,
        match_expiry=172_800,
        api_keys=("one", "two"),
        limits=Limits(streams=7, caller_lobbies=3),
    )
    assert "two" not in repr(config)


def test_multiple_workers_with_sqlite_are_rejected_before_store_creation(tmp_path, capfd):
    file = tmp_path / "diktat.toml"
    file.write_text("workers = 2")
    assert main(["serve", "--config", str(file), "--store", str(tmp_path / "diktat.db")]) == 1
    assert "--workers 2 needs PostgreSQL" in capfd.readouterr().err
    assert list(tmp_path.iterdir()) == [file]


def test_flags_accept_equals_syntax_and_repetition(parse_config):
    config = parse_config(
        "--store=a=b.db", "--heartbeat", "1s", "--heartbeat=2s", "--pack", "a,b.toml"
    )
    assert config == Config(store="a=b.db", heartbeat=2, packs=("a,b.toml",))


def test_documented_commands_and_defaults_match_the_parser(parse_config):
    limits, clocks = [(DOCS / page).read_text("utf-8") for page in ("limits.md", "clocks.md")]
    commands = re.findall(r"^diktat serve (.*)", limits.replace("\\\n", ""), re.MULTILINE)
    assert [parse_config(*flags.split()).limits.caller_lobbies for flags in commands] == [5]
    defaults = re.findall(r"^\| `(--[a-z-]+)` \| `(\w+)` \|", clocks, re.MULTILINE)
    assert len(defaults) == 4
    assert parse_config(*chain(*defaults)) == Config()


@pytest.mark.parametrize(
    ("flag", "value", "expected_error"),
    [
        ("heartbeat", "soon", "such as 30s"),
        ("heartbeat", "0", "from 0.05s"),
        ("limit", "stream=5", "did you mean streams=N?"),
        ("limit", "streams", "whole number"),
        ("log-level", "loud", "'debug', 'info', 'warning', 'error'"),
    ],
)
def test_invalid_flag_or_variable_is_named_in_error(
    monkeypatch, capsys, flag, value, expected_error
):
    assert main(["serve", f"--{flag}", value]) == 2
    variable = f"DIKTAT_{flag.upper().replace('-', '_')}"
    monkeypatch.setenv(variable, value)
    assert main(["serve"]) == 1
    by_flag, by_variable = capsys.readouterr().err.splitlines()[-2:]
    assert f"--{flag}" in by_flag
    assert variable in by_variable
    assert expected_error in by_flag
    assert expected_error in by_variable


def build_server_process(tmp_path, *flags):
    limit_flags = ("--limit", "loop_lag_ms=1000000", *FEW_CONNECTIONS)
    return ServerProcess(tmp_path / "diktat.db", "--pack", FIXTURE_PACK, *limit_flags, *flags)


def test_port_in_use_exits_with_one_line_error(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        flags = ["--listen", address, "--web", "off", "--metrics", "off", *FEW_CONNECTIONS]
        command = [*DIKTAT, "serve", "--store", tmp_path / "diktat.db", *flags]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert f"{address}: the port is already in use" in line


async def test_sigterm_closes_streams_and_match_resumes_after_restart(tmp_path):
    with build_server_process(tmp_path, "--log-level", "debug") as server:
        async with GrpcClient(server.address) as port, WebClient(server.web_address) as web:
            game = await Game.start(port, rule_options=SHORT_GAME_RULES)
            await game.act(A, f"first {B}")
            feeds = [
                await game.watch(),
                await game.open_play_stream(A),
                await game.with_client(web).watch(B),
            ]
            server.process.send_signal(signal.SIGTERM)
            for feed in feeds:
                await assert_rpc_error(feed.read_to_end(), "SHUTTING_DOWN")
            assert await asyncio.to_thread(server.process.wait, 60) == 0

        lines = [json.loads(line) for line in server.output.splitlines()]
        assert [line["event"] for line in lines if line["level"] != "debug"] == [
            *("serving", "match created", "match started", "stopping", "stopped")
        ]
        assert not [token for token in game.tokens.values() if token in server.output]
        assert [file.name for file in tmp_path.glob("*-wal")] == []

        async with GrpcClient(server.start().address) as port:
            assert await (await game.with_client(port).finish()).get_state() == "finished"


async def test_sigkill_leaves_no_child_and_house_bot_resumes_after_restart(tmp_path):
    with build_server_process(tmp_path) as server:
        async with GrpcClient(server.address) as port:
            game = await Game.start(port, (B,), bots={A: "search"})
        children = await wait_until_async(psutil.Process(server.pid).children, "a thinker")
        server.kill()

        def has_exited(child):
            try:
                return child.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        await wait_until_async(lambda: all(map(has_exited, children)), "its children to end")
        async with GrpcClient(server.start().address) as port:
            await (await game.with_client(port).watch(B)).next(
                "update", lambda u: u.HasField("prompt")
            )
            events = [e for u in await game.with_client(port).get_history() for e in u.events]
            assert sum(event.HasField("first_named") for event in events) == 1


async def test_full_disk_loses_no_data_and_server_recovers_automatically(tmp_path):
    rates = ("--limit", "seat_talk_per_second=1000", "--limit", "seat_calls_per_second=1000")
    with build_server_process(tmp_path, *rates) as server:
        limits, unlimited = psutil.Process(server.pid).rlimit, psutil.RLIM_INFINITY

        def get_readiness_status():
            return http_get(server.metrics_address, "/readyz")[0]

        async with GrpcClient(server.address) as port:
            game = await Game.start(port)
            feed = await game.watch(B)

            def send_talk(number):
                return game.say(A, f"{number:500}.", request_id=str(number))

            max_file_bytes = (tmp_path / "diktat.db-wal").stat().st_size + 50_000
            limits(psutil.RLIMIT_FSIZE, (max_file_bytes, unlimited))
            for number in range(2, 900):
                if isinstance(answer := await capture_rpc_result(send_talk(number)), RpcFailure):
                    break
                assert answer == number
            assert (answer.reason, answer.refusal.retryable) == ("STORE_UNAVAILABLE", True)
            await wait_until_async(lambda: get_readiness_status() == 503, "/readyz to fail")
            await assert_rpc_error(Game.create_lobby(port), "STORE_UNAVAILABLE")
            assert (await game.get_update()).cursor == number - 1

            limits(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
            await wait_until_async(lambda: get_readiness_status() == 200, "/readyz to recover")
            assert await send_talk(number) == number
            assert get_cursors(await feed.read_through_cursor(number)) == list(range(1, number + 1))
        async with GrpcClient(server.restart().address) as port:
            assert await game.with_client(port).get_history(B) == feed.updates


@pytest.mark.tools
async def test_idle_stream_survives_keepalive_pings_and_unopened_stream_times_out(tmp_path):
    """With gRPC's defaults, the third early ping ends the connection."""
    pings = [("grpc.keepalive_time_ms", 10_000), ("grpc.http2.max_pings_without_data", 0)]
    with build_server_process(tmp_path, "--heartbeat", "1h") as server:
        async with GrpcClient(server.address, options=pings) as port:
            game = await Game.create_lobby(port)
            feed = await game.watch()
            unopened = port.open_play_without_request().call
            await asyncio.sleep(45)
            assert "must start with `open`" in await unopened.details()
            await game.join()
            assert len((await feed.next("match")).seats) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has this policy.")
def test_event_loop_and_grpc_threads_use_sched_batch(server):
    threads = Path(f"/proc/{server.pid}/task").iterdir()
    grpc_thread_ids = [
        int(thread_path.name)
        for thread_path in threads
        if "event_engine" in (thread_path / "comm").read_text()
    ]
    assert grpc_thread_ids
    assert set(map(os.sched_getscheduler, [server.pid, *grpc_thread_ids])) == {os.SCHED_BATCH}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has this policy.")
def test_non_default_scheduling_policy_is_preserved():
    """Runs in a separate thread: a whole server would starve under `SCHED_IDLE` during tests."""

    def get_policy_after_start():
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
        process._enable_batch_scheduling()
        return os.sched_getscheduler(0)

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(get_policy_after_start).result() == os.SCHED_IDLE
