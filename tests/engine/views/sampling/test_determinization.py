"""A sample is consistent with its view, and the actual hidden state can be sampled."""

from collections import Counter
from itertools import islice
from random import Random

import pytest

from diktat_engine import OMNISCIENT, SPECTATOR, DiktatError, Pieces, sample_match
from tests.bots.games import PIECE_KINDS, apply_script, build_scripted_match, iter_random_positions


def sample_positions(seed, interval, trade_probability=0.25):
    """Yield about one in `interval` positions of a game, and the last, each with a viewer."""
    rng = Random(seed)
    for match in iter_random_positions(seed, trade_probability):
        if match.over or rng.random() * interval < 1:
            yield match, rng.choice([*match.setup.seats, SPECTATOR])


def sample_omniscient_views(view, count=200):
    """Return the omniscient views of `count` samples of `view`."""
    rng = Random(0)
    return (sample_match(view, rng).view(OMNISCIENT) for _ in range(count))


def sample_screens(match, viewer, seat):
    return [
        full_view.player(seat).screen for full_view in sample_omniscient_views(match.view(viewer))
    ]


def get_hidden_state(full_view):
    bids = full_view.contest.bids if full_view.contest else ()
    return tuple(player.screen for player in full_view.players), full_view.stacks, bids


def list_hidden_facts(full_view):
    """Return each hidden count, agent and bid, and the face-down card, as a set."""
    held, stacks, bids = get_hidden_state(full_view)
    found = {("card", full_view.face_down_card), *bids}
    found |= {
        (n, kind, getattr(screen, kind)) for n, screen in enumerate(held) for kind in PIECE_KINDS
    }
    return found | {(s.sector, s.stack, *agent) for s in stacks for agent in enumerate(s.team)}


def find_unsampled_facts(view, expected, max_samples=20_000):
    for full_view in sample_omniscient_views(view, max_samples):
        expected = expected - list_hidden_facts(full_view)
        if not expected:
            break
    return expected


@pytest.mark.parametrize("seed", range(32))
def test_a_sample_gives_the_viewer_the_same_view_and_choices(seed):
    rng = Random(seed)
    for match, viewer in sample_positions(seed, interval=2):
        view = match.view(viewer)
        sample = sample_match(view, rng)
        assert sample.view(viewer) == view
        assert sample.view(SPECTATOR) == match.view(SPECTATOR)
        if viewer in match.waiting:
            assert sample.choices(viewer) == match.choices(viewer)
        for player in sample.view(OMNISCIENT).players:
            assert player.screen.covers(Pieces())


@pytest.mark.parametrize("seed", range(16))
def test_sample_can_be_resampled_and_terminates(seed):
    rng = Random(seed)
    for match, viewer in sample_positions(seed, interval=25):
        sample = sample_match(match.view(viewer), rng)
        for seat in sample.setup.seats:
            assert sample_match(sample.view(seat), rng).view(seat) == sample.view(seat)
        while not sample.over:
            sample.apply(sample.waiting[0], sample.choices(sample.waiting[0]).draw(rng))
        assert all(pp >= 0 for pp in sample.view(SPECTATOR).final_pp)


@pytest.mark.parametrize("seed", range(16))
def test_omniscient_sample_evolves_like_original_match(seed):
    rng = Random(seed)
    for match, _ in sample_positions(seed, interval=12):
        clone, sample = match.clone(), sample_match(match.view(OMNISCIENT), rng)
        cycle = clone.view(SPECTATOR).cycle
        while not clone.over and (full_view := clone.view(OMNISCIENT)).cycle == cycle:
            assert sample.view(OMNISCIENT) == full_view
            seat = rng.choice(clone.waiting)
            assert sample.choices(seat) == clone.choices(seat)
            action = clone.choices(seat).draw(rng)
            clone.apply(seat, action)
            sample.apply(seat, action)


