import re
import subprocess
import tomllib
from importlib.resources import files

import pytest

pytestmark = pytest.mark.tools

PRAGUE = files("diktat_engine.packs") / "prague.toml"


def read_files(directory):
    paths = [path for path in directory.rglob("*") if path.is_file()]
    return {str(path.relative_to(directory)): path.read_bytes() for path in paths}


def run_npm(directory, *arguments):
    result = subprocess.run(["npm", *arguments], cwd=directory, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_committed_build_matches_sources(web_directory, tmp_path):
    run_npm(web_directory, "run", "build", "--", "--outDir", str(tmp_path))
    committed = read_files(web_directory.parents[1] / "server/diktat_server/web/static")
    assert "index.html" in committed
    built = read_files(tmp_path)
    stale = [name for name in {*built, *committed} if built.get(name) != committed.get(name)]
    assert stale == [], "run `make web`"


def test_npm_unit_tests_pass(web_directory):
    run_npm(web_directory, "test")


def test_every_prague_card_has_french_name(web_directory):
    source = (web_directory / "src/messages/fr/cards.ts").read_text(encoding="utf-8")
    translated = re.findall(r'^  "?([^":]+)"?: "', source, re.MULTILINE)
    pack = tomllib.loads(PRAGUE.read_text(encoding="utf-8"))
    assert sorted(translated) == sorted(card["name"] for card in pack["cards"])
