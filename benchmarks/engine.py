"""Compares the engine's speed with other engines: `python benchmarks/engine.py`.

The interpreter needs the compiled wheel and the `bench` group's packages. The pure engine is this
checkout's source under the same interpreter. Each measurement is CPU time in a separate process,
and each result is the median of five interleaved pairs. It exits 1 if a target is missed.
"""

import os
import random
import statistics
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

PAIR_COUNT = 5
MEASUREMENT_SECONDS = 1.0
ROOT = Path(__file__).resolve().parents[1]
SOURCE_PATH = os.pathsep.join(
    str(ROOT / directory) for directory in ("engine", "cli", "clients/python")
)


def measure_rate(work):
    """Return operations per CPU second. `work()` returns the number that it performed."""
    work()
    operation_count, started = 0, time.process_time()
    while (elapsed := time.process_time() - started) < MEASUREMENT_SECONDS:
        operation_count += work()
    return operation_count / elapsed


def measure_clone_rate(states):
    def clone_all():
        for _ in range(50):
            for state in states:
                state.clone()
        return 50 * len(states)

    return measure_rate(clone_all)


def play_hearts(game, rng, limit):
    state = game.new_initial_state()
    for _ in range(limit):
        state.apply_action(rng.choice(state.legal_actions()))
    return state


def measure_hearts_actions():
    """Measure the fastest loop for `hearts`: deals count as actions, and are sampled uniformly."""
    import pyspiel

    game, rng = pyspiel.load_game("hearts"), random.Random(1)

    def play():
        state, actions = game.new_initial_state(), 0
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
            actions += 1
        return actions

    return measure_rate(play)


def measure_hearts_clones():
    import pyspiel

    game, rng = pyspiel.load_game("hearts"), random.Random(1)
    return measure_clone_rate([play_hearts(game, rng, 80) for _ in range(20)])


def measure_catanatron_actions():
    from catanatron import Color, Game, RandomPlayer

    def play():
        game = Game([RandomPlayer(colour) for colour in Color])
        game.play()
        return len(game.state.actions)

    random.seed(1)
    return measure_rate(play)


def measure_game_actions(play, pack_id="velvet"):
    """Return actions per CPU second in four-player games, including set-up and shuffling."""
    from diktat_engine import Dice, Setup, shuffled_deck
    from diktat_engine.packs import load_pack

    pack, dice = load_pack(pack_id), Dice(1)
    factions, games = list(pack.faction_by_id) * 2, count()

    def play_next_game():
        first = next(games) % len(pack.factions)
        return play(Setup(pack, factions[first : first + 4], shuffled_deck(pack, dice)))

    return measure_rate(play_next_game)


def measure_minimal_bot():
    from diktat_bots.simulation import play_game

    rng = random.Random(1)
    bots = [lambda view, choices: choices.draw(rng)] * 4
    return measure_game_actions(lambda setup: len(play_game(setup, bots).actions))


def measure_view_reading_bot():
    from diktat_bots.simulation import play_game

    rng = random.Random(1)

    def bot(view, choices):
        known = view.screen.pp + len(view.stacks) + sum(player.vp for player in view.players)
        return choices.draw(rng) if known >= 0 else choices.default_action

    return measure_game_actions(lambda setup: len(play_game(setup, [bot] * 4).actions))


def measure_rollouts(pack_id="velvet"):
    from diktat_engine import Dice, Match

    dice = Dice(2)
    return measure_game_actions(lambda setup: Match.begin(setup).play_at_random(dice), pack_id)


def measure_prague_rollouts():
    return measure_rollouts("prague")


def measure_diktat_clones():
    from diktat_bots import RandomBot
    from diktat_bots.simulation import play_game, seating
    from diktat_engine import Match
    from diktat_engine.packs import load_pack

    matches = []
    for number in range(20):
        setup, _, seeds = seating(load_pack("velvet"), 4, 1, number)
        actions = play_game(setup, [RandomBot(seed) for seed in seeds]).actions
        matches.append(Match.begin(setup))
        for seat, action in actions[: len(actions) // 2]:
            matches[-1].apply(seat, action)
    return measure_clone_rate(matches)


def measure_pettingzoo_steps(env):
    """Measure the standard AEC loop, with an observation and a mask for each step."""
    rng = random.Random(1)
    env.reset(seed=1)

    def play():
        env.reset()
        steps = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            over = terminated or truncated
            env.step(None if over else rng.choice(observation["action_mask"].nonzero()[0].tolist()))
            steps += not over
        return steps

    return measure_rate(play)


def measure_holdem_steps():
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    from pettingzoo.classic.rlcard_envs import texas_holdem

    return measure_pettingzoo_steps(texas_holdem.env())


def measure_diktat_steps():
    from diktat_bots.research.pettingzoo import DiktatEnv

    return measure_pettingzoo_steps(DiktatEnv(4))


def run_python(*arguments, pure=False):
    environment = os.environ | {"PYTHONPATH": SOURCE_PATH if pure else ""}
    command = [sys.executable, "-P", *arguments]
    return subprocess.check_output(command, env=environment, text=True)


def measure_in_subprocess(function, pure=False):
    return float(run_python(__file__, function.__name__, pure=pure))


def compare_rates(name, subject, peer, baseline, target):
    pairs = [
        (measure_in_subprocess(subject, name.endswith("pure")), measure_in_subprocess(baseline))
        for _ in range(PAIR_COUNT)
    ]
    ratios = [subject_rate / baseline_rate for subject_rate, baseline_rate in pairs]
    ratio = statistics.median(ratios)
    subject_rate, baseline_rate = (statistics.median(side) for side in zip(*pairs, strict=True))
    met = target is None or ratio >= target
    verdict = "no target" if target is None else f"target {target}x {'met' if met else 'MISSED'}"
    print(
        f"{name:<28}{subject_rate:>10,.0f}/s   {peer:<22}{baseline_rate:>10,.0f}/s   {ratio:.2f}x "
        f"({min(ratios):.2f} to {max(ratios):.2f}), {verdict}",
        flush=True,
    )
    return met


def main():
    for pure, build in ((False, "compiled"), (True, "pure Python")):
        if build not in run_python("-m", "diktat_cli", "--version", pure=pure):
            sys.exit(f"Expected the {build} engine. Install a wheel built with DIKTAT_COMPILE=1.")
    comparisons = [
        ("A bot of one line", measure_minimal_bot, "OpenSpiel hearts", measure_hearts_actions, 0.6),
        (
            "A bot that reads its view",
            measure_view_reading_bot,
            "OpenSpiel hearts",
            measure_hearts_actions,
            None,
        ),
        ("Rollouts", measure_rollouts, "OpenSpiel hearts", measure_hearts_actions, 1.0),
        ("Rollouts of velvet", measure_rollouts, "those of prague", measure_prague_rollouts, 0.67),
        ("Clones", measure_diktat_clones, "OpenSpiel hearts", measure_hearts_clones, 0.5),
        ("PettingZoo steps", measure_diktat_steps, "texas_holdem_v4", measure_holdem_steps, 3.0),
        (
            "A bot of one line, pure",
            measure_minimal_bot,
            "Catanatron",
            measure_catanatron_actions,
            None,
        ),
    ]
    verdicts = [compare_rates(*comparison) for comparison in comparisons]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(globals()[sys.argv[1]]())
    else:
        sys.exit(main())
