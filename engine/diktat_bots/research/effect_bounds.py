"""Upper bounds for a pack of format 2. Each assumes that every player owns every element."""

from collections.abc import Callable, Collection, Iterator
from math import inf
from typing import Final

from diktat_engine import ALLOWANCE, Gain, Rules
from diktat_engine.packs import ABILITIES, Effect, Pack, Trigger, Who

_REACTIONS: Final = (Trigger.STRUCK, Trigger.SEEN)
_BEFORE_RESOLUTION: Final = (Trigger.DEVELOPMENT, *ABILITIES, *_REACTIONS)
_IN_RESOLUTION: Final = (Trigger.TAKE, Trigger.WIN, Trigger.LOSE)
FREE_RUN_LENGTH: Final = 2

GainCounter = Callable[[Gain], int]


def compute_max_height_with_effects(pack: Pack, players: int) -> int:
    """Return the sum of a player's own agents, stolen agents and reinforcements in Resolution."""
    own = ALLOWANCE.agents + _compute_max_gain(pack, players, count_agents, _BEFORE_RESOLUTION)
    stolen = sum(
        trigger_count * stolen_count
        for effect, trigger_count in _iter_trigger_counts(pack, _BEFORE_RESOLUTION)
        if (stolen_count := _count_stolen_agents(effect, players))
    )
    held = own + int(min(stolen, (players - 1) * own))
    resolution_triggers = _iter_trigger_counts(pack, _IN_RESOLUTION, takes=held)
    return held + int(
        sum(
            trigger_count * _count_steps(effect, "reinforce")
            for effect, trigger_count in resolution_triggers
        )
    )


def compute_max_steps_per_cycle(pack: Pack, rules: Rules, players: int) -> int:
    height, sectors = compute_max_height_with_effects(pack, players), len(pack.open_sectors)
    takes = sectors * rules.stacks_per_sector * height
    pawns = rules.manoeuvre_pawns + _compute_max_gain(
        pack, players, count_pawns, _BEFORE_RESOLUTION
    )
    tokens = players * _compute_max_gain(pack, players, count_tokens, list(Trigger), takes)
    tokens *= rules.cycles if rules.keep_tokens else 1
    runs = pawns * (FREE_RUN_LENGTH + tokens)
    for effect, trigger_count in _iter_trigger_counts(pack, ABILITIES):
        runs += int(trigger_count) * sum(step.amount for step in effect.all_steps())
    trigger_counts = _iter_trigger_counts(pack, list(Trigger), takes, reactions=players * runs)
    questions = int(
        sum(
            trigger_count * (1 + len(effect.all_steps()))
            for effect, trigger_count in trigger_counts
        )
    )
    return 1 + sectors + takes + players * (pawns * (height + 1) + runs + questions + sectors)


def _compute_max_gain(
    pack: Pack, players: int, count: GainCounter, triggers: Collection[Trigger], takes: float = inf
) -> int:
    """Return one player's maximum gain in a cycle.

    It is finite because a reaction that gives more than PP and VP always has a `once`.
    """
    total: float = max(
        count(faction.development) + count(faction.endowment) for faction in pack.factions
    )
    for effect, trigger_count in _iter_trigger_counts(pack, triggers, takes):
        gains = [step for step in effect.all_steps() if step.kind == "gain"]
        given = sum(count(step.gain) * (1 if step.who is Who.ME else players) for step in gains)
        if amount := count(effect.gain) + given:
            total += trigger_count * amount
    return int(total)


def _iter_trigger_counts(
    pack: Pack, triggers: Collection[Trigger], takes: float = inf, reactions: float = inf
) -> Iterator[tuple[Effect, float]]:
    """Yield each effect, and the maximum times that it applies for one player in a cycle."""
    effects = [effect for element in pack.elements() for effect in element.effects]
    markers_leave = any(_count_steps(item, "discard", "steal_marker") for item in effects)
    owners = [(card.element, 0) for card in pack.cards]
    owners += [(item.element, 0) for item in pack.factions if item.element is not None]
    owners += [(face, sector.markers) for sector in pack.sectors for face in sector.faces]
    sectors = len(pack.open_sectors)
    for element, markers in owners:
        counts_by_trigger: dict[Trigger, float] = {Trigger.WIN: sectors, Trigger.LOSE: sectors}
        counts_by_trigger |= dict.fromkeys(_REACTIONS, reactions)
        if markers and markers_leave:  # A slot that is emptied and refilled is unused again.
            counts_by_trigger |= {Trigger.TAKE: takes, **dict.fromkeys(ABILITIES, markers)}
        for effect in element.all_effects():
            if effect.trigger in triggers:
                yield effect, 1 if effect.once else counts_by_trigger.get(effect.trigger, 1)


def _count_stolen_agents(effect: Effect, players: int) -> int:
    stolen = 0
    for step in effect.all_steps():
        if step.kind == "steal":
            stolen += count_agents(step.gain) * (1 if step.who is Who.OPPONENT else players - 1)
        elif step.options and step.who is Who.OPPONENT:
            stolen += max(count_agents(option.cost) for option in step.options)
    return stolen


def _count_steps(effect: Effect, *kinds: str) -> int:
    return sum(step.kind in kinds for step in effect.all_steps())


def count_agents(gain: Gain) -> int:
    return gain.pieces.agents


def count_pawns(gain: Gain) -> int:
    return gain.pawns


def count_tokens(gain: Gain) -> int:
    return gain.pieces.spy + gain.pieces.assassin
