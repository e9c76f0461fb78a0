"""Which offers the house bots accept. Ann answers, and Dan, who is dealt 10 PP, makes them."""

import pytest

from benchmarks.exploiters import EXPLOITERS
from diktat_bots import HeuristicBot, SearchBot
from diktat_bots.simulation import play_game, seating
from diktat_engine import Match, Setup
from tests.bots.games import PRAGUE, apply_script, build_scripted_match

SEATS = "ann bob cat dan"


def is_offer_accepted(match, terms, maker="dan", receiver="ann"):
    view = apply_script(match.clone(), f"{maker} offer {receiver} {terms}").view(receiver)
    answer = HeuristicBot(0).accepts(view, view.offers[0])
    assert SearchBot(0).accepts(view, view.offers[0]) is answer
    return answer


def test_bot_declines_to_spend_its_pp_on_an_opponents_whole_hand():
    match = Match.begin(Setup(PRAGUE, ["polisec", "syndicat", "resistance", "garde-noire"]))
    for seat in ("syndicat", "resistance", "garde-noire"):
        apply_script(match, f"{seat} offer polisec give pp:3 get nothing; polisec accept {seat}")
    assert match.view("polisec").screen.pp == 12
    terms = "give citizen:2 guard:3 emissary:3 get pp:11"
    assert not is_offer_accepted(match, terms, "syndicat", "polisec")


@pytest.mark.parametrize("goods", ["pp:1", "citizen:3", "emissary:1", "administrator"])
def test_bot_accepts_a_gift_with_no_pawn_left(goods):
    lines = (
        "ann first ann; ann extend; ann offer dan give administrator get nothing; dan accept ann"
    )
    assert is_offer_accepted(
        build_scripted_match(SEATS, lines, manoeuvre_pawns=1), f"give {goods} get nothing"
    )


def test_bot_sells_unusable_citizens_but_not_emissaries():
    match = build_scripted_match(SEATS, "ann first ann; ann extend", manoeuvre_pawns=1)
    assert is_offer_accepted(match, "give pp:2 get citizen:2")
    assert not is_offer_accepted(match, "give pp:2 get emissary:1")  # It could win a card.


def test_bot_declines_a_second_single_emissary_purchase():
    match, terms = build_scripted_match(SEATS, "ann first ann"), "give emissary:1 get pp:1"
    assert is_offer_accepted(match, terms, "bob")
    apply_script(match, f"bob offer ann {terms}; ann accept bob")
    assert not is_offer_accepted(match, terms, "bob")


def test_bot_keeps_pp_needed_for_a_vp_in_the_last_cycle():
    def is_purchase_accepted(cycles):
        gift = "dan offer ann give pp:4 get nothing; ann accept dan; ann first ann"
        match = build_scripted_match(SEATS, gift, cycles=cycles, manoeuvre_pawns=1)
        apply_script(match, "ann offer cat give emissary:3 get nothing; cat accept ann")
        return is_offer_accepted(match, "give emissary:3 get pp:1", "bob")

    assert is_purchase_accepted(cycles=3)
    assert not is_purchase_accepted(cycles=1)


def test_bot_declines_from_the_leader_terms_it_accepts_from_others():
    match = build_scripted_match(SEATS, "ann first ann", manoeuvre_pawns=1)
    apply_script(match, "ann offer cat give emissary:3 get nothing; cat accept ann")
    assert is_offer_accepted(match, "give emissary:3 get pp:1", "bob")
    assert not is_offer_accepted(match, "give emissary:3 get pp:1", "dan")


def test_bot_declines_a_card_that_would_earn_its_giver_a_vp():
    match = Match.begin(Setup(PRAGUE, ["polisec", "syndicat"]))
    bot = HeuristicBot(0)
    while len(match.view("polisec").me.cards) < 2:
        seat = match.waiting[0]
        choices = match.choices(seat)
        is_heuristic_seat = seat == "polisec"
        match.apply(
            seat, bot(match.view(seat), choices) if is_heuristic_seat else choices.default_action
        )
    me = match.view("polisec").me
    assert me.next_card_vp == 0
    assert not is_offer_accepted(
        match, f"give card:{me.cards[0].number} get nothing", "polisec", "syndicat"
    )


@pytest.mark.parametrize("name", ["seller", "adaptive seller"])
def test_a_seller_who_sends_no_team_loses(name):
    wins = 0
    for number in range(8):
        setup, entrants, seeds = seating(PRAGUE, 4, 0, number)
        factories = [HeuristicBot if entrant else EXPLOITERS[name] for entrant in entrants]
        game = play_game(setup, [make(seed) for make, seed in zip(factories, seeds, strict=True)])
        wins += setup.seats[entrants.index(0)] in game.match.winners
    assert wins <= 1
