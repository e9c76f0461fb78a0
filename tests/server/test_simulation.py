"""A seeded simulation of matches with injected faults and client retries.

Safety must hold during the faults. After they stop, every match must finish and every stream must
catch up. Timing is real, so a seed fixes the mix of faults but not their exact order.
"""

import asyncio
import os
from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from diktat_engine.records import read_record
from diktat_wire.choices import decode_choices
from tests.server.games import FACTIONS, Game, get_cursors, get_event_kinds
from tests.support.ports import GrpcClient, RpcFailure
from tests.support.waiting import wait_until_async
from tests.wire.games import FIXTURE

pytestmark = pytest.mark.fuzz

SEEDS = range(max(int(os.environ.get("DIKTAT_FUZZ_ROUNDS") or 0) // 500, 2))
MATCH_COUNT = 4
FAULT_COUNT = 12
RACE_REASONS = {"STALE_PROMPT", "GAME_OVER", "SEAT_HELD_BY_BOT", "NOT_ENOUGH_PIECES"}


class FaultInjector:
    """Injects faults into the server, and holds the current connection to it."""

    def __init__(self, harness, rng):
        self.harness, self.rng = harness, rng
        self.port = GrpcClient(harness.server.address)
        self.failure_rate = rng.uniform(0.03, 0.2)
        self.acknowledged_count = 0
        self._ports = [self.port]

    def draw_store_fault(self):
        failing = self.rng.random() < self.failure_rate
        return self.rng.choice(["before", "after"]) if failing else None

    async def inject_fault(self):
        match self.rng.choice(["restart", "outage", "time", "time", "slow"]):
            case "restart" | "outage" as fault:
                await self.harness.restart(downtime_seconds=600 * (fault == "outage"))
                self.port = GrpcClient(self.harness.server.address)
                self._ports.append(self.port)
            case "time":
                await self.harness.advance_time(self.rng.choice([1, 7]))
            case "slow":
                async with self.harness.store.block_writes():
                    await asyncio.sleep(0.02)
        self.harness.store.fault = self.draw_store_fault

    async def call_with_retries(self, call):
        """Retry `call` until it succeeds. Some successes are repeated too, to check idempotence."""
        responses = []
        while not responses or self.rng.random() < 0.15:
            try:
                responses.append(await call(self.port))
            except RpcFailure as failure:
                if failure.status not in ("UNAVAILABLE", "CANCELLED"):
                    assert not responses, "a repeat was refused"
                    raise
                await asyncio.sleep(0.02)
        assert responses[1:] == responses[:-1], "a repeat got another answer"
        self.acknowledged_count += 1
        return responses[0]

    async def close(self):
        for port in self._ports:
            await port.close()


class SimulatedPlayer:
    """Resumes one seat's stream after each disconnection, and answers its prompts."""

    def __init__(self, world, game, seat):
        self.world, self.game, self.seat = world, game, seat
        self.updates = []
        self.acted, self.said = {}, {}

    async def play(self):
        while True:
            try:
                game = self.game.with_client(self.world.port)
                feed = await game.watch(self.seat, after_cursor=len(self.updates))
                await self._follow(feed)
                if feed.ended:
                    return
                await feed.close()
            except RpcFailure as failure:
                assert failure.status in ("UNAVAILABLE", "CANCELLED"), failure  # noqa: PT017
                await asyncio.sleep(0.02)

    async def _follow(self, feed):
        before = list(self.updates)
        while True:
            self.updates = before + feed.updates
            if feed.ended or self.world.rng.random() < 0.03:
                return
            if self.updates and self.updates[-1].HasField("prompt"):
                await self._answer(self.updates[-1].prompt)
            await feed.read()

    async def _answer(self, prompt):
        rng, seat, game = self.world.rng, self.seat, self.game
        if prompt.id in self.acted:
            return
        move, request_fields = (
            decode_choices(prompt.choices).draw(rng),
            {"request_id": str(rng.random())},
        )
        try:
            if rng.random() < 0.2:
                other = rng.choice([other for other in game.tokens if other != seat])
                text = request_fields["request_id"]
                self.said[text] = await self.world.call_with_retries(
                    lambda port: game.with_client(port).say(seat, text, to=other, **request_fields)
                )
            await self.world.call_with_retries(
                lambda port: game.with_client(port).act(
                    seat, str(move), prompt_id=prompt.id, **request_fields
                )
            )
            self.acted[prompt.id] = move
        except RpcFailure as failure:
            assert failure.reason in RACE_REASONS, failure  # noqa: PT017


async def seat_players(world, match_index):
    rng = world.rng
    seats = rng.sample(FACTIONS, rng.randint(2, 5))
    humans = seats[: rng.randint(2, len(seats))]
    settings = {
        "bots": {seat: rng.choice(["random", "heuristic"]) for seat in seats[len(humans) :]},
        "rule_options": {"cycles": 2, "manoeuvre_pawns": rng.randint(2, 3)},
        "time_limit": rng.choice([None, {"seconds": 5}]),
        "create": {"host_token": f"{match_index:032}", "seed": rng.randrange(1000)},
        "start_when_full": True,
    }

    async def create(port):
        return (await Game.create_lobby(port, len(seats), **settings)).id

    game = Game(None, await world.call_with_retries(create))
    for seat in humans:
        token = f"{seat}-{match_index:032}"
        await world.call_with_retries(
            lambda port, s=seat, t=token: game.with_client(port).join(s, seat_token=t)
        )
    return [SimulatedPlayer(world, game, seat) for seat in humans]


async def play_match(world, match_index):
    players = await seat_players(world, match_index)
    await asyncio.gather(*[player.play() for player in players])
    return players


async def check_player_history(player, port):
    game, seat, updates = player.game.with_client(port), player.seat, player.updates
    assert get_cursors(updates) == list(range(1, len(updates) + 1))
    assert updates == await game.get_history(seat), "what was shown is not what is stored"
    record = read_record((await game.get_record()).text, pack=FIXTURE)
    assert record.match.over

    # With no trades, a seat's nth action answers its nth prompt.
    recorded = dict(enumerate([move for who, move in record.actions if who == seat], 1))
    assert player.acted.items() <= recorded.items()
    timeout_updates = [u for u in updates if u.events[0].timed_out.seat == seat]
    if not any("seat_handed_to_bot" in get_event_kinds(update) for update in updates):
        assert len(recorded) == len(player.acted) + len(timeout_updates)
    said = [(u.events[0].talked.text, u.cursor) for u in updates if u.events[0].talked.seat == seat]
    assert Counter(said) == Counter(player.said.items())


@pytest.mark.parametrize("seed", SEEDS)
async def test_nothing_is_lost_under_faults_and_all_converges_after(start_server, seed):
    harness = await start_server()
    harness.expected_errors = {"the store is failing"}
    world = FaultInjector(harness, Random(seed))
    harness.store.fault = world.draw_store_fault
    playing = asyncio.gather(
        *[play_match(world, match_index) for match_index in range(MATCH_COUNT)]
    )

    async def tick(done):
        """Time must pass, since a bot or a clock whose write failed tries again a second later."""
        await harness.advance_time(0.25)
        return playing.done() or done()

    try:
        for _ in range(FAULT_COUNT):
            target_count = world.acknowledged_count + world.rng.randint(3, 15)
            await wait_until_async(
                lambda target_count=target_count: tick(
                    lambda: world.acknowledged_count >= target_count
                )
            )
            await world.inject_fault()
        harness.store.fault = lambda: None
        await wait_until_async(lambda: tick(lambda: False), "every match to finish")
        tables = await playing
    finally:
        playing.cancel()
        with suppress(asyncio.CancelledError):
            await playing
        await world.close()

    await harness.restart()
    for player in [player for players in tables for player in players]:
        await check_player_history(player, harness.grpc)
    assert len((await harness.call_admin("ListAllMatches")).matches) == MATCH_COUNT
