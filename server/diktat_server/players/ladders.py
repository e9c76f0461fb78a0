"""Looking up and creating ladders."""

import re
from dataclasses import dataclass
from typing import Final

from diktat_engine.packs import Pack
from diktat_server.clock import Clock
from diktat_server.errors import RpcError, ServerReason, make_invalid_request_error, sanitize_text
from diktat_server.hosting.packs import PackRegistry
from diktat_server.players.house_ratings import get_initial_ratings
from diktat_server.store.base import Conflict
from diktat_server.store.database import build_insert
from diktat_server.store.ladders import LadderRow, LadderTables
from diktat_server.store.ratings import build_initial_rating_upserts

MAIN_LADDER_ID: Final = "main"
DEFAULT_PACK_ID: Final = "velvet"
DEFAULT_TABLE_SIZE: Final = 4
DEFAULT_TIME_LIMIT_MS: Final = 60_000
DEFAULT_MAX_WAIT_MS: Final = 10_000

_ID_PATTERN: Final = re.compile(r"[a-z0-9][a-z0-9-]{1,31}")


def parse_ladder_id(text: str) -> str:
    if not _ID_PATTERN.fullmatch(id := text.strip().lower()):
        raise make_invalid_request_error(
            "ladder_id",
            "ladder_id must be 2 to 32 letters, digits and '-', such as club-2027, "
            f"got {sanitize_text(text)!r}.",
        )
    return id


def get_min_wait(ladder: LadderRow) -> int:
    """Return the shortest wait, in milliseconds, that an entrant of `ladder` can choose."""
    return 0 if ladder.id == MAIN_LADDER_ID else ladder.max_wait


@dataclass
class LadderDirectory:
    _tables: LadderTables
    _packs: PackRegistry
    _clock: Clock

    async def upsert_main_ladder(self) -> None:
        """Create the main ladder, or update it to the pack that now has `DEFAULT_PACK_ID`."""
        pack = self._packs.get_by_id(DEFAULT_PACK_ID)
        size = min(DEFAULT_TABLE_SIZE, len(pack.factions))
        settings = (pack.digest, pack.id, size, DEFAULT_TIME_LIMIT_MS, DEFAULT_MAX_WAIT_MS)
        main = LadderRow(MAIN_LADDER_ID, MAIN_LADDER_ID, *settings, "", None, "", self._clock.now())
        await self._tables.upsert(
            main, build_initial_rating_upserts(MAIN_LADDER_ID, get_initial_ratings(main))
        )

    async def get_ladder(self, text: str) -> LadderRow:
        id = text.strip().lower() or MAIN_LADDER_ID
        ladder = await self._tables.find(id) if _ID_PATTERN.fullmatch(id) else None
        if ladder is None:
            raise RpcError(
                ServerReason.LADDER_NOT_FOUND, f"There is no ladder {sanitize_text(text)!r}."
            )
        return ladder

    async def create_ladder(self, ladder: LadderRow, pack: Pack) -> LadderRow:
        """Store `ladder` and `pack`. A retry with the same settings returns the existing ladder."""
        insert_pack = build_insert("packs", pack.digest, pack.toml, on_conflict="DO NOTHING")
        house_ratings = build_initial_rating_upserts(ladder.id, get_initial_ratings(ladder))
        try:
            await self._tables.add(ladder, [insert_pack, *house_ratings])
        except Conflict:
            existing = await self.get_ladder(ladder.id)
            if _get_requested_settings(existing) == _get_requested_settings(ladder):
                return existing
            message = f"There is a ladder {ladder.id} already. Choose another id."
            raise RpcError(ServerReason.NAME_TAKEN, message) from None
        return ladder


def _get_requested_settings(ladder: LadderRow) -> object:
    """Return the fields of `ladder` that its `CreateLadder` call determines."""
    leading_fields = ladder[: LadderRow._fields.index("invitation")]
    access = (bool(ladder.invitation), ladder.owner, ladder.public_records)
    return leading_fields, access, ladder.ends_at, ladder.house_bots
