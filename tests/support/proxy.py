"""A TCP proxy on loopback that breaks connections on demand."""

import asyncio
import threading


class _ProxiedConnection:
    def __init__(self, *writers):
        self.writers = writers
        self.requests_pass = True
        self.replies_pass = True
        self.timer = None

    def cut(self):
        if self.timer:
            self.timer.cancel()
        for writer in self.writers:
            writer.transport.abort()


class Proxy:
    """Forwards connections to `target` on its own thread. Use it as a context manager.

    A fault affects only the connections that are open when it is injected. With `idle_timeout`, a
    connection that is idle for that many seconds is reset.
    """

    def __init__(self, target, *, idle_timeout=None):
        self.address = None
        self.accepted = 0
        """How many connections have been let through."""
        self.rejected_count = 0
        self.dropped_byte_count = 0
        self._target = target.rsplit(":", 1)
        self._idle_timeout = idle_timeout
        self._connections = set()
        self._is_rejecting = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self._server = self._run(asyncio.start_server(self._serve, "127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    def __exit__(self, *_):
        self._run(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def open_connections(self):
        return len(self._connections)

    def cut(self):
        """Reset every connection."""
        self._apply_to_connections(_ProxiedConnection.cut)

    def stall(self):
        """Silently drop all further data in both directions."""
        self._apply_to_connections(
            lambda connection: vars(connection).update(requests_pass=False, replies_pass=False)
        )

    def drop_replies(self):
        """Let requests reach the server, and drop all that it sends back."""
        self._apply_to_connections(lambda connection: vars(connection).update(replies_pass=False))

    def reject_connections(self):
        """Reset every open connection, and each new one until `accept_connections` is called."""
        self._is_rejecting = True
        self.cut()

    def accept_connections(self):
        self._is_rejecting = False

    def _apply_to_connections(self, fault):
        async def apply():
            for connection in self._connections:
                fault(connection)

        self._run(apply())

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _serve(self, client_reader, client_writer):
        try:
            server_reader, server_writer = await asyncio.open_connection(*self._target)
        except OSError:
            client_writer.transport.abort()
            return
        connection = _ProxiedConnection(client_writer, server_writer)
        if self._is_rejecting:
            self.rejected_count += 1
            connection.cut()
            return
        self.accepted += 1
        self._connections.add(connection)
        await asyncio.gather(
            self._forward_data(connection, client_reader, server_writer, "requests_pass"),
            self._forward_data(connection, server_reader, client_writer, "replies_pass"),
        )
        self._connections.discard(connection)

    async def _forward_data(self, connection, reader, writer, flag_name):
        try:
            while data := await reader.read(65536):
                if not getattr(connection, flag_name):
                    self.dropped_byte_count += len(data)
                    continue
                if self._idle_timeout is not None:
                    if connection.timer:
                        connection.timer.cancel()
                    connection.timer = self._loop.call_later(self._idle_timeout, connection.cut)
                writer.write(data)
                await writer.drain()
            if getattr(connection, flag_name):
                writer.close()
        except OSError:
            connection.cut()

    async def _close(self):
        self._is_rejecting = True
        self._server.close()
        for connection in self._connections:
            connection.cut()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
