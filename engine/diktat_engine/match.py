"""`Match`, the public interface for playing and observing a game."""

from random import Random
from typing import Any

from mypy_extensions import mypyc_attr

from diktat_engine.events import Event, Notice
from diktat_engine.model.actions import Action
from diktat_engine.model.choices import Choices
from diktat_engine.model.dice import Chance
from diktat_engine.model.errors import DiktatError
from diktat_engine.model.setup import Setup
from diktat_engine.model.view import OMNISCIENT, SPECTATOR, View
from diktat_engine.rules.cycle import begin_game
from diktat_engine.rules.dispatch import apply_action, get_legal_choices
from diktat_engine.state.game_state import GameState
from diktat_engine.views.sampling.determinization import sample_state
from diktat_engine.views.view_builder import build_view


@mypyc_attr(acyclic=True)
class Match:
    """One game, including its hidden state. Create one with `Match.begin`.

    A seat is named by its faction's id. A viewer is a seat, `SPECTATOR` or `OMNISCIENT`.
    """

    def __init__(self, state: GameState) -> None:
        """Wrap an internal `state`. Callers use `Match.begin` or `sample_match`."""
        self._state = state

    @staticmethod
    def begin(setup: Setup, *, narrated: bool = False) -> Match:
        """Start a game. Only a `narrated` match emits events, so rollouts avoid their cost."""
        return Match(begin_game(setup, narrated))

    @property
    def setup(self) -> Setup:
        """The set-up that the match began with."""
        return self._state.setup

    @property
    def waiting(self) -> tuple[str, ...]:
        """The seats that must act: several during a power struggle, none once the game is over."""
        return self._state.waiting

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return not self._state.waiting

    @property
    def winners(self) -> tuple[str, ...]:
        """The winning seats, by score. Empty until the game is over."""
        return self._state.winners

    @property
    def notices(self) -> tuple[Notice, ...]:
        """The events of the last action, or of the opening, each with its audience."""
        return self._state.notices

    def choices(self, seat: str) -> Choices:
        """Return the legal actions of `seat`. Raise `LookupError` if it is not in `waiting`."""
        state = self._state
        if not state.is_waiting_for(seat):
            raise LookupError(
                f"seat must be one of the waiting seats {state.waiting}, got {seat!r}."
            )
        return get_legal_choices(state, state.get_player(seat))

    def apply(self, seat: str, action: Action) -> None:
        """Apply `action` for `seat`, or raise `Refusal` and leave the match unchanged."""
        state = self._state
        previous_notices = state.notices
        apply_action(state, state.get_player(seat), action)
        if previous_notices:
            state.notices = state.notices[len(previous_notices) :]

    def play_at_random(self, rng: Chance) -> int:
        """Play to the end with `choices(waiting[0]).draw(rng)`, and return the action count.

        A narrated match keeps the events of all these actions.
        """
        state = self._state
        state.notices = ()
        action_count = 0
        while state.waiting:
            player = state.get_player(state.waiting[0])
            apply_action(state, player, get_legal_choices(state, player).draw(rng))
            action_count += 1
        return action_count

    def view(self, viewer: str) -> View:
        """Return all that `viewer` sees and remembers.

        Raise `LookupError` for an unknown viewer.
        """
        self._check_viewer(viewer)
        return build_view(self._state, viewer)

    def events(self, viewer: str) -> list[Event]:
        """Return the events of the last action, or of the opening, as `viewer` receives them."""
        self._check_viewer(viewer)
        events = [notice.for_viewer(viewer) for notice in self._state.notices]
        return [event for event in events if event is not None]

    def clone(self) -> Match:
        """Return a copy that shares no mutable state with this match."""
        return Match(self._state.clone())

    def __copy__(self) -> Match:
        return self.clone()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Match) and self._state == other._state

    def __reduce__(self) -> tuple[Any, ...]:
        return Match, (self._state,)

    def _check_viewer(self, viewer: str) -> None:
        if viewer not in self._state.setup.seat_index and viewer not in (SPECTATOR, OMNISCIENT):
            raise LookupError(f"viewer must be a seat, SPECTATOR or OMNISCIENT, got {viewer!r}.")


def sample_match(
    view: View,
    rng: Random,
    keenness: tuple[float, float, float] = (1.0, 1.0, 1.0),
    *,
    narrated: bool = False,
) -> Match:
    """Return a determinization: a random match in which the viewer has exactly `view`.

    The deck, the face-down card, hidden agents and discards, other screens, sealed bids and the
    hidden goods of other players' trades are sampled with `rng`. The actual values always have a
    non-zero probability. The sample has no offers between other players.

    `keenness` holds the relative weights of a Citizen, a Guard and an Emissary in a hidden team.
    A `narrated` sample emits events. Raises `DiktatError` if no match is consistent with `view`.
    """
    if not all(0.0 < weight < float("inf") for weight in keenness):
        raise DiktatError(f"keenness must contain finite numbers above 0, got {keenness!r}.")
    state = sample_state(view, rng, keenness)
    state.narrated = narrated
    return Match(state)
