"""A ladder on real servers that are killed while its bots play."""

import asyncio
import time
from collections import Counter
from contextlib import ExitStack
from random import Random

import pytest

from diktat_server import rebuild_ratings
from tests.server.games import Game, build_player_metadata
from tests.server.harness import ADMIN_TOKEN
from tests.server.players.player_clients import SHORT_PACK
from tests.support.ports import GrpcClient, RpcFailure, capture_rpc_result
from tests.support.servers import ServerProcess
from tests.support.waiting import wait_until_async

# The players make one table, so that no match waits on a slow house bot.
PLAYER_COUNT, MATCHES_PER_PLAYER, KILL_COUNT = 3, 24, 5


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.tools)])
def servers(request, tmp_path):
    shared = request.param == "postgres"
    store = request.getfixturevalue("url") if shared else tmp_path / "diktat.db"
    flags = ("--admin-token", ADMIN_TOKEN, "--keep-finished", "30s")
    with ExitStack() as stack:
        yield [stack.enter_context(ServerProcess(store, *flags)) for _ in range(1 + shared)]


class FailoverClient:
    """Sends each attempt to a random server, like a client that fails over."""

    def __init__(self, servers, rng):
        self._servers, self._rng = servers, rng

    async def attempt(self, operation):
        while True:
            async with GrpcClient(self._rng.choice(self._servers).address) as client:
                result = await capture_rpc_result(operation(client))
            if not isinstance(result, RpcFailure):
                return result
            assert result.status in ("UNAVAILABLE", "UNKNOWN") or result.reason == "STALE_PROMPT"
            await asyncio.sleep(0.1)


async def play_seat(client, ticket):
    game = Game(client, ticket.match.id, tokens={ticket.seat: ticket.seat_token})
    stream = await game.watch(ticket.seat)
    while not stream.ended:
        if (prompt := (await game.get_update(ticket.seat)).prompt).id:
            await game.act(ticket.seat, prompt.choices.default_action, prompt_id=prompt.id)
        await stream.read()


async def play_ladder(failover_client, key, played_tickets):
    """Play the ladder as the player with `key`, and return the match ids."""
    games, cursor = {}, ""

    async def play(ticket):
        await failover_client.attempt(lambda client: play_seat(client, ticket))
        played_tickets.append(ticket)

    async def read_tickets(client):
        nonlocal cursor
        entry = {"request_id": "1", "at_once": 4, "max_matches": MATCHES_PER_PLAYER}
        stream = await client.open(
            "EnterLadder",
            "",
            build_player_metadata(key),
            ladder_id="trio",
            after_cursor=cursor,
            **entry,
        )
        while not stream.ended:
            cursor = stream.items[-1].cursor
            for ticket in stream.all("ticket"):
                if ticket.match.id not in games:
                    games[ticket.match.id] = asyncio.create_task(play(ticket))
            await stream.read()

    await failover_client.attempt(read_tickets)
    await asyncio.gather(*games.values())
    return list(games)


async def test_each_match_is_rated_once_under_sigkills_and_rebuild_agrees(servers):
    rng, played_tickets = Random(15), []
    failover_client = FailoverClient(servers, rng)
    async with GrpcClient(servers[0].address) as client:
        ladder = {"pack_toml": SHORT_PACK, "table_size": 3, "max_wait": {"seconds": 600}}
        await client.call("CreateLadder", ADMIN_TOKEN, ladder_id="trio", **ladder)
        players = [
            await client.call("RegisterPlayer", name=f"bot {n}") for n in range(PLAYER_COUNT)
        ]
    playing = asyncio.gather(
        *[play_ladder(failover_client, entry.key, played_tickets) for entry in players]
    )
    for kill in range(1, KILL_COUNT + 1):
        await wait_until_async(lambda kill=kill: playing.done() or len(played_tickets) >= 10 * kill)
        await asyncio.to_thread(time.sleep, rng.uniform(0, 0.3))
        await asyncio.to_thread(rng.choice(servers).restart)
    matches = await playing
    assert [len(ids) for ids in matches] == [MATCHES_PER_PLAYER] * PLAYER_COUNT

    async with GrpcClient(servers[0].address) as client:

        async def get_complete_standings():
            response = await client.call("GetStandings", ladder_id="trio")
            games = {entry.player.id: entry.games for entry in response.standings}
            is_complete = all(
                games.get(entry.player.id, 0) >= MATCHES_PER_PLAYER for entry in players
            )
            return is_complete and response

        before = await wait_until_async(get_complete_standings)
        results = (await client.call("ListResults", ladder_id="trio", page_size=100)).results
        assert Counter(r.match_id for r in results) == Counter(
            {id for ids in matches for id in ids}
        )
        assert sum(entry.games for entry in before.standings) == 3 * len(results)
        rebuilt = await asyncio.to_thread(rebuild_ratings, servers[0].store)
        assert (rebuilt["trio"], await get_complete_standings()) == (len(results), before)
