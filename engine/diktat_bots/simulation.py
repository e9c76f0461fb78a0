"""Plays games between bots in the current process."""

from collections.abc import Sequence
from functools import lru_cache
from operator import mul
from random import Random
from typing import Final, NamedTuple

from diktat_bots.bot import Bot
from diktat_bots.driver import MAX_TRADES_IN_A_ROW, BotDriver
from diktat_engine import (
    Action,
    Dice,
    Match,
    Offer,
    Refusal,
    Rules,
    Setup,
    Talk,
    Talked,
    TradeAction,
    check_player_count,
    shuffled_deck,
)
from diktat_engine.packs import Pack

__all__ = ["MAX_TRADES_IN_A_ROW", "Game", "Seating", "play_game", "play_out", "seating"]

_MAX_MESSAGES: Final = 1_000
"""The limit for each seat in a game, equal to a server's default."""


class Game(NamedTuple):
    """A finished game. `write_record(game.match.setup, game.actions)` is its record."""

    match: Match
    """The match in its final state."""
    actions: list[tuple[str, Action]]
    """The `(seat, action)` pairs that were applied, in order."""


class Seating(NamedTuple):
    """The set-up and seat assignment for one game of a series."""

    setup: Setup
    """The game's pack, factions, deck and rules."""
    entrants: tuple[int, ...]
    """The index of the entrant in each seat, clockwise."""
    seeds: tuple[int, ...]
    """A seed for each seat's bot."""


def seating(pack: Pack, players: int, seed: int, game: int, rules: Rules | None = None) -> Seating:
    """Return the seating of game number `game`, from 0, in the series determined by `seed`.

    It does not depend on earlier games. In each round of `players` x factions games, every entrant
    plays every faction once from each seat. The order of factions changes between rounds.
    """
    check_player_count(pack, players)
    rotation = game // players
    factions = _shuffle_factions(pack, seed, rotation // len(pack.factions))
    seats = [factions[(rotation + seat) % len(factions)] for seat in range(players)]
    rng = Dice(mul(seed, 1_000_000_007) + game)
    return Seating(
        Setup(pack, seats, shuffled_deck(pack, rng), rules),
        tuple([(seat + game) % players for seat in range(players)]),
        tuple([int(rng.random() * 2**34) for _ in seats]),
    )


@lru_cache(maxsize=4)
def _shuffle_factions(pack: Pack, seed: int, round_index: int) -> list[str]:
    rng = Random(f"{seed} {round_index}")
    return sorted(pack.faction_by_id, key=lambda _: rng.random())


def play_game(setup: Setup, bots: Sequence[Bot]) -> Game:
    """Play a whole game with a bot for each seat, clockwise.

    Events are generated only if a bot implements `hear`.
    """
    table = _LocalTable(setup, bots)
    match = Match.begin(setup, narrated=bool(table.listeners))
    return Game(match, table.play(match))


def play_out(match: Match, bots: Sequence[Bot]) -> list[tuple[str, Action]]:
    """Play `match` to its end, and return the `(seat, action)` pairs that were applied.

    An illegal move raises `Refusal`. Bots receive events only if the match is narrated.
    """
    return _LocalTable(match.setup, bots).play(match)


class _LocalTable:
    """Routes messages between drivers. All events and offers are handled before the next move."""

    def __init__(self, setup: Setup, bots: Sequence[Bot]) -> None:
        seats = setup.seats
        if len(bots) != len(seats):
            raise ValueError(
                f"bots must have one bot for each of {len(seats)} seats, got {len(bots)}."
            )
        self._drivers = {seat: BotDriver(bots[index], seat) for index, seat in enumerate(seats)}
        self.listeners = [seat for seat in seats if self._drivers[seat].receives_events]
        for driver in self._drivers.values():
            driver.explanations_enabled = bool(self.listeners)
        self._pending_seats: list[str] = []
        self._message_counts: dict[str, int] = {}

    def play(self, match: Match) -> list[tuple[str, Action]]:
        actions: list[tuple[str, Action]] = []
        pending_seats = self._pending_seats
        self._broadcast_events(match)
        while pending_seats or match.waiting:
            seat = pending_seats[0] if pending_seats else match.waiting[0]
            choices = None if pending_seats else match.choices(seat)
            try:
                message = self._drivers[seat].run_until_message(match.view(seat), choices)
            except StopIteration as error:
                # A caller's `map` would treat it as the end of its iteration.
                raise RuntimeError(f"The bot at {seat} raised StopIteration.") from error
            if isinstance(message, Action):
                if self._apply_action(match, seat, message):
                    actions.append((seat, message))
            elif message is None:
                del pending_seats[0]
            else:
                self._deliver_talk(match, seat, message)
        return actions

    def _apply_action(self, match: Match, seat: str, action: Action) -> bool:
        try:
            match.apply(seat, action)
        except Refusal:
            if isinstance(action, TradeAction):
                return False
            raise
        self._broadcast_events(match)
        if isinstance(action, Offer):
            self._pending_seats.append(action.seat)
        return True

    def _deliver_talk(self, match: Match, seat: str, talk: Talk) -> None:
        self._message_counts[seat] = message_count = (
            self._message_counts.get(seat, 0) + 1 + len(talk.translations)
        )
        if message_count <= _MAX_MESSAGES:
            for listener in self.listeners:
                if talk.to is None or listener in (seat, talk.to):
                    self._deliver_events(
                        match, listener, [Talked(seat, talk.to, talk.text, talk.translations)]
                    )

    def _broadcast_events(self, match: Match) -> None:
        for listener in self.listeners:
            self._deliver_events(match, listener, match.events(listener))

    def _deliver_events(self, match: Match, seat: str, events: Sequence[object]) -> None:
        if events:
            self._drivers[seat].enqueue_events(match.view(seat), events)
            if seat not in self._pending_seats:
                self._pending_seats.append(seat)
