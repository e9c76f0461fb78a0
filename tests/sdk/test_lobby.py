import asyncio
import threading
from concurrent.futures import Future
from pathlib import Path

import pytest
import trustme

from diktat.v1 import lobby_pb2
from diktat_bots import RandomBot
from diktat_client import (
    AbortReason,
    AsyncClient,
    ErrorReason,
    Link,
    MatchState,
    Refused,
    SeatInfo,
    Unavailable,
    packs,
)
from diktat_engine import OMNISCIENT, DiktatError
from diktat_engine.packs import load_pack
from diktat_engine.records import load_record
from diktat_server import LocalServer
from tests.sdk.helpers import (
    SHORT_RULES,
    TIMEOUT_SECONDS,
    default_bot,
    get_recorded_actions,
    start_match,
)
from tests.sdk.relay import Relay

FIXTURE = Path(__file__).parents[1] / "conformance/fixture.toml"


async def test_a_host_manages_a_lobby(client):
    lobby = await client.create_match(
        seats=5, name="Friday", rules={"cycles": 2}, time_limit=90.5, seed=0
    )
    ada = await client.join(lobby, name="Ada", faction="polisec")
    await client.add_bot(lobby, "random")
    await client.leave(await client.join(lobby.match_id))
    await client.free_seat(lobby, await client.add_bot(lobby, "random"))
    match = await client.start(lobby)
    assert match == await client.get_match(ada)
    assert (match.name, match.state, match.time_limit) == ("Friday", MatchState.RUNNING, 90.5)
    assert (match.rules.cycles, match.chosen_deck, match.end_time) == (2, True, None)
    assert match.create_time <= match.start_time
    assert [seat.house_bot for seat in match.seats] == [None, "random"]
    assert match.seat(ada.seat) == SeatInfo("polisec", "Ada", None, False)


async def test_a_bot_in_a_cancelled_lobby_gets_a_result_with_no_winner(client):
    lobby = await client.create_match(seats=2)
    play_task = asyncio.create_task(client.play(await client.join(lobby), default_bot))
    await client.cancel(lobby)
    result = await play_task
    assert (result.won, result.winners, result.view) == (False, (), None)
    assert result.match.abort_reason is AbortReason.CANCELLED


async def test_an_unlisted_match_is_reached_by_its_link_alone(client):
    lobby = await client.create_match(seats=2, unlisted=True)
    with pytest.raises(Refused) as caught:
        await client.join(lobby.match_id)
    assert caught.value.reason is ErrorReason.MATCH_NOT_FOUND
    link = Link.parse(str(lobby.link))
    async with AsyncClient(link.server, tls=link.tls) as friend:
        forwarded_link = await friend.link(await friend.join(str(link)))
        assert (await friend.get_match(str(forwarded_link))).id == lobby.match_id
    await client.cancel(lobby)


async def test_list_matches_paginates(monkeypatch):
    monkeypatch.setattr("diktat_client.requests.MAX_PAGE_SIZE", 2)
    with LocalServer(web=None, metrics=None) as server:
        async with AsyncClient(server.address) as client:
            ids = [(await client.create_match()).match_id for _ in range(5)]
            await start_match(client)
            lobbies = await client.list_matches(MatchState.LOBBY)
            assert [match.id for match in lobbies] == ids[::-1]
            assert len(await client.list_matches(limit=3)) == 3


async def test_finished_match_supports_record_replay_and_rematch(client):
    (ticket,) = await start_match(client, bots=["random"])
    result = await client.play(ticket, RandomBot(1))
    own = [update async for update in client.replay(ticket, ticket.seat)]
    assert [update.cursor for update in own] == list(range(1, len(own) + 1))
    assert len(own) == len(await get_recorded_actions(client, ticket)) + 1
    assert own[-1].view == result.view
    for viewer, screens in ((ticket.seat, 1), (OMNISCIENT, 2), ("spectator", 0)):
        first, *_ = [update async for update in client.replay(ticket.match_id, viewer)]
        assert sum(player.screen is not None for player in first.view.players) == screens
    again = await client.rematch(ticket)
    assert (again.seat, again.match_id == ticket.match_id) == (ticket.seat, False)
    assert (await client.play(again, default_bot)).winners


async def test_a_pack_is_fetched_once_and_saved_beside_its_record(tmp_path, monkeypatch):
    monkeypatch.setattr(packs, "_cache", {})
    with (
        LocalServer(web=None, metrics=None, packs=[str(FIXTURE)]) as server,
        Relay(server.address) as relay,
    ):
        async with AsyncClient(relay.address) as client:
            for pack in ("prague", "fixture", "fixture"):
                (ticket,) = await start_match(client, bots=["random"], pack=pack)
                result = await client.play(ticket, default_bot)
            assert relay.count_calls("GetPack") == 1
            assert result.view.pack.digest == load_pack(FIXTURE).digest
            assert [pack.id for pack in await client.list_packs()] == [
                "velvet",
                "prague",
                "fixture",
            ]
            assert (await client.get_pack()).id == "velvet"
            (await client.get_record(ticket)).save(tmp_path / "new/game.diktat")
    assert load_record(tmp_path / "new/game.diktat").setup.pack.id == "fixture"


