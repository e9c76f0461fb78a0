"""Game positions set up through the API, and presses with a realistic duration."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

from playwright.async_api import expect

from diktat.v1 import play_pb2
from diktat_client import AsyncClient
from diktat_engine.records import parse_action
from diktat_wire.actions import encode_action
from tests.web.browser import DESKTOP

FIRST_SEAT, SECOND_SEAT, THIRD_SEAT = "coordination", "resistance", "polisec"
NAMES = {FIRST_SEAT: "Milena", SECOND_SEAT: "Karel", THIRD_SEAT: "Věra"}
SEATS = {name: seat for seat, name in NAMES.items()}
PRESS_SECONDS = 0.08
STORE_TOKEN_SCRIPT = """(pass) => {
    localStorage.setItem(`diktat.pass.${pass.matchId}.${pass.seat}`, JSON.stringify(pass));
    sessionStorage.setItem(`diktat.seat.${pass.matchId}`, pass.seat);
}"""


def make_phone(width, height):
    return {"viewport": {"width": width, "height": height}, "is_mobile": True, "has_touch": True}


def make_desktop(width, height):
    return {"viewport": {"width": width, "height": height}}


class Scenario:
    """A match in which the test plays every seat, and may open any of them in a browser."""

    def __init__(self, site, client, tickets):
        self.site = site
        self.client = client
        self.tickets = tickets
        self.match_id = tickets[FIRST_SEAT].match_id

    async def call(self, seat, name, **fields):
        request = getattr(play_pb2, f"{name}Request")(match_id=self.match_id, **fields)
        response = getattr(play_pb2, f"{name}Response")
        return await self.client.call(request, response, token=self.tickets[seat].token)

    async def update(self, seat=FIRST_SEAT):
        return (await self.call(seat, "GetView")).update

    async def screen(self, seat=FIRST_SEAT):
        view = (await self.update(seat)).view
        return next(player.screen for player in view.players if player.seat == seat)

    async def play(self, *lines):
        """Apply each of `lines`: a player's name, then an action in record notation."""
        for line in lines:
            name, text = line.split(" ", 1)
            update = await self.update(SEATS[name])
            action = encode_action(parse_action(text))
            if action.HasField("accept"):
                offers = {offer.maker: offer.offer_id for offer in update.view.offers}
                action.accept.offer_id = offers[action.accept.seat]
            await self.call(SEATS[name], "Act", prompt_id=update.prompt.id, action=action)

    async def open(self, device=DESKTOP, locale="en-GB", seat=FIRST_SEAT, before=None):
        """Open the match as `seat`, after awaiting `before(page)`.

        Return a `Visitor` whose `acts` lists the kinds of action that it sends.
        """
        visitor = await self.site.visitor(device, locale)
        page = visitor.page
        token = self.tickets[seat].token
        credentials = {"matchId": self.match_id, "seat": seat, "token": token, "invitation": ""}
        await page.add_init_script(
            f"({STORE_TOKEN_SCRIPT})({json.dumps(credentials | {'time': 1})})"
        )
        visitor.acts = []

        def record_action(request):
            if request.url.endswith("/Act"):
                action = play_pb2.ActRequest.FromString(request.post_data_buffer).action
                visitor.acts.append(action.WhichOneof("kind"))

        page.on("request", record_action)
        if before:
            await before(page)
        await visitor.navigate(f"/#/match/{self.match_id}")
        await expect(visitor(".table")).to_be_visible()
        await page.evaluate("document.fonts.ready.then(() => {})")
        return visitor


@asynccontextmanager
async def open_scenario(
    site, *lines, players=2, pack="", time_limit=None, bot_pace=None, deck=None, **rules
):
    """Start a match, apply `lines` and yield its `Scenario`. FIRST_SEAT is the Administrator."""
    async with AsyncClient(site.server.address) as client:
        lobby = await client.create_match(
            seats=players,
            pack=pack,
            rules=rules,
            time_limit=time_limit,
            deck=deck,
            bot_pace=bot_pace,
        )
        tickets = {
            seat: await client.join(lobby, name=NAMES[seat], faction=seat)
            for seat in list(NAMES)[:players]
        }
        scenario = Scenario(site, client, tickets)
        await scenario.play(*lines)
        yield scenario


async def wait_for_input_enabled(visitor):
    await expect(visitor("[data-held]")).to_have_count(0)


async def get_center(target):
    await target.scroll_into_view_if_needed()
    box = await target.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


async def press_at(visitor, point, count=1):
    """Send a touch or mouse press at `point`, regardless of the element there."""
    if visitor.touch:
        session = await visitor.page.context.new_cdp_session(visitor.page)
        # Explicit timestamps keep a tap from becoming a long press under CPU load.
        timestamp = time.time()
        down = {"type": "touchStart", "touchPoints": [point], "timestamp": timestamp}
        sent = asyncio.ensure_future(session.send("Input.dispatchTouchEvent", down))
        await asyncio.sleep(PRESS_SECONDS)
        up = {"type": "touchEnd", "touchPoints": [], "timestamp": timestamp + PRESS_SECONDS}
        await asyncio.gather(sent, session.send("Input.dispatchTouchEvent", up))
    else:
        mouse = visitor.page.mouse
        await mouse.move(**point)
        await mouse.down(click_count=count)
        await asyncio.sleep(PRESS_SECONDS)
        await mouse.up(click_count=count)


async def press(visitor, target):
    """Wait until `target` is enabled and input is accepted, then press its center once."""
    target = visitor(target).first if isinstance(target, str) else target
    await expect(target).to_be_enabled()
    await wait_for_input_enabled(visitor)
    await press_at(visitor, await get_center(target))


@asynccontextmanager
async def pause_clock(visitor):
    """Pause the page's clock, so that its input delay cannot expire inside the block.

    The tab must have been opened with `before=install_clock`.
    """
    page = visitor.page
    await wait_for_input_enabled(visitor)
    await page.clock.pause_at(await page.evaluate("Date.now() / 1000") + 5)
    yield
    await page.clock.resume()


async def install_clock(page):
    await page.clock.install()
