"""What is under the pointer does not change between reading and pressing."""

import pytest
from playwright.async_api import expect

from tests.web.browser import ACTIVE_PROMPT, DESKTOP
from tests.web.scenarios import (
    SECOND_SEAT,
    THIRD_SEAT,
    get_center,
    install_clock,
    make_desktop,
    make_phone,
    open_scenario,
    pause_clock,
    press,
    press_at,
    wait_for_input_enabled,
)

pytestmark = pytest.mark.tools

PHONE = make_phone(390, 720)
FIRST_MOVE = "Milena first coordination"
FAIR_OFFER = "offer coordination give guard:1 get nothing"
UNFAIR_OFFER = "offer coordination give nothing get pp:2"
MOUSE_AND_TOUCH = pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["mouse", "touch"])


async def test_tap_outside_dialog_only_closes_it(site):
    async with open_scenario(site, FIRST_MOVE) as scenario:
        user = await scenario.open(PHONE, before=install_clock)
        await press(user, "[data-begins=extend]")
        discard = await get_center(user.button("Discard 1 Emissary"))
        await press(user, "button.card")
        await expect(user("dialog")).to_be_visible()
        async with pause_clock(user):
            await press_at(user, discard)
            await expect(user("dialog")).to_have_count(0)
            await press_at(user, discard)  # Nor does the second tap of a double tap play.
        await press(user, user.button("Discard nothing"))
        await expect(user(".waiting")).to_be_visible()
        assert user.acts == ["extend"]
        assert (await scenario.screen()).emissary == 3


@pytest.mark.parametrize("device", [make_desktop(1000, 720), PHONE], ids=["mouse", "touch"])
async def test_send_and_accept_buttons_do_not_move_with_talk_focus(site, device):
    async with open_scenario(
        site, "Milena first resistance", f"Věra {FAIR_OFFER}", players=3
    ) as scenario:
        user = await scenario.open(device)
        await press(user, "[data-pane=chronicle]")
        send, accept = (
            await get_center(user.button("Send")),
            await get_center(user.button("Accept")),
        )
        await press(user, "[name=talk]")
        await user.page.keyboard.type("Good evening")
        await press_at(user, send)
        await expect(user(".lines")).to_contain_text("Milena: Good evening")
        await expect(user("[name=talk]")).to_be_focused()
        await press_at(user, send)

        await wait_for_input_enabled(user)
        await press_at(user, accept)
        await expect(user(".lines .traded")).to_have_count(1)
        await scenario.play("Karel extend", "Věra extend")
        await expect(user(ACTIVE_PROMPT)).to_be_visible()
        assert await get_center(user.button("Send")) == send
        assert user.acts == ["accept"]


@MOUSE_AND_TOUCH
async def test_changed_offer_is_marked_and_briefly_disabled(site, device):
    async with open_scenario(site, FIRST_MOVE, f"Karel {FAIR_OFFER}", players=3) as scenario:
        user = await scenario.open(device, before=install_clock)
        accept = await get_center(user.button("Accept"))
        async with pause_clock(user):
            await scenario.play(f"Karel {UNFAIR_OFFER}")
            await expect(user(".offers .ribbon")).to_have_text("Changed")
            await press_at(user, await get_center(user.button("Accept")))
        async with pause_clock(user):
            await scenario.play("Karel withdraw coordination", f"Věra {UNFAIR_OFFER}")
            await expect(user(".offers")).to_contain_text("Offer from Věra")
            await expect(user(".offers .ribbon")).to_have_text("New")
            await press_at(user, accept)
        await scenario.play(f"Věra {FAIR_OFFER}")
        await expect(user(".offers")).to_contain_text("get 1 Guard")
        await press(user, user.button("Accept"))
        await expect(user(".screen [data-piece=guard] b")).to_have_text("4")
        assert user.acts == ["accept"]
        assert (await scenario.screen()).pp == 3


@MOUSE_AND_TOUCH
async def test_offers_cause_no_layout_shift(site, device):
    async with open_scenario(site, FIRST_MOVE, players=3) as scenario:
        user = await scenario.open(device)
        develop = await user("[data-move=develop]").bounding_box()
        first, second = (user(f"[data-partner={seat}]") for seat in (SECOND_SEAT, THIRD_SEAT))
        await scenario.play(f"Karel {FAIR_OFFER}")
        first_box = await first.bounding_box()
        await scenario.play(f"Věra {FAIR_OFFER}")
        second_box = await second.bounding_box()
        await scenario.play("Karel offer coordination give guard:2 get nothing")
        await expect(first).to_contain_text("2 Guards")
        assert await user("[data-move=develop]").bounding_box() == develop
        await press(user, "[data-begins=send]")
        await expect(user(".question h2")).to_have_text("Where does the team go?")
        assert [await first.bounding_box(), await second.bounding_box()] == [first_box, second_box]

        await wait_for_input_enabled(user)
        decline = await get_center(first.locator("[data-move=decline]"))
        await press_at(user, decline)
        await expect(first).to_contain_text("Closed")
        await press_at(user, decline, count=2)
        assert await second.bounding_box() == second_box
        await press(user, second.locator("[data-move=accept]"))
        await expect(user(".offers")).to_have_count(0)
        assert user.acts == ["decline", "accept"]


@MOUSE_AND_TOUCH
async def test_new_prompt_ignores_press_meant_for_previous_prompt(site, device):
    async with open_scenario(site, "Milena first resistance", develop_cost=1) as scenario:
        user = await scenario.open(device, before=install_clock)
        async with pause_clock(user):
            await scenario.play("Karel extend")
            await press_at(user, await get_center(user("[data-move=develop]")))
        await press(user, "[data-begins=extend]")
        await press(user, user.button("Discard nothing"))
        await expect(user(".waiting")).to_be_visible()
        assert user.acts == ["extend"]


async def test_offer_draft_is_never_silently_reduced(site):
    gift = ["Milena offer resistance give administrator get nothing", "Karel accept coordination"]
    async with open_scenario(site, FIRST_MOVE, *gift, players=3) as scenario:
        user = await scenario.open()
        await press(user, user.button("Trade with Karel"))
        await user('[name="give pp"]').fill("3")
        await user('[name="get administrator"]').fill("1")
        terms = "You give 3 PP, and get the Administrator token."
        await expect(user(".summary")).to_have_text(terms)
        offer = await get_center(user.button("Make the offer"))

        await scenario.play(
            "Karel offer polisec give administrator get nothing", "Věra accept resistance"
        )
        await expect(user("dialog .problem")).to_contain_text("Administrator: Karel now has none.")
        await wait_for_input_enabled(user)
        await press_at(user, offer)
        await user('[name="give pp"]').press("Enter")
        await user.check_screen()

        await user.page.reload()
        await press(user, user.button("Trade with Karel"))
        await expect(user('[name="give pp"]')).to_have_value("3")
        await expect(user.button("Make the offer")).to_be_disabled()
        await user('[name="get administrator"]').fill("0")
        await expect(user(".summary")).to_have_text("You give 3 PP, and get nothing.")
        assert user.acts == []
