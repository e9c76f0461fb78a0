"""A player is in the queue once, and only while their page waits."""

import asyncio
from itertools import count

import pytest
from playwright.async_api import expect

from tests.server.games import Game
from tests.web.browser import DESKTOP_AND_PHONE, TIMEOUT_MS
from tests.web.match_setup import wait_for_match_id
from tests.web.test_seats import SET_HIDDEN_SCRIPT

pytestmark = pytest.mark.tools

OCCUPIED_SEATS = ".seats li:not(.empty)"
_time_limits = count(100)


class IsolatedQueue:
    """A queue with a time limit that no other test uses."""

    def __init__(self, site, seats):
        self.site, self.seats, self.seconds = site, seats, next(_time_limits)
        self.link = f"/#/queue?seats={seats}&clockMs={self.seconds * 1000}"

    async def enter(self, visitor):
        await visitor.navigate(self.link)
        await expect(visitor(".seats .standing", has_text="you")).to_be_visible()

    async def join(self, name):
        queue_fields = {"table_size": self.seats, "time_limit": {"seconds": self.seconds}}
        return (
            await self.site.api.call("JoinQueue", name=name, pack_id="velvet", **queue_fields)
        ).ticket

    async def lobby(self):
        page = await self.site.api.call("ListMatches", state="MATCH_STATE_LOBBY", page_size=100)
        (info,) = [match for match in page.matches if match.time_limit.seconds == self.seconds]
        return Game(self.site.api, info.id)

    async def wait_for_seat_count(self, seat_count):
        game = await self.lobby()
        async with asyncio.timeout(TIMEOUT_MS / 1000):
            while len((await game.get_info()).seats) != seat_count:  # noqa: ASYNC110
                await asyncio.sleep(0.05)


@DESKTOP_AND_PHONE
async def test_rejoining_after_back_navigation_takes_one_seat(site, device, locale):
    visitor = await site.visitor(device, locale)
    await visitor.navigate()
    await visitor("[name=players]").select_option("3")
    await visitor.press_once(".door[href*=queue]")
    await expect(visitor(".seats li")).to_have_count(3)
    await visitor.page.go_back()
    await visitor.press_once(".door[href*=queue]")
    await expect(visitor(OCCUPIED_SEATS)).to_have_count(1)
    await visitor.page.reload()
    await expect(visitor(OCCUPIED_SEATS)).to_have_count(1)
    await visitor.check_screen("queue")
    async with visitor.page.expect_response("**/LeaveMatch"):
        await visitor.press_once(".panel .buttons a")


@pytest.mark.parametrize("exit_method", ["button", "another page"])
async def test_leaving_frees_seat_and_unlists_lobby(site, exit_method):
    queue, visitor, observer = IsolatedQueue(site, 4), await site.visitor(), await site.visitor()
    await queue.enter(visitor)
    await observer.navigate()
    row = observer(f".public a[href*='clockMs={queue.seconds}000']")
    await expect(row).to_contain_text("1 of 4 seats")
    await (
        visitor.press_once(".panel .buttons a")
        if exit_method == "button"
        else visitor.navigate("/licenses.txt")
    )
    await queue.wait_for_seat_count(0)

    marker = await Game.create_lobby(site.api, pack_id="prague")
    await observer.page.reload()
    await expect(observer(f".public a[href*='{marker.id}']")).to_be_visible()
    await expect(row.or_(observer(f"a[href*='{(await queue.lobby()).id}']"))).to_have_count(0)


async def test_queue_pairs_player_whose_tab_is_hidden(site):
    queue, first, second = IsolatedQueue(site, 3), await site.visitor(), await site.visitor()
    await queue.enter(first)
    await first.page.evaluate(SET_HIDDEN_SCRIPT, True)
    await second.navigate()
    await second.press_once(f".public a[href*='clockMs={queue.seconds}000']")
    await expect(second(".seats .standing")).to_have_text(["connected", "you"])
    ticket = await queue.join("Ota")
    assert await wait_for_match_id(first) == await wait_for_match_id(second) == ticket.match.id
    await expect(second(".cabal .standing", has_text="you")).to_be_visible()


async def test_second_tab_takes_over_queue_entry(site):
    queue, first = IsolatedQueue(site, 2), await site.visitor()
    await queue.enter(first)
    second = await first.open_tab()
    await queue.enter(second)
    await expect(first("main")).to_contain_text("You are now waiting in another tab.")
    assert len((await (await queue.lobby()).get_info()).seats) == 1


async def test_seat_lost_to_network_failure_is_reacquired(site):
    queue, visitor = IsolatedQueue(site, 2), await site.visitor()
    await queue.enter(visitor)
    await visitor.page.route("**/Watch", lambda route: route.abort())
    await visitor.page.evaluate("stop()")  # Aborts the open stream.
    await expect(visitor(".offline")).to_be_visible()
    ticket = await queue.join("Ota")
    assert [seat.name for seat in ticket.match.seats] == ["Ota"]
    await visitor.page.unroute("**/Watch")
    assert await wait_for_match_id(visitor) == ticket.match.id
    await expect(visitor(".cabal .standing", has_text="you")).to_be_visible()
