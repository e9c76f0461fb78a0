"""The store interface, with the queries that are the same in every store.

A match's log is the source of truth. Its row in `matches` is derived data for lists and schedules,
updated in the same transaction. Times are in epoch milliseconds.
"""

from abc import abstractmethod
from collections.abc import Awaitable, Sequence
from enum import StrEnum
from typing import Final, NamedTuple, Protocol

from diktat_server.store.database import Database, build_insert

OUTAGE_THRESHOLD_MS: Final = 3_000
"""A longer gap between heartbeats means that no server was running."""

FIRST_PAGE_KEY: Final = (10**18, "")
"""A `(created_at, id)` key greater than that of any match."""

STORE_CLOSED_MESSAGE: Final = "the store is closed"


class State(StrEnum):
    LOBBY = "lobby"
    RUNNING = "running"
    FINISHED = "finished"
    ABORTED = "aborted"
    DAMAGED = "damaged"


OPEN_STATES: Final = (State.LOBBY, State.RUNNING)
"""A match has an owner in these states, and an `ended_at` in the others."""

ENDED_STATES: Final = (State.FINISHED, State.ABORTED, State.DAMAGED)


class StoreError(Exception):
    """The store failed. A write may or may not have been made. The text quotes no stored data."""


class Conflict(Exception):
    """Nothing was written: the id, position, queue or ticket is taken, or the match is gone."""


class TooManyLobbies(Exception):
    """Nothing was written: the owner has reached `max_lobbies`."""


class TooManyMatches(Exception):
    """Nothing was written: the owner has reached `max_matches`."""


class Listing(NamedTuple):
    """The summary of a match for lists. `info` is a serialised `MatchInfo`."""

    state: State
    info: bytes
    ended_at: int | None = None


class NewMatch(NamedTuple):
    id: str
    entry: str
    """The log entry at position 0."""
    listing: Listing
    listed: bool
    created_at: int
    due_at: int | None
    owner: str
    """The caller whose limits the match counts against while it is a lobby or running."""
    queue: str | None = None
    """The queue that it serves, for as long as it is a lobby. A queue has one lobby at most."""

    @property
    def owner_and_queue(self) -> tuple[str | None, str | None]:
        """The owner and the queue to store, each only if the match's state has one."""
        state = self.listing.state
        owner = self.owner if state in OPEN_STATES else None
        return owner, self.queue if state is State.LOBBY else None


class Append(NamedTuple):
    match_id: str
    position: int
    entry: str
    due_at: int | None = None
    """The time of the match's next scheduled task.

    `None` keeps the stored time. An ended match has none.
    """
    listing: Listing | None = None
    ticket: str | None = None
    """The hash of a token that a queue seated in this match, by which a retry finds the match."""


class MatchRow(NamedTuple):
    created_at: int
    id: str
    state: State
    info: bytes


class Outage(NamedTuple):
    """The latest interval during which no server was reachable."""

    start: int = 0
    end: int = 0


class StoreSpace(NamedTuple):
    used_bytes: int
    free_bytes: int | None
    """`None` if the store cannot measure it."""


class Monitor(Protocol):
    """Receives a callback for each commit and each failure."""

    def on_commit(self, write_count: int, seconds: float) -> None: ...

    def on_failure(self, error: StoreError) -> None: ...


