"""The memory, offers, declines and talk of `diplomat`, and hints and reviews."""

import pickle
from collections import Counter
from functools import cache
from random import Random

import pytest

from diktat_bots import DiplomatBot, HeuristicBot, hint, make_bot, review
from diktat_bots.diplomacy.candidates import select_policy_candidates
from diktat_bots.diplomacy.determinization import sample_determinizations
from diktat_bots.diplomacy.memory import MatchMemory
from diktat_bots.learned.network import load_network
from diktat_bots.learned.policy import MovePolicy
from diktat_bots.learned.value_network import estimate_win_probabilities
from diktat_bots.simulation import play_game, seating
from diktat_engine import (
    OMNISCIENT,
    Accept,
    Extend,
    Match,
    Offer,
    Question,
    Send,
    StackView,
    Talked,
    TradeAction,
    events,
)
from diktat_engine.packs import load_pack
from diktat_engine.records import parse_action
from tests.bots.games import PRAGUE, build_scripted_match, generate_setup, iter_random_positions


class RecordingBot:
    """Moves as `heuristic`, declines every offer, and records the events that it receives."""

    def __init__(self, seed):
        self.bot, self.heard = HeuristicBot(seed), []

    def __call__(self, view, choices):
        return self.bot(view, choices)

    def hear(self, view, event):
        self.heard.append((view, event))


@cache
def play_diplomat_games(pack_id="velvet"):
    """Return three `(game, bots)` pairs, each with a `RecordingBot` and three diplomats."""
    played = []
    for number in range(3):
        setup, _, seeds = seating(load_pack(pack_id), 4, 1, number)
        bots = [RecordingBot(seeds[0]), *[DiplomatBot(seed, playouts=1) for seed in seeds[1:]]]
        played.append((play_game(setup, bots), bots))
    return played


def test_diplomat_makes_offers_and_some_are_accepted():
    kinds = Counter(type(action) for game, _ in play_diplomat_games() for _, action in game.actions)
    assert kinds[Offer] > kinds[Accept] > 0


def test_diplomat_makes_one_offer_per_opponent_per_turn_and_no_duplicates():
    for game, _ in play_diplomat_games():
        match, offer_counts, consecutive_offers = (
            Match.begin(game.match.setup),
            Counter(),
            Counter(),
        )
        for seat, action in game.actions:
            if isinstance(action, Offer):
                offer_counts[match.view(seat).cycle, seat, action] += 1
                consecutive_offers[seat, action.seat] += 1
            elif not isinstance(action, TradeAction):
                consecutive_offers = Counter(
                    {pair: n for pair, n in consecutive_offers.items() if pair[0] != seat}
                )
            assert max(consecutive_offers.values(), default=0) <= 1
            match.apply(seat, action)
        assert max(offer_counts.values(), default=0) <= 1


def test_each_offer_comes_with_a_whisper_in_both_languages():
    heard = [event for _, bots in play_diplomat_games() for _, event in bots[0].heard]
    offers = [event.offer.maker for event in heard if isinstance(event, events.OfferMade)]
    lines = [event for event in heard if isinstance(event, Talked)]
    assert offers
    assert [line.seat for line in lines] == offers
    assert all(line.to and "fr" in dict(line.translations) for line in lines)


def test_replaying_events_rebuilds_the_same_memory():
    game, bots = play_diplomat_games()[0]
    setup, rebuilt = game.match.setup, DiplomatBot(playouts=1)
    match, seat = Match.begin(setup, narrated=True), setup.seats[1]
    for event in match.events(seat):
        rebuilt.hear(match.view(seat), event)
    for mover, action in game.actions:
        match.apply(mover, action)
        for event in match.events(seat):
            rebuilt.hear(match.view(seat), event)
    assert get_memory_state(rebuilt) == get_memory_state(pickle.loads(pickle.dumps(bots[1])))


def get_memory_state(bot):
    memory = bot._memory
    statistics = [memory.get_statistics(seat) for seat in PRAGUE.faction_by_id]
    return memory.offered_terms, [
        (entry.stack_counts, entry.bid_fractions, entry.decline_count, entry.last_trade_cycle)
        for entry in statistics
    ]


def test_determinizations_follow_the_opponents_revealed_stacks():
    view = build_scripted_match("ann bob", "ann first bob; bob send north CGE").view("ann")

    def estimate_emissaries(revealed_team):
        memory, stacks = MatchMemory(), (StackView("south", 1, "bob", revealed_team),)
        for _ in range(4):
            memory.record_event(view, events.SectorRevealed("ann", "south", stacks))
        samples = sample_determinizations(view, memory, 200, Random(0))
        return sum(sample.view(OMNISCIENT).stacks[0].team.count("E") for sample in samples) / 200

    assert estimate_emissaries("CCG") < 1 < 1.5 < estimate_emissaries("EEG")


