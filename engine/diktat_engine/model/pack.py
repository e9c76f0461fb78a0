"""A content pack: the components that the rulebook does not print."""

from typing import Final, NamedTuple

from diktat_engine.model.effect import Effect, EffectStep, StepWords, Translation, Trigger
from diktat_engine.model.options import Rules
from diktat_engine.model.pieces import NO_GAIN, NO_PIECES, ElementId, Gain, Pieces
from diktat_engine.model.values import Value


class Ability(NamedTuple):
    """A format 1 ability. Its cost, gain, levy and run apply in that order."""

    cost: Pieces = NO_PIECES
    """The pieces that the user pays."""
    gain: Gain = NO_GAIN
    """What the user receives."""
    levy: int = 0
    """The PP that each opponent pays the user, capped at the opponent's PP."""
    looks: int = 0
    """The length of the run of looks that it starts, or 0."""
    strikes: int = 0
    """The length of the run of strikes that it starts, or 0."""


class Standing(NamedTuple):
    """Modifiers that apply while the element is owned. Those of several elements are summed."""

    develop_discount: int = 0
    """PP off the cost of developing the cabal, which never goes below 0."""
    bid_bonus: int = 0
    """Added to each of the owner's bids, for free."""


class Element(NamedTuple):
    """The effects of a card, of one face of a marker, or of a faction."""

    development: Gain | None = None
    """The gain at each Development, or `None`."""
    on_take: Gain | None = None
    """The gain when the card is taken or the face turns up, or `None`."""
    special: Ability | None = None
    """The special manoeuvre, or `None`."""
    manifestation: Ability | None = None
    """The Manifestation, or `None`."""
    standing: Standing | None = None
    """The standing modifiers, or `None`."""
    effects: tuple[Effect, ...] = ()
    """The format 2 effects. The other fields are shorthand for additional effects."""

    def all_effects(self) -> tuple[Effect, ...]:
        """Return `effects`, followed by the shorthand fields converted to effects."""
        effects = list(self.effects)
        if self.development is not None:
            effects.append(Effect(Trigger.DEVELOPMENT, gain=self.development))
        if self.on_take is not None:
            effects.append(Effect(Trigger.TAKE, gain=self.on_take))
        ability = self.special or self.manifestation
        if ability is not None:
            trigger = Trigger.MANIFESTATION if self.special is None else Trigger.SPECIAL
            steps = _build_amount_steps(
                levy=ability.levy, looks=ability.looks, strikes=ability.strikes
            )
            effects.append(Effect(trigger, Gain(ability.cost), ability.gain, steps))
        if self.standing is not None:
            effects.append(
                Effect(Trigger.STANDING, steps=_build_amount_steps(**self.standing._asdict()))
            )
        return tuple(effects)


def _build_amount_steps(**amounts: int) -> tuple[EffectStep, ...]:
    return tuple([EffectStep(kind, amount=amount) for kind, amount in amounts.items() if amount])


class Faction(NamedTuple):
    """A playable faction. Its id names the seat that plays it."""

    id: str
    """The faction's id, unique in the pack."""
    name: str
    """The display name, in English if the pack gives several."""
    rank: int
    """The Rank, unique in the pack. The higher Rank wins ties."""
    administrator: bool = False
    """Whether the faction takes the Administrator token at each Development."""
    development: Gain = NO_GAIN
    """The bonus at each Development."""
    endowment: Gain = NO_GAIN
    """The additional gain at the first Development."""
    element: Element | None = None
    """The faction's own element, which cannot be traded or taken, or `None`."""
    names: tuple[Translation, ...] = ()
    """The name in each language. Empty if the pack gives one name."""
    printed: tuple[Translation, ...] = ()
    """The pack's `text` value, which does not affect play."""


class Sector(NamedTuple):
    """A sector of the board."""

    id: str
    """The sector's id, unique in the pack."""
    name: str
    """The display name, in English if the pack gives several."""
    closed: bool = False
    """Whether the sector never accepts a team."""
    markers: int = 0
    """The initial supply of markers."""
    faces: tuple[Element, ...] = ()
    """The elements that a slot shows with 1, 2 or more markers. The last one repeats."""
    names: tuple[Translation, ...] = ()
    """The name in each language. Empty if the pack gives one name."""
    printed: tuple[Translation, ...] = ()
    """The pack's `text` value, which does not affect play."""


