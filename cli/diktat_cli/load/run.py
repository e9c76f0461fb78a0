"""Runs a load test. Each slot plays matches sequentially, with one connection per seat."""

import asyncio
import time
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from diktat_cli.connection import ClientOptions
from diktat_cli.load.match import LoadMatch
from diktat_cli.load.report import LoadReport
from diktat_cli.load.schedule import Schedule
from diktat_cli.output import describe_error
from diktat_client import AsyncClient, ClientError, Lobby, MatchState, Refused
from diktat_engine import DiktatError

# The server's default limit is 100 per caller. This also staggers the first connections.
_MAX_CONCURRENT_LOBBIES: Final = 32
_STALL_MARGIN_SECONDS: Final = 60.0


@dataclass(frozen=True)
class LoadPlan:
    options: ClientOptions
    matches: int
    concurrency: int
    players: int
    pack: str
    records: Path | None
    route_by_match: bool
    lockstep: bool
    pace: float | None
    seconds: float | None
    abandon: bool
    retry_for: float

    @property
    def slots(self) -> int:
        return min(self.matches, self.concurrency)

    def get_addresses(self, slot: int, seat: int) -> list[str]:
        """Return the primary address of `seat` in `slot`, followed by its failover addresses."""
        addresses = self.options["server"].split(",")
        first = (slot if self.route_by_match else slot * self.players + seat) % len(addresses)
        return addresses[first:] + addresses[:first]


class LoadRun:
    def __init__(self, plan: LoadPlan) -> None:
        self._plan = plan
        self._report = LoadReport(plan.matches)
        self._schedule = Schedule(plan.slots, plan.pace, plan.seconds)
        self._lobbies = asyncio.Semaphore(_MAX_CONCURRENT_LOBBIES)
        self._unstarted = plan.matches
        self._stall_timeout = plan.retry_for + _STALL_MARGIN_SECONDS

    async def run(self) -> LoadReport:
        start_time, start_cpu_time = time.perf_counter(), time.process_time()
        # Keep connections open until the end, so that closing them affects no measurement.
        async with AsyncExitStack() as stack, asyncio.TaskGroup() as group:
            for slot in range(self._plan.slots):
                clients = [self._create_client(slot, seat) for seat in range(self._plan.players)]
                for client in clients:
                    stack.push_async_callback(client.close)
                group.create_task(self._run_slot(slot, clients))
        self._report.seconds = time.perf_counter() - start_time
        self._report.cpu_seconds = time.process_time() - start_cpu_time
        return self._report

    def _create_client(self, slot: int, seat: int) -> AsyncClient:
        options = self._plan.options.copy()
        options["server"] = ",".join(self._plan.get_addresses(slot, seat))
        return AsyncClient(**options, retry_for=self._plan.retry_for)

    async def _run_slot(self, slot: int, clients: list[AsyncClient]) -> None:
        """Play matches sequentially in `slot`. After any error, start no further match."""
        plan, schedule = self._plan, self._schedule
        while self._unstarted and not self._report.errors and not schedule.ended.is_set():
            self._unstarted -= 1
            match = LoadMatch(self._report, plan.players)
            try:
                await self._play_match(match, clients, slot)
            except TimeoutError:
                stalled = f"A match made no progress for {self._stall_timeout:.0f} s."
                self._report.errors[stalled] += 1
            except (DiktatError, OSError, UnicodeError) as error:
                self._report.errors[describe_error(error)] += 1
                if isinstance(error, ClientError):
                    match.audit_failure(error)
            finally:
                await match.close()
        schedule.mark_done(slot)

    async def _play_match(self, match: LoadMatch, clients: list[AsyncClient], slot: int) -> None:
        async with self._lobbies:
            if self._report.errors:
                return
            lobby = await self._create_and_join(match, clients)
        if self._plan.pace is None:
            await self._play_to_end(match, measured=True)
        else:
            while (
                match.has_prompt and (due := await self._schedule.wait_for_tick(slot)) is not None
            ):
                async with asyncio.timeout(self._stall_timeout):
                    await match.act(due=due)
                if self._report.errors:
                    break
            if match.has_prompt:
                if self._plan.abandon or self._report.errors:
                    self._report.abandoned += 1
                    return
                async with self._schedule.finishing:
                    await self._play_to_end(match, measured=False)
        async with asyncio.timeout(self._stall_timeout):
            info = await match.wait_for_end()
        if info.state is not MatchState.FINISHED:
            raise DiktatError("A match was aborted.")
        record = await clients[0].get_record(lobby)
        match.audit_record(record.text)
        self._report.finished += 1
        if self._plan.records is not None:
            await asyncio.to_thread(record.save, self._plan.records / f"{lobby.match_id}.diktat")

    async def _create_and_join(self, match: LoadMatch, clients: list[AsyncClient]) -> Lobby:
        lobby = await clients[0].create_match(seats=len(clients), pack=self._plan.pack)
        try:
            tickets = [await client.join(lobby.link) for client in clients]
        except Refused:
            with suppress(Refused):
                await clients[0].cancel(lobby)
            raise
        async with asyncio.timeout(self._stall_timeout):
            await match.open_tables(clients, tickets, batch=not self._plan.lockstep)
        return lobby

    async def _play_to_end(self, match: LoadMatch, *, measured: bool) -> None:
        clock, renewed = asyncio.get_running_loop().time, 0.0
        async with asyncio.timeout(None) as stall:
            while match.has_prompt:
                if (now := clock()) - renewed > 1:  # Rescheduling on every action is too slow.
                    renewed = now
                    stall.reschedule(now + self._stall_timeout)
                await (match.act(measured=measured) if self._plan.lockstep else match.act_unpaced())
