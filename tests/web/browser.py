"""Playwright drivers for the browser table in Chromium."""

import asyncio
import os
import shutil
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.ports import GrpcClient

TIMEOUT_MS = 60_000
DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
DESKTOP_AND_PHONE = pytest.mark.parametrize(
    ("device", "locale"), [(DESKTOP, "en-GB"), (PHONE, "fr-FR")], ids=["desktop", "phone"]
)
HOLD_SECONDS = 0.09
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--no-proxy-server",
]

ACTIVE_PROMPT = ".table:not(:has([data-held])) .prompt[aria-busy=false]"
GAME_OVER_PANEL = ".afterwards"
FIND_OVERFLOW_SCRIPT = """() =>
    [...document.querySelectorAll('html, .board, .cabals, .desk, .sheet, .lines')]
    .filter((part) => part.scrollWidth > part.clientWidth + 1)
    .map((part) => part.className || part.tagName)"""
AXE_PATH = Path(__file__).parents[2] / "clients/web/node_modules/axe-core/axe.min.js"
RUN_AXE_SCRIPT = """async () => (await axe.run({resultTypes: ['violations']})).violations
    .flatMap(({id, nodes}) => nodes.map(({html}) => `${id}: ${html.slice(0, 200)}`))"""

expect.set_options(timeout=TIMEOUT_MS)


