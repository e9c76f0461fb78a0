"""Encodes a batch of writes for the SQL function `diktat.commit`."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import msgspec

from diktat_server.store.base import Append, Conflict, NewMatch, TooManyLobbies, TooManyMatches
from diktat_server.store.postgres.sync_replication import SyncReplicationConnection

_REFUSALS: Final = {
    "conflict": Conflict,
    "too many lobbies": TooManyLobbies,
    "too many matches": TooManyMatches,
}


class CreateWrite(NamedTuple):
    match: NewMatch
    max_lobbies: int
    max_matches: int | None


class RescheduleWrite(NamedTuple):
    id: str
    claimed_until: int
    due_at: int | None


Write = Append | CreateWrite | RescheduleWrite


def encode_json(value: object) -> str:
    """Return `value` as JSON text, with bytes in base64."""
    return msgspec.json.encode(value).decode()


async def commit_writes(
    db: SyncReplicationConnection, writes: Sequence[Write]
) -> list[Exception | None]:
    """Commit `writes` in one statement, and return each one's refusal or `None`."""
    batch = [{"place": index, **_get_write_fields(write)} for index, write in enumerate(writes)]
    refusals = await db.execute_write(
        "SELECT * FROM diktat.commit(%s, array(SELECT json_array_elements_text(%s)))",
        encode_json(batch),
        encode_json([name for write in writes for name in _get_lock_keys(write) if name]),
    )
    results: list[Exception | None] = [None] * len(writes)
    for index, refusal in refusals:
        results[index] = _REFUSALS[refusal]()
    return results


def _get_write_fields(write: Write) -> dict[str, object]:
    """Return `write` as a `diktat.write`. Extra fields are ignored, and missing ones are NULL."""
    if isinstance(write, RescheduleWrite):
        return {"kind": "reschedule", **write._asdict()}
    if isinstance(write, Append):
        return {"kind": "append", "id": write.match_id, **_flatten_listing(write)}
    owner, queue = write.match.owner_and_queue
    limits = {"max_lobbies": write.max_lobbies, "max_matches": write.max_matches}
    return {
        "kind": "create",
        **_flatten_listing(write.match),
        "owner": owner,
        "queue": queue,
        **limits,
    }


def _flatten_listing(write: Append | NewMatch) -> dict[str, object]:
    fields = write._asdict()
    listing = fields.pop("listing")
    return fields | listing._asdict() if listing else fields


def _get_lock_keys(write: Write) -> Sequence[str | None]:
    """Return the keys to lock, which another replica may insert or count concurrently."""
    if isinstance(write, CreateWrite):
        return write.match.id, *write.match.owner_and_queue
    return (write.ticket,) if isinstance(write, Append) else ()
