import asyncio
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

from diktat_bots import BUILT_IN_BOTS, DiplomatBot
from diktat_bots.registry import BuiltInBot
from diktat_bots.simulation import play_game
from diktat_cli.main import main
from diktat_client import AsyncClient
from diktat_engine import Accept
from diktat_engine.records import load_record, read_record
from diktat_server.hosting.bots import house_bots
from diktat_wire.actions import encode_action
from tests.bots import negotiator
from tests.bots.negotiator import (
    CountingBot,
    DecliningBot,
    EchoBot,
    HangingBot,
    Negotiator,
    RetryingBuyer,
)
from tests.server.games import FIXTURE_PACK, SHORT_GAME_RULES, A, B, Game
from tests.support.ports import TIMEOUT_SECONDS
from tests.support.waiting import wait_until_async

ONE_SIDED_OFFER = f"offer {B} give nothing get citizen:1"


@pytest.fixture
def install_bot(monkeypatch):
    """Return a function that registers a house bot and returns its name."""

    def register_bot(create_bot, slow=False):
        monkeypatch.setitem(BUILT_IN_BOTS, "guest", BuiltInBot(create_bot, slow))
        return "guest"

    return register_bot


async def get_talk_texts(game, seat, viewer):
    """Return the talk from `seat` that `viewer` has received."""
    events = [event for update in await game.get_history(viewer) for event in update.events]
    return [event.talked.text for event in events if event.talked.seat == seat]


async def wait_for_talk(game, seat, count):
    async def get_texts_if_complete():
        texts = await get_talk_texts(game, seat, A)
        return len(texts) >= count and texts

    return await wait_until_async(get_texts_if_complete, f"{count} messages")


async def count_actions_at_end(game):
    await (await game.watch()).read_to_end()
    return Counter(tuple(line.split()[:2]) for line in await game.get_recorded_actions())


@pytest.fixture
def arena_game(tmp_path, capfd):
    return run_arena_game(tmp_path, "Negotiator")


@pytest.fixture
def arena_refusal(tmp_path, capfd):
    return run_arena_game(tmp_path, "RetryingBuyer", "DecliningBot")


def run_arena_game(tmp_path, *bots):
    entrants = [f"{negotiator.__file__}:{bot}" for bot in bots]
    flags = "--players 2 --games 1 --seed 1 --jobs 1 --rule cycles=1 --rule manoeuvre_pawns=1"
    limits = "--time-limit 300 --start-limit 300"
    paths = ["--pack", str(FIXTURE_PACK), "--records", str(tmp_path / "games")]
    assert main(["arena", *entrants, *flags.split(), *limits.split(), *paths]) == 0
    return load_record(Path(tmp_path, "games", "game-0001.diktat"))


async def test_bot_plays_identically_in_arena_simulation_sdk_and_house_seat(
    arena_game, harness, install_bot
):
    setup = arena_game.setup
    games = {"arena": arena_game, "simulation": play_game(setup, [Negotiator(), Negotiator()])}
    async with AsyncClient(harness.server.address) as client:
        lobby = await client.create_match(
            seats=2, pack="fixture", rules=SHORT_GAME_RULES, deck=setup.deck
        )
        tickets = [await client.join(lobby, faction=seat) for seat in setup.seats]
        await asyncio.gather(
            *[client.play(ticket, Negotiator(), offer_wait=TIMEOUT_SECONDS) for ticket in tickets]
        )
        games["sdk"] = read_record((await client.get_record(lobby)).text, pack=setup.pack)
    bots = dict.fromkeys(setup.seats, install_bot(Negotiator))
    house = await Game.start(harness.grpc, (), bots=bots, rule_options=SHORT_GAME_RULES)
    await count_actions_at_end(house)
    games["house"] = read_record((await house.get_record()).text, pack=setup.pack)

    def format_actions(game):
        """Omit declines: over a network, a counter-offer may be accepted before its decline."""
        return [f"{seat} {action}" for seat, action in game.actions if action.verb != "decline"]

    actions_by_host = {host: format_actions(game) for host, game in games.items()}
    assert actions_by_host == dict.fromkeys(games, actions_by_host["simulation"])
    trades = [line.split(" ", 1)[1] for line in actions_by_host["house"] if "guard" in line]
    assert [trade.split(" ", 2)[2] for trade in trades] == [
        "give citizen:1 get guard:1",
        "give citizen:1 get guard:2",
    ]
    assert sum(" accept " in line for line in actions_by_host["house"]) == 2


