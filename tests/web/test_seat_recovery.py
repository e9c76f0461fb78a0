"""A player can always return to their seat, and is notified of changes to it."""

import re

import pytest
from playwright.async_api import expect

from tests.support.servers import ServerProcess
from tests.web.browser import ACTIVE_PROMPT, DESKTOP_AND_PHONE, GAME_OVER_PANEL, open_site
from tests.web.match_setup import (
    FIRST_SEAT,
    SECOND_SEAT,
    THIRD_SEAT,
    build_link,
    create_finished_match,
    create_lobby,
    create_running_match,
    open_match_as,
    store_token,
    wait_for_match_id,
)

pytestmark = pytest.mark.tools

REMATCH = ".afterwards .primary"
DISPATCH_VISIBILITY_SCRIPT = "document.dispatchEvent(new Event('visibilitychange'))"


async def test_rematch_needs_api_key_to_create_but_not_to_join(tmp_path):
    key = "a-key-that-is-long-enough-for-the-server"
    with ServerProcess(tmp_path / "diktat.db", "--api-key", key) as server:
        async with open_site(server) as site:
            game = await create_finished_match(site, metadata={"diktat-api-key": key})
            user, opponent = (
                await open_match_as(site, game, FIRST_SEAT),
                await open_match_as(site, game, SECOND_SEAT),
            )
            await user.press_once(REMATCH)
            await expect(user(".problem")).to_contain_text("valid access key")
            await user("[name=key]").fill(key)
            await user.check_screen()
            await user.press_once(REMATCH)
            await expect(opponent(".afterwards")).to_contain_text("Milena wants a rematch.")
            await opponent.press_once(REMATCH)
            await expect(user(ACTIVE_PROMPT)).to_be_visible()


@DESKTOP_AND_PHONE
async def test_pending_rematch_is_announced_and_seat_is_recovered(site, device, locale):
    game = await create_finished_match(site)
    user, opponent = (
        await open_match_as(site, game, FIRST_SEAT),
        await open_match_as(site, game, SECOND_SEAT, device, locale),
    )
    await opponent(GAME_OVER_PANEL).wait_for()
    initial_box = await opponent(REMATCH).bounding_box()
    await user.press_once(REMATCH)
    await expect(user(".seats .empty")).to_have_count(1)
    rematch = await wait_for_match_id(user)
    await user.page.go_back()
    await user.press_once(REMATCH)
    await expect(user(".seats .standing")).to_have_text("you")
    assert await wait_for_match_id(user) == rematch

    await expect(opponent(".afterwards .notice")).to_have_text(re.compile(r"^Milena .* \d:\d\d$"))
    await expect(opponent.page).to_have_title(re.compile("^● .*(rematch|revanche)"))
    assert await opponent(REMATCH).bounding_box() == initial_box
    await opponent.check_screen("rematch")
    await opponent.navigate(build_link(game, "replay"))
    await expect(opponent(".notice")).to_contain_text("Milena")
    await opponent.check_screen("rematch-replay")
    await opponent.navigate()
    await opponent.press_once(".own .calls a")
    await opponent.press_once(REMATCH)
    await expect(user(ACTIVE_PROMPT)).to_be_visible()


async def test_rematch_started_without_this_browser_is_disabled(site):
    game = await create_finished_match(site)
    for seat in (FIRST_SEAT, SECOND_SEAT):
        await game.call("Rematch", seat)
    opponent = await open_match_as(site, game, SECOND_SEAT)
    await expect(opponent(GAME_OVER_PANEL)).to_contain_text("It is too late to join the rematch.")
    await expect(opponent(REMATCH)).to_be_disabled()


@DESKTOP_AND_PHONE
async def test_own_match_list_keeps_open_matches_and_shows_turn(site, device, locale):
    user = await site.visitor(device, locale)
    running_match = await create_running_match(site, time_limit={"seconds": 86_400})
    await store_token(user, running_match, FIRST_SEAT)
    for _ in range(4):
        await store_token(user, await create_finished_match(site), FIRST_SEAT)
        closed = await create_lobby(site, FIRST_SEAT)
        await closed.call("CancelMatch", "host")
        await store_token(user, closed, FIRST_SEAT)
    await store_token(
        user, await create_lobby(site, FIRST_SEAT, THIRD_SEAT, name="Café Slavia"), FIRST_SEAT
    )
    await user.navigate()

    title, own_turn_text, opponent_turn_text = {
        "en-GB": ("Against Karel", "Your move", "Waiting for Karel"),
        "fr-FR": ("Contre Karel", "À vous de jouer", "On attend Karel"),
    }[locale]
    await expect(user(".own strong")).to_have_text(["Café Slavia", *[title] * 4])
    row = user(f".own a[href*='{running_match.id}'] .hint")
    await expect(row).to_have_text(re.compile(rf"^{own_turn_text} · .*\d.*\d:\d\d"))
    await user.check_screen("tables")
    await running_match.act(FIRST_SEAT, f"first {SECOND_SEAT}")
    await user.page.evaluate(DISPATCH_VISIBILITY_SCRIPT)
    await expect(row).to_contain_text(opponent_turn_text)
    await user.press_once(".own button")
    await expect(user(".own li")).to_have_count(6)


