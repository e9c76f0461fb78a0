"""Players gain pieces, VP or pawns."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep, Who
from diktat_engine.model.pieces import NO_GAIN
from diktat_engine.model.view import View
from diktat_engine.rules.effects.amounts import (
    COST_KEYS,
    estimate_net_weight,
    resolve_amount,
    resolve_seats,
    resolve_seats_and_amount,
)
from diktat_engine.rules.effects.payments import apply_gain
from diktat_engine.rules.effects.phrases import (
    LocalizedText,
    SectorNames,
    format_gain,
    format_multiplier,
    format_players,
)
from diktat_engine.rules.effects.step_kind import ALL_TARGETS, StepContext, StepKind
from diktat_engine.rules.effects.valuators import BaselineValuator, PositionValuator
from diktat_engine.state.game_state import GameState


class GainStep(StepKind):
    name: ClassVar[str] = "gain"
    keys: ClassVar[tuple[str, ...]] = (*COST_KEYS, "manoeuvre", "per")
    allowed_targets: ClassVar[tuple[Who, ...]] = ALL_TARGETS
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{other} gains {gain}.", "{other} gagne {gain}."
    )

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        gain, multiplier = format_gain(step.gain), format_multiplier(step.per, names)
        if step.who is Who.ME:
            return LocalizedText("gain {gain}{per}", "gagnez {gain}{per}").format(
                gain=gain, per=multiplier
            )
        template = LocalizedText("{who} gains {gain}{per}", "{who} gagne {gain}{per}")
        return template.format(who=format_players(step.who), gain=gain, per=multiplier)

    def always_has_effect(self, step: EffectStep) -> bool:
        return step.per is None and step.who is not Who.LEADERS and step.gain != NO_GAIN

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        return bool(resolve_seats(view, context)) and resolve_amount(view, context) != NO_GAIN

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        seats, gain = resolve_seats_and_amount(state, context)
        for seat in seats:
            apply_gain(state.get_player(seat), gain)
            if state.narrated and gain != NO_GAIN:
                state.emit_public_event(StepDone(context.seat, self.name, seat, gain=gain))

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        gain = resolve_amount(view, context)
        return sum(
            [valuator.estimate_gain_value(seat, gain) for seat in resolve_seats(view, context)], 0.0
        )

    def estimate_baseline_value(self, step: EffectStep, valuator: BaselineValuator) -> float:
        return valuator.estimate_gain_value(step.gain) * estimate_net_weight(step, valuator)
