"""Talk that a player has muted, or that was erased with its author, shows nowhere."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.server.games import SHORT_GAME_RULES, build_player_metadata
from tests.web.browser import DESKTOP_AND_PHONE, TIMEOUT_MS
from tests.web.match_setup import (
    FIRST_SEAT,
    SECOND_SEAT,
    THIRD_SEAT,
    build_link,
    create_lobby,
    open_match_as,
    store_token,
)
from tests.web.player_setup import register_player

pytestmark = pytest.mark.tools

MESSAGE_SELECTOR = ".lines .speech"


async def create_match_with_talk(site, opponent):
    """Start a match with one message from the registered `opponent` and one from a guest."""
    game = await create_lobby(
        site, FIRST_SEAT, THIRD_SEAT, start_when_full=True, rule_options=SHORT_GAME_RULES
    )
    await game.join(SECOND_SEAT, opponent.key)
    for seat in (SECOND_SEAT, THIRD_SEAT):
        await game.say(seat, f"from {seat}")
    return game


async def toggle_mute(visitor, *seats):
    await visitor.press(".masthead button:has(.icon-menu)")
    for seat in seats:
        await visitor.press(f".seat-tools[data-seat={seat}] [data-mute]")
    await visitor.check_screen("muting")
    await visitor.page.keyboard.press("Escape")


@DESKTOP_AND_PHONE
async def test_mute_persists_for_match_and_follows_registered_player(site, device, locale):
    opponent = await register_player(site, "Karel")
    game = await create_match_with_talk(site, opponent)
    visitor = await open_match_as(site, game, FIRST_SEAT, device, locale)
    await expect(visitor(MESSAGE_SELECTOR)).to_have_count(2)
    await toggle_mute(visitor, SECOND_SEAT, THIRD_SEAT)
    await visitor.page.reload()
    await game.say(FIRST_SEAT, "mine")
    cursor = await game.say(SECOND_SEAT, "a whisper", to=FIRST_SEAT)
    await expect(visitor(".table")).to_have_attribute("data-cursor", str(cursor))
    await expect(visitor(".speech")).to_have_text(["mine", "mine"])  # The ticker's too.
    await expect(visitor(".unread")).to_have_count(0)
    await expect(visitor(".cabal .muted")).to_have_count(2)

    other = await create_match_with_talk(site, opponent)
    await store_token(visitor, other, FIRST_SEAT)
    await visitor.navigate(build_link(other))
    await expect(visitor(MESSAGE_SELECTOR)).to_have_text([f"from {THIRD_SEAT}"])
    await toggle_mute(visitor, SECOND_SEAT)
    await expect(visitor(MESSAGE_SELECTOR)).to_have_text(
        [f"from {SECOND_SEAT}", f"from {THIRD_SEAT}"]
    )


async def test_erased_talk_is_not_displayed(site):
    opponent = await register_player(site, "Karel")
    game = await (await create_match_with_talk(site, opponent)).finish()
    await site.api.call("DeletePlayer", "", build_player_metadata(opponent.key))
    async with asyncio.timeout(TIMEOUT_MS / 1000):
        while opponent.name in [seat.name for seat in (await game.get_info()).seats]:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    visitor = await open_match_as(site, game, FIRST_SEAT)
    await expect(visitor(".lines .talked")).to_have_text([f"Ota: from {THIRD_SEAT}"])
