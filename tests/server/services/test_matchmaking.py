"""The queue, and rematches."""

import asyncio
from collections import Counter

from tests.server.games import SHORT_GAME_RULES, A, B, C, Game, generate_token, get_state_name
from tests.server.harness import EPOCH_MS
from tests.support.ports import assert_rpc_error
from tests.support.waiting import wait_until_async


def build_game_from_ticket(port, ticket):
    return Game(port, ticket.match.id, tokens={ticket.seat: ticket.seat_token})


async def join_queue(harness, size=2, **fields):
    fields = {"pack_id": "fixture", "table_size": size, **fields}
    return (await harness.grpc.call("JoinQueue", **fields)).ticket


def list_house_bots(info):
    return [seat.house_bot for seat in info.seats]


async def test_concurrent_queue_joins_fill_tables_that_start_automatically(harness):
    tickets = await asyncio.gather(*[join_queue(harness, 3) for _ in range(20)])
    tables = Counter(ticket.match.id for ticket in tickets)
    assert sorted(tables.values()) == [2] + [3] * 6
    assert len({(ticket.match.id, ticket.seat) for ticket in tickets}) == 20
    for match_id, players in tables.items():
        info = await Game(harness.grpc, match_id).get_info()
        assert get_state_name(info) == ("running" if players == 3 else "lobby")
        assert info.time_limit.seconds == 60


async def test_queue_groups_only_identical_table_settings(harness):
    requests = [{}, {"size": 3}, {"pack_id": ""}, {"time_limit": {"seconds": 5}}]
    tickets = [await join_queue(harness, **fields) for fields in requests]
    assert len({ticket.match.id for ticket in tickets}) == 4
    assert (await join_queue(harness, max_wait={"seconds": 9})).match.id == tickets[0].match.id
    await assert_rpc_error(join_queue(harness, 6), "INVALID_SETUP")
    await assert_rpc_error(join_queue(harness, time_limit={}), "INVALID_REQUEST")


async def test_house_bots_fill_the_table_after_the_shortest_max_wait(harness):
    await join_queue(harness, 4)
    ticket = await join_queue(harness, 4, max_wait={"seconds": 10})
    assert ticket.match.fill_time.ToMilliseconds() == EPOCH_MS + 10_000
    game = build_game_from_ticket(harness.grpc, ticket)
    await harness.advance_time(9.999)
    assert list_house_bots(await game.get_info()) == ["", ""]
    await harness.restart(game, downtime_seconds=2)
    await wait_until_async(lambda: harness.get_logs("match started"))
    assert list_house_bots(await game.get_info()) == ["", "", "heuristic", "heuristic"]


async def test_join_queue_is_idempotent_and_leaving_cancels_max_wait(harness):
    token = generate_token()
    ticket = await join_queue(harness, seat_token=token, max_wait={"seconds": 1})
    assert await join_queue(harness, seat_token=token) == ticket
    await build_game_from_ticket(harness.grpc, ticket).call("LeaveMatch", ticket.seat)
    await assert_rpc_error(join_queue(harness, seat_token=token), "TOKEN_IN_USE")
    await harness.advance_time(2)

    token = generate_token()
    first, second = await join_queue(harness, seat_token=token), await join_queue(harness)
    assert (list_house_bots(second.match), get_state_name(second.match)) == (["", ""], "running")
    await harness.restart()
    assert await join_queue(harness, seat_token=token) == first


async def test_queue_replaces_a_lobby_that_was_aborted_or_reached_its_change_quota(start_server):
    harness = await start_server(limits={"lobby_changes": 6})
    aborted = await join_queue(harness)
    await harness.call_admin("AbortMatch", match_id=aborted.match.id)
    lobbies = {aborted.match.id}
    for _ in range(4):
        ticket = await join_queue(harness)
        await build_game_from_ticket(harness.grpc, ticket).call("LeaveMatch", ticket.seat)
        lobbies.add(ticket.match.id)
    assert len(lobbies) == 3


async def test_waiting_player_keeps_a_seat_when_others_exhaust_the_change_quota(start_server):
    harness = await start_server(limits={"lobby_changes": 5})
    waiting_ticket = await join_queue(harness, 3)
    for _ in range(3):
        ticket = await join_queue(harness, 3)
        await build_game_from_ticket(harness.grpc, ticket).call("LeaveMatch", ticket.seat)
    await harness.advance_time(30)
    feed = await build_game_from_ticket(harness.grpc, waiting_ticket).watch(waiting_ticket.seat)
    assert (await feed.next("update")).cursor == 1


async def play_finished_match(harness, **settings):
    game = await Game.start(
        harness.grpc,
        (A, B),
        bots={C: "random"},
        rule_options=SHORT_GAME_RULES,
        create={"seed": 1},
        **settings,
    )
    await assert_rpc_error(game.call("Rematch", A), "NOT_OVER")
    for seat in (A, B):
        await game.call("Resign", seat)
    await (await game.watch()).read_to_end()
    return game


async def test_a_rematch_has_the_same_seats_and_settings_and_a_new_deck(harness):
    game = await play_finished_match(harness, name="Friday", time_limit={"seconds": 9})
    old, tokens = await game.get_info(), {A: generate_token(), B: generate_token()}

    def request_rematches():
        return asyncio.gather(*[game.call("Rematch", s, seat_token=t) for s, t in tokens.items()])

    responses = await request_rematches()
    assert await request_rematches() == responses
    assert [response.ticket.seat for response in responses] == [A, B]
    (match_id,) = {response.ticket.match.id for response in responses}
    new = (await harness.grpc.call("GetMatch", tokens[A], match_id=match_id)).match
    assert (new.name, new.rules, new.time_limit) == (old.name, old.rules, old.time_limit)
    assert (get_state_name(new), new.unlisted, new.chosen_deck) == ("running", True, False)
    assert {seat.seat: seat.house_bot for seat in new.seats} == {A: "", B: "", C: "random"}

    await assert_rpc_error(game.call("Rematch", A), "MATCH_FULL")
    await assert_rpc_error(harness.grpc.call("GetView", match_id=match_id), "MATCH_NOT_FOUND")
    for old_token in (game.tokens[A], game.host):
        await assert_rpc_error(
            harness.grpc.call("GetView", old_token, match_id=match_id), "TOKEN_INVALID"
        )


async def test_get_match_shows_the_rematch_only_to_seats(harness):
    game = await play_finished_match(harness)
    assert not (await game.call("GetMatch", B)).HasField("rematch")
    ticket = (await game.call("Rematch", A)).ticket
    assert (await game.call("GetMatch", B)).rematch == ticket.match
    for token in (None, game.host):
        response = await harness.grpc.call("GetMatch", token, match_id=game.id)
        assert not response.HasField("rematch")

    await game.call("Rematch", B)
    assert get_state_name((await game.call("GetMatch", A)).rematch) == "running"


async def test_house_bot_takes_the_seat_of_a_player_absent_from_the_rematch(harness):
    games = [await play_finished_match(harness) for _ in range(4)]
    rematches = [
        build_game_from_ticket(harness.grpc, (await game.call("Rematch", A)).ticket)
        for game in games
    ]
    await assert_rpc_error(games[0].call("Rematch", A), "FACTION_TAKEN")
    await harness.advance_time(120)
    for rematch in rematches:
        await (await rematch.watch(A)).next("update")
        seats = (await rematch.call("GetMatch", A)).match.seats
        assert {seat.seat: seat.house_bot for seat in seats} == {A: "", B: "heuristic", C: "random"}
    await assert_rpc_error(games[0].call("Rematch", B), "MATCH_FULL")
