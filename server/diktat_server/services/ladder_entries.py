"""`EnterLadder` and `LeaveLadder`."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Final

from diktat.v1 import ladder_pb2 as pb
from diktat_server.clock import Clock, to_milliseconds
from diktat_server.config import Config
from diktat_server.errors import RpcError, ServerReason, make_invalid_request_error
from diktat_server.match.header import decode_match_info, encode_duration
from diktat_server.match.identifiers import generate_id
from diktat_server.players.entrant_pool import EntrantPool
from diktat_server.players.entry_stream import EntryStream
from diktat_server.players.house_ratings import INITIAL_RATING
from diktat_server.players.invitations import Invitations
from diktat_server.players.ladders import MAIN_LADDER_ID, LadderDirectory
from diktat_server.players.messages import encode_ladder, encode_standing
from diktat_server.players.token_issuer import TokenIssuer
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc import validation
from diktat_server.rpc.call import Call
from diktat_server.rpc.player_auth import PlayerAuth
from diktat_server.services import match_creation
from diktat_server.services.subscriptions import Subscriptions
from diktat_server.store.base import FIRST_PAGE_KEY, MatchRow, State, Store
from diktat_server.store.ladders import EntrantRow, LadderRow, LadderTables
from diktat_server.store.players import PlayerRow
from diktat_server.store.ratings import RatingTables, StandingRow
from diktat_server.store.results import ResultTables

_CURSOR_PATTERN: Final = re.compile(r"[0-9]{1,18}")
_UNLIMITED_MATCHES: Final = 2**62
_MAX_ROWS: Final = 100_000
_ENTRY_COST: Final = 5  # In calls.


@dataclass
class LadderEntryService:
    _auth: PlayerAuth
    _rates: RateLimiter
    _subscriptions: Subscriptions
    _directory: LadderDirectory
    _pool: EntrantPool
    _issuer: TokenIssuer
    _invitations: Invitations
    _store: Store
    _ladders: LadderTables
    _results: ResultTables
    _ratings: RatingTables
    _config: Config
    _clock: Clock

    async def enter_ladder(self, request: pb.EnterLadderRequest, call: Call) -> EntryStream:
        self._rates.charge(call, _ENTRY_COST)
        player = await self._auth.require_player(call)
        ladder = await self._directory.get_ladder(request.ladder_id)
        request_id = validation.validate_text(
            "request_id", request.request_id, validation.MAX_REQUEST_ID_LENGTH
        )
        if request.after_cursor and not _CURSOR_PATTERN.fullmatch(request.after_cursor):
            raise make_invalid_request_error(
                "after_cursor", "after_cursor must be a cursor from an EnterLadder response."
            )
        max_wait_ms = (
            ladder.max_wait if ladder.id == MAIN_LADDER_ID else 0
        )  # Pairing applies a league's own wait.
        if request.HasField("max_wait"):
            max_wait_ms = match_creation.parse_max_wait(request.max_wait)
        at_once = await self._validate_at_once(request.at_once or 1, call)
        await self._check_may_enter(ladder, player, request_id, request.invitation)

        unsettled_matches = await self._results.list_matches(
            player.id, ladder.id, FIRST_PAGE_KEY, _MAX_ROWS, True
        )
        running = [
            row for row, _, _ in reversed(unsettled_matches) if row and _holds_seat(player, row)
        ]
        standings = await self._ratings.list_ladder_standings(ladder.id, [player.id])
        entered = pb.LadderEntered(
            ladder=encode_ladder(ladder),
            standing=encode_standing(
                standings[0] if standings else StandingRow(ladder.id, player, INITIAL_RATING)
            ),
            heartbeat_interval=encode_duration(to_milliseconds(self._config.heartbeat)),
        )
        entrant = EntrantRow(
            ladder=ladder.id,
            player=player.id,
            request_id=request_id,
            stream=call.session + generate_id(),  # `PlayerTables.end_session` matches the prefix.
            replica=self._pool.replica,
            caller=call.caller if call.anonymous else "",
            at_once=at_once,
            remaining=max((request.max_matches or _UNLIMITED_MATCHES) - len(running), 0),
            max_wait=max_wait_ms,
            waiting_since=self._clock.now(),
        )
        cursor = min(int(request.after_cursor or ladder.paired_at), ladder.paired_at)
        release = self._subscriptions.acquire_slot(call, spectator=False)
        issue_tickets = partial(self._issuer.issue_tickets, self._auth.get_key_holder(call, player))
        stream = await self._pool.add_entrant(issue_tickets, entrant, cursor, release)
        try:
            await self._auth.require_player(
                call
            )  # The key may have been replaced before the entry.
            await stream.enqueue_initial_items(entered, running)
        except BaseException:
            stream.close()
            raise
        return stream

    async def leave_ladder(
        self, request: pb.LeaveLadderRequest, call: Call
    ) -> pb.LeaveLadderResponse:
        self._rates.charge(call)
        player = await self._auth.require_player(call)
        await self._ladders.clear_remaining_matches(
            (await self._directory.get_ladder(request.ladder_id)).id, player.id
        )
        return pb.LeaveLadderResponse()

    async def _validate_at_once(self, at_once: int, call: Call) -> int:
        limits = self._config.limits
        if at_once > limits.player_matches_at_once:
            description = "matches at once"
            raise limits.refusal("player_matches_at_once", ServerReason.QUOTA_SPENT, description)
        if call.anonymous:
            owned_count = len(await self._store.list_owned_match_ids(call.caller))
            used = owned_count + self._pool.count_requested_seats(call.caller) + at_once - 1
            limits.check(
                "anonymous_matches", used, ServerReason.LIMIT_REACHED, "unfinished matches"
            )
        return at_once

    async def _check_may_enter(
        self, ladder: LadderRow, player: PlayerRow, request_id: str, invitation: str
    ) -> None:
        """Raise if `ladder` has ended, or requires an invitation that `player` lacks.

        An entry can be resumed after the ladder's end, to receive its last tickets.
        """
        previous_entry = await self._ladders.find_entrant(ladder.id, player.id)
        is_resuming = (
            previous_entry is not None and request_id and previous_entry.request_id == request_id
        )
        if ladder.has_ended(self._clock.now()) and not is_resuming:
            raise RpcError(ServerReason.LADDER_ENDED, f"The ladder {ladder.id} has ended.")
        is_invited = await self._invitations.is_valid(ladder.invitation, invitation)
        if ladder.invitation and not (is_invited or previous_entry or ladder.is_owned_by(player)):
            message = f"The ladder {ladder.id} needs its invitation."
            raise RpcError(ServerReason.INVITATION_REQUIRED, message)


def _holds_seat(player: PlayerRow, match: MatchRow) -> bool:
    """Return whether `match` is running and `player` has not given up their seat.

    A resigned match counts towards `at_once` until it ends, but not towards `max_matches`.
    """
    seats = [seat for seat in decode_match_info(match).seats if seat.player_id == player.id]
    is_held = any(seat.reclaimable or not seat.house_bot for seat in seats)
    return is_held and match.state is State.RUNNING
