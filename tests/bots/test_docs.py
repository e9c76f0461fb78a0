"""The examples in the bot docs run, and the tables in docs/prague.md match the pack."""

import re
import shlex
from pathlib import Path

import pytest

from diktat_cli.main import main
from diktat_engine import Gain, Pieces, Rules
from diktat_engine.packs import describe_element
from tests.bots.games import PRAGUE

DOCS = Path(__file__).parents[2] / "docs"
PAGES = ("bots.md", "opponents.md", "prague.md")
TEXT = "".join((DOCS / page).read_text(encoding="utf-8") for page in PAGES)
EXPECTED_OUTPUTS = [*[r"Won by (polisec|syndicat)"] * 2, r"The team might be [CGE]{3}\n"]


def find_code_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TEXT, re.DOTALL)


@pytest.mark.parametrize(
    ("code", "expected_output"),
    list(zip(find_code_blocks("python"), EXPECTED_OUTPUTS, strict=True)),
    ids=["write", "play", "sample"],
)
def test_python_examples_print_expected_output(capsys, code, expected_output):
    exec(code, {})
    assert re.match(expected_output, capsys.readouterr().out)


@pytest.mark.parametrize("line", find_code_blocks("sh"))
def test_shell_examples_succeed(line, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert main([*shlex.split(line)[1:], "--jobs", "1"]) == 0
    assert "heuristic" in capsys.readouterr().out


def test_prague_doc_tables_match_the_pack():
    for card in PRAGUE.cards:
        sectors = ", ".join(PRAGUE.sector_by_id[sector].name for sector in card.sectors)
        cells = [str(card.number), card.name, sectors, describe_element(card.element)]
        assert " | ".join(cells) in TEXT
    for sector in map(PRAGUE.sector_by_id.get, PRAGUE.open_sectors):
        cells = [sector.name, f"`{sector.id}`", *map(describe_element, sector.faces)]
        assert " | ".join(cells) in TEXT
        assert sector.markers == 4


def test_prague_keeps_the_rulebooks_numbers():
    by_rank = sorted(PRAGUE.factions, key=lambda faction: -faction.rank)
    assert PRAGUE.rules == Rules()
    assert [(item.id, item.administrator, item.development) for item in by_rank] == [
        ("coordination", True, Gain()),
        ("garde-noire", False, Gain(Pieces(guard=1))),
        ("polisec", False, Gain(Pieces(spy=1))),
        ("syndicat", False, Gain(Pieces(citizen=2))),
        ("resistance", False, Gain(Pieces(assassin=1))),
    ]
    assert (len(PRAGUE.sectors), len(PRAGUE.open_sectors), len(PRAGUE.cards)) == (10, 6, 24)


def test_every_card_and_face_pays_when_taken():
    faces = [face for sector in PRAGUE.sectors for face in sector.faces]
    assert all(item.on_take.pieces.pp for item in faces + [card.element for card in PRAGUE.cards])
