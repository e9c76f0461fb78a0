"""Aggregates game outcomes into standings and ratings."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Final

from openskill.models import PlackettLuce, PlackettLuceRating

from diktat_cli.arena.faults import FaultKind
from diktat_cli.arena.games import SeatOutcome
from diktat_cli.arena.plan import Tournament
from diktat_cli.intervals import compute_wilson_interval
from diktat_cli.series import UNITS_PER_WIN

_MODEL: Final = PlackettLuce(tau=0.0)  # A bot's skill does not drift.


@dataclass
class FaultSummary:
    """An entrant's faults of one kind. The field names are JSON keys."""

    kind: FaultKind
    count: int
    first_game: int
    first_detail: str


@dataclass
class EntrantResult:
    """An entrant's totals. `played` counts seats, not games."""

    name: str
    played: int = 0
    win_units: int = 0
    vp: int = 0
    rating: PlackettLuceRating = field(default_factory=_MODEL.rating)
    lost_turns: int = 0
    faults: dict[FaultKind, FaultSummary] = field(default_factory=dict)
    printed_bytes: int = 0

    @property
    def wins(self) -> float:
        return self.win_units / UNITS_PER_WIN

    def to_json(self) -> dict[str, object]:
        played, wins = self.played, self.wins
        return {
            "name": self.name,
            "played": played,
            "wins": wins,
            "win_rate": wins / played if played else None,
            "interval": compute_wilson_interval(wins, played) if played else None,
            "mean_vp": self.vp / played if played else None,
            "rating": self.rating.ordinal(),
            "mu": self.rating.mu,
            "sigma": self.rating.sigma,
            "lost_turns": self.lost_turns,
            "faults": [asdict(summary) for summary in self.faults.values()],
            "printed_bytes": self.printed_bytes,
        }


class Standings:
    def __init__(self, plan: Tournament) -> None:
        self.plan = plan
        self.games = 0
        self.entrants = [EntrantResult(entrant.name) for entrant in plan.entrants]

    def add_game(self, game: list[SeatOutcome]) -> None:
        self.games += 1
        share = UNITS_PER_WIN // sum(outcome.place == 1 for outcome in game)
        for outcome in game:
            result, log = self.entrants[outcome.entrant], outcome.log
            result.played += 1
            result.win_units += share if outcome.place == 1 else 0
            result.vp += outcome.vp
            result.lost_turns += log.lost_turns
            result.printed_bytes += log.printed_bytes
            for kind, detail in log.faults:
                result.faults.setdefault(kind, FaultSummary(kind, 0, self.games, detail)).count += 1
        self._update_ratings(game)

    def to_json(self) -> dict[str, object]:
        return {
            "pack": self.plan.pack.id,
            "players": self.plan.players,
            "games": self.games,
            "seed": self.plan.seed,
            "fair_share": 1 / self.plan.players,
            "entrants": [result.to_json() for result in self.entrants],
        }

    def _update_ratings(self, game: list[SeatOutcome]) -> None:
        """Rate by place. An entrant with several seats is ranked by the mean of their places."""
        places = defaultdict(list)
        for outcome in game:
            tie_count = sum(other.place == outcome.place for other in game)
            places[outcome.entrant].append(outcome.place - 1 + (tie_count - 1) / 2)
        if len(places) > 1:
            teams = [[self.entrants[entrant].rating] for entrant in places]
            rated = _MODEL.rate(
                teams, ranks=[fmean(entrant_places) for entrant_places in places.values()]
            )
            for entrant, (rating,) in zip(places, rated, strict=True):
                self.entrants[entrant].rating = rating
