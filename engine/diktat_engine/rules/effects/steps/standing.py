"""The steps of standing effects. They never run: `state/effect_summary.py` sums their amounts."""

from typing import ClassVar, Final

from diktat_engine.model.effect import EffectStep, Trigger
from diktat_engine.model.pieces import Gain
from diktat_engine.rules.effects.phrases import LocalizedText, SectorNames, format_multiplier
from diktat_engine.rules.effects.step_kind import StepKind
from diktat_engine.rules.effects.valuators import BaselineValuator

_DEVELOPS_PER_CYCLE: Final = 0.7
_STRUGGLES_PER_CYCLE: Final = 0.3


class StandingStep(StepKind):
    keys: ClassVar[tuple[str, ...]] = ("amount", "per")
    required_keys: ClassVar[tuple[str, ...]] = ("amount",)
    triggers: ClassVar[tuple[Trigger, ...]] = (Trigger.STANDING,)


class DevelopDiscountStep(StandingStep):
    name: ClassVar[str] = "develop_discount"

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText(
            "developing costs you {n} PP less{per}", "développer vous coûte {n} PP de moins{per}"
        )
        return text.format(n=step.amount, per=format_multiplier(step.per, names))

    def estimate_baseline_value(self, step: EffectStep, valuator: BaselineValuator) -> float:
        return (
            min(step.amount * 1.0, valuator.estimate_gain_value(Gain(vp=1))) * _DEVELOPS_PER_CYCLE
        )


class BidBonusStep(StandingStep):
    name: ClassVar[str] = "bid_bonus"

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        text = LocalizedText(
            "your bids count for {n} more{per}", "vos mises valent {n} de plus{per}"
        )
        return text.format(n=step.amount, per=format_multiplier(step.per, names))

    def estimate_baseline_value(self, step: EffectStep, valuator: BaselineValuator) -> float:
        return (
            min(step.amount * 1.0, valuator.estimate_gain_value(Gain(vp=1))) * _STRUGGLES_PER_CYCLE
        )
