"""The protocols that a bot implements so that each kind of step can estimate its value, in PP."""

from typing import Protocol

from diktat_engine.model.pieces import ElementId, Gain
from diktat_engine.model.view import RunKind, StackView


class BaselineValuator(Protocol):
    """Estimates values independently of the position."""

    @property
    def opponent_count(self) -> int: ...

    def estimate_gain_value(self, gain: Gain) -> float: ...


class PositionValuator(Protocol):
    """Estimates values to the viewer in one position. A benefit to an opponent is negative."""

    def estimate_gain_value(self, seat: str, gain: Gain) -> float: ...

    def estimate_loss_value(self, seat: str, max_loss: Gain) -> float:
        """Return the value of `seat` losing `max_loss`, capped at its holdings."""

    def estimate_theft_value(self, seats: list[str], max_loss: Gain) -> float:
        """Return the value of the viewer taking `max_loss` from each of `seats`."""

    def estimate_run_value(self, kind: RunKind, steps: int) -> float: ...

    def estimate_emissary_count(self, stack: StackView) -> float:
        """Return the expected number of Emissaries in `stack`."""

    def estimate_emissary_value(self, seat: str, sector: str, emissaries: float) -> float:
        """Return the value of a signed change of `emissaries` for `seat` in `sector`."""

    def estimate_exposure_value(self, stack: StackView) -> float:
        """Return the value of one Emissary of `stack` becoming known, and so open to a strike."""

    def estimate_closure_value(self, sector: str) -> float:
        """Return the value of closing `sector` to further teams."""

    def estimate_element_value(self, seat: str, element: ElementId) -> float:
        """Return the value of `seat` owning a card, or one more marker, until the game ends."""

    def estimate_ability_value(self, seat: str, element: ElementId) -> float:
        """Return the value of `seat` using the ability of `element` in this cycle."""

    def estimate_administrator_value(self) -> float: ...
