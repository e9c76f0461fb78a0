"""Prompts, marks and event text of format 2 packs, tested with a generated pack."""

import re

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.engine.random_packs import make_pack
from tests.support.servers import ServerProcess
from tests.web.auto_player import AutoPlayer
from tests.web.browser import ACTIVE_PROMPT, PHONE, open_site
from tests.web.scenarios import FIRST_SEAT, SECOND_SEAT, open_scenario
from tests.web.test_keyboard import KeyboardVisitor

pytestmark = pytest.mark.tools

BLACKMAIL = {
    "do": "choose",
    "who": "opponent",
    "options": [{"cost": {"pp": 50}}, {"steps": [{"do": "gain", "vp": 1}]}],
}
STEPS = [
    {"do": "promote"},
    {"do": "protect"},
    {"do": "reinforce"},
    {"do": "reveal"},
    {"do": "close"},
    {"do": "exhaust"},
    {"do": "pick_opponent"},
    BLACKMAIL,
]
PLOTTERS = {
    "id": FIRST_SEAT,
    "name": {"en": "Plotters", "fr": "Comploteurs"},
    "administrator": True,
    "endowment": {"guard": 1},
    "effects": [{"when": "manifestation", "once": "game", "steps": STEPS[:6]}],
}
MISERS = {
    "id": SECOND_SEAT,
    "name": {"en": "Misers", "fr": "Avares"},
    "effects": [
        {"when": "special", "cost": {"vp": 3}, "gain": {"pp": 1}},
        {"when": "win", "steps": STEPS[6:]},
        {"when": "lose", "steps": [{"do": "pick_sector"}, {"do": "move", "sector": "that"}]},
    ],
}
OPENING = [
    "Milena first coordination",
    "Milena send north CG",
    "Karel send north C",
    "Milena send south C",
    "Karel send south E",
]


@pytest.fixture(scope="module")
def effects_server(tmp_path_factory):
    directory = tmp_path_factory.mktemp("effects")
    pack = directory / "made.toml"
    pack.write_text(make_pack([], factions=[PLOTTERS, MISERS]).toml, encoding="utf-8")
    with ServerProcess(directory / "diktat.db", "--pack", pack) as server:
        yield server


@pytest_asyncio.fixture(loop_scope="module")
async def scenario(effects_server, chromium):
    async with (
        open_site(effects_server, chromium) as site,
        open_scenario(site, *OPENING, pack="made", manoeuvre_pawns=3) as opened,
    ):
        yield opened


async def test_ability_targets_are_selected_by_keyboard(scenario):
    visitor = await scenario.open()
    user = KeyboardVisitor(scenario.site, visitor.page)
    own_stack = "[data-sector=north] [data-owner=coordination]"
    await user.answer(user("[data-move=manifest]", has_text="Plotters power"))
    await expect(user(f"{ACTIVE_PROMPT} h2")).to_have_text("Which agent counts as an Emissary?")
    await expect(user(".source")).to_contain_text("Manifestation, once a game")
    await user.check_screen("choose-agent")
    await user.answer(f"{own_stack} li:first-child button")
    await user.answer(f"{own_stack} li:first-child button")
    await expect(user(f"{own_stack} [role=img]").first).to_have_accessible_name(
        "Citizen, protected, counts as an Emissary"
    )
    async with user.expect_answer():
        await user.press(f"{own_stack} .overlay")
        await user.check_screen("choose-piece")
        await user.press(user(".answers button", has_text="Guard"))
    await expect(user(f"{own_stack} .guard")).to_have_count(2)
    await user.answer("[data-sector=south] [data-owner=resistance] .overlay")
    await user.check_screen("choose-sector")
    await user.answer("[data-sector=east] .overlay")
    await expect(user("[data-sector=east]")).to_contain_text("Closed for this cycle")
    await user.check_screen("choose-element")
    await user.answer(".cabal[data-seat=resistance] .holdings button")

    await expect(user(".barred")).to_have_text("Plotters power: spent for the game.")
    await expect(user(".cabal[data-seat=coordination] .spent.chip")).to_be_visible()
    await expect(user(".cabal[data-seat=resistance] .used")).to_be_visible()
    await expect(user(".lines")).to_contain_text("Karel's stack 2 in South: Emissary.")
    await user.check_screen("marks")

    await scenario.play("Milena extend", "Karel assassinate north/1/1")
    await expect(user(".lines")).to_contain_text("who was protected and survives")
    await expect(user(".lines")).not_to_contain_text("nobody to strike")
    await scenario.play("Milena resolve north")
    await expect(user("[data-sector=north]")).to_contain_text("wins North with 1 Emissary")
    await expect(user(f"{own_stack} .mark.promoted")).to_be_visible()


async def test_opponent_effect_prompts_out_of_turn_on_french_phone(scenario):
    user = await scenario.open(PHONE, "fr-FR")
    opponent = await scenario.open(PHONE, "fr-FR", seat=SECOND_SEAT)
    await user.answer("[data-move=manifest]")
    await user.answer("[data-sector=north] .target")
    await user.check_screen("choose-agent")
    for _ in range(5):
        await user.answer("[data-move=pass]")
    await scenario.play("Milena extend")
    await expect(opponent(".barred")).to_have_text(re.compile(r"d\u2019Avares\s: il faut 3\sPV\.$"))
    await scenario.play("Karel send east G", "Milena resolve south")

    await expect(user(".waiting .source")).to_contain_text("Quand vous remportez un secteur")
    await opponent.answer(opponent(".answers button", has_text="Milena"))
    await expect(user(".source em")).to_have_text(
        "Ici, « vous » désigne Karel. Cet adversaire, c\u2019est vous."
    )
    await expect(user(".answers button").first).to_be_disabled()
    await user.check_screen("choose-option")
    await user.answer(".answers button:enabled")
    await expect(opponent(".lines")).to_contain_text(
        re.compile(r"l\u2019option 2\. Elle dit.*1\sPV")
    )

    await scenario.play("Karel take marker", "Milena resolve north")
    await opponent.check_screen("choose-sector")
    await opponent.answer("[data-sector=south] .overlay")
    await opponent.answer(".answers button")
    # The stack has moved into a resolved sector, and is drawn in place of the old ones.
    await expect(opponent("[data-sector=south] .stack .guard")).to_have_count(1)
    await expect(opponent("[data-sector=south] .stack")).to_have_count(1)


async def test_velvet_match_against_house_bots_renders_every_event(site):
    visitor = await site.visitor()
    await visitor.start_bot_match(2)
    await expect(visitor(".sector .printed")).to_have_count(6)
    await AutoPlayer(visitor).finish()
    await expect(visitor(".results")).to_be_visible()
    event_log = await visitor(".lines").inner_text()
    assert not re.search(r"[{}]|undefined|An effect acts", event_log)
