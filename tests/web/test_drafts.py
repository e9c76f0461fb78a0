"""What the player typed or chose is never lost."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
from playwright.async_api import expect

from tests.support.servers import ServerProcess
from tests.web.browser import ACTIVE_PROMPT, open_site
from tests.web.scenarios import (
    FIRST_SEAT,
    SECOND_SEAT,
    get_center,
    make_phone,
    open_scenario,
    press,
    press_at,
)

pytestmark = pytest.mark.tools

FIRST_MOVE = "Milena first coordination"
CYCLE_MOVES = [FIRST_MOVE, "Milena extend", "Karel extend"]


async def block_rpc(visitor, method):
    await visitor.page.route(f"**/{method}", lambda route: route.abort())


async def test_pending_move_is_shown_and_disables_choices(site):
    async with open_scenario(site, FIRST_MOVE) as scenario:
        user = await scenario.open()
        await block_rpc(user, "Act")
        await press(user, "[data-begins=extend]")
        back = await get_center(user("[data-back]"))
        await press(user, user.button("Discard 1 Emissary"))
        await press_at(user, back)
        await user.page.keyboard.press("Escape")
        await expect(user(".question h2")).to_have_text("Sending: Discard 1 Emissary")
        await expect(user("[data-move], [data-begins], [data-place]")).to_have_count(0)
        await user.check_screen()
        await user.page.unroute_all()
        await expect(user(".waiting")).to_be_visible()
        assert (await scenario.screen()).emissary == 2


async def test_stale_move_error_clears_at_next_prompt(site):
    async with open_scenario(site, FIRST_MOVE) as scenario:
        user = await scenario.open()
        await block_rpc(user, "Act")
        await press(user, "[data-begins=extend]")
        await press(user, user.button("Discard 1 Emissary"))
        await scenario.play("Milena extend")
        await user.page.unroute_all()
        await expect(user(".problem")).to_have_text("Too late: the game has moved on.")
        await scenario.play("Karel extend")
        await expect(user(ACTIVE_PROMPT)).to_be_visible()
        await expect(user(".problem")).to_have_count(0)


async def test_team_and_whisper_drafts_survive_escape_and_reload(site):
    async with open_scenario(site, FIRST_MOVE) as scenario:
        user = await scenario.open()
        for target in ("[data-place=zizkov]", "[data-add=guard]", "[data-add=emissary]"):
            await press(user, target)
        await user("[name=to]").select_option(SECOND_SEAT)
        await press(user, "[name=talk]")
        await user.page.keyboard.type("The top one is a guard")
        await user.page.keyboard.press("Escape")
        await user.page.reload()
        await expect(user(".draft button")).to_have_count(2)
        await press(user, user.button("Send"))
        await expect(user(".lines")).to_contain_text("whispers to Karel: The top one is a guard")

        await scenario.play(
            "Milena offer resistance give guard:3 get pp:1", "Karel accept coordination"
        )
        await expect(user(".composer .remark")).to_contain_text("the team is smaller")
        await press(user, user.button("Send 1 agent"))
        await expect(user("[data-sector=zizkov] .stack .token.emissary")).to_have_count(1)


async def test_report_persists_until_dismissed(site):
    async with open_scenario(site, manoeuvre_pawns=1) as scenario:
        user = await scenario.open()
        await scenario.play(*CYCLE_MOVES)
        await expect(user(".report")).to_be_visible()
        await user.page.reload()
        await press(user, "[data-dismiss]")
        await user.page.reload()
        await expect(user(".city")).to_be_visible()


async def test_messages_are_queued_and_line_breaks_become_spaces(site):
    async with open_scenario(site, FIRST_MOVE) as scenario:
        user = await scenario.open()
        await block_rpc(user, "Talk")
        await press(user, "[name=talk]")
        for line in ("one\u2028two\u2029three", "\u202efour\u2066"):
            await user.page.keyboard.insert_text(line)
            await user.page.keyboard.press("Enter")
        await expect(user(".outbox bdi")).to_have_text(["one two three", "four"])
        await user.check_screen()
        await user.page.reload()
        await user.page.unroute_all()
        await expect(user(".lines .speech")).to_have_text(["one two three", "four"])
        await expect(user(".outbox")).to_have_count(0)


async def test_unsent_messages_stay_visible_after_game_ends(site):
    async with open_scenario(site, cycles=1, manoeuvre_pawns=1) as scenario:
        user = await scenario.open(make_phone(390, 720))
        await press(user, "[data-pane=chronicle]")
        await block_rpc(user, "Talk")
        await press(user, "[name=talk]")
        await user.page.keyboard.type("Good game\nWell pl")
        await scenario.play(*CYCLE_MOVES)
        await expect(user(".afterwards")).to_be_visible()
        await user.page.unroute_all()
        await user.page.keyboard.type("ayed")
        await expect(user("[name=talk]")).to_have_value("Well played")
        await expect(user(".talk")).to_contain_text("Talk is closed")
        await expect(user(".outbox")).to_contain_text("Not sent")
        await expect(user(".outbox bdi")).to_have_text("Good game")
        await press(user, user.button("Discard it"))
        await expect(user(".outbox")).to_have_count(0)


def copy_store(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


async def test_restore_discards_state_from_lost_history(tmp_path):
    store, backup = tmp_path / "diktat.db", tmp_path / "backup.db"
    with ServerProcess(store) as server:
        async with open_site(server) as site, open_scenario(site, FIRST_MOVE) as scenario:
            user = await scenario.open()
            copy_store(store, backup)
            await scenario.play("Milena extend", "Karel send zizkov G")
            await expect(user(".stack")).to_have_count(1)
            await press(user, "[data-place=smichov]")
            await expect(user(".composer")).to_be_visible()

            await block_rpc(user, "Watch")
            server.kill()
            copy_store(backup, store)
            await asyncio.to_thread(server.start)
            # As many updates as were lost, so that the cursor alone cannot tell.
            await scenario.play("Milena extend", "Karel send vinohrady CC")
            await user.page.unroute_all()
            await expect(user(".lines .teamSent")).to_have_text(
                "Karel sends 2 agents to Vinohrady."
            )
            await expect(user(".question h2")).to_have_text("Choose a manoeuvre")


async def test_seat_plays_behind_basic_auth_proxy(site):
    async def install_auth_proxy(page):
        async def handle_route(route):
            headers = route.request.headers
            if "authorization" in headers:  # It would replace the password that the browser adds.
                await route.fulfill(status=401)
            else:
                await route.continue_(headers=headers | {"authorization": "Basic YTpi"})

        await page.route("**/diktat.v1.*/*", handle_route)

    async with open_scenario(site) as scenario:
        user = await scenario.open(seat=FIRST_SEAT, before=install_auth_proxy)
        await press(user, user.button("Karel").and_(user("[data-move]")))
        await expect(user(".lines")).to_contain_text("Milena names Karel to go first.")
