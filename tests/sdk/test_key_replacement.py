"""A program recovers its seats and lobbies after replacing its key."""

import pytest

from diktat_client import AsyncClient, ErrorReason, Refused
from tests.server.harness import ServerHarness


async def test_seats_and_lobbies_are_recovered_with_the_new_key(tmp_path):
    harness = await ServerHarness(tmp_path / "diktat.db").start()
    try:
        key = (await harness.grpc.call("RegisterPlayer", name="Host")).key
        async with AsyncClient(harness.server.address, player_key=key) as client:
            lobby = await client.create_match(seats=2, unlisted=True)
            ticket = await client.join(lobby)
            await client.replace_key()
            for revoked in (lobby, ticket):
                with pytest.raises(Refused) as refusal:
                    await client.get_match(revoked)
                assert refusal.value.reason is ErrorReason.TOKEN_INVALID

            [lobby] = await client.my_lobbies()
            [(_, ticket)] = await client.my_matches()
            await client.add_bot(lobby)
            for access in (ticket, lobby.link):
                assert len((await client.get_match(access)).seats) == 2
    finally:
        await harness.stop()
