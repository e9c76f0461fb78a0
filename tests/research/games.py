"""Game configurations that the research adapters must support, and random play on them."""

from random import Random

import pytest

from diktat_bots.research.encoding import Encoding
from diktat_bots.research.episode import Episode
from diktat_bots.simulation import seating
from diktat_engine import Match
from tests.engine.games import CONFORMANCE_DIRECTORY
from tests.engine.random_packs import generate_random_pack

pytestmark = pytest.mark.tools

FIXTURE = str(CONFORMANCE_DIRECTORY / "fixture.toml")
NON_DEFAULT_RULES = {
    "cycles": 2,
    "manoeuvre_pawns": 5,
    "stacks_per_sector": 3,
    "face_up_cards": 0,
    "develop_cost": 5,
    "influence_slots": 1,
    "keep_tokens": True,
    "sudden_death": True,
}
FORMAT_1_CONFIGS = [
    (2, "prague", {}),
    (3, FIXTURE, NON_DEFAULT_RULES),
    (4, "prague", NON_DEFAULT_RULES),
    (5, FIXTURE, {}),
]
FORMAT_2_CONFIGS = [
    (4, "velvet", {}),
    (2, generate_random_pack(1), NON_DEFAULT_RULES),
    (3, generate_random_pack(2), {"cycles": 2}),
]
for_every_config = pytest.mark.parametrize(
    ("players", "pack", "rules"),
    FORMAT_1_CONFIGS + FORMAT_2_CONFIGS,
    ids=[*range(2, 6), "velvet", "random-1", "random-2"],
)


def iter_episode_states(players, pack, rules, seed):
    """Yield one episode before each step of a random game. It samples a verb, then a step."""
    encoding, rng = Encoding(players, pack, rules), Random(seed)
    setup = seating(encoding.pack, players, seed, 0, encoding.rules).setup
    episode = Episode(encoding, Match.begin(setup, narrated=True))
    while episode.mover is not None:
        yield episode
        by_verb = {}
        for step in episode.get_legal_steps(episode.mover):
            by_verb.setdefault(encoding.step_names[step].split()[0], []).append(step)
        episode.step(rng.choice(rng.choice(list(by_verb.values()))))
