"""Renders the balance report as an SVG chart."""

from collections.abc import Sequence
from typing import Final
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from diktat_cli.balance.report import (
    MAX_FAIR_SHARE,
    MIN_FAIR_SHARE,
    VP_SOURCES,
    BalanceReport,
    PlayerCountReport,
    WinShare,
)
from diktat_cli.balance.text import UsageRates, compute_usage_rates, format_title, truncate_name
from diktat_cli.output import escape_control_characters

_WIDTH: Final = 1080
_MARGIN: Final = 24
_ROW_HEIGHT: Final = 18
_TEXT_COLOUR: Final = "#222222"
_BACKGROUND_COLOUR: Final = "#e9edf1"
_COLOURS: Final = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#999999")
_VP_COLOURS: Final = (*_COLOURS, "#f0e442", "#332288")
_WARNING_COLOUR: Final = "#d55e00"

_WINS_PANEL_WIDTH: Final = 260
_WINS_LABEL_WIDTH: Final = 96
_FAIR_SHARE_WIDTH: Final = 60
_HALF_PANEL_WIDTH: Final = 520
_LABEL_WIDTH: Final = 170
_RATE_BAR_WIDTH: Final = 120


class _Canvas:
    """An SVG document under construction. For text and bars, `y` is the text baseline."""

    def __init__(self) -> None:
        font = {"font-family": "sans-serif", "font-size": "12"}
        self._svg = Element("svg", font, xmlns="http://www.w3.org/2000/svg", fill=_TEXT_COLOUR)
        SubElement(self._svg, "rect", width="100%", height="100%", fill="white")

    def draw_text(self, x: float, y: float, content: str, size: int = 12) -> None:
        style = {"font-size": str(size), "font-weight": "bold"} if size > 12 else {}
        SubElement(
            self._svg, "text", style, x=f"{x:.1f}", y=f"{y:.1f}"
        ).text = escape_control_characters(content)

    def draw_rectangle(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        sizes = {"x": x, "y": y, "width": width, "height": height}
        SubElement(self._svg, "rect", {k: f"{v:.1f}" for k, v in sizes.items()}, fill=colour)

    def draw_bar(self, x: float, y: float, width: float, colour: str) -> None:
        self.draw_rectangle(x, y - 10, width, 12, colour)

    def to_svg(self, height: int) -> str:
        self._svg.set("viewBox", f"0 0 {_WIDTH} {height}")
        self._svg.set("width", str(_WIDTH))
        self._svg.set("height", str(height))
        indent(self._svg)
        return tostring(self._svg, encoding="unicode") + "\n"


def render_chart(report: BalanceReport) -> str:
    """Return `report` as an SVG document. Each panel function returns the `y` below its panel."""
    canvas, tables = _Canvas(), report.tables
    canvas.draw_text(_MARGIN, 36, format_title(report), 18)
    canvas.draw_text(_MARGIN, 70, "Wins, over a fair share", 14)
    band = (
        f"The band runs from {MIN_FAIR_SHARE} to {MAX_FAIR_SHARE}, and whiskers are 95% intervals."
    )
    canvas.draw_text(_MARGIN, 88, f"{band} Seat 1 is the first Administrator's.")
    y = (
        max(
            _draw_wins_panel(canvas, _MARGIN + n * _WINS_PANEL_WIDTH, 112, t)
            for n, t in enumerate(tables)
        )
        + 24
    )
    right = _MARGIN + _HALF_PANEL_WIDTH
    below_cards = _draw_usage_panel(
        canvas, _MARGIN, y, ("Cards", "taken"), list(compute_usage_rates(tables, "cards"))
    )
    y = (
        _draw_usage_panel(
            canvas,
            right,
            y,
            ("Markers", "taken a game"),
            list(compute_usage_rates(tables, "markers")),
        )
        + 24
    )
    y = _draw_endings_panel(canvas, right, _draw_vp_panel(canvas, right, y, tables) + 24, report)
    return canvas.to_svg(max(y, below_cards) + _MARGIN // 2)


def _draw_wins_panel(canvas: _Canvas, x: int, y: int, table: PlayerCountReport) -> int:
    canvas.draw_text(x, y, f"{table.players} players", 13)
    left, height = x + _WINS_LABEL_WIDTH, _ROW_HEIGHT * (len(table.factions) + table.players) + 6
    width = (MAX_FAIR_SHARE - MIN_FAIR_SHARE) * _FAIR_SHARE_WIDTH
    canvas.draw_rectangle(
        left + MIN_FAIR_SHARE * _FAIR_SHARE_WIDTH, y + 5, width, height, _BACKGROUND_COLOUR
    )
    canvas.draw_rectangle(left + _FAIR_SHARE_WIDTH - 0.5, y + 5, 1, height, _COLOURS[-1])
    for wins in table.factions:
        y += _ROW_HEIGHT
        is_fair = wins.share is None or MIN_FAIR_SHARE <= wins.share <= MAX_FAIR_SHARE
        _draw_win_share(canvas, x, y, wins, _COLOURS[0] if is_fair else _WARNING_COLOUR)
    y += 6
    for wins in table.seats:
        y += _ROW_HEIGHT
        _draw_win_share(canvas, x, y, wins, _COLOURS[4])
    return y + _ROW_HEIGHT


def _draw_win_share(canvas: _Canvas, x: int, y: int, wins: WinShare, colour: str) -> None:
    canvas.draw_text(x, y, truncate_name(wins.name, 14))
    if wins.share is not None and wins.margin is not None:
        left = x + _WINS_LABEL_WIDTH
        low, share, high = (
            min(max(wins.share + side * wins.margin, 0), 2) * _FAIR_SHARE_WIDTH
            for side in (-1, 0, 1)
        )
        canvas.draw_bar(left, y, share, colour)
        canvas.draw_rectangle(left + low, y - 4.75, high - low, 1.5, _TEXT_COLOUR)
        canvas.draw_text(
            left + max(high, MAX_FAIR_SHARE * _FAIR_SHARE_WIDTH) + 4, y, f"{wins.share:.2f}"
        )


def _draw_usage_panel(
    canvas: _Canvas, x: int, y: int, headings: tuple[str, str], rows: list[UsageRates]
) -> int:
    taken_x, used_x = x + _LABEL_WIDTH, x + _LABEL_WIDTH + _RATE_BAR_WIDTH + 50
    canvas.draw_text(x, y, headings[0], 14)
    canvas.draw_text(taken_x, y, headings[1])
    canvas.draw_text(used_x, y, "used, of cycles held")
    max_taken = max([1.0, *(row.taken or 0 for row in rows)])
    taken_format = "{:.0%}" if headings[0] == "Cards" else "{:.2f}"
    for row in rows:
        y += _ROW_HEIGHT
        canvas.draw_text(x, y, truncate_name(row.name, 24))
        if row.taken is not None:
            _draw_rate(
                canvas,
                taken_x,
                y,
                row.taken / max_taken,
                taken_format.format(row.taken),
                _COLOURS[0],
            )
        if row.used is not None:
            _draw_rate(canvas, used_x, y, row.used, f"{row.used:.0%}", _COLOURS[2])
    return y + _ROW_HEIGHT


def _draw_rate(canvas: _Canvas, x: int, y: int, rate: float, label: str, colour: str) -> None:
    canvas.draw_bar(x, y, _RATE_BAR_WIDTH, _BACKGROUND_COLOUR)
    canvas.draw_bar(x, y, rate * _RATE_BAR_WIDTH, colour)
    canvas.draw_text(x + _RATE_BAR_WIDTH + 4, y, label)


def _draw_vp_panel(canvas: _Canvas, x: int, y: int, tables: Sequence[PlayerCountReport]) -> int:
    canvas.draw_text(x, y, "VP of a player", 14)
    colours = dict(zip([name for name in VP_SOURCES if name != "lost"], _VP_COLOURS, strict=True))
    scale = 340 / max(1.0, *(sum(table.vp[source] for source in colours) for table in tables))
    for table in tables:
        y += _ROW_HEIGHT
        canvas.draw_text(x, y, f"{table.players} players")
        left = x + 70.0
        for source, colour in colours.items():
            canvas.draw_bar(left, y, table.vp[source] * scale, colour)
            left += table.vp[source] * scale
        gained, lost = sum(table.vp[source] for source in colours), -table.vp["lost"]
        canvas.draw_text(left + 4, y, f"{gained:.2f}" + (f", {lost:.2f} lost" if lost else ""))
    sources = [source for source in colours if any(table.vp[source] for table in tables)]
    for index, source in enumerate(sources):
        column = index % 3
        y += 0 if column else _ROW_HEIGHT + 2
        canvas.draw_bar(x + column * _LABEL_WIDTH, y, 12, colours[source])
        canvas.draw_text(x + column * _LABEL_WIDTH + 16, y, VP_SOURCES[source])
    return y + _ROW_HEIGHT


def _draw_endings_panel(canvas: _Canvas, x: int, y: int, report: BalanceReport) -> int:
    reached_x, early_x = x + _LABEL_WIDTH, x + _LABEL_WIDTH + _RATE_BAR_WIDTH + 50
    canvas.draw_text(x, y, "How games end", 14)
    canvas.draw_text(reached_x, y, f"with {report.victory_vp} VP or more")
    canvas.draw_text(early_x, y, "before the last cycle")
    for table in report.tables:
        y += _ROW_HEIGHT
        canvas.draw_text(x, y, f"{table.players} players")
        reached = table.reached_target / table.games
        early = sum(table.ended_in_cycle[:-1]) / table.games
        _draw_rate(canvas, reached_x, y, reached, f"{reached:.1%}", _COLOURS[1])
        _draw_rate(canvas, early_x, y, early, f"{early:.1%}", _COLOURS[1])
    return y + _ROW_HEIGHT
