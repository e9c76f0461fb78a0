"""Mutated packs, records and actions raise only the documented error types."""

import os
import re
from contextlib import suppress
from random import Random

import pytest

from diktat_bots import RandomBot
from diktat_bots.simulation import play_game
from diktat_engine import Refusal, Setup, SetupError
from diktat_engine.packs import PackError, describe_element, parse_pack
from diktat_engine.records import RecordError, parse_action, read_record
from tests.engine.games import CONFORMANCE_DIRECTORY, PACKS, play_random_game, replay_actions

pytestmark = pytest.mark.fuzz

ROUNDS = int(os.environ.get("DIKTAT_FUZZ_ROUNDS") or 200)
EDGE_CASE_TOKENS = [
    *["", " ", "\n", "\r", "\0", "\x1b[2J", "\u202e", "\ud800", "\ufeff", "İ", "²", "٣", "#", "?"],
    *["0", "-1", "1", "99", "1.5", "1e9", "9" * 29, "9" * 5000, "0x" + "f" * 5000, "nan", "true"],
    *["none", "nothing", "card", "spectator", "*", ":", "/", "//", "..", "{0}", "%s", "x" * 300],
    *["[]", "[[]]", "{}", "[{}]", '""', '"', "[", "]", "=", ",", "1979-05-27", "[1]", '["a"]'],
]


def mutate_text(text, rng):
    """Return `text` with one to three random edits of its tokens or lines."""
    for _ in range(rng.choice((1, 1, 2, 3))):
        by_line = rng.random() < 0.3
        parts = text.splitlines(True) if by_line else re.findall(r'"[^"\n]*"|[\w-]+|\W', text)
        if parts:
            index = rng.randrange(len(parts))
            new = rng.choice((rng.choice(EDGE_CASE_TOKENS), rng.choice(parts), ""))
            parts[index : index + rng.choice((0, 1, 1, 1, 3))] = [new]
        text = "".join(parts)
    return text


def call_and_check_error(read, text, error_type):
    """Return `read(text)`, or its `error_type` error after asserting that it is printable."""
    try:
        return read(text)
    except error_type as error:
        message = str(error)
        failure = error
    assert message.isprintable(), ascii(message)
    assert 10 < len(message) < 1500, message
    return failure


@pytest.mark.parametrize("name", PACKS)
def test_mutated_pack_is_rejected_or_playable(name):
    rejected_count = 0
    for seed in range(ROUNDS // 2):
        pack = call_and_check_error(
            parse_pack, mutate_text(PACKS[name].toml, Random(seed)), PackError
        )
        if isinstance(pack, PackError):
            rejected_count += 1
            continue
        assert all(describe_element(card.element) for card in pack.cards)
        with suppress(SetupError):
            setup = Setup(pack, list(pack.faction_by_id)[:3])
            assert play_game(setup, [RandomBot(seed)] * 3).match.winners
    assert 0 < rejected_count < ROUNDS // 2


def test_mutated_record_replays_or_reports_valid_line():
    paths = sorted(CONFORMANCE_DIRECTORY.glob("*.diktat"))
    texts = [path.read_text("utf-8")[:3000].rpartition("\n")[0] for path in paths]
    rejected_count = 0
    for seed in range(ROUNDS):
        text = mutate_text(texts[seed % len(texts)], Random(seed))
        error = call_and_check_error(
            lambda text: read_record(text, folder=CONFORMANCE_DIRECTORY), text, RecordError
        )
        if isinstance(error, RecordError):
            rejected_count += 1
            assert 1 <= error.line <= text.count("\n") + text.count("\r") + 1
    assert 0 < rejected_count < ROUNDS


def test_mutated_action_is_rejected_or_round_trips():
    setup, actions = play_random_game("prague", 4, Random(0))
    matches = [replay_actions(setup, [])]
    for seat, action in actions:
        matches.append(matches[-1].clone())
        matches[-1].apply(seat, action)
    parsed_count = 0
    for seed in range(ROUNDS * 10):
        seat, action = actions[seed % len(actions)]
        typed = call_and_check_error(
            parse_action, mutate_text(str(action), Random(seed)), RecordError
        )
        if not isinstance(typed, RecordError):
            parsed_count += 1
            assert parse_action(str(typed)) == typed
            match = matches[seed % len(actions)].clone()
            call_and_check_error(
                lambda typed, match=match, seat=seat: match.apply(seat, typed), typed, Refusal
            )
    assert 0 < parsed_count < ROUNDS * 10
