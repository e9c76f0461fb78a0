"""The docs, the training example and an install without the extras."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from diktat_bots.research.bounds import compute_max_stack_height
from diktat_bots.research.encoding import Encoding
from diktat_cli.main import main
from diktat_engine import Question

pytestmark = pytest.mark.tools

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/research.md").read_text()
EXAMPLE = ROOT / "clients/python/examples/train_policy.py"


def run_python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_doc_examples_print_expected_output(capsys):
    for code in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(code, {})
    assert re.fullmatch(r"(player_\d -?0\.\d+\n){3}\[.*\]\n", capsys.readouterr().out)


@pytest.mark.parametrize("pack", ["prague", "velvet"])
def test_docs_list_every_observation_part_and_shape(pack):
    encoding = Encoding(4, pack)
    page = PAGE if encoding.pack.format > 1 else PAGE.partition("Format 2 adds these")[0]
    sizes = {"players": 4, "factions": 5, "cards": 24, "sectors": 6, "stacks": 2, "cycles": 3}
    sizes["height"] = compute_max_stack_height(encoding.pack, 4)
    sizes["effects"] = sum(len(element.all_effects()) for element in encoding.pack.elements())
    sizes["questions"] = len(Question) - (encoding.pack.format == 1)
    rows = re.findall(r"^\| `(\w+)` \| \(([\w, ]+)\) \|", page, re.MULTILINE)
    documented = [
        (name, tuple(int(sizes.get(n, n)) for n in shape.split(", "))) for name, shape in rows
    ]
    parts = encoding.parts(np.zeros(encoding.size))
    assert documented == [(name, part.shape) for name, part in parts.items()]


def test_a_short_training_beats_random_and_enters_the_arena(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    process = run_python(EXAMPLE, "--games", "400", "--trials", "100")
    assert process.returncode == 0, process.stderr
    assert float(re.search(r"95%: ([\d.]+)%", process.stdout)[1]) > 30
    entrants = [f"{EXAMPLE}:Trained", "random", "random", "random"]
    limits = ["--time-limit", "300", "--start-limit", "300"]
    main(["arena", *entrants, *limits, "--games", "40", "--seed", "1", "--jobs", "1", "--json"])
    trained = json.loads(capsys.readouterr().out)["entrants"][0]
    assert (trained["faults"], trained["interval"][0] > 0.25) == ([], True)


@pytest.mark.parametrize(
    ("extra", "missing"),
    [("pettingzoo", "pettingzoo"), ("pettingzoo", "numpy"), ("openspiel", "pyspiel")],
)
def test_import_error_names_the_missing_extra(extra, missing):
    code = f"import sys; sys.modules['{missing}'] = None; import diktat_bots.research.{extra}"
    assert f"needs Diktat's `{extra}` extra, for {missing}." in run_python("-c", code).stderr
