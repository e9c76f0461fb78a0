"""Every pack that the parser accepts terminates, conserves pieces and leaks no hidden state."""

import os
from collections import Counter
from itertools import islice
from random import Random

import pytest

from diktat_engine import OMNISCIENT, SPECTATOR, Match, Question, Refusal, events, sample_match
from diktat_engine.packs import Trigger, pack_content, parse_pack
from diktat_engine.records import read_record, write_record
from diktat_engine.rules.effects.registry import STEP_KINDS
from diktat_engine.text import brief, describe_event
from tests.engine.games import make_random_setup, play_random_actions
from tests.engine.random_packs import generate_random_pack, serialize_toml
from tests.engine.rules.test_properties import check_invariants

PACK_COUNT = max(int(os.environ.get("DIKTAT_FUZZ_ROUNDS") or 0) // 10, 40)
pytestmark = pytest.mark.fuzz


def begin_random_match(seed):
    rng = Random(seed)
    return Match.begin(
        make_random_setup(generate_random_pack(seed), 2 + seed % 4, rng), narrated=True
    ), rng


def test_random_pack_match_terminates_conserves_pieces_and_replays():
    seen_counts = Counter()
    for seed in range(PACK_COUNT):
        (match, rng), actions = begin_random_match(seed), []
        for seat, action in islice(play_random_actions(match, rng, trade_probability=0.2), 5000):
            check_invariants(match)
            check_tallies(match)
            actions.append((seat, action))
            for event in match.events(seat):
                seen_counts[type(event)] += 1
                seen_counts[
                    getattr(event, "trigger", None) or getattr(event, "kind", type(event))
                ] += 1
                assert "cannot describe" not in describe_event(event, match.setup.pack)
            if match.waiting and match.view(seat).question is Question.CHOOSE:
                chooser = match.waiting[0]
                assert "`choose " in brief(match.view(chooser), match.choices(chooser)).options
        assert match.over, f"seed {seed}"
        record = read_record(write_record(match.setup, actions), pack=match.setup.pack)
        assert record.match.view(OMNISCIENT) == match.view(OMNISCIENT)
    narrated_kinds = {name for name, kind in STEP_KINDS.items() if kind.event_template.en}
    fired = set(Trigger) - {Trigger.SPECIAL, Trigger.MANIFESTATION, Trigger.STANDING}
    assert set(seen_counts) >= narrated_kinds | fired | {
        events.StrikeBlocked,
        events.StepPassed,
        events.LevyPaid,
    }
    assert seen_counts[events.StepHadNoEffect]


def check_tallies(match):
    """Assert that the agents in the tallies equal those behind screens plus those in stacks."""
    view = match.view(OMNISCIENT)
    if view.waiting and not any(m.discarded for p in view.players for m in p.manoeuvres):
        placed = sum(len(stack.team) for stack in view.stacks)
        assert sum(p.tally.agents - p.screen.agents for p in view.players) == placed


def reveals_hidden_state(event):
    """Return whether the rules make `event` reveal previously hidden information."""
    revealing_types = (
        events.AgentStruck | events.SectorRevealed | events.BidsShown | events.GameEnded
    )
    return isinstance(
        event, revealing_types | events.RunBegan | events.CycleBegan | events.ResolutionBegan
    )


def filter_amount_events(emitted):
    """Return `emitted` without events that reveal hidden amounts, and whether it had any."""
    kinds = ("lose", "steal", "reveal")
    hidden = [
        e for e in emitted if isinstance(e, events.LevyPaid) or getattr(e, "kind", "") in kinds
    ]
    return [event for event in emitted if event not in hidden], bool(hidden)


def test_hidden_state_does_not_affect_triggers_or_prompts():
    compared = Counter()
    for seed in range(PACK_COUNT):
        match, rng = begin_random_match(seed)
        before = match.clone()
        for seat, action in play_random_actions(match, rng, trade_probability=0.1):
            sample = sample_match(before.view(SPECTATOR), rng, narrated=True)
            before = match.clone()
            try:
                sample.apply(seat, action)
            except Refusal:  # In the twin, the seat lacks what it would take.
                continue
            actual_events, sample_events = match.events(SPECTATOR), sample.events(SPECTATOR)
            if not any(map(reveals_hidden_state, actual_events + sample_events)):
                (actual_events, paid), (sample_events, also_paid) = (
                    filter_amount_events(actual_events),
                    filter_amount_events(sample_events),
                )
                assert actual_events == sample_events
                view, other = match.view(SPECTATOR), sample.view(SPECTATOR)
                assert (view.waiting, view.pending) == (other.waiting, other.pending)
                assert view == other or paid or also_paid
                compared[view.question] += 1
    assert compared[Question.CHOOSE] > 200


@pytest.mark.parametrize("seed", range(8))
def test_pack_content_round_trip_preserves_digest(seed):
    pack = generate_random_pack(seed)
    reparsed = parse_pack(serialize_toml(pack_content(pack)))
    assert (reparsed.digest, reparsed.cards, reparsed.factions) == (
        pack.digest,
        pack.cards,
        pack.factions,
    )
