"""Connect error responses whose details are readable as plain JSON."""

from functools import lru_cache
from typing import Final

from connectrpc.errors import ErrorDetail
from google.protobuf import any_pb2
from google.protobuf.json_format import MessageToDict
from protobuf import message_from_json_value
from protobuf.wkt import Any, Struct
from starlette.responses import JSONResponse

from diktat_engine import Reason
from diktat_server.errors import RpcError, ServerReason
from diktat_server.rpc.status import build_error_details

_UNARY_TYPES: Final = ("application/json", "application/proto")
_STREAM_TYPES: Final = ("application/connect+json", "application/connect+proto")


class _ReadableDetail(ErrorDetail):
    """An error detail with a JSON `debug` field.

    connectrpc builds that field from `value()`, which must return a message of its own protobuf
    library.
    """

    def __init__(self, packed: any_pb2.Any) -> None:
        super().__init__(Any(type_url=packed.type_url, value=packed.value))
        fields = {name: value for name, value in MessageToDict(packed).items() if name != "@type"}
        self._fields = message_from_json_value(Struct, fields)

    def value(self, *_: object) -> Struct:  # type: ignore[override]
        return self._fields


def get_readable_details(error: RpcError) -> tuple[ErrorDetail, ...]:
    return _build_details(error.reason, str(error), tuple(error.facts.items()))


@lru_cache(maxsize=16)
def _build_details(
    reason: ServerReason | Reason, message: str, facts: tuple[tuple[str, str], ...]
) -> tuple[ErrorDetail, ...]:
    """Build the error details. They are cached: an outage fails thousands of calls identically."""
    return tuple(
        map(_ReadableDetail, build_error_details(RpcError(reason, message, **dict(facts))))
    )


def check_content_type(content_type: str, is_streaming: bool) -> JSONResponse | None:
    """Return a 415 that explains a wrong `content_type`, or `None`. connectrpc's has no body."""
    accepted = _STREAM_TYPES if is_streaming else _UNARY_TYPES
    media_type = content_type.partition(";")[0].strip().lower()
    if media_type in accepted or media_type.startswith("application/grpc-web"):
        return None
    message = f"Send this call with content-type: {' or '.join(accepted)}."
    if is_streaming:
        message += (
            " It is a stream, so the request and each response come after a flag byte and a"
            " 4-byte big-endian length. To follow a match in plain JSON, call PlayService/Poll."
        )
    body = {"code": "invalid_argument", "message": message}
    return JSONResponse(body, 415, {"accept-post": ", ".join(accepted)})
