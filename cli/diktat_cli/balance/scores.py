"""Attributes each player's VP to their sources, from a game's public events."""

from collections import Counter
from collections.abc import Iterable
from typing import Final

from diktat_engine import events
from diktat_engine.packs import Trigger

_SOURCE_BY_TRIGGER: Final = {
    Trigger.DEVELOPMENT: "development",
    Trigger.SPECIAL: "abilities",
    Trigger.MANIFESTATION: "abilities",
    Trigger.END: "end",
}


class ScoreSheet:
    """Accumulates each seat's VP by source in `vp`. VP paid or lost are negative."""

    def __init__(self, seats: Iterable[str]) -> None:
        self.vp: Final[dict[str, Counter[str]]] = {seat: Counter() for seat in seats}
        self.first_leaders: list[str] = []
        """The seats with the most VP at the end of the first cycle."""
        self._source = "abilities"  # The source credited for the running effect's VP.

    def record_event(self, event: events.Event) -> None:
        if isinstance(event, events.CardTaken):
            self._add_vp(event.seat, "track", event.vp)
            self._add_vp(event.seat, "cards", event.gain.vp)
        elif isinstance(event, events.MarkerTaken):
            self._add_vp(event.seat, "markers", event.gain.vp)
        elif isinstance(event, events.CabalDeveloped):
            self._add_vp(event.seat, "develop", 1)
        elif isinstance(event, events.DevelopmentReceived):
            self._add_vp(event.seat, "development", event.gain.vp)
        elif isinstance(event, events.AbilityUsed):
            self._source = "abilities"
            self._add_vp(event.seat, "abilities", event.gain.vp)
            self._add_vp(event.seat, "lost", -event.cost_vp)
        elif isinstance(event, events.EffectFired):
            self._source = _get_vp_source(event)
            self._add_vp(event.seat, self._source, event.gain.vp)
        elif isinstance(event, events.StepDone):
            if event.kind in ("lose", "steal"):
                self._add_vp(event.other, "lost", -event.gain.vp)
            if event.kind in ("gain", "steal"):
                gainer = event.other if event.kind == "gain" else event.seat
                self._add_vp(gainer, self._source, event.gain.vp)
        elif isinstance(event, events.CycleEnded) and event.cycle == 1:
            max_vp = max(vp.total() for vp in self.vp.values())
            self.first_leaders = [seat for seat, vp in self.vp.items() if vp.total() == max_vp]

    def _add_vp(self, seat: str, source: str, vp: int) -> None:
        self.vp[seat][source] += vp


def _get_vp_source(event: events.EffectFired) -> str:
    if event.trigger is Trigger.TAKE:
        return "cards" if isinstance(event.element, int) else "markers"
    return _SOURCE_BY_TRIGGER.get(event.trigger, "reactions")
