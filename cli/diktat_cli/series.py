"""Plays a seeded series of games in batches, for `simulate`, `arena` and `pack balance`."""

import operator
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from multiprocessing import parent_process
from pathlib import Path
from time import monotonic
from typing import Final

from diktat_bots.simulation import Game, Seating, seating
from diktat_cli.output import escape_control_characters, print_error
from diktat_cli.workers import map_in_processes
from diktat_engine import MAX_PLAYERS, MIN_PLAYERS, Rules
from diktat_engine.packs import Pack
from diktat_engine.records import save_record, write_record
from diktat_engine.text import counted

UNITS_PER_WIN: Final = 60
"""Wins are counted in units divisible by any number of winners, so that sums are exact."""

_BATCHES_PER_JOB: Final = 32
_PROGRESS_LOG_INTERVAL_SECONDS: Final = 30


@dataclass(frozen=True, kw_only=True)
class Series:
    pack: Pack
    players: int
    games: int
    seed: int
    rules: Rules | None = None
    records: Path | None = None

    def __post_init__(self) -> None:
        self.get_seating(0)  # Validates the set-up before any process starts.

    def get_seating(self, game: int) -> Seating:
        return seating(self.pack, self.players, self.seed, game, self.rules)

    def save_record(
        self, number: int, game: Game, bots: Iterable[str], directory: Path, comments: str = ""
    ) -> Path:
        """Write the record of game `number` (from 0) under a file name that sorts in game order."""
        path = directory / f"game-{number + 1:0{max(len(str(self.games)), 4)}}.diktat"
        record, seats = (
            write_record(game.match.setup, game.actions),
            escape_control_characters(", ".join(bots)),
        )
        save_record(path, f"{record}{comments}\n# Bots, by seat: {seats}\n", self.pack)
        return path


def get_max_players(pack: Pack) -> int:
    return max(min(len(pack.factions), MAX_PLAYERS), MIN_PLAYERS)


def play_in_batches[S: Series, Result](
    play: Callable[[S, range], Result], series: Sequence[S], jobs: int, max_batch_size: int
) -> Generator[Result]:
    """Yield the result of `play` for each batch of games, in order, using `jobs` processes."""
    games = sum(one_series.games for one_series in series)
    batch_size = max(1, min(games // (jobs * _BATCHES_PER_JOB), max_batch_size))
    tasks = (
        partial(
            _play_batch, play, one_series, range(first, min(first + batch_size, one_series.games))
        )
        for one_series in series
        for first in range(0, one_series.games, batch_size)
    )
    return map_in_processes(operator.call, tasks, min(jobs, games))


def _play_batch[S: Series, Result](
    play: Callable[[S, range], Result], series: S, games: range
) -> Result:
    try:
        return play(series, games)
    except (SystemExit, KeyboardInterrupt) as error:
        # Either would exit silently. Workers ignore SIGINT, so there the bot raised it.
        if isinstance(error, KeyboardInterrupt) and parent_process() is None:
            raise
        raise RuntimeError(f"A bot raised {error!r}.") from error


@contextmanager
def open_progress_bar(games: int) -> Iterator[Callable[[int, str], None]]:
    """Yield a callback that takes the number of games played and a note.

    If stderr is not a terminal, it prints a line periodically instead of drawing a bar.
    """
    from rich.console import Console  # Imported lazily: it is slow to load.
    from rich.progress import BarColumn, Progress, TimeRemainingColumn

    logged_at = monotonic()

    def update_progress(played: int, note: str) -> None:
        nonlocal logged_at
        line = f"{played:,} of {counted(games, 'game')}{note}"
        bar.update(task, completed=played, description=line)
        if bar.disable and monotonic() > logged_at + _PROGRESS_LOG_INTERVAL_SECONDS:
            logged_at = monotonic()
            print_error(line)

    columns = BarColumn(), "{task.description}", TimeRemainingColumn()
    console = Console(stderr=True, quiet=not sys.stderr.isatty())
    with Progress(*columns, console=console, transient=True, disable=console.quiet) as bar:
        console.show_cursor()  # Otherwise Ctrl-Z would leave the shell's cursor hidden.
        task = bar.add_task("", total=games)
        yield update_progress
