"""The terminal client's main loop, including signal handling and clean-up on exit."""

import asyncio
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Final

from diktat_cli.output import print_lines
from diktat_cli.terminal.commands import CommandInterpreter, QuitRequested
from diktat_cli.terminal.console import TypedLine
from diktat_cli.terminal.saved_seats import StateDirectory
from diktat_cli.terminal.seat_finder import SEAT_LOST_REASONS, Participant
from diktat_cli.terminal.session import TerminalSession
from diktat_client import AsyncClient, ClientError, ErrorReason, MatchState, Refused, Ticket
from diktat_engine import DiktatError

_QUIT: Final = TypedLine("quit", 0.0)
_LEAVE_TIMEOUT_SECONDS: Final = 3.0


async def play_or_watch(
    client: AsyncClient, participant: Participant, state_directory: StateDirectory
) -> int:
    """Play or watch until the match ends or the user quits, and return the exit status."""
    match_task = asyncio.create_task(_follow_match(client, participant))
    try:
        with _cancel_on_signals(match_task) as received:
            try:
                state = await match_task
            except asyncio.CancelledError, OSError:  # A signal, or a closed terminal.
                await _leave_queue(client, participant, state_directory)
                if not received:
                    raise
                return 128 + received[0]
            except QuitRequested as request:
                await _handle_quit(client, participant, state_directory, request.permanent)
                return 0
    except ClientError as error:
        if error.reason not in SEAT_LOST_REASONS:
            _print_resume_command(participant)
            raise
        _delete_saved_seat(participant, state_directory)
        raise DiktatError("You no longer have a place in that match.") from error
    if state is MatchState.FINISHED and participant.saved is not None:
        path = state_directory.records / f"{datetime.now():%Y-%m-%d-%H%M%S}.diktat"
        (await client.get_record(participant.access)).save(path)
        print_lines("To see it again with nothing hidden:")
        print_lines(f"  diktat replay {shlex.quote(str(path))}")
        print_lines("Add --review for the odds over time, and the moves that cost most.")
    _delete_saved_seat(participant, state_directory)
    return 0


@contextmanager
def _cancel_on_signals(task: asyncio.Task[MatchState]) -> Iterator[list[int]]:
    """Cancel `task` on SIGTERM or SIGHUP, and yield the list of signals received.

    A signal that arrives after `task` has ended interrupts nothing.
    """
    received: list[int] = []

    def cancel(signal_number: int) -> None:
        received.append(signal_number)
        task.cancel()

    with ExitStack() as stack:
        for signal_number in () if sys.platform == "win32" else (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(signal_number) is signal.SIG_DFL:  # Under `nohup` it stays ignored.
                task.get_loop().add_signal_handler(signal_number, cancel, signal_number)
                stack.callback(task.get_loop().remove_signal_handler, signal_number)
        yield received


async def _handle_quit(
    client: AsyncClient, participant: Participant, state_directory: StateDirectory, permanent: bool
) -> None:
    if permanent:
        _delete_saved_seat(participant, state_directory)
        print_lines("You have left the match.")
    elif await _leave_queue(client, participant, state_directory):
        print_lines("You have left the queue.")
    else:
        _print_resume_command(participant)


async def _leave_queue(
    client: AsyncClient, participant: Participant, state_directory: StateDirectory
) -> bool:
    """Leave the queue and return True.

    If the game has begun or the server is unreachable, keep the seat and return False.
    """
    if not (participant.queued and isinstance(participant.access, Ticket)):
        return False
    try:
        async with asyncio.timeout(_LEAVE_TIMEOUT_SECONDS):
            await client.leave(participant.access)
    except TimeoutError:
        return False
    except ClientError as error:
        if error.reason not in SEAT_LOST_REASONS:
            return False
    _delete_saved_seat(participant, state_directory)
    return True


async def _follow_match(client: AsyncClient, participant: Participant) -> MatchState:
    while True:
        async with await client.open(participant.access, presence=True) as table:
            session = TerminalSession(table, participant)
            try:
                await _run_session(session, client)
            except Refused as error:
                # The stream can report the freed seat before the leave call returns.
                if error.reason in SEAT_LOST_REASONS and session.leave_requested:
                    raise QuitRequested(permanent=True) from None
                if error.reason is not ErrorReason.CURSOR_AHEAD:
                    raise
                print_lines("The server has gone back to an earlier point of the match.")
                participant = replace(participant, resumed=True)
            else:
                return table.match.state


async def _run_session(session: TerminalSession, client: AsyncClient) -> None:
    """Run the stream, input and command tasks until the first of them ends."""
    jobs = [session.follow_match(), session.console.run(), _run_commands(session, client)]
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in tasks:
        if task in done:
            task.result()


async def _run_commands(session: TerminalSession, client: AsyncClient) -> None:
    commands, console = CommandInterpreter(session, client), session.console
    if console.scripted:
        while True:
            await _wait_for_turn(session)
            await commands.execute(await console.read_line() or _QUIT)
    # Run each line in its own task, so that one blocked on the server does not delay the next.
    try:
        async with asyncio.TaskGroup() as group:
            while True:
                group.create_task(commands.execute(await console.read_line() or _QUIT))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def _wait_for_turn(session: TerminalSession) -> None:
    """Wait until the match needs input from the player, since a script cannot see the game."""
    while not session.needs_player:
        session.changed.clear()
        await session.changed.wait()


def _delete_saved_seat(participant: Participant, state_directory: StateDirectory) -> None:
    if participant.saved is not None:
        state_directory.delete_seat(participant.saved)


def _print_resume_command(participant: Participant) -> None:
    if participant.saved is not None:
        link = "" if participant.local else f" '{participant.link}'"
        print_lines("Your seat is kept. To go on:")
        print_lines(f"  diktat play{link}")
