"""SIGINT and SIGTSTP, sent to the command's process group as a terminal sends them."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.support.servers import DIKTAT
from tests.support.waiting import wait_until


@pytest.fixture(autouse=True)
def _enter_bots_directory(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("bots"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@contextmanager
def start_arena(*arguments):
    command = [*DIKTAT, "arena", "--json", "--rule=cycles=1", "--start-limit=300", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, process_group=0, **pipes) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_sigint_prints_partial_standings(jobs):
    with start_arena(
        "samples:play_default", "random", "--games=100000", "--records=out", "--jobs", jobs
    ) as run:
        wait_until(Path("out/game-000020.diktat").exists, "20 games", 300)
        os.killpg(run.pid, signal.SIGINT)
        out, err = run.communicate(timeout=300)
    report = json.loads(out)
    assert (run.returncode, err) == (
        130,
        f"Interrupted after {report['games']} of 100,000 games.\n",
    )
    assert report["games"] >= 10
    assert [item["played"] for item in report["entrants"]] == [report["games"]] * 2
    assert sum(item["wins"] for item in report["entrants"]) == report["games"]


def test_starting_worker_ignores_sigint():
    def list_workers():
        children = psutil.Process(run.pid).children()
        return [item for item in children if "--multiprocessing-fork" in item.cmdline()]

    with start_arena("random", "random", "--games=2", "--jobs=2") as run:
        wait_until(list_workers, "a worker", 300)[0].send_signal(signal.SIGINT)
        assert (run.communicate(timeout=300)[1], run.returncode) == ("", 0)


@pytest.mark.parametrize(
    "entrant",
    [f"exec:{shlex.quote(sys.executable)} program.py wait", "samples:wait_for_resume"],
    ids=["program", "function"],
)
def test_sigtstp_suspends_bot_and_pauses_its_time_limit(entrant):
    pid_file, limit = Path("bot.pid"), 4
    pid_file.touch()
    with start_arena(entrant, "random", "--games=1", f"--time-limit={limit}") as run:
        wait_until(pid_file.read_text, "the bot to block", 300)
        os.killpg(run.pid, signal.SIGTSTP)
        for process in map(psutil.Process, (run.pid, int(pid_file.read_text()))):
            wait_until(lambda item=process: item.status() == psutil.STATUS_STOPPED, "it to stop")
        time.sleep(limit)
        Path("resumed").touch()
        os.killpg(run.pid, signal.SIGCONT)
        result, _ = json.loads(run.communicate(timeout=300)[0])["entrants"]
    assert (result["faults"], result["lost_turns"]) == ([], 0)
