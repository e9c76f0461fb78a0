"""The open lobbies of a matchmaking queue.

A lobby's `queue` column is unique. A queue's first lobby has the queue's key there, and each
further one has that key followed by `/INDEX`.
"""

from itertools import count
from typing import NamedTuple

from diktat_server.store.base import MatchRow, State
from diktat_server.store.database import Database


class QueueLobbies(NamedTuple):
    rows: list[MatchRow]
    """Oldest first."""
    unused_key: str
    """The `queue` value for a new lobby. Servers that race to create one compute the same value."""


async def list_queue_lobbies(db: Database, queue: str) -> QueueLobbies:
    """Return the open lobbies of `queue`. The key range relies on "0" following "/" in ASCII."""
    query = "SELECT created_at, id, info, queue FROM matches WHERE queue >= ? AND queue < ?"
    rows = sorted(await db.query(query, queue, f"{queue}0"))
    used_keys = {key for *_, key in rows}
    keys = (f"{queue}/{index}" if index else queue for index in count())
    return QueueLobbies(
        [MatchRow(created_at, id, State.LOBBY, info) for created_at, id, info, _ in rows],
        next(key for key in keys if key not in used_keys),
    )
