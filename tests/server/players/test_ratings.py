"""What one result does to ratings, with no server."""

import math
from itertools import combinations, product
from random import Random

import pytest

from diktat_server.players.house_ratings import HOUSE_BOT_IDS, INITIAL_RATING
from diktat_server.players.rating_model import Estimate, compute_updates, compute_win_updates
from diktat_server.players.ratings import apply_outcome, is_provisional
from diktat_server.store.ratings import RatingRow
from diktat_server.store.results import Outcome, SeatOutcome

TABLE_SIZES = [2, 3, 4, 5]
HEURISTIC, SEARCH = HOUSE_BOT_IDS["heuristic"], HOUSE_BOT_IDS["search"]
ANCHOR = RatingRow(1500.0, 0.0, {})


def list_tie_patterns(table_size):
    """Return every non-decreasing list of places, such as [1, 1, 3, 4]."""
    patterns = [[1]]
    for position in range(2, table_size + 1):
        patterns = [[*places, place] for places in patterns for place in (places[-1], position)]
    return patterns


def draw_ratings(rng, count):
    return [RatingRow(rng.uniform(700, 2300), rng.uniform(30, 300), {}) for _ in range(count)]


def apply_result(ratings, players, places, forfeited=()):
    seats = [
        SeatOutcome(f"faction-{index}", player, "", place, forfeited=index in forfeited)
        for index, (player, place) in enumerate(zip(players, places, strict=True))
    ]
    apply_outcome(Outcome("velvet", 0, seats), ratings)
    return seats


def compute_gains(priors, places, forfeited=()):
    ratings = {str(index): prior for index, prior in enumerate(priors)}
    apply_result(ratings, list(ratings), places, forfeited)
    return [new.mu - old.mu for new, old in zip(ratings.values(), priors, strict=True)]


def test_two_joint_winners_gain_more_than_third_place():
    gains = compute_gains([INITIAL_RATING] * 5, [1, 1, 3, 4, 5])
    assert [round(gain) for gain in gains] == [87, 87, 28, -37, -165]


@pytest.mark.parametrize("table_size", TABLE_SIZES)
@pytest.mark.parametrize("sigma", [30.0, 300.0])
def test_from_equal_ratings_a_better_place_gains_more_in_every_tie_pattern(table_size, sigma):
    rng, patterns = Random(table_size), list_tie_patterns(table_size)
    assert len(patterns) == 2 ** (table_size - 1)
    for places in patterns:
        rng.shuffle(places)
        gains = compute_gains([RatingRow(1500.0, sigma, {})] * table_size, places)
        assert sum(gains) == pytest.approx(0, abs=1e-6)
        for (place, gain), (next_place, next_gain) in combinations(
            sorted(zip(places, gains, strict=True)), 2
        ):
            if place == next_place:
                assert gain == pytest.approx(next_gain)
            else:
                assert gain > next_gain, places


@pytest.mark.parametrize("table_size", TABLE_SIZES)
def test_from_unequal_ratings_winning_a_tie_gains_more_than_losing_it(table_size):
    rng = Random(table_size)
    for places in list_tie_patterns(table_size):
        priors = draw_ratings(rng, table_size)
        gains = compute_gains(priors, places)
        for index, place in enumerate(places):
            if places.count(place) > 1:
                better, worse = (
                    compute_gains(priors, [*places[:index], place + step, *places[index + 1 :]])
                    for step in (-0.5, 0.5)
                )
                assert better[index] > gains[index] > worse[index], (places, index)
            elif place in (1, table_size):
                assert (gains[index] > 0) == (place == 1)


@pytest.mark.parametrize("table_size", TABLE_SIZES)
def test_the_order_of_the_seats_changes_no_gain(table_size):
    rng = Random(table_size)
    for places in list_tie_patterns(table_size):
        priors = draw_ratings(rng, table_size)
        reversed_gains = compute_gains(priors[::-1], places[::-1])
        assert compute_gains(priors, places) == pytest.approx(reversed_gains[::-1])


