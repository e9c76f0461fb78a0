"""The tables `ladders`, `entrants` and `replicas`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final, NamedTuple

from diktat_server.store.base import Listing, State
from diktat_server.store.database import Database, Statement, build_compare_and_set, build_insert
from diktat_server.store.players import PlayerRow
from diktat_server.store.results import build_pending_result_inserts

_DAY_MS: Final = 86_400_000


class LadderRow(NamedTuple):
    id: str
    name: str
    pack: str
    """The pack's digest."""
    pack_id: str
    table_size: int
    time_limit: int
    max_wait: int
    invitation: str
    ends_at: int | None
    owner: str
    created_at: int
    paired_at: int = 0
    """The creation time of the newest match. Creation times are unique within a ladder."""
    settled: int = 0
    """The number of matches that have a result."""
    rated: int = 0
    """The number of results that have been applied to the ratings."""
    rating_version: int = 0
    rebuild_until: int = 0
    """A rebuild of the ratings is in progress while `rated` is below this value."""
    house_bots: int = 1
    """1 if house bots fill empty seats, else 0."""
    public_records: int = 1
    """1 if anyone may read its matches' records, else 0."""

    def is_owned_by(self, player: PlayerRow) -> bool:
        """Return whether `player` is the ladder's owner or one of that owner's bots."""
        return self.owner in (player.id, player.owner)

    def has_ended(self, now: int) -> bool:
        return self.ends_at is not None and self.ends_at <= now


class EntrantRow(NamedTuple):
    ladder: str
    player: str
    request_id: str
    stream: str
    replica: str | None
    caller: str
    """Empty unless the stream's caller is anonymous."""
    at_once: int
    remaining: int
    max_wait: int
    """A league's own `max_wait` applies instead if it is longer."""
    waiting_since: int | None
    """`None` while the entrant is playing `at_once` matches."""
    paired_at: int = 0
    dropped_out: int = 0


class PresentEntrant(NamedTuple):
    row: EntrantRow
    owner: str
    name: str
    mu: float | None
    running_match_count: int


class PairedMatch(NamedTuple):
    id: str
    created_at: int
    entries: Sequence[str]
    listing: Listing
    owner: str
    players: Sequence[str]


_ENTRANT_COLUMNS: Final = ", ".join(f"entrants.{column}" for column in EntrantRow._fields)
# `|| ''` keeps the planner from scanning all of the player's past matches on the ladder.
_PLAYING_COUNT: Final = """
    SELECT count(*) FROM participants
    WHERE player = entrants.player AND unsettled = 1 AND ladder || '' = entrants.ladder
"""


