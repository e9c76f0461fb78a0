"""Authorises admin calls. It logs every success, and every failure within the rate limit."""

from contextlib import suppress
from dataclasses import dataclass

from diktat_server.errors import RpcError, sanitize_text
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc.auth import parse_match_id
from diktat_server.rpc.call import Call
from diktat_server.rpc.callers import Callers
from diktat_server.telemetry.logs import Log


@dataclass
class AdminAuth:
    _callers: Callers
    _rate_limiter: RateLimiter
    _log: Log

    def authorise(self, call: Call, match_id: str = "") -> None:
        with suppress(RpcError):
            parse_match_id(call, match_id)
        fields = {**call.get_log_fields(), "caller": sanitize_text(call.caller)}
        try:
            self._callers.check_admin(call)
        except RpcError:
            self._rate_limiter.charge(call, cost=100)
            self._log.warning("admin call refused", **fields)
            raise
        # Logged as a warning, so that only the `error` level hides it.
        self._log.warning("admin call", **fields)
