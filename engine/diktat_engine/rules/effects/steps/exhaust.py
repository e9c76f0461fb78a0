"""An opponent's ability is marked Used."""

from typing import ClassVar, Final

from diktat_engine.events import StepDone
from diktat_engine.model.actions import Choose
from diktat_engine.model.effect import ABILITIES, EffectStep, Who
from diktat_engine.model.pieces import FACTION, ElementId
from diktat_engine.model.view import EffectId, View
from diktat_engine.rules.effects.phrases import LocalizedText, Noun, SectorNames, format_one_of
from diktat_engine.rules.effects.step_kind import OPPONENT_TARGETS, StepContext, StepKind
from diktat_engine.rules.effects.valuators import PositionValuator
from diktat_engine.state.elements import set_used_mark
from diktat_engine.state.game_state import GameState
from diktat_engine.views.conditions import resolve_players

_ABILITY: Final = Noun(
    LocalizedText("special ability", "capacité"), LocalizedText("abilities", "capacités"), "une"
)


class ExhaustStep(StepKind):
    name: ClassVar[str] = "exhaust"
    allowed_targets: ClassVar[tuple[Who, ...]] = OPPONENT_TARGETS
    question: ClassVar[LocalizedText] = LocalizedText(
        "Exhaust which ability?", "Quelle capacité épuiser\u00a0?"
    )
    event_template: ClassVar[LocalizedText] = LocalizedText(
        "{seat} exhausts an ability of {other}: {element}.",
        "{seat} épuise une capacité ({other})\u00a0: {element}.",
    )
    baseline_value: ClassVar[float] = 0.8

    def format_step(self, step: EffectStep, names: SectorNames) -> LocalizedText:
        ability = format_one_of(_ABILITY, step.who)
        return LocalizedText("exhaust {it} for the cycle", "épuisez {it} pour le Cycle").format(
            it=ability
        )

    def list_options(self, view: View, context: StepContext) -> list[Choose]:
        pack, options = view.pack, []
        for opponent in resolve_players(view, context, context.step.who):
            unused_elements: list[tuple[ElementId, int]] = (
                [] if opponent.faction_used else [(FACTION, 0)]
            )
            unused_elements += [(card.number, 0) for card in opponent.cards if not card.used]
            for slot in opponent.slots:
                if not slot.used:
                    unused_elements.append(
                        (slot.sector, pack.face_number(slot.sector, slot.markers))
                    )
            for element, face in unused_elements:
                if any(
                    effect.trigger in ABILITIES
                    for effect in pack.effects(opponent.seat, element, face)
                ):
                    options.append(Choose(seat=opponent.seat, element=element))
        return options

    def can_have_effect(self, view: View, context: StepContext, choice: Choose) -> bool:
        """Return false for a once-a-game ability that is already spent."""
        assert choice.element is not None
        face = 0
        for slot in view.player(choice.seat).slots:
            if slot.sector == choice.element:
                face = view.pack.face_number(slot.sector, slot.markers)
        for index, effect in enumerate(view.pack.effects(choice.seat, choice.element, face)):
            if effect.trigger in ABILITIES:
                return (
                    EffectId(choice.seat, choice.element, face, index).as_spent() not in view.spent
                )
        return False

    def apply(self, state: GameState, context: StepContext, choice: Choose) -> None:
        assert choice.element is not None
        set_used_mark(state.get_player(choice.seat), choice.element, used=True)
        if state.narrated:
            state.emit_public_event(
                StepDone(context.seat, self.name, choice.seat, element=choice.element)
            )

    def estimate_value(
        self, view: View, context: StepContext, choice: Choose, valuator: PositionValuator
    ) -> float:
        assert choice.element is not None
        return -valuator.estimate_ability_value(choice.seat, choice.element)