@pytest.mark.parametrize(
    ("terms", "accepted"),
    [
        ("give pp:2 get nothing", True),
        ("give pp:5 get citizen:1", True),
        ("give citizen:1 get pp:3", False),
        ("give pp:1 get emissary:3", False),
        ("give pp:10 get pp:4", False),
    ],
)
def test_diplomat_accepts_offers_that_raise_its_win_probability(terms, accepted):
    view = build_scripted_match("ann dan", f"dan offer ann {terms}").view("ann")
    assert (DiplomatBot(0).accepts(view, view.offers[0]) is True) is accepted


def test_diplomat_declines_to_sell_decisive_emissaries_in_the_last_cycle():
    short = {"cycles": 1, "face_up_cards": 1, "manoeuvre_pawns": 1}
    match = build_scripted_match(
        "ann bob", "ann first bob; bob offer ann give pp:3 get emissary:2", **short
    )
    view = match.view("ann")
    assert DiplomatBot(0).accepts(view, view.offers[0]) is not True


@pytest.mark.parametrize("name", ["heuristic", "diplomat"])
def test_decline_reason_does_not_leak_hidden_pieces(name):
    def get_reason(terms):
        view = build_scripted_match("ann dan", f"dan offer ann {terms}").view("ann")
        return make_bot(name).explain(view, view.offers[0])

    assert get_reason("give pp:9 get emissary:3") == get_reason("give pp:9 get emissary:4")


@pytest.mark.parametrize("seed", range(9))
def test_diplomat_games_finish_on_random_packs(seed):
    setup = generate_setup(seed)
    bots = [
        make_bot("novice", 0),
        *[DiplomatBot(n, playouts=1) for n, _ in enumerate(setup.seats[1:])],
    ]
    assert play_game(setup, bots).match.winners


def test_short_stack_height_does_not_reveal_emissary_count():
    sent = Counter()
    for number in range(80):
        setup, _, seeds = seating(PRAGUE, 4, 1, number)
        for _, action in play_game(setup, [HeuristicBot(seed) for seed in seeds]).actions:
            if isinstance(action, Send):
                sent[min(len(action.team) // 2, 2), action.team.count("E")] += 1
    assert sent[1, 1] < 0.7 * sum(count for (height, _), count in sent.items() if height == 1)
    assert sent[2, 0] > 0


def test_win_probabilities_sum_to_one_and_favour_the_leader():
    for seed in range(6):
        for match in iter_random_positions(seed):
            assert sum(estimate_win_probabilities(match.view(OMNISCIENT))) == pytest.approx(1)
    view = Match.begin(seating(PRAGUE, 4, 1, 0).setup).view(OMNISCIENT)
    leading = view._replace(players=(view.players[0]._replace(vp=3), *view.players[1:]))
    assert estimate_win_probabilities(leading)[0] > 0.6 > estimate_win_probabilities(view)[0]


def test_a_hint_is_a_legal_move_with_a_reason_for_every_question():
    asked = set()
    for seed in range(12):
        for match in iter_random_positions(seed, trade_probability=0):
            choices = match.choices(match.waiting[0]) if match.waiting else None
            if choices and choices.question not in asked:
                asked.add(choices.question)
                result = hint(match.view(match.waiting[0]), choices)
                assert result.action in choices
                assert [item.language for item in result.reason] == ["en", "fr"]
                assert 0 <= result.odds <= 1
    assert asked == set(Question)


def test_candidates_include_low_probability_moves():
    match = Match.begin(seating(PRAGUE, 4, 1, 0).setup)
    match.apply(match.waiting[0], match.choices(match.waiting[0]).default_action)
    view, choices = match.view(match.waiting[0]), match.choices(match.waiting[0])
    probabilities = [
        item.score
        for item in MovePolicy(load_network("policy"), view, Random(0)).rank_moves(choices)
    ]
    likely = sum(item > 0.001 for item in probabilities)
    assert likely < len(select_policy_candidates(view, choices, Random(0))) == 12


def test_hint_in_a_won_game_has_win_probability_one():
    lines = "ann first dan; dan extend"
    match = build_scripted_match("ann dan", lines, cycles=1, manoeuvre_pawns=1)
    assert hint(match.view("ann"), match.choices("ann")).odds == 1


def test_review_reports_the_losing_move():
    match = build_scripted_match("ann dan", "", cycles=1, manoeuvre_pawns=1)
    actions = []
    for seat, action_text in [("ann", "first ann"), ("ann", "send north EEE"), ("dan", "extend")]:
        actions.append((seat, parse_action(action_text)))
        match.apply(*actions[-1])
    while not match.over:
        actions.append((match.waiting[0], match.choices(match.waiting[0]).default_action))
        match.apply(*actions[-1])
    result = review(match.setup, actions)
    assert (len(result.odds), result.odds[-1]) == (len(actions) + 1, (1, 0))
    worst = result.costly_moves[0]
    assert (*worst[:3], worst.better.verb) == (3, "dan", Extend(), "send")
    assert worst.cost > 0.3
    assert result == review(match.setup, actions)
