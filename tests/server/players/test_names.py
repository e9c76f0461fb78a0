"""Registration, keys, seat recovery, deletion, renaming and bans."""

import asyncio

import pytest

from diktat_server.players.names import get_name_key
from tests.server.games import SHORT_GAME_RULES, A, B, Game, generate_token
from tests.server.players.player_clients import (
    get_standings,
    pair_players,
    play_resigned_match,
    play_until_end,
    register_player,
)
from tests.server.rpc.test_anonymous import PROXY_CONFIG, connect_via_proxy
from tests.support.ports import RpcFailure, assert_rpc_error, capture_rpc_result
from tests.support.waiting import wait_until_async


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Libuše", "LIBUS\u030cE"),
        ("Straße", "STRASSE"),
        ("ab c", "A\u00a0\u200bBC"),
        ("fin", "\ufb01\uff2e"),
        ("\u2764", "\u2764\ufe0f"),
        ("\u1f88", "\u1f00\u03b9"),
    ],
)
def test_equivalent_names_have_the_same_key(one, other):
    assert get_name_key(one) == get_name_key(other) != get_name_key("Libuse")


async def test_names_are_unique_and_registration_is_idempotent(harness):
    key = generate_token()
    first = await harness.grpc.call("RegisterPlayer", name=" Libuše ", key=key)
    assert first == await harness.grpc.call("RegisterPlayer", name="Libuše", key=key)
    for name in ("LIBUS\u030cE", "Heuristic"):
        await assert_rpc_error(register_player(harness, name), "NAME_TAKEN")
    await assert_rpc_error(
        harness.grpc.call("RegisterPlayer", name="Other", key=key), "TOKEN_IN_USE"
    )
    for name in ("", "\u200b", "a\0b", "x" * 41):
        await assert_rpc_error(harness.grpc.call("RegisterPlayer", name=name), "INVALID_REQUEST")
    await harness.restart()
    for id_or_name in ("libuše", first.player.id):
        assert (await harness.grpc.call("GetPlayer", player=id_or_name)).player == first.player
    coder = await register_player(harness, "👩\u200d💻")
    assert (await harness.grpc.call("GetPlayer", player=coder.name)).player.id == coder.id
    for id_or_name in ("Libuse", "'; --", "%s?\0"):
        await assert_rpc_error(
            harness.grpc.call("GetPlayer", player=id_or_name), "PLAYER_NOT_FOUND"
        )


async def test_look_alike_names_are_refused(harness):
    for name in ("Ada", "Bob", "paypal", "Libuše", "Libuse", "\ue000", "\ue001"):
        await register_player(harness, name)
    other = await register_player(harness)
    for name in ("\u0410da", "A\u200b d\u0430", "B0b", "paypaI", "\u0397euristic", "rand\u03bfm"):
        await assert_rpc_error(register_player(harness, name), "NAME_TAKEN")
        await assert_rpc_error(harness.call_admin("RegisterPlayer", name=name), "NAME_TAKEN")
        await assert_rpc_error(
            harness.call_admin("RenamePlayer", player=other.id, name=name), "NAME_TAKEN"
        )
    await harness.call_admin("RenamePlayer", player="Bob", name="B0b")
    await assert_rpc_error(harness.grpc.call("GetPlayer", player="\u0410da"), "PLAYER_NOT_FOUND")


async def test_concurrent_look_alike_registrations_create_one_player(harness):
    names = ("coco", "c\u043eco", "coc\u043e", "\u0441oco")
    results = await asyncio.gather(
        *[capture_rpc_result(register_player(harness, name)) for name in names]
    )
    assert [result.reason for result in results if isinstance(result, RpcFailure)] == [
        "NAME_TAKEN"
    ] * 3


async def test_when_registration_is_closed_only_the_operator_registers(start_server):
    harness = await start_server(registration=False)
    assert (await harness.grpc.call("GetServerInfo")).registration_closed
    await assert_rpc_error(register_player(harness), "REGISTRATION_CLOSED")
    key = (await harness.call_admin("RegisterPlayer", name="Student")).key
    assert (await harness.grpc.call("GetPlayer", key)).player.name == "Student"