class Site:
    """One server's web UI.

    `faults` records page errors, CSP violations and cross-origin requests.
    """

    def __init__(self, browser, server, api):
        self.browser = browser
        self.server = server
        self.api = api
        self.origin = f"http://{server.web_address}"
        self.faults = []

    async def visitor(self, device=DESKTOP, locale="en-GB", **options):
        """Return a `Visitor` with a new browser context and a blank page."""
        options = {"reduced_motion": "reduce", **device, **options}
        context = await self.browser.new_context(locale=locale, **options)
        context.set_default_timeout(TIMEOUT_MS)
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        context.on("console", self._check_console_message)
        context.on("request", self._check_request_origin)
        return Visitor(self, await context.new_page(), touch="has_touch" in device)

    def _check_console_message(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def _check_request_origin(self, request):
        if not request.url.removeprefix("blob:").startswith(f"{self.origin}/"):
            self.faults.append(f"a request to {request.url}")


@asynccontextmanager
async def open_chromium():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need chromium on the PATH"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        try:
            yield browser
        finally:
            await browser.close()


@asynccontextmanager
async def open_site(server, shared_browser=None):
    launch = nullcontext(shared_browser) if shared_browser else open_chromium()
    async with launch as browser, GrpcClient(server.address) as api:
        site = Site(browser, server, api)
        try:
            yield site
            assert site.faults == []
        finally:
            for context in browser.contexts:
                await context.close()


class Visitor:
    """A driver for one browser tab, independent of locale and viewport size."""

    def __init__(self, site, page, touch=False):
        self.site = site
        self.page = page
        self.touch = touch

    def __call__(self, selector, **filters):
        return self.page.locator(selector, **filters)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    async def press(self, target):
        target = self(target).first if isinstance(target, str) else target
        if len(self.page.context.pages) > 1:
            await self.page.bring_to_front()  # Background tabs render one frame per second.
        await (target.tap() if self.touch else target.click())

    async def press_once(self, target):
        """Press the center of `target` for HOLD_SECONDS, without Playwright's retries."""
        target = self(target).first if isinstance(target, str) else target
        await target.scroll_into_view_if_needed()
        box = await target.bounding_box()
        position = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        if not self.touch:
            await self.page.mouse.click(**position, delay=HOLD_SECONDS * 1000)
            return
        cdp_session = await self.page.context.new_cdp_session(self.page)
        await cdp_session.send(
            "Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [position]}
        )
        await asyncio.sleep(HOLD_SECONDS)
        await cdp_session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    async def navigate(self, link="/"):
        await self.page.goto(link if link.startswith("http") else self.site.origin + link)

    async def open_tab(self):
        return Visitor(self.site, await self.page.context.new_page(), self.touch)

    async def show(self, pane):
        if self.touch:
            await self.press(f"[data-pane={pane}]")

    async def open_table(self, seats, *, title="", listed=False, selects=None, **options):
        """Fill in the form for a new table, and return its invitation link."""
        await self.navigate("/#/new")
        await self("[name=title]").fill(title)
        for name, value in {"seats": str(seats), "pace": "instant", **(selects or {})}.items():
            await self(f"[name={name}]").select_option(value)
        await self("[name=listed]").set_checked(listed)
        await self.press("summary")
        for name, value in options.items():
            await self(f"[name={name}]").fill(str(value))
        await self.press("form .primary")
        await expect(self("[name=invitation]")).not_to_have_value("")
        return await self("[name=invitation]").input_value()

    async def take_seat(self, faction, name=""):
        await self("form, [data-another]").first.wait_for()
        if not await self("form").count():
            await self.press("[data-another]")
        await self(f"[name=faction][value={faction}]").check()
        await self("[name=name]").fill(name)
        await self.press("form .primary")
        await expect(self("form")).to_have_count(0)
        await expect(self(".seats .standing.here").first).to_be_visible()

    async def add_bots(self, count):
        for _ in range(count):
            empty_seat_count = await self(".seats .empty").count()
            await self.press(".field-row:has([name=bot]) button")
            await expect(self(".seats .empty")).to_have_count(empty_seat_count - 1)
            await expect(self("[aria-busy=true]")).to_have_count(0)

    async def start(self):
        await self.press(".panel > .buttons .primary")
        await expect(self(".table")).to_be_visible()

    async def start_bot_match(self, bots, faction="coordination", name="Milena", **settings):
        link = await self.open_table(bots + 1, **settings)
        await self.take_seat(faction, name)
        await self.add_bots(bots)
        await self.start()
        return link

    @asynccontextmanager
    async def expect_answer(self):
        """Wait for a prompt on entry, and for the server to accept the answer on exit."""
        prompt = await self(ACTIVE_PROMPT).get_attribute("data-prompt")
        yield prompt
        await self(f'.prompt[data-prompt="{prompt}"]').wait_for(state="detached")

    async def answer(self, *targets):
        async with self.expect_answer():
            for target in targets:
                await self.press(target)

    async def send(self, sector, team):
        add_selectors = [f"[data-add={agent}]" for agent in team]
        await self.answer(
            "[data-begins=send]", f"[data-place={sector}]", *add_selectors, "[data-move=send]"
        )

    async def say(self, text, to=""):
        await self.show("chronicle")
        await self("[name=to]").select_option(to)
        await self("[name=talk]").fill(text)
        await self("[name=talk]").press("Enter")
        await expect(self("[name=talk]")).to_have_value("")
        await self.show("city")

    async def offer(self, seat, give, get):
        await self.show("cabals")
        await self.press(f".cabal[data-seat={seat}] .cabal-row button")
        for side, goods in (("give", give), ("get", get)):
            for resource, count in goods.items():
                await self(f'[name="{side} {resource}"]').fill(str(count))
        await self.press("dialog .primary")
        await expect(self("dialog")).to_have_count(0)
        await self.show("city")

    async def get_axe_violations(self):
        """Return the current page's axe-core violations, of every severity."""
        if not await self.page.evaluate("'axe' in window"):
            await self.page.evaluate(AXE_PATH.read_text(encoding="utf-8"))
        return await self.page.evaluate(RUN_AXE_SCRIPT)

    async def check_screen(self, name=""):
        """Assert that the page has no axe-core violation and no horizontal overflow.

        If `name` is given and WEB_SCREENSHOTS is set, also save a screenshot in that directory.
        """
        if name and (directory := os.environ.get("WEB_SCREENSHOTS")):
            size = "phone" if self.touch else "desktop"
            await self.page.screenshot(path=Path(directory, f"{size}-{name}.png"), full_page=True)
        errors = await self.get_axe_violations() + await self.get_overflowing_elements()
        assert not errors, "\n".join(errors)

    async def get_overflowing_elements(self):
        """Return the names of the elements that overflow horizontally."""
        return await self.page.evaluate(FIND_OVERFLOW_SCRIPT)


async def run_concurrently(*coroutines):
    """Run `coroutines` concurrently and return their results. A failure cancels the rest."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(coroutine) for coroutine in coroutines]
    return [task.result() for task in tasks]
