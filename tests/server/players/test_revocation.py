"""Replacing a key, ending a session and deleting a player revoke tokens and end their streams."""

import asyncio

import pytest

from diktat_server.players import token_cache
from diktat_server.store import is_postgres
from diktat_server.store.tokens import MAX_ISSUED_TOKENS_PER_SEAT, TokenTables
from tests.server.games import SHORT_GAME_RULES, A, B, Game, build_player_metadata, generate_token
from tests.server.players.player_clients import pair_players, register_player
from tests.support.ports import assert_rpc_error


@pytest.fixture
async def other_harness(harness, start_server):
    """A second replica on PostgreSQL. SQLite has only one server."""
    return (
        await start_server(path=harness.path, clock=harness.clock)
        if is_postgres(str(harness.path))
        else harness
    )


def get_metadata(player, session):
    return {**build_player_metadata(player.key), "diktat-session": session}


async def list_my_matches(player, session=""):
    return await player.harness.grpc.call("ListMyMatches", "", get_metadata(player, session))


async def get_seat(player, match_id, session=""):
    """Return a `Game` with the token that ListMyMatches gives for the match."""
    tickets = (await list_my_matches(player, session)).tickets
    [ticket] = [ticket for ticket in tickets if ticket.match.id == match_id]
    return Game(player.harness.grpc, match_id, tokens={ticket.seat: ticket.seat_token})


async def start_match(player):
    game = await Game.create_lobby(
        player.harness.grpc, 2, start_when_full=True, rule_options=SHORT_GAME_RULES
    )
    await game.join(A, player.key)
    await game.join(B)
    return game


async def replace_key(player):
    player.key = (await player.call("ReplacePlayerKey")).key


async def assert_revoked(game, seat):
    for name in ("GetView", "GetMatch", "Poll", "Resign", "ReclaimSeat", "Rematch", "GetHint"):
        await assert_rpc_error(game.call(name, seat), "TOKEN_INVALID")
    await assert_rpc_error(game.say(seat, "hello"), "TOKEN_INVALID")
    await assert_rpc_error(game.act(seat, f"first {seat}", prompt_id=1), "TOKEN_INVALID")
    await assert_rpc_error(game.watch(seat), "TOKEN_INVALID")


async def test_key_replacement_revokes_tokens_and_streams_on_every_replica(harness, other_harness):
    player, opponent = await register_player(harness), await register_player(harness)
    rated = await pair_players(player, opponent)
    seat, opponent_seat = rated.tokens
    casual = await start_match(player)
    listed = await get_seat(player, casual.id)
    leaked = [(rated, seat), (casual, A), (listed, A)]
    leaked = [(game.with_client(other_harness.grpc), seat) for game, seat in leaked]
    feeds = [await game.watch(seat) for game, seat in leaked]
    feeds += [await game.open_play_stream(seat) for game, seat in leaked]
    unaffected = await rated.watch(opponent_seat)
    entry = await player.enter(max_wait={"seconds": 600})
    cursor = (await casual.get_update(A)).cursor
    await casual.act(A, f"first {B}")
    poll = asyncio.ensure_future(leaked[1][0].call("Poll", A, after_cursor=cursor + 1))

    await replace_key(player)

    for game, seat_id in leaked:
        await assert_revoked(game, seat_id)
    for feed in feeds:
        await assert_rpc_error(feed.read_to_end(), "TOKEN_INVALID")
    await assert_rpc_error(poll, "TOKEN_INVALID")
    await assert_rpc_error(entry.read_to_end(), "PLAYER_KEY_INVALID")
    await (await get_seat(player, rated.id)).with_client(other_harness.grpc).say(seat, "I am back")
    await unaffected.read_until_event("talked")
    await harness.restart(casual)
    await assert_revoked(casual, A)


async def test_a_waiting_poll_ends_when_its_token_is_revoked(harness):
    player = await register_player(harness)
    game = await Game.create_lobby(harness.grpc)
    await game.join(A, player.key)
    poll = asyncio.ensure_future(game.call("Poll", A))
    await harness.wait_for_metric(1, "diktat_streams", viewer="seat")
    await replace_key(player)
    await assert_rpc_error(poll, "TOKEN_INVALID")


async def test_a_rematch_token_is_revoked_with_the_token_that_obtained_it(harness):
    player = await register_player(harness)
    game = await (await start_match(player)).finish()
    browser = await get_seat(player, game.id, "browser")
    ticket = (await browser.call("Rematch", A)).ticket
    rematch = Game(harness.grpc, ticket.match.id, tokens={A: ticket.seat_token})
    await rematch.call("GetMatch", A)

    await harness.grpc.call("EndSession", "", get_metadata(player, "browser"))
    await assert_revoked(rematch, A)
    await assert_rpc_error(game.call("Rematch", A, seat_token=ticket.seat_token), "TOKEN_IN_USE")
    await replace_key(player)
    await assert_revoked(game, A)
    await (await get_seat(player, rematch.id)).call("LeaveMatch", A)


