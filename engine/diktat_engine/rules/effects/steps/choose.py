"""The owner, or an opponent, chooses one of several options. An opponent pays the owner."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep, Who
from diktat_engine.model.pieces import NO_GAIN, Gain
from diktat_engine.model.view import View
from diktat_engine.rules.effects.payments import apply_gain, pay_cost
from diktat_engine.rules.effects.phrases import LocalizedText, SectorNames, join_texts
from diktat_engine.rules.effects.step_kind import StepContext, StepKind
from diktat_engine.state.game_state import GameState


class ChooseStep(StepKind):
    name: ClassVar[str] = "choose"
    keys: ClassVar[tuple[str, ...]] = ("options",)
    required_keys: ClassVar[tuple[str, ...]] = ("options",)
    allowed_targets: ClassVar[tuple[Who, ...]] = (Who.ME, Who.OPPONENT)
    question: ClassVar[LocalizedText] = LocalizedText("Which option?", "Quelle option\u00a0?")
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{other} chooses option {option}.", "{other} choisit l\u2019option {option}."
    )

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        parts = [
            LocalizedText(*[translation.text for translation in option.sentence])
            for option in step.options
        ]
        options = join_texts(parts, LocalizedText("; or ", "\u00a0; ou "))
        if step.who is Who.ME:
            return LocalizedText("either {options}", "au choix, {options}").format(options=options)
        text = LocalizedText(
            "that opponent chooses: {options}", "cet adversaire choisit\u00a0: {options}"
        )
        return text.format(options=options)

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        return [Choose(option=index + 1) for index in range(len(context.step.options))]

    def get_option_cost(self, context: StepContext, choice: Choose) -> Gain:
        cost: Gain = context.step.options[choice.option - 1].cost
        return cost

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        chooser, cost = (
            context.seat if context.step.who is Who.ME else context.opponent,
            self.get_option_cost(context, choice),
        )
        pay_cost(state.get_player(chooser), cost)
        if chooser != context.seat:
            apply_gain(state.get_player(context.seat), cost)
        if state.narrated:
            state.emit_public_event(
                StepDone(context.seat, self.name, chooser, option=choice.option)
            )
            if cost != NO_GAIN:
                event_kind = "lose" if chooser == context.seat else "steal"
                state.emit_public_event(StepDone(context.seat, event_kind, chooser, gain=cost))
