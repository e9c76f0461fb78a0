"""`diktat pack balance`."""

import json
from xml.etree import ElementTree

import pytest

from diktat_bots import make_bot
from diktat_bots.simulation import play_game, seating
from diktat_cli.commands.balance import measure_balance
from diktat_cli.main import main
from diktat_engine import SPECTATOR, Manifest, Match, Special, TakeCard
from diktat_engine.packs import load_pack, parse_pack
from tests.bots.games import PLAIN, PRAGUE, generate_format_1_pack
from tests.engine.random_packs import generate_random_pack

# Dan is dealt 3 VP a cycle, nobody can reach card 13, and no one has the Spies for East.
UNBALANCED_PACK = (
    PLAIN.toml.replace("pp = 7", "vp = 3")
    .replace("special = { gain", "on_take = { pp = 5 }, special = { cost = { spy = 9 }, gain")
    .replace("sectors = [\n", 'sectors = [\n{ id = "shut", name = "Shut", closed = true },\n')
    .replace('name = "Ann"', 'name = "<b>Ann & co"')
    + '[[cards]]\nnumber = 13\nname = "Lost"\nsectors = ["shut"]\n'
)

PACKS = {
    "prague": PRAGUE,
    "velvet": load_pack("velvet"),
    "1": generate_format_1_pack(1),
    "2": generate_format_1_pack(2),
}
PACKS |= {f"effects {seed}": generate_random_pack(seed) for seed in range(4)}

# A pack with one marker and no reachable card. Each test substitutes its EFFECT.
ONE_MARKER = """
format = 2
id = "one"
name = "One"
opportunity_track = [0]
factions = [{ id = "ann", name = "Ann", rank = 2 }, { id = "bob", name = "Bob", rank = 1 }]
cards = [
  { number = 1, name = "First", sectors = ["shut"] },
  { number = 2, name = "Second", sectors = ["shut"] },
  { number = 3, name = "Third", sectors = ["shut"] },
]
[rules]
face_up_cards = 0
develop_cost = 1000
[[sectors]]
id = "shut"
name = "Shut"
closed = true
[[sectors]]
id = "east"
name = "East"
markers = 1
faces = [{ effects = [EFFECT] }]
"""


@pytest.fixture
def unbalanced_pack_path(tmp_path):
    path = tmp_path / "rigged.toml"
    path.write_text(UNBALANCED_PACK, encoding="utf-8")
    return str(path)


def run_balance(capsys, *arguments):
    status = main(["pack", "balance", "--seed", "1", "--jobs", "1", *arguments])
    output = capsys.readouterr()
    return status, output.out, output.err


@pytest.mark.parametrize("pack", PACKS.values(), ids=PACKS)
def test_report_statistics_match_replayed_games(pack):
    [table] = measure_balance(pack, [3], 6, "heuristic", 5, 1).tables
    games = []
    for number in range(6):
        setup, _, seeds = seating(pack, 3, 5, number)
        games.append(play_game(setup, [make_bot("heuristic", seed) for seed in seeds]))
    final_views = [game.match.view(SPECTATOR) for game in games]
    actions = [action for game in games for _, action in game.actions]

    for faction in table.factions:
        assert faction.games == sum(faction.id in game.match.setup.seats for game in games)
        won = sum((faction.id in end.winners) / len(end.winners) for end in final_views)
        assert faction.wins == pytest.approx(won)
    assert sum(seat.wins for seat in table.seats) == pytest.approx(6)
    vp = sum(player.vp for end in final_views for player in end.players)
    assert sum(table.vp.values()) * 18 == pytest.approx(vp)
    rules, race = pack.rules, table.race
    scores = [sorted(player.vp for player in end.players) for end in final_views]
    reached = sum(vp[-1] >= rules.victory_vp for vp in scores)
    assert table.reached_target == race.won_at_target.count == reached
    assert table.level_on_vp == race.tie_break.count == sum(vp[-1] == vp[-2] for vp in scores)
    cycles = [end.cycle for end in final_views]
    assert table.ended_in_cycle == [cycles.count(n + 1) for n in range(rules.cycles)]
    assert race.ended_early.count == sum(cycle < rules.cycles for cycle in cycles)
    assert race.ended_early.low <= race.ended_early.rate <= race.ended_early.high
    for card, usage in zip(pack.cards, table.cards, strict=True):
        assert usage.taken == actions.count(TakeCard(card.number))
        if card.element.special or card.element.manifestation:
            uses = actions.count(Special(card.number)) + actions.count(Manifest(card.number))
            assert usage.used == uses <= usage.held


