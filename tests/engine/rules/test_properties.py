"""Invariants that are checked at every position of random games."""

import pickle
from collections import Counter
from itertools import islice, product
from random import Random

import pytest

import diktat_engine as engine
from diktat_engine import OMNISCIENT, SPECTATOR, Match, Piece, Refusal, events
from diktat_engine.records import parse_action, read_record, write_record
from tests.engine.games import (
    TABLES,
    make_random_setup,
    make_random_trade_action,
    play_random_actions,
    play_random_game,
    replay_actions,
)

parametrize_tables = pytest.mark.parametrize(("pack", "players"), TABLES)


def check_invariants(match):
    view, pack = match.view(OMNISCIENT), match.setup.pack
    markers = Counter(dict(view.supply))
    cards = [*view.track, *view.discarded_cards, *match.setup.deck[::-1][: view.deck_size]]
    cards += [view.face_down_card] if view.has_face_down_card else []
    for player in view.players:
        assert min(player.vp, player.pawns, *player.screen.counts().values()) >= 0
        assert len({slot.sector for slot in player.slots}) == len(player.slots)
        assert len(player.slots) <= view.rules.influence_slots
        assert all(slot.markers > 0 for slot in player.slots)
        markers.update({slot.sector: slot.markers for slot in player.slots})
        cards += [card.number for card in player.cards]
    assert all(supply.markers >= 0 for supply in view.supply)
    assert markers == Counter({s.id: s.markers for s in pack.sectors if not s.closed})
    assert sorted(cards) == sorted(pack.card_by_number)
    for sector in pack.open_sectors:
        stacks = view.stacks_in(sector)
        assert [stack.stack for stack in stacks] == list(range(1, len(stacks) + 1))
        assert len(stacks) <= view.rules.stacks_per_sector
        assert all(stack.team for stack in stacks)
        for stack in stacks:
            assert len(set(stack.marks)) == len(stack.marks)
            assert all(
                0 < annotation.position <= len(stack.team)
                for annotation in stack.marks + stack.looks
            )
    for offer in view.offers:  # R19: a maker can always pay.
        maker = view.player(offer.maker)
        assert maker.screen.covers(offer.give.pieces)
        assert set(offer.give.cards) <= {card.number for card in maker.cards}
        assert Counter(offer.give.markers) <= Counter({s.sector: s.markers for s in maker.slots})
        assert view.administrator == offer.maker or not offer.give.administrator
    assert bool(match.winners) == match.over == (not match.waiting) == (view.question is None)


@parametrize_tables
def test_every_match_ends_and_conserves_its_pieces(pack, players):
    for seed in range(10):
        rng = Random(seed)
        match = Match.begin(make_random_setup(pack, players, rng))
        for _ in islice(play_random_actions(match, rng), 3000):
            check_invariants(match)
        assert match.over, f"seed {seed}"


def generate_boundary_actions(setup, rng):
    """Yield every type of action, with values on both sides of each limit."""
    sectors = [*setup.pack.sector_by_id, "nowhere"]
    elements = [*setup.pack.card_by_number, *sectors, 999, engine.FACTION]
    yield from (engine.Stop(), engine.Develop(), engine.SpyCard(), engine.TakeMarker())
    yield from map(engine.First, [*setup.pack.faction_by_id, "nobody"])
    yield from map(engine.Extend, [None, *Piece])
    yield from map(engine.Bid, range(-1, 25))
    yield from map(engine.TakeCard, [*setup.pack.card_by_number, 999])
    yield from map(engine.TakeMarker, sectors)
    yield from map(engine.Resolve, sectors)
    yield from map(engine.Choose, range(4))
    yield from (engine.Choose(seat=seat) for seat in setup.pack.faction_by_id)
    for location in product(sectors, range(3), (0, 1, 9), (None, Piece.GUARD, Piece.SPY)):
        yield engine.Choose(0, "", *location)
    yield from (
        engine.Choose(seat=rng.choice(setup.seats), element=element) for element in elements
    )
    yield from map(engine.Special, elements)
    yield from map(engine.Manifest, elements)
    for sector in sectors:
        for team in ("", "X", "c", *("".join(rng.choices("CGE", k=n)) for n in (1, 2, 4, 7))):
            yield engine.Send(sector, team)
    for location in product(sectors, range(4), (0, 1, rng.randint(2, 5), 99)):
        yield rng.choice((engine.Spy, engine.Assassinate))(*location)


