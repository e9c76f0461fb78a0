"""Rulings R29 to R31: choices without effect, and effects whose source has left play."""

from collections import Counter
from random import Random

import pytest

from diktat_engine import (
    OMNISCIENT,
    SPECTATOR,
    Choose,
    Manifest,
    Match,
    Question,
    Reason,
    Setup,
    Special,
    events,
    shuffled_deck,
)
from diktat_engine.model.pieces import FACTION, Gain, Pieces
from diktat_engine.records import parse_action
from diktat_engine.rules.effects.holdings import may_hold_any
from tests.engine.games import PACKS, make_random_setup, play_random_actions
from tests.engine.random_packs import generate_random_pack
from tests.engine.rules.effects.test_steps import (
    OPENING,
    PICK,
    PICK_SECTOR,
    TAKES,
    get_refusal_reason,
    list_choices,
    make_ability,
    play_record,
)

VELVET = PACKS["velvet"]
MOVE = {"do": "move", "who": "opponents", "sector": "that"}
STEAL_EMISSARY = {"do": "steal", "who": "opponent", "emissary": 1}


def make_opponent_choice_step(penalty):
    options = [{"cost": {"pp": 2}}, {"steps": [penalty]}]
    return {"do": "choose", "who": "opponent", "options": options}


@pytest.mark.parametrize(
    "steps",
    [
        [{"do": "recall", "who": "opponents"}],
        [{"do": "reveal"}, {"do": "strikes", "amount": 3}],
        [{"do": "promote"}, {"do": "protect"}],
        [{"do": "reinforce"}, {"do": "reorder"}],
        [{"do": "steal_card"}, {"do": "steal_marker"}, {"do": "exhaust"}],
        [{"do": "administrator"}],
        [{"do": "gain", "pp": 1, "per": {"count": "stacks"}}],
        [{"do": "gain", "pp": 1, "if": {"count": "cards"}}],
        [{"do": "steal", "spy": 1}],
        [PICK_SECTOR, MOVE],
        [PICK, {"do": "lose", "who": "opponent", "vp": 1}],
        [PICK, make_opponent_choice_step({"do": "recall", "who": "opponent"})],
        [PICK, make_opponent_choice_step({"do": "lose", "who": "opponent", "vp": 1})],
    ],
)
def test_an_ability_without_effect_is_illegal(steps):
    match = play_record("red first red", make_ability(*steps, when="special"))
    assert "special faction" not in list_choices(match)
    assert get_refusal_reason(match, "red", "special faction") is Reason.CONDITION_NOT_MET


def test_the_vp_cost_counts_in_the_lookahead():
    leader_theft = make_ability({"do": "steal", "who": "leaders", "pp": 1}, cost={"vp": 1})
    one_vp = {"endowment": {"vp": 1}}
    play_record(
        "red first red; red manifest faction; expect red has pp 4", leader_theft | one_vp, one_vp
    )


def test_a_full_or_closed_sector_is_not_offered_as_a_destination():
    steps = {"do": "close", "sector": "east"}, PICK_SECTOR, MOVE
    match = play_record(f"{OPENING}; red manifest faction", make_ability(*steps))
    assert list_choices(match) == ["choose sector:south", "choose none"]


def test_an_option_whose_steps_have_no_effect_cannot_be_paid_for():
    options = [{"cost": {"pp": 1}, "steps": [{"do": "reveal"}]}, {"steps": [{"do": "close"}]}]
    match = play_record(
        "red first red; red manifest faction", make_ability({"do": "choose", "options": options})
    )
    assert list_choices(match) == ["choose option:2"]


def test_a_revealed_stack_is_not_revealed_again():
    match = play_record(
        f"{OPENING}; red manifest faction; red choose stack:north/2",
        make_ability({"do": "reveal"}, {"do": "reveal"}),
    )
    assert match.view("red").question is Question.MANOEUVRE


def test_steal_of_missing_hidden_piece_emits_no_effect_event():
    setup = play_record("", make_ability(PICK, STEAL_EMISSARY)).setup
    match = Match.begin(setup, narrated=True)
    for line in ["red first blue", "blue send north EEE", "red manifest faction"]:
        match.apply(line.split()[0], parse_action(line.partition(" ")[2]))
    match.apply("red", Choose(seat="blue"))
    assert match.events(SPECTATOR)[-1] == events.StepHadNoEffect("red", FACTION, "steal", "blue")


@pytest.mark.parametrize("mark", ["promote", "protect"])
def test_a_cut_leaves_a_marked_agent_in_its_position_with_its_mark(mark):
    match = play_record(
        "red first red; red send north CGEC; blue extend; red manifest faction;"
        "red choose agent:north/1/2; refuse red choose agent:north/1/2;"
        "red choose agent:north/1/3; expect red sees north/1 EGCC",
        make_ability({"do": mark}, {"do": "reorder"}),
    )
    assert [agent_mark.position for agent_mark in match.view(SPECTATOR).stacks[0].marks] == [2]


