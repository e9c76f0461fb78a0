"""Player accounts, their keys, and their seats across devices."""

import re

import pytest
from playwright.async_api import expect

from tests.server.games import SHORT_GAME_RULES, Game, build_player_metadata
from tests.support.ports import assert_rpc_error
from tests.support.servers import ServerProcess
from tests.web.browser import DESKTOP_AND_PHONE, open_site
from tests.web.match_setup import (
    FIRST_SEAT,
    SECOND_SEAT,
    THIRD_SEAT,
    build_link,
    create_lobby,
    wait_for_match_id,
)
from tests.web.player_setup import generate_unique_name, open_signed_in, register_player

pytestmark = pytest.mark.tools

KEY_FIELD = "[name=player-key]"


async def get_player_by_key(site, key):
    return (await site.api.call("GetPlayer", "", build_player_metadata(key))).player


async def submit_name(visitor, name):
    await visitor("[name=new-name]").fill(name)
    await visitor.press(".register .primary")


async def sign_in(visitor, key):
    await visitor("[name=my-key]").fill(key)
    await visitor.press(".sign-in button")


async def confirm_account_action(visitor, action):
    await visitor.press(f"[data-account={action}]")
    await visitor.check_screen(f"account-{action}")
    await visitor.press("dialog .danger")


@DESKTOP_AND_PHONE
async def test_account_lifecycle_from_registration_to_deletion(site, device, locale):
    visitor = await site.visitor(device, locale, permissions=["clipboard-read"])
    taken, name = await register_player(site, "Karel"), generate_unique_name("Milena")
    await visitor.navigate()
    await visitor.press(".links a[href='#/me']")
    await submit_name(visitor, taken.name.upper())
    await expect(visitor(".register .problem")).to_contain_text(re.compile("taken|pris"))
    await expect(visitor("[name=new-name]")).to_have_value(taken.name.upper())
    await visitor.check_screen("pick-a-name")

    await submit_name(visitor, name)
    await expect(visitor("h1")).to_have_text(name)
    await expect(visitor("h1")).to_be_focused()
    await expect(visitor(".key")).to_contain_text(re.compile("only way back|seul moyen"))
    await visitor.press(".key button")
    await expect(visitor(".key .icon-check")).to_be_visible()
    first = await visitor.page.evaluate("navigator.clipboard.readText()")
    assert (await get_player_by_key(site, first)).name == name
    await visitor.check_screen("account")

    await confirm_account_action(visitor, "replace")
    await expect(visitor(KEY_FIELD)).not_to_have_value(first)
    second = await visitor(KEY_FIELD).input_value()
    await confirm_account_action(visitor, "signOut")
    for invalid_key, error_pattern in (
        (first[:9], "whole key|incomplète"),
        (first, "replaced|remplac"),
    ):
        await sign_in(visitor, invalid_key)
        await expect(visitor(".sign-in .problem")).to_contain_text(re.compile(error_pattern))
    await sign_in(visitor, f" {second} ")
    await expect(visitor("h1")).to_have_text(name)
    await expect(visitor(KEY_FIELD)).to_be_hidden()

    await confirm_account_action(visitor, "delete")
    await expect(visitor(".register")).to_be_visible()
    await assert_rpc_error(get_player_by_key(site, second), "PLAYER_KEY_INVALID")


async def test_lost_response_does_not_lock_player_out(site):
    async def drop_response(route):
        await route.fetch()
        await route.abort()

    async def submit_with_lost_response(method, press):
        await visitor.page.route(f"**/{method}", drop_response)
        async with visitor.page.expect_event("requestfailed", lambda r: r.url.endswith(method)):
            await press
        await visitor.page.reload()
        await visitor.page.unroute_all(behavior="ignoreErrors")

    visitor, name = await site.visitor(), generate_unique_name("Milena")
    await visitor.navigate("/#/me")
    await submit_with_lost_response("RegisterPlayer", submit_name(visitor, name))
    await expect(visitor("[name=new-name]")).to_have_value(name)
    await visitor.press(".register .primary")
    first = await visitor(KEY_FIELD).input_value()
    await submit_with_lost_response("ReplacePlayerKey", confirm_account_action(visitor, "replace"))
    await expect(visitor(KEY_FIELD)).not_to_have_value(first)
    assert (await get_player_by_key(site, await visitor(KEY_FIELD).input_value())).name == name


