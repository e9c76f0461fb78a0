"""Players and ladders that are set up through the API, and browsers that are signed in."""

import asyncio
import json
import secrets
from dataclasses import dataclass

from tests.server.games import Game, build_player_metadata, generate_token
from tests.web.browser import TIMEOUT_MS, run_concurrently

MARKUP = "<i>&amp;"
SHORT_RULES = "\n[rules]\ncycles = 1\nmanoeuvre_pawns = 1\n"


@dataclass
class RegisteredPlayer:
    id: str
    name: str
    key: str


def generate_unique_name(prefix):
    """Return a name that is unique on the shared server, with markup that must be escaped."""
    return f"{prefix} {MARKUP}{secrets.token_hex(2)}"


async def register_player(site, prefix, owner=None, **fields):
    metadata = owner and build_player_metadata(owner.key)
    response = await site.api.call(
        "RegisterPlayer", "", metadata, name=generate_unique_name(prefix), **fields
    )
    return RegisteredPlayer(response.player.id, response.player.name, response.key)


async def open_signed_in(site, player, *device):
    visitor = await site.visitor(*device)
    await visitor.navigate("/licenses.txt")
    script = "(value) => localStorage.setItem('diktat.player', value)"
    await visitor.page.evaluate(script, json.dumps(vars(player)))
    return visitor


async def create_league_id(site, owner, **fields):
    return (await create_league(site, owner, **fields)).ladder.id


async def create_league(site, owner, **fields):
    """Create a league of two-seat, one-turn matches. House bots play only with `max_wait`."""
    toml = (await site.api.call("GetPack", id="prague")).toml + SHORT_RULES
    fields = {"table_size": 2, "max_wait": {"seconds": 600}, "pack_toml": toml, **fields}
    name = {"ladder_id": f"club-{secrets.token_hex(3)}", "name": f"Club {MARKUP}"}
    return await site.api.call(
        "CreateLadder", "", build_player_metadata(owner.key), **name, **fields
    )


async def enter_ladder(site, player, ladder, **fields):
    entry_fields = {"ladder_id": ladder, "max_matches": 1, "request_id": generate_token()}
    return await site.api.open(
        "EnterLadder", "", build_player_metadata(player.key), **entry_fields, **fields
    )


async def get_player_game(site, *players, match_id):
    game = Game(site.api, match_id)
    for player in players:
        response = await site.api.call("ListMyMatches", "", build_player_metadata(player.key))
        game.tokens |= {t.seat: t.seat_token for t in response.tickets if t.match.id == match_id}
    return game


async def play_to_end(game, loser):
    """Resign for `loser`, to prevent a draw, and play the other seats' default actions."""
    (seat,) = [seat.seat for seat in (await game.get_info()).seats if seat.player_id == loser.id]
    await game.call("Resign", seat)
    async with asyncio.timeout(TIMEOUT_MS / 1000):
        while waiting := (await game.get_update()).view.waiting:
            if waiting[0] == seat:
                await asyncio.sleep(0.02)
                continue
            prompt = (await game.get_update(waiting[0])).prompt
            await game.act(waiting[0], prompt.choices.default_action, prompt_id=prompt.id)


async def play_rated_game(site, ladder, *players, **fields):
    """Play a match on `ladder` until it is rated. The last of `players` loses."""
    streams = [await enter_ladder(site, player, ladder, **fields) for player in players]
    tickets = await run_concurrently(*[stream.next("ticket") for stream in streams])
    game = Game(site.api, tickets[0].match.id, tokens={t.seat: t.seat_token for t in tickets})
    await play_to_end(game, players[-1])
    await game.call("GetResult")
    return game


async def get_seat_result(game, player):
    result = (await game.call("GetResult")).result
    return next(seat for seat in result.seats if seat.player_id == player.id)
