"""Copies a SQLite store into PostgreSQL, as `diktat migrate` does."""

from contextlib import ExitStack
from typing import NamedTuple

from diktat_server.store.base import State
from diktat_server.store.sqlite.file import lock_store, open_read_only
from diktat_server.store.sqlite.upgraded_copy import open_upgraded_copy


class TransferCounts(NamedTuple):
    matches: dict[State, int]
    entries: int


def transfer_store(path: str, url: str) -> TransferCounts | None:
    """Copy the store at `path` to `url`. Return `None` if it was copied already.

    Raises `StartupError`, in which case nothing was copied.
    """
    from diktat_server.store.postgres.bulk_copy import copy_store
    from diktat_server.store.postgres.url import parse_url

    parsed_url = parse_url(url)
    with open_read_only(path), ExitStack() as stack:
        stack.callback(lock_store(path, "Stop it first.").release)
        # Migrations change data as well as tables, so an older store is migrated first.
        source = stack.enter_context(open_read_only(stack.enter_context(open_upgraded_copy(path))))
        source.text_factory = _decode_text
        counts = copy_store(source, parsed_url)
    return TransferCounts(*counts) if counts else None


def _decode_text(stored: bytes) -> str:
    """Decode `stored`, escaping bytes that PostgreSQL text rejects.

    A damaged entry stays invalid JSON.
    """
    return stored.decode(errors="backslashreplace").replace("\0", r"\x00")
