"""Reads a SQLite store of an older release without migrating the file itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from diktat_server.store.sqlite.file import back_up_store, connect_writer, open_read_only
from diktat_server.store.sqlite.schema import MIGRATIONS, read_schema_version


def has_current_schema(path: str) -> bool:
    """Return whether the store at `path` needs no migration. Raises `StartupError`."""
    with open_read_only(path) as db:
        return read_schema_version(db, path) == len(MIGRATIONS)


@contextmanager
def open_upgraded_copy(path: str) -> Iterator[str]:
    """Yield `path` if its schema is current, or else the path of a migrated temporary copy."""
    if has_current_schema(path):
        yield path
        return
    with TemporaryDirectory(prefix="diktat-") as directory:
        copy_path = str(Path(directory, "store.db"))
        back_up_store(path, copy_path)
        connect_writer(copy_path).close()
        yield copy_path
