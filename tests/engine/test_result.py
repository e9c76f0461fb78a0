"""The finishing order of a game, with and without forfeits."""

import pytest

from diktat_bots import RandomBot
from diktat_bots.simulation import play_game
from diktat_engine import SPECTATOR, Setup
from diktat_engine.events import Ending, GameEnded, Score
from diktat_engine.packs import load_pack
from diktat_engine.records import Replay, format_result, write_record
from diktat_wire.replays import replay_updates

SCORES = (Score("a", 5, 1), Score("b", 7, 0), Score("c", 5, 1), Score("d", 5, 0))


@pytest.mark.parametrize(
    ("forfeits", "expected_places", "expected_winners"),
    [
        ("", {"b": 1, "a": 2, "c": 2, "d": 4}, "b"),
        ("b", {"a": 1, "c": 1, "d": 3, "b": 4}, "ac"),
        ("bd", {"a": 1, "c": 1, "d": 3, "b": 4}, "ac"),
        ("db", {"a": 1, "c": 1, "b": 3, "d": 4}, "ac"),
        ("bacd", {"d": 1, "c": 2, "a": 3, "b": 4}, "d"),
    ],
)
def test_forfeits_finish_last_and_later_ones_higher(forfeits, expected_places, expected_winners):
    result = GameEnded(Ending.LAST_CYCLE, ("b",), SCORES).with_forfeits(tuple(forfeits))
    assert list(result.get_places().items()) == list(expected_places.items())
    assert result.winners == tuple(expected_winners)


@pytest.mark.parametrize("player_count", [2, 3, 4, 5])
def test_result_comments_change_the_winners_but_no_tag(player_count):
    pack = load_pack("velvet")
    seats = [faction.id for faction in pack.factions][:player_count]
    setup = Setup(pack, seats)
    game = play_game(setup, [RandomBot(seed) for seed in range(player_count)])
    text = write_record(setup, game.actions)
    replay = Replay(text, narrated=True)
    replay.finish()
    by_score = replay.get_events(SPECTATOR)[-1]
    assert (by_score.winners, format_result(by_score)) == (game.match.winners, "")

    forfeits = tuple(sorted(seats, key=lambda seat: seat not in by_score.winners))
    result = by_score.with_forfeits(forfeits)
    commented = f"{text}{format_result(result)}# place 9 nobody: forfeited\n".replace("\n", "\r\n")
    assert Replay(commented).forfeits == forfeits
    for viewer in (SPECTATOR, seats[0]):
        *_, plain = replay_updates(Replay(text), viewer)
        *_, update = replay_updates(Replay(commented), viewer)
        assert update.view.winners == update.events[-1].game_ended.winners == [forfeits[-1]]
        assert (update.cursor, update.tag) == (plain.cursor, plain.tag)
