"""Rendering and completion, in every position of several random games."""

import io
from pathlib import Path
from random import Random

import pytest
from rich.console import Console

from diktat.v1 import match_pb2
from diktat_cli.terminal import elements, manual
from diktat_cli.terminal.board import render_board
from diktat_cli.terminal.completion import get_suggestions
from diktat_cli.terminal.layout import render_table
from diktat_cli.terminal.narration import Narrator
from diktat_cli.terminal.questions import render_question
from diktat_client import MatchInfo, Talked
from diktat_engine import SPECTATOR, Extend, First, Match, Send, Setup, Spy, SpyCard, Stop
from diktat_engine.packs import load_pack, parse_pack
from diktat_engine.records import parse_action
from tests.engine.random_packs import generate_random_pack, make_pack
from tests.wire.games import PRAGUE, make_random_setup, play_random_game

SEATS = ("coordination", "polisec")
CONTROL_SEQUENCES = "\x1b]0;title\x07\x9b2J\u202e[red]:smile:\r"


def render_lines(*parts):
    """Return the lines of `parts` as rendered in 80 columns without colour."""
    console = Console(file=io.StringIO(), width=80, color_system=None)
    for part in parts:
        console.print(part)
    return [line.rstrip() for line in console.file.getvalue().splitlines()]


def build_narrator(pack, seats, name=""):
    message = match_pb2.MatchInfo(seats=[{"seat": seat, "name": name} for seat in seats])
    return Narrator(pack, MatchInfo.from_message(message), seats[0])


def play_actions(*actions, pack=PRAGUE):
    match = Match.begin(Setup(pack, SEATS), narrated=True)
    for action in (First("coordination"), *actions):
        match.apply(match.waiting[0], action)
    return match


def iter_completions(line, view, choices):
    """Yield every line reachable from `line` by Tab completion."""
    words = [suggestion.text for suggestion in get_suggestions(line, view, choices)]
    for word in words:
        yield from iter_completions(f"{line}{word} ", view, choices)
    if not words:
        yield line


def test_the_board_shows_what_its_viewer_knows():
    match = play_actions(Send("zizkov", "GEC"), Spy("zizkov", 1, 2), SpyCard())
    card = match.view("polisec").face_down_card
    spy, spectator = (
        "\n".join(render_lines(render_board(match.view(v)))) for v in ("polisec", SPECTATOR)
    )
    assert "1 coordination ?E?" in spy
    assert f"({card})" in spy
    assert "Your screen: 3 Citizens, 3 Guards, 3 Emissaries, 1 Spy token and 3 PP" in spy
    assert "1 coordination ???" in spectator
    assert f"({card})" not in spectator
    assert "Your screen" not in spectator


def test_board_and_question_show_effect_state():
    steps = [{"do": "close", "sector": "south"}, {"do": "protect"}, {"do": "promote"}]
    effect = {"when": "manifestation", "once": "game", "steps": steps}
    faction = {"effects": [effect], "endowment": {"pp": 2}, "text": {"fr": "Rouge."}}
    pack = make_pack([{"text": "[red]Printed."}], factions=[faction])
    match = Match.begin(Setup(pack, ["red", "blue"]))

    def play(*lines):
        for line in lines:
            match.apply(match.waiting[0], parse_action(line))
        view = match.view("red")
        parts = [
            render_board(view),
            render_question(view, match.choices("red")),
            elements.render_cards(view),
        ]
        return " ".join(
            " ".join(render_lines(*parts, elements.render_factions(pack, ["red"]))).split()
        )

    asked = play("first red", "send north GEC", "extend", "manifest faction")
    assert "choose agent:north/1/P 1 red GEC P is 1, 2 or 3. choose none Pass." in asked
    table = play("choose agent:north/1/2", "choose agent:north/1/1")
    assert "1 red GEC (protected 2; promoted 1)" in table
    assert "south 4 1 2 closed" in table
    assert "faction (spent)" in table
    assert '"[red]Printed."' in table
    assert "Starts with 2 PP." in table
    assert '"Rouge."' in table