class Card(NamedTuple):
    """An Opportunity card."""

    number: int
    """The card's number, unique in the pack."""
    name: str
    """The display name, in English if the pack gives several."""
    sectors: tuple[str, ...]
    """The ids of the sectors where the card can be taken."""
    element: Element
    """The card's effects."""
    names: tuple[Translation, ...] = ()
    """The name in each language. Empty if the pack gives one name."""
    printed: tuple[Translation, ...] = ()
    """The pack's `text` value, which does not affect play."""


def _get_card_number(card: Card) -> int:
    return card.number


class Pack(Value):
    """A validated content pack, from `load_pack` or `parse_pack`. Packs compare by `digest`."""

    __match_args__: Final = (
        "id",
        "name",
        "opportunity_track",
        "rules",
        "factions",
        "sectors",
        "cards",
        "digest",
        "toml",
        "format",
        "names",
        "step_words",
    )

    def __init__(
        self,
        id: str,
        name: str,
        opportunity_track: tuple[int, ...],
        rules: Rules,
        factions: tuple[Faction, ...],
        sectors: tuple[Sector, ...],
        cards: tuple[Card, ...],
        digest: str,
        toml: str,
        format: int = 1,
        names: tuple[Translation, ...] = (),
        step_words: tuple[StepWords, ...] = (),
    ) -> None:
        """Store the fields and build the lookup tables, without validation."""
        self.id: Final = id
        """The pack's id."""
        self.name: Final = name
        """The display name, in English if the pack gives several."""
        self.opportunity_track: Final = opportunity_track
        """The VP for a player's first, second and later cards. The last value repeats."""
        self.rules: Final = rules
        """The pack's default rule options."""
        self.factions: Final = factions
        """The factions, in file order."""
        self.sectors: Final = sectors
        """The open and closed sectors, in file order."""
        self.cards: Final = cards
        """The cards, in number order."""
        self.digest: Final = digest
        """The SHA-256 of the parsed content, in hex. File layout does not affect it."""
        self.toml: Final = toml
        """The source text."""
        self.format: Final = format
        """The file's format version: 1 or 2."""
        self.names: Final = names
        """The name in each language. Empty if the pack gives one name."""
        self.step_words: Final = step_words
        """The display text of each kind of step that the pack uses."""
        self.faction_by_id: Final = {faction.id: faction for faction in factions}
        """The factions, keyed by id."""
        self.sector_by_id: Final = {sector.id: sector for sector in sectors}
        """The sectors, keyed by id."""
        self.card_by_number: Final = {
            card.number: card for card in sorted(cards, key=_get_card_number)
        }
        """The cards, keyed by number, in number order."""
        self.open_sectors: Final = tuple([sector.id for sector in sectors if not sector.closed])
        """The ids of the sectors that are not closed, in file order."""
        self.open_index: Final = {sector: index for index, sector in enumerate(self.open_sectors)}
        """The index of each id in `open_sectors`, and so in `View.supply`."""
        self._card_effects: Final = {card.number: card.element.all_effects() for card in cards}
        self._face_effects: Final = {
            s.id: [face.all_effects() for face in s.faces] for s in sectors
        }
        self._faction_effects: Final = {
            f.id: (f.element or Element()).all_effects() for f in factions
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pack) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<Pack {self.id} {self.digest[:12]}>"

    def face(self, sector: str, markers: int) -> Element:
        """Return the face that a slot shows with `markers` markers of `sector` (R13)."""
        faces = self.sector_by_id[sector].faces
        return faces[markers - 1 if markers < len(faces) else -1]

    def face_number(self, sector: str, markers: int) -> int:
        """Return the number, from 1, of the face that `face` returns."""
        return min(markers, len(self.sector_by_id[sector].faces))

    def effects(self, seat: str, element: ElementId, face: int = 0) -> tuple[Effect, ...]:
        """Return `all_effects()` of a card, of a sector's `face`, or of the faction of `seat`."""
        if isinstance(element, int):
            return self._card_effects[element]
        if isinstance(element, str):
            return self._face_effects[element][face - 1]
        return self._faction_effects[seat]

    def elements(self) -> list[Element]:
        """Return the elements of all cards, faces and factions."""
        elements = [card.element for card in self.cards]
        elements += [face for sector in self.sectors for face in sector.faces]
        return elements + [
            faction.element for faction in self.factions if faction.element is not None
        ]

    def turns_up(self, sector: str, markers: int) -> bool:
        """Return whether a slot shows a new face when it reaches `markers` markers of `sector`."""
        return markers <= len(self.sector_by_id[sector].faces)

    def slot_vp(self, cards_owned: int) -> int:
        """Return the VP for taking a card when the player already owns `cards_owned` (R14)."""
        return self.opportunity_track[min(cards_owned, len(self.opportunity_track) - 1)]
