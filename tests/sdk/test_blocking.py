import inspect
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from diktat_bots import RandomBot
from diktat_client import AsyncClient, AsyncTable, Client, Presence, Table, Talked, Update
from tests.sdk.helpers import SHORT_RULES, TIMEOUT_SECONDS, default_bot


@pytest.fixture
def client(server):
    with Client(server.address) as client:
        yield client


@pytest.fixture
def ticket(client):
    return client.join(client.create_match(seats=2, bots=["random"], rules=SHORT_RULES))


@pytest.mark.parametrize(
    ("twin", "original", "left_out"),
    [(Client, AsyncClient, {"on_item", "executor"}), (Table, AsyncTable, set())],
)
def test_blocking_and_async_classes_have_same_signatures(twin, original, left_out):
    def get_signatures(cls):
        return {
            name: inspect.isfunction(member)
            and [
                (argument.name, argument.default)
                for argument in inspect.signature(member).parameters.values()
                if argument.name not in left_out
            ]
            for name, member in inspect.getmembers(cls)
            if not name.startswith("_")
        }

    assert get_signatures(twin) == get_signatures(original)


def test_a_bot_runs_on_the_thread_that_called_play(client, ticket):
    threads = set()

    def bot(view, choices):
        threads.add(threading.current_thread())
        return choices.default_action

    assert client.play(ticket, bot).winners
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize("trouble", [KeyboardInterrupt, ValueError])
def test_play_propagates_bot_exception_and_ticket_stays_valid(client, ticket, trouble):
    def bot(view, choices):
        raise trouble

    with pytest.raises(trouble):
        client.play(ticket, bot)
    assert client.play(ticket, default_bot).winners


def test_threads_share_a_client(client):
    lobby = client.create_match(seats=3, rules=SHORT_RULES)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: client.play(client.join(lobby), default_bot), range(3)))
    assert len({result.seat for result in results}) == 3


def test_blocking_table_plays_and_talks_until_match_ends(client, ticket):
    table, events = client.open(ticket), []
    table.talk("Hello.")
    for item in table:
        events += item.events if isinstance(item, Update) else ()
        if prompt := table.prompt:
            table.act(prompt.choices.default_action, prompt)
    assert Talked(ticket.seat, None, "Hello.") in events
    assert table.wait().winners == list(client.replay(ticket))[-1].view.winners


def test_leaving_a_loop_closes_its_stream(client, ticket):
    def is_connected():
        while not isinstance(item := spectator.next(TIMEOUT_SECONDS), Presence):
            assert item is not None
        return ticket.seat in item.seats

    table = client.open(ticket)
    with client.open(ticket.match_id, presence=True) as spectator:
        assert is_connected()
        for _ in table:
            break
        assert not is_connected()


def test_unbounded_play_queue_stops_on_break(client):
    for result in client.play_queue(RandomBot, concurrency=2, seats=2, max_wait=0.05):
        assert result.winners
        break
    else:
        pytest.fail("The queue yielded nothing.")


def test_unclosed_client_exits_without_stderr_output(server):
    code = f"""
from diktat_client import Client
client = Client({server.address!r})
items = iter(client.open(client.join(client.create_match(seats=2, bots=["random"]))))
print(next(items))
"""
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, timeout=TIMEOUT_SECONDS
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"<Update 1>\n", b"")
