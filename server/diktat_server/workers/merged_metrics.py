"""Merges the metrics of several workers into those of one server.

Counters and histograms are stored in prometheus_client's multiprocess files, so they survive a
worker's exit. Gauges describe current state, and are queried from the running workers.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, cast

from prometheus_client import ProcessCollector, values
from prometheus_client.metrics_core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector

from diktat_server.telemetry.metrics import Metrics

_CPU_METRIC: Final = "process_cpu_seconds"
_AGGREGATORS: Final[dict[str, Callable[[list[float]], float]]] = {
    "diktat_build": max,
    "diktat_store_up": min,
    "diktat_store_used_bytes": max,
    "diktat_store_nearly_full": max,
    "process_open_fds": max,
    "process_max_fds": max,
    "process_start_time_seconds": min,
}


def enable_multiprocess_mode(directory: Path, worker_index: int) -> None:
    """Store this worker's metrics in `directory`.

    Call it before any metric is created. Counters continue from the values of the previous worker
    with this `worker_index`.
    """
    for stale in directory.glob(f"gauge_*_{worker_index}.db"):
        stale.unlink()
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(directory)
    values.ValueClass = cast(Any, values).MultiProcessValue(lambda: worker_index)


def collect_gauges(metrics: Metrics) -> list[Metric]:
    """Return the gauge and info families, which are not read from the multiprocess files."""
    return [family for family in metrics.collect() if family.type in ("gauge", "info")]


@dataclass
class MergedMetrics:
    """The collector for one scrape. `_reports` has each responding worker's `collect_gauges`."""

    _directory: Path
    _reports: Sequence[list[Metric]]
    _restart_counts: Sequence[int]
    _cpu_seconds: float

    def collect(self) -> Iterator[Metric]:
        yield from self._read_files("counter_*.db")
        yield from self._read_files("histogram_*.db")
        supervisor_metrics = [
            family
            for family in ProcessCollector(registry=None).collect()
            if family.name != _CPU_METRIC
        ]
        yield from _merge_reports([supervisor_metrics, *self._reports])
        yield CounterMetricFamily(
            _CPU_METRIC, "User and system time of all processes.", self._cpu_seconds
        )
        yield GaugeMetricFamily("diktat_workers", "Workers that answer.", len(self._reports))
        actions = _create_worker_counter(
            "diktat_worker_actions", "Actions that each worker applied."
        )
        restarts = _create_worker_counter(
            "diktat_worker_restarts", "Times that each was started again."
        )
        for worker_index, restart_count in enumerate(self._restart_counts):
            counters = self._read_files(f"counter_{worker_index}.db")
            samples = [
                s
                for counter in counters
                if counter.name == "diktat_actions"
                for s in counter.samples
            ]
            actions.add_metric([str(worker_index)], sum(sample.value for sample in samples))
            restarts.add_metric([str(worker_index)], restart_count)
        yield from (actions, restarts)

    def _read_files(self, pattern: str) -> Iterable[Metric]:
        files = [str(file) for file in sorted(self._directory.glob(pattern))]
        return cast(Iterable[Metric], cast(Any, MultiProcessCollector).merge(files))


def _create_worker_counter(name: str, help_text: str) -> CounterMetricFamily:
    return CounterMetricFamily(name, help_text, labels=["worker"])


def _merge_reports(reports: Iterable[list[Metric]]) -> Iterator[Metric]:
    by_name: dict[str, list[Metric]] = {}
    for report in reports:
        for family in report:
            by_name.setdefault(family.name, []).append(family)
    for name, families in by_name.items():
        series: dict[tuple[str, tuple[tuple[str, str], ...]], list[float]] = {}
        for family in families:
            for sample in family.samples:
                series.setdefault((sample.name, (*sample.labels.items(),)), []).append(sample.value)
        merged = Metric(name, families[0].documentation, families[0].type)
        for (sample_name, labels), numbers in series.items():
            merged.add_sample(sample_name, dict(labels), _AGGREGATORS.get(name, sum)(numbers))
        yield merged