async def test_decline_with_reason_follows_each_offer_in_every_bot_host(
    arena_refusal, harness, monkeypatch
):
    setup = arena_refusal.setup
    games = [arena_refusal, play_game(setup, [RetryingBuyer(), DecliningBot()])]
    async with AsyncClient(harness.server.address) as client:
        lobby = await client.create_match(seats=2, pack="fixture", rules=SHORT_GAME_RULES)
        seats = [(await client.join(lobby), bot) for bot in (RetryingBuyer(), DecliningBot())]
        await asyncio.gather(*[client.play(*seat, offer_wait=TIMEOUT_SECONDS) for seat in seats])
        games.append(read_record((await client.get_record(lobby)).text, pack=setup.pack))
    monkeypatch.setitem(BUILT_IN_BOTS, "buyer", BuiltInBot(RetryingBuyer, slow=False))
    monkeypatch.setitem(BUILT_IN_BOTS, "decliner", BuiltInBot(DecliningBot, slow=True))
    house = await Game.start(
        harness.grpc, (), bots={A: "buyer", B: "decliner"}, rule_options=SHORT_GAME_RULES
    )
    await count_actions_at_end(house)
    games.append(read_record((await house.get_record()).text, pack=setup.pack))
    for game in games:
        verbs = [action.verb for _, action in game.actions if action.verb in ("offer", "decline")]
        assert verbs == ["offer", "decline"] * 2


async def test_offer_timeout_shortens_while_player_ignores_offers(harness, install_bot):
    game = await Game.start(harness.grpc, (A,), bots={B: install_bot(EchoBot)})
    await game.act(A, f"first {B}")

    async def get_latest_offer_id():
        return max([offer.offer_id for offer in (await game.get_update(A)).view.offers], default=0)

    async def is_latest_offer(offer_id):
        return await get_latest_offer_id() == offer_id

    for offer_id, seconds in enumerate([20, 20, 5], 1):
        await wait_until_async(partial(is_latest_offer, offer_id))
        await harness.advance_time(seconds - 1)
        assert await get_latest_offer_id() == offer_id
        await harness.advance_time(1)
    await wait_until_async(partial(is_latest_offer, 4))
    await game.act(A, f"decline {B}")
    await wait_until_async(partial(is_latest_offer, 5))
    await harness.advance_time(19)
    assert await get_latest_offer_id() == 5


async def test_diplomat_memory_is_restored_after_restart(harness, install_bot):
    created_bots = []

    def create_bot(seed):
        created_bots.append(DiplomatBot(1, playouts=2))
        return created_bots[-1]

    game = await Game.create_lobby(harness.grpc, 2, start_when_full=True)
    for seat in (A, B):
        await game.join(seat)
    await game.play(f"{B} offer {A} give nothing get pp:1; {A} decline {B}")
    await game.play(f"{A} offer {B} give citizen:1 get nothing")
    await game.act(B, encode_action(Accept(A, 1)))
    await harness.call_admin("HandSeatToBot", match_id=game.id, seat=B, bot=install_bot(create_bot))
    for restarts in (0, 1):
        await game.act(A, f"offer {B} give nothing get pp:99")
        await wait_until_async(partial(has_decline_count, game, restarts + 1))
        if not restarts:
            await harness.restart(game)
    before, after = created_bots[0]._memory, created_bots[-1]._memory
    assert before is not after
    assert after.offered_terms == before.offered_terms != set()
    assert (after.get_statistics(A).last_trade_cycle, after.get_statistics(A).offer_count) == (
        1,
        before.get_statistics(A).offer_count + 1,
    )
    talk_events = [
        e.talked for update in await game.get_history(A) for e in update.events if e.talked.text
    ]
    assert len([talk for talk in talk_events if talk.text.startswith("No:")]) == 2
    assert all(talk.translations[0].language == "fr" for talk in talk_events)


