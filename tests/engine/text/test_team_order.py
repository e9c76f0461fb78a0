"""A typed team keeps its order in every phrasing, and a seat is read in every printed spelling."""

from random import Random

import pytest

from diktat_engine import First, Match, Refusal, Send, Setup, Talk
from diktat_engine.packs import load_pack
from diktat_engine.text import read_move, read_seat

PACK = load_pack("velvet")
VIEW = Match.begin(Setup(PACK, ["coordination", "garde-noire"])).view("coordination")
NAMES = {faction.id: faction.name for faction in PACK.factions}
NOUNS = {"C": ("citizen", "citizens"), "G": ("guard", "guards"), "E": ("emissary", "emissaries")}


def generate_term(rng):
    """Return a random phrase for some agents, and their letters."""
    letter, count = rng.choice("CGE"), rng.randint(2, 3)
    singular, plural = NOUNS[letter]
    letters = "".join(rng.choices("CGE", k=count))
    return rng.choice(
        [
            (f"{rng.choice(['', 'a', 'an', 'one', '1'])} {singular}", letter),
            (f"{count} {plural}", letter * count),
            (f"{count}{letter}", letter * count),
            (letters, letters),
        ]
    )


def test_agents_keep_their_typed_order_wherever_the_sector_is():
    rng = Random(1)
    for _ in range(1000):
        phrases, letters = zip(*(generate_term(rng) for _ in range(rng.randint(1, 4))), strict=True)
        separators = ["", *rng.choices(["", ",", "and", "then", ", and then"], k=len(phrases) - 1)]
        terms = [" ".join(pair) for pair in zip(separators, phrases, strict=True)]
        sector, index = rng.choice(PACK.sectors), rng.randint(0, len(terms))
        preposition = "to" if index else rng.choice(["to", ""])
        terms.insert(index, f"{preposition} {rng.choice([sector.id, sector.name])}")
        text = f"send {' '.join(terms)}"
        assert read_move(text, VIEW) == Send(sector.id, "".join(letters)), text


@pytest.mark.parametrize(
    "text",
    [
        "send guards to zizkov 2",
        "send 2 to zizkov guards",
        "send a guard to zizkov and an emissary to smichov",
        "send a guard under an emissary to zizkov",
        "send to zizkov a guard after an emissary",
        "send an emissary to zizkov then a guard on top",
    ],
)
def test_other_word_orders_are_refused(text):
    with pytest.raises(Refusal):
        read_move(text, VIEW)


@pytest.mark.parametrize("spelling", ["garde-noire", "Garde Noire", "seat:garde-noire"])
def test_seat_parses_in_each_spelling(spelling):
    assert read_seat(spelling, NAMES) == "garde-noire"
    assert read_move(f"first {spelling}", VIEW) == First("garde-noire")
    assert read_move(f"whisper {spelling} Truce?", VIEW) == Talk("Truce?", "garde-noire")


@pytest.mark.parametrize("text", ["", "seat:", "garde", "polisec, syndicat", "polisec hello"])
def test_read_seat_refuses_anything_but_one_seat(text):
    with pytest.raises(Refusal):
        read_seat(text, NAMES)
