"""Plays a ladder's matches, each with a new bot, until the entry ends or it is stopped."""

import asyncio
import inspect
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Final

from diktat.v1 import ladder_pb2, play_pb2
from diktat_client.background import DaemonThread
from diktat_client.bot_runner import AnyBot, Result
from diktat_client.callbacks import await_user_code, call_user_code
from diktat_client.connection import ServerConnection
from diktat_client.errors import ClientError, Unavailable
from diktat_client.ladder_entry import LadderEntry
from diktat_client.matches import MatchInfo, Ticket
from diktat_client.queued_seats import LEAVE_TIMEOUT_SECONDS
from diktat_client.ratings import MatchResult, SeatResult
from diktat_client.requests import generate_request_id
from diktat_client.retries import log
from diktat_engine import DiktatError

_MIN_BOT_EXIT_TIMEOUT_SECONDS: Final = 5.0
_DEFAULT_HANDLERS: Final[dict[int, Any]] = {
    signal.SIGINT: signal.default_int_handler,
    signal.SIGTERM: signal.SIG_DFL,
}


@dataclass(frozen=True)
class LadderResult(Result):
    """The outcome of a ladder match for one seat, with its rating changes."""

    outcome: MatchResult = field(repr=False)
    """The places, scores and ratings of all seats."""

    @property
    def mine(self) -> SeatResult:
        """The entry of `outcome` for `seat`."""
        return self.outcome.seat(self.seat)


