"""Trains a policy against three `random` bots, with numpy alone: python train_policy.py

It is a linear softmax policy, trained by REINFORCE on the PettingZoo environment. Once saved, it
can enter a tournament: diktat arena train_policy.py:Trained random random random
"""

import argparse
import time
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diktat_bots import Bot, RandomBot
from diktat_bots.research.pettingzoo import DiktatEnv, Encoding
from diktat_bots.simulation import play_game, seating
from diktat_engine import Action, Choices, View

Floats = NDArray[np.float32]
Mask = NDArray[np.int8]

PLAYERS = 4
LEARNER = "player_0"
WEIGHTS_FILE = "policy.npy"
PARTS = ("cycle", "question", "screen", "team", "sectors", "forces", "contest")
BATCH_SIZE = 10
LEARNING_RATE = 0.004
DISCOUNT = 0.97
VP_PER_PP = 0.04  # In VP.

ENCODING = Encoding(PLAYERS)


class Decision(NamedTuple):
    features: Floats
    legal: NDArray[np.intp]
    probabilities: Floats
    chosen: int
    """An index into `legal`."""


class Policy:
    def __init__(self, weights: Floats, seed: int | None) -> None:
        self.weights = weights
        self.rng = np.random.default_rng(seed)

    def decide(self, observation: Floats, mask: Mask) -> Decision:
        features, legal = extract_features(observation), np.flatnonzero(mask)
        scores = self.weights[legal] @ features
        probabilities = np.exp(scores - scores.max())
        chosen = int(np.argmax(scores + self.rng.gumbel(size=len(legal))))
        return Decision(features, legal, probabilities / probabilities.sum(), chosen)

    def __call__(self, observation: Floats, mask: Mask) -> int:
        decision = self.decide(observation, mask)
        return int(decision.legal[decision.chosen])


class Trained:
    """The saved policy, as a bot."""

    def __init__(self, seed: int | None = None) -> None:
        self.bot = ENCODING.bot(Policy(np.load(WEIGHTS_FILE), seed))

    def __call__(self, view: View, choices: Choices) -> Action:
        return self.bot(view, choices)


def extract_features(observation: Floats) -> Floats:
    parts = ENCODING.parts(observation)
    chosen = [*[parts[name].ravel() for name in PARTS], parts["boards"][0]]
    features: Floats = np.log1p(np.concatenate(chosen))
    return features


def estimate_value(view: View) -> float:
    """Return the seat's score in VP, for reward shaping: wins are too sparse to learn from."""
    return view.me.vp + VP_PER_PP * view.screen.pp


def play_episode(
    env: DiktatEnv, policy: Policy, opponent: RandomBot
) -> tuple[list[Decision], Floats]:
    """Play one game, and return the learner's decisions and their discounted returns."""
    env.reset()
    decisions, values = [], []
    while not env.terminations[LEARNER]:
        agent = env.agent_selection
        view = env.view(agent)
        if agent == LEARNER:
            observation = env.observe(agent)
            decision = policy.decide(observation["observation"], observation["action_mask"])
            env.step(decision.legal[decision.chosen])
            decisions.append(decision)
            values.append(estimate_value(view))
        else:
            for step in env.encoding.steps_of(view, opponent(view, env.choices(agent))):
                env.step(step)
    returns = np.diff([*values, estimate_value(env.view(LEARNER))]).astype(np.float32)
    for index in reversed(range(len(returns) - 1)):
        returns[index] += DISCOUNT * returns[index + 1]
    return decisions, returns


def train_policy(games: int, seed: int) -> Policy:
    env, opponent = DiktatEnv(PLAYERS), RandomBot(seed)
    env.reset(seed)
    size = len(extract_features(env.observe(LEARNER)["observation"]))
    policy = Policy(np.zeros((len(ENCODING.step_names), size), np.float32), seed)
    mean_squared_gradient = np.zeros_like(policy.weights)
    gram, moments = np.eye(size), np.zeros(size)
    for batch in range(1, games // BATCH_SIZE + 1):
        episodes = [play_episode(env, policy, opponent) for _ in range(BATCH_SIZE)]
        decisions = [decision for game, _ in episodes for decision in game]
        returns = np.concatenate([game for _, game in episodes])

        # The baseline is a least-squares fit of recent returns.
        features = np.stack([decision.features for decision in decisions])
        gram = 0.9 * gram + features.T @ features + np.eye(size)
        moments = 0.9 * moments + features.T @ returns
        advantages = returns - features @ np.linalg.solve(gram, moments)

        score_gradients = np.zeros((len(decisions), len(policy.weights)), np.float32)
        for row, decision in zip(score_gradients, decisions, strict=True):
            row[decision.legal] = -decision.probabilities
            row[decision.legal[decision.chosen]] += 1
        gradient = score_gradients.T @ (features * advantages[:, None].astype(np.float32))
        mean_squared_gradient += (gradient**2 - mean_squared_gradient) / min(batch, 100)  # RMSProp.
        policy.weights += LEARNING_RATE * gradient / (np.sqrt(mean_squared_gradient) + 0.1)
        if batch % 50 == 0:
            print(f"{batch * BATCH_SIZE} games: mean return {returns.mean():.2f}", flush=True)
    return policy


def measure_win_rate(policy: Policy, games: int, seed: int) -> float:
    """Return the win rate of `policy` in `games` new games, with seats and factions rotated."""
    wins = 0.0
    for game in range(games):
        setup, entrants, seeds = seating(ENCODING.pack, PLAYERS, seed, game)
        bots: list[Bot] = [ENCODING.bot(policy), *map(RandomBot, seeds[1:])]
        winners = play_game(setup, [bots[entrant] for entrant in entrants]).match.winners
        wins += (setup.seats[entrants.index(0)] in winners) / len(winners)
    return wins / games


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000, help="to learn from (default: 2000)")
    parser.add_argument("--trials", type=int, default=400, help="to measure by (default: 400)")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.games < 0 or args.trials < 1 or args.seed < 0:
        parser.error("--trials must be at least 1; --games and --seed must be at least 0")

    policy = train_policy(args.games, args.seed)
    np.save(WEIGHTS_FILE, policy.weights)
    print(f"Trained in {time.process_time():.0f} CPU seconds, and saved as {WEIGHTS_FILE}.")
    rate = measure_win_rate(policy, args.trials, args.seed)
    centre = (rate * args.trials + 2) / (args.trials + 4)  # Agresti and Coull's interval.
    margin = 1.96 * sqrt(centre * (1 - centre) / (args.trials + 4))
    interval = f"{max(centre - margin, 0):.1%} to {min(centre + margin, 1):.1%}"
    print(f"Wins {rate:.1%} of {args.trials} games (95%: {interval}). A fair share is 25%.")


if __name__ == "__main__":
    main()
