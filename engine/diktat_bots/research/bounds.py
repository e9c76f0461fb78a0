"""Upper bounds on a pack's games with trading off, which fixed-size arrays need.

Format 1 has no reactions, stolen agents or reinforcements, so its bounds are tighter.
"""

from typing import Final

from diktat_bots.research.effect_bounds import (
    FREE_RUN_LENGTH,
    GainCounter,
    compute_max_height_with_effects,
    compute_max_steps_per_cycle,
    count_agents,
    count_pawns,
    count_tokens,
)
from diktat_engine import ALLOWANCE, Rules
from diktat_engine.packs import ABILITIES, Element, Pack, Trigger

_MAX_INT32: Final = 2**31 - 1


def compute_max_stack_height(pack: Pack, players: int) -> int:
    """Return the maximum agents in a stack. Those gained on a take expire before they are sent."""
    if pack.format > 1:
        return compute_max_height_with_effects(pack, players)
    return ALLOWANCE.agents + _compute_max_gain_per_cycle(pack, count_agents)


def compute_max_game_length(pack: Pack, rules: Rules, players: int) -> int:
    """Return the maximum steps in a game. Adding an agent to a team is one step."""
    if pack.format > 1:
        return min(rules.cycles * compute_max_steps_per_cycle(pack, rules, players), _MAX_INT32)
    agents = compute_max_stack_height(pack, players)
    pawns = rules.manoeuvre_pawns + _compute_max_gain_per_cycle(pack, count_pawns)
    effects = [effect for element in pack.elements() for effect in element.all_effects()]
    tokens = _compute_max_gain_per_cycle(pack, count_tokens)
    if rules.keep_tokens:
        taken = [count_tokens(effect.gain) for effect in effects if effect.trigger is Trigger.TAKE]
        tokens = rules.cycles * (tokens + agents * max(taken, default=0))
    ability_steps = sum(
        1 + sum(step.amount for step in effect.steps if step.kind in ("looks", "strikes"))
        for effect in effects
        if effect.trigger in ABILITIES
    )
    sectors = len(pack.open_sectors)
    added_and_taken = 2 * agents
    steps_per_player = (
        pawns * (FREE_RUN_LENGTH + tokens) + ability_steps + added_and_taken + sectors
    )
    return min(rules.cycles * (1 + sectors + players * steps_per_player), _MAX_INT32)


def _compute_max_gain_per_cycle(pack: Pack, count: GainCounter) -> int:
    """Return the best faction's gain before Resolution, if it owned every element."""

    def sum_gains(element: Element) -> int:
        effects = [effect for effect in element.all_effects() if effect.trigger is not Trigger.TAKE]
        return sum(max(count(effect.gain) - count(effect.cost), 0) for effect in effects)

    bonus = max(count(faction.development) for faction in pack.factions)
    # A slot shows one face of its sector at a time.
    faces = sum(max(map(sum_gains, sector.faces), default=0) for sector in pack.sectors)
    return bonus + faces + sum(sum_gains(card.element) for card in pack.cards)
