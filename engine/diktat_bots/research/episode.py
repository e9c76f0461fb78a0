"""A match that is played one numbered step at a time."""

from copy import copy
from random import Random
from typing import Self

from diktat_bots.research.encoding import Encoding
from diktat_bots.research.observation import Floats
from diktat_engine import Action, Choices, Match, View, sample_match
from diktat_engine.events import Event


class Episode:
    """A match with numbered steps. Players are numbered clockwise from 0, and bid in turn."""

    mover: int | None
    # Lazily cached for the current mover.
    _view: View | None
    _choices: Choices | None
    _legal_steps: list[int] | None

    def __init__(self, encoding: Encoding, match: Match) -> None:
        self.encoding = encoding
        self.match = match
        self.actions: tuple[tuple[str, Action], ...] = ()
        self._team = ""
        self._event_histories: list[tuple[Event, ...]] = [() for _ in match.setup.seats]
        self._begin_turn()

    def get_view(self, player: int) -> View:
        if player != self.mover:
            return self.match.view(self.match.setup.seats[player])
        if self._view is None:
            self._view = self.match.view(self.match.waiting[0])
        return self._view

    def get_team(self, player: int) -> str:
        """Return the unsent team, which only the mover can see."""
        return self._team if player == self.mover else ""

    def get_event_history(self, player: int) -> tuple[Event, ...]:
        """Return every event that `player` has received, if the match is narrated."""
        return self._event_histories[player]

    def observe(self, player: int) -> Floats:
        return self.encoding.observe(self.get_view(player), self.get_team(player))

    def get_legal_steps(self, player: int) -> list[int]:
        return list(self._get_mover_steps(player)) if player == self.mover else []

    def step(self, number: int) -> None:
        """Apply the mover's step. If it is illegal, raise `DiktatError` and change nothing."""
        assert self.mover is not None
        view, legal = self.get_view(self.mover), self._get_mover_steps(self.mover)
        self._team, action = self.encoding.take_legal_step(legal, view, self._team, number)
        self._legal_steps = None
        if action is not None:
            self.match.apply(view.viewer, action)
            self.actions += ((view.viewer, action),)
            self._begin_turn()

    def get_returns(self) -> list[float]:
        """Return each player's share of the win minus 1/players. They sum to 0."""
        seats, winners = self.match.setup.seats, self.match.winners
        if not winners:
            return [0.0] * len(seats)
        return [(seat in winners) / len(winners) - 1 / len(seats) for seat in seats]

    def resample(self, player: int, rng: Random) -> Episode:
        """Return an episode sampled from `player`'s information set.

        It has no action history, and the other players have empty event histories.
        """
        match = sample_match(
            self.get_view(player), rng, narrated=True
        )  # So that histories continue.
        sample = Episode(self.encoding, match)
        sample._team = self.get_team(player)
        sample._event_histories[player] = self.get_event_history(player)
        return sample

    def _get_mover_steps(self, mover: int) -> list[int]:
        if self._legal_steps is None:
            view = self.get_view(mover)
            if self._choices is None:
                self._choices = self.match.choices(view.viewer)
            self._legal_steps = self.encoding.legal_steps(view, self._choices, self._team)
        return self._legal_steps

    def _begin_turn(self) -> None:
        waiting = self.match.waiting
        self.mover = self.match.setup.seat_index[waiting[0]] if waiting else None
        self._view = self._choices = self._legal_steps = None
        if self.match.notices:
            histories = zip(self._event_histories, self.match.setup.seats, strict=True)
            self._event_histories = [
                (*history, *self.match.events(seat)) for history, seat in histories
            ]

    def __deepcopy__(self, memo: object) -> Self:
        clone = copy(self)
        clone.match = self.match.clone()
        return clone
