"""Matches of rules revision 1, played by commit a84b501, replay with the same events."""

import json
from pathlib import Path
from random import Random

import pytest

from diktat_engine import Match, sample_match
from diktat_engine.records import load_record, read_record
from diktat_wire.steps import GameStep

DIRECTORY = Path(__file__).parent
EXPECTED_TAGS = json.loads((DIRECTORY / "tags.json").read_text())
pytestmark = pytest.mark.parametrize("name", EXPECTED_TAGS)


def test_each_viewer_receives_the_same_event_bytes(name):
    record = load_record(DIRECTORY / f"{name}.diktat")
    step = GameStep.create_initial(record.match.setup)
    for seat, action in record.actions:
        step = step.apply_action(seat, action)
    assert {viewer: step.get_tag(viewer) for viewer in EXPECTED_TAGS[name]} == EXPECTED_TAGS[name]


def test_a_record_without_a_revision_line_uses_revision_1(name):
    text = (DIRECTORY / f"{name}.diktat").read_text("utf-8")
    assert "revision 1\n" in text
    assert read_record(text.replace("revision 1\n", "")).match == read_record(text).match


def test_a_sampled_match_has_the_legal_choices_of_revision_1(name):
    record, rng = load_record(DIRECTORY / f"{name}.diktat"), Random(0)
    match = Match.begin(record.match.setup)
    for seat, action in record.actions:
        if seat in match.waiting:
            sample = sample_match(match.view(seat), rng)
            assert sample.choices(seat).listed == match.choices(seat).listed
        match.apply(seat, action)
