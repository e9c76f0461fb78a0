"""Every runner terminates and reports the cause, for every kind of bot failure."""

import asyncio
import concurrent.futures
import subprocess
import sys
import threading

import pytest

from diktat_client import AsyncClient, Client, Update
from diktat_client.errors import make_cursor_ahead_error
from diktat_engine import Goods, Offer, Pieces
from tests.sdk.helpers import SHORT_RULES, TIMEOUT_SECONDS, default_bot, start_match, wait_for_item


class CustomBaseException(BaseException):
    pass


PROPAGATED_TYPES = [ValueError, TimeoutError, SystemExit, KeyboardInterrupt, CustomBaseException]
WRAPPED_TYPES = [
    StopIteration,
    StopAsyncIteration,
    GeneratorExit,
    asyncio.CancelledError,
    concurrent.futures.CancelledError,
]
QUEUE = {"seats": 2, "max_wait": 0, "matches": 1}


def make_failing_bot_factory(location, exception):
    """Return a factory of bots that raise `exception` in `location`."""

    def fail(*_):
        raise exception

    async def fail_later(*_):
        await asyncio.sleep(0)
        raise exception

    class Listener:
        __call__ = staticmethod(default_bot)
        hear = fail

    return {
        "move": lambda: fail,
        "coroutine": lambda: fail_later,
        "hear": Listener,
        "constructor": fail,
    }[location]


def run_blocking_play(address, make_bot):
    with Client(address) as client:
        lobby = client.create_match(seats=2, bots=["random"], rules=SHORT_RULES)
        client.play(client.join(lobby), make_bot())


def run_blocking_queue(address, make_bot):
    with Client(address) as client:
        list(client.play_queue(make_bot, **QUEUE))


def run_async_play(address, make_bot):
    async def main():
        async with AsyncClient(address) as client:
            await client.play((await start_match(client, bots=["random"]))[0], make_bot())

    asyncio.run(main())


def run_async_queue(address, make_bot):
    async def main():
        async with AsyncClient(address) as client:
            await anext(client.play_queue(make_bot, **QUEUE))

    asyncio.run(main())


def capture_exception(runner, *arguments):
    """Return the exception that `runner` raises, on a daemon thread so that a hang fails."""
    raised = []

    def run():
        try:
            runner(*arguments)
        except BaseException as error:
            raised.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(TIMEOUT_SECONDS)
    assert raised
    return raised[0]


def assert_propagated(error, original):
    if type(original) in WRAPPED_TYPES:
        assert type(error) is RuntimeError
        assert f"raised {type(original).__name__}" in str(error)
        assert error.__cause__ is original
    else:
        assert type(error) is type(original)
        assert error.args == original.args


RUNNERS = [run_blocking_play, run_blocking_queue, run_async_play, run_async_queue]
CASES = [(runner, place) for runner in RUNNERS for place in ("move", "coroutine", "hear")]
CASES += [(run_blocking_queue, "constructor"), (run_async_queue, "constructor")]


@pytest.mark.parametrize(("runner", "place"), CASES)
def test_runners_propagate_every_bot_exception(server, runner, place):
    for kind in PROPAGATED_TYPES + WRAPPED_TYPES:
        trouble = kind("on purpose")
        assert_propagated(
            capture_exception(runner, server.address, make_failing_bot_factory(place, trouble)),
            trouble,
        )


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_wrong_answer_or_a_wrong_bot_is_a_type_error(server, runner):
    assert "not str" in str(capture_exception(runner, server.address, lambda: lambda *_: "develop"))
    assert "not callable" in str(capture_exception(runner, server.address, lambda: None))


def test_cursor_ahead_raised_by_bot_is_not_treated_as_restore(server):
    trouble = make_cursor_ahead_error(0)
    assert (
        capture_exception(run_async_play, server.address, make_failing_bot_factory("move", trouble))
        is trouble
    )


@pytest.mark.parametrize("kind", [ValueError, CustomBaseException, *WRAPPED_TYPES])
async def test_exception_in_accepts_or_on_item_propagates(client, kind):
    trouble = kind("on purpose")

    class Trader:
        __call__ = staticmethod(default_bot)
        accepts = make_failing_bot_factory("move", trouble)()

    first, second = await start_match(client)
    async with await client.open(second) as table:
        await wait_for_item(table, Update)
        await table.act(Offer(first.seat, give=Goods(Pieces(citizen=1))))

    async def follow():
        await (await client.open(first, on_item=Trader.accepts)).wait()

    for work in (lambda: client.play(first, Trader()), follow):
        with pytest.raises((RuntimeError, kind)) as caught:
            await asyncio.wait_for(work(), TIMEOUT_SECONDS)
        assert_propagated(caught.value, trouble)


STUCK_BOT_PROGRAM = """
import asyncio, sys, threading
from diktat_client import AsyncClient

async def main():
    loop, called = asyncio.get_running_loop(), asyncio.Event()

    def block_forever(view, choices):
        loop.call_soon_threadsafe(called.set)
        threading.Event().wait()

    async with AsyncClient(sys.argv[1]) as client:
        ticket = await client.join(await client.create_match(seats=2, bots=["random"]))
        task = asyncio.create_task(client.play(ticket, block_forever))
        await called.wait()
        task.cancel()
        await asyncio.wait([task])

asyncio.run(main())
"""


def test_a_stuck_bot_does_not_block_interpreter_exit(server):
    command = [sys.executable, "-c", STUCK_BOT_PROGRAM, server.address]
    assert subprocess.run(command, timeout=TIMEOUT_SECONDS).returncode == 0
