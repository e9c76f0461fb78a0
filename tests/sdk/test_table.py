import asyncio

import pytest
from grpc import StatusCode

from diktat_client import (
    AsyncClient,
    ErrorReason,
    HandoverReason,
    MatchInfo,
    MatchState,
    Presence,
    Refused,
    SeatHandedToBot,
    Talked,
    Ticket,
    Update,
)
from diktat_engine import Bid, DiktatError
from diktat_server import LocalServer
from diktat_server.limits import Limits
from tests.sdk.helpers import (
    SHORT_RULES,
    default_bot,
    start_match,
    wait_for_event,
    wait_for_item,
    wait_for_prompt,
)
from tests.support.proxy import Proxy
from tests.support.waiting import wait_until_async


async def test_a_player_follows_a_match_from_its_lobby_to_its_end(client):
    lobby = await client.create_match(seats=2, rules=SHORT_RULES)
    ticket = await client.join(lobby)
    table = await client.open(ticket)
    assert (table.seat, table.view, table.match.state) == (ticket.seat, None, MatchState.LOBBY)
    await client.add_bot(lobby, "random")
    items = []
    async for item in table:
        items.append(item)
        if prompt := table.prompt:
            await table.act(prompt.choices.default_action, prompt)
    updates = [item for item in items if isinstance(item, Update)]
    assert [update.cursor for update in updates] == list(range(1, table.cursor + 1))
    assert all(update.view.viewer == ticket.seat for update in updates)
    assert [item for item in items if isinstance(item, MatchInfo)][-1] == table.match
    assert table.match.winners == table.view.winners != ()
    with pytest.raises(Refused) as caught:
        await table.talk("Good game.")
    assert caught.value.reason is ErrorReason.GAME_OVER


async def test_refused_action_keeps_prompt_pending_and_stream_open(client):
    table = await wait_for_prompt(
        [await client.open(ticket) for ticket in await start_match(client)]
    )
    prompt = table.prompt
    with pytest.raises(Refused) as caught:
        await table.act(Bid(0), prompt)
    assert caught.value.reason is ErrorReason.WRONG_ACTION
    assert caught.value.status is StatusCode.FAILED_PRECONDITION
    assert table.prompt is prompt
    with pytest.raises(DiktatError, match="prompt"):
        table.act(prompt.choices.default_action)
    answer = table.act(prompt.choices.default_action, prompt)
    assert table.prompt is None
    assert await answer == 2


async def test_a_saved_seat_resumes_from_any_cursor(client):
    (ticket,) = await start_match(client, bots=["random"])
    await client.play(ticket, default_bot)
    saved = Ticket(ticket.match_id, ticket.seat, ticket.token)

    async def messages(after):
        table = await client.open(saved, after=after)
        return [item.message async for item in table if isinstance(item, Update)]

    all_messages = await messages(0)
    for after in range(1, len(all_messages) + 1):
        assert await messages(after) == all_messages[after:]
    with pytest.raises(Refused) as caught:
        await messages(len(all_messages) + 1)
    assert caught.value.reason is ErrorReason.CURSOR_AHEAD


async def test_a_spectator_hears_talk_and_no_whisper(client):
    first, second = await start_match(client)
    speaker, listener = await client.open(first), await client.open(second)
    spectator = await client.open(first.match_id)
    await speaker.talk("Psst.", to=second.seat)
    await speaker.talk("Hello, all.")
    assert await wait_for_event(listener, Talked) == Talked(first.seat, second.seat, "Psst.")
    assert await wait_for_event(spectator, Talked) == Talked(first.seat, None, "Hello, all.")
    assert spectator.seat is None


async def test_leaving_the_iterator_closes_its_stream_and_no_other(client):
    first, second = await start_match(client)
    watcher = await client.open(first, presence=True)
    assert await wait_for_item(watcher, Presence) == Presence((first.seat,))
    table = await client.open(second)
    assert await wait_for_item(watcher, Presence) == Presence((first.seat, second.seat))
    async for _ in table:
        break
    assert await wait_for_item(watcher, Presence) == Presence((first.seat,))


async def test_closed_tables_leak_no_tasks(client):
    ticket, _ = await start_match(client)
    before = asyncio.all_tasks()
    for _ in range(10):
        async with await client.open(ticket) as table:
            await wait_for_item(table, Update)
    await wait_until_async(lambda: asyncio.all_tasks() <= before)
    with pytest.raises(Refused, match="closed"):
        await table.wait()


async def test_pipelined_requests_apply_once_in_order():
    """There are more than a burst of the rate limit, so some are refused and sent again."""
    with LocalServer(web=None, metrics=None, limits=Limits(seat_talk_per_second=6)) as server:
        async with AsyncClient(server.address) as client:
            tables = [await client.open(ticket) for ticket in await start_match(client)]
            mover, texts = await wait_for_prompt(tables), [str(number) for number in range(42)]
            (other,) = set(tables) - {mover}
            replies = [other.talk(text, to=mover.seat) for text in texts]
            sent = [mover.talk(text, to=other.seat) for text in texts]
            sent.append(mover.act(mover.prompt.choices.default_action, mover.prompt))
            await mover.resign()
            assert all(answer.done() for answer in sent)
            cursors = [await asyncio.gather(*answers) for answers in (sent, replies)]
            heard = [await wait_for_event(mover, Talked) for _ in range(2 * len(texts))]
    assert cursors == [sorted(set(cursor_list)) for cursor_list in cursors]
    for table in tables:
        assert [talk.text for talk in heard if talk.seat == table.seat] == texts


async def test_rate_limited_requests_keep_order_across_reconnections():
    with (
        LocalServer(web=None, metrics=None, limits=Limits(seat_talk_per_second=6)) as server,
        Proxy(server.address) as proxy,
    ):
        async with AsyncClient(proxy.address) as client:
            table = await client.open((await start_match(client))[0])
            sent = [table.talk(str(number)) for number in range(40)]
            for answer in sent[5], sent[33]:
                await answer
                proxy.cut()
            assert await asyncio.gather(*sent) == list(range(2, 42))


async def test_a_request_id_has_up_to_64_characters(client):
    table = await client.open((await start_match(client))[0])
    refused = table.talk("Hello.", request_id="é" * 65).exception()
    assert (refused.reason, refused.facts) == (ErrorReason.INVALID_REQUEST, {"field": "request_id"})
    assert await table.talk("Hello.", request_id="é" * 64) == 2


async def test_talk_is_deduplicated_by_request_id(client):
    table = await client.open((await start_match(client))[0])
    first, again, other = [table.talk(text, request_id="a") for text in ("Yes.", "Yes.", "No.")]
    assert await first == await again == 2
    with pytest.raises(Refused, match="used for another message"):
        await other


async def test_resigned_seat_keeps_stream_and_cannot_be_reclaimed(client):
    first, _ = await start_match(client)
    table = await client.open(first)
    await table.resign()
    assert (await wait_for_event(table, SeatHandedToBot)).reason is HandoverReason.RESIGNED
    with pytest.raises(Refused) as caught:
        await table.reclaim()
    assert caught.value.reason is ErrorReason.SEAT_GIVEN_UP


async def test_every_view_false_sends_views_only_with_prompts(client):
    (ticket,) = await start_match(client, bots=["random"])
    await client.play(ticket, default_bot)
    *updates, last = [
        item async for item in await client.open(ticket, every_view=False) if type(item) is Update
    ]
    assert {(u.prompt is None, u.view is None) for u in updates} == {(True, True), (False, False)}
    assert last.view.winners
