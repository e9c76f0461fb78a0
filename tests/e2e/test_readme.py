import re
import subprocess
from pathlib import Path

import pytest

from diktat_cli.main import COMMANDS
from diktat_client import DEFAULT_SERVER

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text()
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("clients/*/README.md")]


def test_the_bot_fits_in_15_lines_and_plays_a_match(server, capsys):
    (code,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    assert len(code.splitlines()) <= 15
    exec(code.replace(DEFAULT_SERVER, server.address), {})
    assert "Result(seat=" in capsys.readouterr().out


def test_readme_lists_every_command_and_page():
    assert [name for name in COMMANDS if f"`{name}" not in README] == []
    assert [page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in README] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_make_targets_exist(page):
    text = page.read_text()
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    targets = set(re.findall(r"(?:`|^)make ([a-z-]+)(?:`| +#|$)", text, re.MULTILINE))
    rules = subprocess.run(["make", "-pn", "help"], cwd=ROOT, capture_output=True, text=True).stdout
    assert [target for target in targets if f"\n{target}:" not in rules] == []
