"""Matches that are set up through the API, and browsers that already hold their seats."""

import json
import re
from itertools import count

from playwright.async_api import expect

from tests.server.games import SHORT_GAME_RULES, Game

FIRST_SEAT, SECOND_SEAT, THIRD_SEAT = "coordination", "polisec", "syndicat"
NAMES = {FIRST_SEAT: "Milena", SECOND_SEAT: "Karel", THIRD_SEAT: "Ota"}

_timestamps = count(1)


async def create_lobby(site, *seats, size=3, **settings):
    game = await Game.create_lobby(
        site.api, size, pack_id="prague", **{"unlisted": True, **settings}
    )
    for seat in seats:
        await game.join(seat, name=NAMES[seat])
    return game


async def create_running_match(site, **settings):
    """Start a match of FIRST_SEAT against SECOND_SEAT. FIRST_SEAT has the first prompt."""
    return await create_lobby(
        site, FIRST_SEAT, SECOND_SEAT, size=2, start_when_full=True, **settings
    )


async def create_finished_match(site, **settings):
    return await (
        await create_running_match(site, rule_options=SHORT_GAME_RULES, **settings)
    ).finish()


def build_link(game, page="match"):
    return f"/#/{page}/{game.id}?invitation={game.invitation}"


async def store_token(visitor, game, role):
    """Store the token of `role`, a seat or "host", as the browser's most recent one."""
    seat = {} if role == "host" else {"seat": role}
    details = {"matchId": game.id, "token": game.get_token(role), "invitation": game.invitation}
    storage_key = f"diktat.pass.{game.id}.{seat.get('seat', '')}"
    if not visitor.page.url.startswith(visitor.site.origin):
        await visitor.navigate("/licenses.txt")
    value = json.dumps({**details, **seat, "time": next(_timestamps)})
    await visitor.page.evaluate(
        "([key, value]) => localStorage.setItem(key, value)", [storage_key, value]
    )


async def open_match_as(site, game, role, *device, **options):
    visitor = await site.visitor(*device, **options)
    await store_token(visitor, game, role)
    await visitor.navigate(build_link(game))
    return visitor


async def wait_for_match_id(visitor):
    await expect(visitor.page).to_have_url(re.compile("#/match/"))
    return re.search(r"#/match/(\w+)", visitor.page.url)[1]