async def has_decline_count(game, count):
    events = [event for update in await game.get_history(A) for event in update.events]
    return sum(event.offer_closed.maker == A for event in events) == count


async def test_bot_state_is_rebuilt_after_restart_without_duplicate_messages(harness, install_bot):
    game = await Game.create_lobby(
        harness.grpc, 2, start_when_full=True, rule_options=SHORT_GAME_RULES
    )
    for seat in (A, B):
        await game.join(seat)
    await game.act(A, ONE_SIDED_OFFER)  # This precedes the handover, so the bot must not comment.
    await game.act(B, f"decline {A}")
    await harness.call_admin("HandSeatToBot", match_id=game.id, seat=B, bot=install_bot(Negotiator))

    async def get_bot_offers():
        return [offer for offer in (await game.get_update(A)).view.offers if offer.maker == B]

    await game.act(A, ONE_SIDED_OFFER)
    (offer,) = await wait_until_async(get_bot_offers)
    await game.act(A, encode_action(Accept(B, offer.offer_id)))
    await game.act(A, f"first {B}")
    await wait_until_async(get_bot_offers)  # The bot offers and waits for a reply.

    await harness.restart(game)
    await game.act(A, ONE_SIDED_OFFER)
    assert await wait_for_talk(game, B, 2) == ["1", "2"]
    await harness.advance_time(20)
    await wait_until_async(lambda: any(line["seat"] == B for line in harness.get_logs("action")))
    await game.call("Resign", A)
    assert (await count_actions_at_end(game))[B, "offer"] == 3


async def test_house_bots_respect_seat_quotas(start_server, install_bot):
    harness = await start_server(limits={"seat_talk": 7, "seat_offers": 9})
    bots = dict.fromkeys((A, B), install_bot(EchoBot))
    game = await Game.start(harness.grpc, (), bots=bots, rule_options=SHORT_GAME_RULES)
    verbs = await count_actions_at_end(game)
    assert (verbs[A, "offer"], verbs[B, "offer"]) == (9, 9)
    assert [await get_talk_texts(game, seat, "") for seat in (A, B)] == [["Hello."] * 7] * 2


async def test_slow_bot_runs_in_worker_process_and_keeps_state(harness, install_bot):
    game = await Game.start(harness.grpc, (A,), bots={B: install_bot(CountingBot, slow=True)})
    await game.act(A, f"first {B}")
    for choices in (1, 2):
        await wait_until_async(lambda: is_waiting_for(game, A))
        await game.say(A, "How many?")
        assert (await wait_for_talk(game, B, choices))[-1] == f"{choices} choices, 0 here"
        await game.act(A, "extend")


async def is_waiting_for(game, seat):
    return (await game.get_update()).view.waiting == [seat]


async def test_match_continues_after_bot_timeout(start_server, install_bot, monkeypatch):
    monkeypatch.setattr(house_bots, "_TIMEOUT_SECONDS", 0.2)
    harness = await start_server()
    harness.expected_errors = {"a house bot failed"}
    bots = {A: install_bot(HangingBot, slow=True), B: "random"}
    assert await count_actions_at_end(
        await Game.start(harness.grpc, (), bots=bots, rule_options=SHORT_GAME_RULES)
    )
    assert harness.get_logs("a house bot failed")


class FailingBot:
    def __init__(self, seed):
        self.hear = self.accepts = lambda view, subject: 1 / 0

    def __call__(self, view, choices):
        return "extend"


@pytest.mark.parametrize("create_bot", [FailingBot, lambda seed: 1 / 0])
async def test_match_continues_after_bot_exception(harness, install_bot, create_bot):
    harness.expected_errors = {"a house bot failed"}
    game = await Game.start(
        harness.grpc, (A,), bots={B: install_bot(create_bot)}, rule_options=SHORT_GAME_RULES
    )
    await game.act(A, ONE_SIDED_OFFER)
    await (await game.watch(A)).read_until_event("offer_closed")
    await game.call("Resign", A)
    assert (await count_actions_at_end(game))[B, "decline"] == 1
    assert harness.get_logs("a house bot failed")
