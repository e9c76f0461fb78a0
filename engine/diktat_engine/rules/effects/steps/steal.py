"""The owner takes pieces or VP from opponents, or as many as they have (R22)."""

from typing import ClassVar, Final

from diktat_engine.events import LevyPaid, StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep, Who
from diktat_engine.model.pieces import NO_GAIN, Gain, Pieces
from diktat_engine.model.view import View
from diktat_engine.rules.effects.amounts import (
    COST_KEYS,
    can_cause_loss,
    estimate_opponent_count,
    resolve_amount,
    resolve_seats,
    resolve_seats_and_amount,
)
from diktat_engine.rules.effects.holdings import may_hold_any
from diktat_engine.rules.effects.payments import apply_gain, collect_loss
from diktat_engine.rules.effects.phrases import (
    LocalizedText,
    SectorNames,
    format_gain,
    format_multiplier,
    format_players,
)
from diktat_engine.rules.effects.step_kind import (
    OPPONENT_TARGETS,
    StepContext,
    StepKind,
    emit_no_effect,
)
from diktat_engine.rules.effects.valuators import BaselineValuator, PositionValuator
from diktat_engine.state.game_state import GameState

_MAX_VALUED_LEVY: Final = 4


class StealStep(StepKind):
    name: ClassVar[str] = "steal"
    keys: ClassVar[tuple[str, ...]] = (*COST_KEYS, "per")
    allowed_targets: ClassVar[tuple[Who, ...]] = OPPONENT_TARGETS
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} takes {gain} from {other}.", "{other} cède {gain} à {seat}."
    )

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText("take {loot} from {who}{per}", "prenez {loot} à {who}{per}")
        return text.format(
            loot=format_gain(step.gain),
            who=format_players(step.who),
            per=format_multiplier(step.per, names),
        )

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        return can_cause_loss(view, context)

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        seats, max_loss = resolve_seats_and_amount(state, context)
        for seat in seats:
            stolen = collect_loss(state, state.get_player(seat), max_loss)
            apply_gain(state.get_player(context.seat), stolen)
            if stolen == NO_GAIN:
                emit_no_effect(state, context, seat)
            elif state.narrated:
                state.emit_public_event(StepDone(context.seat, self.name, seat, gain=stolen))

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        seats, max_loss = resolve_seats(view, context), resolve_amount(view, context)
        if context.seat == view.viewer:
            return valuator.estimate_theft_value(seats, max_loss)
        return sum(
            [
                valuator.estimate_loss_value(seat, max_loss)
                + valuator.estimate_gain_value(context.seat, max_loss)
                for seat in seats
            ],
            0.0,
        )

    def estimate_baseline_value(self, step: EffectStep, valuator: BaselineValuator) -> float:
        return (
            valuator.estimate_gain_value(step.gain)
            * estimate_opponent_count(step, valuator)
            * (1 + 1 / valuator.opponent_count)
        )


class LevyStep(StepKind):
    """Steals PP from each opponent, and emits `LevyPaid` instead of `StepDone`."""

    name: ClassVar[str] = "levy"
    keys: ClassVar[tuple[str, ...]] = ("amount",)
    required_keys: ClassVar[tuple[str, ...]] = ("amount",)

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText("take {n} PP from each opponent", "prenez {n} PP à chaque adversaire")
        return text.format(n=step.amount)

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        levy = Gain(Pieces(pp=context.step.amount))
        return any(
            p.seat != context.seat and may_hold_any(view, p.seat, levy) for p in view.players
        )

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        for payer in state.players:
            if payer.seat != context.seat:
                paid = collect_loss(state, payer, Gain(Pieces(pp=context.step.amount)))
                apply_gain(state.get_player(context.seat), paid)
                if state.narrated:
                    state.emit_public_event(LevyPaid(context.seat, payer.seat, paid.pieces.pp))

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        levy = Gain(Pieces(pp=context.step.amount))
        if context.seat != view.viewer:
            return valuator.estimate_loss_value(view.viewer, levy)
        return valuator.estimate_theft_value(
            [player.seat for player in view.players if player.seat != context.seat], levy
        )

    def estimate_baseline_value(self, step: EffectStep, valuator: BaselineValuator) -> float:
        return min(step.amount, _MAX_VALUED_LEVY) * (valuator.opponent_count + 1.0)
