"""Measures bot strength and pack balance: `python -m benchmarks.bots`.

It uses whichever build of the engine the interpreter has, and exits 1 if a target is missed.
"""

import argparse
import subprocess
import sys
from functools import partial

from benchmarks.contests import run_contest
from benchmarks.exploiters import EXPLOITERS, Exploiter, PretrainedDiplomat
from benchmarks.ismcts import TreeSearchBot
from benchmarks.measurement import start_server
from benchmarks.strategies import play_strategy_game, sum_results
from diktat_bots import DiplomatBot, HeuristicBot, RandomBot, SearchBot
from diktat_cli.balance.report import DEAD_RATE, MAX_FAIR_SHARE, MIN_FAIR_SHARE, VP_SOURCES
from diktat_cli.commands.balance import measure_balance
from diktat_cli.flags import make_int_parser
from diktat_cli.intervals import compute_wilson_interval
from diktat_cli.workers import get_cpu_count, map_in_processes
from diktat_client import Client
from diktat_engine import match
from diktat_engine.packs import load_pack
from tests.support.servers import DIKTAT

PLAYER_COUNT = 4
DIPLOMAT_EXPLOITERS = ("adaptive seller", "haggler", "opportunist")
BALANCE_GAME_MULTIPLIER = 10
"""Balance runs play this multiple of --games for each player count."""


def measure_heuristic(args):
    rate = run_contest("One heuristic against three random", HeuristicBot, RandomBot, args).rate
    yield "heuristic wins at least 80% against random", rate >= 0.8


def measure_search(args):
    result = run_contest("One search against three heuristic", SearchBot, HeuristicBot, args)
    yield "search wins at least 45% against heuristic", result.rate >= 0.45
    yield "search averages under 0.25 CPU seconds a choice", result.seconds < 0.25


def measure_diplomat(args):
    result = run_contest(
        "One diplomat against three heuristic", make_diplomat_factory(args), HeuristicBot, args
    )
    yield "diplomat wins at least 65% against heuristic", result.rate >= 0.65
    yield "diplomat averages under 0.25 CPU seconds a choice", result.seconds < 0.25


def measure_rivals(args):
    search_factory = partial(SearchBot, playouts=args.search_playouts)
    result = run_contest(
        "One diplomat against three search", make_diplomat_factory(args), search_factory, args
    )
    yield "diplomat wins at least 35% against search", result.rate >= 0.35
    yield "diplomat takes no more time than search", result.seconds <= result.opponent_seconds


def measure_bargaining(args):
    title, silent = (
        "One diplomat against three that make no offer",
        make_diplomat_factory(args, offers=False),
    )
    yield (
        "bargaining wins at least 29%",
        run_contest(title, make_diplomat_factory(args), silent, args).rate >= 0.29,
    )


def measure_exploiters(args):
    """Play each exploiter against `heuristic`. `search` shares its trade code, and is too slow."""
    for name, make in {"player who makes no offer": partial(Exploiter, []), **EXPLOITERS}.items():
        rate = run_contest(f"One {name} against three heuristic", make, HeuristicBot, args).rate
        if name in EXPLOITERS:
            yield f"the {name} wins at most 30% against heuristic", rate <= 0.3


def measure_fleecers(args):
    """Play exploiters that move as `diplomat` does, and can query its code, against `diplomat`."""
    factories = {
        name: partial(EXPLOITERS[name], model=make_diplomat_factory(args, offers=False))
        for name in DIPLOMAT_EXPLOITERS
    }
    factories["reader"] = partial(PretrainedDiplomat, make_diplomat_factory(args))
    for name in args.fleecer or factories:
        rate = run_contest(
            f"One {name} against three diplomat", factories[name], make_diplomat_factory(args), args
        ).rate
        yield f"the {name} wins at most 30% against diplomat", rate <= 0.3


def make_diplomat_factory(args, **options):
    return partial(DiplomatBot, playouts=args.rollout_count, **options)


def measure_ismcts(args):
    run_contest("One IS-MCTS against three heuristic", TreeSearchBot, HeuristicBot, args)
    return ()