@parametrize_tables
def test_the_choices_are_exactly_what_is_accepted_and_a_refusal_changes_nothing(pack, players):
    rng = Random(players + 10)
    match = Match.begin(make_random_setup(pack, players, rng), narrated=True)
    asked = Counter()
    for _ in play_random_actions(match, rng):
        if match.over:
            break
        seat = rng.choice(match.waiting)
        choices = match.choices(seat)
        asked[choices.question] += 1
        if asked[choices.question] > 2 and rng.random() > 0.08:
            continue
        trial = match.clone()
        described = [choices.default_action, choices.draw(rng), *islice(choices, 60)]
        assert all(action in choices for action in described)
        for action in (*described, *generate_boundary_actions(match.setup, rng)):
            if action in choices:
                match.clone().apply(seat, action)
            else:
                with pytest.raises(Refusal):
                    trial.apply(seat, action)
        for other in set(match.setup.seats) - set(match.waiting):
            with pytest.raises(Refusal):
                trial.apply(other, choices.default_action)
        assert trial == match
    assert len(asked) >= 4


@parametrize_tables
def test_a_refused_trade_changes_nothing(pack, players):
    rng = Random(players)
    match = Match.begin(make_random_setup(pack, players, rng), narrated=True)
    attempts, refused = [], 0
    for _ in play_random_actions(match, rng):
        attempts.append(make_random_trade_action(match, rng))
        trial = match.clone()
        try:
            trial.apply(*rng.choice(attempts))  # What was legal earlier often is no longer.
        except Refusal:
            refused += 1
            assert trial == match
    assert refused > 5


@parametrize_tables
def test_a_record_replays_to_the_same_state(pack, players):
    for seed in range(4):
        setup, actions = play_random_game(pack, players, Random(seed))
        record = read_record(write_record(setup, actions), pack=setup.pack)
        assert record == (setup, actions, replay_actions(setup, actions))
        assert all(parse_action(str(action).upper()) == action for _, action in actions)


@parametrize_tables
def test_narration_preserves_views_and_events_account_for_all_vp(pack, players):
    setup, actions = play_random_game(pack, players, Random(7))
    narrated, silent = Match.begin(setup, narrated=True), Match.begin(setup)
    emitted = narrated.events(SPECTATOR)
    for seat, action in actions:
        narrated.apply(seat, action)
        silent.apply(seat, action)
        assert narrated.events(seat)
        assert not silent.events(seat)
        assert narrated.view(seat) == silent.view(seat)
        emitted += narrated.events(SPECTATOR)
    vp = Counter()
    for event in emitted:
        if isinstance(event, events.StepDone):
            vp[event.other] += event.gain.vp * (1 if event.kind == "gain" else -1)
            vp[event.seat] += event.gain.vp * (event.kind == "steal")
        elif hasattr(event, "gain"):
            vp[event.seat] += event.gain.vp + getattr(event, "vp", 0) - getattr(event, "cost_vp", 0)
        elif isinstance(event, events.CabalDeveloped):
            vp[event.seat] += 1
    assert vp == Counter({score.seat: score.vp for score in emitted[-1].scores})


@parametrize_tables
def test_play_at_random_equals_loop_over_choices_draw(pack, players):
    for seed in range(10):
        match_under_test = Match.begin(make_random_setup(pack, players, Random(seed)))
        reference, rng, actions = match_under_test.clone(), engine.Dice(seed), 0
        while not reference.over:
            reference.apply(reference.waiting[0], reference.choices(reference.waiting[0]).draw(rng))
            actions += 1
        assert match_under_test.play_at_random(engine.Dice(seed)) == actions
        assert match_under_test == reference


@parametrize_tables
def test_view_is_independent_of_cached_state(pack, players):
    """Compare with an unpickled match, which has no cached state."""
    rng = Random(players)
    match = Match.begin(make_random_setup(pack, players, rng))
    for _ in play_random_actions(match, rng):
        viewer = rng.choice([*match.setup.seats, SPECTATOR, OMNISCIENT])
        assert match.view(viewer) == pickle.loads(pickle.dumps(match)).view(viewer)
