"""The committed entries of a match, with checkpoints for fast access to any snapshot."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from typing import Final

from msgspec import DecodeError

from diktat_engine import DiktatError, Offer, Refusal
from diktat_server.errors import RpcError
from diktat_server.match.entries import Acted, Entry, Talked, decode_entry
from diktat_server.match.snapshot import MatchSnapshot

CHECKPOINT_INTERVAL: Final = 64
"""The number of entries between two retained snapshots."""

STEPS_PER_SLICE: Final = 32
"""The number of entries after which a loop over the history yields to the event loop."""


EntryFactory = Callable[["History", int], Entry | None]
"""Takes the history and the time, and returns the entry to append or `None`, or raises a refusal.

It must have no side effects: it is called again if another replica has appended first.
"""


class UnreadableLogError(Exception):
    """This server cannot replay a stored log, which a newer release may have written.

    The message gives the entry's position, and never its content.
    """

    def __init__(self, position: int, error: Exception | None = None) -> None:
        reason = (
            getattr(error, "reason", None) if isinstance(error, DiktatError | RpcError) else None
        )
        cause = "missing" if error is None else reason.name if reason else type(error).__name__
        super().__init__(f"entry {position}: {cause}")


class DamagedLogError(UnreadableLogError):
    """A log that no release wrote: an entry is missing, is not JSON, or violates the rules."""


def parse_stored_entry(position: int, encoded_entry: bytes) -> Entry:
    """Decode the entry at `position`. Raises `UnreadableLogError`."""
    try:
        return decode_entry(encoded_entry)
    except Exception as error:
        # Valid JSON may contain an entry type or an action from a newer release.
        is_invalid_json = type(error) in (DecodeError, UnicodeDecodeError)
        raise (DamagedLogError if is_invalid_json else UnreadableLogError)(
            position, error
        ) from None


class History:
    __slots__ = (
        "_checkpoints",
        "_previous",
        "entries",
        "head",
        "positions_by_request_id",
        "quota_usage",
    )

    def __init__(self, snapshot: MatchSnapshot) -> None:
        self.entries: list[Entry] = [snapshot.header.created]
        self.head = snapshot
        self.positions_by_request_id: dict[str, int] = {}
        """For each request that wrote an entry, the log length after that entry."""
        self.quota_usage: Counter[tuple[str, str]] = Counter()
        """Usage by seat and quota, which is "talk" or "offers"."""
        self._previous = snapshot
        self._checkpoints = [snapshot]

    def append_stored_entry(self, position: int, encoded_entry: bytes) -> None:
        """Decode and apply an entry from the store. Raises `UnreadableLogError`."""
        if position != self.head.length:
            raise DamagedLogError(self.head.length)
        entry = parse_stored_entry(position, encoded_entry)
        try:
            snapshot = self.head.apply_entry(entry)
        except (Refusal, RpcError) as error:
            raise DamagedLogError(position, error) from None
        except Exception as error:  # A bug in this server.
            raise UnreadableLogError(position, error) from None
        self.append_entry(entry, snapshot)

    def append_entry(self, entry: Entry, snapshot: MatchSnapshot) -> None:
        """Append `entry`, and make its resulting `snapshot` the head."""
        self.entries.append(entry)
        self._previous, self.head = self.head, snapshot
        if snapshot.length % CHECKPOINT_INTERVAL == 0:
            self._checkpoints.append(snapshot)
        if entry.request:
            self.positions_by_request_id[entry.request] = snapshot.length
        if isinstance(entry, Acted):
            if isinstance(entry.action, Offer):
                self.quota_usage[entry.seat, "offers"] += 1
        elif isinstance(entry, Talked):
            self.quota_usage[entry.seat, "talk"] += 1 + len(entry.translations)

    def get_next_snapshot(self, snapshot: MatchSnapshot) -> MatchSnapshot:
        """Return the snapshot one entry after `snapshot`. The latest two are cached."""
        length = snapshot.length + 1
        if length == self.head.length:
            return self.head
        if length == self._previous.length:
            return self._previous
        return snapshot.apply_entry(self.entries[snapshot.length])

    def get_snapshot(self, length: int) -> MatchSnapshot:
        """Return the snapshot after `length` entries, replayed from the nearest checkpoint."""
        snapshot = (
            self.head
            if length == self.head.length
            else self._checkpoints[length // CHECKPOINT_INTERVAL]
        )
        while snapshot.length < length:
            snapshot = self.get_next_snapshot(snapshot)
        return snapshot

    def find_resume_snapshot(self, viewer: str, cursor: int) -> MatchSnapshot | None:
        """Return the snapshot just before the update of `viewer` that follows `cursor`.

        Return `None` if that update comes from the first entry.
        """
        if self.head.get_cursor(viewer) <= cursor:
            return self.head
        if self._previous.get_cursor(viewer) <= cursor:
            return self._previous
        checkpoint_count = bisect_right(
            self._checkpoints, cursor, key=lambda snapshot: snapshot.get_cursor(viewer)
        )
        if not checkpoint_count:
            return None
        snapshot = self._checkpoints[checkpoint_count - 1]
        while (next_snapshot := self.get_next_snapshot(snapshot)).get_cursor(viewer) <= cursor:
            snapshot = next_snapshot
        return snapshot
