"""Edge cases of the rulings and of format 1 abilities, as short records."""

import pytest

from diktat_engine import Accept, Reason, Refusal
from diktat_engine.packs import parse_pack
from diktat_engine.records import parse_action, read_record
from tests.engine.games import FIXTURE

PACK = parse_pack(
    FIXTURE.toml
    + "".join(
        f'[[cards]]\nnumber = {number}\nname = "Extra"\nsectors = ["slums"]\n{effect}\n'
        for number, effect in [
            (31, "manifestation = { levy = 4 }"),
            (32, "standing = { develop_discount = 9 }"),
            (33, "standing = { bid_bonus = 2 }"),
        ]
    )
)


def play_record(lines, *options):
    """Replay `lines`, separated by newlines or `;`, with the seats abbreviated to C and P."""
    header = ["diktat 1", "pack x", "seats coordination polisec", *options]
    text = "\n".join([*header, lines]).replace(";", "\n")
    names = {"C": "coordination", "P": "polisec"}
    lines = [" ".join(names.get(word, word) for word in line.split()) for line in text.split("\n")]
    return read_record("\n".join(lines), pack=PACK).match


def play_with_card(card, lines, *options):
    """Replay `lines` from the second cycle, in which C has `card` and 6 PP, and P has 7 PP."""
    taking = f"C first C; C send slums E; P extend; C resolve slums; C take card:{card}"
    return play_record(f"{taking}; {lines}", f"deck {card}", "rule manoeuvre_pawns 1", *options)


def test_levy_is_capped_at_holdings_and_lapses_payer_offers():
    match = play_with_card(
        31,
        """C first C; P offer C give pp:5 get nothing; C accept P; expect P has pp 2
        P offer C give pp:2 get nothing; C manifest card:31
        expect P has pp 0; expect C has pp 13; refuse C accept P; expect waiting C""",
    )
    assert match.view("polisec").offers == ()


def test_develop_cost_is_clamped_at_zero_and_discount_follows_card():
    match = play_with_card(
        32,
        """C first C; C develop; expect C has pp 6 vp 2
        C offer P give card:32 get nothing; P accept C""",
    )
    assert [player.develop_cost for player in match.view("polisec").players] == [7, 0]


@pytest.mark.parametrize(("bid", "winner"), [(2, "coordination"), (3, "polisec")])
def test_a_bid_bonus_is_free_and_rank_still_breaks_a_tie(bid, winner):
    lines = f"C first C; C send mint E; P send mint E; C resolve mint; C bid 0; P bid {bid}"
    match = play_with_card(33, f"{lines}; expect C has pp 6")
    assert match.waiting == (winner,)


def test_a_bid_bonus_counts_for_whoever_owns_it_when_bids_are_shown():
    lines = "C first C; C send mint E; P send mint E; C resolve mint; C bid 1"
    match = play_with_card(33, f"{lines}; C offer P give card:33 get nothing; P accept C; P bid 0")
    assert match.waiting == ("polisec",)


def test_a_run_of_strikes_with_nobody_to_strike_ends_at_once():
    taking = "C first C; C send barracks E; P extend; C resolve barracks; C take card:15"
    match = play_record(
        f"{taking}; C first C; C manifest card:15; refuse C stop; expect C has pp 5",
        "deck 15",
        "rule manoeuvre_pawns 1",
    )
    assert match.view("coordination").run is None


def test_a_marker_past_the_last_face_gives_no_second_reward():
    match = play_record(
        """C first C; C send harbour EEE; P extend; C resolve harbour
        C take marker; expect C has vp 0; C take marker; expect C has vp 1; C take marker""",
        "deck 2 3 4",
        "rule manoeuvre_pawns 1",
    )
    assert match.view("coordination").me.vp == 1


def test_a_marker_from_a_used_slot_marks_the_slot_that_it_joins():
    match = play_record(
        """C first C; C send mint EE; P send mint E; C resolve mint
        C take marker; P take marker; C take marker
        C first C; C manifest marker:mint; C offer P give marker:mint get nothing; P accept C
        refuse C special marker:mint; C extend; refuse P manifest marker:mint""",
        "deck 1 3 4",
        "rule manoeuvre_pawns 1",
    )
    assert match.view("polisec").me.slots == (("mint", 2, True),)


def test_an_agent_once_seen_stays_known_as_its_stack_shrinks():
    match = play_record(
        """C first P; P send mint CCEG; C spy mint/1/3; C stop; P extend
        C assassinate mint/1/1; expect C sees mint/1 ?E?"""
    )
    assert match.view("spectator").stacks[0].team == "???"


def test_accept_with_stale_offer_id_is_refused():
    match = play_record("C offer P give pp:2 get nothing; C offer P give nothing get pp:2")
    with pytest.raises(Refusal) as caught:
        match.apply("polisec", Accept("coordination", 1))
    assert caught.value.reason is Reason.OFFER_REPLACED


@pytest.mark.parametrize(
    ("action_text", "reason"),
    [
        ("bid 0", Reason.WRONG_ACTION),
        ("first polisec", Reason.WRONG_ACTION),
        ("send josefov C", Reason.SECTOR_CLOSED),
        ("send mint C", Reason.SECTOR_FULL),
        ("send nowhere C", Reason.UNKNOWN_SECTOR),
        ("send slums none", Reason.EMPTY_TEAM),
        ("send slums EEE", Reason.NOT_ENOUGH_PIECES),
        ("develop", Reason.NOT_ENOUGH_PIECES),
        ("spy mint/1/2", Reason.NO_SUCH_AGENT),
        ("assassinate mint/1/1", Reason.OWN_AGENT),
        ("special card:8", Reason.ELEMENT_NOT_OWNED),
        ("offer coordination give pp:1 get nothing", Reason.OFFER_TO_SELF),
        ("offer polisec give nothing get pp:0", Reason.EMPTY_OFFER),
        ("offer polisec give nothing get administrator", Reason.NOT_ADMINISTRATOR),
        ("offer polisec give nothing get pp:9999999", Reason.MALFORMED_ACTION),
        ("offer syndicat give pp:1 get nothing", Reason.UNKNOWN_SEAT),
        ("withdraw polisec", Reason.NO_SUCH_OFFER),
    ],
)
def test_a_refusal_names_its_reason(action_text, reason):
    match = play_record("C first C; C send mint E; P send mint G")
    with pytest.raises(Refusal) as caught:
        match.apply("coordination", parse_action(action_text))
    assert caught.value.reason is reason
