import pytest

from tests.cli.terminal.driver import TerminalDriver


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def start_terminal(state):
    """Return a function that starts `diktat play` in a pseudo-terminal and returns its driver."""
    terminals = []

    def start(*arguments, **variables):
        terminals.append(TerminalDriver(state, *arguments, **variables))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.kill()
