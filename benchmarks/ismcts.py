"""A baseline for `search`: information-set Monte Carlo tree search with UCB.

It has the same candidates, determinizations and rollouts, so only the allocation differs. The tree
holds the seat's own choices, and the other seats play the heuristic.
"""

from collections import defaultdict
from math import log, sqrt
from random import Random

from diktat_bots.evaluation.opponent_model import EMISSARY_SEND_WEIGHT, GUARD_SEND_WEIGHT
from diktat_bots.heuristic_bot import choose_heuristic_action
from diktat_bots.search.candidates import generate_candidates
from diktat_bots.search.rollouts import run_heuristic_rollout
from diktat_bots.search_bot import DEFAULT_ROLLOUTS
from diktat_engine import Assassinate, Question, Send, Spy, sample_match

EXPLORATION = 0.3


class Node:
    def __init__(self):
        self.children = defaultdict(Node)
        self.wins = self.visits = self.availability_count = 0

    def compute_ucb(self):
        if not self.visits:
            return float("inf")
        return self.wins / self.visits + EXPLORATION * sqrt(
            log(self.availability_count) / self.visits
        )


class TreeSearchBot:
    def __init__(self, seed):
        self.rng = Random(seed)

    def __call__(self, view, choices):
        root, actions = Node(), self.list_actions(view, choices)
        for _ in range(DEFAULT_ROLLOUTS if len(actions) > 1 else 0):
            sample = sample_match(view, self.rng, (1.0, GUARD_SEND_WEIGHT, EMISSARY_SEND_WEIGHT))
            self.run_iteration(root, sample, view.viewer, actions)
        return max(actions, key=lambda action: root.children[get_action_key(action)].visits)

    def list_actions(self, view, choices):
        return [candidate.action for candidate in generate_candidates(view, choices, self.rng)]

    def run_iteration(self, node, sample, seat, actions):
        for action in actions:
            node.children[get_action_key(action)].availability_count += 1
        action = max(
            actions, key=lambda action: node.children[get_action_key(action)].compute_ucb()
        )
        child = node.children[get_action_key(action)]
        next_state = self.advance_to_next_choice(sample, seat, action) if child.visits else None
        if next_state is None:
            result = run_heuristic_rollout(sample, seat, action, self.rng)
        else:
            actions = self.list_actions(next_state.view(seat), next_state.choices(seat))
            result = self.run_iteration(child, next_state, seat, actions)
        child.visits += 1
        child.wins += result
        return result

    def advance_to_next_choice(self, sample, seat, action):
        """Return the state at `seat`'s next choice in this cycle, or `None`."""
        sample = sample.clone()
        sample.apply(seat, action)
        while not sample.over:
            mover = sample.waiting[0]
            choices = sample.choices(mover)
            if choices.question is Question.FIRST:
                break
            if mover == seat:
                return sample
            sample.apply(mover, choose_heuristic_action(sample.view(mover), choices, self.rng))
        return None


def get_action_key(action):
    if isinstance(action, Send):
        return action.sector, action.team.count("E")
    if isinstance(action, Spy | Assassinate):
        return action.verb, action.sector, action.stack
    return str(action)
