"""The default store: one file, used by one server."""

from diktat_server.store.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
