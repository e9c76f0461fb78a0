import pickle
from copy import deepcopy
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

from diktat_bots.research.pettingzoo import DiktatEnv
from diktat_engine import DiktatError
from diktat_engine.records import read_record
from tests.research.games import FIXTURE, NON_DEFAULT_RULES, for_every_config

pytestmark = pytest.mark.tools


def play_random_steps(env, seed, steps=2**31):
    """Play random legal steps, and return each agent, observation, reward and info."""
    rng, output = Random(seed), []
    for agent in env.agent_iter(steps):
        observation, reward, terminated, _, info = env.last()
        output.append((agent, observation["observation"].tobytes(), reward, info))
        env.step(
            None if terminated else rng.choice(np.flatnonzero(observation["action_mask"]).tolist())
        )
    return output


@for_every_config
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")  # At the game's end.
def test_env_passes_pettingzoo_api_and_seed_tests(players, pack, rules):
    api_test(DiktatEnv(players, pack=pack, rules=rules))
    seed_test(lambda: DiktatEnv(players, pack=pack, rules=rules))


def test_render_shows_only_the_spectator_view(capsys):
    render_test(lambda render_mode=None: DiktatEnv(2, render_mode=render_mode))
    output = capsys.readouterr().out
    assert "viewer: spectator" in output
    assert "screen=Pieces" not in output


def test_rewards_go_to_the_winners_of_the_record():
    env = DiktatEnv(3, factions=["syndicat", "polisec", "resistance"])
    env.reset(seed=np.int64(1))
    rewards = {info["faction"]: reward for _, _, reward, info in play_random_steps(env, 1)[-3:]}
    match = read_record(env.record()).match
    (winner,) = match.winners
    assert rewards == pytest.approx({s: (s == winner) - 1 / 3 for s in match.setup.seats})
    assert match.setup.seats == ("syndicat", "polisec", "resistance")


@pytest.mark.parametrize("copy", [deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("steps", [3, 40])
def test_copied_env_is_equivalent_and_independent(copy, steps):
    env = DiktatEnv(3, pack=FIXTURE, rules=NON_DEFAULT_RULES, max_bid=2)
    env.reset(seed=1)
    play_random_steps(env, 1, steps)
    clone, record = copy(env), env.record()
    future = play_random_steps(clone, 2)
    assert env.record() == record
    assert play_random_steps(env, 2) == future
    for instance in (env, clone):
        instance.reset()
    assert play_random_steps(env, 3) == play_random_steps(clone, 3)


def test_reseeding_keeps_the_options():
    used, new = (DiktatEnv(3, pack=FIXTURE, rules=NON_DEFAULT_RULES) for _ in range(2))
    used.reset(seed=1)
    first = play_random_steps(used, 1)
    used.reset(seed=2)
    new.reset(seed=2)
    assert first != play_random_steps(used, 1) == play_random_steps(new, 1)
    assert NON_DEFAULT_RULES.items() <= used.view("player_0").rules._asdict().items()


def test_invalid_calls_raise_and_leave_state_unchanged():
    env = DiktatEnv(2)
    with pytest.raises(DiktatError, match=r"call reset\(\)"):
        env.step(0)
    env.reset(seed=1)
    record = env.record()
    for step in (env.encoding.step_names.index("develop"), -1, 10**6, None):
        with pytest.raises(DiktatError, match=r"not legal now|must not be None"):
            env.step(step)
    assert env.record() == record
    with pytest.raises(DiktatError, match="factions must have 3 items, got 2"):
        DiktatEnv(3, factions=["polisec", "syndicat"])
