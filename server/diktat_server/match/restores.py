"""Detects a cursor that is not in the stored log, as after a restore from a backup."""

from diktat_server.errors import RpcError, ServerReason
from diktat_server.match.history import History


def check_resumable(history: History, viewer: str, cursor: int, tag: int) -> None:
    """Raise `CURSOR_AHEAD` unless `viewer` has an update `cursor` with `tag`. Tag 0 matches any."""
    latest_cursor = history.head.get_cursor(viewer)
    if cursor > latest_cursor:
        message = f"The cursor must be at most {latest_cursor}, got {cursor}."
    elif cursor and tag and tag != _get_tag(history, viewer, cursor):
        message = f"Update {cursor} does not have the tag {tag}. Start again from cursor 0."
    else:
        return
    raise RpcError(ServerReason.CURSOR_AHEAD, message, latest_cursor=latest_cursor)


def _get_tag(history: History, viewer: str, cursor: int) -> int:
    snapshot = history.find_resume_snapshot(viewer, cursor)
    assert snapshot is not None
    return snapshot.step.get_tag(viewer)
