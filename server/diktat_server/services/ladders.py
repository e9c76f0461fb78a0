"""RPCs that create, update and list ladders and their standings."""

import re
from dataclasses import dataclass
from typing import Any, Final

from diktat.v1 import ladder_pb2 as pb
from diktat_engine.packs import Pack
from diktat_server.clock import Clock
from diktat_server.errors import RpcError, ServerReason, make_invalid_request_error
from diktat_server.hosting.packs import PackRegistry
from diktat_server.hosting.store_space import SpaceTracker
from diktat_server.limits import Limits
from diktat_server.players import ladders
from diktat_server.players.house_ratings import HOUSE_BOT_IDS
from diktat_server.players.invitations import Invitations, generate_scope
from diktat_server.players.ladders import LadderDirectory
from diktat_server.players.messages import encode_ladder, encode_standing
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc import validation
from diktat_server.rpc.call import Call
from diktat_server.rpc.callers import Callers
from diktat_server.rpc.player_auth import PlayerAuth
from diktat_server.services import match_creation
from diktat_server.services.paging import (
    build_next_page_token,
    make_page_token_error,
    parse_page_token,
    resolve_page_size,
)
from diktat_server.store.ladders import LadderRow, LadderTables
from diktat_server.store.ratings import RatingTables
from diktat_server.store.standings import FIRST_CURSOR, StandingsCursor, list_standings

# The rank (0 if none), the rating and the id of the last player on the previous page.
_STANDINGS_TOKEN_PATTERN: Final = re.compile(
    r"([0-9]{1,9})_(-?[0-9]{1,9}\.[0-9]{1,24}(?:e-[0-9]{2})?)_([a-z0-9-]{1,32})"
)


