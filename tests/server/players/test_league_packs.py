"""A league's own pack: its size in a request, and its lifetime in memory."""

import gc
import json

import pytest

from diktat_engine.packs import Pack
from diktat_server.hosting import packs
from tests.server.harness import ADMIN_TOKEN
from tests.server.players.player_clients import (
    SHORT_PACK,
    build_large_pack,
    create_ladder,
    pair_players,
    register_player,
)
from tests.support.ports import GrpcClient, WebClient, assert_rpc_error, get_rpc_path
from tests.support.servers import ServerProcess


def count_packs_in_memory(name_prefix):
    gc.collect()
    return sum(
        type(instance) is Pack and instance.id.startswith(name_prefix)
        for instance in gc.get_objects()
    )


@pytest.mark.parametrize("worker_count", [1, pytest.param(2, marks=pytest.mark.tools)])
async def test_only_create_ladder_accepts_a_pack_of_the_maximum_size(
    tmp_path, request, worker_count
):
    store = request.getfixturevalue("url") if worker_count > 1 else tmp_path / "diktat.db"
    toml = build_large_pack()
    with ServerProcess(store, "--admin-token", ADMIN_TOKEN, "--workers", worker_count) as server:
        async with GrpcClient(server.address) as grpc, WebClient(server.web_address) as web:
            for ladder_id, port in (("by-grpc", grpc), ("by-connect", web)):
                response = await port.call(
                    "CreateLadder", ADMIN_TOKEN, ladder_id=ladder_id, pack_toml=toml
                )
                assert (await port.call("GetPack", digest=response.ladder.pack_digest)).toml == toml
                too_large = port.call(
                    "CreateLadder", ADMIN_TOKEN, ladder_id="big", pack_toml=toml + "#"
                )
                assert "262,144 bytes" in str(await assert_rpc_error(too_large, "INVALID_SETUP"))
                failure = await assert_rpc_error(port.call("GetLadder", ladder_id="x" * 70_000))
                assert failure.status == "RESOURCE_EXHAUSTED"

            headers = [
                ("content-type", "application/json"),
                ("authorization", f"Bearer {ADMIN_TOKEN}"),
            ]
            body = json.dumps({"ladderId": "by-json", "packToml": toml}).encode()
            assert (
                await web.fetch("POST", get_rpc_path("CreateLadder"), headers, body)
            ).status == 200
            assert server.terminate() == 0


async def test_league_packs_are_evicted_while_their_matches_continue(start_server, monkeypatch):
    monkeypatch.setattr(packs, "MAX_CACHED_PACKS", 2)
    harness = await start_server()
    duel = (await create_ladder(harness)).ladder
    players = await register_player(harness), await register_player(harness)
    game = await pair_players(*players)
    for index in range(5):
        toml = SHORT_PACK.replace('id = "fixture"', f'id = "evicted-{index}"')
        league = (await create_ladder(harness, ladder_id=f"club-{index}", pack_toml=toml)).ladder
        assert (await harness.server.app._packs.load_by_digest(league.pack_digest)).toml == toml
    assert count_packs_in_memory("evicted-") == 2

    assert (await (await game.finish()).call("GetResult")).result.rated
    assert (await harness.grpc.call("GetPack", digest=duel.pack_digest)).toml == SHORT_PACK
    assert (await (await pair_players(*players)).get_info()).pack_digest == duel.pack_digest