class Store(Database):
    """Durable storage for matches and packs.

    A write returns once it is durable, and completes even if its caller is cancelled. Any method
    may raise `StoreError`, and the store recovers when the cause is gone.
    """

    @abstractmethod
    async def open(self, monitor: Monitor) -> None:
        """Create or migrate the schema. Raises `StartupError`."""

    @abstractmethod
    async def close(self) -> None:
        """Finish the pending writes, and release the file or the connections."""

    async def save_pack(self, digest: str, toml: str) -> None:
        """Store a pack, unless `digest` is stored already."""
        await self.transact([build_insert("packs", digest, toml, on_conflict="DO NOTHING")])

    async def load_pack(self, digest: str) -> str | None:
        """Return the TOML of the pack with `digest`, or `None` if it is not stored."""
        rows = await self.query("SELECT toml FROM packs WHERE digest = ?", digest)
        return next((toml for (toml,) in rows), None)

    @abstractmethod
    async def create(
        self, match: NewMatch, max_lobbies: int, max_matches: int | None = None
    ) -> None:
        """Insert `match`.

        Raises the first that applies of `Conflict`, `TooManyLobbies` and `TooManyMatches`.
        `max_matches` bounds the owner's lobbies and running matches together. If it is `None`,
        running matches are not counted.
        """

    @abstractmethod
    def append(self, write: Append) -> Awaitable[None]:
        """Append one entry. Raises `Conflict` if its position is taken or the log is compacted."""

    @abstractmethod
    async def read(self, match_id: str, start: int = 0) -> list[tuple[int, bytes]] | None:
        """Return `(position, entry)` pairs from `start` on, or `None` if the match is absent."""

    @abstractmethod
    async def list_matches(
        self, states: Sequence[State], include_unlisted: bool, before: tuple[int, str], limit: int
    ) -> list[MatchRow]:
        """Return up to `limit` matches whose `(created_at, id)` is below `before`, newest first."""

    @abstractmethod
    async def find_ticket_match(self, ticket: str) -> str | None:
        """Return the id of the match in which a queue seated the token hash `ticket`."""

    @abstractmethod
    async def claim_due(self, due_by: int, until: int, limit: int) -> list[str]:
        """Lease the matches due by `due_by`, by postponing them to `until`. Return their ids."""

    @abstractmethod
    async def reschedule(self, match_id: str, claimed_until: int, due_at: int | None) -> None:
        """Set a claimed match's due time, unless a write has set another since the claim."""

    async def mark_damaged(self, match_id: str, now: int) -> None:
        """Mark a match as damaged: clear its due time, owner and queue, and keep its log.

        Its `ended_at` is `now` of the first call, so it is purged like any ended match.
        """
        update = """
            UPDATE matches
            SET state = 'damaged', ended_at = ?, due_at = NULL, owner = NULL, queue = NULL
            WHERE id = ? AND state != 'damaged'
        """
        await self.transact([(update, (now, match_id))])

    async def restore(
        self, match_id: str, listing: Listing, due_at: int | None, owner: str
    ) -> None:
        """Restore a damaged match to `listing`. A match in any other state is unchanged.

        An empty `owner` is stored as NULL. A lobby's queue is not restored.
        """
        update = """
            UPDATE matches SET state = ?, info = ?, ended_at = ?, due_at = ?, owner = ?
            WHERE id = ? AND state = 'damaged'
        """
        due_at_and_owner = (due_at, owner or None) if listing.ended_at is None else (None, None)
        await self.transact([(update, (*listing, *due_at_and_owner, match_id))])

    @abstractmethod
    async def delete(self, match_id: str) -> bool:
        """Delete a match, and return whether it existed."""

    @abstractmethod
    async def purge(self, ended_before: int, limit: int) -> list[str]:
        """Delete up to `limit` settled matches that ended before `ended_before`.

        Return their ids.
        """

    @abstractmethod
    async def heartbeat(self, now: int, interrupted: bool) -> Outage:
        """Record that a server is running, and return the latest outage.

        The time since any server's last heartbeat becomes the latest outage if it exceeds
        `OUTAGE_THRESHOLD_MS`, or if this server was `interrupted` by a store failure. An outage is
        followed by a grace period of the same length. The new outage's start is moved back if
        necessary, so that its grace period ends no earlier than the previous one.
        """

    @abstractmethod
    async def count_matches(self, cluster_wide: bool = False) -> dict[State, int]:
        """Return the number of matches in each state, in constant time.

        Of the replicas that share a store, one gets the counts and the others get zeros, so that
        their metrics sum correctly. With `cluster_wide`, every replica gets the counts.
        """

    @abstractmethod
    async def count_ended(self, since: int) -> dict[State, int]:
        """Return the number of matches that ended at `since` or later, by ended state."""

    async def count_matches_by_owner(self) -> dict[str, dict[State, int]]:
        """Return each owner's number of matches in each of `OPEN_STATES`."""
        query = """
            SELECT owner, state, count(*) FROM matches WHERE owner IS NOT NULL
            GROUP BY owner, state
        """
        counts: dict[str, dict[State, int]] = {}
        for owner, state, match_count in await self.query(query):
            counts.setdefault(owner, dict.fromkeys(OPEN_STATES, 0))[State(state)] = match_count
        return counts

    async def list_owned_match_ids(self, owner: str) -> list[str]:
        """Return the ids of the lobbies and running matches of `owner`, oldest first."""
        query = "SELECT id FROM matches WHERE owner = ? ORDER BY created_at, id"
        return [id for (id,) in await self.query(query, owner)]

    @abstractmethod
    async def list_idle_matches(self, before: int) -> list[tuple[str, int]]:
        """Return `(id, time)` of each running match whose last move precedes `before`.

        The earliest comes first. The start counts as a move, and talk and trades do not. The query
        scans every running match.
        """

    async def scrub(self) -> None:
        """Remove remnants of erased text from the store's files. PostgreSQL's autovacuum does."""

    @abstractmethod
    async def get_space(self) -> StoreSpace:
        """Return the used and free bytes. It is cheap enough to call every few seconds."""


class Listener(Protocol):
    """Receives other replicas' notifications. They may be lost or late, and only reduce latency."""

    def on_log_append(self, match_id: str, length: int) -> None: ...

    def on_seats_connected(self, match_id: str, replica: str, seats: Sequence[str]) -> None: ...


class SharedStore(Store):
    """A store to which other servers write as well."""

    @property
    @abstractmethod
    def is_receiving_notifications(self) -> bool:
        """Whether notifications from other replicas are known to reach this one."""

    @abstractmethod
    def set_listener(self, listener: Listener) -> None: ...

    @abstractmethod
    def publish_connected_seats(self, match_id: str, seats: Sequence[str]) -> None:
        """Notify the other replicas of the `seats` that have a stream open on this one."""

    @abstractmethod
    async def get_log_lengths(self, match_ids: Sequence[str]) -> dict[str, int]:
        """Return the log length of each of `match_ids` that exists."""
