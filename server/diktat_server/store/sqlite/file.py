"""Locks, opens and backs up a SQLite store's file."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from diktat_server.errors import StartupError
from diktat_server.store.sqlite.schema import migrate, read_schema_version

# The store holds every running match's secrets.
_OWNER_ONLY_MODE = 0o600


def lock_store(path: str, error_hint: str = "Replicas need PostgreSQL.") -> BaseFileLock:
    """Create the file if it is missing, and acquire the lock that excludes other servers."""
    file = Path(path).resolve()
    try:
        if not file.is_file():  # Closing a descriptor would drop this process's SQLite locks.
            os.close(os.open(file, os.O_RDWR | os.O_CREAT, _OWNER_ONLY_MODE))
        lock = FileLock(f"{file}.lock", thread_local=False)
        lock.acquire(blocking=False)
    except Timeout:
        raise StartupError(f"Another server is using the store {path}. {error_hint}") from None
    except OSError as error:
        raise StartupError(f"Cannot write the store {path}: {error.strerror}.") from None
    return lock


def connect_writer(path: str) -> sqlite3.Connection:
    """Open a write connection and migrate the schema. The caller must hold the store's lock."""
    db = None
    try:
        db = _connect(path, "rw")
        version = read_schema_version(db, path)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA temp_store = MEMORY")  # Or a large commit opens a file for its undo log.
        db.execute("PRAGMA secure_delete = ON")
        db.execute("PRAGMA foreign_keys = ON")
        migrate(db, version)
        db.execute("UPDATE uptime SET outage_end = outage_end")  # Fails if it is read-only.
    except (sqlite3.Error, StartupError) as error:
        if db is not None:
            db.close()
        if isinstance(error, StartupError):
            raise
        raise StartupError(f"Cannot write the store {path}: {error}.") from None
    return db


def connect_reader(path: str) -> sqlite3.Connection:
    db = _connect(path, "rw")
    db.execute("PRAGMA query_only = ON")
    return db


@contextmanager
def open_read_only(path: str) -> Iterator[sqlite3.Connection]:
    """Yield a read-only connection to an existing store. SQLite errors become `StartupError`."""
    if not Path(path).is_file():
        raise StartupError(f"There is no store {path}.")
    try:
        has_wal = Path(f"{Path(path).resolve()}-wal").exists()
        with closing(connect_reader(path)) as db:
            # Closing would checkpoint the WAL of a killed server, which writes to the store.
            db.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_wal)
            if not read_schema_version(db, path):
                raise StartupError(f"{path} is empty, not a Diktat store.")
            yield db
    except sqlite3.Error as error:
        raise StartupError(f"Cannot copy the store {path}: {error}.") from None


def back_up_store(path: str, destination: str) -> int:
    """Atomically write a snapshot of the store to a new file, and return its match count."""
    target = Path(destination)
    with open_read_only(path) as source:
        if target.exists():
            raise StartupError(f"{destination} exists already. Name a new file.")
        temporary_path = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            temporary_path.touch(_OWNER_ONLY_MODE, exist_ok=False)
            with closing(_connect(temporary_path, "rw")) as copy:
                source.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
                copy.execute("VACUUM")  # Unused space in the copied pages may hold erased text.
                match_count: int = copy.execute("SELECT count(*) FROM matches").fetchone()[0]
            temporary_path.replace(target)
        except OSError as error:
            raise StartupError(f"Cannot write {destination}: {error.strerror}.") from None
        finally:
            temporary_path.unlink(missing_ok=True)
    return match_count


def _connect(path: str | Path, mode: str) -> sqlite3.Connection:
    db = sqlite3.connect(
        f"{Path(path).resolve().as_uri()}?mode={mode}",
        uri=True,
        timeout=2,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=512,
    )
    # On macOS a plain fsync leaves the data in the drive's cache. Elsewhere these do nothing.
    db.execute("PRAGMA fullfsync = ON")
    db.execute("PRAGMA checkpoint_fullfsync = ON")
    return db
