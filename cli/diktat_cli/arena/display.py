"""Formats a tournament's standings as text."""

from collections.abc import Iterator
from typing import Final

from diktat_cli.arena.standings import EntrantResult, Standings
from diktat_cli.intervals import compute_wilson_interval
from diktat_cli.output import format_table
from diktat_engine.text import counted

_HEADINGS: Final = ("Entrant", "Played", "Wins", "Win rate", "95% interval", "VP", "Rating")
_VERBS: Final = {"crashed": "crashed", "stalled": "stalled", "illegal": "played illegally"}


def format_report(standings: Standings) -> Iterator[str]:
    plan = standings.plan
    yield (
        f"{counted(standings.games, 'game')} of {plan.pack.id} for {plan.players} players, "
        f"seed {plan.seed}. A fair share of wins is {1 / plan.players:.0%}."
    )
    ranked = sorted(standings.entrants, key=_get_sort_key, reverse=True)
    yield from ("", *format_table([_HEADINGS, *map(_build_row, ranked)]))
    if notes := [note for standing in ranked for note in _format_notes(standing)]:
        yield from ("", *notes)


def _get_sort_key(result: EntrantResult) -> tuple[float, float]:
    return result.wins / max(result.played, 1), result.rating.ordinal()


def _build_row(result: EntrantResult) -> tuple[str, ...]:
    if not result.played:
        return (result.name, "0", *"-----")
    return (
        result.name,
        f"{result.played:,}",
        f"{result.wins:,.1f}",
        f"{result.wins / result.played:.1%}",
        "{:.1%} to {:.1%}".format(*compute_wilson_interval(result.wins, result.played)),
        f"{result.vp / result.played:.2f}",
        f"{result.rating.ordinal():.1f}",
    )


def _format_notes(result: EntrantResult) -> Iterator[str]:
    if result.lost_turns or result.faults:
        yield f"{result.name} lost {counted(result.lost_turns, 'turn')}."
    for faults in result.faults.values():
        yield (
            f"  It {_VERBS[faults.kind]} {counted(faults.count, 'time')}, "
            f"first in game {faults.first_game}: {faults.first_detail}"
        )
    if result.printed_bytes:
        size = counted(result.printed_bytes, "byte")
        yield f"{result.name} printed {size}, which --records keeps."
