import pickle
from copy import deepcopy
from random import Random

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import ismcts, mcts

from diktat_bots.research.openspiel import DiktatGame
from tests.research.games import FIXTURE, NON_DEFAULT_RULES, for_every_config

pytestmark = pytest.mark.tools


def load_game(players, pack="prague", **params):
    return pyspiel.load_game("python_diktat", {"players": players, "pack": pack, **params})


@pytest.fixture
def load_game_with_pack(tmp_path):
    """OpenSpiel's parameters can name a pack's file, but cannot hold a `Pack`."""

    def load_with_pack(players, pack, **params):
        if not isinstance(pack, str):
            (tmp_path / "pack.toml").write_text(pack.toml, "utf-8")
            pack = str(tmp_path / "pack.toml")
        return load_game(players, pack, **params)

    return load_with_pack


def play_random_steps(state, seed, steps=2**31):
    rng = Random(seed)
    while steps and not state.is_terminal():
        state.apply_action(rng.choice(state.legal_actions()))
        steps -= 1
    return state


def build_state(game, *names):
    state = game.new_initial_state()
    for name in names:
        state.apply_action(state.string_to_action(name))
    return state


def get_player_information(state, player):
    texts = state.information_state_string(player), state.observation_string(player)
    legal = [] if state.is_chance_node() else state.legal_actions(player)
    return texts, state.observation_tensor(player), legal


@for_every_config
def test_game_passes_openspiel_random_sim_test(load_game_with_pack, players, pack, rules):
    pyspiel.random_sim_test(
        load_game_with_pack(players, pack, **rules), 1, serialize=True, verbose=False
    )


def test_openspiels_is_mcts_bot_plays_a_game():
    game, rng = load_game(2, cycles=1), np.random.RandomState(1)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 1.0, 20, random_state=rng)
    state, searches = play_random_steps(game.new_initial_state(), 1, 5), 0
    while not state.is_terminal():
        action = bot.step(state)
        assert action in state.legal_actions()
        state.apply_action(action)
        searches += 1
    assert searches >= 9


def test_rl_environment_runs_to_zero_sum_rewards():
    env = rl_environment.Environment(load_game(2, cycles=1))
    step = env.reset()
    while not step.last():
        step = env.step([step.observations["legal_actions"][step.current_player()][0]])
    assert sum(step.rewards) == 0


def test_hidden_choices_do_not_change_other_players_information():
    game = load_game(3, cycles=1, factions="coordination polisec syndicat")

    def build_states(card, agent, discard, bid):
        names = ["draw 1", "draw 2", f"draw {card}", "first +0"]
        names += ["add E", f"add {agent}", "send zizkov", "add E", "send zizkov", "extend"]
        names += [f"extend {discard}", *["extend"] * 8, "resolve zizkov", f"bid {bid}"]
        return [build_state(game, *names[:length]) for length in range(len(names) + 1)]

    def find_first_difference(states, other_states, player):
        pairs = enumerate(zip(states, other_states, strict=True))
        return next(
            (
                n
                for n, (a, b) in pairs
                if get_player_information(a, player) != get_player_information(b, player)
            ),
            None,
        )

    base, card_reveal_index, stack_reveal_index = build_states(3, "C", "guard", 0), 19, 20
    for other, expected in [
        (build_states(4, "C", "guard", 0), [card_reveal_index] * 3),
        (build_states(3, "G", "guard", 0), [6, stack_reveal_index, stack_reveal_index]),
        (build_states(3, "C", "citizen", 0), [11, None, None]),
        (build_states(3, "C", "guard", 2), [21, None, None]),
    ]:
        assert [find_first_difference(base, other, player) for player in range(3)] == expected


@for_every_config
def test_resampling_preserves_information_state_and_varies_hidden_state(
    load_game_with_pack, players, pack, rules
):
    state, rng = load_game_with_pack(players, pack, **rules).new_initial_state(), Random(1)
    while not play_random_steps(state, rng.random(), 4).is_terminal():
        player = rng.randrange(players)
        samples = [state.resample_from_infostate(player, rng.random) for _ in range(2)]
        assert all(
            get_player_information(sample, player) == get_player_information(state, player)
            for sample in samples
        )
        assert state.is_chance_node() or len({str(item) for item in [state, *samples]}) == 3
    assert play_random_steps(samples[0], 1).is_terminal()


def test_information_state_has_perfect_recall():
    state = play_random_steps(load_game(2).new_initial_state(), 1, 11)
    sample = state.resample_from_infostate(0, lambda: 0.5)
    for item in (state, sample):
        before = item.information_state_string(0).removeprefix(item.observation_string(0))
        play_random_steps(item, 2)
        history = item.information_state_string(0).removeprefix(item.observation_string(0))
        assert history.startswith(f"{before}\n")


@pytest.mark.parametrize(
    "copy", [lambda state: state.clone(), deepcopy, lambda item: pickle.loads(pickle.dumps(item))]
)
@pytest.mark.parametrize("steps", [2, 8, 45])
def test_copied_state_is_equivalent_and_independent(copy, steps):
    state = play_random_steps(
        load_game(3, FIXTURE, max_bid=2, **NON_DEFAULT_RULES).new_initial_state(), 1, steps
    )
    before = str(state), get_player_information(state, 0)
    clone = play_random_steps(copy(state), 2)
    assert (str(state), get_player_information(state, 0)) == before
    play_random_steps(state, 2)
    assert (clone.history(), get_player_information(clone, 0)) == (
        state.history(),
        get_player_information(state, 0),
    )
    assert NON_DEFAULT_RULES.items() <= clone.view(0).rules._asdict().items()


def test_a_copied_game_keeps_its_options():
    game = DiktatGame(
        {"players": 3, "factions": "polisec syndicat resistance", **NON_DEFAULT_RULES}
    )
    final_state = str(play_random_steps(game.new_initial_state(), 1))
    for clone in (deepcopy(game), pickle.loads(pickle.dumps(game)), pyspiel.load_game(str(game))):
        assert str(play_random_steps(clone.new_initial_state(), 1)) == final_state
