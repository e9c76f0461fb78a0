"""After a restore from backup, a bot starts again and a table says so."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from diktat_client import AsyncClient, Client, ErrorReason, Refused, Talk, Talked, Update
from diktat_engine import Bid, Send
from tests.sdk.helpers import (
    TIMEOUT_SECONDS,
    default_bot,
    start_match,
    wait_for_item,
    wait_for_prompt,
)
from tests.sdk.relay import Relay
from tests.sdk.restores import RestoredMatch
from tests.support.proxy import Proxy
from tests.support.waiting import wait_until, wait_until_async


@pytest.fixture
def match(tmp_path):
    with RestoredMatch(tmp_path) as match:
        yield match


@pytest.fixture
def proxied_client(match):
    with Client(match.proxy.address) as client:
        yield client


@pytest.fixture
def play(match, proxied_client):
    with ThreadPoolExecutor() as pool:
        yield lambda bot: pool.submit(proxied_client.play, match.ticket, bot)
        proxied_client.close()


class Listener:
    __call__ = staticmethod(default_bot)

    def __init__(self):
        self.heard = []

    def hear(self, view, event):
        self.heard.append(event)

    def on_restart(self):
        self.heard = []


@pytest.mark.parametrize(("beyond", "lost_moves"), [(-1, 3), (0, 3), (0, 1), (2, 1)])
def test_bot_hears_only_restored_history(match, play, beyond, lost_moves):
    """With one move lost, it comes back to a prompt with the id of the last that it answered."""
    playing = play(bot := Listener())
    match.restore_and_diverge(beyond, lost_moves)
    assert match.play_to_end() == playing.result(TIMEOUT_SECONDS).winners != ()
    updates = match.client.replay(match.ticket, match.ticket.seat)
    assert bot.heard == [event for update in updates for event in update.events]
    assert {event.text for event in bot.heard if isinstance(event, Talked)} == {"Kept."}


def test_stale_answer_is_dropped_when_prompt_id_is_reused(match, play):
    thinking, restored = threading.Event(), threading.Event()

    def bot(view, choices):
        if thinking.is_set() or choices.send is None:
            return choices.default_action
        thinking.set()
        restored.wait(TIMEOUT_SECONDS)
        return Send(choices.send.sectors[0], "E")

    playing = play(bot)
    match.back_up()
    match.table.talk("Lost.")
    match.play_until_bot_is_prompted()
    assert thinking.wait(TIMEOUT_SECONDS)
    match.restore()
    match.table.talk("Kept.")
    match.play_until_bot_is_prompted()
    restored.set()
    match.proxy.accept_connections()
    assert match.play_to_end() == playing.result(TIMEOUT_SECONDS).winners
    assert " send " not in match.client.get_record(match.ticket).text


def test_bot_answers_talk_when_cursor_is_reused(match, play):
    class Echo(Listener):
        def hear(self, view, event):
            super().hear(view, event)
            if isinstance(event, Talked) and event.seat != view.viewer:
                return Talk(event.text.upper())
            return None

    def was_echoed(text):
        return Talked(match.ticket.seat, None, text.upper()) in bot.heard

    play(bot := Echo())
    match.back_up()
    cursor = match.table.talk("Lost.")
    wait_until(lambda: was_echoed("Lost."))
    match.restore()
    assert match.table.talk("Kept.") == cursor
    match.table.talk("Kept too.")
    match.proxy.accept_connections()
    wait_until(lambda: was_echoed("Kept.") and was_echoed("Kept too."))


async def test_restore_fails_table_and_pending_requests(match):
    async with AsyncClient(match.proxy.address) as client:
        table = await client.open(match.ticket)
        match.back_up()
        cursor = match.table.talk("Lost.")
        while (last := await wait_for_item(table, Update)).cursor < cursor:
            pass
        await asyncio.to_thread(match.restore)
        match.table.talk("Kept.")
        talk_future = table.talk("About what was lost.")
        match.proxy.accept_connections()
        for waiting in (
            talk_future,
            table.wait(),
            client.open(match.ticket, after=cursor, after_tag=last.tag),
        ):
            with pytest.raises(Refused) as caught:
                await waiting
            assert caught.value.reason is ErrorReason.CURSOR_AHEAD
    assert match.table.talk("Nothing came between.") == cursor + 1


@pytest.mark.parametrize("moved_on", [False, True])
async def test_acknowledged_action_lost_in_restore_is_detected(server, moved_on):
    """A refusal that is passed off as a success leaves a client just where a restore would."""

    def tamper(response, metadata):
        for item in getattr(response, "items", ()):
            if item.HasField("reply"):
                item.reply.cursor = 2

    with Relay(server.address, tamper) as relay, Proxy(relay.address) as proxy:
        async with AsyncClient(server.address) as direct_client, AsyncClient(proxy.address) as far:
            tickets = await start_match(direct_client)
            table = await wait_for_prompt([await far.open(ticket) for ticket in tickets])
            assert await table.act(Bid(0), prompt := table.prompt) == 2
            assert table.prompt is None
            proxy.reject_connections()
            if moved_on:
                await (await direct_client.open(tickets[0])).talk("Kept.")
            proxy.accept_connections()
            if moved_on:
                await wait_until_async(lambda: table.cursor == 2)
                assert table.prompt.id == prompt.id
            else:
                with pytest.raises(Refused) as caught:
                    await asyncio.wait_for(table.wait(), TIMEOUT_SECONDS)
                assert caught.value.reason is ErrorReason.CURSOR_AHEAD