async def test_ending_a_session_leaves_other_sessions_and_the_key_valid(harness, other_harness):
    player = await register_player(harness)
    game, metadata = await start_match(player), get_metadata(player, "library")
    library, home = [await get_seat(player, game.id, session) for session in ("library", "home")]
    lobby = await Game.create_lobby(harness.grpc, metadata=metadata)
    ended, kept = [
        await seat_game.with_client(other_harness.grpc).watch(A) for seat_game in (library, home)
    ]
    ended_entry = await harness.grpc.open("EnterLadder", "", metadata, ladder_id="duel")
    kept_entry = await player.enter()

    await assert_rpc_error(player.call("EndSession"), "INVALID_REQUEST")
    await harness.grpc.call("EndSession", "", metadata)

    await assert_revoked(library.with_client(other_harness.grpc), A)
    await assert_rpc_error(lobby.call("CancelMatch", "host"), "TOKEN_INVALID")
    await assert_rpc_error(ended.read_to_end(), "TOKEN_INVALID")
    await assert_rpc_error(ended_entry.read_to_end(), "PLAYER_KEY_INVALID")
    await game.say(A, "still here")
    await kept.read_until_event("talked")
    await player.call("LeaveLadder")
    await kept_entry.read_to_end()


async def test_a_host_token_is_revoked_and_reissued(harness):
    player, stranger = await register_player(harness), await register_player(harness)
    lobby = await Game.create_lobby(
        harness.grpc, unlisted=True, metadata=build_player_metadata(player.key)
    )
    feed = await lobby.watch("host")
    await replace_key(player)
    await assert_rpc_error(feed.read_to_end(), "TOKEN_INVALID")
    await assert_rpc_error(lobby.call("AddBot", "host"), "TOKEN_INVALID")

    assert not (await list_my_matches(stranger)).hosted_lobbies
    [hosted] = (await list_my_matches(player)).hosted_lobbies
    lobby.host = hosted.host_token
    await lobby.join(A)
    await assert_rpc_error(lobby.call("Talk", "host", text="hello"), "SEAT_ONLY")
    await lobby.call("CancelMatch", "host")
    assert not (await list_my_matches(player)).hosted_lobbies


async def test_a_revoked_queue_token_cannot_be_revived_by_joining_again(harness):
    player, thief, token = (
        await register_player(harness),
        await register_player(harness),
        generate_token(),
    )
    ticket = (await player.call("JoinQueue", seat_token=token)).ticket
    await replace_key(player)
    for metadata in (None, build_player_metadata(thief.key), build_player_metadata(player.key)):
        await assert_rpc_error(
            harness.grpc.call("JoinQueue", "", metadata, seat_token=token), "TOKEN_IN_USE"
        )
    await assert_rpc_error(
        harness.grpc.call("GetMatch", token, match_id=ticket.match.id), "TOKEN_INVALID"
    )


async def test_an_issued_token_does_not_open_the_seat_of_its_next_occupant(harness):
    player, successor = await register_player(harness), await register_player(harness)
    game = await Game.create_lobby(harness.grpc)
    await game.join(A, player.key)
    issued = await get_seat(player, game.id)
    await issued.call("LeaveMatch", A)
    await game.join(A, successor.key)
    await assert_revoked(issued, A)


async def test_deleting_a_player_revokes_their_tokens(harness):
    player = await register_player(harness)
    game = await start_match(player)
    await player.call("DeletePlayer")
    await assert_revoked(game, A)


async def test_tokens_per_seat_are_bounded_and_deleted_with_the_match(harness):
    player = await register_player(harness)
    game = await start_match(player)
    for session in range(MAX_ISSUED_TOKENS_PER_SEAT + 3):
        await harness.advance_time(0.001)
        latest = await get_seat(player, game.id, str(session))
    query = "SELECT count(*) FROM player_tokens"
    assert await harness.store.query(query) == [(MAX_ISSUED_TOKENS_PER_SEAT + 1,)]
    await latest.say(A, "the latest token")
    await game.say(A, "the token from JoinMatch")
    await harness.call_admin("DeleteMatch", match_id=game.id)
    assert await harness.store.query(query) == [(0,)]


async def test_actions_do_not_read_tokens_from_the_store(harness, monkeypatch):
    monkeypatch.setattr(token_cache, "_LEASE_SECONDS", 3_600)  # A slow machine must not expire it.
    game = await start_match(await register_player(harness))
    monkeypatch.delattr(TokenTables, "find_valid_token")
    await game.finish()
    assert await game.get_state() == "finished"
