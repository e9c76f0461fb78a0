"""RPCs for a match's lobby, from its creation to its start."""

from dataclasses import dataclass
from random import Random
from typing import Final

from msgspec import structs

from diktat.v1 import lobby_pb2 as pb
from diktat.v1.match_pb2 import MatchInfo
from diktat_engine import MAX_PLAYERS, MIN_PLAYERS, REVISION, Setup, rules_for, shuffled_deck
from diktat_engine.packs import Pack
from diktat_server.clock import Clock
from diktat_server.errors import RpcError, ServerReason, make_invalid_request_error
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.hosting.packs import PackRegistry
from diktat_server.match import entries
from diktat_server.match.history import History
from diktat_server.match.identifiers import derive_seed, generate_random_deck, hash_secret
from diktat_server.match.seating import (
    check_in_lobby,
    choose_free_faction,
    choose_free_seat,
    create_house_bot,
)
from diktat_server.players.invitations import Invitations, generate_scope, normalize_invitation
from diktat_server.players.token_issuer import TokenIssuer
from diktat_server.rpc import validation
from diktat_server.rpc.auth import (
    Auth,
    get_occupant,
    make_host_only_error,
    make_token_required_error,
)
from diktat_server.rpc.call import Call
from diktat_server.rpc.player_auth import PlayerAuth
from diktat_server.services import match_creation
from diktat_server.services.match_creation import MatchCreator
from diktat_server.store.base import Conflict, State
from diktat_server.store.tokens import HOST_SEAT, TokenRow
from diktat_wire.packs import decode_rule_options

_MAX_BOT_PACE_SECONDS: Final = 5


@dataclass
class LobbyService:
    _auth: Auth
    _players: PlayerAuth
    _registry: MatchRegistry
    _creator: MatchCreator
    _issuer: TokenIssuer
    _invitations: Invitations
    _packs: PackRegistry
    _clock: Clock

    async def create_match(
        self, request: pb.CreateMatchRequest, call: Call
    ) -> pb.CreateMatchResponse:
        """Create a match. Its id derives from the host token and request id, for idempotence."""
        self._creator.authorise_creation(call)
        validation.build_idempotency_key(call, "create", request.request_id)
        token = validation.validate_or_generate_token("host_token", request.host_token)
        pack = self._packs.get_by_id(request.settings.pack_id)
        entry = _build_created_entry(request, pack, hash_secret(token), self._clock.now())
        if (player := await self._players.find_player_by_key_header(call)) is not None:
            entry = structs.replace(entry, host_player=player.id)
        call.match_id = match_creation.derive_match_id(token, request.request_id)
        match = self._registry.get_cached_match(
            call.match_id
        )  # A retry is exempt from the creation limits.
        try:
            match = match or await self._creator.create(call, call.match_id, entry, pack)
        except Conflict:
            match = await self._registry.get_match(call.match_id)
        header = match.history.get_snapshot(1).header
        if _get_requested_settings(header.created) != _get_requested_settings(entry):
            message = (
                "host_token and request_id already created a different match. Use a new token."
            )
            raise RpcError(ServerReason.TOKEN_IN_USE, message)
        if player is not None:
            credentials = self._players.get_key_holder(call, player).credentials
            await self._issuer.bind_token(TokenRow(match.id, entry.host, HOST_SEAT), credentials)
        invitation = await self._invitations.issue_invitation(
            header.created.invitation, derive_seed(token), match.id
        )
        return pb.CreateMatchResponse(
            match=header.to_match_info(), host_token=token, invitation=invitation
        )

    async def get_match(self, request: pb.GetMatchRequest, call: Call) -> pb.GetMatchResponse:
        match = await self._auth.authorise_viewer(call, request.match_id, request.invitation)
        header = match.history.head.header
        can_rematch = call.seat and header.state is State.FINISHED
        scope = header.created.invitation
        if call.token:
            invitation = await self._invitations.issue_invitation(scope, call.token_seed, match.id)
        else:
            invitation = scope and normalize_invitation(request.invitation)
        return pb.GetMatchResponse(
            match=header.to_match_info(),
            invitation=invitation,
            seat=call.seat or None,
            rematch=await self._find_rematch(match.id, call) if can_rematch else None,
        )

    async def _find_rematch(self, match_id: str, call: Call) -> MatchInfo | None:
        try:
            rematch = await self._auth.load_match(
                call, match_creation.derive_rematch_id(match_id), fresh=True
            )
        except RpcError as error:
            if error.reason in (ServerReason.MATCH_NOT_FOUND, ServerReason.MATCH_DAMAGED):
                return None
            raise
        return rematch.history.head.header.to_match_info()

    async def join_match(self, request: pb.JoinMatchRequest, call: Call) -> pb.JoinMatchResponse:
        match = await self._auth.authorise_viewer(
            call, request.match_id, request.invitation, fresh=False
        )
        token = validation.validate_or_generate_token("seat_token", request.seat_token)
        name = validation.validate_name("name", request.name, validation.MAX_NAME_LENGTH)
        player = await self._players.find_player_by_key_header(call)
        ticket = await self._creator.take_seat(call, match, token, name, player, request.faction)
        return pb.JoinMatchResponse(ticket=ticket)

    async def leave_match(self, request: pb.LeaveMatchRequest, call: Call) -> pb.LeaveMatchResponse:
        if not call.token:
            raise make_token_required_error("a seat's or the host's")
        key = validation.build_idempotency_key(call, "leave", request.request_id)
        try:
            match = await self._auth.authorise_viewer(call, request.match_id, fresh=False)
        except RpcError as error:
            # The first attempt revoked the token. A retry must still succeed.
            cached_match = self._registry.get_cached_match(call.match_id)
            if (
                error.reason is ServerReason.TOKEN_INVALID
                and cached_match
                and key in cached_match.history.positions_by_request_id
            ):
                return pb.LeaveMatchResponse()
            raise

        def decide_entry(history: History, now: int) -> entries.Entry:
            header = history.head.header
            if call.seat:
                seat = get_occupant(header, call).seat
                if request.seat not in ("", seat):
                    raise make_host_only_error()
            elif request.seat:
                seat = header.get_occupant(request.seat).seat
            else:
                raise make_invalid_request_error(
                    "seat", "seat is required when LeaveMatch is called with a host token."
                )
            check_in_lobby(header)
            return entries.Left(seat, at=now, request=key)

        await match.submit(decide_entry, call, key)
        return pb.LeaveMatchResponse()

    async def add_bot(self, request: pb.AddBotRequest, call: Call) -> pb.AddBotResponse:
        match = await self._auth.authorise_host(call, request.match_id)
        key = validation.build_idempotency_key(call, "bot", request.request_id)

        def decide_entry(history: History, now: int) -> entries.Entry:
            seat = choose_free_seat(history.head.header, request.house_bot.faction)
            self._creator.check_lobby_change_quota(history)
            self._creator.charge_slow_bots(call, [request.house_bot.bot])
            return entries.Joined(
                create_house_bot(seat, request.house_bot.bot), at=now, request=key
            )

        header = (await match.submit(decide_entry, call, key)).header
        return pb.AddBotResponse(match=header.to_match_info(), seat=header.seats[-1].seat)

    async def start_match(self, request: pb.StartMatchRequest, call: Call) -> pb.StartMatchResponse:
        match = await self._auth.authorise_host(call, request.match_id)
        key = validation.build_idempotency_key(call, "start", request.request_id)

        def decide_entry(history: History, now: int) -> entries.Entry:
            check_in_lobby(history.head.header)
            if len(history.head.header.seats) < MIN_PLAYERS:
                raise RpcError(
                    ServerReason.TOO_FEW_PLAYERS, f"A match needs {MIN_PLAYERS} players to start."
                )
            return entries.Started(at=now, request=key)

        return pb.StartMatchResponse(
            match=(await match.submit(decide_entry, call, key)).header.to_match_info()
        )

    async def cancel_match(
        self, request: pb.CancelMatchRequest, call: Call
    ) -> pb.CancelMatchResponse:
        match = await self._auth.authorise_host(call, request.match_id)
        key = validation.build_idempotency_key(call, "cancel", request.request_id)

        def decide_entry(history: History, now: int) -> entries.Entry:
            check_in_lobby(history.head.header)
            return entries.Aborted("cancelled", at=now, request=key)

        return pb.CancelMatchResponse(
            match=(await match.submit(decide_entry, call, key)).header.to_match_info()
        )


