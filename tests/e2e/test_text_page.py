"""docs/text.md, run as it is written."""

import re
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path

import pytest

from diktat_engine import Match, Setup
from diktat_engine.packs import load_pack
from diktat_engine.text import read_move
from tests.support.packs import serve_choice_effect_pack

PAGE = (Path(__file__).parents[2] / "docs" / "text.md").read_text("utf-8")


def get_code_block(language):
    (code,) = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    return code


@pytest.fixture(params=["prague", "with effects"])
def server(request, server, tmp_path):
    with (
        nullcontext(server)
        if request.param == "prague"
        else serve_choice_effect_pack(tmp_path) as chosen
    ):
        yield chosen


@pytest.mark.tools
def test_the_shell_bot_plays_a_whole_match_with_curl_and_jq_alone(server, tmp_path):
    for program in ("curl", "jq"):
        (tmp_path / program).symlink_to(shutil.which(program))
    assert len(get_code_block("bash").splitlines()) < 20
    run = subprocess.run(
        [shutil.which("sh"), "-e", "-c", get_code_block("bash")],
        env={"PATH": str(tmp_path), "WEB": f"http://{server.web_address}"},
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert "sends 1 agent (E) to" in run.stdout
    assert re.search(r"(wins|share the win)\. .* VP", run.stdout.splitlines()[-1])


def test_the_python_example_runs(capsys):
    exec(get_code_block("python"), {})
    assert "`send SECTOR TEAM`" in capsys.readouterr().out


def test_documented_alternative_spellings_parse_to_canonical_moves():
    view = Match.begin(Setup(load_pack("prague"), ["polisec", "garde-noire"])).view("polisec")
    rows = PAGE.partition("| Input | Parsed as")[2].partition("\n\n")[0].splitlines()[2:]
    assert rows
    for *loose, strict in (re.findall(r"`(.*?)`", row) for row in rows):
        assert {str(read_move(text, view)) for text in loose} == {strict}
