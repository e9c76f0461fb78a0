"""A league's settings, private records and labels, through the command."""

from pathlib import Path

import pytest

from diktat_cli.ratings import compare_with_house_bots
from diktat_client import LadderStanding, PlayerInfo, RatingInfo
from tests.cli.commands import test_ladder
from tests.sdk.ladders import generate_name
from tests.server.players.player_clients import build_large_pack

TOKEN, server, run = test_ladder.TOKEN, test_ladder.server, test_ladder.run_diktat


@pytest.fixture
def owner(run):
    return run(f"player add {generate_name('Ada')} --json")


def test_owner_creates_and_updates_league_settings(run, owner):
    league = run(
        f"ladder create {generate_name('club')} --by-invitation --ends 2099-03-01+09:00 --json"
    )
    assert (league["house_bots"], league["public_records"]) == (False, False)
    assert league["ends"] == "2099-03-01T14:59:59.000+00:00"
    assert "no house bots, by invitation, private records" in run("ladder list")

    update = f"ladder update {league['id']}"
    assert "A setting is required" in run(update, 2)
    league = run(f"{update} --house-bots --max-wait 30 --json")
    assert (league["house_bots"], league["max_wait"], league["public_records"]) == (True, 30, False)
    league = run(f"{update} --public-records --admin-token {TOKEN} --json")
    assert (league["house_bots"], league["max_wait"], league["public_records"]) == (True, 30, True)
    run(f"player add {generate_name('outsider')}")
    assert "Only its owner" in run(f"{update} --no-house-bots", 1)
    assert "needs no invitation" in run(
        f"ladder create {generate_name('open')} --private-records", 1
    )


def test_a_pack_of_the_maximum_size_opens_a_league(run, owner):
    Path("large.toml").write_text(build_large_pack(), encoding="utf-8")
    assert (
        run(f"ladder create {generate_name('club')} --pack large.toml --json")["pack"] == "fixture"
    )


def test_only_members_replay_a_private_match(run, owner, monkeypatch, tmp_path):
    flags = "--pack short.toml --players 2 --by-invitation --house-bots --max-wait 0.1 --json"
    league = run(f"ladder create {generate_name('club')} {flags}")
    bot = run(f"player add {generate_name('bot')} --bot --json")
    entry = f"--ladder {league['id']} --invitation {league['invitation']} --max-wait 0"
    assert "cannot shorten" in run(f"ladder play --bot random --games 1 {entry}")
    (match,) = run(f"player matches --as {bot['name']} --json")["matches"]
    replay = f"replay --quiet {match['link']}"
    assert ": ok." in run(replay)

    monkeypatch.setenv("DIKTAT_STATE", str(tmp_path / "outsider"))
    run(f"player add {generate_name('outsider')}")
    assert "are private" in run(replay, 1)
    assert ": ok." in run(f"{replay} --key {bot['key']}")
    monkeypatch.setenv("DIKTAT_PLAYER_KEY", bot["key"])
    assert ": ok." in run(replay)
    monkeypatch.setenv("DIKTAT_SERVER", "another.invalid:50051")  # The variable's key is for it.
    assert "are private" in run(replay, 1)


def test_a_label_names_only_house_bots_that_have_a_rank():
    def build_standing(name, rating, games, provisional=False):
        player = PlayerInfo(name, name, "house_bot", name, None, False)
        return LadderStanding("club", player, RatingInfo(rating, 0, provisional), games, 0, (), 0)

    unranked = [build_standing("diplomat", 1800, 0), build_standing("search", 1700, 2, True)]
    assert compare_with_house_bots(1900, unranked) == ""
    ranked = build_standing("heuristic", 1500, 1)
    assert compare_with_house_bots(1900, [*unranked, ranked]) == "above `heuristic`"
