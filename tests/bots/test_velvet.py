"""The pack `velvet` matches its design and its page, and the Cabal abilities example runs."""

from itertools import pairwise
from pathlib import Path

import pytest

from benchmarks.strategies import STRATEGIES, play_strategy_game
from diktat_bots import HeuristicBot
from diktat_bots.evaluation.value_table import ValueTable
from diktat_bots.simulation import play_game, seating
from diktat_engine import FACTION, SPECTATOR, Match, Rules, events
from diktat_engine.packs import Trigger, Who, describe_element, load_pack
from diktat_engine.rules.effects.registry import STEP_KINDS
from tests.bots.games import PRAGUE

DOCS = Path(__file__).parents[2] / "docs"
VELVET = load_pack("velvet")
SECTORS = [VELVET.sector_by_id[sector] for sector in VELVET.open_sectors]
STACK_STEP_KINDS = {
    "looks",
    "strikes",
    "move",
    "reorder",
    "promote",
    "protect",
    "reinforce",
    "close",
}


def list_steps(element):
    return [step for effect in element.all_effects() for step in effect.all_steps()]


def test_velvet_uses_the_introductory_rules():
    def get_faction_bonuses(pack):
        return [faction._replace(names=(), printed=()) for faction in pack.factions]

    assert VELVET.rules == Rules()
    assert get_faction_bonuses(VELVET) == get_faction_bonuses(PRAGUE)
    assert VELVET.open_sectors == PRAGUE.open_sectors


@pytest.mark.parametrize("sector", SECTORS, ids=VELVET.open_sectors)
def test_marker_faces_increase_in_value_and_apply_in_the_last_cycle(sector):
    assert len(sector.faces) == sector.markers
    for face in sector.faces:
        assert {Trigger.TAKE, Trigger.END} & {effect.trigger for effect in face.all_effects()}
    values = ValueTable(VELVET, VELVET.rules, "polisec", 4, 0)
    assert all(
        values.get_marker_take_value(sector.id, owned) > 0 for owned in range(sector.markers)
    )
    assert all(
        values.estimate_income(old) <= values.estimate_income(new)
        for old, new in pairwise(sector.faces)
    )


def test_no_two_cards_differ_only_in_a_number():
    texts = [describe_element(card.element) for card in VELVET.cards]
    assert len({"".join(filter(str.isalpha, text)) for text in texts}) == len(texts) >= 24


def test_half_of_the_cards_affect_another_player_or_the_stacks():
    interactive_cards = [
        card
        for card in VELVET.cards
        if any(
            step.who is not Who.ME or step.kind in STACK_STEP_KINDS
            for step in list_steps(card.element)
        )
    ]
    assert len(interactive_cards) * 2 >= len(VELVET.cards)


def test_velvet_uses_every_trigger_and_most_step_kinds():
    elements = VELVET.elements()
    assert {effect.trigger for element in elements for effect in element.all_effects()} == set(
        Trigger
    )
    assert (
        len({step.kind for element in elements for step in list_steps(element)})
        > len(STEP_KINDS) * 0.8
    )


def test_velvet_doc_tables_match_the_pack():
    page = (DOCS / "velvet.md").read_text(encoding="utf-8")
    for card in VELVET.cards:
        sectors = ", ".join(VELVET.sector_by_id[sector].name for sector in card.sectors)
        assert f"{card.number} | {card.name} | {sectors} | {describe_element(card.element)}" in page
    for sector in SECTORS:
        for number, face in enumerate(sector.faces, 1):
            assert f"{sector.name} | {number} | {describe_element(face)}" in page


def test_biased_bots_win_shares_sum_to_one():
    for number in range(4):
        game = play_strategy_game(VELVET, 1, number)
        assert set(game) == set(STRATEGIES)
        assert sum(counts["wins"] for counts in game.values()) == pytest.approx(1)


def test_the_example_pack_deals_its_endowments_and_offers_its_cabal_abilities():
    pack = load_pack(DOCS / "examples" / "cabals.toml")
    setup, _, seeds = seating(pack, 3, 1, 0)
    match = Match.begin(setup, narrated=True)
    dealt = {
        event.seat: event.gain.pieces
        for event in match.events(SPECTATOR)
        if isinstance(event, events.DevelopmentReceived)
    }
    assert (dealt["ministry"].guard, dealt["bank"].pp, dealt["students"].emissary) == (5, 7, 4)
    assert all(match.view(seat).effects_of(seat, FACTION) for seat in setup.seats)
    assert play_game(setup, [HeuristicBot(seed) for seed in seeds]).match.over
