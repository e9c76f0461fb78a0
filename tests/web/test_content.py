"""The table renders any pack, and escapes user input."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.servers import ServerProcess
from tests.web.browser import PHONE, open_site

pytestmark = pytest.mark.tools

FIXTURE = Path(__file__).parents[1] / "conformance" / "fixture.toml"
MARKUP = "<img src=x onerror=alert(1)><b id=x>&lt;"


async def test_names_and_talk_are_escaped(site):
    host, guest = await site.visitor(), await site.visitor(PHONE)
    await host.open_table(2, title=MARKUP, listed=True)
    await host.take_seat("coordination", MARKUP)
    await guest.navigate()
    listing = guest(".tables a").filter(has_text=MARKUP)
    await guest.press(listing)
    await expect(guest("h1")).to_have_text(MARKUP)
    await expect(guest(".seats strong")).to_have_text(MARKUP)
    await guest.take_seat("polisec", "W" * 40)
    await host.start()
    await host.say(MARKUP + "W" * 400)

    await expect(guest(".unread")).to_have_text("1")
    await guest.show("chronicle")
    await expect(guest(".lines .talked")).to_have_text(f"{MARKUP}: {MARKUP}{'W' * 400}")
    for visitor in (host, guest):
        await expect(visitor("img, #x")).to_have_count(0)
        assert await visitor.get_overflowing_elements() == []


async def test_content_security_policy_blocks_inline_script(site):
    visitor = await site.visitor()
    await visitor.navigate()
    async with visitor.page.expect_console_message():
        await visitor.page.evaluate(
            "document.body.append(Object.assign(document.createElement('script'), {text: 'ran=1'}))"
        )
    assert not await visitor.page.evaluate("'ran' in window")
    assert "script-src 'self'" in site.faults.pop()


async def test_custom_pack_renders_abilities_and_slot_clearing(tmp_path):
    with ServerProcess(tmp_path / "diktat.db", "--pack", FIXTURE) as server:
        async with open_site(server) as site:
            user, opponent = await site.visitor(), await site.visitor()
            options = {"cycles": 2, "manoeuvrePawns": 1, "influenceSlots": 1}
            await opponent.navigate(
                await user.open_table(2, selects={"pack": "Fixture"}, **options)
            )
            await user.take_seat("coordination", "Milena")
            await opponent.take_seat("polisec", "Karel")
            await user.start()
            names = ["Harbour", "Mint", "Barracks", "Embassy", "Archive", "Slums"]
            await expect(user(".sector h3")).to_have_text(names)

            await user.answer(user.button("Milena (you)"))
            await user.send("mint", ["emissary", "emissary"])
            await opponent.send("archive", ["emissary"])
            for sector, taker, takes in (("mint", user, 2), ("archive", opponent, 1)):
                await user.answer(f"[data-sector={sector}] [data-move=resolve]")
                for _ in range(takes):
                    await taker.answer("[data-move=takeMarker]")
            report = "Milena wins Mint with 2 Emissaries, unopposed."
            await expect(opponent(".report")).to_contain_text(report)

            await user.answer(user.button("Milena (you)"))
            await expect(user("[data-move=manifest]")).to_contain_text(
                "You keep your turn: gain 3 PP"
            )
            await user.answer("[data-move=manifest]")
            await expect(opponent(".holdings .used")).to_contain_text("Mint II")
            await user.send("harbour", ["emissary"])
            await opponent.answer("[data-move=manifest]")
            await opponent.answer("[data-move=spy]")
            await opponent.answer("[data-begins=extend]", opponent.button("Discard 1 Spy token"))
            await user.answer("[data-move=resolve]")
            await expect(user("[data-move=takeMarker]")).to_contain_text("Give up Mint II")
            await user.answer("[data-move=takeMarker]")
            await expect(opponent(".lines")).to_contain_text("Milena returns 2 markers to Mint")
            await expect(opponent(".results")).to_be_visible()
