"""Behaviour common to all subcommands: help, exit statuses, and flag and variable parsing."""

import json

import pytest

from diktat_cli.commands import admin, pack
from diktat_cli.main import COMMANDS, main

EVERY_COMMAND = [
    *COMMANDS,
    *(f"admin {name}" for name in admin.command.commands),
    *(f"pack {name}" for name in pack.command.commands),
]


@pytest.mark.parametrize("command", EVERY_COMMAND)
def test_help_shows_no_secret(monkeypatch, capsys, command):
    for variable in ("DIKTAT_API_KEY", "DIKTAT_ADMIN_TOKEN", "DIKTAT_STORE"):
        monkeypatch.setenv(variable, "hunter2")
    assert main([*command.split(), "-h"]) == 0
    output = capsys.readouterr().out
    assert output.startswith(f"Usage: diktat {command} ")
    assert "hunter2" not in output


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        ("", "simulate"),
        ("admin", "hand-over"),
        ("dance", "dance"),
        ("serve --tls x", "--tls-cert"),
        ("simulate --games", "--games"),
        ("simulate --games 0", "from 1 to"),
        ("simulate \x1b[2J", "\\x1b[2J"),
        ("load --pace nan", "seconds, not 'nan'"),
        ("replay --json --quiet a.diktat", "mutually exclusive"),
        ("arena", "ENTRANT"),
    ],
)
def test_usage_error_exits_with_status_2(capsys, arguments, expected_error):
    assert main(arguments.split()) == 2
    out, err = capsys.readouterr()
    assert not out
    assert expected_error in err


def test_an_abbreviated_flag_is_rejected_with_a_suggestion(capsys):
    assert main(["--vers"]) == 2
    assert "Did you mean '--version'" in capsys.readouterr().err


def test_subcommands_accept_negative_and_joined_values(capsys):
    arguments = "pack balance --games=1 --seed -5 prague --players 2 --bot RANDOM --jobs 1 --json"
    assert main(arguments.split()) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["seed"], report["bot"], report["tables"][0]["games"]) == (-5, "random", 1)


def test_arguments_after_double_dash_are_positional(capsys):
    assert main(["replay", "--", "--qui"]) == 1
    assert "--qui:" in capsys.readouterr().err
