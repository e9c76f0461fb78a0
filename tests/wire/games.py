"""Random games with trades, for serialisation tests."""

from pathlib import Path
from random import Random

from diktat_engine import (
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

PRAGUE = load_pack("prague")
FIXTURE = load_pack(Path(__file__).parents[1] / "conformance" / "fixture.toml")


def make_random_setup(pack, players, rng, **options):
    seats = rng.sample(list(pack.faction_by_id), players)
    return Setup(pack, seats, shuffled_deck(pack, rng), rules_for(pack, options))


def play_random_game(setup, rng: Random):
    """Yield the match, with the seat and action that led there: None and None at the opening."""
    match = Match.begin(setup, narrated=True)
    yield match, None, None
    while not match.over:
        seat = rng.choice(match.waiting)
        action = match.choices(seat).draw(rng)
        if rng.random() < 0.3:
            seat, action = _draw_trade(match, rng)
        try:
            match.apply(seat, action)
        except Refusal:
            continue
        yield match, seat, action


def _draw_trade(match, rng):
    seat, other = rng.sample(match.setup.seats, 2)
    view = match.view(seat)
    if not view.offers:
        return seat, Offer(other, _draw_goods(view, seat, rng), _draw_goods(view, other, rng))
    offer = rng.choice(view.offers)
    accept = offer.receiver, Accept(offer.maker, offer.offer_id)
    decline = offer.receiver, Decline(offer.maker)
    return rng.choice([accept, accept, decline, (offer.maker, Withdraw(offer.receiver))])


def _draw_goods(view, seat, rng):
    player = view.player(seat)
    return Goods(
        Pieces(guard=rng.randrange(2), pp=rng.randrange(3)),
        tuple(card.number for card in player.cards if rng.random() < 0.3),
        tuple(slot.sector for slot in player.slots if rng.random() < 0.3),
        view.administrator == seat and rng.random() < 0.3,
    )
