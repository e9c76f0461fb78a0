"""Trains the policy and value networks together: `python -m tools.training`.

The policy learns by proximal policy optimisation (PPO). Its critic is the value network, which sees
all hidden state and learns by TD(lambda). The only prior knowledge is the heuristic's scores.
"""

import argparse
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.learned.candidates import generate_moves
from diktat_bots.learned.move_features import MoveEncoder
from diktat_bots.learned.position_features import encode_position
from diktat_bots.learned.view_features import ViewEncoder
from diktat_cli.workers import get_cpu_count, map_in_processes
from diktat_engine import OMNISCIENT, Match
from tools.training.games import collect_experience, concatenate_experience, sample_setup
from tools.training.learner import Learner, initialize_weights

OUTPUT_DIRECTORY = Path(__file__).parents[2] / "engine" / "diktat_bots" / "learned"
GAMES_PER_TASK, TASKS_PER_ROUND, ROUNDS_PER_REPORT = 32, 10, 25
BATCH_SIZE = 768
TD_LAMBDA = 0.925
"""The weight, per action, of the next position's target against the critic's estimate."""
CLIP_RANGE = 0.25
EPOCHS = 2
LEARNING_RATE = 2e-3
ENTROPY_COEFFICIENTS = 0.0025, 0.001
"""In win probability per nat, at the start and at the end of training."""
SKILL_COLUMNS = 2
"""Extra critic inputs that mark the `heuristic` seats. Their weights are not saved."""


def initialize_networks(rng):
    match = Match.begin(sample_setup(Random(0)))
    seat = match.waiting[0]
    view_encoder = ViewEncoder(BoardEvaluation(match.view(seat)))
    row = MoveEncoder(view_encoder).encode_moves(
        generate_moves(view_encoder.board, match.choices(seat), Random(0))[:1], False
    )
    policy = initialize_weights(len(view_encoder.encode_shared()) // 4, len(row) // 4, rng)
    policy["direct"][0] = 2.0
    shared, rows = encode_position(match.view(OMNISCIENT))
    width = len(rows) // 4 // len(match.setup.seats) + SKILL_COLUMNS
    return policy, initialize_weights(len(shared) // 4, width, rng)


def add_skill_columns(experience):
    positions = experience.positions
    time_left = positions.repeat_by_group(positions.shared[:, 1] + positions.shared[:, 2] / 2)
    skills = np.stack([experience.heuristic, experience.heuristic * time_left], 1)
    return positions._replace(rows=np.hstack([positions.rows, skills], dtype=np.float32))


def compute_td_targets(experience, positions, probabilities):
    targets, players = experience.won.astype(np.float32), positions.repeat_by_group(positions.sizes)
    decay, order = (
        TD_LAMBDA**experience.action_gaps,
        np.argsort(experience.remaining_positions, kind="stable"),
    )
    for indices in np.split(order, np.bincount(experience.remaining_positions).cumsum())[1:]:
        after = indices + players[indices]
        targets[indices] = (
            decay[indices] * targets[after] + (1 - decay[indices]) * probabilities[after]
        )
    return targets


def sample_batches(count, rng):
    return np.array_split(rng.permutation(count), count // BATCH_SIZE + 1)


def update_policy(policy, experience, advantages, learning_rate, entropy, rng):
    for batch in sample_batches(len(advantages), rng):
        groups, advantage = experience.decisions.select_groups(batch), advantages[batch]
        probabilities, chosen = (
            policy.predict_probabilities(groups),
            groups.starts + experience.chosen[batch],
        )
        ratio = probabilities[chosen] / experience.probabilities[batch]
        unclipped = np.where(
            advantage > 0, ratio < 1 + CLIP_RANGE, (ratio > 1 - CLIP_RANGE) & (ratio < 3)
        )
        policy_gradient, log_probabilities = (
            advantage * ratio * unclipped,
            np.log(probabilities + 1e-12),
        )
        gradient = groups.repeat_by_group(policy_gradient) * probabilities
        gradient[chosen] -= policy_gradient
        gradient += (
            entropy
            * probabilities
            * (
                log_probabilities
                - groups.repeat_by_group(groups.sum_by_group(probabilities * log_probabilities))
            )
        )
        policy.apply_gradient(gradient, learning_rate)


def train_round(policy, critic, experience, progress, rng):
    """Update both networks, and return the critic's log loss from before the update."""
    positions, learning_rate = (
        add_skill_columns(experience),
        LEARNING_RATE * min(1.6 * (1 - progress) + 0.02, 1),
    )
    probabilities = critic.predict_probabilities(positions)
    targets = compute_td_targets(experience, positions, probabilities)
    for batch in sample_batches(len(positions.sizes), rng):
        gradient = (
            critic.predict_probabilities(positions.select_groups(batch))
            - targets[positions.get_row_indices(batch)]
        )
        critic.apply_gradient(gradient, learning_rate)
    advantages, entropy = (
        (targets - probabilities)[experience.decider],
        np.interp(progress, (0, 1), ENTROPY_COEFFICIENTS),
    )
    for _ in range(EPOCHS):
        update_policy(
            policy, experience, advantages - advantages.mean(), learning_rate, entropy, rng
        )
    return -(experience.won * np.log(probabilities + 1e-9)).sum() / len(positions.sizes)


def save_networks(policy, critic, directory):
    value_weights = critic | {name: critic[name][:-SKILL_COLUMNS] for name in ("first", "direct")}
    for name, weights in {"policy": policy, "value": value_weights}.items():
        np.savez(
            directory / name, **{key: array.astype(np.float16) for key, array in weights.items()}
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=160_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=get_cpu_count())
    parser.add_argument("--folder", dest="output_directory", type=Path, default=OUTPUT_DIRECTORY)
    args = parser.parse_args()
    rng, rounds = np.random.default_rng(args.seed), args.games // GAMES_PER_TASK // TASKS_PER_ROUND
    policy, critic = map(Learner, initialize_networks(rng))
    tasks = (
        (
            {name: array.copy() for name, array in policy.weights.items()},
            f"{args.seed} {n}",
            GAMES_PER_TASK,
        )
        for n in range(rounds * TASKS_PER_ROUND)
    )
    results, wins, losses = map_in_processes(collect_experience, tasks, args.jobs), [], []
    for round_number in range(1, rounds + 1):
        experience = concatenate_experience(list(islice(results, TASKS_PER_ROUND)))
        losses.append(train_round(policy, critic, experience, round_number / rounds, rng))
        wins += experience.evaluation_wins.tolist()
        if round_number % ROUNDS_PER_REPORT == 0 or round_number == rounds:
            games = round_number * TASKS_PER_ROUND * GAMES_PER_TASK
            print(
                f"{games:,} games. The policy wins {np.mean(wins):.1%}"
                f" against three heuristic. The value network's log loss is {np.mean(losses):.3f}.",
                flush=True,
            )
            wins, losses = [], []
            save_networks(policy.weights, critic.weights, args.output_directory)


if __name__ == "__main__":
    main()
