"""`GetHint` for a running match, and `GetReview` for an ended one."""

from dataclasses import dataclass
from typing import Final

from diktat.v1 import lobby_pb2, play_pb2
from diktat_engine import OMNISCIENT, SPECTATOR, Reason
from diktat_server.errors import RpcError, ServerReason
from diktat_server.hosting.bots.house_bots import Requester
from diktat_server.hosting.bots.match_analyzer import MatchAnalyzer
from diktat_server.match.header import MatchHeader
from diktat_server.match.records import get_final_snapshot
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc.auth import Auth, get_occupant
from diktat_server.rpc.call import Call
from diktat_server.rpc.record_access import RecordAccess
from diktat_server.services.actions import make_held_by_bot_error, require_running_step
from diktat_wire.actions import encode_action

_ENTRIES_PER_CALL: Final = 50


@dataclass
class HintService:
    _auth: Auth
    _access: RecordAccess
    _rates: RateLimiter
    _analyzer: MatchAnalyzer

    async def get_hint(
        self, request: play_pb2.GetHintRequest, call: Call
    ) -> play_pb2.GetHintResponse:
        match = await self._auth.authorise_seat(call, request.match_id)
        self._rates.charge(call)
        await match.refresh()
        head = match.history.head
        step, occupant = require_running_step(head), get_occupant(head.header, call)
        _check_hint_allowed(head.header, occupant.seat)
        if occupant.bot:
            raise make_held_by_bot_error(occupant)
        if (prompt_id := step.get_prompt_id(occupant.seat)) is None:
            waiting = ", ".join(step.waiting)
            message = f"You owe no choice: the game is waiting for {waiting}."
            raise RpcError(Reason.NOT_YOUR_CHOICE, message, waiting=waiting)
        self._rates.charge_hint(call)
        requester = Requester.from_caller(call.caller, call.account)
        hint = await self._analyzer.get_hint(match.history, occupant.seat, requester)
        response = play_pb2.GetHintResponse(
            prompt_id=prompt_id, action=encode_action(hint.action), odds=hint.odds
        )
        for language, text in hint.reason:
            response.reason.add(language=language, text=text)
        return response

    async def get_review(
        self, request: lobby_pb2.GetReviewRequest, call: Call
    ) -> lobby_pb2.GetReviewResponse:
        match = await self._access.get_match(call, request.match_id, request.invitation)
        snapshot = get_final_snapshot(match.history)
        viewer = OMNISCIENT if request.everything else SPECTATOR
        if request.HasField("seat"):
            viewer = snapshot.header.get_occupant(request.seat).seat
        self._rates.charge(call, 1 + snapshot.length // _ENTRIES_PER_CALL)
        requester = Requester.from_caller(call.caller, call.account)
        review, cursors = await self._analyzer.get_review(
            match.history, requester, lambda: self._rates.charge_review(call)
        )
        response = lobby_pb2.GetReviewResponse()
        for cursor, win_probabilities in zip(cursors[viewer], review.odds, strict=True):
            response.points.add(cursor=cursor, odds=win_probabilities)
        for move in review.costly_moves:
            response.costly_moves.add(
                number=move.number,
                seat=move.seat,
                action=encode_action(move.action),
                better=encode_action(move.better),
                cost=move.cost,
            )
        return response


def _check_hint_allowed(header: MatchHeader, seat: str) -> None:
    """Raise HINT_NOT_ALLOWED unless the match is unrated and all other seats are house bots.

    A reclaimable seat counts as a player.
    """
    others = [other for other in header.seats if other.seat != seat]
    if header.created.ladder or any(not other.bot or other.reclaimable for other in others):
        message = "Hints are only for an unrated match against house bots alone."
        raise RpcError(ServerReason.HINT_NOT_ALLOWED, message)
