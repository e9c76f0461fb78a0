"""With closed, full or unusual streams, the command succeeds or prints a one-line error."""

import os
import shlex
import subprocess

import pytest

from diktat_cli.main import main
from tests.support.servers import DIKTAT, ServerProcess, http_get

SIMULATE = "simulate --games 2 --jobs 1"
DISK_FULL_ERROR = "diktat: No space left on device.\n"


@pytest.fixture
def run_shell(tmp_path):
    def run(line):
        line = line.replace("diktat ", f"{shlex.join(DIKTAT)} ")
        env = os.environ | {"DIKTAT_STATE": str(tmp_path / "state")}
        pipes = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        result = subprocess.run(["sh", "-c", line], cwd=tmp_path, env=env, timeout=300, **pipes)
        return result.returncode, result.stdout, result.stderr

    return run


@pytest.mark.parametrize(
    "arguments",
    [
        "simulate --games 2 --jobs 2",
        "arena random:choice random --games 1 --rule cycles=1",
        "pack balance prague --games 1 --players 2",
        "play --players 2 --pace 0",
        "--help",
    ],
)
def test_a_closed_stream_is_the_null_device(run_shell, arguments):
    assert run_shell(f"diktat {arguments} <&- >&-") == (0, "", "")


def test_a_server_runs_with_every_stream_closed(tmp_path):
    command = ["sh", "-c", 'exec "$@" <&- >&-', "sh", *DIKTAT]
    with ServerProcess(tmp_path / "diktat.db", command=command) as server:
        assert http_get(server.metrics_address, "/readyz")[0] == 200


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="Only Linux has /dev/full.")
@pytest.mark.parametrize(
    ("line", "status", "expected_error"),
    [
        (f"diktat {SIMULATE} >/dev/full", 1, DISK_FULL_ERROR),
        (f"diktat {SIMULATE} >/dev/full 2>&1", 1, ""),
        ("diktat dance 2>/dev/full", 2, ""),
        ("diktat 2>/dev/full", 2, ""),
        ("diktat dance 2>&-", 2, ""),
        ("diktat replay absent 2>&-", 1, ""),
    ],
)
def test_unwritable_output_gives_correct_exit_status(run_shell, line, status, expected_error):
    assert run_shell(line) == (status, "", expected_error)


def test_deleted_working_directory_is_reported(run_shell):
    delete_cwd = "mkdir gone && cd gone && rmdir ../gone &&"
    expected_error = "diktat: The working directory no longer exists. Change to another.\n"
    assert run_shell(f"{delete_cwd} diktat simulate --games 2 --jobs 2") == (1, "", expected_error)
    assert run_shell(f"{delete_cwd} diktat arena random:choice --games 1 --jobs 1")[::2] == (0, "")


def test_unencodable_characters_are_escaped(run_shell):
    status, out, _ = run_shell("PYTHONIOENCODING=ascii diktat pack check prague")
    assert (status, "\\u017di\\u017ekov" in out) == (0, True)


@pytest.mark.parametrize("arguments", ["play --name", "load --matches 1 --pack"])
def test_undecodable_argument_is_reported(server, arguments, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("DIKTAT_STATE", str(tmp_path))
    assert main([*arguments.split(), os.fsdecode(b"\xff"), "--server", server.address]) == 1
    assert "is not text in this locale's encoding" in capsys.readouterr().err


def test_missing_home_directory_suggests_diktat_state(capsys, monkeypatch, tmp_path):
    for name in ("HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    monkeypatch.chdir(tmp_path)
    assert main(["play", "--bots", "genius"]) == 1
    assert "DIKTAT_STATE" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