@pytest.mark.parametrize("pack", [PRAGUE, PACKS["velvet"]], ids=["prague", "velvet"])
def test_first_leader_is_sole_vp_leader_after_cycle_one(pack):
    [table] = measure_balance(pack, [3], 10, "heuristic", 5, 1).tables
    wins, cycles = [], 0
    for number in range(10):
        setup, _, seeds = seating(pack, 3, 5, number)
        game = play_game(setup, [make_bot("heuristic", seed) for seed in seeds])
        cycles += game.match.view(SPECTATOR).cycle
        match, actions = Match.begin(setup), iter(game.actions)
        while match.view(SPECTATOR).cycle == 1 and not match.over:
            match.apply(*next(actions))
        *_, second, first = sorted(match.view(SPECTATOR).players, key=lambda player: player.vp)
        if first.vp > second.vp:
            wins.append((first.seat in game.match.winners) / len(game.match.winners))
    assert table.race.first_leader_won.games == len(wins)
    assert table.race.first_leader_won.count == pytest.approx(sum(wins))
    assert sum(card.offered for card in table.cards) == 3 * cycles


def measure_one_marker_pack(when, extra_keys=""):
    effect = f'{{ when = "{when}", {extra_keys} steps = [{{ do = "gain", vp = 1 }}] }}'
    pack = parse_pack(ONE_MARKER.replace("EFFECT", effect), "one")
    [table] = measure_balance(pack, [2], 6, "random", 1, 1).tables
    return table


@pytest.mark.parametrize(
    ("when", "source"),
    [
        ("take", "markers"),
        ("development", "development"),
        ("manifestation", "abilities"),
        ("win", "reactions"),
        ("end", "end"),
    ],
)
def test_step_vp_is_attributed_to_its_trigger(when, source):
    table = measure_one_marker_pack(when)
    assert [name for name, vp in table.vp.items() if vp] == [source]
    [marker] = table.markers
    if when in ("take", "end"):
        assert marker.held is marker.used is None
    else:
        assert marker.used == round(table.vp[source] * 12) <= marker.held


def test_spent_once_per_game_effect_is_not_counted_as_held():
    [marker] = measure_one_marker_pack("development", 'once = "game",').markers
    assert 0 < marker.used == marker.held


def test_report_is_independent_of_job_count():
    one, two = (measure_balance(PRAGUE, [2, 3], 3, "heuristic", 1, jobs) for jobs in (1, 2))
    assert one == two


def test_unbalanced_pack_gets_a_warning_per_problem(capsys, unbalanced_pack_path):
    status, out, _ = run_balance(
        capsys, unbalanced_pack_path, "--players", "4", "--games", "16", "--json"
    )
    warnings = "\n".join(json.loads(out)["warnings"])
    assert status == 0
    assert "Dan wins 4.00" in warnings
    assert "Bob wins 0.00" in warnings
    assert "reach" not in warnings
    assert "Lost is dead: 0 taken" in warnings
    assert "East, face 1 is dead: used in 0" in warnings
    assert "West" not in warnings


def test_text_report_has_faction_bars_and_trophy_rows(capsys):
    status, out, _ = run_balance(capsys, "prague", "--games", "1")
    assert status == 0
    assert all(f"\n{players} players\n" in out for players in (2, 3, 4, 5))
    assert "did not play" in out
    for label in ("Won with 7 VP", "Before the last cycle", "By the tie-break", "after cycle 1"):
        assert label in out
    assert "█|█" in out
    assert all(card.name in out for card in PRAGUE.cards)
    assert "Žižkov, face 2" in out


def test_svg_chart_escapes_names(capsys, unbalanced_pack_path, tmp_path):
    chart = tmp_path / "chart.svg"
    assert run_balance(capsys, unbalanced_pack_path, "--games", "2", "--svg", str(chart))[0] == 0
    texts = [element.text for element in ElementTree.parse(chart).findall(".//{*}text")]
    assert {"<b>Ann & co", "Lost", "4 players"} <= set(texts)
    assert "5 players" not in texts  # It has four factions.


def test_unreached_victory_vp_gets_a_warning():
    pack = parse_pack(PLAIN.toml + "[rules]\nvictory_vp = 99\n", "far")
    assert (
        "2 players: no game reaches 99 VP."
        in measure_balance(pack, [2], 2, "random", 1, 1).warnings
    )


def test_invalid_arguments_are_rejected_before_any_game(capsys, unbalanced_pack_path, tmp_path):
    huge_game_count = ["--games", "1000000000"]
    for arguments, expected_error in [
        ([unbalanced_pack_path, "--players", "5"], "too few for 5 players"),
        ([str(tmp_path / "none.toml")], "no such file"),
        ([unbalanced_pack_path, "--svg", str(tmp_path / "none" / "chart.svg")], "chart.svg"),
    ]:
        status, out, err = run_balance(capsys, *arguments, *huge_game_count)
        assert (status, out) == (1, "")
        assert expected_error in err
