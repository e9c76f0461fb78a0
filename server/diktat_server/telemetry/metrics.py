"""The server's Prometheus metrics. No label contains a match id, a player or user text."""

import platform
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from importlib.metadata import version
from typing import Final

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector
from prometheus_client.metrics_core import Metric

import diktat_engine.match
from diktat_engine import Action, Reason
from diktat_engine.model.table_events import HandoverReason
from diktat_server.errors import ServerReason
from diktat_server.limits import Limits

VERSION: Final = version("diktat")

_ACTION_VERBS: Final = sorted(
    {
        member.verb
        for member in vars(diktat_engine).values()
        if isinstance(member, type) and issubclass(member, Action) and member.verb
    }
)
_END_REASONS: Final = (
    *("last_cycle", "victory_points", "sudden_death"),
    *("cancelled", "abandoned", "operator"),
)
_DELAYING_LIMITS: Final = (
    *("anonymous_calls_per_second", "anonymous_moves_per_second", "anonymous_updates_per_second"),
    "anonymous_search_seconds_per_minute",
)
_RPC_LABELS: Final = ("grpc_type", "grpc_service", "grpc_method")
_LATENCY_BUCKETS: Final = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_LADDER_WAIT_BUCKETS: Final = (0.5, 1, 2.5, 5, 11, 30, 60, 300, 610)
_GAME_TIME_BUCKETS: Final = (0.1, 1, 5, 15, 60, 300, 900, 3_600, 14_400, 86_400, 604_800)


