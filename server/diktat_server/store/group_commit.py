"""Group commit: many matches' writes share one transaction, and so one wait for the disk."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from time import perf_counter
from typing import Any, Final

from diktat_server.store.base import STORE_CLOSED_MESSAGE, StoreError

MAX_BATCH_SIZE: Final = 256

# A commit costs as much as several actions. So after one that several shared, which shows that the
# server is busy, the next waits for more writes: longer if it is busier. Two or three writes meet
# by chance on a server that is mostly idle, where a wait would only add to everyone's latency.
_MIN_WRITES_FOR_DELAY: Final = 4
_DELAY_SECONDS: Final = 0.004
_BUSY_DELAY_SECONDS: Final = 0.008
_MIN_WRITES_FOR_BUSY_DELAY: Final = 8


class GroupCommit[Write]:
    """Batches writes for `commit`, which returns a result or an exception for each write."""

    def __init__(
        self,
        commit: Callable[[list[Write]], Awaitable[Sequence[object]]],
        on_failure: Callable[[StoreError], None],
        on_commit: Callable[[int, float], None] | None = None,
    ) -> None:
        self._commit = commit
        self._on_failure = on_failure
        self._on_commit = on_commit
        self._loop = asyncio.get_running_loop()
        self._pending: list[tuple[Write, asyncio.Future[Any]]] = []
        self._worker: asyncio.Task[None] | None = None
        self._closed = False

    def submit(self, write: Write) -> asyncio.Future[Any]:
        """Enqueue `write`, and return a future that resolves when its batch is committed."""
        if self._closed:
            raise StoreError(STORE_CLOSED_MESSAGE)
        future = self._loop.create_future()
        self._pending.append((write, future))
        if self._worker is None:
            self._worker = self._loop.create_task(self._commit_pending())
        return future

    async def close(self) -> None:
        """Reject new writes, and wait for the pending ones."""
        self._closed = True
        if self._worker is not None:
            await self._worker

    async def _commit_pending(self) -> None:
        while self._pending:
            batch = self._pending[:MAX_BATCH_SIZE]
            del self._pending[:MAX_BATCH_SIZE]
            results = await self._commit_batch([write for write, _ in batch])
            for (_, future), result in zip(batch, results, strict=True):
                if future.cancelled():
                    continue
                if isinstance(result, Exception):
                    future.set_exception(result)
                else:
                    future.set_result(result)
            write_count = len(batch) + len(self._pending)
            if _MIN_WRITES_FOR_DELAY <= write_count < MAX_BATCH_SIZE:
                await asyncio.sleep(
                    _DELAY_SECONDS
                    if write_count < _MIN_WRITES_FOR_BUSY_DELAY
                    else _BUSY_DELAY_SECONDS
                )
        self._worker = None

    async def _commit_batch(self, writes: list[Write]) -> Sequence[object]:
        started_at = perf_counter()
        try:
            results = await self._commit(writes)
        except Exception as error:
            cause = str(error) if isinstance(error, StoreError) else type(error).__name__
            self._on_failure(StoreError(cause))
            return [StoreError(cause) for _ in writes]
        if self._on_commit is not None:
            self._on_commit(len(writes), perf_counter() - started_at)
        return results
