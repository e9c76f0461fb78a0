"""Seeded random games, with trades and non-default options, for property tests."""

from pathlib import Path

from diktat_engine import (
    OMNISCIENT,
    Accept,
    Decline,
    Goods,
    Match,
    Offer,
    Pieces,
    Refusal,
    Setup,
    Withdraw,
    rules_for,
    shuffled_deck,
)
from diktat_engine.packs import load_pack
from tests.engine.random_packs import generate_random_pack

CONFORMANCE_DIRECTORY = Path(__file__).parents[1] / "conformance"
FIXTURE = load_pack(CONFORMANCE_DIRECTORY / "fixture.toml")
PACKS = {"fixture": FIXTURE, "prague": load_pack("prague"), "velvet": load_pack("velvet")}
PACKS["random"] = generate_random_pack(0)
TABLES = [(pack, players) for pack in ("fixture", "prague") for players in (2, 3, 4, 5)]
TABLES += [("velvet", 2), ("velvet", 4), ("random", 3), ("random", 5)]

NON_DEFAULT_OPTIONS = {
    "cycles": (1, 4),
    "victory_vp": (2, 20),
    "manoeuvre_pawns": (1, 6),
    "stacks_per_sector": (1, 3),
    "face_up_cards": (0, 4),
    "develop_cost": (0, 3),
    "influence_slots": (1, 2),
    "keep_tokens": (True,),
    "sudden_death": (True,),
}


def make_random_setup(pack_id, players, rng):
    pack = PACKS.get(pack_id, pack_id)
    options = {
        k: rng.choice(values) for k, values in NON_DEFAULT_OPTIONS.items() if rng.random() < 0.3
    }
    seats = rng.sample(list(pack.faction_by_id), players)
    return Setup(pack, seats, shuffled_deck(pack, rng), rules_for(pack, options))


def make_random_goods(view, seat, rng):
    player = view.player(seat)
    counts = {k: rng.randint(1, n) for k, n in player.screen.counts().items() if rng.random() < 0.2}
    markers = [slot.sector for slot in player.slots for _ in range(slot.markers)]
    return Goods(
        Pieces(**counts),
        tuple(card.number for card in player.cards if rng.random() < 0.3),
        tuple(sector for sector in markers if rng.random() < 0.3),
        view.administrator == seat and rng.random() < 0.3,
    )


def make_random_trade_action(match, rng):
    """Return a random `(seat, trade action)` pair, which is usually legal."""
    view = match.view(OMNISCIENT)
    if view.offers and rng.random() < 0.6:
        maker, receiver, *_ = rng.choice(view.offers)
        answers = [(receiver, Decline(maker)), (maker, Withdraw(receiver))]
        return rng.choice(answers + [(receiver, Accept(maker))] * 5)
    maker, receiver = rng.sample(match.setup.seats, 2)
    return maker, Offer(
        receiver, make_random_goods(view, maker, rng), make_random_goods(view, receiver, rng)
    )


def play_random_actions(match, rng, trade_probability=0.3):
    """Play `match` to its end, and yield each `(seat, action)` after applying it."""
    while not match.over:
        if rng.random() < trade_probability:
            seat, action = make_random_trade_action(match, rng)
            try:
                match.apply(seat, action)
            except Refusal:
                continue
        else:
            seat = rng.choice(match.waiting)
            action = match.choices(seat).draw(rng)
            match.apply(seat, action)
        yield seat, action


def play_random_game(pack_id, players, rng):
    setup = make_random_setup(pack_id, players, rng)
    return setup, list(play_random_actions(Match.begin(setup), rng))


def replay_actions(setup, actions, narrated=False):
    match = Match.begin(setup, narrated=narrated)
    for seat, action in actions:
        match.apply(seat, action)
    return match
