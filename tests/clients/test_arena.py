"""The first bot of each README runs in the arena unmodified."""

import json
import shlex
import subprocess

import pytest

from tests.support.servers import DIKTAT

pytestmark = pytest.mark.tools


def test_example_bot_plays_in_arena_unmodified(projects, language):
    project = projects[language]
    entrants = [f"example=exec:{shlex.join(project.bot)}", "heuristic"]
    flags = shlex.split(
        "--players 4 --games 1 --seed 1 --rule cycles=1 --start-limit 300 --time-limit 300 --json"
    )
    report = subprocess.check_output([*DIKTAT, "arena", *entrants, *flags], cwd=project.directory)
    (example,) = [
        entrant for entrant in json.loads(report)["entrants"] if entrant["name"] == "example"
    ]
    assert (example["played"], example["lost_turns"], example["faults"]) == (2, 0, [])
    assert example["printed_bytes"] > 0
