"""The SDK's exceptions, and their conversion from gRPC errors and refusals."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Final

import grpc
from google.protobuf.message import DecodeError
from google.rpc import status_pb2
from grpc import StatusCode

from diktat.v1 import errors_pb2
from diktat_client.reasons import ErrorReason, get_status_code
from diktat_engine import DiktatError

# The statuses of transport failures, which carry no reason.
_TRANSPORT_FAILURES: Final = frozenset(
    {
        StatusCode.UNAVAILABLE,
        StatusCode.CANCELLED,
        StatusCode.DEADLINE_EXCEEDED,
        StatusCode.INTERNAL,
        StatusCode.UNKNOWN,
    }
)
_CERTIFICATE_ERROR_MARKERS: Final = (
    "CERTIFICATE_VERIFY_FAILED",
    "Hostname Verification Check failed",
)


class ClientError(DiktatError):
    """The base class of failed calls. `str()` gives an English message."""

    def __init__(
        self,
        message: str,
        status: StatusCode,
        reason: ErrorReason = ErrorReason.UNSPECIFIED,
        facts: Mapping[str, str] | None = None,
    ) -> None:
        """Create an error with the given message and attributes."""
        super().__init__(message)
        self.status = status
        """The gRPC status code."""
        self.reason = reason
        """The machine-readable cause. `UNSPECIFIED` for a transport failure."""
        self.facts = dict(facts or {})
        """The values that the message mentions, by name."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.status, self.reason, self.facts)


class Refused(ClientError):
    """The call was rejected, and a retry would be rejected too."""


class Unavailable(ClientError):
    """The server was unreachable or overloaded on every attempt. The call may have been applied."""


def make_closed_error() -> Refused:
    return Refused("The client or its table has been closed.", StatusCode.CANCELLED)


def make_cursor_ahead_error(latest_cursor: int) -> Refused:
    reason = ErrorReason.CURSOR_AHEAD
    message = "The match was restored to an earlier state. Open it again with after=0."
    return Refused(message, get_status_code(reason), reason, {"latest_cursor": str(latest_cursor)})


def make_unavailable_error(
    address: str, cause: str, status: StatusCode = StatusCode.UNAVAILABLE
) -> Unavailable:
    return Unavailable(f"The server at {address} does not answer: {cause}.", status)


def convert_refusal(refusal: errors_pb2.Refusal, status: StatusCode | None = None) -> ClientError:
    """Convert `refusal` to an exception. `status` defaults to that of its reason."""
    enum_value = errors_pb2.ErrorReason.DESCRIPTOR.values_by_number.get(refusal.reason)
    name = enum_value.name.removeprefix("ERROR_REASON_") if enum_value else ""
    reason = ErrorReason.__members__.get(name, ErrorReason.UNSPECIFIED)
    error_type = Unavailable if refusal.retryable else Refused
    return error_type(refusal.message, status or get_status_code(reason), reason, refusal.facts)


def convert_rpc_error(error: grpc.aio.AioRpcError, address: str) -> ClientError:
    """Convert a failed call to `Unavailable` if a retry may succeed, and otherwise to `Refused`."""
    status, details = error.code(), error.details() or ""
    if refusal := _extract_refusal(error):
        return convert_refusal(refusal, status)
    if any(marker in details for marker in _CERTIFICATE_ERROR_MARKERS):
        return Refused(
            f"The certificate of {address} is not for that name, or not from a trusted authority.",
            status,
        )
    if status in _TRANSPORT_FAILURES:
        return make_unavailable_error(address, _describe_failure(details) or status.name, status)
    return Refused(f"The call to {address} failed with {status.name}: {details}", status)


def _extract_refusal(error: grpc.aio.AioRpcError) -> errors_pb2.Refusal | None:
    packed = error.trailing_metadata().get("grpc-status-details-bin")
    refusal = errors_pb2.Refusal()
    if isinstance(packed, bytes):
        with suppress(DecodeError):
            for detail in status_pb2.Status.FromString(packed).details:
                if detail.Unpack(refusal):
                    return refusal
    return None


def _describe_failure(details: str) -> str:
    """Summarize gRPC's error `details` for a failed connection."""
    if "Connection refused" in details:
        return "nothing is listening there"
    if "errors resolving" in details or "DNS resolution failed" in details:
        return "the host name cannot be resolved"
    if "WRONG_VERSION_NUMBER" in details:
        return "the port does not use TLS"
    if details.startswith("failed to connect") and "closed" in details.lower():
        return "it closed the connection, so it may require TLS or be at its connection limit"
    return details.rpartition("last error: ")[2].rstrip(".")
