"""A PostgreSQL connection with timeouts and automatic reconnection.

Each query is one message, which PostgreSQL executes and commits with no further round trip. A
frozen replica therefore holds no lock, and a pooler may use a different session for each query. A
query is aborted by shutting down its socket, never by cancellation: psycopg waits for the server to
confirm a cancellation, which a hung server never does.
"""

import asyncio
import socket
from collections.abc import Callable, Coroutine
from contextlib import suppress
from time import monotonic
from typing import Any, Final

import psycopg

from diktat_server.store.base import STORE_CLOSED_MESSAGE, Conflict, StoreError
from diktat_server.store.postgres.url import PostgresUrl
from diktat_server.tasks import await_shielded

_QUERY_TIMEOUT_SECONDS: Final = 5.0
_CONNECT_TIMEOUT_SECONDS: Final = 10.0
_TIMEOUT_MESSAGE: Final = "PostgreSQL did not answer in time"

# After a failure, queued calls fail immediately for this long, instead of timing out in sequence.
_BACKOFF_SECONDS: Final = 0.2

# The server's timeout is shorter than the client's, so that abandoned queries do not accumulate.
# Every query has an index, and a plan made while a table was small must use it too.
_PREAMBLE: Final = (
    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = %d;"
    " SET LOCAL enable_seqscan = off; SET LOCAL jit = off; "
)

# PostgreSQL keeps notifications until every listener has read them, so it must drop a frozen one.
_LISTEN: Final = "SET tcp_user_timeout = 30000; LISTEN diktat"

_Rows = list[tuple[Any, ...]]


def describe_error(error: psycopg.Error) -> str:
    """Return a one-line description of `error` that quotes no stored data."""
    if isinstance(error, psycopg.DataError | psycopg.IntegrityError):
        return type(error).__name__
    lines = (error.diag.message_primary or str(error)).splitlines() or [type(error).__name__]
    return " ".join(lines[0].split()).removeprefix("connection failed: ").rstrip(".")


class PostgresConnection:
    """One lazily opened session. With `on_notify`, it listens on the channel `diktat`."""

    def __init__(
        self,
        url: PostgresUrl,
        on_failure: Callable[[StoreError], None] | None = None,
        on_notify: Callable[[psycopg.Notify], None] | None = None,
    ) -> None:
        self._url = url
        self._on_failure = on_failure
        self._on_notify = on_notify
        self._lock = asyncio.Lock()
        self._session: psycopg.AsyncConnection[Any] | None = None
        self._aborted = self._closed = False
        self._failure = ""
        self._retry_at = 0.0
        self._notification_count = 0
        self.notified_while_idle = False
        """Whether a notification arrived while idle. Never true behind a transaction pooler."""

    async def query(
        self, text: str, *values: object, timeout_seconds: float = _QUERY_TIMEOUT_SECONDS
    ) -> _Rows:
        """Run `text` as one transaction, with a value for each `%s`. Return its last result set.

        It completes even if the caller is cancelled. Raises `StoreError` or `Conflict`.
        """
        text = _PREAMBLE % (timeout_seconds * 800) + text
        return await await_shielded(
            asyncio.create_task(self._transact(text, values, timeout_seconds))
        )

    async def aclose(self) -> None:
        """Fail the pending queries, without waiting for PostgreSQL."""
        self._closed = True
        if self._session is not None:
            self._abort()
            async with self._lock:
                await self._disconnect()

    async def _transact(
        self, text: str, values: tuple[object, ...], timeout_seconds: float
    ) -> _Rows:
        async with self._lock:
            if not self._closed and monotonic() >= self._retry_at:
                try:
                    if self._session is None:
                        await self._connect()
                    return await self._execute(text, values, timeout_seconds)
                except psycopg.Error as error:
                    self._failure = _TIMEOUT_MESSAGE if self._aborted else describe_error(error)
                except TimeoutError:
                    self._failure = _TIMEOUT_MESSAGE
                self._retry_at = monotonic() + _BACKOFF_SECONDS
        failure = StoreError(STORE_CLOSED_MESSAGE if self._closed else self._failure)
        if self._on_failure is not None:
            self._on_failure(failure)
        raise failure

    async def _connect(self) -> None:
        self._aborted = False
        async with asyncio.timeout(_CONNECT_TIMEOUT_SECONDS):
            self._session = await psycopg.AsyncConnection.connect(
                **self._url.parameters, autocommit=True, cursor_factory=psycopg.AsyncClientCursor
            )
        self._socket = self._session.fileno()
        if self._closed:
            await self._disconnect()
        elif self._on_notify is not None:
            self._session.add_notify_handler(self._on_notify)
            self._session.add_notify_handler(self._count_notification)
            await self._execute(_LISTEN)

    async def _execute(
        self,
        text: str,
        values: tuple[object, ...] = (),
        timeout_seconds: float = _QUERY_TIMEOUT_SECONDS,
    ) -> _Rows:
        """Execute `text` while the caller holds the lock.

        Disconnect on any error but `Conflict`.
        """
        if self._session is None:
            raise psycopg.OperationalError("the connection was lost")
        loop = asyncio.get_running_loop()
        loop.remove_reader(self._socket)
        timer = loop.call_later(timeout_seconds, self._abort)
        succeeded = False
        try:
            cursor = await self._session.execute(text, values)
            while cursor.nextset():
                pass
            rows = [] if cursor.description is None else await cursor.fetchall()
            succeeded = True
            return rows
        except psycopg.IntegrityError:
            succeeded = True
            raise Conflict from None
        finally:
            timer.cancel()
            if succeeded and not self._aborted:
                loop.add_reader(self._socket, self._on_readable)
            else:
                await self._disconnect()

    def _on_readable(self) -> None:
        """Ping the idle session, to receive a notification or detect a disconnection."""
        asyncio.get_running_loop().remove_reader(self._socket)
        _spawn_background_task(self._ping())

    async def _ping(self) -> None:
        async with self._lock:
            previous_count = self._notification_count
            await self._execute("")
            if self._session is not None and self._notification_count > previous_count:
                self.notified_while_idle = True

    def _count_notification(self, _: psycopg.Notify) -> None:
        self._notification_count += 1

    def _abort(self) -> None:
        """Shut down the socket. A buffered response is still read, in case this process stalled."""
        self._aborted = True
        with suppress(OSError), socket.socket(fileno=socket.dup(self._socket)) as duplicate:
            duplicate.shutdown(socket.SHUT_RDWR)

    async def _disconnect(self) -> None:
        session, self._session = self._session, None
        self.notified_while_idle = False
        if session is not None:
            asyncio.get_running_loop().remove_reader(self._socket)
            await session.close()


def _spawn_background_task[Result](coroutine: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
    """Start `coroutine` as a task whose exception is discarded."""
    task = asyncio.create_task(coroutine)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return task
