"""`diktat simulate`: many games between bots, without a server."""

import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, Final

import click

from diktat_bots import BUILT_IN_BOTS, make_bot
from diktat_bots.simulation import play_game
from diktat_cli.flags import GAMES, PLAYERS, flag, pack_flag, parse_bot_names, series_flags
from diktat_cli.output import print_result
from diktat_cli.parsing import CliCommand
from diktat_cli.series import UNITS_PER_WIN, Series, play_in_batches
from diktat_engine import Accept, DiktatError
from diktat_engine.packs import load_pack
from diktat_engine.text import counted

_MAX_BATCH_GAMES: Final = 2_000


@click.command(cls=CliCommand)
@flag("--players", "N", "seats in a game", type=PLAYERS, default=4)
@flag("--games", "N", "games to play", type=GAMES, default=100)
@flag(
    "--bots",
    "NAME[,NAME...]",
    f"one for all seats, or one a seat: {', '.join(BUILT_IN_BOTS)}",
    type=parse_bot_names,
    default="random",
)
@pack_flag
@flag("--records", "DIR", "write a record of each game in this directory", type=Path)
@series_flags
def command(bots: list[str], pack: str, jobs: int, as_json: bool, **flags: Any) -> None:
    series = Series(pack=load_pack(pack), **flags)
    if len(bots) not in (1, players := series.players):
        raise DiktatError(f"--bots must have 1 or {players} names (one per seat), got {len(bots)}.")
    for name in bots:
        make_bot(name)
    batches = play_in_batches(partial(_play_batch, bots), [series], jobs, _MAX_BATCH_GAMES)
    total = sum(batches, Counter[str | int]())
    summary = {
        "games": series.games,
        "actions": total["actions"],
        "trades": total["trades"],
        "cpu_seconds": total["cpu_ns"] / 1e9,
        "wins": [total[index] / UNITS_PER_WIN for index in range(len(bots))],
        "bots": bots,
        "seed": series.seed,
    }
    print_result(as_json, summary, _format_summary(series, summary))


def _play_batch(bots: list[str], series: Series, games: range) -> Counter[str | int]:
    """Play `games`, and count `actions`, `trades`, `cpu_ns` and wins by index in `bots`."""
    tally: Counter[str | int] = Counter()
    started = time.process_time_ns()
    for number in games:
        setup, entrants, seeds = series.get_seating(number)
        names = [bots[entrant % len(bots)] for entrant in entrants]
        game = play_game(
            setup, [make_bot(*name_and_seed) for name_and_seed in zip(names, seeds, strict=True)]
        )
        tally["actions"] += len(game.actions)
        tally["trades"] += sum(type(action) is Accept for _, action in game.actions)
        for seat in (winners := game.match.winners):
            tally[entrants[setup.seat_index[seat]] % len(bots)] += UNITS_PER_WIN // len(winners)
        if series.records is not None:
            paused = time.process_time_ns()
            series.save_record(number, game, names, series.records)
            started += time.process_time_ns() - paused
    tally["cpu_ns"] = time.process_time_ns() - started
    return tally


def _format_summary(series: Series, summary: dict[str, Any]) -> Iterator[str]:
    games, actions, cpu = counted(series.games, "game"), summary["actions"], summary["cpu_seconds"]
    yield f"{games} of {series.pack.name} for {series.players} players, seed {series.seed}."
    yield f"{actions:,} actions in {cpu:.2f} CPU s: {actions / max(cpu, 1e-6):,.0f} a second."
    if len(summary["bots"]) > 1:
        for name, wins in zip(summary["bots"], summary["wins"], strict=True):
            yield f"  {name:<12}{wins:>12,.1f} wins{wins / series.games:>8.1%}"
    if series.records is not None:
        yield f"The records are in {series.records}."
