"""The heuristic's actions in positions that have one clearly best move."""

from statistics import mean

from diktat_bots import HeuristicBot, make_bot
from diktat_bots.evaluation.value_table import ValueTable
from diktat_bots.simulation import play_game, seating
from diktat_engine import Send
from tests.bots.games import PRAGUE, apply_script, build_scripted_match


def sample_actions(match, seat=None):
    seat = seat or match.waiting[0]
    return [HeuristicBot(seed)(match.view(seat), match.choices(seat)) for seed in range(30)]


def sample_action_texts(match):
    return {str(action) for action in sample_actions(match)}


def test_heuristic_beats_three_random_bots():
    wins = 0
    for number in range(40):
        setup, entrants, seeds = seating(PRAGUE, 4, 0, number)
        names = ["random" if entrant else "heuristic" for entrant in entrants]
        game = play_game(setup, list(map(make_bot, names, seeds, strict=True)))
        wins += game.match.winners == (setup.seats[entrants.index(0)],)
    assert wins >= 32


def test_heuristic_sends_a_shuffled_escorted_team_for_a_card():
    sends = sample_actions(build_scripted_match("ann bob cat", "ann first ann"))
    assert all(isinstance(send, Send) for send in sends)
    assert {send.sector for send in sends} <= {"north", "south"}
    assert all("E" in send.team for send in sends)
    assert sum("G" in send.team for send in sends) > 20
    assert len({send.team.index("E") for send in sends}) > 1


def test_heuristic_targets_the_face_down_card_it_has_seen():
    opening = "ann first ann; ann spy card; ann stop; bob extend"
    for card, sector in [(3, "east"), (4, "west")]:
        match = build_scripted_match(
            "ann bob", opening, [card], face_up_cards=0, manoeuvre_pawns=2, cycles=1
        )
        assert {send.sector for send in sample_actions(match)} == {sector}


def test_heuristic_strikes_a_known_emissary():
    match = build_scripted_match(
        "ann bob",
        "ann first ann; ann send north EEE; bob send north GEGEGE;"
        "ann spy north/2/1; ann spy north/2/4; bob extend",
    )
    assert sample_action_texts(match) == {"assassinate north/2/4"}


def test_heuristic_stops_instead_of_striking_a_known_guard():
    match = build_scripted_match(
        "bob cat",
        "bob first bob; bob send north GE; cat spy north/1/1; cat stop;"
        "bob extend; cat assassinate north/1/2",
    )
    assert sample_action_texts(match) == {"stop"}


def test_heuristic_looks_only_at_unseen_agents():
    match = build_scripted_match(
        "ann bob",
        "ann first ann; ann spy card; ann stop; bob send north GE; ann spy north/1/1",
    )
    assert sample_action_texts(match) == {"spy north/1/2"}


def test_heuristic_bid_scales_with_sector_value():
    def sample_bids(sector):
        opening = f"ann first ann; ann send {sector} E; dan send {sector} E; ann resolve {sector}"
        match = build_scripted_match("ann dan", opening, manoeuvre_pawns=1)
        return [bid.pp for bid in sample_actions(match, "dan")]

    assert set(sample_bids("west")) == {0}
    assert mean(sample_bids("north")) > 1
    assert max(sample_bids("north")) == 4  # One more than all that its rival has.


def test_heuristic_takes_a_card_before_a_marker():
    opening = "ann first ann; ann send north E; bob extend; ann resolve north"
    assert sample_action_texts(build_scripted_match("ann bob", opening, manoeuvre_pawns=1)) == {
        "take card:1"
    }


def test_heuristic_uses_a_manifestation_before_a_special_manoeuvre():
    match = build_scripted_match(
        "ann bob",
        "ann first ann; ann send east E; bob extend; ann send west E; bob extend;"
        "ann resolve east; ann take marker; ann resolve west; ann take marker;"
        "ann first ann; ann send north EEE; bob extend",
        [1, 2, 5],
        manoeuvre_pawns=2,
    )
    assert sample_action_texts(match) == {"manifest marker:west"}
    assert sample_action_texts(apply_script(match, "ann manifest marker:west")) == {
        "special marker:east"
    }


def test_heuristic_converts_pp_to_vp_in_the_last_cycle():
    opening = "ann first dan; dan send north EEE; ann extend"
    assert sample_action_texts(
        build_scripted_match("ann dan", opening, manoeuvre_pawns=2, cycles=1)
    ) == {"develop"}


def test_value_table_cache_does_not_grow_on_repeated_effects():
    values = ValueTable(PRAGUE, PRAGUE.rules, "polisec", 4, 1)
    cache_size = len(values._effect_value_cache)
    for card in PRAGUE.cards:
        values.estimate_income(card.element)
    assert len(values._effect_value_cache) == cache_size