@pytest.mark.parametrize("seed", range(16))
def test_each_actual_hidden_fact_can_be_sampled(seed):
    for match, viewer in islice(sample_positions(seed, interval=20, trade_probability=0.1), 3):
        assert not find_unsampled_facts(
            match.view(viewer), list_hidden_facts(match.view(OMNISCIENT))
        )


@pytest.mark.parametrize(
    "lines",
    [
        "ann first bob; bob send north EG; cat extend assassin; ann extend; bob extend guard",
        "ann first bob; bob offer cat give guard:1 get pp:2; cat accept bob; bob send north E",
        "ann first cat; cat send north GE; ann spy north/1/2; ann stop; bob extend spy",
    ],
)
def test_actual_hidden_state_can_be_sampled(lines):
    match = build_scripted_match("ann bob cat", lines)
    expected_state = get_hidden_state(match.view(OMNISCIENT))
    assert any(
        get_hidden_state(full_view) == expected_state
        for full_view in sample_omniscient_views(match.view("ann"), 200_000)
    )


def test_impossible_facts_are_never_sampled():
    match = build_scripted_match(
        "ann bob", "ann first bob; bob send north GE; ann spy north/1/2; ann stop"
    )
    impossible_facts = {(1, "pp", 4), (1, "emissary", 3), ("north", 1, 1, "G"), ("card", 1)}
    assert (
        find_unsampled_facts(
            match.view("ann"), impossible_facts | list_hidden_facts(match.view(OMNISCIENT)), 500
        )
        == impossible_facts
    )


def test_equal_views_give_equal_samples():
    one = build_scripted_match(
        "ann bob", "ann first bob; bob send north GE; ann extend; bob extend spy"
    )
    two = build_scripted_match(
        "ann bob", "ann first bob; bob send north CC; ann extend; bob extend guard", [1, 2, 9, 5]
    )
    assert one != two
    assert sample_match(one.view("ann"), Random(1)) == sample_match(two.view("ann"), Random(1))


def test_hidden_values_vary_and_seen_cards_are_excluded():
    match = build_scripted_match(
        "ann bob", "ann first ann; ann extend; bob extend", manoeuvre_pawns=1
    )
    apply_script(match, "ann first bob; bob send north GE")
    drawn = list(sample_omniscient_views(match.view("ann")))
    assert {full_view.face_down_card for full_view in drawn} == set(range(6, 13))
    assert len({full_view.stacks[0].team for full_view in drawn}) == 9


def test_the_deck_varies_below_the_face_down_card():
    view = build_scripted_match("ann bob", "ann first ann; ann spy card").view("ann")
    decks = [sample_match(view, Random(seed)).setup.deck for seed in range(100)]
    assert {deck[2] for deck in decks} == {3}
    assert {deck[3] for deck in decks} == set(range(4, 13))


@pytest.mark.parametrize("seed", range(8))
def test_without_trades_sampled_pp_are_the_true_ones(seed):
    def get_total_pp(full_view):
        bids = dict(full_view.contest.bids if full_view.contest else ())
        return [player.screen.pp + bids.get(player.seat, 0) for player in full_view.players]

    for match, viewer in sample_positions(seed, interval=3, trade_probability=0):
        assert get_total_pp(next(sample_omniscient_views(match.view(viewer)))) == get_total_pp(
            match.view(OMNISCIENT)
        )


def test_agents_seen_or_struck_are_not_drawn_again():
    match = build_scripted_match(
        "ann bob",
        "ann first bob; bob send north EEECCG; ann spy north/1/1; ann spy north/1/2;"
        "bob extend; ann assassinate north/1/3",
    )
    for full_view in sample_omniscient_views(match.view("ann")):
        assert full_view.stacks[0].team.rfind("E") == 1
        assert full_view.player("bob").screen.emissary == 0


@pytest.mark.parametrize(("discard", "spies"), [("spy", 0), ("guard", 1)])
def test_shown_tokens_constrain_sampled_discards(discard, spies):
    match = build_scripted_match("ann bob", f"ann first bob; bob extend {discard}; ann extend")
    assert {screen.spy for screen in sample_screens(match, "ann", "bob")} == {0, 1}
    apply_script(match, "bob spy card; bob stop")
    assert {(s.spy, s.agents) for s in sample_screens(match, "ann", "bob")} == {(spies, 9 - spies)}