@pytest.mark.parametrize(
    ("pack", "players"),
    [
        (PRAGUE, 2),
        (PRAGUE, 5),
        (load_pack("velvet"), 4),
        (generate_random_pack(1), 2),
        (generate_random_pack(2), 3),
    ],
    ids=["prague-2", "prague-5", "velvet", "random-1", "random-2"],
)
def test_every_position_can_be_shown_and_completes_only_to_legal_answers(pack, players):
    rng = Random(players)
    setup = make_random_setup(pack, players, rng, influence_slots=2)
    own_seat = setup.seats[0]
    for match, _, _ in play_random_game(setup, rng):
        events = filter(
            None, map(build_narrator(pack, setup.seats).render_event, match.events(own_seat))
        )
        assert "cannot describe" not in "".join(render_lines(*events))
        if own_seat not in match.waiting:
            continue
        view, choices = match.view(own_seat), match.choices(own_seat)
        lines = render_lines(render_board(view), render_question(view, choices))
        assert "…" not in "".join(lines)
        offered = {s.text for s in get_suggestions("", view, choices)} & manual.ACTIONS.keys()
        assert {action.verb for action in choices.listed} <= offered
        for verb in offered:
            for line in iter_completions(f"{verb} ", view, choices):
                assert parse_action(line) in choices


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("SEND zi", ["zizkov"]),
        ("send josefov", []),
        ("send zizkov ", ["C", "G", "E"]),
        ("send zizkov eee", ["EEEC", "EEEG"]),
        ("send zizkov EEEE", []),
        ("offer ", ["polisec"]),
        ("offer polisec ", ["give"]),
        ("offer polisec give a", ["administrator"]),
        ("offer polisec give nothing ", ["get"]),
        ("offer polisec give pp:1 get a", ["assassin:"]),
        ("whisper p", ["polisec"]),
        ("accept ", []),
    ],
)
def test_completion_suggests_expected_words(line, expected):
    match = play_actions()
    completions = get_suggestions(line, match.view(SEATS[0]), match.choices(SEATS[0]))
    assert [suggestion.text for suggestion in completions] == expected


def test_player_text_is_escaped():
    narrator = build_narrator(PRAGUE, SEATS, name=CONTROL_SEQUENCES)
    for part in (
        narrator.render_event(Talked("polisec", None, CONTROL_SEQUENCES)),
        narrator.render_seating(),
    ):
        lines = render_lines(part)
        assert all(line.isprintable() for line in lines)
        assert "[red]:smile:" in "".join(lines)


def test_names_in_a_pack_are_not_markup():
    pack = parse_pack(PRAGUE.toml.replace(PRAGUE.cards[0].name, "[/bold] :smile:"))
    assert "[/bold] :smile:" in "".join(
        render_lines(elements.render_cards(play_actions(pack=pack).view(SPECTATOR)))
    )


def test_wrapped_talk_is_indented_under_its_label():
    forged = "x" * 70 + " Polisec wins Žižkov with the most Emissaries."
    first, *rest = render_lines(
        build_narrator(PRAGUE, SEATS).render_event(Talked("polisec", None, forged))
    )
    assert first.startswith("<polisec>")
    assert rest
    assert all(line.startswith(" " * len("<polisec>")) for line in rest)


def test_help_fits_one_screen_and_explains_each_word():
    assert len(render_lines(manual.render_overview(in_lobby=False))) <= 21
    assert len(render_lines(manual.render_rules(PRAGUE.rules))) <= 21
    for word in manual.ENTRIES:
        assert render_lines(manual.render_topic(word, PRAGUE.rules))[0].startswith(word)


@pytest.mark.parametrize(
    ("word", "expected_text"),
    [
        ("guard", "Guard: Stops an assassin"),
        ("citizens", "Citizen: A decoy"),
        ("strikes", "An Emissary earns you 3 PP"),
        ("spy", "You get 2 looks"),
        ("offer", "GOODS is nothing"),
        ("marker", "take marker clear SECTOR"),
    ],
)
def test_help_explains_rule_terms(word, expected_text):
    assert expected_text in " ".join(render_lines(manual.render_topic(word, PRAGUE.rules)))


def test_rules_summary_describes_agents_and_manoeuvres():
    rules = " ".join(" ".join(render_lines(manual.render_rules(PRAGUE.rules))).split())
    for expected_text in (
        "Guard Stops",
        "Citizen A decoy",
        "spy on 2 hidden",
        "assassinate one to discard",
    ):
        assert expected_text in rules


def test_opponent_pp_estimate_includes_viewers_trades():
    match = play_actions()
    match.apply("polisec", parse_action("offer coordination give pp:3 get nothing"))
    match.apply("coordination", parse_action("accept polisec"))
    for viewer, pp in (("coordination", "~0"), (SPECTATOR, "~3")):
        row = next(
            line
            for line in render_lines(render_board(match.view(viewer)))
            if line.startswith("polisec")
        )
        assert row.split()[2] == pp


def test_documented_board_matches_rendered_board():
    match = play_actions(Send("zizkov", "GEC"), Spy("zizkov", 1, 2), SpyCard(), Stop(), Extend())
    view = match.view("polisec")
    screen = "\n".join(
        render_lines(render_board(view), render_question(view, match.choices("polisec")))
    ).strip()
    assert screen in (Path(__file__).parents[3] / "docs/terminal.md").read_text()


def test_wide_and_combining_characters_keep_a_table_aligned():
    console = Console(width=80)
    with console.capture() as captured:
        console.print(render_table([["象棋", "|"], ["ผู้เล่น", "|"], ["abcd", "|"]]))
    assert captured.get().splitlines() == ["象棋  |", "ผู้เล่น  |", "abcd  |"]
