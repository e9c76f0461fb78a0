"""The Unix sockets on which workers accept requests from each other and from the supervisor."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any, Final
from weakref import WeakSet

from diktat_server.workers.multiplexer import Channel, ChannelClosed, Multiplexer

TopicHandlers = Mapping[str, Callable[[Channel], Awaitable[None]]]
"""Channel handlers by topic. The first value sent on a channel is its topic."""

_GRACE_SECONDS: Final = 1.0


class WorkerSockets:
    """Connections to a server's workers.

    A worker counts as up if its socket accepts a connection.
    """

    def __init__(self, paths: Sequence[Path], worker_index: int | None = None) -> None:
        self.worker_count = len(paths)
        self.worker_index = worker_index
        self._paths = paths
        self._connections: dict[int, Multiplexer] = {}
        self._connect_locks = [asyncio.Lock() for _ in paths]

    async def open_channel(self, index: int, topic: str) -> Channel:
        """Open a channel for `topic` to worker `index`. Raises `ChannelClosed` if it is down."""
        async with self._connect_locks[index]:
            connection = self._connections.get(index)
            if connection is None or not connection.is_open:
                loop = asyncio.get_running_loop()
                try:
                    _, connection = await loop.create_unix_connection(
                        Multiplexer, str(self._paths[index])
                    )
                except OSError:
                    raise ChannelClosed from None
                self._connections[index] = connection
        channel = connection.open()
        await channel.send(topic)
        return channel

    async def query_worker(self, index: int, topic: str, timeout_seconds: float) -> Any:
        """Return worker `index`'s response to `topic`. Raises `ChannelClosed` or `TimeoutError`."""
        async with asyncio.timeout(timeout_seconds):
            with closing(await self.open_channel(index, topic)) as channel:
                return await channel.receive()

    async def query_others(self, topic: str, timeout_seconds: float = 3) -> list[Any]:
        """Return the responses of the other workers that respond within `timeout_seconds`."""
        responses = []

        async def query(index: int) -> None:
            with suppress(ChannelClosed, TimeoutError):
                responses.append(await self.query_worker(index, topic, timeout_seconds))

        await asyncio.gather(
            *[query(index) for index in range(self.worker_count) if index != self.worker_index]
        )
        return responses

    @asynccontextmanager
    async def listen(self, handlers: TopicHandlers) -> AsyncIterator[None]:
        """Serve `handlers` on this worker's socket until the context exits."""
        assert self.worker_index is not None
        accepted: WeakSet[Multiplexer] = WeakSet()

        async def handle_channel(channel: Channel) -> None:
            with suppress(ChannelClosed):
                await handlers[await channel.receive()](channel)

        def accept() -> Multiplexer:
            accepted.add(connection := Multiplexer(handle_channel))
            return connection

        path = str(self._paths[self.worker_index])
        server = await asyncio.get_running_loop().create_unix_server(accept, path)
        try:
            yield
        finally:
            server.close()
            if pending_tasks := [
                task for connection in accepted for task in connection.handler_tasks.values()
            ]:
                await asyncio.wait(pending_tasks, timeout=_GRACE_SECONDS)
            for connection in accepted:
                connection.close()
            self.close()

    def close(self) -> None:
        for connection in self._connections.values():
            connection.close()


def create_query_handler(
    get_response: Callable[[], Awaitable[object]],
) -> Callable[[Channel], Awaitable[None]]:
    """Return a channel handler that responds to `query_worker` with `get_response()`."""

    async def handle_query(channel: Channel) -> None:
        await channel.send(await get_response())

    return handle_query
