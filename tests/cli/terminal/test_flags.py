import shlex
from pathlib import Path

import pytest

from diktat_cli.commands import play
from diktat_cli.main import main
from diktat_cli.terminal.manual import ACTIONS, ENTRIES
from diktat_client import Client

DOCS = (Path(__file__).parents[3] / "docs/terminal.md").read_text()
LINK = "diktat://127.0.0.1:1/match"


@pytest.fixture(autouse=True)
def _set_state_directory(state, monkeypatch):
    monkeypatch.setenv("DIKTAT_STATE", str(state))
    monkeypatch.delenv("DIKTAT_SERVER", raising=False)


@pytest.mark.parametrize(
    ("flags", "expected_error"),
    [
        ("nonsense", "not a link to a match"),
        ("--watch", "--watch requires the invitation"),
        ("--queue", "--queue requires --server"),
        (f"{LINK} --players 3", "--players applies only when creating a match"),
        ("--server SERVER --queue --bots random", "--bots applies only when creating a match"),
        ("--server SERVER --players 2 --bots random,random", "2 bots, for 1 seat"),
        ("--server SERVER --rule cycle=2", "Did you mean 'cycles'"),
        ("--server SERVER --faction pirates", "pirates"),
        ("--server SERVER --bots genius", "genius"),
        ("diktat://SERVER/unknown", "match"),
    ],
)
def test_invalid_flags_are_reported_and_save_no_seat(server, state, capsys, flags, expected_error):
    assert main(["play", *flags.replace("SERVER", server.address).split()]) == 1
    assert expected_error in capsys.readouterr().err
    assert not list(state.glob("seats/*.json"))


def test_joining_started_match_suggests_watch_flag(server, capsys):
    with Client(server.address) as client:
        lobby = client.create_match(seats=2, bots=["random"], unlisted=True)
        client.join(lobby)
    assert main(["play", str(lobby.link)]) == 1
    assert "--watch" in capsys.readouterr().err


def test_docs_cover_every_flag_and_command_and_examples_parse():
    flags = [name for param in play.command.params for name in param.opts if name[0] == "-"]
    assert not {flag for flag in flags if f"`{flag}" not in DOCS}
    assert not {word for word in ENTRIES.keys() - ACTIONS if f"`{word}" not in DOCS}
    commands = [line for line in DOCS.splitlines() if line.startswith("diktat play")]
    assert commands
    for command in commands:
        play.command.make_context("play", shlex.split(command, comments=True)[2:])
