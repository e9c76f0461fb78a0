"""`diktat export --server` on the 0.2.0 fixture, whose league `club` has private records."""

import json
import shutil
from pathlib import Path

import pytest

from diktat_cli.main import main
from diktat_server import LocalServer

FIXTURE = Path(__file__).parents[2] / "releases" / "stores" / "0.2.0.sqlite"
NOTES = json.loads(Path(f"{FIXTURE}.json").read_text())
ADMIN_TOKEN = "an-admin-token-for-tests"


@pytest.fixture
def run_export(tmp_path, capsys, monkeypatch):
    """Return a function that exports with some flags, and returns its counts or its error."""
    monkeypatch.setenv("DIKTAT_STATE", str(tmp_path / "state"))
    store = shutil.copy(FIXTURE, tmp_path)
    settings = {"web": None, "metrics": None, "keep_finished": None, "admin_token": ADMIN_TOKEN}
    with LocalServer(store, **settings) as server:

        def run(*flags, status=0):
            source = ["--server", server.address, "--out", str(tmp_path / "out"), "--json"]
            assert main(["export", *source, *flags]) == status
            output = capsys.readouterr()
            return output.err if status else json.loads(output.out)

        yield run


def test_private_records_need_a_members_key_or_the_admin_token(run_export):
    anonymous = run_export()
    assert anonymous["matches"] > 0
    assert anonymous["private"] == 2
    assert "are private" in run_export("--ladder", "club", status=1)
    for flags in (["--key", NOTES["players"]["Alena"]["key"]], ["--admin-token", ADMIN_TOKEN]):
        counts = run_export(*flags)
        assert (counts["matches"], counts["private"]) == (anonymous["matches"] + 2, 0)


def test_date_filter_with_offset_starts_at_local_midnight(run_export, tmp_path):
    count = run_export()["matches"]
    lines = (tmp_path / "out" / "matches.jsonl").read_text().splitlines()
    [day] = {json.loads(line)["created"][:10] for line in lines}
    assert run_export("--since", f"{day}+23:00")["matches"] == count
    assert run_export("--before", f"{day}+23:00")["matches"] == 0
