"""Checks that a match's seats received the same history, and that its record matches it."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from diktat_engine import Action
from diktat_engine.events import Event


class AcknowledgedAction(NamedTuple):
    cursor: int
    seat: str
    action: Action


class RecordCheck(NamedTuple):
    lost: int
    repeated: int
    reordered: bool


def redact_events(events: Iterable[object]) -> list[object]:
    """Return a seat's `events` as a spectator receives them."""
    redacted = (event.redact() if isinstance(event, Event) else event for event in events)
    return [event for event in redacted if event is not None]


def check_record(
    acknowledged: Iterable[AcknowledgedAction], record: str, seats: Collection[str]
) -> RecordCheck:
    """Compare the `acknowledged` actions with the action lines of `record`."""
    played = [
        f"{seat} {action}" for _, seat, action in sorted(acknowledged, key=lambda a: a.cursor)
    ]
    recorded = [line for line in record.splitlines() if line.partition(" ")[0] in seats]
    if played == recorded:
        return RecordCheck(0, 0, False)
    lost, repeated = Counter(played) - Counter(recorded), Counter(recorded) - Counter(played)
    return RecordCheck(lost.total(), repeated.total(), not lost and not repeated)
