"""The interface of a kind of step: its pack keys, text, rule and valuation."""

from typing import ClassVar, Final

from mypy_extensions import mypyc_attr

from diktat_engine.events import StepHadNoEffect
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep, Trigger, Who
from diktat_engine.model.pieces import NO_GAIN, ElementId, Gain
from diktat_engine.model.view import View
from diktat_engine.rules.effects.phrases import EMPTY_TEXT, LocalizedText, SectorNames
from diktat_engine.rules.effects.valuators import BaselineValuator, PositionValuator
from diktat_engine.state.game_state import GameState
from diktat_engine.views.conditions import EffectContext

ALL_TARGETS: Final = (Who.ME, Who.OPPONENT, Who.OPPONENTS, Who.LEADERS, Who.EVERYONE)
OPPONENT_TARGETS: Final = (Who.OPPONENTS, Who.OPPONENT, Who.LEADERS)
NON_STANDING_TRIGGERS: Final = tuple(
    [trigger for trigger in Trigger if trigger is not Trigger.STANDING]
)


@mypyc_attr(acyclic=True, free_list_len=1)
class StepContext(EffectContext):
    """An effect's context, with its `element` and the current `step`."""

    def __init__(
        self, seat: str, opponent: str, sector: str, element: ElementId, step: EffectStep
    ) -> None:
        super().__init__(seat, opponent, sector)
        self.element: Final = element
        self.step: Final = step


def emit_no_effect(state: GameState, context: StepContext, other: str = "") -> None:
    """Emit `StepHadNoEffect` for the step of `use`. Revision 1 has no such event."""
    if state.narrated and state.setup.revision > 1:
        state.emit_public_event(
            StepHadNoEffect(context.seat, context.element, context.step.kind, other)
        )


class StepKind:
    """The base class of step kinds.

    `registry.py` lists them, and docs/effects.md describes each.
    """

    name: ClassVar[str] = ""
    keys: ClassVar[tuple[str, ...]] = ()
    """The keys that it accepts in a pack, besides `do`, `if` and `who`."""
    required_keys: ClassVar[tuple[str, ...]] = ()
    allowed_targets: ClassVar[tuple[Who, ...]] = (Who.ME,)
    """The valid values of `who`. The first is the default."""
    triggers: ClassVar[tuple[Trigger, ...]] = NON_STANDING_TRIGGERS
    owners: ClassVar[tuple[str, ...]] = ("card", "marker", "faction")
    """The kinds of element that may have it."""
    is_pick: ClassVar[bool] = False
    """Whether its choice binds "that opponent" or "that sector"."""

    question: ClassVar[LocalizedText] = EMPTY_TEXT
    event_template: ClassVar[LocalizedText] = EMPTY_TEXT
    """The text of its `StepDone` event, with the event's field names in braces."""
    baseline_value: ClassVar[float] = 0.0

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        """Return the description of `step`, in lower case and without a full stop."""
        raise NotImplementedError

    def requires_choice(self, step: EffectStep) -> bool:
        return self.question is not EMPTY_TEXT

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        """Return the options, computed from the public `view`. A step without any is skipped."""
        return []

    def always_has_effect(self, step: EffectStep) -> bool:
        """Return whether `step` changes every position, so that no view is needed to check it."""
        return False

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        """Return false if the public `view` proves that `apply` would change nothing.

        `choice` is one of `list_options`, or `PASS` for a step that does not prompt.
        """
        return True

    def get_option_cost(self, context: StepContext, choice: Choose) -> Gain:
        """Return what the chooser must hold for `choice` to be legal."""
        return NO_GAIN

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        """Apply the step, without raising `Refusal`.

        `choice` is `PASS` if the step does not prompt.
        """
        raise NotImplementedError

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        """Return the value in PP, to the viewer, of applying the step in this position."""
        return 0.0

    def estimate_baseline_value(self, step: EffectStep, valuator: BaselineValuator) -> float:
        """Return the position-independent value in PP of `step` to its owner, before `per`."""
        return self.baseline_value
