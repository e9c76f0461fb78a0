"""Talk and trades use no token bucket that a third party at the same address could measure."""

import asyncio

import pytest

from diktat_server.match.identifiers import derive_account_id
from diktat_server.rate_limits.token_buckets import TokenBuckets
from tests.server.games import A, B, C, Game, build_action
from tests.server.rpc.test_anonymous import PROXY_CONFIG, connect_via_proxy
from tests.support.ports import assert_rpc_error
from tests.support.waiting import wait_until_async

ADDRESS = "192.0.2.1"
OFFER = f"offer {C} give pp:1 get nothing"


@pytest.fixture
def shared_charges(monkeypatch):
    """Record each charge to a bucket of `ADDRESS`."""
    charges, debit, smooth_burst = [], TokenBuckets.debit, TokenBuckets.smooth_burst

    def record(limit, key, cost):
        if cost and (ADDRESS in key or key == derive_account_id(ADDRESS)):
            charges.append((limit, key, cost))

    def record_debit(self, limit, key, cost=1):
        record(limit, key, cost)
        debit(self, limit, key, cost)

    def record_smooth_burst(self, limit, key, max_delay):
        record(limit, key, 1)
        return smooth_burst(self, limit, key, max_delay)

    monkeypatch.setattr(TokenBuckets, "debit", record_debit)
    monkeypatch.setattr(TokenBuckets, "smooth_burst", record_smooth_burst)
    return charges


async def test_negotiation_by_call_stream_and_poll_charges_no_shared_bucket(
    start_server, shared_charges
):
    harness = await start_server(**PROXY_CONFIG)
    game = await Game.start(connect_via_proxy(harness, ADDRESS))
    sender, recipient = await game.open_play_stream(B), await game.watch(C)
    cursor = (await game.get_update(C)).cursor
    assert shared_charges
    shared_charges.clear()

    await game.say(B, "psst", to=C)
    await game.call("Act", B, text=f"whisper {C} psst")
    await game.act(B, OFFER, prompt_id=0)
    await game.act(C, f"decline {B}", prompt_id=0)
    await sender.ask(talk={"text": "psst", "to": C})
    await sender.ask(act={"action": build_action(OFFER)})
    response = await game.call("Poll", C, after_cursor=cursor)
    assert response.update.cursor == cursor + 6
    await recipient.read_through_cursor(cursor + 6)
    assert shared_charges == []

    await game.call("Poll", C, after_cursor=cursor + 6, max_wait={})
    assert shared_charges


async def test_seat_poll_does_not_count_against_address_stream_limit(start_server):
    harness = await start_server(limits={"anonymous_streams": 1}, **PROXY_CONFIG)
    game = await Game.start(connect_via_proxy(harness, ADDRESS))
    poll = asyncio.ensure_future(
        game.call("Poll", C, after_cursor=(await game.get_update(C)).cursor)
    )
    await wait_until_async(lambda: harness.read_metric("diktat_streams", viewer="seat"))
    await game.watch(A)
    await assert_rpc_error(game.watch(A), "LIMIT_REACHED")
    await game.say(B, "psst", to=C)
    await poll
    await assert_rpc_error(game.watch(A), "LIMIT_REACHED")


async def test_talk_byte_limit_is_per_seat(start_server):
    harness = await start_server(limits={"anonymous_talk_bytes_per_day": 1}, **PROXY_CONFIG)
    game = await Game.start(connect_via_proxy(harness, ADDRESS))
    await game.say(B, "psst", to=C)
    await assert_rpc_error(game.say(B, "psst", to=C), "RATE_LIMITED")
    await game.say(A, "hello")
