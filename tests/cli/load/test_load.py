import asyncio
import json
import resource
import time
from contextlib import ExitStack

import pytest

from diktat.v1 import lobby_pb2
from diktat_cli.main import main
from diktat_engine.records import load_record
from tests.sdk.relay import Relay, get_updates
from tests.support.proxy import Proxy
from tests.support.servers import ServerProcess
from tests.support.waiting import wait_until_async

FAULTS = ("lost", "repeated", "gaps", "diverged", "errors")


@pytest.fixture
def run_load(capsys):
    """Return a function that runs the command and returns its report, exit status and stderr."""

    def run(address, flags, *extra_arguments):
        status = main(
            ["load", "--server", address, "--json", *flags.split(), *map(str, extra_arguments)]
        )
        out, err = capsys.readouterr()
        return {**json.loads(out or "{}"), "status": status, "stderr": err}

    return run


def get_faults(report):
    return {name: report[name] for name in FAULTS if report[name]}


def count_recorded_actions(directory):
    return [len(load_record(path).actions) for path in directory.glob("*.diktat")]


@pytest.mark.tools
def test_200_matches_at_once_all_finish_and_the_metrics_agree(run_load, tmp_path):
    with ServerProcess(tmp_path / "diktat.db") as server:
        report = run_load(server.address, "--matches 200 --concurrency 200 --records", tmp_path)
        metric_count = server.read_metric("diktat_actions_total")
    assert (report["status"], report["finished"], get_faults(report)) == (0, 200, {})
    assert len(count_recorded_actions(tmp_path)) == 200
    assert report["actions"] == sum(count_recorded_actions(tmp_path)) == metric_count


@pytest.mark.tools
async def test_load_survives_server_kill_and_report_matches_records(run_load, tmp_path):
    with ServerProcess(tmp_path / "diktat.db") as server:
        flags = "--matches 6 --concurrency 3 --players 3 --pace 0.005 --records"
        running = asyncio.create_task(asyncio.to_thread(run_load, server.address, flags, tmp_path))
        await wait_until_async(lambda: server.read_metric("diktat_actions_total") > 20)
        server.kill()
        server.start()
        report = await running
    assert (report["status"], report["finished"], get_faults(report)) == (0, 6, {})
    assert report["actions"] == report["measured"] == sum(count_recorded_actions(tmp_path))
    assert report["reconnections"] > 0
    assert 0 < report["p50_ms"] <= report["p99_ms"] <= report["max_ms"]


def test_match_uses_minimal_rpc_sequence(server, run_load):
    with Relay(server.address) as relay:
        run_load(relay.address, "--matches 1 --players 2")
    calls = "GetServerInfo CreateMatch JoinMatch JoinMatch Play Play GetRecord"
    assert [method for method, _ in relay.calls] == calls.split()


@pytest.mark.parametrize(
    ("flag", "connections"), [("", [2, 1, 1]), ("--route-by-match", [4, 0, 0])]
)
def test_each_seat_keeps_one_connection_to_its_own_address(server, run_load, flag, connections):
    with ExitStack() as stack:
        proxies = [stack.enter_context(Proxy(server.address)) for _ in range(3)]
        addresses = ",".join(proxy.address for proxy in proxies)
        assert (
            run_load(addresses, f"--matches 2 --concurrency 1 --players 3 {flag}")["finished"] == 2
        )
    # The first address also gets the check that there is a server.
    assert [proxy.accepted for proxy in proxies] == connections


def test_seats_fail_over_from_an_address_that_is_down(server, run_load):
    with Proxy(server.address) as down:
        down.reject_connections()
        report = run_load(f"{down.address},{server.address}", "--matches 1 --players 2")
    assert (report["status"], report["finished"]) == (0, 1)