@dataclass
class LadderRunner:
    """Runs an entry's matches. On a failure it leaves, finishes the other matches and raises."""

    _connection: ServerConnection
    _request: ladder_pb2.EnterLadderRequest
    _run_bot: Callable[..., Coroutine[Any, Any, Result]]
    _get_result: Callable[[Ticket], Coroutine[Any, Any, MatchResult]]
    _make_bot: Callable[[], AnyBot]
    _on_result: Callable[[LadderResult], object] | None
    _result_executor: Executor | None = None
    """The executor for `on_result`, or `None` to call it on the event loop."""
    _stopping: asyncio.Event = field(default_factory=asyncio.Event)
    _has_left: asyncio.Event = field(default_factory=asyncio.Event)
    _match_tasks: set[asyncio.Task[None]] = field(default_factory=set)
    _unused_bots: list[tuple[AnyBot, Executor]] = field(default_factory=list)
    _failure: BaseException | None = None
    _played_count: int = 0

    def stop(self) -> None:
        """Leave the ladder, and finish the running matches. Call it on the event loop."""
        if not self._stopping.is_set() and self._match_tasks:
            message = "Leaving the ladder once %d running match(es) end. Ask again to stop at once."
            log.warning(message, len(self._match_tasks))
        self._stopping.set()

    async def run(self) -> int:
        """Play matches and return their count. Cancellation stops them immediately."""
        entry = LadderEntry(self._connection, self._request, self._start_match)
        entry_task = asyncio.create_task(self._run_entry(entry))
        leave_task = asyncio.create_task(self._leave_when_stopped(entry, entry_task))
        try:
            await asyncio.wait([entry_task])
            leave_task.cancel()
            self._has_left.set()
            while self._match_tasks:
                await asyncio.wait(self._match_tasks)
        finally:
            tasks = [entry_task, leave_task, *self._match_tasks]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            for _, executor in self._unused_bots:
                executor.shutdown(wait=False)
        if self._failure is not None:
            raise self._failure
        return self._played_count

    async def _run_entry(self, entry: LadderEntry) -> None:
        with self._capture_failure():
            self._unused_bots.append(await self._create_bot())  # Fail before entering.
            await entry.run()

    async def _leave_when_stopped(self, entry: LadderEntry, entry_task: asyncio.Task[None]) -> None:
        await self._stopping.wait()
        if entry.entered:
            with suppress(ClientError):
                await entry.leave()
                self._has_left.set()
                return
        entry_task.cancel()  # Closing the stream also leaves the ladder.

    def _start_match(self, ticket: Ticket) -> None:
        task = asyncio.create_task(self._play_match(ticket))
        self._match_tasks.add(task)
        task.add_done_callback(self._match_tasks.discard)

    async def _play_match(self, ticket: Ticket) -> None:
        result = None
        with self._capture_failure(ticket) as failures:
            result = await self._play_seat(ticket)
        if result is not None:
            with self._capture_failure(ticket):
                self._played_count += 1
                await self._report_result(result, await self._get_result(ticket))
        elif not isinstance(failures[0], Unavailable):
            await self._has_left.wait()  # Otherwise resigning would start another match.
            await self._resign_seat(ticket)

    async def _play_seat(self, ticket: Ticket) -> Result:
        bot, executor = self._unused_bots.pop() if self._unused_bots else await self._create_bot()
        loop, exit_timeout = asyncio.get_running_loop(), asyncio.timeout(None)

        def on_match(match: MatchInfo) -> None:
            if match.over and exit_timeout.when() is None:
                timeout_seconds = max(match.time_limit or 0, _MIN_BOT_EXIT_TIMEOUT_SECONDS)
                exit_timeout.reschedule(loop.time() + timeout_seconds)

        def recreate_bot() -> AnyBot:
            return call_user_code("make_bot", self._make_bot)

        try:
            async with exit_timeout:
                return await self._run_bot(
                    ticket, bot, executor=executor, make_bot=recreate_bot, on_match=on_match
                )
        except TimeoutError:
            if exit_timeout.expired():
                raise DiktatError("The bot is stuck: its call outlasted the match.") from None
            raise
        finally:
            executor.shutdown(wait=False)

    async def _create_bot(self) -> tuple[AnyBot, Executor]:
        """Create a bot on the thread that will run it, so that it delays no other match."""
        executor = DaemonThread("diktat-bot")
        try:
            future = executor.submit(call_user_code, "make_bot", self._make_bot)
            bot = await asyncio.wrap_future(future)
            if not callable(bot):
                raise DiktatError(f"make_bot must return a callable, got {type(bot).__name__}.")
        except BaseException:
            executor.shutdown(wait=False)
            raise
        return bot, executor

    async def _report_result(self, result: Result, outcome: MatchResult) -> None:
        if self._on_result is None:
            return
        ladder_result = LadderResult(
            result.match, result.seat, result.winners, result.view, outcome
        )
        if self._result_executor is None:
            answer = call_user_code("on_result", self._on_result, ladder_result)
        else:
            job = self._result_executor.submit(
                call_user_code, "on_result", self._on_result, ladder_result
            )
            answer = await asyncio.wrap_future(job)
        if inspect.isawaitable(answer):
            await await_user_code("on_result", answer)

    async def _resign_seat(self, ticket: Ticket) -> None:
        """Resign a failed bot's seat, so that the other players need not wait for timeouts."""
        request = play_pb2.ResignRequest(match_id=ticket.match_id, request_id=generate_request_id())
        with suppress(ClientError, TimeoutError):
            async with asyncio.timeout(LEAVE_TIMEOUT_SECONDS):
                await self._connection.call(request, play_pb2.ResignResponse, ticket.token)

    @contextmanager
    def _capture_failure(self, ticket: Ticket | None = None) -> Iterator[list[BaseException]]:
        """Catch an exception, store it for `run` to raise, and stop the runner."""
        failures: list[BaseException] = []
        try:
            yield failures
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            failures.append(error)
            if ticket is not None:
                error.add_note(f"Raised in match {ticket.match_id}, as {ticket.seat}.")
            if len(self._match_tasks) > (ticket is not None):
                log.warning("Leaving the ladder once the other matches end, after %r", error)
            # A match's failure is more informative than the resulting DROPPED_OUT.
            if self._failure is None or (ticket and isinstance(self._failure, ClientError)):
                self._failure = error
            self._stopping.set()


@contextmanager
def stop_on_signal(stop: Callable[[], object]) -> Iterator[None]:
    """Call `stop` on the first SIGINT or SIGTERM, and restore the default handlers.

    Does nothing off the main thread, and does not replace the program's own handlers.
    """
    on_main_thread = threading.current_thread() is threading.main_thread()
    signal_numbers = [
        n
        for n, default_handler in _DEFAULT_HANDLERS.items()
        if signal.getsignal(n) is default_handler
    ]

    def restore_handlers() -> None:
        for number in signal_numbers:
            if signal.getsignal(number) is handle_signal:
                signal.signal(number, _DEFAULT_HANDLERS[number])

    def handle_signal(*_: object) -> None:
        restore_handlers()
        stop()

    for number in signal_numbers if on_main_thread else ():
        signal.signal(number, handle_signal)
    try:
        yield
    finally:
        restore_handlers()
