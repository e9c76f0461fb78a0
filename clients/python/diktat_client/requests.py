"""Helpers that build requests: secrets, time values and pagination."""

import math
import secrets
from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any, Final

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from diktat_client.connection import ServerConnection

MAX_PAGE_SIZE: Final = 100


def generate_token() -> str:
    return secrets.token_urlsafe(32)


def generate_key() -> str:
    """Return a player key in hex: a leading `-` would be parsed as a command-line flag."""
    return secrets.token_hex(24)


def generate_request_id() -> str:
    return secrets.token_urlsafe(12)


def to_duration(seconds: float | None) -> Duration | None:
    if seconds is None:
        return None
    return Duration(seconds=int(seconds), nanos=int(math.fmod(seconds, 1) * 1e9))


def to_timestamp(time: datetime | None) -> Timestamp | None:
    """Convert `time` to a `Timestamp`. A naive `time` is local time."""
    if time is None:
        return None
    message = Timestamp()
    message.FromDatetime(time if time.tzinfo else time.astimezone())
    return message


async def fetch_pages[Response: Message](
    connection: ServerConnection,
    request: Any,
    response: type[Response],
    field_name: str,
    limit: int | None,
) -> AsyncIterator[Response]:
    """Yield each page, truncating its field `field_name` to `limit` items in total.

    A short page is not necessarily the last.
    """
    remaining_count = math.inf if limit is None else limit
    request.page_size = int(max(min(remaining_count, MAX_PAGE_SIZE), 1))
    while True:
        page: Any = await connection.call(request, response)
        page_items = getattr(page, field_name)
        del page_items[int(max(min(remaining_count, len(page_items)), 0)) :]
        remaining_count -= len(page_items)
        yield page
        if remaining_count <= 0 or not page.next_page_token:
            return
        request.page_token = page.next_page_token
        request.page_size = MAX_PAGE_SIZE
