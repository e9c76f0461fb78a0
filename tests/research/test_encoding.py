from copy import deepcopy
from hashlib import sha256
from itertools import islice
from random import Random

import numpy as np
import pytest

from diktat_bots import RandomBot
from diktat_bots.research.bounds import compute_max_game_length, compute_max_stack_height
from diktat_bots.research.encoding import Encoding
from diktat_bots.simulation import play_game, seating
from diktat_engine import Bid, DiktatError, Match, Offer, Phase, Send, Setup
from diktat_engine.packs import load_pack
from diktat_engine.records import parse_action
from tests.engine.random_packs import make_pack
from tests.research.games import FORMAT_1_CONFIGS, for_every_config, iter_episode_states

pytestmark = pytest.mark.tools


def iter_reachable_actions(encoding, view, choices, team=""):
    for step in encoding.legal_steps(view, choices, team):
        next_team, action = encoding.take(view, choices, team, step)
        if action is not None:
            yield action
        elif len(next_team) <= 2:
            yield from iter_reachable_actions(encoding, view, choices, next_team)


@for_every_config
def test_steps_reach_exactly_the_legal_actions(players, pack, rules):
    for episode in islice(iter_episode_states(players, pack, rules, 1), 0, None, 3):
        view = episode.get_view(episode.mover)
        choices = episode.match.choices(view.viewer)
        legal = {item for item in choices if not isinstance(item, Send) or len(item.team) <= 2}
        assert set(iter_reachable_actions(episode.encoding, view, choices)) == legal


@for_every_config
def test_any_action_is_played_by_its_steps_within_the_bounds(players, pack, rules):
    bot = RandomBot(2)
    for seed in range(5):
        episode, length = next(iter_episode_states(players, pack, rules, seed)), 0
        encoding = episode.encoding
        height = compute_max_stack_height(encoding.pack, players)
        while episode.mover is not None:
            view = episode.get_view(episode.mover)
            held = view.screen.agents if view.phase is Phase.MANOEUVRES else 0
            assert max([held, *[len(stack.team) for stack in view.stacks]]) <= height
            action = bot(view, episode.match.choices(view.viewer))
            for step in encoding.steps_of(view, action):
                episode.step(step)
                length += 1
            assert episode.actions[-1] == (view.viewer, action)
        assert length <= compute_max_game_length(encoding.pack, encoding.rules, players)
        assert sum(episode.get_returns()) == pytest.approx(0)


def test_observation_parts_match_the_documented_layout():
    encoding = Encoding(2)
    match = Match.begin(Setup(encoding.pack, ["polisec", "coordination"], [4, 9, 17]))
    for line in [
        "coordination first coordination",
        "coordination send zizkov GEC",
        "polisec spy zizkov/1/2",
        "polisec spy card",
        "polisec stop",
    ]:
        seat, action_text = line.split(maxsplit=1)
        match.apply(seat, parse_action(action_text))
    parts = encoding.parts(encoding.observe(match.view("polisec")))
    zizkov = encoding.pack.open_sectors.index("zizkov")
    assert parts["screen"].tolist() == [3, 3, 3, 1, 0, 3]
    assert parts["agents"][zizkov, 0, :3].argmax(axis=1).tolist() == [3, 2, 3]
    assert parts["agents"].sum() == 3
    assert parts["forces"][zizkov].tolist() == [[0, 0, 0, 0], [0, 0, 1, 2]]
    assert np.argwhere(parts["looks"]).tolist() == [[zizkov, 0, 1, 0]]
    assert np.argwhere(parts["cards"]).tolist() == [[0, 3], [0, 8], [1, 16]]
    assert parts["roles"].tolist() == [[0, 0, 1, 0], [1, 1, 0, 0]]
    assert not encoding.parts(encoding.observe(match.view("coordination")))["cards"][1].any()


def compute_fingerprint(config):
    digest = sha256()
    for episode in iter_episode_states(*config, 1):
        for player in range(config[0]):
            digest.update(episode.observe(player).astype("<f4").tobytes())
            digest.update(repr(episode.get_legal_steps(player)).encode())
    encoding = episode.encoding
    digest.update(repr(encoding.step_names).encode())
    return encoding.size, len(encoding.step_names), digest.hexdigest()[:12]


