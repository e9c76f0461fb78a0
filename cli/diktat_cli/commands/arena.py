"""`diktat arena`: a tournament between built-in bots, Python callables and programs."""

import math
import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Final

import click

from diktat_bots import BUILT_IN_BOTS
from diktat_cli.arena.display import format_report
from diktat_cli.arena.entrants import BuiltInBot, Entrant, PythonBot, parse_entrants
from diktat_cli.arena.faults import Fault
from diktat_cli.arena.games import play_games
from diktat_cli.arena.hosted_bot import HostedBot
from diktat_cli.arena.plan import Tournament
from diktat_cli.arena.standings import Standings
from diktat_cli.flags import GAMES, PLAYERS, SECONDS, flag, pack_flag, rule_flag, series_flags
from diktat_cli.output import print_error, print_result
from diktat_cli.parsing import CliCommand
from diktat_cli.series import get_max_players, open_progress_bar
from diktat_cli.workers import defer_sigint
from diktat_engine import MIN_PLAYERS, DiktatError, rules_for
from diktat_engine.packs import Pack, load_pack
from diktat_engine.text import counted

_MIN_DEFAULT_GAMES: Final = 100
_DEFAULT_PLAYERS: Final = 4


@click.command(cls=CliCommand)
@click.argument(
    "entrant_specs",
    metavar="ENTRANT...",
    nargs=-1,
    required=True,
    help=f"{', '.join(BUILT_IN_BOTS)}, search:playouts=N, search:seconds=S, MODULE:FUNCTION, "
    "FILE.py:FUNCTION or 'exec:COMMAND'; put NAME= before any to name it",
)
@flag("--players", "N", "seats  [default: one for each of 2 to 5 entrants, else 4]", type=PLAYERS)
@flag("--games", "N", "games  [default: 100, rounded up so all play equally often]", type=GAMES)
@pack_flag
@rule_flag
@flag("--time-limit", "S", "for a choice", type=SECONDS, default=5)
@flag("--start-limit", "S", "to start up", type=SECONDS, default=30)
@flag("--records", "DIR", "keep each game, and what its bots printed", type=Path)
@series_flags
def command(entrant_specs: Sequence[str], jobs: int, as_json: bool, **flags: Any) -> None:
    plan = _build_tournament(parse_entrants(entrant_specs), load_pack(flags.pop("pack")), **flags)
    _validate_tournament(plan)
    standings = Standings(plan)
    try:
        _play_tournament(standings, jobs)
    except KeyboardInterrupt:
        if standings.games:
            print_error(f"Interrupted after {standings.games:,} of {counted(plan.games, 'game')}.")
            print_result(as_json, standings.to_json(), format_report(standings), indent=2)
        raise
    print_result(as_json, standings.to_json(), format_report(standings), indent=2)


def _play_tournament(standings: Standings, jobs: int) -> None:
    plan = standings.plan
    with closing(play_games(plan, jobs)) as games, open_progress_bar(plan.games) as show_progress:
        for game in games:
            with defer_sigint():
                standings.add_game(game)
            lost_turns = sum(entrant.lost_turns for entrant in standings.entrants)
            show_progress(
                standings.games, f", {counted(lost_turns, 'turn')} lost" if lost_turns else ""
            )


def _build_tournament(entrants: tuple[Entrant, ...], pack: Pack, **flags: Any) -> Tournament:
    """Build the tournament, with the defaults that depend on `entrants` and `pack`."""
    entrant_count, max_players = len(entrants), get_max_players(pack)
    default_players = (
        entrant_count
        if MIN_PLAYERS <= entrant_count <= max_players
        else min(_DEFAULT_PLAYERS, max_players)
    )
    flags["players"] = flags["players"] or default_players
    games = flags["players"] * (1 if flags["players"] % entrant_count == 0 else entrant_count)
    flags["games"] = flags["games"] or math.ceil(_MIN_DEFAULT_GAMES / games) * games
    flags["rules"] = rules_for(pack, dict(flags["rules"]))
    return Tournament(entrants=entrants, pack=pack, **flags)


def _validate_tournament(plan: Tournament) -> None:
    """Raise `DiktatError` if an entrant cannot be loaded, and create the records directory."""
    for name, bot in plan.entrants:
        if os.name != "posix" and not isinstance(bot, BuiltInBot):
            raise DiktatError(
                f"{name} runs in a subprocess, which requires POSIX. On Windows, use WSL."
            )
        if isinstance(bot, PythonBot):
            with closing(HostedBot(bot, plan)) as hosted:
                try:
                    hosted.load()
                except Fault as fault:
                    raise DiktatError(f"{name} cannot be loaded: {fault}") from None
    if plan.records is not None:
        plan.records.mkdir(parents=True, exist_ok=True)