def test_an_effect_does_not_fire_after_its_card_is_discarded():
    effects = [
        {"when": "development", "steps": [{"do": "discard"}, {"do": "gain", "vp": 1}]},
        {"when": "development", "steps": [{"do": "gain", "vp": 3}]},
    ]
    play_record(
        f"{TAKES}; expect red cards none; expect red has vp 2", cards=[{"effects": effects}]
    )


def test_an_effect_does_not_fire_after_its_face_is_covered():
    effects = [
        {"when": "development", "steps": [{"do": "gain_marker", "sector": "north"}]},
        {"when": "development", "steps": [{"do": "gain", "vp": 3}]},
    ]
    play_record(
        f"{TAKES}; expect blue markers north:2; expect blue has vp 1",
        faces=[{"effects": effects}, {}, {}, {}],
    )


def test_an_effect_does_not_fire_after_its_card_is_traded():
    play_record(
        f"{TAKES}; blue offer red give card:2 get nothing; red accept blue; red choose none;"
        "expect blue has vp 1; expect red has vp 1",
        cards=[
            make_ability({"do": "close"}, when="development"),
            make_ability({"do": "gain", "vp": 3}, when="development"),
        ],
    )


def test_end_effects_that_compare_vp_ignore_the_end_scoring_of_earlier_seats():
    per_leader = {"do": "gain", "vp": 1, "per": {"count": "players", "who": "leaders"}}
    play_record(
        f"{TAKES}; expect red has vp 3; expect blue has vp 1",
        make_ability({"do": "gain", "vp": 2}, when="end"),
        make_ability(per_leader, when="end"),
        cycles=1,
    )


def get_public_position(match):
    """Return what steps can change, as a spectator sees it."""
    view = match.view(SPECTATOR)
    return view.players, view.stacks, view.supply, view.closed_sectors, view.administrator, view.run


def assert_choice_has_outcome(match, seat, action, counts):
    """Follow every legal answer until the effect has changed something or reported no effect."""
    branch = match.clone()
    branch.apply(seat, action)
    emitted = branch.events(SPECTATOR)
    counts[type(action)] += 1
    no_effect = [event for event in emitted if isinstance(event, events.StepHadNoEffect)]
    if isinstance(action, Choose):
        is_changed = get_public_position(branch) != get_public_position(match)
        # A secret cut is invisible, but for its event.
        is_changed |= any(getattr(event, "kind", "") == "reorder" for event in emitted)
    else:  # The cost and the Used mark are no outcome.
        is_changed = emitted[0].gain != Gain() or len(emitted) > 1 + len(no_effect)
    if is_changed:
        return
    view = branch.view(SPECTATOR)
    if view.question is Question.CHOOSE:
        answers = [a for a in branch.choices(view.waiting[0]).listed if a != Choose()]
        assert answers
        for answer in answers:
            assert_choice_has_outcome(branch, view.waiting[0], answer, counts)
    else:
        assert any(event.other for event in no_effect), (seat, action, emitted)
        counts[events.StepHadNoEffect] += 1


def test_legal_velvet_choice_changes_position_or_emits_no_effect_event():
    counts = Counter()
    for seed in range(30):
        rng = Random(seed)
        seats = list(VELVET.faction_by_id)[: 2 + seed % 4]
        rules = VELVET.rules._replace(face_up_cards=5, cycles=4, victory_vp=50)
        match = Match.begin(Setup(VELVET, seats, shuffled_deck(VELVET, rng), rules), narrated=True)
        for _ in play_random_actions(match, rng, trade_probability=0.05):
            for seat in match.waiting:
                for action in match.choices(seat).listed:
                    if isinstance(action, Special | Manifest | Choose) and action != Choose():
                        assert_choice_has_outcome(match, seat, action, counts)
    assert min(counts[key] for key in (Special, Manifest, Choose, events.StepHadNoEffect)) > 5


@pytest.mark.parametrize("seed", range(12))
def test_the_public_bound_never_rules_out_a_piece_that_a_player_holds(seed):
    rng = Random(seed)
    pack = VELVET if seed % 2 else generate_random_pack(seed)
    match = Match.begin(make_random_setup(pack, 2 + seed % 3, rng))
    for _ in play_random_actions(match, rng, trade_probability=0.03):
        view = match.view(SPECTATOR)
        for player in match.view(OMNISCIENT).players:
            for kind in player.screen.counts():
                assert may_hold_any(view, player.seat, Gain(Pieces(**{kind: 1})))
