"""English and French phrases, from which the descriptions of steps are composed."""

from collections.abc import Mapping
from typing import Final, NamedTuple

from diktat_engine.model.effect import THAT_SECTOR, Count, Counted, Translation, Who
from diktat_engine.model.pieces import Gain


class LocalizedText(NamedTuple):
    en: str
    fr: str

    def format(self, **parts: LocalizedText | int) -> LocalizedText:
        """Substitute `parts` for the names in braces, in each language."""
        english = {name: p.en if isinstance(p, LocalizedText) else p for name, p in parts.items()}
        french = {name: p.fr if isinstance(p, LocalizedText) else p for name, p in parts.items()}
        return LocalizedText(self.en.format(**english), self.fr.format(**french))

    def to_translations(self) -> tuple[Translation, ...]:
        return Translation("en", self.en), Translation("fr", self.fr)


EMPTY_TEXT: Final = LocalizedText("", "")

type SectorNames = Mapping[str, LocalizedText]

_NOUNS: Final = {
    "citizen": (LocalizedText("Citizen", "Citoyen"), LocalizedText("Citizens", "Citoyens")),
    "guard": (LocalizedText("Guard", "Garde"), LocalizedText("Guards", "Gardes")),
    "emissary": (LocalizedText("Emissary", "Émissaire"), LocalizedText("Emissaries", "Émissaires")),
    "spy": (
        LocalizedText("Spy token", "jeton Espion"),
        LocalizedText("Spy tokens", "jetons Espion"),
    ),
    "assassin": (
        LocalizedText("Assassin token", "jeton Assassin"),
        LocalizedText("Assassin tokens", "jetons Assassin"),
    ),
    "pp": (LocalizedText("PP", "PP"), LocalizedText("PP", "PP")),
    "vp": (LocalizedText("VP", "PV"), LocalizedText("VP", "PV")),
    "pawns": (
        LocalizedText("manoeuvre pawn", "pion Manœuvre"),
        LocalizedText("manoeuvre pawns", "pions Manœuvre"),
    ),
}
_PLAYERS: Final = {
    Who.OPPONENT: LocalizedText("that opponent", "cet adversaire"),
    Who.OPPONENTS: LocalizedText("each opponent", "chaque adversaire"),
    Who.LEADERS: LocalizedText("each opponent ahead of you", "chaque adversaire qui vous devance"),
    Who.EVERYONE: LocalizedText("each player", "chaque joueur"),
}
_ONE_OF: Final = {
    Who.ME: LocalizedText("one of your {many}", "{a} de vos {many}"),
    Who.OPPONENT: LocalizedText("one of that opponent's {many}", "{a} {one} de cet adversaire"),
    Who.OPPONENTS: LocalizedText("an opponent's {one}", "{a} {one} adverse"),
    Who.LEADERS: LocalizedText(
        "a {one} of an opponent ahead of you", "{a} {one} d\u2019un adversaire qui vous devance"
    ),
    Who.EVERYONE: LocalizedText("any {one}", "{a} {one} au choix"),
}
_HELD_BY: Final = {
    Who.ME: LocalizedText("you have", "vous avez"),
    Who.OPPONENT: LocalizedText("that opponent has", "cet adversaire a"),
    Who.OPPONENTS: LocalizedText("your opponents have", "vos adversaires ont"),
    Who.LEADERS: LocalizedText("opponents ahead of you have", "ceux qui vous devancent ont"),
    Who.EVERYONE: LocalizedText("all players have", "tous les joueurs ont"),
}


class Noun(NamedTuple):
    singular: LocalizedText
    plural: LocalizedText
    article: str = "un"


STACK: Final = Noun(LocalizedText("stack", "pile"), LocalizedText("stacks", "piles"), "une")
AGENT: Final = Noun(
    LocalizedText("placed agent", "agent posé"), LocalizedText("placed agents", "agents posés")
)
CARD: Final = Noun(LocalizedText("card", "carte"), LocalizedText("cards", "cartes"), "une")
MARKER: Final = Noun(LocalizedText("marker", "marqueur"), LocalizedText("markers", "marqueurs"))

_COUNTED: Final = {
    Counted.MARKERS: MARKER,
    Counted.SLOTS: Noun(
        LocalizedText("kind of marker", "sorte de marqueur"),
        LocalizedText("kinds of marker", "sortes de marqueur"),
    ),
    Counted.CARDS: CARD,
    Counted.STACKS: STACK,
    Counted.AGENTS: AGENT,
    Counted.VP: Noun(LocalizedText("VP", "PV"), LocalizedText("VP", "PV")),
    Counted.RANK: Noun(
        LocalizedText("point of Rank", "point de Rang"),
        LocalizedText("points of Rank", "points de Rang"),
    ),
    Counted.CYCLE: Noun(
        LocalizedText("cycle begun", "Cycle entamé"),
        LocalizedText("cycles begun", "Cycles entamés"),
    ),
    Counted.ADMINISTRATOR: Noun(
        LocalizedText("Administrator token", "jeton Administrateur"),
        LocalizedText("Administrator tokens", "jetons Administrateur"),
    ),
}
_LEADERS: Final = Noun(
    LocalizedText("opponent ahead of you", "adversaire qui vous devance"),
    LocalizedText("opponents ahead of you", "adversaires qui vous devancent"),
)
_OPPONENTS: Final = Noun(
    LocalizedText("opponent", "adversaire"), LocalizedText("opponents", "adversaires")
)
_EVERYONE: Final = Noun(LocalizedText("player", "joueur"), LocalizedText("players", "joueurs"))


