"""`diktat player`, `ladder`, `export` and the operator's tools for players, on a real server."""

import json
import re
import shlex
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from diktat_cli.main import main
from diktat_cli.ratings import format_rating_chart
from diktat_client import Client
from diktat_engine.records import load_record
from tests.sdk.helpers import SHORT_RULES, default_bot
from tests.sdk.ladders import SHORT_PACK, generate_name
from tests.support.servers import DIKTAT, ServerProcess
from tests.support.waiting import wait_until

TOKEN = "an-admin-token-for-tests"
BOTS = """
import pathlib, time

def noisy(view, choices):
    print("thinking")
    return choices.default_action

def broken(view, choices):
    return 1 / 0

def stuck(view, choices):
    pathlib.Path(__file__).with_name("asked").touch()
    time.sleep(600)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    store = tmp_path_factory.mktemp("ladder") / "diktat.db"
    with ServerProcess(store, env={"DIKTAT_ADMIN_TOKEN": TOKEN}) as process:
        yield process


@pytest.fixture
def run_diktat(server, capsys, monkeypatch, tmp_path):
    """Return a function that runs a command and returns its JSON, its stdout or, on failure,
    stderr.
    """
    monkeypatch.setenv("DIKTAT_STATE", str(tmp_path / "state"))
    monkeypatch.setenv("DIKTAT_SERVER", server.address)
    monkeypatch.setattr("sys.path", [*sys.path])
    monkeypatch.chdir(tmp_path)
    Path("short.toml").write_text(SHORT_PACK)
    Path("mine.py").write_text(BOTS)

    def run(line, status=0):
        exit_status = main(shlex.split(line))
        output = capsys.readouterr()
        assert exit_status == status, output
        if status:
            return output.err
        return json.loads(output.out) if "--json" in line else output.out

    return run


@pytest.fixture
def bot(run_diktat):
    return run_diktat(f"player add {generate_name('bot')} --bot --json")


@pytest.fixture
def league_id(run_diktat, bot):
    return run_diktat(
        f"ladder create {generate_name('cup')} --pack short.toml --players 2 --max-wait 0 --json"
    )["id"]


def read_index(directory):
    return [json.loads(line) for line in Path(directory, "matches.jsonl").read_text().splitlines()]


def test_new_bot_has_an_owner_only_with_owned_flag(run_diktat, monkeypatch):
    ada = run_diktat(f"player add {generate_name('Ada')} --json")
    free = run_diktat(f"player add {generate_name('free')} --bot --json")
    monkeypatch.setenv("DIKTAT_PLAYER_KEY", ada["key"])
    other = run_diktat(f"player add {generate_name('other')} --bot --json")
    monkeypatch.delenv("DIKTAT_PLAYER_KEY")
    owned = run_diktat(f"player add {generate_name('owned')} --owned --json")
    owners = [player["owner_id"] for player in (free, other, owned)]
    assert owners == [free["id"], other["id"], ada["id"]]
    assert "Add --owned" in run_diktat(f"player add x --bot --key {ada['key']}", 2)

    assert run_diktat("player show --json")["bots"] == [owned["name"]]
    assert run_diktat(f"player show --as {free['name'].upper()} --json")["id"] == free["id"]
    assert (
        run_diktat(f"player show --as {ada['name']} --key {free['key']} --json")["id"] == free["id"]
    )
    assert "--key must not be empty" in run_diktat("player show --key ''", 2)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in Path().glob("state/**/*")}
    assert modes == {0o700, 0o600}


def test_player_key_replaces_key_and_player_delete_removes_it(run_diktat, bot):
    assert run_diktat("player key --json")["key"] != bot["key"]
    assert "no player's key" in run_diktat(f"player show --key {bot['key']}", 1)
    assert run_diktat("player show --json")["id"] == bot["id"]
    run_diktat(f"player delete {bot['name']}")
    assert "diktat player add" in run_diktat("player show", 1)


def test_key_is_printed_when_saving_fails(run_diktat):
    Path("state").touch()
    key = run_diktat(f"player add {generate_name('Ada')} --json")["key"]
    assert run_diktat(f"player matches --key {key} --json") == {"matches": []}


def test_ladder_play_runs_exact_game_count_and_results_are_listed(
    run_diktat, server, bot, league_id
):
    played = run_diktat(
        f"ladder play --bot mine.py:noisy --games 3 --at-once 2 --ladder {league_id} --json"
    )
    assert played["games"] == len(run_diktat("player matches --json")["matches"]) == 3
    standings = run_diktat(f"ladder show --ladder {league_id} --json")["standings"]
    games = {row["name"]: row["games"] for row in standings}
    assert games.keys() >= {"search", "heuristic", "random"}
    assert games[bot["name"]] == 3
    assert standings == sorted(
        standings, key=lambda row: (not row["rank"], not row["games"], -row["rating"])
    )
    for row in standings:
        assert (row["rank"] is None) == (row["provisional"] or not row["games"])
    assert (
        run_diktat(f"ladder show --ladder {league_id} --limit 1 --json")["standings"]
        == standings[:1]
    )
    row = rf"\n- +{bot['name']} +\d+ ± \d+\? .* bot\b"
    assert re.search(row, run_diktat(f"ladder show --ladder {league_id}"))
    assert league_id in run_diktat("ladder list")

    assert run_diktat(f"ladder rebuild --store {server.store} --json")["ladders"][league_id] == 3
    assert run_diktat(f"ladder show --ladder {league_id} --json")["standings"] == standings

    page = run_diktat("player show")
    assert (page.count("*"), "FACTION" in page) == (4, True)
    replays = re.findall(r"^  diktat (replay .*)", page, re.MULTILINE)
    assert len(replays) == 3
    assert ": ok." in run_diktat(replays[0])

    run_diktat(f"export --store {server.store} --out stored --ladder {league_id}")
    run_diktat(f"export --out served --player {bot['name']}")
    assert read_index("stored") == read_index("served")
    own_seat = [p for line in read_index("stored") for p in line["players"] if p["id"] == bot["id"]]
    (current_rating,) = [row["rating"] for row in standings if row["id"] == bot["id"]]
    assert round(current_rating, 2) in [seat["after"]["rating"] for seat in own_seat]
    assert 1500 in [seat["before"]["rating"] for seat in own_seat]
    assert all(
        load_record(Path("served", line["record"])).match.over for line in read_index("served")
    )

    run_diktat(f"admin void {read_index('stored')[0]['match']} --admin-token {TOKEN}")
    assert "unrated, because the operator voided it" in run_diktat("player show")


@pytest.mark.parametrize(
    ("bot_spec", "expected_error", "matches"),
    [
        ("mine.py:broken", "ZeroDivisionError", 1),
        ("mine.py:absent", "cannot be loaded: AttributeError", 0),
        ("genius", "There is no bot 'genius'", 0),
        ("random --at-once 17", "16", 0),
    ],
)
def test_ladder_play_reports_bot_errors(run_diktat, league_id, bot_spec, expected_error, matches):
    assert expected_error in run_diktat(f"ladder play --ladder {league_id} --bot {bot_spec}", 1)
    assert len(run_diktat("player matches --json")["matches"]) == matches


def test_second_sigint_stops_a_blocked_bot(run_diktat, league_id):
    command = [*DIKTAT, "ladder", "play", "--ladder", league_id, "--bot", "mine:stuck"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(Path("asked").exists)
            process.send_signal(signal.SIGINT)
            assert "Ask again to stop at once" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()


def play_match_with_talk(server, key):
    with Client(server.address, player_key=key) as named, Client(server.address) as client:
        lobby = client.create_match(seats=2, rules=SHORT_RULES)
        own_seat, other_seat = named.join(lobby), client.join(lobby)
        with client.open(own_seat) as table, client.open(other_seat) as other:
            table.talk("Good luck: # ž")
            table.talk("A secret", to=other_seat.seat)
            other.resign()
        client.play(own_seat, default_bot)
    return lobby.match_id


def test_export_includes_talk_on_request_and_whispers_only_for_operator(run_diktat, server, bot):
    match = play_match_with_talk(server, bot["key"])
    for flags, expected_talk in [
        ("", []),
        ("--talk", ["Good luck: # ž"]),
        (f"--whispers --admin-token {TOKEN}", ["Good luck: # ž", "A secret"]),
        (f"--whispers --store {server.store}", ["Good luck: # ž", "A secret"]),
        (f"--talk --store {server.store}", ["Good luck: # ž"]),
    ]:
        run_diktat(f"export --out out --player {bot['name'].upper()} {flags}")
        (line,) = read_index("out")
        assert [talk["text"] for talk in line.get("talk", [])] == expected_talk
        text = Path("out", line["record"]).read_text()
        assert re.findall("Good luck: # ž|A secret", text) == expected_talk
    assert "--whispers requires --store" in run_diktat("export --out out --whispers", 1)
    run_diktat("export --out out --whispers --admin-token wrong-token-for-tests", 1)
    assert len(read_index("out")) == 1
    assert "A secret" not in run_diktat(f"admin export {match} --talk --admin-token {TOKEN}")
    full_record = run_diktat(f"admin export {match} --names --whispers --admin-token {TOKEN}")
    assert "A secret" in full_record
    assert bot["name"] in full_record
    for source in ("", f"--store {server.store}"):
        for dates, count in [
            ("--since 2999-01-01", 0),
            ("--before 2001-01-01", 0),
            ("--since 2001-01-01", 1),
        ]:
            counts = run_diktat(f"export --out out --player {bot['id']} {dates} {source} --json")
            assert (counts["matches"], counts["kept"]) == (count, 1 - count)


def test_export_reports_unreadable_matches_and_keeps_earlier_entries(run_diktat, server, bot):
    damaged, intact = (play_match_with_talk(server, bot["key"]) for _ in range(2))
    run_diktat(f"backup copy.db --store {server.store}")
    export = f"export --store copy.db --out out --player {bot['name']}"
    run_diktat(export)
    with closing(sqlite3.connect("copy.db")) as db, db:
        (number,) = db.execute("SELECT number FROM matches WHERE id = ?", [damaged]).fetchone()
        db.execute("UPDATE log SET entry = 'x' || entry WHERE number = ?", [number])
        db.execute("UPDATE compacted_logs SET data = x'01' WHERE number = ?", [number])
    assert f"Match {damaged} could not be read" in run_diktat(export, 1)
    assert [line["match"] for line in read_index("out")] == [intact, damaged]
    assert len(list(Path("out").iterdir())) == 3
    assert "absent.db" in run_diktat("export --store absent.db --out out", 1)
    assert not Path("absent.db").exists()


def test_admin_renames_bans_and_unbans(run_diktat, bot, monkeypatch):
    monkeypatch.setenv("DIKTAT_ADMIN_TOKEN", TOKEN)
    name = generate_name("[red]polite")
    run_diktat(f"admin rename {bot['name']} {name}")
    for target in (name, "198.51.100.0/24"):
        run_diktat(f"admin ban {target}")
        assert target in run_diktat("admin bans")
    assert "banned" in run_diktat("player matches", 1)
    for target in (name, "198.51.100.0/24"):
        run_diktat(f"admin unban {target}")
    assert run_diktat("admin bans") == "Nobody is banned.\n"
    assert run_diktat("player show").startswith(f"{name} (bot)")


def test_registration_is_closed_from_the_config_file(run_diktat):
    Path("serve.toml").write_text('registration = "Closed"\n')
    assert 'registration = "closed"' in run_diktat("serve --config serve.toml --print-config")
    with ServerProcess("closed.db", "--config", "serve.toml", "--admin-token", TOKEN) as closed:
        add = f"player add Ada --server {closed.address}"
        assert "Only the operator" in run_diktat(add, 1)
        run_diktat(f"{add} --admin-token {TOKEN}")
    assert "diktat player add" in run_diktat("player show", 1)  # That key is the other server's.


def test_rating_chart_scales_values_to_rows():
    assert list(format_rating_chart([1500, 1400, 1650])) == [
        "  1650 |      *",
        "       |",
        "       |",
        "       |*",
        "       |",
        "  1400 |   *",
    ]
    assert list(format_rating_chart([1500, 1500])) == ["  1500 |*  *"]
