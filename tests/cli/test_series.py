"""An exception in a built-in bot propagates out of the command."""

import pytest

from diktat_bots import BUILT_IN_BOTS
from diktat_cli.main import main

COMMANDS = ["simulate --bots random", "pack balance prague --bot random", "arena random"]


def make_failing_function(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("bot_factory", "expected_error"),
    [
        (lambda seed: make_failing_function(StopIteration), "StopIteration"),
        (lambda seed: make_failing_function(SystemExit(0)), "A bot raised SystemExit"),
        (lambda seed: lambda view, choices: "extend", "A bot returns an action, not str"),
        (make_failing_function(SystemExit(0)), "A bot raised SystemExit"),
        (make_failing_function(StopIteration), "StopIteration"),
    ],
)
def test_built_in_bot_failure_propagates_with_its_cause(
    monkeypatch, capsys, command, bot_factory, expected_error
):
    def make_bot(seed):
        return (
            None if seed in (None, 0) else bot_factory(seed)
        )  # These seeds only validate the name.

    monkeypatch.setitem(BUILT_IN_BOTS, "random", BUILT_IN_BOTS["random"]._replace(make=make_bot))
    with pytest.raises((RuntimeError, TypeError), match=expected_error):
        main([*command.split(), "--games", "2", "--jobs", "1", "--seed", "1"])
    assert capsys.readouterr().out == ""
