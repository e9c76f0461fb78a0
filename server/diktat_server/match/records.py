"""Builds the record of an ended match. Names, talk and the finishing order are comments."""

from collections.abc import Generator

from diktat.v1.lobby_pb2 import MatchRecord
from diktat_engine.packs import is_built_in
from diktat_engine.records import format_result, pack_file_name, write_record
from diktat_server.errors import RpcError, ServerReason
from diktat_server.match.entries import Acted, Talked
from diktat_server.match.history import History
from diktat_server.match.snapshot import MatchSnapshot


def make_not_over_error() -> RpcError:
    return RpcError(ServerReason.NOT_OVER, "The match is not over. Retry after it has ended.")


def get_final_snapshot(history: History) -> MatchSnapshot:
    """Return the last snapshot of a match. Raises `NOT_OVER` or `NOT_STARTED`."""
    snapshot = history.head
    if snapshot.header.ended_at is None:
        raise make_not_over_error()
    if not snapshot.is_started:
        raise RpcError(ServerReason.NOT_STARTED, "The match ended before its game began.")
    return snapshot


def build_record(
    history: History, with_names: bool, with_talk: bool, with_whispers: bool = False
) -> Generator[None, None, MatchRecord]:
    """Return the record of an ended match, yielding after each entry for a work queue."""
    snapshot = get_final_snapshot(history)
    setup = snapshot.step.game.setup
    lines = [write_record(setup, ())]
    if with_names:
        lines += [f"# name {seat.seat}: {seat.name}\n" for seat in snapshot.header.seats]
    for entry in history.entries:
        if isinstance(entry, Acted):
            lines.append(f"{entry.seat} {entry.action}\n")
        elif isinstance(entry, Talked) and entry.text:
            if entry.to is None and (with_talk or with_whispers):
                lines.append(f"# say {entry.seat}: {entry.text}\n")
            elif with_whispers:
                lines.append(f"# whisper {entry.seat} {entry.to}: {entry.text}\n")
            if with_whispers:  # The operator's export includes every translation.
                lines += [f"# in {language}: {text}\n" for language, text in entry.translations]
        yield
    if (result := snapshot.step.result) is not None:
        lines.append(format_result(result))
    record = MatchRecord(text="".join(lines))
    if not is_built_in(setup.pack):
        record.pack_file_name = pack_file_name(setup.pack)
        record.pack_toml = setup.pack.toml
    return record
