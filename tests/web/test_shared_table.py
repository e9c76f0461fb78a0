"""Two browsers, two bots and a spectator at one table, through a crash of the server."""

import asyncio
import json

import pytest
from playwright.async_api import expect

from diktat.v1.pieces_pb2 import AGENT_HIDDEN
from diktat.v1.view_pb2 import MARK_KIND_REVEALED
from tests.support.servers import ServerProcess
from tests.web.auto_player import AutoPlayer
from tests.web.browser import ACTIVE_PROMPT, PHONE, open_site, run_concurrently
from tests.web.response_recorder import ResponseRecorder

pytestmark = pytest.mark.tools

WHISPER = "the third agent is a guard"
TEAM = ["emissary", "emissary", "guard"]


def find_leaks(update, viewer):
    """Yield a description of each item in `update` that must be hidden from `viewer`."""
    view = update.view
    for player in view.players:
        if player.seat != viewer and player.HasField("screen"):
            yield f"the screen of {player.seat}"
    for stack in view.stacks:
        seen = {look.position for look in stack.looks if look.seat == viewer}
        seen |= {mark.position for mark in stack.marks if mark.kind == MARK_KIND_REVEALED}
        known = {position for position, agent in enumerate(stack.team, 1) if agent != AGENT_HIDDEN}
        if known - seen and stack.owner != viewer and stack.sector != view.contest.sector:
            yield f"a team of {stack.owner}"
    if view.HasField("face_down_card") and viewer not in view.card_spies:
        yield "the face-down card"
    for bid in [*view.contest.bids, *(event.bid_placed for event in update.events)]:
        if bid.seat != viewer and bid.HasField("pp"):
            yield f"a bid of {bid.seat}"
    for offer in view.offers:
        if viewer not in (offer.maker, offer.receiver):
            yield f"an offer of {offer.maker}"
    for event in update.events:
        if event.team_sent.seat != viewer and set(event.team_sent.team) - {AGENT_HIDDEN}:
            yield f"the sending of a team of {event.team_sent.seat}"
        if event.traded.whole and viewer not in (event.traded.maker, event.traded.receiver):
            yield "the terms of a trade"


async def read_stored_tokens(visitor):
    stored = await visitor.page.evaluate("Object.entries(localStorage)")
    return [json.loads(value)["token"] for key, value in stored if key.startswith("diktat.pass.")]


async def test_match_with_trade_and_bid_survives_restart_without_leaks(tmp_path):
    with ServerProcess(tmp_path / "diktat.db") as server:
        async with open_site(server) as site:
            user, opponent, spectator = visitors = [
                await site.visitor(),
                await site.visitor(PHONE),
                await site.visitor(),
            ]
            recorders = [await ResponseRecorder.on(visitor) for visitor in visitors]

            link = await user.open_table(4, cycles=2, manoeuvrePawns=2)
            await user.take_seat("coordination", "Milena")
            await opponent.navigate(link)
            await opponent.take_seat("resistance", "Karel")
            await user.add_bots(2)
            await user.start()
            await spectator.navigate(link)
            await expect(spectator(".waiting")).to_contain_text("Milena is naming who goes first")
            await expect(user("[data-seat=resistance] .standing")).to_have_text("connected")

            await talk_and_trade(user, opponent, spectator)
            sector = await create_tie_in_empty_sector(user, opponent)
            await user.answer(f"[data-sector={sector}] [data-move=resolve]")
            await bid_across_restart(server, user, opponent, spectator)
            await run_concurrently(AutoPlayer(user).finish(), AutoPlayer(opponent).finish())

            await expect(spectator(".results tbody tr")).to_have_count(4)
            scores = [await visitor(".results tbody").text_content() for visitor in visitors]
            assert scores[0] == scores[1] == scores[2]

            tokens = [await read_stored_tokens(visitor) for visitor in visitors]
            assert [len(visitor_tokens) for visitor_tokens in tokens] == [2, 1, 0]
            seats = ["coordination", "resistance", "spectator"]
            for recorder, seat, own_tokens in zip(recorders, seats, tokens, strict=True):
                updates = recorder.updates()
                assert len(updates) > 20
                assert [leak for update in updates for leak in find_leaks(update, seat)] == []
                other_tokens = [
                    token
                    for visitor_tokens in tokens
                    if visitor_tokens is not own_tokens
                    for token in visitor_tokens
                ]
                assert not [token for token in other_tokens if token in recorder or token in link]
            assert [WHISPER in recorder for recorder in recorders] == [True, True, False]
            assert any(list(find_leaks(update, "resistance")) for update in recorders[0].updates())


async def talk_and_trade(user, opponent, spectator):
    await opponent.say(WHISPER, to="coordination")
    await user.say("Good evening")
    await expect(user(".lines")).to_contain_text(f"Karel whispers to Milena: {WHISPER}")
    await expect(spectator(".lines")).to_contain_text("Milena: Good evening")

    await opponent.offer("coordination", give={"guard": 1}, get={"pp": 9})
    await user.press(user.button("Accept"))
    refusal = "Not enough PP: that takes 9, and you have 3."
    await expect(user.page.get_by_role("alert")).to_have_text(refusal)
    await user.press(user.button("Counter"))
    await user('[name="give pp"]').fill("1")
    await user.press("dialog .primary")
    await expect(opponent(".offers .received")).to_contain_text("You give 1 Guard, and get 1 PP.")
    await opponent.press(opponent.button("Accept"))
    for visitor, guards, pp in ((user, "4", "2"), (opponent, "2", "4")):
        await expect(visitor(".screen [data-piece=guard] b")).to_have_text(guards)
        await expect(visitor(".screen [data-piece=pp] b")).to_have_text(pp)
        await expect(visitor(".offers")).to_have_count(0)
    await expect(spectator(".lines")).to_contain_text("Milena and Karel trade behind their screens")


async def create_tie_in_empty_sector(user, opponent):
    """Send equal teams to an empty sector, and return its id.

    The two players move last in the cycle, so that no bot can break the tie.
    """
    await user.answer(user("[data-move=first]").nth(2))
    for visitor in (user, opponent):
        await visitor.answer("[data-begins=extend]", visitor.button("Discard 1 Citizen"))
    await user(ACTIVE_PROMPT).wait_for()
    sector = await user(".sector:not(:has(.stack))").first.get_attribute("data-sector")
    await user.send(sector, TEAM)
    await expect(opponent(f"[data-sector={sector}] .token.hidden")).to_have_count(3)
    await opponent.send(sector, TEAM)
    return sector


async def bid_across_restart(server, user, opponent, spectator):
    await user("[name=bid]").fill("1")
    await user.answer("[data-move=bid]")
    await expect(spectator(".claims")).to_contain_text("bid sealed")

    server.kill()
    await expect(opponent(".offline")).to_be_visible()
    await opponent("[name=bid]").fill("2")
    await opponent.press("[data-move=bid]")
    await asyncio.to_thread(server.start)
    await user.page.reload()

    for visitor in (user, opponent, spectator):
        lines = visitor(".lines")
        await expect(lines).to_contain_text("Bids: Milena 1 PP and Karel 2 PP.")
        await expect(lines.locator(".sectorWon").first).to_contain_text("with the highest bid")
        await expect(visitor(".offline")).to_have_count(0)
    await expect(user("[data-seat=coordination] .standing")).to_have_text("you")
    await expect(user(".lines .bidsShown")).to_have_count(1)
