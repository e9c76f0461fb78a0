import asyncio
import subprocess

import pytest
from playwright.async_api import expect

from tests.support.servers import DIKTAT
from tests.web.auto_player import AutoPlayer

pytestmark = pytest.mark.tools

DOUBLE_KEYDOWN_SCRIPT = """async (key) => {
    for (const _ of [1, 2]) {
        dispatchEvent(new KeyboardEvent("keydown", { key }));
        await Promise.resolve();
    }
}"""


async def test_finished_match_replays_for_any_viewer(site):
    user, spectator = await site.visitor(), await site.visitor()
    link = await user.start_bot_match(1, cycles=1, manoeuvrePawns=2)
    await user.answer(user.button("Milena (you)"))
    await user.send("zizkov", ["guard", "emissary"])
    await AutoPlayer(user).finish()
    winner = await user(".lines .gameEnded").inner_text()

    await spectator.navigate(link)
    await spectator.press(spectator.page.get_by_role("link", name="Watch the replay"))
    await spectator.press(spectator.button("Next step"))
    await spectator.page.keyboard.press("ArrowRight")
    agents = spectator("[data-sector=zizkov] .stack li")
    for viewer, top, screens in [
        ("All secrets shown", "Guard", 2),
        ("A spectator", "Unknown agent", 0),
        ("Milena", "Guard", 1),
    ]:
        await spectator("[name=eyes]").select_option(label=viewer)
        await expect(spectator(".cabal .purse")).to_have_count(screens)
        await expect(agents.first).to_have_attribute("title", top)
        await expect(spectator(".desk h2")).to_contain_text("Step 3 of")

    for key, step in [("ArrowLeft", 1), ("ArrowRight", 3)]:
        await spectator.page.evaluate(DOUBLE_KEYDOWN_SCRIPT, key)
        await expect(spectator(".desk h2")).to_contain_text(f"Step {step} of")

    await spectator.press(spectator.button("Previous step"))
    await expect(agents).to_have_count(0)
    await spectator.press(spectator.button("Play"))
    await expect(spectator(".lines")).to_contain_text("Milena sends 2 agents to Žižkov.")
    await spectator.press(spectator.button("Last step"))
    await expect(spectator(".results h2")).to_have_text(winner)

    async with user.page.expect_download() as download:
        await user.press(user.button("Save the record"))
    record = await (await download.value).path()
    assert "coordination send zizkov GE" in record.read_text()
    assert await run_diktat("replay", record) == 0


async def run_diktat(*arguments):
    process = await asyncio.create_subprocess_exec(*DIKTAT, *arguments, stdout=subprocess.DEVNULL)
    return await process.wait()