def _build_created_entry(
    request: pb.CreateMatchRequest, pack: Pack, host: str, now: int
) -> entries.Created:
    settings = request.settings
    size = match_creation.resolve_table_size(pack, settings.table_size, MAX_PLAYERS)
    return entries.Created(
        at=now,
        pack=pack.digest,
        revision=REVISION,
        rules=rules_for(pack, decode_rule_options(settings.rule_options))._asdict(),
        deck=_build_deck(request, pack),
        table_size=size,
        name=validation.validate_name("name", settings.name, validation.MAX_TITLE_LENGTH),
        host=host,
        invitation=generate_scope() if settings.unlisted else "",
        time_limit=match_creation.parse_time_limit(settings.time_limit)
        if settings.HasField("time_limit")
        else 0,
        bot_pace=validation.parse_duration_ms(
            "bot_pace", settings.bot_pace, 0, _MAX_BOT_PACE_SECONDS
        ),
        start_when_full=settings.start_when_full,
        chosen_deck=request.HasField("shuffle"),
        bots=_build_house_bots(request, pack, size),
    )


def _build_deck(request: pb.CreateMatchRequest, pack: Pack) -> tuple[int, ...]:
    if request.HasField("seed"):
        return tuple(shuffled_deck(pack, Random(request.seed)))
    if request.HasField("deck"):
        return Setup(pack, list(pack.faction_by_id)[:MIN_PLAYERS], list(request.deck.cards)).deck
    return generate_random_deck(pack)


def _build_house_bots(
    request: pb.CreateMatchRequest, pack: Pack, size: int
) -> tuple[entries.Occupant, ...]:
    if len(request.house_bots) > size:
        raise make_invalid_request_error(
            "house_bots",
            f"house_bots must have at most {size} items, got {len(request.house_bots)}.",
        )
    requested_factions = [bot.faction for bot in request.house_bots]
    seats: list[str] = []
    for faction in requested_factions:
        seats.append(
            choose_free_faction(pack, seats if faction else [*seats, *requested_factions], faction)
        )
    return tuple(map(create_house_bot, seats, [bot.bot for bot in request.house_bots], strict=True))


def _get_requested_settings(entry: entries.Created) -> object:
    """Return a comparable form of `entry`, without random fields or those an upgrade can change."""
    return (
        structs.replace(
            entry,
            at=0,
            pack="",
            revision=0,
            deck=(),
            invitation="",
            bots=(),
            account="",
            creator="",
        ),
        entry.deck if entry.chosen_deck else (),
        bool(entry.invitation),
        [occupant.bot for occupant in entry.bots],
    )
