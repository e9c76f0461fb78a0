"""Rendering primitives for all terminal output. Every string passes through `render_text`."""

from collections.abc import Iterable, Sequence
from typing import Final

from rich.console import RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from diktat_cli.output import escape_control_characters
from diktat_engine import Pieces

INPUT_STYLE: Final = "bold cyan"
"""The style of text that the player can type."""
DIM_STYLE: Final = "dim"
WARNING_STYLE: Final = "bold yellow"
ERROR_STYLE: Final = "bold red"

_SEAT_STYLES: Final = ("yellow", "magenta", "green", "bright_blue", "bright_red")

Cell = str | Text


def render_text(content: str, style: str = "") -> Text:
    """Render untrusted `content` with control characters escaped and no markup parsing."""
    return Text(escape_control_characters(content), style)


def join_text(parts: Iterable[Cell], separator: str = " ") -> Text:
    return Text(separator).join(map(_to_text, parts))


def render_sentence(content: str, style: str = "") -> Text:
    """Render trusted `content`, with the spans in backticks in `INPUT_STYLE`."""
    parts = content.split("`")
    return join_text(
        (render_text(part, INPUT_STYLE if n % 2 else style) for n, part in enumerate(parts)), ""
    )


def render_heading(content: str) -> Rule:
    return Rule(render_text(content, "bold"), align="left", characters="-", style=DIM_STYLE)


def render_table(
    rows: Iterable[Sequence[Cell]], header: Sequence[str] = (), indent: int = 0
) -> Table:
    """Render `rows` as a table whose last column takes the remaining width and wraps."""
    cells = [[_to_text(cell) for cell in row] for row in rows]
    table = Table(*header, box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style=DIM_STYLE)
    table.show_header = bool(header)
    for first, *rest in cells:
        table.add_row(Text(" " * indent) + first, *rest)
    for column in table.columns:
        column.overflow = "fold"
    return table


def render_labelled(label: Cell, body: RenderableType) -> RenderableType:
    """Render `body` indented beside `label`, so that wrapped text cannot imitate game output."""
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(overflow="fold")
    table.add_column(overflow="fold")
    table.add_row(_to_text(label), render_text(body) if isinstance(body, str) else body)
    return table


def render_seat(seat: str, seats: Sequence[str]) -> Text:
    return render_text(seat, get_seat_style(seat, seats))


def get_seat_style(seat: str, seats: Sequence[str]) -> str:
    return _SEAT_STYLES[seats.index(seat) % len(_SEAT_STYLES)] if seat in seats else ""


def format_pieces(pieces: Pieces) -> str:
    """Format `pieces` as text such as `3C 2G 3E, 1 Spy, 5 PP`."""
    parts = [f"{pieces.citizen}C {pieces.guard}G {pieces.emissary}E"]
    parts += [f"{pieces.spy} Spy"] if pieces.spy else []
    parts += [f"{pieces.assassin} Assassin"] if pieces.assassin else []
    return ", ".join([*parts, f"{pieces.pp} PP"])


def format_clock(seconds: float) -> str:
    """Format `seconds` as text such as `0:42`, `3 h` or `2 days`."""
    whole_seconds = max(int(seconds), 0)
    if whole_seconds >= 2 * 86_400:
        return f"{whole_seconds // 86_400} days"
    return (
        f"{whole_seconds // 3600} h"
        if whole_seconds >= 2 * 3600
        else f"{whole_seconds // 60}:{whole_seconds % 60:02}"
    )


def _to_text(cell: Cell) -> Text:
    return render_text(cell) if isinstance(cell, str) else cell
