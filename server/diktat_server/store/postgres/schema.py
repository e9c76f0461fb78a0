"""The PostgreSQL schema, as the migrations that build it. A released migration never changes."""

from contextlib import aclosing
from importlib.resources import files
from typing import Final

from diktat_server.errors import StartupError
from diktat_server.store.base import StoreError
from diktat_server.store.database import SCHEMA_4_SCRIPTS, load_shared_migration
from diktat_server.store.postgres.connection import PostgresConnection
from diktat_server.store.postgres.url import PostgresUrl

SET_SEARCH_PATH: Final = "SET LOCAL search_path = diktat; "


def _load_script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


MIGRATIONS: Final = [
    _load_script("schema_1.sql"),
    _load_script("schema_2.sql"),
    _load_script("schema_3_compaction.sql")
    + SET_SEARCH_PATH
    + load_shared_migration("schema_3.sql", key_type='text COLLATE "C"', table_option=""),
    _load_script("schema_4_cleanup.sql")
    + SET_SEARCH_PATH
    + "".join(
        load_shared_migration(name, key_type='text COLLATE "C"', table_option="")
        for name in SCHEMA_4_SCRIPTS
    ),
]

_MIN_POSTGRES_VERSION: Final = 14
_MIGRATION_TIMEOUT_SECONDS: Final = 600

# The first replica to get the advisory lock applies the migration, and the others skip it.
_MIGRATION_SQL: Final = """
SELECT pg_advisory_xact_lock(hashtext('diktat.version'), 0);
SELECT set_config('diktat.step', %s, true), set_config('diktat.script', %s, true);
DO $$
DECLARE step integer := current_setting('diktat.step');
BEGIN
    IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'diktat') THEN
        CREATE SCHEMA diktat;
    END IF;
    CREATE TABLE IF NOT EXISTS diktat.migrations (version integer PRIMARY KEY);
    INSERT INTO diktat.migrations VALUES (step) ON CONFLICT DO NOTHING;
    IF FOUND THEN
        EXECUTE current_setting('diktat.script');
    END IF;
END $$
"""


async def migrate(url: PostgresUrl) -> None:
    """Apply the pending migrations, each in one transaction. Raises `StartupError`."""
    async with aclosing(PostgresConnection(url)) as db:
        try:
            version = await read_schema_version(db)
            for step, script in enumerate(MIGRATIONS[version:], version + 1):
                await db.query(
                    _MIGRATION_SQL, str(step), script, timeout_seconds=_MIGRATION_TIMEOUT_SECONDS
                )
            await read_schema_version(db)  # A newer release may have started at the same time.
        except StoreError as error:
            raise StartupError(f"Cannot use the PostgreSQL store: {error}.") from None


async def read_schema_version(db: PostgresConnection) -> int:
    """Return 0 for an empty database. Raise `StartupError` if this release cannot use it."""
    [(server_version, encoding, tables)] = await db.query(
        """
        SELECT current_setting('server_version_num')::integer / 10000,
            current_setting('server_encoding'),
            array(SELECT tablename::text FROM pg_tables WHERE schemaname = 'diktat')
        """
    )
    if server_version < _MIN_POSTGRES_VERSION:
        raise StartupError(
            f"Diktat needs PostgreSQL {_MIN_POSTGRES_VERSION} or later, not {server_version}."
        )
    if encoding != "UTF8":
        raise StartupError(
            f"The database's encoding is {encoding}. Create one with ENCODING 'UTF8'."
        )
    if not tables:
        return 0
    if "migrations" not in tables:
        raise StartupError("The database's schema `diktat` holds another program's tables.")
    [(version,)] = await db.query("SELECT coalesce(max(version), 0) FROM diktat.migrations")
    if version > len(MIGRATIONS):
        raise StartupError(
            f"The database is from a newer release of Diktat: its schema is version {version}, "
            f"and this release knows up to {len(MIGRATIONS)}. Upgrade Diktat."
        )
    return int(version)
