"""Saves the user's seats on disk, so that a game can be resumed after the process exits."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Final

from filelock import FileLock, Timeout

from diktat_cli.state import get_state_path, write_private_file

LOCAL: Final = "local"
"""The placeholder address of the local game's server, whose port changes on every run."""


@dataclass(frozen=True)
class SavedSeat:
    server: str
    tls: bool
    ca: str | None
    match_id: str
    seat: str
    token: str = field(repr=False)
    invitation: str = field(repr=False)
    host_token: str = field(repr=False)


class StateDirectory(ExitStack):
    """The directory of saved seats, the local store and records, with mode 0700 to protect tokens.

    Other terminals skip a locked seat, so two people can share an account. Exiting the `with` block
    releases the locks.
    """

    def __init__(self) -> None:
        super().__init__()
        self.path = get_state_path()
        self.store = self.path / "local.db"
        self.records = self.path / "records"
        self._seats = self.path / "seats"
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._seats.mkdir(mode=0o700, exist_ok=True)

    def lock_store(self) -> bool:
        """Lock the local store. Return False if another terminal holds the lock."""
        return self._try_lock(self.store)

    def lock_seat(self, seat: SavedSeat) -> bool:
        """Lock `seat`. Return False if another terminal holds the lock."""
        return self._try_lock(self._get_seat_path(seat))

    def list_seats(self, server: str) -> Iterator[SavedSeat]:
        """Return the saved seats for `server`, newest first."""
        entries = []
        for file in self._seats.glob("*.json"):
            with suppress(OSError, TypeError, ValueError):  # Deleted or malformed.
                entries.append(
                    (file.stat().st_mtime_ns, SavedSeat(**json.loads(file.read_bytes())))
                )
        entries.sort(key=lambda pair: pair[0], reverse=True)
        return (seat for _, seat in entries if seat.server == server)

    def save_seat(self, seat: SavedSeat) -> None:
        self.lock_seat(seat)
        write_private_file(self._get_seat_path(seat), json.dumps(asdict(seat)))

    def delete_seat(self, seat: SavedSeat) -> None:
        self._get_seat_path(seat).unlink(missing_ok=True)
        with suppress(OSError):
            self._get_seat_path(seat).with_suffix(".lock").unlink()

    def _get_seat_path(self, seat: SavedSeat) -> Path:
        # Match ids come from the server, so they are hashed rather than used as file names.
        name = sha256(f"{seat.server} {seat.match_id} {seat.seat}".encode()).hexdigest()[:24]
        return self._seats / f"{name}.json"

    def _try_lock(self, file: Path) -> bool:
        try:
            self.enter_context(FileLock(file.with_suffix(".lock"), timeout=0))
        except Timeout:
            return False
        return True
