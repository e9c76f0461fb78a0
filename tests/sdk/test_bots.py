import asyncio
import threading
import time

import pytest

from diktat.v1 import actions_pb2
from diktat_bots import RandomBot
from diktat_bots.driver import MAX_TRADES_IN_A_ROW
from diktat_client import (
    AsyncClient,
    ErrorReason,
    Refused,
    SeatHandedToBot,
    SeatReclaimed,
    Talk,
    Talked,
    TimedOut,
)
from diktat_engine import Accept, Bid, Decline, Goods, Offer, Pieces, Question, Send
from diktat_engine.events import FirstNamed, Traded
from diktat_server import LocalServer
from diktat_server.limits import Limits
from tests.sdk.helpers import (
    TIMEOUT_SECONDS,
    default_bot,
    get_recorded_actions,
    start_match,
    wait_for_event,
    wait_for_prompt,
)
from tests.sdk.relay import Relay, get_updates
from tests.support.waiting import wait_until_async


def make_gift_offer(view):
    """Return an offer of one Citizen to the other player of two."""
    other = next(player.seat for player in view.players if player.seat != view.viewer)
    return Offer(other, give=Goods(Pieces(citizen=1)))


class OfferingBot:
    """Makes one offer at its first manoeuvre, and records its Citizen count at each one."""

    def __init__(self):
        self.citizens = []

    def __call__(self, view, choices):
        if choices.question is Question.MANOEUVRE:
            self.citizens.append(view.screen.citizen)
            if len(self.citizens) == 1:
                return make_gift_offer(view)
        return choices.default_action


class AcceptingBot:
    def __call__(self, view, choices):
        return choices.default_action

    def accepts(self, view, offer):
        return offer in view.offers


@pytest.mark.parametrize("players", [2, 5])
async def test_each_prompt_is_answered_once_with_matching_view(client, players):
    tickets, played = await start_match(client, players, rules={}), []

    def bot(view, choices, pick=RandomBot(players).pick):  # noqa: B008
        assert view.viewer in view.waiting
        assert view.question is choices.question
        played.append((view.viewer, pick(choices)))
        return next(action for seat, action in reversed(played) if seat == view.viewer)

    results = await asyncio.gather(*[client.play(ticket, bot) for ticket in tickets])
    assert sorted(map(str, played)) == sorted(
        map(str, await get_recorded_actions(client, tickets[0]))
    )
    assert tuple(result.seat for result in results if result.won) == results[0].view.winners


async def test_a_bot_may_be_a_coroutine(client):
    async def bot(view, choices):
        await asyncio.sleep(0)
        return choices.default_action

    (ticket,) = await start_match(client, bots=["random"])
    assert (await client.play(ticket, bot)).winners


async def test_replacement_bot_receives_no_past_prompts(client):
    (ticket,) = await start_match(client, bots=["random"], rules={"cycles": 1})
    played = []

    def bot(view, choices):
        played.append(choices.default_action)
        return played[-1]

    with pytest.raises(ZeroDivisionError):
        await client.play(ticket, lambda *asked: 1 / 0 if len(played) == 3 else bot(*asked))
    await client.play(ticket, bot)
    assert played == [
        act for seat, act in await get_recorded_actions(client, ticket) if seat == ticket.seat
    ]


async def test_invalid_bot_action_raises_descriptive_error(client):
    (ticket,) = await start_match(client, bots=["random"])
    with pytest.raises(Refused) as caught:
        await client.play(ticket, lambda view, choices: Bid(3))
    assert caught.value.reason is ErrorReason.WRONG_ACTION
    assert "bid 3" in caught.value.__notes__[0]
    with pytest.raises(TypeError, match="not NoneType"):
        await client.play(ticket, lambda view, choices: None)


async def test_blocked_bots_do_not_block_other_matches(client):
    release, blocked = threading.Event(), []

    def stuck(view, choices):
        blocked.append(view)
        release.wait(TIMEOUT_SECONDS)
        return choices.default_action

    tickets = [(await start_match(client, bots=["random"]))[0] for _ in range(11)]
    slow = asyncio.gather(*[client.play(ticket, stuck) for ticket in tickets[1:]])
    await wait_until_async(lambda: len(blocked) == 10)
    assert (await client.play(tickets[0], default_bot)).winners
    assert len(blocked) == 10
    release.set()
    assert all(result.winners for result in await slow)


@pytest.mark.parametrize(
    ("other", "answer", "given"), [(AcceptingBot(), Accept, 1), (default_bot, Decline, 0)]
)
async def test_an_offer_is_answered_before_its_maker_is_asked_again(client, other, answer, given):
    first, second = await start_match(client)
    giver = OfferingBot()
    await asyncio.gather(
        client.play(first, giver, offer_wait=TIMEOUT_SECONDS), client.play(second, other)
    )
    assert (second.seat, answer(first.seat)) in await get_recorded_actions(client, first)
    assert giver.citizens[1] == giver.citizens[0] - given


async def test_unanswered_offer_times_out_after_offer_wait(client):
    first, second = await start_match(client)
    play_task = asyncio.create_task(client.play(first, OfferingBot(), offer_wait=0.05))
    async for _ in (table := await client.open(second)):
        if prompt := table.prompt:
            await table.act(prompt.choices.default_action, prompt)
    assert (await play_task).winners
    assert [type(action) for _, action in await get_recorded_actions(client, first)].count(
        Offer
    ) == 1


