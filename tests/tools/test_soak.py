import subprocess
import sys
from pathlib import Path

import pytest

from tools.soak.trial import SIZES, Trial


@pytest.mark.tools
def test_quick_soak_passes():
    command = [sys.executable, "-m", "tools.soak", "--size", "quick"]
    soak = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert soak.returncode == 0, soak.stdout + soak.stderr
    assert "kills survived" in soak.stdout


@pytest.mark.parametrize(("size", "expected_failures"), [("full", 2), ("quick", 1)])
def test_wrong_count_always_fails_and_measurement_fails_only_full_run(
    size, expected_failures, capsys
):
    trial = Trial(SIZES[size], [], None, None)
    for value in (0, 11):
        trial.count("actions lost", value, 0)
        trial.measure("growth", value, 10, "%")
    assert trial.failure_count == capsys.readouterr().out.count("MISS") == expected_failures
