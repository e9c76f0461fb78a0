"""The tables `results` and `participants`, whose rows outlive the matches' logs."""

from collections.abc import Iterable, Sequence
from typing import Any, Final, Literal, NamedTuple

import msgspec

from diktat_server.store.base import MatchRow, State
from diktat_server.store.database import Database, Statement, build_compare_and_set, build_insert

Unrated = Literal["", "aborted", "weakened_bot", "voided"]


class Skill(NamedTuple):
    mu: float
    sigma: float
    games: int


class SeatOutcome(msgspec.Struct, array_like=True, omit_defaults=True):
    """This is a stored format, like `Outcome`. A field may be added at the end, with a default."""

    seat: str
    player: str
    name: str
    """Empty unless the player is anonymous."""
    place: int = 0
    vp: int = 0
    pp: int = 0
    forfeited: bool = False
    before: Skill | None = None
    after: Skill | None = None


class Outcome(msgspec.Struct, array_like=True, omit_defaults=True):
    pack_id: str
    ended_at: int
    seats: list[SeatOutcome]
    unrated: Unrated = ""

    @property
    def awaits_ratings(self) -> bool:
        return not self.unrated and self.seats[0].after is None


class ResultRow(NamedTuple):
    match_id: str
    ladder: str | None
    created_at: int
    listed: int
    outcome: Outcome | None
    """`None` until the match has ended and been settled."""


class Settlement(NamedTuple):
    match_id: str
    outcome: Outcome
    dropped_out: Sequence[str]
    """The ids of the players who lost their seats by timeout."""


class StaleName(NamedTuple):
    player: str
    created_at: int
    match_id: str
    stale: int


_RESULT_COLUMNS: Final = (
    "results.match_id, results.ladder, results.created_at, results.listed, result"
)
_DECODER: Final = msgspec.json.Decoder(Outcome)