async def test_full_storage_evicts_finished_match_before_running_match(site):
    running_match, user = await create_running_match(site), await site.visitor()
    await store_token(user, running_match, FIRST_SEAT)
    await user.page.evaluate("""() => {
        for (let n = 0; n < 99; n++) {
            const pass = {matchId: `m${n}`, seat: 'a', token: 't', time: 1e9 + n, ended: 'closed'};
            localStorage.setItem(`diktat.pass.m${n}.a`, JSON.stringify(pass));
        }
    }""")
    await user.open_table(2)
    await user.navigate()
    await expect(user(".own strong")).to_have_text(["A table in the city", "Against Karel"])


async def test_invitation_in_new_tab_resumes_seat(site):
    game, first = await create_lobby(site, SECOND_SEAT), await site.visitor()
    early = await first.open_tab()
    for tab in (early, first):
        await tab.navigate(build_link(game))
        await tab("form").wait_for()
    await first.take_seat(FIRST_SEAT, "Milena")
    late = await first.open_tab()
    await late.navigate(build_link(game))
    await expect(late(".seats li", has_text="Milena")).to_contain_text("you")
    await game.call("StartMatch", "host")
    for tab in (first, early, late):
        await expect(tab(f".cabal[data-seat={FIRST_SEAT}] .standing")).to_have_text("you")


@DESKTOP_AND_PHONE
async def test_host_confirms_before_starting_unseated_or_closing(site, device, locale):
    game = await create_lobby(site, SECOND_SEAT, THIRD_SEAT)
    host = await open_match_as(site, game, "host", device, locale)
    await host.press_once(".panel > .buttons button:last-child")
    await expect(host("dialog")).to_contain_text(re.compile("Karel (and|et) Ota"))
    await host.check_screen("close")
    await host.press_once("dialog .buttons button")
    await host.press_once(".panel > .buttons button")
    await expect(host("dialog")).to_contain_text(re.compile("only watch|que la regarder"))
    await host.check_screen("unseated")
    assert await game.get_state() == "lobby"
    await host.press_once("dialog .danger")
    await expect(host(".table")).to_be_visible()


@DESKTOP_AND_PHONE
async def test_selected_faction_is_not_substituted_when_taken(site, device, locale):
    game, guest = await create_lobby(site), await site.visitor(device, locale)
    await guest.navigate(build_link(game))
    await guest.press_once(f"[name=faction][value={SECOND_SEAT}]")
    initial_box = await guest("form .primary").bounding_box()
    await game.join(SECOND_SEAT, name="Karel")
    await expect(guest("form .problem")).to_contain_text("Polisec")
    await expect(guest("[name=faction]:checked")).to_have_count(0)
    assert await guest("form .primary").bounding_box() == initial_box
    await guest.press_once("form .primary")
    await guest.check_screen("taken")
    await guest.take_seat(THIRD_SEAT)
    assert [seat.seat for seat in (await game.get_info()).seats] == [SECOND_SEAT, THIRD_SEAT]


@DESKTOP_AND_PHONE
async def test_removed_player_is_notified_but_leaving_player_is_not(site, device, locale):
    game = await create_lobby(site, SECOND_SEAT, THIRD_SEAT)
    opponent, third_user = (
        await open_match_as(site, game, SECOND_SEAT, device, locale),
        await open_match_as(site, game, THIRD_SEAT),
    )
    await opponent(".seats").wait_for()
    await game.call("LeaveMatch", "host", seat=SECOND_SEAT)
    await expect(opponent("dialog")).to_contain_text(re.compile("host has removed|hôte a libéré"))
    await opponent("form").wait_for()
    await opponent.check_screen("removed")

    await third_user.press_once(third_user.button("Leave my seat"))
    await expect(third_user(".seats .empty")).to_have_count(3)
    await expect(third_user("form")).to_be_visible()
    await expect(third_user("dialog")).to_have_count(0)


async def test_player_removed_while_offline_is_notified_on_home_page(site):
    game, opponent = await create_lobby(site, SECOND_SEAT), await site.visitor()
    await store_token(opponent, game, SECOND_SEAT)
    await game.call("LeaveMatch", "host", seat=SECOND_SEAT)
    await opponent.navigate()
    await expect(opponent(".own")).to_contain_text("A host has removed you")
