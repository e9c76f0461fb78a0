"""`diktat pack balance`: measure a pack's balance by self-play."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, Final

import click

from diktat_bots import BUILT_IN_BOTS
from diktat_cli.balance.chart import render_chart
from diktat_cli.balance.report import BalanceReport, make_report
from diktat_cli.balance.tally import Tally, tally_games
from diktat_cli.balance.text import format_report
from diktat_cli.flags import GAMES, PLAYERS, flag, make_choice_type, series_flags
from diktat_cli.output import print_result
from diktat_cli.parsing import CliCommand
from diktat_cli.series import Series, get_max_players, open_progress_bar, play_in_batches
from diktat_engine import MIN_PLAYERS, check_player_count
from diktat_engine.packs import Pack, load_pack

_MAX_BATCH_GAMES: Final = 50
_BOTS: Final = "|".join(BUILT_IN_BOTS)


def _parse_player_counts(text: str) -> list[int]:
    return sorted({PLAYERS(word) for word in text.split(",")})


@click.command("balance", cls=CliCommand)
@click.argument("file", help="a pack's TOML file, or a built-in pack's id")
@flag(
    "--players",
    "N[,N...]",
    "counts to try  [default: all that it seats]",
    type=_parse_player_counts,
)
@flag("--games", "N", "for each count", type=GAMES, default=1000)
@flag("--bot", _BOTS, "plays every seat", type=make_choice_type(BUILT_IN_BOTS), default="heuristic")
@series_flags
@flag("--svg", "FILE", "also draw the report as a chart in this file", type=Path)
def command(file: str, players: list[int], as_json: bool, svg: Path | None, **flags: Any) -> None:
    """Play many games with a pack, and report on its balance."""
    pack = load_pack(file)
    counts = players or range(MIN_PLAYERS, get_max_players(pack) + 1)
    check_player_count(pack, counts[-1])
    if svg is not None:
        svg.open("a").close()  # Fail before any game if the file is not writable.
    balance_report = measure_balance(pack, counts, **flags)
    if svg is not None:
        svg.write_text(render_chart(balance_report), encoding="utf-8")
    glyph = "█" if "█".encode(sys.stdout.encoding or "ascii", "ignore") else "#"
    print_result(as_json, asdict(balance_report), format_report(balance_report, glyph), indent=2)


def measure_balance(
    pack: Pack, player_counts: Sequence[int], games: int, bot: str, seed: int, jobs: int
) -> BalanceReport:
    """Play `games` games per player count and return the report, which is independent of `jobs`."""
    series = [Series(pack=pack, players=count, games=games, seed=seed) for count in player_counts]
    max_batch_size = 1 if BUILT_IN_BOTS[bot].slow else _MAX_BATCH_GAMES
    tallies: dict[int, Tally] = {players: Counter() for players in player_counts}
    with open_progress_bar(games * len(player_counts)) as show_progress:
        for players, tally in play_in_batches(
            partial(tally_games, bot), series, jobs, max_batch_size
        ):
            tallies[players].update(tally)
            show_progress(sum(counter["games",] for counter in tallies.values()), "")
    return make_report(pack, bot, seed, tallies)
