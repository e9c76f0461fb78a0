"""Runs the examples and checks the tables of the docs on rules, packs, records and the engine."""

import doctest
import re
from pathlib import Path

import pytest

from diktat_cli.main import main
from diktat_engine import Rules
from diktat_engine.model.options import OPTION_RANGES
from diktat_engine.packs import Counted, Trigger, Who, limits
from diktat_engine.rules.effects.registry import STEP_KINDS

DOCS = Path(__file__).parents[2] / "docs"


def read_page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def extract_code_blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read_page(name), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("name", ["packs", "effects", "records", "engine"])
def test_documented_commands_print_documented_output(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for language in ("toml", "diktat"):
        Path(f"example.{language}").write_text(
            "".join(extract_code_blocks(name, language)), "utf-8"
        )
    sessions = "".join(extract_code_blocks(name, "console")).split("$ diktat ")[1:]
    assert sessions
    for session in sessions:
        command, _, expected_output = session.partition("\n")
        assert main(command.split()) == 0
        output, errors = capsys.readouterr()
        assert not errors
        assert doctest.OutputChecker().check_output(expected_output, output, doctest.ELLIPSIS), (
            output
        )


def test_the_python_examples_run():
    text = "".join(extract_code_blocks("engine", "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, "engine.md", None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted
    assert not results.failed


@pytest.mark.parametrize(("option", "default"), Rules()._asdict().items())
def test_each_option_is_listed_with_its_default_and_its_range(option, default):
    span = "{} to {}".format(*OPTION_RANGES[option]) if option in OPTION_RANGES else "true or false"
    assert f"| `{option}` | {str(default).lower()} | {span} |" in read_page("rules")


def test_documented_pack_limits_match_constants():
    table = read_page("packs").partition("## Limits")[2]
    stated = [int(n.replace(",", "")) for n in re.findall(r"(?<![-\d])\d(?:,?\d)*", table)]
    names = "DOTS_PER_LINE FACTIONS SECTORS CARDS MARKERS FACES TRACK_SLOTS ID_CHARACTERS "
    names += "NAME_CHARACTERS TEXT_CHARACTERS LANGUAGES EFFECTS STEPS OPTIONS "
    names += "LABEL POINTS PIECES TOTAL_AGENTS TOTAL_TOKENS TOTAL_PAWNS"
    enforced = [getattr(limits, f"MAX_{name}") for name in names.split()]
    assert stated == [limits.MAX_PACK_BYTES // 1024, *enforced]


def test_every_trigger_count_and_step_is_on_the_page_of_effects():
    words = [*STEP_KINDS, *[member.name.lower() for member in (*Trigger, *Counted, *Who)]]
    assert [word for word in words if f"`{word}`" not in read_page("effects")] == []