@pytest.mark.parametrize("table_size", TABLE_SIZES)
@pytest.mark.parametrize("share_last_place", [False, True], ids=["ordered", "as stored by 0.2.0"])
def test_a_forfeit_never_gains(table_size, share_last_place):
    rng = Random(table_size)
    for finisher_count, _ in product(range(table_size), range(5)):
        forfeited = range(finisher_count, table_size)
        places = [
            table_size if share_last_place and index in forfeited else index + 1
            for index in range(table_size)
        ]
        gains = compute_gains(draw_ratings(rng, table_size), places, forfeited)
        assert max(gains[finisher_count:]) <= 0


def test_when_both_players_resign_the_first_to_do_so_loses_and_the_other_gains_nothing():
    underdog, favourite = RatingRow(1268.0, 290.0, {}), RatingRow(1732.0, 290.0, {})
    assert compute_gains([underdog, favourite], [1, 2], forfeited=[0, 1])[0] == 0
    assert compute_gains([underdog, favourite], [2, 1], forfeited=[0, 1])[0] < 0


def test_new_players_who_all_share_a_forfeit_keep_their_ratings():
    assert compute_gains([INITIAL_RATING] * 3, [3, 3, 3], range(3)) == pytest.approx(
        [0] * 3, abs=1e-6
    )


@pytest.mark.parametrize("place", [1, 2, 3, 4])
def test_a_house_bot_in_three_seats_gains_nothing_from_beating_itself(place):
    ratings, players = {SEARCH: INITIAL_RATING}, [SEARCH] * 3
    players.insert(place - 1, "person")
    seats = apply_result(ratings, players, [1, 2, 3, 4])
    bot = ratings[SEARCH]
    assert round(bot.mu - 1500) == (-108 if place == 1 else 36)  # It is expected to win 3 in 4.
    assert (bot.skill.games, sum(wins for _, wins in bot.factions.values())) == (3, place > 1)
    assert 250 < bot.sigma < 300
    assert len({(seat.before, seat.after) for seat in seats if seat.player == SEARCH}) == 1


@pytest.mark.parametrize("table_size", TABLE_SIZES)
def test_a_winners_update_from_first_place_alone_equals_openskills(table_size):
    priors = [Estimate(*rating[:2]) for rating in draw_ratings(Random(table_size), table_size)]
    places = list(range(1, table_size + 1))
    expected = compute_updates(priors, places)[0]
    assert compute_win_updates(priors, places)[0] == pytest.approx(expected)


def test_a_bot_with_no_measurement_is_rated_from_its_results_and_heuristic_stays_fixed():
    rng, ratings = Random(1), {SEARCH: INITIAL_RATING, HEURISTIC: ANCHOR}
    strengths = {SEARCH: 1900, HEURISTIC: 1500}

    def draw_performance(player):
        return strengths[player] - 174 * math.log(rng.expovariate())

    for _ in range(300):
        players = sorted([SEARCH, *[HEURISTIC] * 3], key=draw_performance, reverse=True)
        apply_result(ratings, players, [1, 2, 3, 4])
    assert ratings[HEURISTIC][:2] == ANCHOR[:2]
    assert ratings[SEARCH].mu == pytest.approx(1900, abs=50)
    assert not is_provisional(ratings[SEARCH].skill)


@pytest.mark.parametrize("table_size", TABLE_SIZES)
def test_two_matches_against_house_bots_leave_a_rating_provisional(table_size):
    for places in product(range(1, table_size + 1), repeat=2):
        ratings = {HEURISTIC: ANCHOR}
        for place in places:
            players = [HEURISTIC] * (table_size - 1)
            players.insert(place - 1, "person")
            apply_result(ratings, players, range(1, table_size + 1))
        assert is_provisional(ratings["person"].skill), places


def test_a_rating_is_provisional_by_its_uncertainty_and_not_by_its_game_count():
    ratings = {"weak": RatingRow(0.0, 30.0, {}), HEURISTIC: ANCHOR}
    for index in range(20):
        apply_result(ratings, ["farmer", "weak"], [1, 2])
        apply_result(ratings, ["tested", HEURISTIC], [1, 2] if index % 2 else [2, 1])
    assert is_provisional(ratings["farmer"].skill)
    assert not is_provisional(ratings["tested"].skill)
