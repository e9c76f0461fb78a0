"""Calls for a match that a replica does not have in memory share their reads of the store."""

import asyncio

import pytest

from diktat_server.hosting.matches.registry import MatchRegistry
from tests.server.games import Game
from tests.server.harness import ServerHarness
from tests.support.ports import assert_rpc_error
from tests.support.waiting import wait_until_async

pytestmark = pytest.mark.tools


@pytest.fixture
async def harnesses(url):
    harnesses = [ServerHarness(url), ServerHarness(url)]
    try:
        yield [await harness.start() for harness in harnesses]
    finally:
        for harness in harnesses:
            await harness.stop()


@pytest.fixture
def requested_match_ids(monkeypatch):
    """Record the match ids passed to `MatchRegistry.get_match`."""
    ids, get = [], MatchRegistry.get_match

    def record_get_match(self, match_id, **options):
        ids.append(match_id)
        return get(self, match_id, **options)

    monkeypatch.setattr(MatchRegistry, "get_match", record_get_match)
    return ids


def delay_reads(harness, first_finds_nothing=False):
    """Block each store read's result until the returned event is set.

    Return the list of results and the event.
    """
    reads, released, read = [], asyncio.Event(), harness.store.read

    async def read_with_delay(*arguments):
        log = await read(*arguments)
        reads.append(None if first_finds_nothing and not reads else log)
        result = reads[-1]
        await released.wait()
        return result

    harness.store.read = read_with_delay
    return reads, released


async def test_concurrent_calls_for_missing_match_make_two_reads(harnesses, requested_match_ids):
    reads, released = delay_reads(harnesses[0])
    missing = Game(harnesses[0].grpc, "a" * 16)
    calls = asyncio.gather(
        *[assert_rpc_error(missing.get_info(), "MATCH_NOT_FOUND") for _ in range(30)]
    )
    await wait_until_async(lambda: len(requested_match_ids) == 30)
    released.set()
    await calls
    assert len(reads) == 2


@pytest.mark.parametrize(
    "first_read_misses", [False, True], ids=["before a change", "before it was made"]
)
async def test_call_does_not_reuse_read_started_before_it(
    harnesses, requested_match_ids, first_read_misses
):
    game = await Game.start(harnesses[1].grpc)
    reads, released = delay_reads(harnesses[0], first_read_misses)
    remote_game = Game(harnesses[0].grpc, game.id)
    early = asyncio.gather(remote_game.get_info(), return_exceptions=True)
    await wait_until_async(lambda: reads)
    await harnesses[1].call_admin("AbortMatch", match_id=game.id)
    requested_match_ids.clear()
    late = asyncio.gather(*[remote_game.get_state() for _ in range(5)])
    await wait_until_async(lambda: len(requested_match_ids) >= 5)
    released.set()
    assert await late == ["aborted"] * 5
    await early
