"""Properties common to `heuristic`, `search` and, in part, `diplomat`."""

from random import Random

import pytest

from diktat_bots import BUILT_IN_BOTS, DiplomatBot, HeuristicBot, SearchBot, answer_offer, make_bot
from diktat_bots.simulation import play_game, play_out
from diktat_engine import OMNISCIENT, SPECTATOR, Setup, sample_match
from diktat_engine.packs import parse_pack
from tests.bots.games import PLAIN, build_scripted_match, generate_setup, iter_random_positions


def make_fast_search_bot(seed):
    return SearchBot(seed, playouts=2)


def make_fast_diplomat_bot(seed):
    return DiplomatBot(seed, playouts=8, offers=False)


for_heuristic_and_search = pytest.mark.parametrize("make", [HeuristicBot, make_fast_search_bot])
for_all_strong_bots = pytest.mark.parametrize(
    "make", [HeuristicBot, make_fast_search_bot, make_fast_diplomat_bot]
)


def test_registry_marks_slow_bots():
    assert isinstance(make_bot("heuristic"), HeuristicBot)
    assert isinstance(make_bot("search"), SearchBot)
    assert not BUILT_IN_BOTS["heuristic"].slow
    assert BUILT_IN_BOTS["search"].slow


@pytest.mark.parametrize(
    ("make", "games", "check_probability"),
    [(HeuristicBot, 24, 1), (make_fast_search_bot, 16, 0.1), (make_fast_diplomat_bot, 12, 0.05)],
)
def test_bot_returns_legal_actions_on_random_packs(make, games, check_probability):
    rng = Random(0)
    for seed in range(games):
        for match in iter_random_positions(seed):
            for seat in match.waiting:
                if rng.random() < check_probability:
                    choices = match.choices(seat)
                    assert make(seed)(match.view(seat), choices) in choices, seed


@pytest.mark.parametrize("seed", range(16))
def test_heuristic_self_play_ends_with_any_pack(seed):
    setup = generate_setup(seed)
    assert play_game(setup, [HeuristicBot(seed) for _ in setup.seats]).match.winners


@for_all_strong_bots
def test_bot_finishes_games_with_maximum_piece_counts(make):
    max_pieces = "citizen = 100, guard = 100, emissary = 100, spy = 50, assassin = 50, pp = 1000"
    pack = parse_pack(PLAIN.toml.replace("pp = 7", max_pieces), "lavish")
    setup = Setup(pack, ["dan", "ann", "bob"], rules=pack.rules._replace(cycles=1))
    for bots in (
        [make(0), make_bot("random", 1), make(2)],
        [make_bot("random", 0), make(1), make(2)],
    ):
        assert play_game(setup, bots).match.view(SPECTATOR).winners


def get_first_action(match, bot):
    """Return the first action that `bot` plays when a simulation resumes `match`."""

    def raise_action(view, choices):
        raise LookupError(bot(view, choices))

    with pytest.raises(LookupError) as stopped:
        play_out(match.clone(), [raise_action] * len(match.setup.seats))
    return stopped.value.args[0]


def count_secret_dependent_actions(bot_factory):
    """Count differing actions over pairs of matches that differ only in hidden state."""
    rng, difference_count = Random(0), 0
    for seed in range(4):
        for match in iter_random_positions(seed):
            if match.waiting and rng.random() < 0.1:
                sample = sample_match(match.view(match.waiting[0]), rng)
                original_action, sample_action = (
                    get_first_action(state, bot_factory(state, seed)) for state in (match, sample)
                )
                difference_count += original_action != sample_action
    return difference_count


@for_all_strong_bots
def test_bot_action_is_independent_of_hidden_state(make):
    assert count_secret_dependent_actions(lambda match, seed: make(seed)) == 0


def test_secret_dependence_check_detects_a_cheating_bot():
    def make_cheating_bot(match, seed):
        known = match.view(OMNISCIENT)
        return lambda view, choices: HeuristicBot(seed)(
            view._replace(stacks=known.stacks, face_down_card=known.face_down_card), choices
        )

    assert count_secret_dependent_actions(make_cheating_bot) > 0


@for_heuristic_and_search
def test_bot_accepts_only_legal_trades(make):
    accepted = 0
    for seed in range(12):
        for match in iter_random_positions(seed, trade_probability=0.5):
            for seat in match.setup.seats:
                view = match.view(seat)
                for offer in [offer for offer in view.offers if offer.receiver == seat]:
                    answer = answer_offer(make(seed), view, offer)
                    match.clone().apply(seat, answer)
                    accepted += answer.verb == "accept"
    assert accepted > 10


@for_heuristic_and_search
@pytest.mark.parametrize(
    ("terms", "accepted"),
    [
        ("give pp:1 get nothing", True),
        ("give pp:3 get citizen:1", True),
        ("give emissary:1 get pp:1", True),
        ("give pp:1 get pp:1", False),
        ("give nothing get citizen:1", False),
        ("give pp:2 get emissary:1", False),
        ("give pp:1 get administrator", False),
        ("give citizen:3 get pp:3", False),
        ("give pp:10 get pp:4", False),  # It would gain, and cannot pay.
    ],
)
def test_bot_accepts_only_profitable_trades(make, terms, accepted):
    view = build_scripted_match("ann dan", f"dan offer ann {terms}").view("ann")
    assert make(0).accepts(view, view.offers[0]) is accepted


@for_heuristic_and_search
def test_bot_without_pawns_declines_to_buy_agents(make):
    lines = "ann first ann; ann extend; dan offer ann give emissary:3 get pp:1"
    view = build_scripted_match("ann dan", lines, manoeuvre_pawns=1).view("ann")
    assert not make(0).accepts(view, view.offers[0])
