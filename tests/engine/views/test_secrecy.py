"""Two games that differ in one hidden value are indistinguishable to unauthorized viewers.

Each `vary_*` function changes one hidden value in a random game, and gives the seats that know it
and the action that may reveal it. Until then, all other viewers' observations must be equal.
"""

from collections import namedtuple
from random import Random

import pytest

from diktat_engine import (
    OMNISCIENT,
    SPECTATOR,
    Accept,
    Assassinate,
    Bid,
    Decline,
    Extend,
    Goods,
    Match,
    Offer,
    Phase,
    Piece,
    Pieces,
    Question,
    Refusal,
    Resolve,
    Send,
    Setup,
    Spy,
    SpyCard,
)
from tests.engine.games import TABLES, play_random_game

GamePair = namedtuple(
    "GamePair", "original variant informed_seats is_revealed_by", defaults=[lambda *_: False]
)
"""`original` and `variant` are the actions that each game plays in place of one action."""


def vary_team(match, seat, action, rng):
    """Change the order or the agents of a sent team."""
    if isinstance(action, Send):
        hand = match.view(seat).screen
        agents = "C" * hand.citizen + "G" * hand.guard + "E" * hand.emissary
        team = "".join(rng.sample(rng.choice((agents, action.team)), len(action.team)))

        def is_revealed_by(_, viewer, mover, later):
            shows = isinstance(later, Assassinate | Resolve) or (
                isinstance(later, Spy) and mover == viewer
            )
            return shows and later.sector == action.sector

        return GamePair(
            [(seat, action)], [(seat, Send(action.sector, team))], {seat}, is_revealed_by
        )
    return None


def vary_discard(match, seat, action, rng):
    agents = [Extend(piece) for piece in (Piece.CITIZEN, Piece.GUARD, Piece.EMISSARY)]
    if action in agents:
        return GamePair([(seat, action)], [(seat, rng.choice(agents))], {seat})
    return None


def vary_bid(match, seat, action, rng):
    if isinstance(action, Bid) and len(match.waiting) > 1:

        def is_revealed_by(before, viewer, mover, later):
            return isinstance(later, Bid) and len(before.waiting) == 1

        return GamePair(
            [(seat, action)], [(seat, match.choices(seat).draw(rng))], {seat}, is_revealed_by
        )
    return None


def vary_offer(match, seat, action, rng):
    """Insert an offer that is declined or lapses."""
    if rng.random() < 0.05:
        maker, receiver = rng.sample(match.setup.seats, 2)
        extra = [(maker, Offer(receiver, get=Goods(Pieces(pp=rng.randint(1, 99)))))]
        extra += [(receiver, Decline(maker))] if rng.random() < 0.5 else []
        return GamePair([(seat, action)], [*extra, (seat, action)], {maker, receiver})
    return None


def vary_trade(match, seat, action, rng):
    if match.choices(match.waiting[0]).question is Question.FIRST:
        one, two = rng.sample(match.setup.seats, 2)
        token = match.view(SPECTATOR).administrator == one
        citizen, guards = Goods(Pieces(citizen=1), (), (), token), Pieces(guard=2)
        original = [(one, Offer(two, give=citizen)), (two, Accept(one))]
        variant = [(two, Offer(one, get=citizen._replace(pieces=guards))), (one, Accept(two))]
        mover = two if token and not hasattr(action, "give") else seat
        return GamePair([*original, (mover, action)], [*variant, (mover, action)], {one, two})
    return None


def collect_observations(match, viewer, actions):
    """Apply `actions`, and return all that `viewer` observes, or `None` if one is refused."""
    observations = []
    for seat, action in actions:
        before = match.view(viewer)
        try:
            match.apply(seat, action)
        except Refusal:
            return None
        choices = match.choices(viewer) if viewer in match.waiting else None
        if match.events(viewer):
            observations.append((match.events(viewer), match.view(viewer), choices))
        else:
            assert match.view(viewer) == before
    return observations


def compare_games(match, pair, later):
    """Assert that the games of `pair` are indistinguishable, and return the viewers compared."""
    compared = 0
    for viewer in (*match.setup.seats, SPECTATOR):
        original, variant = match.clone(), match.clone()
        observed, variant_observed = (
            collect_observations(original, viewer, pair.original),
            collect_observations(variant, viewer, pair.variant),
        )
        if observed is None or variant_observed is None or pair.original == pair.variant:
            return 0
        if viewer in pair.informed_seats:
            assert observed != variant_observed
            continue
        assert observed == variant_observed, (
            f"{viewer} can tell {pair.original} from {pair.variant}"
        )
        for step in later[:25]:
            if pair.is_revealed_by(original, viewer, *step):
                break
            observed, variant_observed = (
                collect_observations(original, viewer, [step]),
                collect_observations(variant, viewer, [step]),
            )
            if (
                observed is None or variant_observed is None
            ):  # The secret has changed what can be played.
                break
            assert observed == variant_observed, (
                f"{viewer} can tell {pair.original} from {pair.variant} at {step}"
            )
        compared += 1
    return compared


@pytest.mark.parametrize(("pack", "players"), TABLES)
@pytest.mark.parametrize("make_pair", [vary_team, vary_discard, vary_bid, vary_offer, vary_trade])
def test_hidden_difference_is_unobservable_to_other_viewers(pack, players, make_pair):
    pair_count = 0
    for seed in range(1000):
        rng = Random(seed)
        setup, actions = play_random_game(pack, players, rng)
        match = Match.begin(setup, narrated=True)
        for index, (seat, action) in enumerate(actions):
            chosen = isinstance(action, Bid) or rng.random() < 0.4  # Bids are rare.
            pair = make_pair(match, seat, action, rng) if chosen else None
            if pair is not None and compare_games(match, pair, actions[index + 1 :]):
                pair_count += 1
                if pair_count == 4:
                    return
            match.apply(seat, action)
    pytest.fail("Too few twins were compared.")


@pytest.mark.parametrize(("pack", "players"), TABLES)
def test_the_deck_is_secret_until_a_card_is_turned_or_spied_on(pack, players):
    setup, actions = play_random_game(pack, players, Random(players))
    shown = setup.rules.face_up_cards
    deck = (*setup.deck[:shown], *reversed(setup.deck[shown:]))
    variant_setup = Setup(setup.pack, setup.seats, deck, setup.rules)
    for viewer in (*setup.seats, SPECTATOR):
        original, variant = (
            Match.begin(setup, narrated=True),
            Match.begin(variant_setup, narrated=True),
        )
        assert original.events(viewer) == variant.events(viewer)
        assert original.view(viewer) == variant.view(viewer)
        assert original.view(OMNISCIENT) != variant.view(OMNISCIENT)
        for step in actions:
            observed, variant_observed = (
                collect_observations(original, viewer, [step]),
                collect_observations(variant, viewer, [step]),
            )
            is_revealed = (
                original.view(viewer).cycle > 1
                or original.view(viewer).phase is not Phase.MANOEUVRES
            )
            if is_revealed or step == (viewer, SpyCard()):
                break
            assert observed == variant_observed
