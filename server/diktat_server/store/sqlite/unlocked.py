"""An existing SQLite store, opened by a command while its server may be running."""

import sqlite3
from contextlib import AsyncExitStack

from diktat_server.store.sqlite.file import connect_writer, open_read_only
from diktat_server.store.sqlite.store import SqliteStore


class UnlockedSqliteStore(SqliteStore):
    """A store with the current schema, opened without its lock. It writes only if `writable`."""

    def __init__(self, path: str, writable: bool) -> None:
        super().__init__(path)
        self._writable = writable

    def _connect_writer(self, stack: AsyncExitStack) -> sqlite3.Connection:
        if self._writable:
            return connect_writer(self._path)
        return stack.enter_context(open_read_only(self._path))