class LadderTables:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def add(self, ladder: LadderRow, extra_statements: Iterable[Statement]) -> None:
        """Insert `ladder` with `extra_statements`. Raises `Conflict` if its id is taken."""
        await self._db.transact([build_insert("ladders", *ladder), *extra_statements])

    async def upsert(self, ladder: LadderRow, extra_statements: Iterable[Statement]) -> None:
        """Insert `ladder`, or update the pack and table size of the existing row."""
        update = "(id) DO UPDATE SET pack = excluded.pack, pack_id = excluded.pack_id"
        update += ", table_size = excluded.table_size"
        await self._db.transact(
            [build_insert("ladders", *ladder, on_conflict=update), *extra_statements]
        )

    async def update(self, id: str, changes: Mapping[str, int]) -> None:
        """Set the columns that `changes` names. Its keys must not come from a request."""
        assignments = ", ".join(f"{column} = ?" for column in changes)
        statement = f"UPDATE ladders SET {assignments} WHERE id = ?"
        await self._db.transact([(statement, (*changes.values(), id))])

    async def find(self, id: str) -> LadderRow | None:
        return next(iter(await self._select_ladders("id = ?", id)), None)

    async def list_ladders(
        self, ending_after: int, after: tuple[int, str], limit: int
    ) -> list[LadderRow]:
        where = "(created_at, id) > (?, ?) AND (ends_at IS NULL OR ends_at > ?)"
        return await self._select_ladders(
            f"{where} ORDER BY created_at, id LIMIT ?", *after, ending_after, limit
        )

    async def list_with_unrated_results(self) -> list[LadderRow]:
        """Return the ladders with results that have not been applied to their ratings."""
        return await self._select_ladders("rated < settled")

    async def count_owned(self, owner: str) -> int:
        [(count,)] = await self._db.query("SELECT count(*) FROM ladders WHERE owner = ?", owner)
        return int(count)

    async def find_entrant(self, ladder: str, player: str) -> EntrantRow | None:
        query = f"SELECT {_ENTRANT_COLUMNS} FROM entrants WHERE player = ? AND ladder = ?"
        return next((EntrantRow(*row) for row in await self._db.query(query, player, ladder)), None)

    async def has_member(self, ladder: str, player: str) -> bool:
        """Return whether `player`, or a bot that it owns, has ever entered `ladder`."""
        query = """
            SELECT 1 FROM entrants
            WHERE ladder = ? AND player IN (SELECT id FROM players WHERE id = ? OR owner = ?)
        """
        return bool(await self._db.query(query, ladder, player, player))

    async def upsert_entrant(self, entrant: EntrantRow, alive_until: int) -> None:
        """Store `entrant`, and extend its replica's lease to `alive_until`.

        An entry with the same `request_id` keeps `remaining`, `waiting_since` and `dropped_out`.
        """
        is_same = "entrants.request_id = excluded.request_id AND excluded.request_id != ''"
        changes = [
            f"{column} = excluded.{column}"
            for column in ("request_id", "stream", "replica", "caller", "at_once", "max_wait")
        ]
        changes += [
            f"{column} = CASE WHEN {is_same} THEN entrants.{column} ELSE excluded.{column} END"
            for column in ("remaining", "waiting_since", "dropped_out")
        ]
        update = f"(player, ladder) DO UPDATE SET {', '.join(changes)}"
        # The wait runs only while a seat is free, so that time spent playing never counts for it.
        start_wait = f"""
            UPDATE entrants SET waiting_since =
                CASE WHEN ({_PLAYING_COUNT}) < at_once THEN coalesce(waiting_since, ?) END
            WHERE player = ? AND ladder = ?
        """
        assert entrant.replica is not None
        await self._db.transact(
            [
                build_insert("entrants", *entrant, on_conflict=update),
                (start_wait, (entrant.waiting_since, entrant.player, entrant.ladder)),
                _build_lease_upsert(entrant.replica, alive_until),
            ]
        )

    async def clear_remaining_matches(self, ladder: str, player: str) -> None:
        statement = "UPDATE entrants SET remaining = 0 WHERE player = ? AND ladder = ?"
        await self._db.transact([(statement, (player, ladder))])

    async def disconnect(self, entrant: EntrantRow) -> None:
        statement = (
            "UPDATE entrants SET replica = NULL, caller = '' WHERE player = ? AND ladder = ?"
        )
        await self._db.transact(
            [(f"{statement} AND stream = ?", (entrant.player, entrant.ladder, entrant.stream))]
        )

    async def renew_replica_lease(self, replica: str, until: int) -> None:
        delete_expired = ("DELETE FROM replicas WHERE alive_until < ?", (until - _DAY_MS,))
        await self._db.transact([_build_lease_upsert(replica, until), delete_expired])

    async def list_present_entrants(self, ladder: str, now: int) -> list[PresentEntrant]:
        """Return the active entrants of `ladder` whose streams are on a live replica."""
        rows = await self._db.query(
            f"""
            SELECT {_ENTRANT_COLUMNS}, players.owner, players.name, ratings.mu,
                ({_PLAYING_COUNT})
            FROM entrants JOIN players ON players.id = entrants.player
            LEFT JOIN ratings
                ON ratings.player = entrants.player AND ratings.ladder = entrants.ladder
            WHERE entrants.ladder = ? AND players.status = 'active'
                AND replica IN (SELECT id FROM replicas WHERE alive_until > ?)
            """,
            ladder,
            now,
        )
        column_count = len(EntrantRow._fields)
        return [
            PresentEntrant(EntrantRow(*row[:column_count]), *row[column_count:]) for row in rows
        ]

    async def create_paired_matches(
        self,
        ladder: LadderRow,
        matches: Sequence[PairedMatch],
        entrants: Mapping[str, PresentEntrant],
    ) -> None:
        """Insert `matches`.

        Raises `Conflict` if `ladder` or an entrant changed since it was read.
        """
        latest_created_at = matches[-1].created_at
        statements = [
            build_compare_and_set(
                "ladders", "paired_at", ladder.paired_at, latest_created_at, id=ladder.id
            )
        ]
        creation_times: dict[str, list[int]] = {}
        for match in matches:
            statements += _build_match_inserts(match)
            statements += build_pending_result_inserts(
                match.id, ladder.id, match.created_at, True, match.players
            )
            for player in match.players:
                creation_times.setdefault(player, []).append(match.created_at)
        statement = """
            UPDATE entrants SET paired_at = ?, waiting_since = ?,
                remaining =
                    CASE WHEN stream = ? AND replica IS NOT NULL AND remaining = ? THEN ? END
            WHERE player = ? AND ladder = ?
        """
        for player, created in creation_times.items():
            row, running_match_count = (
                entrants[player].row,
                entrants[player].running_match_count + len(created),
            )
            waiting_since = row.waiting_since if running_match_count < row.at_once else None
            remaining_change = (row.remaining, row.remaining - len(created))
            statements.append(
                (
                    statement,
                    (created[-1], waiting_since, row.stream, *remaining_change, player, ladder.id),
                )
            )
        await self._db.transact(statements)

    async def _select_ladders(self, where: str, *values: object) -> list[LadderRow]:
        query = f"SELECT {', '.join(LadderRow._fields)} FROM ladders WHERE {where}"
        return [LadderRow(*row) for row in await self._db.query(query, *values)]


def _build_lease_upsert(replica: str, until: int) -> Statement:
    update = "(id) DO UPDATE SET alive_until = excluded.alive_until"
    return build_insert("replicas", replica, until, on_conflict=update)


def _build_match_inserts(match: PairedMatch) -> list[Statement]:
    """Build the INSERTs for `match`. It is due immediately, so any replica can start its timers."""
    is_running = match.listing.state is State.RUNNING
    due_at, owner = (match.created_at, match.owner or None) if is_running else (None, None)
    row = """
        INSERT INTO matches (id, listed, created_at, due_at, owner, state, info, ended_at)
        VALUES (?, TRUE, ?, ?, ?, ?, ?, ?)
    """
    entry = "INSERT INTO log SELECT number, ?, ? FROM matches WHERE id = ?"
    return [
        (row, (match.id, match.created_at, due_at, owner, *match.listing)),
        *[(entry, (position, text, match.id)) for position, text in enumerate(match.entries)],
    ]
