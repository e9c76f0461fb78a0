"""Each trigger and each kind of step, in a position whose outcome is known."""

import pytest

from diktat_engine import SPECTATOR, Question, Reason, Refusal
from diktat_engine.records import parse_action, read_record
from tests.engine.random_packs import make_pack

PICK, PICK_SECTOR = {"do": "pick_opponent"}, {"do": "pick_sector"}
OPENING = "red first red; red send north GE; blue send north CEE"
# Red wins North and takes card 1, blue takes card 2 and a marker, and the next cycle opens.
TAKES = (
    "red first red; red send north EEE; blue send north EE; red extend; blue extend;"
    "red resolve north; red take card:1; blue take card:2; red take marker; blue take marker;"
    "red take marker"
)


def make_ability(*steps, when="manifestation", **keys):
    return {"effects": [{"when": when, "steps": list(steps), **keys}]}


def play_record(lines, red=None, blue=None, cards=(), faces=({},), **rules):
    """Replay the record `lines`, including checks, for two seats with two pawns each."""
    pack = make_pack(cards, faces, (red or {}, blue or {}), **{"manoeuvre_pawns": 2, **rules})
    text = "diktat 1\nrevision 2\npack made\nseats red blue\n" + lines.replace(";", "\n")
    return read_record(text, pack=pack).match


def list_choices(match):
    return [str(action) for action in match.choices(match.waiting[0]).listed]


def get_refusal_reason(match, seat, action_text):
    with pytest.raises(Refusal) as caught:
        match.apply(seat, parse_action(action_text))
    return caught.value.reason


def test_a_chosen_opponent_loses_vp_but_no_more_than_they_have():
    match = play_record(
        "red first red; red manifest faction; red choose seat:blue; expect blue has vp 0",
        make_ability(PICK, {"do": "lose", "who": "opponent", "vp": 2}),
        {"endowment": {"vp": 1}},
    )
    assert match.view("red").me.faction_used
    assert get_refusal_reason(match, "red", "manifest faction") is Reason.ABILITY_USED


def test_passing_on_a_pick_ends_the_effect_and_passing_on_another_step_does_not():
    rest = {"do": "gain", "pp": 5}
    play_record(
        "red first red; red manifest faction; red choose none; expect red has pp 3",
        make_ability(PICK, rest),
    )
    play_record(
        "red first red; red manifest faction; red choose none; expect red has pp 8",
        make_ability({"do": "close"}, rest),
    )


def test_step_without_options_does_not_prompt():
    match = play_record(
        "red first red; red manifest faction", make_ability({"do": "reveal"}, gain={"pp": 1})
    )
    assert match.view("red").question is Question.MANOEUVRE


def test_a_closed_sector_takes_no_team_until_the_next_cycle():
    match = play_record(
        "red first red; red send north E; blue extend; red manifest faction;"
        "red choose sector:north; refuse red send north E",
        make_ability({"do": "close"}),
    )
    assert get_refusal_reason(match, "red", "send north E") is Reason.SECTOR_CLOSED
    for seat, action_text in [("red", "extend"), ("blue", "assassinate north/1/1")]:
        assert "north" not in match.choices(seat).send.sectors
        match.apply(seat, parse_action(action_text))
    match.apply("red", parse_action("first red"))
    assert "north" in match.choices("red").send.sectors


def test_administrator_step_transfers_token_and_pending_choice():
    play_record(
        "expect administrator blue; expect waiting blue",
        blue=make_ability({"do": "administrator"}, when="development"),
    )


def test_vp_at_the_end_count_for_the_win():
    scoring = make_ability({"do": "gain", "vp": 3, "per": {"count": "markers"}}, when="end")
    play_record(f"{TAKES}; expect blue has vp 4; expect winners blue", blue=scoring, cycles=1)


