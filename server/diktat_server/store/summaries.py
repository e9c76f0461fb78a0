"""SQL conditions and row conversions that both stores use to summarise matches."""

from collections.abc import Iterable
from typing import Final

import msgspec

_TRADE_VERBS: Final = ("offer", "accept", "decline", "withdraw")

IS_MOVE: Final = " AND ".join(
    [
        """(entry LIKE '{"is":"acted",%' OR entry LIKE '{"is":"started",%')""",
        *[f"""entry NOT LIKE '%,"action":"{verb} %'""" for verb in _TRADE_VERBS],
    ]
)
"""A condition on the table `log`. It parses no JSON, as one damaged entry would fail the query."""


IS_SETTLED: Final = "id NOT IN (SELECT match_id FROM {}results WHERE result IS NULL)"
"""A condition on the table `matches`, given the prefix of a table's name."""


class _TimestampedEntry(msgspec.Struct, gc=False):
    at: int


_TIME_DECODER: Final = msgspec.json.Decoder(_TimestampedEntry)


def select_idle_matches(
    last_moves: Iterable[tuple[str, int, bytes | str | None]], before: int
) -> list[tuple[str, int]]:
    """Return `(id, time)` for each `(id, created_at, entry)` whose time is before `before`.

    The time is that of the entry, or `created_at` if the entry is missing or unreadable.
    """
    times = []
    for id, created_at, entry in last_moves:
        try:
            times.append((_TIME_DECODER.decode(entry or "").at, id))
        except msgspec.DecodeError:
            times.append((created_at, id))
    return [(id, at) for at, id in sorted(times) if at < before]
