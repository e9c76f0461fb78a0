import pytest

from diktat_engine import REVISION, Match, Rules, Setup, SetupError, rules_for
from tests.engine.games import FIXTURE

SEATS = ["polisec", "syndicat"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seats": ["polisec"]}, "2 to 5 players, got 1"),
        ({"seats": ["polisec", "polisec"]}, "seated twice"),
        ({"seats": ["polisec", "mafia"]}, "no faction 'mafia'"),
        ({"deck": [3, 4, 3]}, "Card 3 is in the deck twice"),
        ({"deck": [*range(1, 24), 1]}, "Card 1 is in the deck twice"),
        ({"deck": [*range(2, 26)]}, "no card 25"),
        ({"rules": Rules(cycles=9)}, "need a deck of 27"),
        (
            {"rules": Rules(manoeuvre_pawns=0)},
            "manoeuvre_pawns must be an integer from 1 to 50, got 0",
        ),
        ({"revision": REVISION + 1}, "revision must be from 1"),
    ],
)
def test_a_set_up_that_cannot_be_played_is_refused(arguments, message):
    with pytest.raises(SetupError, match=message):
        Setup(FIXTURE, **{"seats": SEATS} | arguments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cycle": 2}, "Did you mean 'cycles'"),
        ({"cycles": True}, "an integer .* got true"),
        ({"stacks_per_sector": 10**9}, "from 1 to 100"),
        ({"trading": 0}, "true or false"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(SetupError, match=message):
        rules_for(FIXTURE, options)


def test_cards_left_out_follow_in_number_order():
    assert Setup(FIXTURE, SEATS, [7, 3]).deck[:6] == (7, 3, 1, 2, 4, 5)


def test_unknown_viewer_and_non_waiting_seat_raise_lookup_error():
    match = Match.begin(Setup(FIXTURE, SEATS))
    with pytest.raises(LookupError):
        match.view("coordination")
    with pytest.raises(LookupError):
        match.choices("syndicat")