@pytest.mark.parametrize(("keep_tokens", "spies"), [(False, {1}), (True, {1, 2})])
def test_a_kept_token_may_have_been_discarded_in_an_earlier_cycle(keep_tokens, spies):
    lines = "ann first ann; ann extend; bob extend guard"
    match = build_scripted_match("ann bob", lines, manoeuvre_pawns=1, keep_tokens=keep_tokens)
    assert {screen.spy for screen in sample_screens(match, "ann", "bob")} == spies


def test_shown_kept_tokens_constrain_earlier_trades():
    match = build_scripted_match(
        "ann bob cat",
        "bob offer cat give spy:1 get nothing; cat accept bob;"
        "ann first ann; ann extend; bob extend; cat extend; ann first bob",
        manoeuvre_pawns=1,
        keep_tokens=True,
    )
    assert {screen.spy for screen in sample_screens(match, "ann", "cat")} == {0, 1, 2}
    apply_script(match, "bob spy card")
    assert {screen.spy for screen in sample_screens(match, "ann", "cat")} == {1}


def test_a_maker_holds_what_they_offer():
    match = build_scripted_match("ann bob", "ann first bob; bob send north CCCGG")
    assert len({screen.emissary for screen in sample_screens(match, "ann", "bob")}) > 1
    apply_script(match, "bob offer ann give emissary:3 get nothing")
    assert {screen.emissary for screen in sample_screens(match, "ann", "bob")} == {3}


def test_a_trade_is_known_to_its_two_players_and_conserves_pieces_for_the_others():
    match = build_scripted_match(
        "ann bob cat dan", "bob offer cat give pp:2 get guard:1; cat accept bob"
    )
    assert set(sample_screens(match, "cat", "bob")) == {match.view("bob").screen}
    assert set(sample_screens(match, "ann", "dan")) == {match.view("dan").screen}
    pairs = list(
        zip(sample_screens(match, "ann", "bob"), sample_screens(match, "ann", "cat"), strict=True)
    )
    assert {bob.plus(cat) for bob, cat in pairs} == {Pieces(6, 6, 6, 1, 1, 6)}
    assert {bob.pp for bob, _ in pairs} == set(range(7))


def test_a_sealed_bid_is_anything_that_the_bidder_could_pay():
    lines = "ann first ann; ann send north E; bob send north E; ann resolve north; bob bid 2"
    view = build_scripted_match("ann bob", lines, manoeuvre_pawns=1).view("ann")
    drawn = {
        (full_view.contest.bids[0].pp, full_view.player("bob").screen.pp)
        for full_view in sample_omniscient_views(view)
    }
    assert drawn == {(0, 3), (1, 2), (2, 1), (3, 0)}


def test_keenness_favours_an_agent_at_every_position_alike():
    view, rng = (
        build_scripted_match("ann bob", "ann first bob; bob send north CCCG").view("ann"),
        Random(0),
    )
    samples = [sample_match(view, rng, (1.0, 1.0, 50.0)) for _ in range(400)]
    teams = [sample.view(OMNISCIENT).stacks[0].team for sample in samples]
    position_counts = Counter(n for team in teams for n, agent in enumerate(team) if agent == "E")
    assert all(260 < position_counts[n] < 340 for n in range(4))


def test_invalid_weights_or_infeasible_view_raise_error():
    view = build_scripted_match("ann bob", "ann first bob; bob send north C").view("ann")
    with pytest.raises(DiktatError, match="keenness"):
        sample_match(view, Random(0), (1.0, 0.0, 1.0))
    with pytest.raises(DiktatError, match="view is infeasible"):
        sample_match(view._replace(stacks=(view.stacks[0]._replace(team="?" * 10),)), Random(0))
