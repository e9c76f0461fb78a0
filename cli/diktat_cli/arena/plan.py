"""A tournament's settings and seating schedule."""

from dataclasses import dataclass
from math import gcd
from random import Random

from diktat_bots.simulation import Seating
from diktat_cli.arena.entrants import Entrant
from diktat_cli.series import Series
from diktat_engine import Setup


@dataclass(frozen=True, kw_only=True)
class Tournament(Series):
    """A tournament's settings. The limits are in seconds, and do not apply to built-in bots."""

    entrants: tuple[Entrant, ...]
    time_limit: float
    start_limit: float

    def get_seating(self, game: int) -> Seating:
        """Return the seating of `game`. Entrants rotate, so their seat counts differ by at most 1.

        A lap has one game per entrant. In a lap, each entrant has every seat once and the seats
        keep their factions. Each lap has new factions and a newly shuffled entrant order.
        """
        entrant_count, players = len(self.entrants), self.players
        lap, turn = divmod(game, entrant_count)
        rng = Random(f"circle {self.seed} {lap}")
        circle = sorted(range(entrant_count), key=lambda _: rng.random())
        shift = turn // (
            entrant_count // gcd(entrant_count, players)
        )  # Rotates a repeated line-up.
        positions = [turn * players + (seat + shift) % players for seat in range(players)]
        game_seating, factions = (
            super().get_seating(game),
            super().get_seating(lap * players).setup.seats,
        )
        setup = Setup(self.pack, factions, game_seating.setup.deck, self.rules)
        return Seating(
            setup,
            tuple(circle[position % entrant_count] for position in positions),
            game_seating.seeds,
        )
