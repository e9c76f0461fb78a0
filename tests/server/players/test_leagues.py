"""A league owner's settings: the wait, house bots, and who may read its records."""

import pytest

from tests.server.games import build_player_metadata
from tests.server.harness import ADMIN_TOKEN
from tests.server.players.player_clients import (
    SHORT_PACK,
    build_game_from_tickets,
    create_ladder,
    register_player,
)
from tests.support.ports import assert_rpc_error

RECORD_RPCS = ["GetRecord", "GetReview", "ReplayMatch"]


async def create_league(owner, **fields):
    fields = {"ladder_id": "club", "pack_toml": SHORT_PACK, "table_size": 2, **fields}
    return await owner.call("CreateLadder", **fields)


async def count_matches(player, after_seconds=0):
    """Advance the clock, run a round of pairing, and count the matches of `player`."""
    await player.harness.advance_time(after_seconds)
    await player.harness.server.app.ladder.pool.pair_all()
    return len((await player.call("ListMyMatches")).tickets)


async def read_secrets(harness, rpc, match_id, token="", key=""):
    fields = {"match_id": match_id} | ({} if rpc == "GetRecord" else {"everything": True})
    if rpc != "ReplayMatch":
        return await harness.grpc.call(rpc, token, build_player_metadata(key), **fields)
    return (
        await (
            await harness.grpc.open(rpc, token, build_player_metadata(key), **fields)
        ).read_to_end()
    ).items


@pytest.mark.parametrize(("requested", "expected"), [(0, 30), (None, 30), (50, 50)])
async def test_an_entrant_can_lengthen_a_leagues_wait_but_not_shorten_it(
    harness, requested, expected
):
    await create_ladder(harness, ladder_id="club", max_wait={"seconds": 30})
    player = await register_player(harness)
    await player.enter("club", max_wait=None if requested is None else {"seconds": requested})
    assert await count_matches(player, expected - 0.1) == 0
    assert await count_matches(player, 0.1) == 1


async def test_an_entrant_can_shorten_the_wait_on_main(harness):
    player = await register_player(harness)
    await player.enter(max_wait={})
    assert await count_matches(player) == 1


@pytest.mark.parametrize("request_id", ["first", "second"])
async def test_time_spent_playing_does_not_count_towards_the_wait(harness, request_id):
    player = await register_player(harness)
    first = await (await player.enter("duel", request_id="first")).next("entered")
    assert await count_matches(player, first.ladder.max_wait.seconds) == 1
    await player.enter("duel", request_id=request_id)
    await harness.advance_time(10)
    await player.enter("duel", request_id=request_id, at_once=2)
    assert await count_matches(player, 9.9) == 1
    assert await count_matches(player, 0.1) == 2


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, True),
        ({"house_bots": False}, False),
        ({"by_invitation": True}, False),
        ({"by_invitation": True, "house_bots": True}, True),
    ],
)
async def test_the_owner_decides_whether_house_bots_play(harness, fields, expected):
    owner = await register_player(harness)
    assert (await create_league(owner, **fields)).ladder.house_bots == expected
    await owner.enter("club", max_wait={})
    assert await count_matches(owner, 10) == expected


async def test_a_league_without_house_bots_starts_only_full_tables(harness):
    players = [await register_player(harness) for _ in range(3)]
    await create_league(players[0], table_size=3, house_bots=False)
    for player in players[:2]:
        await player.enter("club")
    assert await count_matches(players[0], 60) == 0
    ticket = await (await players[2].enter("club")).next("ticket")
    assert {seat.player_id for seat in ticket.match.seats} == {player.id for player in players}


async def test_update_ladder_requires_the_owner_and_applies_to_waiting_entrants(harness):
    owner, outsider = await register_player(harness), await register_player(harness)
    await create_league(owner, by_invitation=True, max_wait={"seconds": 600})
    await owner.enter("club")
    for ladder_id in ("club", "main"):
        update = outsider.call("UpdateLadder", ladder_id=ladder_id, house_bots=True)
        await assert_rpc_error(update, "OWNER_ONLY")
    await assert_rpc_error(
        harness.call_admin("UpdateLadder", public_records=False), "INVALID_REQUEST"
    )
    too_long = owner.call("UpdateLadder", ladder_id="club", max_wait={"seconds": 601})
    await assert_rpc_error(too_long, "INVALID_REQUEST")

    await harness.call_admin("UpdateLadder", ladder_id="club", house_bots=True)
    assert await count_matches(owner, 20) == 0
    ladder = (await owner.call("UpdateLadder", ladder_id="club", max_wait={"seconds": 20})).ladder
    assert (ladder.max_wait.seconds, ladder.house_bots, ladder.public_records) == (20, True, False)
    assert await count_matches(owner) == 1
    assert (await owner.call("UpdateLadder", ladder_id="club")).ladder == ladder


async def test_a_repeated_creation_must_have_the_same_settings(harness):
    owner = await register_player(harness)
    await create_league(owner, by_invitation=True)
    for setting in ("house_bots", "public_records"):
        await assert_rpc_error(
            create_league(owner, by_invitation=True, **{setting: True}), "NAME_TAKEN"
        )


@pytest.mark.parametrize(("by_invitation", "expected_seats"), [(False, 1), (True, 2)])
async def test_one_anonymous_callers_entrants_meet_only_by_invitation(
    harness, by_invitation, expected_seats
):
    await harness.restart(trusted_callers=[])
    players = [await register_player(harness), await register_player(harness)]
    league = await create_league(players[0], by_invitation=by_invitation, house_bots=True)
    feeds = [await player.enter("club", invitation=league.invitation) for player in players]
    await harness.advance_time(10)
    for feed in feeds:
        seats = (await feed.next("ticket")).match.seats
        assert sum(not seat.HasField("house_bot") for seat in seats) == expected_seats


async def test_an_invitation_leagues_records_are_private_until_its_owner_opens_them(harness):
    owner, member, bot_owner, outsider = [await register_player(harness) for _ in range(4)]
    players = [await register_player(harness), await register_player(harness, owner=bot_owner)]
    invitation = (await create_league(owner, by_invitation=True)).invitation
    await outsider.enter("main", max_wait={"seconds": 600})
    feeds = [await item.enter("club", invitation=invitation, max_matches=1) for item in players]
    game = await build_game_from_tickets(
        harness, *[await feed.next("ticket") for feed in feeds]
    ).finish()
    await member.enter("club", invitation=invitation)
    await member.call("LeaveLadder", ladder_id="club")

    allowed = [{"key": item.key} for item in (owner, member, bot_owner, *players)]
    allowed += [{"token": token} for token in (ADMIN_TOKEN, *game.tokens.values())]
    for rpc in RECORD_RPCS:
        for key in ("", outsider.key):
            failure = await assert_rpc_error(
                read_secrets(harness, rpc, game.id, key=key), "MEMBERS_ONLY"
            )
            assert failure.facts["ladder"] == "club"
        first, *others = [await read_secrets(harness, rpc, game.id, **item) for item in allowed]
        assert first
        assert others == [first] * len(others)
    assert (await game.call("GetResult")).result.rated

    await owner.call("UpdateLadder", ladder_id="club", public_records=True)
    for rpc in RECORD_RPCS:
        assert await read_secrets(harness, rpc, game.id)
    await owner.call("UpdateLadder", ladder_id="club", public_records=False)
    await assert_rpc_error(game.call("GetRecord"), "MEMBERS_ONLY")
