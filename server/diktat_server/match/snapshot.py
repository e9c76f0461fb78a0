"""The state of a match at one log position, and the transition for each entry type.

Snapshots are immutable. The next one is computed before its entry is written and is published only
afterwards, so a failed write needs no rollback.
"""

from msgspec.structs import replace

from diktat_engine import Setup, TradeAction, rules_for
from diktat_engine.model import table_events
from diktat_engine.packs import Pack
from diktat_server.errors import RpcError, ServerReason
from diktat_server.match import entries
from diktat_server.match.header import MatchHeader
from diktat_server.store.base import State
from diktat_wire.steps import GameStep


class MatchSnapshot:
    __slots__ = ("_step", "header", "length", "timeout_counts")

    def __init__(
        self,
        length: int,
        header: MatchHeader,
        step: GameStep | None,
        timeout_counts: dict[str, int],
    ) -> None:
        self.length = length
        """The number of entries that have been applied."""
        self.header = header
        self._step = step
        self.timeout_counts = timeout_counts
        """The number of consecutive timeouts, for each seat whose last choice timed out."""

    @staticmethod
    def from_created_entry(match_id: str, entry: entries.Created, pack: Pack) -> MatchSnapshot:
        header = MatchHeader(match_id, entry, pack, rules_for(pack, entry.rules), entry.bots)
        return MatchSnapshot(0, header, None, {})._start_if_full(header, entry.at)

    @property
    def is_started(self) -> bool:
        return self._step is not None

    @property
    def step(self) -> GameStep:
        if self._step is None:
            raise RpcError(ServerReason.NOT_STARTED, "The game has not begun.")
        return self._step

    def get_cursor(self, viewer: str) -> int:
        return 0 if self._step is None else self._step.get_cursor(viewer)

    def encode_update(self, viewer: str, always_include_view: bool = True) -> bytes | None:
        """Return the serialised update of `viewer` for the last entry, if any. A lobby has none."""
        return (
            None if self._step is None else self._step.serialise_update(viewer, always_include_view)
        )

    def apply_entry(self, entry: entries.Entry) -> MatchSnapshot:
        """Return the snapshot after `entry`.

        Raises the engine's `Refusal` for an illegal action. The caller validates other entry types.
        """
        if isinstance(entry, entries.Acted):
            return self._apply_action(entry)
        header = self.header
        match entry:
            case entries.Talked(seat, text, to, translations):
                talk = table_events.Talked(seat, to, text, translations)
                return self._emit_event(header, talk, entry.at, (seat, to) if to else ())
            case entries.Joined(occupant):
                return self._start_if_full(
                    replace(header, seats=(*header.seats, occupant)), entry.at
                )
            case entries.Left(seat):
                seats = tuple(other for other in header.seats if other.seat != seat)
                departed = (*header.departed, header.get_occupant(seat).token)
                return self._build_successor(replace(header, seats=seats, departed=departed), None)
            case entries.Started():
                return self._start_game(header, entry.at)
            case entries.HandedOver(seat, bot, reason):
                handover_reason = table_events.HandoverReason[reason.upper()]
                handover = table_events.SeatHandedToBot(seat=seat, bot=bot, reason=handover_reason)
                return self._change_controller(seat, bot, reason == "timeouts", handover, entry.at)
            case entries.Reclaimed(seat):
                reclaimed = table_events.SeatReclaimed(seat)
                return self._change_controller(seat, "", False, reclaimed, entry.at)
            case entries.ClockRestarted():
                return self._emit_event(header, table_events.ClockRestarted(), entry.at)
            case entries.Aborted(abort_reason):
                return self._abort_match(abort_reason, entry.at)
        raise ValueError(f"an entry of kind {entry.kind!r} is not valid at position {self.length}")

    def _apply_action(self, entry: entries.Acted) -> MatchSnapshot:
        header, timeout_counts = self.header, self.timeout_counts
        step = self.step.apply_action(
            entry.seat, entry.action, entry.at, entry.timed_out, header.forfeits
        )
        if entry.timed_out:
            timeout_counts = {**timeout_counts, entry.seat: timeout_counts.get(entry.seat, 0) + 1}
        elif timeout_counts and not isinstance(entry.action, TradeAction):
            timeout_counts = _reset_timeout_count(timeout_counts, entry.seat)
        if step.result is not None:
            winners = step.result.winners
            header = replace(header, state=State.FINISHED, ended_at=entry.at, winners=winners)
        return MatchSnapshot(self.length + 1, header, step, timeout_counts)

    def _start_if_full(self, header: MatchHeader, at: int) -> MatchSnapshot:
        if header.created.start_when_full and len(header.seats) == header.created.table_size:
            return self._start_game(header, at)
        return self._build_successor(header, None)

    def _start_game(self, header: MatchHeader, at: int) -> MatchSnapshot:
        created = header.created
        seats = [occupant.seat for occupant in header.seats]
        setup = Setup(header.pack, seats, created.deck, header.rules, created.revision)
        initial_step = GameStep.create_initial(setup, at, created.time_limit)
        if initial_step.result is None:
            return self._build_successor(
                replace(header, state=State.RUNNING, started_at=at), initial_step
            )
        winners = initial_step.result.winners  # The first Development was a sudden death.
        header = replace(header, state=State.FINISHED, started_at=at, ended_at=at, winners=winners)
        return self._build_successor(header, initial_step)

    def _change_controller(
        self, seat: str, bot: str, reclaimable: bool, event: table_events.TableEvent, at: int
    ) -> MatchSnapshot:
        occupant = replace(self.header.get_occupant(seat), bot=bot, reclaimable=reclaimable)
        forfeits = _update_forfeits(self.header, occupant)
        header = replace(self.header.replace_occupant(occupant), forfeits=forfeits)
        step = self.step.apply_table_event(event, at)
        return MatchSnapshot(
            self.length + 1, header, step, _reset_timeout_count(self.timeout_counts, seat)
        )

    def _abort_match(self, reason: entries.AbortReason, at: int) -> MatchSnapshot:
        header = replace(self.header, state=State.ABORTED, ended_at=at, abort_reason=reason)
        if not self.is_started:
            return self._build_successor(header, None)
        event = table_events.MatchAborted(table_events.AbortReason[reason.upper()])
        return self._emit_event(header, event, at)

    def _emit_event(
        self,
        header: MatchHeader,
        event: table_events.TableEvent,
        at: int,
        recipients: tuple[str, ...] = (),
    ) -> MatchSnapshot:
        return self._build_successor(header, self.step.apply_table_event(event, at, recipients))

    def _build_successor(self, header: MatchHeader, step: GameStep | None) -> MatchSnapshot:
        return MatchSnapshot(self.length + 1, header, step, self.timeout_counts)


def _update_forfeits(header: MatchHeader, occupant: entries.Occupant) -> tuple[str, ...]:
    """Return `header.forfeits` after a house bot took the seat of `occupant`, or gave it back.

    A player forfeits when a house bot takes the seat. Reclaiming it cancels the forfeit, except on
    a ladder, where the bot's moves must not earn rating.
    """
    forfeits, seat = header.forfeits, occupant.seat
    if occupant.bot:
        return (*forfeits, seat) if occupant.token and seat not in forfeits else forfeits
    if header.created.ladder:
        return forfeits
    return tuple(other for other in forfeits if other != seat)


def _reset_timeout_count(timeout_counts: dict[str, int], seat: str) -> dict[str, int]:
    return {other: count for other, count in timeout_counts.items() if other != seat}
