import json
import sqlite3
from contextlib import closing

import pytest

from diktat_cli.main import main
from diktat_client import Client
from diktat_engine.records import Replay
from tests.support.servers import ServerProcess
from tests.support.waiting import wait_until

ADMIN_TOKEN = "an-admin-token-for-tests"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    store = tmp_path_factory.mktemp("admin") / "diktat.db"
    with ServerProcess(store, env={"DIKTAT_ADMIN_TOKEN": ADMIN_TOKEN}) as process:
        yield process


@pytest.fixture
def run_admin(server, capsys, monkeypatch):
    monkeypatch.setenv("DIKTAT_ADMIN_TOKEN", ADMIN_TOKEN)

    def run(*arguments, status=0):
        assert main(["admin", *map(str, arguments), "--server", server.address]) == status
        output = capsys.readouterr()
        return output.err if status else output.out

    return run


@pytest.fixture
def stuck_match_id(server):
    """Create an unlisted match that waits for Coordination, and return its id."""
    with Client(server.address) as client:
        lobby = client.create_match(seats=2, name="Late night", unlisted=True, time_limit=3600)
        client.join(lobby, name="away", faction="coordination")
        client.join(lobby, name="patient", faction="polisec")
    return lobby.match_id


def test_list_includes_unlisted_match_and_show_names_awaited_seat(run_admin, stuck_match_id):
    (row,) = [
        line
        for line in run_admin("list", "--state", "running").splitlines()
        if stuck_match_id in line
    ]
    assert row.split()[1:3] == ["running", "2/2"]
    assert row.endswith("velvet, Late night")
    _, coordination, polisec = run_admin("show", stuck_match_id).splitlines()
    assert coordination.startswith("  coordination (away): not connected, holding it up for 0:0")
    assert coordination.endswith(" left")
    assert polisec == "  polisec (patient): not connected"


def test_hand_over_finishes_match_and_export_returns_its_record(
    run_admin, stuck_match_id, tmp_path
):
    assert "is not over" in run_admin("export", stuck_match_id, status=1)
    assert "random now plays polisec" in run_admin(
        "hand-over", stuck_match_id, "Polisec", "--bot", "random"
    )
    assert "heuristic now plays coordination" in run_admin(
        "hand-over", stuck_match_id, "coordination"
    )
    wait_until(lambda: "finished" in run_admin("show", stuck_match_id))
    run_admin("export", stuck_match_id, tmp_path / "match.diktat")
    winners = json.loads(run_admin("show", stuck_match_id, "--json"))["match"]["winners"]
    assert winners == ["coordination"]  # The later of two forfeits.
    assert Replay.of_file(tmp_path / "match.diktat").forfeits == ("polisec", "coordination")
    assert run_admin("export", stuck_match_id) == (tmp_path / "match.diktat").read_text()


def test_abort_and_delete_take_effect_and_are_logged(run_admin, stuck_match_id, server):
    assert run_admin("abort", stuck_match_id) == f"Match {stuck_match_id} is aborted.\n"
    assert stuck_match_id in run_admin("list", "--state", "aborted")
    run_admin("delete", stuck_match_id)
    assert "no such match" in run_admin("show", stuck_match_id, status=1)

    def get_logged_methods():
        return [
            line["method"]
            for line in server.get_logs("admin call")
            if line.get("match") == stuck_match_id
        ]

    wait_until(lambda: get_logged_methods() == ["AbortMatch", "DeleteMatch", "InspectMatch"])


def test_missing_or_invalid_admin_token_is_reported(run_admin, monkeypatch):
    assert "not the server's admin token" in run_admin(
        "list", "--admin-token", "not-the-admin-token", status=1
    )
    monkeypatch.delenv("DIKTAT_ADMIN_TOKEN")
    assert "DIKTAT_ADMIN_TOKEN" in run_admin("list", status=1)


@pytest.fixture
def dedicated_server(tmp_path, capsys):
    """Yield a server with two running matches and a lobby, a command runner, and the match ids."""
    with ServerProcess(tmp_path / "diktat.db", env={"DIKTAT_ADMIN_TOKEN": ADMIN_TOKEN}) as server:
        with Client(server.address) as client:
            lobbies = [client.create_match(seats=2) for _ in range(3)]
            for lobby in lobbies[:2]:
                client.join(lobby, faction="coordination")
                client.join(lobby, faction="polisec")

        def run(arguments, status=0):
            flags = ["--server", server.address, "--admin-token", ADMIN_TOKEN]
            assert main(["admin", *arguments.split(), *flags]) == status
            return capsys.readouterr()

        yield server, run, [lobby.match_id for lobby in lobbies]


def test_truncated_list_prints_pagination_advice(dedicated_server):
    _, run, ids = dedicated_server
    out, err = run("list --limit 2 --json")
    assert (len(json.loads(out)["matches"]), "nextPageToken" in out) == (2, True)
    assert err == "These are the newest 2. There are more: add --all.\n"
    for arguments in ("list --limit 2 --all", "list --limit 3"):
        out, err = run(arguments)
        assert ({row.split()[0] for row in out.splitlines()[1:]}, err) == (set(ids), "")
    wait_until(lambda: json.loads(run("stuck --idle-for 0.05 --json").out).get("total") == 2)
    assert (
        run("stuck --idle-for 0.05 --limit 1").err == "These are 1 of 2. For more, add --limit 2.\n"
    )


def test_stuck_callers_status_and_abort_caller_report_server_state(dedicated_server):
    _, run, ids = dedicated_server
    assert run("stuck").out == "No running match has been idle for 10m.\n"
    wait_until(lambda: ids[1] in run("stuck --idle-for 0.05s").out)
    rows = run("stuck --idle-for 0.05s").out.splitlines()[1:]
    assert [row.split()[0] for row in rows] == ids[:2]
    assert rows[0].endswith("  coordination (not connected)")
    assert run("callers").out.splitlines()[1].split()[:4] == ["127.0.0.1", "1", "2", "0"]
    assert run("status").out.startswith("Matches    1 in lobby, 2 running, 0 finished, 0 aborted")
    assert run("abort-caller 192.0.2.1").out == "Aborted 0 matches of 192.0.2.1.\n"
    assert json.loads(run("abort-caller 127.0.0.1 --json").out) == {"aborted": 3}
    _, last_hour, store = run("status").out.splitlines()
    assert last_hour == "Last hour  0 finished, 3 aborted"
    assert store.endswith("B free")


def test_repair_succeeds_only_with_valid_log(dedicated_server, tmp_path):
    server, run, (id, *_) = dedicated_server

    def set_entry(value):
        with closing(sqlite3.connect(tmp_path / "diktat.db")) as store, store:
            store.execute(f"UPDATE log SET entry = {value} WHERE number = 1 AND position = 1")

    server.terminate()
    set_entry("'x' || entry")
    server.start()
    run(f"show {id}", status=1)
    assert id in run("list --state damaged").out
    assert "still cannot be read" in run(f"repair {id}", status=1).err
    set_entry("substr(entry, 2)")
    assert run(f"repair {id}").out == f"The log of match {id} is sound. Its state is running.\n"
