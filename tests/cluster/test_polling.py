"""A poll receives moves made on another replica, and resumes after its replica stops."""

import asyncio

import pytest

from tests.cluster.helpers import sum_metric
from tests.server.games import A, B, Game, get_event_kinds
from tests.support.ports import GrpcClient, assert_rpc_error
from tests.support.waiting import wait_until

pytestmark = pytest.mark.tools


async def test_poll_resumes_on_another_replica(start_cluster, url):
    stopped_replica, other_replica = start_cluster(url, 2)
    async with (
        GrpcClient(stopped_replica.address) as first,
        GrpcClient(other_replica.address) as second,
    ):
        game = await Game.start(second, (A, B), pack_id="prague")

        async def poll_first_replica(update):
            fields = {"after_cursor": update.cursor, "after_tag": update.tag}
            poll = asyncio.create_task(game.with_client(first).call("Poll", B, **fields))
            await asyncio.to_thread(
                wait_until, lambda: sum_metric([stopped_replica], "diktat_streams", viewer="seat")
            )
            return poll, fields

        poll, _ = await poll_first_replica(await game.get_update(B))
        await game.say(A, "hello", to=B)
        assert get_event_kinds((await poll).update) == ["talked"]

        poll, fields = await poll_first_replica((await poll).update)
        await asyncio.to_thread(stopped_replica.terminate)
        assert (await assert_rpc_error(poll, "SHUTTING_DOWN")).refusal.retryable
        await game.call("Act", A, text=f"first {B}", prompt_id=1)
        update = (await game.call("Poll", B, **fields)).update
        assert (get_event_kinds(update), update.prompt.id) == (["first_named"], 1)
