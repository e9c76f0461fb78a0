"""What a reader of the store, its WAL or a backup can learn."""

import asyncio
import re
import subprocess
import sys
from random import Random

from diktat_server.store.sqlite import scrubber
from diktat_server.store.sqlite.file import back_up_store
from tests.server.games import SHORT_GAME_RULES, A, B, Game, build_player_metadata
from tests.server.players.player_clients import (
    create_ladder,
    pair_players,
    play_until_end,
    register_player,
)
from tests.support.ports import assert_rpc_error
from tests.support.waiting import wait_until_async

TABLES = ("players", "player_tokens", "invitations", "ladders", "entrants", "log", "tickets")


def read_store_files(harness):
    """Read in a subprocess: closing the file here would release this process's SQLite locks."""
    paths = [str(path) for path in harness.path.parent.glob(f"{harness.path.name}*")]
    script = "import sys; [sys.stdout.buffer.write(open(p, 'rb').read()) for p in sys.argv[1:]]"
    return subprocess.check_output([sys.executable, "-c", script, *paths])


async def test_no_stored_value_is_a_credential(harness):
    owner, outsider = await register_player(harness), await register_player(harness)
    league = await owner.call("CreateLadder", ladder_id="club", by_invitation=True)
    game = await Game.create_lobby(
        harness.grpc, unlisted=True, metadata=build_player_metadata(owner.key)
    )
    await game.join(A, owner.key)
    seat_invitation = (await game.call("GetMatch", A)).invitation
    await game.call("GetMatch", invitation=seat_invitation.upper())
    queued = (await owner.call("JoinQueue")).ticket
    listed = await owner.call("ListMyMatches")
    assert (await owner.call("GetLadder", ladder_id="club")).invitation == league.invitation

    stored = str([await harness.store.query(f"SELECT * FROM {table}") for table in TABLES])
    secrets = [owner.key, league.invitation, game.invitation, seat_invitation, game.host]
    secrets += [game.tokens[A], queued.seat_token, listed.hosted_lobbies[0].host_token]
    secrets += [ticket.seat_token for ticket in listed.tickets]
    assert [secret for secret in secrets if secret in stored] == []
    for value in set(re.findall(r"\b[a-z0-9]{16,}\b", stored)):
        await assert_rpc_error(
            harness.grpc.call("GetMatch", value, match_id=game.id), "TOKEN_INVALID"
        )
        await assert_rpc_error(game.call("GetMatch", invitation=value), "MATCH_NOT_FOUND")
        await assert_rpc_error(harness.grpc.call("GetPlayer", value), "PLAYER_KEY_INVALID")
        await assert_rpc_error(outsider.enter("club", invitation=value), "INVITATION_REQUIRED")
    await outsider.enter("club", invitation=league.invitation)


async def test_a_league_invitation_outlives_its_owners_key(harness):
    owner = await register_player(harness)
    first = (await owner.call("CreateLadder", ladder_id="club", by_invitation=True)).invitation
    other = (await owner.call("CreateLadder", ladder_id="other", by_invitation=True)).invitation
    owner.key = (await owner.call("ReplacePlayerKey")).key
    second = (await owner.call("GetLadder", ladder_id="club")).invitation
    operators = (await harness.call_admin("GetLadder", ladder_id="club")).invitation
    await assert_rpc_error(
        (await register_player(harness)).enter("club", invitation=other), "INVITATION_REQUIRED"
    )
    for invitation in (first, second, operators):
        await (await register_player(harness)).enter("club", invitation=invitation)


async def delete_player_with_whispers(harness):
    """Whisper in interleaved matches, so that SQLite splits the pages that hold the whispers."""
    await create_ladder(harness)
    rng, player = Random(0), await register_player(harness, "Zdislava")
    games = [await pair_players(player, await register_player(harness))]
    for _ in range(2):
        games.append(
            await Game.create_lobby(
                harness.grpc, 2, start_when_full=True, rule_options=SHORT_GAME_RULES
            )
        )
        await games[-1].join(A, player.key)
        await games[-1].join(B)
    for _ in range(300):
        game = rng.choice(games)
        seat, recipient = game.tokens
        await game.say(seat, "CONFIDENTIAL" * rng.randrange(1, 30), to=recipient)
    for game in games:
        await game.say(list(game.tokens)[1], "RETAINED")
    assert find_erased_text(read_store_files(harness))
    await player.call("DeletePlayer")
    for game in games:
        await play_until_end(game, list(game.tokens)[1])

    async def is_erased():
        return not await harness.store.query("SELECT 1 FROM participants WHERE stale > 0")

    await wait_until_async(is_erased)


def find_erased_text(data):
    assert b"RETAINED" in data
    return re.findall(rb"(?i)zdislava|confidential", data)


async def test_erased_text_leaves_the_file_and_the_wal_of_a_running_server(
    start_server, monkeypatch
):
    monkeypatch.setattr(scrubber, "_VACUUM_DUTY_CYCLE", 1)
    harness = await start_server()
    await delete_player_with_whispers(harness)
    await wait_until_async(lambda: harness.query("SELECT * FROM erasure_state") == [(0, 0)])
    assert find_erased_text(read_store_files(harness)) == []


async def test_a_large_store_is_clean_in_backups_and_after_a_restart(
    start_server, monkeypatch, tmp_path
):
    monkeypatch.setattr(scrubber, "MAX_ONLINE_VACUUM_BYTES", 0)
    harness = await start_server()
    await delete_player_with_whispers(harness)
    await wait_until_async(lambda: harness.query("SELECT * FROM erasure_state") == [(0, 1)])
    backup = tmp_path / "backup.db"
    await asyncio.to_thread(back_up_store, str(harness.path), str(backup))
    assert find_erased_text(backup.read_bytes()) == []
    await harness.restart()
    assert harness.query("SELECT * FROM erasure_state") == [(0, 0)]
    assert find_erased_text(read_store_files(harness)) == []
