"""The results of a load test. The names of its integer fields are JSON keys."""

import math
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from diktat_engine.text import counted


@dataclass
class LoadReport:
    matches: int
    finished: int = 0
    abandoned: int = 0
    actions: int = 0
    """The number of acknowledged actions."""
    lost: int = 0
    """The number of acknowledged actions missing from the record."""
    repeated: int = 0
    """The number of surplus actions in the record, plus duplicate updates."""
    gaps: int = 0
    diverged: int = 0
    """The number of matches whose seats disagree with each other or with the record."""
    reconnections: int = 0
    errors: Counter[str] = field(default_factory=Counter)
    latencies: array[float] = field(default_factory=lambda: array("d"))
    seconds: float = 0.0
    cpu_seconds: float = 0.0

    @property
    def fault_count(self) -> int:
        return self.lost + self.repeated + self.gaps + self.diverged + self.errors.total()

    def to_json(self) -> dict[str, float]:
        sorted_latencies = sorted(self.latencies) or [0.0]

        def get_percentile_ms(fraction: float) -> float:
            return round(
                1000 * sorted_latencies[math.ceil(fraction * len(sorted_latencies)) - 1], 3
            )

        counts = {name: count for name, count in vars(self).items() if isinstance(count, int)}
        return counts | {
            "errors": self.errors.total(),
            "measured": len(self.latencies),
            "p50_ms": get_percentile_ms(0.5),
            "p99_ms": get_percentile_ms(0.99),
            "max_ms": get_percentile_ms(1.0),
            "seconds": round(self.seconds, 3),
            "client_cpu_seconds": round(self.cpu_seconds, 3),
        }

    def format_lines(self) -> Iterator[str]:
        summary, seconds = self.to_json(), self.seconds
        abandoned = f", {self.abandoned:,} abandoned" if self.abandoned else ""
        finished = f"{self.finished:,} of {self.matches:,} finished"
        yield f"Matches   {finished}{abandoned}, {seconds:.1f} s"
        yield f"Actions   {self.actions:,} acknowledged, {self.actions / seconds:,.0f} a second"
        latencies = "p50 {p50_ms:.1f} ms, p99 {p99_ms:.1f} ms, max {max_ms:.1f} ms".format(
            **summary
        )
        yield f"Latency   {latencies}, over {counted(len(self.latencies), 'action')}"
        checks = ("lost", "repeated", "gaps", "diverged", "errors", "reconnections")
        yield "Checks    " + ", ".join(f"{name} {summary[name]:,}" for name in checks)
