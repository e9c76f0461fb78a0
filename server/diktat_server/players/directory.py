"""Registering, finding and renaming players."""

from dataclasses import dataclass
from typing import Final

from diktat_bots import BUILT_IN_BOTS
from diktat_server.clock import Clock
from diktat_server.errors import RpcError, ServerReason, sanitize_text
from diktat_server.match.identifiers import generate_id
from diktat_server.players.names import get_name_key, get_name_skeleton
from diktat_server.store.base import Conflict
from diktat_server.store.players import Kind, NameKeys, PlayerRow, PlayerTables

_MAX_LOOKUP_LENGTH: Final = 256
_UPGRADE_BATCH_SIZE: Final = 1_000
_HOUSE_BOT_SKELETONS: Final = frozenset(map(get_name_skeleton, BUILT_IN_BOTS))


def get_house_bot_id(name: str) -> str:
    return f"house-{name}"


@dataclass
class PlayerDirectory:
    _tables: PlayerTables
    _clock: Clock

    async def add_house_bots(self) -> None:
        ids, now = {name: get_house_bot_id(name) for name in BUILT_IN_BOTS}, self._clock.now()
        await self._tables.add_house_bots(
            [PlayerRow(id, name, "house_bot", id, "active", now) for name, id in ids.items()]
        )

    async def upgrade_schema_3_players(self) -> None:
        """Fill in the columns that schema 4 added and that SQL cannot compute."""
        while players := await self._tables.list_schema_3_players(_UPGRADE_BATCH_SIZE):
            await self._tables.upgrade_schema_3_players(
                {player.id: get_name_skeleton(player.name) for player in players}
            )

    async def register_player(
        self, name: str, kind: Kind, owner: str | None, key_hash: str
    ) -> PlayerRow:
        """Add a player. Call `check_name_available` first."""
        id = generate_id()
        player = PlayerRow(id, name, kind, owner or id, "active", self._clock.now())
        try:
            await self._tables.add(player, _get_name_keys(name), key_hash)
        except Conflict:
            if existing := await self.find_registered_player(name, key_hash):
                return existing
            raise _make_name_taken_error(name) from None
        return player

    async def check_name_available(self, name: str, except_id: str = "") -> None:
        """Raise NAME_TAKEN if a house bot or another player has `name` or a look-alike of it."""
        keys = _get_name_keys(name)
        is_reserved = keys.name_key in BUILT_IN_BOTS or keys.name_skeleton in _HOUSE_BOT_SKELETONS
        if is_reserved or await self._tables.find_name_conflict(keys, except_id):
            raise _make_name_taken_error(name)

    async def find_registered_player(self, name: str, key_hash: str) -> PlayerRow | None:
        """Return the player already registered with `name` and `key_hash`, if any."""
        player = await self._tables.find("key_hash", key_hash)
        if player is not None and player.name != name:
            raise make_key_in_use_error()
        return player

    async def get_player(self, id_or_name: str) -> PlayerRow:
        """Look up a player by id, then by name, so that a name cannot shadow an id."""
        text = id_or_name.strip()[:_MAX_LOOKUP_LENGTH].replace(
            "\0", "?"
        )  # PostgreSQL's text has no NUL.
        tables, key = self._tables, get_name_key(text)
        player = await tables.find("id", text) or await tables.find("name_key", key)
        player = player or await tables.find("id", get_house_bot_id(key))
        if player is None:
            raise RpcError(
                ServerReason.PLAYER_NOT_FOUND, f"There is no player {sanitize_text(text)!r}."
            )
        return player

    async def rename_player(self, player: PlayerRow, name: str) -> PlayerRow:
        await self.check_name_available(name, player.id)
        try:
            await self._tables.rename(player.id, name, _get_name_keys(name))
        except Conflict:
            raise _make_name_taken_error(name) from None
        return player._replace(name=name)


def make_key_in_use_error() -> RpcError:
    return RpcError(ServerReason.TOKEN_IN_USE, "key belongs to another player. Generate a new key.")


def _get_name_keys(name: str) -> NameKeys:
    return NameKeys(get_name_key(name), get_name_skeleton(name))


def _make_name_taken_error(name: str) -> RpcError:
    message = f"The name {name!r} is taken, or looks like one that is. Choose another."
    return RpcError(ServerReason.NAME_TAKEN, message)
