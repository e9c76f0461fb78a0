"""The asyncio client: the unary calls of its base classes, and the streaming calls."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine
from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from typing import Any, Final, Self

from diktat.v1 import ladder_pb2, play_pb2, updates_pb2
from diktat_bots.driver import OFFER_WAIT_SECONDS
from diktat_client.background import DaemonThread
from diktat_client.bot_runner import AnyBot, BotRunner, Result
from diktat_client.callbacks import call_user_code
from diktat_client.errors import ClientError, Refused, make_closed_error
from diktat_client.ladder_entry import LadderEntry, build_entry_request
from diktat_client.ladder_runner import LadderResult, LadderRunner, stop_on_signal
from diktat_client.lobby import LobbyCalls
from diktat_client.matches import MatchInfo, MatchRef, Ticket, resolve_access
from diktat_client.players import PlayerCalls
from diktat_client.queued_seats import LEAVE_TIMEOUT_SECONDS, QueuedSeats, leave_queue_on_sigterm
from diktat_client.reasons import ErrorReason
from diktat_client.retries import apply_jitter, log
from diktat_client.table import AsyncTable, wait_until_opened
from diktat_client.updates import Item
from diktat_engine import DiktatError

_QUEUE_SEAT_LOST_REASONS: Final = (
    ErrorReason.TOKEN_INVALID,
    ErrorReason.TOKEN_IN_USE,
    ErrorReason.MATCH_NOT_FOUND,
)
"""`TOKEN_IN_USE` is the response to a retried join whose seat has since been freed."""
_MAX_REJOINS: Final = 5
_REJOIN_DELAY_SECONDS: Final = 0.5


class AsyncClient(LobbyCalls, PlayerCalls):
    """A connection to a server, for any number of matches, on one event loop."""

    async def open(
        self,
        match: MatchRef,
        *,
        after: int = 0,
        after_tag: int = 0,
        every_view: bool = True,
        presence: bool = False,
        batch: bool = False,
        on_item: Callable[[Item], object] | None = None,
    ) -> AsyncTable:
        """Open a match stream: as a player with a `Ticket`, and otherwise as a spectator.

        The stream starts after the update with cursor `after`. Pass that update's tag as
        `after_tag` to get `CURSOR_AHEAD` if a restore from backup has replaced it. With
        `every_view=False`, only prompts and the last update include a view. With `batch`, updates
        without a prompt may be delayed by up to 250 ms. With `on_item`, items go to that callback,
        which must not block, instead of the iterator.
        """
        match_id, token, invitation = resolve_access(match)
        mode = updates_pb2.VIEW_MODE_ALWAYS if every_view else updates_pb2.VIEW_MODE_WITH_PROMPT
        request = play_pb2.WatchRequest(
            match_id=match_id,
            invitation=invitation,
            after_cursor=after,
            after_tag=after_tag,
            view_mode=mode,
            presence=presence,
            batch=batch,
        )
        return await wait_until_opened(AsyncTable(self._connection, request, token, on_item))

    async def play(
        self,
        ticket: Ticket,
        bot: AnyBot,
        *,
        offer_wait: float = OFFER_WAIT_SECONDS,
        executor: Executor | None = None,
    ) -> Result:
        """Play a seat with `bot` until the match ends, and return the result.

        The bot runs on `executor`, or by default on its own thread. After an offer, it is called
        again once the offer is answered, or after `offer_wait` seconds. Its exceptions propagate,
        and an action outside its choices raises `Refused`. After a restore from backup, its
        `on_restart()` is called and it receives the match from the start. A seat that is still
        queued when this call ends is freed.
        """
        if not isinstance(ticket, Ticket):
            raise DiktatError(
                f"ticket must be a Ticket, as `join` returns, got {type(ticket).__name__}."
            )
        with leave_queue_on_sigterm():
            try:
                return await self._run_bot(ticket, bot, offer_wait, executor)
            finally:
                await self._queued_seats.leave(ticket)

    async def play_queue(
        self,
        make_bot: Callable[[], AnyBot],
        *,
        matches: int | None = None,
        concurrency: int = 1,
        seats: int = 0,
        name: str = "",
        pack: str = "",
        time_limit: float | None = None,
        max_wait: float | None = None,
    ) -> AsyncGenerator[Result]:
        """Play up to `concurrency` matches at a time through the queue, and yield each result.

        `make_bot` is called for each match, and again after a restore from backup. Iteration ends
        after `matches` matches, or never if that is `None`. Closing the generator leaves or resigns
        the remaining seats.
        """
        if concurrency < 1:
            raise DiktatError(f"concurrency must be at least 1, got {concurrency!r}.")
        join = partial(
            self.join_queue,
            seats=seats,
            name=name,
            pack=pack,
            time_limit=time_limit,
            max_wait=max_wait,
        )
        remaining_count = float("inf") if matches is None else matches
        outcomes: asyncio.Queue[Result | BaseException | None] = asyncio.Queue()
        create_bot = partial(call_user_code, "make_bot", make_bot)

        async def play_matches() -> None:
            nonlocal remaining_count
            try:
                while remaining_count > 0:
                    remaining_count -= 1
                    outcomes.put_nowait(await self._play_queued_match(join, create_bot))
                outcomes.put_nowait(None)
            except BaseException as error:
                outcomes.put_nowait(error)

        with leave_queue_on_sigterm():
            tasks = [asyncio.create_task(play_matches()) for _ in range(concurrency)]
            try:
                for _ in tasks:
                    while (outcome := await outcomes.get()) is not None:
                        if isinstance(outcome, BaseException):
                            raise outcome
                        yield outcome
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)

    async def enter_ladder(
        self,
        ladder: str = "",
        *,
        at_once: int = 1,
        games: int | None = None,
        max_wait: float | None = None,
        invitation: str = "",
    ) -> AsyncGenerator[Ticket]:
        """Enter a ladder and yield each match's ticket once, unfinished matches first.

        A match's clock is already running when its ticket arrives. To stop without missing a
        ticket, call `leave_ladder` and iterate to the end.
        """
        request = build_entry_request(ladder, at_once, games, max_wait, invitation)
        tickets: asyncio.Queue[Ticket | None] = asyncio.Queue()
        entry = asyncio.create_task(
            LadderEntry(self._connection, request, tickets.put_nowait).run()
        )
        entry.add_done_callback(lambda _: tickets.put_nowait(None))
        try:
            while (ticket := await tickets.get()) is not None:
                yield ticket
            entry.result()
        finally:
            entry.cancel()
            await asyncio.gather(entry, return_exceptions=True)

    async def play_ladder(
        self,
        make_bot: Callable[[], AnyBot],
        *,
        ladder: str = "",
        at_once: int = 1,
        games: int | None = None,
        max_wait: float | None = None,
        invitation: str = "",
        on_result: Callable[[LadderResult], object] | None = None,
    ) -> int:
        """Play rated matches, each with a new bot, and return the match count.

        Requires a `player_key`. It stops after `games` matches, including resumed ones, or when the
        ladder ends. The first cancellation or SIGTERM leaves the ladder and finishes the running
        matches; the second stops immediately. If a bot raises, its seat is resigned, the other
        matches finish and the exception propagates. `on_result` may be `async`.
        """
        request = build_entry_request(ladder, at_once, games, max_wait, invitation)
        runner = self._create_ladder_runner(request, make_bot, on_result)
        loop = asyncio.get_running_loop()

        async def run_and_capture_error() -> int | BaseException:
            try:
                return await runner.run()
            except (Exception, SystemExit, KeyboardInterrupt) as error:
                return error  # SystemExit or KeyboardInterrupt in a task stops the event loop.

        runner_task = asyncio.create_task(run_and_capture_error())
        with stop_on_signal(lambda: loop.call_soon_threadsafe(runner.stop)):
            try:
                result = await asyncio.shield(runner_task)
            except asyncio.CancelledError:
                runner.stop()
                if isinstance(failure := await runner_task, BaseException):
                    raise failure from None
                raise
        if isinstance(result, BaseException):
            raise result
        return result

    async def close(self) -> None:
        """Close the connection. Calls and tables that are still open fail with `Refused`."""
        try:
            await self._queued_seats.leave_all()
        finally:
            await self._connection.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"<AsyncClient {self._connection.address}>"

    @cached_property
    def _queued_seats(self) -> QueuedSeats:
        return QueuedSeats(self._connection)

    def _create_ladder_runner(
        self,
        request: ladder_pb2.EnterLadderRequest,
        make_bot: Callable[[], AnyBot],
        on_result: Callable[[LadderResult], object] | None,
        reporter: Executor | None = None,
    ) -> LadderRunner:
        calls = (self._run_bot, self.get_result)
        return LadderRunner(self._connection, request, *calls, make_bot, on_result, reporter)

    async def _run_bot(
        self,
        ticket: Ticket,
        bot: AnyBot,
        offer_wait: float = OFFER_WAIT_SECONDS,
        executor: Executor | None = None,
        make_bot: Callable[[], AnyBot] | None = None,
        on_match: Callable[[MatchInfo], object] = lambda _: None,
    ) -> Result:
        if ticket in self._queue_tickets:  # For other tickets, the stream reports this.
            self._queued_seats.tickets.add(ticket)
        with ExitStack() as stack:
            if executor is None:
                executor = DaemonThread("diktat-bot")
                stack.callback(executor.shutdown, wait=False)
            while True:
                runner = BotRunner(bot, executor, offer_wait)
                try:
                    result = await self._run_stream(ticket, runner, on_match)
                except Refused as error:
                    if self._queued_seats.closing and error.reason in _QUEUE_SEAT_LOST_REASONS:
                        raise make_closed_error() from None
                    raise
                if result is not None:
                    return result
                log.warning("Match %s was restored to an earlier state.", ticket.match_id)
                if make_bot is None:
                    await runner.notify_restart()
                else:
                    bot = make_bot()

    async def _run_stream(
        self, ticket: Ticket, runner: BotRunner, on_match: Callable[[MatchInfo], object]
    ) -> Result | None:
        def on_item(item: Item) -> None:
            if isinstance(item, MatchInfo):
                self._queued_seats.update_ticket(ticket, item)
                on_match(item)
            runner.on_item(item)

        every_view = runner.needs_every_view
        table = await self.open(
            ticket, every_view=every_view, batch=not every_view, on_item=on_item
        )
        async with table:
            self._queued_seats.update_ticket(ticket, table.match)
            on_match(table.match)
            return await runner.play(table)

    async def _play_queued_match(
        self, join: Callable[[], Coroutine[Any, Any, Ticket]], make_bot: Callable[[], AnyBot]
    ) -> Result:
        """Join the queue and play one match, rejoining if the queued seat is lost."""
        bot, rejoin_count = make_bot(), 0
        while True:
            # A separate task survives cancellation, so that the joined seat can be released.
            join_task, ticket = asyncio.create_task(join()), None
            try:
                await asyncio.wait([join_task])
                ticket = join_task.result()
                return await self._run_bot(ticket, bot, make_bot=make_bot)
            except BaseException as error:
                is_seat_lost = (
                    isinstance(error, Refused) and error.reason in _QUEUE_SEAT_LOST_REASONS
                )
                is_queued = ticket is None or ticket in self._queued_seats.tickets
                if not (is_seat_lost and is_queued) or rejoin_count == _MAX_REJOINS:
                    await self._release_seat(join_task)
                    raise
            finally:
                if ticket is not None:
                    self._queued_seats.tickets.discard(ticket)
            rejoin_count += 1
            log.warning("The queued seat was lost. Rejoining the queue.")
            await asyncio.sleep(apply_jitter(_REJOIN_DELAY_SECONDS))

    async def _release_seat(self, join_task: Awaitable[Ticket]) -> None:
        """Leave the seat that `join_task` takes, or resign it if the match has started."""
        with suppress(ClientError, TimeoutError):
            async with asyncio.timeout(LEAVE_TIMEOUT_SECONDS):
                ticket = await join_task
                try:
                    await self.leave(ticket)
                except Refused:
                    request = play_pb2.ResignRequest(match_id=ticket.match_id)
                    await self.call(request, play_pb2.ResignResponse, token=ticket.token)
