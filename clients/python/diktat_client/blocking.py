"""Blocking, thread-safe wrappers of `AsyncClient` and `AsyncTable`."""

import os
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Iterator, Sequence
from functools import wraps
from typing import Any, Concatenate, Self

from diktat_bots.driver import OFFER_WAIT_SECONDS
from diktat_client.addresses import DEFAULT_SERVER
from diktat_client.background import (
    CallingThread,
    get_shared_loop,
    iterate_blocking,
    run_cleanup,
    run_coroutine,
)
from diktat_client.bot_runner import AnyBot, Result
from diktat_client.client import AsyncClient
from diktat_client.ladder_entry import build_entry_request
from diktat_client.ladder_runner import LadderResult, stop_on_signal
from diktat_client.matches import MatchInfo, MatchRef, Ticket
from diktat_client.queued_seats import leave_queue_on_sigterm
from diktat_client.table import AsyncTable
from diktat_client.updates import Item, Prompt
from diktat_engine import Action, View
from diktat_engine.packs import Pack, Translation


def _wrap_coroutine[**P, T](
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Any, P], T]:
    @wraps(method)
    def wrapper(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return run_coroutine(method(self._delegate, *args, **kwargs))

    return wrapper


def _wrap_async_generator[**P, T](
    method: Callable[Concatenate[Any, P], AsyncGenerator[T]],
) -> Callable[Concatenate[Any, P], Generator[T]]:
    @wraps(method)
    def wrapper(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> Generator[T]:
        return iterate_blocking(method(self._delegate, *args, **kwargs))

    return wrapper


def _wrap_with_sigterm_handler[**P, T](
    method: Callable[Concatenate[Any, P], Generator[T]],
) -> Callable[Concatenate[Any, P], Generator[T]]:
    """Install the SIGTERM handler on the iterating thread, since the loop's thread cannot."""

    def iterate_with_handler(items: Generator[T]) -> Generator[T]:
        with leave_queue_on_sigterm():
            yield from items

    @wraps(method)
    def wrapper(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> Generator[T]:
        return iterate_with_handler(method(self, *args, **kwargs))

    return wrapper


class Table:
    """An open match stream, returned by `Client.open`. The blocking form of `AsyncTable`."""

    def __init__(self, async_table: AsyncTable) -> None:
        self._delegate = async_table

    @property
    def match(self) -> MatchInfo:
        return self._delegate.match

    @property
    def pack(self) -> Pack:
        return self._delegate.pack

    @property
    def seat(self) -> str | None:
        return self._delegate.seat

    @property
    def cursor(self) -> int:
        return self._delegate.cursor

    @property
    def seconds_left(self) -> float | None:
        return self._delegate.seconds_left

    @property
    def caught_up(self) -> bool:
        return self._delegate.caught_up

    @property
    def view(self) -> View | None:
        return self._delegate.view

    @property
    def prompt(self) -> Prompt | None:
        return self._delegate.prompt

    @property
    def gaps(self) -> int:
        return self._delegate.gaps

    @property
    def repeats(self) -> int:
        return self._delegate.repeats

    def act(self, action: Action, prompt: Prompt | None = None) -> int:
        """Answer `prompt`, or send a trade action. Return the cursor of the resulting update."""

        async def act() -> int:
            return await self._delegate.act(action, prompt)

        return run_coroutine(act())

    def talk(
        self,
        text: str,
        to: str | None = None,
        *,
        request_id: str = "",
        translations: Sequence[Translation] = (),
    ) -> int:
        """Send `text` to everyone, or whisper it `to` a seat. Return its update's cursor."""

        async def talk() -> int:
            return await self._delegate.talk(
                text, to, request_id=request_id, translations=translations
            )

        return run_coroutine(talk())

    hint = _wrap_coroutine(AsyncTable.hint)
    resign = _wrap_coroutine(AsyncTable.resign)
    reclaim = _wrap_coroutine(AsyncTable.reclaim)
    wait = _wrap_coroutine(AsyncTable.wait)
    next = _wrap_coroutine(AsyncTable.next)

    def close(self) -> None:
        run_cleanup(self._delegate.close)

    def __iter__(self) -> Iterator[Item]:
        try:
            while (item := self.next()) is not None:
                yield item
        finally:
            self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return repr(self._delegate).replace("Async", "", 1)


class Client:
    """A connection to a server, for any number of matches. The blocking form of `AsyncClient`."""

    def __init__(
        self,
        server: str | Sequence[str] = DEFAULT_SERVER,
        *,
        tls: bool = False,
        ca: str | os.PathLike[str] | None = None,
        api_key: str | None = None,
        player_key: str | None = None,
        retry_for: float = 60.0,
        timeout: float = 10.0,
    ) -> None:
        self._delegate = AsyncClient(
            server,
            tls=tls,
            ca=ca,
            api_key=api_key,
            player_key=player_key,
            retry_for=retry_for,
            timeout=timeout,
        )

    call = _wrap_coroutine(AsyncClient.call)
    server_info = _wrap_coroutine(AsyncClient.server_info)
    list_packs = _wrap_coroutine(AsyncClient.list_packs)
    get_pack = _wrap_coroutine(AsyncClient.get_pack)
    create_match = _wrap_coroutine(AsyncClient.create_match)
    list_matches = _wrap_coroutine(AsyncClient.list_matches)
    get_match = _wrap_coroutine(AsyncClient.get_match)
    link = _wrap_coroutine(AsyncClient.link)
    join = _wrap_coroutine(AsyncClient.join)
    join_queue = _wrap_coroutine(AsyncClient.join_queue)
    rematch = _wrap_coroutine(AsyncClient.rematch)
    leave = _wrap_coroutine(AsyncClient.leave)
    free_seat = _wrap_coroutine(AsyncClient.free_seat)
    add_bot = _wrap_coroutine(AsyncClient.add_bot)
    start = _wrap_coroutine(AsyncClient.start)
    cancel = _wrap_coroutine(AsyncClient.cancel)
    get_record = _wrap_coroutine(AsyncClient.get_record)
    get_review = _wrap_coroutine(AsyncClient.get_review)
    replay = _wrap_async_generator(AsyncClient.replay)
    play_queue = _wrap_with_sigterm_handler(_wrap_async_generator(AsyncClient.play_queue))
    register = _wrap_coroutine(AsyncClient.register)
    get_player = _wrap_coroutine(AsyncClient.get_player)
    replace_key = _wrap_coroutine(AsyncClient.replace_key)
    delete_player = _wrap_coroutine(AsyncClient.delete_player)
    my_matches = _wrap_coroutine(AsyncClient.my_matches)
    my_lobbies = _wrap_coroutine(AsyncClient.my_lobbies)
    get_result = _wrap_coroutine(AsyncClient.get_result)
    list_results = _wrap_coroutine(AsyncClient.list_results)
    list_ladders = _wrap_coroutine(AsyncClient.list_ladders)
    get_ladder = _wrap_coroutine(AsyncClient.get_ladder)
    create_ladder = _wrap_coroutine(AsyncClient.create_ladder)
    update_ladder = _wrap_coroutine(AsyncClient.update_ladder)
    standings = _wrap_coroutine(AsyncClient.standings)
    leave_ladder = _wrap_coroutine(AsyncClient.leave_ladder)
    enter_ladder = _wrap_async_generator(AsyncClient.enter_ladder)

    def open(
        self,
        match: MatchRef,
        *,
        after: int = 0,
        after_tag: int = 0,
        every_view: bool = True,
        presence: bool = False,
        batch: bool = False,
    ) -> Table:
        """Open a match stream: as a player with a `Ticket`, and otherwise as a spectator."""
        open_coroutine = self._delegate.open(
            match,
            after=after,
            after_tag=after_tag,
            every_view=every_view,
            presence=presence,
            batch=batch,
        )
        return Table(run_coroutine(open_coroutine))

    def play(
        self, ticket: Ticket, bot: AnyBot, *, offer_wait: float = OFFER_WAIT_SECONDS
    ) -> Result:
        """Play a seat with `bot`, on the calling thread, and return the match's result."""
        calling_thread = CallingThread()
        with leave_queue_on_sigterm():
            return calling_thread.run_until_complete(
                self._delegate.play(ticket, bot, offer_wait=offer_wait, executor=calling_thread)
            )

    def play_ladder(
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
        """Play rated matches, each with a new bot on its own thread, and return the match count.

        The first Ctrl-C or SIGTERM leaves the ladder, finishes the running matches and returns. The
        second has its default effect. `on_result` runs on the calling thread.
        """
        request = build_entry_request(ladder, at_once, games, max_wait, invitation)
        calling_thread, loop = CallingThread(), get_shared_loop()
        runner = self._delegate._create_ladder_runner(request, make_bot, on_result, calling_thread)
        with stop_on_signal(lambda: loop.call_soon_threadsafe(runner.stop)):
            return calling_thread.run_until_complete(runner.run())

    def close(self) -> None:
        run_cleanup(self._delegate.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return repr(self._delegate).replace("Async", "", 1)
