"""A player who stops the client while queued leaves the queue."""

import signal

import pytest

from diktat_client import Client, Link, MatchState
from tests.support.servers import ServerProcess

STOP_METHODS = {
    "quit": (lambda terminal: terminal.type_line("quit"), 0),
    "Ctrl-C": (lambda terminal: terminal.press("\x03"), 0),
    "SIGTERM": (lambda terminal: terminal.send_signal(signal.SIGTERM), 143),
    "SIGHUP": (lambda terminal: terminal.send_signal(signal.SIGHUP), 129),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("queue") / "diktat.db") as process:
        yield process


@pytest.fixture(autouse=True)
def _reset_sighup_for_children():
    """Install a SIGHUP handler. Children inherit `SIG_IGN` from `nohup`, but not a handler."""
    before = signal.signal(signal.SIGHUP, lambda *_: None)
    yield
    signal.signal(signal.SIGHUP, before)


def join_queue(play, server, **variables):
    terminal = play("--server", server.address, "--queue", "--players", 2, **variables)
    return terminal, Link.parse(
        terminal.expect_output("diktat play '(.*\n?.*)'")[1].replace("\n", "")
    )


def assert_left_queue(server, link, state):
    assert not list(state.glob("seats/*.json"))
    with Client(server.address) as client:
        assert not client.get_match(link).seats


@pytest.mark.parametrize("method", STOP_METHODS)
def test_stopping_leaves_the_queue_and_deletes_saved_seat(start_terminal, server, state, method):
    stop, status = STOP_METHODS[method]
    terminal, link = join_queue(start_terminal, server)
    terminal.expect_status("In the lobby: 1 of 2")
    stop(terminal)
    assert terminal.wait_for_exit() == status
    assert ("You have left the queue." in terminal.transcript) == (status == 0)
    assert_left_queue(server, link, state)


def test_sigint_on_dumb_terminal_leaves_the_queue(start_terminal, server, state):
    terminal, link = join_queue(start_terminal, server, TERM="dumb")
    terminal.send_signal(signal.SIGINT)
    assert terminal.wait_for_exit() == 130
    assert_left_queue(server, link, state)


@pytest.mark.parametrize("method", ["quit", "SIGTERM"])
def test_stopping_after_game_start_keeps_saved_seat(start_terminal, server, state, method):
    stop, status = STOP_METHODS[method]
    terminal, link = join_queue(start_terminal, server)
    with Client(server.address) as client:
        client.join_queue(seats=2, pack="velvet")
        terminal.expect_output("^Cycle 1 begins")
        stop(terminal)
        assert terminal.wait_for_exit() == status
        assert client.get_match(link).state is MatchState.RUNNING
    assert len(list(state.glob("seats/*.json"))) == 1
