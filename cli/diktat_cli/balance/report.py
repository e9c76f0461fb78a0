"""The balance report's statistics and warnings. Its field names are the JSON keys."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from typing import Final

from diktat_cli.balance.tally import CARD, Tally, Trophy, get_usage_effects
from diktat_cli.intervals import compute_wilson_interval
from diktat_cli.series import UNITS_PER_WIN
from diktat_engine.packs import Element, Pack

MIN_FAIR_SHARE: Final = 0.7
MAX_FAIR_SHARE: Final = 1.3
DEAD_RATE: Final = 0.05
"""The take rate or usage rate below which a card or a marker face is reported as dead."""

VP_SOURCES: Final = {
    "track": "Opportunity track",
    "develop": "Developing the cabal",
    "markers": "Markers, when taken",
    "cards": "Cards, when taken",
    "abilities": "Abilities",
    "development": "Development phase",
    "reactions": "Reactions",
    "end": "End of the game",
    "lost": "Paid or lost",
}
MANOEUVRES: Final = ("send", "spy", "assassinate", "extend", "develop", "special")

_Z_95: Final = 1.96


@dataclass(frozen=True)
class WinShare:
    """Wins of a faction or seat.

    `share` is 1 for a fair share, and `margin` is half the width of its 95% interval.
    """

    id: str
    name: str
    games: int
    wins: float
    share: float | None
    margin: float | None


@dataclass(frozen=True)
class Rate:
    """`count` out of `games`, with a 95% interval. With no games, the other fields are None."""

    count: float
    games: int
    rate: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class EndingRates:
    won_at_target: Rate
    ended_early: Rate
    tie_break: Rate
    first_leader_won: Rate
    """Counts only the games with a single VP leader after the first cycle."""


@dataclass(frozen=True)
class TrophyUsage:
    """Usage counts of a card or a marker face. For a face, `offered` is the number of games."""

    id: str
    name: str
    offered: int
    taken: int
    wins: float
    """The number of games won by a player who took it."""
    held: int | None
    """The number of cycles that began with it owned, or None if it has no recurring effect."""
    used: int | None
    """The number of `held` cycles in which it was used."""


@dataclass(frozen=True)
class PlayerCountReport:
    """Statistics of the games at one player count."""

    players: int
    games: int
    factions: list[WinShare]
    seats: list[WinShare]
    """Ordered clockwise from the first Administrator."""
    vp: dict[str, float]
    """Mean VP per player per game, by source."""
    manoeuvres: dict[str, float]
    """Mean count per player per game, by verb."""
    winning_vp: float
    reached_target: int
    level_on_vp: int
    ended_in_cycle: list[int]
    cards: list[TrophyUsage]
    markers: list[TrophyUsage]
    race: EndingRates


@dataclass(frozen=True)
class BalanceReport:
    pack: str
    name: str
    digest: str
    victory_vp: int
    bot: str
    seed: int
    tables: list[PlayerCountReport]
    warnings: list[str]


def make_report(pack: Pack, bot: str, seed: int, tallies: dict[int, Tally]) -> BalanceReport:
    tables = [
        _build_player_count_report(pack, players, tally) for players, tally in tallies.items()
    ]
    target = pack.rules.victory_vp
    warnings = [
        f"{t.players} players: {text}" for t in tables for text in _generate_warnings(t, target)
    ]
    return BalanceReport(pack.id, pack.name, pack.digest, target, bot, seed, tables, warnings)


def _build_player_count_report(pack: Pack, players: int, tally: Tally) -> PlayerCountReport:
    games = tally["games",]
    seats = games * players
    ended = [tally["ended", cycle] for cycle in range(1, pack.rules.cycles + 1)]
    return PlayerCountReport(
        players=players,
        games=games,
        factions=[
            _build_win_share(
                faction.id,
                faction.name,
                tally["played", faction.id],
                tally["won", faction.id],
                players,
            )
            for faction in pack.factions
        ],
        seats=[
            _build_win_share(str(seat), f"Seat {seat}", games, tally["won", seat], players)
            for seat in range(1, players + 1)
        ],
        vp={source: tally["vp", source] / seats for source in VP_SOURCES},
        manoeuvres={verb: tally["manoeuvre", verb] / seats for verb in MANOEUVRES},
        winning_vp=tally["winning vp",] / games,
        reached_target=tally["reached",],
        level_on_vp=tally["level",],
        ended_in_cycle=ended,
        cards=[
            _build_trophy_usage(tally, (CARD, card.number), card.name, card.element)
            for card in pack.cards
        ],
        markers=[
            _build_trophy_usage(tally, (sector.id, face), f"{sector.name}, face {face}", element)
            for sector in pack.sectors
            if not sector.closed
            for face, element in enumerate(sector.faces, 1)
        ],
        race=EndingRates(
            won_at_target=_build_rate(tally["reached",], games),
            ended_early=_build_rate(sum(ended[:-1]), games),
            tie_break=_build_rate(tally["level",], games),
            first_leader_won=_build_rate(tally["leader won",] / UNITS_PER_WIN, tally["led",]),
        ),
    )


def _build_rate(count: float, games: int) -> Rate:
    if not games:
        return Rate(0, 0, None, None, None)
    return Rate(count, games, count / games, *compute_wilson_interval(count, games))


def _build_win_share(id: str, name: str, games: int, win_units: int, players: int) -> WinShare:
    if not games:
        return WinShare(id, name, 0, 0.0, None, None)
    wins = win_units / UNITS_PER_WIN
    rate = (wins + 2) / (games + 4)  # The Agresti-Coull interval is valid for small samples.
    margin = _Z_95 * sqrt(rate * (1 - rate) / (games + 4))
    return WinShare(id, name, games, wins, wins / games * players, margin * players)


def _build_trophy_usage(tally: Tally, trophy: Trophy, name: str, element: Element) -> TrophyUsage:
    kind, number = trophy
    is_usable = bool(get_usage_effects(element))
    return TrophyUsage(
        id=f"card:{number}" if kind == CARD else f"marker:{kind}:{number}",
        name=name,
        offered=tally["dealt", number] if kind == CARD else tally["games",],
        taken=tally["taken", *trophy],
        wins=tally["won", *trophy] / UNITS_PER_WIN,
        held=tally["held", *trophy] if is_usable else None,
        used=tally["used", *trophy] if is_usable else None,
    )


def _generate_warnings(table: PlayerCountReport, victory_vp: int) -> Iterator[str]:
    for faction in table.factions:
        if faction.share is not None and not MIN_FAIR_SHARE <= faction.share <= MAX_FAIR_SHARE:
            share = f"{faction.share:.2f} (+/- {faction.margin:.2f})"
            yield f"{faction.name} wins {share} of a fair share."
    if not table.reached_target:
        yield f"no game reaches {victory_vp} VP."
    for usage in table.cards + table.markers:
        if usage.taken < usage.offered * DEAD_RATE:
            yield f"{usage.name} is dead: {usage.taken} taken in {usage.offered} chances."
        elif usage.held and (usage.used or 0) < usage.held * DEAD_RATE:
            yield f"{usage.name} is dead: used in {usage.used} of the {usage.held} cycles held."
