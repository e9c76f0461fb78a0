"""Records a bot's faults and output in one game."""

from dataclasses import dataclass, field
from typing import Final, Literal

FaultKind = Literal["crashed", "stalled", "illegal"]

MAX_PROCESS_FAILURES: Final = 3
"""The number of process failures in a game after which a bot loses its remaining turns."""

_MAX_DETAIL_CHARACTERS: Final = 300
_MAX_OUTPUT_BYTES: Final = 2**20


class Fault(Exception):
    """A bot's failure to play. `failure_count` counts towards `MAX_PROCESS_FAILURES`."""

    def __init__(self, kind: FaultKind, detail: str, failure_count: int = 0) -> None:
        super().__init__(detail[:_MAX_DETAIL_CHARACTERS])
        self.kind: FaultKind = kind
        self.failure_count = failure_count


@dataclass
class SeatLog:
    """One seat's faults and output in one game, across restarts of its process."""

    faults: list[tuple[FaultKind, str]] = field(default_factory=list)
    lost_turns: int = 0
    failure_count: int = 0
    output: bytearray = field(default_factory=bytearray)
    printed_bytes: int = 0

    @property
    def disqualified(self) -> bool:
        return self.failure_count >= MAX_PROCESS_FAILURES

    def record_fault(self, fault: Fault) -> None:
        self.faults.append((fault.kind, str(fault)))
        self.failure_count += fault.failure_count

    def add_output(self, data: bytes) -> None:
        self.output += data[: _MAX_OUTPUT_BYTES - len(self.output)]
        self.printed_bytes += len(data)
