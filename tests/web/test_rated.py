"""Pairing, playing and the outcome display of rated games."""

import re

import pytest
from playwright.async_api import expect

from tests.server.games import build_player_metadata
from tests.web.browser import DESKTOP_AND_PHONE
from tests.web.match_setup import wait_for_match_id
from tests.web.player_setup import (
    create_league_id,
    enter_ladder,
    get_player_game,
    get_seat_result,
    open_signed_in,
    play_to_end,
    register_player,
)

pytestmark = pytest.mark.tools

WAITING = "[data-wait=waiting]"


async def start_rated_wait(site, *device, **ladder_fields):
    user, opponent = await register_player(site, "Milena"), await register_player(site, "Karel")
    ladder = await create_league_id(site, opponent, **ladder_fields)
    visitor = await open_signed_in(site, user, *device)
    await visitor.navigate(f"/#/ladder/{ladder}")
    await visitor.press(".panel > .primary")
    await expect(visitor(WAITING)).to_be_visible()
    return visitor, user, opponent, ladder


async def resign(visitor):
    await visitor.press(".masthead button:has(.icon-menu)")
    await visitor.press("dialog [aria-expanded]")
    await expect(visitor("dialog .problem")).to_contain_text(re.compile("last place|dernière"))
    await visitor.check_screen("resign-rated")
    await visitor.press("[data-move=resign]")
    await expect(visitor("dialog")).to_have_count(0)


@DESKTOP_AND_PHONE
async def test_rated_game_shows_place_and_rating_change(site, device, locale):
    visitor, user, opponent, ladder = await start_rated_wait(site, device, locale)
    await visitor.check_screen("waiting-rated")
    await enter_ladder(site, opponent, ladder)
    game = await get_player_game(site, user, opponent, match_id=await wait_for_match_id(visitor))
    await expect(visitor(".rated")).to_be_visible()
    await visitor.check_screen("table-rated")
    await play_to_end(game, loser=opponent)
    seat_result = await get_seat_result(game, user)
    await expect(visitor(".outcome > strong")).to_have_text(
        re.compile("^1(st|re) place (of|sur) 2$")
    )
    await expect(visitor(".outcome .rating b")).to_have_text(str(round(seat_result.after.value)))
    await expect(visitor(".outcome .change")).to_have_text(
        f"+{round(seat_result.after.value) - 1500}"
    )
    await visitor.check_screen("outcome")
    await visitor.press(".afterwards .primary")
    await expect(visitor(WAITING)).to_be_visible()


@DESKTOP_AND_PHONE
async def test_resignation_ranks_last(site, device, locale):
    visitor, *_ = await start_rated_wait(site, device, locale, max_wait={"seconds": 2})
    await resign(visitor)
    await expect(visitor(".outcome > strong")).to_have_text(re.compile("^2(nd|e) place"))
    await expect(visitor(".outcome .change.down")).to_be_visible()


async def test_resigned_game_does_not_block_next_pairing(site):
    visitor, _, opponent, ladder = await start_rated_wait(site, time_limit={"seconds": 3600})
    await enter_ladder(site, opponent, ladder)
    await resign(visitor)
    await visitor.navigate(f"/#/rated/{ladder}")
    ticket = await (await enter_ladder(site, await register_player(site, "Ota"), ladder)).next(
        "ticket"
    )
    assert await wait_for_match_id(visitor) == ticket.match.id


@pytest.mark.parametrize("exit_method", ["button", "back"])
async def test_leaving_cancels_pairing(site, exit_method):
    visitor, user, opponent, ladder = await start_rated_wait(site)
    async with visitor.page.expect_response("**/LeaveLadder"):
        await (
            visitor.press_once("[data-stop]") if exit_method == "button" else visitor.page.go_back()
        )
    await expect(visitor(".doors" if exit_method == "button" else ".standings")).to_be_visible()
    third_user = await register_player(site, "Ota")
    stream = await enter_ladder(site, opponent, ladder)
    await enter_ladder(site, third_user, ladder)
    seats = (await stream.next("ticket")).match.seats
    assert {seat.player_id for seat in seats} == {opponent.id, third_user.id}
    assert not (await site.api.call("ListMyMatches", "", build_player_metadata(user.key))).tickets


@pytest.mark.parametrize("exit_method", ["button", "back"])
async def test_match_paired_while_leaving_is_opened(site, exit_method):
    visitor, _, opponent, ladder = await start_rated_wait(site)
    await visitor.page.route("**/LeaveLadder", lambda _: None)  # The request stays pending.
    async with visitor.page.expect_request("**/LeaveLadder"):
        await (
            visitor.press_once("[data-stop]") if exit_method == "button" else visitor.page.go_back()
        )
    ticket = await (await enter_ladder(site, opponent, ladder)).next("ticket")
    assert await wait_for_match_id(visitor) == ticket.match.id
    await expect(visitor(".screen")).to_be_visible()


async def test_ladder_wait_resumes_after_failure_and_yields_to_another_tab(site):
    visitor, _, opponent, ladder = await start_rated_wait(site)
    second = await visitor.open_tab()
    await second.navigate(f"/#/rated/{ladder}")
    await expect(visitor(".problem")).to_contain_text("somewhere else")
    await visitor.check_screen()
    await visitor.page.close()

    await expect(second(WAITING)).to_be_visible()
    await second.page.route("**/EnterLadder", lambda route: route.abort())
    await second.page.evaluate("stop()")  # Aborts the open stream.
    await expect(second(".offline")).to_be_visible()
    stream = await enter_ladder(site, opponent, ladder)
    await second.page.unroute("**/EnterLadder")
    assert await wait_for_match_id(second) == (await stream.next("ticket")).match.id
