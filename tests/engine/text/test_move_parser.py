"""Typed moves: round trips, informal input, and the corrections that refusals suggest."""

import os
import re
from contextlib import suppress
from random import Random

import pytest

from diktat_engine import Accept, First, Match, Offer, Refusal, Send, Setup, Talk
from diktat_engine.packs import parse_pack
from diktat_engine.records import parse_action
from diktat_engine.text import advice, read_move
from tests.engine.games import PACKS, TABLES, make_random_setup, play_random_actions
from tests.engine.test_fuzz import mutate_text

PRAGUE = PACKS["prague"]
SEATS = ME, OPPONENT, _ = "coordination", "garde-noire", "resistance"
FUZZING = bool(os.environ.get("DIKTAT_FUZZ_ROUNDS"))
ROUNDS = int(os.environ.get("DIKTAT_FUZZ_ROUNDS") or 200)
AGENTS = {"C": "Citizen", "G": "guard", "E": "EMISSARY"}


def begin_match(pack=PRAGUE):
    match = Match.begin(Setup(pack, SEATS))
    match.apply(ME, First(ME))
    return match


def parse_typed_move(text, match=None):
    match = match or begin_match()
    return read_move(text, match.view(ME), match.choices(ME))


def format_informally(action, pack):
    """Format `action` with names for ids, nouns for agent letters and spaces for punctuation."""
    names = {component.id: component.name for component in (*pack.factions, *pack.sectors)}
    text = str(action)
    if isinstance(action, Send):
        text = f"send {action.sector} {', '.join(AGENTS[agent] for agent in action.team)}"
    text = re.sub(r"(card|marker|option|seat|sector|stack|agent|piece):", r"\1 ", text).replace(
        "/", " / "
    )
    text = re.sub(r"(\w+):(\d+)", r"\2 \1", text)
    return "  " + "  ".join(names.get(word, word.title()) for word in text.split()) + ".\r\n"


@pytest.mark.fuzz
def test_legal_actions_round_trip_through_text():
    """Each action is read once. Of the millions of teams in a big hand, only those played are."""
    seen, verbs = set(), set()
    for seed in range(1000 if FUZZING else 100):
        rng = Random(seed)
        match = Match.begin(make_random_setup(*TABLES[seed % len(TABLES)], rng))
        pack = match.setup.pack
        for seat, played in play_random_actions(match, rng):
            view = match.view(seat)
            assert read_move(str(played), view) == played
            assert read_move(format_informally(played, pack), view) == played
            verbs.add(played.verb)
            for chooser in match.waiting:
                choices = match.choices(chooser)
                for action in list_unseen_actions(choices, pack, seen):
                    assert read_move(str(action), view) == action
    assert len(verbs) == 17


def list_unseen_actions(choices, pack, seen):
    action_groups = [choices.listed]
    action_groups += [f.actions() for f in (choices.spy, choices.assassinate, choices.bid) if f]
    if send := choices.send:
        agents = send.hand.citizen, send.hand.guard, send.hand.emissary
        if sum(agents) <= (10 if FUZZING else 6):
            new = tuple(s for s in send.sectors if (pack.id, s, agents) not in seen)
            seen.update((pack.id, sector, agents) for sector in new)
            action_groups.append(type(send)(new, send.hand).actions() if new else ())
    for action in (action for group in action_groups for action in group):
        if (pack.id, action) not in seen:
            seen.add((pack.id, action))
            yield action


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("send zizkov guard emissary", "send zizkov GE"),
        ("SEND  Žižkov g e E", "send zizkov GEE"),
        ("send Z\u030ciz\u030ckov 2 guards and an emissary", "send zizkov GGE"),
        ("send 1G 2E to Malá Strana", "send mala-strana GEE"),
        ("\ufeff`send malastrana ce`\r\n", "send mala-strana CE"),
        ("ｓｅｎｄ\u00a0zizkov\tＥ", "send zizkov E"),  # noqa: RUF001
        ("strike mala strana 2 1", "assassinate mala-strana/2/1"),
        ("spy on Zizkov stack 1 agent 3", "spy zizkov/1/3"),
        ("look at the card", "spy card"),
        ("extend Guard.", "extend guard"),
        ("take card #7", "take card:7"),
        ("take marker clear Smíchov", "take marker clear smichov"),
        ("special marker : Holešovice", "special marker:holesovice"),
        ("bid 2PP", "bid 2"),
        ("first Résistance", "first resistance"),
        ("offer Garde Noire 2 PP for a spy token", "offer garde-noire give pp:2 get spy:1"),
        (
            "offer resistance give pp: 1, card 3 and administrator get nothing",
            "offer resistance give pp:1 card:3 administrator get nothing",
        ),
    ],
)
def test_informal_input_parses_to_expected_action(typed, expected):
    assert parse_typed_move(typed) == parse_action(expected)


