"""Evaluates conditions and counts.

Only public fields are read, so every viewer's result is equal.
"""

from typing import Final

from mypy_extensions import mypyc_attr

from diktat_engine.model.effect import THAT_SECTOR, Condition, Count, Counted, EffectStep, Who
from diktat_engine.model.view import PlayerView, View

MAX_MULTIPLIER: Final = 100
"""The upper bound of a `per` multiplier."""


@mypyc_attr(acyclic=True)
class EffectContext:
    """An effect's owner, and the values bound to "that opponent" and "that sector"."""

    def __init__(self, seat: str, opponent: str = "", sector: str = "") -> None:
        self.seat: Final = seat
        self.opponent: Final = opponent
        self.sector: Final = sector

    def resolve_sector(self, sector: str) -> str:
        return self.sector if sector == THAT_SECTOR else sector


def resolve_players(view: View, context: EffectContext, who: Who) -> list[PlayerView]:
    """Return the players that `who` selects in `context`, clockwise."""
    if who is Who.ME:
        return [view.player(context.seat)]
    if who is Who.OPPONENT:
        return [view.player(context.opponent)]
    if who is Who.LEADERS:
        vp = view.player(context.seat).vp
        return [player for player in view.players if player.vp > vp]
    return [other for other in view.players if who is Who.EVERYONE or other.seat != context.seat]


def evaluate_condition(view: View, context: EffectContext, condition: Condition | None) -> bool:
    if condition is None:
        return True
    if condition.counting is None:
        return context.sector == condition.that_sector
    total = evaluate_count(view, context, condition.counting)
    return total >= condition.at_least and (condition.at_most is None or total <= condition.at_most)


def get_multiplier(view: View, context: EffectContext, step: EffectStep) -> int:
    """Return the multiplier of the step's amounts: its `per` count, capped, or 1."""
    return 1 if step.per is None else min(evaluate_count(view, context, step.per), MAX_MULTIPLIER)


def evaluate_count(view: View, context: EffectContext, count: Count) -> int:
    if count.what is Counted.CYCLE:
        return view.cycle // count.every
    sector = context.resolve_sector(count.sector)
    players = resolve_players(view, context, count.who)
    return (
        sum([_count_for_player(view, player, count.what, sector) for player in players])
        // count.every
    )


def _count_for_player(view: View, player: PlayerView, what: Counted, sector: str) -> int:
    if what is Counted.MARKERS:
        return sum([slot.markers for slot in player.slots if sector in ("", slot.sector)])
    if what is Counted.SLOTS:
        return len(player.slots)
    if what is Counted.CARDS:
        links = [view.pack.card_by_number[card.number].sectors for card in player.cards]
        return len([sectors for sectors in links if not sector or sector in sectors])
    if what is Counted.STACKS or what is Counted.AGENTS:
        teams = [s.team for s in view.stacks if s.owner == player.seat and sector in ("", s.sector)]
        return len(teams) if what is Counted.STACKS else len("".join(teams))
    if what is Counted.VP:
        return player.vp
    if what is Counted.RANK:
        return view.pack.faction_by_id[player.seat].rank
    return 1 if what is Counted.PLAYERS or view.administrator == player.seat else 0
