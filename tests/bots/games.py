"""Generated packs, and positions from random play with trades, for bot and sampling tests."""

from contextlib import suppress
from functools import cache
from random import Random

from diktat_engine import (
    Accept,
    Goods,
    Match,
    Offer,
    Pieces,
    Refusal,
    Setup,
    rules_for,
    shuffled_deck,
)
from diktat_engine.packs import load_pack, parse_pack
from diktat_engine.records import parse_action
from tests.engine.random_packs import generate_random_pack

PRAGUE = load_pack("prague")
PIECE_KINDS = ("citizen", "guard", "emissary", "spy", "assassin", "pp")

# Cards are linked to the sectors in rotation. Only the track pays VP.
PLAIN = parse_pack(
    """
    format = 1
    id = "plain"
    name = "Plain"
    opportunity_track = [1]
    factions = [
      { id = "ann", name = "Ann", rank = 4 },
      { id = "bob", name = "Bob", rank = 3, development = { spy = 1 } },
      { id = "cat", name = "Cat", rank = 2, development = { assassin = 1 } },
      { id = "dan", name = "Dan", rank = 1, development = { pp = 7 } },
    ]
    sectors = [
      { id = "north", name = "North", markers = 4, faces = [{ on_take = { pp = 1 } }] },
      { id = "south", name = "South", markers = 4, faces = [{ development = { pp = 2 } }] },
      { id = "east", name = "East", markers = 4, faces = [{ special = { gain = { pp = 4 } } }] },
      { id = "west", name = "West", markers = 4, faces = [{ manifestation = { levy = 1 } }] },
    ]
    """
    + "".join(
        f'[[cards]]\nnumber = {n + 1}\nname = "Card"\nsectors = ["{sector}"]\n'
        for n, sector in enumerate(["north", "south", "east", "west"] * 3)
    ),
    "plain",
)


def build_scripted_match(seats, script, deck=(), **options):
    """Return a match of the plain pack after `script`: record lines separated by `;`."""
    match = Match.begin(Setup(PLAIN, seats.split(), deck, rules_for(PLAIN, options)))
    return apply_script(match, script)


def apply_script(match, script):
    for line in filter(str.strip, script.split(";")):
        seat, action_text = line.split(maxsplit=1)
        match.apply(seat, parse_action(action_text))
    return match


@cache
def generate_format_1_pack(seed):
    """Return an unbalanced pack with random effects on each element, and 1 to 5 open sectors."""
    rng = Random(seed)

    def generate_table(keys, max_count):
        chosen = dict.fromkeys(rng.sample(keys, rng.randint(1, 2)))
        return "{ " + ", ".join(f"{key} = {rng.randint(1, max_count)}" for key in chosen) + " }"

    def generate_gain():
        return generate_table([*PIECE_KINDS, *PIECE_KINDS, "vp", "manoeuvre"], 2)

    def generate_element():
        keys = [
            f"{when} = {generate_gain()}"
            for when in ("development", "on_take")
            if rng.random() < 0.4
        ]
        if rng.random() < 0.6:
            cost = f"cost = {generate_table(PIECE_KINDS, 1)}, " if rng.random() < 0.6 else ""
            extra_keys = rng.choice(["", ", levy = 2", ", looks = 2", ", strikes = 2"])
            kind = rng.choice(["special", "manifestation"])
            keys.append(f"{kind} = {{ {cost}gain = {generate_gain()}{extra_keys} }}")
        if rng.random() < 0.2:
            keys.append(f"standing = {generate_table(['develop_discount', 'bid_bonus'], 9)}")
        return keys

    sectors = [f"sector-{n}" for n in range(rng.choice([1, 2, 5]))]
    track = [rng.randint(0, 3) for _ in range(rng.randint(1, 4))]
    toml_lines = ["format = 1", 'id = "odd"', 'name = "Odd"', f"opportunity_track = {track}"]
    for n in range(5):
        toml_lines += ["[[factions]]", f'id = "cabal-{n}"', 'name = "Cabal"', f"rank = {n + 1}"]
        toml_lines.append(f"development = {generate_gain()}")
    for sector in sectors:
        faces = ", ".join(
            "{ " + ", ".join(generate_element()) + " }" for _ in range(rng.randint(1, 3))
        )
        toml_lines += ["[[sectors]]", f'id = "{sector}"', 'name = "Sector"', f"faces = [{faces}]"]
        toml_lines.append(f"markers = {rng.randint(1, 6)}")
    toml_lines += ["[[sectors]]", 'id = "shut"', 'name = "Shut"', "closed = true"]
    for n in range(1, 17):
        links = rng.sample([*sectors, "shut"], rng.randint(1, 2))
        toml_lines += [
            "[[cards]]",
            f"number = {n}",
            'name = "Card"',
            f"sectors = {links}",
            *generate_element(),
        ]
    return parse_pack("\n".join(toml_lines), "odd")


def generate_setup(seed):
    """Return a random set-up. Eight seeds cover every pair of player count and `keep_tokens`."""
    rng = Random(seed)
    pack = (
        (generate_format_1_pack, generate_random_pack)[seed % 3 - 1](seed) if seed % 3 else PRAGUE
    )
    options = {
        "cycles": rng.choice([1, 2, 3, 3]),
        "victory_vp": rng.choice([2, 7, 7, 50]),
        "manoeuvre_pawns": rng.choice([1, 4, 4, 5]),
        "stacks_per_sector": rng.choice([1, 2, 2, 6]),
        "face_up_cards": rng.choice([0, 2, 2, 4]),
        "develop_cost": rng.choice([0, 7, 7, 1000]),
        "influence_slots": rng.choice([1, 2, 5]),
        "keep_tokens": seed // 4 % 2 == 1,
        "sudden_death": rng.random() < 0.3,
    }
    seats = rng.sample(list(pack.faction_by_id), 2 + seed % 4)
    return Setup(pack, seats, shuffled_deck(pack, rng), rules_for(pack, options))


def iter_random_positions(seed, trade_probability=0.25):
    """Yield one match, mutated in place, at each position of a random game."""
    rng, match = Random(seed), Match.begin(generate_setup(seed))
    yield match
    while not match.over:
        if rng.random() < trade_probability:
            make_random_offer(match, rng)
        else:
            seat = rng.choice(match.waiting)
            match.apply(seat, match.choices(seat).draw(rng))
        yield match


def make_random_offer(match, rng):
    """Apply a random offer between two players, and accept it with probability 0.6."""
    maker, receiver = rng.sample(match.setup.seats, 2)
    with suppress(Refusal):
        give, get = (sample_goods(match.view(seat), rng) for seat in (maker, receiver))
        match.apply(maker, Offer(receiver, give, get))
        if rng.random() < 0.6:
            match.apply(receiver, Accept(maker))


def sample_goods(view, rng):
    kinds = rng.sample(PIECE_KINDS, 2)
    return Goods(
        Pieces(**{kind: rng.randint(0, min(getattr(view.screen, kind), 3)) for kind in kinds}),
        tuple(card.number for card in view.me.cards if rng.random() < 0.2),
        tuple(slot.sector for slot in view.me.slots if rng.random() < 0.2),
        view.administrator == view.viewer and rng.random() < 0.2,
    )
