"""A seat's queue of requests, which take effect in order.

Each request is written only after the previous one has its final reply. The server processes the
next request after a retryable refusal, so pipelined requests would overtake the retry.
"""

import asyncio
from collections import deque
from contextlib import suppress
from typing import Any, Final

import grpc

from diktat.v1 import play_pb2, updates_pb2
from diktat_client import errors
from diktat_client.connection import ServerConnection
from diktat_client.reasons import ErrorReason, get_status_code
from diktat_client.retries import Backoff

_MAX_REQUEST_ID_LENGTH: Final = 64


class _PendingRequest:
    __slots__ = ("backoff", "future", "id", "request")

    def __init__(
        self, request_id: str, request: play_pb2.PlayRequest, answer: asyncio.Future[int]
    ) -> None:
        self.id = request_id
        self.request = request
        self.future = answer
        self.backoff: Backoff | None = None


class Outbox:
    """Writes requests to the current `Play` stream, and resends them after a reconnection."""

    def __init__(self, retry_for: float) -> None:
        self._retry_for = retry_for
        self._loop = asyncio.get_running_loop()
        self._pending_requests: deque[_PendingRequest] = deque()
        self._call: grpc.aio.StreamStreamCall[Any, Any] | None = None
        self._writer: asyncio.Task[None] | None = None
        self._retry_delay: asyncio.Future[float | None] | None = None
        """Set while the first request awaits its reply. Resolves to the retry delay, or `None`."""
        self._failure: BaseException | None = None
        self.acknowledged_cursor = 0
        """The highest cursor in any reply."""

    def enqueue(self, request_id: str, request: play_pb2.PlayRequest) -> asyncio.Future[int]:
        """Queue `request`, and return a future for the cursor of the resulting update."""
        pending = _PendingRequest(request_id, request, self._loop.create_future())
        if len(request_id) > _MAX_REQUEST_ID_LENGTH:
            reason = ErrorReason.INVALID_REQUEST
            message = (
                f"request_id must have at most {_MAX_REQUEST_ID_LENGTH} characters, "
                f"got {len(request_id)}."
            )
            pending.future.set_exception(
                errors.Refused(message, get_status_code(reason), reason, {"field": "request_id"})
            )
        elif self._failure is not None:
            pending.future.set_exception(self._failure)
        else:
            self._pending_requests.append(pending)
            self._start_writer()
        return pending.future

    async def flush(self) -> None:
        """Wait until every queued request has its reply."""
        if answers := [pending.future for pending in self._pending_requests]:
            await asyncio.wait(answers)

    def attach(self, call: grpc.aio.StreamStreamCall[Any, Any]) -> None:
        """Write to `call` from now on, starting with the requests that have no reply yet."""
        self._call = call
        self._start_writer()

    def detach(self) -> None:
        self._call = self._retry_delay = None
        if self._writer is not None:
            self._writer.cancel()
            self._writer = None

    def handle_reply(self, reply: updates_pb2.Reply) -> None:
        if self._retry_delay is None or reply.request_id != self._pending_requests[0].id:
            return
        pending, delay = self._pending_requests[0], None
        self.acknowledged_cursor = max(self.acknowledged_cursor, reply.cursor)
        if not pending.future.done():
            if reply.HasField("refusal"):
                delay = self._get_retry_delay_or_fail(
                    pending, errors.convert_refusal(reply.refusal)
                )
            else:
                pending.future.set_result(reply.cursor)
        if delay is None:
            self._pending_requests.popleft()
        self._retry_delay.set_result(delay)
        self._retry_delay = None

    async def resend_as_unary(
        self, connection: ServerConnection, match_id: str, token: str
    ) -> None:
        """Resolve the pending requests with unary calls, after the match and its stream end."""
        while self._pending_requests:
            pending = self._pending_requests[0]
            is_action = pending.request.HasField("act")
            request = pending.request.act if is_action else pending.request.talk
            request.match_id = match_id
            response: Any = play_pb2.ActResponse if is_action else play_pb2.TalkResponse
            with suppress(asyncio.InvalidStateError):  # The caller cancelled the future.
                try:
                    if not pending.future.done():
                        answer = await connection.call(request, response, token)
                        pending.future.set_result(answer.cursor)
                except errors.ClientError as error:
                    pending.future.set_exception(error)
            self._pending_requests.popleft()

    def fail_all(self, error: BaseException) -> None:
        """Fail every pending and future request with `error`."""
        self._failure = error
        for pending in self._pending_requests:
            if not pending.future.done():
                pending.future.set_exception(error)
                pending.future.exception()  # Mark it retrieved: the table raises it too.
        self._pending_requests.clear()

    def _get_retry_delay_or_fail(
        self, pending: _PendingRequest, error: errors.ClientError
    ) -> float | None:
        pending.backoff = pending.backoff or Backoff(self._retry_for)
        try:
            return pending.backoff.get_next_delay(error)
        except errors.ClientError:
            pending.future.set_exception(error)
            return None

    def _start_writer(self) -> None:
        if self._call is not None and self._writer is None and self._pending_requests:
            self._writer = self._loop.create_task(self._write_requests(self._call))

    async def _write_requests(self, call: grpc.aio.StreamStreamCall[Any, Any]) -> None:
        while self._pending_requests:
            pending = self._pending_requests[0]
            if pending.future.done():  # The caller cancelled it.
                self._pending_requests.popleft()
                continue
            replied = self._retry_delay = self._loop.create_future()
            try:
                await call.write(pending.request)
            except grpc.aio.AioRpcError, asyncio.InvalidStateError:
                return  # The stream has ended. Its reader gets the error, and attaches a new one.
            if delay := await replied:
                await asyncio.sleep(delay)
        self._writer = None