async def test_key_replaced_elsewhere_is_reported_and_can_be_reentered(site):
    user = await register_player(site, "Milena")
    visitor = await open_signed_in(site, user)
    key = (await site.api.call("ReplacePlayerKey", "", build_player_metadata(user.key))).key
    await visitor.navigate()
    await expect(visitor(".own .problem")).to_contain_text("It may have been replaced")
    await visitor.press(".playing-as a")
    await sign_in(visitor, key)
    await expect(visitor(".sign-in, .problem")).to_have_count(0)


async def test_registration_handles_api_key_and_closed_registration(tmp_path, chromium):
    key = "a-key-that-is-long-enough-for-the-server"
    with ServerProcess(tmp_path / "diktat.db", "--api-key", key) as server:
        async with open_site(server, chromium) as site:
            visitor = await site.visitor()
            await visitor.navigate("/#/me")
            await submit_name(visitor, "Milena")
            await expect(visitor(".register .problem")).to_contain_text("valid access key")
            await visitor("[name=key]").fill(key)
            await visitor.press(".register .primary")
            player_key = await visitor(KEY_FIELD).input_value()

            server.flags = ["--registration", "closed"]
            server.restart()
            other_device = await site.visitor()
            await other_device.navigate("/#/me")
            await expect(other_device(".notice")).to_contain_text("takes no new names")
            await other_device.check_screen()
            await sign_in(other_device, player_key)
            await expect(other_device("h1")).to_have_text("Milena")


@DESKTOP_AND_PHONE
async def test_seat_is_available_on_another_device(site, device, locale):
    user = await register_player(site, "Milena")
    first_device, second_device = [
        await open_signed_in(site, user, device, locale) for _ in range(2)
    ]
    await first_device.navigate()
    await expect(first_device(".playing-as")).to_contain_text(user.name)
    await first_device.check_screen("home-signed-in")
    await first_device.press(".door.primary")
    match_id = await wait_for_match_id(first_device)

    await second_device.navigate()
    await second_device.press(f".own a[href*='{match_id}']")
    await expect(second_device(".screen")).to_be_visible()
    await second_device.navigate("/#/me")
    await confirm_account_action(second_device, "signOut")
    storage_keys = await second_device.page.evaluate("Object.keys(localStorage)")
    assert [
        entry for entry in storage_keys if entry.startswith(("diktat.pass", "diktat.player"))
    ] == []


async def test_private_match_and_replay_open_for_participant_without_invitation(site):
    user = await register_player(site, "Milena")
    game = await create_lobby(
        site, SECOND_SEAT, size=2, start_when_full=True, rule_options=SHORT_GAME_RULES
    )
    await game.join(FIRST_SEAT, user.key)
    visitor = await open_signed_in(site, user)
    await visitor.navigate(f"/#/match/{game.id}")
    await expect(visitor(f".cabal[data-seat={FIRST_SEAT}] .standing")).to_have_text("you")
    await game.finish()
    other_device = await open_signed_in(site, user)
    await other_device.navigate(f"/#/player/{user.id}")
    await other_device.press(f".history a[href*='{game.id}']")
    await expect(other_device(".table")).to_be_visible()


async def test_only_registered_name_links_to_profile(site):
    user = await register_player(site, "Milena")
    game = await Game.create_lobby(site.api, 4, pack_id="prague", unlisted=True)
    await game.join(SECOND_SEAT, name=user.name)
    visitor = await open_signed_in(site, user)
    await visitor.navigate(build_link(game))
    await visitor(f"[name=faction][value={FIRST_SEAT}]").check()
    await visitor.press("form .primary")
    await expect(visitor(".player-link")).to_have_count(1)
    await visitor.check_screen("lobby-named")
    await visitor.press("[data-another]")
    await visitor.take_seat(THIRD_SEAT, "A guest")
    players = {seat.seat: seat.player_id for seat in (await game.get_info()).seats}
    assert players == {SECOND_SEAT: "", FIRST_SEAT: user.id, THIRD_SEAT: ""}

    await game.call("StartMatch", "host")
    await expect(visitor(".cabal .player-link")).to_have_count(1)
    async with visitor.page.context.expect_page() as opened:
        await visitor.press(f".cabal[data-seat={FIRST_SEAT}] .player-link")
    await expect((await opened.value).locator("h1")).to_have_text(user.name)
