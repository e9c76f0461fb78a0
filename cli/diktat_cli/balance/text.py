"""Formats the balance report for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Final, NamedTuple

from diktat_cli.balance.report import (
    MANOEUVRES,
    VP_SOURCES,
    BalanceReport,
    PlayerCountReport,
    Rate,
    TrophyUsage,
    WinShare,
)
from diktat_cli.output import format_table
from diktat_engine.text import counted

_MAX_NAME_LENGTH: Final = 26
_FAIR_SHARE_WIDTH: Final = 20

_Row = tuple[str, list[str]]


class UsageRates(NamedTuple):
    """Rates of a card or marker face over all player counts. None means no samples."""

    name: str
    taken: float | None
    used: float | None
    share: float | None
    """The wins of the players who took it, divided by their fair share."""


def format_report(report: BalanceReport, glyph: str) -> Iterator[str]:
    tables = report.tables
    yield format_title(report)
    yield from ("", "Wins, where 1.00 (|) is a fair share. Seat 1 is the first Administrator's.")
    for table in tables:
        rows = [_build_wins_row(wins, glyph) for wins in table.factions + table.seats]
        yield from _format_section([f"{table.players} players", ""], rows, left_column_count=2)
    counts = [f"{table.players} players" for table in tables]
    yield from _format_section(["VP of a player", *counts], _build_vp_rows(tables))
    rows = [(verb, [f"{t.manoeuvres[verb]:.1f}" for t in tables]) for verb in MANOEUVRES]
    yield from _format_section(["Manoeuvres of a player", *counts], rows)
    yield from _format_section(
        ["How games end (95% interval)", *counts], _build_ending_rows(report)
    )
    for kind, taken, taken_format in (
        ("cards", "taken", "{:.0%}"),
        ("markers", "a game", "{:.2f}"),
    ):
        rows = [
            _build_usage_row(usage, taken_format) for usage in compute_usage_rates(tables, kind)
        ]
        yield from _format_section([kind.capitalize(), taken, "used", "takers win"], rows)
    yield from ("", f"{counted(len(report.warnings), 'warning')}{':' if report.warnings else '.'}")
    yield from (f"  {warning}" for warning in report.warnings)


def format_title(report: BalanceReport) -> str:
    games = counted(report.tables[0].games, "game")
    return f"{report.name}: {games} of {report.bot} self-play a player count, seed {report.seed}."


def compute_usage_rates(tables: Sequence[PlayerCountReport], kind: str) -> Iterator[UsageRates]:
    """Yield the rates of each trophy in the field `kind`, which is "cards" or "markers"."""
    columns: list[list[TrophyUsage]] = [getattr(table, kind) for table in tables]
    for row in zip(*columns, strict=True):
        taken = sum(usage.taken for usage in row)
        fair_wins = sum(
            usage.taken / table.players for usage, table in zip(row, tables, strict=True)
        )
        yield UsageRates(
            row[0].name,
            _compute_ratio(taken, sum(usage.offered for usage in row)),
            _compute_ratio(
                sum(usage.used or 0 for usage in row), sum(usage.held or 0 for usage in row)
            ),
            _compute_ratio(sum(usage.wins for usage in row), fair_wins),
        )


def truncate_name(name: str, max_length: int) -> str:
    """Elide the middle of a `name` over `max_length`, keeping the face number at its end."""
    return name if len(name) <= max_length else f"{name[: max_length - 9]}...{name[-6:]}"


def _compute_ratio(numerator: float, denominator: float) -> float | None:
    return numerator / denominator if denominator else None


def _build_wins_row(wins: WinShare, glyph: str) -> _Row:
    if wins.share is None:
        return wins.name, ["did not play"]
    length = min(round(wins.share * _FAIR_SHARE_WIDTH), 2 * _FAIR_SHARE_WIDTH)
    bar = (glyph * length).ljust(_FAIR_SHARE_WIDTH)
    share_text = f"{wins.share:.2f} +/- {wins.margin:.2f}"
    return wins.name, [f"{share_text}  {bar[:_FAIR_SHARE_WIDTH]}|{bar[_FAIR_SHARE_WIDTH:]}"]


def _build_vp_rows(tables: Sequence[PlayerCountReport]) -> Iterator[_Row]:
    for source, name in VP_SOURCES.items():
        if any(table.vp[source] for table in tables):
            yield name, [f"{table.vp[source]:.2f}" for table in tables]
    yield "In all", [f"{sum(table.vp.values()):.2f}" for table in tables]
    yield "The winner", [f"{table.winning_vp:.2f}" for table in tables]


def _build_ending_rows(report: BalanceReport) -> Iterator[_Row]:
    tables = report.tables
    for cycle, ended in enumerate(zip(*(t.ended_in_cycle for t in tables), strict=True), 1):
        if any(ended):
            yield f"In cycle {cycle}", _format_percentages(tables, ended)
    races = [table.race for table in tables]
    for name, row in (
        (f"Won with {report.victory_vp} VP or more", [race.won_at_target for race in races]),
        ("Before the last cycle", [race.ended_early for race in races]),
        ("By the tie-break", [race.tie_break for race in races]),
        ("Leader after cycle 1 wins", [race.first_leader_won for race in races]),
    ):
        yield name, [_format_rate(rate) for rate in row]


def _format_rate(rate: Rate) -> str:
    if rate.rate is None or rate.low is None or rate.high is None:
        return "-"
    return f"{rate.rate:.1%} ({rate.low * 100:.0f}-{rate.high * 100:.0f})"


def _format_percentages(tables: Sequence[PlayerCountReport], games: Sequence[int]) -> list[str]:
    return [f"{count / table.games:.1%}" for count, table in zip(games, tables, strict=True)]


def _build_usage_row(usage: UsageRates, taken_format: str) -> _Row:
    cells = ((usage.taken, taken_format), (usage.used, "{:.0%}"), (usage.share, "{:.2f}"))
    return usage.name, [
        "-" if value is None else value_format.format(value) for value, value_format in cells
    ]


def _format_section(
    headings: list[str], rows: Iterable[_Row], left_column_count: int = 1
) -> list[str]:
    body = [[f"  {truncate_name(name, _MAX_NAME_LENGTH)}", *cells] for name, cells in rows]
    return ["", *format_table([headings, *body], left_column_count)]
