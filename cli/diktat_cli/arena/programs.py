"""Supervises an external program that plays a seat over gRPC.

The arena also holds the seat token, and plays the default action when the program fails. The
server's clock is not used, because after three timeouts it gives the seat to a strong bot.
"""

import asyncio
from contextlib import suppress
from typing import Final

from diktat_cli.arena.bot_process import BotProcess
from diktat_cli.arena.entrants import ProgramBot
from diktat_cli.arena.faults import MAX_PROCESS_FAILURES, Fault, SeatLog
from diktat_cli.arena.plan import Tournament
from diktat_cli.arena.stopwatch import POLL_SECONDS, Stopwatch
from diktat_client import AsyncTable, Refused, Ticket

_EXIT_GRACE_SECONDS: Final = 2.0


class ProgramRunner:
    """Runs a program for one seat, and restarts it at the next prompt after a failure."""

    def __init__(self, command: ProgramBot, seed: int, plan: Tournament, log: SeatLog) -> None:
        self._command = command
        self._seed = seed
        self._plan = plan
        self._log = log
        self._process: BotProcess | None = None
        self._stopwatch = Stopwatch()
        self._started_at = 0.0
        self._has_answered = False

    async def play(self, address: str, ticket: Ticket, table: AsyncTable) -> None:
        self._address, self._ticket = address, ticket
        try:
            self._start_process()
            await self._supervise(table)
            if self._process is not None:
                await asyncio.to_thread(self._process.wait_for_exit, _EXIT_GRACE_SECONDS)
        finally:
            self._stop_process()
        if self._has_resigned(table):
            self._log.record_fault(Fault("illegal", "it resigned"))

    async def _supervise(self, table: AsyncTable) -> None:
        prompt_id, asked_at, is_turn_lost = 0, 0.0, False
        while await _poll_table(table):
            prompt, now = table.prompt, self._stopwatch.get_elapsed()
            if prompt is None or self._has_resigned(table):
                continue
            if prompt.id != prompt_id:
                self._has_answered = bool(prompt_id) and not is_turn_lost
                prompt_id, asked_at, is_turn_lost = prompt.id, now, False
                self._start_process()
            if not is_turn_lost and self._check_for_failure(asked_at):
                is_turn_lost = True
                self._log.lost_turns += 1
            if is_turn_lost:
                with suppress(Refused):  # The program's answer or a trade arrived first.
                    await table.act(prompt.choices.default_action, prompt)

    def _check_for_failure(self, asked_at: float) -> bool:
        """Return whether the program cannot answer.

        If it crashed or timed out, stop it and record the fault.
        """
        process, plan, now = self._process, self._plan, self._stopwatch.get_elapsed()
        if process is None:
            return True
        crashed = process.wait_for_exit(0)
        starting = not self._has_answered and now < self._started_at + plan.start_limit
        if not crashed and (starting or now < asked_at + plan.time_limit):
            return False
        self._stop_process()
        if crashed:
            self._log.record_fault(Fault("crashed", process.describe_exit(), failure_count=1))
        elif self._has_answered:
            self._log.record_fault(
                Fault("stalled", f"it gave no answer in {plan.time_limit:g} s", 1)
            )
        else:
            detail = f"as it started, it gave no answer in {plan.start_limit:g} s"
            self._log.record_fault(Fault("stalled", detail, MAX_PROCESS_FAILURES))
        return True

    def _start_process(self) -> None:
        if self._process is not None or self._log.disqualified:
            return
        variables = {
            "DIKTAT_SERVER": self._address,
            "DIKTAT_MATCH": self._ticket.match_id,
            "DIKTAT_SEAT": self._ticket.seat,
            "DIKTAT_SEAT_TOKEN": self._ticket.token,
            "DIKTAT_BOT_SEED": str(self._seed),
        }
        argv = [*self._command.argv, self._address, self._ticket.match_id]
        self._started_at = self._stopwatch.get_elapsed()
        try:
            self._process = BotProcess(argv, variables, self._log)
        except OSError as error:
            self._log.record_fault(
                Fault("crashed", f"it cannot be run: {error}", MAX_PROCESS_FAILURES)
            )

    def _stop_process(self) -> None:
        if self._process is not None:
            self._process.stop()
            self._process = None

    def _has_resigned(self, table: AsyncTable) -> bool:
        return table.match.seat(self._ticket.seat).house_bot is not None


async def _poll_table(table: AsyncTable) -> bool:
    """Wait up to `POLL_SECONDS` for an update, and return whether the match is still running."""
    try:
        return await table.next(POLL_SECONDS) is not None
    except TimeoutError:
        return True
