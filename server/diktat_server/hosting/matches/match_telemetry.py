"""Metrics and log events for the entries that this server writes, but not for replayed ones."""

from diktat_engine import TradeAction
from diktat_engine.packs import Pack
from diktat_server.hosting.packs import PackRegistry
from diktat_server.match import entries
from diktat_server.match.header import MatchHeader
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.telemetry.logs import Log, LogContext
from diktat_server.telemetry.metrics import Metrics


class MatchTelemetry:
    """Records the type of each entry, and never its content."""

    def __init__(self, packs: PackRegistry, metrics: Metrics, log: Log) -> None:
        self._packs = packs
        self._metrics = metrics
        self._log = log
        self._is_debug_enabled = log.is_enabled_for(10)

    def record_creation(self, snapshot: MatchSnapshot, log_context: LogContext | None) -> None:
        header = snapshot.header
        self._log.info(
            "match created", **_build_log_fields(header, log_context), pack=header.pack.id
        )
        self._record_start_and_end(snapshot, log_context, was_started=False)

    def record_entry(
        self,
        before: MatchSnapshot,
        entry: entries.Entry,
        after: MatchSnapshot,
        log_context: LogContext | None,
    ) -> None:
        """Record a committed `entry`, which changed the snapshot from `before` to `after`."""
        if isinstance(entry, entries.Acted):
            self._record_action(before, entry, log_context)
        elif isinstance(entry, entries.HandedOver):
            self._metrics.handovers[entry.reason].inc()
            fields = _build_log_fields(after.header, log_context, entry.seat)
            self._log.info("seat handed to a bot", **fields, reason=entry.reason, bot=entry.bot)
        elif self._is_debug_enabled and not isinstance(entry, entries.Talked):
            self._log.debug(
                "match changed", **_build_log_fields(after.header, log_context), by=entry.kind
            )
        if after.header.state is not before.header.state:
            self._record_start_and_end(after, log_context, before.is_started)

    def _record_action(
        self, before: MatchSnapshot, entry: entries.Acted, log_context: LogContext | None
    ) -> None:
        action = entry.action
        self._metrics.actions[action.verb].inc()
        if isinstance(action, TradeAction):
            return  # The parties to a trade are secret.
        if entry.timed_out:
            self._metrics.timeouts.inc()
            self._log.info(
                "choice timed out", **_build_log_fields(before.header, log_context, entry.seat)
            )
        elif log_context is not None:
            self._metrics.thinking_seconds.observe(
                max(entry.at - before.step.prompted_at, 0) / 1000
            )
        if self._is_debug_enabled:
            self._log.debug(
                "action",
                **_build_log_fields(before.header, log_context, entry.seat),
                kind=action.verb,
            )

    def _record_start_and_end(
        self, snapshot: MatchSnapshot, log_context: LogContext | None, was_started: bool
    ) -> None:
        """Record a start, an end or both: under sudden death the first Development can win."""
        header = snapshot.header
        fields = _build_log_fields(header, log_context)
        if snapshot.is_started and not was_started:
            self._metrics.matches_started.inc()
            self._log.info("match started", **fields, seats=[seat.seat for seat in header.seats])
        if header.ended_at is not None:
            reason = header.abort_reason or self._record_result(snapshot)
            self._metrics.matches_ended[reason].inc()
            self._log.info("match ended", **fields, reason=reason, winners=list(header.winners))

    def _record_result(self, snapshot: MatchSnapshot) -> str:
        """Record the duration and winners of a finished match. Return the name of its ending."""
        header = snapshot.header
        self._metrics.match_seconds.observe(
            ((header.ended_at or 0) - (header.started_at or 0)) / 1000
        )
        for winner in header.winners:
            labels = (header.pack.id, winner) if self._is_offered(header.pack) else ("other",) * 2
            self._metrics.wins.labels(*labels).inc(1 / len(header.winners))
        assert snapshot.step.result is not None
        return snapshot.step.result.ending.name.lower()

    def _is_offered(self, pack: Pack) -> bool:
        """Return whether `pack` is the server's. User-supplied ids must not become labels."""
        offered = self._packs.offered.get(pack.id)
        return offered is not None and offered.faction_by_id.keys() == pack.faction_by_id.keys()


def _build_log_fields(
    header: MatchHeader, log_context: LogContext | None, seat: str = ""
) -> dict[str, str]:
    fields = log_context.get_log_fields() if log_context else {}
    return {**fields, "match": header.id, **({"seat": seat} if seat else {})}
