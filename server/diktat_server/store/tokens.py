"""The table of named players' seat and host tokens. It holds hashes only."""

from collections.abc import Collection, Sequence
from typing import Final, NamedTuple

from diktat_server.store.base import MatchRow, State
from diktat_server.store.database import Database, Statement, build_placeholders

HOST_SEAT: Final = "*"
"""The `seat` of a host token. No faction has this id."""

MAX_ISSUED_TOKENS_PER_SEAT: Final = 16


class Credentials(NamedTuple):
    """The player, key and session that a token was obtained with, and is revoked with."""

    player: str
    key_hash: str
    session_hash: str


class TokenRow(NamedTuple):
    match_id: str
    token_hash: str
    seat: str


class ValidToken(NamedTuple):
    credentials: Credentials
    seat: str
    revocation_count: int


class TokenTables:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def add_tokens(
        self, tokens: Sequence[TokenRow], credentials: Credentials, issued_at: int | None = None
    ) -> None:
        """Insert the `tokens` that are absent. An existing row, revoked or not, is unchanged.

        Of the tokens with an `issued_at`, only the newest few of each seat are kept.
        """
        if not tokens:
            return
        match_ids = list({token.match_id for token in tokens})
        query = "SELECT match_id, token_hash FROM player_tokens WHERE match_id IN"
        stored = set(await self._db.query(f"{query} ({build_placeholders(match_ids)})", *match_ids))
        insert = """
            INSERT INTO player_tokens SELECT id, ?, ?, ?, ?, ?, CAST(? AS bigint)
            FROM matches WHERE id = ? ON CONFLICT DO NOTHING
        """
        same_seat = "match_id = ? AND player = ? AND seat = ? AND issued_at IS NOT NULL"
        evict = f"""
            DELETE FROM player_tokens WHERE {same_seat} AND token_hash NOT IN (
                SELECT token_hash FROM player_tokens WHERE {same_seat}
                ORDER BY issued_at DESC LIMIT {MAX_ISSUED_TOKENS_PER_SEAT - 1}
            )
        """
        player, key_hash, session_hash = credentials
        statements: list[Statement] = []
        for match_id, token_hash, seat in sorted(tokens):
            if (match_id, token_hash) not in stored:
                if issued_at is not None:
                    statements.append((evict, (match_id, player, seat) * 2))
                values = (token_hash, player, seat, key_hash, session_hash, issued_at, match_id)
                statements.append((insert, values))
        if statements:
            await self._db.transact(statements)

    async def find_valid_token(
        self, match_id: str, token_hash: str, player_in_log: str
    ) -> ValidToken | None:
        """Return the token unless it is unknown or revoked.

        `player_in_log` is the player for whom the match's log has this token, or empty.
        """
        query = """
            SELECT id, players.key_hash, coalesce(session_hash, ''), coalesce(seat, ''),
                revocation_count
            FROM players LEFT JOIN player_tokens ON match_id = ? AND token_hash = ?
            WHERE players.key_hash = coalesce(player_tokens.key_hash, schema_3_key_hash)
                AND id = coalesce(
                    (SELECT player FROM player_tokens WHERE match_id = ? AND token_hash = ?), ?
                )
        """
        rows = await self._db.query(query, *(match_id, token_hash) * 2, player_in_log)
        return next((ValidToken(Credentials(*row[:3]), *row[3:]) for row in rows), None)

    async def get_revocation_counts(self, players: Collection[str]) -> dict[str, int]:
        placeholders = build_placeholders(list(players))
        query = f"SELECT id, revocation_count FROM players WHERE id IN ({placeholders})"
        return dict(await self._db.query(query, *players))

    async def list_hosted_lobbies(self, player: str, limit: int) -> list[MatchRow]:
        """Return the lobbies that were created with a key of `player`, newest first."""
        query = """
            SELECT created_at, id, info FROM matches WHERE state = 'lobby' AND EXISTS (
                SELECT 1 FROM player_tokens WHERE match_id = id AND player = ? AND seat = ?
            )
            ORDER BY created_at DESC, id DESC LIMIT ?
        """
        rows = await self._db.query(query, player, HOST_SEAT, limit)
        return [MatchRow(created_at, id, State.LOBBY, info) for created_at, id, info in rows]
