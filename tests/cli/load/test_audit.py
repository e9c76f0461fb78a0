"""The audit must report no divergence between the seats of a correct match."""

from random import Random

from diktat_cli.load.audit import redact_events
from diktat_engine import SPECTATOR, Setup, shuffled_deck
from diktat_engine.events import StepDone
from diktat_engine.packs import load_pack
from diktat_wire.steps import GameStep


def test_each_seats_redacted_events_equal_the_spectators_including_secret_steps():
    pack, rng, secret_step_kinds = load_pack("velvet"), Random(0), set()
    for _ in range(300):
        setup = Setup(pack, list(pack.faction_by_id)[:2], shuffled_deck(pack, rng))
        step = GameStep.create_initial(setup)
        while step.waiting:
            mover = step.waiting[0]
            step = step.apply_action(mover, step.game.choices(mover).draw(rng))
            for seat in setup.seats:
                assert redact_events(step.get_events(seat)) == step.get_events(SPECTATOR)
            secret_step_kinds |= {
                notice.private.kind
                for notice in step.game.notices
                if isinstance(notice.private, StepDone)
            }
        if secret_step_kinds == {"reinforce", "reorder"}:
            break
    assert secret_step_kinds == {"reinforce", "reorder"}
