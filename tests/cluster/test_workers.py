"""`diktat serve --workers 2` is one server, whichever worker a call reaches or a match is on."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import AsyncExitStack
from itertools import count
from pathlib import Path

import psutil
import pytest

from diktat_server.services.match_creation import derive_match_id
from diktat_server.workers.forwarding import get_worker_index
from diktat_server.workers.runtime_directory import create_runtime_directory
from tests.cluster.helpers import get_logged_errors, run_load
from tests.server.games import (
    FIXTURE_PACK,
    SHORT_GAME_RULES,
    A,
    B,
    Game,
    build_action,
    build_player_metadata,
    generate_token,
    get_cursors,
)
from tests.support.ports import (
    GrpcClient,
    WebClient,
    assert_rpc_error,
    capture_rpc_result,
    get_refusal_reason,
)
from tests.support.servers import DIKTAT, ServerProcess, http_get
from tests.support.waiting import wait_until

pytestmark = pytest.mark.tools

ADMIN_TOKEN = "an-admin-token-for-tests"
FLAGS = ("--workers=2", f"--pack={FIXTURE_PACK}", f"--admin-token={ADMIN_TOKEN}")


def find_host_token(worker):
    """Return a host token whose match `worker` owns."""
    tokens = (generate_token() for _ in count())
    return next(
        token for token in tokens if get_worker_index(derive_match_id(token, ""), 2) == worker
    )


async def start_game_on_worker(worker, client):
    """Start a match that `worker` owns.

    With one match per worker, every connection has both a forwarded and a local match.
    """
    token = find_host_token(worker)
    return await Game.start(
        client, (A, B), create={"host_token": token}, rule_options=SHORT_GAME_RULES
    )


def get_worker_pids(server):
    return {line["worker"]: line["pid"] for line in server.get_logs("worker started")}


def get_runtime_directory(server):
    mappings = psutil.Process(get_worker_pids(server)[0]).memory_maps()
    return next(Path(mapping.path).parent for mapping in mappings if "/buckets" in mapping.path)


def has_exited(pid):
    try:
        process = psutil.Process(pid)
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True


def get_startup_error(*flags):
    command = [*DIKTAT, "serve", "--listen=127.0.0.1:0", "--web=off", "--metrics=off", *flags]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr.splitlines()[-1]


async def test_matches_run_on_owning_workers_and_metrics_are_aggregated(url):
    with ServerProcess(url, *FLAGS) as server:
        async with GrpcClient(server.address) as client, WebClient(server.web_address) as web:
            for worker in (0, 1):
                game = await start_game_on_worker(worker, client)
                play = await client.open("Play", game.tokens[A], open={"match_id": game.id})
                watch = await game.with_client(web).watch(A)
                assert server.read_metric("diktat_streams") == 2
                move = {"action": build_action(f"first {A}"), "prompt_id": 1}
                assert (await play.ask(act=move)).cursor
                assert get_refusal_reason(await play.ask(act=move)) == "STALE_PROMPT"
                await assert_rpc_error(
                    game.with_client(web).call("Act", "host", **move), "SEAT_ONLY"
                )
                broken = await client.open("Play", game.tokens[B], open={"match_id": game.id})
                await broken.call.write(b"\xff")
                await assert_rpc_error(broken.read_to_end(), "INVALID_REQUEST")
                await game.with_client(web).finish()
                cursors = [
                    get_cursors((await stream.read_to_end()).updates) for stream in (play, watch)
                ]
                assert (
                    cursors[0]
                    == cursors[1]
                    == list(range(1, (await game.get_update(A)).cursor + 1))
                )
                record = (await game.call("GetRecord")).record
                moves = sum(line.startswith((A, B)) for line in record.text.splitlines())
                assert (
                    server.read_metric("diktat_worker_actions_total", worker=str(worker)) == moves
                )
        before = server.read_metric("diktat_actions_total")
        report = await asyncio.to_thread(run_load, [server.address], "--matches=4")
        assert server.read_metric("diktat_actions_total") == before + report["actions"]
        assert server.read_metric("diktat_matches", state="finished") == 6
        assert server.read_metric("grpc_server_started_total", grpc_method="CreateMatch") == 6
        unsummed_metrics = ("diktat_store_up", "diktat_build_info")
        assert [server.read_metric(name) for name in (*unsummed_metrics, "diktat_workers")] == [
            1,
            1,
            2,
        ]
        assert not get_logged_errors([server])


async def test_limits_and_admin_service_span_all_workers(url):
    limits = ["anonymous_streams=3", "anonymous_players_per_day=1", "live_matches=2"]
    flags = ["--trusted-caller=none", *[f"--limit={setting}" for setting in limits]]
    with ServerProcess(url, *FLAGS, *flags) as server:
        async with AsyncExitStack() as stack:
            clients = [
                await stack.enter_async_context(GrpcClient(server.address)) for _ in range(8)
            ]
            games = [await start_game_on_worker(worker, clients[worker]) for worker in (0, 1)]
            streams = [await game.watch(A) for game in (*games, games[0])]
            await clients[0].call("RegisterPlayer", name="First", key="f" * 32)
            for client in clients:
                call = client.call("RegisterPlayer", name="Second", key="s" * 32)
                assert (await assert_rpc_error(call)).facts["limit"] == "anonymous_players_per_day"
            for worker, game in enumerate(games):
                for call, limit in [
                    (game.watch(B), "anonymous_streams"),
                    (start_game_on_worker(worker, game.port), "live_matches"),
                ]:
                    assert (await assert_rpc_error(call)).facts["limit"] == limit
            for client in clients:
                (caller,) = (await client.call("ListCallers", ADMIN_TOKEN)).callers
                assert (caller.streams, caller.refused) == (3, 12)

            for stream in streams:
                await stream.close()
            await asyncio.to_thread(wait_until, lambda: not server.read_metric("diktat_streams"))
            for _ in range(3):
                await games[1].watch(B)

            await clients[0].call("BanAddress", ADMIN_TOKEN, address="127.0.0.1")
            for client in clients:
                await assert_rpc_error(client.call("ListMatches"), "BANNED")


async def test_killed_worker_restarts_and_sigterm_drains_all_workers(url):
    with ServerProcess(url, *FLAGS, "--limit=streams=2") as server:
        async with GrpcClient(server.address) as client:
            games = [await start_game_on_worker(worker, client) for worker in (0, 1)]
            cursor = await games[0].act(A, f"first {A}")
            streams = [await games[0].watch(seat) for seat in (A, B)]
            first = get_worker_pids(server)
            os.kill(first[0], signal.SIGKILL)
            for stream in streams:
                assert (await assert_rpc_error(stream.read_to_end())).status == "UNAVAILABLE"
        await asyncio.to_thread(wait_until, lambda: server.get_logs("a worker has ended"))
        assert http_get(server.metrics_address, "/readyz")[0] == 200
        assert server.read_metric("diktat_actions_total") == 1

        async with GrpcClient(server.address) as client:
            assert (await games[0].with_client(client).get_update(A)).cursor == cursor
            await asyncio.to_thread(
                wait_until, lambda: get_worker_pids(server)[0] != first[0], "the worker's restart"
            )
            assert server.read_metric("diktat_worker_restarts_total", worker="0") == 1
            assert server.read_metric("diktat_actions_total") == 1
            streams = [await game.with_client(client).watch(A) for game in games]
            ending = asyncio.gather(
                *[capture_rpc_result(stream.read_to_end()) for stream in streams]
            )
            assert await asyncio.to_thread(server.terminate) == 0
            assert [failure.reason for failure in await ending] == ["SHUTTING_DOWN"] * 2
        assert all(map(has_exited, get_worker_pids(server).values()))


def test_ports_are_exclusive_and_workers_exit_with_supervisor(url):
    with ServerProcess(url, *FLAGS) as server:
        for flags in (
            ["--workers=2", f"--listen={server.address}"],
            ["--workers=2", f"--web={server.web_address}"],
            [f"--listen={server.address}"],
        ):
            assert "already in use" in get_startup_error(f"--store={url}", *flags)
        files = [mapping.path for mapping in psutil.Process(server.pid).memory_maps()]
        shared = [file for file in files if file.endswith(".counts")]
        assert shared
        server.kill()
        wait_until(
            lambda: all(map(has_exited, get_worker_pids(server).values())), "the workers to end"
        )
        assert not any(map(os.path.exists, shared))
        host, port_text = server.address.split(":")
        socket.create_server((host, int(port_text))).close()


async def test_server_survives_runtime_directory_removal(url):
    with ServerProcess(url, *FLAGS) as server:
        old_pids, old_directory = get_worker_pids(server), get_runtime_directory(server)
        async with GrpcClient(server.address) as client:
            games = [await start_game_on_worker(worker, client) for worker in (0, 1)]
        shutil.rmtree(old_directory)
        await asyncio.to_thread(
            wait_until, lambda: all(map(has_exited, old_pids.values())), "the old workers to stop"
        )
        os.kill(killed_pid := get_worker_pids(server)[0], signal.SIGKILL)
        await asyncio.to_thread(
            wait_until, lambda: get_worker_pids(server)[0] != killed_pid, "the worker's restart"
        )
        async with GrpcClient(server.address) as client:
            for game in games:
                await game.with_client(client).act(A, f"first {A}")
        assert server.read_metric("diktat_workers") == 2
        assert [server.read_metric("diktat_worker_actions_total", worker=n) for n in "01"] == [1, 1]
        new_directory = get_runtime_directory(server)
        assert await asyncio.to_thread(server.terminate) == 0
        assert not new_directory.exists()


def test_stale_runtime_directory_is_removed_and_live_one_is_kept(tmp_path):
    with create_runtime_directory(tmp_path) as live:
        shutil.copytree(live, f"{live}-dead")
        with create_runtime_directory(tmp_path) as new:
            assert set(tmp_path.iterdir()) == {live, new}
    assert not list(tmp_path.iterdir())


def test_worker_startup_failure_stops_server(url, tmp_path):
    pack = tmp_path / "pack.toml"
    assert str(pack) in get_startup_error(f"--store={url}", "--workers=2", f"--pack={pack}")

    pack.write_bytes(FIXTURE_PACK.read_bytes())
    script = (
        "import diktat_cli.__main__ as cli, diktat_server.workers.supervisor as supervisor;"
        "supervisor._RESTART_DELAYS_SECONDS = (0,); raise SystemExit(cli.start())"
    )
    command = [sys.executable, "-c", script]
    with ServerProcess(url, "--workers=2", f"--pack={pack}", command=command) as server:
        pack.unlink()
        os.kill(get_worker_pids(server)[1], signal.SIGKILL)
        assert server.process.wait(120) == 1
        assert "Worker 1 failed to start 2 times in a row" in server.output.splitlines()[-1]
        assert has_exited(get_worker_pids(server)[0])


async def test_key_replacement_revokes_tokens_and_streams_on_every_worker(url):
    with ServerProcess(url, *FLAGS) as server:
        async with GrpcClient(server.address) as port, WebClient(server.web_address) as web:
            key = (await port.call("RegisterPlayer", name="Leaked", key=generate_token())).key
            games = []
            for worker in (0, 1):
                create = {"host_token": find_host_token(worker)}
                game = await Game.create_lobby(
                    port, 2, create=create, pack_id="velvet", start_when_full=True
                )
                await game.join(A, key)
                await game.join(B)
                games += [game, game.with_client(web)]
            streams = [await game.watch(A) for game in games]

            new_key = (await port.call("ReplacePlayerKey", "", build_player_metadata(key))).key

            for game, stream in zip(games, streams, strict=True):
                await assert_rpc_error(game.call("Resign", A), "TOKEN_INVALID")
                await assert_rpc_error(stream.read_to_end(), "TOKEN_INVALID")
            tickets = (await web.call("ListMyMatches", "", build_player_metadata(new_key))).tickets
            assert len(tickets) == 2
            for ticket in tickets:
                response = await port.call("GetMatch", ticket.seat_token, match_id=ticket.match.id)
                assert response.seat == A