async def test_only_the_owner_manages_a_bot_and_ownership_is_inherited(harness):
    owner, stranger = await register_player(harness), await register_player(harness)
    bot = await register_player(harness, owner=owner)
    second = await register_player(harness, owner=bot)
    assert {item.id for item in (await owner.call("GetPlayer")).bots} == {bot.id, second.id}
    for caller, target in [(stranger, bot), (bot, owner), (bot, second)]:
        await assert_rpc_error(caller.call("DeletePlayer", player=target.id), "OWNER_ONLY")
    feed = await bot.enter()
    key = (await owner.call("ReplacePlayerKey", player=bot.name)).key
    await assert_rpc_error(feed.read_to_end(), "PLAYER_KEY_INVALID")
    await assert_rpc_error(bot.call("GetPlayer"), "PLAYER_KEY_INVALID")
    assert (await harness.grpc.call("GetPlayer", key)).player.id == bot.id


async def test_replace_player_key_is_idempotent(harness):
    player, other, key = (
        await register_player(harness),
        await register_player(harness),
        generate_token(),
    )
    await assert_rpc_error(player.call("ReplacePlayerKey", new_key=other.key), "TOKEN_IN_USE")
    for _ in range(2):
        assert (await player.call("ReplacePlayerKey", new_key=key)).key == key
    await assert_rpc_error(
        player.call("ReplacePlayerKey", new_key=generate_token()), "PLAYER_KEY_INVALID"
    )


async def test_list_my_matches_recovers_seats_including_rematches(harness):
    player = await register_player(harness, "Libuše")
    game = await Game.create_lobby(
        harness.grpc, 2, unlisted=True, start_when_full=True, rule_options=SHORT_GAME_RULES
    )
    await game.join(A, player.key, name="ignored")
    await game.join(B, name="Libuše")
    left = await Game.create_lobby(harness.grpc)
    await left.join(A, player.key)
    await left.call("LeaveMatch", A)
    await harness.restart(game)

    (ticket,) = (await player.call("ListMyMatches", unfinished=True)).tickets
    assert [(s.name, s.player_id) for s in ticket.match.seats] == [
        ("Libuše", player.id),
        ("Libuše", ""),
    ]
    await game.say(A, "from the first device")
    game.tokens[A] = ticket.seat_token
    await game.finish()
    assert not (await player.call("ListMyMatches", unfinished=True)).tickets
    assert not (await player.call("GetResult", match_id=game.id)).result.rated
    assert len((await player.call("ListResults", player=player.id)).results) == 1
    await assert_rpc_error(harness.grpc.call("GetResult", match_id=game.id), "MATCH_NOT_FOUND")
    assert not (await harness.grpc.call("ListResults", player=player.id)).results
    assert not (await harness.grpc.call("ListMatches", player=player.id)).matches

    rematch = (await game.call("Rematch", A)).ticket
    (ticket,) = (await player.call("ListMyMatches", unfinished=True)).tickets
    assert ticket.match.id == rematch.match.id


async def test_deletion_erases_name_and_talk_and_keeps_other_players_results(harness):
    deleted_player, other = (
        await register_player(harness, "Leaver"),
        await register_player(harness, "Stayer"),
    )
    await play_resigned_match(other, deleted_player)
    game = await pair_players(deleted_player, other)
    own_seat, other_seat = game.tokens
    await game.say(own_seat, "PUBLIC-WORDS")
    await game.say(
        own_seat, "psst", to=other_seat, translations=[{"language": "fr", "text": "PRIVATE-WORDS"}]
    )
    await game.say(own_seat, "PRIVATE-WORDS", to=other_seat)
    await game.say(other_seat, "Goodbye")
    await deleted_player.call("DeletePlayer")
    await assert_rpc_error(deleted_player.call("GetPlayer"), "PLAYER_KEY_INVALID")
    await play_until_end(game, other_seat)

    async def is_erased():
        queries = [
            "SELECT entry FROM log",
            "SELECT info FROM matches",
            "SELECT * FROM players",
            "SELECT * FROM results",
        ]
        stored = str([await harness.store.query(query) for query in queries])
        assert "Goodbye" in stored
        return not [word for word in ("Leaver", "leaver", "-WORDS") if word in stored]

    await wait_until_async(is_erased)
    record = (await game.call("GetRecord", with_names=True, with_talk=True)).record.text
    assert (record.count("# say"), "Leaver" in record) == (1, False)
    results = (await other.call("ListResults", player=other.id)).results
    assert [sorted((s.place, s.name) for s in r.seats) for r in results] == [
        [(1, "Stayer"), (2, "")]
    ] * 2
    assert "" not in [name for name, *_ in await get_standings(harness)]
    assert (await register_player(harness, "Leaver")).id != deleted_player.id


