"""The configuration file and the saved keys that each release wrote must still load."""

import json
import shutil
import tomllib

import pytest

from diktat_cli.keys import KeyChoice
from tests.releases.write_stores import STORES, run_command

DIRECTORIES = sorted(STORES.glob("*-files"))
pytestmark = pytest.mark.parametrize("directory", DIRECTORIES, ids=lambda path: path.name)


def test_a_released_configuration_file_keeps_its_settings(directory):
    path = directory / "diktat.toml"
    expected = tomllib.loads(path.read_text())
    loaded = tomllib.loads(run_command("serve", "--config", path, "--print-config").decode())
    assert expected.pop("limits").items() <= loaded["limits"].items()
    assert {name: loaded.get(name) for name in expected} == expected


def test_a_released_saved_key_is_found_by_its_name(directory, tmp_path, monkeypatch):
    monkeypatch.setenv("DIKTAT_STATE", str(shutil.copytree(directory, tmp_path / "state")))
    (path,) = directory.glob("players/*.json")
    saved = json.loads(path.read_text())
    options = {"server": saved["server"].removeprefix("diktat://"), "tls": False, "ca": None}
    assert KeyChoice("", "Alena", is_explicit=True).find_key(options) == saved["key"]
