"""Parses a pack's factions, sectors and cards."""

import re
from typing import Final

from diktat_engine.model.effect import THAT_SECTOR
from diktat_engine.model.pack import Card, Element, Faction, Sector
from diktat_engine.model.text_input import format_suggestion
from diktat_engine.packs import limits
from diktat_engine.packs.elements import SHORTHAND_KEYS, read_element
from diktat_engine.packs.gains import read_gain
from diktat_engine.packs.names import in_language, read_name, read_text
from diktat_engine.packs.tables import TomlTable
from diktat_engine.rules.effects.phrases import LocalizedText

# Keywords of the record format, which would be ambiguous as faction ids.
_RESERVED_IDS: Final = re.compile(
    "spectator|none|nothing|diktat|revision|pack|digest|seats|deck|rule|true|false|refuse|expect"
    "|first|send|spy|assassinate|stop|extend|develop|special|manifest|resolve|bid|take|offer|accept"
    "|decline|withdraw|card|marker|clear|give|get|administrator|has|cards|markers|sees|stacks"
    "|supply|track|cycle|waiting|winners|citizen|guard|emissary|assassin|pp|vp|manoeuvre"
)


class ComponentReader:
    def __init__(self, root: TomlTable, format: int) -> None:
        self._root = root
        self._format = format
        # Effects can reference open sectors, so sector ids and names are read first.
        self._sectors = [
            self._read_sector_without_faces(t)
            for t in root.read_tables("sectors", limits.MAX_SECTORS)
        ]
        self._names = {
            sector.id: LocalizedText(sector.name, in_language(sector.names, "fr", sector.name))
            for sector in self._sectors
            if not sector.closed
        }
        if not self._names:
            raise root.make_error(
                "sectors", "Every sector is closed: add one that teams can go to."
            )

    def read_factions(self) -> tuple[Faction, ...]:
        factions: list[Faction] = []
        for table in self._root.read_tables("factions", limits.MAX_FACTIONS):
            keys = ("id", "name", "rank", "administrator", "development")
            self._check_keys(table, keys, ("text", "endowment", "effects"))
            faction_id, (name, names) = table.read_id("id"), read_name(table, self._format)
            effects = read_element(table, "faction", self._names).effects
            faction = Faction(
                faction_id,
                name,
                table.read_int("rank", 0, limits.MAX_LABEL),
                table.read_bool("administrator"),
                read_gain(table.read_table("development")),
                read_gain(table.read_table("endowment")),
                Element(effects=effects) if effects else None,
                names,
                read_text(table),
            )
            _check_faction(table, faction, factions)
            factions.append(faction)
        return tuple(factions)

    def read_sectors(self) -> tuple[Sector, ...]:
        sectors: list[Sector] = []
        tables = self._root.read_tables("sectors", limits.MAX_SECTORS)
        for table, sector in zip(tables, self._sectors, strict=True):
            if any(other.id == sector.id for other in sectors):
                raise table.make_error("id", f"Two sectors have the id {sector.id!r}: change one.")
            faces = []
            if (sector.markers and not sector.closed) or table.values.get("faces", []) != []:
                for face in table.read_tables("faces", limits.MAX_FACES):
                    self._check_keys(face, SHORTHAND_KEYS, ("effects",))
                    faces.append(read_element(face, "marker", self._names))
            sectors.append(sector._replace(faces=tuple(faces)))
        return tuple(sectors)

    def read_cards(self) -> tuple[Card, ...]:
        cards: dict[int, Card] = {}
        sectors = [sector.id for sector in self._sectors]
        for table in self._root.read_tables("cards", limits.MAX_CARDS):
            self._check_keys(
                table, ("number", "name", "sectors", *SHORTHAND_KEYS), ("text", "effects")
            )
            element = read_element(table, "card", self._names)
            number = table.read_int("number", 0, limits.MAX_LABEL)
            name, names = read_name(table, self._format)
            if number in cards:
                raise table.make_error("number", f"Two cards have the number {number}: change one.")
            links = table.read_ids("sectors", limits.MAX_SECTORS)
            for link in links:
                if link not in sectors:
                    problem = f"There is no sector {link!r}. {format_suggestion(link, sectors)}"
                    raise table.make_error("sectors", problem)
                if links.count(link) > 1:
                    raise table.make_error("sectors", f"{link!r} is listed twice: remove one.")
            cards[number] = Card(number, name, links, element, names, read_text(table))
        return tuple([cards[number] for number in sorted(cards)])

    def _read_sector_without_faces(self, table: TomlTable) -> Sector:
        self._check_keys(table, ("id", "name", "closed", "markers", "faces"), ("text",))
        sector_id, (name, names) = table.read_id("id"), read_name(table, self._format)
        if sector_id == THAT_SECTOR and self._format > 1:
            raise table.make_error(
                "id", f"{THAT_SECTOR!r} is reserved by effects: choose another id."
            )
        closed = table.read_bool("closed")
        markers = table.read_int("markers", 0, limits.MAX_MARKERS, 0 if closed else None)
        return Sector(sector_id, name, closed, markers, (), names, read_text(table))

    def _check_keys(
        self, table: TomlTable, keys: tuple[str, ...], format_2_keys: tuple[str, ...]
    ) -> None:
        table.check_keys(keys + format_2_keys if self._format > 1 else keys, format_2_keys)


def _check_faction(table: TomlTable, faction: Faction, others: list[Faction]) -> None:
    if _RESERVED_IDS.fullmatch(faction.id):
        raise table.make_error(
            "id", f"{faction.id!r} is reserved by match records: choose another id."
        )
    for other in others:
        if other.id == faction.id:
            raise table.make_error("id", f"Two factions have the id {other.id!r}: change one.")
        if other.rank == faction.rank:
            problem = f"{other.id} and {faction.id} both have rank {other.rank}: change one."
            raise table.make_error("rank", problem)
        if other.administrator and faction.administrator:
            problem = f"Only one faction takes the token, and {other.id} does: remove this key."
            raise table.make_error("administrator", problem)
