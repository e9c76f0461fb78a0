"""`diktat pack`: check a content pack, or report on its balance."""

from collections.abc import Iterable, Iterator
from typing import Final

import click

from diktat_cli.commands import balance
from diktat_cli.flags import json_flag
from diktat_cli.output import print_error, print_result
from diktat_cli.pack_warnings import generate_warnings
from diktat_cli.parsing import CliGroup
from diktat_engine import Gain
from diktat_engine.packs import (
    Card,
    Faction,
    Pack,
    PackError,
    Sector,
    Translation,
    describe_element,
    describe_gain,
    load_pack,
    pack_content,
)
from diktat_engine.text import counted

command: Final = CliGroup(commands=[balance.command])


@command.command("check")
@click.argument("file", help="a pack's TOML file, or a built-in pack's id")
@json_flag
def _check_pack(file: str, as_json: bool) -> int:
    """Check a pack, and show it as it was understood."""
    try:
        pack = load_pack(file)
    except PackError as error:
        print_error(str(error))
        return 1
    print_result(
        as_json, pack_content(pack) | {"digest": pack.digest}, _format_pack(pack, file), indent=2
    )
    for warning in generate_warnings(pack):
        print_error(f"{file}: warning: {warning}")
    return 0


def _format_pack(pack: Pack, file: str) -> Iterator[str]:
    yield f"{pack.name} ({pack.id}), digest {pack.digest}"
    yield from _format_translations(pack)
    yield f"Opportunity track: {' '.join(map(str, pack.opportunity_track))}"
    yield "Rules: " + ", ".join(f"{k} {v}".lower() for k, v in pack.rules._asdict().items())
    yield from ("", "Factions")
    for faction in pack.factions:
        token = ", and the Administrator token" if faction.administrator else ""
        bonus = f"{describe_gain(faction.development)}{token}".removeprefix("nothing, and ")
        yield f"  {faction.name} ({faction.id}), Rank {faction.rank}. Each Development: {bonus}."
        if faction.endowment != Gain():
            yield f"    Starts with {describe_gain(faction.endowment)}."
        if faction.element is not None:
            yield f"    {describe_element(faction.element)}"
        yield from _format_translations(faction, faction.printed)
    yield from ("", "Sectors")
    for sector in pack.sectors:
        supply = "closed" if sector.closed else counted(sector.markers, "marker")
        yield f"  {sector.name} ({sector.id}), {supply}"
        yield from _format_translations(sector, sector.printed)
        for number, face in enumerate(sector.faces, 1):
            yield f"    Face {number}. {describe_element(face)}"
    yield from ("", "Cards")
    for card in pack.cards:
        links = ", ".join(card.sectors)
        yield f"  {card.number:>2}. {card.name} ({links}). {describe_element(card.element)}"
        yield from _format_translations(card, card.printed)
    sizes = {"faction": pack.factions, "open sector": pack.open_sectors, "card": pack.cards}
    yield from ("", f"{file}: ok. {', '.join(counted(len(v), k) for k, v in sizes.items())}.")


def _format_translations(
    item: Pack | Faction | Sector | Card, printed: Iterable[Translation] = ()
) -> Iterator[str]:
    for language, name in item.names:
        if name != item.name:
            yield f"    Name ({language}): {name}"
    for language, text in printed:
        yield f"    Text{f' ({language})' if language else ''}: {text}"
