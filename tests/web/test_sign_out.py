"""Signing out and replacing the key, as other tabs and the server see them."""

import json

import pytest
from playwright.async_api import expect

from tests.server.games import build_player_metadata
from tests.support.ports import assert_rpc_error
from tests.web.match_setup import wait_for_match_id
from tests.web.player_setup import open_signed_in, register_player
from tests.web.test_players import KEY_FIELD, confirm_account_action

pytestmark = pytest.mark.tools


async def start_match_in_second_tab(visitor):
    """Return the match's id, the browser's seat token and a second tab that shows the match."""
    await visitor.navigate()
    await visitor.press(".door.primary")
    match_id = await wait_for_match_id(visitor)
    await expect(visitor(".screen")).to_be_visible()
    tab = await visitor.page.context.new_page()
    await tab.goto(visitor.page.url)
    await expect(tab.locator(".screen")).to_be_visible()
    storage = await tab.evaluate("({ ...localStorage })")
    credentials = [
        json.loads(value) for key, value in storage.items() if key.startswith("diktat.pass")
    ]
    [token] = [entry["token"] for entry in credentials if entry.get("seat")]
    await visitor.navigate("/#/me")
    return match_id, token, tab


async def test_sign_out_closes_seats_in_other_tabs_and_revokes_tokens(site):
    player = await register_player(site, "Milena")
    visitor = await open_signed_in(site, player)
    match_id, token, tab = await start_match_in_second_tab(visitor)
    [ticket] = (await site.api.call("ListMyMatches", "", build_player_metadata(player.key))).tickets
    stream = await site.api.open("Watch", token, match_id=match_id)

    await confirm_account_action(visitor, "signOut")

    await expect(tab.locator(".screen")).to_have_count(0)
    await assert_rpc_error(stream.read_to_end(), "TOKEN_INVALID")
    await site.api.call("GetView", ticket.seat_token, match_id=match_id)


async def test_other_tab_continues_after_key_replacement(site):
    player = await register_player(site, "Milena")
    visitor = await open_signed_in(site, player)
    match_id, token, tab = await start_match_in_second_tab(visitor)

    await confirm_account_action(visitor, "replace")
    await expect(visitor(KEY_FIELD)).not_to_have_value(player.key)

    await assert_rpc_error(site.api.call("GetView", token, match_id=match_id), "TOKEN_INVALID")
    new_key = await visitor(KEY_FIELD).input_value()
    [ticket] = (await site.api.call("ListMyMatches", "", build_player_metadata(new_key))).tickets
    await site.api.call("Talk", ticket.seat_token, match_id=match_id, text="After the replacement")
    await tab.bring_to_front()
    await expect(tab.get_by_text("After the replacement").first).to_be_attached()
    await expect(tab.locator(".screen")).to_be_visible()
    await expect(tab.locator("dialog[open]")).to_have_count(0)
