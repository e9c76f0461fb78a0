"""Adds this release's stores to stores/: `python -m tests.releases.write_stores`.

Run it once for each release. Each store has every kind of log entry and a match in every state.
The JSON file beside it has their tokens and what their viewers received, and the players' keys and
results. The files of 0.1.0 were written by commit b3cde6e, and those of 0.2.0 by a84b501.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from diktat.v1.choices_pb2 import QUESTION_CHOOSE
from diktat_bots import RandomBot
from diktat_server.store import back_up_store
from diktat_wire.actions import encode_action
from diktat_wire.choices import decode_choices
from tests.releases import player_data
from tests.server.games import MOVES_UNTIL_BID, SHORT_GAME_RULES, A, B, C, D, Game, get_event_kinds
from tests.server.harness import ServerHarness, run_sql
from tests.server.services.test_play import play_record
from tests.support.ports import assert_rpc_error

STORES = Path(__file__).parent / "stores"
REPEATED_REQUEST_FIELDS = {"prompt_id": 1, "request_id": "kept"}


async def describe_match(game):
    """Return the facts that no later release may change. New message fields are ignored."""
    info = await game.get_info()
    facts = {"state": await game.get_state(), "winners": list(info.winners)}
    facts["seats"] = [[s.seat, s.name, s.house_bot, s.reclaimable] for s in info.seats]
    for viewer in ("", *game.tokens) if info.HasField("start_time") else ():
        updates = await game.get_history(viewer)
        screens = [p.screen.pp for p in updates[-1].view.players if p.HasField("screen")]
        event_kinds = ", ".join(" ".join(get_event_kinds(update)) for update in updates)
        facts[viewer or "spectator"] = [event_kinds, updates[-1].prompt.id, *screens]
    return facts


async def hash_match(game):
    """Return a digest of `describe_match(game)` without the winners, which its result has."""
    facts = await describe_match(game)
    del facts["winners"]
    return sha256(json.dumps(facts).encode()).hexdigest()


async def _create_lobbies(port):
    lobby = await Game.create_lobby(port, name="Večer", unlisted=True)
    for seat in (A, B, C):
        await lobby.join(seat, name="Zoë")
    await lobby.call("LeaveMatch", B)
    del lobby.tokens[B]
    cancelled = await Game.create_lobby(port, bots={D: "search"})
    await cancelled.call("CancelMatch", "host")
    return {"lobby": lobby, "cancelled": cancelled}


async def _create_bidding_match(port):
    bidding = await Game.create_lobby(port, 5, rule_options=SHORT_GAME_RULES, create={"seed": 1})
    for seat in (A, B, C):
        await bidding.join(seat)
    await bidding.call("StartMatch", "host")
    await bidding.act(A, f"first {A}", **REPEATED_REQUEST_FIELDS)
    await bidding.play(MOVES_UNTIL_BID.partition(";")[2])
    await bidding.play(f"{B} bid 2; {C} offer {A} give pp:1 get nothing")
    await bidding.say(A, "Dobrý den")
    await bidding.say(B, "psst", to=C)
    return {"bidding": bidding}


async def _create_pending_effect(port):
    """Play a `velvet` match at random until an effect waits for a choice."""
    game = await Game.create_lobby(
        port, 4, pack_id="velvet", start_when_full=True, create={"seed": 1}
    )
    for _ in range(4):
        await game.join()
    bot = RandomBot(1)
    while True:
        seat = (await game.get_update()).view.waiting[0]
        choices = (await game.get_update(seat)).prompt.choices
        if choices.question == QUESTION_CHOOSE:
            return {"pending_effect": game}
        await game.act(seat, encode_action(bot.pick(decode_choices(choices))))


async def _create_timed_match(harness):
    game = await Game.start(
        harness.grpc, (A, B), time_limit={"seconds": 10}, bot_pace={"seconds": 5}
    )
    await harness.restart(game, downtime_seconds=60)
    feed = await game.watch()
    await feed.read_until_event("clock_restarted")
    for _ in range(4):
        await harness.advance_time(10)
        await feed.read_until_event("timed_out")
    await feed.read_until_event("seat_handed_to_bot")
    await game.call("ReclaimSeat", A)
    return {"timed": game}


async def _create_ended_matches(harness):
    finished, _ = await play_record(harness.grpc, "game-001.diktat")
    aborted = await Game.start(harness.grpc)
    await aborted.call("Resign", B)
    await harness.call_admin("HandSeatToBot", match_id=aborted.id, seat=C, bot="random")
    await harness.call_admin("AbortMatch", match_id=aborted.id)
    games = {"finished": finished, "aborted": aborted}
    queued = await harness.grpc.call("JoinQueue", pack_id="fixture", table_size=2)
    rematch = await finished.call("Rematch", next(iter(finished.tokens)))
    for name, ticket in [("queued", queued.ticket), ("rematch", rematch.ticket)]:
        token = ticket.seat_token
        invitation = (
            await harness.grpc.call("GetMatch", token, match_id=ticket.match.id)
        ).invitation
        games[name] = Game(harness.grpc, ticket.match.id, "", invitation, {ticket.seat: token})
    return games


def _get_credentials(game):
    return [game.id, game.host, game.invitation, game.tokens]


async def _fill_store(location, execute_sql):
    """Return the notes. `execute_sql` takes a statement in which `{}` stands for the schema."""
    harness = await ServerHarness(location).start()
    try:
        return await _create_contents(harness, execute_sql)
    finally:
        await harness.stop()


async def _create_contents(harness, execute_sql):
    damaged = await Game.start(harness.grpc)
    await harness.stop()
    execute_sql("UPDATE {}.log SET entry = 'lost' WHERE position = 2")
    await harness.restart(damaged)
    await assert_rpc_error(damaged.get_info(), "MATCH_DAMAGED")

    players = await player_data.create_players(harness)
    invitation = await player_data.create_league(players[0])
    finished_games = await player_data.play_finished_matches(harness, players, invitation)
    games = await _create_timed_match(harness)
    await player_data.wait_for_compaction(harness)
    games |= await _create_lobbies(harness.grpc) | await _create_bidding_match(harness.grpc)
    games |= await _create_ended_matches(harness) | await _create_pending_effect(harness.grpc)
    games |= await player_data.start_named_matches(harness, players, invitation)

    deleted_player = next(p for p in players if p.name == player_data.DELETED_PLAYER)
    players.remove(deleted_player)
    return {
        "time": harness.clock.now(),
        "damaged": damaged.id,
        "matches": {
            name: {"keys": _get_credentials(game), "seen": await describe_match(game)}
            for name, game in games.items()
        },
        "results": {
            name: {
                "keys": _get_credentials(game),
                "digest": await hash_match(game.with_client(harness.grpc)),
                "result": await player_data.describe_result(game.with_client(harness.grpc)),
            }
            for name, game in finished_games.items()
        },
        "players": {player.name: await player_data.describe_player(player) for player in players},
        "deleted_player": {"id": deleted_player.id, "key": deleted_player.key},
        "league_invitation": invitation,
    }


def get_notes_path(store):
    return store.with_name(f"{store.name}.json")


def write_sqlite(store):
    with TemporaryDirectory() as directory:
        path = Path(directory, "diktat.db")
        notes = asyncio.run(_fill_store(path, lambda sql: run_sql(path, sql.format("main"))))
        run_sql(path, "VACUUM")
        back_up_store(str(path), str(store))
    return notes


def write_postgres(store):
    """Dump as plain SQL, without `psql` meta-commands and the comments that name its build."""
    from tests.support.postgres import PostgresServer, execute_sql  # `make test` lacks its driver.

    with PostgresServer() as postgres:
        url = postgres.get_url()
        notes = asyncio.run(
            _fill_store(url, lambda change: execute_sql(url, change.format("diktat")))
        )
        options = ["--schema=diktat", "--no-owner", "--rows-per-insert=1000"]
        dump = subprocess.check_output([postgres.bin_directory / "pg_dump", *options, url])
    store.write_bytes(re.sub(rb"(?m)^(\\(un)?restrict .*|-- Dumped .*)\n", b"", dump))
    return notes


def run_command(*arguments, **environment):
    """Return the standard output of `diktat ARGUMENTS`."""
    command = [Path(sys.executable).with_name("diktat"), *arguments]
    return subprocess.check_output(command, env=os.environ | environment)


async def write_user_files(directory):
    """Write a configuration file, and the state directory in which a player's key was saved."""
    directory.mkdir()
    flags = ["--store=/var/lib/diktat/diktat.db", "--listen=0.0.0.0:50052", "--web=off"]
    flags += ["--keep-finished=forever", "--trusted-proxy=10.1.2.0/24", "--limit=seat_talk=77"]
    (directory / "diktat.toml").write_bytes(run_command("serve", "--print-config", *flags))
    with TemporaryDirectory() as store_directory:
        harness = await ServerHarness(Path(store_directory, "diktat.db")).start()
        arguments = ("player", "add", "Alena", "--server", harness.server.address)
        await asyncio.to_thread(run_command, *arguments, DIKTAT_STATE=str(directory))
        await harness.stop()


if __name__ == "__main__":
    for suffix, write in [("sqlite", write_sqlite), ("sql", write_postgres)]:
        store = STORES / f"{version('diktat')}.{suffix}"
        get_notes_path(store).write_text(json.dumps(write(store), indent=1) + "\n")
    asyncio.run(write_user_files(STORES / f"{version('diktat')}-files"))
