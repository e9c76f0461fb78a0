"""Input is parsed as typed, and an error is displayed only while it applies."""

import re

import pytest
from playwright.async_api import expect

from tests.server.games import Game
from tests.support.servers import ServerProcess
from tests.web.browser import DESKTOP, DESKTOP_AND_PHONE, open_site
from tests.web.match_setup import (
    FIRST_SEAT,
    SECOND_SEAT,
    build_link,
    create_finished_match,
    create_lobby,
    create_running_match,
    open_match_as,
    store_token,
)

pytestmark = pytest.mark.tools

NARROWEST_PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
FIND_COVERED_BUTTONS_SCRIPT = """() =>
    [...document.querySelectorAll('.masthead button')].filter((button) => {
    const a = button.getBoundingClientRect();
    const b = document.querySelector('.offline').getBoundingClientRect();
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}).map((button) => button.outerHTML)"""


@DESKTOP_AND_PHONE
async def test_invalid_rule_option_error_names_option_and_limit(site, device, locale):
    vp_label = {"en-GB": "VP to end the game", "fr-FR": "PV pour finir la partie"}[locale]
    deck_size = len((await site.api.call("GetPack", id="velvet")).pack.cards)
    host = await site.visitor(device, locale)
    await host.navigate("/#/new")
    await host.press_once("summary")
    await host("[name=victoryVp]").press_sequentially("2.5", delay=40)
    await host("[name=cycles]").fill("99")
    await host.press_once("summary")
    await host.press_once("form .primary")
    await expect(host("[name=victoryVp]")).to_have_value("2.5")
    await expect(host("[name=victoryVp]")).to_be_focused()
    await expect(host(".problem")).to_have_text(
        [re.compile(rf"^{vp_label}.* 1 .* 1000\.$"), re.compile(rf"^Cycles.* {deck_size} ")]
    )
    await host.check_screen("options")

    # The limit that the page names is the server's own.
    max_cycles = int(re.search(r"\d+", await host(".problem").last.inner_text())[0])
    with pytest.raises(Exception, match="need a deck"):
        await Game.create_lobby(site.api, pack_id="velvet", rule_options={"cycles": max_cycles + 1})
    await host("[name=victoryVp]").fill(" 25 ")
    await host("[name=cycles]").fill(str(max_cycles))
    await host.press_once("form .primary")
    await expect(host(".settings dd")).to_contain_text([str(max_cycles), "25"])


async def test_decimal_count_is_not_parsed_as_larger_integer(site):
    user = await open_match_as(site, await create_running_match(site), FIRST_SEAT)
    await user.press_once(f".cabal[data-seat={SECOND_SEAT}] .cabal-row button")
    field = user('[name="get pp"]')
    await user.press_once(field)
    await user.page.keyboard.type("2.5", delay=40)
    await user.page.keyboard.press("Tab")
    await expect(field).to_have_value("2")


async def test_invalid_name_error_is_shown_in_french(site):
    guest = await site.visitor(locale="fr-FR")
    await guest.navigate(build_link(await create_lobby(site)))
    await guest("[name=name]").fill("\u200b")
    await guest.press_once("form .primary")
    await expect(guest(".problem")).to_contain_text("Ce nom n\u2019est pas accepté.")


@DESKTOP_AND_PHONE
async def test_missing_or_closed_match_shows_error_page(site, device, locale):
    closed, visitor = await create_lobby(site), await site.visitor(device, locale)
    await closed.call("CancelMatch", "host")
    for address, pattern in (
        ("/#/match/none", "no such table|introuvable"),
        (build_link(closed), "was closed|a fermé"),
        ("/#/queue?seats=9", "No game can|Aucune partie"),
    ):
        await visitor.navigate(address)
        await expect(visitor("main")).to_contain_text(re.compile(pattern))
        await visitor.check_screen()


async def test_table_fits_phone_viewport_height(site):
    user = await open_match_as(site, await create_running_match(site), FIRST_SEAT, NARROWEST_PHONE)
    await user(".table").wait_for()
    assert await user.page.evaluate("document.documentElement.scrollHeight") == 640


async def test_replay_shows_seat_controller_at_each_step(site):
    game = await create_running_match(site, rule_options={"cycles": 1, "manoeuvre_pawns": 1})
    await game.act(FIRST_SEAT, f"first {SECOND_SEAT}")
    for seat in (SECOND_SEAT, FIRST_SEAT):
        await game.call("Resign", seat)
    await (await game.watch()).read_to_end()
    visitor = await site.visitor()
    await visitor.navigate(build_link(game, "replay"))
    step, bots = visitor(".desk h2"), visitor(".cabal .icon-bot")
    await expect(step).to_contain_text("Step 1 of")
    await expect(bots).to_have_count(0)

    await visitor("[name=eyes]").focus()
    await visitor("[name=eyes]").select_option(FIRST_SEAT)
    await expect(visitor(".cabal .purse")).to_have_count(1)
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        await visitor.page.keyboard.press(key, delay=60)
    await expect(step).to_contain_text("Step 3 of")
    await expect(visitor("[name=eyes]")).to_have_value(FIRST_SEAT)
    await expect(bots).to_have_count(1)
    await visitor.press_once(visitor.button("Last step"))
    await expect(bots).to_have_count(2)


async def test_every_page_reports_outage_and_recovery(tmp_path):
    with ServerProcess(tmp_path / "diktat.db") as server:
        async with open_site(server) as site:
            game, finished_match = (
                await create_running_match(site),
                await create_finished_match(site),
            )
            table = await open_match_as(site, game, FIRST_SEAT, NARROWEST_PHONE, "fr-FR")
            home, replay = await site.visitor(NARROWEST_PHONE, "fr-FR"), await site.visitor(DESKTOP)
            await store_token(home, game, FIRST_SEAT)
            await home.navigate()
            await replay.navigate(build_link(finished_match, "replay"))
            viewer_select, screens = replay("[name=eyes]"), replay(".cabal .purse")
            await expect(screens).to_have_count(2)
            await replay(".findings svg").first.wait_for()
            await expect(home(".own li")).to_have_count(1)
            await table(".table").wait_for()

            server.kill()
            await home.press_once(".door.primary")
            await expect(home(".offline")).to_be_visible()
            await expect(home(".own .problem")).to_contain_text("injoignable")
            await expect(home(".own li")).to_have_count(1)
            for _ in range(2):
                await viewer_select.select_option("spectator")
                await expect(viewer_select).to_have_value("*")
            await expect(replay(".problem")).to_contain_text("cannot be reached")
            await expect(screens).to_have_count(2)
            await expect(home(".doors .problem")).to_contain_text("injoignable")
            for name, visitor in {"table": table, "home": home, "replay": replay}.items():
                await visitor(".offline").wait_for()
                assert await visitor.page.evaluate(FIND_COVERED_BUTTONS_SCRIPT) == []
                await visitor.check_screen(f"outage-{name}")

            server.start()
            await expect(viewer_select).to_have_value("spectator")
            await expect(screens).to_have_count(0)
            await expect(home(".doors .notice")).to_contain_text("La connexion est rétablie.")
            for visitor in (table, home, replay):
                await expect(visitor(".offline, .problem")).to_have_count(0)