class Metrics:
    """All metrics, in a private registry so that two servers in one process stay separate."""

    def __init__(self, match_states: Iterable[str]) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        compiled = not str(diktat_engine.match.__file__).endswith(".py")
        Info("diktat_build", "The release that is running.", registry=self.registry).info(
            {
                "version": VERSION,
                "engine": "compiled" if compiled else "pure",
                "python": platform.python_version(),
            }
        )

        self.calls_started = self._create_counter(
            "grpc_server_started", "Calls begun.", _RPC_LABELS
        )
        self.calls_handled = self._create_counter(
            "grpc_server_handled", "Calls ended, by status.", (*_RPC_LABELS, "grpc_code")
        )
        self.call_seconds = Histogram(
            "grpc_server_handling_seconds",
            "How long calls lasted.",
            _RPC_LABELS,
            registry=self.registry,
            buckets=_LATENCY_BUCKETS,
        )
        self.refusals = self._create_counters_by_label(
            "diktat_refusals",
            "Calls, and requests on streams, that were refused.",
            reason=[reason.name.lower() for reason in (*Reason, *ServerReason)],
        )

        limits = [limit.name for limit in fields(Limits)]
        self.limit_refusals = self._create_counters_by_label(
            "diktat_limit_refusals", "Requests and connections that a limit refused.", limit=limits
        )
        self.limit_delays = self._create_counters_by_label(
            "diktat_limit_delays", "Times that a limit made a caller wait.", limit=_DELAYING_LIMITS
        )

        self.matches = self._create_gauge("diktat_matches", "Matches in the store.", ["state"])
        for state in match_states:
            self.matches.labels(state)
        self.live_matches = self._create_gauge(
            "diktat_live_matches", "Matches in this server's memory."
        )
        self.matches_started = self._create_counter("diktat_matches_started", "Games begun.")
        self.matches_ended = self._create_counters_by_label(
            "diktat_matches_ended", "Matches ended.", reason=_END_REASONS
        )
        self.matches_damaged = self._create_counter(
            "diktat_matches_damaged", "Times that a match's log could not be read."
        )
        self.matches_compacted = self._create_counter(
            "diktat_matches_compacted", "Ended matches whose logs were compacted."
        )
        self.match_seconds = self._create_histogram(
            "diktat_match_duration_seconds", "How long finished games lasted.", _GAME_TIME_BUCKETS
        )
        self.wins = self._create_counter(
            "diktat_wins", "Games won; a shared win is split evenly.", ["pack", "faction"]
        )

        self.actions = self._create_counters_by_label(
            "diktat_actions", "Actions applied, each once.", kind=_ACTION_VERBS
        )
        self.delivery_seconds = self._create_histogram(
            "diktat_delivery_seconds",
            "From a step's arrival to its update being handed to the last stream.",
            _LATENCY_BUCKETS,
        )
        self.thinking_seconds = self._create_histogram(
            "diktat_thinking_seconds",
            "How long players took to answer a prompt.",
            _GAME_TIME_BUCKETS,
        )
        self.timeouts = self._create_counter("diktat_timeouts", "Choices that a clock made.")
        self.handovers = self._create_counters_by_label(
            "diktat_handovers",
            "Seats handed to a house bot.",
            reason=[reason.name.lower() for reason in HandoverReason],
        )
        self.bot_fallbacks = self._create_counter(
            "diktat_house_bot_fallbacks", "Choices made for a house bot that failed or was busy."
        )

        self.players_registered = self._create_counters_by_label(
            "diktat_players_registered", "New players.", kind=["person", "bot"]
        )
        self.ladder_entrants = self._create_gauge(
            "diktat_ladder_entrants", "Open streams of ladders."
        )
        self.ladder_matches = self._create_counter(
            "diktat_ladder_matches", "Matches that ladders made."
        )
        self.ladder_wait_seconds = self._create_histogram(
            "diktat_ladder_wait_seconds",
            "How long entrants waited for a match.",
            _LADDER_WAIT_BUCKETS,
        )
        self.ladder_results = self._create_counters_by_label(
            "diktat_ladder_results",
            "Ladders' matches that ended: rated, or why not.",
            outcome=["rated", "aborted", "weakened_bot"],
        )
        self.ladder_dropouts = self._create_counter(
            "diktat_ladder_dropouts", "Entrants who lost a seat on the clock."
        )

        streams = self._create_gauge("diktat_streams", "Open streams.", ["viewer"])
        self.seat_streams = streams.labels("seat")
        self.spectator_streams = streams.labels("spectator")
        self.slow_readers = self._create_counter(
            "diktat_slow_readers", "Streams cut off for not being read."
        )

        self.store_up = self._create_gauge(
            "diktat_store_up", "1 while the store takes writes, else 0."
        )
        self.store_errors = self._create_counter("diktat_store_errors", "Failures of the store.")
        self.store_used_bytes = self._create_gauge(
            "diktat_store_used_bytes", "What the store holds."
        )
        self.store_free_bytes = Gauge(
            "diktat_store_free_bytes", "How much more the store can take.", registry=None
        )
        """Registered only once the store reports its free space."""
        self.store_nearly_full = self._create_gauge(
            "diktat_store_nearly_full", "1 while new matches are refused for want of space, else 0."
        )
        self.commit_seconds = self._create_histogram(
            "diktat_store_commit_seconds", "How long commits took.", _LATENCY_BUCKETS
        )
        self.batch_size = self._create_histogram(
            "diktat_store_batch_size", "Writes in a commit.", (1, 2, 4, 8, 16, 32, 64, 128, 256)
        )
        self.loop_lag_seconds = self._create_histogram(
            "diktat_event_loop_lag_seconds",
            "How late the event loop ran a timer.",
            _LATENCY_BUCKETS,
        )

    def collect(self) -> Iterator[Metric]:
        """Yield the metrics without `_created` series, which can only be disabled process-wide."""
        for family in self.registry.collect():
            created = f"{family.name}_created"
            family.samples = [sample for sample in family.samples if sample.name != created]
            yield family

    def _create_counter(self, name: str, help_text: str, labels: Sequence[str] = ()) -> Counter:
        return Counter(name, help_text, labels, registry=self.registry)

    def _create_counters_by_label(
        self, name: str, help_text: str, **label: Sequence[str]
    ) -> dict[str, Counter]:
        """Return a counter for each value of one label.

        All start at 0, so that `rate()` is correct.
        """
        ((label_name, values),) = label.items()
        counter = self._create_counter(name, help_text, [label_name])
        return {value: counter.labels(value) for value in values}

    def _create_gauge(self, name: str, help_text: str, labels: Sequence[str] = ()) -> Gauge:
        return Gauge(name, help_text, labels, registry=self.registry)

    def _create_histogram(self, name: str, help_text: str, buckets: Sequence[float]) -> Histogram:
        return Histogram(name, help_text, registry=self.registry, buckets=buckets)
