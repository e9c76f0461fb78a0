"""Players lose pieces or VP, or as many as they have."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep, Who
from diktat_engine.model.pieces import NO_GAIN
from diktat_engine.model.view import View
from diktat_engine.rules.effects.amounts import (
    COST_KEYS,
    can_cause_loss,
    estimate_net_weight,
    resolve_amount,
    resolve_seats,
    resolve_seats_and_amount,
)
from diktat_engine.rules.effects.payments import collect_loss
from diktat_engine.rules.effects.phrases import (
    LocalizedText,
    SectorNames,
    format_gain,
    format_multiplier,
    format_players,
)
from diktat_engine.rules.effects.step_kind import ALL_TARGETS, StepContext, StepKind, emit_no_effect
from diktat_engine.rules.effects.valuators import BaselineValuator, PositionValuator
from diktat_engine.state.game_state import GameState


class LoseStep(StepKind):
    name: ClassVar[str] = "lose"
    keys: ClassVar[tuple[str, ...]] = (*COST_KEYS, "per")
    allowed_targets: ClassVar[tuple[Who, ...]] = ALL_TARGETS
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{other} loses {gain}.", "{other} perd {gain}."
    )

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        loss, multiplier = format_gain(step.gain), format_multiplier(step.per, names)
        if step.who is Who.ME:
            return LocalizedText("lose {loss}{per}", "perdez {loss}{per}").format(
                loss=loss, per=multiplier
            )
        template = LocalizedText("{who} loses {loss}{per}", "{who} perd {loss}{per}")
        return template.format(who=format_players(step.who), loss=loss, per=multiplier)

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        return can_cause_loss(view, context)

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        seats, max_loss = resolve_seats_and_amount(state, context)
        for seat in seats:
            lost = collect_loss(state, state.get_player(seat), max_loss)
            if lost == NO_GAIN:
                emit_no_effect(state, context, seat)
            elif state.narrated:
                state.emit_public_event(StepDone(context.seat, self.name, seat, gain=lost))

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        max_loss = resolve_amount(view, context)
        return sum(
            [valuator.estimate_loss_value(seat, max_loss) for seat in resolve_seats(view, context)],
            0.0,
        )

    def estimate_baseline_value(self, step: EffectStep, valuator: BaselineValuator) -> float:
        return -valuator.estimate_gain_value(step.gain) * estimate_net_weight(step, valuator)
