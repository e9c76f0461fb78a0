"""The registry of step kinds, keyed by a step's `do` value in a pack."""

from typing import Final

from diktat_engine.rules.effects.step_kind import StepKind
from diktat_engine.rules.effects.steps.administrator import AdministratorStep
from diktat_engine.rules.effects.steps.choose import ChooseStep
from diktat_engine.rules.effects.steps.close import CloseStep
from diktat_engine.rules.effects.steps.discard import DiscardStep
from diktat_engine.rules.effects.steps.exhaust import ExhaustStep
from diktat_engine.rules.effects.steps.gain import GainStep
from diktat_engine.rules.effects.steps.gain_marker import GainMarkerStep
from diktat_engine.rules.effects.steps.lose import LoseStep
from diktat_engine.rules.effects.steps.move import MoveStep
from diktat_engine.rules.effects.steps.pick import PickOpponentStep, PickSectorStep
from diktat_engine.rules.effects.steps.promote import PromoteStep
from diktat_engine.rules.effects.steps.protect import ProtectStep
from diktat_engine.rules.effects.steps.recall import RecallStep
from diktat_engine.rules.effects.steps.reinforce import ReinforceStep
from diktat_engine.rules.effects.steps.reorder import ReorderStep
from diktat_engine.rules.effects.steps.reveal import RevealStep
from diktat_engine.rules.effects.steps.runs import LooksStep, StrikesStep
from diktat_engine.rules.effects.steps.standing import BidBonusStep, DevelopDiscountStep
from diktat_engine.rules.effects.steps.steal import LevyStep, StealStep
from diktat_engine.rules.effects.steps.steal_card import StealCardStep, SwapCardStep
from diktat_engine.rules.effects.steps.steal_marker import StealMarkerStep

_KINDS: Final[list[StepKind]] = [
    AdministratorStep(),
    ChooseStep(),
    CloseStep(),
    DiscardStep(),
    ExhaustStep(),
    GainStep(),
    GainMarkerStep(),
    LoseStep(),
    MoveStep(),
    PickOpponentStep(),
    PickSectorStep(),
    PromoteStep(),
    ProtectStep(),
    RecallStep(),
    ReinforceStep(),
    ReorderStep(),
    RevealStep(),
    LooksStep(),
    StrikesStep(),
    DevelopDiscountStep(),
    BidBonusStep(),
    StealStep(),
    LevyStep(),
    StealCardStep(),
    SwapCardStep(),
    StealMarkerStep(),
]
STEP_KINDS: Final = {kind.name: kind for kind in _KINDS}
