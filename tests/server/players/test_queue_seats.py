"""The matchmaking queue gives a named player one seat in a match at most."""

import asyncio
from collections import Counter
from dataclasses import replace

import pytest

from diktat_server.hosting.matches.queue_presence import INACTIVITY_TIMEOUT_MS
from tests.server.games import generate_token
from tests.server.players.player_clients import register_player


async def join_queue(player, **fields):
    return (await player.call("JoinQueue", table_size=2, **fields)).ticket


async def test_each_join_gets_its_own_lobby_which_others_then_fill(harness):
    player, opponent = await register_player(harness), await register_player(harness)
    tokens = [generate_token() for _ in range(3)]
    tickets = await asyncio.gather(*[join_queue(player, seat_token=token) for token in tokens])
    match_ids = [ticket.match.id for ticket in tickets]
    assert len(set(match_ids)) == 3
    assert (await join_queue(player, seat_token=tokens[2])).match.id == match_ids[2]

    other_size = await opponent.call("JoinQueue", table_size=3)
    assert other_size.ticket.match.id not in match_ids
    filled = [(await join_queue(opponent)).match for _ in range(3)]
    assert Counter(match.id for match in filled) == Counter(match_ids)
    for match in filled:
        assert {seat.player_id for seat in match.seats} == {player.id, opponent.id}


@pytest.mark.tools
async def test_joins_that_race_on_two_replicas_get_different_lobbies(start_server, url):
    first, second = await start_server(url), await start_server(url)
    player = await register_player(first)
    connections = [player, replace(player, harness=second)] * 3
    replies = await asyncio.gather(*[connection.call("JoinQueue") for connection in connections])
    assert len({reply.ticket.match.id for reply in replies}) == len(connections)


async def test_a_player_who_abandoned_a_seat_returns_to_the_same_lobby(harness):
    player = await register_player(harness)
    first = await join_queue(player)
    await harness.advance_time(INACTIVITY_TIMEOUT_MS / 1000 + 1)
    second = await join_queue(player)
    assert (second.match.id, len(second.match.seats)) == (first.match.id, 1)
