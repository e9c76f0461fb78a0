"""Format 2 effects: parsing, generated descriptions and error messages."""

import pytest

from diktat_engine.packs import PackError, describe_element, load_pack, parse_pack
from tests.engine.games import FIXTURE
from tests.engine.random_packs import make_pack

PICK = {"do": "pick_opponent"}
FREE_CHOICE = {"do": "choose", "options": [{}, {}]}


def make_effect(*steps, when="special", **keys):
    return {"effects": [{"when": when, "steps": list(steps), **keys}]}


@pytest.mark.parametrize(
    ("card", "english", "french"),
    [
        (
            make_effect(
                PICK, {"do": "lose", "who": "opponent", "vp": 1}, cost={"pp": 3}, once="game"
            ),
            "Special manoeuvre, once a game: pay 3 PP to pick an opponent, "
            "and that opponent loses 1 VP.",
            "Manœuvre spéciale, une fois par partie : payez 3 PP et désignez un adversaire, "
            "et cet adversaire perd 1 PV.",
        ),
        (
            make_effect(
                {"do": "gain", "vp": 1, "per": {"count": "markers", "every": 2}}, when="end"
            ),
            "At the end of the game: gain 1 VP for every 2 markers you have.",
            "En fin de partie : gagnez 1 PV par lot de 2 marqueurs que vous avez.",
        ),
        (
            make_effect(
                {"do": "close", "sector": "north"}, **{"if": {"count": "cards", "at_most": 0}}
            ),
            "Special manoeuvre, if you have no cards: close North for the cycle.",
            "Manœuvre spéciale, si vous avez 0 cartes : fermez North pour le Cycle.",
        ),
    ],
)
def test_an_effect_has_its_sentence_in_both_languages(card, english, french):
    element = make_pack([card]).cards[0].element
    assert describe_element(element) == english
    assert dict(element.effects[0].sentence)["fr"].replace("\u00a0", " ") == french


@pytest.mark.parametrize(
    ("card", "message"),
    [
        (make_effect({"do": "steel", "pp": 1}), "steps.1..do: .*Did you mean 'steal'"),
        (make_effect({"do": "teleport"}), "Expected one of: administrator, "),
        (make_effect({"do": "gain"}), "must have an amount"),
        (make_effect({"do": "lose", "who": "opponent", "vp": 1}), 'put { do = "pick_opponent" }'),
        (make_effect({"do": "move", "sector": "that"}), 'put { do = "pick_sector" }'),
        (make_effect({"do": "move"}), "'sector' is missing"),
        (make_effect(PICK, PICK), "at most one pick_opponent"),
        (make_effect(PICK, when="end"), "must not prompt"),
        (
            make_effect({"do": "looks", "amount": 1}, when="seen"),
            "valid only for these triggers",
        ),
        (make_effect(when="seen", gain={"manoeuvre": 1}), 'needs once = "cycle"'),
        (make_effect({"do": "gain", "spy": 1, "per": {"count": "vp"}}), "Only PP and VP can be"),
        (make_effect({"do": "gain", "pp": 1, "per": {"count": "pp"}}), "'pp' is not a valid value"),
        (make_effect({"do": "steal", "manoeuvre": 1}), "Unknown key 'manoeuvre'"),
        (make_effect(when="win", cost={"pp": 1}, gain={"vp": 1}), "Offer one in a 'choose' step"),
        (make_effect({"do": "choose", "options": [{}, {"cost": {"pp": 1}}]}), "has no cost"),
        (
            make_effect({"do": "choose", "options": [{"steps": [FREE_CHOICE]}, {}]}),
            "cannot hold another",
        ),
        (make_effect(), "does nothing"),
        (make_effect(*[FREE_CHOICE] * 11), "1 to 10 entries"),
        (make_effect(PICK) | {"manifestation": {}}, "one special or manifestation"),
        (make_effect(*[{"do": "gain", "manoeuvre": 60}] * 2), "120 manoeuvre pawns in all"),
        ({"name": {"english": "A"}}, "a code such as en"),
        ({"text": "a" * 1001}, "1 to 1,000 characters"),
    ],
)
def test_invalid_effect_raises_error_with_suggested_fix(card, message):
    with pytest.raises(PackError, match=message):
        make_pack([card])


def test_an_error_names_the_line_of_its_effect():
    text = FIXTURE.toml.replace("format = 1", "format = 2")
    text += '[[cards.effects]]\nwhen = "WIN"\ngain = { vp = 1 }\n'
    text += '[[cards.effects]]\nwhen = "loose"\ngain = { vp = 1 }\n'
    with pytest.raises(PackError, match="Did you mean 'lose'") as caught:
        parse_pack(text)
    assert caught.value.line == text.count("\n") - 1


def test_a_card_carries_its_names_and_its_printed_text():
    [card, *_] = make_pack(
        [{"name": {"FR": "Rafle", "de": "Razzia"}, "text": "As\nprinted."}]
    ).cards
    assert (card.name, dict(card.names)) == ("Razzia", {"de": "Razzia", "fr": "Rafle"})
    assert card.printed == (("", "As printed."),)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('text = "A"', "The key 'text' needs format = 2"),
        ("effects = []", "The key 'effects' needs format = 2"),
        ("flavour = 1", "Unknown key 'flavour'. Expected one of"),
        ("on_take.administrator = 1", "Unknown key 'administrator'. Expected one of"),
    ],
)
def test_unknown_key_gets_suggestion_only_for_close_match(line, message):
    with pytest.raises(PackError, match=message):
        parse_pack(
            FIXTURE.toml + f'[[cards]]\nnumber = 99\nname = "A"\nsectors = ["harbour"]\n{line}'
        )


def test_prague_digest_matches_release():
    assert (
        load_pack("prague").digest
        == "6930ab27f0959bd38171a64efd004dc23c0c0a92e353f87e90afe71578b03eeb"
    )
