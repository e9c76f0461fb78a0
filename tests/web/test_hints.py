import pytest
from playwright.async_api import expect

from tests.web.auto_player import AutoPlayer
from tests.web.browser import ACTIVE_PROMPT, DESKTOP_AND_PHONE

pytestmark = pytest.mark.tools


@DESKTOP_AND_PHONE
async def test_declined_offer_hint_and_review_are_displayed(site, device, locale):
    is_english = locale.startswith("en")
    user = await site.visitor(device, locale)
    await user.start_bot_match(1, cycles=1, manoeuvrePawns=2)
    prompt = await user(ACTIVE_PROMPT).get_attribute("data-prompt")
    await user.show("cabals")
    opponent_panel = user(".cabal:not([data-seat=coordination])")
    await user.offer(await opponent_panel.get_attribute("data-seat"), {}, {"emissary": 1})
    await expect(user(".ticker .offerClosed")).to_be_attached()
    await expect(user(".ticker .speech:visible")).to_contain_text("No:" if is_english else "Non")

    await user.press("[data-hint]")
    await expect(user(".advice strong")).to_contain_text("goes first" if is_english else "commence")
    await expect(user(ACTIVE_PROMPT)).to_have_attribute("data-prompt", prompt)
    await user.check_screen("hint")
    await AutoPlayer(user).move()
    await expect(user(".advice")).to_have_count(0)

    await AutoPlayer(user).finish()
    await user.press(".afterwards a[href*=replay]")
    if user.touch:
        await user.press(".review summary")
    await expect(user(".odds polyline")).to_have_count(2)
    for move in await user(".costly button").all():
        await user.press(move)
        step = int(await move.get_attribute("data-step"))
        await expect(user("[type=range]")).to_have_value(str(step - 1))
    await user.press(".odds > svg")
    await expect(user("[type=range]")).not_to_have_value("0")
    await user.check_screen("review")


async def test_hint_is_unavailable_against_human_opponent(site):
    user, opponent = await site.visitor(), await site.visitor()
    await opponent.navigate(await user.open_table(2))
    await user.take_seat("coordination")
    await opponent.take_seat("polisec")
    await user.start()
    await user(ACTIVE_PROMPT).wait_for()
    await expect(user("[data-hint]")).to_have_count(0)


async def test_quick_start_remembers_selected_bot_level(site):
    visitor = await site.visitor()
    await visitor.navigate()
    await expect(visitor("[name=level]")).to_have_value("novice")
    await visitor("[name=level]").select_option("diplomat")
    await visitor.page.reload()
    await visitor.press(".door.primary")
    await expect(visitor(".cabal", has_text="masterly bot")).to_have_count(3)