async def test_rename_removes_the_old_name_from_past_matches(harness):
    renamed_player, other = (
        await register_player(harness, "Rude"),
        await register_player(harness, "Other"),
    )
    result = await play_resigned_match(renamed_player, other)
    await assert_rpc_error(
        harness.call_admin("RenamePlayer", player="rude", name="other"), "NAME_TAKEN"
    )
    await harness.call_admin("RenamePlayer", player="rude", name="Polite")
    responses = [
        await harness.grpc.call("ListMatches"),
        await harness.grpc.call("GetMatch", match_id=result.match_id),
        await harness.grpc.call("GetResult", match_id=result.match_id),
        await get_standings(harness),
    ]
    assert all("Polite" in str(item) and "Rude" not in str(item) for item in responses)


async def test_a_ban_covers_a_players_bots_and_can_be_lifted(harness):
    owner, other = await register_player(harness, "Owner"), await register_player(harness)
    bot = await register_player(harness, "Bot", owner)
    await play_resigned_match(bot, other)
    game, feed = await pair_players(bot, other), await owner.enter()
    await harness.call_admin("BanPlayer", player="Owner")
    await assert_rpc_error(feed.read_to_end(), "BANNED")
    await assert_rpc_error(bot.enter(), "BANNED")
    await assert_rpc_error(game.say(next(iter(game.tokens)), "hello"), "SEAT_GIVEN_UP")
    assert "Bot" not in str(await get_standings(harness))
    assert [player.name for player in (await harness.call_admin("ListBans")).players] == [
        "Bot",
        "Owner",
    ]
    await harness.call_admin("BanPlayer", player="Owner", lift=True)
    assert "Bot" in str(await get_standings(harness))


async def test_a_banned_address_is_refused_even_on_an_open_stream_and_after_a_restart(start_server):
    harness = await start_server(**PROXY_CONFIG)
    game = await Game.start(connect_via_proxy(harness, "198.51.100.7"))
    stream = await game.open_play_stream(A)
    for address, network in [
        ("198.51.100.9/24", "198.51.100.0/24"),
        ("2001:db8::1", "2001:db8::/64"),
    ]:
        assert (await harness.call_admin("BanAddress", address=address)).network == network
    await assert_rpc_error(stream.ask(talk={"text": "hello"}), "BANNED")
    await harness.restart()
    for address in ("198.51.100.7", "2001:db8::2"):
        await assert_rpc_error(connect_via_proxy(harness, address).call("GetServerInfo"), "BANNED")
    await connect_via_proxy(harness, "198.51.101.7").call("GetServerInfo")
    await harness.call_admin("BanAddress", address="198.51.100.0/24", lift=True)
    await connect_via_proxy(harness, "198.51.100.7").call("GetServerInfo")
    await assert_rpc_error(harness.call_admin("BanAddress", address="everyone"), "INVALID_REQUEST")


async def test_no_key_or_seat_token_is_stored_or_logged(start_server):
    harness = await start_server()
    player = await register_player(harness)
    ticket = await (await player.enter(max_wait={})).next("ticket")
    await harness.stop()
    for secret in (player.key, ticket.seat_token):
        assert secret.encode() not in harness.path.read_bytes() + str(harness.get_logs()).encode()
