"""Where matches are stored. `base` is the interface; `sqlite` and `postgres` implement it."""

from diktat_server.store.base import Store
from diktat_server.store.sqlite import SqliteStore
from diktat_server.store.sqlite.file import back_up_store
from diktat_server.store.transfer import transfer_store

__all__ = ["back_up_store", "create_store", "is_postgres", "transfer_store"]


def is_postgres(location: str) -> bool:
    return location.startswith(("postgresql://", "postgres://"))


def create_store(location: str) -> Store:
    """Return an unopened store for `location`, a SQLite path or a PostgreSQL URL."""
    if not is_postgres(location):
        return SqliteStore(location)
    from diktat_server.store.postgres.store import PostgresStore

    return PostgresStore(location)
