"""The portable SQL interface that both stores implement, and statement builders for it.

Transactions are not interactive. A writer reads first, and starts its transaction with
`build_compare_and_set`, which fails if the value read has changed.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

Statement = tuple[str, Sequence[object]]
"""SQL with a `?` for each value."""


class Database(ABC):
    @abstractmethod
    async def query(self, sql: str, *values: object) -> list[Any]: ...

    @abstractmethod
    async def transact(self, statements: Sequence[Statement]) -> None:
        """Commit `statements` atomically. Raises `Conflict` if one violates a constraint."""


def build_compare_and_set(
    table: str, column: str, old: object, new: object, **key: object
) -> Statement:
    """Build an UPDATE that sets the NOT NULL `column` to `new` in the row selected by `key`.

    If the column is not `old`, the statement violates NOT NULL and raises `Conflict`.
    """
    where = " AND ".join(f"{name} = ?" for name in key)
    update = f"UPDATE {table} SET {column} = CASE WHEN {column} = ? THEN ? END WHERE {where}"
    return update, (old, new, *key.values())


def build_insert(table: str, *values: object, on_conflict: str = "") -> Statement:
    clause = on_conflict and f" ON CONFLICT {on_conflict}"
    return f"INSERT INTO {table} VALUES ({build_placeholders(values)}){clause}", values


def build_placeholders(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


SCHEMA_4_SCRIPTS = (
    "schema_4_credentials.sql",
    "schema_4_leagues.sql",
    "schema_4_ratings.sql",
    "schema_4_results.sql",
)


def load_shared_migration(name: str, key_type: str, table_option: str) -> str:
    """Return the script `name` in one store's dialect.

    `key_type` is the text type with bytewise collation. `table_option` follows each CREATE TABLE
    that is clustered.
    """
    script = files(__package__).joinpath(name).read_text(encoding="utf-8")
    return script.format(key=key_type, clustered=table_option)
