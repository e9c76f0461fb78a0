"""The examples of docs/python.md and clients/python/examples, run against a real server."""

import re
import runpy
import sys
from pathlib import Path

import pytest

from diktat_client import DEFAULT_SERVER

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
EXPECTED_OUTPUTS = [
    r"^(Won|Lost) with \d+ VP$",
    r"^\[Result\(.*\), Result\(.*\)\]$",
    r"^\d wins$",
    r"^\d+ ± \d+\?$",
    r"^\['Bea'\]$",
    r"Good luck(?s:.*)^diktat 1$",
    r"\{'pack': 'atlantis'\}$",
]


@pytest.mark.parametrize(
    ("code", "printed"), list(zip(BLOCKS, EXPECTED_OUTPUTS, strict=True)), ids=EXPECTED_OUTPUTS
)
def test_python_page_blocks_print_expected_output(server, capsys, code, printed):
    assert DEFAULT_SERVER in code
    exec(code.replace(DEFAULT_SERVER, server.address), {})
    assert re.search(printed, capsys.readouterr().out, re.MULTILINE)


@pytest.mark.parametrize(("name", "results"), [("first_bot.py", 1), ("trader.py", 4)])
def test_example_scripts_print_match_results(server, capsys, monkeypatch, name, results):
    monkeypatch.setattr(sys, "argv", [name, server.address])
    runpy.run_path(str(ROOT / "clients/python/examples" / name), run_name="__main__")
    assert capsys.readouterr().out.count("Result(seat=") == results
