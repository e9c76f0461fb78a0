import socket
import subprocess
import sys

import pytest

from diktat_cli.main import main
from diktat_engine.records import load_record


def test_demo_without_server_starts_one_and_writes_only_the_record(tmp_path, monkeypatch):
    monkeypatch.delenv("DIKTAT_SERVER", raising=False)
    command = [sys.executable, "-m", "diktat_cli", "demo", "--record", "demo.diktat"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    assert [path.name for path in tmp_path.iterdir()] == ["demo.diktat"]
    setup, _, match = load_record(tmp_path / "demo.diktat")
    assert (len(setup.seats), setup.pack.id) == (4, "velvet")
    names = {faction.id: faction.name for faction in setup.pack.factions}
    assert "\nCycle 1 begins." in result.stdout
    assert f"{names[match.view('spectator').winners[-1]]} " in result.stdout.splitlines()[-3]


def test_closed_stdout_pipe_causes_no_traceback():
    command = [sys.executable, "-u", "-m", "diktat_cli", "demo"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as demo:
        next(line for line in demo.stdout if line.startswith(b"Cycle 1"))
        demo.stdout.close()
        assert demo.stderr.read() == b""


@pytest.mark.parametrize("players", [2, 5])
def test_demo_uses_diktat_server_variable(server, players, capsys, monkeypatch):
    monkeypatch.setenv("DIKTAT_SERVER", server.address)
    assert main(["demo", "--players", str(players)]) == 0
    output = capsys.readouterr().out
    assert server.address in output
    assert output.splitlines()[-1].count(" VP, ") == players


def test_unreachable_server_gives_one_line_error(capsys):
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{bound_socket.getsockname()[1]}"
        assert main(["demo", "--server", address]) == 1
    expected_error = (
        f"diktat: The server at {address} does not answer: nothing is listening there.\n"
    )
    assert capsys.readouterr().err == expected_error


def test_invalid_boolean_variable_is_rejected(server, capsys, monkeypatch):
    monkeypatch.setenv("DIKTAT_TLS", "maybe")
    assert main(["demo", "--server", server.address]) == 1
    assert "DIKTAT_TLS: 'maybe' is not a valid boolean" in capsys.readouterr().err