async def test_a_bot_that_only_trades_still_moves(client):
    first, second = await start_match(client, rules={"cycles": 1, "manoeuvre_pawns": 1})
    trading_bot = lambda view, choices: make_gift_offer(view)  # noqa: E731
    await asyncio.gather(client.play(first, trading_bot), client.play(second, default_bot))
    own = [
        type(action)
        for seat, action in await get_recorded_actions(client, first)
        if seat == first.seat
    ]
    assert own.count(Offer) == MAX_TRADES_IN_A_ROW * (len(own) - own.count(Offer))


async def test_a_bot_is_asked_again_when_a_trade_makes_its_answer_illegal(client):
    first, second = await start_match(client)
    own, other = await client.open(first), await client.open(second)
    hands = []

    async def bot(view, choices):
        if choices.send is None or len(hands) == 2:
            return choices.default_action
        hands.append(choices.send.hand.citizen)
        if len(hands) == 1:  # During the call, another stream gives a Citizen away.
            await own.act(make_gift_offer(view))
            await wait_for_event(other, Traded)
        return Send(choices.send.sectors[0], "C" * hands[-1] or "E")

    await asyncio.gather(client.play(first, bot), client.play(second, AcceptingBot()))
    assert hands[1] == hands[0] - 1
    assert [type(action) for _, action in await get_recorded_actions(client, first)].count(
        Send
    ) == 1


async def test_restarted_bot_answers_each_whisper_once(client):
    class Echo(AcceptingBot):
        def hear(self, view, event):
            if isinstance(event, Talked) and event.to == view.viewer:
                return Talk(event.text.upper(), to=event.seat)
            return None

    first, second = await start_match(client)
    table = await client.open(second)
    for word in ("one", "two"):
        play_task = asyncio.create_task(client.play(first, Echo()))
        await table.talk(word, to=first.seat)
        assert [(await wait_for_event(table, Talked)).text for _ in range(2)] == [
            word,
            word.upper(),
        ]
        play_task.cancel()


async def test_rate_limited_talk_does_not_time_out_turn():
    class Chatty(AcceptingBot):
        def hear(self, view, event):
            return Talk("And another thing.")

    with LocalServer(web=None, metrics=None, limits=Limits(seat_talk_per_second=1)) as server:
        async with AsyncClient(server.address) as client:
            first, second = await start_match(client, time_limit=4)
            tables = [await client.open(ticket) for ticket in (first, second)]
            mover = first if await wait_for_prompt(tables) is tables[0] else second
            listener = tables[mover is first]
            for _ in range(5):
                await listener.talk("Well?")
            for _ in range(5):
                await tables[mover is second].talk("I am thinking.")
            play_task = asyncio.create_task(client.play(mover, Chatty()))
            event = await wait_for_event(listener, (FirstNamed, TimedOut))
            play_task.cancel()
    assert isinstance(event, FirstNamed)


async def test_timed_out_bot_drops_answer_and_reclaims_seat(client):
    (ticket,) = await start_match(client, bots=["random"], time_limit=1, bot_pace=0.2, rules={})
    table = await client.open(ticket)
    awake = asyncio.Event()

    async def bot(view, choices):
        await awake.wait()
        return choices.default_action

    play_task = asyncio.create_task(client.play(ticket, bot))
    assert await wait_for_event(table, TimedOut) == TimedOut(ticket.seat)
    await wait_for_event(table, SeatHandedToBot)
    awake.set()
    assert await wait_for_event(table, SeatReclaimed) == SeatReclaimed(ticket.seat)
    assert not play_task.done()
    play_task.cancel()


async def test_a_stale_answer_is_dropped_and_the_bot_plays_on(client, proxied_client, proxy):
    (ticket,) = await start_match(client, bots=["random"])
    table, late = await client.open(ticket), []

    async def bot(view, choices):
        if not late:  # The prompt is answered, as by a timeout, while the bot is disconnected.
            late.append(view)
            await wait_until_async(lambda: table.prompt)
            proxy.reject_connections()
            await table.act(choices.default_action, table.prompt)
            asyncio.get_running_loop().call_later(0.1, proxy.accept_connections)
        return choices.default_action

    assert (await proxied_client.play(ticket, bot)).winners


async def test_a_default_of_a_kind_from_a_newer_server_is_sent_back_unchanged(server):
    unknown_action = actions_pb2.Action.FromString(b"\xfa\x07\x00")

    def tamper(response, metadata):
        for update in get_updates(response):
            if update.HasField("prompt"):
                update.prompt.choices.default_action.CopyFrom(unknown_action)

    with Relay(server.address, tamper) as relay:
        async with AsyncClient(relay.address) as client:
            (ticket,) = await start_match(client, bots=["random"])
            with pytest.raises(Refused) as caught:  # By this server, which knows no such kind.
                await client.play(ticket, default_bot)
    assert caught.value.reason is ErrorReason.MALFORMED_ACTION


@pytest.mark.parametrize("time_limit", [None, 600])
async def test_on_clock_uses_server_clock(client, monkeypatch, time_limit):
    calls = []

    def bot(view, choices):
        calls.append("move")
        return choices.default_action

    bot.on_clock = calls.append
    true_time = time.time
    monkeypatch.setattr(time, "time", lambda: true_time() + 3600)
    [ticket] = await start_match(client, bots=["random"], time_limit=time_limit)
    await client.play(ticket, bot)
    if time_limit is None:
        assert set(calls) == {"move"}
    else:
        assert set(calls[1::2]) == {"move"}
        assert all(0 < seconds < 601 and seconds != 600 for seconds in calls[::2])
