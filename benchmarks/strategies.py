"""Variants of `heuristic`, each biased towards one strategy for winning `velvet`."""

from collections import Counter
from random import Random
from typing import NamedTuple

from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.evaluation.manoeuvres import score_manoeuvres
from diktat_bots.evaluation.teams import add_escort
from diktat_bots.heuristic_bot import choose_heuristic_action
from diktat_bots.simulation import play_game, seating
from diktat_cli.balance.scores import ScoreSheet
from diktat_engine import EMISSARY, SPECTATOR, Manifest, Match, Question, Send, events


class StrategyBias(NamedTuple):
    """Bonuses in PP that are added to the heuristic's score of a manoeuvre."""

    markers: dict[str, float]
    """By sector, for each Emissary that can take a marker there."""
    card: float
    """Multiplies the increase in the probability of winning a card."""
    verbs: dict[str, float]


STRATEGIES = {
    "courtier": StrategyBias({}, 8.0, {}),
    "financier": StrategyBias({"vinohrady": 3.0, "smichov": 2.0}, 3.0, {"develop": 1.5}),
    "organiser": StrategyBias({"smichov": 4.0, "mala-strana": 2.5}, 3.0, {}),
    "gangster": StrategyBias({"zizkov": 3.0}, 0.0, {"assassinate": 2.5}),
}


class BiasedBot:
    def __init__(self, bias, seed):
        self.bias = bias
        self.rng = Random(seed)

    def __call__(self, view, choices):
        action = choose_heuristic_action(view, choices, self.rng)
        if choices.question is not Question.MANOEUVRE or isinstance(action, Manifest):
            return action
        board = BoardEvaluation(view)
        best = max(
            score_manoeuvres(board, choices, self.rng),
            key=lambda candidate: (
                candidate.score + self.get_bonus(board, candidate.action) + self.rng.random()
            ),
        ).action
        return add_escort(board, choices, best, self.rng) if isinstance(best, Send) else best

    def get_bonus(self, board, action):
        if not isinstance(action, Send):
            return self.bias.verbs.get(action.verb, 0.0)
        evaluation, sent = board.sectors[action.sector], action.team.count(EMISSARY)
        markers = min(sent, max(evaluation.supply - evaluation.emissaries, 0))
        probability_gain = evaluation.estimate_win_probability(
            evaluation.emissaries + sent
        ) - evaluation.estimate_win_probability(evaluation.emissaries)
        card_bonus = self.bias.card * probability_gain if evaluation.has_card else 0.0
        return self.bias.markers.get(action.sector, 0.0) * markers + card_bonus


def play_strategy_game(pack, seed, game_index):
    """Play one game with a bot for each strategy. Return their wins, VP by source and strikes."""
    setup, entrants, seeds = seating(pack, len(STRATEGIES), seed, game_index)
    names = [list(STRATEGIES)[entrant] for entrant in entrants]
    bots = [
        BiasedBot(STRATEGIES[name], bot_seed) for name, bot_seed in zip(names, seeds, strict=True)
    ]
    match, scores, strikes = Match.begin(setup, narrated=True), ScoreSheet(setup.seats), Counter()
    for seat, action in play_game(setup, bots).actions:
        match.apply(seat, action)
        for event in match.events(SPECTATOR):
            scores.record_event(event)
            if isinstance(event, events.AgentStruck):
                strikes[event.seat] += 1
    return {
        name: {
            **scores.vp[seat],
            "strikes": strikes[seat],
            "wins": (seat in match.winners) / len(match.winners),
        }
        for name, seat in zip(names, setup.seats, strict=True)
    }


def sum_results(games):
    """Return each strategy's totals over the results of `play_strategy_game`."""
    sums = {name: Counter() for name in STRATEGIES}
    for game in games:
        for name, counts in game.items():
            sums[name].update(counts)
    return sums
