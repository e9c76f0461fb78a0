"""Creating, joining, leaving and closing matches."""

import re

import pytest
from playwright.async_api import expect

from tests.support.servers import ServerProcess
from tests.web.auto_player import AutoPlayer
from tests.web.browser import ACTIVE_PROMPT, open_site, run_concurrently

pytestmark = pytest.mark.tools


async def test_one_click_starts_game_against_paced_bots(site):
    visitor = await site.visitor()
    await visitor.navigate()
    await visitor.press(".door.primary")
    await expect(visitor(".cabal")).to_have_count(4)
    await expect(visitor(".cabal .icon-bot")).to_have_count(3)
    player = AutoPlayer(visitor)
    while not await visitor(".waiting").count():
        await player.move()
    assert await visitor.page.evaluate("document.querySelectorAll('.choosing.cabal').length") == 1

    await visitor.press(visitor.button("Français"))
    await visitor.page.reload()
    await expect(visitor(".screen h2")).to_have_text("Derrière votre paravent")


async def test_private_match_requires_invitation(site):
    host, guest = await site.visitor(), await site.visitor()
    link = await host.open_table(3, selects={"clock": "120"}, victoryVp=9, influenceSlots=2)
    port = site.server.address.rpartition(":")[2]
    assert re.fullmatch(rf"{site.origin}/#/match/[\w-]+\?invitation=[\w-]+&grpc={port}", link)

    await guest.navigate(link.partition("?")[0])
    await expect(guest.page.get_by_role("alert")).to_contain_text("There is no such table")
    await guest.navigate(link)
    await expect(guest(".settings dd")).to_have_text(["Velvet", "3", "9", "2", "2 minutes"])


async def test_lobby_supports_leaving_removal_and_closing(site):
    host, guest = await site.visitor(), await site.visitor()
    await guest.navigate(await host.open_table(3))
    await guest.take_seat("polisec", "Karel")
    await expect(host("[name=faction][value=polisec]")).to_be_disabled()
    await guest.press(guest.button("Leave my seat"))
    await expect(host(".seats .empty")).to_have_count(3)

    await guest.take_seat("syndicat", "Karel")
    await host.press(host.button("Remove Karel"))
    await guest.press(guest.button("Close"))
    await expect(guest.button("Take a seat")).to_be_visible()
    await host.press(host.button("Close the table"))
    await host.press(host.button("Yes, close it"))
    await expect(guest("main")).to_contain_text("This table was closed before its game began.")


async def test_quick_start_prompts_for_required_api_key(tmp_path):
    key = "a-key-that-is-long-enough-for-the-server"
    with ServerProcess(tmp_path / "diktat.db", "--api-key", key) as server:
        async with open_site(server) as site:
            visitor = await site.visitor()
            await visitor.navigate()
            await visitor.press(".door.primary")
            await expect(visitor.page.get_by_role("alert")).to_contain_text("valid access key")
            await visitor("[name=key]").fill(key)
            await visitor.press(".door.primary")
            await expect(visitor(".table")).to_be_visible()


async def test_rematch_seats_same_players(site):
    user, opponent = await site.visitor(), await site.visitor()
    await opponent.navigate(await user.open_table(2, cycles=1, manoeuvrePawns=1))
    await user.take_seat("polisec", "Milena")
    await opponent.take_seat("syndicat", "Karel")
    await user.start()
    await run_concurrently(AutoPlayer(user).finish(), AutoPlayer(opponent).finish())
    finished_url = user.page.url

    await user.press(user.button("Rematch"))
    await expect(user(".seats .empty")).to_have_count(1)
    await opponent.press(opponent.button("Rematch"))
    await user(ACTIVE_PROMPT).wait_for()
    await expect(opponent("[data-seat=syndicat] .standing")).to_have_text("you")
    assert user.page.url == opponent.page.url != finished_url
