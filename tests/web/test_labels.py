"""A label says what its move will do, and the table says what has happened."""

import re
import time

import pytest
from playwright.async_api import expect

from tests.web.browser import ACTIVE_PROMPT
from tests.web.scenarios import FIRST_SEAT, SECOND_SEAT, make_phone, open_scenario, press

pytestmark = pytest.mark.tools

FIRST_MOVE = "Milena first coordination"


def build_marker_moves(sector, count):
    """Return the moves of a one-pawn cycle in which FIRST_SEAT takes `count` markers.

    One more marker remains to be taken.
    """
    return [
        FIRST_MOVE,
        f"Milena send {sector} {'E' * (count + 1)}",
        "Karel extend",
        f"Milena resolve {sector}",
        *["Milena take marker"] * count,
    ]


async def test_marker_label_shows_only_actual_gain(site):
    async with open_scenario(
        site, *build_marker_moves("vinohrady", 1), pack="prague", manoeuvre_pawns=1
    ) as scenario:
        user = await scenario.open()
        take, supply = user("[data-move=takeMarker]"), user("[data-sector=vinohrady] .supply")
        await expect(take).to_contain_text("When taken: 1 PP. Each cycle: 1 PP. Bids count for 2")
        await press(user, take)
        await expect(user(".report")).to_contain_text("marker (2 in all) and gains 1 PP.")
        await scenario.play(*build_marker_moves("vinohrady", 0))
        await press(user, "[data-dismiss]")
        for label in (take, supply):
            await expect(label).to_contain_text("Gives you nothing more")
            await expect(label).not_to_contain_text("When taken")


async def test_look_and_strike_counts_are_shown_and_useless_strike_is_disabled(site):
    lines = [*build_marker_moves("zizkov", 1), "Milena take marker", FIRST_MOVE]
    async with open_scenario(site, *lines, pack="prague", manoeuvre_pawns=1, players=2) as scenario:
        user = await scenario.open(make_phone(390, 720))
        await expect(
            user.page.get_by_text("Žižkov II: it would have no effect now.")
        ).to_be_visible()
        await expect(user("[data-move=manifest]")).to_have_count(0)
        await expect(user("[data-begins=assassinate]")).to_be_disabled()
        await expect(user("[data-begins=spy]").get_by_text("2 looks")).to_be_visible()
        await scenario.play("Milena send smichov C")

        opponent = await scenario.open(make_phone(390, 720), seat=SECOND_SEAT)
        await expect(opponent("[data-begins=assassinate]").get_by_text("2 strikes")).to_be_visible()
        await press(opponent, "[data-begins=assassinate]")
        await expect(opponent("#question-hint")).to_contain_text(
            "2 strikes left. An Emissary pays you 3"
        )


async def test_full_slots_are_explained_and_clearing_is_reported(site):
    lines = [
        *build_marker_moves("vinohrady", 0),
        "Milena take marker",
        *build_marker_moves("holesovice", 0),
    ]
    async with open_scenario(
        site, *lines, pack="prague", manoeuvre_pawns=1, influence_slots=1
    ) as scenario:
        user = await scenario.open()
        explanation = user(".clearings > p")
        await expect(explanation).to_contain_text(
            "Holešovice marker. When taken: 1 PP. Manifestation"
        )
        await expect(explanation).to_contain_text("Your marker slots are full (1 of 1).")
        take = user("[data-move=takeMarker]")
        await expect(take.locator("strong")).to_have_text("Give up Vinohrady I")
        await expect(take.locator("> span")).to_have_text("You lose: Each cycle: 1 PP.")
        await user.check_screen()
        await press(user, take)
        await expect(user(".report")).to_contain_text("Milena returns 1 marker to Vinohrady")


async def test_timer_uses_server_time_despite_clock_skew(site):
    async def install_skewed_clock(page):
        await page.clock.install(time=time.time() - 3600)

    async with open_scenario(site, time_limit=300) as scenario:
        user = await scenario.open(before=install_skewed_clock)
        first_shown = await user.page.get_by_role("timer").text_content()
        assert re.fullmatch(r"[1-5]:\d\d", first_shown)


async def test_timeout_message_names_default_action(site):
    async with open_scenario(site, time_limit=5, bot_pace=5, manoeuvre_pawns=50) as scenario:
        await scenario.call(SECOND_SEAT, "Resign")
        user = await scenario.open(make_phone(360, 640))
        await expect(user(".remark")).to_contain_text(
            "Your time ran out, so the default was played: Milena"
        )
        await expect(user(".lines .timedOut").first).to_have_text(
            "Milena runs out of time. Milena chooses to go first."
        )


async def test_player_can_talk_while_bot_holds_seat(site):
    # Both seats go to bots, whose pace keeps the game from ending meanwhile.
    async with open_scenario(site, time_limit=1, bot_pace=5, manoeuvre_pawns=50) as scenario:
        user = await scenario.open()
        await expect(user.button("Take my seat back")).to_be_visible()
        await user.say("Back in a moment")
        await expect(user(".lines .speech")).to_have_text("Back in a moment")


async def test_resigned_player_is_not_shown_as_winner(site):
    lines = [FIRST_MOVE, "Milena develop"]
    async with open_scenario(site, *lines, cycles=1, manoeuvre_pawns=1, develop_cost=0) as scenario:
        await scenario.call(FIRST_SEAT, "Resign")
        await scenario.play("Karel extend")
        outcome = "Karel takes the city."
        for seat, heading in [(FIRST_SEAT, outcome), (SECOND_SEAT, "The city is yours")]:
            visitor = await scenario.open(seat=seat)
            await expect(visitor(".banner h2")).to_have_text(heading)
            rows = visitor(".results tbody th")
            await expect(rows).to_have_text(["Karel Winner", "Milena forfeited"])
            await expect(visitor(".lines .gameEnded")).to_have_text(outcome)
        await visitor.check_screen()


async def test_focus_stays_visible_and_never_resets_to_body(site):
    offers = ["Karel offer coordination give guard:1 get nothing"]
    offers += ["Milena offer resistance give guard:1 get pp:1"]
    async with open_scenario(site, FIRST_MOVE, *offers, manoeuvre_pawns=1) as scenario:
        user = await scenario.open()
        heading = user(".question h2")

        async def press_enter(name):
            button = user.button(name)
            await expect(button).to_be_enabled()
            await button.press("Enter")
            await expect(button).to_have_count(0)
            await expect(heading).to_be_focused()
            await expect(heading).to_have_css("outline-style", "solid")

        await press_enter("Withdraw")
        await press_enter("Accept")
        await user("[data-begins=extend]").press("Enter")
        await press_enter("Discard nothing")
        await expect(heading).to_contain_text("Karel is choosing")
        await scenario.play("Karel extend")
        await expect(user(ACTIVE_PROMPT)).to_be_visible()
        await press_enter("Back to the city")


async def test_focus_stays_in_main_after_taking_seat(site):
    user = await site.visitor()
    await user.open_table(2)
    await user.take_seat(FIRST_SEAT)
    await expect(user("main :focus")).to_have_count(1)
