"""Players, ladders and `play_ladder`, against a real server."""

import asyncio
import signal
import subprocess
import sys
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from diktat_client import AsyncClient, Client, ErrorReason, MatchState, Refused
from diktat_engine import DiktatError
from tests.sdk.helpers import TIMEOUT_SECONDS, default_bot, start_match
from tests.sdk.ladders import SHORT_LADDER_SETTINGS, generate_name
from tests.support.proxy import Proxy
from tests.support.servers import ServerProcess
from tests.support.waiting import wait_until, wait_until_async

EXAMPLE = Path(__file__).parents[2] / "clients/python/examples/ladder_bot.py"


@pytest.fixture
async def new_player(client):
    return await client.register(generate_name("bot"), bot=True)


@pytest.fixture
async def player(proxy, new_player):
    async with AsyncClient(proxy.address, player_key=new_player.key, timeout=5) as player:
        yield player


@pytest.fixture
async def ladder(player):
    return (await player.create_ladder(generate_name("cup"), **SHORT_LADDER_SETTINGS)).id


class BlockedBotFactory:
    """Makes bots that do not move until `go` is set."""

    def __init__(self):
        self.release = threading.Event()
        self.prompted = set()

    def __call__(self):
        def bot(view, choices):
            self.prompted.add(bot)
            assert self.release.wait(TIMEOUT_SECONDS)
            return choices.default_action

        return bot


async def test_a_bot_has_an_owner_only_when_asked(client, player, new_player):
    free = await player.register(generate_name("free"), bot=True)
    owned = await player.register(generate_name("owned"), owned=True)
    assert (free.player.owner_id, owned.player.owner_id) == (free.player.id, new_player.player.id)
    assert (await player.get_player()).bots == (owned.player,)
    assert owned.key not in repr(owned)
    with pytest.raises(Refused) as refusal:
        await client.register(generate_name("stray"), owned=True)
    assert refusal.value.reason is ErrorReason.PLAYER_KEY_REQUIRED

    await player.replace_key(owned.player.name)
    await player.delete_player(owned.player.name)
    assert (await player.get_player()).bots == ()


async def test_replace_key_and_delete_player_are_idempotent(
    server, client, player, new_player, monkeypatch
):
    call = player._connection.call

    async def twice(*arguments, **options):
        await call(*arguments, **options)
        return await call(*arguments, **options)

    monkeypatch.setattr(player._connection, "call", twice)
    assert await player.replace_key() != new_player.key
    assert (await player.get_player()).player == new_player.player
    async with AsyncClient(server.address, player_key=new_player.key) as stale:
        with pytest.raises(Refused) as refusal:
            await stale.delete_player()
        assert refusal.value.reason is ErrorReason.PLAYER_KEY_INVALID
    await player.delete_player()
    with pytest.raises(Refused) as refusal:
        await client.get_player(new_player.player.name)
    assert refusal.value.reason is ErrorReason.PLAYER_NOT_FOUND


async def test_my_matches_returns_ticket_of_registered_player(player, new_player):
    (ticket,) = await start_match(player, bots=["random"])
    ((match, again),) = await player.my_matches(unfinished=True)
    seat = replace(match.seat(ticket.seat), reclaimable=True)
    assert (seat.name, seat.player_id) == (new_player.player.name, new_player.player.id)
    await player.play(again, default_bot)
    assert seat.name in (await player.get_record(ticket, names=True)).text
    assert seat.name not in (await player.get_record(ticket)).text
    result = await player.get_result(ticket)
    assert (result.rated, await player.list_results()) == (False, [result])


async def test_play_ladder_plays_requested_games_with_new_bots(client, player, new_player, ladder):
    bots, results = BlockedBotFactory(), []
    play_task = asyncio.create_task(
        player.play_ladder(bots, ladder=ladder, at_once=3, games=5, on_result=results.append)
    )
    await wait_until_async(lambda: len(bots.prompted) == 3)
    bots.release.set()
    assert await play_task == len(bots.prompted) == 5
    ids = {result.match.id for result in results}
    assert all(r.outcome.rated and r.mine.before != r.mine.after for r in results)
    assert {r.match_id for r in await client.list_results(ladder=ladder)} == ids
    listed = await client.list_matches(
        MatchState.FINISHED, player=new_player.player.name, ladder=ladder
    )
    assert {(match.id, match.ladder_id) for match in listed} == {(id, ladder) for id in ids}
    assert len(await client.list_matches(ladder=ladder, limit=2)) == 2
    later = datetime.now(UTC) + timedelta(hours=1)
    assert await client.list_matches(ladder=ladder, created_after=later) == []
    table = await client.standings(ladder)
    assert [row.games for row in table.standings if row.player == new_player.player] == [5]
    assert (await client.standings(ladder, limit=1)).standings == table.standings[:1]
    assert ladder in [entry_info.id for entry_info in await client.list_ladders()]


async def test_play_ladder_resumes_after_outage_without_duplicates(player, ladder, proxy):
    bots, results = BlockedBotFactory(), []
    play_task = asyncio.create_task(
        player.play_ladder(bots, ladder=ladder, at_once=2, games=4, on_result=results.append)
    )
    await wait_until_async(lambda: len(bots.prompted) == 2)
    proxy.reject_connections()
    await wait_until_async(lambda: proxy.rejected_count > 2)
    proxy.accept_connections()
    bots.release.set()
    assert await play_task == len({r.match.id for r in results}) == len(bots.prompted) == 4
    assert len(await player.my_matches()) == 4


