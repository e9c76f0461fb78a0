"""Standings, leagues, and a player's page."""

import re
import secrets

import pytest
from playwright.async_api import expect

from tests.server.games import build_player_metadata
from tests.support.servers import ServerProcess
from tests.web.browser import DESKTOP, DESKTOP_AND_PHONE, PHONE, open_site, run_concurrently
from tests.web.match_setup import wait_for_match_id
from tests.web.player_setup import (
    MARKUP,
    create_league,
    create_league_id,
    enter_ladder,
    generate_unique_name,
    open_signed_in,
    play_rated_game,
    register_player,
)

pytestmark = pytest.mark.tools

ADMIN_TOKEN = "an-admin-token-that-is-long-enough"
ROWS = ".standings tbody tr"


async def test_standings_are_paginated(site):
    user = await register_player(site, "Milena")
    bot = await register_player(site, "Golem", kind="PLAYER_KIND_BOT")
    others = [await register_player(site, "Ota") for _ in range(23)]
    ladder = await create_league_id(site, user, table_size=5)
    players = [user, bot, *others]
    for start_index in range(0, 25, 5):
        await play_rated_game(site, ladder, *players[start_index : start_index + 5])
    rows = (await site.api.call("GetStandings", ladder_id=ladder, page_size=100)).standings
    own_rating = next(row.rating for row in rows if row.player.id == user.id)

    async def check_standings(device, locale, unranked, provisional, house_bot):
        visitor = await open_signed_in(site, user, device, locale)
        await visitor.navigate(f"/#/ladder/{ladder}")
        await expect(visitor("h1")).to_have_text(f"Club {MARKUP}")
        await expect(visitor(ROWS)).to_have_count(25)
        await visitor.check_screen("standings")
        await visitor.press("[data-more]")
        await expect(visitor(f"{ROWS} a")).to_have_text([row.player.name for row in rows])
        await expect(visitor(f"{ROWS} td:first-child")).to_have_text(
            [f"\N{EN DASH}{unranked}"] * 29
        )
        await expect(visitor("[data-more]")).to_have_count(0)
        rating_text = f"{round(own_rating.value)} ± {round(own_rating.uncertainty)}{provisional}"
        await expect(visitor(".mine td")).to_have_text([f"\N{EN DASH}{unranked}", rating_text, "1"])
        await expect(visitor(ROWS, has_text=bot.name).locator(".chip")).to_have_text("bot")
        await expect(visitor(f"{ROWS} .chip", has_text=house_bot)).to_have_count(4)
        await expect(visitor(".rating-summary strong")).to_be_empty()  # No house bot has played.

    await run_concurrently(
        check_standings(DESKTOP, "en-GB", "no rank", "provisional", "house"),
        check_standings(PHONE, "fr-FR", "sans rang", "provisoire", "maison"),
    )


@DESKTOP_AND_PHONE
async def test_league_invitation_link_admits_new_player(site, device, locale):
    opponent, tag = await register_player(site, "Karel"), secrets.token_hex(3)
    owner = await open_signed_in(site, opponent, device, locale)
    await owner.navigate("/#/ladders")
    await expect(owner(".tables li").first).to_contain_text("main")
    await owner.check_screen("ladders")
    await owner.press("a[href='#/league']")
    await owner("[name=league-name]").fill(f"Žižkov <b> {tag}")
    await owner("[name=seats]").select_option("2")
    for id, day, error_pattern in (
        ("?", "", "32"),
        ("", "2020-01-01", "today|aujourd"),
        ("main", "", ""),
    ):
        await owner("[name=league-id]").fill(id)
        await owner("[name=last-day]").fill(day)
        await owner.press("form .primary")
        await expect(owner(".problem")).to_contain_text(
            re.compile(error_pattern or "Another|autre ligue")
        )
    await owner.check_screen("new-league")
    await owner("[name=league-id]").fill("")
    await owner("[name=last-day]").fill("2999-01-01")
    await owner.press("form .primary")
    await expect(owner("h1")).to_have_text(f"Žižkov <b> {tag}")
    await owner.navigate(f"/#/ladder/zizkov-b-{tag}")
    link = await owner("[name=invitation]").input_value()
    ladder = (await site.api.call("GetLadder", ladder_id=f"zizkov-b-{tag}")).ladder
    assert (ladder.house_bots, ladder.public_records) == (False, False)
    await owner.check_screen("league")

    guest = await site.visitor(device, locale)
    await guest.navigate(link.partition("?")[0])
    await guest.press(".panel > .primary")
    await guest("[name=new-name]").fill(generate_unique_name("Milena"))
    await guest.press(".register .primary")
    await guest.press(".panel > a.primary")
    await expect(guest(".problem")).to_contain_text("invitation")
    await guest.navigate(link)
    await guest.press(".panel > a.primary")
    await expect(guest("[data-wait=waiting]")).to_be_visible()
    ticket = await (await enter_ladder(site, opponent, f"zizkov-b-{tag}")).next("ticket")
    assert await wait_for_match_id(guest) == ticket.match.id