def measure_ladder(args):
    """Rate each built-in bot on a real server's ladder, over a tenth of --games."""
    names, games = ["diplomat", "search", "heuristic", "random"], str(args.games // 10)
    with start_server() as server, Client(server.address) as client:
        entries = []
        for name in names:
            key = client.register(f"{name} as a player", bot=True).key
            flags = [
                "--bot",
                name,
                "--key",
                key,
                "--games",
                games,
                "--at-once",
                "2",
                "--max-wait",
                "1",
            ]
            command = [*DIKTAT, "ladder", "play", "--server", server.address, "--json", *flags]
            entries.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        assert [entry.wait() for entry in entries] == [0] * len(names)
        ratings = [client.get_player(f"{name} as a player").standings[0].rating for name in names]
    for name, rating in zip(names, ratings, strict=True):
        print(f"{name} on the ladder: {rating.value:.0f} ± {rating.uncertainty:.0f} after {games}")
    *search_ratings, heuristic_rating, random_rating = (rating.value for rating in ratings)
    yield (
        "the ladder puts those that search over heuristic over random",
        min(search_ratings) > heuristic_rating > random_rating,
    )


def report_balance(args):
    games = args.games * BALANCE_GAME_MULTIPLIER
    report = measure_balance(
        load_pack("prague"), [2, 3, 4, 5], games, "heuristic", args.seed, args.jobs
    )
    for table in report.tables:
        trophies = table.cards + table.markers
        shares = [faction.share for faction in table.factions]
        taken = min((item.taken / max(item.offered, 1), item.name) for item in trophies)
        used = min((item.used / item.held, item.name) for item in trophies if item.held)
        print(f"{table.players} players, {games} games of heuristic self-play")
        print("  " + ", ".join(f"{item.name} {item.share:.2f}" for item in table.factions))
        print(f"  Least taken: {taken[1]}, {taken[0]:.0%}. Least used: {used[1]}, {used[0]:.0%}")
        prefix = f"with {table.players} players,"
        fair = min(shares) >= MIN_FAIR_SHARE and max(shares) <= MAX_FAIR_SHARE
        yield f"{prefix} each faction wins {MIN_FAIR_SHARE} to {MAX_FAIR_SHARE} of its share", fair
        yield f"{prefix} no card or marker is dead", min(taken[0], used[0]) >= DEAD_RATE


def measure_velvet(args):
    """Measure `velvet` with `heuristic`. Its targets are for `diktat pack balance --bot search`."""
    games = args.games * BALANCE_GAME_MULTIPLIER
    [table] = measure_balance(
        load_pack("velvet"), [PLAYER_COUNT], games, "heuristic", args.seed, args.jobs
    ).tables
    race, shares = table.race, [faction.share for faction in table.factions]
    print(f"velvet, {PLAYER_COUNT} players, {games} games of heuristic self-play")
    print("  " + ", ".join(f"{item.name} {item.share:.2f}" for item in table.factions))
    for name, item in vars(race).items():
        print(f"  {name.replace('_', ' ')}: {item.rate:.1%} ({item.low:.1%} to {item.high:.1%})")
    yield "most games of velvet are won at 7 VP", race.won_at_target.rate > 0.5
    yield "3% to 25% of them end early", 0.03 <= race.ended_early.rate <= 0.25
    yield "under 20% of them go to the tie-break", race.tie_break.rate < 0.2
    yield "the leader after cycle 1 wins under 55% of them", race.first_leader_won.rate < 0.55
    yield "each faction wins 0.85 to 1.15 of its share", 0.85 <= min(shares) <= max(shares) <= 1.15


def measure_leanings(args):
    games = args.games * BALANCE_GAME_MULTIPLIER
    play = partial(play_strategy_game, load_pack("velvet"), args.seed)
    sums = sum_results(map_in_processes(play, range(games), args.jobs))
    print(f"velvet, {games} games between bots with different strategies")
    viable_count = 0
    for name, totals_by_source in sums.items():
        share = totals_by_source["wins"] / games * len(sums)
        low, high = (
            bound * len(sums) for bound in compute_wilson_interval(totals_by_source["wins"], games)
        )
        print(f"  The {name} wins {share:.2f} ({low:.2f} to {high:.2f}) of a fair share")
        vp = ", ".join(
            f"{key} {totals_by_source[key] / games:.2f}"
            for key in VP_SOURCES
            if totals_by_source[key]
        )
        print(f"    VP a game: {vp}. Strikes: {totals_by_source['strikes'] / games:.1f}")
        viable_count += 0.8 <= share <= 1.25
    yield "three strategies or more each win 0.8 to 1.25 of a fair share", viable_count >= 3


PARTS = {
    part.__name__.partition("_")[2]: part
    for part in (
        measure_heuristic,
        measure_exploiters,
        report_balance,
        measure_velvet,
        measure_leanings,
        measure_search,
        measure_diplomat,
        measure_rivals,
        measure_bargaining,
        measure_fleecers,
        measure_ladder,
        measure_ismcts,
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--only", choices=PARTS, action="append", help="default: all but ismcts, a baseline")
    add("--games", type=make_int_parser(20, 10**6), default=400, help="per contest (default: 400)")
    add("--pack", default="velvet", help="of the contests (default: velvet)")
    add("--playouts", type=make_int_parser(1, 10**6), help="diplomat's rollout budget")
    add("--search-playouts", type=make_int_parser(1, 10**6), help="search's budget in `rivals`")
    add("--fleecer", choices=[*DIPLOMAT_EXPLOITERS, "reader"], action="append", help="default: all")
    add("--seed", type=int, default=2028)
    add("--jobs", type=make_int_parser(1, 1024), default=get_cpu_count())
    args = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    build = "pure Python" if match.__file__.endswith(".py") else "compiled"
    print(f"Engine: {build}. Seed {args.seed}.")
    names = args.only or [name for name in PARTS if name != "ismcts"]
    targets = [target for name in names for target in PARTS[name](args)]
    for text, met in targets:
        print(f"{'met   ' if met else 'MISSED'} {text}")
    return 0 if all(met for _, met in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
