import asyncio

import pytest

from diktat_bots import hint, review
from diktat_client import AsyncClient, Ticket
from diktat_engine import Match
from diktat_engine.records import read_record
from diktat_server.hosting.bots.worker_pool import WorkerPool
from tests.server.games import SHORT_GAME_RULES, A, B, C, Game
from tests.server.players.player_clients import create_ladder, pair_with_house_bot, register_player
from tests.support.ports import assert_rpc_error
from tests.wire.games import FIXTURE


async def start_match_against_bot(port, harness):
    """Return a match in which seat A has the first prompt and seat B is a house bot."""
    game = await Game.start(port, (A, B), rule_options=SHORT_GAME_RULES)
    await harness.call_admin("HandSeatToBot", match_id=game.id, seat=B)
    return game


async def test_hint_equals_the_bots_hint_and_does_not_change_the_match(harness):
    game = await start_match_against_bot(harness.grpc, harness)
    before = await game.get_update(A)
    async with AsyncClient(harness.server.address) as client:
        table = await client.open(Ticket(game.id, A, game.tokens[A]))
        actual = await table.hint()
    assert await game.get_update(A) == before
    assert (await game.call("GetHint", A)).prompt_id == before.prompt.id
    await harness.call_admin("AbortMatch", match_id=game.id)
    match = Match.begin(read_record((await game.get_record()).text, pack=FIXTURE).setup)
    expected = hint(match.view(A), match.choices(A))
    assert actual == (expected.action, expected.reason, pytest.approx(expected.odds))
    await assert_rpc_error(game.call("GetHint", A), "GAME_OVER")


async def test_hint_does_not_depend_on_hidden_information(harness):
    hints = []
    for team in ("CC", "GE"):
        game = await Game.start(
            harness.grpc, (A, B), rule_options=SHORT_GAME_RULES, create={"seed": 1}
        )
        await game.play(f"{A} first {B}; {B} send harbour {team}")
        await game.call("Resign", B)
        hints.append(await game.call("GetHint", A))
    assert hints[0] == hints[1]


async def test_hint_requires_a_pending_prompt_in_an_unrated_match_against_bots(harness):
    game = await Game.start(harness.grpc, time_limit={"seconds": 600}, bot_pace={"seconds": 5})
    await game.call("Resign", C)
    await assert_rpc_error(game.call("GetHint", A), "HINT_NOT_ALLOWED")
    await game.call("Resign", B)
    await assert_rpc_error(game.call("GetHint", B), "HINT_NOT_ALLOWED")
    await game.act(A, f"first {B}")
    await assert_rpc_error(game.call("GetHint", A), "NOT_YOUR_CHOICE")
    await game.call("Resign", A)
    await assert_rpc_error(game.call("GetHint", A), "SEAT_GIVEN_UP")
    await create_ladder(harness)
    rated = await pair_with_house_bot(await register_player(harness))
    await assert_rpc_error(rated.call("GetHint", *rated.tokens), "HINT_NOT_ALLOWED")


@pytest.fixture
def worker_jobs(monkeypatch):
    """Run worker jobs in this process, charged at 60 seconds each, and return the list of them."""
    completed_jobs = []

    async def run(_, function, *arguments):
        completed_jobs.append(function)
        return function(*arguments), 60

    monkeypatch.setattr(WorkerPool, "run_job", run)
    return completed_jobs


@pytest.mark.parametrize("first_rpc", ["GetHint", "GetReview"])
async def test_hint_and_review_charge_the_anonymous_search_quota(
    start_server, worker_jobs, first_rpc
):
    harness = await start_server(trusted_callers=[])
    game = await start_match_against_bot(harness.grpc, harness)
    finished_games = [
        await (await Game.start(harness.grpc, (A, B), rule_options=SHORT_GAME_RULES)).finish()
        for _ in "12"
    ]
    await (game if first_rpc == "GetHint" else finished_games[0]).call(first_rpc, A)
    for call in (game.call("GetHint", A), finished_games[1].call("GetReview")):
        failure = await assert_rpc_error(call, "RATE_LIMITED")
        assert failure.facts["limit"] == "anonymous_search_seconds_per_minute"
    assert len(worker_jobs) == 1


async def test_review_is_cached_and_its_cursors_match_each_viewers_replay(harness, worker_jobs):
    game = await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
    await game.say(A, "Psst.", to=B)
    await game.say(A, "Hello.")
    await game.play(f"{A} offer {B} give pp:1 get nothing; {A} first {A}")
    await game.play(f"{A} send harbour CCC; {B} extend; {C} extend")
    await assert_rpc_error(game.call("GetReview"), "NOT_OVER")
    await game.finish()
    viewer_options = [{}, {"seat": B}, {"seat": C}, {"everything": True}]
    reviews = await asyncio.gather(
        *[game.call("GetReview", **options) for options in viewer_options]
    )
    for options, response in zip(viewer_options, reviews, strict=True):
        updates = {update.cursor: update for update in await game.replay(**options)}
        assert (response.points[0].cursor, response.points[-1].cursor) == (1, len(updates))
        assert updates[response.points[3].cursor].events[0].team_sent.seat == A

    async with AsyncClient(harness.server.address) as client:
        actual = await client.get_review(game.id)
    record = read_record((await game.get_record()).text, pack=FIXTURE)
    expected = review(record.setup, record.actions)
    assert list(actual.odds) == [pytest.approx(odds) for odds in expected.odds]
    assert [move[:4] for move in actual.costly_moves] == [m[:4] for m in expected.costly_moves]
    assert len(worker_jobs) == 1
