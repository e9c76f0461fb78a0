import asyncio
import socket
import time

import pytest
from grpc import StatusCode

from diktat.v1 import errors_pb2
from diktat_bots import RandomBot
from diktat_client import AsyncClient, Disconnected, Reconnected, Talked, Unavailable, Update
from diktat_client.retries import MAX_DELAY_SECONDS, Backoff
from diktat_server import LocalServer
from diktat_server.limits import Limits
from tests.sdk.helpers import (
    TIMEOUT_SECONDS,
    default_bot,
    get_recorded_actions,
    start_match,
    wait_for_event,
    wait_for_item,
    wait_for_prompt,
)
from tests.sdk.relay import Relay, get_updates
from tests.support.proxy import Proxy
from tests.support.servers import ServerProcess
from tests.support.waiting import wait_until_async


async def call_with_lost_reply(proxy, call, has_taken_effect):
    """Await `call`, dropping its first reply once `has_taken_effect()` is true."""
    proxy.drop_replies()
    task = asyncio.ensure_future(call())
    await wait_until_async(has_taken_effect)
    assert not task.done()
    proxy.cut()
    return await task


async def test_create_match_and_join_are_idempotent_after_lost_reply(client, proxied_client, proxy):
    async def named():
        return [match for match in await client.list_matches() if match.name == proxy.address]

    async def seats():
        return (await client.get_match(lobby)).seats

    await proxied_client.server_info()
    lobby = await call_with_lost_reply(
        proxy, lambda: proxied_client.create_match(name=proxy.address), named
    )
    ticket = await call_with_lost_reply(proxy, lambda: proxied_client.join(lobby), seats)
    assert [match.id for match in await named()] == [lobby.match_id]
    assert [seat.seat for seat in await seats()] == [ticket.seat]


async def test_every_action_is_played_once_though_each_reply_is_lost(client, proxied_client, proxy):
    tickets = await start_match(client)
    tables = [await proxied_client.open(ticket) for ticket in tickets]
    spectator, cursors = await client.open(tickets[0].match_id), []

    async def played():
        return spectator.cursor > len(cursors) + 1

    while not cursors or spectator.view.question:
        await wait_until_async(lambda: all(table.cursor > len(cursors) for table in tables))
        table = await wait_for_prompt(tables)
        act = lambda t=table: t.act(t.prompt.choices.default_action, t.prompt)  # noqa: E731
        cursors.append(await call_with_lost_reply(proxy, act, played))
    assert cursors == list(range(2, len(await get_recorded_actions(client, tickets[0])) + 2))
    for table in tables:
        assert [item.cursor async for item in table if type(item) is Update] == [1, *cursors]


async def test_missed_heartbeats_trigger_reconnect():
    with (
        LocalServer(web=None, metrics=None, heartbeat=0.2) as server,
        Proxy(server.address) as proxy,
    ):
        async with AsyncClient(proxy.address) as client:
            table = await client.open((await start_match(client))[0])
            await wait_for_item(table, Update)
            proxy.stall()
            talk_future = table.talk("Still there?")
            assert "silent" in str((await wait_for_item(table, Disconnected)).error)
            await wait_for_item(table, Reconnected)
            assert (await wait_for_event(table, Talked)).text == "Still there?"
            assert await talk_future == 2
            assert proxy.accepted >= 2


@pytest.mark.tools
async def test_heartbeats_prevent_proxy_idle_timeout():
    with (
        LocalServer(web=None, metrics=None, heartbeat=2) as server,
        Proxy(server.address, idle_timeout=6) as proxy,
    ):
        async with AsyncClient(proxy.address) as client:
            table = await client.open((await start_match(client))[0])
            await wait_for_item(table, Update)
            with pytest.raises(TimeoutError):
                await table.next(13)
            assert proxy.accepted == 1


async def test_timed_out_call_is_retried_on_new_connection(proxy):
    async with AsyncClient(proxy.address, timeout=0.5) as client:
        info = await client.server_info()
        proxy.stall()
        assert await client.server_info() == info
    assert proxy.accepted >= 2


@pytest.mark.parametrize("status", [StatusCode.CANCELLED, StatusCode.UNAVAILABLE])
async def test_transport_failure_is_retried(server, status):
    with Relay(server.address) as relay:
        relay.failures = {name: [status] * 2 for name in ("CreateMatch", "Play", "ReplayMatch")}
        async with AsyncClient(relay.address) as client:
            (ticket,) = await start_match(client, bots=["random"])
            result = await client.play(ticket, default_bot)
            *_, last = [update async for update in client.replay(ticket)]
    assert last.view.winners == result.winners
    assert [relay.count_calls(name) for name in relay.failures] == [3, 3, 3]


async def test_caller_cancellation_is_not_retried(proxied_client, proxy):
    await proxied_client.server_info()
    proxy.stall()
    call = asyncio.create_task(proxied_client.server_info())
    await wait_until_async(lambda: proxy.dropped_byte_count)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call