def test_format_1_encoding_is_unchanged():
    """Trained policies depend on the encoding, so these digests must not change."""
    assert list(map(compute_fingerprint, FORMAT_1_CONFIGS)) == [
        (2166, 724, "8a3d8ca55619"),
        (2447, 689, "ad1a28a1f54c"),
        (4175, 1014, "44093da02627"),
        (2418, 511, "af930e26fbb4"),
    ]


def test_observation_encodes_pending_effects():
    steps = [{"do": "close", "sector": "south"}, {"do": "protect"}, {"do": "pick_opponent"}]
    steps += [{"do": "pick_sector"}, {"do": "gain", "pp": 1}]
    effect = {"when": "manifestation", "once": "game", "steps": steps}
    encoding = Encoding(2, make_pack([], factions=[{"effects": [effect]}]))
    match = Match.begin(Setup(encoding.pack, ["red", "blue"]))
    actions = ["first red", "send east GE", "extend", "manifest faction", "choose agent:east/1/2"]
    for action_text in actions:
        match.apply(match.waiting[0], parse_action(action_text))
    view = match.view("red")
    legal = encoding.legal_steps(view, match.choices("red"))
    assert [encoding.step_names[step] for step in legal] == ["choose none", "choose seat:+1"]
    match.apply("red", encoding.take(view, match.choices("red"), "", legal[1])[1])
    parts = encoding.parts(encoding.observe(match.view("blue")))
    assert parts["question"].tolist() == [0] * 7 + [1]
    assert np.argwhere(parts["marks"]).tolist() == [[2, 0, 1, 1]]
    assert (parts["closed"].tolist(), parts["faction_used"].tolist()) == ([0, 1, 0], [0, 1])
    assert parts["spent"].tolist() == parts["pending"].tolist() == [[0], [1]]
    assert parts["effect_players"].tolist() == [[0, 1], [1, 0], [0, 1]]
    assert parts["effect_progress"].tolist() == [4, 0, 0, 0, 0]


@for_every_config
def test_different_views_give_different_observations(players, pack, rules):
    observations = [
        item.observe(item.mover).tobytes() for item in iter_episode_states(players, pack, rules, 3)
    ]
    assert len(set(observations)) == len(observations)


@for_every_config
def test_resampling_is_independent_of_hidden_state(players, pack, rules):
    for episode in islice(iter_episode_states(players, pack, rules, 4), 0, None, 5):
        for player in range(players):
            sample = episode.resample(player, Random(1))
            assert np.array_equal(sample.observe(player), episode.observe(player))
            assert sample.get_legal_steps(player) == episode.get_legal_steps(player)
            from_original, from_sample = (
                item.resample(player, Random(2)) for item in (episode, sample)
            )
            assert from_original.match == from_sample.match
            assert not any(
                from_original.get_event_history(other)
                for other in range(players)
                if other != player
            )


def test_unsent_team_is_hidden_from_other_players():
    for episode in iter_episode_states(3, "prague", {}, 5):
        if episode.get_team(episode.mover) == "" and 3 in episode.get_legal_steps(episode.mover):
            break
    before = deepcopy(episode)
    episode.step(episode.encoding.step_names.index("add C"))
    changed = [p for p in range(3) if not np.array_equal(episode.observe(p), before.observe(p))]
    assert changed == [episode.mover]


def test_a_policy_is_a_bot_and_bids_are_capped():
    encoding = Encoding(2, max_bid=1)
    steps = [encoding.step_names.index(name) for name in ("bid 1", "send zizkov", "add E")]
    bot = encoding.bot(lambda _, mask: next((s for s in steps if mask[s]), mask.argmax()))
    game = play_game(seating(encoding.pack, 2, 1, 0).setup, [bot, bot])
    assert {action for _, action in game.actions} >= {Send("zizkov", "E"), Bid(1)}
    view = game.match.view(game.match.setup.seats[0])
    assert encoding.steps_of(view, Bid(9)) == steps[:1]
    with pytest.raises(DiktatError, match="has no step number"):
        encoding.steps_of(view, Offer("polisec"))
    with pytest.raises(DiktatError, match="requires pack 'velvet', 2 players"):
        play_game(seating(load_pack("prague"), 3, 1, 0).setup, [bot] * 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 6}, "2 to 5 players"),
        ({"rules": {"trading": True}}, "trading must be false"),
        ({"rules": {"cycle": 2}}, "Did you mean 'cycles'"),
        ({"max_bid": -1}, "max_bid must be from 0"),
    ],
)
def test_invalid_options_are_rejected(options, message):
    with pytest.raises(DiktatError, match=message):
        Encoding(**options)
