"""Renders cards, markers and factions with their effects."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.text import Text

from diktat_cli.terminal.layout import (
    DIM_STYLE,
    INPUT_STYLE,
    join_text,
    render_heading,
    render_table,
    render_text,
)
from diktat_engine import Gain, View
from diktat_engine.packs import Pack, Translation, describe_element, describe_gain, in_language
from diktat_engine.text import listed


def render_card_rows(
    pack: Pack,
    numbers: Iterable[int],
    *,
    show_sectors: bool = True,
    show_printed_text: bool = False,
) -> RenderableType:
    rows = []
    for number in numbers:
        card = pack.card_by_number[number]
        sectors = [render_text(f"({' or '.join(card.sectors)})", DIM_STYLE)] if show_sectors else []
        description = join_text(
            [render_text(card.name, "bold"), *sectors, describe_element(card.element)]
        )
        rows.append([render_text(f"card:{number}", INPUT_STYLE), description])
        rows += [
            [render_text(""), printed_text]
            for printed_text in _render_printed_text(card.printed)
            if show_printed_text
        ]
    return render_table(rows, indent=2)


def render_cards(view: View) -> Group:
    """Render the cards on the Opportunity track, then each player's cards."""
    pack = view.pack
    pays = listed(map(str, pack.opportunity_track))
    parts = [
        render_heading("Cards to be won"),
        render_card_rows(pack, view.track, show_printed_text=True),
    ]
    if view.face_down_card is not None:
        parts += [
            render_text("Face down:"),
            render_card_rows(pack, [view.face_down_card], show_printed_text=True),
        ]
    parts.append(render_text(f"A player's cards pay, in the order taken: {pays} VP.", DIM_STYLE))
    for player in view.players:
        if player.cards:
            parts.append(render_heading(f"Cards of {player.seat}"))
            numbers = [card.number for card in player.cards]
            parts.append(
                render_card_rows(pack, numbers, show_sectors=False, show_printed_text=True)
            )
    return Group(*parts)


def render_markers(pack: Pack) -> Group:
    rows: list[list[str | Text]] = []
    for sector in pack.open_sectors:
        faces = pack.sector_by_id[sector].faces
        for count, face in enumerate(faces, 1):
            held = f"{count}+" if count == len(faces) else str(count)
            rows.append(
                [
                    render_text(sector if count == 1 else "", INPUT_STYLE),
                    held,
                    describe_element(face),
                ]
            )
        rows += [
            ["", "", printed_text]
            for printed_text in _render_printed_text(pack.sector_by_id[sector].printed)
        ]
    return Group(render_heading("Markers"), render_table(rows, ("Sector", "Held", "Effect")))


def render_factions(pack: Pack, seats: Iterable[str]) -> Group:
    rows: list[list[str | Text]] = []
    for faction in map(pack.faction_by_id.__getitem__, seats):
        description = [f"Rank {faction.rank}."]
        if faction.administrator:
            description.append("Takes back the Administrator token each cycle.")
        if faction.development != Gain():
            description.append(f"Each Development: gain {describe_gain(faction.development)}.")
        if faction.endowment != Gain():
            description.append(f"Starts with {describe_gain(faction.endowment)}.")
        if faction.element is not None:
            description.append(describe_element(faction.element))
        rows.append([render_text(faction.id, INPUT_STYLE), join_text(description)])
        rows += [["", printed_text] for printed_text in _render_printed_text(faction.printed)]
    return Group(render_heading("Factions"), render_table(rows, indent=2))


def _render_printed_text(texts: tuple[Translation, ...]) -> list[Text]:
    """Render the pack's printed text, in quotes because it has no effect on the rules."""
    return [render_text(f'"{in_language(texts, "en", texts[0].text)}"', "italic")] if texts else []