async def test_duplicate_update_is_dropped_and_gap_is_refetched(server):
    cursor_overrides = {3: 2, 6: 7}

    def tamper(response, metadata):
        for update in get_updates(response):
            update.cursor = cursor_overrides.pop(update.cursor, update.cursor)

    with Relay(server.address, tamper) as relay:
        async with AsyncClient(relay.address) as client:
            lobby = await client.create_match(seats=2, bots=["random"] * 2)
            table = await client.open(lobby)
            cursors = [item.cursor async for item in table if isinstance(item, Update)]
            assert cursors == list(range(1, len(await get_recorded_actions(client, lobby)) + 2))
    assert table.repeats == 1
    assert table.gaps >= 1


async def test_a_client_fails_over_to_the_next_address(server, proxy):
    async with AsyncClient([proxy.address, server.address]) as client:
        (ticket,) = await start_match(client, bots=["random"])

        def bot(view, choices):
            proxy.reject_connections()
            return choices.default_action

        assert (await client.play(ticket, bot)).winners
    assert (proxy.accepted, proxy.rejected_count) == (1, 0)


async def test_a_client_leaves_a_replica_that_has_lost_its_store(server):
    def tamper(response, metadata):
        for item in getattr(response, "items", ()):
            if item.HasField("reply"):
                item.reply.refusal.reason = errors_pb2.ERROR_REASON_STORE_UNAVAILABLE
                item.reply.refusal.retryable = True

    with Relay(server.address, tamper) as relay:
        async with AsyncClient([relay.address, server.address]) as client:
            table = await client.open((await start_match(client))[0])
            assert await table.talk("Hello.") == 2
    assert relay.count_calls("Play") == 1


async def test_an_outage_longer_than_retry_for_ends_the_table_and_its_requests(client, proxy):
    async with AsyncClient(proxy.address, retry_for=0.2) as short_retry_client:
        table = await short_retry_client.open((await start_match(client))[0])
        proxy.reject_connections()
        for waiting in (table.talk("Anyone?"), table.wait()):
            with pytest.raises(Unavailable, match=proxy.address):
                await waiting


async def test_stream_limit_is_retried_with_backoff():
    with (
        LocalServer(web=None, metrics=None, limits=Limits(seat_streams=1)) as server,
        Relay(server.address) as relay,
    ):
        async with AsyncClient(relay.address) as client:
            (ticket,) = await start_match(client, bots=["random"])
            async with await client.open(ticket):
                started_at = time.monotonic()
                play_task = asyncio.create_task(client.play(ticket, default_bot))
                await wait_until_async(lambda: relay.count_calls("Play") >= 6)
                assert time.monotonic() - started_at >= 0.025 + 0.05 + 0.1 + 0.2
            assert (await play_task).winners


def test_backoff_delay_is_capped():
    backoff, error = Backoff(3600), Unavailable("Away.", StatusCode.UNAVAILABLE)
    assert max(backoff.get_next_delay(error) for _ in range(1000)) <= MAX_DELAY_SECONDS <= 2


async def test_reconnection_is_not_delayed_by_grpc_backoff(proxied_client, proxy, monkeypatch):
    """With gRPC's own backoff, 20 connection attempts would take over 20 minutes."""
    monkeypatch.setattr("diktat_client.retries.MAX_DELAY_SECONDS", 0.01)
    table = await proxied_client.open((await start_match(proxied_client))[0])
    proxy.reject_connections()
    await wait_until_async(lambda: proxy.rejected_count >= 20)
    proxy.accept_connections()
    await wait_for_item(table, Reconnected)


async def test_bots_resume_after_kill_and_graceful_restart(tmp_path):
    with ServerProcess(tmp_path / "diktat.db") as server:
        played, pick = [], RandomBot(1).pick

        async def bot(view, choices):
            played.append((view.viewer, action := pick(choices)))
            if stop := {5: server.kill, 15: server.terminate}.get(len(played)):
                await asyncio.to_thread(stop)
                restarts.append(asyncio.create_task(asyncio.to_thread(server.start)))
            return action

        async with AsyncClient(server.address) as client:
            tickets, restarts = await start_match(client, 3, rules={}), []
            await asyncio.gather(*[client.play(ticket, bot) for ticket in tickets])
            assert len(await asyncio.gather(*restarts)) == 2
            assert sorted(map(str, played)) == sorted(
                map(str, await get_recorded_actions(client, tickets[0]))
            )


async def test_stream_fails_over_when_handshake_hangs(server, client):
    lobby = await client.create_match(seats=2)
    with socket.create_server(("127.0.0.1", 0)) as frozen:
        addresses = [f"127.0.0.1:{frozen.getsockname()[1]}", server.address]
        async with AsyncClient(addresses, timeout=1, retry_for=TIMEOUT_SECONDS) as failing_over:
            table = await asyncio.wait_for(failing_over.open(lobby), TIMEOUT_SECONDS)
            assert table.match.id == lobby.match_id
