"""Converts an `RpcError` to a gRPC status code and error details, for both transports."""

from google.protobuf.any_pb2 import Any
from google.rpc.error_details_pb2 import ErrorInfo
from grpc import StatusCode

from diktat.v1 import errors_pb2
from diktat_engine import Reason
from diktat_server.errors import RpcError, ServerReason
from diktat_wire.statuses import get_status_name


def get_status_code(reason: ServerReason | Reason) -> StatusCode:
    return StatusCode[get_status_name(reason.name)]


def build_refusal(error: RpcError) -> errors_pb2.Refusal:
    return errors_pb2.Refusal(
        reason=errors_pb2.ErrorReason.Value(f"ERROR_REASON_{error.reason.name}"),
        message=str(error),
        facts=error.facts,
        retryable=get_status_code(error.reason)
        in (StatusCode.RESOURCE_EXHAUSTED, StatusCode.UNAVAILABLE),
    )


def build_error_details(error: RpcError) -> list[Any]:
    """Return the status details for `error`: a `google.rpc.ErrorInfo`, then a `Refusal`."""
    reason = f"ERROR_REASON_{error.reason.name}"
    details = [Any(), Any()]
    details[0].Pack(ErrorInfo(reason=reason, domain="diktat", metadata=error.facts))
    details[1].Pack(build_refusal(error))
    return details
