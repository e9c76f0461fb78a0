"""`AsyncTable`: a player's or spectator's match stream, for interactive clients."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial
from itertools import count
from typing import Self

from diktat.v1 import play_pb2
from diktat_bots import Hint
from diktat_client import errors
from diktat_client.callbacks import call_user_code
from diktat_client.connection import ServerConnection
from diktat_client.matches import MatchInfo
from diktat_client.reasons import ErrorReason, get_status_code
from diktat_client.stream import PlayStream
from diktat_client.updates import Item, Prompt
from diktat_engine import Action, DiktatError, TradeAction, View
from diktat_engine.packs import Pack, Translation
from diktat_wire.actions import decode_action, encode_action
from diktat_wire.choices import UNKNOWN_ACTION


class AsyncTable:
    """An open match stream, returned by `AsyncClient.open`.

    Iteration yields each `Item` once and in order, across reconnections, until the match ends.
    Leaving the loop or an `async with` block closes the stream. The stream is read in the
    background, so the properties may be ahead of the current item.

    If the server is restored from a backup, the table and its pending requests fail with
    `CURSOR_AHEAD`. Discard the items received, and open the match again.
    """

    def __init__(
        self,
        connection: ServerConnection,
        request: play_pb2.WatchRequest,
        token: str,
        on_item: Callable[[Item], object] | None,
    ) -> None:
        """Internal: call the client's `open` to get a table."""
        self._connection = connection
        self._token = token
        self._match_id = request.match_id
        self._unread_items: deque[Item] = deque()
        self._wake_event = asyncio.Event()
        deliver = (
            self._enqueue_item if on_item is None else partial(call_user_code, "on_item", on_item)
        )
        self._stream = PlayStream(connection, request, token, deliver)
        self._request_ids = map(f"{secrets.token_urlsafe(9)}.{{}}".format, count(1))
        self._last_answer: tuple[int, asyncio.Future[int]] | None = None
        self._task = asyncio.create_task(self._stream.run())
        self._task.add_done_callback(self._on_end)

    @property
    def match(self) -> MatchInfo:
        """The latest settings, seats and state of the match."""
        return self._stream.match

    @property
    def pack(self) -> Pack:
        """The match's pack."""
        return self._stream.pack

    @property
    def seat(self) -> str | None:
        """The viewer's seat, or `None` for a spectator or the host."""
        return self._stream.seat

    @property
    def cursor(self) -> int:
        """The cursor of the newest update received."""
        return self._stream.cursor

    @property
    def caught_up(self) -> bool:
        """Whether every update from before the stream was last opened has been received."""
        return self._stream.cursor >= self._stream.latest_cursor

    @property
    def view(self) -> View | None:
        """The view in the newest update, or `None` if it has none."""
        latest_update = self._stream.latest_update
        return None if latest_update is None else latest_update.view

    @property
    def prompt(self) -> Prompt | None:
        """The seat's pending prompt, or `None`. Past and answered prompts are excluded."""
        latest_update = self._stream.latest_update
        if latest_update is None or latest_update.prompt is None or not self.caught_up:
            return None
        if self._last_answer is not None and self._last_answer[0] == latest_update.prompt.id:
            answer = self._last_answer[1]
            if not answer.done():
                return None
            # A prompt still pending at its answer's cursor comes from a restored store.
            if not (answer.cancelled() or answer.exception()) and self.cursor < answer.result():
                return None
        return latest_update.prompt

    @property
    def seconds_left(self) -> float | None:
        """The seconds left for `prompt`, else the full time limit. `None` without a clock."""
        if self.prompt is None or (deadline := self.prompt.deadline) is None:
            return self.match.time_limit
        return max(deadline.timestamp() - self._stream.clock_offset - time.monotonic(), 0.0)

    @property
    def gaps(self) -> int:
        """The number of times that the server skipped an update, which the SDK then refetched."""
        return self._stream.gap_count

    @property
    def repeats(self) -> int:
        """The number of duplicate updates that the SDK has dropped."""
        return self._stream.duplicate_count

    def act(self, action: Action, prompt: Prompt | None = None) -> asyncio.Future[int]:
        """Answer `prompt`, or send a trade action, which needs no prompt.

        Requests are sent in order, awaited or not. The future resolves to the cursor of the
        resulting update, or raises `Refused`, which leaves the table usable.
        """
        request_id = next(self._request_ids)
        request = play_pb2.PlayRequest()
        act = request.act
        act.request_id = request_id
        if isinstance(action, TradeAction):
            act.action.CopyFrom(encode_action(action))
            return self._stream.outbox.enqueue(request_id, request)
        if prompt is None:
            raise DiktatError("prompt is required unless action is a trade action.")
        act.prompt_id = prompt.id
        is_unknown = action is UNKNOWN_ACTION
        default = prompt.message.choices.default_action
        act.action.CopyFrom(default if is_unknown else encode_action(action))
        answer = self._stream.outbox.enqueue(request_id, request)
        if (pending_prompt := self.prompt) is not None and pending_prompt.id == prompt.id:
            self._last_answer = prompt.id, answer
        return answer

    def talk(
        self,
        text: str,
        to: str | None = None,
        *,
        request_id: str = "",
        translations: Sequence[Translation] = (),
    ) -> asyncio.Future[int]:
        """Send `text` to everyone, or whisper it `to` a seat. `request_id` deduplicates it."""
        request_id = request_id or next(self._request_ids)
        talk = play_pb2.TalkRequest(request_id=request_id, text=text, to=to)
        for language, translated in translations:
            talk.translations.add(language=language, text=translated)
        return self._stream.outbox.enqueue(request_id, play_pb2.PlayRequest(talk=talk))

    async def hint(self) -> Hint:
        """Return the action that `diplomat` would play for `prompt`, with its explanation.

        Allowed only in an unrated match against house bots.
        """
        request = play_pb2.GetHintRequest(match_id=self._match_id)
        await self._stream.outbox.flush()
        hint = await self._connection.call(request, play_pb2.GetHintResponse, self._token)
        reason = tuple(
            Translation(translation.language, translation.text) for translation in hint.reason
        )
        return Hint(decode_action(hint.action), reason, hint.odds)

    async def resign(self) -> None:
        """Hand the seat to a house bot permanently. The stream stays open."""
        request_id = next(self._request_ids)
        request = play_pb2.ResignRequest(match_id=self._match_id, request_id=request_id)
        await self._stream.outbox.flush()
        await self._connection.call(request, play_pb2.ResignResponse, self._token)

    async def reclaim(self) -> None:
        """Take the seat back from the house bot that took over after repeated timeouts."""
        request_id = next(self._request_ids)
        request = play_pb2.ReclaimSeatRequest(match_id=self._match_id, request_id=request_id)
        await self._stream.outbox.flush()
        await self._connection.call(request, play_pb2.ReclaimSeatResponse, self._token)

    async def wait(self) -> MatchInfo:
        """Return the match once it ends. Raises if the stream fails permanently or is closed."""
        await asyncio.wait([self._task])
        if self._task.cancelled():
            raise errors.make_closed_error()
        self._task.result()
        return self.match

    async def next(self, timeout: float | None = None) -> Item | None:
        """Return the next item, or `None` at the end. Raises `TimeoutError` after `timeout`."""
        async with asyncio.timeout(timeout):
            while not self._unread_items and not self._task.done():
                self._wake_event.clear()
                await self._wake_event.wait()
        if self._unread_items:
            return self._unread_items.popleft()
        if not self._task.cancelled():
            self._task.result()
        return None

    async def close(self) -> None:
        """Close the stream. The player keeps the seat, and may open it again."""
        if self._task.cancel():
            await asyncio.wait([self._task])

    async def __aiter__(self) -> AsyncIterator[Item]:
        try:
            while (item := await self.next()) is not None:
                yield item
        finally:
            self._task.cancel()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"<AsyncTable {self._match_id}: {self.seat or 'spectator'} at {self.cursor}>"

    def _enqueue_item(self, item: Item) -> None:
        self._unread_items.append(item)
        self._wake_event.set()

    def _on_end(self, task: asyncio.Task[None]) -> None:
        reason = ErrorReason.GAME_OVER
        failure = errors.make_closed_error() if task.cancelled() else task.exception()
        self._stream.outbox.fail_all(
            failure or errors.Refused("The match is over.", get_status_code(reason), reason)
        )
        self._stream.opened.set()
        self._wake_event.set()


async def wait_until_opened(table: AsyncTable) -> AsyncTable:
    """Return `table` once the server has confirmed its stream, or close it and raise."""
    try:
        await table._stream.opened.wait()
        if table._task.done():
            await table.wait()
    except BaseException:
        await table.close()
        raise
    return table
