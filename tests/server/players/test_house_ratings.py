"""The house bots' initial ratings, against the games that they were measured in."""

import json
import subprocess
import sys
from pathlib import Path
from random import Random

import msgspec
import pytest

from diktat_engine.packs import built_in_packs, load_pack
from diktat_server.players.house_ratings import (
    HOUSE_BOT_IDS,
    Measurement,
    get_initial_ratings,
    load_measurements,
)
from diktat_server.players.rating_model import Estimate, predict_wins
from diktat_server.players.ratings import apply_outcome
from diktat_server.store.ladders import LadderRow
from diktat_server.store.results import Outcome, SeatOutcome
from tests.server.players.player_clients import create_ladder

TOOL_PATH = Path(__file__).parents[3] / "tools" / "measure_house_bots.py"
HEURISTIC = HOUSE_BOT_IDS["heuristic"]
TOLERANCE = 0.07
VELVET_VARIANT = load_pack("velvet").toml + "\n[rules]\nmanoeuvre_pawns = 1\n"


def build_initial_ratings(entry):
    digest = load_pack(entry.pack_id).digest
    return get_initial_ratings(
        LadderRow("id", "", digest, entry.pack_id, entry.table_size, 0, 0, "", None, "", 0)
    )


def predict_win_rate(mu, sigma, table_size):
    """Return the model's probability of first place against a table of `heuristic`."""
    return predict_wins([Estimate(mu, sigma), *[Estimate(1500, 0)] * (table_size - 1)])[0]


async def get_house_ratings(harness, ladder_id):
    standings = await harness.grpc.call("GetStandings", ladder_id=ladder_id)
    return {bot.player.name: bot.rating for bot in standings.house_bots}


@pytest.mark.parametrize("pack_id", built_in_packs())
async def test_served_ratings_predict_each_win_rate_against_three_heuristic(start_server, pack_id):
    harness = await start_server()
    await create_ladder(harness, 4, ladder_id="four", pack_toml="", pack_id=pack_id)
    ratings = await get_house_ratings(harness, "four")
    measured = {
        entry.bot: entry.wins / entry.games
        for entry in load_measurements()
        if (entry.pack_id, entry.table_size) == (pack_id, 4)
    }
    predicted = {
        bot: predict_win_rate(rating.value, rating.uncertainty, 4)
        for bot, rating in ratings.items()
    }
    assert predicted == pytest.approx({"heuristic": 0.25, **measured}, abs=TOLERANCE)
    for bot, win_rate in measured.items():  # The documented scale: 400 points are ten to one.
        odds = 10 ** ((ratings[bot].value - 1500) / 400)
        assert odds / (odds + 3) == pytest.approx(win_rate, abs=TOLERANCE)
    assert not any(rating.provisional for rating in ratings.values())
    assert (await get_house_ratings(harness, "main") == ratings) == (pack_id == "velvet")


@pytest.mark.parametrize(
    "entry",
    load_measurements(),
    ids=lambda entry: f"{entry.pack_id}-{entry.table_size}-{entry.bot}",
)
def test_the_prediction_holds_after_the_bot_has_played_its_measured_places(entry):
    """Updates from the whole finishing order would pull `diplomat` below its win rate."""
    ratings, bot = build_initial_ratings(entry), HOUSE_BOT_IDS[entry.bot]
    places = [place for place, count in enumerate(entry.place_counts, 1) for _ in range(count)]
    Random(1).shuffle(places)
    for bot_place in places:
        seats = [
            SeatOutcome(str(place), bot if place == bot_place else HEURISTIC, "", place)
            for place in range(1, entry.table_size + 1)
        ]
        apply_outcome(Outcome(entry.pack_id, 0, seats), ratings)
    predicted = predict_win_rate(ratings[bot].mu, ratings[bot].sigma, entry.table_size)
    assert predicted == pytest.approx(entry.wins / entry.games, abs=TOLERANCE)


async def test_a_leagues_own_pack_with_a_built_in_id_gets_no_measured_rating(start_server):
    harness = await start_server()
    created = await create_ladder(harness, 4, ladder_id="variant", pack_toml=VELVET_VARIANT)
    assert created.ladder.pack_id == "velvet"
    ratings = await get_house_ratings(harness, "variant")
    uncertainties = {bot: rating.uncertainty for bot, rating in ratings.items()}
    assert uncertainties == {"heuristic": 0, "random": 300, "search": 300, "diplomat": 300}


async def test_main_drops_the_measured_ratings_when_the_operator_replaces_velvet(
    start_server, tmp_path
):
    harness = await start_server()
    path = tmp_path / "velvet.toml"
    path.write_text(VELVET_VARIANT, encoding="utf-8")
    assert not (await get_house_ratings(harness, "main"))["random"].provisional
    await harness.restart(packs=[str(path)])
    assert (await get_house_ratings(harness, "main"))["random"].provisional


def test_the_tool_replaces_only_the_entry_that_it_measures(tmp_path):
    kept = Measurement("velvet", 4, "search", 1, 1.0, (1, 0, 0, 0))
    stale = Measurement("velvet", 2, "random", 1, 1.0, (1, 0))
    path = tmp_path / "results.json"
    path.write_bytes(msgspec.json.encode([kept, stale]))
    flags = ["--pack=velvet", "--bot=random", "--players=2", "--games=4", "--jobs=1"]
    subprocess.run([sys.executable, TOOL_PATH, *flags, "--output", path], check=True)
    entries = msgspec.convert(json.loads(path.read_bytes()), list[Measurement])
    assert entries == [Measurement("velvet", 2, "random", 4, 0.0, (0, 4)), kept]