def test_talk_text_and_offer_id_are_preserved():
    assert parse_typed_move("Say  Žižkov is  MINE: `send`.") == Talk("Žižkov is  MINE: `send`.")
    assert parse_typed_move("whisper Garde Noire: 2 PP,  yes?") == Talk("2 PP,  yes?", OPPONENT)
    assert parse_typed_move("whisper garde-noire ... no") == Talk("... no", OPPONENT)
    assert parse_typed_move("accept Garde Noire #2") == Accept(OPPONENT, 2)
    assert parse_typed_move("accept garde-noire").offer_id is None


@pytest.mark.parametrize(
    ("typed", "reason", "message"),
    [
        ("", "MALFORMED_ACTION", "The move is empty. Now you may write `send SECTOR TEAM`"),
        ("sned zizkov E", "MALFORMED_ACTION", "Did you mean 'send'?"),
        ("send zizkof E", "UNKNOWN_SECTOR", "Did you mean 'zizkov'?"),
        ("send zizkov", "MALFORMED_ACTION", "Example: `send hradcany GE`"),
        ("send zizkov guard spy", "MALFORMED_ACTION", "but found 'spy'"),
        ("send zizkov guard 2", "MALFORMED_ACTION", "ends too soon"),
        ("send zizkov 999999999 guards", "MALFORMED_ACTION", "1 to 2,000 agents"),
        ("bid -1", "MALFORMED_ACTION", "0 or more, but found '-1'"),
        ("bid 1.5", "MALFORMED_ACTION", "but found '1.5'"),
        ("bid .5", "MALFORMED_ACTION", "but found '.5'"),
        ("extend\ndevelop", "MALFORMED_ACTION", "Expected a piece, but found 'develop'"),
        ("offer resistance give pp 2 guard get nothing", "MALFORMED_ACTION", "such as pp:2"),
        ("offer resistance give pp:2", "MALFORMED_ACTION", "expected 'get'"),
        ("whisper polisec hello", "UNKNOWN_SEAT", "SEAT is garde-noire or resistance."),
        ("whisper coordination hello", "MALFORMED_ACTION", "must go to another seat"),
        ("say", "MALFORMED_ACTION", "The text must not be empty"),
        ("say a\nb", "MALFORMED_ACTION", "a control character, got U+000A"),
        ("send zizkov " + "\ufdfa" * 200, "MALFORMED_ACTION", "at most"),
        ("x" * 100_000, "MALFORMED_ACTION", "at most"),
    ],
    ids=lambda value: value[:30],
)
def test_refusal_includes_suggested_correction(typed, reason, message):
    with pytest.raises(Refusal) as refused:
        parse_typed_move(typed)
    assert refused.value.reason.name == reason
    assert message in str(refused.value)


def test_advice_on_a_replaced_offer_gives_its_number_and_its_terms():
    match = begin_match()
    for pp in (1, 2):
        match.apply(OPPONENT, parse_action(f"offer {ME} give nothing get pp:{pp}"))
    assert advice("accept", match.view(ME), None) == (
        "Write `accept garde-noire 2`: Get nothing for 2 PP."
    )


def test_no_name_in_a_pack_shadows_the_notation():
    pack = parse_pack(PRAGUE.toml.replace("smichov", "zizkov1").replace("vinohrady", "zizkov-e"))
    for text in ("spy zizkov/1/1", "send zizkov E", "send zizkov-e E"):
        assert parse_typed_move(text, begin_match(pack)) == parse_action(text)


@pytest.mark.fuzz
def test_mutated_move_raises_only_refusal():
    outcomes, refusals = set(), set()
    for seed in range(max(ROUNDS // 20, 1)):
        rng = Random(seed)
        match = Match.begin(make_random_setup(*TABLES[seed % len(TABLES)], rng))
        for seat, played in play_random_actions(match, rng):
            choices = match.choices(seat) if seat in match.waiting else None
            lines = (
                str(played),
                format_informally(played, match.setup.pack),
                f"whisper {seat} hello",
            )
            for line in lines:
                try:
                    move = read_move(mutate_text(line, rng), match.view(seat), choices)
                except Refusal as refusal:
                    refusals.add(str(refusal))
                    continue
                outcomes.add(type(move))
                if not isinstance(move, Talk):
                    with suppress(Refusal):
                        match.clone().apply(seat, move)
    assert {Send, Offer} <= outcomes
    assert max(map(len, refusals)) < 3000
    assert all(map(str.isprintable, refusals))