async def test_match_calls_send_diktat_match_header(server):
    with Relay(server.address) as relay:
        async with AsyncClient(relay.address) as client:
            (ticket,) = await start_match(client, bots=["random"])
            await client.play(ticket, default_bot)
            await client.get_record(ticket)
    named = [(method, metadata.get("diktat-match")) for method, metadata in relay.calls]
    assert named == [("CreateMatch", None)] + [
        (method, ticket.match_id) for method in ("JoinMatch", "Play", "GetRecord")
    ]


async def test_play_queue_plays_concurrent_matches(client):
    tables = client.play_queue(RandomBot, matches=5, concurrency=3, seats=2, max_wait=0.1)
    results = [result async for result in tables]
    assert len({(result.match.id, result.seat) for result in results}) == 5
    assert all(result.match.state is MatchState.FINISHED for result in results)


async def test_play_queue_resigns_seat_of_failed_bot(server):
    with Relay(server.address) as relay:
        async with AsyncClient(relay.address) as client:
            tables = client.play_queue(lambda: lambda *_: 1 / 0, seats=2, max_wait=0.01)
            with pytest.raises(ZeroDivisionError):
                await anext(tables)
            match = await client.get_match(dict(relay.calls)["Play"]["diktat-match"])
    assert all(seat.house_bot for seat in match.seats)


async def test_cancelling_play_queue_during_join_frees_seat(server):
    joined, answer = Future(), threading.Event()

    def tamper(response, metadata):
        if isinstance(response, lobby_pb2.JoinQueueResponse):
            joined.set_result(response.ticket)
            answer.wait(TIMEOUT_SECONDS)

    with Relay(server.address, tamper) as relay:
        async with AsyncClient(relay.address) as client:
            waiting = asyncio.ensure_future(anext(client.play_queue(RandomBot, seats=5)))
            ticket = await asyncio.wrap_future(joined)
            waiting.cancel()
            asyncio.get_running_loop().call_later(0.05, answer.set)
            await asyncio.wait([waiting])
            match = await client.get_match(ticket.match.id)
    assert (len(ticket.match.seats), match.seats) == (1, ())


async def test_an_api_key_lets_a_client_create_matches():
    key = "k" * 32
    with LocalServer(web=None, metrics=None, api_keys=[key]) as server:
        async with AsyncClient(server.address) as anonymous_client:
            assert (await anonymous_client.server_info()).api_key_required
            with pytest.raises(Refused) as caught:
                await anonymous_client.create_match()
            assert caught.value.reason is ErrorReason.API_KEY_REQUIRED
            async with AsyncClient(server.address, api_key=key) as owner:
                assert await anonymous_client.join((await owner.create_match()).link)


async def test_tls_verifies_certificate_and_host_name(tmp_path):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    ca, other, cert, key = (str(tmp_path / name) for name in ("ca", "other", "cert", "key"))
    authority.cert_pem.write_to_path(ca)
    trustme.CA().cert_pem.write_to_path(other)
    certificate.cert_chain_pems[0].write_to_path(cert)
    certificate.private_key_pem.write_to_path(key)
    with LocalServer(web=None, metrics=None, tls_cert=cert, tls_key=key) as server:
        async with AsyncClient(server.address, ca=ca) as client:
            lobby = await client.create_match(seats=2, bots=["random"], rules=SHORT_RULES)
            assert str(lobby.link).startswith("diktats://")
            assert (await client.play(await client.join(lobby), default_bot)).winners
        by_name = server.address.replace("127.0.0.1", "localhost")
        for address, trusted in ((server.address, other), (server.address, None), (by_name, ca)):
            async with AsyncClient(address, tls=True, ca=trusted, retry_for=5) as client:
                with pytest.raises(Refused, match="certificate"):
                    await client.server_info()
        async with AsyncClient(server.address, retry_for=0) as client:
            with pytest.raises(Unavailable, match="TLS"):
                await client.server_info()
    for path, problem in ((key, "no certificate"), (tmp_path / "none", "cannot be read")):
        with pytest.raises(DiktatError, match=problem):
            AsyncClient(ca=path)


async def test_loopback_is_never_reached_through_an_http_proxy(server, proxy, monkeypatch):
    for name in ("no_proxy", "no_grpc_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("grpc_proxy", f"http://{proxy.address}")
    async with AsyncClient(server.address, retry_for=0) as client:
        assert "random" in (await client.server_info()).house_bots
    assert proxy.accepted == 0
