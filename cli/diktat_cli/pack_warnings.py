"""Warnings about pack content that is valid but probably unintended."""

from collections.abc import Iterator
from typing import Final

from diktat_engine import MAX_PLAYERS, MIN_PLAYERS, SetupError, rules_for
from diktat_engine.packs import (
    THAT_SECTOR,
    Condition,
    Count,
    Counted,
    Effect,
    Element,
    Pack,
    Trigger,
    Who,
)

_STACK_STEP_KINDS: Final = (
    "move",
    "promote",
    "protect",
    "recall",
    "reinforce",
    "reorder",
    "reveal",
)
_RESOLUTION_TRIGGERS: Final = (Trigger.TAKE, Trigger.WIN, Trigger.LOSE)


def generate_warnings(pack: Pack) -> Iterator[str]:
    if len(pack.factions) < MIN_PLAYERS:
        yield f"No match can be played with fewer than {MIN_PLAYERS} factions."
    try:
        rules_for(pack, {})
    except SetupError as error:
        yield str(error)
    for sector in pack.sectors:
        if len(sector.faces) > sector.markers and not sector.closed:
            yield f"{sector.id} has more faces than markers, so its last face never shows."
    for card in pack.cards:
        if not set(card.sectors) & set(pack.open_sectors):
            yield f"Card {card.number} is linked to no open sector, so nobody can take it."
    for name, element in _iter_named_elements(pack):
        for number, effect in enumerate(element.effects, 1):
            for problem in dict.fromkeys([*_check_steps(effect), *_check_counts(pack, effect)]):
                yield f"{name}, effect {number}: {problem}"


def _iter_named_elements(pack: Pack) -> Iterator[tuple[str, Element]]:
    yield from (
        (faction.id, faction.element) for faction in pack.factions if faction.element is not None
    )
    for sector in pack.sectors:
        yield from ((f"{sector.id}, face {n}", face) for n, face in enumerate(sector.faces, 1))
    yield from ((f"Card {card.number}", card.element) for card in pack.cards)


def _check_steps(effect: Effect) -> Iterator[str]:
    """Yield a warning for each step of `effect` that its trigger makes ineffective."""
    steps = effect.all_steps()
    resolving = effect.trigger in _RESOLUTION_TRIGGERS
    picks = any(step.kind == "pick_sector" for step in steps)
    for step in steps:
        if step.kind in _STACK_STEP_KINDS and effect.trigger is Trigger.DEVELOPMENT:
            yield f"{step.kind} needs a stack, and there is none at Development."
        elif (
            step.kind in _STACK_STEP_KINDS
            and resolving
            and step.sector == THAT_SECTOR
            and not picks
        ):
            yield f"{step.kind} cannot reach the sector that is being resolved."
        elif step.kind == "close" and effect.trigger is Trigger.END:
            yield "close does nothing at the end of the game."


def _check_counts(pack: Pack, effect: Effect) -> Iterator[str]:
    """Yield a warning for each unsatisfiable condition and always-zero multiplier of `effect`."""
    steps = effect.all_steps()
    for condition in (effect.condition, *[step.condition for step in steps]):
        if condition is not None and not _is_satisfiable(pack, condition):
            yield "a condition can never hold under the pack's rules."
    for step in steps:
        if step.per is not None and _get_upper_bound(pack, step.per) == 0:
            yield f"the per of {step.kind} always counts 0 under the pack's rules."


def _is_satisfiable(pack: Pack, condition: Condition) -> bool:
    count = condition.counting
    if count is None:
        return True
    if count.what is Counted.CYCLE and condition.at_most == 0:
        return False
    upper_bound = _get_upper_bound(pack, count)
    return upper_bound is None or upper_bound >= condition.at_least


def _get_upper_bound(pack: Pack, count: Count) -> int | None:
    """Return an upper bound of `count` under the rules of `pack`, or None if none is known."""
    rules, seats = pack.rules, min(len(pack.factions), MAX_PLAYERS)
    players = {Who.ME: 1, Who.OPPONENT: 1, Who.EVERYONE: seats}.get(count.who, seats - 1)
    markers = [s.markers for s in pack.sectors if count.sector in ("", THAT_SECTOR, s.id)]
    sectors = 1 if count.sector else len(pack.open_sectors)
    upper_bound = {
        Counted.MARKERS: sum(sorted(markers, reverse=True)[:sectors]),
        Counted.SLOTS: players * min(rules.influence_slots, sectors),
        Counted.CARDS: rules.cycles * (rules.face_up_cards + 1),
        Counted.STACKS: sectors * rules.stacks_per_sector,
        Counted.RANK: players * max(faction.rank for faction in pack.factions),
        Counted.CYCLE: rules.cycles,
        Counted.PLAYERS: players,
        Counted.ADMINISTRATOR: 1,
    }.get(count.what)
    return None if upper_bound is None else upper_bound // count.every
