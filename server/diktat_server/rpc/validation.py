"""Validates request fields against the fixed, non-configurable limits."""

import re
import secrets
from collections.abc import Iterable
from typing import Final

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from diktat.v1 import effects_pb2
from diktat_engine import DiktatError
from diktat_engine.model.talk import MAX_TALK_CHARACTERS, validate_line, validate_translations
from diktat_engine.packs import Translation
from diktat_server.errors import make_invalid_request_error
from diktat_server.rpc.call import Call
from diktat_server.text import has_visible_character

MAX_NAME_LENGTH: Final = 40
MAX_TITLE_LENGTH: Final = 80
MAX_TALK_LENGTH: Final = MAX_TALK_CHARACTERS
MAX_REQUEST_ID_LENGTH: Final = 64

_TOKEN_PATTERN: Final = re.compile(r"[A-Za-z0-9_-]{32,256}")


def validate_text(field: str, value: str, max_length: int) -> str:
    """Return `value` as one line of at most `max_length` characters with no control character."""
    try:
        return validate_line(field, value, max_length)
    except DiktatError as error:
        raise make_invalid_request_error(field, str(error)) from None


def parse_translations(
    field: str, values: Iterable[effects_pb2.Translation]
) -> tuple[Translation, ...]:
    try:
        return validate_translations(
            [(translation.language, translation.text) for translation in values]
        )
    except DiktatError as error:
        raise make_invalid_request_error(field, str(error)) from None


def validate_name(field: str, value: str, max_length: int) -> str:
    """Apply `validate_text`, and require a visible character unless the result is empty."""
    value = validate_text(field, value, max_length)
    if value and not has_visible_character(value):
        raise make_invalid_request_error(
            field, f"{field} must have a visible character, got only invisible ones."
        )
    return value


def validate_player_name(value: str) -> str:
    if not (value := validate_name("name", value, MAX_NAME_LENGTH)):
        raise make_invalid_request_error("name", "name is required.")
    return value


def parse_timestamp_ms(field: str, value: Timestamp) -> int:
    if not 0 <= value.seconds < 10**11:
        raise make_invalid_request_error(
            field, f"{field} must be in [0, 10^11) seconds since 1970, got {value.seconds}."
        )
    return value.seconds * 1000 + value.nanos // 1_000_000


def validate_or_generate_token(field: str, value: str) -> str:
    """Return the client-supplied token `value` if it is valid, or a new token if it is empty."""
    if value and not _TOKEN_PATTERN.fullmatch(value):
        raise make_invalid_request_error(
            field, f"{field} must be 32 to 256 random letters, digits, '-' and '_'."
        )
    return value or secrets.token_urlsafe(32)


def build_idempotency_key(call: Call, verb: str, request_id: str) -> str:
    """Return the key that identifies retries of this request, or "" if `request_id` is empty."""
    call.request_id = request_id
    if len(request_id) > MAX_REQUEST_ID_LENGTH:
        raise make_invalid_request_error(
            "request_id",
            f"request_id must have at most {MAX_REQUEST_ID_LENGTH} characters, "
            f"got {len(request_id):,}.",
        )
    return f"{verb}:{call.token[:12]}:{request_id}" if request_id else ""


def parse_duration_ms(field: str, value: Duration, min_seconds: int, max_seconds: int) -> int:
    milliseconds = value.seconds * 1000 + value.nanos // 1_000_000
    if not min_seconds * 1000 <= milliseconds <= max_seconds * 1000:
        raise make_invalid_request_error(
            field,
            f"{field} must be from {min_seconds} to {max_seconds:,} seconds, "
            f"got {milliseconds / 1000:,.10g}.",
        )
    return milliseconds