@dataclass
class LadderService:
    _auth: PlayerAuth
    _callers: Callers
    _rates: RateLimiter
    _directory: LadderDirectory
    _ladders: LadderTables
    _ratings: RatingTables
    _invitations: Invitations
    _packs: PackRegistry
    _space: SpaceTracker
    _limits: Limits
    _clock: Clock

    async def list_ladders(
        self, request: pb.ListLaddersRequest, call: Call
    ) -> pb.ListLaddersResponse:
        size, after = (
            resolve_page_size(request.page_size),
            parse_page_token(request.page_token, (-1, "")),
        )
        self._rates.charge_page(call, size)
        rows = await self._ladders.list_ladders(
            0 if request.ended_too else self._clock.now(), after, size + 1
        )
        return pb.ListLaddersResponse(
            ladders=map(encode_ladder, rows[:size]),
            next_page_token=build_next_page_token([(row.created_at, row.id) for row in rows], size),
        )

    async def get_ladder(self, request: pb.GetLadderRequest, call: Call) -> pb.GetLadderResponse:
        self._rates.charge(call)
        ladder = await self._directory.get_ladder(request.ladder_id)
        requester = await self._auth.find_player(call) if ladder.invitation else None
        is_owner = self._callers.is_admin(call) or (
            requester is not None and requester.id == ladder.owner
        )
        invitation = await self._issue_invitation(ladder, call) if is_owner else ""
        return pb.GetLadderResponse(ladder=encode_ladder(ladder), invitation=invitation)

    async def create_ladder(
        self, request: pb.CreateLadderRequest, call: Call
    ) -> pb.CreateLadderResponse:
        self._rates.charge(call)
        self._callers.check_may_create(call)
        owner = "" if self._callers.is_admin(call) else (await self._auth.require_player(call)).id
        self._rates.charge_match(call)
        self._space.check_free_space()
        id = ladders.parse_ladder_id(request.ladder_id)
        if owner and await self._ladders.find(id) is None:
            owned_count = await self._ladders.count_owned(owner)
            self._limits.check(
                "player_ladders", owned_count, ServerReason.QUOTA_SPENT, "ladders for one player"
            )
        ladder = await self._directory.create_ladder(*await self._build_ladder(request, id, owner))
        invitation = await self._issue_invitation(ladder, call)
        return pb.CreateLadderResponse(ladder=encode_ladder(ladder), invitation=invitation)

    async def update_ladder(
        self, request: pb.UpdateLadderRequest, call: Call
    ) -> pb.UpdateLadderResponse:
        self._rates.charge(call)
        player = None if self._callers.is_admin(call) else await self._auth.require_player(call)
        ladder = await self._directory.get_ladder(request.ladder_id)
        if player is not None and player.id != ladder.owner:
            message = f"Only its owner or the operator can change the ladder {ladder.id}."
            raise RpcError(ServerReason.OWNER_ONLY, message)
        if changes := _read_mutable_settings(request, bool(ladder.invitation)):
            await self._ladders.update(ladder.id, changes)
        return pb.UpdateLadderResponse(
            ladder=encode_ladder(await self._directory.get_ladder(ladder.id))
        )

    async def get_standings(
        self, request: pb.GetStandingsRequest, call: Call
    ) -> pb.GetStandingsResponse:
        size, cursor = resolve_page_size(request.page_size), FIRST_CURSOR
        self._rates.charge_page(call, 4 * size)
        if request.page_token:
            if (parts := _STANDINGS_TOKEN_PATTERN.fullmatch(request.page_token)) is None:
                raise make_page_token_error()
            cursor = StandingsCursor(int(parts[1]) or None, float(parts[2]), parts[3])
        ladder = await self._directory.get_ladder(request.ladder_id)
        house_bots = await self._ratings.list_ladder_standings(ladder.id, HOUSE_BOT_IDS.values())
        house_bots.sort(key=lambda row: (-row.rating.mu, row.player.id))
        rows = await list_standings(self._ratings, ladder.id, house_bots, cursor, size + 1)
        page_token = ""
        if len(rows) > size:
            last_rank, last = rows[size - 1]
            page_token = f"{last_rank or 0}_{last.rating.mu!r}_{last.player.id}"
        return pb.GetStandingsResponse(
            ladder=encode_ladder(ladder),
            standings=[encode_standing(row, rank) for rank, row in rows[:size]],
            next_page_token=page_token,
            house_bots=map(encode_standing, house_bots),
        )

    async def _issue_invitation(self, ladder: LadderRow, call: Call) -> str:
        """Return the invitation for the credential that authorised `call`: admin token or key."""
        seed = call.token_seed if self._callers.is_admin(call) else call.key_seed or call.token_seed
        return await self._invitations.issue_invitation(ladder.invitation, seed)

    async def _build_ladder(
        self, request: pb.CreateLadderRequest, id: str, owner: str
    ) -> tuple[LadderRow, Pack]:
        if request.pack_id and request.pack_toml:
            raise make_invalid_request_error(
                "pack_toml", "pack_id and pack_toml are mutually exclusive."
            )
        now, ends_at = self._clock.now(), None
        if request.HasField("end_time"):
            ends_at = validation.parse_timestamp_ms("end_time", request.end_time)
            if ends_at <= now:
                raise make_invalid_request_error("end_time", "end_time must be in the future.")
        time_limit_ms = ladders.DEFAULT_TIME_LIMIT_MS
        if request.HasField("time_limit"):
            time_limit_ms = match_creation.parse_time_limit(request.time_limit)
        is_open = int(not request.by_invitation)
        mutable: dict[str, Any] = {
            "max_wait": ladders.DEFAULT_MAX_WAIT_MS,
            "house_bots": is_open,
            "public_records": is_open,
        }
        mutable |= _read_mutable_settings(request, request.by_invitation)
        name = validation.validate_name("name", request.name, validation.MAX_TITLE_LENGTH) or id
        toml, pack_id = request.pack_toml, request.pack_id or ladders.DEFAULT_PACK_ID
        pack = await self._packs.parse_custom_pack(toml) if toml else self._packs.get_by_id(pack_id)
        size = match_creation.resolve_table_size(
            pack, request.table_size, ladders.DEFAULT_TABLE_SIZE
        )
        invitation = generate_scope() if request.by_invitation else ""
        fixed = (id, name, pack.digest, pack.id, size, time_limit_ms)
        ladder = LadderRow(
            *fixed, invitation=invitation, ends_at=ends_at, owner=owner, created_at=now, **mutable
        )
        return ladder, pack


def _read_mutable_settings(
    request: pb.CreateLadderRequest | pb.UpdateLadderRequest, by_invitation: bool
) -> dict[str, int]:
    """Validate the changeable settings that `request` has, and return them by column name."""
    settings = {}
    if request.HasField("max_wait"):
        settings["max_wait"] = match_creation.parse_max_wait(request.max_wait)
    if request.HasField("house_bots"):
        settings["house_bots"] = int(request.house_bots)
    if request.HasField("public_records"):
        if not (request.public_records or by_invitation):
            message = "public_records must be true on a ladder that needs no invitation, got false."
            raise make_invalid_request_error("public_records", message)
        settings["public_records"] = int(request.public_records)
    return settings
