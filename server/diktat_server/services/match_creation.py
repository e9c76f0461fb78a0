"""Match creation and seating, shared by lobbies, the queue and rematches."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

from google.protobuf.duration_pb2 import Duration
from msgspec.structs import replace

from diktat.v1.lobby_pb2 import Ticket
from diktat_engine import MAX_PLAYERS, MIN_PLAYERS
from diktat_engine.packs import Pack
from diktat_server.config import DAY
from diktat_server.errors import RpcError, ServerReason
from diktat_server.hosting.matches.capacity import Capacity
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.hosting.matches.match_telemetry import MatchTelemetry
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.hosting.matches.repository import MatchOwner
from diktat_server.limits import Limits
from diktat_server.match.entries import Created, Entry, Joined, Occupant
from diktat_server.match.header import MatchHeader
from diktat_server.match.history import History
from diktat_server.match.identifiers import derive_account_id, generate_id, hash_secret
from diktat_server.match.seating import choose_free_seat, is_slow_bot
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.players.token_cache import TokenCache
from diktat_server.players.token_issuer import TokenIssuer
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc import validation
from diktat_server.rpc.call import Call
from diktat_server.rpc.callers import Callers
from diktat_server.store.base import State
from diktat_server.store.players import PlayerRow
from diktat_server.store.results import ResultTables
from diktat_server.store.tokens import Credentials, TokenRow

_MAX_TIME_LIMIT_SECONDS: Final = 30 * DAY
_MAX_WAIT_SECONDS: Final = 600


def derive_match_id(host_token: str, request_id: str) -> str:
    return generate_id("match", host_token, request_id)


def derive_rematch_id(match_id: str) -> str:
    return generate_id("rematch", match_id)


def resolve_table_size(pack: Pack, requested_size: int, default: int) -> int:
    max_size = min(MAX_PLAYERS, len(pack.factions))
    size = requested_size or min(default, max_size)
    if not MIN_PLAYERS <= size <= max_size:
        message = f"A match of {pack.id} has {MIN_PLAYERS} to {max_size} seats, not {size}."
        raise RpcError(ServerReason.INVALID_SETUP, message)
    return size


def parse_time_limit(value: Duration) -> int:
    return validation.parse_duration_ms("time_limit", value, 1, _MAX_TIME_LIMIT_SECONDS)


def parse_max_wait(value: Duration) -> int:
    return validation.parse_duration_ms("max_wait", value, 0, _MAX_WAIT_SECONDS)


def has_player(header: MatchHeader, player: PlayerRow | None) -> bool:
    """Return whether `player` has a seat in the match. `None` stands for an anonymous player."""
    return player is not None and any(seat.player == player.id for seat in header.seats)


@dataclass
class MatchCreator:
    _registry: MatchRegistry
    _callers: Callers
    _rates: RateLimiter
    _limits: Limits
    _capacity: Capacity
    _results: ResultTables
    _telemetry: MatchTelemetry
    _issuer: TokenIssuer
    _tokens: TokenCache

    def authorise_creation(self, call: Call) -> None:
        """Charge `call` and check that it may create a match. Call it before validation."""
        self._rates.charge(call)
        self._callers.check_may_create(call)

    async def create(
        self, call: Call, match_id: str, entry: Created, pack: Pack, queue: str | None = None
    ) -> LiveMatch:
        self._callers.check_may_create(call)
        self.charge_slow_bots(call, [occupant.bot for occupant in entry.bots])
        self._rates.charge_match(call)
        self._capacity.check_new_match()
        creator = "" if call.anonymous else derive_account_id(call.caller)
        entry = replace(entry, account=call.account, creator=creator)
        initial_snapshot = MatchSnapshot.from_created_entry(match_id, entry, pack)
        return await self._registry.create_match(
            initial_snapshot,
            MatchOwner(call.caller, call.anonymous),
            queue,
            lambda: self._telemetry.record_creation(initial_snapshot, call),
        )

    def charge_slow_bots(self, call: Call, bots: Iterable[str]) -> None:
        if any(map(is_slow_bot, bots)):
            self._rates.charge_slow_bot(call)

    def check_lobby_change_quota(self, history: History) -> None:
        change_count, description = history.head.length - 1, "seats taken and freed in this lobby"
        self._limits.check("lobby_changes", change_count, ServerReason.QUOTA_SPENT, description)

    async def take_seat(
        self,
        call: Call,
        match: LiveMatch,
        token: str,
        name: str,
        player: PlayerRow | None,
        faction: str = "",
        wait_ms: int | None = None,
        queued: bool = False,
        credentials: Credentials | None = None,
    ) -> Ticket:
        """Seat the holder of `token`, which is also the idempotency key, and return its ticket.

        A registered `player` overrides `name`. Their token is revoked with `credentials`, by
        default the call's key and session.
        """
        token_hash = hash_secret(token)
        request = f"join:{token_hash}"
        if player is not None:
            await self._add_pending_result(match, player)

        def decide_entry(history: History, now: int) -> Entry:
            header = history.head.header
            if token_hash == header.created.host:
                message = "seat_token must differ from the host token."
                raise RpcError(ServerReason.TOKEN_IN_USE, message)
            if queued and has_player(header, player):  # Another server seated them meanwhile.
                raise RpcError(ServerReason.MATCH_FULL, "This player already has a seat here.")
            seat = choose_free_seat(header, faction)
            self.check_lobby_change_quota(history)
            occupant = Occupant(
                seat,
                name or header.pack.faction_by_id[seat].name,
                token_hash,
                wait_until=None if wait_ms is None else now + wait_ms,
            )
            if player is not None:
                occupant = replace(occupant, name=player.name, player=player.id)
            return Joined(occupant, queued, at=now, request=request)

        header = (await match.submit(decide_entry, call, request)).header
        occupant = match.history.head.header.find_occupant_by_token(token_hash)
        if occupant is not None and player is not None and occupant.player == player.id:
            credentials = credentials or Credentials(player.id, call.player_key, call.session)
            await self._issuer.bind_token(
                TokenRow(match.id, token_hash, occupant.seat), credentials
            )
        if occupant is None or (
            occupant.player
            and not await self._tokens.get_grant(match.id, token_hash, occupant.player)
        ):
            message = "seat_token has been revoked, or its player has left. Use a new token."
            raise RpcError(ServerReason.TOKEN_IN_USE, message)
        if queued:
            match.presence.record_call(occupant.seat)
        return Ticket(match=header.to_match_info(), seat=occupant.seat, seat_token=token)

    async def _add_pending_result(self, match: LiveMatch, player: PlayerRow) -> None:
        """Index `match` under `player` before the join, so that a crash leaves no unlisted seat."""
        header = match.history.head.header
        if header.state is State.LOBBY:
            listed = not header.created.invitation
            await self._results.add_pending_result(match.id, header.created.at, listed, player.id)
