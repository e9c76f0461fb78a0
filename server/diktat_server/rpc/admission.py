"""Identifies and throttles callers before a handler runs, and converts its exceptions."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from diktat_engine import Refusal, SetupError
from diktat_server.errors import RpcError, ServerReason, make_shutting_down_error
from diktat_server.players.address_bans import AddressBans
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc.call import Call
from diktat_server.rpc.callers import Callers
from diktat_server.rpc.usage import Usage
from diktat_server.store.base import Conflict, StoreError
from diktat_server.telemetry.logs import Log, get_exception_fields
from diktat_server.telemetry.metrics import Metrics


@dataclass
class Admission:
    _is_stopping: Callable[[], bool]
    _callers: Callers
    _bans: AddressBans
    _rate_limiter: RateLimiter
    _usage: Usage
    _metrics: Metrics
    _log: Log

    def admit(self, call: Call) -> None:
        """Identify the caller.

        Raises `RpcError` if the server is stopping or the address is banned.
        """
        if self._is_stopping():
            raise make_shutting_down_error()
        call.address = self._callers.identify(call)
        self.admit_request(call)

    def admit_request(self, call: Call) -> None:
        """Count a call or a stream request in the usage statistics, and check the address bans."""
        self._usage.requests[call.caller] += 1
        if self._bans.networks and not self._callers.is_admin(call):
            self._bans.check_caller(call.address)

    async def smooth_burst(self, call: Call) -> None:
        """Delay an anonymous caller's call or stream request if it is part of a burst."""
        if seconds := self._rate_limiter.get_smoothing_delay(call):
            await asyncio.sleep(seconds)

    async def throttle_request(self, metadata: Mapping[str, str], peer: str) -> None:
        """Throttle a request that has no endpoint: static files, health or reflection."""
        call = Call("", metadata, peer)
        self._callers.identify(call)
        if seconds := self._rate_limiter.reserve_delay(call, "other"):
            await asyncio.sleep(seconds)

    def record_failure(self, error: Exception, call: Call) -> RpcError:
        """Count and log `error`, and return the `RpcError` to send, with its delay set."""
        rpc_error = self.convert_error(error, call)
        reason = rpc_error.reason.name.lower()
        self._metrics.refusals[reason].inc()
        if counter := self._metrics.limit_refusals.get(rpc_error.facts.get("limit", "")):
            counter.inc()
            self._usage.refused[call.caller] += 1
        if isinstance(rpc_error.reason, ServerReason):  # The rules' reasons reveal secrets.
            self._log.debug("call refused", **call.get_log_fields(), reason=reason)
        rpc_error.delay_seconds = self._rate_limiter.reserve_delay(call, "refusals")
        return rpc_error

    def convert_error(self, error: Exception, call: Call) -> RpcError:
        """Return a new `RpcError` for `error`, since several calls may share one exception.

        An unexpected exception is logged, and its message is not sent.
        """
        if isinstance(error, RpcError | Refusal):
            return RpcError(error.reason, str(error), **error.facts)
        if isinstance(error, SetupError):
            return RpcError(ServerReason.INVALID_SETUP, str(error))
        if isinstance(error, StoreError | Conflict):
            message = "The store is unavailable. Retry, with the same request id."
            return RpcError(ServerReason.STORE_UNAVAILABLE, message)
        self._log.error("a call failed", **call.get_log_fields(), **get_exception_fields(error))
        message = "The server failed on this call, and has logged the error. Tell its operator."
        return RpcError(ServerReason.INTERNAL, message)
