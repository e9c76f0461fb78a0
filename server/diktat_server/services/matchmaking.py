"""`JoinQueue` and `Rematch`, which create matches that have no host.

Each match is an ordinary lobby that starts when it is full. House bots fill it when any player's
wait expires. It therefore survives restarts and works across replicas.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final
from weakref import WeakValueDictionary

from msgspec import structs

from diktat.v1 import lobby_pb2 as pb
from diktat_engine import REVISION
from diktat_engine.packs import Pack
from diktat_server.clock import Clock
from diktat_server.errors import RpcError, ServerReason
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.hosting.matches.queue_presence import QueuePresence
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.hosting.packs import PackRegistry
from diktat_server.match import entries
from diktat_server.match.header import decode_match_info
from diktat_server.match.history import History
from diktat_server.match.identifiers import generate_id, generate_random_deck, hash_secret
from diktat_server.match.records import get_final_snapshot
from diktat_server.match.seating import create_filler_bot
from diktat_server.players.invitations import generate_scope
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc import validation
from diktat_server.rpc.auth import Auth, get_occupant
from diktat_server.rpc.call import Call
from diktat_server.rpc.player_auth import PlayerAuth
from diktat_server.services import match_creation
from diktat_server.services.match_creation import MatchCreator
from diktat_server.store.base import Conflict, State, Store
from diktat_server.store.players import PlayerRow
from diktat_server.store.queues import list_queue_lobbies

_DEFAULT_TABLE_SIZE: Final = 4
_DEFAULT_TIME_LIMIT_MS: Final = 60_000
_DEFAULT_MAX_WAIT_MS: Final = 30_000
_REMATCH_WAIT_MS: Final = 120_000

_MAX_JOIN_ATTEMPTS: Final = 8
_RETRYABLE_REASONS: Final = (
    ServerReason.MATCH_FULL,
    ServerReason.ALREADY_STARTED,
    ServerReason.MATCH_NOT_FOUND,
    ServerReason.MATCH_DAMAGED,
    ServerReason.QUOTA_SPENT,
)


@dataclass
class MatchmakingService:
    _auth: Auth
    _players: PlayerAuth
    _rates: RateLimiter
    _registry: MatchRegistry
    _creator: MatchCreator
    _store: Store
    _packs: PackRegistry
    _clock: Clock
    _presence: QueuePresence
    # One lock per queue, so that concurrent callers do not race for the same seats.
    _locks: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    async def join_queue(self, request: pb.JoinQueueRequest, call: Call) -> pb.JoinQueueResponse:
        self._creator.authorise_creation(call)
        token = validation.validate_or_generate_token("seat_token", request.seat_token)
        name = validation.validate_name("name", request.name, validation.MAX_NAME_LENGTH)
        pack = self._packs.get_by_id(request.pack_id)
        size = match_creation.resolve_table_size(pack, request.table_size, _DEFAULT_TABLE_SIZE)
        time_limit_ms, max_wait_ms = _DEFAULT_TIME_LIMIT_MS, _DEFAULT_MAX_WAIT_MS
        if request.HasField("time_limit"):
            time_limit_ms = match_creation.parse_time_limit(request.time_limit)
        if request.HasField("max_wait"):
            max_wait_ms = match_creation.parse_max_wait(request.max_wait)
        registered_player = await self._players.find_player_by_key_header(call)
        queue = f"{pack.digest}/{size}/{time_limit_ms}"
        async with self._locks.setdefault(queue, asyncio.Lock()):
            for _ in range(_MAX_JOIN_ATTEMPTS):
                match = None
                try:
                    match = await self._get_queue_lobby(
                        call,
                        hash_secret(token),
                        registered_player,
                        queue,
                        pack,
                        size,
                        time_limit_ms,
                    )
                    ticket = await self._creator.take_seat(
                        call,
                        match,
                        token,
                        name,
                        registered_player,
                        wait_ms=max_wait_ms,
                        queued=True,
                    )
                    return pb.JoinQueueResponse(ticket=ticket)
                except Conflict:
                    continue
                except RpcError as error:
                    if error.reason not in _RETRYABLE_REASONS:
                        raise
                    if match is not None and error.reason is ServerReason.QUOTA_SPENT:
                        await _close_lobby(match, call)
        message = f"Other callers took the free seat in all {_MAX_JOIN_ATTEMPTS} attempts. Retry."
        raise RpcError(
            ServerReason.OVERLOADED, message, limit="queue_tries", value=_MAX_JOIN_ATTEMPTS
        )

    async def rematch(self, request: pb.RematchRequest, call: Call) -> pb.RematchResponse:
        previous_match = await self._auth.authorise_seat(call, request.match_id)
        self._rates.charge(call)
        token = validation.validate_or_generate_token("seat_token", request.seat_token)
        snapshot = get_final_snapshot(
            (await self._registry.get_match(previous_match.id, fresh=True)).history
        )
        player = get_occupant(snapshot.header, call)
        registered_player = await self._players.find_seat_player(player)
        match_id = match_creation.derive_rematch_id(previous_match.id)
        try:
            match = await self._registry.get_match(match_id)
        except RpcError as error:
            if error.reason is not ServerReason.MATCH_NOT_FOUND:
                raise
            entry = structs.replace(
                snapshot.header.created,
                at=self._clock.now(),
                revision=REVISION,
                deck=generate_random_deck(snapshot.header.pack),
                table_size=len(snapshot.header.seats),
                host="",
                host_player="",
                ladder="",
                invitation=generate_scope(),
                start_when_full=True,
                chosen_deck=False,
                bots=tuple(occupant for occupant in snapshot.header.seats if not occupant.token),
                kept_seats=tuple(occupant.seat for occupant in snapshot.header.seats),
            )
            with suppress(Conflict):
                await self._creator.create(call, match_id, entry, snapshot.header.pack)
            match = await self._registry.get_match(match_id)
        ticket = await self._creator.take_seat(
            call,
            match,
            token,
            player.name,
            registered_player,
            player.seat,
            _REMATCH_WAIT_MS,
            credentials=call.grant.credentials if call.grant else None,
        )
        return pb.RematchResponse(ticket=ticket)

    async def _get_queue_lobby(
        self,
        call: Call,
        ticket: str,
        player: PlayerRow | None,
        queue: str,
        pack: Pack,
        size: int,
        time_limit_ms: int,
    ) -> LiveMatch:
        """Return the match of `ticket`, else the oldest lobby without `player`, else a new one."""
        if match_id := await self._store.find_ticket_match(ticket):
            call.match_id = match_id
            return await self._registry.get_match(match_id, fresh=True)
        lobbies = await list_queue_lobbies(self._store, queue)
        for index, row in enumerate(lobbies.rows):
            # The oldest is always loaded: it may hold a seat that this player has abandoned.
            if (
                index
                and player
                and any(s.player_id == player.id for s in decode_match_info(row).seats)
            ):
                continue
            call.match_id = row.id
            match = await self._registry.get_match(row.id, fresh=True)
            await self._presence.free_seats_before_join(match)
            header = match.history.head.header
            if header.find_occupant_by_token(ticket) or not match_creation.has_player(
                header, player
            ):
                return match
        call.match_id = generate_id()
        entry = entries.Created(
            at=self._clock.now(),
            pack=pack.digest,
            revision=REVISION,
            rules=pack.rules._asdict(),
            deck=generate_random_deck(pack),
            table_size=size,
            time_limit=time_limit_ms,
            start_when_full=True,
        )
        return await self._creator.create(call, call.match_id, entry, pack, lobbies.unused_key)


async def _close_lobby(match: LiveMatch, call: Call) -> None:
    """Fill a lobby with house bots, or abort it if it has no player."""

    def decide_entry(history: History, now: int) -> entries.Entry | None:
        header = history.head.header
        if header.state is not State.LOBBY:
            return None
        if not any(occupant.token for occupant in header.seats):
            return entries.Aborted("abandoned", at=now)
        return entries.Joined(create_filler_bot(header), at=now)

    while (await match.submit(decide_entry, call)).header.state is State.LOBBY:
        pass
