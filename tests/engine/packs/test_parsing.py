import codecs

import pytest

from diktat_engine.packs import (
    PackError,
    built_in_packs,
    describe_element,
    is_built_in,
    load_pack,
    parse_pack,
)
from tests.engine.games import FIXTURE

TOML = FIXTURE.toml


@pytest.mark.parametrize(
    ("old", "new", "key_path", "message"),
    [
        ("format = 1", "format = 3", "format", "Upgrade"),
        ("opportunity_track", "opportunity_trak", "", "Did you mean 'opportunity_track'"),
        ("[1, 2, 3]", "[]", "opportunity_track", "1 to 100 entries"),
        ("[1, 2, 3]", "[1, 2.5]", "opportunity_track", "found 2.5"),
        ('id = "polisec"', 'id = "Polisec"', "factions[3].id", "lower-case letters"),
        ('id = "polisec"', 'id = "expect"', "factions[3].id", "reserved by match records"),
        ('id = "polisec"', 'id = "garde-noire" ', "factions[3].id", "Two factions"),
        ("rank = 3", "rank = 4 ", "factions[3].rank", "both have rank 4"),
        ("rank = 3", 'rank = "3"', "factions[3].rank", "found the text '3'"),
        ("rank = 3", "rank = true", "factions[3].rank", "found true"),
        ("rank = 3", "rank = 0x" + "f" * 5000, "factions[3].rank", "a huge number"),
        ("rank = 3", "administrator = true \nrank = 3", "factions[3].administrator", "Only one"),
        ("{ citizen = 2 }", "{ citizens = 2 }", "factions[4].development", "mean 'citizen'"),
        ("{ citizen = 2 }", "{ citizen = -2 }", "factions[4].development.citizen", "0 to 100"),
        ('name = "Mint"', r'name = "Mint\u001b[2J"', "sectors[2].name", "plain text"),
        ("closed = true", 'closed = "yes"', "sectors[7].closed", "true or false"),
        ("closed = true", "closed = True", "column 10", "true and false in lower case"),
        ('name = "Mint"', "name = \u201cMint\u201d", "column 8", "straight quotes"),
        ("{ spy = 2 }", "{ spies = 2 }", "sectors[5].faces[2].development", "mean 'spy'"),
        ("number = 9", "number = 8 ", "cards[9].number", "Two cards"),
        ('"slums", "harbour"', '"harbor"', "cards[24].sectors", "Did you mean 'harbour'"),
        (
            "{ strikes = 2 }",
            "{ strikes = 2, looks = 1 }",
            "cards[9].special",
            "both looks and strikes",
        ),
        ("{ pp = 5 }", "{ vp = 5 }", "cards[14].special.cost", "Unknown key 'vp'"),
        ("{ strikes = 2 }", "2", "cards[9].special", "a table"),
    ],
    ids=lambda value: value[:30],
)
def test_error_reports_file_key_path_and_fix(old, new, key_path, message):
    text = TOML.replace(old, new, 1)
    with pytest.raises(PackError, match=message) as caught:
        parse_pack(text, "mine.toml")
    line = TOML[: TOML.index(old)].count("\n") + 1
    assert str(caught.value).startswith(f"mine.toml:{line}: {key_path}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "'format' is missing"),
        (TOML.replace("markers = 4\n", ""), r"sectors\[2\]: The key 'markers' is missing"),
        (TOML.replace("{ strikes = 2 }", "{}\nmanifestation = {}"), "one special or manifestation"),
        (TOML + "[rules]\ncycle = 2", "Did you mean 'cycles'"),
        (TOML + "[rules]\ncycles = 0", "rules.cycles: .* from 1 to 100"),
        (TOML.replace("manoeuvre = 1", "manoeuvre = 40"), "120 manoeuvre pawns in all"),
        (TOML + "#" * 300_000, "at most 262,144 bytes"),
        ("a = " + "[" * 100_000, "nested far too deeply"),
        ("a = " + "9" * 100_000, "far too long"),
        ("a." * 100_000 + "a = 1", "at most 200 dots"),
    ],
    ids=lambda value: value[:30],
)
def test_a_pack_that_is_incomplete_or_beyond_a_limit_is_refused(text, message):
    with pytest.raises(PackError, match=message):
        parse_pack(text)


def test_a_digest_never_changes_from_release_to_release():
    assert FIXTURE.digest == "65c1167380e18b04e6faf7a7ece3d28100df60377d557410687e92b95c958898"


def test_digest_depends_on_content_only():
    head, *cards = TOML.split("[[cards]]")
    same = [
        TOML.replace(" = ", "=") + "# A note",
        TOML + "[rules]\ncycles = 3",
        TOML.replace("{ strikes = 2 }", "{ levy = 0, cost = {}, strikes = 2 }\nstanding = {}"),
        "\n[[cards]]".join([head, *reversed(cards)]),
        TOML.replace("é", "e\u0301").replace("Garde Noire", "Garde\u00a0 Noire "),
    ]
    assert {parse_pack(text).digest for text in same} == {FIXTURE.digest}
    different = [TOML + "[rules]\ncycles = 2", TOML + "special = {}", TOML.replace("Mint", "Bank")]
    assert len({FIXTURE.digest, *[parse_pack(text).digest for text in different]}) == 4


@pytest.mark.parametrize(
    "content",
    [codecs.BOM_UTF8 + TOML.replace("\n", "\r\n").encode(), TOML.encode("utf-16")],
    ids=["bom", "utf-16"],
)
def test_pack_parses_identically_in_each_encoding(tmp_path, content):
    (tmp_path / "a.toml").write_bytes(content)
    assert load_pack(tmp_path / "a.toml") == FIXTURE


def test_unreadable_file_error_reports_cause(tmp_path):
    (tmp_path / "old.toml").write_bytes(TOML.encode("cp1252"))
    for name, message in [("old.toml", r"old.toml:33: .*UTF-8"), ("x", "prague"), (".", "be read")]:
        with pytest.raises(PackError, match=message):
            load_pack(tmp_path / name)


def test_only_an_unchanged_built_in_pack_is_built_in():
    assert [load_pack(pack_id).id for pack_id in built_in_packs()] == list(built_in_packs())
    prague = load_pack("prague").toml
    assert is_built_in(parse_pack(f"# Mine\n{prague}"))
    assert not is_built_in(parse_pack(prague.replace('name = "', 'name = "New ', 1)))
    assert not is_built_in(FIXTURE)


@pytest.mark.parametrize(
    ("effect", "text"),
    [
        ("", "No effect."),
        (
            "on_take = { vp = 1 }\ndevelopment = { emissary = 2, spy = 1, manoeuvre = 1 }",
            "When taken: gain 1 VP. "
            "Each Development: gain 2 Emissaries, 1 Spy token and 1 manoeuvre pawn.",
        ),
        (
            "special = { cost = { guard = 1 }, gain = { pp = 1 }, levy = 2, strikes = 2 }",
            "Special manoeuvre: pay 1 Guard to gain 1 PP, then take up to 2 PP from each opponent, "
            "then make up to 2 strikes.",
        ),
        ("manifestation = { looks = 1 }", "Manifestation: take 1 look."),
        (
            "standing = { develop_discount = 2, bid_bonus = 1 }",
            "Developing the cabal costs you 2 PP less. Your bids count for 1 more.",
        ),
    ],
)
def test_an_effect_is_described_from_its_data(effect, text):
    assert describe_element(parse_pack(TOML + effect).cards[-1].element) == text