def test_once_per_game_card_stays_spent_after_trade():
    match = play_record(
        f"{TAKES}; red first red; red manifest card:1; expect red has vp 0 pp 13;"
        "red offer blue give card:1 get nothing; blue accept red; red extend; blue extend;"
        "red extend; blue extend; red first blue",
        cards=[make_ability(once="game", cost={"vp": 1}, gain={"pp": 6})],
    )
    assert "manifest card:1" not in list_choices(match)
    assert get_refusal_reason(match, "blue", "manifest card:1") is Reason.ABILITY_USED


def test_a_cost_in_vp_and_a_condition_are_checked():
    match = play_record("red first red", make_ability(cost={"vp": 1}, gain={"pp": 1}))
    assert get_refusal_reason(match, "red", "manifest faction") is Reason.NOT_ENOUGH_PIECES
    late = make_ability(gain={"pp": 1}, **{"if": {"count": "cycle", "at_least": 2}})
    assert (
        get_refusal_reason(play_record("red first red", late), "red", "manifest faction")
        is Reason.CONDITION_NOT_MET
    )
    play_record(f"{TAKES}; red first red; red manifest faction", late)


@pytest.mark.parametrize(("price", "options"), [(2, [1, 2]), (50, [2])])
def test_upkeep_prompts_even_when_unaffordable(price, options):
    choice = {"do": "choose", "options": [{"cost": {"pp": price}}, {"steps": [{"do": "discard"}]}]}
    match = play_record(TAKES, cards=[make_ability(choice, when="development")])
    assert list_choices(match) == [f"choose option:{number}" for number in options]
    assert get_refusal_reason(match, "red", "choose none") is Reason.NO_SUCH_OPTION
    match.apply("red", match.choices("red").default_action)
    assert (match.view("red").me.cards, match.view("red").discarded_cards) == ((), (3, 1))


def test_an_opponent_who_chooses_pays_the_owner():
    choice = {"do": "choose", "who": "opponent", "options": [{"cost": {"pp": 2}}, {}]}
    play_record(
        "red first red; red manifest faction; red choose seat:blue; expect waiting blue;"
        "blue choose option:1; expect red has pp 5; expect blue has pp 1; expect waiting red",
        make_ability(PICK, choice),
    )


def test_moved_stack_keeps_looks_and_frees_sector_capacity():
    play_record(
        f"{OPENING}; red manifest faction; red spy north/2/3; red choose sector:south;"
        "red choose stack:north/2; expect red sees south/1 ??E; expect stacks north red;"
        "red send north E",
        make_ability(
            {"do": "looks", "amount": 1},
            PICK_SECTOR,
            {"do": "move", "who": "opponents", "sector": "that"},
        ),
    )


def test_reorder_is_hidden_and_clears_looks():
    play_record(
        f"{OPENING}; red spy north/2/1; expect waiting blue; blue choose agent:north/2/2;"
        "expect blue sees north/2 EEC; expect red sees north/2 ???; red spy north/2/3",
        blue=make_ability({"do": "reorder", "sector": "that"}, when="seen"),
    )


def test_a_revealed_stack_is_known_to_all_and_an_added_agent_is_not():
    play_record(
        f"{OPENING}; red manifest faction; red choose stack:north/2; red extend;"
        "blue manifest faction; blue choose stack:north/2 piece:guard; expect blue has guard 2;"
        "expect spectator sees north/2 CEE?; blue assassinate north/1/1",
        make_ability({"do": "reveal"}),
        make_ability({"do": "reinforce"}),
    )


def test_a_recalled_stack_goes_back_behind_its_screen():
    play_record(
        f"{OPENING}; red manifest faction; red choose stack:north/2; expect stacks north red;"
        "expect blue has citizen 3 emissary 3",
        make_ability({"do": "recall", "who": "opponents"}),
    )


def test_protection_stops_one_strike_and_hides_the_agent():
    match = play_record(
        f"{OPENING}; red manifest faction; red choose agent:north/1/2; red extend;"
        "blue assassinate north/1/2; expect blue has pp 3; expect spectator sees north/1 ??",
        make_ability({"do": "protect"}),
        {"development": {"assassin": 1}},
    )
    assert (match.view("red").question, match.view("red").stacks[0].marks) == (Question.RESOLVE, ())


