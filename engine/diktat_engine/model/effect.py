"""The data model of effects: a trigger, a condition and steps, each from a closed set."""

import re
from enum import auto
from typing import Any, Final, NamedTuple

from diktat_engine.model.enums import IdentityHashEnum
from diktat_engine.model.pieces import NO_GAIN, Gain

THAT_SECTOR: Final = "that"
"""The placeholder id of the sector that the trigger or a `pick_sector` step bound."""

LANGUAGE_PATTERN: Final = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8}){0,2}")


class Translation(NamedTuple):
    """A text in one language."""

    language: str
    """A language code such as `fr`. Empty if the text applies to every language."""
    text: str
    """The text in that language."""


class Trigger(IdentityHashEnum):
    """When an effect applies. docs/effects.md describes each."""

    TAKE = auto()
    """The card is taken, or a take turns this face up."""
    DEVELOPMENT = auto()
    """Each Development, after all income."""
    SPECIAL = auto()
    """The owner spends a pawn on the ability."""
    MANIFESTATION = auto()
    """The owner uses the ability before their manoeuvre."""
    STANDING = auto()
    """Continuously, while the element is owned."""
    WIN = auto()
    """The owner wins a sector, before the takes."""
    LOSE = auto()
    """An opponent wins a sector where the owner has a stack."""
    STRUCK = auto()
    """An opponent strikes one of the owner's agents."""
    SEEN = auto()
    """An opponent looks at one of the owner's agents."""
    END = auto()
    """The game ends, before the winner is determined."""


ABILITIES: Final = (Trigger.SPECIAL, Trigger.MANIFESTATION)
"""The triggers that the owner activates with an action."""


class Once(IdentityHashEnum):
    """The period in which an effect applies at most once."""

    CYCLE = auto()
    """At most once per cycle."""
    GAME = auto()
    """At most once per game, even if the card changes owner."""


class Who(IdentityHashEnum):
    """A set of players, relative to an effect's owner."""

    ME = auto()
    """The owner."""
    OPPONENT = auto()
    """The opponent that the trigger or a `pick_opponent` step bound."""
    OPPONENTS = auto()
    """Every player except the owner."""
    LEADERS = auto()
    """The opponents with more VP than the owner."""
    EVERYONE = auto()
    """Every player."""


class Counted(IdentityHashEnum):
    """The quantities that an effect can count. All are public, so no outcome leaks a secret."""

    MARKERS = auto()
    """Markers owned."""
    SLOTS = auto()
    """Occupied Influence slots."""
    CARDS = auto()
    """Opportunity cards owned."""
    STACKS = auto()
    """Stacks on the board."""
    AGENTS = auto()
    """Agents in stacks on the board."""
    VP = auto()
    """Victory points."""
    RANK = auto()
    """The faction's Rank."""
    CYCLE = auto()
    """The current cycle number."""
    PLAYERS = auto()
    """1 for each player."""
    ADMINISTRATOR = auto()
    """1 for the holder of the Administrator token."""


class Count(NamedTuple):
    """A quantity summed over a set of players."""

    what: Counted
    """The quantity to count."""
    who: Who = Who.ME
    """The players whose quantities are summed."""
    sector: str = ""
    """A sector id or `THAT_SECTOR` that restricts the count. Empty for all sectors."""
    every: int = 1
    """The divisor of the total. The quotient is rounded down."""


class Condition(NamedTuple):
    """A test that a count is within bounds, or that the bound sector is `that_sector`."""

    counting: Count | None = None
    """The count to test, or `None` for a sector test."""
    at_least: int = 0
    """The inclusive lower bound."""
    at_most: int | None = None
    """The inclusive upper bound, or `None`."""
    that_sector: str = ""
    """The sector id to compare, if `counting` is `None`."""


class EffectStep(NamedTuple):
    """One step of an effect. Its `kind` determines which other fields apply."""

    kind: str
    """The step's `do` value in the pack, such as `gain`."""
    who: Who = Who.ME
    """The players that the step targets."""
    sector: str = ""
    """A sector id, `THAT_SECTOR`, or empty."""
    gain: Gain = NO_GAIN
    """The amounts of a `gain`, `lose` or `steal` step."""
    amount: int = 0
    """The `amount` of a levy, a run or a standing step."""
    per: Count | None = None
    """The count that multiplies the step's amounts, or `None`."""
    condition: Condition | None = None
    """The condition under which the step runs, or `None`."""
    options: tuple[Any, ...] = ()
    """The `Alternative` values of a `choose` step."""


class Alternative(NamedTuple):
    """An option of a `choose` step."""

    cost: Gain
    """What the chooser pays. An opponent pays it to the effect's owner."""
    steps: tuple[EffectStep, ...]
    """The steps that run if the option is chosen."""
    sentence: tuple[Translation, ...] = ()
    """The option's generated description, in English and French."""


class Effect(NamedTuple):
    """A triggered rule: if its condition is true, its cost, gain and steps apply in that order."""

    trigger: Trigger
    """When the effect applies."""
    cost: Gain = NO_GAIN
    """What the owner pays. Only an ability has a cost."""
    gain: Gain = NO_GAIN
    """What the owner receives before the steps."""
    steps: tuple[EffectStep, ...] = ()
    """The steps, in execution order."""
    condition: Condition | None = None
    """The condition tested when the effect begins, or `None`."""
    once: Once | None = None
    """The period in which the effect applies at most once, or `None`."""
    sentence: tuple[Translation, ...] = ()
    """The effect's generated description, in English and French."""

    @property
    def is_certain(self) -> bool:
        """Whether the effect has neither a `condition` nor a `once` limit."""
        return self.condition is None and self.once is None

    @property
    def is_plain_gain(self) -> bool:
        """Whether the effect is certain and has no steps."""
        return self.is_certain and not self.steps

    def all_steps(self) -> list[EffectStep]:
        """Return `steps`, followed by the steps of their options."""
        nested = [inner for step in self.steps for option in step.options for inner in option.steps]
        return [*self.steps, *nested]


class StepWords(NamedTuple):
    """The display text of one kind of step in one language."""

    kind: str
    """The step's kind, as in `EffectStep.kind`."""
    language: str
    """`en` or `fr`."""
    question: str
    """The step's prompt. Empty if the step never prompts."""
    story: str
    """A template for the step's `StepDone` event, with the event's field names in braces."""
