"""At small sizes, in either language, nothing that matters is cut off or out of view."""

import pytest
from playwright.async_api import expect

from tests.support.servers import ServerProcess
from tests.web.browser import open_site
from tests.web.scenarios import make_desktop, make_phone, open_scenario

pytestmark = pytest.mark.tools

LOCALES = ["en-GB", "fr-FR"]
FIRST_MOVE = "Milena first coordination"
TWO_MARKERS = [
    FIRST_MOVE,
    "Milena send vinohrady EE",
    "Karel send hradcany EE",
    "Milena resolve vinohrady",
    *["Milena take marker"] * 2,
    "Milena resolve hradcany",
    *["Karel take marker"] * 2,
    FIRST_MOVE,
]
TIE = ["Milena send zizkov E", "Karel send zizkov E", "Milena resolve zizkov"]
LONG_OFFER = (
    "Karel offer coordination give citizen:2 guard:2 emissary:2 pp:1 get marker:vinohrady pp:2"
)
LONG_TEXT_CARDS = [1, 8, 11, 14, 21, 12]
DECK = LONG_TEXT_CARDS + [card for card in range(1, 25) if card not in LONG_TEXT_CARDS]
FIND_CLIPPED_SCRIPT = """(parts) => parts
    .filter((part) => part.scrollHeight > part.clientHeight + 2
        || part.scrollWidth > part.clientWidth + 1)
    .map((part) => part.textContent)"""
DISTRICTS = [
    "Karlín",
    "Libeň",
    "Vršovice",
    "Nusle",
    "Podolí",
    "Dejvice",
    "Břevnov",
    "Troja",
    "Košíře",
    "Strašnice",
]


def build_ten_sector_pack():
    pack = 'format = 1\nid = "ten"\nname = "Ten"\nopportunity_track = [1]\n'
    for rank, faction in enumerate(["coordination", "resistance"], 1):
        pack += f'[[factions]]\nid = "{faction}"\nname = "{faction.title()}"\nrank = {rank}\n'
        pack += "administrator = true\n" * (rank == 1)
    for index, name in enumerate(DISTRICTS):
        pack += f'[[sectors]]\nid = "s{index}"\nname = "{name}"\nmarkers = 4\n'
        pack += "faces = [{ on_take = { pp = 1 }, development = { guard = 1 } }]\n"
    for index, name in enumerate(DISTRICTS):
        pack += (
            f'[[cards]]\nnumber = {index + 1}\nname = "Riot in {name}"\nsectors = ["s{index}"]\n'
        )
        pack += "special = { cost = { citizen = 2 }, gain = { pp = 1 }, levy = 1 }\n"
    return pack


async def get_clipped_texts(visitor, selector):
    elements = visitor(selector)
    await expect(elements.first).to_be_visible()
    return await elements.evaluate_all(FIND_CLIPPED_SCRIPT)


async def assert_all_in_viewport(visitor, selector):
    await expect(visitor(selector).first).to_be_visible()
    for element in await visitor(selector).all():
        await expect(element).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("locale", LOCALES)
async def test_layout_fits_laptop_and_small_phone_in_both_orientations(site, locale):
    async with open_scenario(
        site, *TWO_MARKERS, pack="prague", manoeuvre_pawns=1, deck=DECK, time_limit=600
    ) as scenario:
        laptop = await scenario.open(make_desktop(1280, 800), locale)
        await expect(laptop(".holdings .chip > span")).to_have_text(["Vinohrady II", "Hradčany II"])
        assert await get_clipped_texts(laptop, ".holdings .chip > span, .cards .effects") == []
        await assert_all_in_viewport(laptop, ".sector, .supply .effects")
        await laptop.page.close()

        small_phone = await scenario.open(make_phone(360, 640), locale)
        await scenario.play(LONG_OFFER)
        await expect(small_phone(".offers")).to_be_visible()
        assert await get_clipped_texts(small_phone, ".screen h2, .ticker") == []
        await expect(small_phone(".ticker .sentence > span")).to_have_css("-webkit-line-clamp", "2")
        await assert_all_in_viewport(small_phone, ".offers button, .manoeuvres")
        await small_phone.check_screen()

        await scenario.play(*TIE)
        bid_button_box = await small_phone("[data-move=bid]").bounding_box()
        assert bid_button_box["width"] > 5 * bid_button_box["height"]

        await small_phone.page.set_viewport_size({"width": 740, "height": 360})
        await assert_all_in_viewport(small_phone, ".question, [role=timer], [data-move=bid]")
        await expect(small_phone(".sector").first).to_be_visible()
        await small_phone.check_screen()


async def test_ten_sectors_fit_short_laptop_viewport(tmp_path):
    (tmp_path / "ten.toml").write_text(build_ten_sector_pack(), encoding="utf-8")
    with ServerProcess(tmp_path / "diktat.db", "--pack", tmp_path / "ten.toml") as server:
        lines = [FIRST_MOVE, "Milena send s0 EEG", "Karel send s0 CCE"]
        async with open_site(server) as site, open_scenario(site, *lines, pack="ten") as scenario:
            for locale in LOCALES:
                user = await scenario.open(make_desktop(1280, 720), locale)
                await expect(user(".sector")).to_have_count(10)
                await assert_all_in_viewport(user, ".sector")
                await user.check_screen()
