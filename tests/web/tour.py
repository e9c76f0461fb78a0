"""A session that visits every page, phase and dialog of the table."""

import re

from playwright.async_api import expect

from tests.web.auto_player import AutoPlayer
from tests.web.browser import run_concurrently


async def visit_all_pages(visitor, checkpoint, pack):
    """Await `checkpoint(name)` on each screen, and return the moves played.

    A guest in a second browser context and two bots take the other seats.
    """
    guest = await visitor.site.visitor()
    await visitor.navigate()
    await visitor(".listings").wait_for()
    await checkpoint("home")
    await visitor.navigate("/#/new")
    await visitor.press("summary")
    await checkpoint("new")
    await visitor.navigate()
    selects = {"clock": "300", "pack": pack}
    link = await visitor.open_table(4, title="Café Slavia", listed=True, selects=selects)
    await checkpoint("join")
    await visitor.take_seat("coordination", "Milena")
    await guest.navigate(link)
    await guest.take_seat("resistance", "Karel")
    await visitor.add_bots(1)
    await checkpoint("lobby")
    await visitor.add_bots(1)
    await visitor.start()
    await expect(visitor.page.get_by_role("timer")).to_have_text(re.compile(r"^[1-5]:\d\d$"))

    await guest.say("Leave me Žižkov, and Hradčany is yours.", to="coordination")
    await visitor.say("Good evening, all.")
    await guest.offer("coordination", give={"guard": 1, "pp": 1}, get={"emissary": 1})
    await visitor(".offers").wait_for()
    await checkpoint("offer")
    dialogs = {
        "trade": ".offers button:nth-child(2)",
        "guide": ".masthead button:has(.icon-help)",
        "menu": ".masthead button:has(.icon-menu)",
        "sector": ".sector h3 button",
        "card": "button.card",
        "cabal": ".roster button:last-child" if visitor.touch else ".cabal:last-child h3 button",
    }
    for name, selector in dialogs.items():
        await visitor.press(selector)
        await visitor("dialog").wait_for()
        await checkpoint(name)
        await visitor.press(".sheet-head button")
    await visitor.press(".offers button:last-child")
    await expect(visitor(".offers")).to_have_count(0)

    player = AutoPlayer(visitor, seed=1, pause=checkpoint)
    await player.move()
    await run_concurrently(player.finish(), AutoPlayer(guest, seed=2).finish())
    await checkpoint("results")
    for pane in ("cabals", "chronicle") if visitor.touch else ():
        await visitor.show(pane)
        await checkpoint(pane)

    await visitor.press(".afterwards a")
    steps = int(await visitor("[type=range]").get_attribute("max"))
    await visitor("[type=range]").fill(str(steps // 2))
    await checkpoint("replay")
    await visitor.navigate()
    await visitor(".tables a").first.wait_for()
    await checkpoint("tables")
    return player.played
