import json
import tomllib

import pytest

from diktat_cli.main import main
from tests.engine.games import CONFORMANCE_DIRECTORY, FIXTURE
from tests.engine.random_packs import make_pack


def test_valid_pack_is_printed_as_parsed(capsys):
    assert main(["pack", "check", str(CONFORMANCE_DIRECTORY / "fixture.toml")]) == 0
    output, errors = capsys.readouterr()
    assert "8. Card 8 (mint). Special manoeuvre: pay 1 Citizen to gain 4 PP." in output
    assert output.endswith("fixture.toml: ok. 5 factions, 6 open sectors, 24 cards.\n")
    assert not errors


def test_json_has_the_keys_of_the_file_and_the_digest(capsys):
    assert main(["pack", "check", str(CONFORMANCE_DIRECTORY / "fixture.toml"), "--json"]) == 0
    expected = tomllib.loads(FIXTURE.toml) | {"digest": FIXTURE.digest}
    assert json.loads(capsys.readouterr().out) == expected


def test_invalid_pack_gives_one_line_error(tmp_path, capsys):
    path = tmp_path / "mine.toml"
    path.write_text(FIXTURE.toml.replace("rank = 5", "rnak = 5"), "utf-8")
    assert main(["pack", "check", str(path), "--json"]) == 1
    message = f"{path}:10: factions[1]: Unknown key 'rnak'. Did you mean 'rank'?\n"
    assert capsys.readouterr() == ("", message)


def test_unreachable_card_and_small_deck_give_warnings(tmp_path, capsys):
    path = tmp_path / "mine.toml"
    text = FIXTURE.toml.replace('"slums", "harbour"', '"josefov"') + "[rules]\ncycles = 9"
    path.write_text(text, "utf-8")
    assert main(["pack", "check", str(path)]) == 0
    errors = capsys.readouterr().err
    assert "warning: Card 24 is linked to no open sector" in errors
    assert "need a deck of 27" in errors


@pytest.fixture
def check_pack(tmp_path, capsys):
    def check(pack):
        (tmp_path / "mine.toml").write_text(pack.toml, "utf-8")
        assert main(["pack", "check", str(tmp_path / "mine.toml")]) == 0
        return capsys.readouterr()

    return check


def test_format_2_fields_are_printed(check_pack):
    card = {"name": {"en": "Key", "fr": "Clé"}, "text": {"en": "Turn it.", "fr": "Tournez-la."}}
    effect = {"when": "special", "gain": {"pp": 3}}
    faction = {"endowment": {"guard": 2}, "effects": [effect], "text": "Old."}
    output, errors = check_pack(make_pack([card], factions=[faction]))
    assert "Starts with 2 Guards.\n    Special manoeuvre: gain 3 PP.\n    Text: Old.\n" in output
    assert "Name (fr): Clé\n    Text (en): Turn it.\n    Text (fr): Tournez-la.\n" in output
    assert not errors


@pytest.mark.parametrize(
    ("when", "steps", "warning"),
    [
        ("development", [{"do": "protect"}], "none at Development"),
        ("win", [{"do": "reveal", "sector": "that"}], "being resolved"),
        ("win", [{"do": "pick_sector"}, {"do": "reveal", "sector": "that"}], None),
        ("end", [{"do": "close", "sector": "north"}], "does nothing"),
        ("win", [{"do": "discard", "if": {"count": "cycle", "at_least": 4}}], "never hold"),
        ("win", [{"do": "discard", "if": {"count": "cycle", "at_least": 3}}], None),
        ("end", [{"do": "gain", "vp": 1, "per": {"count": "markers", "every": 13}}], "counts 0"),
        ("end", [{"do": "gain", "vp": 1, "per": {"count": "markers", "every": 12}}], None),
    ],
)
def test_no_op_effect_gives_a_warning(check_pack, when, steps, warning):
    errors = check_pack(make_pack([{"effects": [{"when": when, "steps": steps}]}])).err
    assert ("Card 1, effect 1: " in errors and warning in errors) if warning else not errors
