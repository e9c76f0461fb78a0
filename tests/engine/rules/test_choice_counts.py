"""Compares the numbers of legal choices with values computed by hand."""

from collections import Counter
from random import Random

import pytest

from diktat_engine import First, Match, Send, Setup, shuffled_deck
from diktat_engine.model.dice import Dice
from tests.engine.games import FIXTURE


def begin_match(first):
    match = Match.begin(Setup(FIXTURE, ["coordination", "polisec", "resistance"]))
    match.apply("coordination", First(first))
    return match


def count_verbs(match):
    actions = list(match.choices(match.waiting[0]))
    assert len(set(actions)) == len(actions)
    return Counter(action.verb for action in actions)


def test_first_manoeuvre_has_expected_choice_counts():
    # Teams of 1 to 9 from three of each agent: 3 + 9 + 27 + 78 + 210 + 510 + 1050 + 1680 + 1680.
    # Nobody can be struck or afford to develop, and only the face-down card can be spied on.
    assert count_verbs(begin_match("coordination")) == {"send": 6 * 5247, "extend": 4, "spy": 1}


def test_full_sector_reduces_send_choice_count():
    match = begin_match("coordination")
    match.apply("coordination", Send("mint", "GEC"))
    match.apply("polisec", Send("mint", "EE"))
    # Résistance also has an Assassin token to discard.
    assert count_verbs(match) == {"send": 5 * 5247, "extend": 5, "spy": 1 + 5, "assassinate": 5}


@pytest.mark.parametrize("rng_type", [Random, Dice])
def test_top_card_is_uniform_over_consecutive_seeds(rng_type):
    tops = Counter(shuffled_deck(FIXTURE, rng_type(seed))[0] for seed in range(4800))
    chi_square = sum((tops[card] - 200) ** 2 / 200 for card in range(1, 25))
    assert chi_square < 49.7  # Exceeded once in a thousand, with 23 degrees of freedom.
