"""The tables of players and of bans."""

from collections.abc import Collection, Mapping
from typing import Final, Literal, NamedTuple

from diktat_server.store.database import Database, Statement, build_insert, build_placeholders

Kind = Literal["person", "bot", "house_bot"]
Status = Literal["active", "banned", "deleted"]


class PlayerRow(NamedTuple):
    id: str
    name: str
    kind: Kind
    owner: str
    status: Status
    created_at: int


class NameKeys(NamedTuple):
    name_key: str
    name_skeleton: str


PLAYER_COLUMNS: Final = ", ".join(f"players.{column}" for column in PlayerRow._fields)

MARK_ERASURE: Final[Statement] = (
    "UPDATE erasure_state SET needs_checkpoint = 1, needs_vacuum = 1",
    (),
)
"""Belongs in each transaction that erases text, so that `Store.scrub` removes its remnants."""

_INCREMENT_REVOCATION_COUNT: Final = "revocation_count = revocation_count + 1"
_PLAYER_AND_BOT_IDS: Final = "(SELECT id FROM players WHERE id = ? OR owner = ?)"


class PlayerTables:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def add(self, player: PlayerRow, keys: NameKeys, key_hash: str) -> None:
        """Insert `player`.

        Raises `Conflict` if the name, a look-alike of it or the key is taken.
        """
        await self._db.transact([_build_player_insert(player, keys, key_hash)])

    async def add_house_bots(self, bots: Collection[PlayerRow]) -> None:
        await self._db.transact([_build_player_insert(bot, None, None) for bot in bots])

    async def find(
        self, column: Literal["id", "name_key", "key_hash"], value: str
    ) -> PlayerRow | None:
        return next(iter(await self._select_players(f"{column} = ?", value)), None)

    async def find_name_conflict(self, keys: NameKeys, except_id: str) -> PlayerRow | None:
        """Return another player whose name has either of `keys`."""
        where = "(name_key = ? OR name_skeleton = ?) AND id != ? LIMIT 1"
        return next(iter(await self._select_players(where, *keys, except_id)), None)

    async def list_schema_3_players(self, limit: int) -> list[PlayerRow]:
        return await self._select_players(
            "name_skeleton IS NULL AND name_key IS NOT NULL LIMIT ?", limit
        )

    async def upgrade_schema_3_players(self, skeletons_by_id: Mapping[str, str]) -> None:
        update = """
            UPDATE players SET name_skeleton = ?, schema_3_key_hash = key_hash
            WHERE id = ? AND name_skeleton IS NULL
        """
        await self._db.transact(
            [(update, (skeleton, id)) for id, skeleton in sorted(skeletons_by_id.items())]
        )

    async def get_players_by_id(self, ids: Collection[str]) -> dict[str, PlayerRow]:
        rows = (
            await self._select_players(f"id IN ({build_placeholders(list(ids))})", *ids)
            if ids
            else []
        )
        return {row.id: row for row in rows}

    async def list_bots(self, owner: str, limit: int) -> list[PlayerRow]:
        where = "owner = ? AND id != owner AND status != 'deleted' ORDER BY created_at, id LIMIT ?"
        return await self._select_players(where, owner, limit)

    async def list_banned_players(self, limit: int) -> list[PlayerRow]:
        return await self._select_players("status = 'banned' ORDER BY name_key LIMIT ?", limit)

    async def replace_key(self, id: str, key_hash: str) -> None:
        """Revoke the old key, its tokens and its ladder entries. Raises `Conflict` if taken."""
        update = f"UPDATE players SET key_hash = ?, {_INCREMENT_REVOCATION_COUNT}"
        update += " WHERE id = ? AND status != 'deleted'"
        await self._db.transact([(update, (key_hash, id)), _build_entrant_disconnect("(?)", id)])

    async def end_session(self, id: str, session_hash: str) -> None:
        """Revoke the session's tokens and its ladder entries, whose stream ids start with it."""
        revoke = """
            UPDATE player_tokens SET key_hash = ''
            WHERE player = ? AND session_hash = ? AND session_hash != ''
        """
        await self._db.transact(
            [
                (f"UPDATE players SET {_INCREMENT_REVOCATION_COUNT} WHERE id = ?", (id,)),
                (revoke, (id, session_hash)),
                _build_entrant_disconnect("(?) AND stream LIKE ?", id, f"{session_hash}%"),
            ]
        )

    async def rename(self, id: str, name: str, keys: NameKeys) -> None:
        """Set the player's name. Raises `Conflict` if `name` or a look-alike of it is taken."""
        update = """
            UPDATE players SET name = ?, name_key = ?, name_skeleton = ?
            WHERE id = ? AND status != 'deleted'
        """
        await self._db.transact(
            [(update, (name, *keys, id)), _build_stale_name_update(id), MARK_ERASURE]
        )

    async def delete(self, id: str) -> None:
        """Erase the name and the key. The row stays, for the results that refer to its id."""
        update = f"""
            UPDATE players SET status = 'deleted', name = '', name_key = NULL, name_skeleton = NULL,
                key_hash = NULL, {_INCREMENT_REVOCATION_COUNT}
            WHERE id = ?
        """
        await self._db.transact(
            [
                (update, (id,)),
                _build_entrant_disconnect("(?)", id),
                _build_stale_name_update(id),
                MARK_ERASURE,
            ]
        )

    async def set_banned(self, id: str, banned: bool) -> None:
        """Ban or unban the player `id` and all of their bots."""
        statement = f"""
            UPDATE players SET status = ? WHERE id IN {_PLAYER_AND_BOT_IDS} AND status != 'deleted'
        """
        statements: list[Statement] = [(statement, ("banned" if banned else "active", id, id))]
        await self._db.transact(
            [*statements, _build_entrant_disconnect(_PLAYER_AND_BOT_IDS, id, id)]
            if banned
            else statements
        )

    async def set_network_banned(self, network: str, banned: bool) -> None:
        delete = ("DELETE FROM banned_networks WHERE network = ?", (network,))
        insert = build_insert("banned_networks", network, on_conflict="DO NOTHING")
        await self._db.transact([insert if banned else delete])

    async def list_banned_networks(self) -> list[str]:
        rows = await self._db.query("SELECT network FROM banned_networks ORDER BY network")
        return [network for (network,) in rows]

    async def _select_players(self, where: str, *values: object) -> list[PlayerRow]:
        rows = await self._db.query(f"SELECT {PLAYER_COLUMNS} FROM players WHERE {where}", *values)
        return [PlayerRow(*row) for row in rows]


def _build_player_insert(
    player: PlayerRow, keys: NameKeys | None, key_hash: str | None
) -> Statement:
    """Build an INSERT. Without `keys` the player is a house bot, which may exist already."""
    columns = ", ".join([*PlayerRow._fields, *NameKeys._fields, "key_hash"])
    values = (*player, *(keys or (None, None)), key_hash)
    return build_insert(f"players ({columns})", *values, on_conflict="" if keys else "DO NOTHING")


def _build_entrant_disconnect(players: str, *values: str) -> Statement:
    statement = "UPDATE entrants SET stream = '', replica = NULL, caller = ''"
    return f"{statement} WHERE player IN {players}", values


def _build_stale_name_update(id: str) -> Statement:
    match_exists = "EXISTS (SELECT 1 FROM matches WHERE id = participants.match_id)"
    return f"UPDATE participants SET stale = stale + 1 WHERE player = ? AND {match_exists}", (id,)
