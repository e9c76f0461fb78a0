"""The package as a user gets it: installed outside the checkout, and run from somewhere else."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from random import Random

import pytest

from diktat_client import Client, MatchState
from tests.support.servers import ServerProcess, http_get

pytestmark = pytest.mark.tools

ROOT = Path(__file__).parents[2]


def run_command(*command, cwd, **env):
    process = subprocess.run(
        [str(argument) for argument in command],
        cwd=cwd,
        env={**os.environ, **env},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def create_virtualenv(directory):
    run_command(sys.executable, "-m", "venv", directory / "venv", cwd=directory)
    return directory / "venv" / "bin"


def assert_install_works(bin_directory, directory, engine):
    """With nothing on the path: no Node, no protoc, no compiler."""
    diktat = bin_directory / "diktat"
    assert f"engine: {engine}" in run_command(diktat, "--version", cwd=directory, PATH="")
    assert "win" in run_command(diktat, "demo", "--record", "demo.diktat", cwd=directory, PATH="")
    assert "win" in run_command(diktat, "replay", "demo.diktat", cwd=directory, PATH="")
    with ServerProcess(directory / "diktat.db", command=[diktat], env={"PATH": ""}) as server:
        status, page = http_get(server.web_address, "/")
        assert status == 200
        script = page.split('src="')[1].split('"')[0].lstrip(".")
        assert http_get(server.web_address, script)[0] == 200
        assert http_get(server.metrics_address, "/readyz")[0] == 200


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    directory = tmp_path_factory.mktemp("dist")
    run_command(
        sys.executable, "-m", "build", "--wheel", "-o", directory, cwd=ROOT, DIKTAT_COMPILE="1"
    )
    (built,) = directory.glob("*.whl")
    return built


def test_the_wheel_works_with_the_newest_dependencies(wheel, tmp_path):
    bin_directory = create_virtualenv(tmp_path)
    run_command(bin_directory / "pip", "install", wheel, cwd=tmp_path)
    assert_install_works(bin_directory, tmp_path, "compiled")


def test_a_git_url_installs_where_there_is_no_compiler(tmp_path):
    bin_directory = create_virtualenv(tmp_path)
    no_compiler = {"CC": "no-such-compiler", "DIKTAT_COMPILE": ""}
    run_command(
        bin_directory / "pip", "install", f"git+{ROOT.as_uri()}", cwd=tmp_path, **no_compiler
    )
    assert_install_works(bin_directory, tmp_path, "pure Python")


@pytest.mark.parametrize("version", ["3.14", "3.15"])
def test_make_run_serves_velvet_from_a_clean_clone(tmp_path, version):
    run_command("git", "clone", ROOT, "clone", cwd=tmp_path)
    clone = tmp_path / "clone"
    assert "win" in run_command("make", "demo", f"PYTHON_VERSIONS={version}", cwd=clone)
    assert f"Python {version}." in run_command(".venv-run/bin/python", "--version", cwd=clone)

    # ServerProcess appends `serve`, which becomes $0, and then its flags.
    make_run = ["sh", "-c", f'exec make --silent --directory {clone} run ARGS="$*"']
    with ExitStack() as stack:
        server = stack.enter_context(ServerProcess(tmp_path / "diktat.db", command=make_run))
        stack.callback(server.terminate)  # make forwards SIGTERM to the server, but not SIGKILL.
        client = stack.enter_context(Client(server.address))
        lobby = client.create_match(seats=2, bots=["random"])
        client.play(client.join(lobby), lambda view, choices: choices.draw(Random(1)))
        match = client.get_match(lobby)
    assert (match.pack_id, match.state) == ("velvet", MatchState.FINISHED)
