"""Plays one bot against three of another, with seats and factions rotated."""

import time
from collections import namedtuple
from functools import partial

from diktat_bots.simulation import play_game, seating
from diktat_cli.intervals import compute_wilson_interval
from diktat_cli.workers import map_in_processes
from diktat_engine import Accept, TradeAction
from diktat_engine.packs import load_pack

ContestResult = namedtuple("ContestResult", "rate seconds opponent_seconds")
"""The candidate's win rate, and each side's CPU seconds per move."""


class TimedBot:
    """Wraps a bot, and accumulates the CPU seconds of its calls."""

    def __init__(self, bot):
        self.bot, self.seconds = bot, 0.0
        for name in ("accepts", "hear"):
            if hasattr(bot, name):
                setattr(self, name, partial(self._call_timed, getattr(bot, name)))

    def __call__(self, view, choices):
        return self._call_timed(self.bot, view, choices)

    def _call_timed(self, method, view, subject):
        started = time.process_time()
        answer = method(view, subject)
        self.seconds += time.process_time() - started
        return answer


def play_one_against_three(candidate_factory, opponent_factory, pack, seed, game_index):
    setup, entrants, seeds = seating(load_pack(pack), 4, seed, game_index)
    bots = [
        TimedBot((opponent_factory if entrant else candidate_factory)(bot_seed))
        for entrant, bot_seed in zip(entrants, seeds, strict=True)
    ]
    match, actions = play_game(setup, bots)
    seat, seconds = setup.seats[entrants.index(0)], bots[entrants.index(0)].seconds
    movers = [mover for mover, action in actions if not isinstance(action, TradeAction)]
    return (
        (seat in match.winners) / len(match.winners),
        sum(isinstance(action, Accept) and seat in (by, action.seat) for by, action in actions),
        seconds,
        movers.count(seat),
        sum(bot.seconds for bot in bots) - seconds,
        len(movers) - movers.count(seat),
    )


def run_contest(title, candidate_factory, opponent_factory, args):
    play, games = (
        partial(play_one_against_three, candidate_factory, opponent_factory, args.pack, args.seed),
        args.games,
    )
    results = map_in_processes(play, range(games), args.jobs)
    wins, trades, seconds, moves, opponent_seconds, opponent_moves = map(
        sum, zip(*results, strict=True)
    )
    low, high = compute_wilson_interval(wins, games)
    result = ContestResult(wins / games, seconds / moves, opponent_seconds / opponent_moves)
    print(
        f"{title}: wins {result.rate:.1%} ({low:.1%} to {high:.1%}) of {games} games of {args.pack}"
    )
    print(
        f"  {trades / games:.2f} trades a game. CPU a choice: {result.seconds * 1e3:.3g} ms, "
        f"and {result.opponent_seconds * 1e3:.3g} ms for the others"
    )
    return result