def join_texts(
    parts: list[LocalizedText], separator: LocalizedText, last: LocalizedText | None = None
) -> LocalizedText:
    if len(parts) < 2:
        return parts[0] if parts else EMPTY_TEXT
    first, last = parts[:-1], last or separator
    return LocalizedText(
        separator.en.join([part.en for part in first]) + last.en + parts[-1].en,
        separator.fr.join([part.fr for part in first]) + last.fr + parts[-1].fr,
    )


def format_gain(gain: Gain) -> LocalizedText:
    """Format `gain`, as in `1 Guard, 2 PP and 1 VP`."""
    counts = gain.pieces.counts() | {"vp": gain.vp, "pawns": gain.pawns}
    parts = [
        LocalizedText("{n} {noun}", "{n} {noun}").format(n=n, noun=_NOUNS[key][0 if n == 1 else 1])
        for key, n in counts.items()
        if n
    ]
    if not parts:
        return LocalizedText("nothing", "rien")
    return join_texts(parts, LocalizedText(", ", ", "), LocalizedText(" and ", " et "))


def format_players(who: Who) -> LocalizedText:
    """Format `who`, which must not be `Who.ME`, as in `each opponent`."""
    return _PLAYERS[who]


def format_sector(sector: str, names: SectorNames) -> LocalizedText:
    if not sector:
        return LocalizedText("a sector", "un secteur")
    return LocalizedText("that sector", "ce secteur") if sector == THAT_SECTOR else names[sector]


def format_location(sector: str, names: SectorNames) -> LocalizedText:
    """Format `sector` with a leading space, as in ` in Harbour`. Empty for no sector."""
    if not sector:
        return EMPTY_TEXT
    if sector == THAT_SECTOR:
        return LocalizedText(" in that sector", " dans ce secteur")
    return LocalizedText(" in {name}", " à {name}").format(name=names[sector])


def format_one_of(noun: Noun, who: Who) -> LocalizedText:
    """Format one `noun` of the players `who`, as in `one of your stacks`."""
    return _ONE_OF[who].format(
        one=noun.singular, many=noun.plural, a=LocalizedText("", noun.article)
    )


def format_multiplier(count: Count | None, names: SectorNames) -> LocalizedText:
    """Format `count` with a leading space, as in ` for each card you have`. Empty for `None`."""
    if count is None:
        return EMPTY_TEXT
    template = LocalizedText(" for each {things}{held}", " par {things}{held}")
    if count.every > 1:
        template = LocalizedText(" for every {n} {things}{held}", " par lot de {n} {things}{held}")
    subject = format_count_subject(count)
    if subject != EMPTY_TEXT:
        subject = LocalizedText(" {who}", " que {who}").format(who=subject)
    text = template.format(
        n=count.every, things=format_counted_noun(count, count.every, names), held=subject
    )
    return join_texts([text, format_count_scope(count)], EMPTY_TEXT)


def format_count_scope(count: Count) -> LocalizedText:
    """Return the suffix that excludes resolved stacks from `count`, or empty text."""
    if count.what in (Counted.STACKS, Counted.AGENTS) and not count.sector:
        return LocalizedText(" left on the board", " encore sur le plateau")
    return EMPTY_TEXT


def format_count_subject(count: Count) -> LocalizedText:
    """Format the subject of `count`, as in `you have`. Empty for cycles and players."""
    return EMPTY_TEXT if count.what in (Counted.CYCLE, Counted.PLAYERS) else _HELD_BY[count.who]


def format_counted_noun(count: Count, number: int, names: SectorNames) -> LocalizedText:
    """Format the noun of `count`, inflected for `number`, as in `stacks in Harbour`."""
    if count.what is Counted.PLAYERS:
        noun = {Who.LEADERS: _LEADERS, Who.OPPONENTS: _OPPONENTS}.get(count.who, _EVERYONE)
    else:
        noun = _COUNTED[count.what]
    word = noun.singular if number == 1 else noun.plural
    if count.sector and count.what in (Counted.MARKERS, Counted.CARDS):
        name = format_sector(count.sector, names)
        return LocalizedText("{word} of {name}", "{word} de {name}").format(word=word, name=name)
    return join_texts([word, format_location(count.sector, names)], EMPTY_TEXT)
