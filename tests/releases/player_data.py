"""Creates the players, the league and the rated matches of a release's store fixture."""

import asyncio
from unittest.mock import patch

from diktat_server.store.base import State
from tests.server.games import SHORT_GAME_RULES, A, B, Game
from tests.server.players.player_clients import SHORT_PACK, build_game_from_tickets, register_player
from tests.support.waiting import wait_until_async

LEAGUE_ID = "club"
DELETED_PLAYER = "Smazaný"
DELETED_WHISPER = "a whisper of the deleted player"


async def play_default_actions(game):
    """Play the default action of each seat in `game.tokens` until the match ends.

    Offers are declined, since they do not expire on a manual clock.
    """
    while await game.get_state() == "running":
        if game.tokens.keys().isdisjoint((await game.get_update()).view.waiting):
            await asyncio.sleep(0.02)
        for seat in game.tokens:
            update = await game.get_update(seat)
            if offers := [offer for offer in update.view.offers if offer.maker != seat]:
                await game.act(seat, f"decline {offers[0].maker}")
            elif update.prompt.id:
                action = update.prompt.choices.default_action
                await game.act(seat, action, prompt_id=update.prompt.id)


async def resign_seat(game, seat):
    """Resign `seat`, and return the game without its token."""
    await game.call("Resign", seat)
    tokens = {other: token for other, token in game.tokens.items() if other != seat}
    return Game(game.port, game.id, tokens=tokens)


async def start_ladder_match(harness, players, ladder_id="main", **fields):
    """Return a new match of `players`, with its tokens in their order."""
    streams = [await player.enter(ladder_id, max_matches=1, **fields) for player in players]
    return build_game_from_tickets(harness, *[await stream.next("ticket") for stream in streams])


async def start_casual_match(harness, players):
    """Return a new unrated match of one turn, with two `players` in seats A and B."""
    game = await Game.create_lobby(
        harness.grpc, 2, rule_options=SHORT_GAME_RULES, start_when_full=True
    )
    for seat, player in zip((A, B), players, strict=True):
        await game.join(seat, player.key)
    return game


async def create_players(harness):
    names = ("Alena", "Bořek", "Ctibor", "Dana", DELETED_PLAYER)
    players = [await register_player(harness, name) for name in names]
    return [*players, await register_player(harness, "alena-bot", owner=players[0])]


async def create_league(owner):
    """Return the invitation of a league with its own pack."""
    settings = {"pack_toml": SHORT_PACK, "table_size": 2, "by_invitation": True}
    response = await owner.call("CreateLadder", ladder_id=LEAGUE_ID, name="Klub", **settings)
    return response.invitation


async def play_finished_matches(harness, players, invitation):
    """Return finished matches by name. Seats forfeit in the order of their tokens."""
    alena, borek, ctibor, dana, deleted_player, bot = players
    games = {}
    for name, forfeit_count in [("tie", 0), ("one_forfeit", 1), ("two_forfeits", 2)]:
        games[name] = game = await start_ladder_match(harness, [dana, ctibor, borek, alena])
        for seat in list(game.tokens)[:forfeit_count]:
            await harness.advance_time(1)
            game = await resign_seat(game, seat)
        await play_default_actions(game)

    fast_bots = ["heuristic", "random", "heuristic"]
    with patch("diktat_server.players.pairing.sample_house_bots", return_value=fast_bots):
        games["house_bots"] = await start_ladder_match(harness, [bot], max_wait={})
    await play_default_actions(games["house_bots"])
    games["league"] = await start_ladder_match(
        harness, [alena, borek], LEAGUE_ID, invitation=invitation
    )
    await play_default_actions(games["league"])

    games["all_forfeit"] = game = await start_ladder_match(harness, [borek, alena], LEAGUE_ID)
    for seat in game.tokens:
        await harness.advance_time(1)
        game = await resign_seat(game, seat)
    await play_default_actions(game)

    games["leader_resigns"] = game = await start_casual_match(harness, [ctibor, dana])
    await game.play(f"{A} first {A}; {A} extend emissary")
    await play_default_actions(await resign_seat(game, A))

    games["deleted_player"] = game = await start_ladder_match(
        harness, [deleted_player, alena, borek, ctibor]
    )
    sender, recipient, *_ = game.tokens
    await game.say(sender, DELETED_WHISPER, to=recipient)
    await game.say(recipient, "Na shledanou")
    await play_default_actions(game)
    await game.call("GetResult")
    await deleted_player.call("DeletePlayer")
    del game.tokens[sender]

    async def is_name_erased():
        return DELETED_PLAYER not in [seat.name for seat in (await game.get_info()).seats]

    await wait_until_async(is_name_erased, "the deleted player's name to be erased")
    return games


async def start_named_matches(harness, players, invitation):
    """Return running matches of named players: one that they joined, and one of the league."""
    alena, borek, ctibor, dana, *_ = players
    joined = await start_casual_match(harness, [alena, borek])
    league = await start_ladder_match(harness, [ctibor, dana], LEAGUE_ID, invitation=invitation)
    return {"named": joined, "league_running": league}


async def wait_for_compaction(harness):
    """Wait until no finished or aborted match has rows in the table `log`."""
    query = "SELECT DISTINCT state FROM matches JOIN log USING (number)"

    async def is_compacted():
        states = {state for (state,) in await harness.store.query(query)}
        return states.isdisjoint({State.FINISHED, State.ABORTED})

    await wait_until_async(is_compacted, "the ended matches to be compacted")


async def count_rated_games(player):
    """Return the player's number of rated matches for each ladder id."""
    standings = (await player.call("GetPlayer")).standings
    return {standing.ladder_id: standing.games for standing in standings}


async def describe_player(player):
    """Return the player's key, and the token that `ListMyMatches` gives for each match id."""
    tickets = (await player.call("ListMyMatches")).tickets
    return {
        "id": player.id,
        "key": player.key,
        "seat_tokens": {ticket.match.id: [ticket.seat, ticket.seat_token] for ticket in tickets},
        "games": await count_rated_games(player),
    }


async def describe_result(game):
    result = (await game.call("GetResult", next(iter(game.tokens)))).result
    fields = ("seat", "name", "player_id", "place", "vp", "pp", "forfeited")
    seats = [
        {field: getattr(seat, field) for field in fields}
        | {"rating_before": seat.before.value, "rating_after": seat.after.value}
        for seat in result.seats
    ]
    return {"ladder_id": result.ladder_id, "rated": result.rated, "seats": seats}