async def test_play_ladder_fails_over_after_server_is_killed(tmp_path):
    with ServerProcess(tmp_path / "diktat.db") as server, Proxy(server.address) as first:
        async with AsyncClient(server.address) as client:
            key = (await client.register("bot", bot=True)).key
        async with AsyncClient([first.address, server.address], player_key=key) as player:
            await player.create_ladder("cup", **SHORT_LADDER_SETTINGS)
            bots = BlockedBotFactory()
            play_task = asyncio.create_task(player.play_ladder(bots, ladder="cup", games=3))
            await wait_until_async(lambda: bots.prompted)
            first.reject_connections()
            await asyncio.to_thread(server.restart)
            bots.release.set()
            assert await play_task == len(bots.prompted) == 3
            assert (await player.get_player()).standings[0].games == 3


@pytest.mark.parametrize("requests", [1, 2])
async def test_first_cancel_finishes_matches_and_second_stops_immediately(
    player, ladder, requests, caplog
):
    bots, results = BlockedBotFactory(), []
    play_task = asyncio.create_task(
        player.play_ladder(bots, ladder=ladder, at_once=2, on_result=results.append)
    )
    await wait_until_async(lambda: len(bots.prompted) == 2)
    play_task.cancel()
    await wait_until_async(lambda: "Leaving the ladder" in caplog.text)
    play_task.cancel() if requests == 2 else bots.release.set()
    with pytest.raises(asyncio.CancelledError):
        await play_task
    bots.release.set()
    unfinished = await player.my_matches(unfinished=True)
    assert (len(unfinished), len(results) >= 2) == ((0, True) if requests == 1 else (2, False))
    assert not any(result.mine.forfeited for result in results)


@pytest.mark.parametrize(
    ("raised", "seen"),
    [(ValueError, ValueError), (StopIteration, RuntimeError), (SystemExit, SystemExit)],
)
async def test_a_bot_that_fails_resigns_and_leaves(player, ladder, raised, seen):
    def bot(view, choices):
        raise raised

    with pytest.raises(seen) as failure:
        await player.play_ladder(lambda: bot, ladder=ladder)
    ((match, ticket),) = await player.my_matches()
    assert match.id in failure.value.__notes__[-1]
    assert match.seat(ticket.seat).house_bot


async def test_invalid_bot_factory_starts_no_match(player, ladder):
    with pytest.raises(DiktatError, match="make_bot must return a callable, got NoneType"):
        await player.play_ladder(lambda: None, ladder=ladder)
    assert await player.my_matches() == []


async def test_a_bot_that_is_stuck_is_reported(player, monkeypatch):
    monkeypatch.setattr("diktat_client.ladder_runner._MIN_BOT_EXIT_TIMEOUT_SECONDS", 0)
    ladder, bots = (
        await player.create_ladder(generate_name("cup"), time_limit=1, **SHORT_LADDER_SETTINGS),
        BlockedBotFactory(),
    )
    with pytest.raises(DiktatError, match="The bot is stuck"):
        await player.play_ladder(bots, ladder=ladder.id, games=1)
    bots.release.set()


async def test_invitation_only_ladder_requires_invitation(server, client, player):
    league = await player.create_ladder(
        generate_name("club"), by_invitation=True, house_bots=True, **SHORT_LADDER_SETTINGS
    )
    guest = await client.register(generate_name("guest"))
    async with AsyncClient(server.address, player_key=guest.key) as other:
        with pytest.raises(Refused) as refusal:
            await other.play_ladder(lambda: default_bot, ladder=league.id)
        assert refusal.value.reason is ErrorReason.INVITATION_REQUIRED
        entry = other.enter_ladder(league.id, games=1, invitation=league.invitation)
        (ticket,) = [ticket async for ticket in entry]
        assert (await other.get_match(ticket)).ladder_id == league.id


def test_the_blocking_client_may_be_called_from_on_result(server):
    with Client(server.address) as client:
        key = client.register(generate_name("bot"), bot=True).key
    with Client(server.address, player_key=key) as client:
        ladder, games = client.create_ladder(generate_name("cup"), **SHORT_LADDER_SETTINGS).id, []

        def on_result(_):
            games.append(client.get_player().standings[0].games)

        played = client.play_ladder(
            lambda: default_bot, ladder=ladder, games=1, on_result=on_result
        )
        assert (played, games) == (1, [1])


def test_the_example_plays_until_it_is_asked_to_stop(server):
    with Client(server.address) as client:
        key = client.register(generate_name("bot"), bot=True).key
    with Client(server.address, player_key=key) as client:
        ladder = client.create_ladder(generate_name("cup"), **SHORT_LADDER_SETTINGS).id
        command = [sys.executable, EXAMPLE, key, server.address, ladder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as example:
            try:
                wait_until(client.my_matches)
                example.send_signal(signal.SIGTERM)
                printed, _ = example.communicate(timeout=TIMEOUT_SECONDS)
            finally:
                example.kill()
        assert example.returncode == 0
        assert printed.count("forfeited=False") == len(client.my_matches())
