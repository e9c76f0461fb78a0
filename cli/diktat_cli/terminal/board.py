"""Renders the board, with the identifiers that typed actions use."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from diktat_cli.terminal.layout import (
    DIM_STYLE,
    WARNING_STYLE,
    join_text,
    render_heading,
    render_seat,
    render_sentence,
    render_table,
    render_text,
)
from diktat_engine import FACTION, UNKNOWN, ElementId, MarkKind, PlayerView, StackView, View
from diktat_engine.packs import describe_pieces
from diktat_engine.text import cards_in, estimated_pp


def render_board(view: View) -> Group:
    phase, rules = view.phase.name.capitalize(), view.rules
    title = f"Cycle {view.cycle} of {rules.cycles}: {phase}. Target: {rules.victory_vp} VP"
    sectors = [_render_sector_row(view, supply.sector, supply.markers) for supply in view.supply]
    parts: list[RenderableType] = [
        render_heading(title),
        render_standings(view),
        render_table(sectors, ("Sector", "Markers", "Cards", "Stacks, top agent first")),
    ]
    if view.has_face_down_card and view.face_down_card is None:
        parts.append(
            render_sentence(
                "One more card lies face down. Type `cards` for their effects.", DIM_STYLE
            )
        )
    for player in view.players:
        if player.seat == view.viewer and player.screen is not None:
            parts.append(
                join_text([render_text("Your screen:", "bold"), describe_pieces(player.screen)])
            )
    return Group(*parts)


def render_standings(view: View) -> Table:
    players = [_render_player_row(view, player) for player in view.players]
    return render_table(players, ("Seat", "VP", "PP", "Pawns", "Owns"))


def list_seats(view: View) -> list[str]:
    return [player.seat for player in view.players]


def render_stacks(view: View, stacks: Iterable[StackView]) -> Text:
    """Render `stacks` as text such as `1 polisec ?E?  2 syndicat GC`."""
    seats = list_seats(view)
    return join_text(
        (
            join_text(
                [str(s.stack), render_seat(s.owner, seats), _render_team(s.team), *_render_marks(s)]
            )
            for s in stacks
        ),
        "   ",
    )


def _render_team(team: str) -> Text:
    """Render `team`, followed by its height if more than three agents are unknown."""
    letters = render_text(team, "bold")
    return (
        join_text([letters, render_text(f"[{len(team)}]", DIM_STYLE)], "")
        if team.count(UNKNOWN) > 3
        else letters
    )


def _render_marks(stack: StackView) -> list[Text]:
    """Render marks such as `(revealed; protected 1,3)`. A fully revealed stack has no positions."""
    notes = []
    for kind in MarkKind:
        positions, label = sorted(stack.positions(kind)), kind.name.lower()
        if kind is MarkKind.REVEALED and len(positions) == len(stack.team):
            notes.append(label)
        elif positions:
            notes.append(f"{label} {','.join(map(str, positions))}")
    return [render_text(f"({'; '.join(notes)})", WARNING_STYLE)] if notes else []


def _render_player_row(view: View, player: PlayerView) -> list[str | Text]:
    seat = render_seat(player.seat, list_seats(view))
    owned = [render_text("administrator")] if player.seat == view.administrator else []
    if view.pack.faction_by_id[player.seat].element is not None:
        owned.append(
            _render_owned_element("faction", player.faction_used, _is_spent(view, player, FACTION))
        )
    for card in player.cards:
        owned.append(
            _render_owned_element(
                f"card:{card.number}", card.used, _is_spent(view, player, card.number)
            )
        )
    for slot in player.slots:
        label = slot.sector + f" x{slot.markers}" * (slot.markers > 1)
        face = view.pack.face_number(slot.sector, slot.markers)
        owned.append(
            _render_owned_element(label, slot.used, _is_spent(view, player, slot.sector, face))
        )
    return [
        join_text([seat, "(you)"]) if player.seat == view.viewer else seat,
        render_text(str(player.vp), "bold"),
        _format_pp(view, player),
        str(player.pawns),
        join_text(owned, ", "),
    ]


def _format_pp(view: View, player: PlayerView) -> str:
    known = view.final_pp or player.screen is not None
    return f"{'' if known else '~'}{estimated_pp(view, player.seat)}"


def _is_spent(view: View, player: PlayerView, element: ElementId, face: int = 0) -> bool:
    seat = "" if isinstance(element, int) else player.seat
    return any((id.seat, id.element, id.face) == (seat, element, face) for id in view.spent)


def _render_owned_element(label: str, used: bool, spent: bool) -> Text:
    if spent:
        return render_text(f"{label} (spent)", DIM_STYLE)
    return render_text(f"{label} (used)", DIM_STYLE) if used else render_text(label)


def _render_sector_row(view: View, sector: str, markers: int) -> list[str | Text]:
    cards = [f"({n})" if n == view.face_down_card else str(n) for n in cards_in(view, sector)]
    stacks = render_stacks(view, view.stacks_in(sector))
    if sector in view.closed_sectors:
        stacks = join_text([render_text("closed", WARNING_STYLE), stacks], "   ")
    return [sector, str(markers), " ".join(cards), stacks]
