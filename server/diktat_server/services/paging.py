"""Keyset pagination over `(time, id)` sort keys."""

import re
from collections.abc import Sequence
from typing import Final

from diktat_server.errors import RpcError, make_invalid_request_error
from diktat_server.store.base import FIRST_PAGE_KEY

DEFAULT_PAGE_SIZE: Final = 20
MAX_PAGE_SIZE: Final = 100

_TOKEN_PATTERN: Final = re.compile(r"([0-9]{1,18})-([a-z0-9-]{2,32})")


def resolve_page_size(requested_size: int) -> int:
    return min(requested_size or DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE)


def parse_page_token(token: str, default: tuple[int, str] = FIRST_PAGE_KEY) -> tuple[int, str]:
    if not token:
        return default
    if (parts := _TOKEN_PATTERN.fullmatch(token)) is None:
        raise make_page_token_error()
    return int(parts[1]), parts[2]


def build_next_page_token(sort_keys: Sequence[tuple[int, str]], size: int) -> str:
    """Return the token for the page after the first `size` of `sort_keys`, or "" if none follow."""
    return "{}-{}".format(*sort_keys[size - 1]) if len(sort_keys) > size else ""


def make_page_token_error() -> RpcError:
    return make_invalid_request_error(
        "page_token", "page_token must be the next_page_token of an earlier response."
    )