class ResultTables:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def add_pending_result(
        self, match_id: str, created_at: int, listed: bool, player: str
    ) -> None:
        """Record that `player` is about to join a match that belongs to no ladder."""
        await self._db.transact(
            build_pending_result_inserts(match_id, None, created_at, listed, [player])
        )

    async def find(self, match_id: str) -> ResultRow | None:
        return next(iter(await self._select_results("results WHERE match_id = ?", match_id)), None)

    async def list_ended_unsettled(self, limit: int) -> list[ResultRow]:
        """Return up to `limit` pending results whose matches have ended or been deleted."""
        state = "(SELECT state FROM matches WHERE id = match_id)"
        where = f"result IS NULL AND coalesce({state}, 'aborted') IN ('finished', 'aborted')"
        return await self._select_results(f"results WHERE {where} LIMIT ?", limit)

    async def settle(
        self, ladder: str | None, settled_count: int, settlements: Sequence[Settlement], now: int
    ) -> None:
        """Store `settlements`, numbered from `settled_count + 1`.

        Raises `Conflict` if one is stored already, or if the ladder's count has changed.
        """
        statements = []
        if ladder is not None:
            total = settled_count + len(settlements)
            statements.append(
                build_compare_and_set("ladders", "settled", settled_count, total, id=ladder)
            )
        update_result = """
            UPDATE results SET number = ?, result = ?,
                listed = CASE WHEN result IS NULL THEN listed END
            WHERE match_id = ?
        """
        select_participants = "SELECT player FROM participants WHERE match_id = ? AND unsettled = 1"
        restart_wait = f"""
            UPDATE entrants SET waiting_since = coalesce(waiting_since, ?)
            WHERE ladder = ? AND player IN ({select_participants})
        """
        mark_dropped_out = "UPDATE entrants SET dropped_out = 1 WHERE player = ? AND ladder = ?"
        mark_settled = "UPDATE participants SET unsettled = 0 WHERE match_id = ? AND unsettled = 1"
        for number, (match_id, outcome, dropped_out) in enumerate(settlements, settled_count + 1):
            statements.append(
                (update_result, (number if ladder else None, _encode_outcome(outcome), match_id))
            )
            if ladder is not None:
                statements.append((restart_wait, (now, ladder, match_id)))
                statements += [(mark_dropped_out, (player, ladder)) for player in dropped_out]
            statements.append((mark_settled, (match_id,)))
        await self._db.transact(statements)

    async def list_in_settlement_order(
        self, ladder: str, after: int, limit: int
    ) -> list[ResultRow]:
        where = "ladder = ? AND number > ? ORDER BY number LIMIT ?"
        return await self._select_results(f"results WHERE {where}", ladder, after, limit)

    async def list_results(
        self, player: str, ladder: str, before: tuple[int, str], limit: int
    ) -> list[ResultRow]:
        """Return the results of `player`, `ladder` or both, newest first, with pending ones."""
        page, values = _build_page_query(player, ladder, before, limit)
        join = f"({page}) page JOIN results ON results.match_id = page.match_id"
        return await self._select_results(f"{join} ORDER BY 3 DESC, 1 DESC", *values)

    async def list_matches(
        self,
        player: str,
        ladder: str,
        before: tuple[int, str],
        limit: int,
        unsettled_only: bool = False,
    ) -> list[tuple[MatchRow | None, tuple[int, str], bool]]:
        """Return the page of `list_results` as `(row, sort key, listed)`.

        A deleted row is `None`.
        """
        page, values = _build_page_query(player, ladder, before, limit, unsettled_only)
        query = f"""
            SELECT page.created_at, match_id, state, info, listed
            FROM ({page}) page LEFT JOIN matches ON id = match_id ORDER BY 1 DESC, 2 DESC
        """
        return [
            (state and MatchRow(created_at, id, State(state), info), (created_at, id), bool(listed))
            for created_at, id, state, info, listed in await self._db.query(query, *values)
        ]

    async def list_matches_paired_after(
        self, player: str, ladder: str, after: int, limit: int
    ) -> list[MatchRow]:
        """Return the stored matches of `player` on `ladder` created after `after`, oldest first."""
        query = """
            SELECT participants.created_at, id, state, info
            FROM participants JOIN matches ON id = match_id
            WHERE player = ? AND ladder = ? AND participants.created_at > ?
            ORDER BY participants.created_at LIMIT ?
        """
        rows = await self._db.query(query, player, ladder, after, limit)
        return [
            MatchRow(created_at, id, State(state), info) for created_at, id, state, info in rows
        ]

    async def list_stale_names(self, limit: int) -> list[StaleName]:
        query = f"SELECT {', '.join(StaleName._fields)} FROM participants"
        rows = await self._db.query(f"{query} WHERE stale > 0 AND unsettled = 0 LIMIT ?", limit)
        return [StaleName(*row) for row in rows]

    async def get_match_info(self, match_id: str) -> bytes | None:
        rows = await self._db.query("SELECT info FROM matches WHERE id = ?", match_id)
        return rows[0][0] if rows else None

    async def rewrite_match(
        self, name: StaleName, edits: Sequence[Statement], info_change: tuple[bytes, bytes] | None
    ) -> None:
        """Edit an ended match's log, and its listing. Raises `Conflict` on a race."""
        key = {"player": name.player, "created_at": name.created_at, "match_id": name.match_id}
        statements = [build_compare_and_set("participants", "stale", name.stale, 0, **key)]
        if info_change is not None:
            statements.append(
                build_compare_and_set("matches", "info", *info_change, id=name.match_id)
            )
        await self._db.transact([*statements, *edits])

    async def _select_results(self, source: str, *values: object) -> list[ResultRow]:
        rows = await self._db.query(f"SELECT {_RESULT_COLUMNS} FROM {source}", *values)
        return [
            ResultRow._make([*row, stored and _DECODER.decode(stored)]) for *row, stored in rows
        ]


def build_pending_result_inserts(
    match_id: str, ladder: str | None, created_at: int, listed: bool, players: Iterable[str]
) -> list[Statement]:
    result = (match_id, ladder, created_at, int(listed), None, None)
    return [
        build_insert("results", *result, on_conflict="DO NOTHING"),
        *[
            build_insert(
                "participants", player, created_at, match_id, ladder, 1, 0, on_conflict="DO NOTHING"
            )
            for player in players
        ],
    ]


def build_outcome_update(match_id: str, outcome: Outcome) -> Statement:
    return "UPDATE results SET result = ? WHERE match_id = ?", (_encode_outcome(outcome), match_id)


def _build_page_query(
    player: str, ladder: str, before: tuple[int, str], limit: int, unsettled_only: bool = False
) -> tuple[str, list[Any]]:
    keys = {name: value for name, value in [("player", player), ("ladder", ladder)] if value}
    where = [f"{name} = ?" for name in keys] + ["unsettled = 1"] * unsettled_only
    query = f"""
        SELECT created_at, match_id FROM {"participants" if player else "results"}
        WHERE {" AND ".join(where)} AND (created_at, match_id) < (?, ?)
        ORDER BY created_at DESC, match_id DESC LIMIT ?
    """
    return query, [*keys.values(), *before, limit]


def _encode_outcome(outcome: Outcome) -> str:
    return msgspec.json.encode(outcome).decode()
