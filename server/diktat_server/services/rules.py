"""`GetRules`: the rules and a pack, as text."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Final

from diktat.v1 import play_pb2 as pb
from diktat_engine.text import describe_rules
from diktat_server.errors import make_invalid_request_error
from diktat_server.hosting.packs import PackRegistry
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc.auth import Auth
from diktat_server.rpc.call import Call

_describe_rules_cached: Final = lru_cache(maxsize=16)(describe_rules)


@dataclass
class RulesService:
    _auth: Auth
    _rates: RateLimiter
    _packs: PackRegistry

    async def get_rules(self, request: pb.GetRulesRequest, call: Call) -> pb.GetRulesResponse:
        if not request.match_id:
            self._rates.charge(call)
            return pb.GetRulesResponse(
                text=_describe_rules_cached(self._packs.get_by_id(request.pack_id))
            )
        match = await self._auth.authorise_viewer(
            call, request.match_id, request.invitation, fresh=False
        )
        if request.pack_id:
            raise make_invalid_request_error(
                "pack_id", "match_id and pack_id are mutually exclusive."
            )
        header = match.history.head.header
        return pb.GetRulesResponse(text=_describe_rules_cached(header.pack, header.rules))
