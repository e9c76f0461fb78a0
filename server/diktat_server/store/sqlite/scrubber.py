"""Removes erased text from a SQLite file and its WAL.

`secure_delete` zeroes a deleted row, but not the copies that earlier page splits left in unused
space. Only VACUUM removes those, and it blocks writes for a time proportional to the store's size.
"""

import sqlite3
from contextlib import suppress
from time import monotonic
from typing import Final

MAX_ONLINE_VACUUM_BYTES: Final = 64 * 1024 * 1024
"""A larger store is vacuumed only at start-up."""

_VACUUM_DUTY_CYCLE: Final = 0.02


class Scrubber:
    """Vacuums and checkpoints the store. Call it on the write connection, outside a transaction."""

    def __init__(self) -> None:
        self._next_vacuum_at = 0.0

    def scrub(self, db: sqlite3.Connection, at_start_up: bool = False) -> None:
        """Do what `erasure_state` requests. A step that fails stays requested."""
        # A full disk fails VACUUM, and must not keep the server from starting.
        with suppress(sqlite3.OperationalError):
            [(needs_vacuum,)] = db.execute("SELECT needs_vacuum FROM erasure_state")
            if needs_vacuum and (at_start_up or self._may_vacuum_online(db)):
                self._vacuum(db, at_start_up)
        [(needs_checkpoint,)] = db.execute("SELECT needs_checkpoint FROM erasure_state")
        if needs_checkpoint and _truncate_wal(db):
            db.execute("UPDATE erasure_state SET needs_checkpoint = 0")

    def _may_vacuum_online(self, db: sqlite3.Connection) -> bool:
        [(size,)] = db.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        )
        return size <= MAX_ONLINE_VACUUM_BYTES and monotonic() >= self._next_vacuum_at

    def _vacuum(self, db: sqlite3.Connection, at_start_up: bool) -> None:
        started_at = monotonic()
        try:
            if at_start_up:  # The temporary copy of a large store may not fit in memory.
                db.execute("PRAGMA temp_store = FILE")
            db.execute("VACUUM")
            db.execute("UPDATE erasure_state SET needs_checkpoint = 1, needs_vacuum = 0")
        finally:
            db.execute("PRAGMA temp_store = MEMORY")
            if not at_start_up:
                self._next_vacuum_at = started_at + (monotonic() - started_at) / _VACUUM_DUTY_CYCLE


def _truncate_wal(db: sqlite3.Connection) -> bool:
    """Return False if a reader, such as a backup, is using the WAL. Writes do not wait for it."""
    [(timeout_ms,)] = db.execute("PRAGMA busy_timeout")
    db.execute("PRAGMA busy_timeout = 20")
    try:
        [(is_busy, _, _)] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        db.execute(f"PRAGMA busy_timeout = {timeout_ms}")
    return not is_busy