async def test_league_form_sets_house_bots_and_max_wait(site):
    owner, ladder_id = (
        await open_signed_in(site, await register_player(site, "Karel")),
        secrets.token_hex(4),
    )
    await owner.navigate("/#/league")
    await owner("[name=league-id]").fill(ladder_id)
    await expect(owner("[name=house-bots]")).not_to_be_checked()
    await owner("[name=invited]").uncheck()
    await expect(owner("[name=house-bots]")).to_be_checked()
    await owner("[name=max-wait]").select_option("120")
    await owner.press("form .primary")
    await expect(owner("h1")).to_have_text(ladder_id)
    ladder = (await site.api.call("GetLadder", ladder_id=ladder_id)).ladder
    assert (ladder.house_bots, ladder.max_wait.seconds, ladder.public_records) == (True, 120, True)


@DESKTOP_AND_PHONE
async def test_private_replay_is_members_only_until_owner_publishes_it(site, device, locale):
    opponent, user = await register_player(site, "Karel"), await register_player(site, "Milena")
    third_user = await register_player(site, "Ota")
    invitation = (response := await create_league(site, opponent, by_invitation=True)).invitation
    game = await play_rated_game(site, response.ladder.id, user, third_user, invitation=invitation)
    owner, non_member = (
        await open_signed_in(site, opponent, device, locale),
        await site.visitor(device, locale),
    )
    for visitor in (owner, non_member):
        await visitor.navigate(f"/#/replay/{game.id}")
    await expect(owner(".table")).to_be_visible()
    await expect(non_member(".problem")).to_contain_text(re.compile("members|membres"))
    await owner.navigate(f"/#/match/{game.id}")
    async with owner.page.expect_download():
        await owner(".afterwards button").last.click()

    await owner.navigate(f"/#/ladder/{response.ladder.id}")
    await owner("[name=public-records]").check()
    await owner.press(".league-settings button")
    await expect(owner(".league-settings [role=status]")).not_to_be_empty()
    await owner.check_screen("league-settings")
    await non_member.page.reload()
    await expect(non_member(".table")).to_be_visible()


async def test_profile_and_outcome_show_voided_aborted_and_deleted_matches(tmp_path, chromium):
    with ServerProcess(tmp_path / "diktat.db", "--admin-token", ADMIN_TOKEN) as server:
        async with open_site(server, chromium) as site:
            user, opponent = (
                await register_player(site, "Milena"),
                await register_player(site, "Karel"),
            )
            await register_player(site, "Golem", user, kind="PLAYER_KIND_BOT")
            ladder = await create_league_id(site, user)
            won, lost = (user, opponent), (opponent, user)
            orders = won, won, lost, won, won
            voided, erased, *_, last = [
                await play_rated_game(site, ladder, *order) for order in orders
            ]
            await site.api.call("VoidMatch", ADMIN_TOKEN, match_id=voided.id)
            await site.api.call("DeleteMatch", ADMIN_TOKEN, match_id=erased.id)

            player = await open_signed_in(site, user)
            await player.navigate(f"/#/rated/{ladder}")
            await enter_ladder(site, opponent, ladder)
            await site.api.call("AbortMatch", ADMIN_TOKEN, match_id=await wait_for_match_id(player))
            await expect(player(".outcome")).to_contain_text("the operator stopped the match")
            await player.navigate(f"/#/match/{voided.id}")
            await expect(player(".outcome")).to_contain_text("the operator voided the match")

            await site.api.call("DeletePlayer", "", build_player_metadata(opponent.key))
            (own,) = (await site.api.call("GetPlayer", player=user.id)).standings
            for device, locale, chart, deleted_match_text, deleted_player_text in (
                (DESKTOP, "en-GB", "From 1500 to {} in 4", "no longer kept", "a deleted player"),
                (PHONE, "fr-FR", "De 1500 à {} en 4", "effacée", "un joueur supprimé"),
            ):
                visitor = await site.visitor(device, locale)
                await visitor.navigate(f"/#/player/{user.id}")
                await expect(visitor("h1")).to_have_text(user.name)
                name = re.compile(chart.format(round(own.rating.value)))
                await expect(visitor(".chart > svg")).to_have_accessible_name(name)
                await expect(visitor(".chart circle")).to_have_count(5)
                games = [str(faction.games) for faction in own.factions]
                await expect(visitor(".by-faction td:nth-child(2)")).to_have_text(games)
                await expect(visitor(".history li", has_text=deleted_player_text)).to_have_count(6)
                await expect(visitor(".history li > div")).to_contain_text(deleted_match_text)
                await visitor.check_screen("player")
                await visitor.press(f".history a[href*='{last.id}']")
                await expect(visitor(".table")).to_be_visible()
                for other, title in ((opponent.id, "deleted|supprimé"), ("search", "search")):
                    await visitor.navigate(f"/#/player/{other}")
                    await expect(visitor("h1")).to_have_text(re.compile(title))
                    await visitor.check_screen()
