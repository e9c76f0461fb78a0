"""The owner says which opponent, or which sector, the next steps are about."""

from typing import ClassVar

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import EffectStep, Who
from diktat_engine.model.view import View
from diktat_engine.rules.effects.amounts import resolve_seats
from diktat_engine.rules.effects.phrases import LocalizedText, SectorNames
from diktat_engine.rules.effects.step_kind import StepContext, StepKind
from diktat_engine.state.game_state import GameState


class PickOpponentStep(StepKind):
    name: ClassVar[str] = "pick_opponent"
    allowed_targets: ClassVar[tuple[Who, ...]] = (Who.OPPONENTS, Who.LEADERS)
    is_pick: ClassVar[bool] = True
    question: ClassVar[LocalizedText] = LocalizedText("Which opponent?", "Quel adversaire\u00a0?")
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} picks {other}.", "{seat} désigne {other}."
    )

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        if step.who is Who.LEADERS:
            return LocalizedText(
                "pick an opponent ahead of you", "désignez un adversaire qui vous devance"
            )
        return LocalizedText("pick an opponent", "désignez un adversaire")

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        return [Choose(seat=seat) for seat in resolve_seats(view, context)]

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        if state.narrated:
            state.emit_public_event(StepDone(context.seat, self.name, choice.seat))


class PickSectorStep(StepKind):
    name: ClassVar[str] = "pick_sector"
    is_pick: ClassVar[bool] = True
    question: ClassVar[LocalizedText] = LocalizedText("Which sector?", "Quel secteur\u00a0?")
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} picks {sector}.", "{seat} désigne {sector}."
    )

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        return LocalizedText("pick a sector", "désignez un secteur")

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        return [Choose(sector=sector) for sector in view.pack.open_sectors]

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        if state.narrated:
            state.emit_public_event(StepDone(context.seat, self.name, sector=choice.sector))
