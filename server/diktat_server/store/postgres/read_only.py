"""An existing PostgreSQL store, opened by a command that must not migrate it or write to it."""

from contextlib import aclosing
from typing import Any, override

from diktat_server.errors import StartupError
from diktat_server.store.base import Monitor, StoreError
from diktat_server.store.group_commit import GroupCommit
from diktat_server.store.postgres.connection import PostgresConnection
from diktat_server.store.postgres.schema import MIGRATIONS, read_schema_version
from diktat_server.store.postgres.store import PostgresStore
from diktat_server.store.postgres.sync_replication import SyncReplicationConnection
from diktat_server.store.postgres.url import parse_url


class _ReadOnlyConnection(SyncReplicationConnection):
    """Skips `confirm_start`, which writes after each restart of PostgreSQL."""

    @override
    async def query(self, text: str, *values: object) -> list[tuple[Any, ...]]:
        return await self._db.query(f"SET TRANSACTION READ ONLY; {text}", *values)

    execute_write = query


class ReadOnlyPostgresStore(PostgresStore):
    """Runs every query in a READ ONLY transaction. Call `check_schema_version` first."""

    @override
    async def open(self, monitor: Monitor) -> None:
        self._db = self._reader = _ReadOnlyConnection(self._url)
        self._reads = GroupCommit(self._read_batch, monitor.on_failure)

    @override
    async def close(self) -> None:
        async with aclosing(self._db):
            await self._reads.close()


async def check_schema_version(url: str) -> None:
    """Raise `StartupError` unless the database at `url` has this release's schema."""
    async with aclosing(PostgresConnection(parse_url(url))) as db:
        try:
            version = await read_schema_version(db)
        except StoreError as error:
            raise StartupError(f"Cannot use the PostgreSQL store: {error}.") from None
    if not version:
        raise StartupError("The PostgreSQL database has no Diktat store. Check the URL.")
    if version < len(MIGRATIONS):
        raise StartupError(
            f"The database has schema version {version}, and this command needs {len(MIGRATIONS)}. "
            "Nothing was changed. To upgrade it, stop its servers and run `diktat serve --store "
            "URL`. To export without upgrading, use `diktat export --server`."
        )
