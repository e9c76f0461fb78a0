"""Writes the records that `tags.json` lacks. Run it with commit a84b501 on `PYTHONPATH`.

It uses the names of that commit, including its `tests.engine.games`: do not update them.

Each record is a seeded `velvet` match that uses one rule that revision 2 changed.
`tags.json` holds each viewer's checksum of all its events, which a resumed stream compares.
"""

import json
from itertools import count
from pathlib import Path
from random import Random

from diktat_engine import OMNISCIENT, REVISION, SPECTATOR, Choose, Match, Setup, Special, events
from diktat_engine.packs import load_pack
from diktat_engine.records import write_record
from diktat_wire.steps import GameStep
from tests.engine.games import random_play

DIRECTORY = Path(__file__).parent
DECK_TOP = [5, 18, 22, 6, 19, 7, 16, 9, 24]
LONG_GAME_OPTIONS = {"face_up_cards": 5, "cycles": 4, "manoeuvre_pawns": 8, "victory_vp": 50}


def find_changed_rules(before, action, after, emitted):
    """Yield the name of each changed rule that one action used."""
    mover = before.waiting[0]
    steps = [event for event in emitted if isinstance(event, events.StepDone)]
    if action == Special(6) and all(stack.owner == mover for stack in before.stacks):
        yield "ability-without-target"
    if isinstance(action, Choose) and steps:
        source = before.pending.effects[0].id.element
        if (
            source == 19
            and steps[0].kind == "pick_sector"
            and len(before.stacks_in(action.sector)) == 2
        ):
            yield "full-sector-picked"
        if source == 7 and len(steps) == 1:
            yield "theft-of-nothing"
        if steps[0].kind == "reorder" and before.stacks_in(action.sector)[action.stack - 1].marks:
            yield "reorder-drops-marks"
        for event in emitted:
            if isinstance(event, events.EffectFired) and event.element in (9, 24):
                owned = [card.number for card in after.player(event.seat).cards]
                if event.element not in owned:
                    yield "traded-card-fires"
    if after.winners and [step.other for step in steps if step.gain.vp]:
        for player in after.players:
            leader_count = sum(p.vp > before.player(player.seat).vp for p in before.players)
            gained_vp = player.vp - before.player(player.seat).vp
            has_only_keys = [card.number for card in player.cards] == [22] and not player.slots
            if has_only_keys and mover != player.seat and gained_vp > leader_count:
                yield "keys-count-end-scoring"


def write_records():
    assert REVISION == 1
    pack, tags = load_pack("velvet"), json.loads((DIRECTORY / "tags.json").read_text())
    for seed in count():
        rng = Random(seed)
        is_long_game = "reorder-drops-marks" not in tags  # It needs two given cards in one hand.
        rules = pack.rules._replace(**LONG_GAME_OPTIONS) if is_long_game else pack.rules
        seats = rng.sample(list(pack.faction_by_id), 2 if is_long_game else 3)
        setup = Setup(pack, seats, rng.sample(DECK_TOP, 9), rules)
        match, actions, names = Match.begin(setup, narrated=True), [], set()
        before = match.view(OMNISCIENT)
        for seat, action in random_play(match, rng, trading=0.3 * (seed % 2)):
            after = match.view(OMNISCIENT)
            names.update(find_changed_rules(before, action, after, match.events(OMNISCIENT)))
            actions.append((seat, action))
            before = after
        for name in names - tags.keys():
            step = GameStep.opening(setup)
            for seat, action in actions:
                step = step.after(seat, action)
            tags[name] = {viewer: step.tag(viewer) for viewer in (SPECTATOR, *setup.seats)}
            (DIRECTORY / f"{name}.diktat").write_text(write_record(setup, actions), "utf-8")
            (DIRECTORY / "tags.json").write_text(json.dumps(tags, indent=1, sort_keys=True) + "\n")
        if len(tags) == 6:
            return


if __name__ == "__main__":
    write_records()
