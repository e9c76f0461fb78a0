"""Pairing and rating, with no server."""

import math
import statistics
from collections import Counter
from random import Random

import pytest

from diktat_bots import BUILT_IN_BOTS
from diktat_server.players.house_ratings import HOUSE_BOT_IDS, INITIAL_RATING
from diktat_server.players.pairing import PairingCandidate, generate_tables, sample_house_bots
from diktat_server.players.ratings import apply_outcome
from diktat_server.store.results import Outcome, SeatOutcome


def build_candidates(*ratings, wait_fraction=0):
    return [
        PairingCandidate(str(rating), str(rating), rating, 1, wait_fraction) for rating in ratings
    ]


def get_table_ratings(paired_tables):
    return [sorted(candidate.rating for candidate in table) for table in paired_tables]


def test_rating_window_widens_with_wait_and_is_unlimited_when_no_player_is_busy():
    def pair_with_one_busy_player(*ratings, wait_fraction=0):
        return get_table_ratings(
            generate_tables(
                [
                    *build_candidates(*ratings, wait_fraction=wait_fraction),
                    PairingCandidate("", "", 0, 0, 0),
                ],
                2,
            )
        )

    assert pair_with_one_busy_player(1000, 2000, 1100, 2050, 1500) == [[1000, 1100], [2000, 2050]]
    assert pair_with_one_busy_player(1000, 1500, wait_fraction=0.2) == []
    assert pair_with_one_busy_player(1000, 1500, wait_fraction=0.5) == [[1000, 1500]]
    assert pair_with_one_busy_player(0, 3000, wait_fraction=1) == [[0, 3000]]
    assert get_table_ratings(generate_tables(build_candidates(0, 3000), 2)) == [[0, 3000]]


@pytest.mark.parametrize("seed", range(20))
def test_no_table_repeats_an_owner_and_candidates_with_expired_waits_are_seated(seed):
    rng, size = Random(seed), 2 + seed % 4
    candidates = [
        PairingCandidate(
            str(n), str(rng.randrange(8)), rng.gauss(1500, 300), rng.randrange(4), rng.random() * 2
        )
        for n in range(30)
    ]
    requested_seats = Counter({candidate.player: candidate.free_seats for candidate in candidates})
    paired_tables = list(generate_tables(candidates, size))
    for table in paired_tables:
        assert len({candidate.owner for candidate in table}) == len(table) <= size
        assert len(table) == size or max(candidate.wait_fraction for candidate in table) >= 1
    assigned_seats = Counter(candidate.player for table in paired_tables for candidate in table)
    assert assigned_seats <= requested_seats
    assert all(
        assigned_seats[entrant.player] == requested_seats[entrant.player]
        for entrant in candidates
        if entrant.wait_fraction >= 1
    )


@pytest.mark.parametrize("seed", range(8))
def test_no_table_repeats_a_caller_or_is_partial_without_house_bots(seed):
    rng, size = Random(seed), 2 + seed % 4
    callers = ["", "", "192.0.2.1", "192.0.2.2"]
    candidates = [
        PairingCandidate(str(n), str(n), rng.gauss(1500, 300), 2, 1, rng.choice(callers))
        for n in range(30)
    ]
    paired_tables = list(generate_tables(candidates, size, allow_partial=False))
    assert paired_tables
    for table in paired_tables:
        anonymous_callers = [candidate.caller for candidate in table if candidate.caller]
        assert len(set(anonymous_callers)) == len(anonymous_callers)
        assert len(table) == size


def test_house_bots_are_sampled_by_rating_proximity_and_exclude_novice():
    house_ratings = {"random": 800, "heuristic": 1500, "search": 1800, "diplomat": 2000}
    assert HOUSE_BOT_IDS.keys() == BUILT_IN_BOTS.keys() - {"novice"}
    rng = Random(1)
    for bot, rating in house_ratings.items():
        samples = [
            sample_house_bots(build_candidates(rating), 5, house_ratings, rng) for _ in range(300)
        ]
        assert statistics.mode(table[0] for table in samples) == bot
        assert max(table.count("diplomat") for table in samples) <= 1


def test_fifty_players_of_known_strength_are_ranked_after_a_hundred_matches_each():
    """Each plays at their strength plus normal noise, which is not the model's own kind."""
    rng = Random(15)
    strength = {str(n): rng.gauss(1500, 200) for n in range(50)}
    ratings, played = {}, Counter()
    while waiting := [player for player in strength if played[player] < 100]:
        candidates = [
            PairingCandidate(p, p, ratings.get(p, INITIAL_RATING).mu, 1, 1 + rng.random())
            for p in waiting
        ]
        for table in generate_tables(candidates, 4):
            players = [candidate.player for candidate in table]
            played.update(players)
            players.sort(key=lambda player: -rng.gauss(strength[player], 250))
            if len(players) == 4:
                seats = [SeatOutcome("", p, "", place) for place, p in enumerate(players, 1)]
                apply_outcome(Outcome("", 0, seats), ratings)
    true, paired_tables = (
        sorted(strength, key=strength.get),
        sorted(strength, key=lambda p: ratings[p].mu),
    )
    correlation = statistics.correlation(list(range(50)), [paired_tables.index(p) for p in true])
    assert 0.9 < correlation < 1
    assert all(
        math.isfinite(row.mu) and row.sigma < INITIAL_RATING.sigma / 3 for row in ratings.values()
    )
