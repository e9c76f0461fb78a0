"""A seat survives a closed tab, a disconnection and turn timeouts."""

import pytest
from playwright.async_api import expect

from diktat.v1.lobby_pb2 import CreateMatchRequest
from tests.web.auto_player import AutoPlayer
from tests.web.browser import ACTIVE_PROMPT, GAME_OVER_PANEL, PHONE, run_concurrently

pytestmark = pytest.mark.tools

FACTIONS = ["coordination", "garde-noire", "polisec", "syndicat", "resistance"]
SET_HIDDEN_SCRIPT = """(hidden) => {
    Object.defineProperty(document, 'hidden', {value: hidden, configurable: true});
    document.dispatchEvent(new Event('visibilitychange'));
}"""


async def test_seven_tabs_of_one_browser_all_play(site):
    """A browser has only six connections to the server, and every one of these tabs is visible."""
    tabs = [await site.visitor(PHONE)]
    tabs += [await tabs[0].open_tab() for _ in range(6)]
    for host, *guests in (tabs[:5], tabs[5:]):
        link = await host.open_table(len(guests) + 1, cycles=1, manoeuvrePawns=1)
        await host.take_seat(FACTIONS[0])
        for guest, faction in zip(guests, FACTIONS[1:], strict=False):
            await guest.navigate(link)
            await guest.take_seat(faction)
        await host.start()
    await tabs[2].page.reload()

    players = [AutoPlayer(tab) for tab in tabs]
    await run_concurrently(*(player.finish() for player in players))
    for player, faction in zip(players, FACTIONS + FACTIONS[:2], strict=True):
        assert "send" in player.played
        await expect(player.visitor(f".cabal[data-seat={faction}] .standing")).to_have_text("you")


async def test_hidden_tab_disconnects_but_still_announces_turn(site):
    user, opponent = await site.visitor(), await site.visitor()
    await opponent.navigate(await user.open_table(2))
    await user.take_seat("coordination", "Milena")
    await opponent.take_seat("polisec", "Karel")
    await user.start()
    standing = user("[data-seat=polisec] .standing")

    await opponent.page.evaluate(SET_HIDDEN_SCRIPT, True)
    await expect(standing).to_have_text("away")
    await user.answer("[data-move=first]:has-text('Karel')")
    await expect(opponent.page).to_have_title("● Your move · Diktat")
    await opponent.page.evaluate(SET_HIDDEN_SCRIPT, False)
    await opponent.send("zizkov", ["guard"])
    await expect(standing).to_have_text("connected")


async def test_new_tab_resumes_seat_with_spied_information(site):
    user, opponent = await site.visitor(), await site.visitor()
    link = await user.open_table(2)
    await opponent.navigate(link)
    await user.take_seat("coordination", "Milena")
    await opponent.take_seat("polisec", "Karel")
    await user.start()
    await user.answer("[data-move=first]:has-text('Karel')")
    await opponent.send("zizkov", ["citizen", "guard", "emissary"])
    await user.answer("[data-begins=spy]", user("[data-move=spy]").nth(1))
    await user.answer("[data-move=stop]")

    new_tab = await user.open_tab()
    await user.page.close()
    await new_tab.navigate(link)
    await opponent.answer("[data-begins=extend]", opponent.button("Discard nothing"))
    await new_tab.answer("[data-begins=assassinate]", "[data-move=assassinate]")
    await expect(new_tab(".ticker")).to_contain_text("Milena strikes a Citizen of Karel in Žižkov.")
    agents = new_tab("[data-sector=zizkov] .stack li")
    await expect(agents).to_have_count(2)
    await expect(agents.nth(0)).to_have_attribute("title", "Guard, seen by Milena")
    await expect(agents.nth(1)).to_have_attribute("title", "Unknown agent")


async def test_double_click_sends_one_move(site):
    user = await site.visitor()
    await user.start_bot_match(1)
    await user.answer(user.button("Milena (you)"))
    await user.answer("[data-begins=spy]", "[data-move=spyCard]")
    await user(ACTIVE_PROMPT).wait_for()
    await user("[data-move=spyCard]").dispatch_event("click", {"detail": 2})
    await user.answer("[data-move=stop]")
    await expect(user(".lines .runStopped").first).to_have_text("Milena stops there.")


async def test_player_reclaims_seat_from_bot_after_timeouts(site):
    """The form has no 1-second time limit, so the test rewrites the CreateMatch request."""
    user = await site.visitor()

    async def shorten_time_limit(route):
        request = CreateMatchRequest.FromString(route.request.post_data_buffer)
        request.settings.time_limit.seconds = 1
        request.settings.bot_pace.seconds = 5
        await route.continue_(post_data=request.SerializeToString())

    await user.page.route("**/CreateMatch", shorten_time_limit)
    await user.start_bot_match(1, manoeuvrePawns=50)
    await user.press(user.button("Take my seat back"))
    await expect(user(".lines")).to_contain_text("Milena runs out of time.")
    await expect(user(".lines")).to_contain_text("Milena is back.")


async def test_bot_finishes_for_resigned_player(site):
    user = await site.visitor()
    await user.start_bot_match(1, cycles=1)
    for name in ("Table", "Resign", "Yes, resign for good"):
        await user.press(user.button(name))
    await user(GAME_OVER_PANEL).wait_for()
    await expect(user(".lines")).to_contain_text("Milena resigns, and a bot plays on.")