@pytest.mark.parametrize(("position", "emissaries"), [(1, 2), (2, 1)])
def test_a_promoted_agent_counts_once_as_an_emissary(position, emissaries):
    match = play_record(
        f"{OPENING}; red manifest faction; red choose agent:north/1/{position}; red extend;"
        "blue extend; red resolve north",
        make_ability({"do": "promote"}),
    )
    assert dict(match.view("red").contest.claims) == {"red": emissaries, "blue": 2}


@pytest.mark.parametrize(
    ("step", "choice", "outcome"),
    [
        ("steal_card", "seat:blue card:2", "expect red cards 1 2; expect red has vp 1"),
        ("swap_card", "seat:blue card:2", "expect red cards 2; expect blue cards 1"),
        (
            "steal_marker",
            "seat:blue marker:north",
            "expect red markers north:3; expect blue markers none",
        ),
        ("gain_marker", "sector:east", "expect red markers north:2 east:1; expect supply east 3"),
        ("exhaust", "seat:blue card:2", "red extend; refuse blue manifest card:2"),
    ],
)
def test_element_steps_update_ownership_and_used_marks(step, choice, outcome):
    play_record(
        f"{TAKES}; red first red; red manifest card:1; red choose {choice}; {outcome}",
        cards=[make_ability({"do": step}), make_ability(gain={"pp": 1})],
    )


def test_regained_marker_is_marked_used():
    renew = make_ability({"do": "discard"}, {"do": "gain_marker", "sector": "north"})
    play_record(
        f"{TAKES}; red first blue; blue manifest marker:north; expect blue markers north:1;"
        "refuse blue manifest marker:north",
        faces=[renew],
    )


def test_a_loss_makes_the_loser_s_offers_lapse():
    play_record(
        "red first red; blue offer red give pp:3 get nothing; red manifest faction;"
        "expect red has pp 6; refuse red accept blue",
        make_ability({"do": "steal", "pp": 9}),
    )


def test_ability_resumes_after_reaction_interrupts_run():
    play_record(
        f"{OPENING}; red manifest faction; red assassinate north/2/1; blue choose sector:east;"
        "expect red has vp 0; red assassinate north/2/1; expect red has vp 1; red extend",
        make_ability({"do": "strikes", "amount": 2}, {"do": "gain", "vp": 1}),
        make_ability({"do": "close"}, when="struck", once="cycle"),
    )


def test_win_and_lose_effects_precede_takes_and_exclude_current_sector():
    match = play_record(
        f"{OPENING}; red send south E; blue extend; red resolve north; expect blue has vp 1;"
        "expect waiting red",
        make_ability({"do": "recall"}, when="lose"),
        make_ability(when="win", gain={"vp": 1}, **{"if": {"sector": "north"}}),
    )
    assert list_choices(match) == ["choose stack:south/1", "choose none"]
    match.apply("red", parse_action("choose stack:south/1"))
    assert (match.waiting, match.view("red").question) == (("blue",), Question.TAKE)


def test_standing_effect_is_recomputed_from_board():
    per_stack = {"do": "develop_discount", "amount": 4, "per": {"count": "stacks"}}
    play_record(
        "red first red; refuse red develop; red send north E; blue extend; red develop;"
        "expect red has pp 0 vp 1",
        make_ability(per_stack, when="standing"),
    )


def test_sudden_death_stops_an_effect_at_its_next_question():
    match = play_record(
        "red first red; red manifest faction; expect winners red",
        make_ability({"do": "gain", "vp": 7}, PICK),
        sudden_death=True,
    )
    assert match.view(SPECTATOR).pending is None


def test_endowment_applies_only_in_first_cycle():
    play_record(f"expect red has pp 5; {TAKES}; expect red has pp 9", {"endowment": {"pp": 2}})
