import pytest
from playwright.async_api import expect

from tests.web.auto_player import AutoPlayer
from tests.web.browser import ACTIVE_PROMPT, Visitor

pytestmark = pytest.mark.tools

MAX_TAB_PRESSES = 60
IS_FOCUS_VISIBLE_SCRIPT = "getComputedStyle(document.activeElement).outlineStyle !== 'none'"


class KeyboardVisitor(Visitor):
    """Reaches each control with Tab, and presses it with Enter."""

    async def press(self, target):
        target = self(target).first if isinstance(target, str) else target
        if await target.get_attribute("tabindex") == "-1":
            return await self("[name=bid]").press("ArrowUp")
        for _ in range(MAX_TAB_PRESSES):
            if await target.evaluate("(target) => target === document.activeElement"):
                assert await self.page.evaluate(IS_FOCUS_VISIBLE_SCRIPT)
                return await self.page.keyboard.press("Enter")
            await self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {target}")


async def test_full_game_is_playable_by_keyboard(site):
    visitor = await site.visitor()
    await visitor.start_bot_match(1, cycles=1)
    keyboard_user = KeyboardVisitor(site, visitor.page)
    player = AutoPlayer(keyboard_user)
    await player.finish()
    assert {"first", "send", "spy", "resolve"} <= set(player.played)


async def test_escape_cancels_and_restores_focus(site):
    visitor = await site.visitor()
    await visitor.start_bot_match(1)
    keyboard_user = KeyboardVisitor(site, visitor.page)
    await keyboard_user.answer(keyboard_user.button("Milena (you)"))
    heading = keyboard_user(f"{ACTIVE_PROMPT} h2")
    await expect(heading).to_be_focused()

    await keyboard_user.press("[data-begins=send]")
    await expect(heading).to_have_text("Where does the team go?")
    guide = keyboard_user.button("How to play")
    await keyboard_user.press(guide)
    await expect(keyboard_user("dialog")).to_be_visible()
    await keyboard_user.page.keyboard.press("Escape")
    await expect(keyboard_user("dialog")).to_have_count(0)
    await expect(guide).to_be_focused()
    await expect(heading).to_have_text("Where does the team go?")
    await keyboard_user.page.keyboard.press("Escape")
    await expect(heading).to_have_text("Choose a manoeuvre")
    await expect(heading).to_be_focused()
