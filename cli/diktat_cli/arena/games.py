"""Plays a tournament's games in worker processes."""

import atexit
from collections.abc import Generator
from functools import partial
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Final, NamedTuple, cast

from diktat_bots import BUILT_IN_BOTS, Bot
from diktat_bots.simulation import Game, Seating, play_game
from diktat_cli.arena.entrants import BuiltInBot, ProgramBot
from diktat_cli.arena.faults import SeatLog
from diktat_cli.arena.hosted_bot import HostedBot
from diktat_cli.arena.plan import Tournament
from diktat_cli.series import play_in_batches
from diktat_engine import SPECTATOR
from diktat_engine.events import Score, rank_seats
from diktat_engine.records import format_result

_MAX_BATCH_GAMES: Final = 50
_MAX_HOSTS_PER_JOB: Final = 8

_hosts: Final[dict[tuple[int, int], HostedBot]] = {}
"""This process's Python entrants, by entrant and by index among that entrant's seats."""


class SeatOutcome(NamedTuple):
    """The result of one game for one seat."""

    entrant: int
    vp: int
    place: int
    log: SeatLog


def play_games(plan: Tournament, jobs: int) -> Generator[list[SeatOutcome]]:
    """Yield the seat outcomes of each game, in game order."""
    # Ctrl-C discards running batches, so only fast games are batched.
    is_fast = all(
        isinstance(bot, BuiltInBot) and not BUILT_IN_BOTS[bot.name].slow for _, bot in plan.entrants
    )
    max_batch_size = _MAX_BATCH_GAMES if is_fast else 1
    with TemporaryDirectory(prefix="diktat-arena-", ignore_cleanup_errors=True) as temp_directory:
        batches = play_in_batches(
            partial(_play_batch, temp_directory), [plan], jobs, max_batch_size
        )
        try:
            yield from chain.from_iterable(batches)
        finally:
            batches.close()  # Stop the workers before their directory is deleted.
            _close_hosts()


@atexit.register
def _close_hosts() -> None:
    while _hosts:
        _hosts.popitem()[1].close()


def _play_batch(temp_directory: str, plan: Tournament, games: range) -> list[list[SeatOutcome]]:
    return [_play_game(plan, temp_directory, number) for number in games]


def _play_game(plan: Tournament, temp_directory: str, number: int) -> list[SeatOutcome]:
    seating = plan.get_seating(number)
    logs = [SeatLog() for _ in seating.entrants]
    bots = [_create_seat_bot(plan, seating, index, log) for index, log in enumerate(logs)]
    if any(isinstance(bot, ProgramBot) for bot in bots):
        from diktat_cli.arena.server_game import play_on_server  # Slow to import.

        game, result = play_on_server(
            plan, seating, list(zip(bots, logs, strict=True)), temp_directory
        )
        forfeits, comments = result.forfeits, format_result(result)
    else:
        game = play_game(seating.setup, cast(list[Bot], bots))
        forfeits, comments = (), ""
    for host in _hosts.values():
        host.end_game()
    _save_game(plan, number, seating, game, logs, comments)
    final_view = game.match.view(SPECTATOR)
    seats, vp = seating.setup.seats, [board.vp for board in final_view.players]
    places = rank_seats(tuple(map(Score, seats, vp, final_view.final_pp, strict=True)), forfeits)
    return list(
        map(SeatOutcome, seating.entrants, vp, map(places.__getitem__, seats), logs, strict=True)
    )


def _create_seat_bot(
    plan: Tournament, seating: Seating, index: int, log: SeatLog
) -> Bot | ProgramBot:
    entrant, seed = seating.entrants[index], seating.seeds[index]
    bot = plan.entrants[entrant].bot
    if isinstance(bot, BuiltInBot):
        return bot.create_bot(seed)
    if isinstance(bot, ProgramBot):
        return bot
    keys = [
        (entrant_index, seating.entrants[:i].count(entrant_index))
        for i, entrant_index in enumerate(seating.entrants)
    ]
    host = _hosts.pop(keys[index], None) or HostedBot(bot, plan)
    if len(_hosts) >= _MAX_HOSTS_PER_JOB:
        # Entrants play in rotation, so the most recently used idle host is needed last.
        _hosts.pop(next(key for key in reversed(_hosts) if key not in keys)).close()
    _hosts[keys[index]] = host
    host.start_game(seed, log)
    return host


def _save_game(
    plan: Tournament, number: int, seating: Seating, game: Game, logs: list[SeatLog], comments: str
) -> None:
    if plan.records is not None:
        names = (plan.entrants[entrant].name for entrant in seating.entrants)
        record = plan.save_record(number, game, names, plan.records, comments)
        for seat, log in zip(seating.setup.seats, logs, strict=True):
            file = record.with_suffix(f".{seat}.log")
            file.unlink(missing_ok=True)  # Remove an earlier tournament's log.
            if log.output:
                file.write_bytes(log.output)
    for log in logs:
        log.output.clear()  # Avoid sending the output to the parent process, which ignores it.