@pytest.mark.parametrize(
    ("edit", "expected_faults"),
    [
        (lambda lines: lines[:-2], {"lost": 2}),
        (lambda lines: [*lines, lines[-1]], {"repeated": 1}),
        (lambda lines: lines[::-1], {"diverged": 1}),
    ],
)
def test_record_differing_from_acknowledged_actions_fails_the_run(
    server, run_load, edit, expected_faults
):
    def tamper(response, metadata):
        if isinstance(response, lobby_pb2.GetRecordResponse):
            response.record.text = "\n".join(edit(response.record.text.splitlines()))

    with Relay(server.address, tamper) as relay:
        report = run_load(relay.address, "--matches 1 --players 2")
    assert (report["status"], get_faults(report)) == (1, expected_faults)


@pytest.mark.parametrize(
    ("corrupt_update", "expected_faults"),
    [
        (lambda update: setattr(update.events[0].first_named, "first", "nobody"), {"diverged": 1}),
        (lambda update: setattr(update, "cursor", 3), {"gaps": 1}),
    ],
)
def test_corrupted_update_to_one_seat_fails_the_run(
    server, run_load, corrupt_update, expected_faults
):
    corruptions = {2: corrupt_update}

    def tamper(response, metadata):
        for update in get_updates(response):
            corruptions.pop(update.cursor, id)(update)

    with Relay(server.address, tamper) as relay:
        report = run_load(relay.address, "--matches 1 --players 2")
    assert (report["status"], get_faults(report)) == (1, expected_faults)


def test_paced_run_measures_scheduled_actions_then_finishes_started_matches(server, run_load):
    report = run_load(
        server.address, "--matches 9 --concurrency 2 --players 2 --pace 0.125 --seconds 0.5"
    )
    assert (report["status"], report["measured"], report["finished"]) == (0, 8, 2)
    assert report["actions"] > 8


def test_stall_adds_latency_to_every_delayed_action(server, run_load):
    stalls = {2: 1.0}

    def tamper(response, metadata):
        for update in get_updates(response):
            time.sleep(stalls.pop(update.cursor, 0))

    with Relay(server.address, tamper) as relay:
        report = run_load(relay.address, "--matches 1 --pace 0.0625 --seconds 0.5 --abandon")
    assert (report["status"], report["actions"], report["abandoned"]) == (0, 8, 1)
    assert report["p50_ms"] > 700


def test_error_stops_the_run_and_is_printed_once(server, run_load):
    report = run_load(server.address, "--matches 1000 --concurrency 2 --pack atlantis")
    assert (report["status"], report["finished"], report["errors"]) == (1, 0, 2)
    assert report["stderr"].count("atlantis") == 1


def test_text_report_is_printed_without_json_flag(server, capsys):
    assert main(["load", "--server", server.address, "--matches", "1", "--players", "2"]) == 0
    assert "1 of 1 finished" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "expected_error"),
    [
        ("--seconds 1", "--seconds requires --pace"),
        ("--abandon", "--abandon requires --seconds"),
        ("--matches 500 --concurrency 500", "2,000 connections need"),
    ],
)
def test_invalid_flag_combinations_are_rejected(
    server, run_load, flags, expected_error, monkeypatch
):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (1024, 1024))
    report = run_load(server.address, flags)
    assert report["status"] == 1
    assert expected_error in report["stderr"]


def test_untrusted_caller_is_advised_to_set_trusted_caller(run_load, tmp_path):
    flags, unset = ("--limit", "anonymous_matches=1"), {"DIKTAT_TRUSTED_CALLER": ""}
    with ServerProcess(tmp_path / "diktat.db", *flags, env=unset) as server:
        report = run_load(
            server.address, "--matches 4 --players 2 --pace 0.01 --seconds 1 --abandon"
        )
    assert report["status"] == 1
    assert "the limit is 1." in report["stderr"]
    assert "--trusted-caller ADDRESS" in report["stderr"]


def test_a_trusted_caller_gets_no_advice(run_load, server):
    report = run_load(server.address, "--matches 1 --players 2 --pace 0.1 --seconds 0.2 --abandon")
    assert report["status"] == 0
    assert "anonymous" not in report["stderr"]
