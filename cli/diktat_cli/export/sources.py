"""Reads finished matches one at a time, from a store or through a server's API."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Final

from diktat.v1 import admin_pb2, lobby_pb2
from diktat_cli.export.directory import ExportDirectory
from diktat_client import Client, ErrorReason, MatchInfo, MatchResult, MatchState, Record, Refused

if TYPE_CHECKING:
    from diktat_server import StoredMatch

_PAGE_SIZE: Final = 100
_UNREADABLE_REASONS: Final = (
    ErrorReason.MATCH_NOT_FOUND,
    ErrorReason.MATCH_DAMAGED,
    ErrorReason.INTERNAL,
)


@dataclass(frozen=True)
class ExportRequest:
    player: str
    ladder: str
    pack: str
    since: datetime | None
    before: datetime | None
    talk: bool
    whispers: bool

    def matches_pack_and_dates(self, match: MatchInfo) -> bool:
        """Apply `pack`, `since` and `before` to `match`, as `ListMatches` does."""
        created = match.create_time
        return (
            self.pack in ("", match.pack_id)
            and not (created and self.since and created < self.since)
            and not (created and self.before and created >= self.before)
        )


def export_from_store(
    store: str,
    request: ExportRequest,
    directory: ExportDirectory,
    on_unreadable: Callable[[str, str], None],
) -> None:
    from diktat_server import export_matches  # Imported lazily: it is slow to load.

    def add_match(stored: StoredMatch) -> None:
        match, result = MatchInfo.from_message(stored.info), MatchResult.from_message(stored.result)
        if request.matches_pack_and_dates(match):
            directory.add_match(match, Record(stored.record.text, stored.record.pack_toml), result)

    def skip_match(match_id: str) -> None:
        on_unreadable(match_id, "Its log is damaged, or from a newer version.")

    export_matches(
        store,
        add_match,
        skip_match,
        talk=request.talk,
        whispers=request.whispers,
        player=request.player,
        ladder=request.ladder,
    )


def export_from_server(
    client: Client,
    admin_token: str,
    request: ExportRequest,
    directory: ExportDirectory,
    on_unreadable: Callable[[str, str], None],
) -> int:
    """Export the listed matches, and return how many were skipped as a private league's.

    With `request.ladder`, a private record raises `Refused` instead.
    """
    private_count = 0
    for match in _iter_listed_matches(client, request):
        try:
            record = _fetch_record(client, admin_token, match, request)
            directory.add_match(match, record, client.get_result(match))
        except Refused as error:
            if error.reason is ErrorReason.MEMBERS_ONLY and not request.ladder:
                private_count += 1
            elif error.reason in _UNREADABLE_REASONS:
                on_unreadable(match.id, str(error))
            else:
                raise
    return private_count


def _iter_listed_matches(client: Client, filters: ExportRequest) -> Iterator[MatchInfo]:
    """Yield matches page by page, since `list_matches` would hold them all in memory."""
    request = lobby_pb2.ListMatchesRequest(
        state=MatchState.FINISHED.value,
        page_size=_PAGE_SIZE,
        player=filters.player,
        ladder_id=filters.ladder,
        pack_id=filters.pack,
    )
    if filters.since is not None:
        request.created_after.FromDatetime(filters.since)
    if filters.before is not None:
        request.created_before.FromDatetime(filters.before)
    while True:
        page = client.call(request, lobby_pb2.ListMatchesResponse)
        yield from map(MatchInfo.from_message, page.matches)
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token


def _fetch_record(
    client: Client, admin_token: str, match: MatchInfo, request: ExportRequest
) -> Record:
    """Fetch the record of `match`. `admin_token` is sent only for whispers or a private record."""
    if not request.whispers:
        try:
            return client.get_record(match, names=True, talk=request.talk)
        except Refused as error:
            if error.reason is not ErrorReason.MEMBERS_ONLY or not admin_token:
                raise
    message = admin_pb2.ExportRecordRequest(
        match_id=match.id, with_names=True, with_talk=request.talk, with_whispers=request.whispers
    )
    record = client.call(message, admin_pb2.ExportRecordResponse, token=admin_token).record
    return Record(record.text, record.pack_toml)
